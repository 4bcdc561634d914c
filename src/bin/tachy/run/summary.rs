//! A few numbers that say what a tensor holds.

use std::fmt;

use serde::Serialize;
use tachy::Tensor;

use crate::report::Shaped;

const FIRST_VALUES: usize = 8;

/// An element. Integers stay exact, which those of 64 bits would not as f64.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Value {
    Int(i128),
    Float(f64),
}

impl Value {
    pub fn all(tensor: &Tensor) -> Box<dyn Iterator<Item = Self> + '_> {
        match (tensor.values::<i64>(), tensor.values::<u64>()) {
            (Ok(values), _) => Box::new(values.iter().map(|&value| Self::Int(value.into()))),
            (_, Ok(values)) => Box::new(values.iter().map(|&value| Self::Int(value.into()))),
            _ if tensor.dtype().is_float() => Box::new(tensor.iter_f64().map(Self::Float)),
            _ => Box::new(tensor.iter_f64().map(|value| Self::Int(value as i128))),
        }
    }

    pub fn is_nan(self) -> bool {
        matches!(self, Self::Float(value) if value.is_nan())
    }
}

/// Floats have six significant figures.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{:?}", format!("{value:.5e}").parse().unwrap_or(value)),
        }
    }
}

/// JSON has no number for NaN and the infinities, so they are strings.
impl Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Int(value) => serializer.serialize_i128(value),
            Self::Float(value) if value.is_finite() => serializer.serialize_f64(value),
            Self::Float(_) => serializer.collect_str(self),
        }
    }
}

/// The minimum, maximum and mean leave NaNs out, and are `None` if nothing is left.
#[derive(Serialize)]
pub struct Summary {
    #[serde(flatten)]
    tensor: Shaped,
    min: Option<Value>,
    max: Option<Value>,
    mean: Option<Value>,
    nan_count: usize,
    first: Vec<Value>,
}

impl Summary {
    pub fn new(name: &str, tensor: &Tensor) -> Self {
        let numbers = || Value::all(tensor).filter(|value| !value.is_nan());
        let count = numbers().count();
        let mean = || tensor.iter_f64().filter(|value| !value.is_nan()).sum::<f64>() / count as f64;
        Self {
            tensor: Shaped::new(name, tensor),
            min: numbers().reduce(|least, value| if value < least { value } else { least }),
            max: numbers().reduce(|most, value| if value > most { value } else { most }),
            mean: (count > 0).then(|| Value::Float(mean())),
            nan_count: tensor.iter_f64().len() - count,
            first: Value::all(tensor).take(FIRST_VALUES).collect(),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [min, max, mean] = [self.min, self.max, self.mean].map(|value| value.map_or("-".into(), |v| v.to_string()));
        writeln!(f, "{}\n  min {min}  max {max}  mean {mean}  NaNs {}", self.tensor, self.nan_count)?;
        let mut values: Vec<_> = self.first.iter().map(Value::to_string).collect();
        values.extend((self.tensor.shape.iter().product::<usize>() > FIRST_VALUES).then(|| "...".into()));
        writeln!(f, "  [{}]", values.join(", "))
    }
}
