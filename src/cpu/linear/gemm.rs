//! BLAS products: which way to compute one, and the blocking of those that are not a matrix times a vector.
//!
//! The product is turned so that the output's columns are adjacent. Small operands are read where they lie. Large ones
//! are packed: a block of the left one stays in the L2 cache while strips of the right one pass by. The blocks of k
//! depend only on k, so the way that work is split never shows in a result.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::chunk::combine_matrices;
use super::gemv::Gemv;
use super::tile::{self, Job, Rows};
use super::update::{Coefficient, value};
use super::{strip, widened};
use crate::cpu::elementwise::lanes;
use crate::cpu::grid::{Block, Strip};
use crate::cpu::patches::TILE_ROWS;
use crate::cpu::pool::Pool;
use crate::cpu::simd::{Isa, Pack, Real};
use crate::cpu::step::{Scratch, Split, pieces};
use crate::cpu::transpose::copy_matrix;
use crate::error::Result;
use crate::kernel::LinearPlan;
use crate::kernel::complex::{host_address, host_pointer};
use crate::kernel::linear::{Array, Factor, Format, Linear, LinearOp, Starts};
use crate::tensor::DType;

const BLOCK_DEPTH: usize = 512;
const LEFT_BLOCK_BYTES: usize = 384 << 10;
const RIGHT_BLOCK_BYTES: usize = 4 << 20;
/// An operand that spans no more than this is read in place however often it is used.
const IN_PLACE_BYTES: usize = 160 << 10;
/// Scratch memory up to this size is taken from the stack, and needs no workspace.
const STACK_BYTES: usize = 48 << 10;
/// The multiply-adds of vectors, and the bytes of a matrix, that make a task worth handing to another thread.
const TASK_WORK: usize = 16 << 10;
const TASK_BYTES: usize = 128 << 10;

#[repr(align(64))]
struct Stack(MaybeUninit<[u8; STACK_BYTES]>);

/// `out = alpha left right + beta c`.
#[derive(Clone, Copy)]
struct Gemm<'a> {
    rows: usize,
    columns: usize,
    k: usize,
    alpha: Factor,
    left: Array<'a>,
    right: Array<'a>,
    beta: Factor,
    c: Array<'a>,
    out: Array<'a>,
}

impl<'a> Gemm<'a> {
    #[inline(always)]
    fn new(linear: &Linear<'a>) -> Self {
        let LinearOp::Product { k, alpha, a, b, beta, c, out } = linear.op else { unreachable!("it is a product") };
        let k = if alpha == Factor::ZERO { 0 } else { k };
        let gemm = Self { rows: linear.m, columns: linear.n, k, alpha, left: a, right: b, beta, c, out };
        if out.strides[0] == 1 { gemm.transposed() } else { gemm }
    }

    #[inline(always)]
    fn transposed(self) -> Self {
        let (left, right, c, out) =
            (self.right.transposed(), self.left.transposed(), self.c.transposed(), self.out.transposed());
        Self { rows: self.columns, columns: self.rows, left, right, c, out, ..self }
    }

    #[inline(always)]
    fn as_gemv<T: Real>(self) -> Option<Gemv<'a>> {
        let Self { rows: m, columns, k, alpha, left: a, right: x, beta, c, out } =
            if self.columns == 1 { self } else { self.transposed() };
        let fits = columns == 1 && k > 0 && a.format.dtype == T::DTYPE && (a.strides[0] == 1 || a.strides[1] == 1);
        fits.then_some(Gemv { m, k, alpha, a, x, beta, c, out })
    }

    /// Whether tiles can be stored straight into the output.
    #[inline(always)]
    fn stores_directly<T: Real>(&self) -> bool {
        self.out.format.dtype == T::DTYPE
            && self.out.strides[1] == 1
            && (self.beta == Factor::ZERO || self.c.strides[1] == 1)
    }

    /// Which of the left and the right operand are copied first.
    #[inline(always)]
    fn packs<S: Isa, T: Real>(&self) -> [bool; 2] {
        let (format, converts) = (self.left.format, self.left.format.dtype != T::DTYPE);
        let is_large = |array: &Array, [rows, columns]: [usize; 2]| {
            let span = (rows - 1) * array.strides[0].unsigned_abs() + (columns - 1) * array.strides[1].unsigned_abs();
            span > IN_PLACE_BYTES / format.size()
        };
        let (k, width) = (self.k.max(1), strip_reals::<S, T>() / format.parts());
        let left = k > 8 && self.columns > 2 * width && is_large(&self.left, [self.rows, k]);
        let right = k > 8 && self.rows > 3 * TILE_ROWS && is_large(&self.right, [k, self.columns]);
        [converts || left, converts || right || (self.right.strides[1] != 1 && self.columns > 1)]
    }

    /// The job of one member's whole product, read in place, or of its block from `[row, column, k]` on.
    #[inline(always)]
    fn job<T: Real>(&self, member: usize, [row, column, k]: [usize; 3]) -> Job<T> {
        let parts = self.left.format.parts() as isize;
        let rows = |array: &Array, row, column| Rows {
            start: host_pointer(array.address(member, row, column)),
            stride: array.strides[0] * parts,
            advance: 0,
        };
        Job {
            left: rows(&self.left, row, k),
            left_step: self.left.strides[1] * parts,
            right: rows(&self.right, k, column),
            c: rows(&self.c, row, column),
            out: rows(&self.out, row, column),
            k: self.k,
            rows: self.rows * parts as usize,
            columns: self.columns * parts as usize,
            repeats: 1,
            alpha: Coefficient::of(self.alpha, false),
            beta: Coefficient::of(self.beta, false),
            conjugates: self.left.format.complex.then_some([self.left.conjugate, self.right.conjugate]),
            upcoming: (std::ptr::null(), 0),
        }
    }

    /// Multiply-adds of whole vectors in one member.
    #[inline(always)]
    fn work<S: Isa, T: Real>(&self) -> usize {
        let parts = self.left.format.parts();
        (self.rows * parts)
            .saturating_mul((self.columns * parts).div_ceil(T::Wide::<S>::LANES))
            .saturating_mul(self.k + 2)
    }
}

#[inline(always)]
fn strip_reals<S: Isa, T: Real>() -> usize {
    S::TILE_VECTORS * T::Wide::<S>::LANES
}

/// Runs a job of any number of rows and columns as tiles. If it repeats, each tile does; if not, tiles repeat down it.
#[inline(always)]
unsafe fn run_tiles<S: Isa, T: Real>(isa: S, whole: &Job<T>) {
    let shift = usize::from(whole.conjugates.is_some());
    for columns in pieces(0..whole.columns, strip_reals::<S, T>()) {
        let mut row = 0;
        while row < whole.rows {
            // Seven or eight rows go as four and the rest, which leaves no tile too thin to be fast.
            let rest = whole.rows - row;
            let height = if (7..=8).contains(&rest) { 4 } else { rest.min(TILE_ROWS) };
            let down = if whole.repeats == 1 && rest > 8 { (rest - 3) / TILE_ROWS } else { 1 };
            let place = |rows: Rows<T>, column: usize| Rows {
                start: rows.start.wrapping_offset((row >> shift) as isize * rows.stride).wrapping_add(column),
                advance: if down > 1 { (TILE_ROWS >> shift) as isize * rows.stride } else { rows.advance },
                ..rows
            };
            let job = Job {
                left: place(whole.left, 0),
                right: Rows { start: whole.right.start.wrapping_add(columns.start), ..whole.right },
                c: place(whole.c, columns.start),
                out: place(whole.out, columns.start),
                rows: height,
                columns: columns.len(),
                repeats: whole.repeats * down,
                ..*whole
            };
            // SAFETY: the tiles lie inside the job.
            unsafe { tile::run(isa, &job) };
            row += height * down;
        }
    }
}

/// How a product is cut into tasks, and those into blocks.
struct Blocking {
    members: Split,
    rows: Split,
    columns: Split,
    depth: Split,
    block_rows: usize,
    packs: [bool; 2],
    /// Reals of scratch for the left block, the right strips and the sums.
    scratch: [usize; 3],
}

impl Blocking {
    #[inline(always)]
    fn new<S: Isa, T: Real>(gemm: &Gemm, batch: usize, threads: usize) -> Self {
        let (parts, packs, work) = (gemm.left.format.parts(), gemm.packs::<S, T>(), gemm.work::<S, T>());
        let (size, width, height) = (parts * size_of::<T>(), strip_reals::<S, T>() / parts, TILE_ROWS / parts);
        // A right operand that streams by in place is read a few rows at a time, which the prefetcher can follow.
        let streams = !packs[1]
            && gemm.rows <= 3 * TILE_ROWS
            && gemm.k * gemm.columns * size > IN_PLACE_BYTES
            && gemm.columns > 4 * width;
        let depth = Split::new(gemm.k, if streams { 16 } else { BLOCK_DEPTH / parts }, 1);
        let (tallest, widest) =
            if gemm.stores_directly::<T>() { (gemm.rows, RIGHT_BLOCK_BYTES / (depth.size * size)) } else { (240, 256) };
        let (mut down, mut across) = (gemm.rows.div_ceil(tallest), gemm.columns.div_ceil(widest));
        let wanted = threads.div_ceil(batch).min(work / TASK_WORK);
        while down * across < wanted
            || (down * across * batch < 4 * threads && wanted > 1 && (down * across) % wanted != 0)
        {
            let (tall, wide) = (gemm.rows / down, gemm.columns / across);
            match (tall >= 2 * height, wide >= 2 * width) {
                (true, can_cut_across) if tall >= wide || !can_cut_across => down += 1,
                (_, true) => across += 1,
                _ => break,
            }
        }
        let (rows, columns) = (
            Split::new(gemm.rows, gemm.rows.div_ceil(down), height),
            Split::new(gemm.columns, gemm.columns.div_ceil(across), width),
        );
        let block_rows = Split::new(rows.size, LEFT_BLOCK_BYTES / (depth.size * size), height).size;
        let strips = if block_rows < rows.size { columns.size } else { width };
        let scratch = [
            if packs[0] { block_rows * left_pitch::<T>(depth.size * parts) } else { 0 },
            if packs[1] { strips * depth.size * parts } else { 0 },
            if gemm.stores_directly::<T>() { 0 } else { 2 * rows.size * columns.size * parts },
        ];
        Self {
            members: Split::new(batch, TASK_WORK / work.max(1), 1),
            rows,
            columns,
            depth,
            block_rows,
            packs,
            scratch,
        }
    }

    fn of_each(&self) -> usize {
        self.rows.count() * self.columns.count()
    }

    #[inline(always)]
    fn scratch_bytes<T>(&self) -> usize {
        self.scratch.map(Scratch::bytes::<T>).iter().sum()
    }

    fn workspace_bytes<T>(&self) -> usize {
        Some(self.scratch_bytes::<T>()).filter(|&bytes| bytes > STACK_BYTES).unwrap_or(0)
    }
}

/// An odd number of cache lines, so that the rows of a tile fall in different sets.
#[inline(always)]
fn left_pitch<T>(reals: usize) -> usize {
    let line = 64 / size_of::<T>();
    (reals.div_ceil(line) | 1) * line
}

/// Copies `size` elements of an array from `[row, column]` on, into rows of `pitch` reals.
#[inline(always)]
unsafe fn pack<S: Isa, T: Real>(
    isa: S,
    to: *mut T,
    pitch: usize,
    from: Strip,
    format: Format,
    size: [usize; 2],
) -> Rows<T> {
    let element = format.parts() * size_of::<T>();
    let target =
        Strip { start: to.cast(), row_stride: (pitch * size_of::<T>()) as isize, column_stride: element as isize };
    // SAFETY: promised by the caller.
    unsafe {
        if format.dtype == T::DTYPE {
            copy_matrix(isa, target, from, size, element)
        } else {
            widened::widen::<T>(target, from, format.dtype, size)
        }
    };
    Rows { start: to, stride: pitch as isize, advance: 0 }
}

/// One task's block of one member.
#[inline(never)]
unsafe fn run_block<S: Isa, T: Real>(
    isa: S,
    gemm: &Gemm,
    blocking: &Blocking,
    member: usize,
    block: &Block,
    mut scratch: Scratch,
) {
    let [left_block, right_strips, sums] = blocking.scratch.map(|reals| scratch.take::<T>(reals));
    let (format, parts) = (gemm.left.format, gemm.left.format.parts());
    let (width, pitch, is_direct) = (strip_reals::<S, T>(), blocking.columns.size * parts, gemm.stores_directly::<T>());
    let keeps_strips = blocking.block_rows < blocking.rows.size;
    for step in 0..blocking.depth.count() {
        let k = blocking.depth.piece(step);
        for rows in pieces(block.rows.clone(), blocking.block_rows) {
            // SAFETY: the scratch was sized for the largest blocks, and each lies inside the arrays.
            unsafe {
                let from = strip(&gemm.left, member, rows.start, k.start);
                let left = blocking.packs[0].then(|| {
                    pack(isa, left_block, left_pitch::<T>(k.len() * parts), from, format, [rows.len(), k.len()])
                });
                for (index, columns) in pieces(block.columns.clone(), width / parts).enumerate() {
                    let mut job = Job {
                        k: k.len(),
                        rows: rows.len() * parts,
                        columns: columns.len() * parts,
                        ..gemm.job(member, [rows.start, columns.start, k.start])
                    };
                    if let Some(left) = left {
                        (job.left, job.left_step) = (left, parts as isize);
                    }
                    if blocking.packs[1] {
                        let own = right_strips.add(if keeps_strips { index * k.len() * width } else { 0 });
                        if rows.start == block.rows.start {
                            pack(
                                isa,
                                own,
                                width,
                                strip(&gemm.right, member, k.start, columns.start),
                                format,
                                [k.len(), columns.len()],
                            );
                        }
                        job.right = Rows { start: own, stride: width as isize, advance: 0 };
                        let bytes_per_step = (width * size_of::<T>()).div_ceil(job.rows.div_ceil(TILE_ROWS)).min(64);
                        job.upcoming = if keeps_strips {
                            (own.wrapping_add(k.len() * width).cast(), bytes_per_step)
                        } else {
                            (own.cast(), 0)
                        };
                    } else {
                        job.upcoming = (job.right.start.cast(), 0);
                    }
                    if !is_direct {
                        let start = sums.add(
                            (rows.start - block.rows.start) * pitch + (columns.start - block.columns.start) * parts,
                        );
                        job.out = Rows { start, stride: pitch as isize, advance: 0 };
                        (job.alpha, job.beta) =
                            (Coefficient::of(Factor::ONE, false), Coefficient::of(Factor::ZERO, false));
                    }
                    if step > 0 {
                        (job.c, job.beta) = (job.out, Coefficient::of(Factor::ONE, false));
                    }
                    run_tiles(isa, &job);
                }
            }
        }
    }
    if !is_direct {
        // SAFETY: the sums are complete, and the second half of their scratch is free.
        unsafe { store_sums::<S, T>(isa, gemm, member, block, [sums, sums.add(blocking.scratch[2] / 2)], pitch) };
    }
}

/// Scales sums that could not go straight into the output, adds `c` and stores them. Rows of both buffers have `pitch` reals.
unsafe fn store_sums<S: Isa, T: Real>(
    isa: S,
    gemm: &Gemm,
    member: usize,
    block: &Block,
    [sums, spare]: [*mut T; 2],
    pitch: usize,
) {
    let (size, format) = ([block.rows.len(), block.columns.len()], gemm.out.format);
    let buffer = |start: *mut T| Array {
        starts: Starts::Strided { first: host_address(start), stride_bytes: 0 },
        format: Format { dtype: T::DTYPE, ..format },
        strides: [(pitch / format.parts()) as isize, 1],
        conjugate: false,
    };
    let ([c, out], whole) =
        ([gemm.c, gemm.out].map(|array| strip(&array, member, block.rows.start, block.columns.start)), |array| {
            strip(&array, 0, 0, 0)
        });
    // SAFETY: every access is to the block.
    unsafe {
        if format.dtype == DType::I32 {
            let [alpha, beta] = [gemm.alpha, gemm.beta].map(|factor| value(factor)[0] as i32);
            for (row, column) in (0..size[0]).flat_map(|row| (0..size[1]).map(move |column| (row, column))) {
                let old = if beta == 0 { 0 } else { c.at::<i32>(row, column).read_unaligned() };
                let sum = sums.add(row * pitch + column).read().into() as i64 as i32;
                out.at::<i32>(row, column)
                    .write_unaligned(alpha.wrapping_mul(sum).wrapping_add(beta.wrapping_mul(old)));
            }
            return;
        }
        if gemm.beta != Factor::ZERO {
            pack(isa, spare, pitch, c, format, size);
        }
        let terms = [(gemm.alpha, buffer(sums).transposed()), (gemm.beta, buffer(spare).transposed())];
        combine_matrices::<S, T>(isa, terms, &terms[0].1, 0, &Block { rows: 0..size[1], columns: 0..size[0] });
        match format.dtype == T::DTYPE {
            true => copy_matrix(isa, out, whole(buffer(sums)), size, format.size()),
            false => lanes::store(out, whole(buffer(sums)), format.dtype, size),
        }
    }
}

/// Whether a member is one block that is read and written in place.
#[inline(always)]
fn is_direct<S: Isa, T: Real>(gemm: &Gemm) -> bool {
    gemm.k <= BLOCK_DEPTH / 2
        && gemm.work::<S, T>() < 2 * TASK_WORK
        && gemm.stores_directly::<T>()
        && gemm.packs::<S, T>() == [false; 2]
}

/// # Safety
/// As for `Backend::enqueue`.
#[inline(always)]
pub unsafe fn run_if_small<S: Isa, T: Real>(isa: S, linear: &Linear) -> bool {
    // SAFETY: passed on.
    unsafe { run_one_if_small::<S, T>(isa, &Gemm::new(linear)) }
}

#[inline(never)]
unsafe fn run_one_if_small<S: Isa, T: Real>(isa: S, gemm: &Gemm) -> bool {
    // SAFETY: passed on.
    unsafe {
        if let Some(gemv) = gemm.as_gemv::<T>() {
            let is_small = gemv.m * gemv.k < 2 * TASK_BYTES / gemv.a.format.size();
            return is_small.then(|| gemv.run::<S, T>(isa, 0, 0..gemv.m)).is_some();
        }
        if is_direct::<S, T>(gemm) {
            run_tiles(isa, &gemm.job::<T>(0, [0; 3]));
            return true;
        }
        gemm.work::<S, T>() < 2 * TASK_WORK && run_on_stack::<S, T>(isa, gemm)
    }
}

#[inline(never)]
unsafe fn run_on_stack<S: Isa, T: Real>(isa: S, gemm: &Gemm) -> bool {
    let (blocking, mut stack) = (Blocking::new::<S, T>(gemm, 1, 1), Stack(MaybeUninit::uninit()));
    let (whole, fits) = (
        Block { rows: 0..gemm.rows, columns: 0..gemm.columns },
        blocking.of_each() == 1 && blocking.workspace_bytes::<T>() == 0,
    );
    // SAFETY: passed on.
    fits.then(|| unsafe { run_block::<S, T>(isa, gemm, &blocking, 0, &whole, Scratch(stack.0.as_mut_ptr().cast())) })
        .is_some()
}

/// The members and the rows of each task.
fn split_gemv(gemv: &Gemv, batch: usize, threads: usize) -> [Split; 2] {
    let elements = TASK_BYTES / gemv.a.format.size();
    let rows = Split::new(
        gemv.m,
        (elements / gemv.k).max(gemv.m.div_ceil(threads)),
        if gemv.has_adjacent_rows() { 8 } else { 32 },
    );
    [Split::new(batch, elements / (gemv.m * gemv.k + 64), 1), rows]
}

pub fn plan<S: Isa, T: Real>(_: S, linear: &Linear, threads: usize) -> LinearPlan {
    let gemm = Gemm::new(linear);
    if let Some(gemv) = gemm.as_gemv::<T>() {
        let [members, rows] = split_gemv(&gemv, linear.batch, threads);
        let strategy = if gemv.has_adjacent_rows() { "gemv_dots" } else { "gemv_columns" };
        return LinearPlan {
            workspace_bytes: 0,
            strategy,
            tile: [rows.size.min(gemv.m), 1],
            workers: threads.min(members.count() * rows.count()),
        };
    }
    let blocking = Blocking::new::<S, T>(&gemm, linear.batch, threads);
    let (parts, tasks) = (gemm.left.format.parts(), blocking.members.count() * blocking.of_each());
    LinearPlan {
        workspace_bytes: blocking.workspace_bytes::<T>() * if tasks > 1 { threads } else { 1 },
        strategy: if blocking.packs == [false; 2] { "gemm_in_place" } else { "gemm_packed" },
        tile: [strip_reals::<S, T>() / parts, TILE_ROWS / parts],
        workers: threads.min(tasks),
    }
}

/// # Safety
/// As for `Backend::enqueue`.
pub unsafe fn run<S: Isa, T: Real>(isa: S, pool: &Pool, linear: &Linear, workspace: u64) -> Result<()> {
    let gemm = Gemm::new(linear);
    if let Some(gemv) = gemm.as_gemv::<T>() {
        let [members, rows] = split_gemv(&gemv, linear.batch, pool.threads());
        return pool.for_each(members.count() * rows.count(), &|task, _| {
            // SAFETY: passed on; tasks share no output.
            members
                .piece(task / rows.count())
                .for_each(|member| unsafe { gemv.run::<S, T>(isa, member, rows.piece(task % rows.count())) });
        });
    }
    let blocking = Blocking::new::<S, T>(&gemm, linear.batch, pool.threads());
    if is_direct::<S, T>(&gemm) {
        // SAFETY: as above.
        return pool.for_each(blocking.members.count(), &|task, _| unsafe {
            run_direct::<S, T>(isa, &gemm, blocking.members.piece(task))
        });
    }
    pool.for_each(blocking.members.count() * blocking.of_each(), &|task, slot| {
        let (mut stack, part) = (Stack(MaybeUninit::uninit()), task % blocking.of_each());
        let scratch = match blocking.workspace_bytes::<T>() {
            0 => stack.0.as_mut_ptr().cast(),
            bytes => host_pointer::<u8>(workspace).wrapping_add(slot * bytes),
        };
        let block = Block {
            rows: blocking.rows.piece(part % blocking.rows.count()),
            columns: blocking.columns.piece(part / blocking.rows.count()),
        };
        for member in blocking.members.piece(task / blocking.of_each()) {
            // SAFETY: as above, and each slot has its own part of the workspace.
            unsafe { run_block::<S, T>(isa, &gemm, &blocking, member, &block, Scratch(scratch)) };
        }
    })
}

/// Evenly spaced members go through each tile together, a few at a time so that they stay in the L1 cache.
unsafe fn run_direct<S: Isa, T: Real>(isa: S, gemm: &Gemm, members: Range<usize>) {
    let advance = |array: &Array| match array.starts {
        Starts::Strided { stride_bytes, .. } => Some(stride_bytes as isize / size_of::<T>() as isize),
        Starts::Listed { .. } => None,
    };
    let advances = [&gemm.left, &gemm.right, &gemm.c, &gemm.out].map(advance);
    let together = if advances.contains(&None) {
        1
    } else {
        (4096 / (gemm.rows * gemm.columns + gemm.k * (gemm.rows + gemm.columns))).max(1)
    };
    for members in pieces(members, together) {
        let mut job = Job { repeats: members.len(), ..gemm.job::<T>(members.start, [0; 3]) };
        for (rows, advance) in [&mut job.left, &mut job.right, &mut job.c, &mut job.out].into_iter().zip(advances) {
            rows.advance = advance.filter(|_| members.len() > 1).unwrap_or(0);
        }
        // SAFETY: passed on.
        unsafe { run_tiles(isa, &job) };
    }
}
