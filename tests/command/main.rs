//! Runs the real `tachy` binary on files made here.

#[path = "../common/mod.rs"]
mod common;
#[path = "../folder/mod.rs"]
mod folder;
mod pictures;
mod tensors;

use std::io::{Cursor, Write};

use common::{Model, stored, tensor};
use folder::Folder;
use image::{DynamicImage, RgbImage};
use prost::Message;
use serde_json::{Value, json};
use tachy::Tensor;

const DENOISER: &[u8] = include_bytes!("../../src/bin/tachy/demo/denoiser.onnx");

impl Folder {
    /// With `denoiser.onnx`.
    fn new() -> Self {
        let folder = Self::empty();
        folder.write("denoiser.onnx", DENOISER);
        folder
    }

    /// With `m.onnx`.
    fn with_model(inputs: &str, nodes: &str, outputs: &str) -> Self {
        let folder = Self::new();
        folder.write("m.onnx", Model::new(17).inputs(inputs).nodes(nodes).outputs(outputs).bytes());
        folder
    }

    /// With an `m.onnx` whose output `y` is its input `x`.
    fn echoing(declared: &str) -> Self {
        Self::with_model(&format!("x:{declared}"), "y = Identity x", "y")
    }

    /// Runs `m.onnx` on a new file, and gives the first output's summary.
    #[track_caller]
    fn run_on(&self, name: &str, bytes: impl AsRef<[u8]>, options: &str) -> Value {
        self.write(name, bytes);
        self.json(format!("run m.onnx -i {name} {options}").trim())["outputs"][0].take()
    }

    #[track_caller]
    fn refuses_file(&self, name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
        self.write(name, bytes);
        self.refuses(&format!("run m.onnx -i {name}"), cause);
    }
}

fn device_ids() -> Vec<String> {
    common::handles().iter().map(|handle| handle.device().id.clone()).collect()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// The values are stored in the order given, whatever `fortran_order` says.
fn npy_as(descr: &str, fortran_order: &str, values: &str) -> Vec<u8> {
    let values = tensor(values);
    let shape: String = values.dims().iter().map(|size| format!("{size},")).collect();
    let header = format!("{{'descr': '{descr}', 'fortran_order': {fortran_order}, 'shape': ({shape})}}\n");
    let mut data = values.bytes().to_vec();
    if descr.starts_with('>') {
        data.chunks_mut(values.dtype().size()).for_each(<[u8]>::reverse);
    }
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), &data].concat()
}

fn npy(values: &str) -> Vec<u8> {
    npy_as(&format!("<{}{}", &values[..1], tensor(values).dtype().size()), "False", values)
}

fn npz(arrays: &[(&str, &str)], method: zip::CompressionMethod) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, values) in arrays {
        zip.start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default().compression_method(method))
            .unwrap();
        zip.write_all(&npy(values)).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn png(picture: impl Into<DynamicImage>) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    picture.into().write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

/// One row of two pixels.
fn two_pixels(values: [u8; 6]) -> RgbImage {
    RgbImage::from_raw(2, 1, values.into()).unwrap()
}

#[test]
fn devices_lists_each_and_explains_an_absence() {
    let mut folder = Folder::new();
    let report = folder.json("devices");
    let listed: Vec<_> = report["devices"].as_array().unwrap().iter().map(|device| &device["id"]).collect();
    assert!(device_ids().iter().all(|id| listed.contains(&&json!(id))));
    assert_eq!(report["auto"], common::open("auto", 1).unwrap().device().id);

    if cfg!(target_os = "linux") {
        folder.variables.extend([("VK_DRIVER_FILES", "/absent.json"), ("VK_ICD_FILENAMES", "/absent.json")]);
        folder.says("devices", "auto takes cpu.\nNo Vulkan device: ");
        folder.says("demo", "Ran on the CPU only. No Vulkan device: ");
        folder.refuses("demo --device vulkan", "Vulkan");
    }
}

#[test]
fn auto_refuses_a_mistyped_vulkan_setting() {
    let folder = Folder::echoing("f32[2]");
    for (name, value) in [("TACHY_VULKAN_DISABLE", "fp64"), ("TACHY_VULKAN_VALIDATE", "yes")] {
        let message = folder.ends_with(2, &format!("{name}={value} bench m.onnx --device auto"));
        assert!(message.contains(name) && message.contains(value), "{message}");
    }
}

#[test]
fn the_environment_gives_the_memory_cap() {
    let folder = Folder::with_model("x:f32[1000]", "y = Neg x", "y");
    for (cap, part) in [("100", "would pass the memory cap of 100,"), ("much", "TACHY_MEMORY_CAP is \"much\"")] {
        folder.refuses(&format!("TACHY_MEMORY_CAP={cap} bench m.onnx"), part);
    }
}

#[test]
fn demo_cleans_the_picture_on_every_device() {
    let folder = Folder::new();
    let report = folder.json("demo");
    let results = report["results"].as_array().unwrap();
    assert!(device_ids().iter().all(|id| results.iter().any(|result| result["device"]["id"] == *id)));
    for result in results {
        assert!(number(&result["psnr_db"]) > number(&report["noisy_psnr_db"]) + 10.0, "{report}");
        assert_eq!(result["agrees"], true);
    }
    let traces = report["traces"].as_array().unwrap();
    assert!(traces.len() == results.len() - 1 && traces.iter().all(|trace| trace["agrees"] == true), "{report}");
    let picture = image::load_from_memory(&folder.read("tachy-demo.png")).unwrap().into_luma8();
    let roughness = |left: u32| -> u32 {
        (left..left + 399).map(|x| u32::from(picture[(x, 10)][0].abs_diff(picture[(x + 1, 10)][0]))).sum()
    };
    assert!(roughness(0) > 10 * roughness(400), "the sky is smooth only on the right");
    assert_eq!(folder.json("demo --device cpu")["results"].as_array().unwrap().len(), 1);
}

#[test]
fn kernels_are_checked_and_timed() {
    let folder = Folder::new();
    for device in device_ids() {
        let report = folder.json(&format!("kernels --filter gather --seed 5 --device {device}"));
        assert!(number(&report["passed"]) > 0.0);
        assert_eq!((&report["failed"], &report["device"]["id"]), (&json!([]), &json!(device)));
    }
    let timing = &folder.json("kernels --time --filter m=256")["kernels"][0];
    assert_eq!(timing["flops"], 2 << 24);
    assert!(number(&timing["median_ms"]) > 0.0);
    folder.refuses("kernels --filter nonesuch", "no case has \"nonesuch\"");
}

#[test]
fn info_describes_a_model_and_its_plan() {
    let folder = Folder::with_model("x:f32[rows,4]", "product = MatMul x f32[4,8]", "product:f32[rows,8]");
    let report = folder.json("info m.onnx --shape x=5x4 --steps");
    assert_eq!(report["inputs"], json!([{"name": "x", "type": "f32", "shape": ["rows", 4]}]));
    assert_eq!(report["operators"], json!({"MatMul": 1}));
    assert_eq!(report["plan"]["outputs"][0]["shape"], json!([5, 8]));
    assert_eq!(report["plan"]["flops"], 2 * 5 * 4 * 8);
    assert_eq!(report["plan"]["steps"][0]["nodes"], json!(["product"]));
    folder.says("info m.onnx --shape rows=1000 --steps", "64.0 kFLOP  gemm");
    folder.refuses("info m.onnx --shape x=5x3", "shape [5, 3] does not fit f32[rows, 4]");
    folder.refuses("info m.onnx --shape z=5", "no input or free axis \"z\"");
}

#[test]
fn info_describes_what_it_cannot_plan() {
    let folder = Folder::with_model("x:f32[2]", "a = Frobnicate x; y = Relu a", "y");
    let report = folder.json("info m.onnx");
    assert_eq!((&report["operators"], &report["plan"]), (&json!({"Frobnicate": 1, "Relu": 1}), &Value::Null));
    assert!(report["unsupported"][0].as_str().unwrap().contains("Frobnicate"));
    folder.says("info denoiser.onnx", "--shape noisy=<batch>x3x<height>x<width>");
    folder.refuses("bench denoiser.onnx", "--shape noisy=");
    Folder::with_model("x", "y = Relu x", "y").says("info m.onnx", "pass --shape x=SIZES");
}

#[test]
fn bench_generates_valid_inputs_and_profiles() {
    let nodes = "rows = Gather f32[1,4] ids; y = MatMul rows f32[4,4]; z = Add ids mask";
    let folder = Folder::with_model("ids:i64[length] mask:i64[length]", nodes, "y z");
    for device in device_ids() {
        let report =
            folder.json(&format!("bench m.onnx --shape ids=7 --runs 4 --profile --threads 1 --device {device}"));
        assert_eq!(report["inputs"][1], json!({"name": "mask", "type": "i64", "shape": [7]}));
        assert_eq!(
            [&report["runs"], &report["threads"], &report["device"]["id"]],
            [&json!(4), &json!(1), &json!(device)]
        );
        assert!(["load_ms", "first_ms", "min_ms", "gflops"].iter().all(|key| number(&report[key]) > 0.0));
        assert!(number(&report["min_ms"]) <= number(&report["median_ms"]));
        assert!(report["steps"].as_array().unwrap().iter().any(|step| step["nodes"] == json!(["y"])));
    }
    folder.write("ids.npy", npy("i64[3]{0}"));
    folder.says("bench m.onnx -i ids.npy --runs 1 --profile", "mask i64[3]");
    folder.says("bench m.onnx --runs 1", "free axes were given size 1");
}

#[test]
fn run_gives_what_the_library_gives() {
    let (folder, noisy) = (Folder::new(), common::random(&[1, 3, 8, 12], 1));
    folder.write("noisy.pb", stored("", &noisy).encode_to_vec());
    let program = tachy::Program::from_bytes(&common::cpu(), DENOISER, None).unwrap();
    let mut executor = tachy::Executor::new(&common::cpu(), &program, &Default::default()).unwrap();
    let expected = executor.predict(&[(&noisy).into()]).unwrap().outputs.remove(0);
    for device in device_ids() {
        folder.says(&format!("run denoiser.onnx -i noisy.pb -o out.npz --device {device}"), "clean f32[1, 3, 8, 12]");
        let mut archive = zip::ZipArchive::new(Cursor::new(folder.read("out.npz"))).unwrap();
        let array = npyz::NpyFile::new(archive.by_name("clean.npy").unwrap()).unwrap();
        let dims: Vec<_> = array.shape().iter().map(|&size| size as usize).collect();
        let saved = Tensor::from_slice::<f32>(&dims, &array.into_vec().unwrap()).unwrap();
        common::assert_close(&saved, &expected, 1e-4, &device);
    }
}

#[test]
fn summaries_count_nans_and_keep_integers_exact() {
    let expected = json!({"name": "y", "type": "f32", "shape": [3], "min": -1.0, "max": 4.0, "mean": 1.5,
                          "nan_count": 1, "first": [4.0, "NaN", -1.0]});
    let folder = Folder::echoing("f32[n]");
    assert_eq!(folder.run_on("x.npy", npy("f32[3]{4,nan,-1}"), ""), expected);
    folder.says("run m.onnx -i x.npy", "min -1.0  max 4.0  mean 1.5  NaNs 1\n  [4.0, NaN, -1.0]");
    assert_eq!(folder.run_on("x.npy", npy("f32[0]"), "")["min"], Value::Null);
    assert_eq!(Folder::echoing("i64[]").run_on("x.npy", npy("i64[]{9007199254740993}"), "")["max"], (1i64 << 53) + 1);
}

#[test]
fn run_writes_a_trace() {
    let folder = Folder::with_model("x:f32[3,1,2]", "a = Neg x; y = Abs a", "y");
    folder.write("x.png", png(two_pixels([255, 0, 0, 0, 255, 255])));
    let names = |options: &str| {
        folder.ends_with(0, &format!("run m.onnx -i x.png --trace t {options}"));
        let reader = tachy::trace::Reader::open(folder.path("t")).unwrap();
        Vec::from_iter(reader.records.iter().map(|record| record.name.clone()))
    };
    for device in device_ids() {
        assert_eq!(names(&format!("--device {device}")), ["x.pixels", "y"]);
        assert_eq!(names(&format!("--device {device} --trace-pin x,a --trace-filter !*.pixels")), ["x", "a", "y"]);
    }
    let written = folder.read("t");
    folder.refuses("run m.onnx --trace t", "missing");
    folder.refuses("run m.onnx -i x.png --trace-statistics-only", "--trace <FILE>");
    folder.refuses("run m.onnx -i x.png --trace x.png", "x.png");
    assert!(folder.read("t") == written && folder.read("x.png").starts_with(b"\x89PNG"));
}

#[test]
fn top_classes_get_their_labels() {
    let folder = Folder::echoing("f32[2,3,1]");
    folder.write("x.npy", npy("f32[2,3,1]{5,nan,7,1,1,0}"));
    let class =
        |class: usize, score: f64| json!({"class": class, "score": score, "label": (["ant", "b e", "ça"][class])});
    let expected = json!([[class(2, 7.0), class(0, 5.0)], [class(0, 1.0), class(1, 1.0)]]);
    let run = "run m.onnx -i x.npy --top 2 --labels labels.txt";
    let wide = |encode: fn(u16) -> [u8; 2]| Vec::from_iter("\u{feff}ant\r\nb e\r\nça".encode_utf16().flat_map(encode));
    let forms = [
        "ant\nb e\nça",
        "ant\r\nb e\r\nça\r\n",
        "ant\rb e\rça\r",
        "\u{feff}ant\nb e\nça\n",
        "ant \nb e\nça\n\n \r\n",
        "\nant\n\n\t\nb e\r\r\nça\n",
    ];
    for labels in forms.map(Vec::from).into_iter().chain([wide(u16::to_le_bytes), wide(u16::to_be_bytes)]) {
        folder.write("labels.txt", &labels);
        assert_eq!(folder.json(run)["top"], expected, "{labels:?}");
    }
    folder.says("run m.onnx -i x.npy --labels labels.txt", "7.0  ça");

    folder.write("labels.txt", "\nb e\nça\n\n");
    let top = &folder.json(run)["top"];
    assert_eq!([&top[1][0]["label"], &top[1][1]["label"]], ["", "b e"], "the first class has no name");
    for (labels, cause) in [
        (&b"background\nant\nb e\nc"[..], "3 classes, but the label file has 4 lines"),
        (b"ant\nb e\n\n", "3 classes, but the label file has 2 lines"),
        (b"ant\n\n\nb e\n", "2 lines, and 2 more that are blank"),
        (b"ant\nb e\n\xe7a", "save them as UTF-8"),
        (b"a\0\n\0b\0\n\0c\0", "save them as UTF-8"),
        (b"\n<!DOCTYPE html>\n<html>", "a web page"),
    ] {
        folder.write("labels.txt", labels);
        folder.refuses(run, cause);
    }
}

#[test]
fn bad_input_is_named() {
    let folder = Folder::echoing("f32[2]");
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n";
    folder.write("cut.onnx", &DENOISER[..1000]);
    folder.write("page.onnx", "<!DOCTYPE html><html></html>");
    folder.write("pointer.onnx", pointer);
    for subcommand in ["info", "run", "bench"] {
        folder.refuses(&format!("{subcommand} absent.onnx"), "\"absent.onnx\": cannot read");
        folder.refuses(&format!("{subcommand} cut.onnx"), "truncated");
        folder.refuses(&format!("{subcommand} page.onnx"), "a web page");
        folder.refuses(&format!("{subcommand} pointer.onnx"), "Git LFS pointer");
        folder.refuses(&format!("{subcommand} m.onnx -i x=absent.npy"), "\"absent.npy\": cannot read");
    }
    for subcommand in ["info m.onnx", "run m.onnx", "bench m.onnx", "kernels", "demo"] {
        folder.refuses(&format!("{subcommand} --device cuda"), "\"cuda\": there is no such device");
    }
    folder.refuses_file("x.npy", pointer, "Git LFS pointer");
    folder.refuses_file("x.npz", "<html></html>", "a web page");
    folder.refuses("trace show pointer.onnx", "Git LFS pointer");
    folder.refuses("bench --replay page.onnx", "a web page");
    folder.refuses_file("x.npy", "", "empty");
    folder.refuses_file("x.npy", "1,2", "not an .npy file");
    folder.refuses_file("x.csv", "1,2", "must end in .npy");
    folder.refuses_file("x.pb", DENOISER, "not an ONNX tensor");
    folder.refuses_file("x.npy", npy_as("<c8", "False", "f64[2]"), "'<c8' is not a boolean or a real number");
    folder.refuses_file("x.npy", npy("f32[1,2]"), "\"x.npy\": input \"x\": shape [1, 2] does not fit f32[2]");
    folder.refuses("run m.onnx -i x.npy --mean 0.5", "only to PNG and JPEG");
}

#[test]
fn a_failure_leaves_the_output_file_alone() {
    let folder = Folder::echoing("f32[2]");
    folder.write("x.npy", npy("f32[2]"));
    folder.write("out.npz", "precious");
    let path = folder.path("out.npz");
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    folder.refuses("run m.onnx -o out.npz", "missing");
    std::fs::set_permissions(path, permissions).unwrap();
    folder.refuses("run m.onnx -i x.npy -o out.npz", "read-only");
    folder.refuses("run m.onnx -i x.npy -o absent/out.npz", "folder does not exist");
    folder.refuses("run m.onnx -i x.npy -o x.npy", "must end in .npz");
    folder.refuses("run m.onnx -i x.npy -o out.npz --trace ./out.npz", "name one file");
    folder.refuses("run m.onnx -i x.npy -o out.npz --trace t", "read-only");
    folder.write("x.npz", npz(&[("x", "f32[2]")], zip::CompressionMethod::Stored));
    folder.refuses("run m.onnx -i x=x.npz -o ./x.npz", "is an input");
    assert_eq!(folder.read("out.npz"), b"precious");
    assert_eq!(folder.entries().len(), 5, "a temporary file or a trace is left");
}

#[test]
fn names_cannot_steer_the_terminal() {
    let name = "y\u{1b}c\u{9b}\u{202e}";
    let folder = Folder::with_model("x:f32[1]", &format!("{name} = Relu x"), name);
    assert_eq!(folder.run_on("x.npy", npy("f32[1]"), "")["name"], name);
    for arguments in
        ["info m.onnx --steps", "run m.onnx -i x.npy", "bench m.onnx --runs 1 --profile", "info m.onnx --json"]
    {
        let text = folder.ends_with(0, arguments);
        assert!(text.is_ascii() && !text.contains('\u{1b}') && text.contains(r"y\u001bc\u009b\u202e"), "{text:?}");
    }
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let (folder, (reader, writer)) = (Folder::new(), std::io::pipe().unwrap());
    drop(reader);
    for (arguments, status) in
        [("info denoiser.onnx", 0), ("--help", 0), ("completions zsh", 0), ("info absent.onnx", 2)]
    {
        let mut command = folder.command(arguments.split(' '));
        command.stdout(writer.try_clone().unwrap()).stderr(writer.try_clone().unwrap());
        assert_eq!(command.status().unwrap().code(), Some(status), "{arguments}");
    }
}

#[test]
fn a_name_to_keep_in_f32_must_match_a_node() {
    let folder = Folder::with_model("x:f32[1,4]", "y = MatMul x f32[4,8]", "y");
    folder.write("x.npy", npy("f32[1,4]"));
    for subcommand in ["info", "run", "bench", "check"] {
        let line = format!("{subcommand} m.onnx -i x.npy --precision f16 --keep-f32 y");
        folder.refuses(&format!("{line},z*"), "\"z*\" is to be kept in f32, but matches no node");
    }
    let weight_bytes = |kept| number(&folder.json(&format!("info m.onnx --precision f16{kept}"))["weight_bytes"]);
    assert_eq!(weight_bytes(" --keep-f32 y*"), 2.0 * weight_bytes(""));
}

#[test]
fn every_shell_gets_completions() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Folder::empty().ends_with(0, &format!("completions {shell}"));
        assert!(["keep-f32", "transposeA", "compare"].iter().all(|word| script.contains(word)), "{shell}");
    }
}

#[cfg(unix)]
#[test]
fn bash_completes_subcommands_options_and_values() {
    let folder = Folder::empty();
    folder.write("script", folder.ends_with(0, "completions bash"));
    let complete = r#". ./script; COMP_WORDS=(tachy "$@"); COMP_CWORD=$#
        _tachy tachy "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"; printf %s "${COMPREPLY[*]}""#;
    for (typed, offered) in [
        ("de", "demo devices denoise"),
        ("trace co", "compare"),
        ("run m.onnx --lab", "--labels"),
        ("run m.onnx --device v", "vulkan"),
        ("check m.onnx --precision f1", "f16"),
        ("bench --rep", "--replay"),
    ] {
        let mut bash = std::process::Command::new("bash");
        bash.args(["-c", complete, "bash"]).args(typed.split(' ')).current_dir(folder.path(""));
        assert_eq!(folder::finish(&mut bash, 0), [offered, ""], "{typed}");
    }
}
