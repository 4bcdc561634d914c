//! Runs each `tachy` line of the manual and of `--help`, in order, on stand-ins for its files.
//!
//! To be quick, the CPU takes Vulkan's place, models are timed once, and `tune` is only parsed. With `TACHY_TEST_LONG`
//! the lines run as they are written.

use std::collections::BTreeMap;
use std::io::Write;

use crate::folder::{Folder, finish};
use crate::pages::{Help, Page};
use crate::stand_ins;

#[derive(Default)]
struct Tally {
    ran: usize,
    /// The lines that were not run, by their program.
    skipped: BTreeMap<String, usize>,
}

impl Tally {
    fn run(&mut self, folder: &Folder, line: &str) {
        let words = shlex::split(line).unwrap_or_else(|| panic!("a quote is not closed in {line}"));
        let Some(start) = words.iter().position(|word| !word.contains('=')) else { return };
        let (settings, program, arguments) = (&words[..start], &*words[start], &words[start + 1..]);
        let arguments = match program {
            "tachy" => arguments.iter().map(String::as_str).take_while(|&word| word != ">").collect(),
            "./app" if settings.iter().all(|word| word.starts_with("TACHY_")) => stand_ins::APP.to_vec(),
            _ => return self.skip(if program.starts_with("tools/") { "tools/" } else { program }),
        };
        let (is_quick, needs_vulkan) = (std::env::var_os("TACHY_TEST_LONG").is_none(), arguments[0] == "tune");
        let times_a_model = matches!(arguments[..], ["bench", model, ..] if model.ends_with(".onnx"))
            && !arguments.contains(&"--load-only");
        let adapt = |word| match word {
            "vulkan" if is_quick => "cpu",
            "TACHY_DEVICE=vulkan" if is_quick => "TACHY_DEVICE=cpu",
            _ => str::trim_start_matches(word, "/models/"),
        };
        let mut command = folder.command(settings.iter().map(String::as_str).chain(arguments).map(adapt));
        let is_parsed_only = needs_vulkan && is_quick;
        if is_parsed_only {
            command.arg("--help");
        } else if needs_vulkan {
            command.env("TACHY_DEVICE", "vulkan");
        } else if is_quick {
            // The demo would take every device that it finds.
            command.env("VK_DRIVER_FILES", "/absent.json").args(if times_a_model { &["--runs", "1"][..] } else { &[] });
        }
        let [report, _] = finish(&mut command, 0);
        assert!(!report.is_empty(), "{line} printed nothing");
        if is_parsed_only { self.skip("tachy tune, but for its options") } else { self.ran += 1 }
    }

    fn skip(&mut self, program: &str) {
        *self.skipped.entry(program.into()).or_default() += 1;
    }

    fn run_all<'a>(&mut self, lines: impl Iterator<Item = &'a str>) {
        let mut folder = None;
        lines.for_each(|line| self.run(folder.get_or_insert_with(stand_ins::folder), line));
    }

    fn show(&self, source: &str) {
        let Self { ran, skipped } = self;
        let count: usize = skipped.values().sum();
        // The test harness would hide `eprintln`.
        let _ = writeln!(std::io::stderr(), "{source}: ran {ran} lines, SKIPPED {count}: {skipped:?}");
        assert!(*ran > 20, "only {ran} lines were found");
    }
}

#[test]
fn the_commands_of_the_manual_run() {
    let mut tally = Tally::default();
    for page in Page::all() {
        let blocks = Vec::from_iter(page.blocks.iter().map(|(language, block)| (language, block.replace("\\\n", ""))));
        tally.run_all(blocks.iter().flat_map(|(language, block)| {
            // Other blocks show output, among which may be a prompt or a line of a bench log.
            let lines = block.lines().map(|line| line.trim_start_matches("$ "));
            lines.filter(move |line| *language == "sh" || line.starts_with("tachy "))
        }));
    }
    tally.show("the manual");
}

#[test]
fn each_subcommands_help_has_examples_that_run() {
    let mut tally = Tally::default();
    for help in Help::all() {
        let own = format!("tachy {}", help.arguments);
        assert!(help.section("Examples:").any(|line| line.starts_with(&own)), "`{own} --help` has no example of it");
        tally.run_all(help.section("Examples:"));
    }
    tally.show("--help");
}
