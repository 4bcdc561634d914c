//! One source of a convolution, read a tile at a time.

use std::ops::Range;

use super::multiply::{Channels, pitch};
use super::transform::to_points;
use crate::cpu::grid::Origin;
use crate::cpu::simd::{Isa, Pack, Vector};
use crate::cpu::step::Context;
use crate::kernel::winograd::{POINTS, Source, TILE};

pub struct Input {
    pub source: Source,
    pub channels: Vec<Channels>,
    origin: Origin,
    pads: [usize; 2],
}

impl Input {
    pub fn new(source: &Source, pads: [usize; 2], channels: Vec<Channels>) -> Self {
        Self { origin: Origin::new(&source.x), source: source.clone(), pads, channels }
    }

    /// The first channel of a pixel, which may lie outside.
    #[inline(always)]
    fn address(&self, context: &Context, image: usize, [row, column]: [isize; 2]) -> *const f32 {
        let strides = &self.source.x.strides;
        self.origin.at(context, 4 * (image as isize * strides[0] + row * strides[2] + column * strides[3])).cast()
    }

    /// The pixel that an output's coordinates plus a tap's reach, unless it is padding.
    pub fn pixel(&self, context: &Context, image: usize, reach: [usize; 2]) -> Option<*const f32> {
        Some(self.address(context, image, self.source.pixel(reach, self.pads)?.map(|index| index as isize)))
    }

    /// The pixels along a side of a tile.
    #[inline(always)]
    fn span(is_doubled: bool) -> isize {
        Source::padded_index(is_doubled, POINTS - 1) as isize + 1
    }

    /// The first pixel of the tile at a row and column.
    #[inline(always)]
    fn corner(&self, is_doubled: bool, tile: [usize; 2]) -> [isize; 2] {
        [0, 1].map(|axis| Source::padded_index(is_doubled, tile[axis] * TILE) as isize - self.pads[axis] as isize)
    }

    /// The memory of each row of pixels that `transform` would read.
    pub fn rows(
        &self,
        context: &Context,
        [image, row, column]: [usize; 3],
        count: usize,
    ) -> impl Iterator<Item = Range<*const u8>> {
        let (is_doubled, span) = (self.source.is_doubled, Self::span(self.source.is_doubled));
        let ([top, left], [_, last]) =
            (self.corner(is_doubled, [row, column]), self.corner(is_doubled, [row, column + count - 1]));
        let at = move |row, column| self.address(context, image, [row, column]).cast();
        (top.max(0)..(top + span).min(self.source.x.dims[2] as isize))
            .map(move |row| at(row, left)..at(row, last + span))
    }

    /// Transforms `count` tiles, from `[image, row, column]` on along the row, into consecutive places from `points` on.
    ///
    /// # Safety
    /// The buffers hold the source, and `points` has room at each of the channels' offsets.
    #[inline(always)]
    pub unsafe fn transform<S: Isa>(
        &self,
        isa: S,
        context: &Context,
        first: [usize; 3],
        count: usize,
        points: *mut f32,
    ) {
        // SAFETY: passed on.
        unsafe {
            match self.source.is_doubled {
                true => self.transform_as::<S, true>(isa, context, first, count, points),
                false => self.transform_as::<S, false>(isa, context, first, count, points),
            }
        }
    }

    #[inline(never)]
    unsafe fn transform_as<S: Isa, const DOUBLED: bool>(
        &self,
        isa: S,
        context: &Context,
        [image, tile_row, first_column]: [usize; 3],
        count: usize,
        points: *mut f32,
    ) {
        let x = &self.source.x;
        let (size, down, across) = ([x.dims[2] as isize, x.dims[3] as isize], x.strides[2], x.strides[3]);
        let span = Self::span(DOUBLED);
        isa.enter(
            #[inline(always)]
            // SAFETY: as for `transform`; only pixels inside the source are read.
            || unsafe {
                for tile in 0..count {
                    let [top, left] = self.corner(DOUBLED, [tile_row, first_column + tile]);
                    let is_inside = top >= 0 && left >= 0 && top + span <= size[0] && left + span <= size[1];
                    let mut corner = self.address(context, image, [top, left]);
                    for &Channels { len, offset, .. } in &self.channels {
                        macro_rules! to_points {
                            (|$row:ident, $column:ident, $pixel:ident| $load:expr) => {
                                to_points::<S, DOUBLED>(
                                    isa,
                                    #[inline(always)]
                                    |row, column| {
                                        let ($row, $column) = (row as isize, column as isize);
                                        let $pixel = corner.wrapping_offset($row * down + $column * across);
                                        $load
                                    },
                                    points.add(offset + tile * pitch::<S>()),
                                )
                            };
                        }
                        match is_inside {
                            true if len == S::F32_LANES => to_points!(|row, column, pixel| Vector::load(isa, pixel)),
                            true if const { S::HAS_SPECIAL_CASES } => {
                                to_points!(|row, column, pixel| Vector::load_masked(isa, pixel, len))
                            }
                            _ => to_points!(|row, column, pixel| {
                                match (0..size[0]).contains(&(top + row)) && (0..size[1]).contains(&(left + column)) {
                                    true => Vector::load_masked(isa, pixel, len),
                                    false => Vector::splat(isa, 0.0),
                                }
                            }),
                        }
                        corner = corner.wrapping_add(len);
                    }
                }
            },
        );
    }
}
