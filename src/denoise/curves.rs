//! Between an image's values and the range from 0 to 1 in which the networks were trained.
//!
//! Powers go through a logarithm, and the pieces of a curve share theirs, since those are the costly steps.

use super::graph::{Graph, Name};
use super::options::Encoding;
use crate::error::Result;

/// The largest f16, which the unbounded curves take to 1.
const WHITE: f64 = 65504.0;
/// Renderers write the largest float in place of infinity.
const INFINITE: f64 = 1e30;

/// The perceptually uniform curve: a line, a power and a logarithm, and the inputs at which the first two end.
mod pu {
    pub const SLOPE: f64 = 1412.83765;
    pub const LINE_END: f64 = 1.579_457_6e-6;
    pub const POWER_GAIN: f64 = 1.645_931_72;
    pub const EXPONENT: f64 = 0.431_384_981;
    pub const POWER_BIAS: f64 = -2.941_396_09e-3;
    pub const POWER_END: f64 = 3.220_876_31e-2;
    pub const LOG_GAIN: f64 = 0.192_653_254;
    pub const LOG_SHIFT: f64 = 6.260_260_94e-3;
    pub const LOG_BIAS: f64 = 0.998_620_152;

    pub fn logarithm(y: f64) -> f64 {
        LOG_GAIN * (y + LOG_SHIFT).ln() + LOG_BIAS
    }
}

/// Negative, NaN and infinite values become 0, so that the network fills them in like any other missing sample.
pub fn clean_unbounded(g: &mut Graph, x: &str) -> Result<Name> {
    let (positive, finite) = (g.with("Greater", x, 0.0)?, g.with("Less", x, INFINITE)?);
    let valid = g.op("And", &[&positive, &finite])?;
    g.or_else(&valid, x, 0.0)
}

/// NaN becomes 0.
fn clean_bounded(g: &mut Graph, x: &str, least: f64) -> Result<Name> {
    let is_number = g.op("Equal", &[x, x])?;
    let x = g.or_else(&is_number, x, 0.0)?;
    let x = g.with("Max", &x, least)?;
    g.with("Min", &x, 1.0)
}

/// `exp(log * exponent)`.
fn power(g: &mut Graph, log: &str, exponent: f64) -> Result<Name> {
    let product = g.with("Mul", log, exponent)?;
    g.op("Exp", &[&product])
}

/// `x * slope` up to `end`, and `rest` beyond.
fn after_line(g: &mut Graph, x: &str, slope: f64, end: f64, rest: &str) -> Result<Name> {
    let (on_line, line) = (g.with("LessOrEqual", x, end)?, g.with("Mul", x, slope)?);
    g.op("Where", &[&on_line, &line, rest])
}

impl Encoding {
    pub fn encode(self, g: &mut Graph, y: &str) -> Result<Name> {
        let y = match self {
            Self::Hdr | Self::Lightmap => clean_unbounded(g, y)?,
            Self::Linear | Self::Srgb => clean_bounded(g, y, 0.0)?,
            Self::Signed => clean_bounded(g, y, -1.0)?,
        };
        match self {
            Self::Hdr => {
                let unit = pu::logarithm(WHITE);
                let (dark, shifted) = (g.with("LessOrEqual", &y, pu::POWER_END)?, g.with("Add", &y, pu::LOG_SHIFT)?);
                let argument = g.op("Where", &[&dark, &y, &shifted])?;
                let log = g.op("Log", &[&argument])?;
                let raised = power(g, &log, pu::EXPONENT)?;
                let low = g.affine(&raised, pu::POWER_GAIN / unit, pu::POWER_BIAS / unit)?;
                let high = g.affine(&log, pu::LOG_GAIN / unit, pu::LOG_BIAS / unit)?;
                let rest = g.op("Where", &[&dark, &low, &high])?;
                after_line(g, &y, pu::SLOPE / unit, pu::LINE_END, &rest)
            }
            Self::Lightmap => {
                let shifted = g.with("Add", &y, 1.0)?;
                let log = g.op("Log", &[&shifted])?;
                g.with("Mul", &log, WHITE.ln_1p().recip())
            }
            Self::Linear => {
                let log = g.op("Log", &[&y])?;
                let raised = power(g, &log, 1.0 / 2.4)?;
                let rest = g.affine(&raised, 1.055, -0.055)?;
                after_line(g, &y, 12.92, 0.003_130_8, &rest)
            }
            Self::Srgb => Ok(y),
            Self::Signed => g.affine(&y, 0.5, 0.5),
        }
    }

    /// Undoes the curve of `encode`, for values that are not negative.
    pub fn straighten(self, g: &mut Graph, x: &str) -> Result<Name> {
        match self {
            Self::Hdr => {
                let unit = pu::logarithm(WHITE);
                let dark = g.with("LessOrEqual", x, pu::logarithm(pu::POWER_END) / unit)?;
                let raised = g.affine(x, unit / pu::POWER_GAIN, -pu::POWER_BIAS / pu::POWER_GAIN)?;
                let log = g.op("Log", &[&raised])?;
                let low = g.with("Mul", &log, pu::EXPONENT.recip())?;
                let high = g.affine(x, unit / pu::LOG_GAIN, -pu::LOG_BIAS / pu::LOG_GAIN)?;
                let log = g.op("Where", &[&dark, &low, &high])?;
                let shifted = g.op("Exp", &[&log])?;
                let bright = g.with("Sub", &shifted, pu::LOG_SHIFT)?;
                let rest = g.op("Where", &[&dark, &shifted, &bright])?;
                after_line(g, x, unit / pu::SLOPE, pu::LINE_END * pu::SLOPE / unit, &rest)
            }
            Self::Lightmap => {
                let shifted = power(g, x, WHITE.ln_1p())?;
                g.with("Sub", &shifted, 1.0)
            }
            Self::Linear => {
                let raised = g.affine(x, 1.0 / 1.055, 0.055 / 1.055)?;
                let log = g.op("Log", &[&raised])?;
                let rest = power(g, &log, 2.4)?;
                after_line(g, x, 1.0 / 12.92, 0.04045, &rest)
            }
            Self::Srgb | Self::Signed => Ok(x.into()),
        }
    }

    /// Brings straightened values into the image's range.
    pub fn bound(self, g: &mut Graph, y: &str) -> Result<Name> {
        match self {
            Self::Hdr | Self::Lightmap => Ok(y.into()),
            Self::Linear | Self::Srgb => g.with("Min", y, 1.0),
            Self::Signed => g.affine(y, 2.0, -1.0).and_then(|y| g.with("Min", &y, 1.0)),
        }
    }
}
