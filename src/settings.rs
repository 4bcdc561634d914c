//! Settings from the environment.

use std::path::PathBuf;

use crate::error::{Result, error};

/// The variable's value without surrounding spaces. An empty one counts as unset.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

/// A [`variable`] that names a file. If it is not UTF-8, its bytes are kept as they are.
pub fn path(name: &str) -> Option<PathBuf> {
    let value = std::env::var_os(name)?;
    if value.to_str().is_some() { variable(name).map(Into::into) } else { Some(value.into()) }
}

/// `TACHY_name`, or where that is unset `ROCBLAS_name`: the variable that counted, and its value.
pub fn twin(name: &str) -> Option<(String, String)> {
    ["TACHY_", "ROCBLAS_"].into_iter().find_map(|prefix| {
        let name = format!("{prefix}{name}");
        variable(&name).map(|value| (name, value))
    })
}

/// A variable that is a number, in decimal, or with C's prefixes in hexadecimal or octal.
pub fn number<T: TryFrom<u64>>(name: &str) -> Result<Option<T>> {
    let Some(text) = variable(name) else { return Ok(None) };
    let (digits, radix) = match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => (digits, 16),
        None => (text.as_str(), if text.starts_with('0') { 8 } else { 10 }),
    };
    let number = u64::from_str_radix(digits, radix).ok().and_then(|number| T::try_from(number).ok());
    number.map(Some).ok_or_else(|| error!(InvalidValue, "{name} is {text:?}, but must be a whole number"))
}

/// A [`twin`] that is a [`number`].
pub fn twin_number<T: TryFrom<u64>>(name: &str) -> Result<Option<T>> {
    twin(name).map_or(Ok(None), |(name, _)| number(&name))
}
