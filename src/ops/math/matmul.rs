//! Matrix products.

use crate::error::{Result, error};
use crate::kernel::{Body, Matrix, Op, View};
use crate::ops::builder::{broadcast_dims, compute_type};
use crate::ops::call::{Types, broadcast, one, require_rank};
use crate::ops::layout::indexing::{gather_along, take_along};
use crate::ops::{Builder, Call, Outputs, pack};
use crate::program::Node;
use crate::tensor::{DType, Dims, element_count};

pub fn weights(b: &mut Builder, w: &View, transposed: bool) -> Result<Option<View>> {
    let columns_first = if transposed { [0, 1] } else { [1, 0] };
    (w.rank() == 2 && compute_type(w.dtype) == DType::F32)
        .then(|| pack(b, &w.permute(&columns_first).insert_axis(0, 1)))
        .transpose()
}

pub fn gemm_weights(b: &mut Builder, node: &Node, w: &View) -> Result<Option<View>> {
    weights(b, w, node.flag("transB", false)?)
}

/// `a`, which is `[batch.., m, k]`, times one packed `[k, n]` matrix.
pub fn packed_product(b: &mut Builder, a: &View, packed: &View, n: usize) -> Result<View> {
    single_product(b, a, n, |_| Matrix::Packed(packed.select(0, 0)))
}

/// With one right-hand side, the batch is more rows of one product wherever strides allow.
fn single_product(b: &mut Builder, a: &View, n: usize, right: impl Fn(&[usize]) -> Matrix) -> Result<View> {
    let (rows, k) = (&a.dims[..a.rank() - 1], a.dims[a.rank() - 1]);
    let left = a.reshape(&[rows.iter().product(), k]).unwrap_or_else(|| a.clone());
    let dims = [&left.dims[..left.rank() - 1], &[n]].concat();
    let out = b.compute(Body::Gemm { b: right(&dims[..dims.len() - 2]), a: left }, &dims)?;
    b.reshape(&out, &[rows, &[n]].concat())
}

/// `a`, which has two axes or more, times the second input, in the type that they are computed in.
fn product(b: &mut Builder, c: Call, a: &View, orient: impl Fn(View) -> View) -> Result<View> {
    let wide = b.widen(a)?;
    let right = match c.node.packed_dims(1) {
        Some(dims) => orient(View::dense(0, wide.dtype, dims)),
        None => orient(b.widen(c.input_like(1, a)?)?),
    };
    let &[depth, n] = right.dims.last_chunk().expect("the caller checked the rank");
    if a.dims[a.rank() - 1] != depth {
        return Err(error!(InvalidSize, "shapes {:?} and {:?} cannot be multiplied", a.dims, right.dims));
    }
    if c.node.packed_dims(1).is_some() {
        // Weights that were f32 may have been rounded as they were packed.
        let is_rounded = a.dtype == DType::F32 && c.input(1, Types::Float)?.dtype == DType::F16;
        return packed_product(b, &wide, if is_rounded { c.input(1, Types::Float) } else { c.input_like(1, a) }?, n);
    }
    multiply(b, &wide, &right)
}

/// `[batch.., m, k]` times `[batch.., k, n]`, both in the type that they are computed in. The batches broadcast.
pub fn multiply(b: &mut Builder, left: &View, right: &View) -> Result<View> {
    let (left_batch, &[m, k]) = left.dims.split_last_chunk().expect("the caller checked the rank");
    let (right_batch, &[_, n]) = right.dims.split_last_chunk().expect("the caller checked the rank");
    let batched = |view: &View, batch: &[usize], matrix: [usize; 2]| broadcast(view, &[batch, &matrix].concat());
    if right_batch.is_empty() {
        let repeat = |batch: &[usize]| batched(right, batch, [k, n]).expect("a matrix repeats over any batch");
        return single_product(b, left, n, |batch| Matrix::Strided(repeat(batch)));
    }
    let batch = broadcast_dims(left_batch, right_batch)?;
    let dims = [&batch[..], &[m, n]].concat();
    element_count(&dims)?;
    let (a, right) = (batched(left, &batch, [m, k])?, batched(right, &batch, [k, n])?);
    b.compute(Body::Gemm { a, b: Matrix::Strided(right) }, &dims)
}

fn right_dims<'a>(c: Call<'a>) -> Result<&'a Dims> {
    Ok(c.node.packed_dims(1).unwrap_or(&c.input(1, Types::Numeric)?.dims))
}

/// A vector is a matrix of one row on the left, or of one column on the right, and that axis is dropped again.
pub fn matmul(b: &mut Builder, c: Call) -> Result<Outputs> {
    let a = c.input(0, Types::Numeric)?;
    require_rank(a, 1)?;
    require_rank(c.input(1, Types::Numeric)?, 1)?;
    let (row, column) = (a.rank() == 1, right_dims(c)?.len() == 1);
    let left = if row { a.clone().insert_axis(0, 1) } else { a.clone() };
    let out = product(b, c, &left, |right| if column { right.insert_axis(1, 1) } else { right })?;
    let dropped = |axis: usize| (row && axis + 2 == out.rank()) || (column && axis + 1 == out.rank());
    one(b.cast(&out.permute(&(0..out.rank()).filter(|&axis| !dropped(axis)).collect::<Dims>()), a.dtype)?)
}

/// Since opset 29 the left side may be a vector or a batch of matrices.
pub fn gemm(b: &mut Builder, c: Call) -> Result<Outputs> {
    let a = c.input(0, Types::Numeric)?;
    if (c.opset < 29 && a.rank() != 2) || right_dims(c)?.len() != 2 {
        return Err(error!(InvalidSize, "shapes {:?} and {:?} are not both matrices", a.dims, right_dims(c)?));
    }
    require_rank(a, 1)?;
    let left = match a.rank() {
        1 => a.clone().insert_axis(0, 1),
        rank if c.node.flag("transA", false)? => a.move_axis(rank - 1, rank - 2),
        _ => a.clone(),
    };
    let right_order = if c.node.flag("transB", false)? { [1, 0] } else { [0, 1] };
    let out = product(b, c, &left, |right| right.permute(&right_order))?;
    let out = if a.rank() == 1 { out.select(0, 0) } else { out };

    let (alpha, beta) = (c.node.float_or("alpha", 1.0)?, c.node.float_or("beta", 1.0)?);
    let whole_factors = alpha.fract() == 0.0 && beta.fract() == 0.0;
    let working = if a.dtype.is_float() || whole_factors { out.dtype } else { DType::F64 };
    let mut scaled = |view: &View, factor: f64| {
        let view = b.cast(view, working)?;
        if factor == 1.0 { Ok(view) } else { b.map([&view], |e, [x]| e.apply_constant(Op::Mul, x, factor)) }
    };
    let mut sum = scaled(&out, alpha)?;
    if let Some(addend) = c.optional_like(2, a)?.filter(|_| beta != 0.0) {
        let addend = broadcast(&scaled(addend, beta)?, &out.dims)?;
        sum = b.map([&sum, &addend], |e, args| e.apply(Op::Add, args))?;
    }
    one(b.cast(&sum, a.dtype)?)
}

/// Each row times each of the matrices that its indices choose.
pub fn grouped(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (x, indices) = (c.input(0, Types::Float)?, c.input(2, Types::Index)?);
    let (mut weights, bias) = (c.input_like(1, x)?.clone(), c.optional_like(3, x)?);
    if weights.rank() == 3 && c.node.flag("transB", false)? {
        weights = weights.permute(&[0, 2, 1]);
    }
    let (groups, n) = match (&x.dims[..], &weights.dims[..], &indices.dims[..]) {
        (&[m, k], &[groups, depth, n], &[rows, _])
            if (k, m) == (depth, rows) && bias.is_none_or(|bias| bias.dims[..] == [groups, n]) =>
        {
            (groups, n)
        }
        _ => {
            return Err(error!(
                InvalidSize,
                "shapes {:?} do not fit",
                Vec::from_iter(c.inputs.iter().flatten().map(|view| &view.dims))
            ));
        }
    };
    let rows = b.widen(x)?;
    // A few rows copy out their matrices. Many are multiplied by all, and pick among the results.
    let mut out = if 2 * indices.len() < groups {
        let transposed = !weights.has_unit_stride();
        let stored = if transposed { weights.permute(&[0, 2, 1]) } else { weights };
        let chosen = gather_along(b, &stored, indices, 0)?;
        let chosen = b.widen(&if transposed { chosen.move_axis(3, 2) } else { chosen })?;
        multiply(b, &rows.insert_axis(1, 1).insert_axis(1, 1), &chosen)?.select(2, 0)
    } else {
        let weights = b.widen(&weights)?;
        let all = multiply(b, &rows, &weights)?.move_axis(0, 1);
        take_along(b, &all, &indices.clone().insert_axis(2, n), 1)?
    };
    if let Some(bias) = bias {
        let chosen = gather_along(b, bias, indices, 0)?;
        let chosen = b.widen(&chosen)?;
        out = b.map([&out, &chosen], |e, args| e.apply(Op::Add, args))?;
    }
    one(b.cast(&out, x.dtype)?)
}
