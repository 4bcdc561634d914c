//! The committed header is what cbindgen makes of the source.

use std::path::Path;

fn generate(root: &Path) -> String {
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let sources = [
        "error.rs",
        "kernel/backend.rs",
        "ffi/status.rs",
        "ffi/tensor.rs",
        "ffi/handle.rs",
        "ffi/program.rs",
        "ffi/executor.rs",
    ];
    let builder = cbindgen::Builder::new().with_config(config);
    let builder = sources.iter().fold(builder, |builder, source| builder.with_src(root.join("src").join(source)));
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    String::from_utf8(header).unwrap()
}

#[test]
fn header_matches_the_source() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (path, generated) = (root.join("include/tachy.h"), generate(root));
    if std::env::var_os("TACHY_UPDATE_HEADER").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap();
    assert!(committed.lines().eq(generated.lines()), "run `TACHY_UPDATE_HEADER=1 cargo test --test header`");
}

#[test]
fn every_item_is_documented() {
    let header = generate(Path::new(env!("CARGO_MANIFEST_DIR")));
    let lines: Vec<_> = header.lines().collect();
    for pair in lines.windows(2) {
        let (above, line) = (pair[0].trim(), pair[1]);
        let declares = ["typedef ", "enum ", "const ", "#define TACHY_M"].iter().any(|start| line.starts_with(start));
        let member = line.starts_with("    ") && !line.starts_with("     ") && !line.contains("/**");
        assert!(!(declares || member) || above == "*/", "`{line}` has no comment");
    }
}
