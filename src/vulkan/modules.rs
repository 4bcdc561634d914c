//! The SPIR-V that `build.rs` compiles and compresses into the library.

use std::io::Read;
use std::ops::Range;

use lzma_rust2::Lzma2Reader;
use spirv::{Capability, ExecutionMode, Op};

use super::interface::{Shader, Variant};
use super::relative::{self, HEADER_WORDS, WINDOW_BYTES};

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
    /// For a device with these [`float_controls`](super::Capabilities::float_controls).
    pub fn code(self, float_controls: [bool; 3]) -> Vec<u32> {
        let (packed, first) = (&SHADERS[self.shader as usize], &SHADERS[0]);
        let first_bytes = first.modules.last().map_or(0, |(_, range)| range.end);
        let dictionary = (self.shader as usize > 0).then(|| first.unpack(first_bytes, None));
        let (_, range) = packed.modules.iter().find(|(built, _)| *built == self).expect("build.rs compiles them all");
        let unpacked = packed.unpack(range.end, dictionary.as_deref());
        let mut words = Vec::from_iter(unpacked[range.clone()].as_chunks().0.iter().copied().map(u32::from_le_bytes));
        relative::exchange(&mut words, true);
        let used = [self.variant == Variant::Halves, true, self.float64];
        keep_special_values(&mut words, (0..3).filter(|&at| used[at] && float_controls[at]).map(|at| 16 << at));
        words
    }
}

/// Forbids the driver to assume that floats of these widths are never NaN, infinite or a negative zero, as it otherwise
/// may. Masks and maxima start from -∞. It is added here because a device that lacks it must not see it.
fn keep_special_values(words: &mut Vec<u32>, widths: impl Iterator<Item = u32>) {
    let (mut at, head) = (HEADER_WORDS, |op: Op, len: u32| len << 16 | op as u32);
    while words[at] & 0xffff != Op::EntryPoint as u32 {
        at += words[at] as usize >> 16;
    }
    let (main, end, mut code) = (words[at + 2], at + (words[at] as usize >> 16), Vec::new());
    for width in widths {
        code.extend_from_slice(&[
            head(Op::ExecutionMode, 4),
            main,
            ExecutionMode::SignedZeroInfNanPreserve as u32,
            width,
        ]);
    }
    if !code.is_empty() {
        let capability = [head(Op::Capability, 2), Capability::SignedZeroInfNanPreserve as u32];
        *words = [&words[..HEADER_WORDS], &capability, &words[HEADER_WORDS..end], &code, &words[end..]].concat();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_embedded_modules_are_small_and_unpack_to_spirv() {
        for (module, _) in SHADERS.iter().flat_map(|packed| packed.modules) {
            assert_eq!(module.code([false; 3])[0], spirv::MAGIC_NUMBER);
        }
        let total: usize = SHADERS.iter().map(|packed| packed.bytes.len()).sum();
        assert!(total < 400_000, "the shaders add {total} bytes to the library");
    }

    #[test]
    fn special_values_are_kept_in_the_floats_that_a_module_uses_and_a_device_controls() {
        let kept = |float64, variant, controls| {
            let code = Module { shader: Shader::Gemm, float64, variant }.code(controls);
            let (mut rest, mut widths, mut is_declared) = (&code[HEADER_WORDS..], Vec::new(), false);
            while let Some(&head) = rest.first() {
                match (Op::from_u32(head & 0xffff), rest.split_off(..head as usize >> 16).unwrap()) {
                    (Some(Op::Capability), &[_, it]) => {
                        is_declared |= it == Capability::SignedZeroInfNanPreserve as u32
                    }
                    (Some(Op::ExecutionMode), &[_, _, mode, width]) => {
                        widths.extend((mode == ExecutionMode::SignedZeroInfNanPreserve as u32).then_some(width));
                    }
                    _ => {}
                }
            }
            assert_eq!(is_declared, !widths.is_empty());
            widths
        };
        assert_eq!(kept(false, Variant::Plain, [true; 3]), [32]);
        assert_eq!(kept(false, Variant::Halves, [true; 3]), [16, 32]);
        assert_eq!(kept(true, Variant::Plain, [true; 3]), [32, 64]);
        assert_eq!(kept(true, Variant::Plain, [true, true, false]), [32]);
        assert!(kept(false, Variant::Plain, [true, false, true]).is_empty());
    }
}
