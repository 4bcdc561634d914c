//! State that an executor keeps must be what passing each output back by hand would give.

mod common;

use common::{Model, assert_close, cpu, handles, random, tensor};
use tachy::{Executor, ExecutorOptions, Handle, Input, Output, Result, SharedExecutor, Status, Tensor};

/// So wide that a cache of a few entries has to move.
const WIDTH: usize = 8192;
const APPENDS: &str = "next = Concat past x axis=1";

/// `nodes` make `next` from `past` and `x`. The output `y` reads all three, and fails if `at` is out of range.
fn model(nodes: &str) -> Model {
    Model::new(17)
        .inputs(&format!("x:f32[batch,new,{WIDTH}] at:i64[1] past:f32[batch,old,{WIDTH}]"))
        .nodes(nodes)
        .nodes("a = ReduceSum next [1]; b = ReduceSum past [1]; c = Sub a b; d = Gather x at axis=1; y = Mul c d")
        .outputs("y next")
}

fn keeping(input: &str, output: &str) -> ExecutorOptions {
    ExecutorOptions { state: vec![(input.into(), output.into())], ..Default::default() }
}

fn stateful(nodes: &str, handle: &Handle) -> Executor {
    model(nodes).executor(handle, &keeping("past", "next")).unwrap()
}

fn read(executor: &Executor, name: &str) -> Tensor {
    let (dtype, dims) = executor.state_shape(name).unwrap();
    let mut copy = Tensor::zeros(dtype, dims).unwrap();
    executor.read_state(name, &mut Output::from_bytes(copy.bytes_mut())).unwrap();
    copy
}

fn entries(count: usize, seed: u64) -> Tensor {
    random(&[2, count, WIDTH], seed)
}

fn step(executor: &mut Executor, x: &Tensor, at: i64) -> Result<Tensor> {
    Ok(executor.predict(&[x.into(), Input::new(&[1], &[at])])?.outputs.remove(0))
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T>, status: Status, words: &str) {
    let error = outcome.err().expect("it must fail");
    assert!(error.status() == status && error.message().contains(words), "{error:?}");
}

#[test]
fn any_update_equals_passing_it_back_and_survives_a_failure() {
    let updates = [
        APPENDS,
        "r = Relu x; next = Concat past r x axis=1",
        "next = Concat x past axis=1",
        "next = Identity past",
        "next = Neg past",
        "all = Concat past x axis=1; next = Slice all [-3] [99] [1]",
        "all = Concat past x axis=1; next = Tanh all",
        "one = Concat past x axis=1; next = Concat one x axis=1",
        "n = Neg x; one = Concat past n axis=1; s = ReduceMax one axes=[1]; t = Add x s; next = Concat past t axis=1",
    ];
    for (handle, nodes) in handles().iter().flat_map(|handle| updates.map(|nodes| (handle, nodes))) {
        let (mut kept, mut past) = (stateful(nodes, handle), entries(1, 0));
        let mut by_hand = model(nodes).executor(&cpu(), &ExecutorOptions::default()).unwrap();
        for (round, count) in [1, 2, 1, 5, 1].into_iter().enumerate() {
            let (x, at) = (entries(count, round as u64 + 1), tensor("[0]"));
            let inputs = [&x, &at, &past].map(Input::from);
            let got = kept.predict(&inputs[..if round == 0 { 3 } else { 2 }]).unwrap().outputs;
            let mut expected = by_hand.predict(&inputs).unwrap().outputs;
            assert_close(&got[0], &expected[0], 1e-4, nodes);
            assert_eq!(got[1].dims(), [0]);
            assert_fails(step(&mut kept, &entries(1, 99), 7), Status::InvalidValue, "out of range");
            past = expected.remove(1);
            assert_close(&read(&kept, "past"), &past, 1e-5, nodes);
        }
    }
}

#[test]
fn a_cache_is_not_copied_and_seldom_moves() {
    for (nodes, most_moves) in [(APPENDS, 5), ("next = Identity past", 0)] {
        let (mut executor, x, at) = (stateful(nodes, &cpu()), entries(1, 1), tensor("[0]"));
        executor.predict(&[&x, &at, &entries(2, 2)].map(Input::from)).unwrap();
        let mut moves = 0;
        for _ in 0..64 {
            let plan = executor.plan(&[&x, &at].map(Input::from)).unwrap();
            let mut maps = plan.steps.iter().filter(|step| step.kernel.starts_with("map"));
            moves += usize::from(maps.any(|step| !step.kernel.contains(&format!("[2, 1, {WIDTH}]"))));
            step(&mut executor, &x, 0).unwrap();
        }
        assert!(moves <= most_moves, "{nodes}: {moves} moves");
    }
}

#[test]
fn a_cache_starts_empty_and_can_be_rewound_and_reset() {
    for handle in handles() {
        let (mut executor, mut fresh) = (stateful(APPENDS, &handle), stateful(APPENDS, &handle));
        assert_fails(executor.state_shape("past"), Status::NotReady, "no value");
        step(&mut executor, &entries(3, 1), 0).unwrap();
        step(&mut executor, &entries(2, 2), 0).unwrap();
        assert_fails(executor.rewind_state(6), Status::InvalidSize, "has 5 entries");
        executor.rewind_state(3).unwrap();
        executor.clear();
        step(&mut fresh, &entries(3, 1), 0).unwrap();
        let [got, expected] = [&mut executor, &mut fresh].map(|each| step(each, &entries(1, 3), 0).unwrap());
        assert_close(&got, &expected, 0.0, "after rewinding");
        assert_close(&read(&executor, "past"), &read(&fresh, "past"), 0.0, "after rewinding");

        executor.rewind_state(0).unwrap();
        step(&mut executor, &entries(2, 4), 0).unwrap();
        assert_close(&read(&executor, "past"), &entries(2, 4), 0.0, "from the start");
        executor.reset_state();
        let x = random(&[1, 1, WIDTH], 5);
        step(&mut executor, &x, 0).unwrap();
        assert_close(&read(&executor, "past"), &x, 0.0, "with another batch");
    }
}

#[test]
fn recurrent_state_starts_as_zeros_and_may_decide_a_shape() {
    let model = Model::new(17)
        .inputs("x:f32[batch,2] in.sum:f32[batch,2] in.count:i64[1]")
        .nodes("out.sum = Add in.sum x; out.count = Add in.count [1]; y = Tile out.count out.count")
        .outputs("y out.count out.sum");
    for handle in handles() {
        let mut executor = model.executor(&handle, &keeping("in.*", "out.*")).unwrap();
        for expected in ["[1]", "[2,2]", "[3,3,3]"] {
            let outputs = executor.predict(&[(&tensor("f32[2,2]")).into()]).unwrap().outputs;
            assert_close(&outputs[0], &tensor(expected), 0.0, "the count");
        }
        assert_close(&read(&executor, "in.sum"), &tensor("f32[2,2]{0,3,6,9}"), 0.0, "the sum");
        assert_fails(executor.rewind_state(0), Status::InvalidValue, "computed anew");
    }
}

#[test]
fn a_limit_is_met_only_by_the_token_that_passes_it() {
    let nodes = "next = Concat past x axis=0; old = Size past; y = Gather f32[5] old";
    let model = Model::new(17).inputs("x:f32[1] past:f32[old]").nodes(nodes).outputs("y next");
    let (mut executor, x) = (model.executor(&cpu(), &keeping("past", "next")).unwrap(), tensor("f32[1]"));
    for position in 0..5 {
        assert_eq!(executor.predict(&[(&x).into()]).unwrap().outputs[0].values::<f32>().unwrap(), [position as f32]);
    }
    assert_fails(executor.predict(&[(&x).into()]), Status::InvalidValue, "out of range");
}

#[test]
fn sizes_are_taken_as_exporters_spell_it() {
    let cases = [
        ("n = Gather s 1", Some(3)),
        ("n = Gather s -3", Some(2)),
        ("n = Gather s 3", None),
        ("l = Slice s [-1] [9223372036854775807] [0]; n = Squeeze l [0]", Some(4)),
        ("l = Slice s [-2] [-1]; n = Squeeze l [0]", Some(3)),
        ("l = Slice s [-1] [0]; n = Squeeze l [0]", None),
        ("l = Slice s [1] [2] [0] [-1]; n = Squeeze l [0]", None),
        ("t = Shape x start=1; n = Gather t 1", Some(4)),
    ];
    for (nodes, size) in cases {
        let model =
            Model::new(17).inputs("x").nodes(&format!("s = Shape x; {nodes}; y = Unsqueeze n [0]")).outputs("y");
        let outputs = model.run(&cpu(), &[tensor("f32[2,3,4]")]).ok();
        assert_eq!(
            outputs.map(|outputs| outputs[0].values::<i64>().unwrap().to_vec()),
            size.map(|size| vec![size]),
            "{nodes}"
        );
    }
}

#[test]
fn a_placeholder_leaves_the_state_but_a_model_can_empty_it() {
    for (nodes, left) in [("next = Identity f32[0,1,3]", 4), ("next = Slice past [0] [0] [1]", 0)] {
        let model = Model::new(17).inputs("past").nodes(nodes).outputs("next");
        let mut executor = model.executor(&cpu(), &keeping("past", "next")).unwrap();
        executor.predict(&[(&tensor("f32[2,4,3]")).into()]).unwrap();
        executor.predict(&[]).unwrap();
        assert_close(&read(&executor, "past"), &tensor(&format!("f32[2,{left},3]")), 0.0, nodes);
    }
}

#[test]
fn queued_predictions_follow_each_other() {
    for handle in handles() {
        let (shared, all) = (SharedExecutor::from(stateful(APPENDS, &handle)), random(&[1, 4, WIDTH], 1));
        let start = |x| shared.predict_async(&[Input::new(&[1, 1, WIDTH], x), Input::new(&[1], &[0i64])], |_| {});
        let pending: Vec<_> = all.values::<f32>().unwrap().chunks(WIDTH).map(|x| start(x).unwrap()).collect();
        pending[3].wait().unwrap();
        assert_close(&shared.with(|executor| Ok(read(executor, "past"))).unwrap(), &all, 0.0, "the cache");
    }
}

#[test]
fn results_on_the_device_feed_other_executors() {
    let model = Model::new(17).inputs("x").nodes("y = Add x x").outputs("y");
    for handle in handles() {
        let mut first =
            model.executor(&handle, &ExecutorOptions { device_results: true, ..Default::default() }).unwrap();
        let once = first.predict(&[(&tensor("f32[3]")).into()]).unwrap();
        let twice = first.predict(&[once.as_input(0).unwrap()]).unwrap();
        drop(first);
        assert!(twice.outputs.is_empty() && twice.describe(["y"]).ends_with("f32[3] on the device"));
        let mut second = model.executor(&handle, &ExecutorOptions::default()).unwrap();
        let outputs = second.predict(&[twice.as_input(0).unwrap()]).unwrap().outputs;
        assert_close(&outputs[0], &tensor("f32[3]{0,8,16}"), 0.0, "doubled three times");
    }
}

#[test]
fn mistakes_are_refused() {
    let create = |input, output| model(APPENDS).executor(&cpu(), &keeping(input, output));
    assert_fails(create("cache.*", "next"), Status::InvalidValue, "no input \"cache.*\"");
    assert_fails(create("pa*", "ne*"), Status::InvalidValue, "no output \"nest\"");
    assert_fails(create("*", "next"), Status::InvalidValue, "two pairs");
    assert_fails(create("at", "y").unwrap().predict(&[(&entries(1, 1)).into()]), Status::InvalidValue, "missing");

    let (x, at) = (entries(1, 1), tensor("[0]"));
    let inputs = [Input::from(&x), Input::from(&x).named("past")];
    assert_fails(create("at", "y").unwrap().predict(&inputs), Status::InvalidValue, "new value of state \"at\"");
    let mut executor = stateful(APPENDS, &cpu());
    let outputs = &mut [Output::new::<f32>(&mut []).named("next")];
    assert_fails(executor.predict_into(&[&x, &at].map(Input::from), outputs), Status::InvalidValue, "kept as state");
    assert_fails(executor.state_shape("x"), Status::InvalidValue, "not state");
    assert_fails(
        step(&mut stateful("next = Identity past", &cpu()), &x, 0),
        Status::InvalidValue,
        "give it as an input",
    );

    // One name for two lengths must not pass for a cache of zeros.
    let model = Model::new(17).inputs("x:f32[length] past:f32[length]").nodes("next = Concat past x axis=0");
    let mut executor = model.outputs("next").executor(&cpu(), &keeping("past", "next")).unwrap();
    assert_fails(executor.predict(&[(&tensor("f32[2]")).into()]), Status::InvalidValue, "give it as an input");
}

#[test]
fn attention_token_by_token_equals_one_pass() {
    const TOKENS: usize = 150;
    let spelled = "next.k = Concat past.k x axis=2; next.v = Concat past.v x axis=2
        sizes = Shape next.k; total = Gather sizes 2; before = Shape past.k; old = Gather before 2
        keys = Range 0 total 1; queries = Range old total 1; rows = Unsqueeze queries [1]
        seen = LessOrEqual keys rows; mask = Where seen 0.0 -inf; t = Transpose next.k perm=[0,1,3,2]
        scores = MatMul x t; masked = Add scores mask; weights = Softmax masked; y = MatMul weights next.v";
    let operator = "y next.k next.v = Attention x x x _ past.k past.v is_causal=1";
    let all = random(&[1, 1, TOKENS, 8], 1);
    for (handle, nodes) in handles().iter().flat_map(|handle| [(handle, spelled), (handle, operator)]) {
        let ports = "x:f32[1,1,new,8] past.k:f32[1,1,old,8] past.v:f32[1,1,old,8]";
        let model = Model::new(23).inputs(ports).nodes(nodes).outputs("y next.k next.v");
        let mut executor = model.executor(handle, &keeping("past.*", "next.*")).unwrap();
        let expected = executor.predict(&[(&all).into()]).unwrap().outputs.remove(0);
        executor.rewind_state(0).unwrap();
        let mut got = Vec::<f32>::new();
        for x in all.values::<f32>().unwrap().chunks(8) {
            let input = [Input::new(&[1, 1, 1, 8], x)];
            let steps = executor.plan(&input).unwrap().steps;
            assert_eq!(steps.iter().filter(|step| step.kernel == "map f32[1, 1, 1, 8]").count(), 2, "{steps:#?}");
            got.extend(executor.predict(&input).unwrap().outputs[0].values::<f32>().unwrap());
        }
        assert_close(&Tensor::from_slice(all.dims(), &got).unwrap(), &expected, 1e-5, nodes);
    }
}
