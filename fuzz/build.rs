//! Compiles the sequences of calls, which are written in C so that the real headers check them.

fn main() {
    println!("cargo:rerun-if-changed=src/calls.c");
    cc::Build::new().file("src/calls.c").include("../include").opt_level(0).compile("calls");
}
