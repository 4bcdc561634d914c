//! A text file with a line for each class.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::files::{self, text};

/// The lines up to the last that is not blank.
pub struct Labels(Vec<String>);

impl Labels {
    pub fn read(path: &Path) -> Result<Self> {
        let text = text::decode(&files::read_bytes(path).with_context(|| format!("{path:?}"))?);
        // UTF-16 without its mark passes for UTF-8 that is full of zeros.
        let is_sound = !text.is_malformed && !text.lines.contains('\0');
        ensure!(is_sound, "{path:?}: the labels are in another encoding; save them as UTF-8");
        Ok(Self(text.lines.trim_end().lines().map(|line| line.trim().to_owned()).collect()))
    }

    /// Blank lines are left out, unless the count shows that they are classes with no name.
    pub fn of_classes(&self, classes: usize) -> Result<Vec<&str>> {
        let has_nameless = self.0.len() == classes;
        let labels = Vec::from_iter(self.0.iter().map(String::as_str).filter(|line| has_nameless || !line.is_empty()));
        let (count, blank) = (labels.len(), self.0.len() - labels.len());
        let blank = if blank > 0 { format!(", and {blank} more that are blank") } else { String::new() };
        ensure!(count == classes, "it has {classes} classes, but the label file has {count} lines{blank}");
        Ok(labels)
    }
}
