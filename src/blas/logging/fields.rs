//! The order and names of a function's arguments in each log. They follow from the table; where rocBLAS departs from
//! its own pattern, that is said here and nowhere else.

use crate::blas::schema::{Class, Function, Kind, Layout, Parameter, Size, Type};
use crate::tensor::sort_few;

/// Where a list of arguments appears.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Listing {
    Trace,
    Bench,
    Profile,
    /// The columns that `tachy bench` prints.
    Csv,
}

pub const TYPE_KEYS: [&str; 4] = ["a_type", "b_type", "c_type", "d_type"];

/// Strides that go by the name of another.
const STRIDE_KEYS: [(&str, &str); 6] = [("s", "d"), ("d1", "a"), ("d2", "b"), ("x1", "x"), ("y1", "y"), ("param", "c")];

impl Function {
    /// What `-f` calls it, such as `gemm_batched_ex`.
    pub fn bench_name(self) -> String {
        let stem = self.routine.name.trim_end_matches("_ex");
        format!("{stem}{}{}", self.form.suffix(), &self.routine.name[stem.len()..])
    }

    /// What a bench line says to tell this precision from the routine's others.
    pub fn precision_keys(self) -> Vec<(&'static str, Type)> {
        let Some([element, scalar]) = self.precision.types else { return Vec::new() };
        let types: &[Type] = match self.routine.kind {
            Kind::Scal => &[element, scalar],
            Kind::Rot => &[element, element.real(), scalar],
            Kind::Rotg => &[element, element.real()],
            _ => return vec![("r", element)],
        };
        TYPE_KEYS.into_iter().zip(types.iter().copied()).collect()
    }

    /// Whether the logs show a pointer argument's value in place of its address.
    pub fn shows_value(self, index: usize) -> bool {
        self.routine.data[index].layout == Layout::Scalar && self.routine.kind != Kind::Rot
    }

    pub fn listed(self, listing: Listing) -> Vec<Parameter> {
        let kind = self.routine.kind;
        let is_type = |parameter: &Parameter| matches!(parameter, Parameter::Type(_) | Parameter::ComputeType);
        let mut parameters = self.parameters();
        parameters.retain(|parameter| match (*parameter, listing) {
            (Parameter::Pointer(index), Listing::Trace) => self.routine.data[index].layout != Layout::Result,
            (Parameter::Pointer(index), Listing::Profile) => self.shows_value(index) && kind == Kind::Gemm,
            (Parameter::Pointer(index), _) => self.shows_value(index),
            (Parameter::Algo | Parameter::SolutionIndex | Parameter::Flags, Listing::Csv) => false,
            (_, Listing::Csv) => !is_type(parameter),
            _ => true,
        });
        let mut move_before = |moved, next| {
            let find = |wanted| parameters.iter().position(|&parameter| parameter == wanted);
            if let (Some(from), Some(to)) = (find(moved), find(next)) {
                parameters[to..=from].rotate_right(1);
            }
        };
        match (kind, listing) {
            (Kind::Nrm2 | Kind::Scal, Listing::Bench) => sort_few(&mut parameters, is_type),
            (Kind::Nrm2, _) => move_before(Parameter::Type(1), Parameter::BatchCount),
            (Kind::Gemm, Listing::Csv) => move_before(Parameter::Pointer(3), Parameter::Step(2)),
            (Kind::Gemm, Listing::Profile) => sort_few(&mut parameters, |parameter| !is_type(parameter)),
            _ => {}
        }
        parameters
    }

    /// Its name in a profile.
    pub fn key(self, parameter: Parameter) -> String {
        let data = self.routine.data;
        match parameter {
            Parameter::Size(Size::M | Size::N | Size::K) => self.parameter_name(parameter).to_uppercase(),
            Parameter::Type(index) => {
                TYPE_KEYS[data[..index].iter().filter(|data| data.class == Class::Stated).count()].into()
            }
            Parameter::Stride(index) => match STRIDE_KEYS.iter().find(|(name, _)| *name == data[index].name) {
                Some((_, other)) => format!("stride_{other}"),
                None => self.parameter_name(parameter),
            },
            Parameter::BatchCount if self.routine.name == "axpy" => "batch".into(),
            Parameter::ComputeType => "compute_type".into(),
            _ => self.parameter_name(parameter),
        }
    }

    /// Its name in a bench line, without the dashes.
    pub fn option(self, parameter: Parameter) -> String {
        match parameter {
            Parameter::Choice(_) => self.key(parameter).replace("trans", "transpose"),
            Parameter::Size(_) => self.parameter_name(parameter),
            _ => self.key(parameter),
        }
    }
}
