//! One tensor of each file, compared.

use anyhow::Result;
use serde::Serialize;
use tachy::Tensor;
use tachy::trace::{Difference, Tolerance, shapes_match};

use super::dump::{Content, Dump, Entry, Format};
use crate::files::whisper;
use crate::report::{Value, float};

#[derive(clap::Args, Default)]
pub struct ToleranceArgs {
    /// The relative tolerance [default: 1e-3 for f32, 3e-2 for f16, 0.2 for bf16, 1e-10 for f64, 0 for integers]
    #[arg(long, value_parser = tolerance)]
    rtol: Option<f64>,
    /// The absolute tolerance [default: the type's smallest normal number]
    #[arg(long, value_parser = tolerance)]
    atol: Option<f64>,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value| (0.0..f64::INFINITY).contains(value)).ok_or("it must be a number, 0 or more")
}

#[derive(Serialize)]
pub struct Pair {
    /// With the kernel and nodes of A, or of B if A states none.
    #[serde(flatten)]
    pub entry: Entry,
    /// Such as `f32[1, 1000]`, for A and for B.
    pub shapes: [String; 2],
    pub passes: bool,
    /// One side holds no values, so only statistics are compared.
    statistics_only: bool,
    pub rtol: f64,
    atol: f64,
    /// `None` if the shapes differ.
    #[serde(flatten)]
    pub errors: Option<Errors>,
    #[serde(skip)]
    positions: [usize; 2],
}

#[derive(Serialize)]
pub struct Errors {
    #[serde(serialize_with = "float")]
    pub max_absolute: f64,
    #[serde(serialize_with = "float")]
    pub max_relative: f64,
    #[serde(serialize_with = "float")]
    pub mean_squared: f64,
    pub nan_mismatches: u64,
    pub infinity_mismatches: u64,
    pub out_of_tolerance: u64,
    pub worst: Option<Worst>,
}

#[derive(Serialize)]
pub struct Worst {
    coordinates: Vec<usize>,
    a: Value,
    b: Value,
}

impl Pair {
    /// `None` if a side is damaged.
    pub fn new(dumps: &mut [Dump; 2], positions: [usize; 2], asked: &ToleranceArgs) -> Option<Self> {
        let contents = [0, 1].map(|side| dumps[side].read_if_intact(positions[side]));
        let [Some(a), Some(b)] = contents else { return None };
        let shapes = [&a, &b].map(|side| format!("{}{:?}", side.dtype(), side.dims()));
        let default = Tolerance::for_types(a.dtype(), b.dtype());
        let (rtol, atol) = (asked.rtol.unwrap_or(default.relative), asked.atol.unwrap_or(default.absolute));
        let tolerance = Tolerance { relative: rtol, absolute: atol };
        let statistics_only = [&a, &b].iter().any(|side| matches!(side, Content::Summary(..)));
        let fits = shapes_match(&stored_shape(dumps, a.dims()), &stored_shape(dumps, b.dims()));
        let errors = match (a, b) {
            _ if !fits => None,
            (Content::Values(a), Content::Values(b)) => {
                alike(a, b).and_then(|both| Errors::between(&both, tolerance)).ok()
            }
            (a, b) => Some((&Difference::between_statistics(&a.statistics(), &b.statistics(), tolerance)).into()),
        };
        let [first, second] = [0, 1].map(|side| &dumps[side].entries[positions[side]]);
        let entry = if first.kernel.is_empty() { second } else { first }.clone();
        let passes = errors.as_ref().is_some_and(|errors| errors.out_of_tolerance == 0);
        Some(Self { entry, shapes, passes, statistics_only, rtol, atol, errors, positions })
    }

    /// Both sides' values again, in one shape.
    pub fn read(&self, dumps: &mut [Dump; 2]) -> Result<[Tensor; 2]> {
        Ok(alike(dumps[0].read_values(self.positions[0])?, dumps[1].read_values(self.positions[1])?)?)
    }

    pub fn relative_error(&self) -> f64 {
        self.errors.as_ref().map_or(0.0, |errors| errors.max_relative)
    }

    pub fn finding(&self) -> String {
        let Some(errors) = &self.errors else { return format!("shapes differ: {}", self.shapes.join(" and ")) };
        let &Errors { out_of_tolerance: count, nan_mismatches: nans, infinity_mismatches: infinities, .. } = errors;
        let rtol = if self.rtol == 0.0 { "0".into() } else { format!("{:e}", self.rtol) };
        match &errors.worst {
            Some(Worst { coordinates, a, b }) => {
                let [a, b] = told_apart(*a, *b);
                format!("worst element: {coordinates:?} is {a} in A, {b} in B; elements past rtol {rtol}: {count}")
            }
            None if self.passes => "no element differs".into(),
            None if nans > 0 || infinities > 0 => {
                format!("the counts of NaNs differ by {nans}, and of infinities by {infinities}")
            }
            None => format!("its statistics differ by {:.1e}, at rtol {rtol}", errors.max_relative),
        }
    }

    /// Its errors, as a table shows them.
    pub fn figures(&self) -> [String; 5] {
        let Some(errors) = &self.errors else { return ["-"; 5].map(String::from) };
        let [absolute, relative, squared] = [errors.max_absolute, errors.max_relative, errors.mean_squared]
            .map(|error| if error == 0.0 { "0".into() } else { format!("{error:.1e}") });
        [absolute, relative, squared, errors.nan_mismatches.to_string(), errors.infinity_mismatches.to_string()]
    }

    pub fn result(&self) -> &'static str {
        match (self.passes, self.statistics_only) {
            (true, false) => "ok",
            (true, true) => "ok (statistics)",
            (false, _) if self.errors.is_none() => "OTHER SHAPE",
            (false, _) => "DIFFERS",
        }
    }
}

/// With every figure, where the usual six are the same.
fn told_apart(a: Value, b: Value) -> [String; 2] {
    let are_alike = a.to_string() == b.to_string();
    [a, b].map(|value| match value {
        Value::Float(value) if are_alike => format!("{value:?}"),
        _ => value.to_string(),
    })
}

/// What the narrower of the two formats keeps of a shape.
fn stored_shape(dumps: &[Dump; 2], dims: &[usize]) -> Vec<usize> {
    if dumps.iter().any(|dump| dump.about.format == Format::Whisper) { whisper::folded(dims) } else { dims.into() }
}

/// Gives a tensor that a format has folded the other's shape.
fn alike(a: Tensor, b: Tensor) -> tachy::Result<[Tensor; 2]> {
    let unfold = |folded: Tensor, dims: &[usize]| Tensor::from_bytes(folded.dtype(), dims, folded.bytes());
    Ok(match (a, b) {
        (a, b) if shapes_match(a.dims(), b.dims()) => [a, b],
        (a, b) if a.dims().len() < b.dims().len() => [unfold(a, b.dims())?, b],
        (a, b) => unfold(b, a.dims()).map(|b| [a, b])?,
    })
}

impl Errors {
    fn between([a, b]: &[Tensor; 2], tolerance: Tolerance) -> tachy::Result<Self> {
        let difference = Difference::between(a, b, tolerance)?;
        let errors = Self::from(&difference);
        let worst = difference.worst.map(|worst| {
            let index = worst.coordinates.iter().zip(a.dims()).fold(0, |index, (at, size)| index * size + at);
            // An f64 does not hold every integer.
            let [a, b] = [(a, worst.actual), (b, worst.expected)].map(|(tensor, value)| {
                let whole = (!tensor.dtype().is_float()).then(|| Value::all(tensor).nth(index));
                whole.flatten().unwrap_or(Value::Float(value))
            });
            Worst { coordinates: worst.coordinates, a, b }
        });
        Ok(Self { worst, ..errors })
    }
}

impl From<&Difference> for Errors {
    fn from(difference: &Difference) -> Self {
        Self {
            max_absolute: difference.max_absolute,
            max_relative: difference.max_relative,
            mean_squared: difference.mean_squared,
            nan_mismatches: difference.nan_mismatches,
            infinity_mismatches: difference.infinity_mismatches,
            out_of_tolerance: difference.out_of_tolerance,
            worst: None,
        }
    }
}
