//! The README, docs/ and `--help` say only what is true: their commands run, and what they name exists.
//!
//! `c_tests/manual_quotes.cmake` does the same for their C, C++ and CMake. docs/testing.md describes the tiers.

#[path = "../denoise/archive.rs"]
#[allow(dead_code, reason = "only the archives are used")]
mod archive;
#[path = "../common/mod.rs"]
mod common;
#[path = "../folder/mod.rs"]
mod folder;
mod pages;
mod quick;
mod references;
mod slow;
mod stand_ins;
mod tiers;
