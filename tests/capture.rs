//! What a prediction leaves in an open trace, and that looking changes nothing.

mod common;

use std::path::PathBuf;

use common::{Model, assert_close, handles, open, random, tensor};
use tachy::trace::{Options, Reader};
use tachy::{DType, Executor, ExecutorOptions, Handle, Input, Output, Status, Tensor, TensorFate};

const NODES: &str = "c = Conv x w f32[8]{0.5,-0.5} pads=[1,1,1,1]; r = Relu c; p = MaxPool r kernel_shape=[2,2];
    back = Slice p [-1] [-9] [3] [-2]; a b = Split p axis=1; joined = Concat b a axis=1; t = Transpose joined perm=[0,2,3,1];
    m = MatMul t v; s = Softmax m; y = Mul s 2.0; z = Neg back; flat = Flatten x; size = Shape flat; e = Exp flat";

fn model(outputs: &str) -> Model {
    let weighted = Model::new(17).inputs("x").weight("w", &random(&[8, 3, 3, 3], 2)).weight("v", &random(&[8, 5], 3));
    weighted.nodes(NODES).outputs(outputs)
}

fn picture() -> Tensor {
    random(&[2, 3, 9, 7], 1)
}

/// Handles of their own, since clones share a trace.
fn devices() -> impl Iterator<Item = Handle> {
    handles().into_iter().map(|handle| open(&handle.device().id, 2).unwrap())
}

fn executor(model: &Model, handle: &Handle) -> Executor {
    model.executor(handle, &ExecutorOptions::default()).unwrap()
}

/// What `work` gives, and the trace that it leaves.
fn traced<T>(handle: &Handle, options: &Options, work: impl FnOnce() -> T) -> (T, Reader) {
    let name = format!("capture-{}-{:x}.trace", std::process::id(), fastrand::u64(..));
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    handle.create_trace(&path, options).unwrap();
    let outcome = work();
    handle.close_trace().unwrap();
    let reader = Reader::open(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    (outcome, reader)
}

fn names(trace: &Reader) -> String {
    Vec::from_iter(trace.records.iter().map(|record| record.name.as_str())).join(" ")
}

/// Each record must be what the CPU gives when that tensor is the model's output.
fn assert_true_values(trace: &Reader) {
    let expected = model(&names(trace)).run(&common::cpu(), &[picture()]).unwrap();
    for (record, expected) in trace.records.iter().zip(&expected) {
        assert_close(&trace.read(record).unwrap(), expected, 1e-4, &record.name);
    }
}

#[test]
fn every_stored_tensor_is_recorded_in_onnx_order_with_its_kernel() {
    for handle in devices() {
        let (mut executor, x) = (executor(&model("y z e joined size"), &handle), picture());
        let plan = executor.plan(&[(&x).into()]).unwrap();
        let (_, trace) = traced(&handle, &Options::default(), || executor.predict(&[(&x).into()]).unwrap());
        assert_eq!(names(&trace), "x flat r p back a b joined t m y e z size");
        assert_true_values(&trace);
        for record in &trace.records {
            let (kernel, nodes) = match plan.tensors[&record.name] {
                TensorFate::Stored(step, _) => (plan.steps[step].strategy.as_str(), &plan.steps[step].nodes[..]),
                _ => ("input", &[][..]),
            };
            assert_eq!((record.kernel.as_str(), &record.nodes[..]), (kernel, nodes), "{}", record.name);
        }
    }
}

#[test]
fn the_steps_and_the_bits_are_the_same_in_every_kind_of_memory() {
    for handle in devices() {
        let (mut executor, x) = (executor(&model("y z joined"), &handle), picture());
        let mut on_device = handle.allocate(x.bytes().len()).unwrap();
        on_device.write(0, x.bytes()).unwrap();
        let mut observe = || {
            let mut seen = vec![format!("{:?}", executor.plan(&[(&x).into()]).unwrap()).into_bytes()];
            let [plain, timed] =
                [executor.predict(&[(&x).into()]), executor.profile(&[(&x).into()]).map(|both| both.0)];
            seen.extend(
                [plain, timed].into_iter().flat_map(|run| run.unwrap().outputs).map(|out| out.bytes().to_vec()),
            );
            // One output on the device, one at an odd host address, and one left out.
            let (mut y, mut z) = (handle.allocate(seen[1].len()).unwrap(), vec![0; seen[2].len() + 1]);
            let outputs = &mut [Output::on_device(&mut y), Output::from_bytes(&mut z[1..])];
            executor.predict_into(&[Input::on_device(DType::F32, x.dims(), &on_device)], outputs).unwrap();
            let mut read = vec![0; y.size()];
            y.read(0, &mut read).unwrap();
            assert!(read == seen[1] && z[1..] == seen[2]);
            seen
        };
        let (watched, trace) = traced(&handle, &Options::default(), &mut observe);
        assert!(watched == observe());
        assert_eq!(trace.records.iter().filter(|record| record.name == "joined").count(), 3);
    }
}

#[test]
fn tensors_that_run_in_bands_are_recorded_whole() {
    let nodes = "a = Conv x w pads=[1,1,1,1]; r = Relu a; b = Conv r v pads=[1,1,1,1]; p = MaxPool b kernel_shape=[3,1] pads=[1,0,1,0];
        joined = Concat p r axis=1; c = Conv joined u; y = ReduceMax c axes=[1]";
    let weights = [("w", [8, 3, 3, 3]), ("v", [8, 8, 3, 3]), ("u", [8, 16, 1, 1])];
    let model = weights.iter().fold(Model::new(17), |model, (name, dims)| model.weight(name, &random(dims, 2)));
    let (model, x) = (model.inputs("x").nodes(nodes).outputs("y"), random(&[1, 3, 96, 12], 1));
    for handle in devices() {
        let run = |band_bytes, options: &Options| {
            let banding = ExecutorOptions { band_bytes: Some(band_bytes), ..ExecutorOptions::default() };
            let mut executor = model.executor(&handle, &banding).unwrap();
            let steps = executor.plan(&[(&x).into()]).unwrap().steps.len();
            let mut predict = || executor.predict(&[(&x).into()]).unwrap().outputs[0].bytes().to_vec();
            let (watched, trace) = traced(&handle, options, &mut predict);
            assert!(watched == predict());
            (steps, trace)
        };
        let [(steps, whole), (bands, banded)] = [usize::MAX, 1].map(|bytes| run(bytes, &Options::default()));
        assert!(bands > 4 * steps && whole.records.len() > 5, "{bands} steps, and {}", names(&whole));
        assert_eq!(names(&banded), names(&whole));
        for (found, expected) in banded.records.iter().zip(&whole.records) {
            assert_close(&banded.read(found).unwrap(), &whole.read(expected).unwrap(), 1e-5, &found.name);
            assert_eq!(found.nodes, expected.nodes);
        }
        assert_eq!(names(&run(1, &Options { filter: Some("joined".into()), ..Options::default() }).1), "joined");
    }
}

#[test]
fn a_filter_chooses_names_and_a_pin_stores_what_fusion_absorbs() {
    for handle in devices() {
        let (mut executor, x) = (executor(&model("y"), &handle), picture());
        let mut predict = || {
            executor.predict(&[(&x).into()]).unwrap();
            executor.plan(&[(&x).into()]).unwrap().steps.len()
        };
        let filter = Options { filter: Some("c,p,s".into()), ..Options::default() };
        let (fused_steps, trace) = traced(&handle, &filter, &mut predict);
        assert_eq!(names(&trace), "p");
        let (pinned_steps, trace) = traced(&handle, &Options { pin: Some("c,s".into()), ..filter }, &mut predict);
        assert_eq!(names(&trace), "c p s");
        assert_true_values(&trace);
        assert_eq!([pinned_steps, predict()], [fused_steps + 2, fused_steps]);
    }
}

#[test]
fn inputs_that_decide_shapes_and_outputs_that_are_weights_are_recorded_once() {
    let model = Model::new(17).inputs("x shape").weight("k", &tensor("[7.0,8]")).nodes("y = Reshape x shape");
    let (model, inputs) = (model.outputs("y k shape k"), [tensor("[1.0,2,3,4]"), tensor("[2,2]")]);
    for handle in devices() {
        let (outputs, trace) = traced(&handle, &Options::default(), || model.run(&handle, &inputs).unwrap());
        assert_eq!(names(&trace), "x shape y k");
        for (record, expected) in trace.records.iter().zip(inputs.iter().chain(&outputs)) {
            assert_close(&trace.read(record).unwrap(), expected, 0.0, &record.name);
        }
    }
}

#[test]
fn a_run_that_fails_leaves_what_came_before() {
    let model = Model::new(17).inputs("x index").nodes("s = Softmax x; g = Gather s index; y = Softmax g").outputs("y");
    for handle in devices() {
        let inputs = [tensor("[1.0,2]"), tensor("[2]")];
        let (error, trace) = traced(&handle, &Options::default(), || model.run(&handle, &inputs).unwrap_err());
        assert!(error.status() == Status::InvalidValue && error.message().contains("Gather"), "{error}");
        assert_eq!(names(&trace), "x index s");
    }
}

#[test]
fn looking_takes_none_of_the_handles_memory() {
    for handle in devices() {
        let (mut executor, x) = (executor(&model("y"), &handle), picture());
        executor.predict(&[(&x).into()]).unwrap();
        let before = handle.memory_usage();
        let (_, trace) = traced(&handle, &Options::default(), || drop(executor.predict(&[(&x).into()]).unwrap()));
        assert!(trace.records.len() > 5 && handle.memory_usage() == before);
    }
}
