//! Gemm and Conv.

use super::expression::type_code;
use super::pass::{A, B, OUT, Order, Pass, divisor, stride, word};
use super::{Lowering, Offer};
use crate::error::Result;
use crate::kernel::quantized::{Coding, WORD};
use crate::kernel::{Body, Geometry, Kernel, Matrix, View};
use crate::tensor::DType;
use crate::vulkan::interface::{Access, Fetch, Product, Shader, Variant};
use crate::vulkan::tiling::{Shape, Tiling, Unit};

/// The most rows that go without shared tiles.
const FEW_ROWS: usize = 8;
/// The matrices of a batch share workgroups if each has at most this many elements.
const FEW_ELEMENTS: usize = 256;

/// What a tuning file calls a product, such as `gemm f32 f16 packed 1x128x384x384`.
fn describe(body: &Body, Shape { batch, m, n, k }: Shape) -> String {
    let lies = |view: &View| if view.strides[view.rank() - 1] == 1 { 'n' } else { 't' };
    let (views, kind) = (body.views(), body.name());
    let layout = match body {
        Body::Gemm { a, b: Matrix::Strided(b) } => String::from_iter([lies(a), lies(b)]),
        _ => "packed".into(),
    };
    format!("{kind} {} {} {layout} {batch}x{m}x{n}x{k}", views[0].dtype, views[1].dtype)
}

/// The variants that suit the operands, with the ordinary units and with the matrix units.
fn variants(body: &Body) -> [Variant; 2] {
    match body {
        Body::Quantized(body) if matches!(body.coding, Coding::Integer { .. }) => [Variant::Dots, Variant::Bytes],
        _ if body.views().iter().all(|view| view.dtype == DType::F16) => [Variant::Plain, Variant::Halves],
        _ => [Variant::Plain; 2],
    }
}

impl Lowering<'_> {
    /// The tuned choice, if there is one and it is on offer.
    fn tiling(&mut self, body: &Body, shape: Shape, matrix: Option<[usize; 3]>) -> Tiling {
        let (capabilities, is_tuned) = (self.capabilities, !self.tuning.is_empty() || self.offer.is_some());
        let (usual, candidates) = if shape.m <= FEW_ROWS {
            let mut all = Tiling::for_few_rows(capabilities, shape, if shape.m == 1 { 1 } else { 4 });
            (all.next(), Vec::from_iter(all.take_while(|_| is_tuned)))
        } else {
            let mut all = Tiling::candidates(capabilities, shape, matrix);
            all.retain(|tiling| self.has_scratch || tiling.parts == 1);
            let is_preferred = |tiling: &Tiling| (tiling.unit == Unit::Scalars) == (all[0].unit == Unit::Scalars);
            (Tiling::fastest(capabilities, all.iter().copied().filter(is_preferred)), all)
        };
        let usual = usual.expect("some tiles fit every device");
        if !is_tuned {
            return usual;
        }
        let product = format!("{}{}", if self.has_scratch { "" } else { "blas_" }, describe(body, shape));
        let wanted = self.tuning.get(&product);
        let chosen = wanted.and_then(|wanted| candidates.iter().find(|tiling| tiling.to_string() == *wanted));
        if let Some(offer) = &mut self.offer {
            **offer = Some(Offer::new(product, [usual].iter().chain(&candidates)));
        }
        chosen.copied().unwrap_or(usual)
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
        // A tile would be all but empty.
        let is_sparse = n == 1 || (shape.batch > 1 && m * n <= FEW_ELEMENTS);
        if is_sparse && matches!(b, Matrix::Strided(_)) && [a.dtype, right.dtype] == [DType::F32; 2] {
            return self.dot(kernel, a, right);
        }
        self.product(kernel, shape, &[a], k, |pass| {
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
            Ok(Product::Strided)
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
        self.product(kernel, shape, &[], channels, |pass| {
            pass.set_sliding(x, out, geometry)?;
            pass.set_packed(weights)?;
            pass.set_inner([(groups, (weights.len() / groups) as isize)].into_iter())?;
            pass.params.channels = divisor(channels)?;
            pass.constants.set_access(A, pass.access(A, channels));
            Ok(Product::Conv)
        })
    }

    /// `describe` sets the tensors A, whose rows come in runs of `run`, and B. A split product leaves its parts in
    /// scratch memory for a second pass to add.
    fn product(
        &mut self,
        kernel: &Kernel,
        shape: Shape,
        aligned: &[&View],
        run: usize,
        describe: impl FnOnce(&mut Pass) -> Result<Product>,
    ) -> Result<()> {
        // No variant for narrow types computes with f64.
        let has_doubles = kernel.expr.code.iter().any(|instruction| instruction.dtype == DType::F64);
        let [ordinary, special] = if has_doubles { [Variant::Plain; 2] } else { variants(&kernel.body) };
        let tiling = self.tiling(&kernel.body, shape, self.capabilities.matrices.shape(special));
        let Tiling { unit, tile, team, tiles, parts, part_depth } = tiling;
        let shader = if unit == Unit::Teams { Shader::Gemv } else { Shader::Gemm };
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
            body => {
                [pass.constants.r#type, pass.constants.weight_type] =
                    [0, 1].map(|at| pass.computed_type(body.views()[at].dtype))
            }
        }

        tiling.specialize(&mut pass.constants);
        (pass.constants.team, pass.constants.interleaved) = (team as u32, 1);
        let mut steps = tiling.depth() / 4;
        if let Unit::Matrices(matrix) = unit {
            pass.use_matrices(special, matrix, team);
            steps = tiling.depth() * if special == Variant::Halves { 2 } else { WORD } / matrix[2];
        } else if self.capabilities.dots {
            pass.module.variant = ordinary;
        }
        if unit != Unit::Teams {
            pass.choose_fetches(shape, run);
            pass.constants.unroll = if self.capabilities.unrolls { steps as u32 } else { 1 };
            (pass.constants.tile_depth, pass.constants.buffers) =
                (tiling.depth() as u32, tiling.buffers(self.capabilities) as u32);
        }
        let ([rows, columns], params) = (tile.group, &mut pass.params);
        (params.items, params.count, params.depth) = (word(shape.m)?, word(shape.n)?, word(shape.k)?);
        (params.row_tiles, params.columns) = (divisor(shape.m.div_ceil(rows))?, divisor(shape.n.div_ceil(columns))?);
        (params.parts, params.part_depth) = (divisor(parts)?, word(part_depth)?);
        let group_work = tiling.group_work(pass.element_work()) * if dtype == DType::I32 { WORD } else { 1 };
        self.push(pass, tiles * parts, group_work)?;
        partials.map_or(Ok(()), |partials| self.add_parts(kernel, &partials))
    }
}

impl Pass {
    pub(super) fn use_matrices(&mut self, variant: Variant, shape: [usize; 3], subgroup: usize) {
        let constants = &mut self.constants;
        [constants.matrix_m, constants.matrix_n, constants.matrix_k] = shape.map(|size| size as u32);
        (self.module.variant, constants.team) = (variant, subgroup as u32);
    }

    /// An operand is fetched in vectors if every one of them is aligned, and lies wholly inside it or outside.
    fn choose_fetches(&mut self, Shape { m, n, k, .. }: Shape, run: usize) {
        let step = if self.module.variant == Variant::Halves { 2 } else { 1 };
        let all_divide = |by: usize, sizes: &[&[u32]]| sizes.concat().iter().all(|size| size.is_multiple_of(by as u32));
        let (a, b, mode) = (&self.params.tensors[A], &self.params.tensors[B], self.constants.mode);
        let innermost = self.params.rows[0].value;
        self.constants.a_fetch = if a.column_stride == 1 && all_divide(4 * step, &[&a.strides, &[a.offset, run as u32]])
        {
            Fetch::Deep
        } else if mode != Product::Conv as u32
            && a.strides[0] == 1
            && k.is_multiple_of(step)
            && all_divide(4, &[&a.strides[1..], &[a.offset, a.column_stride, innermost, m as u32]])
        {
            Fetch::Wide
        } else {
            Fetch::Checked
        } as u32;
        let is_strided = mode == Product::Strided as u32;
        self.constants.b_fetch = if self.constants.weight_bits != 0 || !k.is_multiple_of(step) {
            Fetch::Checked
        } else if !is_strided || self.access(B, n) == Access::Vector {
            Fetch::Wide
        } else if b.depth_stride == 1 && all_divide(4 * step, &[&b.strides, &[b.offset, b.column_stride, k as u32]]) {
            Fetch::Deep
        } else {
            Fetch::Checked
        } as u32;
    }
}

/// The pixels that a window of one tap reads, if it never meets padding.
fn pointwise_input(x: &View, out: &View, geometry: &Geometry) -> Option<View> {
    (1..).zip(geometry.0).try_fold(x.clone(), |view, (axis, slide)| {
        let inside = slide.taps == 1 && slide.pad_begin == 0 && (out.dims[axis] - 1) * slide.stride < x.dims[axis];
        inside.then(|| view.slice(axis, 0, out.dims[axis], slide.stride as isize))
    })
}
