//! Attention with an online softmax: a task takes some queries of one matrix through the keys, a block at a time.
//!
//! Keys and values are read where they lie. Blocks start at fixed multiples, and the choice between the two ways of
//! computing follows from the number of queries alone, so the number of threads never changes a result.

mod rows;
mod scores;
mod tiles;

use std::ops::Range;

use self::scores::PlacedStage;
use super::elementwise::{Interpreter, lanes};
use super::grid::{Block, Grid, Strip};
use super::simd::{Isa, Pack, Vector};
use super::step::{Context, Scratch, Split, Step};
use super::transpose::copy_matrix;
use crate::kernel::attention::{Attention, Blank, group_heads};
use crate::kernel::{Body, Kernel};
use crate::tensor::DType;

/// The most queries in a task.
const QUERIES: usize = 64;
/// The keys in a block: whole tiles, and whole vectors.
const KEYS: usize = 96;

/// `None` leaves it to the reference.
pub fn step<S: Isa>(isa: S, kernel: &Kernel, body: &Attention, threads: usize) -> Option<Box<dyn Step>> {
    (!body.has_doubles()).then(|| Box::new(Flash::new(isa, &group_heads(kernel, body), threads)) as _)
}

struct Flash<S> {
    isa: S,
    q: Grid,
    k: Grid,
    v: Grid,
    scale: f32,
    stages: Vec<PlacedStage>,
    spans: Option<Grid>,
    blank: Blank,
    epilogue: Interpreter,
    /// Whether results are written straight to the output.
    direct: bool,
    /// `[m, n, d, e]`.
    sizes: [usize; 4],
    matrices: usize,
    queries: Split,
    /// Whether there are enough queries to lie along the lanes of vectors.
    is_tiled: bool,
}

/// A task's queries and its working memory.
struct Task<'a> {
    context: &'a Context<'a>,
    matrix: usize,
    /// Counted through the whole batch.
    queries: Range<usize>,
    /// The keys that each query sees.
    spans: [[u32; 2]; QUERIES],
    /// The scaled queries.
    packed: *mut f32,
    /// The weighted sums of values.
    sums: *mut f32,
    scores: *mut f32,
    /// A mask, laid out like the scores.
    mask: *mut f32,
    /// For blocks of keys, of values and of masks that cannot be read where they lie.
    widened: [*mut f32; 3],
}

impl Task<'_> {
    #[inline(always)]
    fn span(&self, query: usize) -> Range<usize> {
        self.spans[query][0] as usize..self.spans[query][1] as usize
    }

    /// The blocks of keys, cut to those that some query sees.
    fn blocks(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let spans = (0..self.queries.len()).map(|query| self.span(query)).filter(|span| !span.is_empty());
        let seen = spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0);
        (seen.start / KEYS..seen.end.div_ceil(KEYS)).map(move |block| overlap(&seen, block * KEYS..(block + 1) * KEYS))
    }
}

#[inline(always)]
fn overlap(a: &Range<usize>, b: Range<usize>) -> Range<usize> {
    a.start.max(b.start)..a.end.min(b.end)
}

#[inline(always)]
fn transposed(strip: Strip) -> Strip {
    Strip { row_stride: strip.column_stride, column_stride: strip.row_stride, ..strip }
}

impl<S: Isa> Flash<S> {
    fn new(isa: S, kernel: &Kernel, threads: usize) -> Self {
        let Body::Attention(body) = &kernel.body else { unreachable!("grouping heads keeps the body") };
        let (sizes @ [m, .., e], lanes) = (body.sizes(), Vector::<S>::LANES);
        let (matrices, is_tiled) = (kernel.out.len() / (m * e), 2 * m > lanes);
        let queries = match is_tiled {
            true => Split::new(m, QUERIES, lanes),
            false => Split::new(m, m.div_ceil(threads.div_ceil(matrices)), 1),
        };
        let epilogue = Interpreter::new(&kernel.expr, &kernel.out);
        Self {
            isa,
            q: Grid::new(&body.q),
            k: Grid::new(&body.k),
            v: Grid::new(&body.v),
            scale: body.scale,
            stages: body.stages.iter().map(PlacedStage::new).collect(),
            spans: body.spans.as_ref().map(Grid::new),
            blank: body.blank,
            direct: kernel.expr.is_identity() && epilogue.out.is_plain(m),
            epilogue,
            sizes,
            matrices,
            queries,
            is_tiled,
        }
    }

    /// The floats in each piece of a task's memory, and last in the results that wait for the epilogue.
    fn scratch_sizes(&self) -> [usize; 8] {
        let ([.., d, e], queries) = (self.sizes, self.queries.size);
        let ([d, e], block) = ([d, e].map(|size| size.next_multiple_of(Vector::<S>::LANES)), queries * KEYS);
        let widened = |grid: &Grid, floats: usize| if self.reads_in_place(grid) { 0 } else { floats };
        let [keys, values] = [widened(&self.k, KEYS * d), widened(&self.v, KEYS * e)];
        [queries * d, queries * e, block, block, keys, values, block.max(queries * d), queries * e]
    }

    #[inline(always)]
    fn reads_in_place(&self, grid: &Grid) -> bool {
        grid.dtype == DType::F32 && (self.is_tiled || grid.has_unit_stride())
    }

    /// Some rows of `grid` as f32, from `first[1]` on along them. They are copied to `buffer` unless `reads_in_place`.
    ///
    /// # Safety
    /// The rows lie in one matrix of the grid, and the buffer holds them.
    #[inline(always)]
    unsafe fn floats(&self, task: &Task, grid: &Grid, first: [usize; 2], size: [usize; 2], buffer: *mut f32) -> Strip {
        let strip = grid.strip(task.context, first[0], first[1]);
        if self.reads_in_place(grid) {
            return strip;
        }
        let (copy, repeats) = (Strip::dense(buffer, 4, size[1]), strip.row_stride == 0);
        // SAFETY: promised by the caller.
        unsafe { lanes::load(copy, strip, grid.dtype, [if repeats { 1 } else { size[0] }, size[1]]) };
        Strip { row_stride: if repeats { 0 } else { copy.row_stride }, ..copy }
    }

    /// A block of the keys and of the values.
    ///
    /// # Safety
    /// It is one of the task's blocks.
    #[inline(always)]
    unsafe fn block(&self, task: &Task, keys: &Range<usize>) -> [Strip; 2] {
        let [_, n, d, e] = self.sizes;
        let first = [task.matrix * n + keys.start, 0];
        // SAFETY: the buffers were sized for a block.
        unsafe {
            let k = self.floats(task, &self.k, first, [keys.len(), d], task.widened[0]);
            [k, self.floats(task, &self.v, first, [keys.len(), e], task.widened[1])]
        }
    }

    /// Copies the queries into `target`, which lies in the first `len` floats of `task.packed`, and scales them.
    ///
    /// # Safety
    /// `len` is whole vectors, which the memory holds.
    #[inline(always)]
    unsafe fn pack_queries(&self, task: &Task, target: Strip, len: usize) {
        let (count, d) = (task.queries.len(), self.sizes[2]);
        // SAFETY: promised by the caller.
        unsafe {
            if count * d < len {
                task.packed.write_bytes(0, len);
            }
            let q = self.floats(task, &self.q, [task.queries.start, 0], [count, d], task.widened[2]);
            self.copy(target, q, [count, d]);
            for at in (0..len).step_by(Vector::<S>::LANES) {
                (Vector::load(self.isa, task.packed.add(at)) * self.scale).store(task.packed.add(at));
            }
        }
    }

    /// Copies a matrix with a row for each query into a task's memory, where in tiles the queries are adjacent.
    ///
    /// # Safety
    /// Both strips hold it.
    #[inline(always)]
    unsafe fn copy(&self, to: Strip, from: Strip, [queries, columns]: [usize; 2]) {
        // SAFETY: passed on.
        unsafe {
            match self.is_tiled {
                true if from.row_stride == 0 => {
                    lanes::copy_f32(self.isa, transposed(to), transposed(from), [columns, queries])
                }
                true => copy_matrix(self.isa, transposed(to), transposed(from), [columns, queries], 4),
                false => copy_matrix(self.isa, to, from, [queries, columns], 4),
            }
        }
    }

    /// The mean that a weighted sum stands for, given the total weight and its reciprocal.
    #[inline(always)]
    fn mean(&self, sum: Vector<S>, total: Vector<S>, reciprocal: Vector<S>) -> Vector<S> {
        let (zero, mean) = (sum.filled(0.0), sum * reciprocal);
        match self.blank {
            Blank::Nan => mean,
            Blank::ZeroIfMasked => total.if_equal(zero, zero, mean),
            Blank::Zero => zero.if_less(total, mean, zero),
        }
    }
}

impl<S: Isa> Step for Flash<S> {
    fn strategy(&self) -> String {
        format!("attention_f32_{}_{}", if self.is_tiled { "tiles" } else { "rows" }, S::NAME)
    }

    fn tasks(&self) -> usize {
        self.matrices * self.queries.count()
    }

    fn scratch_bytes(&self) -> usize {
        self.scratch_sizes().map(Scratch::bytes::<f32>).iter().sum::<usize>() + self.epilogue.scratch_bytes()
    }

    unsafe fn run(&self, index: usize, context: &Context, mut scratch: Scratch) {
        let [m, n, _, e] = self.sizes;
        let (matrix, own) = (index / self.queries.count(), self.queries.piece(index % self.queries.count()));
        let queries = matrix * m + own.start..matrix * m + own.end;
        let mut spans = [[0, u32::try_from(n).unwrap_or(u32::MAX)]; QUERIES];
        if let Some(grid) = &self.spans {
            let strip = grid.strip(context, queries.start, 0);
            for (query, span) in spans.iter_mut().enumerate().take(own.len()) {
                // SAFETY: the queries lie in one matrix.
                let side = |side| unsafe { strip.at::<i32>(query, side).read_unaligned() };
                *span = [0, 1].map(|at| (side(at).max(0) as u32).min(span[1]));
            }
        }
        let [packed, sums, scores, mask, keys, values, masks, spill] =
            self.scratch_sizes().map(|floats| scratch.take::<f32>(floats));
        let block = Block { rows: queries.clone(), columns: 0..e };
        let task = Task { context, matrix, queries, spans, packed, sums, scores, mask, widened: [keys, values, masks] };
        let spill = Strip::dense(spill, 4, e);
        // SAFETY: the task's memory has the sizes that it needs, and its block of the output is its own.
        unsafe {
            let means = if self.is_tiled { self.in_tiles(&task) } else { self.in_rows(&task) };
            let target = if self.direct { self.epilogue.out.strip(context, block.rows.start, 0) } else { spill };
            copy_matrix(self.isa, target, means, [own.len(), e], 4);
            if !self.direct {
                self.epilogue.run(self.isa, context, &block, Some(spill), scratch);
            }
        }
    }
}
