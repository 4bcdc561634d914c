//! Which test runs each command of the manual.

use std::sync::LazyLock;

use crate::pages::{read, words};

#[derive(Clone, Copy, PartialEq)]
pub enum Tier {
    /// Runs on each test run, and again in the slow tier.
    Quick,
    /// Runs only in the slow tier, after these commands.
    Slow { needs: &'static [&'static str] },
    /// This script runs the very line.
    Script(&'static str),
    /// It has a word such as `MODEL`, so nothing can run it.
    Pattern,
}

/// These take their lines from the manual with `run_sample`.
const SCRIPTS: [&str; 3] = ["c_tests/shipping/routes.sh", "tools/test-drop-in", "tools/test-install"];

/// Installs PyTorch and the peers, and keeps `pip` away from the user's own Python.
const PYTHON: &str = "tools/bench-models --help >/dev/null; PATH=$PWD/.tools/bench/bin:$PATH";

/// How the slow commands start, and what each needs. The first that fits counts.
const SLOW: [(&str, &[&str]); 10] = [
    ("cargo ", &[]),
    ("cmake ", &[]),
    ("examples/speech/export.py ", &[PYTHON]),
    ("pip ", &[PYTHON]),
    ("python ", &[PYTHON]),
    ("tachy tune ", &[]),
    ("target/cmake/", &[]),
    ("tools/conformance.py", &["cargo build", PYTHON]),
    ("tools/gpu-report", &[PYTHON]),
    ("tools/", &[]),
];

/// A script runs the lines of `page` that begin with `start`.
pub struct Claim {
    pub script: &'static str,
    pub page: String,
    pub start: String,
}

pub static CLAIMS: LazyLock<Vec<Claim>> = LazyLock::new(|| {
    let mut claims = Vec::new();
    for script in SCRIPTS {
        for call in read(script).lines().filter(|line| !line.trim().starts_with('#')) {
            let Some((_, arguments)) = call.split_once("run_sample ") else { continue };
            let arguments = words(arguments);
            let claim = |start: &String| Claim { script, page: arguments[0].clone(), start: start.clone() };
            claims.extend(arguments[1..].iter().take_while(|word| !word.starts_with('>')).map(claim));
        }
    }
    claims
});

impl Claim {
    pub fn covers(&self, page: &str, line: &str) -> bool {
        self.page == page && line.starts_with(&self.start)
    }
}

/// The variables that a line sets, and the command after them.
pub fn settings_and_command(line: &str) -> (Vec<String>, Vec<String>) {
    let mut settings = words(line);
    let command = settings.split_off(settings.iter().take_while(|word| word.contains('=')).count());
    (settings, command)
}

impl Tier {
    /// Panics if no test would run the line.
    pub fn of(page: &str, line: &str) -> Self {
        let (settings, command) = settings_and_command(line);
        let is_blank = |word: &String| word.bytes().take_while(u8::is_ascii_uppercase).count() > 2;
        let text = command.join(" ");
        if let Some(claim) = CLAIMS.iter().find(|claim| claim.covers(page, line)) {
            Self::Script(claim.script)
        } else if read(".ci/run").lines().any(|own| own == line) {
            Self::Script(".ci/run")
        } else if let Some((_, needs)) = SLOW.iter().find(|(start, _)| text.starts_with(start)) {
            if command.iter().any(is_blank) { Self::Pattern } else { Self::Slow { needs } }
        } else if (text.starts_with("tachy ") || text == "./app") && settings.iter().all(|s| s.starts_with("TACHY_")) {
            Self::Quick
        } else {
            panic!("{page}: no test runs `{line}`")
        }
    }
}

#[test]
#[should_panic(expected = "no test runs")]
fn a_command_that_no_tier_covers_fails() {
    Tier::of("README.md", "make install");
}
