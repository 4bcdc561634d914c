//! Attention: that its spellings become one kernel, and that the fused operators mean what their parts do.

#[path = "../common/mod.rs"]
mod common;
mod fusion;
mod operators;

use common::{Model, assert_close, cpu, handles, random, tensor};
use tachy::{ExecutorOptions, Input, Tensor};

/// A graph with its inputs.
struct Network {
    model: Model,
    inputs: Vec<Tensor>,
}

impl Network {
    /// Each of `inputs` is `NAME:2x3` for random f32 values, or `NAME=TENSOR`. `ms.` marks ONNX Runtime's operators.
    fn new(inputs: &str, nodes: &str, outputs: &str) -> Self {
        let (mut model, mut values) = (Model::new(25).nodes(nodes).outputs(outputs), Vec::new());
        for (seed, input) in (0..).zip(inputs.split_whitespace()) {
            let (name, value) = input.split_once([':', '=']).unwrap();
            let dims = || Vec::from_iter(value.split('x').map(|size| size.parse().unwrap()));
            values.push(if input.contains('=') { tensor(value) } else { random(&dims(), seed) });
            model = model.inputs(name);
        }
        for node in model.graph().node.iter_mut().filter(|node| node.op_type.starts_with("ms.")) {
            (node.domain, node.op_type) = ("com.microsoft".into(), node.op_type[3..].into());
        }
        model.0.opset_import.push(common::proto::Opset { domain: "com.microsoft".into(), version: 1 });
        Self { model, inputs: values }
    }

    fn inputs(&self) -> Vec<Input<'_>> {
        self.inputs.iter().map(Input::from).collect()
    }

    /// The outputs on the CPU, with nothing fused.
    fn plain_outputs(&self) -> Vec<Tensor> {
        let options = ExecutorOptions { optimize: false, ..Default::default() };
        self.model.executor(&cpu(), &options).unwrap().predict(&self.inputs()).unwrap().outputs
    }

    #[track_caller]
    fn assert_gives(&self, expected: &[Tensor], tolerance: f64, subject: &str) {
        for handle in handles() {
            let outputs = self.model.run(&handle, &self.inputs).expect(subject);
            assert_eq!(outputs.len(), expected.len());
            for (found, expected) in outputs.iter().zip(expected) {
                assert_close(found, expected, tolerance, &format!("on {}: {subject}", handle.device().name));
            }
        }
    }
}
