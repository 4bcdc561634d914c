//! The operators, against values worked out by hand and against the nodes that they stand for.

use tachy::Status;

use super::Network;
use crate::common::{cpu, tensor};

/// `fused` and `spelled` give the same `outputs`.
#[track_caller]
fn same(inputs: &str, fused: &str, spelled: &str, outputs: &str) {
    let expected = Network::new(inputs, spelled, outputs).plain_outputs();
    Network::new(inputs, fused, outputs).assert_gives(&expected, 1e-5, fused);
}

#[track_caller]
fn gives(inputs: &str, node: &str, expected: &str) {
    let (outputs, _) = node.split_once(" = ").unwrap();
    Network::new(inputs, node, outputs).assert_gives(&Vec::from_iter(expected.split(' ').map(tensor)), 1e-5, node);
}

#[test]
fn queries_see_only_their_keys() {
    // All scores are equal, so an output is the mean of the values seen.
    let inputs = "q=f32[1,1,3,1]{0} k=f32[1,1,4,1]{1} v=f32[1,1,4,1]{1,3,8,20}";
    for (rest, means) in [
        ("", "8"),
        ("is_causal=1", "1,2,4"),
        ("left_window_size=0 right_window_size=1", "2,5.5,14"),
        ("_ _ _ [2] is_causal=1", "0,1,2"),
        ("bool[3,4]{0,0,0,0,1,0,0,1,0,1,0,0}", "0,10.5,3"),
        ("f32[2]{0}", "2"),
        ("_ f32[1,1,1,1]{1} f32[1,1,1,1]{5} is_causal=1", "3,3,4.25"),
    ] {
        gives(inputs, &format!("y = Attention q k v {rest}"), &format!("f32[1,1,3,1]{{{means}}}"));
    }
}

#[test]
fn the_unused_end_of_a_cache_is_not_read() {
    let inputs = "q=f32[2,1,1,1]{1} k=f32[2,1,3,1]{1,nan,nan,1,1,nan} v=f32[2,1,3,1]{5,nan,nan,2,4,inf} used=[1,2]";
    gives(inputs, "y = Attention q k v _ _ _ used", "f32[2,1,1,1]{5,3}");
}

#[test]
fn rotations_turn_halves_or_neighbours() {
    let inputs = "x=f32[1,1,1,6]{1,2,3,4,5,6} cos=f32[2,2]{9,9,0,1} sin=f32[2,2]{9,9,1,0} at=i64[1,1]{1}";
    gives(inputs, "y = RotaryEmbedding x cos sin at rotary_embedding_dim=4", "f32[1,1,1,6]{-3,2,1,4,5,6}");
    gives(
        inputs,
        "y = ms.RotaryEmbedding x [1] cos sin rotary_embedding_dim=4 interleaved=1",
        "f32[1,1,1,6]{-2,1,3,4,5,6}",
    );
}

#[test]
fn states_carry_over() {
    let inputs = "x=f32[1,1,2]{3,4} w=f32[1,1,2]{10,1} past=f32[1,1,2]{1,2}";
    gives(inputs, "y present = CausalConvWithState x w _ past dilation=2", "f32[1,1,2]{13,24} f32[1,1,2]{3,4}");
    let inputs = "q=f32[1,2,1]{1,2} k=f32[1,2,1]{1} v=f32[1,2,1]{4,6} beta=f32[1,2,1]{0.5}";
    let node = "y state = LinearAttention q k v _ _ beta update_rule=delta q_num_heads=1 kv_num_heads=1";
    gives(inputs, node, "f32[1,2,1]{2,8} f32[1,1,1,1]{4}");
    let inputs = "cache=f32[2,3]{0} new=f32[2,2]{1,2,3,4} at=[0,2]";
    gives(inputs, "y = TensorScatter cache new at axis=1 mode=circular", "f32[2,3]{1,2,0,4,0,3}");
    gives(inputs, "y = TensorScatter cache new axis=1", "f32[2,3]{1,2,0,3,4,0}");
}

#[test]
fn microsoft_attention_is_the_standard_one() {
    let standard = "q_num_heads=2 kv_num_heads=2";
    let mask = "m = Reshape keep [2,1,1,5]; mask = Cast m to=9";
    same(
        "x:2x5x6 w:6x24 bias:24 keep=i32[2,5]{1,1,1,1,1,1,1,1,0,0}",
        "y = ms.Attention x w bias i32[2]{5,3} num_heads=2 unidirectional=1",
        &format!(
            "p = MatMul x w; a = Add p bias; q k v = Split a axis=2; {mask}; y = Attention q k v mask is_causal=1 {standard}"
        ),
        "y",
    );
    same(
        "q:2x3x8 k:2x3x8 v:2x3x8 old:2x2x2x4 keep=i32[2,5]{1,0,1}",
        "y keys values = ms.MultiHeadAttention q k v _ keep _ old old num_heads=2",
        &format!("{mask}; y keys values = Attention q k v mask old old {standard}"),
        "y keys values",
    );
    same(
        "all:2x3x2x3x4",
        "y = ms.MultiHeadAttention all num_heads=2",
        &format!(
            "a b c = Split all axis=3; q = Reshape a [2,3,8]; k = Reshape b [2,3,8]; v = Reshape c [2,3,8];
            y = Attention q k v {standard}"
        ),
        "y",
    );
    same(
        "q:1x2x16 k:1x2x8 v:1x2x8 old:1x2x3x4 cos:9x2 sin:9x2",
        "y keys values = ms.GroupQueryAttention q k v old old i32[1]{4} i32[]{5} cos sin num_heads=4 kv_num_heads=2 \
            do_rotary=1 local_window_size=3",
        "a = RotaryEmbedding q cos sin i64[1,2]{3,4} num_heads=4; b = RotaryEmbedding k cos sin i64[1,2]{3,4} num_heads=2;
        y keys values = Attention a b v _ old old q_num_heads=4 kv_num_heads=2 is_causal=1 left_window_size=2",
        "y keys values",
    );
}

#[test]
fn grouped_attention_fills_a_cache_of_fixed_size() {
    let inputs = "q=f32[2,1,1]{0} new=f32[2,1,1]{7} old=f32[2,1,3,1]{1,nan,nan,2,3,nan} last=i32[2]{1,2}";
    let node = "y keys = ms.GroupQueryAttention q new new old old last i32[]{3} num_heads=1 kv_num_heads=1";
    gives(inputs, node, "f32[2,1,1]{4,4} f32[2,1,3,1]{1,7,0,2,3,7}");
}

#[test]
fn fused_operators_are_their_parts() {
    let inputs = "x:2x3x4 skip:2x3x4 bias:4 gamma:4 w:4x4";
    for (fused, spelled) in [
        ("Gelu x", "y = Gelu x"),
        ("BiasGelu x bias", "a = Add x bias; y = Gelu a"),
        ("FastGelu x bias", "a = Add x bias; y = Gelu a approximate=tanh"),
        ("QuickGelu x", "a = Mul x 1.702; s = Sigmoid a; y = Mul x s"),
        ("BiasAdd x bias skip", "y = Sum x bias skip"),
        ("BiasSplitGelu x bias", "a = Add x bias; l r = Split a axis=2; g = Gelu r; y = Mul l g"),
        ("FusedMatMul x skip transB=1 alpha=0.5", "t = Transpose skip perm=[0,2,1]; p = MatMul x t; y = Mul p 0.5"),
        ("FusedMatMul x f32[2,4] transB=1", "t = Transpose f32[2,4]; y = MatMul x t"),
        ("FusedMatMul x w transBatchA=1", "t = Transpose x perm=[1,0,2]; y = MatMul t w"),
    ] {
        same(inputs, &format!("y = ms.{fused}"), spelled, "y");
    }
    let sum = "sum = Sum x skip bias";
    let layer = format!("{sum}; y = LayerNormalization sum gamma bias epsilon=1e-12");
    same(inputs, "y _ _ sum = ms.SkipLayerNormalization x skip gamma bias bias", &layer, "y sum");
    let rms = format!("{sum}; y = RMSNormalization sum gamma epsilon=0.5");
    same(inputs, "y _ _ sum = ms.SkipSimplifiedLayerNormalization x skip gamma bias epsilon=0.5", &rms, "y sum");
    same(inputs, "y = SimplifiedLayerNormalization x gamma", "y = RMSNormalization x gamma", "y");
    same(
        "x:2x3x5x4 gamma:4 beta:4",
        "y = ms.GroupNorm x gamma beta groups=2 activation=1",
        "t = Transpose x perm=[0,3,1,2]; n = GroupNormalization t gamma beta num_groups=2;
        u = Transpose n perm=[0,2,3,1]; s = Sigmoid u; y = Mul u s",
        "y",
    );
    same(
        "ids=i32[2,2]{4,0,2,1} marks=i32[2,2]{1,1,1,0} words:5x4 places:2x4 gamma:4",
        "y count = ms.EmbedLayerNormalization ids marks words places words gamma gamma marks epsilon=1e-5",
        "a = Gather words ids; b = Gather words marks; s = Sum a places b; y = LayerNormalization s gamma gamma;
        count = Identity i32[2]{2,1}",
        "y count",
    );
}

#[test]
fn what_does_not_fit_or_is_not_implemented_is_named() {
    let grouped = "ms.GroupQueryAttention x x x h h i32[1]{5} i32[]{6}";
    let counts = "num_heads=2 kv_num_heads=2";
    for (node, part) in [
        ("Attention x x x q_num_heads=3 kv_num_heads=2", "does not split into 3 heads"),
        ("Attention x x x", "kv_num_heads is missing"),
        ("Attention h f32[1,2,3,5] h", "must have [1, 2, 3, 4]"),
        ("Attention f32[1,3,3,4] h h", "3 heads of queries cannot share 2"),
        ("Attention h h h f32[5,3]", "does not broadcast"),
        ("Attention h h h _ h", "must be given together"),
        ("Attention h h h left_window_size=-2", "left_window_size is -2"),
        ("RotaryEmbedding h f32[3,2] f32[3,2] i64[1,3]{0,1,3}", "index 3 is out of range"),
        ("RotaryEmbedding h f32[1,3,1] f32[1,3,1]", "cannot turn 4"),
        ("TensorScatter x f32[1,2,8] [2]", "index 3 is out of range"),
        ("TensorScatter x f32[1,2,8] [-1]", "out of range"),
        ("LinearAttention x x x q_num_heads=2 kv_num_heads=2", "needs decay"),
        ("ms.Attention x f32[8,24] num_heads=2 do_rotary=1", "do_rotary = 1 is not supported"),
        ("ms.MultiHeadAttention x x x _ _ _ h h i32[1] num_heads=2", "past_sequence_length is not supported"),
        (&format!("{grouped} _ _ _ _ f32[2] {counts}"), "head_sink is not supported"),
        (&format!("{grouped} smooth_softmax=1 {counts}"), "smooth_softmax is not supported"),
        (&format!("ms.GroupQueryAttention x x x h h i32[1]{{6}} i32[]{{6}} {counts}"), "seqlens_k [6]"),
    ] {
        let network = Network::new("x:1x3x8 h:1x2x3x4", &format!("y = {node}"), "y");
        let error = network.model.run(&cpu(), &network.inputs).expect_err(node);
        assert!(error.message().contains(part) && error.message().contains("node \"y\""), "{node}: {error}");
        assert_ne!(error.status(), Status::InternalError, "{node}");
    }
}

#[test]
fn rotations_are_their_formula_at_any_width() {
    for (heads, length, pairs) in [(1, 1, 1), (3, 5, 24), (2, 150, 32)] {
        same(
            &format!("x:2x{heads}x{length}x{} cos:2x{length}x{pairs} sin:2x{length}x{pairs}", 2 * pairs),
            "y = RotaryEmbedding x cos sin",
            "c = Unsqueeze cos [1]; s = Unsqueeze sin [1]; a b = Split x axis=3; ac = Mul a c; bs = Mul b s;
            as = Mul a s; bc = Mul b c; real = Sub ac bs; imaginary = Add as bc; y = Concat real imaginary axis=3",
            "y",
        );
    }
}
