//! What one load or prediction may cost, in proportion to its model's files and its inputs. See docs/limits.md.
//!
//! A few bytes can describe a tensor of any size. As with the heap, a call names its allowance for its thread. Where
//! there is none, as for a program that the caller has built, nothing is refused.
//!
//! Tensors are counted exactly. Planning is only estimated, so it has a smaller limit of its own: with both used up, and
//! the estimate at its worst, a file of 10 KB must stay under 1 GiB.

use std::cell::Cell;
use std::marker::PhantomData;

use super::Heap;
use crate::error::{Result, error};

/// The bytes that any model may take, unless the handle has a cap. They hold an 8K picture of four floats a pixel, or
/// the weights of VGG-19, which ONNX's test model makes from nothing.
const BASE_BYTES: u64 = 576 << 20;
/// What a cap lowers that, or planning's part, to at most. Plans do not count against a cap, and must not fail for a
/// small one.
const LEAST_BASE_BYTES: u64 = 32 << 20;
/// Planning gets the base divided by this.
const PLANNING_RATIO: u64 = 9;
/// What each byte that is given adds. A picture enlarged 4 times in 64 channels takes 1,400.
const BYTES_PER_BYTE: u64 = 4096;
/// The terms that one kernel may sum, for each byte of the base.
const TERMS_PER_BASE_BYTE: u64 = 8;
/// And for each byte that is given. A weight is used once for each pixel.
const TERMS_PER_BYTE: u64 = 1 << 20;

/// What loading a model leaves to the calls that use it.
#[derive(Clone, Copy, Default)]
pub struct Balance {
    given_bytes: u64,
    held_bytes: u64,
}

#[derive(Clone, Copy, Default)]
struct Account {
    base_bytes: u64,
    balance: Balance,
    /// What finished plans and sequences hold.
    planned_bytes: u64,
    /// What planning has gone through since it was renewed.
    spent_bytes: u64,
    is_exhausted: bool,
}

thread_local! {
    static CURRENT: Cell<Option<Account>> = const { Cell::new(None) };
}

impl Account {
    fn check_memory(&mut self, bytes: usize) -> Result<()> {
        self.check_bytes("bytes of memory", self.balance.held_bytes.saturating_add(bytes as u64), self.base_bytes)
    }

    fn check_planning(&mut self, bytes: usize) -> Result<()> {
        let needed = self.planned_bytes.saturating_add(self.spent_bytes).saturating_add(bytes as u64);
        self.check_bytes("bytes of planning", needed, LEAST_BASE_BYTES.max(self.base_bytes / PLANNING_RATIO))
    }

    fn check_bytes(&mut self, what: &str, needed: u64, base: u64) -> Result<()> {
        let outcome = self.check(what, needed, base, BYTES_PER_BYTE);
        self.is_exhausted = outcome.is_err();
        outcome
    }

    fn check(&self, what: &str, needed: u64, base: u64, per_byte: u64) -> Result<()> {
        let given = self.balance.given_bytes;
        let limit = given.saturating_mul(per_byte).saturating_add(base);
        if needed > limit {
            return Err(error!(
                InvalidSize,
                "{needed} {what} pass the limit of {limit} for a model and inputs of {given} bytes; a larger memory cap \
                 (memory_cap_bytes or TACHY_MEMORY_CAP) raises it"
            ));
        }
        Ok(())
    }
}

fn update(change: impl FnOnce(&mut Account)) {
    if let Some(mut account) = CURRENT.get() {
        change(&mut account);
        CURRENT.set(Some(account));
    }
}

fn try_update(change: impl FnOnce(&mut Account) -> Result<()>) -> Result<()> {
    let mut outcome = Ok(());
    update(|account| outcome = change(account));
    outcome
}

/// It holds for this thread until it is dropped.
#[must_use]
pub struct Allowance {
    outer: Option<Account>,
    thread: PhantomData<*const ()>,
}

impl Allowance {
    /// What a step of a plan counts for. With its copies and the CPU's own form of it, it takes up to 3.5 times that.
    pub const STEP_BYTES: usize = 1024;

    /// For a model that has a `balance`, which is one that was read. The thread has entered its heap.
    pub fn start(balance: Option<Balance>) -> Self {
        let account = balance.map(|balance| Account {
            base_bytes: Heap::current_cap().map_or(BASE_BYTES, |cap| LEAST_BASE_BYTES.max(cap as u64)),
            balance,
            ..Account::default()
        });
        Self { outer: CURRENT.replace(account), thread: PhantomData }
    }

    /// Nothing counts, and nothing is refused, until it is dropped.
    pub fn suspend() -> Self {
        Self::start(None)
    }

    /// Notes that the caller has given these bytes too.
    pub fn grant(bytes: usize) {
        update(|it| it.balance.given_bytes = it.balance.given_bytes.saturating_add(bytes as u64));
    }

    pub fn balance() -> Option<Balance> {
        CURRENT.get().map(|account| account.balance)
    }

    /// Notes that what was spent, and these bytes more, stay in memory for as long as the model.
    pub fn retain(bytes: usize) {
        update(|it| it.balance.held_bytes = it.balance.held_bytes.saturating_add(it.spent_bytes + bytes as u64));
    }

    /// Counts what loading or planning is about to work through. Freeing does not undo that, so it bounds their time.
    pub fn spend(count: usize, bytes_each: usize) -> Result<()> {
        let bytes = count.saturating_mul(bytes_each);
        try_update(|it| it.check_planning(bytes).map(|()| it.spent_bytes += bytes as u64))
    }

    /// Fails if `spend` would, and counts nothing.
    pub fn foresee(count: usize, bytes_each: usize) -> Result<()> {
        try_update(|it| it.check_planning(count.saturating_mul(bytes_each)))
    }

    /// Takes back what was spent on steps that others have absorbed.
    pub fn refund(steps: usize) {
        update(|it| it.spent_bytes = it.spent_bytes.saturating_sub((steps * Self::STEP_BYTES) as u64));
    }

    /// Forgets what was spent and refused, between plans, or where a prediction can be cancelled.
    pub fn renew() {
        update(|account| (account.spent_bytes, account.is_exhausted) = (0, false));
    }

    /// Whether the latest request for memory or planning was refused.
    pub fn is_exhausted() -> bool {
        CURRENT.get().is_some_and(|account| account.is_exhausted)
    }

    /// Nothing stops a kernel once it has started, so the terms that it sums are limited.
    pub fn check_terms(terms: u64) -> Result<()> {
        let Some(account) = CURRENT.get() else { return Ok(()) };
        account.check(
            "terms in one step",
            terms,
            account.base_bytes.saturating_mul(TERMS_PER_BASE_BYTE),
            TERMS_PER_BYTE,
        )
    }
}

impl Drop for Allowance {
    fn drop(&mut self) {
        CURRENT.set(self.outer);
    }
}

/// A block of tensor memory that counts against the allowance. Whichever call drops it gets the bytes back.
#[derive(Default)]
pub struct Debit(usize);

impl Debit {
    /// What it takes to keep track of a block, which is more than a small one holds.
    const OVERHEAD_BYTES: usize = 512;

    pub fn new(bytes: usize) -> Result<Self> {
        let bytes = bytes.saturating_add(Self::OVERHEAD_BYTES);
        try_update(|it| {
            it.check_memory(bytes).map(|()| it.balance.held_bytes = it.balance.held_bytes.saturating_add(bytes as u64))
        })?;
        Ok(Self(bytes))
    }
}

impl Drop for Debit {
    fn drop(&mut self) {
        update(|it| it.balance.held_bytes = it.balance.held_bytes.saturating_sub(self.0 as u64));
    }
}

/// The same for a plan or a sequence, which leave that much less for planning.
#[derive(Default)]
pub struct PlanDebit(usize);

impl PlanDebit {
    pub fn new(bytes: usize) -> Result<Self> {
        let mut debit = Self::default();
        debit.add(bytes).map(|()| debit)
    }

    pub fn add(&mut self, bytes: usize) -> Result<()> {
        try_update(|it| it.check_planning(bytes).map(|()| it.planned_bytes += bytes as u64))?;
        self.0 += bytes;
        Ok(())
    }
}

impl Drop for PlanDebit {
    fn drop(&mut self) {
        update(|it| it.planned_bytes = it.planned_bytes.saturating_sub(self.0 as u64));
    }
}
