//! Merges each Map with the steps that feed it, and drops steps that nothing reads.
//!
//! Steps are visited last to first. By the time a producer is reached its readers have already merged with each other,
//! so a value used twice inside one formula, as in x·sigmoid(x), has a single reader.

use std::borrow::Cow;

use super::peephole;
use crate::kernel::{Body, Expr, Kernel, Reg, View, inverse_permutation};
use crate::ops::{Buffer, Step};
use crate::tensor::Dims;

#[derive(Clone, Copy, PartialEq)]
enum Readers {
    None,
    One(usize),
    Many,
}

/// Only `removable` buffers may cease to be stored. It tells of the last buffers, and the steps write no others.
pub fn fuse(steps: &mut Vec<Step>, buffers: &[Buffer], removable: &[bool]) {
    let first = buffers.len() - removable.len();
    let (buffers, mut writers) = (&buffers[first..], vec![0usize; removable.len()]);
    steps.iter().for_each(|step| writers[step.kernel.out.buffer - first] += 1);
    let mut readers = vec![Readers::None; buffers.len()];
    let mut is_kept = vec![false; steps.len()];
    for index in (0..steps.len()).rev() {
        let (earlier, later) = steps.split_at_mut(index + 1);
        let (out, step) = (earlier[index].kernel.out.buffer - first, &mut earlier[index]);
        if removable[out] && readers[out] == Readers::None {
            continue;
        }
        let merged = match readers[out] {
            Readers::One(reader) if removable[out] && writers[out] == 1 && fills(&step.kernel.out, &buffers[out]) => {
                merge(&step.kernel, &later[reader - index - 1].kernel).map(|merged| (reader, merged))
            }
            _ => None,
        };
        let home = merged.as_ref().map_or(index, |(reader, _)| *reader);
        for buffer in step.kernel.reads().filter_map(|view| view.buffer.checked_sub(first)) {
            let known = &mut readers[buffer];
            *known =
                if [Readers::None, Readers::One(home)].contains(known) { Readers::One(home) } else { Readers::Many };
        }
        is_kept[index] = merged.is_none();
        if let Some((reader, (expr, out))) = merged {
            let reader = &mut later[reader - index - 1];
            reader.absorb(step);
            std::mem::swap(&mut reader.kernel.body, &mut step.kernel.body);
            (reader.kernel.expr, reader.kernel.out) = (expr, out);
        }
    }
    let mut is_kept = is_kept.into_iter();
    steps.retain(|_| is_kept.next() == Some(true));
    for step in steps {
        peephole::simplify(&mut step.kernel.expr);
    }
}

pub fn fills(view: &View, buffer: &Buffer) -> bool {
    matches!(buffer, Buffer::Temporary { bytes } if view.len() * view.dtype.size() == *bytes)
}

/// The expression and the output with which `producer`'s body does the work of both, if `consumer` is a Map that reads
/// each of its elements exactly once.
fn merge(producer: &Kernel, consumer: &Kernel) -> Option<(Expr, View)> {
    if !matches!(consumer.body, Body::Map) || !producer.body.takes_expression() {
        return None;
    }
    let mut links = consumer.expr.operands.iter().filter(|view| view.buffer == producer.out.buffer);
    let is_whole = |link: &&View| (link.len(), link.dtype) == (producer.out.len(), producer.out.dtype);
    let link = links.next().filter(is_whole).filter(|_| links.next().is_none())?;
    let ([mut first, mut second], mut out) =
        ([&producer.expr, &consumer.expr].map(Cow::Borrowed), consumer.out.clone());
    // A Map can run over any index space, so it adopts its consumer's. Any other body keeps its own.
    match producer.body {
        _ if link.is_same(&producer.out) => {}
        Body::Map => reindex(&mut first.to_mut().operands, &producer.out, link)?,
        _ => reindex(second.to_mut().operands.iter_mut().chain([&mut out]), link, &producer.out)?,
    }
    let is_link = |reg| second.loaded_view(reg).is_some_and(|view| view.buffer == producer.out.buffer);
    Some((compose(&first, &second, is_link)?, out))
}

/// `second`, with the result of `first` in each register that `is_link`, unless that is too much for one kernel.
pub fn compose(first: &Expr, second: &Expr, is_link: impl Fn(Reg) -> bool) -> Option<Expr> {
    let mut expr = Expr::default();
    let value = expr.splice(first, |_, _, _| None);
    let result = expr.splice(second, |_, reg, _| is_link(reg).then_some(value));
    let expr = expr.finish(result);
    expr.is_within_limits().then_some(expr)
}

/// `from` and `to` show one buffer in two ways. Rewrites `views`, indexed like `from`, to be indexed like `to`.
fn reindex<'a>(views: impl IntoIterator<Item = &'a mut View>, from: &View, to: &View) -> Option<()> {
    if from.is_dense() && to.is_dense() {
        return views.into_iter().try_for_each(|view| view.reshape(&to.dims).map(|reshaped| *view = reshaped));
    }
    let stored_order = |view: &View| Some(view.memory_order()).filter(|order| view.permute(order).is_dense());
    let (from_order, to_order) = (stored_order(from)?, stored_order(to)?);
    let stored_dims: Dims = to_order.iter().map(|&axis| to.dims[axis]).collect();
    for view in views {
        *view = view.permute(&from_order).reshape(&stored_dims)?.permute(&inverse_permutation(&to_order));
    }
    Some(())
}
