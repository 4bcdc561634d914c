//! Values as the logs spell them. Whatever a user's text holds, it stays one value on one line.

use std::fmt::{self, Display, LowerExp};

/// Whether some reader takes it for the end of a line, or lets it change how the line is shown.
fn must_be_escaped(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// A string of both YAML and JSON.
pub fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if must_be_escaped(c) => format!("\\u{:04x}", c as u32),
        _ => c.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// One word of a shell command. A shell that lacks `$'\x0a'` misreads it, but still as text.
pub fn shell_word(text: &str) -> String {
    if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-+=/.,:@%".contains(c)) {
        return text.into();
    }
    let escape = |c: char| match c {
        '\'' => r"'\''".into(),
        _ if must_be_escaped(c) => c.to_string().bytes().map(|byte| format!(r"'$'\x{byte:02x}''")).collect(),
        _ => String::from(c),
    };
    format!("'{}'", text.chars().map(escape).collect::<String>())
}

/// The fewest digits that read back as the same number of this type.
pub fn number<T: Into<f64> + Display + LowerExp + Copy>(value: T) -> String {
    match value.into().abs() {
        size if size.is_nan() => "nan".into(),
        0.0 | 1e-5..1e16 => value.to_string(),
        _ => format!("{value:e}"),
    }
}

pub struct Pointer(pub u64);

impl Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0 == 0 { f.write_str("0") } else { write!(f, "{:#x}", self.0) }
    }
}

/// Such as `2x3`.
pub fn sizes(sizes: &[usize]) -> String {
    sizes.iter().map(usize::to_string).collect::<Vec<_>>().join("x")
}
