//! `tachy check`, and the steps' times in `tachy bench`, through the real binary.

mod common;
mod folder;

use common::{Model, random};
use folder::{Folder, finish};
use serde_json::{Value, json};
use tachy::Tensor;

/// It holds `m.onnx`, whose last node has a name that is dangerous in JSON and on a terminal.
fn folder() -> Folder {
    let (folder, nodes) = (Folder::empty(), "c = Conv x w; r = Relu c; \"\u{1b}y = GlobalAveragePool r");
    let model = Model::new(17).inputs("x:f32[1,3,8,8]").weight("w", &random(&[16, 3, 3, 3], 1)).nodes(nodes);
    folder.write("m.onnx", model.outputs("\"\u{1b}y").bytes());
    folder
}

#[test]
fn a_sound_device_passes_and_gets_no_repro() {
    let folder = folder();
    for handle in common::handles() {
        let check = folder.json(&format!("check m.onnx --repro bug --device {}", handle.device().id));
        assert_eq!(
            [&check["passed"], &check["first_fault"], &check["repro"]],
            [&json!(true), &Value::Null, &Value::Null]
        );
        assert_eq!(
            [&check["steps"][1]["nodes"], &check["steps"][1]["verdict"]],
            [&json!(["c", "r"]), &json!("passed")]
        );
        assert!(check["drift"][0]["within_tolerance"] == true && !folder.path("bug").exists());
    }
    let text = folder.ends_with(0, "check m.onnx --steps --samples 100000");
    assert!(
        text.contains("3 passed, 0 faulty, 0 skipped") && text.contains(r"\u001by") && !text.contains('\u{1b}'),
        "{text}"
    );
}

#[test]
fn a_repro_checks_as_its_readme_says() {
    let folder = folder();
    let original = folder.json("check m.onnx --repro new/bug --repro-step 1");
    let bug = folder.path(original["repro"].as_str().unwrap());
    let readme = std::fs::read_to_string(bug.join("README.txt")).unwrap();
    let line = readme.lines().last().unwrap().replace("  tachy ", "").replace('*', "0") + " --json";
    let [again, _] = finish(folder.command(line.split(' ')).current_dir(&bug), 0);
    let again: Value = serde_json::from_str(&again).unwrap();
    let same = |step: &Value| ["kernel", "strategy", "nodes"].iter().all(|key| step[key] == original["steps"][1][key]);
    assert!(again["passed"] == true && again["steps"].as_array().unwrap().iter().any(same), "{again}");
    let (name, expected) =
        Tensor::from_onnx_bytes(&std::fs::read(bug.join("test_data_set_0/output_0.pb")).unwrap()).unwrap();
    assert_eq!((name.as_str(), expected.dims()), ("r.stored", &[1, 6, 6, 16][..]));
}

#[test]
fn bad_arguments_are_refused_and_lose_nothing() {
    let folder = folder();
    std::fs::copy(folder.path("m.onnx"), folder.path("m.json")).unwrap();
    for (arguments, cause) in [
        ("check m.onnx --repro .", "is not empty"),
        ("check m.onnx --repro m.onnx", "m.onnx"),
        ("check m.onnx --repro bug --repro-step 3", "there is no step 3; the plan has 3"),
        ("check m.onnx --repro-step 0", "--repro"),
        ("check absent.onnx", "cannot read"),
        ("bench m.onnx --timeline m.onnx", "must end in .json"),
        ("bench m.json --timeline m.json", "m.json"),
        ("bench m.onnx --runs 1 --timeline absent/t.json", "its folder does not exist"),
    ] {
        folder.refuses(arguments, cause);
    }
    assert_eq!(folder.entries().len(), 2);
    folder.ends_with(0, "check m.json");
}

#[test]
fn the_timeline_holds_the_figures_of_the_profile() {
    let (folder, number) = (folder(), |value: &Value| value.as_f64().unwrap());
    for handle in common::handles() {
        let bench =
            folder.json(&format!("bench m.onnx --runs 3 --profile --timeline t.json --device {}", handle.device().id));
        let timeline: Value = serde_json::from_slice(&folder.read("t.json")).unwrap();
        let (steps, events) = (bench["steps"].as_array().unwrap(), &timeline["traceEvents"].as_array().unwrap()[1..]);
        assert_eq!(Vec::from_iter(events.iter().map(|event| &event["args"])), Vec::from_iter(steps));
        assert_eq!(Vec::from_iter(events.iter().map(|event| event["name"].as_str().unwrap())), ["c", "c", "\"\u{1b}y"]);
        assert!(
            events
                .windows(2)
                .all(|pair| (number(&pair[0]["ts"]) + number(&pair[0]["dur"]) - number(&pair[1]["ts"])).abs() < 1e-6)
        );
        assert!((steps.iter().map(|step| number(&step["share"])).sum::<f64>() - 1.0).abs() < 1e-9);
        let conv = &steps[1];
        assert_eq!(conv["bytes"], 4 * (3 * 8 * 8 + 16 * 27 + 16 * 6 * 6));
        assert!(
            (number(&conv["gbytes_per_s"]) * number(&conv["median_ms"]) * 1e6 / number(&conv["bytes"]) - 1.0).abs()
                < 1e-9
        );
    }
    assert!(folder.ends_with(0, "bench m.onnx --runs 1 --profile").contains(" GB/s  kernel"));
}

#[test]
fn tables_add_up_the_bands_of_a_step() {
    let folder = Folder::empty();
    let model = Model::new(17).inputs("x:f32[65536,4]").weight("w", &random(&[4, 128], 1));
    let model = model.weight("v", &random(&[128, 32], 2)).nodes("wide = MatMul x w; y = MatMul wide v").outputs("y");
    folder.write("m.onnx", model.bytes());
    let steps = folder.json("info m.onnx --steps --threads 1")["plan"]["steps"].take();
    let bands = steps.as_array().unwrap().iter().filter(|step| step["nodes"] == json!(["wide"])).count();
    assert!(bands > 1, "{steps}");
    for (arguments, figure) in [("info m.onnx --steps", "67.1 MFLOP"), ("bench m.onnx --runs 1 --profile", "%")] {
        let text = folder.ends_with(0, &format!("{arguments} --threads 1"));
        let rows = Vec::from_iter(text.lines().filter(|line| line.ends_with(" wide")));
        let label = format!("{bands} like gemm");
        assert!(matches!(rows[..], [row] if row.contains(&label) && row.contains(figure)), "{text}");
    }
}
