//! The SPIR-V that `build.rs` compiles and compresses into the library.

use std::io::Read;
use std::ops::Range;

use lzma_rust2::Lzma2Reader;

use super::interface::{Shader, Variant};
use super::relative::{self, WINDOW_BYTES};

/// A shader, and the optional features that it was compiled with.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Module {
    pub shader: Shader,
    pub float64: bool,
    pub variant: Variant,
}

/// All the modules of one shader, with relative IDs, and where each lies once they are unpacked.
///
/// The first shader is the dictionary of the others.
struct Packed {
    bytes: &'static [u8],
    modules: &'static [(Module, Range<usize>)],
}

static SHADERS: &[Packed] = include!(concat!(env!("OUT_DIR"), "/modules.rs"));

impl Packed {
    fn unpack(&self, bytes: usize, dictionary: Option<&[u8]>) -> Vec<u8> {
        let (mut reader, mut unpacked) = (Lzma2Reader::new(self.bytes, WINDOW_BYTES, dictionary), vec![0; bytes]);
        reader.read_exact(&mut unpacked).expect("build.rs compressed it");
        unpacked
    }
}

impl Module {
    pub fn code(self) -> Vec<u32> {
        let (packed, first) = (&SHADERS[self.shader as usize], &SHADERS[0]);
        let first_bytes = first.modules.last().map_or(0, |(_, range)| range.end);
        let dictionary = (self.shader as usize > 0).then(|| first.unpack(first_bytes, None));
        let (_, range) = packed.modules.iter().find(|(built, _)| *built == self).expect("build.rs compiles them all");
        let unpacked = packed.unpack(range.end, dictionary.as_deref());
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
        assert!(total < 400_000, "the shaders add {total} bytes to the library");
    }
}
