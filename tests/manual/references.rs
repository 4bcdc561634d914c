//! Links, paths and options that the manual names, and the sources that it quotes.

use std::path::Path;

use crate::pages::{Help, Page, read, root};

/// The folders whose files the manual names by their paths.
const FOLDERS: [&str; 9] =
    ["benches/", "c_tests/", "cmake/", "examples/", "fuzz/", "include/", "shaders/", "src/", "tools/"];

/// As GitHub makes them from the headings.
fn anchors(page: &Page) -> Vec<String> {
    let headings = page.prose.iter().filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches('#'));
    let is_kept = |c: &char| c.is_alphanumeric() || " -_".contains(*c);
    headings.map(|text| text.trim().to_lowercase().replace(' ', "-").chars().filter(is_kept).collect()).collect()
}

fn links(page: &Page) -> Vec<String> {
    let outside_spans: String = page.prose.join(" ").split('`').step_by(2).collect();
    outside_spans.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0.into())).collect()
}

#[track_caller]
fn assert_none(faults: &[String], checked: usize) {
    assert!(checked > 20, "only {checked} were found to check");
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn links_lead_to_files_and_headings() {
    let (mut faults, mut checked) = (Vec::new(), 0);
    for page in Page::all() {
        for link in links(&page).into_iter().filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let has_anchor = || anchors(&Page::read(&target)).iter().any(|known| known == anchor);
            let is_sound = root().join(&target).exists() && (anchor.is_empty() || has_anchor());
            faults.extend((!is_sound).then(|| format!("{}: {link}", page.path.display())));
            checked += 1;
        }
    }
    assert_none(&faults, checked);
}

#[test]
fn the_readme_lists_every_page() {
    let pages = Page::all();
    let rows = Vec::from_iter(pages[0].prose.iter().filter(|line| line.starts_with('|')).cloned());
    let listed = links(&Page { path: pages[0].path.clone(), prose: rows, blocks: Vec::new() });
    let absent = pages[1..].iter().filter(|page| listed.iter().all(|link| Path::new(link) != page.path));
    assert_none(&Vec::from_iter(absent.map(|page| page.path.display().to_string())), pages.len());
}

#[test]
fn scripts_and_sources_exist() {
    let (mut faults, mut checked) = (Vec::new(), 0);
    for page in Page::all() {
        let shell = page.blocks.iter().filter(|(language, _)| language == "sh").map(|(_, block)| block.clone());
        let text = Vec::from_iter(page.spans().into_iter().chain(shell)).join(" ");
        for word in text.split_whitespace().filter(|word| FOLDERS.iter().any(|folder| word.starts_with(folder))) {
            let path = word.trim_end_matches([',', ';']);
            faults.extend((!root().join(path).exists()).then(|| format!("{}: {path}", page.path.display())));
            checked += 1;
        }
    }
    assert_none(&faults, checked);
}

/// Those in a span that starts with `tachy`, and those that start a row of a table.
#[test]
fn subcommands_and_options_exist() {
    let (helps, mut faults, mut checked) = (Help::all(), Vec::new(), 0);
    for page in Page::all() {
        let mut check = |text: &str, subcommand: Option<&str>| {
            let is_meant = |help: &&Help| subcommand.is_none_or(|name| help.arguments.split(' ').next() == Some(name));
            let meant = Vec::from_iter(helps.iter().filter(is_meant));
            let mut options = text.split([' ', '`', '=', '[', ']']).filter(|word| word.starts_with('-'));
            let is_sound = !meant.is_empty() && options.all(|option| meant.iter().any(|help| help.has_option(option)));
            faults.extend((!is_sound).then(|| format!("{}: {text}", page.path.display())));
            checked += 1;
        };
        for line in page.spans().iter().filter_map(|span| span.strip_prefix("tachy ")) {
            check(line, line.split(' ').next().filter(|&name| name != "SUBCOMMAND"));
        }
        let first_cells = page.prose.iter().filter(|line| line.starts_with("| `-")).map(|row| row.split('|').nth(1));
        first_cells.flatten().for_each(|cell| check(cell, None));
    }
    assert_none(&faults, checked);
}

/// Each field of the Protocol Buffers schema, as the library declares it.
fn prost_fields(schema: &str) -> Vec<String> {
    let declarations = schema.lines().filter_map(|line| line.split_once(';')?.0.split_once(" = "));
    let fields = declarations.filter_map(|(field, tag)| {
        let (name, kind, repeated) = match Vec::from_iter(field.split_whitespace())[..] {
            ["repeated", kind, name] => (name, kind, "repeated, "),
            [kind, name] => (name, kind, ""),
            _ => return None,
        };
        let kind = if kind.starts_with(char::is_uppercase) { "message" } else { kind };
        let name = if name == "type" { "dtype" } else { name };
        Some(format!("#[prost({kind}, {repeated}tag = \"{tag}\")]\n    pub {name}:"))
    });
    fields.collect()
}

#[test]
fn code_is_quoted_from_sources_that_are_built() {
    let records = read("src/trace/format.rs") + &read("src/trace/statistics.rs");
    let (shader, mut faults, mut checked) = (read("shaders/tests/tone_map.comp"), Vec::new(), 0);
    for page in Page::all() {
        for (language, block) in &page.blocks {
            let is_sound = match &**language {
                "glsl" => shader.contains(block),
                "proto" => {
                    let fields = prost_fields(block);
                    fields.len() == records.matches("#[prost(").count() && fields.iter().all(|f| records.contains(f))
                }
                // Commands, output, and what manual_quotes.cmake checks.
                other => ["sh", "text", "", "c", "cpp", "cmake"].contains(&other),
            };
            faults.extend((!is_sound).then(|| format!("{}: no source has\n{block}", page.path.display())));
            checked += 1;
        }
    }
    assert_none(&faults, checked);
}
