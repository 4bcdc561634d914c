//! One call as a line of each log.

use num_complex::Complex64;

use super::Listing;
use crate::blas::call::{Call, MAX_DATA};
use crate::blas::schema::{Form, Parameter, Type};
use crate::log::{Layer, text, tree};
use crate::tensor::DType;

/// A call with the values of its scalars.
#[derive(Clone, Copy, Debug)]
pub struct Described {
    pub call: Call,
    /// For each pointer argument; `None` if it is no scalar, or cannot be read.
    pub scalars: [Option<Complex64>; MAX_DATA],
    pub atomics_allowed: bool,
}

pub fn atomics_name(allowed: bool) -> &'static str {
    if allowed { "atomics_allowed" } else { "atomics_not_allowed" }
}

impl Described {
    pub fn line(&self, layer: Layer) -> String {
        match layer {
            Layer::Trace => self.trace(),
            Layer::Bench => format!("tachy bench {}", self.bench_arguments()),
            Layer::Profile => self.profile(),
            Layer::Tree => self.tree(),
        }
    }

    /// A scalar's real part, and its imaginary part if its type has one.
    fn parts(&self, index: usize) -> (String, Option<String>) {
        let (Some(value), Some(format)) = (self.scalars[index], self.call.type_of(index).map(Type::format)) else {
            return ("nan".into(), None);
        };
        let part =
            |part: f64| if format.working() == DType::F32 { text::number(part as f32) } else { text::number(part) };
        (part(value.re), format.complex.then(|| part(value.im)))
    }

    /// A value that is out of range shows as its number.
    pub fn value(&self, parameter: Parameter, listing: Listing) -> String {
        let value = self.call.get(parameter);
        let named = match parameter {
            Parameter::Choice(choice) => choice
                .letters()
                .chars()
                .nth((value - i64::from(choice.first())) as usize)
                .map(|letter| if listing == Listing::Profile { format!("'{letter}'") } else { letter.into() }),
            Parameter::Type(_) | Parameter::ComputeType => Type::from_code(value as i32).map(|known| {
                if listing == Listing::Profile { format!("\"{}\"", known.format()) } else { known.format().to_string() }
            }),
            Parameter::Flags if value == 0 && listing != Listing::Bench => Some("none".into()),
            Parameter::Pointer(index) if !self.call.function.shows_value(index) => {
                Some(text::Pointer(value as u64).to_string())
            }
            Parameter::Pointer(index) => Some(match (self.parts(index), listing) {
                // Only these values change the work, so others count as one.
                (_, Listing::Profile) => {
                    let special = [0.0, 1.0, -1.0].into_iter().find(|&real| self.scalars[index] == Some(real.into()));
                    format!("{:.1}", special.unwrap_or(2.0))
                }
                ((real, Some(imaginary)), Listing::Trace) => format!("({real},{imaginary})"),
                ((real, Some(imaginary)), Listing::Csv) => format!("({real}: {imaginary})"),
                ((real, _), _) => real,
            }),
            _ => None,
        };
        named.unwrap_or_else(|| value.to_string())
    }

    fn trace(&self) -> String {
        let function = self.call.function;
        let values = function.listed(Listing::Trace).into_iter().map(|parameter| self.value(parameter, Listing::Trace));
        format!("tachy_{},{},{}", function.name(), Vec::from_iter(values).join(","), atomics_name(self.atomics_allowed))
    }

    pub fn bench_arguments(&self) -> String {
        let function = self.call.function;
        let mut line = format!("-f {}", function.bench_name());
        let mut add =
            |name: &str, value: &str| line.extend([if name.len() == 1 { " -" } else { " --" }, name, " ", value]);
        function.precision_keys().into_iter().for_each(|(name, known)| add(name, &known.format().to_string()));
        for parameter in function.listed(Listing::Bench) {
            let name = function.option(parameter);
            add(&name, &self.value(parameter, Listing::Bench));
            if let Parameter::Pointer(index) = parameter
                && let Some(imaginary) = self.parts(index).1.filter(|imaginary| imaginary != "0")
            {
                add(&(name + "i"), &imaginary);
            }
        }
        if self.atomics_allowed { line } else { line + " --atomics_not_allowed" }
    }

    fn profile(&self) -> String {
        let (function, atomics) = (self.call.function, atomics_name(self.atomics_allowed));
        let start = format!("tachy_function: \"tachy_{}\", atomics_mode: {atomics}", function.name());
        function.listed(Listing::Profile).into_iter().fold(start, |line, parameter| {
            line + ", " + &function.key(parameter) + ": " + &self.value(parameter, Listing::Profile)
        })
    }

    fn tree(&self) -> String {
        let function = self.call.function;
        let argument = |parameter| {
            let mut value = self.value(parameter, Listing::Trace);
            let type_name = match parameter {
                Parameter::Choice(choice) => choice.type_name().into(),
                Parameter::Type(_) | Parameter::ComputeType => "datatype".into(),
                Parameter::Stride(_) => "stride".into(),
                Parameter::Flags => "flags".into(),
                Parameter::Pointer(index) => {
                    value = value.trim_matches(['(', ')']).into();
                    let is_list = function.form == Form::Batched && self.call.describe(index).is_batched();
                    let stars = "*".repeat(usize::from(!function.shows_value(index)) + usize::from(is_list));
                    self.call.type_of(index).map_or("void".into(), |known| known.format().to_string()) + &stars
                }
                _ => "int".into(),
            };
            tree::argument(&function.parameter_name(parameter), type_name, value)
        };
        tree::line(format_args!("tachy_{}", function.name()), function.parameters().into_iter().map(argument))
    }
}
