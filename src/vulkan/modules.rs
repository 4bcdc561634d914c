//! The SPIR-V that `build.rs` compiles and compresses into the library.

use std::io::Read;
use std::ops::Range;

use lzma_rust2::Lzma2Reader;

use super::interface::{Shader, Variant};
use super::relative;

/// A shader, and the optional features that it was compiled with.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Module {
    pub shader: Shader,
    pub float64: bool,
    pub variant: Variant,
}

/// All the modules of one shader, with relative IDs, and where each lies once they are unpacked.
struct Packed {
    bytes: &'static [u8],
    modules: &'static [(Module, Range<usize>)],
}

static SHADERS: &[Packed] = include!(concat!(env!("OUT_DIR"), "/modules.rs"));

impl Module {
    pub fn code(self) -> Vec<u32> {
        let Packed { bytes, modules } = SHADERS[self.shader as usize];
        let (_, range) = modules.iter().find(|(built, _)| *built == self).expect("build.rs compiles every variant");
        let mut unpacked = vec![0; range.end];
        Lzma2Reader::new(bytes, relative::WINDOW_BYTES, None)
            .read_exact(&mut unpacked)
            .expect("build.rs compressed it");
        let mut words = Vec::from_iter(unpacked[range.clone()].as_chunks().0.iter().copied().map(u32::from_le_bytes));
        relative::exchange(&mut words, true);
        words
    }
}

#[cfg(test)]
mod tests {
    use super::SHADERS;

    #[test]
    fn the_embedded_modules_are_small_and_unpack_to_spirv() {
        for (module, _) in SHADERS.iter().flat_map(|packed| packed.modules) {
            assert_eq!(module.code()[0], spirv::MAGIC_NUMBER);
        }
        let total: usize = SHADERS.iter().map(|packed| packed.bytes.len()).sum();
        assert!(total < 600_000, "the shaders add {total} bytes to the library");
    }
}
