//! The pages of the manual, and the command's help.

use std::path::{Path, PathBuf};

use crate::folder::Folder;

pub struct Page {
    /// From the repository's root.
    pub path: PathBuf,
    /// The lines outside fenced blocks.
    pub prose: Vec<String>,
    /// Each fenced block's language and text.
    pub blocks: Vec<(String, String)>,
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

impl Page {
    pub fn read(path: &Path) -> Self {
        let text = std::fs::read_to_string(root().join(path)).unwrap().replace("\r\n", "\n");
        let mut page = Self { path: path.into(), prose: Vec::new(), blocks: Vec::new() };
        for (index, part) in text.split("\n```").enumerate() {
            match (index % 2, part.split_once('\n')) {
                (1, Some((language, block))) => page.blocks.push((language.into(), block.into())),
                _ => page.prose.extend(part.lines().map(String::from)),
            }
        }
        page
    }

    /// The README first.
    pub fn all() -> Vec<Self> {
        let names = root().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
        let mut paths = Vec::from_iter(names.map(|name| Path::new("docs").join(name)));
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
        paths.sort();
        [PathBuf::from("README.md")].iter().chain(&paths).map(|path| Self::read(path)).collect()
    }

    /// What the prose has between backticks.
    pub fn spans(&self) -> Vec<String> {
        self.prose.join(" ").split('`').skip(1).step_by(2).map(String::from).collect()
    }
}

/// What `tachy ARGUMENTS --help` prints.
pub struct Help {
    pub arguments: String,
    pub text: String,
}

impl Help {
    /// That of the command itself, of each subcommand, and of `bench` for BLAS.
    pub fn all() -> Vec<Self> {
        let (folder, mut all) = (Folder::empty(), Vec::new());
        let mut waiting = vec!["bench -f gemm".to_owned(), String::new()];
        while let Some(arguments) = waiting.pop() {
            let help = Self { text: folder.ends_with(0, format!("{arguments} --help").trim()), arguments };
            let names = help.section("Commands:").filter_map(|line| line.split(' ').next());
            let names = names.filter(|&name| name != "help");
            waiting.extend(names.map(|name| format!("{} {name}", help.arguments).trim().to_owned()));
            all.push(help);
        }
        all
    }

    pub fn section(&self, heading: &str) -> impl Iterator<Item = &str> {
        let lines = self.text.lines().skip_while(move |&line| line != heading).skip(1);
        lines.take_while(|line| !line.is_empty()).map(str::trim)
    }

    pub fn has_option(&self, option: &str) -> bool {
        self.text.split([' ', ',', '\n', ']']).any(|word| word == option)
    }
}
