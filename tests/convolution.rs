//! Winograd's method, what it fuses, and running in bands, against plans that use none of them.

mod common;

use common::{Model, assert_close, cpu, handles, open, random};
use tachy::{DeviceKind, ExecutorOptions, Handle, Input, PlanReport, Tensor, TensorFate};

const SAME: &str = "pads=[1,1,1,1]";
const DOUBLE: &str = "_ [1.0,1,2,2] mode=nearest";
const HALVE: &str = "kernel_shape=[2,2] strides=[2,2]";

fn plain() -> ExecutorOptions {
    ExecutorOptions { optimize: false, ..Default::default() }
}

fn in_bands(band_bytes: usize) -> ExecutorOptions {
    ExecutorOptions { band_bytes: Some(band_bytes), ..Default::default() }
}

/// `w32x9` is the 3x3 weights from 9 channels to 32, and `b32` a bias.
fn model(nodes: &str) -> Model {
    let mut names: Vec<_> = nodes.split([' ', ';', '\n']).collect();
    names.sort_unstable();
    names.dedup();
    let sizes = |name: &str| name.get(1..)?.split('x').map(|size| size.parse().ok()).collect::<Option<Vec<usize>>>();
    names.iter().zip(0..).fold(Model::new(17).inputs("x").nodes(nodes).outputs("y"), |model, (name, seed)| {
        let dims = match sizes(name).as_deref() {
            Some(&[outputs, inputs]) if name.starts_with('w') => vec![outputs, inputs, 3, 3],
            Some(&[outputs]) if name.starts_with('b') => vec![outputs],
            _ => return model,
        };
        let scale = (dims[1..].iter().product::<usize>() as f32 / 4.0).sqrt().max(1.0);
        let values: Vec<_> = random(&dims, seed).values::<f32>().unwrap().iter().map(|value| value / scale).collect();
        model.weight(name, &Tensor::from_slice(&dims, &values).unwrap())
    })
}

fn run(model: &Model, handle: &Handle, options: &ExecutorOptions, x: &Tensor) -> (Tensor, PlanReport) {
    let mut executor = model.executor(handle, options).unwrap();
    (executor.predict(&[x.into()]).unwrap().outputs.remove(0), executor.plan(&[x.into()]).unwrap())
}

/// The first word of each step's strategy, leaving out the copies that change the layout.
fn strategies(plan: &PlanReport) -> String {
    let steps = plan.steps.iter().filter(|step| !step.nodes.is_empty() && !step.kernel.starts_with("map"));
    steps.map(|step| step.strategy.split('_').next().unwrap()).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check(nodes: &str, x: &Tensor) -> PlanReport {
    let (model, subject) = (model(nodes), format!("{nodes} on {:?}", x.dims()));
    let (got, plan) = run(&model, &cpu(), &Default::default(), x);
    assert_close(&got, &run(&model, &cpu(), &plain(), x).0, 1e-4, &subject);
    for threads in [1, 5] {
        let other = run(&model, &open("cpu", threads).unwrap(), &Default::default(), x).0;
        assert!(other.bytes() == got.bytes(), "{threads} threads change {subject}");
    }
    plan
}

/// Gives the plan on Vulkan, if there is a device.
#[track_caller]
fn check_on_vulkan(nodes: &str, x: &Tensor) -> Option<PlanReport> {
    let (model, handle) = (model(nodes), handles().into_iter().nth(1)?);
    let (got, plan) = run(&model, &handle, &Default::default(), x);
    assert_close(&got, &run(&model, &cpu(), &plain(), x).0, 1e-4, &format!("{nodes} on {:?}", x.dims()));
    // A real GPU takes the method only for larger pictures.
    (handle.device().kind == DeviceKind::Software).then_some(plan)
}

fn unet(upsampled: usize, skipped: usize) -> String {
    let joined = upsampled + skipped;
    format!(
        "a = Conv x w{skipped}x9 b{skipped} {SAME}; s = Relu a; c = Conv s w32x{skipped} b32 {SAME}; r = Relu c
        p = MaxPool r {HALVE}; d = Conv p w{upsampled}x32 {SAME}; u = Resize d {DOUBLE}; j = Concat u s axis=1
        e = Conv j w24x{joined} b24 {SAME}; y = Relu e"
    )
}

#[test]
fn any_size_padding_and_number_of_channels_is_right() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut chosen = 0;
    for _ in 0..60 {
        let (inputs, outputs) = (rng.usize(8..70), rng.usize(1..140));
        let pads = [(); 4].map(|()| rng.usize(..3).to_string()).join(",");
        let x = random(&[rng.usize(1..3), inputs, rng.usize(8..30), rng.usize(8..40)], 2);
        let after =
            rng.choice(["y = Relu c", "y = Sigmoid c", "y = GlobalMaxPool c", "y = Transpose c perm=[0,2,3,1]"]);
        let plan = check(&format!("c = Conv x w{outputs}x{inputs} b{outputs} pads=[{pads}]; {}", after.unwrap()), &x);
        chosen += usize::from(strategies(&plan).starts_with("winograd"));
    }
    assert!(chosen > 50, "only {chosen} used the method");
}

#[test]
fn weights_are_transformed_afresh_for_any_few_tiles() {
    for (height, width) in [(4, 8), (7, 7), (8, 11), (12, 12), (14, 14), (15, 23)] {
        let plan = check(&format!("y = Conv x w90x147 {SAME}"), &random(&[1, 147, height, width], 1));
        assert!(plan.steps.iter().any(|step| step.strategy.contains("fresh")), "{height}x{width}");
    }
}

#[test]
fn a_residual_is_added_in_passing() {
    let nodes =
        format!("a = Conv x w20x20 {SAME}; c = Conv a w20x20 {SAME}; s = Add c a; r = Relu s; y = Conv r w20x20");
    assert_eq!(strategies(&check(&nodes, &random(&[2, 20, 18, 21], 1))), "winograd winograd winograd");
}

#[test]
fn it_is_not_chosen_where_it_would_be_slower_or_wrong() {
    for (nodes, dims) in [
        ("y = Conv x w256x256", [1, 256, 4, 4]),
        ("y = Conv x w32x32 strides=[2,1]", [1, 32, 20, 20]),
        ("y = Conv x w32x32 dilations=[1,2]", [1, 32, 20, 20]),
        ("y = Conv x w32x16 group=2", [1, 32, 20, 20]),
    ] {
        assert_eq!(strategies(&check(nodes, &random(&dims, 1))), "conv", "{nodes}");
    }
}

#[test]
fn upsampling_joining_and_pooling_are_fused() {
    for (upsampled, skipped, [height, width]) in [(32, 16, [32, 48]), (20, 19, [22, 34]), (64, 35, [26, 30])] {
        let plan = check(&unet(upsampled, skipped), &random(&[2, 9, height, width], 1));
        assert_eq!(strategies(&plan), "winograd winograd winograd winograd");
        for name in ["r", "u", "j"] {
            assert!(matches!(plan.tensors[name], TensorFate::Fused(_)), "{name} is {:?}", plan.tensors[name]);
        }
    }
    let x = random(&[1, 16, 21, 27], 1);
    for (nodes, expected) in [
        (format!("c = Conv x w16x16; y = MaxPool c {HALVE}"), "winograd"),
        (format!("c = Conv x w16x16; y = MaxPool c {HALVE} ceil_mode=1"), "winograd window"),
        (format!("c = Conv x w16x16; n = Neg c; y = MaxPool n {HALVE}"), "winograd window"),
        (format!("c = Conv x w16x16 {SAME}; s = Add c x; y = MaxPool s {HALVE}"), "winograd window"),
        (format!("c = Conv x w16x16; u = Resize c {DOUBLE}; y = Conv u w16x16"), "winograd winograd"),
        (format!("c = Conv x w16x16 {SAME}; j = Concat x c x axis=1; y = Conv j w16x48"), "winograd winograd"),
        (format!("c = Conv x w16x16 {SAME}; j = Concat c c axis=3; y = Conv j w16x16"), "winograd winograd"),
    ] {
        assert_eq!(strategies(&check(&nodes, &x)), expected, "{nodes}");
    }
}

#[test]
fn infinities_nans_and_outliers_reach_only_the_outputs_that_read_them() {
    let dims = [1, 9, 24, 32];
    for special in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX / 4.0, -1e9, 1e6] {
        for at in [0, 5 * 32 + 4, 3 * 24 * 32 + 11 * 32 + 13, 9 * 24 * 32 - 1] {
            let mut values = random(&dims, 1).values::<f32>().unwrap().to_vec();
            values[at] = special;
            let x = Tensor::from_slice(&dims, &values).unwrap();
            assert_eq!(strategies(&check(&format!("y = Conv x w32x9 {SAME}"), &x)), "winograd");
            let plan = check_on_vulkan(&format!("y = Conv x w32x9 {SAME}"), &x);
            assert!(plan.is_none_or(|plan| strategies(&plan) == "winograd"));
            if !special.is_finite() {
                check(&unet(16, 16), &x);
                check_on_vulkan(&unet(16, 16), &x);
            }
        }
    }
}

#[test]
fn vulkan_fuses_the_same_steps() {
    for (upsampled, skipped, [height, width]) in [(32, 16, [32, 48]), (20, 19, [34, 42])] {
        let Some(plan) = check_on_vulkan(&unet(upsampled, skipped), &random(&[2, 9, height, width], 1)) else {
            continue;
        };
        assert_eq!(strategies(&plan), "winograd winograd winograd winograd");
        assert!(["r", "u", "j"].iter().all(|&name| matches!(plan.tensors[name], TensorFate::Fused(_))));
    }
    for nodes in [
        "y = Conv x w35x17 b35 pads=[2,0,1,2]".into(),
        format!("c = Conv x w3x17; y = MaxPool c {HALVE}"),
        format!("c = Conv x w17x17 {SAME}; y = Add c x"),
        format!("c = Conv x w16x17 {SAME}; j = Concat c c c axis=1; y = Conv j w16x48"),
    ] {
        let plan = check_on_vulkan(&nodes, &random(&[3, 17, 29, 43], 2));
        assert!(plan.is_none_or(|plan| strategies(&plan).ends_with("winograd")), "{nodes}");
    }
}

#[test]
fn bands_give_the_same_values_in_less_memory() {
    let scores = "t = Transpose x perm=[0,1,3,2]; s = MatMul x t; p = LogSoftmax s; y = MatMul p x";
    let gated = "c = Conv a w17x16; r = Transpose c perm=[0,2,3,1]; y = Mul r m";
    let windows = format!(
        "a = Conv x w16x3 pads=[4,1,2,0] dilations=[2,1]; d = Conv a w16x1 group=16 {SAME}; e = Add a d
        v = AveragePool e kernel_shape=[3,2] pads=[2,0,2,1] count_include_pad=1; g = Conv v w16x16 strides=[2,2]
        m = MaxPool g kernel_shape=[1,2] strides=[3,1]; y = Conv m f32[4,16,1,1]{{0.5,-1,0.25}}"
    );
    let edges = format!(
        "a = Conv x w16x3; p = Pad a [0,0,3,1,0,0,5,2]; c = Conv p w16x16; s = Slice c [7,2] [-40,-3] [2,3]
        n = Neg s; j = Concat s n axis=1; r = Conv j w16x32 {SAME}; y = ReduceMean r axes=[1]"
    );
    for (nodes, dims) in [
        (unet(32, 16), &[1, 9, 406, 20][..]),
        (unet(16, 16), &[12, 9, 20, 20]),
        (windows, &[1, 3, 403, 21]),
        (edges, &[1, 3, 401, 22]),
        (
            format!("m = ReduceMean x axes=[1,2]; t = Transpose x perm=[0,3,1,2]; a = Conv t w16x17 {SAME}; {gated}"),
            &[1, 403, 21, 17],
        ),
        (scores.into(), &[1, 40, 50, 8]),
    ] {
        let (model, x) = (model(&nodes), random(dims, 1));
        for handle in handles() {
            let (whole, whole_plan) = run(&model, &handle, &in_bands(usize::MAX), &x);
            for band_bytes in [1, 100_000] {
                let (got, plan) = run(&model, &handle, &in_bands(band_bytes), &x);
                assert_close(&got, &whole, if handle.device().id == "cpu" { 0.0 } else { 1e-4 }, &nodes);
                assert!(plan.steps.len() > 3 * whole_plan.steps.len(), "{nodes} ran whole on {}", handle.device().id);
            }
        }
    }
}

#[test]
fn a_taller_picture_takes_no_more_memory() {
    let nodes = format!("x1 = Transpose x perm=[0,3,1,2]; {}", unet(32, 16).replace("Conv x ", "Conv x1 "));
    let executor = model(&nodes).executor(&cpu(), &Default::default()).unwrap();
    let needs = |height| executor.memory_needs(&[Input::new::<f32>(&[1, height, 1000, 9], &[])]).unwrap().scratch_bytes;
    assert!(needs(1000) < 32 << 20 && needs(8000) < needs(1000) * 11 / 10, "{} and {}", needs(1000), needs(8000));
}

#[test]
fn the_other_instruction_sets_pass_too() {
    #[cfg(target_arch = "x86_64")]
    let wider = is_x86_feature_detected!("avx2").then_some("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    let wider = None;
    for set in wider.into_iter().chain(["baseline"]) {
        let mut tests = std::process::Command::new(std::env::current_exe().unwrap());
        let output =
            tests.args(["--skip", "instruction_sets", "--skip", "vulkan"]).env("TACHY_CPU_ISA", set).output().unwrap();
        assert!(output.status.success(), "{set}: {}", String::from_utf8_lossy(&output.stdout));
    }
}

#[test]
fn a_deep_network_runs_in_short_chains() {
    let block = |from: &str, to: &str| {
        format!(
            "e{to} = Conv {from} f32[96,8,1,1]{{0.1,-0.2,0.3}}; d{to} = Conv e{to} w96x1 group=96 {SAME}
            {to} = Conv d{to} f32[8,96,1,1]{{0.01,-0.02}}"
        )
    };
    let names = ["x", "a", "b", "c", "f", "g", "y"];
    let model = model(&names.windows(2).map(|pair| block(pair[0], pair[1])).collect::<Vec<_>>().join(";"));
    let x = random(&[1, 8, 400, 32], 1);
    let [(whole, whole_plan), (got, plan)] =
        [usize::MAX, 1 << 20].map(|bytes| run(&model, &cpu(), &in_bands(bytes), &x));
    assert!(got.bytes() == whole.bytes() && plan.working_bytes < whole_plan.working_bytes / 2);
}
