//! Gives each sample of the manual and of `--help` to bash as it is written, in a copy of the checkout.
#![cfg(unix)]

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::pages::{Help, Source, root, show};
use crate::stand_ins;
use crate::tiers::Tier;

const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

/// What the manual takes for granted: a Vulkan driver, and the command on the path.
const PRELUDE: &str = ". tools/test-env.sh; unset TACHY_VULKAN_VALIDATE
    cargo build --release; PATH=$PWD/target/release:$PATH";

fn target() -> &'static Path {
    Path::new(SCRATCH).parent().unwrap()
}

fn link_folder(original: &Path, link: &Path) {
    std::fs::create_dir_all(original).unwrap();
    if !link.is_symlink() {
        symlink(original, link).unwrap();
    }
}

/// A fresh copy of the checkout, with the stand-ins in it. It shares downloads and the release build with the original.
fn copy_checkout() -> PathBuf {
    let (copy, builds) = (Path::new(SCRATCH).join("manual"), Path::new(SCRATCH).join("manual-builds"));
    if copy.exists() {
        std::fs::remove_dir_all(&copy).unwrap();
    }
    std::fs::create_dir_all(&copy).unwrap();
    link_folder(&builds, &copy.join("target"));
    link_folder(&target().join("release"), &builds.join("release"));
    [".tools", "models"].iter().for_each(|name| link_folder(&root().join(name), &copy.join(name)));

    let mut paths = Vec::from_iter(root().read_dir().unwrap().map(|entry| entry.unwrap().path()));
    paths.retain(|path| !target().starts_with(path) && !copy.join(path.file_name().unwrap()).exists());
    let stand_ins = stand_ins::folder();
    stand_ins.write("app", format!("#!/bin/sh\nexec tachy {}\n", stand_ins::APP.join(" ")));
    std::fs::set_permissions(stand_ins.path("app"), PermissionsExt::from_mode(0o755)).unwrap();
    // The files keep their times, or cargo would build again.
    let copied = Command::new("cp").arg("-a").args(paths).args(stand_ins.entries()).arg(&copy).status();
    assert!(copied.unwrap().success());
    copy
}

/// Without the variables and the library path that cargo adds for a test.
fn users_shell() -> Command {
    let mut shell = Command::new("bash");
    let added = ["CARGO_MANIFEST_", "CARGO_PKG_", "CARGO_TARGET_DIR", "OUT_DIR"];
    for (name, _) in std::env::vars().filter(|(name, _)| added.iter().any(|start| name.starts_with(start))) {
        shell.env_remove(name);
    }
    if let Some(paths) = std::env::var_os("LD_LIBRARY_PATH") {
        let kept = std::env::split_paths(&paths).filter(|path| !path.starts_with(target()));
        shell.env("LD_LIBRARY_PATH", std::env::join_paths(kept).unwrap());
    }
    shell.env("TACHY_CACHE_DIR", Path::new(SCRATCH).join("pipelines")).stdin(Stdio::null());
    shell
}

/// The commands that prepare for a sample, and its lines but for those that a script runs.
fn needs_and_lines<'a>(page: &str, sample: &'a [String]) -> (Vec<&'static str>, Vec<&'a str>) {
    let (mut all_needs, mut lines) = (vec![PRELUDE], Vec::new());
    for line in sample {
        match Tier::of(page, line) {
            Tier::Quick => {}
            Tier::Slow { needs } => all_needs.extend(needs),
            Tier::Script(_) | Tier::Pattern => continue,
        }
        lines.push(line.as_str());
    }
    all_needs.dedup();
    (all_needs, lines)
}

#[test]
#[ignore = "the slow tier, which takes hours"]
fn every_command_runs_as_it_is_written() {
    let wanted = std::env::var("TACHY_TEST_ONLY").unwrap_or_default();
    let (mut seen, mut verdicts, mut failures, mut unwanted) = (Vec::new(), Vec::new(), 0, 0);
    for source in Source::pages().into_iter().chain(Help::all().iter().map(Source::of_help)) {
        let mut copy = None;
        for sample in &source.samples {
            let (needs, lines) = needs_and_lines(&source.name, sample);
            let text = lines.join("\n    ");
            if lines.is_empty() || seen.contains(&text) {
                continue;
            }
            let title = format!("{}: {text}", source.name);
            if !wanted.split(',').any(|part| title.contains(part)) {
                unwanted += 1;
                continue;
            }
            let (script, start) = (format!("{}\nset -x\n{text}", needs.join("\n")), Instant::now());
            let folder = copy.get_or_insert_with(copy_checkout);
            let status = users_shell().args(["-euo", "pipefail", "-c", &script]).current_dir(folder).status().unwrap();
            let verdict = if status.success() { "passed" } else { "FAILED" };
            verdicts.push(format!("{verdict} in {} s, {title}", start.elapsed().as_secs()));
            failures += usize::from(!status.success());
            seen.push(text);
        }
    }
    show(&format!("{}\nran {} samples, SKIPPED {unwanted}", verdicts.join("\n"), verdicts.len()));
    assert!(!verdicts.is_empty(), "no sample has `{wanted}`");
    assert_eq!(failures, 0, "samples failed");
}
