//! What one load or prediction may cost, in proportion to its model's files and its inputs. See docs/limits.md.
//!
//! A few bytes can describe a tensor of any size. As with the heap, a call names its allowance for its thread. Where
//! there is none, as for a program that the caller has built, nothing is refused.

use std::cell::Cell;
use std::marker::PhantomData;

use super::Heap;
use crate::error::{Error, Result, error};

/// The bytes that any model may take, unless the handle has a cap. They hold an 8K picture of four floats a pixel three
/// times, as a GPU needs to return one.
const BASE_BYTES: u64 = 1536 << 20;
/// What a cap lowers that to at most. Plans do not count against a cap, and must not fail for a small one.
const LEAST_BASE_BYTES: u64 = 32 << 20;
/// What each byte that is given adds. A picture enlarged 4 times in 64 channels takes 1,400.
const BYTES_PER_BYTE: u64 = 4096;
/// The terms that one kernel may sum, for each byte of the base.
const TERMS_PER_BASE_BYTE: u64 = 8;
/// And for each byte that is given. A weight is used once for each pixel.
const TERMS_PER_BYTE: u64 = 1 << 20;

#[derive(Clone, Copy)]
struct Account {
    base_bytes: u64,
    given_bytes: u64,
    held_bytes: u64,
    spent_bytes: u64,
}

thread_local! {
    static CURRENT: Cell<Option<Account>> = const { Cell::new(None) };
}

impl Account {
    fn bytes(self) -> u64 {
        self.given_bytes.saturating_mul(BYTES_PER_BYTE).saturating_add(self.base_bytes)
    }

    fn add(self, so_far: u64, bytes: usize, what: &str) -> Result<u64> {
        let total = so_far.saturating_add(bytes as u64);
        if total > self.bytes() { Err(self.refusal(what, total, self.bytes())) } else { Ok(total) }
    }

    #[cold]
    fn refusal(self, what: &str, needed: u64, limit: u64) -> Error {
        error!(
            InvalidSize,
            "{needed} {what} pass the limit of {limit} for a model and inputs of {} bytes; a larger memory cap \
             (memory_cap_bytes or TACHY_MEMORY_CAP) raises it",
            self.given_bytes
        )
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
    /// The memory that a step of a plan takes, roughly.
    pub const STEP_BYTES: usize = 1024;

    /// For a model that was read from so many bytes, if it was read. The thread has entered its heap.
    pub fn start(file_bytes: Option<usize>) -> Self {
        let account = file_bytes.map(|bytes| Account {
            base_bytes: Heap::current_cap().map_or(BASE_BYTES, |cap| LEAST_BASE_BYTES.max(cap as u64)),
            given_bytes: bytes as u64,
            held_bytes: 0,
            spent_bytes: 0,
        });
        Self { outer: CURRENT.replace(account), thread: PhantomData }
    }

    /// Nothing counts, and nothing is refused, until it is dropped.
    pub fn suspend() -> Self {
        Self::start(None)
    }

    /// Notes that the caller has given these bytes too.
    pub fn grant(bytes: usize) {
        update(|account| account.given_bytes = account.given_bytes.saturating_add(bytes as u64));
    }

    /// Counts what loading or planning is about to work through. Freeing does not undo that, so it bounds their time.
    pub fn spend(count: usize, bytes_each: usize) -> Result<()> {
        let bytes = count.saturating_mul(bytes_each);
        try_update(|it| it.add(it.spent_bytes, bytes, "bytes of planning").map(|total| it.spent_bytes = total))
    }

    /// Fails if `spend` would, and counts nothing.
    pub fn foresee(count: usize, bytes_each: usize) -> Result<()> {
        try_update(|it| it.add(it.spent_bytes, count.saturating_mul(bytes_each), "bytes of planning").map(drop))
    }

    /// Forgets what was spent, for a new plan, or where a prediction can be cancelled.
    pub fn renew() {
        update(|account| account.spent_bytes = 0);
    }

    /// Nothing stops a kernel once it has started, so the terms that it sums are limited.
    pub fn check_terms(terms: u64) -> Result<()> {
        let Some(account) = CURRENT.get() else { return Ok(()) };
        let base = account.base_bytes.saturating_mul(TERMS_PER_BASE_BYTE);
        let limit = account.given_bytes.saturating_mul(TERMS_PER_BYTE).saturating_add(base);
        if terms > limit { Err(account.refusal("terms in one step", terms, limit)) } else { Ok(()) }
    }
}

impl Drop for Allowance {
    fn drop(&mut self) {
        CURRENT.set(self.outer);
    }
}

/// Memory that counts against the allowance. Whichever call drops it gets the bytes back.
#[derive(Default)]
pub struct Debit(usize);

impl Debit {
    pub fn new(bytes: usize) -> Result<Self> {
        let mut debit = Self::default();
        debit.add(bytes).map(|()| debit)
    }

    pub fn add(&mut self, bytes: usize) -> Result<()> {
        try_update(|it| it.add(it.held_bytes, bytes, "bytes of memory").map(|total| it.held_bytes = total))?;
        self.0 += bytes;
        Ok(())
    }
}

impl Drop for Debit {
    fn drop(&mut self) {
        update(|account| account.held_bytes = account.held_bytes.saturating_sub(self.0 as u64));
    }
}
