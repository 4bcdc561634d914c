//! No tiny file takes the process past 1 GiB. Each test has a process of its own, which on Linux is capped at that.

use std::process::Command;

use tachy::Status::InvalidSize;
use tachy::{ExecutorOptions, Input};

use crate::text::{assert_fails, model, tensors};
use crate::{handle, refuse, run};

const ALONE: &str = "LIMITS_TEST_IS_ALONE";

pub fn is_alone() -> bool {
    std::env::var_os(ALONE).is_some()
}

fn alone(name: &str, test: impl FnOnce()) {
    if is_alone() {
        return test();
    }
    let mut tests = Command::new(std::env::current_exe().unwrap());
    let output = tests.args(["--exact", &format!("peaks::{name}")]).env(ALONE, "1").output().unwrap();
    let [out, errors] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(output.status.success() && out.contains("1 passed"), "{out}{errors}");
}

#[test]
fn large_plans_are_refused() {
    let cases = "e = Expand x [1048576]; s = SplitToSequence e; y = ConcatFromSequence s axis=0 ! bytes of planning
        e = Expand x [50000]; s = SplitToSequence e; y = ConcatFromSequence s axis=0 ! bytes of planning
        e = Expand x [65536,1,1]; y = LSTM e f32[2,4,1] f32[2,4,1] direction=bidirectional ! bytes of planning
        e = Expand x [1,67108864,1]; y = DFT e ! terms in one step
        e = Expand x [1,67108859,1]; y = DFT e ! bytes of planning
        e = Expand x [8000,8000]; y = Det e ! terms in one step";
    alone("large_plans_are_refused", || refuse(None, cases));
}

#[test]
fn a_file_of_10_kb_fits_with_all_its_allowance_used() {
    alone("a_file_of_10_kb_fits_with_all_its_allowance_used", || {
        let using = |steps: usize, floats: usize| {
            let layer = format!("e = Expand x [{steps},1,1]; g = GRU e f32[2,3,1] f32[2,3,1] direction=bidirectional");
            let padded = model(&format!("x -> g y | {layer}; y = Expand x [{floats}]; unused = Neg f32[2400]"));
            assert!((9_800..10_000).contains(&padded.bytes().len()));
            run(&padded, "[1.0]", None)
        };
        assert_eq!(using(12_800, 160_000_000).unwrap()[1].dims(), [160_000_000]);
        assert_fails(using(18_000, 1), InvalidSize, &["bytes of planning"]);
        assert_fails(using(1, 162_000_000), InvalidSize, &["bytes of memory"]);
    });
}

/// Packed, these are as large as all of VGG-19's.
const WEIGHTS: &str = "w = ConstantOfShape [35088,4096]; e = Expand x [1,35088]; p = MatMul e w";

#[test]
fn weights_from_nothing_count_against_each_prediction() {
    alone("weights_from_nothing_count_against_each_prediction", || {
        let outputs = run(&model(&format!("x -> p | {WEIGHTS}")), "[1.0]", None).unwrap();
        assert_eq!(outputs[0].values::<f32>().unwrap(), [0.0; 4096]);
        refuse(None, &format!("{WEIGHTS}; y = Expand p [30000,4096] ! bytes of memory"));
    });
}

#[test]
fn a_refused_prediction_leaves_nothing_to_the_next() {
    alone("a_refused_prediction_leaves_nothing_to_the_next", || {
        // The sums and the output each fit, but not both.
        let large = model("x -> y | e = Expand x [140000000]; c = CumSum e 0; y = CumSum c 0");
        let (handle, inputs) = (handle(None), tensors("[1.0]"));
        let mut executor = large.executor(&handle, &ExecutorOptions::default()).unwrap();
        let loaded = handle.memory_usage().bytes;
        for _ in 0..2 {
            assert_fails(executor.predict(&[Input::from(&inputs[0])]), InvalidSize, &["bytes of memory"]);
            assert_eq!(handle.memory_usage().bytes, loaded);
        }
    });
}
