//! How findings reach the user: as text or JSON on standard output, and as an exit status.

use std::fmt::{self, Display};
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};
use serde::Serialize;
use tachy::Tensor;

/// The exit status, as for `diff`.
#[derive(Clone, Copy)]
pub enum Outcome {
    Fine = 0,
    Difference = 1,
    Error = 2,
}

/// What a subcommand found. Its text ends with a newline.
pub trait Report: Display + Serialize {
    fn outcome(&self) -> Outcome {
        Outcome::Fine
    }
}

pub fn print(report: &impl Report, json: bool) -> Result<Outcome> {
    let text = if json { serde_json::to_string_pretty(report)? + "\n" } else { report.to_string() };
    show(&text).map(|_| report.outcome())
}

/// Writes to standard output, and tells whether anyone still reads it.
pub fn show(text: &str) -> Result<bool> {
    show_verbatim(printable_lines(text).as_bytes())
}

/// As `show`, for text that holds nothing of the user's.
pub fn show_verbatim(text: &[u8]) -> Result<bool> {
    match io::stdout().write_all(text) {
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true).context("cannot write the report"),
    }
}

/// Writes to standard error. If that is closed too, there is nobody left to tell.
pub fn complain(level: &str, message: impl Display) {
    let _ = writeln!(io::stderr(), "{level}: {}", printable_lines(&message.to_string()));
}

/// Escapes what could steer a terminal or reorder its text. The escapes are JSON's, so they suit both forms of report.
pub fn printable(text: &str) -> String {
    let steers = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if steers(c) { format!("\\u{:04x}", c as u32) } else { c.into() }).collect()
}

fn printable_lines(text: &str) -> String {
    text.split('\n').map(printable).collect::<Vec<_>>().join("\n")
}

/// Aligned columns. A heading that starts with `>` aligns its column to the right.
pub fn table<const N: usize>(
    f: &mut fmt::Formatter,
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> fmt::Result {
    let mut lines = vec![headings.map(|heading| heading.trim_start_matches('>').to_owned())];
    lines.extend(rows.into_iter().map(|row| row.map(|cell| printable(&cell))));
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(width);
    for line in &lines {
        let pad = |column: usize| {
            let cell = &line[column];
            let gap = " ".repeat(widths[column] - cell.chars().count());
            if headings[column].starts_with('>') { gap + cell } else { cell.clone() + &gap }
        };
        writeln!(f, "{}", (0..N).map(pad).collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

/// Three figures and a decimal prefix, such as `46.8 MB`.
pub fn quantity(amount: u64, unit: &str) -> String {
    let (mut scaled, mut prefix) = (amount as f64, 0);
    while scaled >= 999.5 {
        (scaled, prefix) = (scaled / 1000.0, prefix + 1);
    }
    let decimals = if prefix == 0 { 0 } else { usize::from(scaled < 99.95) + usize::from(scaled < 9.995) };
    format!("{scaled:.decimals$} {}{unit}", ["", "k", "M", "G", "T", "P", "E"][prefix])
}

/// A tensor's name, type and sizes.
#[derive(Serialize)]
pub struct Shaped {
    pub name: String,
    #[serde(rename = "type")]
    pub dtype: &'static str,
    pub shape: Vec<usize>,
}

impl Shaped {
    pub fn new(name: &str, tensor: &Tensor) -> Self {
        Self { name: name.into(), dtype: tensor.dtype().name(), shape: tensor.dims().into() }
    }
}

impl Display for Shaped {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}{:?}", printable(&self.name), self.dtype, self.shape)
    }
}

/// An element. Integers stay exact, which those of 64 bits would not as f64.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Value {
    Int(i128),
    Float(f64),
}

impl Value {
    pub fn all(tensor: &Tensor) -> Box<dyn Iterator<Item = Self> + '_> {
        match (tensor.values::<i64>(), tensor.values::<u64>()) {
            (Ok(values), _) => Box::new(values.iter().map(|&value| Self::Int(value.into()))),
            (_, Ok(values)) => Box::new(values.iter().map(|&value| Self::Int(value.into()))),
            _ if tensor.dtype().is_float() => Box::new(tensor.iter_f64().map(Self::Float)),
            _ => Box::new(tensor.iter_f64().map(|value| Self::Int(value as i128))),
        }
    }

    pub fn is_nan(self) -> bool {
        matches!(self, Self::Float(value) if value.is_nan())
    }
}

/// Floats have six significant figures.
impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{:?}", format!("{value:.5e}").parse().unwrap_or(value)),
        }
    }
}

/// JSON has no number for NaN and the infinities, so they are strings.
impl Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Int(value) => serializer.serialize_i128(value),
            Self::Float(value) if value.is_finite() => serializer.serialize_f64(value),
            Self::Float(_) => serializer.collect_str(self),
        }
    }
}

/// For a field that may be infinite.
pub fn float<S: serde::Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    Value::Float(*value).serialize(serializer)
}
