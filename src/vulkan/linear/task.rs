//! Every linear kernel as the same few operands over the same four axes.

use std::ops::Range;

use crate::kernel::linear::{Array, Factor, Fold, Format, Linear, LinearOp, Starts};
use crate::vulkan::hazards::Touch;
use crate::vulkan::interface::{Each, OPERANDS, Operand, Shaping, Total};
use crate::vulkan::tiling::Shape;

pub const A: usize = Operand::A as usize;
pub const B: usize = Operand::B as usize;
pub const C: usize = Operand::C as usize;
pub const OUT: usize = Operand::Out as usize;
pub const PARTIALS: usize = Operand::Partials as usize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Job {
    Each(Each),
    Total(Total),
}

/// An array over the rows, the columns and the depth of a task.
#[derive(Clone, Copy)]
pub struct Spread<'a> {
    pub starts: Starts<'a>,
    /// In bytes, and zero along an axis that it lacks.
    pub strides: [i64; 3],
    /// A shaped matrix counts as one element.
    pub element_bytes: usize,
    pub conjugate: bool,
    pub written: bool,
}

#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub job: Job,
    /// Of the outputs, with `k` elements behind each. A fold has one output for each member.
    pub shape: Shape,
    /// Those of the inputs and of the results.
    pub formats: [Format; 2],
    pub operands: [Option<Spread<'a>>; OPERANDS],
    pub factors: [Factor; 2],
    /// The depth of the partial results.
    pub parts: usize,
    /// The operand that is a shaped matrix, and how. Without one, only the first column counts.
    pub shaped: Option<usize>,
    pub shaping: Shaping,
    /// Its place among the tasks of its kernel.
    pub step: usize,
}

impl<'a> Task<'a> {
    pub fn new(linear: &Linear<'a>) -> Self {
        const ROW: usize = 0;
        const COLUMN: usize = 1;
        const DEPTH: usize = 2;
        let Linear { batch, m, n, op } = *linear;
        let (mut operands, mut formats) = ([None; OPERANDS], [linear.format(); 2]);
        // `axes` are those that the array's rows and columns run along.
        let mut set = |operand: usize, array: Array<'a>, axes: &[usize], written| {
            let (mut strides, element_bytes) = ([0; 3], array.format.size());
            for (axis, stride) in axes.iter().zip(array.strides) {
                strides[*axis] = (stride as i64).wrapping_mul(element_bytes as i64);
            }
            let Array { starts, conjugate, .. } = array;
            operands[operand] = Some(Spread { starts, strides, element_bytes, conjugate, written });
            formats[1] = if written { array.format } else { formats[1] };
        };
        if let LinearOp::Swap { x, y } | LinearOp::Rotate { x, y, .. } | LinearOp::Transform { x, y, .. } = op {
            set(A, x, &[ROW], true);
            set(B, y, &[ROW], true);
        }
        let (each, folded, plain) = ([m, n, 1], [1, 1, m], [Factor::ONE, Factor::ZERO]);
        let (job, [m, n, k], factors) = match op {
            LinearOp::Copy { x, out } => {
                set(A, x, &[ROW], false);
                set(OUT, out, &[ROW], true);
                (Job::Each(Each::Copy), each, plain)
            }
            LinearOp::Swap { .. } => (Job::Each(Each::Swap), each, plain),
            LinearOp::Scale { alpha, x } => {
                set(A, x, &[ROW], true);
                (Job::Each(Each::Scale), each, [alpha, Factor::ZERO])
            }
            LinearOp::Combine { alpha, a, beta, b, out } => {
                set(A, a, &[ROW, COLUMN], false);
                set(C, b, &[ROW, COLUMN], false);
                set(OUT, out, &[ROW, COLUMN], true);
                (Job::Each(Each::Combine), each, [alpha, beta])
            }
            LinearOp::Rotate { c, s, .. } => (Job::Each(Each::Rotate), each, [c, s]),
            LinearOp::Transform { h, .. } => {
                set(C, h, &[DEPTH], false);
                (Job::Each(Each::Transform), [m, n, 5], plain)
            }
            LinearOp::Fold { fold, x, out } => {
                set(A, x, &[DEPTH], false);
                set(OUT, out, &[], true);
                let total = match fold {
                    Fold::Sum => Total::Sum,
                    Fold::Norm => Total::Norm,
                    Fold::Largest => Total::Largest,
                    Fold::Smallest => Total::Smallest,
                };
                (Job::Total(total), folded, plain)
            }
            LinearOp::Dot { x, y, out } => {
                set(A, x, &[DEPTH], false);
                set(B, y, &[DEPTH], false);
                set(OUT, out, &[], true);
                (Job::Total(Total::Product), folded, plain)
            }
            LinearOp::Product { k, alpha, a, b, beta, c, out } => {
                set(A, a, &[ROW, DEPTH], false);
                set(B, b, &[DEPTH, COLUMN], false);
                set(C, c, &[ROW, COLUMN], false);
                set(OUT, out, &[ROW, COLUMN], true);
                let job = if k > 1 { Job::Total(Total::Product) } else { Job::Each(Each::Outer) };
                (job, [m, n, k], [if k == 0 { Factor::ZERO } else { alpha }, beta])
            }
            LinearOp::Times { a, b, out } => {
                set(A, a, &[ROW, COLUMN], false);
                set(B, b, &[ROW, COLUMN], false);
                set(OUT, out, &[ROW, COLUMN], true);
                (Job::Each(Each::Times), each, plain)
            }
            _ => unreachable!("a shaped matrix takes several tasks"),
        };
        Self {
            job,
            shape: Shape { batch, m, n, k },
            formats,
            operands,
            factors,
            parts: 1,
            shaped: None,
            shaping: Shaping::default(),
            step: 0,
        }
    }

    /// Whether any array has a list of addresses, one for each member.
    pub fn is_listed(&self) -> bool {
        self.operands.iter().flatten().any(|spread| matches!(spread.starts, Starts::Listed { .. }))
    }

    /// Exchanges rows and columns. A product's factors change places, so that A still has the rows.
    pub fn transpose(&mut self) {
        (self.shape.m, self.shape.n) = (self.shape.n, self.shape.m);
        self.operands.iter_mut().flatten().for_each(|spread| spread.strides.swap(0, 1));
        if self.job != Job::Each(Each::Combine) {
            self.operands.swap(A, B);
        }
    }

    /// Forgets the arrays that will not be read, whose addresses may be anything.
    pub fn forget_unread(&mut self) {
        if matches!(self.job, Job::Each(Each::Combine | Each::Outer | Each::Identity) | Job::Total(_)) {
            if self.factors[0] == Factor::ZERO || self.shape.k == 0 {
                (self.operands[A], self.operands[B]) = (None, None);
            }
            self.operands[C].take_if(|_| self.factors[1] == Factor::ZERO);
        }
    }

    /// The same task for some of its members and columns.
    pub fn narrow(mut self, members: Range<usize>, columns: Range<usize>) -> Self {
        (self.shape.batch, self.shape.n) = (members.len(), columns.len());
        if self.shaped != Some(A) {
            self.shaping.first_column += columns.start as u32;
        }
        for Spread { starts, strides, .. } in self.operands.iter_mut().flatten() {
            let skipped = strides[1].wrapping_mul(columns.start as i64);
            *starts = match *starts {
                Starts::Strided { stride_bytes, .. } => {
                    Starts::Strided { first: starts.of(members.start).wrapping_add_signed(skipped), stride_bytes }
                }
                Starts::Listed { addresses, offset_bytes } => Starts::Listed {
                    addresses: &addresses[members.clone()],
                    offset_bytes: offset_bytes.wrapping_add(skipped),
                },
            };
        }
        self
    }

    /// The addresses that it may read and write, from the lowest to the highest of each array and stored factor.
    pub fn touches(&self) -> impl Iterator<Item = Touch> {
        let Shape { batch, m, n, k } = self.shape;
        let reach = |stride: i64, size: usize| i128::from(stride) * size.saturating_sub(1) as i128;
        let arrays = self.operands.iter().zip(0..).filter_map(|(spread, operand)| Some((spread.as_ref()?, operand)));
        let arrays = arrays.map(move |(spread, operand)| {
            let k = if operand == PARTIALS { self.parts } else { k };
            let members = match spread.starts {
                Starts::Strided { .. } => (0..batch).step_by((batch - 1).max(1)),
                Starts::Listed { .. } => (0..batch).step_by(1),
            };
            let starts = members.map(|member| i128::from(spread.starts.of(member)));
            let (low, high) = starts.fold((i128::MAX, 0), |(low, high), start| (start.min(low), start.max(high)));
            let reaches = spread.strides.into_iter().zip([m, n, k]).map(|(stride, size)| reach(stride, size));
            let (low, high) = reaches.fold((low, high), |(low, high), reach| (low + reach.min(0), high + reach.max(0)));
            touch(low..high + spread.element_bytes as i128, spread.written)
        });
        let factors = self.factors.into_iter().filter_map(|factor| match factor {
            Factor::Stored { address, format } => Some((i128::from(address), format.size() as i128)),
            Factor::Value(_) => None,
        });
        arrays.chain(factors.map(|(address, size)| touch(address..address + size, false)))
    }
}

/// All addresses are one buffer. A range that does not fit, as behind a stored factor of zero, stands for everything.
fn touch(bytes: Range<i128>, writes: bool) -> Touch {
    let fitting = usize::try_from(bytes.start).ok().zip(usize::try_from(bytes.end).ok());
    Touch { buffer: 0, bytes: fitting.map_or(0..usize::MAX, |(start, end)| start..end), writes }
}
