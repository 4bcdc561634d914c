//! A temporary folder that the real `tachy` binary runs in.
#![allow(dead_code, reason = "each test file uses a part")]

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub struct Folder {
    root: TempDir,
    /// For every command. The last of a name counts.
    pub variables: Vec<(&'static str, &'static str)>,
}

impl Folder {
    pub fn empty() -> Self {
        let cache = concat!(env!("CARGO_TARGET_TMPDIR"), "/pipelines");
        Self {
            root: tempfile::tempdir().unwrap(),
            variables: vec![("TACHY_DEVICE", "cpu"), ("TACHY_CACHE_DIR", cache)],
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn read_text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The files and folders at its top, in order.
    pub fn entries(&self) -> Vec<PathBuf> {
        let mut paths = Vec::from_iter(self.root.path().read_dir().unwrap().map(|entry| entry.unwrap().path()));
        paths.sort();
        paths
    }

    /// Words such as `TACHY_X=1` set the environment.
    pub fn command<'a>(&self, words: impl IntoIterator<Item = &'a str>) -> Command {
        let (settings, arguments): (Vec<_>, Vec<_>) = words.into_iter().partition(|word| word.starts_with("TACHY_"));
        let mut command = Command::new(env!("CARGO_BIN_EXE_tachy"));
        command.args(arguments).current_dir(&self.root).envs(self.variables.iter().copied());
        command.envs(settings.iter().filter_map(|word| word.split_once('=')));
        command
    }

    /// Standard output and standard error. A line has one space between words, and no quotes.
    #[track_caller]
    pub fn streams(&self, status: i32, line: &str) -> [String; 2] {
        finish(&mut self.command(line.split(' ')), status)
    }

    /// Standard output, then standard error.
    #[track_caller]
    pub fn ends_with(&self, status: i32, line: &str) -> String {
        self.streams(status, line).concat()
    }

    #[track_caller]
    pub fn report(&self, status: i32, line: &str) -> Value {
        serde_json::from_str(&self.streams(status, &format!("{line} --json"))[0]).unwrap()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.report(0, line)
    }

    #[track_caller]
    pub fn says(&self, line: &str, phrase: &str) {
        let text = self.ends_with(0, line);
        assert!(text.contains(phrase), "no {phrase:?} in\n{text}");
    }

    #[track_caller]
    pub fn refuses(&self, line: &str, cause: &str) {
        let [report, message] = self.streams(2, line);
        assert!(report.is_empty() && message.contains(cause), "tachy {line}: no {cause:?} in\n{message}");
    }
}

/// Standard output and standard error of a command that must end with `status`. Neither may steer a terminal.
#[track_caller]
pub fn finish(command: &mut Command, status: i32) -> [String; 2] {
    let Output { status: ended, stdout, stderr } = command.output().unwrap();
    let streams = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(ended.code(), Some(status), "{command:?}\n{}", streams.concat());
    assert!(!streams.concat().contains('\x1b'), "{command:?}\n{streams:?}");
    streams
}
