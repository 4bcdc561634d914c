//! BLAS products: which way to compute one, and how its work is shared among threads.

use std::ops::Range;

use super::BRIEF_TASKS;
use super::blocking::{Blocking, Stack, TASK_WORK, as_one_job, run_one_job};
use super::crew::Crew;
use super::gemv::Gemv;
use super::line::Line;
use super::packing::Shape;
use super::tile::{self, Job, Matrices};
use super::update::Coefficient;
use crate::cpu::grid::Block;
use crate::cpu::patches::TILE_ROWS;
use crate::cpu::simd::{InstructionSet, Isa, Real, with_isa};
use crate::cpu::step::{Split, pieces};
use crate::error::Result;
use crate::kernel::LinearPlan;
use crate::kernel::complex::host_pointer;
use crate::kernel::linear::{Array, Factor, Linear, LinearOp, Starts};

/// The bytes of a matrix that make a gemv worth handing to another thread.
const TASK_BYTES: usize = 128 << 10;
/// An operand that spans no more than this is read in place however often it is used.
const IN_PLACE_BYTES: usize = 160 << 10;

/// `out = alpha left right + beta c`, turned so that the output's columns are adjacent if either way they are.
#[derive(Clone, Copy)]
pub struct Gemm<'a> {
    pub rows: usize,
    pub columns: usize,
    pub k: usize,
    pub alpha: Factor,
    pub left: Array<'a>,
    pub right: Array<'a>,
    pub beta: Factor,
    pub c: Array<'a>,
    pub out: Array<'a>,
}

/// One member from `[row, column]` on.
#[inline(always)]
fn matrices<T>(array: &Array, member: usize, row: usize, column: usize) -> Matrices<T> {
    let (start, parts) = (host_pointer(array.address(member, row, column)), array.format.parts() as isize);
    Matrices { start, row: array.strides[0] * parts, column: array.strides[1] * parts, member: 0 }
}

impl<'a> Gemm<'a> {
    #[inline(always)]
    fn new(linear: &Linear<'a>) -> Self {
        let LinearOp::Product { k, alpha, a, b, beta, c, out } = linear.op else { unreachable!("it is a product") };
        let k = if alpha == Factor::ZERO { 0 } else { k };
        let gemm = Self { rows: linear.m, columns: linear.n, k, alpha, left: a, right: b, beta, c, out };
        if out.strides[0] == 1 && linear.n > 1 { gemm.transposed() } else { gemm }
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        let (left, right, c, out) =
            (self.right.transposed(), self.left.transposed(), self.c.transposed(), self.out.transposed());
        Self { rows: self.columns, columns: self.rows, left, right, c, out, ..self }
    }

    /// The same product as a matrix with unit stride one way times a column, if it is one.
    #[inline(always)]
    fn as_column<T: Real>(self) -> Option<Self> {
        let turned = if self.columns == 1 { self } else { self.transposed() };
        let (format, [down, across]) = (turned.left.format, turned.left.strides);
        (turned.columns == 1 && self.k > 0 && format.dtype == T::DTYPE && (down == 1 || across == 1)).then_some(turned)
    }

    /// Some rows of one member of a product that `as_column` gave.
    #[inline(always)]
    fn gemv<T: Real>(&self, member: usize, rows: Range<usize>) -> Gemv<T> {
        Gemv {
            m: rows.end - rows.start,
            k: self.k,
            a: matrices(&self.left, member, rows.start, 0),
            has_adjacent_rows: self.has_adjacent_rows(),
            is_short: self.k <= 4096
                && self.rows * self.left.format.size() <= 256
                && self.c.strides[0] == 1
                && self.out.strides[0] == 1,
            x: Line::down(&self.right, member, 0, 0),
            c: Line::down(&self.c, member, rows.start, 0),
            out: Line::down(&self.out, member, rows.start, 0),
            alpha: Coefficient::of(self.alpha, self.left.conjugate && !self.has_adjacent_rows()),
            beta: Coefficient::of(self.beta, false),
            is_complex: self.left.format.complex,
            conjugates: [self.left.conjugate, self.right.conjugate],
        }
    }

    #[inline(always)]
    fn has_adjacent_rows(&self) -> bool {
        self.left.strides[1] == 1 && (self.left.strides[0] != 1 || self.rows == 1)
    }

    /// Whether tiles can be stored straight into the output.
    #[inline(always)]
    pub fn stores_directly<T: Real>(&self) -> bool {
        self.out.format.dtype == T::DTYPE
            && self.out.strides[1] == 1
            && (self.beta == Factor::ZERO || self.c.strides[1] == 1)
    }

    /// Which of the left and the right operand are copied first.
    #[inline(always)]
    pub fn packs<T: Real>(&self) -> [bool; 2] {
        #[inline(always)]
        fn is_large(array: &Array, rows: usize, columns: usize) -> bool {
            let span = (rows - 1) * array.strides[0].unsigned_abs() + (columns - 1) * array.strides[1].unsigned_abs();
            span > IN_PLACE_BYTES / array.format.size()
        }
        let (converts, k) = (self.left.format.dtype != T::DTYPE, self.k.max(1));
        let left = k > 8 && self.left.strides[1] != 1 && is_large(&self.left, self.rows, k);
        let right = k > 8 && self.rows > 3 * TILE_ROWS && is_large(&self.right, k, self.columns);
        [converts || left, converts || right || (self.right.strides[1] != 1 && self.columns > 1)]
    }

    /// The job of one member's whole product, read in place, but starting at `[row, column, k]`.
    #[inline(always)]
    pub fn job<T: Real>(&self, member: usize, [row, column, k]: [usize; 3]) -> Job<T> {
        let parts = self.left.format.parts();
        Job {
            left: matrices(&self.left, member, row, k),
            right: matrices(&self.right, member, k, column),
            strip_stride: None,
            c: matrices(&self.c, member, row, column),
            out: matrices(&self.out, member, row, column),
            members: 1,
            rows: self.rows * parts,
            columns: self.columns * parts,
            k: self.k,
            alpha: Coefficient::of(self.alpha, false),
            beta: Coefficient::of(self.beta, false),
            is_complex: self.left.format.complex,
            conjugates: [self.left.conjugate, self.right.conjugate],
        }
    }

    /// Multiply-adds of whole cache lines in one member. Reading and writing the output counts as some more.
    #[inline(always)]
    pub fn work<T>(&self) -> usize {
        let parts = self.left.format.parts();
        (self.rows * parts)
            .saturating_mul((self.columns * parts).div_ceil(64 / size_of::<T>()))
            .saturating_mul(self.k + 16)
    }

    pub fn tile<S: Isa, T: Real>(&self) -> [usize; 2] {
        [tile::strip_width::<S, T>(), TILE_ROWS].map(|reals| reals / self.left.format.parts())
    }

    /// Whether a member is one job that reads and writes in place. The first test only spares the others.
    #[inline(always)]
    fn is_direct<T: Real>(&self) -> bool {
        (self.right.strides[1] == 1 || self.columns == 1)
            && self.k <= 256
            && self.work::<T>() < 2 * TASK_WORK
            && self.stores_directly::<T>()
            && matches!(self.packs::<T>(), [false, false])
    }
}

/// # Safety
/// As for `Backend::enqueue`.
#[inline(always)]
pub unsafe fn run_if_small<T: Real>(set: InstructionSet, linear: &Linear) -> bool {
    let gemm = Gemm::new(linear);
    // SAFETY: passed on.
    unsafe {
        if let Some(column) = gemm.as_column::<T>() {
            if column.rows * column.k >= 2 * TASK_BYTES / column.left.format.size() {
                return false;
            }
            let gemv = column.gemv::<T>(0, 0..column.rows);
            with_isa!(set, isa => gemv.run(isa));
        } else if gemm.is_direct::<T>() {
            let job = gemm.job::<T>(0, [0; 3]);
            with_isa!(set, isa => tile::run(isa, &job));
        } else {
            let copy = gemm;
            return gemm.work::<T>() < 2 * TASK_WORK && with_isa!(set, isa => run_on_stack::<_, T>(isa, &copy));
        }
    }
    true
}

#[inline(never)]
unsafe fn run_on_stack<S: Isa, T: Real>(isa: S, gemm: &Gemm) -> bool {
    if let Some(reals) = as_one_job::<S, T>(gemm, Shape::General) {
        // SAFETY: passed on.
        unsafe { run_one_job::<S, T>(isa, gemm, Shape::General, 0, reals) };
        return true;
    }
    let (blocking, mut stack) = (Blocking::new::<S, T>(gemm, Shape::General, 1, 1), Stack::new());
    let fits = blocking.of_each() == 1 && blocking.workspace_bytes == 0;
    // SAFETY: passed on.
    fits.then(|| unsafe {
        blocking.run::<S, T>(isa, gemm, 0, &Block { rows: 0..gemm.rows, columns: 0..gemm.columns }, stack.scratch())
    })
    .is_some()
}

/// The members and the rows of each task of a gemv.
fn split_column(gemm: &Gemm, batch: usize, threads: usize) -> [Split; 2] {
    let elements = TASK_BYTES / gemm.left.format.size();
    let rows = Split::new(
        gemm.rows,
        (elements / gemm.k).max(gemm.rows.div_ceil(threads)),
        if gemm.has_adjacent_rows() { 8 } else { 32 },
    );
    [Split::new(batch, elements / (gemm.rows * gemm.k + 64), 1), rows]
}

pub fn plan<S: Isa, T: Real>(_: S, linear: &Linear, shape: Shape, threads: usize) -> LinearPlan {
    let gemm = Gemm::new(linear);
    if let (Some(column), Shape::General) = (gemm.as_column::<T>(), shape) {
        let [members, rows] = split_column(&column, linear.batch, threads);
        let strategy = if column.has_adjacent_rows() { "gemv_dots" } else { "gemv_columns" };
        return LinearPlan {
            workspace_bytes: 0,
            strategy,
            tile: [rows.size.min(column.rows), 1],
            workers: threads.min(members.count() * rows.count()),
        };
    }
    let blocking = Blocking::new::<S, T>(&gemm, shape, linear.batch, threads);
    let tasks = blocking.members.count() * blocking.of_each();
    LinearPlan {
        workspace_bytes: blocking.workspace_bytes * if tasks > 1 { threads } else { 1 },
        strategy: if gemm.packs::<T>() == [false; 2] { "gemm_in_place" } else { "gemm_packed" },
        tile: gemm.tile::<S, T>(),
        workers: threads.min(tasks),
    }
}

/// # Safety
/// As for `Backend::enqueue`.
pub unsafe fn run<S: Isa, T: Real>(isa: S, crew: Crew, linear: &Linear, shape: Shape) -> Result<()> {
    let gemm = Gemm::new(linear);
    if let (Some(column), Shape::General) = (gemm.as_column::<T>(), shape) {
        let [members, rows] = split_column(&column, linear.batch, crew.threads());
        let is_brief = column.rows * column.k <= BRIEF_TASKS * TASK_BYTES / column.left.format.size() / linear.batch;
        return crew.for_each(members.count() * rows.count(), is_brief, &|task, _| {
            for member in members.piece(task / rows.count()) {
                // SAFETY: passed on; tasks share no output.
                unsafe { column.gemv::<T>(member, rows.piece(task % rows.count())).run(isa) };
            }
        });
    }
    let blocking = Blocking::new::<S, T>(&gemm, shape, linear.batch, crew.threads());
    let is_brief = gemm.work::<T>() <= 2 * BRIEF_TASKS * TASK_WORK / linear.batch;
    if gemm.is_direct::<T>() {
        // SAFETY: as above.
        return crew.for_each(blocking.members.count(), is_brief, &|task, _| unsafe {
            run_direct::<S, T>(isa, &gemm, blocking.members.piece(task))
        });
    }
    crew.for_each(blocking.members.count() * blocking.of_each(), is_brief, &|task, slot| {
        let mut stack = Stack::new();
        let scratch = crew.scratch(&mut stack, slot, blocking.workspace_bytes);
        for member in blocking.members.piece(task / blocking.of_each()) {
            // SAFETY: as above, and each slot has its own part of the workspace.
            unsafe { blocking.run::<S, T>(isa, &gemm, member, &blocking.block(task % blocking.of_each()), scratch) };
        }
    })
}

/// Evenly spaced members are one job, a few at a time so that they stay in the cache from one size of tile to the next.
unsafe fn run_direct<S: Isa, T: Real>(isa: S, gemm: &Gemm, members: Range<usize>) {
    let stride = |array: &Array| match array.starts {
        Starts::Strided { stride_bytes, .. } => Some(stride_bytes as isize / size_of::<T>() as isize),
        Starts::Listed { .. } => None,
    };
    let strides = [&gemm.left, &gemm.right, &gemm.c, &gemm.out].map(stride);
    let elements = gemm.rows * gemm.columns + gemm.k * (gemm.rows + gemm.columns);
    for members in pieces(members, if strides.contains(&None) { 1 } else { (16384 / elements).max(1) }) {
        let mut job = gemm.job::<T>(members.start, [0; 3]);
        job.members = members.len();
        [job.left.member, job.right.member, job.c.member, job.out.member] = strides.map(Option::unwrap_or_default);
        // SAFETY: passed on.
        unsafe { tile::run(isa, &job) };
    }
}
