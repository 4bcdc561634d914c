//! Why a call's arguments are refused. It costs nothing to make; the message is written only when it is needed.

use super::call::Call;
use super::schema::{Choice, Class, Parameter, Type};
use crate::error::{Error, error};

#[derive(Clone, Copy, Debug)]
pub enum Refusal {
    Choice(Choice),
    /// The transposition would not keep the output's symmetry.
    Asymmetric,
    /// An integer below the least that it may be.
    Below(Parameter, i64),
    ZeroIncrement(usize),
    Null(usize),
    /// The output is that input, but laid out in another way, or of another type.
    AliasedLayout(usize),
    AliasedType(usize),
    Types,
    /// Whoever reads the pointers could not, and knows why.
    Unreadable,
}

impl Refusal {
    #[cold]
    pub fn explain(self, call: &Call) -> Error {
        let name = |parameter| call.function.parameter_name(parameter);
        let (pointer, out) = (|index| name(Parameter::Pointer(index)), call.function.routine.data.len() - 1);
        match self {
            Self::Choice(choice) => {
                let (name, value, wanted) = (name(Parameter::Choice(choice)), call.choice(choice), choice.type_name());
                error!(InvalidValue, "{name} is {value}, which is not a tachy_{wanted} that it takes")
            }
            Self::Asymmetric => error!(
                InvalidValue,
                "transA is {}, but a symmetric C takes the transpose, and a Hermitian one the conjugate transpose",
                call.choice(Choice::TransA)
            ),
            Self::Below(parameter, least) => {
                error!(InvalidSize, "{} is {}, but must be at least {least}", name(parameter), call.get(parameter))
            }
            Self::ZeroIncrement(index) => error!(InvalidSize, "{} is 0", name(Parameter::Step(index))),
            Self::Null(index) => error!(InvalidPointer, "{} is null", pointer(index)),
            Self::AliasedLayout(index) => {
                error!(
                    InvalidSize,
                    "{} is {}, but transposed or with another leading dimension",
                    pointer(out),
                    pointer(index)
                )
            }
            Self::AliasedType(index) => {
                error!(InvalidValue, "{} is {}, but with another type", pointer(out), pointer(index))
            }
            Self::Types => {
                let data = call.function.routine.data.iter().enumerate();
                let stated =
                    data.filter(|(_, data)| data.class == Class::Stated).map(|(index, _)| Parameter::Type(index));
                let describe = |parameter| {
                    let code = call.get(parameter) as i32;
                    format!(
                        "{} {}",
                        name(parameter),
                        Type::from_code(code).map_or(code.to_string(), |t| t.format().to_string())
                    )
                };
                let types: Vec<_> = stated.chain([Parameter::ComputeType]).map(describe).collect();
                error!(NotImplemented, "this combination of types is not supported: {}", types.join(", "))
            }
            Self::Unreadable => error!(InternalError, "an argument could not be read"),
        }
    }
}
