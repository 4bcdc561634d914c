//! The instruction sets that kernels are compiled for.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

#[cfg(target_arch = "x86_64")]
use bytemuck::cast;

use crate::cpu::elementwise::half::{f16_to_f32, f32_to_f16};

/// Proof that the processor has an instruction set, with what kernels must know about it.
pub trait Isa: pulp::Simd {
    const NAME: &str;
    /// Vectors in a row of a product's tile: as many as the registers hold beside their operands.
    const TILE_VECTORS: usize;
    const FUSED_MULTIPLY_ADD: bool = true;
    /// Whether its maximum and minimum give the second argument when either is NaN, as x86's do.
    const UNORDERED_GIVES_SECOND: bool = false;
    /// Whether loads and stores are fast under any mask.
    const HAS_SPARSE_MASKS: bool = false;
    const HAS_PERMUTE: bool = false;
    /// Whether it gets code for special shapes. The baseline is too seldom run to earn that much of the library's size.
    const HAS_SPECIAL_CASES: bool = true;

    /// Runs `code` with the instructions enabled. It and all that it calls must be `#[inline(always)]`.
    ///
    /// pulp's `vectorize` reads a closure's captures as whole words, which stalls on those just written as bytes.
    fn enter<R>(self, code: impl FnOnce() -> R) -> R;

    /// The mask of the first `count` lanes, where loads and stores can be masked.
    #[inline(always)]
    fn first_lanes(self, _count: usize) -> Option<Self::m32s> {
        None
    }

    /// The mask of the lanes whose bits are set.
    #[inline(always)]
    fn sparse_mask(self, _lanes: u32) -> Self::m32s {
        unreachable!("it has no sparse masks")
    }

    /// The same mask, where the compiler cannot tell. If a load and the operation on it have one mask, LLVM may join them
    /// and then part them again, and the load then reads every lane.
    #[inline(always)]
    fn for_load(self, mask: Self::m32s) -> Self::m32s {
        mask
    }

    /// In each lane, the lane of `values` that its index names, modulo their number.
    #[inline(always)]
    fn permute(self, _values: Self::f32s, _indices: Self::u32s) -> Self::f32s {
        unreachable!("it has no permute")
    }

    /// As `Vector::zip`.
    #[inline(always)]
    fn zip<const WORDS: usize>(self, a: Self::f32s, b: Self::f32s) -> [Self::f32s; 2] {
        let (sources, mut zipped) = ([a, b], [a, b]);
        let lanes: &[f32] = bytemuck::cast_slice(&sources);
        for (index, lane) in bytemuck::cast_slice_mut(&mut zipped).iter_mut().enumerate() {
            *lane = lanes[zip_source(index, WORDS, Self::F32_LANES)];
        }
        zipped
    }

    /// An unsigned byte in each lane.
    ///
    /// # Safety
    /// An element for each lane can be read, as for the next two, or for `store_bytes` written.
    #[inline(always)]
    unsafe fn load_bytes(self, source: *const u8) -> Self::u32s {
        // SAFETY: promised by the caller.
        each_lane(self.splat_u32s(0), |index, _| unsafe { source.add(index).read().into() })
    }

    /// # Safety
    /// See `load_bytes`.
    #[inline(always)]
    unsafe fn load_halfwords(self, source: *const u8) -> Self::u32s {
        // SAFETY: promised by the caller.
        each_lane(self.splat_u32s(0), |index, _| unsafe { source.cast::<u16>().add(index).read_unaligned().into() })
    }

    /// The bits of the equal f32.
    ///
    /// # Safety
    /// See `load_bytes`.
    #[inline(always)]
    unsafe fn load_f16(self, source: *const u8) -> Self::u32s {
        // SAFETY: passed on.
        each_lane(unsafe { self.load_halfwords(source) }, |_, bits| f16_to_f32(bits as u16).to_bits())
    }

    /// # Safety
    /// As for `store_bytes`.
    #[inline(always)]
    unsafe fn store_f16(self, lanes: Self::f32s, target: *mut u8) {
        for (index, &lane) in bytemuck::cast_slice(&[lanes]).iter().enumerate() {
            // SAFETY: promised by the caller.
            unsafe { target.cast::<u16>().add(index).write_unaligned(f32_to_f16(lane)) };
        }
    }

    /// Stores the low byte of each lane.
    ///
    /// # Safety
    /// See `load_bytes`.
    #[inline(always)]
    unsafe fn store_bytes(self, lanes: Self::u32s, target: *mut u8) {
        for (index, &lane) in bytemuck::cast_slice::<_, u32>(&[lanes]).iter().enumerate() {
            // SAFETY: promised by the caller.
            unsafe { target.add(index).write(lane as u8) };
        }
    }

    /// The bits of the f32 nearest to each i32.
    #[inline(always)]
    fn to_floats(self, integers: Self::u32s) -> Self::u32s {
        each_lane(integers, |_, bits| (bits as i32 as f32).to_bits())
    }
}

#[inline(always)]
fn each_lane<V: bytemuck::Pod>(mut vector: V, change: impl Fn(usize, u32) -> u32) -> V {
    for (index, lane) in bytemuck::cast_slice_mut(std::slice::from_mut(&mut vector)).iter_mut().enumerate() {
        *lane = change(index, *lane);
    }
    vector
}

/// Which lane of two vectors goes to lane `index` of the two that zipping them gives.
#[inline(always)]
const fn zip_source(index: usize, words: usize, lanes: usize) -> usize {
    let unit = index / words;
    unit % 2 * lanes + unit / 2 * words + index % words
}

/// Keeps a kernel a function of its own, as enabling instructions does.
#[inline(never)]
pub fn outlined<R>(code: impl FnOnce() -> R) -> R {
    code()
}

#[cfg(target_arch = "x86_64")]
impl Isa for pulp::x86::V4 {
    const NAME: &str = "avx512";
    const UNORDERED_GIVES_SECOND: bool = true;
    const TILE_VECTORS: usize = 4;
    const HAS_SPARSE_MASKS: bool = true;
    const HAS_PERMUTE: bool = true;

    #[inline(always)]
    fn enter<R>(self, code: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl,avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
        fn enabled<R>(code: impl FnOnce() -> R) -> R {
            code()
        }
        // SAFETY: the token proves that the processor has them.
        unsafe { enabled(code) }
    }

    #[inline(always)]
    fn first_lanes(self, count: usize) -> Option<Self::m32s> {
        Some(self.sparse_mask((1 << count) - 1))
    }

    #[inline(always)]
    fn sparse_mask(self, lanes: u32) -> Self::m32s {
        pulp::b16(lanes as u16)
    }

    #[inline(always)]
    fn for_load(self, mask: Self::m32s) -> Self::m32s {
        let mut lanes = u32::from(mask.0);
        // SAFETY: it is no instruction.
        unsafe { std::arch::asm!("/* {0:e} */", inout(reg) lanes, options(pure, nomem, nostack, preserves_flags)) };
        self.sparse_mask(lanes)
    }

    #[inline(always)]
    fn permute(self, values: Self::f32s, indices: Self::u32s) -> Self::f32s {
        cast(self.avx512f._mm512_permutexvar_ps(cast(indices), cast(values)))
    }

    #[inline(always)]
    fn zip<const WORDS: usize>(self, a: Self::f32s, b: Self::f32s) -> [Self::f32s; 2] {
        let sources = const {
            let (mut sources, mut index) = ([[0u32; 16]; 2], 0);
            while index < 32 {
                sources[index / 16][index % 16] = zip_source(index, WORDS, 16) as u32;
                index += 1;
            }
            sources
        };
        let low = self.avx512f._mm512_permutex2var_ps(cast(a), cast(sources[0]), cast(b));
        [cast(low), cast(self.avx512f._mm512_permutex2var_ps(cast(a), cast(sources[1]), cast(b)))]
    }

    #[inline(always)]
    unsafe fn load_bytes(self, source: *const u8) -> Self::u32s {
        // SAFETY: the token proves the instructions, and the caller promises the memory, here and below.
        cast(unsafe { _mm512_cvtepu8_epi32(_mm_loadu_si128(source.cast())) })
    }

    #[inline(always)]
    unsafe fn load_halfwords(self, source: *const u8) -> Self::u32s {
        // SAFETY: as above.
        cast(unsafe { _mm512_cvtepu16_epi32(_mm256_loadu_si256(source.cast())) })
    }

    #[inline(always)]
    unsafe fn load_f16(self, source: *const u8) -> Self::u32s {
        // SAFETY: as above.
        cast(unsafe { _mm512_cvtph_ps(_mm256_loadu_si256(source.cast())) })
    }

    #[inline(always)]
    unsafe fn store_f16(self, lanes: Self::f32s, target: *mut u8) {
        // SAFETY: as above.
        unsafe { _mm256_storeu_si256(target.cast(), _mm512_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(cast(lanes))) }
    }

    #[inline(always)]
    unsafe fn store_bytes(self, lanes: Self::u32s, target: *mut u8) {
        // SAFETY: as above.
        unsafe { _mm_storeu_si128(target.cast(), _mm512_cvtepi32_epi8(cast(lanes))) }
    }

    #[inline(always)]
    fn to_floats(self, integers: Self::u32s) -> Self::u32s {
        // SAFETY: as above.
        cast(unsafe { _mm512_cvtepi32_ps(cast(integers)) })
    }
}

#[cfg(target_arch = "x86_64")]
impl Isa for pulp::x86::V3 {
    const NAME: &str = "avx2";
    const UNORDERED_GIVES_SECOND: bool = true;
    const TILE_VECTORS: usize = 2;
    const HAS_PERMUTE: bool = true;

    #[inline(always)]
    fn enter<R>(self, code: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,fma,f16c,bmi1,bmi2,lzcnt,popcnt")]
        fn enabled<R>(code: impl FnOnce() -> R) -> R {
            code()
        }
        // SAFETY: the token proves that the processor has them, and `available` checks F16C.
        unsafe { enabled(code) }
    }

    #[inline(always)]
    fn first_lanes(self, count: usize) -> Option<Self::m32s> {
        Some(self.cmp_lt_i32x8(pulp::i32x8(0, 1, 2, 3, 4, 5, 6, 7), self.splat_i32x8(count as i32)))
    }

    #[inline(always)]
    fn permute(self, values: Self::f32s, indices: Self::u32s) -> Self::f32s {
        cast(self.avx2._mm256_permutevar8x32_ps(cast(values), cast(indices)))
    }

    #[inline(always)]
    fn zip<const WORDS: usize>(self, a: Self::f32s, b: Self::f32s) -> [Self::f32s; 2] {
        let avx = self.avx;
        let (low, high) = match WORDS {
            1 => (avx._mm256_unpacklo_ps(cast(a), cast(b)), avx._mm256_unpackhi_ps(cast(a), cast(b))),
            2 => (cast(avx._mm256_unpacklo_pd(cast(a), cast(b))), cast(avx._mm256_unpackhi_pd(cast(a), cast(b)))),
            _ => (cast(a), cast(b)),
        };
        [cast(avx._mm256_permute2f128_ps::<0x20>(low, high)), cast(avx._mm256_permute2f128_ps::<0x31>(low, high))]
    }

    #[inline(always)]
    unsafe fn load_bytes(self, source: *const u8) -> Self::u32s {
        // SAFETY: the token proves the instructions, and the caller promises the memory, here and below.
        cast(unsafe { _mm256_cvtepu8_epi32(_mm_loadl_epi64(source.cast())) })
    }

    #[inline(always)]
    unsafe fn load_halfwords(self, source: *const u8) -> Self::u32s {
        // SAFETY: as above.
        cast(unsafe { _mm256_cvtepu16_epi32(_mm_loadu_si128(source.cast())) })
    }

    #[inline(always)]
    unsafe fn load_f16(self, source: *const u8) -> Self::u32s {
        // SAFETY: as above.
        cast(unsafe { _mm256_cvtph_ps(_mm_loadu_si128(source.cast())) })
    }

    #[inline(always)]
    unsafe fn store_f16(self, lanes: Self::f32s, target: *mut u8) {
        // SAFETY: as above.
        unsafe { _mm_storeu_si128(target.cast(), _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(cast(lanes))) }
    }

    #[inline(always)]
    unsafe fn store_bytes(self, lanes: Self::u32s, target: *mut u8) {
        // SAFETY: as above.
        unsafe {
            let words = _mm256_shuffle_epi8(cast(lanes), _mm256_set1_epi32(0x0c08_0400));
            let joined = _mm_unpacklo_epi32(_mm256_castsi256_si128(words), _mm256_extracti128_si256::<1>(words));
            _mm_storel_epi64(target.cast(), joined);
        }
    }

    #[inline(always)]
    fn to_floats(self, integers: Self::u32s) -> Self::u32s {
        // SAFETY: as above.
        cast(unsafe { _mm256_cvtepi32_ps(cast(integers)) })
    }
}

#[cfg(target_arch = "aarch64")]
impl Isa for pulp::aarch64::Neon {
    const NAME: &str = "neon";
    const TILE_VECTORS: usize = 4;

    #[inline(always)]
    fn enter<R>(self, code: impl FnOnce() -> R) -> R {
        outlined(
            #[inline(always)]
            || self.vectorize(code),
        )
    }
}

/// Arrays of four, which the compiler maps to whatever vectors the target always has.
impl Isa for pulp::Scalar128b {
    const NAME: &str = "baseline";
    const TILE_VECTORS: usize = 2;
    const FUSED_MULTIPLY_ADD: bool = false;
    const HAS_SPECIAL_CASES: bool = false;

    #[inline(always)]
    fn enter<R>(self, code: impl FnOnce() -> R) -> R {
        outlined(code)
    }
}
