//! Products and convolutions of bytes, with i32 sums.
//!
//! They are blocked as those of f32 are, with a word of four bytes for each float. The micro-kernel knows no zero point:
//! that of `x` is multiplied as one more row, and those of the weights call for one more column, of ones.

pub mod convert;
mod depthwise;
mod dot;
mod finish;
mod requantize;

use self::dot::{Job, Multiplier};
use self::finish::{Correction, Sums};
use self::requantize::Requantizer;
use super::grid::{Grid, Origin, Strip};
use super::patches::{Segment, TILE_ROWS};
use super::product::blocking::{Blocking, Shape, Task, weight_block_bytes};
use super::product::operands::Panels;
use super::simd::Isa;
use super::step::{Context, Scratch, Step, pieces};
use super::{product, window};
use crate::kernel::quantized::{Coding, Form, Quantized, WORD};
use crate::kernel::{Kernel, PANEL, View};
use crate::tensor::DType;

/// The columns whose sums are computed, and then finished, together.
const TILE_COLUMNS: usize = 4 * PANEL;
const BLOCK_DEPTH: usize = 1280;
/// A byte in each field of a word.
const ONES: u32 = 0x0101_0101;

/// `None` leaves it to the reference.
pub fn step<S: Isa>(isa: S, kernel: &Kernel, body: &Quantized, threads: usize) -> Option<Box<dyn Step>> {
    let Quantized { form, x, weights, coding } = body;
    let shape = match (*form, coding) {
        (Form::Gemm, _) => Shape::gemm(x, &kernel.out),
        (Form::Conv(geometry), _) => Shape::conv(x, &kernel.out, weights.dims[0], geometry),
        (Form::Depthwise(geometry), Coding::Integer { x_zero, zeros }) if geometry.taps() <= window::MAX_TAPS => {
            return Some(Box::new(depthwise::Depthwise::new(
                isa,
                kernel,
                body,
                geometry,
                Zeros::new(x_zero, zeros, false),
            )));
        }
        (Form::Depthwise(_), _) => return None,
    };
    let (x_zero, zeros) = match coding {
        Coding::Blocks(blocks) => return Some(product::packed(isa, kernel, &shape, weights, Some(blocks), threads)),
        Coding::Integer { x_zero, zeros } => (x_zero, zeros),
    };
    // Few rows leave only the columns to be shared out.
    let shared = if shape.m > 4 * TILE_ROWS { shape.n } else { shape.n / (4 * threads) };
    // In a block that is wider than one tile, finding the rows costs less for each column.
    let columns = (weight_block_bytes() / (4 * shape.k.max(1))).min(shared).clamp(TILE_COLUMNS, 4 * TILE_COLUMNS);
    let multiplier = Multiplier::new(isa);
    Some(Box::new(Integer {
        isa,
        blocking: Blocking::new(&shape, columns.next_multiple_of(TILE_COLUMNS), BLOCK_DEPTH, threads),
        words: shape.k,
        weights: Panels::new(weights, 1),
        zeros: Zeros::new(x_zero, zeros, multiplier.takes_signed_x),
        multiplier,
        requantizer: Requantizer::new(kernel, shape.m),
    }))
}

/// The zero points, for arithmetic in which the weights are signed.
///
/// Flipping the top bit of a byte and of its zero point changes their type, and keeps their difference.
struct Zeros {
    x: Origin,
    weights: Grid,
    is_x_signed: bool,
    /// The bits to flip in a word of `x` and in one of weights.
    flips: [u32; 2],
}

impl Zeros {
    fn new(x_zero: &View, zeros: &View, is_x_signed: bool) -> Self {
        let flips = [(x_zero.dtype == DType::I8) != is_x_signed, zeros.dtype == DType::U8];
        Self {
            x: Origin::new(x_zero),
            weights: Grid::new(zeros),
            is_x_signed,
            flips: flips.map(|flips| u32::from(flips) * 0x80 * ONES),
        }
    }

    /// Fills `padding` with the zero point of `x` as it is stored, and `zeros` with those of the weights from `column` on.
    /// Gives the former's value.
    ///
    /// # Safety
    /// As for `Step::run`, and those columns exist.
    unsafe fn read(&self, context: &Context, padding: &mut [u32], column: usize, zeros: &mut [i32]) -> i32 {
        let strip = self.weights.strip(context, 0, column);
        // SAFETY: promised by the caller.
        let stored = unsafe {
            for (index, zero) in zeros.iter_mut().enumerate() {
                *zero = ((strip.at::<u8>(0, index).read() ^ self.flips[1] as u8) as i8).into();
            }
            self.x.at(context, 0).read()
        };
        padding.fill(u32::from(stored) * ONES);
        let flipped = stored ^ self.flips[0] as u8;
        if self.is_x_signed { (flipped as i8).into() } else { flipped.into() }
    }
}

struct Integer<S> {
    isa: S,
    blocking: Blocking,
    words: usize,
    weights: Panels,
    zeros: Zeros,
    multiplier: Multiplier,
    requantizer: Requantizer,
}

impl<S: Isa> Integer<S> {
    /// The words of scratch for the sums, the row and the column of zero points, the weights' zero points and padding.
    fn scratch_words(&self) -> [usize; 5] {
        let Blocking { rows, columns, depth, .. } = self.blocking;
        [rows.size * columns.size, columns.size, rows.size * PANEL, columns.size, depth.size]
    }

    #[inline(always)]
    unsafe fn run_task(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let (blocking, Task { matrix, rows, columns, block }) = (&self.blocking, self.blocking.locate(task));
        let [sums, column_terms, row_sums, zeros, padding] =
            self.scratch_words().map(|words| scratch.take::<i32>(words));
        let mut left = blocking.take_left(&mut scratch);
        left.padding = Some(padding.cast());
        let (pitch, steps, ones) = (blocking.columns.size, blocking.depth.count(), [ONES; PANEL]);
        let (whole, row_sums) = (Strip::dense(sums, 4, pitch), Strip::dense(row_sums, 4, PANEL));
        // Sums that are needed no longer all pass through the same few lines of the cache.
        let is_kept = steps > 1 || !self.requantizer.is_direct();
        let finish = self.requantizer.place(context, &block);
        let jobs = rows.len().div_ceil(TILE_ROWS) * columns.len().div_ceil(TILE_COLUMNS);

        // SAFETY: the scratch was sized for the largest block, in whole tiles of rows and whole panels.
        unsafe {
            let zeros = std::slice::from_raw_parts_mut(zeros, columns.len());
            let filled = std::slice::from_raw_parts_mut(padding.cast(), blocking.depth.size);
            let x_zero = self.zeros.read(context, filled, block.columns.start, zeros);
            let is_asymmetric = zeros.iter().any(|&zero| zero != 0);
            for step in 0..steps {
                let k = blocking.depth.piece(step);
                blocking.left.list(self.isa, context, matrix, &rows, &k, &left);
                let (upcoming, mut turn) = (blocking.upcoming(context, &self.weights, task, step, jobs), 0);
                let zero_row = [Segment { rows: [padding.cast_const().cast(); TILE_ROWS], len: k.len() }];
                for tile_columns in pieces(0..columns.len(), TILE_COLUMNS) {
                    let column = tile_columns.start;
                    let first = Job {
                        segments: &zero_row,
                        rows: 1,
                        columns: tile_columns.len(),
                        right: self.weights.at(context, matrix, k.start, columns.start + column),
                        strides: [WORD * PANEL, self.weights.panel_bytes],
                        flips: self.zeros.flips,
                        upcoming: (padding.cast_const().cast(), 0),
                        sums: Strip::dense(column_terms.add(column), 4, 0),
                        continues: step > 0,
                    };
                    if x_zero != 0 {
                        (self.multiplier.run)(&first);
                    }
                    for (index, tile_rows) in pieces(0..rows.len(), TILE_ROWS).enumerate() {
                        let sums = if is_kept { whole.from(tile_rows.start, column) } else { whole };
                        let (segments, row_sums) = (left.segments_of(index), row_sums.from(tile_rows.start, 0));
                        let job = Job { segments, rows: tile_rows.len(), upcoming: upcoming.turn(turn), sums, ..first };
                        finish.prefetch([tile_rows.start, column], job.columns);
                        (self.multiplier.run)(&job);
                        turn += 1;
                        if is_asymmetric && column == 0 {
                            let (right, flips) = (ones.as_ptr().cast(), [job.flips[0], 0]);
                            (self.multiplier.run)(&Job {
                                columns: 1,
                                right,
                                strides: [0; 2],
                                flips,
                                sums: row_sums,
                                ..job
                            });
                        }
                        if step + 1 == steps {
                            let correction = Correction {
                                column_terms: (x_zero != 0).then_some(column_terms.add(column).cast_const()),
                                zeros: is_asymmetric.then_some(zeros.as_ptr().add(column)),
                                row_sums,
                                zero_sum: x_zero.wrapping_mul((WORD * self.words) as i32),
                            };
                            let first = [tile_rows.start, column];
                            let sums = Sums {
                                strip: sums,
                                first,
                                size: [job.rows, job.columns],
                                correction: Some(correction),
                            };
                            finish.store(self.isa, &sums);
                        }
                    }
                }
            }
            self.requantizer.complete(self.isa, context, &block, whole, scratch);
        }
    }
}

impl<S: Isa> Step for Integer<S> {
    fn strategy(&self) -> String {
        format!("{}_i8_{}", self.blocking.name(), self.multiplier.name)
    }

    fn tasks(&self) -> usize {
        self.blocking.tasks()
    }

    fn scratch_bytes(&self) -> usize {
        Scratch::total_bytes::<i32>(&self.scratch_words())
            + self.blocking.left_bytes()
            + self.requantizer.scratch_bytes()
    }

    unsafe fn run(&self, task: usize, context: &Context, scratch: Scratch) {
        self.isa.enter(
            #[inline(always)]
            // SAFETY: passed on.
            || unsafe { self.run_task(task, context, scratch) },
        );
    }
}
