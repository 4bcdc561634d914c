//! The pages of the manual, the command's help, and the commands in them.

use std::io::Write;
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

/// A file of the repository.
pub fn read(path: impl AsRef<Path>) -> String {
    let path = root().join(path);
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display())).replace("\r\n", "\n")
}

pub fn words(line: &str) -> Vec<String> {
    shlex::split(line).unwrap_or_else(|| panic!("a quote is not closed in {line}"))
}

/// The test harness would hide `eprintln`.
pub fn show(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

impl Page {
    pub fn read(path: &Path) -> Self {
        let text = read(path);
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

/// The commands of a page or of one `--help`, in order. Later ones may read the files of earlier ones.
pub struct Source {
    pub name: String,
    /// The lines of each shell block, and then each script or build command in the running text.
    pub samples: Vec<Vec<String>>,
    /// The `tachy` lines in blocks of output: after a prompt, or in a bench log.
    pub shown: Vec<String>,
}

/// Without the optional arguments that it has in brackets.
fn command_in(span: &str) -> Option<String> {
    let path = span.split(' ').next()?;
    let is_script = || path.starts_with("tools/") && root().join(path).is_file() && read(path).starts_with("#!");
    let is_command = ["cargo ", "cc ", "cmake ", "ctest ", "python "].iter().any(|start| span.starts_with(start));
    (is_command || is_script()).then(|| span.split(" [").next().unwrap().into())
}

impl Source {
    pub fn pages() -> Vec<Self> {
        Page::all().iter().map(Self::of_page).collect()
    }

    fn of_page(page: &Page) -> Self {
        let (mut samples, mut shown) = (Vec::<Vec<String>>::new(), Vec::new());
        for (language, block) in &page.blocks {
            let block = block.replace("\\\n", "");
            let lines = block.lines().map(|line| line.split("  # ").next().unwrap().trim_start_matches("$ ").trim());
            if language == "sh" {
                // The commands that start this test would never end.
                samples.push(lines.filter(|line| !line.contains("--test manual")).map(String::from).collect());
            } else {
                shown.extend(lines.filter(|line| line.starts_with("tachy ")).map(String::from));
            }
        }
        samples.extend(page.spans().iter().filter_map(|span| Some(vec![command_in(span)?])));
        Self { name: page.path.to_str().unwrap().replace('\\', "/"), samples, shown }
    }

    pub fn of_help(help: &Help) -> Self {
        let samples = vec![help.section("Examples:").map(String::from).collect()];
        Self { name: format!("{} --help", help.arguments), samples, shown: Vec::new() }
    }
}
