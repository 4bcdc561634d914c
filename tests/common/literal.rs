//! Tensors written as text.

use tachy::{DType, Tensor};

/// Parses a tensor, which is written without spaces.
///
/// - `f16[2,2]{1,2,3,4}` has a type, a shape and values. Too few values repeat; without any they are 0, 1, 2 and so on.
/// - `3` and `[3,4]` are an i64 scalar and list; with a fraction, `inf` or `nan` among them, f32.
pub fn tensor(text: &str) -> Tensor {
    let Some((dtype, rest)) = typed(text) else {
        let values = items(text);
        let dtype = if values.iter().all(|value| value.parse::<i64>().is_ok()) { DType::I64 } else { DType::F32 };
        return filled(dtype, &[values.len()][..usize::from(text.starts_with('['))], &values);
    };
    let (dims, values) = rest.split_once('{').unwrap_or((rest, ""));
    let dims: Vec<usize> = items(dims).iter().map(|size| size.parse().expect(text)).collect();
    filled(dtype, &dims, &items(values))
}

/// Seeded f32 values between -1 and 1.
pub fn random(dims: &[usize], seed: u64) -> Tensor {
    let mut rng = fastrand::Rng::with_seed(seed);
    let values: Vec<f32> = (0..dims.iter().product()).map(|_: usize| rng.f32() * 2.0 - 1.0).collect();
    Tensor::from_slice(dims, &values).unwrap()
}

/// Splits `f32[2,3]` into the type and the rest.
pub fn typed(text: &str) -> Option<(DType, &str)> {
    let (name, rest) = text.split_at(text.find('[')?);
    DType::ALL.into_iter().find(|dtype| dtype.name() == name).map(|dtype| (dtype, rest))
}

pub fn items(list: &str) -> Vec<&str> {
    list.split(['[', ']', '{', '}', ',']).filter(|item| !item.is_empty()).collect()
}

fn filled(dtype: DType, dims: &[usize], values: &[&str]) -> Tensor {
    let value = |index: usize| if values.is_empty() { index.to_string() } else { values[index % values.len()].into() };
    let values = (0..dims.iter().product()).map(value);
    let wide = if dtype.is_float() {
        Tensor::from_slice(dims, &values.map(|value| value.parse::<f64>().expect(&value)).collect::<Vec<_>>())
    } else {
        Tensor::from_slice(dims, &values.map(|value| value.parse::<i128>().expect(&value) as i64).collect::<Vec<_>>())
    };
    wide.unwrap().cast(dtype).unwrap()
}
