//! What is done to a tile of integer sums in registers.

use crate::cpu::elementwise::{Tile, for_tile};
use crate::cpu::grid::Strip;
use crate::cpu::patches::TILE_ROWS;
use crate::cpu::simd::bytes::{Rounding, load_first_bytes, store_first_bytes};
use crate::cpu::simd::{Isa, Pack, Vector, prefetch_near};

const LINE_BYTES: usize = 64;

pub const MAX_STAGES: usize = 12;

#[derive(Clone, Copy)]
pub enum Source<Operand> {
    Constant(f32),
    /// f32 that are adjacent along a row, or all the same.
    Floats(Operand),
    Bytes {
        adjacent: Operand,
        is_signed: bool,
        zero: f32,
        scale: f32,
    },
}

#[derive(Clone, Copy)]
pub enum Stage<Operand> {
    Add(Source<Operand>),
    Multiply(Source<Operand>),
    Divide(f32),
    AtLeast(f32),
    AtMost(f32),
    Gelu,
    Quantize(Rounding),
}

/// The stages and the output, placed at one block.
pub struct Finish {
    pub stages: [Stage<Strip>; MAX_STAGES],
    /// Without a count, the sums stay integers.
    pub count: Option<usize>,
    pub rounding: Option<Rounding>,
    /// Without it, tiles stay where they are.
    pub out: Option<Strip>,
}

/// A tile of sums, with room for `TILE_ROWS` rows of whole vectors.
pub struct Sums {
    pub strip: Strip,
    /// The row and the column in its block where it starts.
    pub first: [usize; 2],
    pub size: [usize; 2],
    pub correction: Option<Correction>,
}

/// What the zero points take from each sum: `column_term + zero * (row_sum - zero_sum)`.
pub struct Correction {
    pub column_terms: Option<*const i32>,
    pub zeros: Option<*const i32>,
    pub row_sums: Strip,
    pub zero_sum: i32,
}

impl Finish {
    /// Asks for a tile's residual and output while its sums are computed. Tiles go down a block, unforeseen by the processor.
    #[inline(always)]
    pub fn prefetch(&self, [row, column]: [usize; 2], columns: usize) {
        let ask = |strip: Strip| {
            for line in 0..(columns * strip.column_stride as usize).div_ceil(LINE_BYTES) {
                (0..TILE_ROWS)
                    .for_each(|down| prefetch_near(strip.at::<u8>(row + down, column).wrapping_add(line * LINE_BYTES)));
            }
        };
        self.out.into_iter().for_each(ask);
        for stage in &self.stages[..self.count.unwrap_or(0)] {
            if let Stage::Add(Source::Floats(strip) | Source::Bytes { adjacent: strip, .. }) = *stage
                && strip.row_stride != 0
            {
                ask(strip);
            }
        }
    }

    /// # Safety
    /// As for `Step::run`, with the tile lying in the block that this was placed at.
    #[inline(always)]
    pub unsafe fn store<S: Isa>(&self, isa: S, sums: &Sums) {
        let (lanes, columns, mut column) = (S::F32_LANES, sums.size[1], 0);
        // SAFETY: the pieces cover the tile.
        unsafe {
            while S::TILE_VECTORS > 2 && column + 4 * lanes <= columns {
                self.piece::<S, 4>(isa, sums, column);
                column += 4 * lanes;
            }
            while column + 2 * lanes <= columns {
                self.piece::<S, 2>(isa, sums, column);
                column += 2 * lanes;
            }
            while column < columns {
                self.piece::<S, 1>(isa, sums, column);
                column += lanes;
            }
        }
    }

    #[inline(never)]
    unsafe fn piece<S: Isa, const N: usize>(&self, isa: S, sums: &Sums, column: usize) {
        isa.enter(
            #[inline(always)]
            // SAFETY: passed on.
            || unsafe { self.run_piece::<S, N>(isa, sums, column) },
        );
    }

    /// `N` vectors from `column` on; only one alone may be partial. Rows past the tile's repeat its last.
    ///
    /// It must call nothing, since a call would spill the tile.
    #[inline(always)]
    unsafe fn run_piece<S: Isa, const N: usize>(&self, isa: S, sums: &Sums, column: usize) {
        let (lanes, last) = (S::F32_LANES, sums.size[0] - 1);
        let count = if N == 1 { lanes.min(sums.size[1] - column) } else { lanes };
        macro_rules! at {
            ($strip:expr, $row:expr, $vector:expr, $type:ty) => {
                $strip.at::<$type>($row.min(last), 0).wrapping_add($vector * lanes)
            };
        }
        let (own, mut integers) = (sums.strip.from(0, column), [[isa.splat_u32s(0); N]; TILE_ROWS]);
        let (first_row, first_column) = (sums.first[0], sums.first[1] + column);
        // SAFETY: scratch has whole vectors, and of the output and the operands only `count` lanes are touched.
        unsafe {
            for_tile!(integers, |x, row, vector| *x = at!(own, row, vector, u32).cast::<S::u32s>().read_unaligned());
            if let Some(Correction { column_terms: Some(terms), .. }) = sums.correction {
                let terms = terms.add(column).cast::<S::u32s>();
                for_tile!(integers, |x, _, vector| *x = isa.sub_u32s(*x, terms.add(vector).read_unaligned()));
            }
            if let Some(Correction { zeros: Some(zeros), row_sums, zero_sum, .. }) = sums.correction {
                let zeros = zeros.add(column).cast::<S::u32s>();
                for_tile!(integers, |x, row, vector| {
                    let factor = isa.splat_u32s(at!(row_sums, row, 0, i32).read().wrapping_sub(zero_sum) as u32);
                    *x = isa.sub_u32s(*x, isa.mul_u32s(zeros.add(vector).read_unaligned(), factor))
                });
            }
            let Some(stages) = self.count else {
                for_tile!(integers, |x, row, vector| at!(own, row, vector, u32).cast::<S::u32s>().write_unaligned(*x));
                return;
            };

            let mut tile: Tile<S, TILE_ROWS, N> = [[Vector::splat(isa, 0.0); N]; TILE_ROWS];
            for_tile!(tile, |x, row, vector| *x = Vector::from_bits(isa, isa.to_floats(integers[row][vector])));
            macro_rules! combine {
                ($source:expr, $operator:tt) => {
                    match $source {
                        Source::Constant(value) => for_tile!(tile, |x, _, _| *x = *x $operator value),
                        Source::Floats(strip) => {
                            let strip = strip.from(first_row, first_column);
                            if strip.column_stride == 0 {
                                for_tile!(tile, |x, row, _| *x = *x $operator at!(strip, row, 0, f32).read_unaligned())
                            } else {
                                for_tile!(tile, |x, row, vector| {
                                    *x = *x $operator Vector::load_first(isa, at!(strip, row, vector, f32), count)
                                })
                            }
                        }
                        Source::Bytes { adjacent, is_signed, zero, scale } => {
                            let strip = adjacent.from(first_row, first_column);
                            for_tile!(tile, |x, row, vector| {
                                let bytes = load_first_bytes(isa, at!(strip, row, vector, u8), count);
                                *x = *x $operator (Vector::from_bytes(isa, bytes, is_signed, zero) * scale)
                            })
                        }
                    }
                };
            }
            for stage in self.stages.iter().take(stages) {
                match *stage {
                    Stage::Add(source) => combine!(source, +),
                    Stage::Multiply(source) => combine!(source, *),
                    Stage::Divide(divisor) => for_tile!(tile, |x, _, _| *x = *x / divisor),
                    Stage::AtLeast(bound) => for_tile!(tile, |x, _, _| *x = x.at_least(x.filled(bound))),
                    Stage::AtMost(bound) => for_tile!(tile, |x, _, _| *x = x.at_most(x.filled(bound))),
                    Stage::Quantize(rounding) => for_tile!(tile, |x, _, _| *x = rounding.centred(*x)),
                    // It needs the registers, so the tile passes through its scratch memory.
                    Stage::Gelu => {
                        for_tile!(tile, |x, row, vector| x.store(own.at(row, vector * lanes)));
                        for row in 0..sums.size[0] {
                            for vector in 0..N {
                                let place = own.at(row, vector * lanes);
                                Vector::load(isa, place).gelu().store(place);
                            }
                        }
                        for_tile!(tile, |x, row, vector| *x = Vector::load(isa, at!(own, row, vector, f32)));
                    }
                }
            }

            let target = match self.out {
                Some(out) => out.from(first_row, first_column),
                None => own,
            };
            match self.rounding {
                Some(rounding) => for_tile!(tile, |x, row, vector| {
                    store_first_bytes(isa, rounding.bytes(isa, *x), at!(target, row, vector, u8), count)
                }),
                None => for_tile!(tile, |x, row, vector| x.store_first(at!(target, row, vector, f32), count)),
            }
        }
    }
}
