//! Gemm and Conv: the choice of tile, and splitting k between workgroups.

use super::Lowering;
use super::pass::{A, B, ELEMENT_WORK, OUT, Order, Pass, THREADS, divisor, stride, word};
use crate::error::Result;
use crate::kernel::{Body, Geometry, Kernel, Matrix, ReduceOp, View};
use crate::tensor::DType;
use crate::vulkan::interface::{Product, Shader, TILE_K};

/// The most rows that go without shared tiles.
const FEW_ROWS: usize = 8;
/// A part of k is never shorter than this, unless the limit on steps demands it.
const SHORTEST_PART: usize = 256;

/// The outputs of one workgroup, and of one of its invocations, as rows and columns.
#[derive(Clone, Copy)]
struct Tile {
    group: [usize; 2],
    thread: [usize; 2],
}

/// Each has 64 or 128 invocations, which divide both of its shared tiles evenly.
const TILES: [Tile; 4] = [
    Tile { group: [128, 64], thread: [8, 8] },
    Tile { group: [64, 64], thread: [4, 8] },
    Tile { group: [32, 32], thread: [4, 4] },
    Tile { group: [64, 16], thread: [4, 4] },
];

#[derive(Clone, Copy)]
struct Shape {
    batch: usize,
    m: usize,
    n: usize,
    k: usize,
}

/// How a product is spread over workgroups.
struct Tiling {
    shader: Shader,
    tile: Tile,
    /// The invocations that share the k of one output.
    team: usize,
    tiles: usize,
    parts: usize,
    part_depth: usize,
}

impl Lowering<'_> {
    fn tile_with(&self, Shape { batch, m, n, k }: Shape, shader: Shader, tile: Tile, team: usize) -> Tiling {
        let tiles = batch * m.div_ceil(tile.group[0]) * n.div_ceil(tile.group[1]);
        let wanted = (self.capabilities.busy_groups / tiles).min(k / SHORTEST_PART.max(32 * team)).max(1);
        // Each step covers four of k for each member.
        let longest = 4 * team * self.capabilities.max_steps;
        let part_depth = k.div_ceil(wanted).clamp(1, longest).next_multiple_of(TILE_K);
        Tiling { shader, tile, team, tiles, parts: k.div_ceil(part_depth).max(1), part_depth }
    }

    fn tiling(&self, shape: Shape) -> Tiling {
        if shape.m <= FEW_ROWS {
            let (rows, team) = (if shape.m == 1 { 1 } else { 4 }, if shape.k >= 128 { 32 } else { 4 });
            let tile = Tile { group: [rows, 4 * THREADS / team], thread: [rows, 4] };
            return self.tile_with(shape, Shader::Gemv, tile, team);
        }
        // A small tile wastes less at the edges and fills the device sooner, but loads more for each multiply-add.
        let cost = |Tiling { tile, tiles, parts, part_depth, .. }: &Tiling| {
            let loads = |[rows, columns]: [usize; 2]| 1.0 / rows as f64 + 1.0 / columns as f64;
            let each = *part_depth as f64 * (1.0 + 4.0 * loads(tile.thread) + 16.0 * loads(tile.group));
            let sum_of_parts = if *parts > 1 { 2.0 * ELEMENT_WORK as f64 } else { 0.0 };
            let slots = (tiles * parts).max(self.capabilities.busy_groups);
            (slots * tile.group[0] * tile.group[1]) as f64 * (each + sum_of_parts)
        };
        let candidates = TILES.map(|tile| self.tile_with(shape, Shader::Gemm, tile, 1));
        candidates.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("there are tiles")
    }

    pub(super) fn gemm(&mut self, kernel: &Kernel, a: &View, b: &Matrix) -> Result<()> {
        let (rank, k) = (kernel.out.rank(), kernel.depth());
        let (mut m, n) = (kernel.out.dims[rank - 2], kernel.out.dims[rank - 1]);
        // A batch that shares its right-hand side is one tall matrix.
        let varies = |b: &View| b.axes().take(rank - 2).any(|axis| stride(axis) != 0);
        if !matches!(b, Matrix::Strided(b) if varies(b)) {
            m = kernel.out.len() / n;
        }
        let shape = Shape { batch: kernel.out.len() / (m * n), m, n, k };
        self.product(kernel, shape, &[a], |pass| {
            pass.params.tensors[A].column_stride = a.strides[rank - 1] as u32;
            pass.constants.set_access(A, pass.access(A, k));
            let b = match b {
                Matrix::Packed(packed) => return pass.set_packed(packed).map(|()| Product::Packed),
                Matrix::Strided(b) => b,
            };
            pass.bind(B, b)?;
            pass.set_inner(b.axes().take(if shape.batch > 1 { rank - 2 } else { 0 }))?;
            let [down, across] = [rank - 2, rank - 1].map(|axis| stride((b.dims[axis], b.strides[axis])));
            let tensor = &mut pass.params.tensors[B];
            (tensor.strides, tensor.depth_stride, tensor.column_stride) = (pass.params.inner_strides, down, across);
            pass.constants.set_access(B, pass.access(B, n));
            Ok(if down == 1 { Product::Transposed } else { Product::Strided })
        })
    }

    pub(super) fn conv(&mut self, kernel: &Kernel, x: &View, weights: &View, geometry: &Geometry) -> Result<()> {
        let (out, groups) = (&kernel.out, weights.dims[0]);
        if let Some(a) = pointwise_input(x, out, geometry).filter(|_| groups == 1) {
            let body = Body::Gemm { a, b: Matrix::Packed(weights.clone()) };
            return self.kernel(&Kernel { body, expr: kernel.expr.clone(), out: out.clone() });
        }
        let shape = Shape { batch: groups, m: out.len() / out.dims[4], n: out.dims[4] / groups, k: kernel.depth() };
        self.product(kernel, shape, &[], |pass| {
            let channels = x.dims[4] / groups;
            pass.set_sliding(x, out, geometry)?;
            pass.set_packed(weights)?;
            pass.set_inner([(groups, (weights.len() / groups) as isize)].into_iter())?;
            pass.params.channels = divisor(channels)?;
            pass.constants.set_access(A, pass.access(A, channels));
            Ok(Product::Conv)
        })
    }

    /// `describe` sets the tensors A and B. A split product leaves its parts in scratch memory for a Reduce to add.
    fn product(
        &mut self,
        kernel: &Kernel,
        shape: Shape,
        aligned: &[&View],
        describe: impl FnOnce(&mut Pass) -> Result<Product>,
    ) -> Result<()> {
        let Tiling { shader, tile, team, tiles, parts, part_depth } = self.tiling(shape);
        let partials = (parts > 1).then(|| self.scratch(DType::F32, &[&[parts], &kernel.out.dims[..]].concat()));
        let mut pass = match &partials {
            None => Pass::new(shader, kernel, aligned, Order::Given)?,
            Some(partials) => {
                let first = Kernel::plain(kernel.body.clone(), partials.select(0, 0));
                let mut pass = Pass::new(shader, &first, aligned, Order::Given)?;
                pass.bind(OUT, partials)?;
                pass.params.tensors[OUT].depth_stride = partials.strides[0] as u32;
                pass
            }
        };
        pass.use_four_lanes(shape.n);
        pass.constants.mode = describe(&mut pass)? as u32;

        let (Tile { group: [rows, columns], thread }, constants, params) =
            (tile, &mut pass.constants, &mut pass.params);
        [constants.tile_m, constants.tile_n] = tile.group.map(|size| size as u32);
        [constants.thread_m, constants.thread_n] = thread.map(|size| size as u32);
        constants.threads = (rows / thread[0] * columns / thread[1] * team) as u32;
        (constants.team, constants.interleaved) = (team as u32, 1);
        constants.unroll = if self.capabilities.unrolls { TILE_K as u32 / 4 } else { 1 };
        (params.items, params.count, params.depth) = (word(shape.m)?, word(shape.n)?, word(shape.k)?);
        (params.row_tiles, params.columns) = (divisor(shape.m.div_ceil(rows))?, divisor(shape.n.div_ceil(columns))?);
        (params.parts, params.part_depth) = (divisor(parts)?, word(part_depth)?);
        let step_work = 2 * rows * columns + (rows + columns) * ELEMENT_WORK / 4;
        let group_work = part_depth * step_work + rows * columns * pass.element_work();
        self.push(pass, tiles * parts, group_work)?;

        let Some(partials) = partials else { return Ok(()) };
        let body = Body::Reduce { op: ReduceOp::Sum, x: partials.move_axis(0, kernel.out.rank()) };
        self.kernel(&Kernel { body, expr: kernel.expr.clone(), out: kernel.out.clone() })
    }
}

/// The pixels that a window of one tap reads, if it never meets padding.
fn pointwise_input(x: &View, out: &View, geometry: &Geometry) -> Option<View> {
    (1..).zip(geometry.0).try_fold(x.clone(), |view, (axis, slide)| {
        let inside = slide.taps == 1 && slide.pad_begin == 0 && (out.dims[axis] - 1) * slide.stride < x.dims[axis];
        inside.then(|| view.slice(axis, 0, out.dims[axis], slide.stride as isize))
    })
}
