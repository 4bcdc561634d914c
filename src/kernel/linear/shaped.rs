//! Matrices of which only a triangle or a band is stored.

use std::ops::Range;

use super::{Array, Factor, Linear, LinearOp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Each element is where it would be in a general matrix.
    Full,
    /// Each diagonal is a row of the array, the highest first.
    Band,
    /// The columns of a triangle follow one another with no gaps.
    Packed,
}

/// What stands for the elements that are not stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    Zeros,
    /// Zeros, and ones in place of the stored diagonal.
    UnitDiagonal,
    Symmetric,
    /// The imaginary parts of the diagonal are read as zeros, and written so.
    Hermitian,
}

/// Which elements are stored, and where. Rows and columns are those before any transposition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pattern {
    pub size: [usize; 2],
    /// The diagonals that are stored on each side of the main one. Only a general band has both.
    pub below: usize,
    pub above: usize,
    pub storage: Storage,
    pub fill: Fill,
}

/// Element `[i, j]` lies `origin + i + j * pitch + bend * j * (j + 1) / 2` elements into its array.
#[derive(Clone, Copy)]
pub struct Placement {
    pub origin: isize,
    pub pitch: isize,
    pub bend: isize,
}

impl Placement {
    #[inline(always)]
    pub fn of(self, row: usize, column: usize) -> isize {
        self.origin + row as isize + column as isize * self.pitch + self.bend * (column * (column + 1) / 2) as isize
    }
}

impl Pattern {
    #[inline(always)]
    pub fn is_lower(&self) -> bool {
        self.above == 0
    }

    #[inline(always)]
    pub fn is_mirrored(&self) -> bool {
        matches!(self.fill, Fill::Symmetric | Fill::Hermitian)
    }

    /// The stored rows of a column.
    #[inline(always)]
    pub fn rows(&self, column: usize) -> Range<usize> {
        column.saturating_sub(self.above).min(self.size[0])..(column + self.below + 1).min(self.size[0])
    }

    /// About how many elements are stored.
    #[inline(always)]
    pub fn elements(&self) -> usize {
        let ([rows, columns], reach) = (self.size, self.below + self.above + 1);
        let is_triangle = rows == columns && self.below.min(self.above) == 0;
        columns * if is_triangle { reach.min(rows / 2 + 1) } else { reach.min(rows) }
    }

    /// The rows and columns of the array.
    #[inline(always)]
    pub fn stored_size(&self) -> [usize; 2] {
        match self.storage {
            Storage::Full => self.size,
            Storage::Band => [self.below + self.above + 1, self.size[1]],
            Storage::Packed => [self.size[0] * (self.size[0] + 1) / 2, 1],
        }
    }

    /// In an array whose columns are `stride` elements apart.
    #[inline(always)]
    pub fn placement(&self, stride: isize) -> Placement {
        let (origin, pitch, bend) = match self.storage {
            Storage::Full => (0, stride, 0),
            Storage::Band => (self.above as isize, stride - 1, 0),
            Storage::Packed if self.is_lower() => (0, self.size[0] as isize, -1),
            Storage::Packed => (0, 0, 1),
        };
        Placement { origin, pitch, bend }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shaped<'a> {
    /// The storage, which is never transposed: the elements of a column are adjacent. It may be conjugated.
    pub array: Array<'a>,
    pub pattern: Pattern,
    pub transposed: bool,
}

impl<'a> Shaped<'a> {
    /// Its rows and columns, after any transposition, as are those of the methods below.
    #[inline(always)]
    pub fn size(&self) -> [usize; 2] {
        let [rows, columns] = self.pattern.size;
        if self.transposed { [columns, rows] } else { [rows, columns] }
    }

    #[inline(always)]
    pub fn is_lower(&self) -> bool {
        self.pattern.is_lower() != self.transposed
    }

    /// Where an element is, if it is stored.
    #[inline(always)]
    pub fn address(&self, member: usize, row: usize, column: usize) -> u64 {
        let (row, column) = if self.transposed { (column, row) } else { (row, column) };
        let elements = self.pattern.placement(self.array.strides[1]).of(row, column);
        self.array.starts.of(member).wrapping_add_signed(elements as i64 * self.array.format.size() as i64)
    }

    /// One in full storage as a general matrix.
    #[inline(always)]
    pub fn general(&self) -> Array<'a> {
        let array = Array { strides: [1, self.array.strides[1]], ..self.array };
        if self.transposed { array.transposed() } else { array }
    }

    /// A square on the diagonal of one in full storage.
    #[inline(always)]
    pub fn corner(&self, rows: &Range<usize>) -> Self {
        let array = Array { strides: [1, self.array.strides[1]], ..self.array }.from(rows.start, rows.start);
        Self { array, pattern: Pattern { size: [rows.len(); 2], ..self.pattern }, ..*self }
    }

    /// The transpose of `array`, and for a Hermitian matrix its conjugate.
    #[inline(always)]
    pub fn mirror(&self, array: Array<'a>) -> Array<'a> {
        Array { conjugate: array.conjugate != (self.pattern.fill == Fill::Hermitian), ..array.transposed() }
    }
}

impl<'a> Linear<'a> {
    /// The solves that turn an identity into the output of an `Invert`, each for `width` columns without their zeros.
    pub fn inverting_panels(&self, width: usize) -> impl Iterator<Item = Self> + use<'a> {
        let Self { batch, m, op: LinearOp::Invert { a, out }, .. } = *self else { unreachable!("it inverts") };
        (0..m).step_by(width).map(move |first| {
            let n = width.min(m - first);
            let rows = if a.is_lower() { first..m } else { 0..first + n };
            let (a, out) = (a.corner(&rows), out.from(rows.start, first));
            Self {
                batch,
                m: rows.len(),
                n,
                op: LinearOp::Triangular { solves: true, alpha: Factor::ONE, a, b: out, out },
            }
        })
    }
}

/// A part of multiplying by a triangular matrix, or of solving with it.
pub enum Stage {
    /// The same for a block on the diagonal.
    Diagonal(Range<usize>),
    /// Some rows gain, or in solving lose, the block at those `rows` and `columns` times the rows `columns`.
    Between { rows: Range<usize>, columns: Range<usize> },
}

/// Halves a triangular matrix until its diagonal blocks have at most `leaf` rows, in an order that can work in place.
pub struct Halving {
    pub is_lower: bool,
    pub solves: bool,
    pub leaf: usize,
}

impl Halving {
    pub fn stages<E>(&self, all: Range<usize>, visit: &mut dyn FnMut(Stage) -> Result<(), E>) -> Result<(), E> {
        if all.len() <= self.leaf {
            return visit(Stage::Diagonal(all));
        }
        let middle = all.start + (all.len() + self.leaf / 2) / self.leaf * (self.leaf / 2);
        let (columns, rows) =
            if self.is_lower { (all.start..middle, middle..all.end) } else { (middle..all.end, all.start..middle) };
        let (first, last) = if self.solves { (&columns, &rows) } else { (&rows, &columns) };
        self.stages(first.clone(), visit)?;
        visit(Stage::Between { rows: rows.clone(), columns: columns.clone() })?;
        self.stages(last.clone(), visit)
    }
}
