//! Compiles the shaders for the library to embed, writes the BLAS exports, and sets the shared library's versioned name.

use std::error::Error;
use std::fmt::Write;
use std::io::Write as _;
use std::path::PathBuf;
use std::{env, fs};

use glslang::include::{IncludeHandler, IncludeResult, IncludeType};
use glslang::{Compiler, CompilerOptions, ShaderInput, ShaderSource, ShaderStage, SpirvVersion, Target, VulkanVersion};
use lzma_rust2::{Lzma2Options, Lzma2Writer, LzmaOptions};
use op::{MAX_INSTRUCTIONS, MAX_OPERANDS, Op};

/// A field's type in GLSL, and its length if it is an array.
macro_rules! glsl_type {
    ([$element:tt; $len:expr]) => {
        (glsl_type!($element).0, Some($len))
    };
    ($name:ident) => {
        (crate::glsl_name(stringify!($name)), None::<usize>)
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
        pub fn structures() -> Vec<(&'static str, Vec<crate::Field>)> {
            vec![$((stringify!($name), vec![$((stringify!($field), glsl_type!($type))),+])),+]
        }
    };
}

macro_rules! specialization {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:tt,)+ }) => {
        pub fn specialization() -> Vec<crate::Field> {
            vec![$((stringify!($field), glsl_type!($type))),+]
        }
    };
}

#[expect(dead_code, reason = "only the names are needed here")]
#[path = "src/vulkan/interface.rs"]
mod interface;
#[expect(dead_code, reason = "only the numbers are needed here")]
#[path = "src/kernel/op.rs"]
mod op;
#[path = "src/vulkan/relative.rs"]
mod relative;

#[expect(dead_code, reason = "only the signatures are needed here")]
#[path = "src/blas"]
mod blas {
    pub mod schema;
    pub mod table;
}
#[path = "build/exports.rs"]
mod exports;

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
fn upper_snake_case(name: &str) -> String {
    let words =
        name.char_indices().flat_map(|(at, c)| (at > 0 && c.is_uppercase()).then_some('_').into_iter().chain([c]));
    words.collect::<String>().to_uppercase()
}

/// The text of `interface.glsl`.
fn interface_glsl() -> Result<String, std::fmt::Error> {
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

/// The files in `shaders/`, and one more.
struct Includes {
    name: &'static str,
    text: String,
}

impl IncludeHandler for Includes {
    fn include(&mut self, _: IncludeType, name: &str, _: &str, _: usize) -> Option<IncludeResult> {
        let given = (name == self.name).then(|| self.text.clone());
        let data = given.or_else(|| fs::read_to_string(format!("shaders/{name}")).ok())?;
        Some(IncludeResult { name: name.to_owned(), data })
    }
}

fn compile(source: &str, defines: &[(&str, Option<&str>)], includes: &mut Includes) -> Result<Vec<u8>, Box<dyn Error>> {
    let target = Target::Vulkan { version: VulkanVersion::Vulkan1_2, spirv_version: SpirvVersion::SPIRV1_5 };
    let options = CompilerOptions { target, ..Default::default() };
    let source = ShaderSource::from(source);
    let input = ShaderInput::new(&source, ShaderStage::Compute, &options, Some(defines), Some(includes))?;
    let words = Compiler::acquire().ok_or("glslang did not start")?.create_shader(input)?.compile()?;
    Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

/// A module without its names, and with relative IDs.
fn compressible(code: &[u8]) -> Vec<u8> {
    const NAMES: [u32; 2] = [5, 6];
    let all = Vec::from_iter(code.as_chunks().0.iter().copied().map(u32::from_le_bytes));
    let (header, mut rest) = all.split_at(5);
    let mut words = header.to_vec();
    while let Some(&head) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at((head >> 16) as usize);
        if !NAMES.contains(&(head & 0xffff)) {
            words.extend(instruction);
        }
    }
    relative::exchange(&mut words, false);
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

fn variants_of(enumeration: &str) -> &'static [&'static str] {
    interface::ENUMERATIONS.iter().find(|(name, _)| *name == enumeration).map_or(&[], |(_, all)| all)
}

fn compress(bytes: &[u8], dictionary: Option<Vec<u8>>) -> std::io::Result<Vec<u8>> {
    let mut options = Lzma2Options::with_preset(6);
    // Code comes in words of four bytes.
    let LzmaOptions { dict_size, lc, lp, preset_dict, .. } = &mut options.lzma_options;
    (*dict_size, *lc, *lp, *preset_dict) = (relative::WINDOW_BYTES, 2, 2, dictionary);
    let mut writer = Lzma2Writer::new(Vec::new(), options);
    writer.write_all(bytes)?;
    writer.finish()
}

/// Writes each shader's variants, which differ little, as one compressed file; and `modules.rs`, a table of them.
/// The first shader is little but the code of expressions, which all have, so it is the others' dictionary.
///
/// A variant exists only for a SPIR-V capability, since a module may not even mention one that the device lacks.
fn build_shaders() -> Result<(), Box<dyn Error>> {
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let mut includes = Includes { name: "interface.glsl", text: interface_glsl()? };
    let (mut table, mut dictionary) = (String::from("&[\n"), None);
    for shader in variants_of("Shader") {
        let name = upper_snake_case(shader).to_lowercase();
        let source = fs::read_to_string(format!("shaders/{name}.comp"))?;
        let listed = source.lines().find_map(|line| line.strip_prefix("// variants: ")).unwrap_or_default();
        let is_listed = |variant: &&&str| **variant == "Plain" || listed.contains(&upper_snake_case(variant));
        let (mut joined, mut modules) = (Vec::new(), String::new());
        // The commonest come first, since all before a module are unpacked with it.
        let variants = |float64| variants_of("Variant").iter().filter(is_listed).map(move |variant| (variant, float64));
        for (variant, float64) in [false, true].into_iter().flat_map(variants) {
            // An expression with f64 after a product of narrow types is too rare to earn more modules.
            if float64 && !["Plain", "Subgroups"].contains(variant) {
                continue;
            }
            let define = upper_snake_case(variant);
            let defines = [(define.as_str(), Some("1")), ("FLOAT64", Some("1"))];
            let code = compile(&source, &defines[..1 + usize::from(float64)], &mut includes);
            let code = code.unwrap_or_else(|error| panic!("{name}.comp, {variant}: {error}"));
            let start = joined.len();
            joined.extend(compressible(&code));
            let module =
                format!("Module {{ shader: Shader::{shader}, float64: {float64}, variant: Variant::{variant} }}");
            writeln!(modules, "({module}, {start}..{}),", joined.len())?;
        }
        let path = out_dir.join(format!("{name}.spv.lzma2"));
        fs::write(&path, compress(&joined, dictionary.clone())?)?;
        dictionary.get_or_insert(joined);
        writeln!(table, "Packed {{ bytes: include_bytes!({path:?}), modules: &[{modules}] }},")?;
    }
    Ok(fs::write(out_dir.join("modules.rs"), table + "]")?)
}

/// Writes `NAME.spv` for each of the tests' custom stages, so that testing needs no other compiler.
fn build_test_shaders() -> Result<(), Box<dyn Error>> {
    let mut includes = Includes { name: "tachy_stage.glsl", text: fs::read_to_string("include/tachy_stage.glsl")? };
    for entry in fs::read_dir("shaders/tests")? {
        let path = entry?.path();
        let code = compile(&fs::read_to_string(&path)?, &[], &mut includes);
        let target = PathBuf::from(env::var("OUT_DIR")?).join(path.with_extension("spv").file_name().ok_or("no name")?);
        fs::write(target, code.unwrap_or_else(|error| panic!("{path:?}: {error}")))?;
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rerun-if-changed=shaders");
    println!("cargo:rerun-if-changed=include/tachy_stage.glsl");
    println!("cargo:rustc-check-cfg=cfg(release)");
    if env::var("PROFILE")? == "release" {
        println!("cargo:rustc-cfg=release");
    }
    let major = env!("CARGO_PKG_VERSION_MAJOR");
    // Cargo would pass a `rustc-cdylib-link-arg` on to each shared library that uses this crate, and so rename it.
    // `nodelete` also covers a plug-in whose first call comes while it is unloaded: see `system::stay_loaded`.
    match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux" | "freebsd") => println!("cargo:rustc-link-arg=-Wl,-soname,libtachy.so.{major},-z,nodelete"),
        Ok("macos") => println!("cargo:rustc-link-arg=-Wl,-install_name,@rpath/libtachy.{major}.dylib"),
        _ => {}
    }
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("blas_exports.rs"), exports::generate())?;
    build_shaders()?;
    build_test_shaders()
}
