//! Describes a model without loading it.

use std::collections::BTreeMap;
use std::path::Path;

use super::with_file;
use crate::error::Result;
use crate::plan;
use crate::program::{Graph, Port};

/// What an ONNX file holds, whether or not Tachy can run it.
#[derive(Clone, Debug)]
pub struct ModelSummary {
    /// The tool that wrote it.
    pub producer: String,
    /// The version of the default operator domain.
    pub opset: i64,
    /// As [`crate::Program::inputs`].
    pub inputs: Vec<Port>,
    /// As [`crate::Program::outputs`].
    pub outputs: Vec<Port>,
    /// How many nodes use each operator, in subgraphs and in each call of a function too.
    pub operators: BTreeMap<String, usize>,
    /// Why it cannot be loaded, a line for each node or tensor.
    pub unsupported: Vec<String>,
}

impl ModelSummary {
    /// Reads the graph without preparing its weights.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        with_file(path.as_ref(), |graph| {
            let unsupported = plan::unsupported(&graph);
            let Graph { producer, opset, inputs, outputs, operators, .. } = graph;
            Ok(Self { producer, opset, inputs, outputs, operators, unsupported })
        })
    }
}
