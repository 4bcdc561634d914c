//! Cases for the linear kernels. Their names start with `linear` and the kernel's name.

mod fold;
mod product;
mod shaped;
mod vector;

use fastrand::Rng;

use super::in_turn;
use crate::diagnose::kernels::case::{Case, Layout, Recipe, lay_out};
use crate::diagnose::kernels::problem::{Problem, address_of};
use crate::kernel::View;
use crate::kernel::linear::{Array, Factor, Format, Linear, LinearOp, Starts};
use crate::tensor::DType;

const F16: Format = Format::real(DType::F16);
const BF16: Format = Format::real(DType::BF16);
const F32: Format = Format::real(DType::F32);
const F64: Format = Format::real(DType::F64);
const C32: Format = Format::complex(DType::F32);
const C64: Format = Format::complex(DType::F64);
const FORMATS: [Format; 6] = [F32, C32, F16, F64, BF16, C64];

/// Enough for many workgroups, and for a plain f32 sum to go wrong.
const LONG: usize = 600_001;

pub fn add(recipes: &mut Vec<Recipe>) {
    [vector::add, fold::add, product::add, shaped::add].iter().for_each(|add| add(recipes));
}

/// Batches and lengths of vectors. The large ones are costly, so each goes to one format in three.
fn vector_sizes(turn: usize) -> Vec<[usize; 2]> {
    let short = (1..=70).filter(|len| turn == 0 || len % 6 == turn % 6 || *len < 3);
    let edges = [127, 128, 129, 255, 256, 257, 1023, 1024, 1025, 4096, 4097, 20_001].into_iter();
    let mut sizes: Vec<_> =
        short.chain(edges).enumerate().map(|(at, len)| [in_turn(&[1, 3, 1, 2, 9], at), len]).collect();
    sizes.extend([[300, 5], [37, 131], in_turn(&[[1, LONG], [super::MANY, 3], [3, 70_001]], turn)]);
    sizes
}

/// A matrix for each member of a batch.
#[derive(Clone)]
struct Operand {
    array: Array<'static>,
    /// Its reals, by member, column, row and part.
    reals: View,
}

/// Makes one case's arrays and factors.
struct Maker<'a> {
    case: &'a mut Case,
    format: Format,
    batch: usize,
    m: usize,
    n: usize,
    /// That of the arrays made from now on; `None` draws one for each.
    layout: Option<Layout>,
    stored_factors: bool,
    outputs: Vec<View>,
}

/// Adds a case of the given `[batch, m, n]`. `turn` deals out layouts, lists, stored factors and exact data.
fn push(
    recipes: &mut Vec<Recipe>,
    title: &str,
    format: Format,
    [batch, m, n]: [usize; 3],
    turn: usize,
    make: impl Fn(&mut Maker) -> LinearOp<'static> + 'static,
) {
    recipes.push(Recipe::new(format!("linear {title} {format} batch={batch} m={m} n={n} #{turn}."), move |case| {
        case.exact = turn % 2 == 1 && format.dtype.is_float();
        // Arrays that share a short step have a path of their own.
        let stepped = Some(in_turn(&[2, 4, 3, 2, 8, 5, 2].map(Layout::Stepped), turn / 5));
        let layout = in_turn(&[Some(Layout::Dense), None, stepped, Some(Layout::Offset), None], turn);
        let stored_factors = turn % 7 % 3 == 1;
        let mut maker = Maker { case, format, batch, m, n, layout, stored_factors, outputs: Vec::new() };
        let (op, outputs) = (make(&mut maker), maker.outputs);
        let listed = (0..case.buffers.len()).filter(|_| turn % 3 == 2 && case.rng.u8(..4) > 0).collect();
        case.problem = Some(Problem { linear: Linear { batch, m, n, op }, listed, outputs });
    }));
}

impl Maker<'_> {
    /// An array in a buffer of its own, full of NaN. It repeats along the axis `repeated` of `[member, column, row]`.
    fn blank(&mut self, format: Format, [rows, columns]: [usize; 2], repeated: Option<usize>) -> Operand {
        use Layout::*;
        let drawn = [Dense, Padded(1), Padded(8), Transposed, Transposed, Reversed, Stepped(3), Stepped(-1), Scattered];
        let layout = self.layout.unwrap_or_else(|| self.case.choose(&drawn));
        let dims = [self.batch, columns, rows];
        let own: [usize; 3] = std::array::from_fn(|axis| dims[axis].min(if repeated == Some(axis) { 1 } else { !0 }));
        let (view, len) = lay_out(&mut self.case.rng, View::dense(self.case.buffers.len(), format.dtype, &own), layout);
        let view = view.broadcast_to(&dims).expect("only axes of size 1 differ");
        self.case.tensor(format.dtype, &[len * format.parts()], Dense);
        self.case.buffers[view.buffer].on_host = false;

        let mut reals = view.clone().insert_axis(3, format.parts());
        reals.offset *= format.parts();
        reals.strides.iter_mut().for_each(|stride| *stride *= format.parts() as isize);
        reals.strides[3] = 1;
        let stride_bytes = view.strides[0] as i64 * format.size() as i64;
        let starts = Starts::Strided { first: address_of(&reals), stride_bytes };
        Operand {
            array: Array { starts, format, strides: [view.strides[2], view.strides[1]], conjugate: false },
            reals,
        }
    }

    fn random(&mut self, format: Format, size: [usize; 2], repeated: Option<usize>) -> Operand {
        let operand = self.blank(format, size, repeated);
        self.case.randomize(&operand.reals);
        operand
    }

    /// A random array that is only read, so that a stride may be zero.
    fn source(&mut self, size: [usize; 2]) -> Operand {
        let repeated = Some(self.case.rng.usize(..20)).filter(|_| self.layout.is_none());
        self.random(self.format, size, repeated)
    }

    fn written(&mut self, operand: Operand) -> Array<'static> {
        self.outputs.push(operand.reals);
        operand.array
    }

    fn target(&mut self, format: Format, size: [usize; 2]) -> Array<'static> {
        let operand = self.blank(format, size, None);
        self.written(operand)
    }

    /// A random `m` by `n` array that is read and written.
    fn updated(&mut self, format: Format) -> Array<'static> {
        let operand = self.random(format, [self.m, self.n], None);
        self.written(operand)
    }

    /// An array that must not be read: full of NaN, or at a null address.
    fn unread(&mut self, format: Format, size: [usize; 2], null: bool) -> Array<'static> {
        let array = self.blank(format, size, None).array;
        Array { starts: if null { Starts::Strided { first: 0, stride_bytes: 0 } } else { array.starts }, ..array }
    }

    fn perhaps_conjugate(&mut self, array: Array<'static>) -> Array<'static> {
        Array { conjugate: array.format.complex && self.case.rng.bool(), ..array }
    }

    /// A factor that is not zero, and small and round enough for exact data to stay exact.
    fn factor(&mut self) -> Factor {
        let re = self.case.choose(&[1.0, -1.0, 0.75, -1.25, 2.0]);
        let im = if self.format.complex { self.case.choose(&[0.0, 0.5, -1.0]) } else { 0.0 };
        self.exactly([re, im])
    }

    fn exactly(&mut self, value: [f64; 2]) -> Factor {
        if !self.stored_factors {
            return Factor::Value(value);
        }
        let own = self.format.dtype.is_float() && self.case.rng.bool();
        let dtype = if own { self.format.dtype } else { self.format.working() };
        let format = Format { dtype, complex: value[1] != 0.0 || (self.format.complex && self.case.rng.bool()) };
        let reals = self.case.tensor(dtype, &[format.parts()], Layout::Offset);
        self.case.buffers[reals.buffer].on_host = false;
        self.case.fill(&reals, |_: &mut Rng, part| value[part]);
        Factor::Stored { address: address_of(&reals), format }
    }
}
