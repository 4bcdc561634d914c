//! Functions, statistics, indexing and random numbers against values worked out by hand, on each device.

mod common;

use common::{Model, assert_close, check, handles, random, tensor};
use tachy::{ExecutorOptions, Input, Tensor};

macro_rules! tables {
    ($($test:ident: $cases:expr;)+) => {
        $(#[test] fn $test() { check($cases) })+
    };
}

tables! {
circular_and_hyperbolic_functions: "
    7 Tan [0.0,1,-2] -> [0,1.55741,2.18504]
    7 Asin [-1,0.5,2] -> [-1.5708,0.5236,nan]
    7 Acos [-1,0.5,1,-2] -> [3.14159,1.0472,0,nan]
    7 Atan [-inf,0.3,1,5] -> [-1.5708,0.29146,0.7854,1.3734]
    9 Sinh [-1,89.0,inf] -> [-1.1752,2.244806e38,inf]
    9 Cosh [0,-89.0,-inf] -> [1,2.244806e38,inf]
    9 Asinh [-1,1e30,-inf] -> [-0.88137,69.7707,-inf]
    9 Acosh [1,2,1e30,0.5,-1e30] -> [0,1.31696,69.7707,nan,nan]
    9 Atanh [-1,0.5,2] -> [-inf,0.54931,nan]
    9 Asinh f64[1]{1e300} -> f64[1]{691.46868}
    22 Sinh bf16[1]{1} -> bf16[1]{1.171875}";

nothing_is_lost_near_zero: "
    29 t = Expm1 [1e-20,-1e-9] ; y0 = Div t [1e-20,-1e-9] -> [1.0,1]
    29 t = Log1p [1e-20,-1e-9] ; y0 = Div t [1e-20,-1e-9] -> [1.0,1]
    9 s = Sinh [1e-20] ; t = Asinh s; u = Atanh t; v = Asin u; y0 = Div v [1e-20] -> [1.0]
    13 t = Softplus [-30.0] ; y0 = Mul t [1e13] -> [0.93576]
    13 t = Elu [-1e-9] ; y0 = Mul t [1e9] -> [-1.0]
    13 t = LogSoftmax [0.0,-30] ; y0 = Mul t [1e13,1] -> [-0.93576,-30]
    13 t = LogSoftmax f64[2]{0,-50} ; y0 = Mul t f64[2]{1e22,1} -> f64[2]{-1.92875,-50}";

activations: "
    13 Softplus [-inf,0,100,inf] -> [0,0.69315,100,inf]
    13 Softsign [-3.0,1] -> [-0.75,0.5]
    18 Mish [-100,1.0,100] -> [0,0.8651,100]
    13 Selu [-1.0,2] -> [-1.11133,2.1014]
    12 Celu [-2.0,3] alpha=2.0 -> [-1.26424,3]
    10 ThresholdedRelu [1.0,1.5] -> [0,1.5]
    9 Shrink i8[3]{-5,1,5} bias=2.0 lambd=1.5 -> i8[3]{-3,0,3}
    24 Swish [1.0] alpha=2.0 -> [0.8808]
    28 SwiGLU [1.0] [2.0] -> [1.46212]
    29 GeGLU f16[1]{2} f16[1]{2} -> f16[1]{3.908203125}
    28 SwiGLU [1.0] [1.0,2] -> ! differ";

arithmetic: "
    13 Sign [-2,0,3,nan] -> [-1,0,1,nan]
    13 Sign u8[2]{0,200} -> u8[2]{0,1}
    13 Mean f16[1]{60000} f16[2]{60000,0} -> f16[2]{60000,30000}
    13 Erf i32[2]{0,30} -> i32[2]{0,1}
    15 Pow [4,-4,-inf] 0.5 -> [2,nan,inf]
    15 Pow [-1.0,-1,-2] [16777217,16777218,3] -> [-1.0,1,-8]
    15 Pow i32[2]{2,-1} [4294967297] -> i32[2]{0,-1}
    20 IsInf [inf,-inf,nan] -> bool[3]{1,1,0}
    20 IsInf f16[2]{inf,-inf} detect_positive=0 -> bool[2]{0,1}
    18 BitwiseAnd i8[2]{-1,12} i8[]{10} -> i8[2]{10,8}
    18 BitwiseOr [4294967296] [1] -> [4294967297]
    18 BitwiseXor u16[1]{65535} u16[1]{1} -> u16[1]{65534}
    18 BitwiseNot u64[1]{0} -> u64[1]{18446744073709551615}
    28 BitShift i8[4]{-128} i8[4]{1,8,-1,0} direction=RIGHT -> i8[4]{-64,-1,-1,-128}
    11 BitShift u64[3]{3} u64[3]{33,63,64} direction=LEFT -> u64[3]{25769803776,9223372036854775808,0}
    26 t = Neg [-1.0] ; u = BitCast t to=6; y0 = Neg u -> i32[1]{-1065353216}
    26 BitCast bool[2]{0,1} to=2 -> u8[2]{0,1}
    26 BitCast [1.0] to=7 -> ! differ in size
    18 BitwiseAnd [1.0] [1.0] -> ! takes integers
    11 BitShift u8[1] u8[1] -> ! direction";

reductions: "
    13 ReduceMean i32[3000]{1000000} -> i32[1]{1000000}
    18 ReduceL1 [-9007199254740993,1] -> [9007199254740994]
    18 ReduceL2 i32[2]{30000001,0} -> i32[1]{30000001}
    13 ReduceSumSquare f32[2,2] axes=[0] keepdims=0 -> [4.0,10]
    18 ReduceSumSquare [2.0,3] noop_with_empty_axes=1 -> [4.0,9]
    18 ReduceLogSum f32[1,0] [1] keepdims=0 -> [-inf]
    18 ReduceLogSumExp f32[3,2]{1000,1000,-inf,-inf,inf,0} [1] keepdims=0 -> [1000.69315,-inf,inf]
    11 Hardmax f32[1,2,2]{1,3,3,2} -> f32[1,2,2]{0,1,0,0}
    13 Hardmax f32[1,2,2]{1,3,3,2} -> f32[1,2,2]{0,1,1,0}";

running_totals_and_order: "
    14 CumSum i32[2,2]{1,2,3,4} 0 -> i32[2,2]{1,2,4,6}
    14 CumSum [1.0,2,3] -1 reverse=1 exclusive=1 -> [5.0,3,0]
    14 CumSum f16[3]{2048,1,1} 0 -> f16[3]{2048,2048,2050}
    14 CumSum f32[2,0] 1 exclusive=1 -> f32[2,0]
    26 CumProd [2,3,4] 0 exclusive=1 -> [1,2,6]
    29 LogCumSumExp [-inf,-1000,1000,1000,inf] -> [-inf,-1000,1000,1000.69315,inf]
    11 TopK [1,nan,3,3] [3] -> [nan,3,3] [1,2,3]
    11 TopK u8[3,1]{9,7,7} [2] axis=0 largest=0 -> u8[2,1]{7} i64[2,1]{1,2}
    9 TopK [1.0,5,5] k=1 -> [5.0] [1]
    11 TopK f32[2] [0] -> f32[0] i64[0]
    11 TopK f32[2] [3] -> ! k is 3
    14 CumSum f32[2] [0,0] -> ! must be a scalar";

norms: "
    21 GroupNormalization f32[1,4,1]{0,2,10,30} [1.0,2,3,4] [0.0,0,0,1] num_groups=2 -> f32[1,4,1]{-1,2,-3,5}
    18 GroupNormalization f32[1,4]{0,2,10,30} [1.0,2] [0.0,1] num_groups=2 -> f32[1,4]{-1,1,-1,3}
    21 GroupNormalization f32[1,3] f32[3] f32[3] num_groups=2 -> ! 2 groups
    22 LpNormalization f32[3,2]{3e30,-4e30,0,0,3e-30,4e-30} -> f32[3,2]{0.6,-0.8,0,0,0.6,0.8}
    22 LpNormalization [1.0,-3] p=1 -> [0.25,-0.75]
    13 LRN f32[1,3]{1,2,3} size=2 alpha=2.0 beta=1.0 -> f32[1,3]{0.16667,0.14286,0.3}
    13 MeanVarianceNormalization [10001.0,10003] axes=[0] -> [-1.0,1]
    9 BatchNormalization f32[2,1]{0,4} [1.0] [0.0] [0.0] [0.0] -> f32[2,1]{-1,1} [0.2] [0.4] [2.0] [4.0]
    17 LayerNormalization f64[2]{1e100,3e100} f64[2]{1} -> f64[2]{-1,1}
    23 RMSNormalization f64[2]{1e100} f64[2]{2} -> f64[2]{2}
    13 Softmax f64[2,2]{1e300,1e300,-inf,-inf} -> f64[2,2]{0.5,0.5,nan,nan}";

losses: "
    13 NegativeLogLikelihoodLoss f32[2,2]{-1,-2,-3,-4} [1,0] [1.0,3] -> 2.25
    13 NegativeLogLikelihoodLoss f32[2,2]{-inf,-2,-3,-4} [-100,1] ignore_index=-100 reduction=none -> [0.0,4]
    13 SoftmaxCrossEntropyLoss f32[1,2]{0} [1] reduction=sum -> 0.69315 f32[1,2]{-0.69315}
    13 NegativeLogLikelihoodLoss f32[1,2] [2] -> ! out of range
    13 NegativeLogLikelihoodLoss f32[1,2] [0,0] -> ! do not fit";

products: "
    12 Einsum f32[2,3] f32[3] equation=ij,j -> [5.0,14]
    12 Einsum i32[2,2,2] equation=...ii->...i -> i32[2,2]{0,3,4,7}
    12 Einsum f32[3,3] equation=ii -> 12.0
    12 Einsum f32[1,2] equation=aB -> f32[2,1]
    12 Einsum f32[2,2] f32[2] f32[2] equation=ij,i,j-> -> 3.0
    12 Einsum f32[2,1]{1,2} f32[3,1]{1} equation=ij,jk->ik -> f32[2,1]{3,6}
    12 Einsum f32[2,0] f32[0,2] equation=ij,jk -> f32[2,2]{0}
    12 Einsum f32[2,3] f32[2] equation=ij,j -> ! does not fit
    12 Einsum f32[2] equation=i->ii -> ! does not fit
    13 MatMul [3037000499,1] [3037000499,1] -> 9223372030926249002
    13 MatMul f64[1,2]{1e300} f64[2,1]{1} -> f64[1,1]{2e300}
    13 Gemm i32[1,2] i32[2,2] i32[1]{1} alpha=0.5 -> i32[1,2]{2,2}
    29 GroupedMatMul f32[1,2]{1,1} f32[3,2,1] i64[1,2]{2,0} f32[3,1] -> f32[1,2,1]{11,1}
    29 GroupedMatMul f32[1,2]{1,1} f32[3,1,2] i64[1,1]{1} transB=1 -> f32[1,1,1]{5}
    11 Det f32[2,3,3]{0,1,0,2,0,0,0,0,3,1,2,3,2,4,6,0,0,1} -> [-6.0,0]
    11 Det f32[0,0] -> 1.0
    11 Det f32[2,3] -> ! square";

positions: "
    14 Trilu f32[2,3]{nan,1,2,3,4,5} 1 -> f32[2,3]{0,1,2,0,0,5}
    14 Trilu bool[2,2]{1} 9223372036854775807 upper=0 -> bool[2,2]{1}
    9 EyeLike i32[2,3] k=1 dtype=1 -> f32[2,3]{0,1,0,0,0,1}
    11 OneHot [-1,5,4294967296] 2 [7.0,1] -> f32[3,2]{7,1,7,7,7,7}
    9 OneHot [-1.0,1.5] 2 [0,1] axis=0 -> i64[2,2]{0,0,0,1}
    13 SpaceToDepth f32[1,2,2,2] blocksize=2 -> f32[1,8,1,1]{0,4,1,5,2,6,3,7}
    13 SpaceToDepth f32[1,1,3,2] blocksize=2 -> ! does not fit
    19 Pad f32[0,3] [0,0,0,268435456] mode=reflect -> f32[0,268435459]
    19 Pad f32[2,3] [1,2,0,1] mode=reflect -> f32[3,6]{5,4,3,4,5,4,2,1,0,1,2,1,5,4,3,4,5,4}
    18 CenterCropPad f32[1,5] [2,2] -> f32[2,2]{1,2,0,0}
    10 ReverseSequence f32[2,3] [3,0] batch_axis=0 time_axis=1 -> f32[2,3]{2,1,0,3,4,5}
    10 ReverseSequence f32[2,1] [3] -> ! out of range
    10 ReverseSequence f32[2,1] [-1] -> ! out of range
    29 Pack u8[8] bits=3 -> u8[3]{136,198,250}
    29 Pack u8[2]{1,2} radix=3 group_size=5 output_type=12 -> u32[1]{7}
    29 Unpack u8[1]{102} 5 radix=3 group_size=5 -> u8[5]{0,1,2,0,1}
    29 Unpack u8[1] 3 bits=3 -> ! does not fit";

scatters_and_tuples: "
    9 Scatter f32[2,2] i64[1,1]{-1} f32[1,1]{9} -> f32[2,2]{0,1,9,3}
    18 ScatterElements [0.0,0] [1,-1,1] [1.0,2,3] -> [0.0,3]
    18 ScatterElements [1.0,1] [1,-1,0] [2.0,3,nan] reduction=max -> [nan,3]
    18 ScatterElements bool[2]{0} [1,1] bool[2]{1} reduction=add -> bool[2]{0,1}
    29 ScatterElements i8[2]{-128,5} [0,0] i8[2]{-128,-127} reduction=mean -> i8[2]{-128,5}
    18 ScatterND f32[2,2] i64[2,1]{1} f32[2,2]{2,3} reduction=mul -> f32[2,2]{0,1,8,27}
    18 ScatterND u8[2,2] i64[1,2]{-1,0} u8[1]{9} -> u8[2,2]{0,1,9,3}
    13 GatherND f32[2,2,2] i64[2,1]{1,0} batch_dims=1 -> f32[2,2]{2,3,4,5}
    13 GatherND f32[2,3] [-1,1] -> 4.0
    18 ScatterElements f32[2] [2] [1.0] -> ! index 2 is out of range
    18 ScatterElements f32[2] [-3] [1.0] reduction=add -> ! index -3 is out of range
    18 ScatterElements f32[0] [0] [1.0] -> ! out of range
    18 ScatterND f32[2,2] i64[1,2]{0,2} [1.0] -> ! index 2 is out of range
    13 GatherND f32[2,2] [0,2] -> ! index 2 is out of range
    13 GatherND f32[2] [0,0] -> ! do not fit";

certain_draws: "
    15 Bernoulli [0.0,1] dtype=9 -> bool[2]{0,1}
    7 Multinomial f32[1,3]{-inf,5,-inf} sample_size=2 -> i32[1,2]{1}
    13 Dropout [1.0,2] 0.0 bool[]{1} -> [1.0,2] bool[2]{1}
    7 RandomNormalLike i32[2] dtype=11 mean=3.0 scale=0.0 -> f64[2]{3}
    7 RandomUniformLike [1,2] -> ! floats";
}

/// Two predictions of one executor, on each device.
fn draws(nodes: &str) -> Vec<[Tensor; 2]> {
    let model = Model::new(22).nodes(nodes).outputs("y");
    let twice = |handle| {
        let mut executor = model.executor(&handle, &ExecutorOptions::default()).unwrap();
        [(); 2].map(|()| executor.predict(&[]).unwrap().outputs.remove(0))
    };
    handles().into_iter().map(twice).collect()
}

#[test]
fn a_seed_gives_the_same_numbers_everywhere_and_they_have_the_right_moments() {
    let cases = [
        ("y = RandomUniform shape=[3,7001] low=-1.0 high=5.0 seed=1.0", 2.0, 3f64.sqrt()),
        ("y = RandomNormal shape=[21003] mean=1.0 scale=2.0 seed=2.0", 1.0, 2.0),
        ("y = RandomNormal shape=[21003] dtype=11 seed=2.0", 0.0, 1.0),
        ("y = Bernoulli f32[21003]{0.2} seed=3.0", 0.2, 0.4),
        ("y = Multinomial f32[1,3]{0,-inf,1.0986123} sample_size=21003 seed=4.0", 1.5, 0.75f64.sqrt()),
        ("y = Dropout f32[21003]{1} 0.2 bool[]{1} seed=5", 1.0, 0.5),
    ];
    for (nodes, mean, deviation) in cases {
        let draws = draws(nodes);
        draws.iter().flatten().for_each(|draw| assert_close(draw, &draws[0][0], 1e-5, nodes));
        let standard = Vec::from_iter(draws[0][0].iter_f64().map(|value| (value - mean) / deviation));
        let average = |term: fn(&[f64]) -> f64| standard.windows(2).map(term).sum::<f64>() / standard.len() as f64;
        let errors =
            [average(|pair| pair[0]), average(|pair| pair[0] * pair[0]) - 1.0, average(|pair| pair[0] * pair[1])];
        assert!(errors.iter().all(|error| error.abs() < 0.04), "{nodes}: {errors:?}");
    }
}

#[test]
fn without_a_seed_every_run_and_every_node_draws_anew() {
    for [first, second] in
        draws("y = RandomNormalLike f64[3]").into_iter().chain(draws("y = RandomUniform shape=[] dtype=11"))
    {
        assert!(first.iter_f64().zip(second.iter_f64()).all(|(a, b)| a != b), "{first} twice");
    }
    for [difference, _] in draws("a = RandomUniformLike f64[3]; b = RandomUniformLike f64[3]; y = Sub a b") {
        assert!(difference.iter_f64().all(|value| value != 0.0));
    }
}

#[test]
fn a_spelled_softmax_keeps_small_probabilities() {
    let start = "m = ReduceMax x [0]; s = Sub x m; e = Exp s; t = ReduceSum e [0]";
    for (end, expected) in [("l = Log t; p = Sub s l", "[-0.93576,-3e14]"), ("p = Div e t", "[1e13,0.93576]")] {
        let model = Model::new(18).inputs("x").nodes(start).nodes(end).nodes("y = Mul p 1e13").outputs("y");
        for handle in handles() {
            assert_close(&model.run(&handle, &[tensor("[0.0,-30]")]).unwrap()[0], &tensor(expected), 1e-4, end);
        }
    }
}

#[test]
fn bands_and_fusion_change_nothing() {
    let nodes = "w = Conv x f32[16,16,1,1]{0.1,-0.2,0.3}; g = GroupNormalization w f32[16] f32[16] num_groups=4
        n = LRN g size=5; i = BitCast n to=6; j = BitwiseAnd i i32[]{2147483647}; a = BitCast j to=1
        s = SpaceToDepth a blocksize=2; c = CumSum s 2; y = Trilu c";
    let (model, x) = (Model::new(26).inputs("x").nodes(nodes).outputs("y"), random(&[1, 16, 64, 32], 1));
    for handle in handles() {
        let run =
            |options| model.executor(&handle, &options).unwrap().predict(&[Input::from(&x)]).unwrap().outputs.remove(0);
        let plain = run(ExecutorOptions { optimize: false, ..Default::default() });
        assert_close(&run(ExecutorOptions { band_bytes: Some(4096), ..Default::default() }), &plain, 1e-4, nodes);
    }
}
