//! Cases for Quantized.

use crate::diagnose::kernels::case::Recipe;

pub fn add(_: &mut Vec<Recipe>) {}
