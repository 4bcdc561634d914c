//! A file of tensors in any of the formats that `tachy trace` reads. One tensor is in memory at a time.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use tachy::trace::{Ending, Patterns, Reader, Statistics, is_trace};
use tachy::{DType, Tensor};

use crate::files::{self, Stored, numpy, safetensors, whisper};
use crate::report::printable;

/// From the one that says most about the order of its tensors to the one that says nothing.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Tachy,
    Whisper,
    Npz,
    Safetensors,
}

pub struct Dump {
    pub about: About,
    pub entries: Vec<Entry>,
    read: Box<dyn FnMut(usize) -> Result<Content>>,
}

/// Where a file comes from, and what it lacks.
#[derive(Clone, Serialize)]
pub struct About {
    pub path: String,
    pub format: Format,
    /// The properties of the handles that wrote it, each set once.
    sources: Vec<serde_json::Map<String, serde_json::Value>>,
    /// Why it may not hold a whole run.
    pub notes: Vec<String>,
    pub damage: Vec<String>,
}

#[derive(Clone, Serialize)]
pub struct Entry {
    /// Unique in the file: the second `x` is `x#2`.
    #[serde(rename = "name")]
    pub key: String,
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    index: usize,
    pub kernel: String,
    pub nodes: Vec<String>,
}

pub enum Content {
    Values(Tensor),
    Summary(DType, Vec<usize>, Statistics),
}

impl Content {
    pub fn dtype(&self) -> DType {
        match self {
            Self::Values(tensor) => tensor.dtype(),
            Self::Summary(dtype, ..) => *dtype,
        }
    }

    pub fn dims(&self) -> &[usize] {
        match self {
            Self::Values(tensor) => tensor.dims(),
            Self::Summary(_, dims, _) => dims,
        }
    }

    pub fn statistics(&self) -> Statistics {
        match self {
            Self::Values(tensor) => Statistics::of(tensor),
            Self::Summary(.., statistics) => *statistics,
        }
    }
}

/// Chooses tensors by name.
#[derive(clap::Args, Default)]
pub struct FilterArgs {
    /// Only these names: patterns between commas, where * is any text and a leading ! excludes. *#3 is the third run
    #[arg(long, value_name = "PATTERNS")]
    filter: Option<Patterns>,
}

impl FilterArgs {
    /// The format is told by the contents, not by the name.
    pub fn open(&self, path: &Path) -> Result<Dump> {
        let mut dump = Dump::open(path).with_context(|| format!("{path:?}"))?;
        number_repeats(&mut dump.entries);
        if let Some(filter) = &self.filter {
            // An export spells the occurrence out in the name.
            let is_number = |text: &str| text.parse::<usize>().is_ok();
            let bare = |key: &str| key.rsplit_once('#').filter(|(_, end)| is_number(end)).map(|(bare, _)| bare.len());
            let is_kept = |key: &str| filter.matches_occurrence(&key[..bare(key).unwrap_or(key.len())], key);
            dump.entries.retain(|entry| is_kept(&entry.key));
        }
        Ok(dump)
    }
}

impl Dump {
    fn open(path: &Path) -> Result<Self> {
        let (mut start, file) = (Vec::new(), File::open(path).context("cannot read the file")?);
        (&file).take(256).read_to_end(&mut start).context("cannot read the file")?;
        files::check_start(&start)?;
        let about = |format| About {
            path: path.display().to_string(),
            format,
            sources: Vec::new(),
            notes: Vec::new(),
            damage: Vec::new(),
        };
        let (format, Stored { names, mut read }) = match &start[..] {
            start if is_trace(start) => return Ok(Self::of_trace(Reader::open(path)?, about(Format::Tachy))),
            start if whisper::recognises(start) => (Format::Whisper, whisper::open(file)?),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
                (Format::Npz, numpy::open_archive(BufReader::new(file), numpy::Complex::Split)?)
            }
            start if safetensors::recognises(start) => (Format::Safetensors, safetensors::open(file)?),
            _ => bail!("this is not a Tachy trace, a finished Whisper trace, an .npz or a .safetensors file"),
        };
        let entries = names.into_iter().enumerate().map(|(index, name)| Entry::new(index, name)).collect();
        Ok(Self { about: about(format), entries, read: Box::new(move |index| read(index).map(Content::Values)) })
    }

    fn of_trace(reader: Reader, mut about: About) -> Self {
        let (mut properties, mut notes) = (HashSet::new(), HashSet::new());
        for source in &reader.sources {
            if properties.insert(&source.properties) {
                about
                    .sources
                    .push(source.properties.iter().map(|(key, value)| (key.clone(), (&**value).into())).collect());
            }
            let note = match &source.ending {
                Ending::Closed => continue,
                Ending::Stopped(why) => format!("recording stopped early: {why}"),
                Ending::Unclosed => "the trace was not closed, so the run may have been cut short".into(),
            };
            about.notes.extend(notes.insert(note.clone()).then_some(note));
        }
        about.damage.clone_from(&reader.damage);
        let entries = reader.records.iter().enumerate().map(|(index, record)| Entry {
            kernel: record.kernel.clone(),
            nodes: record.nodes.clone(),
            ..Entry::new(index, record.name.clone())
        });
        let entries = entries.collect();
        let read = move |index: usize| {
            let record = &reader.records[index];
            Ok(match record.statistics {
                Some(statistics) => Content::Summary(record.dtype, record.dims.clone(), statistics),
                None => Content::Values(reader.read(record)?),
            })
        };
        Self { about, entries, read: Box::new(read) }
    }

    /// Reads the entry at this position. Errors name the tensor.
    pub fn read(&mut self, position: usize) -> Result<Content> {
        let entry = &self.entries[position];
        (self.read)(entry.index).with_context(|| format!("tensor {:?}", entry.key))
    }

    pub fn read_values(&mut self, position: usize) -> Result<Tensor> {
        match self.read(position)? {
            Content::Values(tensor) => Ok(tensor),
            Content::Summary(..) => bail!("the trace holds only statistics of {:?}", self.entries[position].key),
        }
    }

    /// An entry that cannot be read is noted as damage.
    pub fn read_if_intact(&mut self, position: usize) -> Option<Content> {
        self.read(position).inspect_err(|error| self.about.damage.push(format!("{error:#}"))).ok()
    }
}

impl Entry {
    fn new(index: usize, name: String) -> Self {
        Self { key: name.clone(), name, index, kernel: String::new(), nodes: Vec::new() }
    }
}

fn number_repeats(entries: &mut [Entry]) {
    // A .safetensors file keeps this name for itself.
    let (mut taken, mut counts) = (HashSet::from(["__metadata__".to_owned()]), HashMap::new());
    for Entry { key, name, .. } in entries {
        let count = counts.entry(name.clone()).or_insert(0);
        loop {
            *count += 1;
            if *count > 1 {
                *key = format!("{name}#{count}");
            }
            if taken.insert(key.clone()) {
                break;
            }
        }
    }
}

impl About {
    /// A line for each source, note and piece of damage.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        const LEADING: [&str; 6] = ["version", "platform", "device", "device_name", "driver", "threads"];
        let describe = |source: &serde_json::Map<_, serde_json::Value>| {
            let text = |key: &str| source.get(key).and_then(|value| value.as_str()).unwrap_or("?");
            let [version, platform, device, name, driver, threads] = LEADING.map(text);
            let others = source.keys().filter(|key| !LEADING.contains(&key.as_str()));
            let settings: String = others.map(|key| format!(", {key}={}", text(key))).collect();
            format!("Tachy {version}, {platform}, {device} ({name}; {driver}), threads={threads}{settings}")
        };
        let damage = self.damage.iter().map(|damage| format!("UNREADABLE: {damage}"));
        self.sources.iter().map(describe).chain(self.notes.iter().map(|note| format!("note: {note}"))).chain(damage)
    }
}

impl fmt::Display for About {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", printable(&self.path))?;
        self.lines().try_for_each(|line| writeln!(f, "  {}", printable(&line)))
    }
}
