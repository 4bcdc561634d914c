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
use crate::kernel::{Body, Kernel, View};
use crate::tensor::DType;

/// The most queries in a task that has them along the lanes of vectors, and the multiple that they are dealt out in.
const QUERIES: usize = 64;
const QUERY_UNIT: usize = 16;
/// The most in any other task.
const ROWS: usize = 4;
/// The keys in a block: whole tiles, and whole vectors.
const KEYS: usize = 96;

/// The multiply-adds that make a task worth handing to another thread.
const TASK_WORK: usize = 30_000;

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
    tasks_per_matrix: usize,
    /// How many of a matrix's queries lie along the lanes of vectors, and in how many tasks.
    tiled: usize,
    tiled_tasks: usize,
    /// The others.
    rows: Split,
    /// Very small tasks are handed out several at a time.
    bundles: Split,
    /// The floats in each piece of a task's memory, and last in the results that wait for the epilogue.
    scratch_sizes: [usize; 8],
}

/// A task's queries and its working memory.
struct Task<'a> {
    context: &'a Context<'a>,
    matrix: usize,
    /// Counted through the whole batch.
    queries: Range<usize>,
    is_tiled: bool,
    /// The keys that each query sees. Empty if all see all.
    spans: &'a [Range<usize>],
    /// From the first key that any of them sees to the last.
    seen: Range<usize>,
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
    fn blocks(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let Range { start, end } = self.seen;
        (start / KEYS..end.div_ceil(KEYS)).map(move |block| start.max(block * KEYS)..end.min((block + 1) * KEYS))
    }
}

impl<S: Isa> Flash<S> {
    fn new(isa: S, kernel: &Kernel, threads: usize) -> Self {
        let Body::Attention(body) = &kernel.body else { unreachable!("grouping heads keeps the body") };
        let (sizes @ [m, n, d, e], lanes) = (body.sizes(), Vector::<S>::LANES);
        let matrices = kernel.out.len() / (m * e);
        // A vector is not worth it for a few queries, nor for a class token after the whole vectors.
        let tiled = if 2 * m <= lanes || m % lanes <= lanes / 8 { m - m % lanes } else { m };
        // With spans, the queries in a task decide where its blocks start.
        let most_rows = if body.spans.is_some() { ROWS } else { (matrices * m).div_ceil(threads).min(ROWS) };
        let rows = Split::new(m - tiled, most_rows, 1);

        let tiled_tasks = tiled.div_ceil(QUERIES);
        let tasks_per_matrix = tiled_tasks + if tiled < m { rows.count() } else { 0 };
        let bundles = Split::new(matrices * tasks_per_matrix, TASK_WORK / (m * n * (d + e)).max(1), 1);

        let queries = tiled.next_multiple_of(QUERY_UNIT).clamp(ROWS, QUERIES);
        let ([d, e], block) = ([d, e].map(|size| size.next_multiple_of(lanes)), queries * KEYS);
        let in_place = |view: &View| view.dtype == DType::F32 && view.has_unit_stride();
        let [keys, values] = [(&body.k, d), (&body.v, e)].map(|(x, size)| if in_place(x) { 0 } else { KEYS * size });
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
            tiled,
            tiled_tasks,
            tasks_per_matrix,
            rows,
            bundles,
            scratch_sizes: [queries * d, queries * e, block, block, keys, values, block.max(queries * d), queries * e],
        }
    }

    /// The queries of one of a matrix's tasks. Those in tiles differ by at most one unit.
    fn queries(&self, task: usize) -> Range<usize> {
        if let Some(index) = task.checked_sub(self.tiled_tasks) {
            return self.tiled + self.rows.piece(index).start..self.tiled + self.rows.piece(index).end;
        }
        let start = |task: usize| task * self.tiled.div_ceil(QUERY_UNIT) / self.tiled_tasks * QUERY_UNIT;
        start(task)..start(task + 1).min(self.tiled)
    }

    /// Some rows of `grid` as f32, from `first[1]` on along them. Unless the task can read them where they lie, they
    /// are copied to `buffer`.
    ///
    /// # Safety
    /// The rows lie in one matrix of the grid, and the buffer holds them.
    #[inline(never)]
    unsafe fn floats(&self, task: &Task, grid: &Grid, first: [usize; 2], size: [usize; 2], buffer: *mut f32) -> Strip {
        let strip = grid.strip(task.context, first[0], first[1]);
        if grid.dtype == DType::F32 && (task.is_tiled || grid.has_unit_stride()) {
            return strip;
        }
        let (copy, repeats) = (Strip::dense(buffer, 4, size[1]), strip.row_stride == 0);
        let size = [if repeats { 1 } else { size[0] }, size[1]];
        // SAFETY: promised by the caller.
        unsafe {
            match grid.dtype {
                DType::F32 => copy_matrix(self.isa, copy, strip, size, 4),
                dtype => lanes::load_vectors(self.isa, copy, strip, dtype, size),
            }
        }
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
            self.copy(task, target, q, [count, d]);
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
    unsafe fn copy(&self, task: &Task, to: Strip, from: Strip, [queries, columns]: [usize; 2]) {
        // SAFETY: passed on.
        unsafe {
            match task.is_tiled {
                true if from.row_stride == 0 => {
                    lanes::copy_f32(self.isa, to.turned(), from.turned(), [columns, queries])
                }
                true => copy_matrix(self.isa, to.turned(), from.turned(), [columns, queries], 4),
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

    /// # Safety
    /// As for `Step::run`.
    unsafe fn run_task(&self, index: usize, context: &Context, mut scratch: Scratch) {
        let [m, n, _, e] = self.sizes;
        let (matrix, own) = (index / self.tasks_per_matrix, self.queries(index % self.tasks_per_matrix));
        let (queries, is_tiled) = (matrix * m + own.start..matrix * m + own.end, own.start < self.tiled);
        let (mut spans, mut seen, room) = (&[][..], 0..n, scratch.take::<Range<usize>>(QUERIES));
        if let Some(grid) = &self.spans {
            let strip = grid.strip(context, queries.start, 0);
            // SAFETY: the queries lie in one matrix, and there is room for a task's.
            unsafe {
                let side = |query, side| (strip.at::<i32>(query, side).read_unaligned().max(0) as usize).min(n);
                (0..own.len()).for_each(|query| room.add(query).write(side(query, 0)..side(query, 1)));
                spans = std::slice::from_raw_parts(room, own.len());
            }
            let filled = spans.iter().filter(|span| !span.is_empty()).cloned();
            seen = filled.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0);
        }
        let [packed, sums, scores, mask, keys, values, masks, spill] =
            self.scratch_sizes.map(|floats| scratch.take::<f32>(floats));
        let block = Block { rows: queries.clone(), columns: 0..e };
        let widened = [keys, values, masks];
        let task = Task { context, matrix, queries, is_tiled, spans, seen, packed, sums, scores, mask, widened };
        let spill = Strip::dense(spill, 4, e);
        // SAFETY: the task's memory has the sizes that it needs, and its block of the output is its own.
        unsafe {
            let means = match own.len() {
                _ if is_tiled => self.in_tiles(&task),
                1 => self.in_rows::<1>(&task),
                _ => self.in_rows::<ROWS>(&task),
            };
            let target = if self.direct { self.epilogue.out.strip(context, block.rows.start, 0) } else { spill };
            copy_matrix(self.isa, target, means, [own.len(), e], 4);
            if !self.direct {
                self.epilogue.run(self.isa, context, &block, Some(spill), scratch);
            }
        }
    }
}

impl<S: Isa> Step for Flash<S> {
    fn strategy(&self) -> String {
        format!("attention_f32_{}_{}", if self.tiled > 0 { "tiles" } else { "rows" }, S::NAME)
    }

    fn tasks(&self) -> usize {
        self.bundles.count()
    }

    fn scratch_bytes(&self) -> usize {
        Scratch::total_bytes::<f32>(&self.scratch_sizes)
            + Scratch::bytes::<Range<usize>>(QUERIES)
            + self.epilogue.scratch_bytes()
    }

    unsafe fn run(&self, bundle: usize, context: &Context, scratch: Scratch) {
        // SAFETY: passed on.
        self.bundles.piece(bundle).for_each(|task| unsafe { self.run_task(task, context, scratch) });
    }
}
