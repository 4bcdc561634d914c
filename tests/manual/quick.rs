//! Runs each `tachy` line of the manual and of `--help`, in order, on stand-ins for its files, and checks what is
//! cheap about the other commands.
//!
//! To be quick, the CPU takes Vulkan's place and models are timed once.

use std::collections::BTreeMap;
use std::process::Command;

use crate::folder::{Folder, finish};
use crate::pages::{Help, Source, read, root, show};
use crate::stand_ins;
use crate::tiers::{CLAIMS, Tier, settings_and_command};

fn run(folder: &Folder, line: &str) {
    let (settings, command) = settings_and_command(line);
    let arguments = match &*command[0] {
        "./app" => stand_ins::APP.to_vec(),
        _ => command[1..].iter().map(String::as_str).take_while(|&word| word != ">").collect(),
    };
    let times_a_model = matches!(arguments[..], ["bench", model, ..] if model.ends_with(".onnx"))
        && !arguments.contains(&"--load-only");
    let adapt = |word| match word {
        "vulkan" => "cpu",
        "TACHY_DEVICE=vulkan" => "TACHY_DEVICE=cpu",
        _ => str::trim_start_matches(word, "/models/"),
    };
    let mut command = folder.command(settings.iter().map(String::as_str).chain(arguments).map(adapt));
    // The demo would take every device that it finds.
    command.env("VK_DRIVER_FILES", "/absent.json").args(if times_a_model { &["--runs", "1"][..] } else { &[] });
    let [report, _] = finish(&mut command, 0);
    assert!(!report.is_empty(), "{line} printed nothing");
}

/// Most scripts build or install something before they parse their arguments, so their sources are searched instead.
fn check_script(path: &str, arguments: &[&str]) {
    let name = path.trim_start_matches("tools/");
    let helpers = [
        format!("tools/measure/{}.py", name.replace('-', "_")),
        format!("benches/{}.cpp", name.trim_start_matches("bench-")),
    ];
    let mut text = read(path);
    text.extend(helpers.iter().filter(|helper| root().join(helper).exists()).map(read));
    if text.contains("model_parser") {
        text += &read("tools/measure/check_models.py");
    }
    let known = Vec::from_iter(text.split(|c: char| !c.is_alphanumeric() && c != '-'));
    let options = arguments.iter().filter(|word| word.starts_with('-') && **word != "--");
    let before_values = arguments.iter().take_while(|word| !word.starts_with("--"));
    let parts = before_values.filter(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()));
    for word in options.chain(parts) {
        assert!(known.contains(word), "{path} does not know {word}");
    }
}

/// Checks the programs and options of a line without running it.
fn check(line: &str) {
    let (_, command) = settings_and_command(line);
    let words = Vec::from_iter(command.iter().map(String::as_str).take_while(|&word| word != ">"));
    let parse = |program: &str, arguments: &[&str]| {
        let own = arguments.iter().take_while(|&&word| word != "--");
        let output = Command::new(program).args(own).arg("--help").output().unwrap();
        assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
    };
    match &words[..] {
        ["cargo", arguments @ ..] => parse(env!("CARGO"), arguments),
        ["tachy", arguments @ ..] => parse(env!("CARGO_BIN_EXE_tachy"), arguments),
        ["cmake", .., "--target", example] => {
            let rules = read(format!("examples/{example}/CMakeLists.txt"));
            assert!(rules.contains(&format!("add_executable({example}")), "{line}");
        }
        ["python", "-m", module, arguments @ ..] => {
            check_script(&format!("tools/{}.py", module.replace('.', "/")), arguments);
        }
        ["python", path, arguments @ ..] => check_script(path, arguments),
        [path, arguments @ ..] if path.starts_with("tools/") || path.ends_with(".py") => check_script(path, arguments),
        _ => {}
    }
}

fn run_all(title: &str, sources: &[Source]) {
    let (mut ran, mut left) = (0, BTreeMap::new());
    for source in sources {
        let mut folder = None;
        for line in source.samples.iter().flatten().chain(&source.shown) {
            let fate = match Tier::of(&source.name, line) {
                Tier::Quick => {
                    run(folder.get_or_insert_with(stand_ins::folder), line);
                    ran += 1;
                    continue;
                }
                Tier::Slow { .. } => "left to the slow tier".into(),
                Tier::Script(script) => format!("left to {script}"),
                Tier::Pattern => "patterns that nothing runs".into(),
            };
            check(line);
            *left.entry(fate).or_insert(0) += 1;
        }
    }
    let left: String = left.iter().map(|(fate, count)| format!("; {count} {fate}")).collect();
    show(&format!("{title}: ran {ran} lines{left}"));
    assert!(ran > 20, "only {ran} lines were found");
}

#[test]
fn the_commands_of_the_manual_run() {
    run_all("the manual", &Source::pages());
}

#[test]
fn each_subcommands_help_has_examples_that_run() {
    let helps = Help::all();
    for help in &helps {
        let own = format!("tachy {}", help.arguments);
        assert!(help.section("Examples:").any(|line| line.starts_with(&own)), "`{own} --help` has no example of it");
    }
    run_all("--help", &Vec::from_iter(helps.iter().map(Source::of_help)));
}

#[test]
fn the_lines_that_scripts_run_are_in_the_manual() {
    let pages = Source::pages();
    assert!(CLAIMS.len() > 10, "only {} were found", CLAIMS.len());
    for claim in &*CLAIMS {
        let is_found = |page: &Source| page.samples.iter().flatten().any(|line| claim.covers(&page.name, line));
        assert!(pages.iter().any(is_found), "{} looks for `{}` in {}", claim.script, claim.start, claim.page);
    }
}
