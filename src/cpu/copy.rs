//! Copies between any two layouts, tiled over the axes that are fastest in the source and in the target.

use super::elementwise::lanes::convert;
use super::grid::{Origin, Strip, Walk};
use super::simd::Isa;
use super::step::{Context, Scratch, Split, Step, pieces};
use super::transpose::copy_matrix;
use crate::kernel::{View, coalesce};

const TASK_BYTES: usize = 64 << 10;
/// A unit of this size uses its cache lines up, and needs no tiles.
const LONG_BYTES: usize = 256;
/// The side of a tile, in units.
const TILE: usize = 16;

/// One side of a copy, as `[outer.., rows, columns]` units.
struct Side {
    origin: Origin,
    outer: Walk,
    strides: [isize; 2],
}

pub struct Copying<S> {
    isa: S,
    to: Side,
    from: Side,
    /// The bytes that are adjacent on both sides, and move as one.
    unit: usize,
    /// Blocks of the outer axes, the rows, the columns and the unit.
    splits: [Split; 4],
}

impl<S: Isa> Copying<S> {
    pub fn new(isa: S, from: &View, to: &View) -> Self {
        let (mut from, mut to) = (from.clone(), to.clone());
        coalesce(&mut [&mut to, &mut from]);
        let mut unit = to.dtype.size();
        if let Some(last) = to.rank().checked_sub(1).filter(|_| to.has_unit_stride() && from.has_unit_stride()) {
            unit *= to.dims[last];
            (from, to) = (from.select(last, 0), to.select(last, 0));
        }
        while to.rank() < 2 {
            (from, to) = (from.insert_axis(0, 1), to.insert_axis(0, 1));
        }
        let rows = to.rank() - 2;
        let fastest = (0..=rows).rev().min_by_key(|&axis| (from.strides[axis] == 0, from.strides[axis].unsigned_abs()));
        // A small tensor is in the cache, so what counts is that its matrices are few.
        let is_tiny = |&axis: &usize| to.dims[axis] * to.dims[rows + 1] * unit < LONG_BYTES;
        let fastest = match fastest.filter(is_tiny) {
            Some(_) if to.len() * unit <= TASK_BYTES => (0..=rows).max_by_key(|&axis| to.dims[axis]),
            _ => fastest,
        };
        let side = |view: &View| {
            let view = view.move_axis(fastest.unwrap_or(rows), rows);
            let strides = [rows, rows + 1].map(|axis| view.strides[axis] * view.dtype.size() as isize);
            (
                Side { origin: Origin::new(&view), outer: Walk::new(&view, 0..rows), strides },
                view.dims[rows],
                view.dims[rows + 1],
            )
        };
        let ((to, height, width), (from, ..)) = (side(&to), side(&from));
        let bytes = Split::new(unit, TASK_BYTES, 1);
        let units = TASK_BYTES / bytes.size;
        let columns =
            Split::new(width, if unit < LONG_BYTES { (units / height.min(TILE)).max(units.isqrt()) } else { units }, 1);
        let rows = Split::new(height, units / columns.size, 1);
        let outer = Split::new(to.outer.len(), units / (rows.size * columns.size), 1);
        Self { isa, to, from, unit, splits: [outer, rows, columns, bytes] }
    }
}

impl<S: Isa> Step for Copying<S> {
    fn strategy(&self) -> String {
        format!("copy_{}_bytes", self.unit)
    }

    fn tasks(&self) -> usize {
        self.splits.iter().map(|split| split.count()).product()
    }

    fn scratch_bytes(&self) -> usize {
        0
    }

    unsafe fn run(&self, mut task: usize, context: &Context, _: Scratch) {
        let [bytes, columns, rows, outer] = [3, 2, 1, 0].map(|axis| {
            let split = self.splits[axis];
            let piece = split.piece(task % split.count());
            task /= split.count();
            piece
        });
        for index in outer {
            let [to, from] = [&self.to, &self.from].map(|side| {
                let start = side.origin.at(context, side.outer.offset(index) + bytes.start as isize);
                Strip { start, row_stride: side.strides[0], column_stride: side.strides[1] }
                    .from(rows.start, columns.start)
            });
            // SAFETY: the strips start at this task's block.
            unsafe { copy_matrix(self.isa, to, from, [rows.len(), columns.len()], bytes.len()) };
        }
    }
}

/// Copies `rows` by `columns` units of `bytes` each.
///
/// # Safety
/// Both strips hold them.
pub unsafe fn copy_tiled(to: Strip, from: Strip, [rows, columns]: [usize; 2], bytes: usize) {
    // A tile that is thin one way is made longer the other.
    let (height, width) = (TILE * TILE / columns.clamp(1, TILE), TILE * TILE / rows.clamp(1, TILE));
    for rows in pieces(0..rows, height) {
        for columns in pieces(0..columns, width) {
            let (to, from) = (to.from(rows.start, columns.start), from.from(rows.start, columns.start));
            let size = [rows.len(), columns.len()];
            // SAFETY: the tile lies inside the strips.
            unsafe {
                match bytes {
                    1 => convert(to, from, size, |x: u8| x),
                    2 => convert(to, from, size, |x: u16| x),
                    4 => convert(to, from, size, |x: u32| x),
                    8 => convert(to, from, size, |x: u64| x),
                    16 => convert(to, from, size, |x: [u64; 2]| x),
                    64 => convert(to, from, size, |x: [u64; 8]| x),
                    _ => (0..size[0]).for_each(|row| {
                        (0..size[1])
                            .for_each(|at| to.at::<u8>(row, at).copy_from_nonoverlapping(from.at(row, at), bytes));
                    }),
                }
            }
        }
    }
}
