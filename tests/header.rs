//! The committed headers are what cbindgen makes of the source.

use std::path::Path;

const CORE: &[&str] = &[
    "src/error.rs",
    "src/kernel/backend.rs",
    "src/ffi/status.rs",
    "src/ffi/tensor.rs",
    "src/ffi/handle.rs",
    "src/ffi/program.rs",
    "src/ffi/executor.rs",
    "src/ffi/result.rs",
    "src/ffi/log.rs",
];
const BLAS: &[&str] = &[
    "src/ffi/blas/types.rs",
    "src/ffi/blas/state.rs",
    "src/ffi/blas/transfer.rs",
    concat!(env!("OUT_DIR"), "/blas_exports.rs"),
];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Each has its header, `tachy_NAME.h`, and its module, `src/ffi/NAME`.
const PARTS: [&str; 7] = ["builder", "denoise", "diagnose", "engine", "stages", "trace", "vulkan"];

fn generate(name: &str, sources: &[&str]) -> (String, String) {
    let mut config = cbindgen::Config::from_file(root().join(format!("build/headers/{name}.toml"))).unwrap();
    config.language = cbindgen::Language::C;
    config.include_guard = Some(format!("{}_H", name.to_uppercase()));
    (config.cpp_compat, config.no_includes, config.usize_is_size_t) = (true, true, true);
    (config.line_length, config.tab_width) = (120, 4);
    config.documentation_style = cbindgen::DocumentationStyle::Doxy;
    config.enumeration.prefix_with_name = true;
    config.enumeration.rename_variants = cbindgen::RenameRule::SnakeCase;
    let builder = cbindgen::Builder::new().with_config(config);
    let builder = sources.iter().fold(builder, |builder, source| builder.with_src(root().join(source)));
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    (format!("{name}.h"), String::from_utf8(header).unwrap())
}

fn headers() -> Vec<(String, String)> {
    let parts = PARTS.map(|part| generate(&format!("tachy_{part}"), &[&format!("src/ffi/{part}/mod.rs")]));
    [generate("tachy", CORE), generate("tachy_blas", BLAS)].into_iter().chain(parts).collect()
}

#[test]
fn headers_match_the_source() {
    for (name, generated) in headers() {
        let path = root().join("include").join(name);
        if std::env::var_os("TACHY_UPDATE_HEADER").is_some() {
            std::fs::write(&path, &generated).unwrap();
        }
        let committed = std::fs::read_to_string(path).unwrap();
        assert!(committed.lines().eq(generated.lines()), "run `TACHY_UPDATE_HEADER=1 cargo test --test header`");
    }
}

#[test]
fn every_item_is_documented() {
    let header = headers().into_iter().map(|(_, header)| header).collect::<String>();
    let lines: Vec<_> = header.lines().collect();
    for pair in lines.windows(2) {
        let (above, line) = (pair[0].trim(), pair[1]);
        let declares = ["typedef ", "enum ", "const ", "#define TACHY_M"].iter().any(|start| line.starts_with(start));
        let member = line.starts_with("    ") && !line.starts_with("     ") && !line.contains("/**");
        assert!(!(declares || member) || above == "*/", "`{line}` has no comment");
    }
}
