//! Runs `tachy trace` on traces made here.

mod common;
mod folder;

use std::io::Write;
use std::process::Command;

use common::{Model, cpu, random, tensor};
use folder::Folder;
use serde_json::{Value, json};
use tachy::trace::Options;
use tachy::{Tensor, Traced};

/// What would do harm as markup, as a format, as a path, or on a terminal.
const HOSTILE: &str = "../'\"><img src=x onerror=document.title=1></script>%s%n\x1b[2J";

impl Folder {
    fn trace_with(&self, file: &str, options: &Options, tensors: &[(&str, &str)]) {
        let handle = cpu();
        handle.create_trace(self.path(file), options).unwrap();
        tensors.iter().for_each(|(name, text)| handle.trace(name, Traced::from(&tensor(text))).unwrap());
    }

    fn trace(&self, file: &str, tensors: &[(&str, &str)]) {
        self.trace_with(file, &Options::default(), tensors);
    }
}

fn names(report: &Value) -> Vec<&str> {
    report["tensors"].as_array().unwrap().iter().map(|tensor| tensor["name"].as_str().unwrap()).collect()
}

#[test]
fn show_lists_tensors_and_prints_one() {
    let folder = Folder::empty();
    folder.trace("t", &[("x", "f32[2,3]{1,2,nan,inf,70000,-3}"), (HOSTILE, "i64[300]"), ("x", "f16[2,2]{0.5}")]);
    let report = folder.json("trace show t");
    let expected = json!({
        "name": "x", "kernel": "", "nodes": [], "type": "f32", "shape": [2, 3], "min": -3.0, "max": 70000.0,
        "mean": 17500.0, "nan_count": 1, "inf_count": 1, "f16_overflow_count": 1,
    });
    assert_eq!((&report["tensors"][0], names(&report)), (&expected, vec!["x", HOSTILE, "x#2"]));
    assert_eq!(report["sources"][0]["version"], env!("CARGO_PKG_VERSION"));
    assert!(folder.ends_with(0, "trace show t").contains("3 tensors in t\n  Tachy "));
    for (filter, expected) in [("x", &["x", "x#2"][..]), ("*#2", &["x#2"]), ("x,!*#*", &["x"]), ("*2", &[])] {
        assert_eq!(names(&folder.json(&format!("trace show t --filter {filter}"))), expected);
    }
    assert!(folder.ends_with(0, "trace show t x").ends_with("\n[0, 0] 1.0 2.0 NaN\n[1, 0] inf 70000.0 -3.0\n"));
    assert_eq!(folder.json("trace show t x#2")["values"], json!([0.5, 0.5, 0.5, 0.5]));
    assert!(folder.ends_with(2, "trace show t y").contains("no tensor \"y\""));
}

#[test]
fn compare_pairs_by_name_and_occurrence() {
    let folder = Folder::empty();
    folder.trace(
        "a",
        &[("x", "f32[4]"), ("own", "1"), ("y", "f32[2,2]{1,2,3,4.5}"), ("x", "f32[4]{7}"), ("z", "f32[2]")],
    );
    folder.trace("b", &[("y", "f32[2,2]{1,2,3,4}"), ("x", "f32[4]"), ("x", "f32[4]{7}"), ("z", "f32[3]"), ("x", "1")]);
    let report = folder.report(1, "trace compare a b");
    assert_eq!((names(&report), &report["first_difference"]), (vec!["x", "y", "x#2", "z"], &json!("y")));
    assert_eq!((&report["only_in_a"], &report["only_in_b"]), (&json!(["own"]), &json!(["x#3"])));
    assert_eq!(report["tensors"][1]["worst"], json!({ "coordinates": [1, 1], "a": 4.5, "b": 4.0 }));
    let errors = ["max_absolute", "mean_squared", "infinity_mismatches"].map(|key| report["tensors"][1][key].as_f64());
    assert_eq!(errors, [0.5, 0.0625, 0.0].map(Some));
    assert!(
        folder
            .ends_with(1, "trace compare a b")
            .contains("First out of tolerance: y\n  worst element: [1, 1] is 4.5 in A")
    );
    assert!(folder.ends_with(1, "trace compare a b --rtol 0.2").contains("z\n  shapes differ: f32[2] and f32[3]"));
    folder.ends_with(0, "trace compare a b --atol 0.5 --filter !z");
    folder.ends_with(2, "trace compare a b --rtol nan");
    assert!(folder.ends_with(2, "trace compare a b --filter own").contains("no names in common"));

    let statistics = Options { statistics_only: true, ..Options::default() };
    folder.trace_with("s", &statistics, &[("x", "f32[4]"), ("y", "f32[2,2]{1,2,3,4}")]);
    assert!(folder.ends_with(0, "trace compare s b").contains("ok (statistics)"));
    assert_eq!(folder.report(1, "trace compare s a")["first_difference"], "y");
    assert!(folder.ends_with(2, "trace export s -o s.npz").contains("only statistics"));
}

#[test]
fn the_finding_shows_what_differs() {
    let folder = Folder::empty();
    folder.trace("a", &[("id", "i64[2]{1,9007199254740993}"), ("last", "f32[1]{1.0000001}"), ("n", "f32[2]{1,nan}")]);
    folder.trace("b", &[("id", "i64[2]{1,9007199254740992}"), ("last", "f32[1]{1}")]);
    folder.trace_with("s", &Options { statistics_only: true, ..Options::default() }, &[("n", "f32[2]{1}")]);
    for (arguments, expected) in [
        ("a b", "[1] is 9007199254740993 in A, 9007199254740992 in B; elements past rtol 0: 1"),
        ("a b --filter last --rtol 0", "[0] is 1.0000001192092896 in A, 1.0 in B"),
        ("a s", "the counts of NaNs differ by 1, and of infinities by 0"),
    ] {
        let text = folder.ends_with(1, &format!("trace compare {arguments}"));
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn a_part_of_a_run_never_passes_for_the_whole() {
    let (folder, handle) = (Folder::empty(), cpu());
    handle.create_trace(folder.path("run"), &Options::default()).unwrap();
    Model::new(17).inputs("x").nodes("y = Neg x").outputs("y").run(&handle, &[tensor("f32[4]")]).unwrap();
    // What a process leaves that dies here, between two records.
    std::fs::copy(folder.path("run"), folder.path("killed")).unwrap();
    folder.ends_with(0, "trace compare killed run");
    handle.trace("z", Traced::from(&tensor("1"))).unwrap();
    handle.close_trace().unwrap();
    assert!(folder.ends_with(2, "trace compare killed run").contains("Not a pass: A ends before B"));
    assert!(folder.ends_with(2, "trace compare run killed").contains("Not a pass: B ends before A"));

    folder.trace("renamed", &[("x", "f32[4]"), ("neg", "f32[4]{9}")]);
    assert_eq!(folder.report(2, "trace compare renamed run")["incomplete"], "only inputs are in both files");
    folder.ends_with(0, "trace compare renamed run --filter x");
}

#[test]
fn complex_arrays_pair_with_a_last_axis_of_two_and_other_zip_files_are_refused() {
    let folder = Folder::empty();
    let archive = |file: &str, entry: &str, order: &str, values: &str| {
        let header = format!("{{'descr': '<c8', 'fortran_order': {order}, 'shape': (2, 2), }}\n");
        let mut zip = zip::ZipWriter::new(std::fs::File::create(folder.path(file)).unwrap());
        zip.start_file(entry, zip::write::SimpleFileOptions::default()).unwrap();
        let start = [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes()].concat();
        zip.write_all(&[&start, tensor(values).bytes()].concat()).unwrap();
        zip.finish().unwrap();
    };
    folder.trace("t", &[("cgemm.C", "f32[2,2,2]{0,1,2,3,4,5,6,7}")]);
    for (order, values) in [("False", "f32[8]{0,1,2,3,4,5,6,7}"), ("True", "f32[8]{0,1,4,5,2,3,6,7}")] {
        archive("z.npz", "cgemm.C.npy", order, values);
        folder.ends_with(0, "trace compare t z.npz --rtol 0");
    }
    archive("z.pt", "z/data.pkl", "False", "f32[8]");
    assert!(folder.ends_with(2, "trace show z.pt").contains("torch.save"));
}

#[test]
fn one_changed_weight_names_its_layer() {
    let folder = Folder::empty();
    let nodes = "a = Conv x w0; b = Relu a; c = Conv b w1; d = Relu c; y = Conv d w0";
    for (file, change) in [("right", 0.0), ("wrong", 0.01)] {
        let mut w1 = random(&[8, 8, 3, 3], 1).values::<f32>().unwrap().to_vec();
        w1[5 * 72 + 9] += change;
        let model = Model::new(17).inputs("x").weight("w0", &random(&[8, 8, 3, 3], 0)).nodes(nodes).outputs("y");
        let handle = cpu();
        handle.create_trace(folder.path(file), &Options::default()).unwrap();
        let model = model.weight("w1", &Tensor::from_slice(&[8, 8, 3, 3], &w1).unwrap());
        model.run(&handle, &[random(&[1, 8, 12, 12], 2)]).unwrap();
    }
    folder.ends_with(0, "trace export right -o right.safetensors");
    for arguments in ["trace compare wrong right", "trace compare right.safetensors wrong"] {
        let report = folder.report(1, arguments);
        let first = report["tensors"].as_array().unwrap().iter().find(|pair| pair["passes"] == false).unwrap();
        assert_eq!((&first["nodes"], &first["worst"]["coordinates"][1]), (&json!(["c", "d"]), &json!(5)), "{report}");
    }
}

#[test]
fn a_fault_that_passes_at_first_is_pointed_out() {
    let folder = Folder::empty();
    folder.trace("a", &[("drift", "1.000002"), ("fault", "1.0005"), ("grown", "1.002")]);
    folder.trace("b", &[("drift", "1.0"), ("fault", "1.0"), ("grown", "1.0")]);
    let text = folder.ends_with(1, "trace compare a b");
    assert!(text.contains("tolerance: grown\n") && text.contains("already jumps to 5.0e-4 at fault"), "{text}");
}

#[test]
fn every_export_compares_equal_to_its_trace() {
    let folder = Folder::empty();
    let tensors = [
        ("z", "u8[3]"),
        (HOSTILE, "f16[2,3]"),
        ("z", "f32[2,3,1,2,2]"),
        ("b", "bf16[1,2]"),
        ("s", "7"),
        ("e", "f32[0,2]"),
    ];
    folder.trace("t", &[&tensors[..], &[("__metadata__", "f64[2]")]].concat());
    for (file, converted) in [("t.npz", 1), ("t.safetensors", 0), ("t.bin", 4)] {
        assert_eq!(folder.json(&format!("trace export t -o {file}"))["converted"], converted);
        let report = folder.json(&format!("trace compare {file} t --rtol 0 --atol 0"));
        assert_eq!(names(&report), ["z", HOSTILE, "z#2", "b", "s", "e", "__metadata__#2"], "{file}");
    }
    let zip = zip::ZipArchive::new(std::io::Cursor::new(folder.read("t.npz"))).unwrap();
    assert!(zip.file_names().all(|name| !name.unwrap().contains("../")));
    let bytes = folder.read("t.safetensors");
    assert_eq!(safetensors::SafeTensors::deserialize(&bytes).unwrap().tensor("z").unwrap().data(), [0, 1, 2]);

    let before = folder.read("t.npz");
    assert!(folder.ends_with(2, "trace export t.npz -o ./t.npz").contains("is an input"));
    assert!(folder.ends_with(2, "trace compare t t.npz --html t.npz").contains("is an input"));
    assert!(folder.ends_with(2, "trace export t -o t.txt").contains(".npz") && folder.read("t.npz") == before);
}

#[test]
fn a_whisper_trace_is_read_with_its_strides_and_numbered_names() {
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let strings = b"enc.layer[ %i ].in\0probs\0";
    let file = [
        words(&[0xe6b4_a12d, 72 << 16, 2, 0, 32, 0, 2, 8 + strings.len() as u32]),
        tensor("f32[8]{0,3,1,4,2,5,0.25,0.75}").bytes().to_vec(),
        [&words(&[0, 19]), &strings[..]].concat(),
        words(&[0, 0, 24, 0, 3, 2, 1, 1, 2, 1, 6, 6, 3, 0, 0, 0, 0x01_01_02, 0]),
        words(&[24, 0, 8, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x00_01_01, 1]),
    ];
    let folder = Folder::empty();
    std::fs::write(folder.path("w"), file.concat()).unwrap();
    folder.trace("t", &[("enc.layer[ 3 ].in", "f32[1,2,3]"), ("probs", "[0.25,0.75]")]);
    assert_eq!(names(&folder.json("trace compare w t")), ["enc.layer[ 3 ].in", "probs"]);
    folder.ends_with(0, "trace export t -o t.bin");
    let exported = folder.read("t.bin");
    assert_eq!((&exported[..28], &exported[exported.len() - 72..]), (&file[0][..28], &file[4][..]));
}

#[test]
fn a_damaged_file_yields_what_is_intact_and_never_passes() {
    let folder = Folder::empty();
    folder.trace("t", &[("a", "f32[100]"), ("b", "f32[100]"), ("c", "f32[100]")]);
    let mut bytes = folder.read("t");
    bytes.truncate(bytes.len() - 100);
    let in_b = bytes.len() - 600;
    bytes[in_b] ^= 1;
    std::fs::write(folder.path("cut"), bytes).unwrap();
    let text = folder.ends_with(0, "trace show cut");
    let expected =
        ["1 tensor in cut", "was not closed", "breaks off at byte", "after tensor 2 (\"b\")", "their checksum"];
    assert!(expected.iter().all(|part| text.contains(part)), "{text}");
    assert_eq!(names(&folder.report(2, "trace compare cut t")), ["a"]);
    assert_eq!(folder.json("trace export cut -o cut.safetensors")["tensors"], 1);

    for file in ["t.npz", "t.safetensors", "t.bin"] {
        folder.ends_with(0, &format!("trace export t -o {file}"));
        let whole = folder.read(file);
        for kept in [0, 10, whole.len() - 30] {
            std::fs::write(folder.path("cut"), &whole[..kept]).unwrap();
            assert!(folder.ends_with(2, "trace compare t cut").starts_with("error: \"cut\": "));
        }
    }
}

#[test]
fn the_page_sorts_draws_and_keeps_names_as_text() {
    const PROBE: &str = r#"<script>addEventListener("load", () => {
        const order = () => [...document.querySelectorAll("tbody tr")].map(row => row.cells[0].textContent).join("");
        const click = column => (document.querySelectorAll("th button")[column].click(), order());
        const pictures = [...document.images].map(image => `${image.naturalWidth}x${image.naturalHeight}`);
        const heights = [...document.querySelectorAll("circle")].map(dot => dot.cy.baseVal.value);
        const name = document.querySelector("tbody tr:nth-child(3)").cells[1].textContent;
        const rises = heights.every((y, index) => !index || y < heights[index - 1]);
        document.body.textContent = [click(4), click(4), click(1), pictures, rises, name.length, document.title].join("|");
    });</script>"#;
    let folder = Folder::empty();
    folder.trace("a", &[("d", "f32[4]"), ("c", "f32[200]{1.00001}"), (HOSTILE, "f32[2,3,4]{1,1.5}"), ("a", "f32[2]")]);
    folder.trace("b", &[("d", "f32[4]"), ("c", "f32[200]{1}"), (HOSTILE, "f32[2,3,4]{1}"), ("a", "f32[3]")]);
    folder.ends_with(1, "trace compare a b --html page.html");
    let page = String::from_utf8(folder.read("page.html")).unwrap();
    assert!(!page.contains("<img src=x") && !page.contains("http://") && !page.contains("https://"));

    std::fs::write(folder.path("page.html"), page + PROBE).unwrap();
    let flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --dump-dom";
    let mut browser = Command::new("chromium");
    browser.args(flags.split(' ')).arg(format!("--user-data-dir={}", folder.path("profile").display()));
    let Ok(output) = browser.arg(folder.path("page.html")).output() else {
        assert!(std::env::var_os("CI").is_none(), "Chromium is required");
        // The test harness would hide `eprintln`.
        return writeln!(std::io::stderr(), "SKIPPED in a browser (1 so far): there is no `chromium`").unwrap();
    };
    let shown = String::from_utf8_lossy(&output.stdout);
    let expected = format!("4321|1234|3421|4x3,12x2,96x1|true|{}|Tachy trace comparison", HOSTILE.len() + 5);
    assert!(shown.contains(&expected), "{shown}{}", String::from_utf8_lossy(&output.stderr));
}
