//! The limits in docs/limits.md, and what fuzzing has found. On Linux the process caps its own memory and time.

#[path = "../common/mod.rs"]
mod common;
mod findings;
mod growth;
mod peaks;
#[path = "../flow/text.rs"]
mod text;

use common::{Model, proto};
use tachy::Status::InvalidSize;
use tachy::{Handle, HandleOptions, Resources, Result, Tensor};
use text::{assert_fails, function, model, tensors, with};

/// The least that a cap lowers the allowance to, which makes it quick to use up.
const SMALL_CAP: Option<usize> = Some(32 << 20);

fn cap_the_process() {
    #[cfg(target_os = "linux")]
    for (resource, most) in
        [(libc::RLIMIT_DATA, if peaks::is_alone() { 1 << 30 } else { 2 << 30 }), (libc::RLIMIT_CPU, 120)]
    {
        #[expect(unsafe_code, reason = "std cannot set limits")]
        // SAFETY: it only reads the struct.
        let status = unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }) };
        assert_eq!(status, 0);
    }
}

fn handle(memory_cap_bytes: Option<usize>) -> Handle {
    cap_the_process();
    let options = HandleOptions { device: Some("cpu".into()), threads: Some(1) };
    Handle::with_resources(&options, &Resources { memory_cap_bytes, ..Resources::default() }).unwrap()
}

/// Loads and predicts on the CPU, with the small stack of an engine's job.
fn run(model: &Model, inputs: &str, memory_cap_bytes: Option<usize>) -> Result<Vec<Tensor>> {
    let handle = handle(memory_cap_bytes);
    let (thread, inputs) = (std::thread::Builder::new().stack_size(256 << 10), tensors(inputs));
    std::thread::scope(|scope| thread.spawn_scoped(scope, || model.run(&handle, &inputs)).unwrap().join().unwrap())
}

/// Each line is nodes that make `y` from the input `x`, and then a part of the error.
#[track_caller]
fn refuse(cap: Option<usize>, cases: &str) {
    for case in cases.replace("\n            ", " ").lines().filter(|line| !line.trim().is_empty()) {
        let (nodes, part) = case.split_once(" ! ").expect(case);
        let error = run(&model(&format!("x -> y | {nodes}")), "[1.0]", cap).expect_err(case);
        assert!(error.message().contains(part), "{case}: {error}");
    }
}

#[test]
fn a_tiny_model_cannot_take_gigabytes() {
    refuse(
        None,
        "y = ConstantOfShape [1000000000] ! bytes of memory pass the limit
        y = Expand x [1000000000] ! bytes of memory pass the limit
        y = Tile x [1000000000] ! bytes of memory pass the limit
        y = Pad x [0,1000000000] ! bytes of memory pass the limit
        y = Pad x [0,1000000000] mode=wrap ! bytes of planning pass the limit
        y = RandomNormal shape=[1000000000] ! bytes of memory pass the limit
        y = Range 0 1000000000 1 ! bytes of planning pass the limit
        y = Resize x _ _ [250000000] ! bytes of planning pass the limit
        w = Expand 1.0 [1,1000000000]; y = MatMul x w ! bytes of planning pass the limit
        r = Range 0 15000000 1; y = Unique r ! bytes of planning pass the limit
        y = Expand x [1048576,1048577] ! limit of 1099511627776 elements
        e = Expand x [2000000]; s = SplitToSequence e; y = SequenceLength s ! the limit is 1048576",
    );
    let mut sparse = model("-> y | y = Identity w");
    let [values, indices] = ["[1.0]", "[0]"].map(|text| common::stored("w", &common::tensor(text)));
    sparse.graph().sparse_initializer.push(proto::SparseTensor { values, indices, dims: vec![1 << 30] });
    assert_fails(run(&sparse, "", None), InvalidSize, &["weight \"w\"", "bytes of memory pass the limit"]);
}

#[test]
fn no_step_runs_beyond_cancelling() {
    refuse(
        None,
        "e = Expand x [1000000,1000000]; y = ReduceSum e ! terms in one step pass the limit
        e = Expand x [1,1,200,200]; d = Cast e to=11; y = Conv d d pads=[99,99,99,99] ! terms in one step pass the limit
        e = Expand x [4096,4096]; y = MatMul e e ! terms in one step pass the limit
        e = Expand x [1,1,2048,2048]; y = MaxPool e kernel_shape=[1024,1024] ! terms in one step pass the limit",
    );
}

#[test]
fn long_scans_scatters_and_sorts_are_not_taken_for_quadratic() {
    for nodes in ["c = CumSum m 0; y = ArgMax c", "n = NonZero m; y = Size n", "v _ = TopK m [200000]; y = ReduceMax v"]
    {
        let text = format!("x -> y | r = Range 0 200000 1; one = Cast x to=7; m = Mul r one; {nodes}");
        assert_eq!(run(&model(&text), "[1.0]", None).expect(nodes)[0].values::<i64>().unwrap(), [199_999], "{nodes}");
    }
}

#[test]
fn planning_ends_however_much_a_model_asks_for() {
    refuse(
        SMALL_CAP,
        "e = Expand x [65536,1,1]; y = LSTM e f32[1,4,1] f32[1,4,1] ! bytes of planning
        e = Expand x [65537,1,1]; y = LSTM e f32[1,4,1] f32[1,4,1] ! the limit is 65536
        e = Expand x [4000,4000]; y = Det e ! terms in one step
        e = Expand x [1000000]; s = SplitToSequence e; y = SequenceLength s ! bytes of planning
        b = Expand f32[4]{0} [1,100000,4]; s = Expand x [1,1,100000];
            y = NonMaxSuppression b s 100000 ! bytes of planning
        e = Expand x [0,1,1000000000]; y = Col2Im e [1000000000] [1] ! bytes of planning",
    );
    // Each of these is small, and is freed before the next.
    let ranges = String::from_iter((0..200).map(|at| format!("r{at} = Range 0 100000 1; s{at} = Size r{at};")));
    let sizes = String::from_iter((0..200).map(|at| format!(" s{at}")));
    refuse(SMALL_CAP, &format!("{ranges} y = Max{sizes} ! bytes of planning"));
}

#[test]
fn a_cap_raises_the_allowance_and_so_do_inputs() {
    let long = model("x -> y | e = Expand x [65536,1,1]; _ y = RNN e f32[1,1,1] f32[1,1,1]");
    assert_fails(run(&long, "[1.0]", SMALL_CAP), InvalidSize, &["a larger memory cap"]);
    assert_eq!(run(&long, "[1.0]", Some(1 << 30)).unwrap()[0].dims(), [1, 1, 1]);
    assert_eq!(run(&long, "f32[65536,1,1]", SMALL_CAP).unwrap()[0].dims(), [1, 1, 1]);
}

#[test]
fn a_loop_is_not_unrolled_into_more_steps_than_planning_allows() {
    let layers = model(
        "x -> y | y = Loop 250 _ x body=(i c h -> c r | l = LSTM h f32[1,4,1] f32[1,4,1]; r = Reshape l [100,1,1])",
    );
    assert_eq!(run(&layers, "f32[100,1,1]", SMALL_CAP).unwrap()[0].dims(), [100, 1, 1]);
}

#[test]
fn a_small_model_may_list_a_second_of_sound() {
    let generator = model(
        "x -> y | e = SequenceEmpty; s = Loop 48000 _ e body=(i c a -> c b | t = Add x i; b = SequenceInsert a t);
        y = ConcatFromSequence s axis=0",
    );
    assert_eq!(run(&generator, "[0]", None).unwrap()[0].values::<i64>().unwrap(), Vec::from_iter(0..48000));
}

#[test]
fn recurrent_layers_count_only_their_fused_steps() {
    // Unfused, these would take 66 MB of planning.
    let long = model("x -> y | e = Expand x [5000,1,1]; y = GRU e f32[1,3,1] f32[1,3,1]");
    assert_eq!(run(&long, "[1.0]", SMALL_CAP).unwrap()[0].dims(), [5000, 1, 1, 1]);
}

#[test]
fn the_largest_cap_lifts_the_allowance() {
    // The product is planned, and then dropped.
    let large = model("x -> y | e = Expand x [4096,4096]; p = MatMul e e; y = Size p");
    assert_fails(run(&large, "[1.0]", None), InvalidSize, &["terms in one step"]);
    assert_eq!(run(&large, "[1.0]", Some(usize::MAX)).unwrap()[0].values::<i64>().unwrap(), [1 << 24]);
}

#[test]
fn calls_cannot_multiply_long_attributes_or_names() {
    let tower = |leaf: &str| {
        let level = |at| function(&format!("F{at}"), &format!("x -> y | t = own.F{0} x; y = own.F{0} t", at - 1));
        let functions = (1..17).map(level).chain([function("F0", leaf)]);
        run(&with("x -> y | y = own.F16 x", functions), "[1.0]", SMALL_CAP)
    };
    let (list, name) = ("1,".repeat(5000), "n".repeat(10_000));
    for leaf in [format!("x -> y | y = Relu x unused=[{list}1]"), format!("x -> y | {name} = Relu x; y = Relu {name}")]
    {
        assert_fails(tower(&leaf), InvalidSize, &["bytes of planning pass the limit"]);
    }
}

#[test]
fn lists_that_are_searched_are_short() {
    let listing = |count| model(&format!("x -> y | y = Relu x{}", " unused=1".repeat(count)));
    run(&listing(256), "[1.0]", None).unwrap();
    assert_fails(run(&listing(257), "[1.0]", None), InvalidSize, &["257 attributes pass the limit of 256"]);
    let mut importing = listing(0);
    importing.0.opset_import.resize_with(257, Default::default);
    assert_fails(run(&importing, "[1.0]", None), InvalidSize, &["257 opsets pass the limit of 256"]);
}

#[test]
fn a_model_has_at_most_a_million_nodes() {
    let mut model = model("x -> x |");
    model.graph().node.resize_with(1_000_001, Default::default);
    assert_fails(run(&model, "[1.0]", None), InvalidSize, &["limit of 1000000 nodes"]);
}

#[test]
fn the_deepest_nesting_fits_a_small_stack() {
    let nested = |depth: usize, node: &str| {
        let inner = (0..depth).fold("y0 = Neg x".to_owned(), |inner, at| {
            node.replace('%', &format!("y{}", at + 1)).replace('@', &format!("y{at} | {inner}"))
        });
        run(&model(&format!("x -> y{depth} | c = Cast x to=9; n = Cast x to=7; {inner}")), "[1.0]", None)
    };
    let branch = "% = If c then_branch=(-> @) else_branch=(-> x |)";
    let known_branch = branch.replace("If c", "If bool[]{1}");
    for node in [branch, &known_branch, "% = Loop n _ x body=(i go v -> go @)", "% = Loop 1 _ x body=(i go v -> go @)"]
    {
        assert_eq!(nested(30, node).unwrap()[0].values::<f32>().unwrap(), [-1.0]);
        [31, 60].into_iter().for_each(|depth| assert_fails(nested(depth, node), InvalidSize, &["limit of 30"]));
    }
}
