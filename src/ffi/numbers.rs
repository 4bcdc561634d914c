//! The indices and enums that C gives, which may hold any number.

use std::mem::MaybeUninit;

use super::boundary::enum_code;
use crate::error::{Error, Result, error};

/// Element `index` of a list of what C calls `noun`.
pub fn nth<'a, T>(list: &'a [T], index: usize, noun: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| missing(noun, index, list.len()))
}

pub fn missing(noun: &str, index: usize, count: usize) -> Error {
    error!(InvalidValue, "there is no {noun} {index}; the count is {count}")
}

/// `choices` are in the order of the C enum's values, which count from zero.
pub fn chosen<C, T: Copy>(value: &MaybeUninit<C>, choices: &[T], noun: &str) -> Result<T> {
    let code = enum_code(value);
    choices.get(code as usize).copied().ok_or_else(|| error!(InvalidValue, "{code} is not a {noun}"))
}
