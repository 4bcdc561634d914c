//! Gemm and Conv.

use super::Lowering;
use super::expression::type_code;
use super::pass::{A, B, OUT, Order, Pass, THREADS, divisor, stride, word};
use crate::error::Result;
use crate::kernel::quantized::WORD;
use crate::kernel::{Body, Geometry, Kernel, Matrix, ReduceOp, View};
use crate::tensor::DType;
use crate::vulkan::interface::{Product, Shader, TILE_K};
use crate::vulkan::tiling::{Shape, TILES, Tile, Tiling};

/// The most rows that go without shared tiles.
const FEW_ROWS: usize = 8;

impl Lowering<'_> {
    fn tiling(&self, shape: Shape) -> (Shader, Tiling) {
        if shape.m > FEW_ROWS {
            return (Shader::Gemm, Tiling::cheapest(self.capabilities, shape, &TILES));
        }
        let (rows, team) = (if shape.m == 1 { 1 } else { 4 }, if shape.k >= 128 { 32 } else { 4 });
        let tile = Tile { group: [rows, 4 * THREADS / team], thread: [rows, 4] };
        (Shader::Gemv, Tiling::new(self.capabilities, shape, tile, team))
    }

    pub(super) fn gemm(&mut self, kernel: &Kernel, a: &View, b: &Matrix) -> Result<()> {
        let (rank, k) = (kernel.out.rank(), a.dims[a.rank() - 1]);
        let (mut m, n) = (kernel.out.dims[rank - 2], kernel.out.dims[rank - 1]);
        // A batch that shares its right-hand side is one tall matrix.
        let (right, batch_rank) = match b {
            Matrix::Strided(b) => (b, rank - 2),
            Matrix::Packed(b) => (b, b.rank() - 3),
        };
        if right.axes().take(batch_rank).all(|axis| stride(axis) == 0) {
            m = kernel.out.len() / n;
        }
        let shape = Shape { batch: kernel.out.len() / (m * n), m, n, k };
        self.product(kernel, shape, &[a], |pass| {
            pass.params.tensors[A].column_stride = a.strides[rank - 1] as u32;
            pass.constants.set_access(A, pass.access(A, k));
            pass.set_inner(right.axes().take(if shape.batch > 1 { batch_rank } else { 0 }))?;
            let b = match b {
                Matrix::Packed(packed) => return pass.set_packed(packed).map(|()| Product::Packed),
                Matrix::Strided(b) => b,
            };
            pass.bind(B, b)?;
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
            return self.gemm(kernel, &a, &Matrix::Packed(weights.clone()));
        }
        let channels = x.dims[4] / groups;
        let shape =
            Shape { batch: groups, m: out.len() / out.dims[4], n: out.dims[4] / groups, k: geometry.taps() * channels };
        self.product(kernel, shape, &[], |pass| {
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
        let (shader, tiling @ Tiling { tile, team, tiles, parts, part_depth }) = self.tiling(shape);
        let dtype = kernel.body.dtype().expect("a product has a value");
        let partials = (parts > 1).then(|| self.scratch(dtype, &[&[parts], &kernel.out.dims[..]].concat()));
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
        pass.constants.r#type = type_code(DType::F32);
        match &kernel.body {
            Body::Quantized(body) => pass.set_coding(body)?,
            body => pass.constants.weight_type = pass.computed_type(body.views()[1].dtype),
        }

        let ([rows, columns], constants, params) = (tile.group, &mut pass.constants, &mut pass.params);
        tiling.specialize(constants);
        (constants.team, constants.interleaved) = (team as u32, 1);
        constants.unroll = if self.capabilities.unrolls { TILE_K as u32 / 4 } else { 1 };
        (params.items, params.count, params.depth) = (word(shape.m)?, word(shape.n)?, word(shape.k)?);
        (params.row_tiles, params.columns) = (divisor(shape.m.div_ceil(rows))?, divisor(shape.n.div_ceil(columns))?);
        (params.parts, params.part_depth) = (divisor(parts)?, word(part_depth)?);
        let group_work = tiling.group_work(pass.element_work()) * if dtype == DType::I32 { WORD } else { 1 };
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
