//! Writes one typed C export for each function in the table of BLAS routines.

use std::fmt::Write;

use crate::blas::schema::{Access, Form, Function, Kind, Parameter, Type};
use crate::blas::table::ROUTINES;

pub fn generate() -> String {
    let mut source = String::new();
    for (row, routine) in ROUTINES.iter().enumerate() {
        for (column, precision) in routine.precisions.iter().enumerate() {
            for form in Form::ALL {
                let function = Function { routine, precision, form };
                // One constant for all of it would be copied from memory, and fold only late in optimising, or never.
                let (routine, precision) = (format!("&ROUTINES[{row}]"), format!("precisions[{column}]"));
                let constant = format!(
                    "Function {{ routine: const {{ {routine} }}, precision: const {{ {routine}.{precision} }}, form: Form::{form:?} }}"
                );
                source += &export(function, &constant);
            }
        }
    }
    source
}

fn export(function: Function, constant: &str) -> String {
    let (mut signature, mut parameters, mut values) = (String::new(), Vec::new(), Vec::new());
    for parameter in function.parameters() {
        let (name, (rust_type, conversion)) = (function.parameter_name(parameter), rust_type(function, parameter));
        write!(signature, ", {name}: {rust_type}").unwrap();
        let variant = format!("Parameter::{parameter:?}");
        parameters.push(variant.replace("Size(", "Size(Size::").replace("Choice(", "Choice(Choice::"));
        values.push(format!("{conversion}({name})"));
    }
    let body = match function.quick_type().map(|real| names_of(real).0) {
        None => format!("enter_listed(handle, {constant}, &[{}], &[{}])", parameters.join(", "), values.join(", ")),
        Some(real) => {
            let entry = match function.routine {
                routine if routine.sizes.is_empty() => format!("enter_quickly::<{real}, GIVENS>"),
                // It has no increments to fold away.
                routine if routine.kind == Kind::Geam => format!("enter_plainly::<{real}, GENERAL>"),
                routine if routine.kind.is_general() => format!("enter_quickly::<{real}, GENERAL>"),
                _ => format!("enter_plainly::<{real}, SHAPED>"),
            };
            let set = |(parameter, value)| format!("        call.set({parameter}, {value});\n");
            let sets = String::from_iter(parameters.iter().zip(&values).map(set));
            format!(
                "{entry}(handle, #[inline(always)] move || {{
        let mut call = Call::new({constant});
{sets}        call
    }})"
            )
        }
    };
    format!(
        "{documentation}#[unsafe(no_mangle)]
pub unsafe extern \"C\" fn tachy_{name}(handle: tachy_handle{signature}) -> Status {{
    unsafe {{ {body} }}
}}\n\n",
        documentation = documentation(function),
        name = function.name(),
    )
}

fn documentation(function: Function) -> String {
    let plain = Function { form: Form::Plain, ..function }.name();
    match function.form {
        Form::Plain if function.is_extended() => {
            let typed =
                function.parameters().into_iter().filter(|p| matches!(p, Parameter::Type(_) | Parameter::ComputeType));
            let names: Vec<_> = typed.map(|parameter| function.parameter_name(parameter)).collect();
            let row = |types: &&[Type]| {
                format!("///   {}\n", types.iter().map(|t| names_of(*t).1).collect::<Vec<_>>().join(", "))
            };
            let rows: String = function.routine.stated_types.iter().map(row).collect();
            format!("/// {}\n///\n/// {} may be:\n{rows}", function.routine.summary, names.join(", "))
        }
        Form::Plain => format!("/// {}\n", function.routine.summary),
        Form::Batched => {
            format!("/// `tachy_{plain}` for each of `batch_count` problems, found through arrays of pointers.\n")
        }
        Form::StridedBatched => format!(
            "/// `tachy_{plain}` for each of `batch_count` problems, each a stride of elements after the last.\n"
        ),
    }
}

/// In Rust, and as a `tachy_datatype`.
fn names_of(element: Type) -> (&'static str, &'static str) {
    match element {
        Type::F16 => ("tachy_half", "f16_r"),
        Type::BF16 => ("tachy_bfloat16", "bf16_r"),
        Type::F32 => ("f32", "f32_r"),
        Type::F64 => ("f64", "f64_r"),
        Type::C32 => ("tachy_float_complex", "f32_c"),
        Type::C64 => ("tachy_double_complex", "f64_c"),
        Type::I8 => ("i8", "i8_r"),
        Type::I32 => ("tachy_int", "i32_r"),
    }
}

/// The parameter's type, and the function that makes an i64 of it.
fn rust_type(function: Function, parameter: Parameter) -> (String, &'static str) {
    let enumeration = |name: &str| (format!("MaybeUninit<{name}>"), "code");
    match parameter {
        Parameter::Pointer(index) => {
            let data = &function.routine.data[index];
            let pointer = if data.access == Access::Read { "*const" } else { "*mut" };
            let pointer_type = match function.fixed_type(data) {
                None => format!("{pointer} c_void"),
                Some(element) if function.form == Form::Batched && data.is_batched() => {
                    format!("*const {pointer} {}", names_of(element).0)
                }
                Some(element) => format!("{pointer} {}", names_of(element).0),
            };
            (pointer_type, "address")
        }
        Parameter::Choice(choice) => enumeration(&format!("tachy_{}", choice.type_name())),
        Parameter::Type(_) | Parameter::ComputeType => enumeration("tachy_datatype"),
        Parameter::Algo => enumeration("tachy_gemm_algo"),
        Parameter::Stride(_) => ("tachy_stride".into(), "i64::from"),
        Parameter::Flags => ("u32".into(), "i64::from"),
        _ => ("tachy_int".into(), "i64::from"),
    }
}
