//! Compiles the shaders, and compresses those that the library embeds.

use std::error::Error;
use std::fmt::Write;
use std::io::Write as _;
use std::path::PathBuf;
use std::{env, fs};

use glslang::include::{IncludeHandler, IncludeResult, IncludeType};
use glslang::{Compiler, CompilerOptions, ShaderInput, ShaderSource, ShaderStage, SpirvVersion, Target, VulkanVersion};
use lzma_rust2::{Lzma2Options, Lzma2Writer, LzmaOptions};

use crate::glsl::{interface_glsl, upper_snake_case, variants_of};
use crate::relative;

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
pub fn build_shaders() -> Result<(), Box<dyn Error>> {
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
pub fn build_test_shaders() -> Result<(), Box<dyn Error>> {
    let mut includes = Includes { name: "tachy_stage.glsl", text: fs::read_to_string("include/tachy_stage.glsl")? };
    for entry in fs::read_dir("shaders/tests")? {
        let path = entry?.path();
        let code = compile(&fs::read_to_string(&path)?, &[], &mut includes);
        let target = PathBuf::from(env::var("OUT_DIR")?).join(path.with_extension("spv").file_name().ok_or("no name")?);
        fs::write(target, code.unwrap_or_else(|error| panic!("{path:?}: {error}")))?;
    }
    Ok(())
}
