//! Attention as exporters spell it.

use tachy::{ExecutorOptions, PlanReport, TensorFate};

use super::Network;
use crate::common::{open, tensor};

const HEADS: &str = "q:2x4x10x8 k:2x4x13x8 v:2x4x13x6";
const SCORES: &str = "t = Transpose k perm=[0,1,3,2]; s = MatMul q t";
const MEAN: &str = "p = Softmax z; y = MatMul p v";

/// Checks the kernels that compute `outputs`, and their results against the same graph unfused.
#[track_caller]
fn check(inputs: &str, nodes: &str, outputs: &str, kernels: &str) -> PlanReport {
    let network = Network::new(inputs, nodes, outputs);
    let mut executor = network.model.executor(&crate::cpu(), &ExecutorOptions::default()).unwrap();
    let plan = executor.plan(&network.inputs()).unwrap();
    let found = Vec::from_iter(plan.steps.iter().map(|step| step.kernel.split(' ').next().unwrap()));
    assert_eq!(found.join(" "), kernels, "{nodes}");
    network.assert_gives(&network.plain_outputs(), if inputs.contains("f16") { 5e-3 } else { 1e-5 }, nodes);
    plan
}

#[test]
fn scales_and_masks_become_one_kernel() {
    let inputs = format!("{HEADS} pad:2x1x1x13 bias:4x10x13 keep=bool[10,13]{{1,1,0}} gain:4x1x1");
    for between in [
        "a = Div s 2.5; z = Add a pad",
        "a = Mul 0.3 s; b = Add bias a; z = Add b pad",
        "a = Where keep s -1e9; z = Add a pad",
        "a = Mul s gain; b = Where keep -inf a; z = Max b -3.0",
        "a = Div s 0.5; b = Tanh a; c = Mul b 0.5; d = Identity c; z = Add d bias",
    ] {
        check(&inputs, &format!("{SCORES}; {between}; {MEAN}"), "y", "attention");
    }
}

#[test]
fn heads_are_read_and_written_where_they_lie() {
    let nodes = "r = Reshape x [2,10,3,4,8]; h = Transpose r perm=[2,0,3,1,4]; q3 k3 v3 = Split h axis=0;
        q = Reshape q3 [8,10,8]; k = Reshape k3 [8,10,8]; v = Reshape v3 [8,10,8];
        a = Mul q 0.6; t = Transpose k perm=[0,2,1]; b = Mul t 0.6; z = MatMul a b;
        p = Softmax z; d = Dropout p; o = MatMul d v;
        u = Reshape o [2,4,10,8]; w = Transpose u perm=[0,2,1,3]; y = Reshape w [2,10,32]";
    check("x:2x10x96", nodes, "y", "attention");
}

#[test]
fn a_mask_for_each_window_splits_the_batch() {
    let between = "a = Add s bias; b = Reshape a [2,3,4,10,13]; c = Add b mask; z = Reshape c [6,4,10,13]";
    let inputs = "q:6x4x10x8 k:6x4x13x8 v:6x4x13x6 bias:4x10x13 mask:3x1x10x13";
    check(inputs, &format!("{SCORES}; {between}; {MEAN}"), "y", "attention");
}

#[test]
fn repeated_keys_are_not_copied() {
    let repeat = |from: &str, to: &str| {
        format!("{to}1 = Unsqueeze {from} [2]; {to}2 = Expand {to}1 [1,1,3,1,1]; {to} = Reshape {to}2 [2,6,-1,8]")
    };
    let nodes = format!("{}; {}; {SCORES}; z = Add s mask; {MEAN}", repeat("keys", "k"), repeat("values", "v"));
    for (queries, keys) in [(1, 1), (1, 40), (12, 40)] {
        let inputs = format!("q:2x6x{queries}x8 keys:2x2x{keys}x8 values:2x2x{keys}x8 mask:2x1x{queries}x{keys}");
        check(&inputs, &nodes, "y", "attention");
    }
}

#[test]
fn half_precision_is_read_without_a_cast() {
    let values = "{0.3,-0.7,0.1,0.9,-0.2,0.5,-0.4}";
    let inputs = ["q=f16[2,10,8]", "k=f16[2,8,12]", "v=f16[2,12,4]", "mask=f16[12]", ""].join(&format!("{values} "));
    let nodes =
        "a = Mul k f16[]{0.5}; s = MatMul q a; b = Add s mask; z = Cast b to=1; p = Softmax z; c = Cast p to=10;
        y = MatMul c v";
    check(&inputs, nodes, "y", "attention");
}

#[test]
fn a_query_that_sees_nothing_gives_nan_unless_it_is_guarded() {
    let inputs = "q=f32[1,2,1]{1} t=f32[1,1,2]{1} v=f32[1,2,1]{2,4} mask=f32[2,2]{-inf,-inf,0,0} none=bool[2,1]{1,0}";
    for (guard, first) in
        [("g = Identity p", "nan"), ("n = IsNaN p; g = Where n 0.0 p", "0"), ("g = Where none 0.0 p", "0")]
    {
        let nodes = format!("s = MatMul q t; z = Add s mask; p = Softmax z; {guard}; y = MatMul g v");
        check(inputs, &nodes, "y", "attention");
        Network::new(inputs, &nodes, "y").assert_gives(&[tensor(&format!("f32[1,2,1]{{{first},3}}"))], 1e-6, guard);
    }
}

#[test]
fn what_else_is_read_stays_stored() {
    let nodes = format!("{SCORES}; z = Mul s 0.3; {MEAN}");
    check(HEADS, &nodes, "y p", "gemm normalize gemm");
    check(HEADS, &nodes, "y z", "gemm normalize gemm");
    check(HEADS, &format!("{nodes}; w = Neg s"), "y w", "gemm map normalize gemm map");
    let scaled = format!("q2 = Mul q 0.3; t = Transpose k perm=[0,1,3,2]; z = MatMul q2 t; {MEAN}");
    check(HEADS, &scaled, "y q2", "map attention");
}

#[test]
fn look_alikes_are_left_alone() {
    let square = "q:2x7x7 k:2x7x7 v:2x7x7";
    for (between, kernels) in [
        ("p = Softmax s axis=1", "gemm normalize gemm"),
        ("z = Transpose s perm=[0,2,1]; p = Softmax z", "gemm normalize gemm"),
        ("z = Softmax s; p = Transpose z perm=[0,2,1]", "gemm normalize gemm"),
        ("z = Softmax s; p = Mul z k", "gemm normalize gemm"),
        ("z = Mul s s; p = Softmax z", "gemm normalize gemm"),
        ("p = LogSoftmax s", "gemm normalize gemm"),
    ] {
        check(square, &format!("s = MatMul q k; {between}; y = MatMul p v"), "y", kernels);
    }
}

#[test]
fn names_survive() {
    let plan = check(HEADS, &format!("{SCORES}; z = Mul s 0.3; {MEAN}"), "y", "attention");
    assert_eq!(plan.steps[0].nodes, ["s", "z", "p", "y"]);
    for name in ["s", "z", "p"] {
        assert_eq!(plan.tensors[name], TensorFate::Fused(0), "{name}");
    }
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    for inputs in ["q:1x4x1x24 k:1x1x300x24 v:1x1x300x24", "q:1x2x150x24 k:1x1x300x24 v:1x1x300x24"] {
        let network = Network::new(inputs, "y = Attention q k v right_window_size=120", "y");
        let [one, five] = [1, 5].map(|threads| network.model.run(&open("cpu", threads).unwrap(), &network.inputs));
        assert_eq!(one.unwrap()[0].bytes(), five.unwrap()[0].bytes(), "{inputs}");
    }
}
