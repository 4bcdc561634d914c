//! What the planner makes of a graph, and that it never changes the results.

mod common;

use common::{Model, assert_close, cpu, handles, random, tensor};
use tachy::{ExecutorOptions, Handle, Input, PlanReport, Status, Tensor, TensorFate};

const PLAIN: ExecutorOptions =
    ExecutorOptions { max_plans: 1, optimize: false, band_bytes: None, state: Vec::new(), device_results: false };

fn model(nodes: &str, outputs: &str) -> Model {
    Model::new(17).inputs("x").nodes(nodes).outputs(outputs)
}

fn plan_with(model: &Model, dims: &[usize], options: &ExecutorOptions) -> PlanReport {
    model.executor(&cpu(), options).unwrap().plan(&[Input::new::<f32>(dims, &[])]).unwrap()
}

fn plan(model: &Model, dims: &[usize]) -> PlanReport {
    plan_with(model, dims, &ExecutorOptions::default())
}

/// Each step's kernel and operations, such as `gemm+add,gelu map`.
fn steps(plan: &PlanReport) -> String {
    let brief = |kernel: &str| {
        let operations = kernel.split_once(" + ").map_or(String::new(), |(_, operations)| format!("+{operations}"));
        format!("{}{operations}", kernel.split(' ').next().unwrap())
    };
    plan.steps.iter().map(|step| brief(&step.kernel)).collect::<Vec<_>>().join(" ")
}

/// Every device must give what the CPU gives for `oracle` with the optimiser off.
fn assert_same_results(handles: &[Handle], model: &Model, oracle: &Model, x: &Tensor, subject: &str) {
    let expected = oracle.executor(&cpu(), &PLAIN).expect(subject).predict(&[x.into()]).expect(subject).outputs;
    for handle in handles {
        let outputs = model.run(handle, std::slice::from_ref(x)).expect(subject);
        for (got, want) in outputs.iter().zip(&expected) {
            assert_close(got, want, 1e-3, &format!("on {}: {subject}", handle.device().name));
        }
    }
}

/// Checks the steps that compute `y`, and their results against a graph that cannot be rewritten.
#[track_caller]
fn check(nodes: &str, dims: &[usize], expected: &str) -> PlanReport {
    let names = nodes.split(';').map(|node| node.split(" = ").next().unwrap().trim());
    let every_tensor = names.rev().collect::<Vec<_>>().join(" ");
    let planned = plan(&model(nodes, "y"), dims);
    assert_eq!(steps(&planned), expected, "{nodes}");
    assert_same_results(&handles(), &model(nodes, "y"), &model(nodes, &every_tensor), &random(dims, 1), nodes);
    planned
}

#[test]
fn constants_and_shapes_are_folded() {
    let nodes = "k = Add [1.0,2] 3.0; s = Shape x; n = Gather s [0]; t = Concat n [-1,2] axis=0; r = Reshape x t;
        unused = Exp x; y = Mul r k";
    let plan = check(nodes, &[3, 4], "map+mul");
    for name in ["k", "s", "n", "t", "unused"] {
        assert_eq!(plan.tensors[name], TensorFate::Folded, "{name}");
    }
    assert_eq!(plan.tensors["r"], TensorFate::Input(vec![3, 2, 2]));
    assert_eq!(plan.tensors["y"], TensorFate::Stored(0, vec![3, 2, 2]));
}

const NORM: &str = "BatchNormalization c [2.0,3] [1.0,-1] [0.5,0] [4.0,1]";

#[test]
fn a_batch_norm_is_folded_into_its_convolution() {
    for bias in ["", "[1.0,2]"] {
        let nodes = format!("c = Conv x f32[2,1,2,2] {bias}; y = {NORM}");
        let plan = check(&nodes, &[1, 1, 3, 3], "conv+add");
        assert_eq!(plan.steps[0].nodes, ["c", "y"]);
        assert_eq!(plan.tensors["c"], TensorFate::Fused(0));
    }
    check(&format!("c = Conv x f32[2,1,2,2]; n = {NORM}; y = Sub n c"), &[1, 1, 3, 3], "conv+mul,add,sub");
}

#[test]
fn bias_residual_and_clamp_are_epilogues() {
    let nodes = "m = MatMul x f32[3,3]; b = Add m f32[3]; r = Add b x; y = Clip r 0.0 6.0";
    let plan = check(nodes, &[2, 5, 3], "gemm+add,add,max,min");
    assert_eq!(plan.steps[0].nodes, ["m", "b", "r", "y"]);
    assert!(["m", "b", "r"].iter().all(|&name| plan.tensors[name] == TensorFate::Fused(0)));
    assert_eq!(steps(&plan_with(&model(nodes, "y"), &[2, 5, 3], &PLAIN)), "gemm map+add map+add map+max map+min");
    // Fusing these would repeat the product, or leave part of it out.
    check("m = MatMul x f32[3,1]; y = Add m x", &[2, 3], "gemm map+add");
    check("m = MatMul x f32[3,2]; t = Transpose m; y = Add m t", &[2, 3], "gemm map+add");
}

#[test]
fn convolutions_need_no_copies_between_them() {
    let nodes = "a = Conv x f32[4,3,3,3]{0.1,-0.2} f32[4]; b = Relu a; p = MaxPool b kernel_shape=[2,2];
        d = Conv p f32[4,1,3,3]{0.3,-0.1} group=4 pads=[1,1,1,1]; e = Conv d f32[4,4,1,1]{1,-1,2}; r = Add e p;
        f = Conv r f32[2,4,2,2]{0.1}; y = GlobalAveragePool f";
    check(nodes, &[2, 3, 7, 6], "map conv+add,max pool depthwise gemm+add conv reduce");
}

#[test]
fn a_decomposed_layer_norm_is_recognised() {
    let nodes = "m = ReduceMean x axes=[-1]; c = Sub x m; p = Pow c 2.0; v = ReduceMean p axes=[-1]; e = Add v 0.1;
        s = Sqrt e; n = Div c s; g = Mul n f32[4]; y = Add g f32[4]";
    let planned = check(nodes, &[4, 4], "normalize+mul,add");
    assert_eq!((planned.steps[0].nodes.len(), &planned.tensors["v"]), (9, &TensorFate::Fused(0)));
    check(&nodes.replace("Pow c 2.0", "Mul c c").replace("v 0.1", "0.1 v"), &[4, 4], "normalize+mul,add");
    let near_misses = [
        ("c 2.0", "c 4.0"),
        ("Sub x m", "Sub m x"),
        ("Div c", "Div x"),
        ("p axes=[-1]", "p axes=[0]"),
        ("axes=[-1]", "axes=[-1] keepdims=0"),
        ("v 0.1", "v [0.1,0.2,0.3,0.4]"),
        ("g f32[4]", "g m"),
    ];
    for (from, to) in near_misses {
        assert!(steps(&plan(&model(&nodes.replace(from, to), "y"), &[4, 4])).contains("reduce"), "{to}");
    }
}

#[test]
fn a_decomposed_rms_norm_is_recognised() {
    for quotient in ["n = Div x s", "r = Reciprocal s; n = Mul x r", "r = Div 1.0 s; n = Mul r x"] {
        let nodes = format!(
            "p = Pow x 2.0; v = ReduceMean p axes=[-1]; e = Add v 0.1; s = Sqrt e; {quotient}; y = Mul n f32[4]"
        );
        check(&nodes, &[4, 4], "normalize+mul");
        for (from, to) in [("p = Pow x", "z = Neg x; p = Pow z"), ("[-1]", "[0]"), ("n f32[4]", "n s")] {
            let missed = nodes.replace(from, to);
            assert!(steps(&plan(&model(&missed, "y"), &[4, 4])).contains("reduce"), "{missed}");
        }
    }
}

#[test]
fn each_spelling_of_gelu_is_recognised() {
    for scaled in ["Div m 1.4142135", "Mul m 0.70710677"] {
        for product in ["h = Mul m g; y = Mul h 0.5", "h = Mul 0.5 m; y = Mul h g", "h = Mul g 0.5; y = Mul m h"] {
            let nodes = format!("m = MatMul x f32[2,2]; s = {scaled}; e = Erf s; g = Add e 1.0; {product}");
            check(&nodes, &[4, 2], "gemm+gelu");
            for (from, to) in [("0.5", "0.51"), ("1.0", "1.1"), ("Erf s", "Erf m"), (scaled, &scaled.replace('m', "x"))]
            {
                let missed = nodes.replace(from, to);
                assert!(steps(&plan(&model(&missed, "y"), &[4, 2])).contains("erf"), "{missed}");
            }
        }
    }
}

#[test]
fn each_spelling_of_gelu_with_tanh_becomes_a_sigmoid() {
    for inner in [
        "c = Pow m 3.0; k = Mul c 0.044715; a = Add m k; u = Mul a 0.7978846",
        "q = Mul m m; c = Mul m q; k = Mul 0.044715 c; a = Add m k; u = Mul 0.7978846 a",
        "l = Mul m 0.7978846; k = Mul m 0.044715; q = Mul k m; a = Add q 1.0; u = Mul l a",
    ] {
        let nodes = format!("m = MatMul x f32[2,2]; h = Mul m 0.5; {inner}; t = Tanh u; g = Add t 1.0; y = Mul h g");
        check(&nodes, &[4, 2], "gemm+mul,mul,add,mul,sigmoid,mul");
        for (from, to) in [("0.5", "0.51"), ("0.7978846", "m"), ("Add t 1.0", "Add t 1.5")] {
            let missed = nodes.replace(from, to);
            assert!(steps(&plan(&model(&missed, "y"), &[4, 2])).contains("tanh"), "{missed}");
        }
    }
}

#[test]
fn a_batch_of_one_does_not_hide_gelu() {
    let nodes = "m = MatMul x f32[2,2]; b = Add f32[2] m; s = Div b 1.4142135; e = Erf s; g = Add e 1.0; h = Mul b g";
    check(&format!("{nodes}; y = Mul h 0.5"), &[1, 4, 2], "gemm+add,gelu");
}

#[test]
fn gated_activations_join_the_epilogue() {
    for (tail, steps) in [
        ("s = Sigmoid m; y = Mul m s", "sigmoid,mul"),
        ("s = Sigmoid m; p = Mul s m; y = Add p s", "sigmoid,mul,add"),
        ("s = Sigmoid m; y = Add m s", "sigmoid,add"),
        ("y = HardSwish m", "mul,add,max,min,mul"),
        ("s = HardSigmoid m; p = Mul m s; y = Mul p 3.0", "mul,add,max,min,mul,mul"),
        ("a = Mul m 0.5; b = Add a 1.0; r = Relu b; s = Min r 2.0; y = Mul m s", "mul,add,max,min,mul"),
    ] {
        check(&format!("m = MatMul x f32[30,70]; {tail}"), &[13, 30], &format!("gemm+{steps}"));
    }
}

fn chain(length: usize, node: impl Fn(usize) -> String) -> Model {
    let nodes: String = (0..length).map(|index| format!("t{} = {};", index + 1, node(index))).collect();
    Model::new(17).inputs("t0").nodes(&nodes).outputs(&format!("t{length}"))
}

#[test]
fn the_arena_is_reused() {
    let bytes = |length, options| {
        plan_with(&chain(length, |index| format!("Softmax t{index}")), &[64, 64], options).working_bytes
    };
    // One node needs only the kernel's scratch space.
    let (reusing, tensor_bytes) = (ExecutorOptions::default(), 64 * 64 * 4);
    assert_eq!(bytes(20, &reusing) - bytes(1, &reusing), 2 * tensor_bytes);
    assert_eq!(bytes(20, &PLAIN) - bytes(1, &PLAIN), 19 * tensor_bytes);
}

#[test]
fn a_long_chain_plans_and_runs() {
    let model = chain(20_000, |index| format!("Add t{index} 1.0"));
    for handle in handles() {
        let outputs = model.run(&handle, &[tensor("[0.0,5]")]).unwrap();
        assert_close(&outputs[0], &tensor("[20000.0,20005]"), 0.0, &handle.device().name);
    }
}

#[test]
fn inputs_whose_values_decide_shapes_get_their_own_plans() {
    let model = model("n = Add size [0,0]; y = Reshape x n", "y").inputs("size");
    for (handle, max_plans) in handles().iter().flat_map(|handle| [(handle, 1), (handle, 16)]) {
        let mut executor = model.executor(handle, &ExecutorOptions { max_plans, ..Default::default() }).unwrap();
        let mut predict = |size| executor.predict(&[(&tensor("f32[6]")).into(), (&tensor(size)).into()]);
        for size in ["[2,3]", "[3,2]", "[2,3]"] {
            assert_close(&predict(size).unwrap().outputs[0], &tensor(&format!("f32{size}")), 0.0, size);
            assert_eq!(predict("[4,4]").unwrap_err().status(), Status::InvalidSize);
        }
    }
}

#[test]
fn an_input_that_only_lends_its_type_to_a_shape_needs_no_values() {
    check("n = Size x; end = CastLike n x; r = Range 0.0 end 1.0; y = Add x r", &[4], "map+add");
}

#[test]
fn any_tensor_can_be_an_output() {
    let nodes = "a = Neg x; b = Abs a; t = Transpose a; same = Identity b; k = Constant value_ints=[7]";
    let model = model(nodes, "b a b same t x k w").weight("w", &tensor("0.5"));
    let (values, negated) = ("f32[2,2]", "f32[2,2]{0,-1,-2,-3}");
    let expected = [values, negated, values, values, "f32[2,2]{0,-2,-1,-3}", values, "[7]", "0.5"];
    for handle in handles() {
        let outputs = model.run(&handle, &[tensor(values)]).unwrap();
        assert_eq!(outputs.len(), expected.len());
        outputs.iter().zip(expected).for_each(|(got, want)| assert_close(got, &tensor(want), 0.0, want));
    }
}
