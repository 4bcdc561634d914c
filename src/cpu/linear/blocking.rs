//! Cuts a product into tasks, and those into blocks that fit the caches.
//!
//! A block of the right operand stays in the L2 cache while all the rows of the left one pass over it. Small operands
//! are read where they lie, and so are rows of the left one. The blocks of k depend only on the product's shape, so the
//! way that work is split never shows in a result.

use std::mem::MaybeUninit;

use super::chunk::combine_matrices;
use super::crew::beyond_stack;
use super::gemm::Gemm;
use super::packing::{Shape, Source, left_pitch, packed, strip_pitch};
use super::strip;
use super::tile::strip_width;
use super::update::{Coefficient, value};
use crate::cpu::elementwise::lanes;
use crate::cpu::grid::Block;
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
pub const STACK_BYTES: usize = 32 << 10;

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

/// The reals of scratch for the two operands of a product that is one job on the stack, if it is one.
///
/// That is what [`Blocking`] would make of it, but takes far less working out.
#[inline(always)]
pub fn as_one_job<S: Isa, T: Real>(gemm: &Gemm, shape: Shape) -> Option<[usize; 2]> {
    let (parts, packs) = (gemm.left.format.parts(), shape.packs::<T>(gemm));
    if gemm.k > BLOCK_DEPTH || gemm.work::<T>() >= 2 * TASK_WORK || !gemm.stores_directly::<T>() {
        return None;
    }
    let right = (gemm.columns * parts).div_ceil(strip_width::<S, T>()) * strip_pitch::<S, T>(gemm) * gemm.k;
    let reals = [usize::from(packs[0]) * gemm.rows * left_pitch::<T>(gemm.k * parts), usize::from(packs[1]) * right];
    (Scratch::bytes::<T>(reals[0]) + Scratch::bytes::<T>(reals[1]) <= STACK_BYTES
        && right * size_of::<T>() <= RIGHT_BLOCK_BYTES)
        .then_some(reals)
}

/// # Safety
/// As for `Backend::enqueue`, with the reals that `as_one_job` gave.
#[inline(always)]
pub unsafe fn run_one_job<S: Isa, T: Real>(isa: S, gemm: &Gemm, shape: Shape, member: usize, reals: [usize; 2]) {
    let (mut stack, mut job, sources) = (Stack::new(), gemm.job::<T>(member, [0; 3]), shape.sources(gemm, member));
    let (mut scratch, format, k) = (stack.scratch(), gemm.left.format, gemm.k);
    // SAFETY: passed on.
    unsafe {
        if reals[0] > 0 {
            job.left =
                sources[0].pack(isa, scratch.take(reals[0]), left_pitch::<T>(k * format.parts()), [0..gemm.rows, 0..k]);
        }
        if reals[1] > 0 {
            let (strips, pitch) = (scratch.take(reals[1]), strip_pitch::<S, T>(gemm));
            match gemm.columns * format.parts() <= pitch {
                true => _ = sources[1].pack(isa, strips, pitch, [0..k, 0..gemm.columns]),
                false => sources[1].pack_strips(isa, strips, pitch, [0..k, 0..gemm.columns]),
            }
            (job.right, job.strip_stride) = (packed(strips, pitch, format), Some(k * pitch));
        }
        shape.run(isa, &job, 0);
    }
}

pub struct Blocking {
    pub members: Split,
    /// What one thread needs, unless the stack is enough.
    pub workspace_bytes: usize,
    shape: Shape,
    packs: [bool; 2],
    /// Whether the sums gather in scratch memory, and not in the output.
    is_buffered: bool,
    rows: Split,
    columns: Split,
    depth: Split,
    block: [usize; 2],
    /// Reals of scratch for the left block, the right block and the sums.
    scratch: [usize; 3],
}

impl Blocking {
    pub fn new<S: Isa, T: Real>(gemm: &Gemm, shape: Shape, batch: usize, threads: usize) -> Self {
        let (parts, packs, work) = (gemm.left.format.parts(), shape.packs::<T>(gemm), gemm.work::<T>());
        let (size, width, height) = (parts * size_of::<T>(), strip_width::<S, T>() / parts, TILE_ROWS / parts);
        let row_bytes = gemm.columns * size;
        // A right operand that streams by in place is read a few rows at a time, which the prefetcher can follow. The
        // sums are then stored so often that threads must not share a cache line of them.
        let is_part = matches!(shape, Shape::Part);
        let streams = !is_part
            && row_bytes >= 1024
            && !packs[1]
            && gemm.rows <= 3 * TILE_ROWS
            && gemm.k * row_bytes > RIGHT_BLOCK_BYTES;
        let is_buffered = streams || !gemm.stores_directly::<T>();
        let deepest = match row_bytes {
            _ if streams => 16,
            // A narrow one leaves room for long rows of the left.
            ..=64 if !is_part => 6 * BLOCK_DEPTH,
            _ => BLOCK_DEPTH,
        };
        let depth = Split::new(gemm.k, deepest, 1);

        let [mut down, mut across] = if is_buffered {
            [gemm.rows.div_ceil(240), gemm.columns.div_ceil(if streams { 4096 } else { 256 })]
        } else {
            [1, 1]
        };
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
            if is_buffered { 2 * rows.size * columns.size * parts } else { 0 },
        ];
        let bytes: usize = scratch.map(Scratch::bytes::<T>).iter().sum();
        let (members, workspace_bytes) = (Split::new(batch, TASK_WORK / work, 1), beyond_stack(bytes));
        Self {
            members,
            workspace_bytes,
            shape,
            packs,
            is_buffered,
            rows,
            columns,
            depth,
            block: [block_rows, block_columns],
            scratch,
        }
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
        let (format, parts, packs) = (gemm.left.format, gemm.left.format.parts(), self.packs);
        let (sums_pitch, is_direct) = (self.columns.size * parts, !self.is_buffered);
        let sources = self.shape.sources(gemm, member);
        let keeps_right = self.block[1] >= self.columns.size;
        for k in (0..self.depth.count()).map(|step| self.depth.piece(step)) {
            for rows in pieces(block.rows.clone(), self.block[0]) {
                let pitch = left_pitch::<T>(k.len() * parts);
                // SAFETY: here and below, the scratch was sized for the largest blocks, and each lies inside the arrays.
                let left =
                    packs[0].then(|| unsafe { sources[0].pack(isa, left_block, pitch, [rows.clone(), k.clone()]) });
                for columns in pieces(block.columns.clone(), self.block[1]) {
                    if let (Shape::Triangle(stored), false) = (self.shape, keeps_right)
                        && if stored.is_lower { rows.end <= columns.start } else { columns.end <= rows.start }
                    {
                        continue;
                    }
                    let mut job = gemm.job(member, [rows.start, columns.start, k.start]);
                    (job.k, job.rows, job.columns, job.left) =
                        (k.len(), rows.len() * parts, columns.len() * parts, left.unwrap_or(job.left));
                    if packs[1] {
                        let pitch = strip_pitch::<S, T>(gemm);
                        if !keeps_right || rows.start == block.rows.start {
                            // SAFETY: as above.
                            unsafe { sources[1].pack_strips(isa, right_block, pitch, [k.clone(), columns.clone()]) };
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
                    unsafe { self.shape.run(isa, &job, rows.start as isize - columns.start as isize) };
                }
            }
        }
        if !is_direct {
            // SAFETY: the sums are complete, and the second half of their scratch is free.
            unsafe { store_sums::<S, T>(isa, gemm, member, block, [sums, sums.add(self.scratch[2] / 2)], sums_pitch) };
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
            Source { matrix: c, format, stored: None }.pack(isa, spare, pitch, [0..size[0], 0..size[1]]);
        }
        let terms = [(gemm.alpha, buffer(sums).transposed()), (gemm.beta, buffer(spare).transposed())];
        combine_matrices::<S, T>(isa, terms, &terms[0].1, 0, &Block { rows: 0..size[1], columns: 0..size[0] });
        match format.dtype == T::DTYPE {
            true => copy_matrix(isa, out, whole(buffer(sums)), size, format.size()),
            false => lanes::store(out, whole(buffer(sums)), format.dtype, size),
        }
    }
}
