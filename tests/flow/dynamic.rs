//! Shapes that depend on computed values.

use tachy::Status::{InvalidSize, InvalidValue};

use crate::common::{cpu, handles};
use crate::{check, host_steps, model, plan, refuse};

#[test]
fn any_computed_value_may_decide_a_shape() {
    let text = "x -> y e | e = Exp x; r = Relu x; s = ReduceSum r keepdims=0; n = Cast s to=7;
        steps = Range 0 n 1; size = Shape steps; wide = Expand s size; y = Concat wide e axis=0";
    check(&model(text), &[("[0.0,-1e9]", "[1.0,0] [1.0,0]"), ("[2.0]", "[2.0,2,7.389056] [7.389056]")]);
    assert_eq!(host_steps(&plan(&model(text), &cpu(), "f32[5000]{0}")), ["read back Range"]);
}

#[test]
fn a_length_summed_from_a_mask_needs_no_read_back() {
    let model = model("mask -> y | n = ReduceSum mask keepdims=0; y = Range 0 n 1");
    check(&model, &[("i64[100]{0}", "i64[0]"), ("i64[3]{1}", "[0,1,2]"), ("i64[5000]{0}", "i64[0]")]);
    assert!(host_steps(&plan(&model, &cpu(), "i64[100]{1}")).is_empty());
}

#[test]
fn non_zero_reads_back_only_its_count() {
    let model = model("x -> y | t = Transpose x; y = NonZero t");
    let sparse = format!("f32[5000]{{{}nan}}", "0,".repeat(2499));
    check(
        &model,
        &[
            ("f32[2,3]{0,1,nan,-0.0,0,2}", "i64[2,3]{1,2,2,0,0,1}"),
            ("f32[2,3]{1,0,0,0,3,2}", "i64[2,3]{0,1,2,0,1,1}"),
            ("bool[1,2]{1}", "i64[2,2]{0,1,0,0}"),
            ("i32[2,2]{0}", "i64[2,0]"),
            ("f32[0,2]", "i64[2,0]"),
            ("5", "i64[0,1]"),
            (&sparse, "i64[1,2]{2499,4999}"),
        ],
    );
    handles().iter().for_each(|handle| assert_eq!(host_steps(&plan(&model, handle, &sparse)), ["read back NonZero"]));
}

#[test]
fn compress_selects_along_an_axis_or_from_all() {
    let along = model("x c -> y | y = Compress x c axis=-1");
    check(&along, &[("f32[2,3] bool[3]{1,0,1}", "f32[2,2]{0,2,3,5}"), ("f32[2,3] bool[2]{0}", "f32[2,0]")]);
    check(&model("x c -> y | y = Compress x c"), &[("i32[2,3] bool[5]{0,1,0,0,1}", "i32[2]{1,4}")]);
    refuse(&along, "f32[2,3] bool[4]{0,1}", InvalidValue, &["node \"y\""]);
    refuse(&along, "f32[2,3] bool[1,3]{1}", InvalidSize, &["node \"y\"", "one axis"]);
}

#[test]
fn unique_gives_values_first_places_inverse_and_counts() {
    let unique = |settings: &str| model(&format!("x -> y a b c | t = Neg x; y a b c = Unique t {settings}"));
    let nothing = ("f32[0]", "f32[0] i64[0] i64[0] i64[0]");
    check(
        &unique(""),
        &[("f32[2,3]{nan,1,2,nan,1,-0.0}", "[-2.0,-1,0,nan] [2,1,5,0] [3,1,0,3,1,2] [1,2,1,2]"), nothing],
    );
    check(&unique("sorted=0"), &[("[1,2,1,3]", "[-1,-2,-3] [0,1,3] [0,1,0,2] [2,1,1]")]);
    check(&unique("axis=-1"), &[("i32[2,3]{1,1,1,2,3,2}", "i32[2,2]{-1,-1,-3,-2} [1,0] [1,0,1] [1,2]")]);
    check(&model("-> y | y = Unique [3,1,3]"), &[("", "[1,3]")]);
}

#[test]
fn suppression_keeps_the_best_boxes_of_each_class() {
    let model = model("b s most iou -> y | y = NonMaxSuppression b s most iou 0.1");
    // The second box has its corners swapped, and a third of its union with the first is shared.
    let given = "f32[1,3,4]{0,0,2,2,2,3,0,1,5,5,6,6} f32[1,2,3]{0.5,0.9,0.5,0.3,0.3,0.1}";
    let cases = [
        ("9 0.3", "i64[3,3]{0,0,1,0,0,2,0,1,0}"),
        ("9 0.34", "i64[5,3]{0,0,1,0,0,0,0,0,2,0,1,0,0,1,1}"),
        ("[1] 0.5", "i64[2,3]{0,0,1,0,1,0}"),
        ("0 0.5", "i64[0,3]"),
    ];
    cases.iter().for_each(|(settings, kept)| check(&model, &[(&format!("{given} {settings}"), kept)]));
    assert_eq!(host_steps(&plan(&model, &cpu(), &format!("{given} 9 0.3"))), ["compute NonMaxSuppression"]);
    refuse(&model, &format!("{given} 9 1.5"), InvalidValue, &["node \"y\"", "iou_threshold"]);
    refuse(&model, "f32[1,3,4] f32[1,2,4] 9 0.5", InvalidSize, &["node \"y\"", "do not fit"]);
}
