//! Determinants, by elimination with partial pivoting. Each round takes a row and a column off every matrix at once.

use super::reduce::reduce;
use crate::error::{Result, error};
use crate::kernel::{Op, ReduceOp};
use crate::ops::call::{Types, broadcast, one};
use crate::ops::layout::generate::iota;
use crate::ops::layout::indexing::take_along;
use crate::ops::{Builder, Call, Outputs};
use crate::tensor::{Allowance, DType};

pub fn det(b: &mut Builder, c: Call) -> Result<Outputs> {
    let x = c.input(0, Types::Float)?;
    let Some((batch_dims, &[n, _])) = x.dims.split_last_chunk().filter(|(_, [rows, columns])| rows == columns) else {
        return Err(error!(InvalidSize, "shape {:?} is not one of square matrices", x.dims));
    };
    let (batch, wide) = (batch_dims.iter().product(), b.widen(x)?);
    // The rounds together cost what one product does, and so have its limit.
    Allowance::check_terms((x.len() as u64).saturating_mul(n as u64))?;
    // With the batch last, vectors run across the matrices.
    let stacked = b.reshape(&wide, &[batch, n, n])?.move_axis(0, 2);
    let (mut matrix, mut product) =
        (b.copy(&stacked)?, broadcast(&b.literal(wide.dtype, &[], [1.0])?, &[1, 1, batch])?);
    let rows = iota(b, DType::I64, n)?.insert_axis(1, 1).insert_axis(1, 1);
    for left in (0..if batch == 0 { 0 } else { n }).rev() {
        let sizes = b.map([&matrix.narrow(1, 0, 1)], |e, args| e.apply(Op::Abs, args))?;
        let best = reduce(b, ReduceOp::ArgMax { last: false }, &sizes, &[0], true)?;
        let chosen = take_along(b, &matrix, &broadcast(&best, &[1, left + 1, batch])?, 0)?;
        let pivot = chosen.narrow(1, 0, 1);
        product = b.map([&product, &pivot, &best], |e, [product, pivot, best]| {
            let (kept, first) = (e.apply(Op::Mul, [product, pivot]), e.constant(DType::I64, 0));
            let swapped = e.apply(Op::Neg, [kept]);
            e.if_less([first, best], swapped, kept)
        })?;
        // The first row takes the place of the chosen one.
        let is_chosen = b.map([&rows.narrow(0, 1, left), &best], |e, args| e.apply(Op::Equal, args))?;
        let mut others = |start, len| {
            let [first, later] =
                [(0, 1), (1, left)].map(|(row, rows)| matrix.narrow(0, row, rows).narrow(1, start, len));
            b.map([&is_chosen, &first, &later], |e, args| e.apply(Op::Select, args))
        };
        let (column, rest) = (others(0, 1)?, others(1, left)?);
        let factors = b.map([&column, &pivot], |e, [entry, pivot]| {
            let (singular, factor) = (e.apply_constant(Op::Equal, pivot, 0.0), e.apply(Op::Div, [entry, pivot]));
            e.apply(Op::Select, [singular, pivot, factor])
        })?;
        matrix = b.map([&rest, &factors, &chosen.narrow(1, 1, left)], |e, [entry, factor, chosen]| {
            let removed = e.apply(Op::Mul, [factor, chosen]);
            e.apply(Op::Sub, [entry, removed])
        })?;
    }
    let out = b.reshape(&product, batch_dims)?;
    one(b.cast(&out, x.dtype)?)
}
