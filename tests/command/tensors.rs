//! Tensors in each form of file, and which input each one feeds.

use prost::Message;
use serde_json::json;
use tachy::DType;

use crate::common::{stored, tensor};
use crate::{Folder, npy, npy_as, npz, number};

#[test]
fn every_form_of_a_tensor_gives_the_same_values() {
    let folder = Folder::echoing("f32[2,2,2]");
    let half = tensor("bf16[2,2,2]");
    let view = safetensors::tensor::TensorView::new(safetensors::Dtype::BF16, vec![2, 2, 2], half.bytes()).unwrap();
    let forms = [
        ("clean.npy", npy("f32[2,2,2]")),
        ("fortran.npy", npy_as("<f4", "True", "f32[2,2,2]{0,4,2,6,1,5,3,7}")),
        ("big.npy", npy_as(">f4", "False", "f32[2,2,2]")),
        ("all.NPY", npy_as(">f8", "True", "f64[2,2,2]{0,4,2,6,1,5,3,7}")),
        ("whole.npy", npy("i32[2,2,2]")),
        ("lr=0.1.npy", npy("f16[2,2,2]")),
        ("x=1.npy", npy("f64[2,2,2]")),
        ("stored.npz", npz(&[("x", "f32[2,2,2]")], zip::CompressionMethod::Stored)),
        ("compressed.npz", npz(&[("x", "f32[2,2,2]")], zip::CompressionMethod::Deflated)),
        ("x.pb", stored("other", &tensor("f32[2,2,2]")).encode_to_vec()),
        ("x.safetensors", safetensors::serialize([("x", view)], None).unwrap()),
    ];
    let expected = json!([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    for (name, bytes) in forms {
        assert_eq!(folder.run_on(name, &bytes, "")["first"], expected, "{name}");
        assert_eq!(folder.json(&format!("run m.onnx -i x={name}"))["outputs"][0]["first"], expected, "{name}");
        folder.refuses_file(name, &bytes[..bytes.len() - 9], "truncated");
    }
    let fortran = npy_as("<i4", "True", "i32[2,3]{0,3,1,4,2,5}");
    assert_eq!(Folder::echoing("i64[2,3]").run_on("x.npy", fortran, "")["first"], json!([0, 1, 2, 3, 4, 5]));
}

#[test]
fn conversions_that_change_values_are_refused() {
    let cases = [
        ("i32[2]", "i64[2]{1,4294967297}"),
        ("i64[2]", "f32[2]{-0.0,1.5}"),
        ("i64[2]", "f64[2]{1,nan}"),
        ("u8[2]", "i8[2]{1,-1}"),
        ("bool[2]", "i64[2]{1,2}"),
        ("f32[2]", "i32[2]{1,16777217}"),
        ("f64[2]", "i64[2]{1,9007199254740993}"),
        ("f32[2]", "f64[2]{0.1,1e300}"),
    ];
    for (declared, values) in cases {
        Folder::echoing(declared).refuses_file("x.npy", npy(values), "would change element 1");
    }
}

#[test]
fn outputs_of_every_type_can_be_read_back() {
    for dtype in DType::ALL {
        let folder = Folder::echoing(&format!("{dtype}[2]"));
        let saved = folder.run_on("x.npy", npy("u8[2]{1,0}"), "-o out.npz");
        assert_eq!((number(&saved["first"][0]), &saved["type"]), (1.0, &json!(dtype.name())));
        assert_eq!(folder.json("run m.onnx -i x=out.npz")["outputs"][0], saved);
    }
}

#[test]
fn inputs_are_matched_by_name_and_then_by_order() {
    let folder = Folder::with_model("a:f32[1] b:f32[1]", "y = Sub a b", "y");
    let archive = |arrays: &[_]| npz(arrays, zip::CompressionMethod::Stored);
    folder.write("5.npy", npy("f32[1]{5}"));
    folder.write("2.npy", npy("f32[1]{2}"));
    folder.write("b.pb", stored("b", &tensor("f32[1]{2}")).encode_to_vec());
    folder.write("both.npz", archive(&[("b", "f32[1]{2}"), ("a", "f32[1]{5}"), ("c", "f32[1]")]));
    folder.write("a.npz", archive(&[("a", "f32[1]{5}"), ("B", "f32[1]")]));
    for inputs in ["5.npy 2.npy", "b=2.npy -i a=5.npy", "2.npy a=5.npy", "b.pb 5.npy", "both.npz", "2.npy a.npz"] {
        assert_eq!(folder.json(&format!("run m.onnx -i {inputs}"))["outputs"][0]["first"], json!([3.0]), "{inputs}");
    }
    folder.refuses("run m.onnx -i a.npz", "[\"B\"] not used");
    folder.refuses("run m.onnx -i 5.npy", "input \"b\" is missing");
    folder.refuses("run m.onnx -i c=5.npy", "no input \"c\"; the model's inputs are [\"a\", \"b\"]");
    folder.refuses("run m.onnx -i a=5.npy a=2.npy", "given twice");
    folder.refuses("run m.onnx -i 5.npy 2.npy 2.npy", "too many inputs");
    folder.refuses_file("other.npz", archive(&[("arr_0", "f32[1]")]), "none of its names [\"arr_0\"] matches");
}
