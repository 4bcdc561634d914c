//! What a trace records.

use std::fmt;
use std::sync::Arc;

use crate::error::Result;
use crate::settings;

/// What a trace records. By default: every stored tensor, with its values, without limit.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Only tensors with these names.
    pub filter: Option<Patterns>,
    /// Tensors to store and record even though fusion would absorb them. Unlike the rest, this changes the run.
    pub pin: Option<Patterns>,
    /// Keeps each tensor's [`super::Statistics`] in place of its values.
    pub statistics_only: bool,
    /// Recording stops at the first tensor that would make the file larger.
    pub max_bytes: Option<u64>,
}

impl Options {
    pub(super) fn from_environment() -> Result<Self> {
        Ok(Self {
            filter: settings::variable("TACHY_TRACE_FILTER").map(Patterns::from),
            pin: settings::variable("TACHY_TRACE_PIN").map(Patterns::from),
            statistics_only: settings::number::<u64>("TACHY_TRACE_STATISTICS_ONLY")?.is_some_and(|on| on != 0),
            max_bytes: settings::number("TACHY_TRACE_MAX_BYTES")?.filter(|&bytes| bytes > 0),
        })
    }

    /// Those that are set, as the file states them.
    pub(super) fn properties(&self) -> impl Iterator<Item = (String, String)> {
        let all = [
            ("filter", self.filter.as_ref().map(Patterns::to_string)),
            ("pin", self.pin.as_ref().map(Patterns::to_string)),
            ("statistics_only", self.statistics_only.then(|| "1".into())),
            ("max_bytes", self.max_bytes.map(|bytes| bytes.to_string())),
        ];
        all.into_iter().filter_map(|(key, value)| Some((key.into(), value?)))
    }
}

/// A set of names, such as `/layer1/*,!*Relu*`: patterns between commas, where `*` stands for any text.
///
/// A pattern that starts with `!` excludes. If all do, every other name is in the set.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Patterns(Arc<str>);

impl Patterns {
    /// Whether `name` is in the set.
    pub fn matches(&self, name: &str) -> bool {
        self.matches_occurrence(name, name)
    }

    /// As `matches`, but a pattern that has a `#` is tried on `numbered`, such as `x#2` for the second `x`.
    pub fn matches_occurrence(&self, name: &str, numbered: &str) -> bool {
        let is_fit = |pattern: &str| fits(pattern, if pattern.contains('#') { numbered } else { name });
        let mut including = self.each().filter(|pattern| !pattern.starts_with('!')).peekable();
        (including.peek().is_none() || including.any(is_fit))
            && !self.each().filter_map(|pattern| pattern.strip_prefix('!')).any(is_fit)
    }

    /// The first pattern that fits none of `names`.
    pub(crate) fn idle<'a>(&self, names: impl Iterator<Item = &'a String> + Clone) -> Option<&str> {
        self.each().find(|pattern| !names.clone().any(|name| fits(pattern.strip_prefix('!').unwrap_or(pattern), name)))
    }

    fn each(&self) -> impl Iterator<Item = &str> {
        self.0.split(',').map(str::trim).filter(|pattern| !pattern.is_empty())
    }
}

fn fits(pattern: &str, name: &str) -> bool {
    let mut pieces = pattern.split('*');
    let (Some(first), Some(last)) = (pieces.next(), pieces.next_back()) else { return pattern == name };
    let middle = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle.and_then(|middle| pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
}

impl From<&str> for Patterns {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl From<String> for Patterns {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl fmt::Display for Patterns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
