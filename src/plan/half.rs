//! Half precision: which nodes may use it, and which tensors a GPU then keeps in f16.
//!
//! Only what products, convolutions, pools and attention multiply or slide over is rounded. Masks, the inputs of norms
//! and of softmaxes, and a network's own inputs and outputs stay f32, and so does all arithmetic.

use super::fuse::fills;
use crate::error::{Result, error};
use crate::kernel::{Body, Expr, Kernel, MAX_INSTRUCTIONS, Matrix, Op, View};
use crate::ops::{Buffer, Step};
use crate::program::{Graph, Node};
use crate::tensor::DType::{F16, F32};
use crate::trace::Patterns;

/// With no more rows, a kernel's time goes to its weights, and rounding its input gains nothing.
const FEW_ROWS: usize = 8;

/// Whether f16 can hold a tensor of this largest magnitude. Below its normal numbers, few digits or none would be left.
pub fn suits_f16(largest: f64) -> bool {
    largest == 0.0 || half::f16::from_f64(largest).is_normal()
}

/// How a program is loaded in half precision.
pub struct Halving<'a> {
    /// The nodes that stay as they are, by their own names or by those of their outputs.
    pub kept: Option<&'a Patterns>,
    /// Whether convolutions' weights are rounded too. Without matrix units, Winograd's method in f32 is faster.
    pub rounds_filters: bool,
}

impl Halving<'_> {
    /// Refuses a mistyped name. It looks at the graph as the file has it, before any node is folded away.
    pub fn check_names(&self, Graph { nodes, values, .. }: &Graph) -> Result<()> {
        let outputs = nodes.iter().flat_map(|node| node.outputs.iter().flatten()).map(|&value| &values[value].name);
        match self.kept.and_then(|kept| kept.idle(nodes.iter().map(|node| &node.name).chain(outputs))) {
            Some(name) => {
                Err(error!(InvalidValue, "{name:?} is to be kept in f32, but matches no node or node's output"))
            }
            None => Ok(()),
        }
    }

    pub fn mark(&self, Graph { nodes, values, .. }: &mut Graph) {
        for node in nodes {
            let outputs = node.outputs.iter().flatten().chain(node.absorbed.iter().map(|absorbed| &absorbed.hidden));
            let mut names = node.source_names().chain(outputs.map(|&value| &values[value].name));
            let is_kept = self.kept.is_some_and(|kept| names.any(|name| !name.is_empty() && kept.matches(name)));
            drop(names);
            node.is_halved = !is_kept;
        }
    }

    /// Whether these weights of a marked node are rounded, if they fit. A depthwise convolution would widen them again.
    pub fn rounds(&self, node: &Node, dims: &[usize]) -> bool {
        let is_filter = node.op_type == "Conv" && dims.get(1).is_some_and(|&inputs| inputs > 1);
        node.is_halved && (dims.len() == 2 || (self.rounds_filters && is_filter))
    }
}

/// What a plan does about tensors in f16.
#[derive(Clone, Copy, PartialEq)]
pub enum Halves {
    /// Kernels read f32, as the CPU wants it.
    Widened,
    Used,
    /// As `Widened`, but the plan lists what would be rounded.
    Listed,
}

/// A tensor that is rounded: a step's output, or a copy of its first input.
#[derive(Clone, Copy)]
pub struct Rounded {
    pub step: usize,
    pub is_input: bool,
}

/// How many of a body's first views a GPU can read in f16.
fn readable(body: &Body) -> usize {
    match body {
        Body::Gemm { b: Matrix::Packed(_), .. } | Body::Conv { .. } | Body::Window { .. } => 1,
        Body::Gemm { .. } => 2,
        Body::Attention(_) => 3,
        Body::Winograd(body) => body.sources.len(),
        _ => 0,
    }
}

fn has_many_rows(Kernel { out, .. }: &Kernel) -> bool {
    let rows = out.rank().checked_sub(1).map(|last| out.len() / out.dims[last]);
    rows > Some(FEW_ROWS)
}

/// Before fusion, for a model that is f16 itself: kernels read such a tensor, and not the f32 copy that its operator
/// made.
pub fn skip_widening(steps: &mut [Step], buffers: &[Buffer], removable: &[bool]) {
    let mut sources: Vec<Option<View>> = Vec::new();
    for Step { kernel, .. } in steps {
        let count = readable(&kernel.body);
        for view in kernel.body.views_mut().into_iter().take(if sources.is_empty() { 0 } else { count }) {
            if let Some(source) = &sources[view.buffer] {
                (view.buffer, view.dtype, view.offset) = (source.buffer, F16, view.offset + source.offset);
            }
        }
        let Kernel { body: Body::Map, expr, out } = kernel else { continue };
        let is_alike = |source: &&View| source.axes().zip(out.axes()).all(|(a, b)| a == b || a.0 == 1);
        if let [_, cast] = expr.code[..]
            && (cast.op, out.dtype, out.offset) == (Op::Cast, F32, 0)
            && let Some(source) = expr.loaded_view(0).filter(|source| source.dtype == F16).filter(is_alike)
            && removable[out.buffer]
            && fills(out, &buffers[out.buffer])
        {
            sources.resize(buffers.len(), None);
            sources[out.buffer] = Some(source.clone());
        }
    }
}

/// Which buffers are kept in f16, and the steps that round.
pub fn choose(graph: &Graph, steps: &[Step], buffers: &[Buffer]) -> (Vec<bool>, Vec<Rounded>) {
    let is_halved = |node: &usize| graph.nodes[*node].is_halved;
    if !steps.iter().any(|step| step.nodes.iter().any(is_halved)) {
        return Default::default();
    }
    let (mut kept, mut able) =
        (vec![false; buffers.len()], Vec::from_iter(buffers.iter().map(|it| matches!(it, Buffer::Temporary { .. }))));
    for Step { kernel, nodes, .. } in steps {
        let Kernel { body, expr, out } = kernel;
        let has_room = body.takes_expression() && expr.code.len() + expr.operands.len() < MAX_INSTRUCTIONS;
        let in_body = body.views().into_iter().zip(0..).map(|(view, index)| (view, index < readable(body)));
        for (view, is_able) in in_body.chain(expr.operands.iter().chain([out]).map(|view| (view, has_room))) {
            able[view.buffer] &= is_able && view.dtype == F32;
            kept[view.buffer] |= !nodes.iter().all(is_halved);
        }
    }
    let (mut narrow, mut rounded) = (vec![false; buffers.len()], Vec::new());
    // From the last, so that what is copied into such a tensor becomes one too.
    for Step { kernel, .. } in steps.iter().rev() {
        let multiplied =
            kernel.body.views().into_iter().take(if has_many_rows(kernel) { readable(&kernel.body) } else { 0 });
        let copied = kernel.expr.loaded_view(kernel.expr.result()).filter(|_| narrow[kernel.out.buffer]);
        multiplied.chain(copied).for_each(|view| narrow[view.buffer] = able[view.buffer] && !kept[view.buffer]);
    }
    for (step, Step { kernel, .. }) in steps.iter().enumerate() {
        // Matrix units need both sides in f16, which is worth a copy.
        if let Body::Gemm { a: x, b: Matrix::Packed(weights) } | Body::Conv { x, weights, .. } = &kernel.body
            && [x.dtype, weights.dtype] == [F32, F16]
            && has_many_rows(kernel)
            && !(x.is_empty() || narrow[x.buffer] || kept[x.buffer])
        {
            rounded.push(Rounded { step, is_input: true });
        }
        if narrow[kernel.out.buffer] {
            rounded.push(Rounded { step, is_input: false });
        }
    }
    (narrow, rounded)
}

/// Carries out what `choose` gave.
pub fn round(steps: &mut Vec<Step>, buffers: &mut Vec<Buffer>, narrow: &[bool], rounded: &[Rounded]) {
    for (buffer, _) in buffers.iter_mut().zip(narrow).filter(|(_, narrow)| **narrow) {
        let Buffer::Temporary { bytes } = buffer else { unreachable!("only temporaries are chosen") };
        *bytes /= 2;
    }
    let mut copying = rounded.iter().filter(|it| it.is_input).map(|it| it.step).peekable();
    // What the latest copy was made from, and the copy, which the next readers share.
    let mut latest: Option<[View; 2]> = None;
    for (index, mut step) in std::mem::take(steps).into_iter().enumerate() {
        retype(&mut step.kernel, narrow);
        if copying.next_if_eq(&index).is_some() {
            let x = step.kernel.body.views_mut().swap_remove(0);
            let [from, copy] = latest.take().filter(|[from, _]| from == x).unwrap_or_else(|| {
                buffers.push(Buffer::Temporary { bytes: x.len() * F16.size() });
                let (copy, mut expr) = (View::dense(buffers.len() - 1, F16, &x.dims), Expr::copy_of(x.clone()));
                expr.cast(0, F16);
                steps.push(Step { nodes: step.nodes.clone(), ..Step::new(Kernel::map(expr, copy.clone()), None) });
                [x.clone(), copy]
            });
            *x = copy.clone();
            latest = Some([from, copy]);
        }
        steps.push(step);
    }
}

fn retype(Kernel { body, expr, out }: &mut Kernel, narrow: &[bool]) {
    body.views_mut().into_iter().filter(|view| narrow[view.buffer]).for_each(|view| view.dtype = F16);
    let mut new = Expr::default();
    let mut result = new.splice(expr, |new, reg, _| {
        let view = expr.loaded_view(reg).filter(|view| narrow[view.buffer])?;
        let stored = new.load(View { dtype: F16, ..view.clone() });
        Some(new.cast(stored, F32))
    });
    if narrow[out.buffer] {
        let last = *new.instruction(result);
        let is_widened = last.op == Op::Cast && new.dtype(last.args[0]) == F16;
        (result, out.dtype) = (if is_widened { last.args[0] } else { new.cast(result, F16) }, F16);
    }
    *expr = new.finish(result);
}
