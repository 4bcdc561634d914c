//! Rotary position embeddings.

use super::heads::{head_count, join_heads, split_axis, split_heads};
use super::{count_from, sizes};
use crate::error::{Error, Result, error};
use crate::kernel::{Expr, Kernel, Op, View};
use crate::ops::builder::{compute_type, layout_of};
use crate::ops::call::{Types, broadcast, one};
use crate::ops::{Builder, Call, Outputs};

/// The cosines and sines for each token, as `[batch, length, pairs]` or what broadcasts to that.
pub struct Rotation {
    angles: [View; 2],
    /// Whether a pair is neighbours, rather than one element from each half.
    is_interleaved: bool,
}

impl Rotation {
    /// Takes the rows of `tables` at `positions`.
    pub fn at(b: &mut Builder, tables: [&View; 2], positions: &View, is_interleaved: bool) -> Result<Self> {
        let mut rows = |name: &str, table: &View| {
            sizes::<2>(name, table)?;
            b.apply("Gather", &[table, positions], &[])
        };
        Ok(Self { angles: [rows("cos_cache", tables[0])?, rows("sin_cache", tables[1])?], is_interleaved })
    }

    /// Turns the first `size` elements in each head of `x`, which is `[batch, heads, length, size of a head]`.
    pub fn turn(&self, b: &mut Builder, x: &View, size: usize) -> Result<View> {
        let ([batch, heads, length, whole], pairs) = (sizes("the input", x)?, size / 2);
        if size > whole || size % 2 == 1 || self.angles.iter().any(|angles| angles.dims.last() != Some(&pairs)) {
            let [cosines, sines] = self.angles.each_ref().map(|angles| &angles.dims);
            return Err(error!(
                InvalidSize,
                "cosines {cosines:?} and sines {sines:?} cannot turn {size} of a head's {whole} elements"
            ));
        }
        if pairs == 0 {
            return Ok(x.clone());
        }
        // With an axis for the two of a pair, it is one Map: x cos ∓ partner sin.
        let by_pairs = |view: &View| match self.is_interleaved {
            true => split_axis(&view.narrow(3, 0, size), 3, pairs).move_axis(4, 3),
            false => split_axis(&view.narrow(3, 0, size), 3, 2),
        };
        let [cosines, sines] = self.angles.each_ref().map(|view| view.clone().insert_axis(view.rank() - 1, 1));
        let signs = b.literal(compute_type(x.dtype), &[2, 1], [-1.0, 1.0])?;
        let mut e = Expr::default();
        let mut term = |elements: View, factors: &View| {
            let factors = broadcast(factors, &[batch, length, 2, pairs])?.insert_axis(1, heads);
            let factors = [e.load(elements), e.load(factors)].map(|value| e.cast(value, compute_type(x.dtype)));
            Ok::<_, Error>(e.apply(Op::Mul, factors))
        };
        let (own, partner) = (term(by_pairs(x), &cosines)?, term(by_pairs(x).slice(3, 1, 2, -1), &sines)?);
        let sign = e.load(broadcast(&signs, &[batch, heads, length, 2, pairs])?);
        let signed = e.apply(Op::Mul, [partner, sign]);
        let turned = e.apply(Op::Add, [own, signed]);
        e.cast(turned, x.dtype);
        let out = b.temporary(x.dtype, &x.dims, &layout_of(x))?;
        let rest = b.copy_kernel(x.narrow(3, size, whole - size), out.narrow(3, size, whole - size));
        b.emit(&out, [Kernel::map(e, by_pairs(&out)), rest])?;
        Ok(out)
    }

    /// The operator, on an input with or without an axis of heads. `heads` counts them in the second case.
    fn embed(&self, b: &mut Builder, c: Call, heads: impl FnOnce() -> Result<usize>) -> Result<Outputs> {
        let x = c.input(0, Types::Float)?;
        let by_heads = if x.rank() == 3 { split_heads("the input", x, heads()?)? } else { x.clone() };
        let size = match c.node.int_or("rotary_embedding_dim", 0)? {
            0 => sizes::<4>("the input", &by_heads)?[3],
            size => usize::try_from(size).map_err(|_| error!(InvalidModel, "rotary_embedding_dim is {size}"))?,
        };
        let turned = self.turn(b, &by_heads, size)?;
        one(if x.rank() == 3 { join_heads(b, &turned)? } else { turned })
    }
}

pub fn standard(b: &mut Builder, c: Call) -> Result<Outputs> {
    let (x, is_interleaved) = (c.input(0, Types::Float)?, c.node.flag("interleaved", false)?);
    let tables = [c.input_like(1, x)?, c.input_like(2, x)?];
    let rotation = match c.optional(3) {
        Some(positions) => Rotation::at(b, tables, positions, is_interleaved)?,
        None => Rotation { angles: tables.map(View::clone), is_interleaved },
    };
    rotation.embed(b, c, || head_count(c, "num_heads"))
}

/// A single position is that of the first token. Without `num_heads`, the tables give the size of a head.
pub fn microsoft(b: &mut Builder, c: Call) -> Result<Outputs> {
    super::microsoft::refuse_settings(c, &[("is_packed_batching", 0)], &[])?;
    if c.node.float_or("scale", 1.0)? != 1.0 {
        return Err(error!(NotImplemented, "a scale other than 1 is not supported"));
    }
    let (x, mut positions) = (c.input(0, Types::Float)?, c.input(1, Types::Index)?.clone());
    let tables = [c.input_like(2, x)?, c.input_like(3, x)?];
    if positions.rank() < 2 && positions.len() == 1 && x.rank() > 2 {
        positions = count_from(b, &positions, x.dims[x.rank() - 2])?;
    }
    let rotation = Rotation::at(b, tables, &positions, c.node.flag("interleaved", false)?)?;
    rotation.embed(b, c, || match c.node.int_or("num_heads", 0)? {
        0 => Ok((x.dims[2] / (2 * tables[0].dims[1]).max(1)).max(1)),
        _ => head_count(c, "num_heads"),
    })
}
