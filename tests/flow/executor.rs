//! All that works on a network with one plan must work on one that runs in segments.

use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use tachy::trace::{Options, Reader};
use tachy::{
    CheckOptions, DType, Executor, ExecutorOptions, Handle, HandleOptions, Input, Output, Program, Repro, Resources,
    SharedExecutor, Status, StepReport, Verdict,
};

use crate::common::{Model, assert_close, cpu, handles, open, random, tensor};
use crate::{assert_fails, host_steps, model, plan, predict, tensors};

/// Doubles `x` until its largest element is 100 or more. `turns` has an element for each turn.
fn doubling() -> Model {
    model(
        "x:f32[n,40] -> y turns x | t turns = Loop _ bool[]{1} x body=(i c a -> more b i |
            b = Mul a 2.0; top = ReduceMax b keepdims=0; more = Less top 100.0); y = Neg t",
    )
}

fn executor(model: &Model, handle: &Handle) -> Executor {
    model.executor(handle, &ExecutorOptions::default()).unwrap()
}

#[test]
fn the_callers_memory_may_be_padded_on_the_device_or_shared_and_is_checked() {
    for handle in handles() {
        let mut executor = executor(&doubling(), &handle);
        let padded = [[30.0f32; 40], [f32::NAN; 40], [1.0; 40]].concat();
        let (mut y, mut turns, mut buffer) = ([7.0f32; 81], [9i64; 3], handle.allocate(320).unwrap());
        let x = [Input::new(&[2, 40], &padded).with_row_stride(320)];
        let mut outputs =
            [Output::new(&mut y).with_row_stride(164), Output::new(&mut turns), Output::on_device(&mut buffer)];
        executor.predict_into(&x, &mut outputs).unwrap();
        assert_eq!(outputs[1].dims(), [2]);
        assert_eq!((y[0], y[40], y[41], y[80], turns), (-120.0, 7.0, -4.0, -4.0, [0, 1, 9]));

        let on_device = [Input::on_device(DType::F32, &[2, 40], &buffer)];
        let again = executor.predict(&on_device).unwrap().outputs;
        assert_eq!(again[2].values::<f32>().unwrap(), [[30.0; 40], [1.0; 40]].concat());
        y.fill(7.0);
        let refused = executor.predict_into(&on_device, &mut [Output::new(&mut y), Output::new(&mut turns[..1])]);
        assert_fails(refused, Status::InvalidSize, &["output \"turns\"", "i64[2]"]);
        assert_eq!(y, [7.0; 81]);
    }
}

#[test]
fn a_stage_runs_with_the_first_segment() {
    let network = model("x:f32[1,3,2,2] -> y | bright = Greater x 0.5; at = NonZero bright; y = Gather at 1");
    for handle in handles() {
        let network = Program::from_bytes(&handle, &network.bytes(), None).unwrap();
        let program = network.with_pixel_input(&network.inputs()[0], &Default::default()).unwrap();
        let mut executor = Executor::new(&handle, &program, &ExecutorOptions::default()).unwrap();
        let channels = predict(&mut executor, &[tensor("u8[2,2,4]{255,0,0,0,0,0,200,0}")]).unwrap();
        assert_close(&channels[0], &tensor("[0,0,2,2]"), 0.0, "the bright channels");
    }
}

#[test]
fn state_is_kept() {
    let text = "x past:f32[n] -> y next | big = Greater x 1.5; y = Compress x big; next = Concat past y axis=0";
    for handle in handles() {
        let options = ExecutorOptions { state: vec![("past".into(), "next".into())], ..Default::default() };
        let (mut executor, mut kept) = (model(text).executor(&handle, &options).unwrap(), [0f32; 3]);
        for x in ["[1.0,2]", "[0.0]", "[3.0,4,1]"] {
            predict(&mut executor, &[tensor(x)]).unwrap();
        }
        executor.read_state("past", &mut Output::new(&mut kept)).unwrap();
        assert_eq!(kept, [2.0, 3.0, 4.0]);
    }
}

#[test]
fn a_cache_that_is_rewound_to_a_few_elements_stays_where_it_lies() {
    let text = "x:i64[b,n] c past:i64[b,old] -> y next | next = Concat past x axis=1;
        y = If c then_branch=(-> u | r = Reshape past [-1]; u = Expand x r) else_branch=(-> w | w = Neg next)";
    let options = ExecutorOptions { state: vec![("past".into(), "next".into())], ..Default::default() };
    for handle in handles() {
        let (mut executor, inputs) = (model(text).executor(&handle, &options).unwrap(), tensors("i64[2,10] bool[]{0}"));
        (0..2).for_each(|_| drop(predict(&mut executor, &inputs).unwrap()));
        executor.rewind_state(1).unwrap();
        assert_eq!(predict(&mut executor, &inputs).unwrap()[0].values::<i64>().unwrap()[11..13], [-10, -10]);
    }
}

#[test]
fn an_endless_loop_can_be_cancelled() {
    for handle in handles() {
        let (executor, (done, ended)) = (SharedExecutor::from(executor(&doubling(), &handle)), mpsc::channel());
        let (zeros, large) = (tensor("f32[1,40]{0}"), tensor("f32[1,40]{60}"));
        let endless = executor.predict_async(&[(&zeros).into()], move |_| done.send(()).unwrap()).unwrap();
        let next = executor.predict_async(&[(&large).into()], |_| {}).unwrap();
        assert!(ended.recv_timeout(Duration::from_millis(50)).is_err());
        endless.cancel();
        assert_fails(endless.wait(), Status::Cancelled, &["cancelled"]);
        assert_close(&next.wait().unwrap().outputs[0], &tensor("f32[1,40]{-120}"), 0.0, "y");
    }
}

#[test]
fn memory_does_not_grow_with_the_turns_and_keeps_to_its_cap() {
    let growing = model("n x -> y | y = Loop n _ x body=(i c a -> c b | b = Concat a x axis=0)");
    let steady = model("n x -> y | y = Loop n _ x body=(i c a -> c b | b = Add a x)");
    let (x, bytes) = (|| random(&[10_000], 1), 40_000);
    for device in handles() {
        let options = HandleOptions { device: Some(device.device().id.clone()), threads: Some(1) };
        let resources = Resources { memory_cap_bytes: Some(16 * bytes), ..Default::default() };
        let handle = Handle::with_resources(&options, &resources).unwrap();
        let mut executor = executor(&steady, &handle);
        predict(&mut executor, &[tensor("300"), x()]).unwrap();
        executor.clear();
        assert!(handle.memory_usage().bytes < bytes);
        assert_fails(growing.run(&handle, &[tensor("300"), x()]), Status::MemoryError, &["memory cap"]);
    }
}

#[test]
fn sizes_cannot_be_known_without_values() {
    let (mut executor, shape) = (executor(&doubling(), &cpu()), [Input::new::<f32>(&[1, 40], &[])]);
    assert_fails(executor.memory_needs(&shape), Status::NotImplemented, &["node \"t\" (Loop)"]);
    assert_fails(executor.plan(&shape), Status::InvalidPointer, &["input \"x\"", "node \"t\" (Loop)"]);
    let plan = plan(&doubling(), &cpu(), "f32[1,40]{20}");
    assert_eq!((&plan.outputs[1], host_steps(&plan)), (&(DType::I64, vec![3]), vec!["steer Loop"]));
}

#[test]
fn both_branches_share_one_copy_of_the_weights() {
    let branch =
        |name: &str| format!("(-> {name} | t = Cast f16[64,64]{{1,2}} to=1; h = MatMul x t; {name} = MatMul h w)");
    let text = format!("c x -> y | y = If c then_branch={} else_branch={}", branch("a"), branch("b"));
    let model = model(&text).weight("w", &random(&[64, 64], 1));
    assert_eq!(Program::from_bytes(&cpu(), &model.bytes(), None).unwrap().weight_bytes(), 2 * 64 * 64 * 4);
    assert_eq!(plan(&model, &cpu(), "bool[1]{0} f32[1,64]").steps.len(), 2);
}

#[test]
fn a_trace_has_each_turn() {
    for device in handles() {
        let (handle, folder) = (open(&device.device().id, 1).unwrap(), tempfile::tempdir().unwrap());
        handle.create_trace(folder.path().join("t"), &Options::default()).unwrap();
        doubling().run(&handle, &[tensor("f32[1,40]{30}")]).unwrap();
        handle.close_trace().unwrap();
        let trace = Reader::open(folder.path().join("t")).unwrap();
        let first = |record| trace.read(record).unwrap().iter_f64().next().unwrap();
        let found = Vec::from_iter(trace.records.iter().map(|record| format!("{}={}", record.name, first(record))));
        assert_eq!(found.join(" "), "x=30 b=60 more=1 b=120 more=0 t=120 turns=0 y=-120");
    }
}

#[test]
fn each_segment_is_checked_timed_and_can_be_cut_out() {
    for handle in handles() {
        let (mut executor, x) = (executor(&doubling(), &handle), tensor("f32[1,40]{20}"));
        let inputs = [Input::from(&x)];
        let check = tachy::check_model(&mut executor, &inputs, &CheckOptions::default()).unwrap();
        let verdicts = Vec::from_iter(check.steps.iter().map(|step| step.verdict.clone()));
        assert_eq!(verdicts, [Verdict::Skipped, Verdict::Passed, Verdict::Passed, Verdict::Passed]);
        assert!(check.drift.len() == 3 && check.drift.iter().all(|drift| drift.passes()));

        let times = tachy::profile_model(&mut executor, &inputs, 2, Duration::ZERO).unwrap();
        let counts = Vec::from_iter(times.iter().map(|time| (time.step.runs, time.step.flops)));
        assert_eq!(counts, [(1, 0), (3, 120), (3, 123), (1, 40)]);
        assert!(times[0].step.strategy == StepReport::HOST && times[1].median_ms > 0.0);

        assert_close(&Repro::new(&executor, &inputs, 1).unwrap().outputs[0].1, &tensor("f32[1,40]{40}"), 0.0, "b");
        assert_fails(Repro::new(&executor, &inputs, 0), Status::InvalidValue, &["\"t\"", "on the host"]);
    }
}

#[test]
fn a_branch_has_a_repro_and_an_unrolled_loop_is_refused() {
    let (x, w) = (random(&[2, 2], 1), random(&[2, 2], 2));
    let cut = |text: &str| Repro::new(&executor(&model(text), &cpu()), &[(&x).into(), (&w).into()], 0);
    let branch = "x w -> y | y = If bool[]{1} then_branch=(-> t | t = MatMul x w) else_branch=(-> t | t = Neg x)";
    assert_eq!(cut(branch).unwrap().outputs[0].0, "t");
    let unrolled = "x w -> y | y = Loop 3 _ x body=(i c s -> c r | r = MatMul s w)";
    assert_fails(cut(unrolled), Status::NotImplemented, &["cannot be cut out", "node \"y\""]);
}

#[test]
fn the_command_shows_what_the_host_does() {
    let folder = tempfile::tempdir().unwrap();
    // Each run has an output of another size.
    let text = "x:f32[999] -> y | r = RandomUniformLike x; keep = Less r 0.5; kept = Compress r keep; y = Unique kept";
    std::fs::write(folder.path().join("m.onnx"), model(text).bytes()).unwrap();
    for handle in handles() {
        let run = |arguments: &str| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_tachy"));
            command.args(arguments.split(' ')).args(["m.onnx", "--device", &handle.device().id]);
            let output = command.current_dir(&folder).env("TACHY_LAYER", "8").output().unwrap();
            assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
        };
        assert!(run("info").contains("on the host     read back Compress: kept\non the host     compute Unique: y\n"));
        assert!(run("bench --runs 9 --profile").contains("operator Unique"));
        assert!(run("check").contains(" 0 faulty, 3 skipped"));
    }
}
