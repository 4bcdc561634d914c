//! One application of an operator, with its attributes.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::{Constant, ValueId};
use crate::error::{Result, error};
use crate::tensor::Dims;

#[derive(Clone)]
pub enum Attribute {
    Int(i64),
    Float(f32),
    Text(String),
    Ints(Vec<i64>),
    Floats(Vec<f32>),
    Texts(Vec<String>),
    Tensor(Box<Constant>),
    /// A stage's settings, which no file can hold.
    Stage(Arc<dyn Any + Send + Sync>),
    /// A kind that no supported operator reads.
    Other,
}

#[derive(Clone, Default)]
pub struct Node {
    /// The file's name for it, or else its first output's.
    pub name: String,
    /// Outside the default domain, `domain.operator`.
    pub op_type: String,
    /// The version of the default domain, where that is not the graph's.
    pub opset: Option<i64>,
    /// The version of its own domain, if that is another and the file states it.
    pub domain_version: Option<i64>,
    /// `None` is an optional one left out.
    pub inputs: Vec<Option<ValueId>>,
    pub outputs: Vec<Option<ValueId>>,
    pub attributes: Vec<(String, Attribute)>,
    /// The inputs that have been replaced by their packed forms, and the dims that they had.
    pub packed: Vec<(usize, Dims)>,
    /// The nodes of the file whose work this one has taken over.
    pub absorbed: Vec<Absorbed>,
    /// Whether its f32 weights and tensors may be rounded to f16.
    pub is_halved: bool,
}

#[derive(Clone)]
pub struct Absorbed {
    pub name: String,
    /// A tensor that is no longer stored as a result.
    pub hidden: ValueId,
}

macro_rules! getters {
    ($($name:ident: $variant:ident($value:ident) => $result:expr, $type:ty, $kind:literal;)+) => {
        $(pub fn $name(&self, name: &str) -> Result<Option<$type>> {
            match self.attribute(name) {
                None => Ok(None),
                Some(Attribute::$variant($value)) => Ok(Some($result)),
                Some(_) => Err(error!(InvalidModel, "attribute {name} must be {}", $kind)),
            }
        })+
    };
}

impl Node {
    /// Without the domain of the operators that only Tachy has.
    pub fn operator_name(&self) -> &str {
        self.op_type.trim_start_matches("tachy.")
    }

    #[inline(never)]
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    getters! {
        int: Int(value) => *value, i64, "an integer";
        float: Float(value) => *value, f32, "a float";
        text: Text(value) => value, &str, "a string";
        ints: Ints(value) => value, &[i64], "a list of integers";
        floats: Floats(value) => value, &[f32], "a list of floats";
        texts: Texts(value) => value, &[String], "a list of strings";
        tensor: Tensor(value) => value, &Constant, "a tensor";
    }

    pub fn int_or(&self, name: &str, default: i64) -> Result<i64> {
        Ok(self.int(name)?.unwrap_or(default))
    }

    pub fn required_int(&self, name: &str) -> Result<i64> {
        self.int(name)?.ok_or_else(|| error!(InvalidModel, "attribute {name} is missing"))
    }

    pub fn float_or(&self, name: &str, default: f32) -> Result<f64> {
        Ok(self.float(name)?.unwrap_or(default).into())
    }

    pub fn flag(&self, name: &str, default: bool) -> Result<bool> {
        Ok(self.int_or(name, default.into())? != 0)
    }

    pub fn tensors_mut(&mut self) -> impl Iterator<Item = &mut Constant> {
        self.attributes.iter_mut().filter_map(|(_, value)| match value {
            Attribute::Tensor(tensor) => Some(&mut **tensor),
            _ => None,
        })
    }

    /// The nodes of the file that it stands for.
    pub fn source_names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name).chain(self.absorbed.iter().map(|node| &node.name))
    }

    pub fn input(&self, index: usize) -> Option<ValueId> {
        self.inputs.get(index).copied().flatten()
    }

    pub fn packed_dims(&self, input: usize) -> Option<&Dims> {
        self.packed.iter().find(|(index, _)| *index == input).map(|(_, dims)| dims)
    }

    pub fn output(&self, index: usize) -> Option<ValueId> {
        self.outputs.get(index).copied().flatten()
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "node {:?} ({})", self.name, self.operator_name().escape_debug())
    }
}
