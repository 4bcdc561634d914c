//! Writes the CBLAS and Fortran exports and `cblas.h` from the table of routines, and sets how the library is linked.

mod body;
mod header;
mod signature;

#[expect(dead_code, reason = "only the signatures are needed here")]
#[path = "../../src/blas"]
mod blas {
    pub mod schema;
    pub mod table;
}

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use blas::schema::{Form, Function, Kind};
use blas::table::ROUTINES;
use signature::{Export, Interface};

/// What Tachy has and BLAS does not. Some of these names are LAPACK's, and must stay so.
const OTHER_ROUTINES: [&str; 6] = ["iamin", "geam", "syrkx", "herkx", "trtri", "dgmm"];
const OTHER_FUNCTIONS: [&str; 10] =
    ["crot", "zrot", "csymv", "zsymv", "csyr", "zsyr", "csyr2", "zsyr2", "cspr", "zspr"];

fn is_exported(function: &Function) -> bool {
    let has_blas_types = Function { form: Form::Plain, ..*function }.quick_type().is_some();
    has_blas_types
        && (function.form == Form::Plain || function.routine.kind == Kind::Gemm)
        && !OTHER_ROUTINES.contains(&function.routine.name)
        && !OTHER_FUNCTIONS.contains(&function.precision.name)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut source, mut declarations) = (String::new(), String::new());
    for function in Function::all(ROUTINES).filter(is_exported) {
        source += &body::import(function);
        // LAPACK 3.12.1 took gemmt into BLAS under another name.
        for suffix in if function.routine.kind == Kind::Gemmt { &["", "r"][..] } else { &[""] } {
            let [c, fortran] =
                [Interface::C, Interface::Fortran].map(|interface| Export { function, interface, suffix });
            source.extend([body::define(&c), body::define(&fortran)]);
            declarations += &header::declare(&c);
        }
    }
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(folder.join("exports.rs"), source)?;
    fs::write(folder.join("cblas.h"), header::enclose(&declarations))?;

    println!("cargo:rerun-if-changed=build");
    let options = match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        // Tachy's own exports are hidden, so that what BLAS does not use is left out. Its threads outlive a `dlclose`.
        Ok("linux" | "freebsd") => "-soname,libtachy_blas.so,--exclude-libs,ALL,-z,nodelete",
        Ok("macos") => "-install_name,@rpath/libtachy_blas.dylib",
        _ => return Ok(()),
    };
    println!("cargo:rustc-cdylib-link-arg=-Wl,{options}");
    Ok(())
}
