//! The micro-kernel for bytes, in each processor's instructions. None of them saturates.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;
use std::sync::LazyLock;

use crate::cpu::elementwise::for_tile;
use crate::cpu::grid::Strip;
use crate::cpu::patches::{Segment, TILE_ROWS};
use crate::cpu::simd::{Isa, prefetch};
use crate::kernel::PANEL;
use crate::kernel::quantized::WORD;
use crate::settings;

/// Up to `TILE_ROWS` rows times some panels. It reads whole vectors, and writes whole vectors of whole tiles.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub segments: &'a [Segment],
    pub rows: usize,
    pub columns: usize,
    pub right: *const u8,
    /// The bytes between the right operand's rows, and between its panels.
    pub strides: [usize; 2],
    /// The bits to flip in each word on the left and on the right.
    pub flips: [u32; 2],
    /// Weights that will be needed later, and how many bytes of them to ask for in each step of k.
    pub upcoming: (*const u8, usize),
    pub sums: Strip,
    /// Whether the sums start from what they hold.
    pub continues: bool,
}

/// The weights are always signed.
pub struct Multiplier {
    pub name: &'static str,
    pub takes_signed_x: bool,
    /// Safe if the job's pointers hold what they describe: `new` has checked for the instructions.
    pub run: unsafe fn(&Job),
}

impl Multiplier {
    /// The fastest with the vectors of `S`. `TACHY_CPU_DOT=0` rules out the instructions for dot products of bytes.
    pub fn new<S: Isa>(_: S) -> Self {
        static MAY_DOT: LazyLock<bool> =
            LazyLock::new(|| settings::variable("TACHY_CPU_DOT").is_none_or(|value| value != "0"));
        let (name, run): (_, unsafe fn(&Job)) = match (S::NAME, *MAY_DOT) {
            #[cfg(target_arch = "x86_64")]
            ("avx512", true) if is_x86_feature_detected!("avx512vnni") => ("avx512_vnni", avx512_vnni),
            #[cfg(target_arch = "x86_64")]
            ("avx512", _) => ("avx512", avx512),
            #[cfg(target_arch = "x86_64")]
            ("avx2", true) if is_x86_feature_detected!("avxvnni") => ("avx2_vnni", avx2_vnni),
            #[cfg(target_arch = "x86_64")]
            ("avx2", _) => ("avx2", avx2),
            #[cfg(target_arch = "aarch64")]
            ("neon", true) if std::arch::is_aarch64_feature_detected!("dotprod") => {
                return Self { name: "neon_dot", takes_signed_x: true, run: neon_dot };
            }
            _ => ("baseline", baseline),
        };
        Self { name, takes_signed_x: false, run }
    }
}

/// Defines a function for `Multiplier::run`, with tiles of `$vectors`, from how it splats, flips and multiplies.
macro_rules! multiplier {
    ($(#[$attribute:meta])* $name:ident, $vectors:literal, $splat:expr, $xor:expr, $dot:expr) => {
        $(#[$attribute])*
        unsafe fn $name(job: &Job) {
            let operations = ($splat, $xor, $dot);
            // SAFETY: passed on.
            unsafe {
                match job.flips {
                    [0, 0] => tiles::<_, $vectors, 0>(job, operations),
                    [_, 0] => tiles::<_, $vectors, 1>(job, operations),
                    _ => tiles::<_, $vectors, 2>(job, operations),
                }
            }
        }
    };
}

multiplier! {
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512vnni")]
    avx512_vnni, 4, |word| _mm512_set1_epi32(word), |a, b| _mm512_xor_si512(a, b), |sum, x, w| _mm512_dpbusd_epi32(sum, x, w)
}

multiplier! {
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,avxvnni")]
    avx2_vnni, 2, |word| _mm256_set1_epi32(word), |a, b| _mm256_xor_si256(a, b), |sum, x, w| _mm256_dpbusd_avx_epi32(sum, x, w)
}

// Without those instructions, the even and the odd bytes are each widened to 16 bits.
multiplier! {
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512bw")]
    avx512, 2, |word| _mm512_set1_epi32(word), |a, b| _mm512_xor_si512(a, b), |sum, x, w| {
        let even = _mm512_and_si512(x, _mm512_set1_epi16(0xff));
        let even = _mm512_madd_epi16(even, _mm512_srai_epi16::<8>(_mm512_slli_epi16::<8>(w)));
        let odd = _mm512_madd_epi16(_mm512_srli_epi16::<8>(x), _mm512_srai_epi16::<8>(w));
        _mm512_add_epi32(sum, _mm512_add_epi32(even, odd))
    }
}

multiplier! {
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    avx2, 2, |word| _mm256_set1_epi32(word), |a, b| _mm256_xor_si256(a, b), |sum, x, w| {
        let even = _mm256_and_si256(x, _mm256_set1_epi16(0xff));
        let even = _mm256_madd_epi16(even, _mm256_srai_epi16::<8>(_mm256_slli_epi16::<8>(w)));
        let odd = _mm256_madd_epi16(_mm256_srli_epi16::<8>(x), _mm256_srai_epi16::<8>(w));
        _mm256_add_epi32(sum, _mm256_add_epi32(even, odd))
    }
}

multiplier! {
    #[cfg(target_arch = "aarch64")]
    #[target_feature(enable = "neon,dotprod")]
    neon_dot, 4, |word| std::arch::aarch64::vdupq_n_s32(word), |a, b| std::arch::aarch64::veorq_s32(a, b),
    |mut sum: std::arch::aarch64::int32x4_t, x: std::arch::aarch64::int32x4_t, w: std::arch::aarch64::int32x4_t| {
        // SAFETY: it touches only these registers.
        unsafe {
            std::arch::asm!("sdot {:v}.4s, {:v}.16b, {:v}.16b", inout(vreg) sum, in(vreg) x, in(vreg) w, options(pure, nomem, nostack));
        }
        sum
    }
}

multiplier! {
    baseline, 1, |word| [word; 4], |a: [i32; 4], b: [i32; 4]| std::array::from_fn(|lane| a[lane] ^ b[lane]),
    |mut sum: [i32; 4], x: [i32; 4], w: [i32; 4]| {
        for byte in 0..WORD {
            for lane in 0..4 {
                let (x, w) = (x[lane] >> (8 * byte) & 0xff, w[lane] << (24 - 8 * byte) >> 24);
                sum[lane] = sum[lane].wrapping_add(x.wrapping_mul(w));
            }
        }
        sum
    }
}

/// The first `FLIPS` operands have their bits flipped.
#[inline(always)]
unsafe fn tiles<V: Copy, const N: usize, const FLIPS: usize>(
    job: &Job,
    operations: (impl Fn(i32) -> V + Copy, impl Fn(V, V) -> V + Copy, impl Fn(V, V, V) -> V + Copy),
) {
    let (lanes, mut column) = (size_of::<V>() / WORD, 0);
    while column < job.columns {
        let is_wide = N > 1 && job.columns - column > (N - 1) * lanes;
        // SAFETY: passed on.
        unsafe {
            match (job.rows, is_wide) {
                (1, true) => tile::<V, 1, N, FLIPS>(job, column, operations),
                (2, true) => tile::<V, 2, N, FLIPS>(job, column, operations),
                (_, true) => tile::<V, TILE_ROWS, N, FLIPS>(job, column, operations),
                (1, false) => tile::<V, 1, 1, FLIPS>(job, column, operations),
                (_, false) => tile::<V, TILE_ROWS, 1, FLIPS>(job, column, operations),
            }
        }
        column += if is_wide { N * lanes } else { lanes };
    }
}

#[inline(always)]
unsafe fn tile<V: Copy, const R: usize, const N: usize, const FLIPS: usize>(
    job: &Job,
    column: usize,
    (splat, xor, dot): (impl Fn(i32) -> V, impl Fn(V, V) -> V, impl Fn(V, V, V) -> V),
) {
    let (lanes, [row_bytes, panel_bytes]) = (size_of::<V>() / WORD, job.strides);
    let offset = |column: usize| column / PANEL * panel_bytes + column % PANEL * WORD;
    let place = |row: usize, vector: usize| job.sums.at::<V>(row, column + vector * lanes);
    let (mut sums, flips) = ([[splat(0); N]; R], [splat(job.flips[0] as i32), splat(job.flips[1] as i32)]);
    let (mut right, (mut upcoming, upcoming_step)) = (job.right.wrapping_add(offset(column)), job.upcoming);
    // SAFETY: as for `Multiplier::run`. A tile starts at a panel, or lies within one.
    unsafe {
        if job.continues {
            for_tile!(sums, |sum, row, vector| *sum = place(row, vector).read_unaligned());
        }
        for &Segment { rows, len } in job.segments {
            for k in 0..len {
                let mut weights = [splat(0); N];
                for (vector, weight) in weights.iter_mut().enumerate() {
                    let stored = right.add(offset(vector * lanes)).cast::<V>().read_unaligned();
                    *weight = if FLIPS > 1 { xor(stored, flips[1]) } else { stored };
                }
                for (row, sums) in sums.iter_mut().enumerate() {
                    let stored = splat(rows[row].add(k).cast::<i32>().read_unaligned());
                    let x = if FLIPS > 0 { xor(stored, flips[0]) } else { stored };
                    for (sum, &weight) in sums.iter_mut().zip(&weights) {
                        *sum = dot(*sum, x, weight);
                    }
                }
                prefetch(upcoming);
                (right, upcoming) = (right.wrapping_add(row_bytes), upcoming.wrapping_add(upcoming_step));
            }
        }
        for_tile!(sums, |sum, row, vector| place(row, vector).write_unaligned(*sum));
    }
}
