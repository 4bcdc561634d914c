//! A few numbers that say what a tensor holds.

use std::fmt;

use serde::Serialize;
use tachy::Tensor;

use crate::report::{Shaped, Value};

const FIRST_VALUES: usize = 8;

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
        let (mut min, mut max, mut sum, mut count) = (None, None, 0.0, 0);
        for (value, real) in Value::all(tensor).zip(tensor.iter_f64()).filter(|(_, real)| !real.is_nan()) {
            min = min.filter(|&least| least <= value).or(Some(value));
            max = max.filter(|&most| most >= value).or(Some(value));
            (sum, count) = (sum + real, count + 1);
        }
        Self {
            tensor: Shaped::new(name, tensor),
            min,
            max,
            mean: (count > 0).then(|| Value::Float(sum / count as f64)),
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
