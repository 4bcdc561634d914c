//! Heat maps of where in a tensor the error sits.

use std::io::Cursor;
use std::ops::Range;

use anyhow::Result;
use image::{ImageFormat, Rgb, RgbImage};
use tachy::Tensor;
use tachy::trace::{Difference, Tolerance};

/// The most cells along a side. A cell shows the largest error of the elements that it covers.
const CELLS: usize = 96;
/// One for each decade of error: from a thousandth of the tolerance or less, to a thousand times it or more.
pub const COLOURS: [[u8; 3]; 8] = [
    [226, 236, 245],
    [190, 214, 235],
    [140, 183, 219],
    [82, 141, 194],
    [253, 196, 92],
    [244, 133, 56],
    [215, 48, 39],
    [128, 0, 38],
];
pub const EQUAL: [u8; 3] = [255, 255, 255];

/// The tensor as a picture: some axes run down, the next ones across, and those before them are laid over each other.
pub struct HeatMap {
    down: Range<usize>,
    across: Range<usize>,
    /// In elements, down and across.
    sizes: [usize; 2],
    /// Relative errors; negative where all are equal.
    cells: Vec<f64>,
}

/// One map of the last two axes. With more, such as channels, another of those against the last two.
pub fn maps([a, b]: &[Tensor; 2]) -> Result<Vec<HeatMap>> {
    let dims = a.dims();
    let long: Vec<_> = (0..dims.len()).filter(|&axis| dims[axis] > 1).collect();
    let mut maps = match long[..] {
        [] => vec![HeatMap::new(dims, 0..0, 0..0)],
        [axis] => vec![HeatMap::new(dims, axis..axis, axis..axis + 1)],
        [.., down, across] => vec![HeatMap::new(dims, down..down + 1, across..across + 1)],
    };
    if let [first, .., down, across] = long[..] {
        maps.push(HeatMap::new(dims, first..down, down..across + 1));
    }
    let any = Tolerance { absolute: 0.0, relative: 0.0 };
    Difference::visiting(a, b, any, |index, error| maps.iter_mut().for_each(|map| map.add(index, error)))?;
    Ok(maps)
}

impl HeatMap {
    fn new(dims: &[usize], down: Range<usize>, across: Range<usize>) -> Self {
        let sizes = [&down, &across].map(|axes| dims[axes.clone()].iter().product::<usize>());
        Self { down, across, sizes, cells: vec![-1.0; sizes[0].min(CELLS) * sizes[1].min(CELLS)] }
    }

    fn add(&mut self, index: usize, error: f64) {
        let [rows, columns] = self.sizes;
        let cell = |at: usize, size: usize| at % size * size.min(CELLS) / size;
        let cell = &mut self.cells[cell(index / columns, rows) * columns.min(CELLS) + cell(index, columns)];
        *cell = cell.max(error);
    }

    pub fn caption(&self) -> String {
        let sides = [(&self.down, self.sizes[0], "down"), (&self.across, self.sizes[1], "across")];
        let describe = |(axes, size, way): (&Range<usize>, usize, &str)| match axes.len() {
            0 => None,
            1 => Some(format!("axis {} {way} ({size})", axes.start)),
            _ => Some(format!("axes {}–{} {way} ({size})", axes.start, axes.end - 1)),
        };
        sides.into_iter().filter_map(describe).collect::<Vec<_>>().join(", ")
    }

    pub fn png(&self, rtol: f64) -> Result<Vec<u8>> {
        let [height, width] = self.sizes.map(|size| size.min(CELLS) as u32);
        let picture = RgbImage::from_fn(width, height, |x, y| match self.cells[(y * width + x) as usize] {
            ..0.0 => Rgb(EQUAL),
            error => Rgb(COLOURS[((error / rtol).log10().ceil() + 3.0).clamp(0.0, 7.0) as usize]),
        });
        let mut png = Cursor::new(Vec::new());
        picture.write_to(&mut png, ImageFormat::Png)?;
        Ok(png.into_inner())
    }
}
