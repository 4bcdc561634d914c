//! The committed `rocblas.h` gives rocBLAS's name to everything in Tachy's headers that rocBLAS has.

use std::path::{Path, PathBuf};

const OPENING: &str = "/*
 * rocBLAS's names for Tachy's BLAS. See docs/porting-from-rocblas.md.
 *
 * Generated from tachy.h and tachy_blas.h: run `TACHY_UPDATE_HEADER=1 cargo test --test compat` after a change there.
 */

#ifndef TACHY_ROCBLAS_H
#define TACHY_ROCBLAS_H

#include \"rocblas-extras.h\"

";

const TYPES: &str = "handle status datatype int stride half operation fill diagonal side pointer_mode atomics_mode gemm_algo gemm_flags";
const CORE_FUNCTIONS: [&str; 3] = ["create_handle", "destroy_handle", "status_to_string"];
/// HIP has these, and rocBLAS does not.
const STREAM_FUNCTIONS: [&str; 3] = ["create_stream", "destroy_stream", "stream_synchronize"];
/// In C++ these are classes, so pointers to them need a cast.
const CLASSES: [&str; 3] = ["tachy_float_complex", "tachy_double_complex", "tachy_bfloat16"];

fn include(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("include").join(name)
}

fn alias(name: &str) -> String {
    format!("#define rocblas_{} tachy_{name}\n", name.replace("atomics_mode_", "atomics_"))
}

/// Values from 1000 on are Tachy's own.
fn enumerator(line: &str) -> Option<String> {
    let (name, value) = line.strip_prefix("    tachy_")?.strip_suffix(',')?.split_once(" = ")?;
    (TYPES.split(' ').any(|kind| name.starts_with(kind)) && value.parse::<u32>().unwrap() < 1000).then(|| alias(name))
}

/// The name and the parameters of each function.
fn functions(header: &str) -> impl Iterator<Item = (&str, Vec<&str>)> {
    header.split("*/\n").filter(|item| item.starts_with(char::is_lowercase)).filter_map(|item| {
        let (start, parameters) = item.split_once(");\n")?.0.split_once('(')?;
        Some((start.rsplit_once("tachy_")?.1, parameters.split(',').map(str::trim).collect()))
    })
}

fn function((name, parameters): (&str, Vec<&str>)) -> String {
    let needs_cast = |parameter: &str| CLASSES.iter().any(|class| parameter.contains(class));
    if !parameters.iter().any(|parameter| needs_cast(parameter)) {
        return alias(name);
    }
    let argument = |parameter: &&str| {
        let (c_type, name) = parameter.split_at(parameter.rfind([' ', '*']).unwrap() + 1);
        if needs_cast(c_type) { format!("({c_type}){name}") } else { name.to_owned() }
    };
    let arguments: Vec<_> = parameters.iter().map(argument).collect();
    format!(
        "TACHY_ROCBLAS_INLINE rocblas_status rocblas_{name}({}) {{\n    return tachy_{name}({});\n}}\n",
        parameters.join(", ").replace("tachy_", "rocblas_"),
        arguments.join(", ")
    )
}

fn generate() -> String {
    let [core, blas] = ["tachy.h", "tachy_blas.h"].map(|name| std::fs::read_to_string(include(name)).unwrap());
    let types: String = TYPES.split(' ').map(|name| format!("typedef tachy_{name} rocblas_{name};\n")).collect();
    let enumerators: String = core.lines().chain(blas.lines()).filter_map(enumerator).collect();
    let from_core = functions(&core).filter(|(name, _)| CORE_FUNCTIONS.contains(name));
    let from_blas = functions(&blas).filter(|(name, _)| !STREAM_FUNCTIONS.contains(name));
    let functions: String = from_core.chain(from_blas).map(function).collect();
    format!("{OPENING}{types}\n{enumerators}\n{functions}\n#endif\n")
}

#[test]
fn the_rocblas_header_matches_ours() {
    let (path, generated) = (include("compat/rocblas/rocblas.h"), generate());
    if std::env::var_os("TACHY_UPDATE_HEADER").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap();
    assert!(committed.lines().eq(generated.lines()), "run `TACHY_UPDATE_HEADER=1 cargo test --test compat`");
}
