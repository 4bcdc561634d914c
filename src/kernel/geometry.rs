//! Where a sliding window's taps fall.

use std::ops::Range;

/// A window over the depth, height and width axes. One with fewer axes has size 1 along the leading ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Geometry(pub [Slide; 3]);

/// A window along one axis: tap `t` of output `o` reads input `o * stride + t * dilation - pad_begin`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slide {
    pub taps: usize,
    pub stride: usize,
    pub dilation: usize,
    pub pad_begin: usize,
    /// Only an average that counts padding depends on it. The last window may reach beyond it.
    pub pad_end: usize,
}

impl Geometry {
    /// Taps in a whole window. They are numbered in row-major order.
    pub fn taps(&self) -> usize {
        self.0.iter().map(|slide| slide.taps).product()
    }
}

impl Slide {
    /// Each output reads the input of the same index.
    pub const POINTWISE: Self = Self { taps: 1, stride: 1, dilation: 1, pad_begin: 0, pad_end: 0 };

    /// The distance from the first tap to the last, both included.
    #[inline(always)]
    pub fn span(&self) -> usize {
        (self.taps - 1) * self.dilation + 1
    }

    /// The input index, which lies outside the input where the tap falls on padding.
    #[inline(always)]
    pub fn source(&self, output: usize, tap: usize) -> isize {
        (output * self.stride + tap * self.dilation) as isize - self.pad_begin as isize
    }

    /// The taps of `output` that fall inside an input of `size`.
    #[inline(always)]
    pub fn taps_inside(&self, output: usize, size: usize) -> Range<usize> {
        let first = self.source(output, 0);
        if first >= 0 && first as usize + self.span() <= size {
            return 0..self.taps;
        }
        let reaching = |index: isize| ((index - first).max(0) as usize).div_ceil(self.dilation).min(self.taps);
        reaching(0)..reaching(size as isize)
    }

    /// How many taps of `output` an average divides by.
    #[inline(always)]
    pub fn divisor(&self, output: usize, size: usize, count_padding: bool) -> usize {
        if count_padding {
            Self { pad_begin: 0, ..*self }.taps_inside(output, self.pad_begin + size + self.pad_end).len()
        } else {
            self.taps_inside(output, size).len()
        }
    }
}
