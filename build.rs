//! Compiles the shaders for the library to embed, writes the BLAS exports, and sets the shared library's versioned name.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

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
#[path = "build/glsl.rs"]
mod glsl;
#[path = "build/shaders.rs"]
mod shaders;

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
    shaders::build_shaders()?;
    shaders::build_test_shaders()
}
