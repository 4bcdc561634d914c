//! A model's own functions, and the one error that lists all that is unsupported.

use tachy::Status::{InvalidModel, InvalidSize, NotImplemented};
use tachy::{Handle, HandleOptions, Program, Resources, TensorFate};

use crate::common::{cpu, proto};
use crate::{assert_fails, check, function, plan, refuse, with};

fn import(domain: &str, version: i64) -> Vec<proto::Opset> {
    vec![proto::Opset { domain: domain.into(), version }]
}

#[test]
fn attributes_are_passed_on_or_take_their_defaults() {
    let functions = [
        function("Outer", "x -> y | y = own.Leaky x slope=$outer"),
        function("Leaky slope=0.5", "x -> y | y = LeakyRelu t alpha=$slope; t = Neg x"),
        function("Leaky:bare", "x -> y | y = LeakyRelu x alpha=$slope"),
    ];
    let model = with("x -> a b c | a = own.Outer x outer=0.25; b = own.Outer x; c = own.Leaky:bare x", functions);
    check(&model, &[("[4.0,-100]", "[-1.0,100] [-2.0,100] [4.0,-1]")]);
    assert_eq!(plan(&model, &cpu(), "[1.0]").tensors["a/y/t"], TensorFate::Fused(0));
}

#[test]
fn inputs_and_outputs_may_be_left_out_passed_through_or_repeated() {
    let clip = function("F", "x low high -> y x y z | y = Clip x low high; z = Neg y");
    let model = with("x -> a b c d | a b c = own.F x _ 1.0; _ _ _ d = own.F x 0.0", [clip]);
    check(&model, &[("[-2.0,2]", "[-2.0,1] [-2.0,2] [-2.0,1] [0.0,-2]")]);
}

#[test]
fn a_function_has_its_own_opset_and_may_hold_or_be_given_a_subgraph() {
    let old = proto::Function { opset_import: import("", 11), ..function("Old", "x -> y | y = Unsqueeze x axes=[0]") };
    let choose =
        function("Choose", "c x -> y | y = If c then_branch=$given else_branch=(-> t | t = Elu x alpha=$alpha)");
    let text = "c x -> y | k = Neg x; y = own.Choose c k alpha=2.0 given=(-> t | t = own.Old x)";
    check(&with(text, [old, choose]), &[("bool[]{1} [1e9]", "f32[1,1]{1e9}"), ("bool[]{0} [1e9]", "[-2.0]")]);
}

#[test]
fn calls_share_their_weights() {
    let layer = || [function("Layer", "x -> y | y = MatMul x f32[64,64]")];
    let bytes = |text| Program::from_bytes(&cpu(), &with(text, layer()).bytes(), None).unwrap().weight_bytes();
    assert_eq!(bytes("x -> y | a = own.Layer x; b = own.Layer a; y = own.Layer b"), 64 * 64 * 4);
}

#[test]
fn faulty_functions_are_refused() {
    let refused = |bodies: &[(&str, &str)], part: &str| {
        let model = with("x -> y | y = own.F x", bodies.iter().map(|(head, text)| function(head, text)));
        refuse(&model, "", InvalidModel, &[part]);
    };
    refused(
        &[("F", "x -> y | y = own.G x"), ("G", "x -> y | y = own.F x")],
        "node \"y\" (own.F): function \"F\" calls itself",
    );
    refused(&[("F", "a -> y | y = Neg x")], "nothing defines tensor \"x\"");
    refused(&[("F", "x -> y | z = Neg x")], "nothing defines tensor \"y\"");
    refused(&[("F", "-> y | y = Neg 1")], "has only 0 inputs");
    refused(&[("F", "x -> y | y = Neg t; t = Neg y")], "its own output");
    refused(&[("F", "x -> x |"), ("F", "x -> x |")], "function \"F\" is defined twice");
}

#[test]
fn expansion_is_bounded() {
    let resources = Resources { memory_cap_bytes: Some(usize::MAX), ..Resources::default() };
    let options = HandleOptions { device: Some("cpu".into()), threads: Some(1) };
    let (usual, without_allowance) = (cpu(), Handle::with_resources(&options, &resources).unwrap());
    let tower = |handle: &Handle, height: usize, body: &str| {
        let level = |level: usize| function(&format!("F{level}"), &body.replace('#', &format!("own.F{}", level - 1)));
        let functions = (1..=height).map(level).chain([function("F0", "x -> y | y = Neg x")]);
        Program::from_bytes(handle, &with(&format!("x -> y | y = own.F{height} x"), functions).bytes(), None)
    };
    tower(&usual, 29, "x -> y | y = # x").unwrap();
    assert_fails(tower(&usual, 30, "x -> y | y = # x"), InvalidSize, &["limit of 30"]);
    assert_fails(tower(&usual, 29, "x -> y | t = # x; y = # t"), InvalidSize, &["bytes of planning"]);
    assert_fails(tower(&without_allowance, 29, "x -> y | t = # x; y = # t"), InvalidSize, &["limit of 500000"]);
}

#[test]
fn one_error_lists_what_is_unsupported_at_every_depth() {
    let text = "x -> y | a = If x then_branch=(-> t | t = Hidden x) else_branch=(-> u | u = StringConcat x x);
        b = own.F a; c = ai.onnx.ml.ZipMap b; d = ai.onnx.preview.training.Adam c; e = tachy.Standardize d;
        y = other.Search e decoder=(-> v | v = Deep x)";
    let old = proto::Function { opset_import: import("", 6), ..function("F", "x -> y | y = Relu x") };
    let mut model = with(text, [old]);
    model.0.opset_import.extend(import("ai.onnx.ml", 3).into_iter().chain(import("tachy", 2)));
    let lines = [
        "node \"t\" (Hidden), opset 21: this operator is not supported",
        "node \"u\" (StringConcat), opset 21: operators on strings",
        "node \"b/y\" (Relu), opset 6: opsets 7 to",
        "node \"c\" (ai.onnx.ml.ZipMap), opset 3: the domain ai.onnx.ml",
        "node \"d\" (ai.onnx.preview.training.Adam): training",
        "node \"e\" (Standardize), opset 2: only version 1",
        "node \"y\" (other.Search): this operator",
        "node \"v\" (Deep)",
    ];
    refuse(&model, "", NotImplemented, &lines);
}
