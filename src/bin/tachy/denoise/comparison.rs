//! The result against `--ref`.

use std::fmt;

use serde::Serialize;

use super::images::Images;
use crate::report::Value;

/// A PSNR is that of the values as a screen shows them.
#[derive(Serialize)]
pub struct Comparison {
    input_psnr_db: Value,
    psnr_db: Value,
    max_error: Value,
    pub passed: bool,
}

impl Comparison {
    /// `None` if there is no reference.
    pub fn new(images: &Images, result: &[f32], error_limit: Option<f64>) -> Option<Self> {
        let (reference, meaning) = (&images.reference.as_ref()?.values, images.meaning);
        let psnr = |values: &[f32]| {
            let squares =
                values.iter().zip(reference).map(|(&a, &b)| f64::from(meaning.show(a) - meaning.show(b)).powi(2));
            Value::Float((-1000.0 * (squares.sum::<f64>() / values.len() as f64).log10()).round() / 100.0)
        };
        let errors = result.iter().zip(reference).map(|(a, b)| f64::from((a - b) / b.abs().max(1.0)).abs());
        let max_error = errors.max_by(f64::total_cmp).unwrap_or(0.0);
        Some(Self {
            input_psnr_db: psnr(&images.main().values),
            psnr_db: psnr(result),
            max_error: Value::Float(max_error),
            passed: error_limit.is_none_or(|limit| max_error <= limit),
        })
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { input_psnr_db, psnr_db, max_error, passed } = self;
        let verdict = if *passed { "" } else { ", which is above --maxerror" };
        writeln!(f, "PSNR {psnr_db} dB, from {input_psnr_db} dB; largest error {max_error}{verdict}")
    }
}
