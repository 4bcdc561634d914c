//! Decides whether rounding explains what a step gave.
//!
//! The reference is too slow for whole tensors, so the CPU's result only shows where to look. For those elements the
//! reference gives the value, and the error allowed follows from the terms summed and the expression after them. So
//! cancellation, a steep function or a comparison that tips raises no alarm, and large neighbours hide nothing.

use crate::diagnose::kernels::coordinates;
use crate::diagnose::kernels::oracle::{Bounds, attention_roundings, evaluate, normalize_roundings, sample_roundings};
use crate::error::Result;
use crate::executor::inspect::HostRun;
use crate::kernel::reference::quantized;
use crate::kernel::winograd::{POINTS, TILE, Winograd};
use crate::kernel::{Body, Kernel, PANEL, ReduceOp, View, WindowOp};
use crate::plan::Fate;
use crate::tensor::{DType, Number, Tensor};

/// The terms that the reference sums, by default, for each of a step's three lists of elements.
const TERMS: usize = 1 << 16;
/// How many times the bound an error must be for a kernel to be blamed.
const MARGIN: f64 = 2.0;
/// A GPU may flush subnormal numbers to zero, before or after they are multiplied.
const FLUSHED: f64 = 1e-30;

/// Describes the worst wrong element. `found` and `on_cpu` have the kernel's axes.
pub fn find_fault(
    host: &HostRun,
    step: usize,
    found: &Tensor,
    on_cpu: &Tensor,
    samples: Option<usize>,
) -> Result<Option<String>> {
    let kernel = &host.plan.kernels[step];
    let elements = suspects(found, on_cpu, samples.unwrap_or((TERMS / terms(kernel).max(1)).clamp(8, 256)));
    let bodies = body_bounds(host, step, &elements)?;
    let size = found.dtype().size();
    let bytes = |tensor: &Tensor, index: usize| Vec::from(&tensor.bytes()[index * size..][..size]);
    let wrong = elements.iter().enumerate().filter_map(|(position, &index)| {
        let (right, bound) = evaluate(&kernel.expr, bodies.get(position).copied(), |view| host.get(view, index));
        let bytes = bytes(found, index);
        // Any byte but 0 reads as true, but a kernel must write 1.
        let value = Number::from_bytes(if found.dtype() == DType::Bool { DType::U8 } else { found.dtype() }, &bytes);
        let (error, allowed) = measure(found.dtype(), value, right, bound);
        (error > allowed).then_some((index, value, right, allowed, error))
    });
    let wrong: Vec<_> = wrong.collect();
    let Some(&(index, value, right, allowed, _)) = wrong.iter().rev().max_by(|a, b| a.4.total_cmp(&b.4)) else {
        return Ok(None);
    };
    let show = |number: Number| number.text(found.dtype());
    let is_untouched = bytes(found, index).iter().zip(bytes(on_cpu, index)).all(|(found, right)| *found == !right);
    Ok(Some(format!(
        "{} should be {}{} but {}; {} of {} elements judged are wrong",
        locate(host, step, index),
        show(right),
        if allowed > FLUSHED { format!(" ± {allowed:.1e}") } else { String::new() },
        if is_untouched { "was never written".into() } else { format!("is {}", show(value)) },
        wrong.len(),
        elements.len(),
    )))
}

/// The error of `value`, and the most that is allowed.
fn measure(dtype: DType, value: Number, right: Number, bound: f64) -> (f64, f64) {
    if !bound.is_infinite() || !dtype.is_float() {
        return (distance(value, right), if right.to_f64().is_finite() { MARGIN * bound + FLUSHED } else { 0.0 });
    }
    // At the end of the type's range, where attention masks are, rounding may or may not overflow.
    let largest = Number::from_bits(dtype, Number::Float(f64::INFINITY).to_bits(dtype) - 1).to_f64();
    let [value, right] = [value, right].map(|number| number.to_f64().clamp(-largest, largest));
    (distance(value.into(), right.into()), right.abs() / 100.0)
}

/// Zero between equals and between NaNs, infinite between a NaN and a number, and at least 1 between unequal integers.
fn distance(a: Number, b: Number) -> f64 {
    match (a, b) {
        (Number::Int(a), Number::Int(b)) => a.abs_diff(b) as f64,
        _ if a == b || (a.to_f64().is_nan() && b.to_f64().is_nan()) => 0.0,
        _ => (a.to_f64() - b.to_f64()).abs().min(f64::INFINITY),
    }
}

/// How many elements the reference reads for one.
fn terms(kernel: &Kernel) -> usize {
    match &kernel.body {
        Body::Normalize { x, .. } => x.dims[x.rank() - 1],
        Body::Attention(body) => kernel.depth() * body.sizes()[2],
        _ => kernel.depth(),
    }
}

/// The indices to judge, in order.
fn suspects(found: &Tensor, on_cpu: &Tensor, count: usize) -> Vec<usize> {
    let (dtype, len) = (found.dtype(), found.iter_f64().len());
    if count >= len {
        return (0..len).collect();
    }
    let pairs = found.bytes().chunks_exact(dtype.size()).zip(on_cpu.bytes().chunks_exact(dtype.size()));
    let errors = |(index, (a, b)): (usize, (&[u8], &[u8]))| {
        let (a, b) = (Number::from_bytes(dtype, a), Number::from_bytes(dtype, b));
        let error = if dtype == DType::Bool { 1.0 } else { distance(a, b) };
        (index, [error, if error.is_finite() { error / b.to_f64().abs().max(FLUSHED) } else { error }])
    };
    let mut differing: Vec<_> = pairs.enumerate().filter(|(_, (a, b))| a != b).map(errors).collect();
    // Steps of the golden ratio fall evenly on every axis. They start at the last element, where tiles are partial.
    let spread = |number: usize| len - 1 - ((number as f64 * 0.618_033_988_749_895).fract() * len as f64) as usize;
    let mut chosen: Vec<_> = (0..count).map(spread).chain([0]).collect();
    for kind in 0..2 {
        if count < differing.len() {
            differing.select_nth_unstable_by(count, |(_, a), (_, b)| b[kind].total_cmp(&a[kind]));
        }
        chosen.extend(differing.iter().take(count).map(|(index, _)| index));
    }
    chosen.sort_unstable();
    chosen.dedup();
    chosen
}

/// Empty for a Map.
fn body_bounds(host: &HostRun, step: usize, elements: &[usize]) -> Result<Vec<Bounds>> {
    let kernel = &host.plan.kernels[step];
    let Some(dtype) = kernel.body.dtype() else { return Ok(Vec::new()) };
    let (values, terms) = (host.body_values(step, elements, false)?, terms(kernel));
    let roundings: Vec<f64> = match &kernel.body {
        Body::Normalize { op, x } => {
            let row =
                |index: usize| Vec::from_iter((0..terms).map(|at| host.get(x, index / terms * terms + at).to_f64()));
            elements
                .iter()
                .zip(&values)
                .map(|(&index, value)| normalize_roundings(*op, &row(index))(value.to_f64()))
                .collect()
        }
        Body::Attention(body) => {
            let get = |view: &View, at: usize| host.get(view, at).to_f64();
            elements.iter().map(|index| attention_roundings(body, index / body.sizes()[3], get)).collect()
        }
        Body::Winograd(body) => {
            elements.iter().map(|&index| winograd_roundings(host, body, &kernel.out, index)).collect()
        }
        // Any input of the row may be part of a sum that is rounded in each stage.
        Body::Fft(body) => {
            let row = 2 * kernel.out.dims[kernel.out.rank() - 2];
            let size = |index: usize, at: usize| host.get(&body.x, index / row * terms + at).to_f64().abs();
            elements.iter().map(|&index| 16.0 * (0..terms).map(|at| size(index, at)).sum::<f64>()).collect()
        }
        Body::Sample(body) => vec![sample_roundings(body, |view, index| host.get(view, index)); elements.len()],
        Body::Gather { .. }
        | Body::Reduce { op: ReduceOp::Max | ReduceOp::Min, .. }
        | Body::Window { op: WindowOp::Max, .. } => vec![0.0; elements.len()],
        _ => {
            // Half a rounding a term is the worst case. Long sums stay far below it, even if all terms are equal.
            let factor = 4.0 + (terms as f64 / 2.0).min(4.0 * (terms as f64).sqrt());
            if let Body::Quantized(body) = &kernel.body {
                let magnitude =
                    |&index: &usize| quantized::magnitude(body, &kernel.out, index, |view, at| host.get(view, at));
                elements.iter().map(|index| factor * magnitude(index)).collect()
            } else {
                host.body_values(step, elements, true)?.iter().map(|magnitude| factor * magnitude.to_f64()).collect()
            }
        }
    };
    Ok(values
        .into_iter()
        .zip(roundings)
        .map(|(value, roundings)| Bounds::exact(value).widen(dtype, roundings))
        .collect())
}

/// An element's error comes from the whole patch that its tile is transformed from, not only from its own taps.
fn winograd_roundings(host: &HostRun, body: &Winograd, out: &View, index: usize) -> f64 {
    let [image, _, row, column, filter] = coordinates(out, index)[..] else { unreachable!("it has a Conv's axes") };
    let [top, left] = [row, column].map(|at| at / body.side() * TILE);
    let (rows, size) = (body.weights.dims[2], |view: &View, index: usize| host.get(view, index).to_f64().abs());
    let inputs = body.sources.iter().flat_map(|source| (0..source.x.dims[4]).map(move |channel| (source, channel)));
    let terms = inputs.enumerate().map(|(input, (source, channel))| {
        let dims = &source.x.dims;
        let patch =
            (0..POINTS * POINTS).filter_map(|at| source.pixel([top + at / POINTS, left + at % POINTS], body.pads));
        let values = patch.map(|[y, x]| size(&source.x, ((image * dims[2] + y) * dims[3] + x) * dims[4] + channel));
        let weight = |row: usize| size(&body.weights, (filter / PANEL * rows + row) * PANEL + filter % PANEL);
        values.fold(0.0, f64::max) * (0..9).map(|tap| weight(tap * rows / 9 + input)).sum::<f64>()
    });
    // The transforms magnify each channel's rounding, but the channels' errors are independent.
    let (sum, squares) = terms.fold((0.0, 0.0), |(sum, squares), term| (sum + term, squares + term * term));
    8.0 * sum + 200.0 * f64::sqrt(squares)
}

/// Names an element by its coordinates in an ONNX tensor, if it ends up in one as the step writes it.
fn locate(host: &HostRun, step: usize, index: usize) -> String {
    let (graph, plan, out) = (host.graph, host.plan, &host.plan.kernels[step].out);
    let (position, byte) = (out.position(index), out.position(index) * out.dtype.size());
    let find = |view: &View| {
        let may_hold = view.buffer == out.buffer && view.dtype == out.dtype && view.byte_range().contains(&byte);
        may_hold.then(|| (0..view.len()).find(|&index| view.position(index) == position))?
    };
    // A Concat is complete only some steps later. After that the memory serves another tensor.
    let reuses = |later: &Kernel| {
        later.out.buffer == out.buffer
            && later.out.byte_range().contains(&byte)
            && (later.out.dtype != out.dtype || find(&later.out).is_some())
    };
    let lifetime =
        step..(step + 1..plan.kernels.len()).find(|&later| reuses(&plan.kernels[later])).unwrap_or(usize::MAX);
    let named = plan.fates(graph).0.iter().find_map(|(&value, fate)| match fate {
        Fate::Stored { step, view } if lifetime.contains(step) => {
            Some(format!("element {:?} of {:?}", coordinates(view, find(view)?), graph.values[value].name))
        }
        _ => None,
    });
    named.unwrap_or_else(|| format!("element {:?} of the kernel's output", coordinates(out, index)))
}
