//! If, Loop, Scan, sequences and optionals.

use tachy::Status::{InvalidModel, InvalidSize, InvalidValue, NotImplemented};

use crate::common::{assert_close, cpu, handles, proto, tensor};
use crate::{check, host_steps, model, model_in, plan, refuse};

#[test]
fn a_branch_follows_a_computed_condition_and_sees_outer_names() {
    let text = "x -> y n | s = ReduceSum x keepdims=0; c = Greater s 0.0;
        y n = If c then_branch=(-> t x | t = Mul later x) else_branch=(-> t k | t = Concat x x axis=0; k = Neg 7.0);
        later = Add x 1.0";
    check(&model(text), &[("[1.0,2]", "[2.0,6] [1.0,2]"), ("[1.0,-2]", "[1.0,-2,1,-2] -7.0")]);
    assert_eq!(host_steps(&plan(&model(text), &cpu(), "[1.0,2]")), ["steer If"]);
}

#[test]
fn a_branch_that_shapes_or_small_inputs_decide_vanishes() {
    let branches = "y = If c then_branch=(-> t | t = Squeeze e [0]) else_branch=(-> t | t = Neg e)";
    let by_shape = model(&format!("x -> y | e = Exp x; n = Shape x end=1; c = Equal n 1; {branches}"));
    check(&by_shape, &[("f32[1,2]{0}", "[1.0,1]"), ("f32[2,1]{0}", "f32[2,1]{-1}")]);
    let by_input = model(&format!("x rate -> y | e = Exp x; c = Equal rate 8000; {branches}"));
    for (model, inputs) in [(by_shape, "f32[2,1]"), (by_input, "f32[2,1] 16000")] {
        let steps = plan(&model, &cpu(), inputs).steps;
        assert_eq!(Vec::from_iter(steps.iter().map(|step| &step.kernel)), ["map f32[2, 1] + exp,neg"]);
    }
}

#[test]
fn a_branch_that_is_not_taken_may_be_wrong() {
    let model = model("c -> y | y = If c then_branch=(-> t | t = Reshape [1,2] [3]) else_branch=(-> t | t = Neg [1])");
    check(&model, &[("bool[]{0}", "[-1]")]);
    refuse(&model, "bool[]{1}", InvalidSize, &["node \"y\" (If): node \"t\" (Reshape)"]);
    refuse(&model, "bool[2]{1}", InvalidSize, &["node \"y\" (If)", "bool[2]"]);
}

const SUMS: &str = "body=(i c sum -> c next next:f32[2] | f = Cast i to=1; d = Mul x f; next = Add sum d)";

#[test]
fn a_counted_loop_carries_and_stacks() {
    let counted = model(&format!("n x -> y all | y all = Loop n _ x {SUMS}"));
    let cases = [
        ("3 [1.0,2]", "[4.0,8] f32[3,2]{1,2,2,4,4,8}"),
        ("0 [1.0,2]", "[1.0,2] f32[0,2]"),
        ("-1 [1.0,2]", "[1.0,2] f32[0,2]"),
    ];
    check(&counted, &cases);
    assert!(host_steps(&plan(&counted, &cpu(), "3 [1.0,2]")).is_empty());
    check(
        &model(&format!("c x -> y | y = Loop 2 c x {SUMS}")),
        &[("bool[]{0} [1.0]", "[1.0]"), ("bool[]{1} [1.0]", "[2.0]")],
    );
}

#[test]
fn a_long_loop_is_planned_once() {
    let text = format!("x -> y last | y all = Loop 300 _ x {SUMS}; last = Gather all [0,-2]");
    check(&model(&text), &[("[1.0,2]", "[44851.0,89702] f32[2,2]{1,2,44552,89104}")]);
    for handle in handles() {
        let plan = plan(&model(&text), &handle, "[1.0,2]");
        assert_eq!(Vec::from_iter(plan.steps.iter().map(|step| step.runs)), [1, 300, 300, 1], "{:?}", plan.steps);
    }
}

#[test]
fn a_loop_stops_on_a_computed_condition_and_its_tensors_may_grow_and_swap() {
    let text = "x -> a b all | a b all = Loop _ bool[]{1} x [0.0] body=(i c p q -> more q longer i |
        twice = Mul p 2.0; longer = Concat p twice axis=0; top = ReduceMax longer keepdims=0; more = Less top 3.0)";
    let cases = [("[1.0]", "[0.0,0] [1.0,2,2,4] [0,1,2]"), ("[9.0]", "[0.0] [9.0,18] [0]")];
    check(&model(text), &cases);
    // Exporters spell `break` in a `for` loop with no initial condition.
    check(&model(&text.replace("_ bool[]{1}", "9223372036854775807 _")), &cases);
}

#[test]
fn loops_and_branches_nest_and_the_counter_may_decide_a_shape() {
    let text = "x -> y | y = Loop 3 _ 0.0 body=(i c a -> c b | end = Add i [1]; part = Slice x [0] end;
        b = Loop end _ a body=(j d s -> d t | v = Gather part j; odd = Greater v 1.5;
            t = If odd then_branch=(-> u | u = Add s v) else_branch=(-> s |)))";
    check(&model(text), &[("[1.0,2,4]", "8.0"), ("[2.0,0,0]", "6.0")]);
}

#[test]
fn faulty_loops_are_errors_that_name_the_node() {
    let growing = "x -> y | _ y = Loop 2 _ x body=(i c a -> c b b | b = Concat a a axis=0)";
    refuse(&model(growing), "[1.0]", InvalidSize, &["(Loop)", "cannot be stacked"]);
    for turns in ["_", "10000001"] {
        let endless = format!("x -> y | y = Loop {turns} _ x body=(i c a -> d b | d = Identity c; b = Neg a)");
        refuse(&model(&endless), "[1.0]", InvalidSize, &["node \"y\" (Loop)", "limit of 10000000 turns"]);
    }
    let past_the_end = "x -> y | y = Loop 3 _ body=(i c -> c v | v = Gather x i)";
    refuse(&model(past_the_end), "[1.0,2]", InvalidValue, &["node \"y\" (Loop)", "node \"v\" (Gather)"]);
    for (text, part) in [
        ("y = Loop 2 _ x body=(i c -> c x |)", "has 2 inputs and 2 outputs, but needs 3 and 2"),
        ("y = Loop 2 _ x", "attribute body is missing"),
        ("y = If x then_branch=(-> x |) else_branch=(-> t | t = Neg y)", "node \"y\" (If) depends on its own output"),
        ("z = If x then_branch=(-> t | t = Neg x) else_branch=(-> x |); y = Neg t", "nothing defines tensor \"t\""),
        ("y = tachy.Leave x", "no file may use"),
    ] {
        refuse(&model(&format!("x -> y | {text}")), "bool[]{1}", InvalidModel, &[part]);
    }
}

#[test]
fn subgraphs_nest_up_to_a_limit() {
    let nested = |depth: usize| {
        let wrap = |inner: String, _| format!("y = If c then_branch=(-> y | {inner}) else_branch=(-> c |)");
        model(&format!("c -> y | {}", (0..depth).fold("y = Not c".into(), wrap)))
    };
    check(&nested(30), &[("bool[]{1}", "bool[]{0}")]);
    [31, 60].into_iter().for_each(|depth| refuse(&nested(depth), "", InvalidSize, &["limit of 30"]));
}

#[test]
fn a_scan_reads_and_writes_along_any_axis_in_either_direction() {
    let text =
        "s x z -> t a b | t a b = Scan s x z num_scan_inputs=2 scan_input_axes=[-1,0] scan_input_directions=[1,0]
        scan_output_axes=[1,0] scan_output_directions=[0,1] body=(p u v -> q q:f32[2] v:f32[] | q = Add p u)";
    let model = model(&text.replace("\n", " "));
    let full = ("[0.0,10] f32[2,3] [7.0,8,9]", "[3.0,22] f32[2,3]{2,3,3,15,19,22} [9.0,8,7]");
    check(&model, &[full, ("[0.0,10] f32[2,0] f32[0]", "[0.0,10] f32[2,0] f32[0]")]);
    refuse(&model, "[0.0,10] f32[2,3] f32[4]", InvalidSize, &["node \"t\"", "different lengths, 3 and 4"]);
}

#[test]
fn opset_8s_scan_has_a_batch_and_lengths() {
    let scan = |lengths: &str, direction: usize| {
        let settings = format!("num_scan_inputs=1 directions=[{direction}]");
        model_in(
            8,
            &format!("n s x -> t all | t all = Scan {lengths} s x {settings} body=(p u -> q q:f32[] | q = Add p u)"),
        )
    };
    let inputs = "[2,0,3] [0.0,10,20] f32[3,3]";
    check(&scan("_", 0), &[(inputs, "[3.0,22,41] f32[3,3]{0,1,3,13,17,22,26,33,41}")]);
    check(&scan("n", 1), &[(inputs, "[1.0,10,41] f32[3,3]{1,1,0,0,0,0,28,35,41}")]);
    for lengths in ["[4,0,0]", "[-1,0,0]"] {
        refuse(&scan("n", 0), &inputs.replace("[2,0,3]", lengths), InvalidSize, &["node \"t\""]);
    }
}

#[test]
fn sequences_are_edited_without_changing_each_other() {
    let text = "x at -> n first y z | s = SplitToSequence x keepdims=0; k = Neg x; row = Gather k 0;
        a = SequenceInsert s row; b = SequenceInsert s [9.0,9]; c = SequenceInsert a [7.0,7] at; d = SequenceErase c;
        e = SequenceErase b 0; n = SequenceLength c; first = SequenceAt a -1;
        y = ConcatFromSequence d axis=0; z = ConcatFromSequence e axis=-1 new_axis=1";
    let result = |joined: &str| format!("4 [0.0,-1] {joined} f32[2,2]{{2,9,3,9}}");
    check(&model(text), &[("f32[2,2] 0", &result("[7.0,7,0,1,2,3]")), ("f32[2,2] -2", &result("[0.0,1,7,7,2,3]"))]);
    assert!(host_steps(&plan(&model(text), &cpu(), "f32[2,2] 0")).is_empty());
    for position in [4, -4] {
        refuse(&model(text), &format!("f32[2,2] {position}"), InvalidValue, &["node \"c\"", "outside a sequence of 3"]);
    }
    let split =
        model("x k -> n y | s = SplitToSequence x k axis=1 keepdims=0; n = SequenceLength s; y = SequenceAt s -1");
    check(
        &split,
        &[("f32[1,5] 1", "5 [4.0]"), ("f32[1,5] 2", "3 f32[1,1]{4}"), ("f32[1,5] [2,3]", "2 f32[1,3]{2,3,4}")],
    );
    ["0", "[2,2]", "[6,-1]"]
        .iter()
        .for_each(|k| refuse(&split, &format!("f32[1,5] {k}"), InvalidSize, &["node \"s\""]));
}

#[test]
fn a_loop_fills_a_sequence_and_a_body_maps_one() {
    let text = "n x -> y | empty = SequenceEmpty; s = Loop n _ empty body=(i c a -> c b | t = Add x i; b = SequenceInsert a t);
        m k = SequenceMap s x s body=(a b c -> d e | d = Mul a c; e = Concat b d axis=0);
        all = ConcatFromSequence k axis=0; y = Slice all [-4] [9999]";
    check(&model(text), &[("2 [5]", "[5,25,5,36]"), ("300 [0]", "[0,88804,0,89401]")]);
    assert!(plan(&model(text), &cpu(), "300 [0]").steps.iter().filter(|step| step.runs == 300).count() >= 2);
    refuse(&model(text), "0 [0]", InvalidSize, &["node \"all\"", "empty"]);
    let uneven = "x -> y | a = SequenceConstruct x; b = SequenceConstruct x x;
        m = SequenceMap a b body=(p q -> q |); y = SequenceAt m 0";
    refuse(&model(uneven), "[1]", InvalidSize, &["different lengths"]);
}

#[test]
fn optionals_pass_through_branches() {
    let text = "c x -> has y | o = If c then_branch=(-> t | t = Optional x) else_branch=(-> t | t = Optional);
        has = OptionalHasElement o; y = If has then_branch=(-> t | t = OptionalGetElement o) else_branch=(-> t | t = Neg x)";
    check(&model(text), &[("bool[]{1} [2]", "bool[]{1} [2]"), ("bool[]{0} [2]", "bool[]{0} [-2]")]);
    refuse(&model("-> y | o = Optional; y = OptionalGetElement o"), "", InvalidValue, &["node \"y\"", "empty"]);
}

#[test]
fn sequences_and_optionals_stay_inside_the_graph() {
    refuse(&model("x -> y | y = SequenceConstruct x"), "[1]", InvalidModel, &["output \"y\"", "a sequence"]);
    refuse(&model("x -> y | s = SequenceConstruct x; y = Neg s"), "[1]", InvalidModel, &["node \"y\"", "a sequence"]);
    let mut declared = model("x -> y | y = Identity x");
    declared.graph().input[0].value_type = Some(proto::Type { sequence_type: Some(()), ..Default::default() });
    declared.graph().output[0].value_type = Some(proto::Type { optional_type: Some(()), ..Default::default() });
    refuse(&declared, "", NotImplemented, &["input \"x\": a sequence", "output \"y\": an optional"]);
}

#[test]
fn a_counter_has_the_rank_that_the_body_declares() {
    check(&model("x -> y | y = Loop 2 _ body=(i:i64[1] c -> c r | r = Gather x i)"), &[("[5.0,6]", "f32[2,1]{5,6}")]);
}

#[test]
fn a_computed_position_is_listed_as_read_back() {
    let steps = |rest: &str| {
        let text = format!("x -> y | k = ArgMax x keepdims=0; n = Add k 1; {rest}");
        host_steps(&plan(&model(&text), &cpu(), "[1.0,2]")).join(", ")
    };
    assert_eq!(steps("q = SplitToSequence x; y = SequenceAt q k"), "read back SequenceAt");
    assert_eq!(steps("q = SplitToSequence x n; y = ConcatFromSequence q axis=0"), "read back SplitToSequence");
}

#[test]
fn a_long_sequence_is_joined_along_any_axis() {
    let joined = |last: &str, rest: &str| {
        model(&format!(
            "x -> y | e = SequenceEmpty; s = Loop 1025 _ e body=(i c a -> c b | t = Add x i; b = SequenceInsert a t);
            q = SequenceInsert s {last}; {rest}"
        ))
    };
    let (x, tail) = ("i64[2,1]{0,5000}", "y = Slice j [-3] [9999] [-1]");
    let uneven = joined("i64[2,2]{7,8,9,10}", &format!("j = ConcatFromSequence q axis=1; {tail}"));
    check(&uneven, &[(x, "i64[2,3]{1024,7,8,6024,9,10}")]);
    assert!(host_steps(&plan(&uneven, &cpu(), x)).contains(&"compute ConcatFromSequence"));
    let stacked = joined("x", &format!("j = ConcatFromSequence q axis=-1 new_axis=1; {tail}"));
    check(&stacked, &[(x, "i64[2,1,3]{1023,1024,0,6023,6024,5000}")]);
    refuse(&joined("i64[3,1]", "y = ConcatFromSequence q axis=1"), x, InvalidSize, &["node \"y\"", "cannot be joined"]);
    refuse(&joined("f32[2,1]", "y = ConcatFromSequence q axis=1"), x, InvalidModel, &["both i64 and f32"]);
}

#[test]
fn a_loop_that_edits_a_long_sequence_is_not_unrolled() {
    let text = "x -> y | q = SplitToSequence x; r = Loop 200 _ q body=(i c s -> c t | t = SequenceErase s 0);
        y = SequenceLength r";
    assert_close(&model(text).run(&cpu(), &[tensor("f32[4000]")]).unwrap()[0], &tensor("3800"), 0.0, "y");
    assert_eq!(host_steps(&plan(&model(text), &cpu(), "f32[4000]")), ["steer Loop"]);
}
