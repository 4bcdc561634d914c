//! Quantised operators, what the planner makes of QDQ graphs, and weights that stay narrow.

mod common;

use common::{Model, assert_close, cpu, handles, random, tensor};
use tachy::{CheckOptions, Repro, check_model};
use tachy::{DType, DeviceKind, ExecutorOptions, Input, PlanReport, Precision, Program, Tensor, TensorFate};

/// An operator whose name starts with a dot is of the domain com.microsoft.
fn model(nodes: &str) -> Model {
    let mut model = Model::new(25).inputs("x").nodes(nodes).outputs("y");
    model.0.opset_import.push(common::proto::Opset { domain: "com.microsoft".into(), version: 1 });
    for node in model.graph().node.iter_mut().filter(|node| node.op_type.starts_with('.')) {
        (node.domain, node.op_type) = ("com.microsoft".into(), node.op_type[1..].into());
    }
    model
}

fn bytes(dtype: DType, dims: &[usize], seed: u64) -> Tensor {
    let mut rng = fastrand::Rng::with_seed(seed);
    Tensor::from_bytes(
        dtype,
        dims,
        &Vec::from_iter((0..dims.iter().product::<usize>() * dtype.size()).map(|_| rng.u8(..))),
    )
    .unwrap()
}

/// Each line has the input, the nodes and the result.
const OPERATORS: &str = "
    f32[7]{0,1,3,5,-999,inf,nan} | y = QuantizeLinear x 2.0 u8[]{1} | u8[7]{1,1,3,3,0,255,0}
    f32[2,2]{4,4,-1e9,1e9} | y = QuantizeLinear x [2.0,1] i16[2]{1,-1} | i16[2,2]{3,3,-32768,32767}
    f32[1,3]{8} | y = QuantizeLinear x f32[1,2]{2,4} block_size=2 output_dtype=3 | i8[1,3]{4,4,2}
    f32[2]{1e5,-3e9} | y = .QuantizeLinear x 1.0 i32[]{1} | i32[2]{100001,-2147483648}
    u8[2,2]{0,255} | y = DequantizeLinear x f16[2]{0.5,2} u8[2]{255,0} axis=0 | f16[2,2]{-127.5,0,0,510}
    i32[2]{-70000,3} | y = DequantizeLinear x 0.5 | f32[2]{-35000,1.5}
    f32[3]{-1,0,2.984375} | y s z = DynamicQuantizeLinear x | u8[3]{0,64,255}
    f32[2]{0} | q y z = DynamicQuantizeLinear x | f32[]{1}
    u8[1,600]{255} | y = MatMulInteger x i8[600,2]{-128,127} | i32[1,2]{-19584000,19431000}
    u8[2,2]{1,2,3,4} | y = MatMulInteger x u8[2,2]{5,6,7,8} u8[2]{1,4} u8[2]{5,0} | i32[2,2]{2,8,0,-6}
    i8[2]{3,-1} | y = MatMulInteger x x | i32[]{10}
    u8[1,1,3]{2,3,4} | y = ConvInteger x i8[1,1,2]{1,10} u8[]{1} pads=[1,1] | i32[1,1,4]{10,21,32,3}
    i8[1,2,2]{1,2,3,4} | y = ConvInteger x u8[4,1,2]{1,2,3} _ u8[4]{0,1,2,3} group=2 | i32[1,4,1]{5,2,4,-10}
    u8[1,1,2]{9,200} | y = QLinearConv x 0.5 u8[]{8} i8[2,1,1]{1,-1} [1.0,4] i8[2]{0} 1.0 u8[]{7} i32[2]{2,0} | u8[1,2,2]{9,104,5,0}
    i8[1,2]{3,4} | y = QLinearMatMul x 0.5 i8[]{1} i8[2,1]{1,1} 1.0 i8[]{0} 1.0 i8[]{1} | i8[1,1]{3}
    u8[2,1]{3,4} | y = .QGemm x 0.5 u8[]{0} i8[1,2]{1,2} 1.0 i8[]{0} i32[1]{1} transA=1 transB=1 alpha=2.0 | f32[1,1]{12}
    f32[1,2]{255,51} | y = .DynamicQuantizeMatMul x i8[2,1]{1,-2} 0.5 _ [1.0] | f32[1,1]{77.5}
    u8[1,2]{3,5} | y = .MatMulIntegerToFloat x u8[2,1]{1,4} 0.5 2.0 u8[]{1} u8[]{2} [0.25] | f32[1,1]{6.25}
    f32[1,17]{1,2} | y = .MatMulNBits x u8[1,2,8]{121} f32[1,2]{0.5,4} _ _ [1.0] K=17 N=1 block_size=16 | f32[1,1]{1}
    f16[1,32]{1} | y = .MatMulNBits x u8[1,2,4]{228} f16[2]{1,2} u8[1]{12} K=32 N=1 bits=2 block_size=16 | f16[1,1]{-24}
    [1] | y = .GatherBlockQuantized u8[2,1]{0,249} x f32[2,1]{1,0.5} block_size=16 | f32[1,2]{0.5,3.5}
    u8[2]{10,250} | y = .QLinearAdd x 1.0 u8[]{10} u8[]{3} 4.0 _ 0.5 u8[]{1} | u8[2]{25,255}
    i8[2]{-3,5} | y = .QLinearMul x 1.0 i8[]{0} x 2.0 i8[]{1} 2.0 i8[]{0} | i8[2]{12,20}
    u8[1,2,1,2]{1,10,3,20} | y = .QLinearGlobalAveragePool x 1.0 u8[]{0} 1.0 u8[]{0} channels_last=1 | u8[1,1,1,2]{2,15}
    u8[1,1,3]{2,4,8} | y = .QLinearAveragePool x 1.0 u8[]{0} 0.5 u8[]{0} kernel_shape=[2] | u8[1,1,2]{6,12}
    u8[2]{9,255} | y = .QLinearSigmoid x 1.0 u8[]{9} 0.01 u8[]{0} | u8[2]{50,100}
    i8[2]{-8,8} | y = .QLinearLeakyRelu x 1.0 i8[]{0} 1.0 i8[]{0} alpha=0.25 | i8[2]{-2,8}
    u8[1]{4} | y = .QLinearConcat 2.0 u8[]{0} x 1.0 u8[]{0} x 4.0 u8[]{1} axis=0 | u8[2]{2,6}
    u8[1,2,2]{7} | y = .QLinearSoftmax x 1.0 u8[]{0} 0.01 u8[]{0} axis=1 opset=11 | u8[1,2,2]{25}
    bool[2]{1,0} | y = .QLinearWhere x u8[]{4} 1.0 u8[]{0} u8[]{4} 2.0 u8[]{0} 1.0 u8[]{1} | u8[2]{5,9}
    u8[84]{57,56} | q = DequantizePacked x format=gguf:q2_k shape=[256]; y = Slice q [31] [33] | f32[2]{-1.58349609375,7.91748046875}
    u8[18]{0,56,25,25,25,25,25,25,25,25,25,25,25,25,25,25,25,25} | q = DequantizePacked x format=gguf:q4_0 shape=[32] output_dtype=1; \
        y = Slice q [15] [17] | f32[2]{0.5,-3.5}";

fn table(text: &str) -> impl Iterator<Item = [&str; 3]> {
    text.lines().skip(1).map(|line| Vec::from_iter(line.trim().split(" | ")).try_into().unwrap())
}

#[test]
fn operators_give_the_values_of_their_definitions() {
    for handle in handles() {
        for [x, nodes, expected] in table(OPERATORS) {
            let outputs = model(nodes).run(&handle, &[tensor(x)]).expect(nodes);
            assert_close(&outputs[0], &tensor(expected), 0.0, &format!("on {}: {nodes}", handle.device().name));
        }
    }
}

#[test]
fn quantised_layers_equal_their_float_forms() {
    let layers = [
        (
            "f32[3,1,2]{1,-1,0.5}",
            "y = .DynamicQuantizeLSTM x i8[1,2,8] i8[1,2,8] _ _ _ _ _ [0.125] i8[1]{7} f32[1,8]{0.25,0.5} i8[1,8]{9} hidden_size=2",
            "a = DequantizeLinear i8[1,2,8] 0.125 i8[]{7}; b = DequantizeLinear i8[1,2,8] f32[8]{0.25,0.5} i8[8]{9} axis=2;
             w = Transpose a perm=[0,2,1]; r = Transpose b perm=[0,2,1]; y = LSTM x w r hidden_size=2",
        ),
        (
            "u8[1,3,2]",
            "y = .QAttention x i8[2,6] f32[6] 0.5 0.25 _ u8[]{2} i8[]{5} num_heads=2",
            "a = DequantizeLinear x 0.5 u8[]{2}; w = DequantizeLinear i8[2,6] 0.25 i8[]{5}; y = .Attention a w f32[6] num_heads=2",
        ),
    ];
    for (x, quantised, float) in layers {
        let [found, expected] = [quantised, float].map(|nodes| model(nodes).run(&cpu(), &[tensor(x)]).expect(nodes));
        assert_close(&found[0], &expected[0], 1e-5, quantised);
    }
}

const REFUSALS: &str = "
    f32[2,3] | y = QuantizeLinear x [1.0,2] | does not fit shape [2, 3] along axis 1
    f32[2,3] | y = QuantizeLinear x f32[2,3] block_size=2 | in blocks of 2
    f32[2] | y = QuantizeLinear x 1.0 output_dtype=17 | not supported
    f32[2] | y = QuantizeLinear x 1.0 output_dtype=22 | not supported
    u8[2] | y = DequantizeLinear x 1.0 i8[]{0} | a zero point has type i8
    i16[1,2] | y = MatMulInteger x i8[2,1] | up to 8 bits
    u8[1,3] | y = MatMulInteger x i8[2,1] | cannot be multiplied
    u8[1,2] | y = MatMulInteger x i8[2,2] _ i8[3] | does not broadcast
    u8[1,2] | y = MatMulInteger x i32[1,1,0,16] tachy_packed=[2,1] | not a packed form
    u8[1,2,3] | y = ConvInteger x i8[1,1,2] | does not fit weights
    u8[1,2] | y = QLinearMatMul x 1.0 u8[] i8[2,1] 1.0 i8[] | input 6 is missing
    f32[1,16] | y = .MatMulNBits x u8[1,1,4] [1.0] K=16 N=1 block_size=16 | the weights call for
    f32[1,16] | y = .MatMulNBits x u8[1,1,6] [1.0] K=16 N=1 bits=3 block_size=16 | 3 bits
    f32[1,16] | y = .MatMulNBits x u8[1,1,8] [1.0] _ i32[16] K=16 N=1 block_size=16 | g_idx
    [2] | y = .GatherBlockQuantized u8[2,8] x f32[2,1] block_size=16 | index 2 is out of range
    u8[66] | y = DequantizePacked x format=gguf:iq2_xxs shape=[256] output_dtype=1 | iq2_xxs";

#[test]
fn bad_nodes_are_refused_by_name() {
    for handle in handles() {
        for [x, nodes, cause] in table(REFUSALS) {
            let message = model(nodes).run(&handle, &[tensor(x)]).expect_err(nodes).to_string();
            assert!(message.contains(cause) && message.contains("\"y\""), "{nodes}: {message}");
        }
    }
}

fn kernels(plan: &PlanReport) -> String {
    Vec::from_iter(plan.steps.iter().map(|step| step.kernel.split(' ').next().unwrap())).join(" ")
}

/// Checks the steps for a graph with the weights `w`, and their results against the same graph in floats.
///
/// Scales are powers of two, so both are exact. `QDQ x` is a QuantizeLinear and its DequantizeLinear.
#[track_caller]
fn check(nodes: &str, x: &Tensor, w: &Tensor, expected: &str) -> PlanReport {
    let spell = |barrier: bool| {
        let line = |node: &str| match node.trim().split_once(" = ").unwrap() {
            (y, call) if call.starts_with("QDQ") => {
                let (x, parameters) = call[4..].split_once(' ').unwrap();
                let source = if barrier { format!("{y}.before") } else { y.into() };
                let copy = if barrier { format!("{y} = Identity {source}") } else { String::new() };
                format!(
                    "{y}.bytes = QuantizeLinear {x} {parameters}; {source} = DequantizeLinear {y}.bytes {parameters}; {copy}"
                )
            }
            (y, call) if call.starts_with("Dequantize") && barrier => {
                format!("{y}.before = {call}; {y} = Identity {y}.before")
            }
            _ => node.into(),
        };
        model(&Vec::from_iter(nodes.split(';').map(line)).join(";")).weight("w", w)
    };
    let (joined, inputs) = (spell(false), [Input::from(x)]);
    let plan = joined.executor(&cpu(), &ExecutorOptions::default()).unwrap().plan(&inputs).unwrap();
    assert_eq!(kernels(&plan), expected, "{nodes}");
    let exact = spell(true).run(&cpu(), std::slice::from_ref(x)).unwrap();
    for handle in handles() {
        // Each other plan would cost a driver as many compilations again.
        let plans = if handle.device().kind == DeviceKind::Cpu { 3 } else { 1 };
        for (optimize, band_bytes) in [(true, None), (true, Some(64)), (false, None)].into_iter().take(plans) {
            let mut executor =
                joined.executor(&handle, &ExecutorOptions { optimize, band_bytes, ..Default::default() }).unwrap();
            assert_close(&executor.predict(&inputs).unwrap().outputs[0], &exact[0], 0.0, nodes);
        }
        let mut executor = joined.executor(&handle, &ExecutorOptions::default()).unwrap();
        assert!(check_model(&mut executor, &inputs, &CheckOptions::default()).unwrap().passes(), "{nodes}");
    }
    plan
}

/// Whole numbers as f32.
fn counts(dims: &[usize]) -> Tensor {
    bytes(DType::I8, dims, 1).cast(DType::F32).unwrap()
}

#[test]
fn a_residual_block_is_one_integer_kernel_and_keeps_its_names() {
    let nodes = "a = QDQ x 1.0 i8[]{-3}; v = DequantizeLinear w f32[8]{0.5,0.25} i8[8]{0} axis=0;
        bias = DequantizeLinear i32[8]{-700,90,5} f32[8]{0.5,0.25} axis=0; c = Conv a v bias pads=[1,1,1,1];
        d = QDQ c 128.0 u8[]{101}; sum = Add d a; r = Relu sum; y = QuantizeLinear r 64.0 u8[]{0}";
    let plan = check(nodes, &counts(&[2, 8, 5, 7]), &bytes(DType::I8, &[8, 8, 3, 3], 2), "map map integer_conv");
    for name in ["v", "c", "d.bytes", "d", "sum", "r"] {
        assert_eq!(plan.tensors[name], TensorFate::Fused(2), "{name}");
        assert!(plan.steps[2].nodes.contains(&name.into()), "{name}");
    }
}

#[test]
fn products_between_quantisers_run_on_bytes() {
    let run = |nodes: &str, x: &[usize], w: &[usize], expected: &str| {
        let nodes = format!("a = QDQ x 2.0 u8[]{{60}}; v = DequantizeLinear w 0.25 u8[]{{130}}; {nodes}");
        check(&nodes, &counts(x), &bytes(DType::U8, w, 2), expected);
    };
    run("y = MatMul a v", &[2, 5, 12], &[12, 19], "map integer_gemm");
    run("t = Transpose v; p = MatMul a t; y = QDQ p 64.0 i8[]{1}", &[5, 12], &[19, 12], "map integer_gemm");
    run("y = Gemm a v f32[19] transB=1 alpha=0.5 beta=2.0", &[5, 12], &[19, 12], "map integer_gemm");
    run("y = Conv a v group=6 strides=[2]", &[1, 6, 9], &[6, 1, 3], "map map integer_depthwise");
    run("y = Conv a v group=2", &[1, 6, 9], &[4, 3, 2], "map map integer_conv");
    run(
        "t = Transpose a perm=[0,2,1]; b = QDQ t 2.0 u8[]{60}; y = MatMul a b",
        &[2, 16, 8],
        &[1, 1],
        "map map integer_gemm",
    );
}

#[test]
fn a_sum_that_could_overflow_is_left_to_floats() {
    let (x, w) = (tensor("f32[1,140000]{128}"), tensor("u8[140000,1]{0}"));
    check("a = QDQ x 1.0 u8[]{0}; v = DequantizeLinear w 1.0 u8[]{128}; y = MatMul a v", &x, &w, "map widening_gemm");
}

#[test]
fn quantised_weights_meet_floats_inside_the_kernel() {
    let run = |parameters: &str, nodes: &str, x: &[usize], w: &[usize], expected: &str| {
        check(&format!("v = DequantizeLinear w {parameters}; {nodes}"), &counts(x), &bytes(DType::I8, w, 2), expected);
    };
    run("f32[19]{1,0.5,2} i8[19]{3,-7}", "y = MatMul x v", &[1, 30], &[30, 19], "widening_gemm");
    run("f32[19,4]{1,0.5,2} block_size=8", "y = Gemm x v transB=1", &[9, 30], &[19, 30], "widening_gemm");
    run("0.5", "y = Conv x v pads=[1,1]", &[1, 3, 9], &[5, 3, 3], "map widening_conv");
    run(
        "f32[200]{1,0.5,2} axis=0",
        "m = Abs x; i = Cast m to=7; y = Gather v i",
        &[5],
        &[200, 30],
        "map map gather gather",
    );
    run("f32[200]{1,0.5,2} axis=0", "y = MatMul x v", &[3, 200], &[200, 30], "map gemm");
}

#[test]
fn weights_keep_their_size() {
    let (square, len) = ([256, 256], 256 * 256);
    let halves = |dtype: DType| random(&square, 1).cast(dtype).unwrap();
    let cases = [
        ("v = DequantizeLinear w 0.5; y = MatMul x v", bytes(DType::I8, &square, 1), len),
        ("v = DequantizeLinear w 0.5; y = Gather v x", bytes(DType::I8, &square, 1), len),
        ("v = DequantizeLinear w 0.5; y = Add v x", bytes(DType::I16, &[256, 128], 1), len),
        ("a = MatMulInteger x w; b = MatMulInteger x w; y = Add a b", bytes(DType::U8, &square, 1), len),
        ("y = .MatMulNBits x w f32[256,2] K=256 N=256 block_size=128", bytes(DType::U8, &[256, 2, 64], 1), len / 2),
        ("y = MatMul x w", halves(DType::F16), 2 * len),
        ("y = Gemm x w", halves(DType::BF16), 2 * len),
    ];
    for (nodes, w, stored) in cases {
        let held = Program::from_bytes(&cpu(), &model(nodes).weight("w", &w).bytes(), None).unwrap().weight_bytes();
        assert!((stored..stored + stored / 8).contains(&held), "{nodes}: {held}");
    }
}

#[test]
fn half_precision_rounds_the_matrices_that_fit_and_sums_in_f32() {
    let (x, fitting) = (counts(&[1, 64]), random(&[64, 48], 1));
    let rounded = fitting.cast(DType::F16).unwrap().cast(DType::F32).unwrap();
    let large = tensor("f32[64,48]{1,-70000}");
    for handle in handles().into_iter().map(|handle| handle.with_precision(Precision::F16)) {
        for (w, held, size) in [(&fitting, &rounded, 2), (&large, &large, 4)] {
            let [ours, plain] = [w, held].map(|w| model("y = MatMul x w").weight("w", w));
            assert_eq!(Program::from_bytes(&handle, &ours.bytes(), None).unwrap().weight_bytes(), 64 * 48 * size);
            let x = std::slice::from_ref(&x);
            assert_close(&ours.run(&handle, x).unwrap()[0], &plain.run(&cpu(), x).unwrap()[0], 1e-4, "y");
        }
    }
}

#[test]
fn a_quantised_step_can_be_cut_out() {
    let nodes = "a = DequantizeLinear x 0.5 u8[]{9}; v = DequantizeLinear w 0.5 i8[]{0}; p = MatMul a v; y = QuantizeLinear p 64.0 u8[]{99}";
    let (model, x) = (model(nodes).weight("w", &bytes(DType::I8, &[8, 5], 1)), bytes(DType::U8, &[3, 8], 2));
    let mut executor = model.executor(&cpu(), &ExecutorOptions::default()).unwrap();
    let repro = Repro::new(&executor, &[Input::from(&x)], 0).unwrap();
    let program = Program::from_bytes(&cpu(), &repro.model, None).unwrap();
    let mut again = tachy::Executor::new(&cpu(), &program, &ExecutorOptions::default()).unwrap();
    let [whole, cut] =
        [&mut executor, &mut again].map(|executor| executor.predict(&[Input::from(&x)]).unwrap().outputs);
    assert_close(&cut[0], &whole[0], 0.0, nodes);
}

/// The unit tests reach only the instructions that the processor is best at.
#[cfg(feature = "cli")]
#[test]
fn kernels_are_exact_without_dot_product_instructions() {
    for set in ["avx512", "avx2", "neon"] {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_tachy"));
        command
            .args(["kernels", "--device", "cpu", "--filter", "quantized integer"])
            .env("TACHY_CPU_ISA", set)
            .env("TACHY_CPU_DOT", "0");
        let output = command.output().unwrap();
        let [report, error] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        let has_passed = output.status.success() && !report.starts_with("0 passed");
        assert!(has_passed || error.contains("but this processor has"), "{set}: {report}{error}");
    }
}
