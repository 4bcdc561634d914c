//! Reading files: damaged ones, odd ones, and every way of storing a tensor.

mod common;

use std::path::{Path, PathBuf};

use common::{Model, assert_close, cpu, handles, proto, random, stored, tensor};
use tachy::{DType, Executor, ExecutorOptions, Handle, Input, Precision, Program, Result, Status, Tensor};

fn predict(handle: &Handle, program: Result<Program>, inputs: &[Input]) -> Result<Vec<Tensor>> {
    Ok(Executor::new(handle, &program?, &ExecutorOptions::default())?.predict(inputs)?.outputs)
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, status: Status, parts: &[&str]) {
    let error = result.err().expect("it should be refused");
    assert!(error.status() == status && parts.iter().all(|part| error.message().contains(part)), "{error:?}");
}

#[test]
fn damaged_files_never_panic() {
    let nodes = "c = Conv x f32[2,1,2,2] f32[2] pads=[1,1,0,0]; n = BatchNormalization c f32[2] f32[2] f32[2] f32[2];
        p = MaxPool n kernel_shape=[2,2]; k = Constant value=i64[2]{2,-1}; r = Reshape p k; g = Gather r [1,0] axis=1;
        m = Gemm g f32[3,2] transB=1; s = Slice m [1] [3] [1]; y = Softmax s axis=1";
    let bytes = Model::new(17).inputs("x:f32[n,1,3,3]").nodes(nodes).outputs("y:f32[2,2]").bytes();
    let (handle, x) = (cpu(), random(&[1, 1, 3, 3], 1));
    let run = |bytes: &[u8]| predict(&handle, Program::from_bytes(&handle, bytes, None), &[(&x).into()]);
    run(&bytes).unwrap();
    for len in 0..bytes.len() {
        assert_refused(run(&bytes[..len]), Status::InvalidModel, &[]);
    }
    let (mut rng, mut ran) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        let mut damaged = bytes.clone();
        for _ in 0..rng.usize(1..3) {
            let byte = &mut damaged[rng.usize(..bytes.len())];
            *byte = [*byte ^ (1 << rng.u8(..8)), rng.u8(..4), rng.u8(..)][rng.usize(..3)];
        }
        match run(&damaged) {
            Ok(_) => ran += 1,
            Err(error) => assert_ne!(error.status(), Status::InternalError, "{error}"),
        }
    }
    assert!(ran > 1000, "only {ran} got as far as running");
}

#[test]
fn other_files_are_recognised() {
    let load = |bytes: &[u8]| Program::from_bytes(&cpu(), bytes, None);
    assert_refused(load(b"version https://git-lfs.github.com/spec/v1\n"), Status::InvalidModel, &["Git LFS"]);
    assert_refused(load(b"\x89PNG\r\n"), Status::InvalidModel, &["not an ONNX model"]);
    assert_refused(Program::load(&cpu(), "absent.onnx"), Status::IoError, &["absent.onnx"]);
}

fn run_graph(opset: i64, nodes: &str) -> Result<Vec<Tensor>> {
    Model::new(opset).inputs("x").nodes(nodes).outputs("y").run(&cpu(), &[tensor("[1,2]")])
}

#[test]
fn nodes_may_come_in_any_order_but_must_form_a_graph() {
    assert_close(&run_graph(17, "y = Add a b; b = Mul a a; a = Neg x").unwrap()[0], &tensor("[0,2]"), 0.0, "y");
    for (nodes, part) in [
        ("y = Add x a; a = Neg y", "its own output"),
        ("y = Neg y", "its own output"),
        ("y = Neg x; y = Abs x", "\"y\" is defined twice"),
        ("y = Neg absent", "nothing defines tensor \"absent\""),
        ("z = Neg x", "nothing defines tensor \"y\""),
    ] {
        assert_refused(run_graph(17, nodes), Status::InvalidModel, &[part]);
    }
}

#[test]
fn one_error_lists_all_that_is_unsupported() {
    let mut model = Model::new(6).inputs("x").nodes("a = First x; b = Relu a; y = Second b").outputs("y");
    model.graph().initializer.push(proto::Tensor { name: "words".into(), data_type: 8, ..Default::default() });
    let parts = ["node \"a\" (First)", "node \"y\" (Second)", "opset 6", "\"words\": string"];
    assert_refused(model.run(&cpu(), &[]), Status::NotImplemented, &parts);
}

#[test]
fn weights_listed_as_inputs_are_not_asked_for() {
    let model = Model::new(7).inputs("w x:f16[batch,2]").weight("w", &tensor("f16[2]")).nodes("y = Add x w");
    let program = Program::from_bytes(&cpu(), &model.outputs("y").bytes(), None).unwrap();
    assert_eq!(program.inputs().iter().map(ToString::to_string).collect::<Vec<_>>(), ["f16[batch, 2]"]);
}

fn with_weight(weight: proto::Tensor) -> Model {
    let mut model = Model::new(17).outputs("w");
    model.graph().initializer.push(weight);
    model
}

fn without_data(value: &Tensor) -> proto::Tensor {
    proto::Tensor { raw_data: Default::default(), ..stored("w", value) }
}

#[test]
fn every_type_loads_from_raw_and_from_typed_data() {
    for dtype in DType::ALL {
        let value = tensor("[0,1,-3]").cast(dtype).unwrap();
        let (mut typed, numbers) = (without_data(&value), value.iter_f64());
        match dtype {
            DType::F32 => typed.float_data = vec![0.0, 1.0, -3.0],
            DType::F64 => typed.double_data = vec![0.0, 1.0, -3.0],
            DType::I64 => typed.int64_data = vec![0, 1, -3],
            DType::U32 => typed.uint64_data = vec![0, 1, (u32::MAX - 2).into()],
            DType::U64 => typed.uint64_data = vec![0, 1, u64::MAX - 2],
            DType::F16 => typed.int32_data = vec![0, 0x3c00, 0xc200],
            DType::BF16 => typed.int32_data = vec![0, 0x3f80, 0xc040],
            _ => typed.int32_data = numbers.map(|number| number as i32).collect(),
        }
        for weight in [typed, stored("w", &value)] {
            assert_close(&with_weight(weight).run(&cpu(), &[]).unwrap()[0], &value, 0.0, dtype.name());
        }
    }
}

#[test]
fn data_must_fill_its_shape() {
    for dims in [vec![2], vec![4], vec![-3], vec![1 << 32, 1 << 32]] {
        let model = with_weight(proto::Tensor { dims, ..stored("w", &tensor("f32[3]")) });
        assert_refused(model.run(&cpu(), &[]), Status::InvalidSize, &["weight \"w\""]);
    }
}

#[test]
fn sparse_tensors_load_as_weights_and_as_constants() {
    let run = |indices: &str| {
        let (values, indices) = (tensor("[5.0,6]"), tensor(indices));
        let sparse =
            || proto::SparseTensor { values: stored("w", &values), indices: stored("", &indices), dims: vec![2, 3] };
        let mut model = Model::new(17).nodes("k = Constant sparse_value=0; y = Add w k").outputs("y");
        model.graph().sparse_initializer.push(sparse());
        let attribute = &mut model.graph().node[0].attribute[0];
        (attribute.kind, attribute.sparse_tensor) = (proto::Attribute::SPARSE_TENSOR, Some(sparse().into()));
        model.run(&cpu(), &[])
    };
    for indices in ["[1,5]", "i64[2,2]{0,1,1,2}"] {
        assert_close(&run(indices).unwrap()[0], &tensor("f32[2,3]{0,10,0,0,0,12}"), 0.0, indices);
    }
    for indices in ["[1,6]", "[-1,0]", "[1]", "i64[2,2]{0,3,1,2}"] {
        assert_refused(run(indices), Status::InvalidModel, &["sparse"]);
    }
}

/// An empty `model` folder inside one of its own.
fn model_folder(test: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(test);
    let _ = std::fs::remove_dir_all(&root);
    std::fs::create_dir_all(root.join("model")).unwrap();
    root.join("model")
}

/// Writes a model that multiplies by weights like `value`, kept where `entries` say.
fn write_external(folder: &Path, value: &Tensor, entries: &[(&str, &str)]) -> PathBuf {
    let external_data = entries.iter().map(|&(key, value)| proto::KeyValue { key: key.into(), value: value.into() });
    let data_location = proto::Tensor::EXTERNAL;
    let weight = proto::Tensor { external_data: external_data.collect(), data_location, ..without_data(value) };
    let path = folder.join("model.onnx");
    std::fs::write(&path, with_weight(weight).inputs("x").nodes("y = MatMul x w").outputs("y").bytes()).unwrap();
    path
}

#[test]
fn external_weights_load_at_any_alignment_and_are_not_read_again() {
    let (folder, weights) = (model_folder("external"), tensor("f32[100,100]{1,2}"));
    let path = write_external(&folder, &weights, &[("location", "w.bin"), ("offset", "3"), ("length", "40000")]);
    let bytes = std::fs::read(&path).unwrap();
    for handle in handles() {
        std::fs::write(folder.join("w.bin"), [b"abc", weights.bytes()].concat()).unwrap();
        let programs = [Program::load(&handle, &path), Program::from_bytes(&handle, &bytes, Some(&folder))];
        std::fs::write(folder.join("w.bin"), "").unwrap();
        for program in programs {
            let outputs = predict(&handle, program, &[(&tensor("f32[100]{1}")).into()]).unwrap();
            assert_close(&outputs[0], &weights, 0.0, "w");
            assert_close(&outputs[1], &tensor("f32[100]{100,200}"), 0.0, "y");
        }
    }
    assert_refused(Program::from_bytes(&cpu(), &bytes, None), Status::InvalidValue, &["w.bin", "folder"]);
}

#[test]
fn many_and_large_weights_load_whole_on_any_threads() {
    // Each matrix moves a row on by one place, and marks its last element.
    let shift = |side: usize, mark: usize| {
        let mut values = vec![0.0f32; side * side];
        (0..side)
            .for_each(|row| values[row * side + (row + 1) % side] = if row + 1 == side { mark as f32 } else { 1.0 });
        Tensor::from_slice(&[side, side], &values).unwrap()
    };
    let chain = String::from_iter((0..15).map(|at| format!("t{} = MatMul t{at} w{};", at + 1, at % 14)));
    let nodes = format!("{chain} y = MatMul x large; z = Gather table i");
    let table = random(&[1_400_000], 1);
    let model = Model::new(17).inputs("t0 x i").nodes(&nodes).outputs("t15 y z");
    let model = (0..14).fold(model, |model, at| model.weight(&format!("w{at}"), &shift(600, at + 2)));
    let path = model_folder("large").join("model.onnx");
    std::fs::write(&path, model.weight("large", &shift(1500, 7)).weight("table", &table).bytes()).unwrap();
    let all = Tensor::from_slice(&[1_400_000], &Vec::from_iter(0..1_400_000)).unwrap();
    let inputs = [tensor("f32[600]{1}"), tensor("f32[1500]{1}"), all];
    for threads in [1, 2, 5] {
        let handle = common::open("cpu", threads).unwrap();
        let outputs = predict(&handle, Program::load(&handle, &path), &inputs.each_ref().map(Input::from)).unwrap();
        let marks = (0..600).map(|at| if at < 15 { (14 - at) % 14 + 2 } else { 1 } as f32);
        assert_eq!(outputs[0].values::<f32>().unwrap(), Vec::from_iter(marks));
        assert_eq!(outputs[1].values::<f32>().unwrap(), [&[7.0][..], &[1.0; 1499]].concat());
        assert!(outputs[2].bytes() == table.bytes());
    }
    for precision in [Precision::F32, Precision::F16] {
        let peak = |_| {
            let handle = common::open("cpu", 8).unwrap().with_precision(precision);
            Program::load(&handle, &path).map(|_| handle.memory_usage().peak_bytes).unwrap()
        };
        let peaks = [0; 4].map(peak);
        assert_eq!(peaks, [peaks[0]; 4], "{precision:?}");
    }
}

#[test]
fn external_weights_must_be_whole_and_inside_the_folder() {
    let (folder, weights) = (model_folder("misplaced"), tensor("f32[2,2]"));
    let outside = folder.with_file_name("outside.bin");
    for path in [&outside, &folder.join("w.bin")] {
        std::fs::write(path, weights.bytes()).unwrap();
    }
    let refused = |entries: &[(&str, &str)], status, part| {
        assert_refused(Program::load(&cpu(), write_external(&folder, &weights, entries)), status, &["\"w\"", part]);
    };
    refused(&[], Status::InvalidModel, "no location");
    refused(&[("location", "absent.bin")], Status::IoError, "absent.bin");
    refused(&[("location", "w.bin"), ("offset", "1")], Status::InvalidModel, "truncated");
    refused(&[("location", "w.bin"), ("offset", "-1")], Status::InvalidModel, "offset");
    refused(&[("location", "w.bin"), ("length", "8")], Status::InvalidModel, "length");
    refused(&[("location", "../outside.bin")], Status::InvalidModel, "leaves");
    refused(&[("location", outside.to_str().unwrap())], Status::InvalidModel, "leaves");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.join("link.bin")).unwrap();
        refused(&[("location", "link.bin")], Status::InvalidModel, "leaves");
    }
}
