//! Attention. The number of keys is a parameter: it decides only whether a second pass merges parts of them.

use super::Lowering;
use super::pass::{A, B, ELEMENT_WORK, OUT, Order, Pass, THREADS, divisor, stride, word};
use crate::error::{Result, error};
use crate::kernel::attention::{self, Attention, MAX_MASKS, StageOp, group_heads};
use crate::kernel::{Body, Expr, Kernel, MAX_OPERANDS, View};
use crate::tensor::DType;
use crate::vulkan::interface::{Access, Attend, Blank, FIELD_BITS, MAX_STAGES, Shader, Slot, Source, Stage, Variant};

const _: () = assert!(MAX_STAGES == attention::MAX_STAGES && MAX_MASKS <= MAX_OPERANDS);

const C: usize = Slot::C as usize;
/// A workgroup's rows of invocations, and the columns that each row covers at once.
const DOWN: usize = 16;
const CHUNK: usize = 4 * THREADS / DOWN;
/// The most chunks of values whose sums an invocation keeps.
const MAX_CHUNKS: usize = 4;
/// The most queries that go without shared tiles.
const FEW_QUERIES: usize = 8;
/// A part is a multiple of this many keys, which is whole steps.
const PART_KEYS: usize = 128;

/// What a workgroup computes.
#[derive(Clone, Copy)]
struct Tile {
    mode: Attend,
    queries: usize,
    queries_per_thread: usize,
    chunks: usize,
}

impl Tile {
    const MERGING: Self = Self { mode: Attend::Merge, queries: DOWN, queries_per_thread: 1, chunks: 1 };

    fn new(m: usize, e: usize) -> Self {
        let (mode, queries, queries_per_thread) = match m {
            1 => (Attend::Rows, 1, 1),
            ..=FEW_QUERIES => (Attend::Rows, 4, 4),
            _ => (Attend::Tiles, 4 * DOWN, 4),
        };
        Self { mode, queries, queries_per_thread, chunks: e.div_ceil(CHUNK * e.div_ceil(MAX_CHUNKS * CHUNK)) }
    }

    /// How many cover `m` by `e` outputs.
    fn counts(self, m: usize, e: usize) -> [usize; 2] {
        [m.div_ceil(self.queries), e.div_ceil(self.chunks * CHUNK)]
    }

    /// Sets up `pass` for matrices of `m` by `e` outputs, whose keys come in `parts`.
    fn assign(self, pass: &mut Pass, [m, e]: [usize; 2], parts: usize, blank: attention::Blank) -> Result<()> {
        pass.use_four_lanes(e);
        let ([down, across], constants, params) = (self.counts(m, e), &mut pass.constants, &mut pass.params);
        (constants.mode, constants.tile_m) = (self.mode as u32, self.queries as u32);
        (constants.tile_n, constants.thread_n) = ((self.chunks * CHUNK) as u32, 4 * self.chunks as u32);
        constants.thread_m = self.queries_per_thread as u32;
        (params.items, params.count) = (word(m)?, word(e)?);
        (params.row_tiles, params.columns, params.parts) = (divisor(down)?, divisor(across)?, divisor(parts)?);
        params.scores.blank = match blank {
            attention::Blank::Nan => Blank::Nan,
            attention::Blank::ZeroIfMasked => Blank::ZeroIfMasked,
            attention::Blank::Zero => Blank::Zero,
        } as u32;
        Ok(())
    }
}

impl Lowering<'_> {
    /// The shape of the matrices that compute a tile, and the words of a query, if attention_matrices.glsl can do it.
    fn matrices_for(&self, body: &Attention, tile: Tile) -> Option<([usize; 3], usize)> {
        let (shape @ [m, n, _], capabilities) = (self.capabilities.matrices.halves?, self.capabilities);
        let (words, sharers) =
            (body.sizes()[2].next_multiple_of(CHUNK) / 2, THREADS / capabilities.matrices.subgroup * m / tile.queries);
        let operands = (CHUNK * (words + 4)).max(tile.chunks * CHUNK * (CHUNK / 2 + 4));
        let shared_words = operands + tile.queries * (CHUNK + CHUNK / 2 + 9) + 4 * THREADS + 2;
        let suits = tile.mode == Attend::Tiles
            && [&body.q, &body.k, &body.v].iter().all(|view| view.dtype == DType::F16)
            && (1..=MAX_CHUNKS * CHUNK / 2).contains(&words)
            && (1..=CHUNK / n).contains(&sharers)
            && 4 * shared_words <= capabilities.shared_bytes;
        suits.then_some((shape, words))
    }

    pub(super) fn attention(&mut self, kernel: &Kernel, body: &Attention) -> Result<()> {
        if body.has_doubles() {
            return Err(error!(NotImplemented, "Vulkan computes attention in f32, not in f64"));
        }
        let kernel = &*group_heads(kernel, body);
        let Body::Attention(body) = &kernel.body else { unreachable!("grouping heads keeps the body") };
        let [m, n, d, e] = body.sizes();
        let (rows, tile) = (kernel.out.len() / e, Tile::new(m, e));
        let tiles = rows / m * tile.counts(m, e).iter().product::<usize>();

        // Scoring and adding loop over every four columns, and there are four steps in the shortest part.
        let longest = 2 * self.capabilities.max_steps / (d / 4 + 64);
        let wanted = (self.capabilities.busy_groups / tiles).max(1);
        let part_keys = n.div_ceil(wanted * PART_KEYS).min(longest).max(1) * PART_KEYS;
        let parts = n.div_ceil(part_keys).max(1);
        // The masks and the expression's operands need the same slots.
        let masks = body.stages.iter().flat_map(|stage| &stage.mask).count();
        let merges = parts > 1 || (masks > 0 && !kernel.expr.operands.is_empty());

        let expr = if merges { Expr::identity(DType::F32) } else { kernel.expr.clone() };
        let mut pass = first_pass(kernel, body, expr)?;
        tile.assign(&mut pass, [m, e], parts, body.blank)?;
        [(A, d), (B, d)].iter().for_each(|&(slot, size)| pass.constants.set_access(slot, pass.access(slot, size)));
        // How a mask's rows are aligned follows from the number of keys, so no pipeline may depend on it.
        (0..masks).for_each(|mask| pass.constants.set_access(Slot::Operands as usize + mask, Access::Scalar));
        pass.constants.unroll = if self.capabilities.unrolls { 4 } else { 1 };
        if let Some((shape, words)) = self.matrices_for(body, tile).filter(|_| !pass.module.float64) {
            pass.use_matrices(Variant::Halves, shape, self.capabilities.matrices.subgroup);
            pass.constants.tile_depth = words as u32;
        }
        (pass.params.depth, pass.params.part_depth) = (word(n)?, word(part_keys)?);
        let columns = tile.chunks * CHUNK;
        let key_work = (d + columns) * (2 * tile.queries + ELEMENT_WORK) + tile.queries * 4 * ELEMENT_WORK;
        let group_work = n.min(part_keys) * key_work + tile.queries * columns * pass.element_work();
        if !merges {
            return self.push(pass, tiles, group_work);
        }

        let partials = self.scratch(DType::F32, &[rows, parts, e.div_ceil(4) + 1, 4]);
        pass.bindings.retain(|binding| binding.slot != OUT);
        pass.bind(Slot::Later as usize, &partials)?;
        pass.constants.to_partials = 1;
        self.push(pass, tiles * parts, group_work)?;

        let mut pass = Pass::new(Shader::Attention, kernel, &[], Order::Given)?;
        Tile::MERGING.assign(&mut pass, [rows, e], parts, body.blank)?;
        pass.bind(Slot::Earlier as usize, &partials)?;
        pass.constants.unroll = 1;
        let group_work = DOWN * CHUNK * (parts * ELEMENT_WORK + pass.element_work());
        self.push(pass, Tile::MERGING.counts(rows, e).iter().product(), group_work)
    }
}

/// The pass that reads the body's tensors and ends in `expr`.
fn first_pass(kernel: &Kernel, body: &Attention, mut expr: Expr) -> Result<Pass> {
    let rows = kernel.out.rank() - 2;
    // A pass wants the output's axes first.
    let [k, v] = [&body.k, &body.v].map(|view| view.move_axis(rows, rows + 1).insert_axis(rows, 1));
    let inputs = Vec::from_iter([&body.q, &k, &v].into_iter().chain(&body.spans));
    expr.operands.extend(body.stages.iter().filter_map(|stage| stage.mask.clone()));
    let mut pass = Pass::new(Shader::Attention, &Kernel::map(expr, kernel.out.clone()), &inputs, Order::Given)?;

    for (slot, view) in [(B, &body.k), (C, &body.v)] {
        pass.params.tensors[slot].depth_stride = stride((view.dims[rows], view.strides[rows]));
    }
    pass.constants.r#type = source(&body.q) | source(&body.k) << 2 | source(&body.v) << 4;
    let scores = &mut pass.params.scores;
    (scores.scale, scores.head, scores.has_spans) = (body.scale, word(body.sizes()[2])?, body.spans.is_some().into());
    for index in 0..MAX_STAGES {
        let stage = body.stages.get(index);
        let code = stage.map_or(Stage::None, |stage| match stage.op {
            StageOp::Mul => Stage::Mul,
            StageOp::Add => Stage::Add,
            StageOp::AtLeast => Stage::AtLeast,
            StageOp::Tanh => Stage::Tanh,
            StageOp::Keep => Stage::Keep,
            StageOp::Drop => Stage::Drop,
        });
        let operand = stage.and_then(|stage| stage.mask.as_ref()).map_or(Source::Number as u32, source);
        pass.constants.stages |= (code as u32 | operand << 3) << (FIELD_BITS * index);
        scores.numbers[index] = stage.map_or(0.0, |stage| stage.number);
    }
    Ok(pass)
}

fn source(view: &View) -> u32 {
    (match view.dtype {
        DType::F32 => Source::Single,
        DType::F16 => Source::Half,
        DType::BF16 => Source::Brain,
        _ => Source::Number,
    }) as u32
}
