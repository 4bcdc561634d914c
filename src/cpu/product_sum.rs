//! Maps of the form a·b + c·d over short rows, perhaps with a sign for c·d in each row, as in rotary embeddings.
//!
//! The interpreter would copy every operand.

use super::grid::Origin;
use super::map::coalesce_kernel;
use super::simd::{Isa, Pack, Vector};
use super::step::{Context, Scratch, Split, Step, TASK_ELEMENTS, pieces};
use crate::kernel::{Kernel, Op, Reg};
use crate::tensor::{DType, MAX_RANK, PerAxis};

/// The four factors, the signs and the output.
const VIEWS: usize = 6;

struct ProductSum<S> {
    isa: S,
    origins: [Origin; VIEWS],
    /// The axes of the rows, innermost first, with each view's stride.
    axes: PerAxis<(usize, [isize; VIEWS])>,
    rows: Split,
    columns: usize,
    is_signed: bool,
}

/// `None` unless the Map has that form, in f32, with adjacent columns.
pub fn step<S: Isa>(isa: S, kernel: &Kernel) -> Option<Box<dyn Step>> {
    let sides = |reg: Reg, op: Op| {
        let instruction = kernel.expr.instruction(reg);
        (instruction.op == op && instruction.dtype == DType::F32).then_some([instruction.args[0], instruction.args[1]])
    };
    let [left, right] = sides(kernel.expr.result(), Op::Add)?;
    let ([a, b], [first, last]) = (sides(left, Op::Mul)?, sides(right, Op::Mul)?);
    let ([c, d], is_signed) = sides(first, Op::Mul).map_or(([first, last], false), |product| (product, true));
    let mut kernel = kernel.clone();
    coalesce_kernel(&mut kernel, []);
    let [a, b, c, d, signs] = [a, b, c, d, last].map(|reg| kernel.expr.loaded_view(reg));
    let views = [a?, b?, c?, d?, signs?, &kernel.out];
    let (&columns, rows) = kernel.out.dims.split_last()?;
    if columns > TASK_ELEMENTS
        || rows.len() > MAX_RANK
        || views.map(|view| view.strides[rows.len()]) != [1, 1, 1, 1, isize::from(!is_signed), 1]
    {
        return None;
    }
    Some(Box::new(ProductSum {
        isa,
        origins: views.map(Origin::new),
        axes: (0..rows.len()).rev().map(|axis| (rows[axis], views.map(|view| view.strides[axis]))).collect(),
        rows: Split::new(rows.iter().product(), TASK_ELEMENTS / columns, 1),
        columns,
        is_signed,
    }))
}

#[inline(always)]
fn advance(starts: &mut [*mut f32; VIEWS], strides: &[isize; VIEWS], steps: isize) {
    for (start, stride) in starts.iter_mut().zip(strides) {
        *start = start.wrapping_offset(stride * steps);
    }
}

impl<S: Isa> Step for ProductSum<S> {
    fn strategy(&self) -> String {
        format!("product_sum_{}", S::NAME)
    }

    fn tasks(&self) -> usize {
        self.rows.count()
    }

    fn scratch_bytes(&self) -> usize {
        0
    }

    unsafe fn run(&self, task: usize, context: &Context, _: Scratch) {
        let (isa, columns, axes, rows) = (self.isa, self.columns, &self.axes[..], self.rows.piece(task));
        isa.enter(
            #[inline(always)]
            || {
                let mut starts = self.origins.map(|origin| origin.at(context, 0).cast::<f32>());
                let (mut place, mut rest) = ([0; MAX_RANK], rows.start);
                for (index, (size, strides)) in place.iter_mut().zip(axes) {
                    (*index, rest) = (rest % size, rest / size);
                    advance(&mut starts, strides, *index as isize);
                }
                for _ in rows {
                    let [a, b, c, d, sign, out] = starts;
                    // SAFETY: the view has this row.
                    let sign = if self.is_signed { unsafe { sign.read_unaligned() } } else { 1.0 };
                    for piece in pieces(0..columns, Vector::<S>::LANES) {
                        let (at, count) = (piece.start, piece.len());
                        // SAFETY: each view has this row, and the output's belongs to this task.
                        unsafe {
                            let left =
                                Vector::load_first(isa, a.add(at), count) * Vector::load_first(isa, b.add(at), count);
                            let right =
                                Vector::load_first(isa, c.add(at), count) * Vector::load_first(isa, d.add(at), count);
                            (left + right * sign).store_first(out.add(at), count);
                        }
                    }
                    for (index, (size, strides)) in place.iter_mut().zip(axes) {
                        if *index + 1 < *size {
                            *index += 1;
                            advance(&mut starts, strides, 1);
                            break;
                        }
                        advance(&mut starts, strides, -(std::mem::take(index) as isize));
                    }
                }
            },
        );
    }
}
