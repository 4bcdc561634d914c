//! Finds the input pixels under a sliding window, so that kernels read them in place and need no im2col buffer.

use std::ops::Range;

use super::grid::Origin;
use super::step::Context;
use crate::kernel::{Geometry, View};

/// Rows in a tile of a product, and pixels in a tile of a window.
pub const TILE_ROWS: usize = 6;

/// `len` consecutive floats, or words of bytes, for each row of a tile.
#[derive(Clone, Copy)]
pub struct Segment {
    pub rows: [*const f32; TILE_ROWS],
    pub len: usize,
}

pub struct Patches {
    origin: Origin,
    /// The input's depth, height and width.
    input: [usize; 3],
    /// The output's batch, depth, height and width.
    output: [usize; 4],
    /// The input's strides along those, in floats.
    strides: [isize; 4],
    geometry: Geometry,
    /// The floats read at each tap.
    channels: usize,
    /// Whether the taps along the width may form one segment.
    joins_taps: bool,
    /// What taps outside the input read.
    padding: Vec<f32>,
    patch_len: usize,
    /// The output's columns whose windows meet no padding at their sides.
    clear: Range<usize>,
    /// The offset and length of each segment of a whole patch that touches no padding, unless they are many.
    interior: Vec<(isize, usize)>,
}

/// The output coordinates of one pixel after another.
#[derive(Clone)]
pub struct Cursor {
    at: [usize; 4],
    /// What taps outside the input read. It may be replaced by any memory that is as long as the longest segment.
    pub padding: *const f32,
}

impl Patches {
    /// With `joins_taps`, segments span several taps where they can. None is longer than `longest`.
    pub fn new(
        x: &View,
        out: &View,
        geometry: Geometry,
        channels: usize,
        joins_taps: bool,
        padding: f32,
        longest: usize,
    ) -> Self {
        let adjacent = geometry.0[2].dilation == 1 && x.strides[3] == channels as isize;
        let [depth, height, width] = geometry.0;
        let together = if joins_taps && adjacent { width.taps } else { 1 };
        let offset = |tap: usize| {
            let steps = [
                tap / (height.taps * width.taps) * depth.dilation,
                tap / width.taps % height.taps * height.dilation,
                tap % width.taps * width.dilation,
            ];
            (0..3).fold(0isize, |sum, axis| sum.wrapping_add((steps[axis] as isize).wrapping_mul(x.strides[axis + 1])))
        };
        let listed = if geometry.taps() <= 1024 && channels > 0 { geometry.taps() } else { 0 };
        let past_clear = (width.pad_begin + x.dims[3] + width.stride).saturating_sub(width.span()) / width.stride;
        Self {
            clear: width.pad_begin.div_ceil(width.stride)..past_clear.min(out.dims[3]),
            patch_len: geometry.taps() * channels,
            interior: (0..listed).step_by(together).map(|tap| (offset(tap), together * channels)).collect(),
            origin: Origin::new(x),
            input: [x.dims[1], x.dims[2], x.dims[3]],
            output: [out.dims[0], out.dims[1], out.dims[2], out.dims[3]],
            strides: [x.strides[0], x.strides[1], x.strides[2], x.strides[3]],
            geometry,
            channels,
            joins_taps: joins_taps && adjacent,
            padding: vec![padding; longest],
        }
    }

    pub fn cursor(&self, pixel: usize) -> Cursor {
        let [_, depth, height, width] = self.output;
        Cursor {
            at: [
                pixel / (depth * height * width),
                pixel / (height * width) % depth,
                pixel / width % height,
                pixel % width,
            ],
            padding: self.padding.as_ptr(),
        }
    }

    #[inline(always)]
    pub fn advance(&self, cursor: &mut Cursor) {
        for axis in (0..4).rev() {
            cursor.at[axis] += 1;
            if cursor.at[axis] < self.output[axis] {
                return;
            }
            cursor.at[axis] = 0;
        }
    }

    /// How many whole tiles after the cursor's have its segments, each moved on by the floats that this also gives.
    #[inline(always)]
    pub fn repeats(&self, cursor: &Cursor) -> (usize, isize) {
        let clear = if self.clear.contains(&cursor.at[3]) { self.clear.end - cursor.at[3] } else { 0 };
        (
            (clear / TILE_ROWS).saturating_sub(1),
            ((TILE_ROWS * self.geometry.0[2].stride) as isize).wrapping_mul(self.strides[3]),
        )
    }

    /// Moves the cursor past tiles that repeat another.
    #[inline(always)]
    pub fn skip(&self, cursor: &mut Cursor, tiles: usize) {
        if tiles > 0 {
            cursor.at[3] += tiles * TILE_ROWS - 1;
            self.advance(cursor);
        }
    }

    /// How many taps an average at the cursor divides by.
    pub fn divisor(&self, cursor: &Cursor, count_padding: bool) -> usize {
        (0..3).map(|axis| self.geometry.0[axis].divisor(cursor.at[axis + 1], self.input[axis], count_padding)).product()
    }

    /// Where position `index` of a patch is: the depth, height and width taps, and the channel.
    pub fn locate(&self, index: usize) -> [usize; 4] {
        let ([_, height, width], channels) = (self.geometry.0.map(|slide| slide.taps), self.channels.max(1));
        let tap = index / channels;
        [tap / (height * width), tap / width % height, tap % width, index % channels]
    }

    /// Lists `len` positions from `start` on, for the next `rows` pixels, and moves the cursor past those.
    ///
    /// Patches begin at `first_channel`. Rows past `rows` repeat the last. Gives the part of `table` that it wrote.
    ///
    /// # Safety
    /// `table` has room for a segment for each tap that the positions touch.
    #[inline(always)]
    pub unsafe fn list(
        &self,
        context: &Context,
        cursor: &mut Cursor,
        rows: usize,
        first_channel: usize,
        (start, mut len): ([usize; 4], usize),
        table: *mut Segment,
    ) -> Range<*mut Segment> {
        let slides = &self.geometry.0;
        let base = self.origin.at(context, 0).cast::<f32>().cast_const().wrapping_add(first_channel);
        // Each pixel's first tap: its address, which may be outside the input, and its coordinates.
        let (mut corners, mut firsts) = ([base; TILE_ROWS], [[0isize; TILE_ROWS]; 3]);
        let mut inside = [true; 3];
        let in_one_row = cursor.at[3] + rows <= self.output[3];
        for row in 0..if in_one_row { 1 } else { TILE_ROWS } {
            let mut offset = cursor.at[0] as isize * self.strides[0];
            for axis in 0..3 {
                let first = slides[axis].source(cursor.at[axis + 1], 0);
                inside[axis] &= first >= 0 && first as usize + slides[axis].span() <= self.input[axis];
                offset = offset.wrapping_add(first.wrapping_mul(self.strides[axis + 1]));
                firsts[axis][row] = first;
            }
            corners[row] = base.wrapping_offset(offset);
            if row + 1 < rows && !in_one_row {
                self.advance(cursor);
            }
        }
        if in_one_row {
            for row in 1..TILE_ROWS {
                let moved = (row.min(rows - 1) * slides[2].stride) as isize;
                corners[row] = corners[0].wrapping_offset(moved.wrapping_mul(self.strides[3]));
                (firsts[0][row], firsts[1][row], firsts[2][row]) = (firsts[0][0], firsts[1][0], firsts[2][0] + moved);
            }
            inside[2] &= firsts[2][TILE_ROWS - 1] + slides[2].span() as isize <= self.input[2] as isize;
            cursor.at[3] += rows - 1;
        }
        self.advance(cursor);

        if inside == [true; 3] && len == self.patch_len && !self.interior.is_empty() {
            for (index, &(offset, len)) in self.interior.iter().enumerate() {
                // SAFETY: promised by the caller.
                unsafe {
                    table.add(index).write(Segment { rows: corners.map(|corner| corner.wrapping_offset(offset)), len })
                };
            }
            return table..table.wrapping_add(self.interior.len());
        }
        let joined = self.joins_taps && inside[2];
        let ([mut depth, mut height, mut width, mut channel], mut next) = (start, table);
        while len > 0 {
            let taps = if joined { slides[2].taps - width } else { 1 };
            let steps = [depth * slides[0].dilation, height * slides[1].dilation, width * slides[2].dilation];
            let offset = (0..3).fold(channel as isize, |sum, axis| {
                sum.wrapping_add((steps[axis] as isize).wrapping_mul(self.strides[axis + 1]))
            });
            let mut segment = Segment { rows: corners, len: len.min(taps * self.channels - channel) };
            segment.rows.iter_mut().for_each(|row| *row = row.wrapping_offset(offset));
            for axis in (0..3).filter(|&axis| !inside[axis]) {
                for (pointer, first) in segment.rows.iter_mut().zip(firsts[axis]) {
                    let is_input = ((first + steps[axis] as isize) as usize) < self.input[axis];
                    *pointer = if is_input { *pointer } else { cursor.padding };
                }
            }
            // SAFETY: promised by the caller.
            unsafe { next.write(segment) };
            (next, len, channel, width) = (next.wrapping_add(1), len - segment.len, 0, width + taps);
            if width == slides[2].taps {
                (width, height) = (0, height + 1);
                if height == slides[1].taps {
                    (height, depth) = (0, depth + 1);
                }
            }
        }
        table..next
    }
}
