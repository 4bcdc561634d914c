//! The micro-kernel of a BLAS product: a few rows by a few vectors, with operands at any row stride.
//!
//! A complex row counts as two, its real and its imaginary parts, which are put together at the end. So complex
//! products run the same loop at the same speed.

use super::small;
use super::update::Coefficient;
use crate::cpu::elementwise::for_tile;
use crate::cpu::patches::TILE_ROWS;
use crate::cpu::simd::{Isa, Pack, Real, prefetch};

/// A batch of matrices. Strides are in reals.
#[derive(Clone, Copy)]
pub struct Matrices<T> {
    pub start: *mut T,
    pub row: isize,
    pub column: isize,
    pub member: isize,
}

impl<T> Matrices<T> {
    #[inline(always)]
    pub fn at(&self, row: usize) -> *mut T {
        self.start.wrapping_offset(row as isize * self.row)
    }
}

/// `out = alpha left right + beta c`. All but `left` have adjacent columns.
#[derive(Clone, Copy)]
pub struct Job<T> {
    pub left: Matrices<T>,
    pub right: Matrices<T>,
    /// The reals from one strip of the right operand to the next, if it is packed.
    pub strip_stride: Option<usize>,
    pub c: Matrices<T>,
    pub out: Matrices<T>,
    pub members: usize,
    /// In reals, like the columns.
    pub rows: usize,
    pub columns: usize,
    pub k: usize,
    pub alpha: Coefficient<T>,
    pub beta: Coefficient<T>,
    pub is_complex: bool,
    /// Whether the left and the right operand are conjugated.
    pub conjugates: [bool; 2],
}

/// Tiles of one size: `down` of `height` rows from `row` on, by `across` of `width` columns from strip `strip` on.
#[derive(Clone, Copy)]
struct Tiles {
    row: usize,
    height: usize,
    down: usize,
    strip: usize,
    width: usize,
    across: usize,
}

/// The reals in a row of a whole tile.
#[inline(always)]
pub fn strip_width<S: Isa, T: Real>() -> usize {
    S::TILE_VECTORS * T::Wide::<S>::LANES
}

/// # Safety
/// The job's pointers hold what they describe.
#[inline(never)]
pub unsafe fn run<S: Isa, T: Real>(isa: S, job: &Job<T>) {
    let (lanes, width) = (T::Wide::<S>::LANES, strip_width::<S, T>());
    // SAFETY: passed on.
    if const { S::HAS_SPECIAL_CASES } && unsafe { small::run(isa, job) } {
        return;
    }
    let (whole, rest) = (job.columns / width, job.columns % width);
    let tiles = |strip, width, across| Tiles { row: 0, height: 0, down: 0, strip, width, across };
    // SAFETY: passed on.
    unsafe {
        if whole > 0 {
            match const { S::TILE_VECTORS } {
                4 => run_rows::<T::Wide<S>, 4, false>(isa, job, tiles(0, width, whole)),
                _ => run_rows::<T::Wide<S>, 2, false>(isa, job, tiles(0, width, whole)),
            }
        }
        match rest.div_ceil(lanes) {
            0 => {}
            1 => run_rows::<T::Wide<S>, 1, true>(isa, job, tiles(whole, rest, 1)),
            3 if const { S::TILE_VECTORS > 2 } => run_rows::<T::Wide<S>, 3, true>(isa, job, tiles(whole, rest, 1)),
            4 if const { S::TILE_VECTORS > 2 } => run_rows::<T::Wide<S>, 4, true>(isa, job, tiles(whole, rest, 1)),
            _ => run_rows::<T::Wide<S>, 2, true>(isa, job, tiles(whole, rest, 1)),
        }
    }
}

const fn has_tall_tiles<S: Isa>(vectors: usize) -> bool {
    S::HAS_SPECIAL_CASES && 2 * vectors <= S::TILE_VECTORS
}

/// Covers the rows with tiles of which none is too low to be fast.
#[inline(always)]
unsafe fn run_rows<P: Pack, const N: usize, const PARTIAL: bool>(isa: P::Isa, job: &Job<P::Real>, mut tiles: Tiles) {
    let tallest = if const { has_tall_tiles::<P::Isa>(N) } { TILE_ROWS + 2 } else { TILE_ROWS };
    while tiles.row < job.rows {
        let rest = job.rows - tiles.row;
        (tiles.height, tiles.down) =
            match if rest.is_multiple_of(tallest) { rest } else { rest.saturating_sub(3) } / tallest {
                0 if rest < tallest => (rest, 1),
                0 => (tallest - 2, 1),
                down => (tallest, down),
            };
        if const { !P::Isa::HAS_SPECIAL_CASES } && tiles.height < tallest - 1 {
            tiles.height = tiles.height.min(2);
        }
        // SAFETY: passed on.
        unsafe {
            match tiles.height {
                1 | 2 => run_tiles::<P, 2, N, PARTIAL>(isa, job, &tiles),
                3 | 4 if const { P::Isa::HAS_SPECIAL_CASES } => run_tiles::<P, 4, N, PARTIAL>(isa, job, &tiles),
                7 | 8 if const { has_tall_tiles::<P::Isa>(N) } => run_tiles::<P, 8, N, PARTIAL>(isa, job, &tiles),
                _ => run_tiles::<P, TILE_ROWS, N, PARTIAL>(isa, job, &tiles),
            }
        }
        tiles.row += tiles.height * tiles.down;
    }
}

/// The last row repeats if there is one fewer than `R`. With `PARTIAL`, the last vector may not be full.
///
/// A tile's rows of the left operand stay in the L1 cache while the strips pass, and those of the next are prefetched.
#[inline(always)]
unsafe fn run_tiles<P: Pack, const R: usize, const N: usize, const PARTIAL: bool>(
    isa: P::Isa,
    job: &Job<P::Real>,
    tiles: &Tiles,
) {
    isa.enter(
        #[inline(always)]
        // SAFETY: as for `run`.
        move || unsafe {
            let (shift, width) = (usize::from(job.is_complex), strip_width::<P::Isa, P::Real>());
            let last = tiles.width - (N - 1) * P::LANES;
            let mut offsets = [0; R];
            for (row, offset) in offsets.iter_mut().enumerate() {
                let row = if row + 1 < R { row } else { tiles.height - 1 };
                *offset = (row >> shift) as isize * job.left.row + (row & shift) as isize;
            }
            // The innermost repetition goes through the batch if there is one, and else across the strips.
            let (strip_stride, in_batch) = (job.strip_stride.unwrap_or(width), job.members > 1);
            let (strips, repeats, advances) = match in_batch {
                true => (tiles.across, job.members, [job.left.member, job.right.member, job.c.member, job.out.member]),
                false => (1, tiles.across, [0, strip_stride as isize, width as isize, width as isize]),
            };
            let finish = Finish::new(job, tiles.height, last);
            let (k, left_step, right_step, is_complex) = (job.k, job.left.column, job.right.row, job.is_complex);
            for down in 0..tiles.down {
                let row = (tiles.row + down * R) >> shift;
                for strip in tiles.strip..tiles.strip + strips {
                    let mut starts = [
                        job.left.at(row),
                        job.right.start.wrapping_add(strip * strip_stride),
                        job.c.at(row).wrapping_add(strip * width),
                        job.out.at(row).wrapping_add(strip * width),
                    ];
                    for repeat in 0..repeats {
                        let [mut left, mut right, c, out] = starts;
                        for (start, advance) in starts.iter_mut().zip(advances) {
                            *start = start.wrapping_offset(advance);
                        }
                        let upcoming = ((R + repeat % R) >> shift) as isize * job.left.row;
                        let mut sums = [[P::splat(isa, P::Real::from_f64(0.0)); N]; R];
                        if !PARTIAL && k > 64 {
                            for_tile!(sums, |_sum, row, vector| {
                                prefetch(
                                    out.wrapping_offset((row >> shift) as isize * job.out.row)
                                        .wrapping_add(vector * P::LANES)
                                        .cast(),
                                )
                            });
                        }
                        for _ in 0..k {
                            sums = multiply_add::<P, R, N, PARTIAL>(isa, sums, (left, &offsets), right, last);
                            if !PARTIAL {
                                prefetch(left.wrapping_offset(upcoming).cast());
                            }
                            (left, right) = (left.wrapping_offset(left_step), right.wrapping_offset(right_step));
                        }
                        match is_complex {
                            false => store::<P, R, N, PARTIAL, false>(isa, finish, sums, [c, out]),
                            true => store::<P, R, N, PARTIAL, true>(
                                isa,
                                finish,
                                join_parts(isa, sums, job.conjugates),
                                [c, out],
                            ),
                        }
                    }
                }
            }
        },
    );
}

/// What storing a tile needs of its job.
#[derive(Clone, Copy)]
pub struct Finish<T> {
    alpha: Coefficient<T>,
    beta: Coefficient<T>,
    /// Between the rows of `c`, and of `out`.
    strides: [isize; 2],
    height: usize,
    /// Lanes in the last vector.
    last: usize,
}

impl<T: Real> Finish<T> {
    #[inline(always)]
    pub fn new(job: &Job<T>, height: usize, last: usize) -> Self {
        Self { alpha: job.alpha, beta: job.beta, strides: [job.c.row, job.out.row], height, last }
    }
}

/// One step of k. The left operand is an address and the offset of each row from there.
#[inline(always)]
pub unsafe fn multiply_add<P: Pack, const R: usize, const N: usize, const PARTIAL: bool>(
    isa: P::Isa,
    mut sums: [[P; N]; R],
    (left, offsets): (*mut P::Real, &[isize; R]),
    right: *const P::Real,
    last: usize,
) -> [[P; N]; R] {
    let mut values = sums[0];
    // SAFETY: promised by the caller.
    unsafe {
        for (vector, value) in values.iter_mut().enumerate() {
            *value = load::<P, N, PARTIAL>(isa, right, vector, last);
        }
        for_tile!(sums, |sum, row, vector| {
            *sum = P::splat(isa, left.offset(offsets[row]).read_unaligned()).mul_add(values[vector], *sum)
        });
    }
    sums
}

#[inline(always)]
unsafe fn load<P: Pack, const N: usize, const PARTIAL: bool>(
    isa: P::Isa,
    row: *const P::Real,
    vector: usize,
    last: usize,
) -> P {
    // SAFETY: promised by the caller.
    unsafe {
        let source = row.add(vector * P::LANES);
        if PARTIAL && vector + 1 == N { P::load_masked(isa, source, last) } else { P::load(isa, source) }
    }
}

/// Leaves each complex row in the first of its two.
#[inline(always)]
pub fn join_parts<P: Pack, const R: usize, const N: usize>(
    isa: P::Isa,
    mut sums: [[P; N]; R],
    [left, right]: [bool; 2],
) -> [[P; N]; R] {
    let sign = |negative: bool| P::Real::from_f64(if negative { -1.0 } else { 1.0 });
    let (straight, crossed) = (P::pairs(isa, sign(false), sign(right)), P::pairs(isa, sign(left == right), sign(left)));
    for [re, im] in sums.as_chunks_mut().0 {
        for (re, im) in re.iter_mut().zip(im) {
            *re = im.swap_pairs().mul_add(crossed, *re * straight);
        }
    }
    sums
}

#[inline(always)]
pub unsafe fn store<P: Pack, const R: usize, const N: usize, const PARTIAL: bool, const COMPLEX: bool>(
    isa: P::Isa,
    Finish { alpha, beta, strides, height, last }: Finish<P::Real>,
    mut sums: [[P; N]; R],
    [c, out]: [*mut P::Real; 2],
) {
    let alpha = alpha.spread::<P, COMPLEX>(isa);
    macro_rules! for_stored {
        (|$sum:ident, $row:pat_param, $vector:pat_param| $code:expr) => {
            for_tile!(sums, |$sum, row, $vector| if (!COMPLEX || row % 2 == 0) && (row + 1 < R || height == R) {
                let $row = (row >> usize::from(COMPLEX)) as isize;
                $code
            })
        };
    }
    // SAFETY: promised by the caller.
    unsafe {
        if beta.is(0.0) {
            for_stored!(|sum, _, _| *sum = alpha.times::<COMPLEX>(*sum));
        } else {
            let beta = beta.spread::<P, COMPLEX>(isa);
            for_stored!(|sum, row, vector| {
                let old = load::<P, N, PARTIAL>(isa, c.offset(row * strides[0]), vector, last);
                *sum = alpha.times_plus::<COMPLEX>(*sum, beta.times::<COMPLEX>(old))
            });
        }
        for_stored!(|sum, row, vector| {
            let target = out.offset(row * strides[1]).add(vector * P::LANES);
            if PARTIAL && vector + 1 == N { sum.store_masked(target, last) } else { sum.store(target) }
        });
    }
}
