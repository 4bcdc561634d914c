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

fn generate(config: &str, sources: &[&str]) -> String {
    let builder = cbindgen::Builder::new().with_config(cbindgen::Config::from_file(root().join(config)).unwrap());
    let builder = sources.iter().fold(builder, |builder, source| builder.with_src(root().join(source)));
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    String::from_utf8(header).unwrap()
}

fn headers() -> [(&'static str, String); 2] {
    [("tachy.h", generate("build/tachy.toml", CORE)), ("tachy_blas.h", generate("build/tachy_blas.toml", BLAS))]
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
    let header = headers().map(|(_, header)| header).concat();
    let lines: Vec<_> = header.lines().collect();
    for pair in lines.windows(2) {
        let (above, line) = (pair[0].trim(), pair[1]);
        let declares = ["typedef ", "enum ", "const ", "#define TACHY_M"].iter().any(|start| line.starts_with(start));
        let member = line.starts_with("    ") && !line.starts_with("     ") && !line.contains("/**");
        assert!(!(declares || member) || above == "*/", "`{line}` has no comment");
    }
}
