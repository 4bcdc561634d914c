//! The instruction sets that kernels are compiled for, and the choice among them.

#[cfg(target_arch = "x86_64")]
use bytemuck::cast;

use crate::error::{Result, error};
use crate::settings;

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
}

/// Which lane of two vectors goes to lane `index` of the two that zipping them gives.
#[inline(always)]
const fn zip_source(index: usize, words: usize, lanes: usize) -> usize {
    let unit = index / words;
    unit % 2 * lanes + unit / 2 * words + index % words
}

/// Keeps a kernel a function of its own, as enabling instructions does.
#[inline(never)]
fn outlined<R>(code: impl FnOnce() -> R) -> R {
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
}

#[cfg(target_arch = "x86_64")]
impl Isa for pulp::x86::V3 {
    const NAME: &str = "avx2";
    const UNORDERED_GIVES_SECOND: bool = true;
    const TILE_VECTORS: usize = 2;
    const HAS_PERMUTE: bool = true;

    #[inline(always)]
    fn enter<R>(self, code: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
        fn enabled<R>(code: impl FnOnce() -> R) -> R {
            code()
        }
        // SAFETY: the token proves that the processor has them.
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

    #[inline(always)]
    fn enter<R>(self, code: impl FnOnce() -> R) -> R {
        outlined(code)
    }
}

#[derive(Clone, Copy)]
pub enum InstructionSet {
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
    Baseline(pulp::Scalar128b),
}

/// Evaluates `$code` with `$isa` bound to the token of an [`InstructionSet`].
macro_rules! with_isa {
    ($set:expr, $isa:ident => $code:expr) => {
        match $set {
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512($isa) => $code,
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2($isa) => $code,
            #[cfg(target_arch = "aarch64")]
            InstructionSet::Neon($isa) => $code,
            InstructionSet::Baseline($isa) => $code,
        }
    };
}
pub(crate) use with_isa;

impl InstructionSet {
    /// Those that this processor has, fastest first.
    pub fn available() -> Vec<Self> {
        let candidates = [
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(Self::Avx2),
            #[cfg(target_arch = "aarch64")]
            pulp::aarch64::Neon::try_new().map(Self::Neon),
            Some(Self::Baseline(pulp::Scalar128b)),
        ];
        candidates.into_iter().flatten().collect()
    }

    /// The one that `TACHY_CPU_ISA` names, or else the fastest.
    pub fn from_environment() -> Result<Self> {
        let available = Self::available();
        let Some(asked) = settings::variable("TACHY_CPU_ISA") else { return Ok(available[0]) };
        available.iter().copied().find(|set| set.name().eq_ignore_ascii_case(&asked)).ok_or_else(|| {
            let names: Vec<_> = available.iter().map(|set| set.name()).collect();
            error!(DeviceUnavailable, "TACHY_CPU_ISA is {asked:?}, but this processor has {}", names.join(", "))
        })
    }

    /// A number below 4 that `from_number` turns back into it.
    pub fn number(self) -> usize {
        fn lanes<S: Isa>(_: S) -> usize {
            if S::FUSED_MULTIPLY_ADD { S::F32_LANES.ilog2() as usize - 1 } else { 0 }
        }
        with_isa!(self, isa => lanes(isa))
    }

    /// # Safety
    /// `number` came from a set that this processor has.
    #[inline(always)]
    pub unsafe fn from_number(number: usize) -> Self {
        match number {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: promised by the caller.
            3 => Self::Avx512(unsafe { pulp::x86::V4::new_unchecked() }),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as above.
            2 => Self::Avx2(unsafe { pulp::x86::V3::new_unchecked() }),
            #[cfg(target_arch = "aarch64")]
            // SAFETY: as above.
            1 => Self::Neon(unsafe { pulp::aarch64::Neon::new_unchecked() }),
            _ => Self::Baseline(pulp::Scalar128b),
        }
    }

    pub fn name(self) -> &'static str {
        fn name<S: Isa>(_: S) -> &'static str {
            S::NAME
        }
        with_isa!(self, isa => name(isa))
    }
}
