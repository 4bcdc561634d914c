//! Writes the numbers and layouts of `src/vulkan/interface.rs` as GLSL.

use std::fmt::Write;

use crate::op::{MAX_INSTRUCTIONS, MAX_OPERANDS, Op};

/// A field's type in GLSL, and its length if it is an array.
macro_rules! glsl_type {
    ([$element:tt; $len:expr]) => {
        (glsl_type!($element).0, Some($len))
    };
    ($name:ident) => {
        (super::glsl_name(stringify!($name)), None::<usize>)
    };
}

macro_rules! numbers {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)+) => {
        $(const $name: usize = $value;)+
        pub const NUMBERS: &[(&str, usize)] = &[$((stringify!($name), $name)),+];
    };
}

macro_rules! enumerations {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident),+ })+) => {
        $(enum $name { $($variant),+ })+
        pub const ENUMERATIONS: &[(&str, &[&str])] = &[$((stringify!($name), &[$(stringify!($variant)),+])),+];
    };
}

macro_rules! structures {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:tt,)+ })+) => {
        pub fn structures() -> Vec<(&'static str, Vec<super::Field>)> {
            vec![$((stringify!($name), vec![$((stringify!($field), glsl_type!($type))),+])),+]
        }
    };
}

macro_rules! specialization {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:tt,)+ }) => {
        pub fn specialization() -> Vec<super::Field> {
            vec![$((stringify!($field), glsl_type!($type))),+]
        }
    };
}

#[expect(dead_code, reason = "only the names are needed here")]
#[path = "../src/vulkan/interface.rs"]
mod interface;

type Field = (&'static str, (&'static str, Option<usize>));

fn glsl_name(rust: &'static str) -> &'static str {
    match rust {
        "u32" => "uint",
        "f32" => "float",
        "u64" => "uvec2",
        other => other,
    }
}

/// `LessEqual` becomes `LESS_EQUAL`.
pub fn upper_snake_case(name: &str) -> String {
    let words =
        name.char_indices().flat_map(|(at, c)| (at > 0 && c.is_uppercase()).then_some('_').into_iter().chain([c]));
    words.collect::<String>().to_uppercase()
}

/// The text of `interface.glsl`.
pub fn interface_glsl() -> Result<String, std::fmt::Error> {
    let mut numbers: Vec<_> = interface::NUMBERS.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
    numbers.extend(Op::ALL.iter().map(|&op| (upper_snake_case(&format!("Op{op:?}")), op as usize)));
    for (name, variants) in interface::ENUMERATIONS {
        numbers.extend(variants.iter().map(|variant| upper_snake_case(&format!("{name}{variant}"))).zip(0..));
    }
    let mut text = String::new();
    for (name, value) in numbers {
        writeln!(text, "const uint {name} = {value};")?;
    }

    for (name, fields) in interface::structures() {
        writeln!(text, "struct {name} {{")?;
        for (field, (element, len)) in fields {
            let field = field.trim_start_matches("r#");
            writeln!(text, "    {element} {field}{};", len.map_or(String::new(), |len| format!("[{len}]")))?;
        }
        writeln!(text, "}};")?;
    }

    let mut ids = 0..;
    for (field, (_, len)) in interface::specialization() {
        let name = field.trim_start_matches("r#").to_uppercase();
        let words = len.map_or(vec![name.clone()], |len| (0..len).map(|index| format!("{name}_{index}")).collect());
        for (word, id) in words.iter().zip(&mut ids) {
            writeln!(text, "layout(constant_id = {id}) const uint {word} = {};", default_value(word))?;
        }
        if len.is_some() {
            // GLSL does not count an array of specialization constants as constant, but drivers fold it all the same.
            writeln!(text, "uint {name}[] = uint[]({});", words.join(", "))?;
        }
    }
    Ok(text)
}

/// A module must be valid before it is specialised, so its defaults may not leave an array empty.
fn default_value(constant: &str) -> u32 {
    match constant.split_once('_') {
        Some(("TILE", _)) => 32,
        Some(("THREAD" | "MATRIX", _)) => 8,
        _ if constant == "THREADS" => 16,
        _ => 1,
    }
}

pub fn variants_of(enumeration: &str) -> &'static [&'static str] {
    interface::ENUMERATIONS.iter().find(|(name, _)| *name == enumeration).map_or(&[], |(_, all)| all)
}
