//! `tachy info` on an archive of weights.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use tachy::weights::Weights;

use crate::files;
use crate::report::{Report, Shaped, quantity, table};

#[derive(Serialize)]
pub struct Listing {
    tensors: Vec<Listed>,
    weight_bytes: usize,
}

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    shaped: Shaped,
    layout: String,
    bytes: usize,
}

impl Listing {
    pub fn is_archive(path: &Path) -> bool {
        ["tza", "safetensors"].contains(&&*files::extension(path))
    }

    pub fn read(path: &Path) -> Result<Self> {
        let weights = Weights::load(path)?;
        let list = |name: &str| {
            let weight = weights.get(name).with_context(|| format!("{path:?}"))?;
            let shaped = Shaped { name: name.into(), dtype: weight.dtype.name(), shape: weight.dims.into() };
            Ok(Listed { shaped, layout: weight.layout.into(), bytes: weight.bytes().len() })
        };
        let tensors = weights.names().map(list).collect::<Result<Vec<_>>>()?;
        Ok(Self { weight_bytes: tensors.iter().map(|tensor| tensor.bytes).sum(), tensors })
    }
}

impl Report for Listing {}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let row = |Listed { shaped: Shaped { name, dtype, shape }, layout, bytes }: &Listed| {
            [name.clone(), format!("{dtype}{shape:?}"), layout.clone(), quantity(*bytes as u64, "B")]
        };
        table(f, ["name", "tensor", "layout", ">size"], self.tensors.iter().map(row))?;
        writeln!(f, "\n{} tensors, {}", self.tensors.len(), quantity(self.weight_bytes as u64, "B"))
    }
}
