//! What only a Vulkan device does, through the real binary: half precision, tuning and the pipeline cache.

mod common;
mod folder;

use common::{Model, random};
use folder::Folder;
use serde_json::{Value, json};
use tachy::{DType, ExecutorOptions, Input, Precision, Status};

impl Folder {
    /// It holds the model as `m.onnx`. `None` if there is no Vulkan device.
    fn with(model: &Model) -> Option<Self> {
        common::vulkan()?;
        let mut folder = Self::empty();
        folder.variables.extend([("TACHY_DEVICE", "vulkan"), ("TACHY_CACHE_DIR", "cache")]);
        folder.write("m.onnx", model.bytes());
        Some(folder)
    }
}

/// Two products, between which the values are multiplied by `gain`.
fn layers(gain: &str) -> Model {
    let model =
        Model::new(17).inputs("x:f32[40,64]").weight("v", &random(&[64, 64], 1)).weight("w", &random(&[64, 24], 2));
    model.nodes(&format!("a = MatMul x v; b = Mul a {gain}; c = MatMul b w; y = Div c {gain}")).outputs("y")
}

#[test]
fn half_precision_rounds_what_is_multiplied_but_for_the_nodes_that_are_kept() {
    let Some(vulkan) = common::vulkan() else { return };
    let nodes = "a = Conv x v; b = Relu a; c = MaxPool b kernel_shape=[2,2]; d = Conv c w; e = Add d c; y = Softmax e";
    let model = Model::new(17).inputs("x:f32[1,8,9,9]").weight("v", &random(&[16, 8, 3, 3], 1));
    let (model, x) =
        (model.weight("w", &random(&[16, 16, 1, 1], 2)).nodes(nodes).outputs("y"), random(&[1, 8, 9, 9], 3));
    let expected = &model.run(&common::cpu(), std::slice::from_ref(&x)).unwrap()[0];
    for (kept, halved) in [("", ["b", "c"].as_slice()), ("a", &["c"]), ("d*, d", &["b"]), ("*", &[])] {
        let handle = vulkan.clone().with_precision(Precision::F16).with_keep_f32(kept);
        let mut executor = model.executor(&handle, &ExecutorOptions::default()).unwrap();
        let steps = executor.plan(&[Input::from(&x)]).unwrap().steps;
        let in_f16 = steps.iter().filter(|step| step.kernel.contains(" f16[") && !step.kernel.starts_with("map"));
        assert!(in_f16.map(|step| step.nodes.last().unwrap()).eq(halved), "{kept:?}: {steps:#?}");
        let found = &executor.predict(&[Input::from(&x)]).unwrap().outputs[0];
        assert_eq!(found.dtype(), DType::F32);
        common::assert_close(found, expected, if halved.is_empty() { 1e-4 } else { 2e-2 }, kept);
    }
}

/// Two convolutions, with a size and channels that suit matrix units.
fn convolutions() -> Model {
    let model = Model::new(17).inputs("x:f32[1,16,40,24]").weight("v", &random(&[32, 16, 3, 3], 1));
    let nodes = "a = Conv x v pads=[1,1,1,1]; b = Relu a; y = Conv b w pads=[1,1,1,1]";
    model.weight("w", &random(&[16, 32, 3, 3], 2)).nodes(nodes).outputs("y")
}

#[test]
fn half_precision_is_right_with_the_tiles_of_a_large_gpu() {
    for model in [convolutions(), layers("2.0")] {
        let Some(folder) = Folder::with(&model) else { return };
        folder.ends_with(0, "TACHY_VULKAN_LIMITS=cores=132 check m.onnx --precision f16");
    }
}

#[test]
fn without_timestamps_a_model_runs_but_its_steps_are_not_timed() {
    let Some(folder) = Folder::with(&layers("2.0")) else { return };
    folder.ends_with(0, "TACHY_VULKAN_DISABLE=timestamps bench m.onnx --runs 1");
    folder.ends_with(0, "TACHY_VULKAN_DISABLE=timestamps check m.onnx");
    folder.ends_with(0, "TACHY_VULKAN_DISABLE=timestamps kernels --filter fft");
    folder.refuses("TACHY_VULKAN_DISABLE=timestamps bench m.onnx --runs 1 --profile", "has no timestamps");
}

#[test]
fn half_precision_is_right_in_bands() {
    let Some(vulkan) = common::vulkan() else { return };
    let (model, x, handle) = (convolutions(), random(&[1, 16, 40, 24], 3), vulkan.with_precision(Precision::F16));
    let run = |band_bytes| {
        let mut executor = model.executor(&handle, &ExecutorOptions { band_bytes, ..Default::default() }).unwrap();
        let steps = executor.plan(&[Input::from(&x)]).unwrap().steps.len();
        (steps, executor.predict(&[Input::from(&x)]).unwrap().outputs.remove(0))
    };
    let (whole, banded) = (run(None), run(Some(20_000)));
    assert!(banded.0 > whole.0, "{} steps", banded.0);
    common::assert_close(&banded.1, &whole.1, 2e-2, "bands");
}

#[test]
fn check_names_what_overflows_and_its_advice_mends_it() {
    let Some(folder) = Folder::with(&layers("1000000.0")) else { return };
    let check = folder.report(1, "check m.onnx --precision f16");
    let [overflow] = &check["overflows"].as_array().unwrap()[..] else { panic!("{check}") };
    assert_eq!(
        [&overflow["tensor"], &overflow["node"], &check["first_fault"]],
        [&json!("b"), &json!("b"), &Value::Null]
    );
    assert!(overflow["largest"].as_f64() > Some(65504.0));
    assert!(folder.ends_with(1, "check m.onnx --precision f16").contains("add --keep-f32=b\n"));
    assert_eq!(folder.json("check m.onnx --precision f16 --keep-f32=b")["overflows"], json!([]));
}

#[test]
fn what_is_too_small_for_half_precision_is_kept_or_named() {
    let Some(folder) = Folder::with(&layers("0.00000001")) else { return };
    assert_eq!(folder.report(1, "check m.onnx --precision f16")["overflows"][0]["node"], "b");
    assert!(folder.ends_with(0, "info m.onnx --keep-f32=b").contains("does nothing without --precision f16"));

    let model = Model::new(17).inputs("x:f32[2,64]").weight("v", &random(&[64, 24], 1));
    let model = model.nodes("w = Mul v 0.00000001; a = MatMul x w; y = Div a 0.00000001").outputs("y");
    let run = |handle| model.run(&handle, &[random(&[2, 64], 2)]).unwrap().remove(0);
    let halved = common::vulkan().unwrap().with_precision(Precision::F16);
    common::assert_close(&run(halved), &run(common::cpu()), 1e-4, "small weights");
}

#[test]
fn a_tuning_file_chooses_tilings_on_its_own_device_only() {
    let Some(folder) = Folder::with(&layers("2.0")) else { return };
    folder.write("t", "\u{feff}tachy-tuning 1\r\n# by hand\r\ndevice 1:2:3 Another GPU\r\ngemm a : b\r\n");
    let tuned = folder.json("tune m.onnx -o t --filter x40x24x");
    let (product, file) = (&tuned["products"][0], folder.read_text("t"));
    let tilings = product["tilings"].as_array().unwrap();
    assert!(tilings.len() >= 4 && tilings.iter().all(|tiling| tiling["median_ms"].is_f64()), "{product}");
    let chosen = tilings[product["chosen"].as_u64().unwrap() as usize]["name"].as_str().unwrap();
    assert!(file.contains(&format!("\ngemm f32 f32 packed 1x40x24x64 : {chosen}\n")), "{file}");
    assert!(file.starts_with("tachy-tuning 1\n") && file.contains("device 1:2:3 Another GPU\ngemm a : b\n"), "{file}");

    let strategy = |file: String| {
        folder.write("u", file);
        folder.json("TACHY_TUNING=u info m.onnx --device vulkan --steps").to_string()
    };
    let (usual, wasteful) = (strategy("tachy-tuning 1".into()), file.replace(chosen, "scalars 128x64 8x8 parts=1"));
    assert!(!usual.contains("gemm_128x64") && strategy(wasteful.clone()).contains("gemm_128x64"));
    assert_eq!(strategy(wasteful.replace("device ", "device f")), usual);
    assert_eq!(strategy(file.replace(chosen, "scalars 3x3 0x0 parts=9")), usual);

    // A device that has worked keeps its results.
    let handle = common::vulkan().unwrap();
    layers("2.0").run(&handle, &[random(&[40, 64], 1)]).unwrap();
    assert_eq!(handle.load_tuning(wasteful.as_bytes()).unwrap_err().status(), Status::InvalidValue);
    assert_eq!(handle.load_tuning(b"tachy-tuning 1").unwrap(), 0);
}

#[test]
fn bad_tuning_files_and_limits_are_refused_by_name() {
    let Some(folder) = Folder::with(&layers("2.0")) else { return };
    folder.refuses("tune m.onnx -o m.onnx", "not a file that `tachy tune` wrote");
    assert!(!folder.ends_with(2, "tune m.onnx -o absent/t").contains("1/2"));
    folder.refuses("tune m.onnx --device cpu", "only a Vulkan device");
    folder.refuses("TACHY_TUNING=absent info m.onnx --device vulkan", "\"absent\": it cannot be read");
    for (file, cause) in [("tachy-tuning 2", "version is \"2\""), ("tachy-tuning 1\n\na : b", "line 3")] {
        folder.write("t", file);
        folder.refuses("TACHY_TUNING=t info m.onnx --device vulkan", cause);
    }
    folder.refuses("TACHY_VULKAN_LIMITS=shared_bytes=1 info m.onnx --device vulkan", "from 16384 on");
    folder.refuses("TACHY_VULKAN_LIMITS=registers=1 info m.onnx --device vulkan", "not \"registers\"");
}

#[test]
fn a_log_is_tuned_for_its_large_products() {
    let Some(folder) = Folder::with(&layers("2.0")) else { return };
    let calls =
        ["-f axpy -r s -n 100", "-f gemm -r s -m 192 -n 128 -k 16 --transposeB T", "-f gemm -r s -m 8 -n 8 -k 8"];
    folder.write("log", calls.map(|call| format!("tachy bench {call}\n")).concat());
    let tuned = folder.json("TACHY_VULKAN_LIMITS=cores=1,invocations=128,shared_bytes=16384 tune --replay log");
    let names = Vec::from_iter(tuned["products"].as_array().unwrap().iter().map(|product| &product["name"]));
    assert_eq!(names, ["blas_gemm f32 f32 tn 1x128x192x16"]);
}

#[test]
fn the_pipeline_cache_is_kept_and_a_damaged_one_is_replaced() {
    let Some(folder) = Folder::with(&layers("2.0")) else { return };
    let cache = || std::fs::read_dir(folder.path("cache")).map(|mut all| all.next().unwrap().unwrap().path());
    folder.ends_with(0, "TACHY_CACHE_DIR= info m.onnx --device vulkan");
    assert!(cache().is_err());
    assert!(folder.ends_with(0, "info m.onnx --device vulkan").contains("dispatches      2, and "));
    std::fs::write(cache().unwrap(), "rubbish").unwrap();
    folder.ends_with(0, "info m.onnx --device vulkan");
    common::vulkan().unwrap().load_pipeline_cache(&std::fs::read(cache().unwrap()).unwrap()).unwrap();
}
