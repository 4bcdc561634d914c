//! Cases for Sample.

use crate::diagnose::kernels::case::Recipe;

pub fn add(_: &mut Vec<Recipe>) {}
