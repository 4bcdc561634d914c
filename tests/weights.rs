//! The map of named tensors, on archives written here.

mod common;

use std::collections::HashMap;
use std::sync::Arc;

use common::tensor;
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use tachy::weights::{Weights, from_safetensors, to_safetensors};
use tachy::{DType, Executor, ExecutorOptions, Input, ProgramBuilder, Status, Tensor};

fn archive(tensors: &[(&str, &Tensor)], notes: &[(&str, &str)]) -> Vec<u8> {
    let views = tensors.iter().map(|&(name, values)| {
        (name, TensorView::new(to_safetensors(values.dtype()), values.dims().into(), values.bytes()).unwrap())
    });
    safetensors::serialize(views, Some(HashMap::from_iter(notes.iter().map(|&(key, text)| (key.into(), text.into())))))
        .unwrap()
}

fn with_header(header: &str, data: &[u8]) -> Vec<u8> {
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat()
}

#[track_caller]
fn refused<T>(result: tachy::Result<T>, status: Status, cause: &str) {
    let error = result.err().expect("it must be refused");
    assert!(error.status() == status && error.message().contains(cause), "{error:?}");
}

#[test]
fn every_type_is_read_in_place() {
    let tensors = DType::ALL.map(|dtype| tensor(&format!("{dtype}[2,3]")));
    let bytes = archive(&Vec::from_iter(tensors.iter().map(|values| (values.dtype().name(), values))), &[]);
    let weights = Weights::borrowed(&bytes).unwrap();
    assert!(weights.names().len() == 13 && weights.names().is_sorted());
    for values in &tensors {
        let weight = weights.get(values.dtype().name()).unwrap();
        assert_eq!((weight.dtype, weight.dims, weight.bytes()), (values.dtype(), values.dims(), values.bytes()));
        assert!(bytes.as_ptr_range().contains(&weight.bytes().as_ptr()));
        assert_eq!(to_safetensors(weight.dtype).to_string().to_lowercase(), weight.dtype.name());
    }
    refused(from_safetensors(Dtype::F8_E4M3), Status::NotImplemented, "F8_E4M3");
}

#[test]
fn a_layout_comes_from_the_metadata_if_it_fits() {
    let (filter, scalar, empty) = (tensor("f32[2,3,1,1]"), tensor("1.5"), tensor("f32[0,4]"));
    let tensors =
        [("stated", &filter), ("short", &filter), ("silent", &filter), ("scalar", &scalar), ("empty", &empty)];
    let bytes = archive(&tensors, &[("stated.layout", "oihw"), ("short.layout", "oi")]);
    let weights = Weights::borrowed(&bytes).unwrap();
    assert_eq!(tensors.map(|(name, _)| weights.get(name).unwrap().layout), ["oihw", "xxxx", "xxxx", "", "xx"]);
}

#[test]
fn a_tensor_that_is_not_supported_spoils_no_other() {
    let header = r#"{"small":{"dtype":"F8_E5M2","shape":[1],"data_offsets":[0,1]},
        "deep":{"dtype":"U8","shape":[1,1,1,1,1,1,1,1,1],"data_offsets":[1,2]},
        "fine":{"dtype":"F32","shape":[1],"data_offsets":[2,6]}}"#;
    let weights = Weights::shared(with_header(header, &[&[0, 0], &2.5f32.to_le_bytes()[..]].concat())).unwrap();
    assert_eq!(weights.get("fine").unwrap().to_tensor().unwrap().values::<f32>().unwrap(), [2.5]);
    refused(weights.get("small"), Status::NotImplemented, "weight \"small\": element type F8_E5M2");
    refused(weights.get("deep"), Status::InvalidSize, "9 axes");
    refused(
        weights.get("absent"),
        Status::InvalidValue,
        "no weight \"absent\" among the 3, which start with [\"deep\"",
    );
}

#[test]
fn damaged_archives_are_refused() {
    let bytes = archive(&[("w", &tensor("f32[2,3]"))], &[]);
    for len in 0..bytes.len() {
        refused(Weights::borrowed(&bytes[..len]), Status::InvalidModel, "truncated or not a safetensors file");
    }
    for (shape, offsets) in
        [("[2]", "[0,4]"), ("[1]", "[4,8]"), ("[4611686018427387904,4]", "[0,4]"), ("[-1]", "[0,4]")]
    {
        let header = format!(r#"{{"w":{{"dtype":"F32","shape":{shape},"data_offsets":{offsets}}}}}"#);
        refused(Weights::borrowed(&with_header(&header, &[0; 4])), Status::InvalidModel, "not a safetensors file");
    }
    refused(Weights::borrowed(b"version https://git-lfs.github.com/spec/v1"), Status::InvalidModel, "git lfs pull");
}

#[test]
fn a_file_may_change_once_it_is_read() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    let (path, values) = (folder.join(format!("{}.safetensors", std::process::id())), tensor("f32[2,3]"));
    std::fs::write(&path, archive(&[("w", &values)], &[])).unwrap();
    let weights = Weights::load(&path).unwrap();
    std::fs::write(&path, "").unwrap();
    assert_eq!(weights.get("w").unwrap().bytes(), values.bytes());
    refused(Weights::load(&path), Status::InvalidModel, ".safetensors\": truncated");
    std::fs::remove_file(&path).unwrap();
    refused(Weights::load(&path), Status::IoError, "cannot read the file");
    refused(Weights::load(folder), Status::IoError, "not a regular file");
}

#[test]
fn a_builder_shares_the_buffer_and_a_program_does_not() {
    // Too large for the reference to pack, and not aligned.
    let (matrix, bias) = (common::random(&[100, 70], 1), common::random(&[70], 2));
    let header = r#"{"odd":{"dtype":"U8","shape":[1],"data_offsets":[0,1]},
        "w":{"dtype":"F32","shape":[100,70],"data_offsets":[1,28001]},
        "b":{"dtype":"F32","shape":[70],"data_offsets":[28001,28281]}}"#;
    let buffer: Arc<[u8]> =
        with_header(&format!("{header:256}"), &[&[0], matrix.bytes(), bias.bytes()].concat()).into();
    let (weights, mut builder) = (Weights::shared(buffer.clone()).unwrap(), ProgramBuilder::new(21).unwrap());
    builder.input("x", DType::F32, &[1, 100].map(tachy::Dim::Fixed)).unwrap();
    ["w", "b"].into_iter().for_each(|name| builder.weight(name, weights.get(name).unwrap()).unwrap());
    builder.node("Gemm", &["x", "w", "b"], &["y"], &[]).and_then(|()| builder.output("y")).unwrap();
    drop(weights);
    assert_eq!(Arc::strong_count(&buffer), 2);
    let program = builder.build(&common::cpu()).unwrap();
    drop(builder);
    assert_eq!(Arc::strong_count(&buffer), 1);

    let mut x = [0.0f32; 100];
    x[3] = 1.0;
    let row = &matrix.values::<f32>().unwrap()[3 * 70..][..70];
    let expected = Vec::from_iter(row.iter().zip(bias.values::<f32>().unwrap()).map(|(w, b)| w + b));
    for handle in common::handles() {
        let mut executor = Executor::new(&handle, &program, &ExecutorOptions::default()).unwrap();
        assert_eq!(
            executor.predict(&[Input::new(&[1, 100], &x)]).unwrap().outputs[0].values::<f32>().unwrap(),
            expected
        );
    }
}
