//! Loading and predicting in the layer logs.

use std::path::Path;

use super::prepared::Prepared;
use super::{Executor, Input};
use crate::handle::{Handle, Precision};
use crate::log::text::{self, quoted, shell_word};
use crate::log::tree::{self, argument};
use crate::log::{Entry, Layer};
use crate::program::{Graph, Node};

/// Where a model came from, as the logs name it.
pub enum Origin {
    /// Absolute, so that a log replays from any folder.
    File(String),
    Memory,
}

impl Origin {
    pub fn file(path: &Path) -> Self {
        Self::File(std::path::absolute(path).as_deref().unwrap_or(path).to_string_lossy().into())
    }

    /// Logs a call on the model. `inputs` have names, and are `None` for a load.
    fn log(&self, handle: &Handle, function: &str, inputs: Option<&[(&str, &Input)]>) -> Entry {
        let (device, threads) = (&handle.device().id, handle.threads());
        let model = if let Self::File(path) = self { quoted(path) } else { "null".into() };
        let given = || inputs.into_iter().flatten();
        let shapes = || given().map(|(name, input)| format!("{name}={}", text::sizes(&input.dims)));
        handle.log.begin(|layer| {
            Some(match layer {
                Layer::Trace => given().fold(format!("{function},{model}"), |line, (name, input)| {
                    let (sizes, address) = (text::sizes(&input.dims), text::Pointer(input.data.addr() as u64));
                    format!("{line},{},{},{sizes},{address}", quoted(name), input.dtype)
                }),
                Layer::Bench => self.bench_command(handle, inputs.map(|_| shapes())),
                Layer::Profile => {
                    let listed = Vec::from_iter(shapes().map(|shape| quoted(&shape))).join(", ");
                    let shapes = if inputs.is_some() { format!(", shapes: [{listed}]") } else { String::new() };
                    let place = format!("device: \"{device}\", threads: {threads}");
                    let precision = if handle.precision == Precision::F16 { ", precision: \"f16\"" } else { "" };
                    let kept = handle.keep_f32.as_ref().map(|nodes| quoted(&nodes.to_string()));
                    let kept = kept.map_or(String::new(), |nodes| format!(", keep_f32: {nodes}"));
                    format!("tachy_function: \"{function}\", model: {model}{shapes}, {place}{precision}{kept}")
                }
                Layer::Tree => {
                    let tensors = given().map(|(name, it)| argument(&quoted(name), it.dtype, text::sizes(&it.dims)));
                    tree::line(function, [argument("model", "path", &model)].into_iter().chain(tensors))
                }
            })
        })
    }

    /// Without `shapes`, it only loads the model.
    fn bench_command(&self, handle: &Handle, shapes: Option<impl Iterator<Item = String>>) -> String {
        let command = match self {
            Self::File(path) => format!("tachy bench {}", shell_word(path)),
            Self::Memory => "# loaded from memory: tachy bench MODEL".into(),
        };
        let option =
            |shape: String| format!(" --shape{}{}", if shape.starts_with('-') { '=' } else { ' ' }, shell_word(&shape));
        let work = shapes.map_or_else(|| " --load-only".to_owned(), |shapes| shapes.map(option).collect());
        let precision = if handle.precision == Precision::F16 { " --precision f16" } else { "" };
        let kept = handle.keep_f32.as_ref().map(|nodes| shell_word(&nodes.to_string()));
        let kept = kept.map_or(String::new(), |nodes| format!(" --keep-f32={nodes}"));
        format!("{command}{work} --device {} --threads {}{precision}{kept}", handle.device().id, handle.threads())
    }

    pub fn log_load(&self, handle: &Handle) -> Entry {
        let function = if let Self::File(_) = self { "tachy_load_program" } else { "tachy_load_program_from_memory" };
        self.log(handle, function, None)
    }
}

impl Executor {
    /// Takes the inputs with their positions in the caller's list, unchecked.
    pub(super) fn log_predict<'a>(&self, inputs: impl Iterator<Item = (usize, &'a Input<'a>)>) -> Entry {
        let port = |position: usize| self.program.inputs().get(position).map_or("", |port| &port.name);
        let named: Vec<_> = inputs.map(|(position, input)| (input.name.unwrap_or(port(position)), input)).collect();
        self.program.0.origin.log(&self.handle, "tachy_predict", Some(&named))
    }
}

/// Adds what the host does between two segments to the open tree.
pub fn add_host_step(node: &Node, action: &str) {
    let arguments = [argument("node", "text", quoted(&node.name)), argument("host", "name", action)];
    tree::open(&tree::line(format_args!("operator {}", node.op_type), arguments));
}

/// Adds each group of nodes that is computed together to the open tree, with its kernels.
pub fn add_steps(Prepared { plan, schedule, .. }: &Prepared, graph: &Graph, device: &str) {
    let mut steps = plan.kernels.iter().enumerate();
    for group in plan.nodes.chunk_by(PartialEq::eq) {
        let nodes = || group[0].iter().map(|&node| &graph.nodes[node]);
        let types = Vec::from_iter(nodes().map(|node| node.op_type.as_str())).join("+");
        let names = nodes().flat_map(|node| node.source_names()).map(|name| argument("node", "text", quoted(name)));
        // An output that is an input or a weight is copied on no node's behalf.
        let title = format!("operator {}", if types.is_empty() { "output" } else { &types });
        let _operator = tree::open(&tree::line(title, names));
        for (step, kernel) in steps.by_ref().take(group.len()) {
            let tensors = kernel.body.views().into_iter().map(|view| ("in", view)).chain([("out", &kernel.out)]);
            let tensors = tensors.map(|(role, view)| argument(role, view.dtype, text::sizes(&view.dims)));
            let fused = if kernel.expr.code.len() > 1 { kernel.expr.to_string() } else { String::new() };
            let chosen = [argument("strategy", "name", schedule.strategy(step)), argument("fused", "steps", fused)];
            let arguments = tensors.chain(chosen).chain(tree::placement(device, schedule.workers(step)));
            tree::open(&tree::line(format_args!("kernel {}", kernel.body.name()), arguments));
        }
    }
}
