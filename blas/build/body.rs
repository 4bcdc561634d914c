//! The Rust of an export: it reads its arguments, turns a row-major call into a column-major one, checks them in the
//! reference's order, and calls the handle API.

use crate::blas::schema::{Access, Choice, Data, Function, Kind, Layout, Parameter, Shape, Size, Type};
use crate::signature::{Export, Interface, is_complex};

fn rust_type(element: Type) -> &'static str {
    match element {
        Type::F32 => "f32",
        Type::F64 => "f64",
        Type::C32 => "Complex32",
        Type::C64 => "Complex64",
        _ => "i32",
    }
}

/// The declaration of the function in the handle API.
pub fn import(function: Function) -> String {
    let declare = |parameter| match parameter {
        Parameter::Pointer(_) => ", _: *mut c_void",
        Parameter::Stride(_) => ", _: i64",
        _ => ", _: i32",
    };
    let parameters = String::from_iter(function.parameters().into_iter().map(declare));
    format!("unsafe extern \"C\" {{ fn tachy_{}(_: *mut c_void{parameters}) -> i32; }}\n", function.name())
}

pub fn define(export: &Export) -> String {
    let (mut signature, mut reading) =
        (Vec::from_iter(export.has_layout().then(|| "layout: i32".into())), String::new());
    for parameter in export.parameters() {
        let (declaration, value) = receive(export, parameter);
        signature.push(declaration);
        reading += &format!("let mut {} = {value};\n", export.function.parameter_name(parameter));
    }
    let checks = [reading, turn(export), check(export)].concat();
    let mut body = [checks.clone(), call(export)].concat();
    if export.has_groups() {
        let count = if export.interface == Interface::C { "group_count" } else { "*group_count" };
        let each = |code| {
            format!(
                "let mut done = 0;\nfor group in 0..({count}) as usize {{\n{code}done += batch_count as usize;\n}}\n"
            )
        };
        let position = names(export).len() + usize::from(export.has_layout());
        // No group runs unless all are legal.
        body = format!("if {count} < 0 {{ {} }}\n{}{}", refuse(export, position.to_string()), each(checks), each(body));
    }
    let mut returned = String::new();
    if let Some(result) = export.result() {
        let (own, mut ending) = (rust_type(export.type_of(result)), "value");
        returned = format!("-> {own}");
        if export.is_subroutine() {
            signature.push(format!("target: *mut {own}"));
            (returned, ending) = (String::new(), "target.write_unaligned(value)");
        } else if export.returns_index() && export.interface == Interface::C {
            (returned, ending) = ("-> usize".into(), "(value as usize).saturating_sub(1)");
        }
        body = format!("let mut value = {own}::default();\nlet result = &raw mut value;\n{body}{ending}\n");
    }
    let (name, signature) = (export.name(), signature.join(", "));
    format!(
        "#[unsafe(no_mangle)]\npub unsafe extern \"C\" fn {name}({signature}) {returned} {{ unsafe {{\n{body}}} }}\n\n"
    )
}

/// A parameter's declaration, and the expression that gives an integer's value or a pointer.
fn receive(export: &Export, parameter: Parameter) -> (String, String) {
    let (name, is_c) = (export.function.parameter_name(parameter), export.interface == Interface::C);
    let pointed = if export.has_groups() { format!("*{name}.add(group)") } else { format!("*{name}") };
    let (own_type, value) = match parameter {
        Parameter::Pointer(index) => {
            let data = &export.function.routine.data[index];
            let element = rust_type(export.type_of(data));
            match (export.has_groups(), data.is_batched()) {
                _ if export.is_by_value(data) => (element.into(), format!("(&raw const {name}).cast_mut()")),
                (true, true) => (format!("*mut *mut {element}"), format!("{name}.add(done)")),
                (true, false) => (format!("*mut {element}"), format!("{name}.add(group)")),
                _ => (format!("*mut {element}"), name.clone()),
            }
        }
        Parameter::BatchCount if export.has_groups() => {
            return (format!("group_count: {}i32, {name}: *const i32", if is_c { "" } else { "*const " }), pointed);
        }
        Parameter::Choice(choice) if !is_c => {
            ("*const u8".into(), format!("choice({pointed}, b{:?}, {})", choice.letters(), choice.first()))
        }
        _ if is_c && !export.has_groups() => ("i32".into(), name.clone()),
        _ => ("*const i32".into(), pointed),
    };
    (format!("{name}: {own_type}"), value)
}

/// The arguments that change places in the transposed problem, which is what a row-major one is to the handle API.
fn exchanged(kind: Kind) -> &'static [[&'static str; 2]] {
    match kind {
        Kind::Ger { .. } => &[["m", "n"], ["x", "y"], ["incx", "incy"]],
        Kind::Gemm | Kind::Gemmt => {
            &[["transA", "transB"], ["m", "n"], ["A", "B"], ["lda", "ldb"], ["stride_a", "stride_b"]]
        }
        _ => &[["m", "n"], ["kl", "ku"]],
    }
}

fn names(export: &Export) -> Vec<String> {
    export.parameters().into_iter().map(|parameter| export.function.parameter_name(parameter)).collect()
}

/// When the transposed problem has a conjugated matrix. Its vectors are conjugated instead.
fn conjugation(export: &Export) -> Option<&'static str> {
    let routine = export.function.routine;
    let is_hermitian = routine.data.iter().any(|data| data.shape == Shape::Hermitian);
    match routine.kind {
        _ if !export.has_layout() || !is_complex(export.element()) => None,
        Kind::Gemv | Kind::Gbmv | Kind::Trmv { .. } => Some("transA == CONJUGATE_TRANSPOSE"),
        Kind::Ger { conjugate: true } => Some("true"),
        Kind::Symv | Kind::Syr { .. } | Kind::Syrk { twice: true } if is_hermitian => Some("true"),
        _ => None,
    }
}

fn turn(export: &Export) -> String {
    if !export.has_layout() {
        return String::new();
    }
    let (routine, names) = (export.function.routine, names(export));
    let mut code = String::new();
    for [a, b] in
        exchanged(routine.kind).iter().filter(|pair| pair.iter().all(|name| names.contains(&name.to_string())))
    {
        code += &format!("({a}, {b}) = ({b}, {a});\n");
    }
    for &choice in routine.choices {
        let (name, first) = (export.function.parameter_name(Parameter::Choice(choice)), choice.first());
        code += &match (choice, routine.kind, routine.refused_operation(export.element())) {
            (Choice::Uplo | Choice::Side, ..) => format!("{name} = other({name}, [{first}, {first} + 1]);\n"),
            (Choice::TransA, _, Some(refused)) => {
                format!("{name} = other({name}, [{first}, {}]);\n", 2 * first + 3 - refused)
            }
            (Choice::TransA, Kind::Gemv | Kind::Gbmv | Kind::Trmv { .. } | Kind::Syrk { .. }, _) => {
                format!("{name} = transposed({name});\n")
            }
            _ => continue,
        };
    }
    let conjugates = conjugation(export).map_or(String::new(), |when| format!("let conjugates = by_rows && {when};\n"));
    format!("let by_rows = layout == ROW_MAJOR;\n{conjugates}if by_rows {{\n{code}}}\n")
}

/// The rows of a matrix or the elements of a vector, as an i64.
fn rows(export: &Export, data: &Data) -> String {
    let size = |size| match size {
        Size::Order => format!("i64::from(if side == {} {{ m }} else {{ n }})", Choice::Side.first()),
        Size::Diagonals => "i64::from(kl) + i64::from(ku) + 1".into(),
        Size::HalfBand => "i64::from(k) + 1".into(),
        _ => format!("i64::from({})", export.function.parameter_name(Parameter::Size(size))),
    };
    let Some((choice, [other, _])) = data.transposed else { return size(data.size[0]) };
    let name = export.function.parameter_name(Parameter::Choice(choice));
    format!("if {name} == {} {{ {} }} else {{ {} }}", choice.first(), size(data.size[0]), size(other))
}

fn refuse(export: &Export, position: String) -> String {
    match export.interface {
        Interface::C => format!("return refuse_c(c{:?}, {position})", export.name()),
        Interface::Fortran => format!("return refuse_fortran(b\"{:6}\", {position})", export.stem().to_uppercase()),
    }
}

fn check(export: &Export) -> String {
    let (routine, names) = (export.function.routine, names(export));
    if routine.kind.level() == 1 {
        return String::new();
    }
    let position = |name: &str| Some(names.iter().position(|own| own == name)? + 1 + usize::from(export.has_layout()));
    let mut code = String::new();
    if export.has_layout() {
        code += &format!("if !by_rows && layout != COLUMN_MAJOR {{ {} }}\n", refuse(export, "1".into()));
    }
    for (parameter, name) in export.parameters().into_iter().zip(&names) {
        let fault = match parameter {
            Parameter::Choice(choice) => {
                let refused = routine.refused_operation(export.element()).filter(|_| choice == Choice::TransA);
                let legal = (choice.first()..).take(choice.letters().len()).filter(|&code| Some(code) != refused);
                format!("!{:?}.contains(&{name})", Vec::from_iter(legal))
            }
            Parameter::Size(_) | Parameter::BatchCount => format!("{name} < 0"),
            Parameter::Step(index) if routine.data[index].layout == Layout::Vector => format!("{name} == 0"),
            Parameter::Step(index) => format!("i64::from({name}) < ({}).max(1)", rows(export, &routine.data[index])),
            _ => continue,
        };
        let own =
            position(name).unwrap_or_default() + usize::from(parameter == Parameter::BatchCount && export.has_groups());
        let partner = exchanged(routine.kind).iter().find(|pair| pair.contains(&name.as_str()));
        let position = match partner.and_then(|pair| position(pair[usize::from(pair[0] == name)])) {
            Some(given) if export.has_layout() => format!("if by_rows {{ {given} }} else {{ {own} }}"),
            _ => own.to_string(),
        };
        code += &format!("if {fault} {{ {} }}\n", refuse(export, position));
    }
    code
}

fn call(export: &Export) -> String {
    let (function, routine) = (export.function, export.function.routine);
    let argument = |parameter| match (parameter, function.parameter_name(parameter)) {
        (Parameter::Pointer(_), name) => format!(", {name}.cast()"),
        (Parameter::Stride(_), name) => format!(", {name}.into()"),
        (_, name) => format!(", {name}"),
    };
    let arguments = String::from_iter(function.parameters().into_iter().map(argument));
    let run = format!("run(move |handle| tachy_{}(handle{arguments}));\n", function.name());
    match routine.kind {
        Kind::Trmm { solves: false } => format!("let (C, ldc) = (B, ldb);\n{run}"),
        Kind::Copy => format!("if !shifted(n, (x, incx), (y, incy)) {{\n{run}}}\n"),
        // The handle API gives 0 for these increments, as rocBLAS does.
        Kind::Nrm2 => format!(
            "let repeats = if incx == 0 {{ n.max(1) }} else {{ 1 }};\n\
             if incx <= 0 {{ (n, incx) = (n / repeats, incx.saturating_abs().max(1)) }}\n{run}\
             if repeats > 1 {{ value = (f64::from(value) * f64::from(repeats).sqrt()) as _ }}\n"
        ),
        _ if conjugation(export).is_none() => run,
        _ => {
            let (mut before, mut after) = (String::new(), String::new());
            for data in routine.data.iter().filter(|data| is_complex(export.type_of(data))) {
                let (name, vector) = (data.name, || format!("({0}, {1}, inc{0})", data.name, rows(export, data)));
                before += &match (data.layout, data.access) {
                    (Layout::Scalar, _) if !matches!(routine.kind, Kind::Ger { .. }) => {
                        format!("let mut {name} = {name}.read_unaligned().conj();\nlet {name} = &raw mut {name};\n")
                    }
                    (Layout::Vector, Access::Read) => {
                        format!(
                            "let mut copy = conjugated{};\n({name}, inc{name}) = (copy.as_mut_ptr(), 1);\n",
                            vector()
                        )
                    }
                    (Layout::Vector, _) => {
                        after = format!("conjugate{};\n", vector());
                        after.clone()
                    }
                    _ => continue,
                };
            }
            format!("if conjugates {{\n{before}{run}{after}}} else {{\n{run}}}\n")
        }
    }
}
