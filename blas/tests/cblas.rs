//! The committed `cblas.h` is what the build script makes of the table.

#[test]
fn the_header_matches_the_table() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../include/cblas/cblas.h");
    let generated = include_str!(concat!(env!("OUT_DIR"), "/cblas.h"));
    if std::env::var_os("TACHY_UPDATE_HEADER").is_some() {
        std::fs::write(path, generated).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap();
    assert!(committed.lines().eq(generated.lines()), "run `TACHY_UPDATE_HEADER=1 cargo test --test cblas`");
}
