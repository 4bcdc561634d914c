//! Cuts a product into tasks, and those into blocks that fit the caches.
//!
//! A block of the right operand stays in the L2 cache while all the rows of the left one pass over it. Small operands
//! are read where they lie, and so are rows of the left one. The blocks of k depend only on the product's shape, so the
//! way that work is split never shows in a result.

use std::mem::MaybeUninit;

use super::chunk::combine_matrices;
use super::gemm::Gemm;
use super::tile::{self, Matrices, strip_width};
use super::update::{Coefficient, value};
use super::{strip, widened};
use crate::cpu::elementwise::lanes;
use crate::cpu::grid::{Block, Strip};
use crate::cpu::patches::TILE_ROWS;
use crate::cpu::simd::{Isa, Real};
use crate::cpu::step::{Scratch, Split, pieces};
use crate::cpu::transpose::copy_matrix;
use crate::kernel::complex::host_address;
use crate::kernel::linear::{Array, Factor, Format, Starts};
use crate::tensor::DType;

const BLOCK_DEPTH: usize = 384;
const RIGHT_BLOCK_BYTES: usize = 576 << 10;
const LEFT_BLOCK_BYTES: usize = 3 << 20;
/// The multiply-adds of cache lines that make a task worth handing to another thread.
pub const TASK_WORK: usize = 16 << 10;
const STACK_BYTES: usize = 32 << 10;

/// Scratch memory for a product too small to need the workspace.
#[repr(align(64))]
pub struct Stack(MaybeUninit<[u8; STACK_BYTES]>);

impl Stack {
    #[inline(always)]
    pub fn new() -> Self {
        Self(MaybeUninit::uninit())
    }

    pub fn scratch(&mut self) -> Scratch {
        Scratch(self.0.as_mut_ptr().cast())
    }
}

pub struct Blocking {
    pub members: Split,
    /// What one thread needs, unless the stack is enough.
    pub workspace_bytes: usize,
    rows: Split,
    columns: Split,
    depth: Split,
    block: [usize; 2],
    /// Reals of scratch for the left block, the right block and the sums.
    scratch: [usize; 3],
}

impl Blocking {
    pub fn new<S: Isa, T: Real>(gemm: &Gemm, batch: usize, threads: usize) -> Self {
        let (parts, packs, work) = (gemm.left.format.parts(), gemm.packs::<T>(), gemm.work::<T>());
        let (size, width, height) = (parts * size_of::<T>(), strip_width::<S, T>() / parts, TILE_ROWS / parts);
        let row_bytes = gemm.columns * size;
        let deepest = match row_bytes {
            // A right operand that streams by in place is read a few rows at a time, which the prefetcher can follow.
            1024.. if !packs[1] && gemm.rows <= 3 * TILE_ROWS && gemm.k * row_bytes > RIGHT_BLOCK_BYTES => 16,
            // A narrow one leaves room for long rows of the left.
            ..=64 => 6 * BLOCK_DEPTH,
            _ => BLOCK_DEPTH,
        };
        let depth = Split::new(gemm.k, deepest, 1);

        let [mut down, mut across] =
            if gemm.stores_directly::<T>() { [1, 1] } else { [gemm.rows.div_ceil(240), gemm.columns.div_ceil(256)] };
        let wanted = threads.div_ceil(batch).min(work / TASK_WORK);
        while down * across < wanted || (down * across < 4 * wanted && wanted > 1 && (down * across) % wanted != 0) {
            // Cutting across keeps each thread's packing to its own part of the right operand.
            let (tall, wide) = (gemm.rows / down, gemm.columns / across);
            let cuts_evenly = wide >= 16 * width || (wide >= 2 * width && wide.div_ceil(width) % 2 == 0);
            match (tall >= 2 * height, wide >= 2 * width) {
                (_, true) if cuts_evenly && packs == [false, true] && 4 * wide >= tall => across += 1,
                (true, can_cut_across) if 4 * tall >= wide || !can_cut_across => down += 1,
                (_, true) => across += 1,
                _ => break,
            }
        }
        let (rows, columns) = (
            Split::new(gemm.rows, gemm.rows.div_ceil(down), height),
            Split::new(gemm.columns, gemm.columns.div_ceil(across), width),
        );

        let block_columns = Split::new(columns.size, RIGHT_BLOCK_BYTES / (depth.size * size), width).size;
        // Packed rows that only one block of columns will use need not outlast the L2 cache.
        let left_bytes = if block_columns < columns.size { LEFT_BLOCK_BYTES } else { RIGHT_BLOCK_BYTES / 4 };
        let block_rows =
            if packs[0] { Split::new(rows.size, left_bytes / (depth.size * size), 2 * height).size } else { rows.size };
        let scratch = [
            if packs[0] { block_rows * left_pitch::<T>(depth.size * parts) } else { 0 },
            if packs[1] { block_columns.div_ceil(width) * strip_pitch::<S, T>(gemm) * depth.size } else { 0 },
            if gemm.stores_directly::<T>() { 0 } else { 2 * rows.size * columns.size * parts },
        ];
        let bytes: usize = scratch.map(Scratch::bytes::<T>).iter().sum();
        let (members, workspace_bytes) =
            (Split::new(batch, TASK_WORK / work, 1), if bytes > STACK_BYTES { bytes } else { 0 });
        Self { members, workspace_bytes, rows, columns, depth, block: [block_rows, block_columns], scratch }
    }

    /// The tasks of each member.
    pub fn of_each(&self) -> usize {
        self.rows.count() * self.columns.count()
    }

    pub fn block(&self, task: usize) -> Block {
        Block { rows: self.rows.piece(task % self.rows.count()), columns: self.columns.piece(task / self.rows.count()) }
    }

    /// # Safety
    /// As for `Backend::enqueue`, with `block` belonging to this task.
    pub unsafe fn run<S: Isa, T: Real>(&self, isa: S, gemm: &Gemm, member: usize, block: &Block, mut scratch: Scratch) {
        let [left_block, right_block, sums] = self.scratch.map(|reals| scratch.take::<T>(reals));
        let (format, parts, packs) = (gemm.left.format, gemm.left.format.parts(), gemm.packs::<T>());
        let (sums_pitch, is_direct) = (self.columns.size * parts, gemm.stores_directly::<T>());
        let keeps_right = self.block[1] >= self.columns.size;
        for k in (0..self.depth.count()).map(|step| self.depth.piece(step)) {
            for rows in pieces(block.rows.clone(), self.block[0]) {
                let (from, pitch) = (strip(&gemm.left, member, rows.start, k.start), left_pitch::<T>(k.len() * parts));
                // SAFETY: here and below, the scratch was sized for the largest blocks, and each lies inside the arrays.
                let left =
                    packs[0].then(|| unsafe { pack(isa, left_block, pitch, from, format, [rows.len(), k.len()]) });
                for columns in pieces(block.columns.clone(), self.block[1]) {
                    let mut job = gemm.job(member, [rows.start, columns.start, k.start]);
                    (job.k, job.rows, job.columns, job.left) =
                        (k.len(), rows.len() * parts, columns.len() * parts, left.unwrap_or(job.left));
                    if packs[1] {
                        let pitch = strip_pitch::<S, T>(gemm);
                        if !keeps_right || rows.start == block.rows.start {
                            let from = strip(&gemm.right, member, k.start, columns.start);
                            // SAFETY: as above.
                            unsafe { pack_strips(isa, right_block, pitch, from, format, [k.len(), columns.len()]) };
                        }
                        (job.right, job.strip_stride) = (packed(right_block, pitch, format), Some(k.len() * pitch));
                    }
                    if !is_direct {
                        let offset = (rows.start - block.rows.start) * sums_pitch
                            + (columns.start - block.columns.start) * parts;
                        job.out = packed(sums.wrapping_add(offset), sums_pitch, format);
                        (job.alpha, job.beta) =
                            (Coefficient::of(Factor::ONE, false), Coefficient::of(Factor::ZERO, false));
                    }
                    if k.start > 0 {
                        (job.c, job.beta) = (job.out, Coefficient::of(Factor::ONE, false));
                    }
                    // SAFETY: as above.
                    unsafe { tile::run(isa, &job) };
                }
            }
        }
        if !is_direct {
            // SAFETY: the sums are complete, and the second half of their scratch is free.
            unsafe { store_sums::<S, T>(isa, gemm, member, block, [sums, sums.add(self.scratch[2] / 2)], sums_pitch) };
        }
    }
}

/// An odd number of cache lines, so that the rows of a tile fall in different sets.
fn left_pitch<T>(reals: usize) -> usize {
    let line = 64 / size_of::<T>();
    (reals.div_ceil(line) | 1) * line
}

/// The reals in a row of a packed strip.
fn strip_pitch<S: Isa, T: Real>(gemm: &Gemm) -> usize {
    strip_width::<S, T>().min((gemm.columns * gemm.left.format.parts()).next_power_of_two())
}

fn packed<T>(start: *mut T, pitch: usize, format: Format) -> Matrices<T> {
    Matrices { start, row: pitch as isize, column: format.parts() as isize, member: 0 }
}

/// Copies `size` elements into rows of `pitch` reals.
unsafe fn pack<S: Isa, T: Real>(
    isa: S,
    to: *mut T,
    pitch: usize,
    from: Strip,
    format: Format,
    size: [usize; 2],
) -> Matrices<T> {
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
    packed(to, pitch, format)
}

/// Rows with adjacent columns are read a few at a time from end to end, which the prefetcher can follow.
unsafe fn pack_strips<S: Isa, T: Real>(
    isa: S,
    to: *mut T,
    pitch: usize,
    from: Strip,
    format: Format,
    [depth, columns]: [usize; 2],
) {
    for k in pieces(0..depth, if from.column_stride == format.size() as isize { 8 } else { depth }) {
        for (strip, columns) in pieces(0..columns, strip_width::<S, T>() / format.parts()).enumerate() {
            // SAFETY: promised by the caller.
            unsafe {
                pack(
                    isa,
                    to.add((strip * depth + k.start) * pitch),
                    pitch,
                    from.from(k.start, columns.start),
                    format,
                    [k.len(), columns.len()],
                )
            };
        }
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
