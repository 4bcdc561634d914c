//! Kernels with a shaped matrix as tasks. One operand of a product is then found element by element.
//!
//! A triangular matrix is halved down to leaves, in each of which an invocation takes one column by itself.

use std::convert::Infallible;
use std::ops::Range;

use smallvec::SmallVec;

use super::task::{A, C, Job, OUT, Spread, Task};
use crate::kernel::linear::{Array, Factor, Fill, Halving, Linear, LinearOp, Shaped, Stage, Storage};
use crate::vulkan::interface::{self, Each, LEAF_ROWS, Shaping, Total};

/// The columns of an inverse that are solved for together.
const PANEL: usize = 512;

pub type Tasks<'a> = SmallVec<[Task<'a>; 1]>;

/// Adds the tasks of any kernel, in order.
pub fn add_tasks<'a>(linear: &Linear<'a>, tasks: &mut Tasks<'a>) {
    let product = |m, k, [alpha, beta]: [Factor; 2], [a, b, out]: [Array<'a>; 3]| {
        Task::new(&Linear { m, op: LinearOp::Product { k, alpha, a, b, beta, c: out, out }, ..*linear })
    };
    // A block of `a` times the same rows of `b` as it has columns. A row takes only what the band has.
    let window = |a: &Shaped<'a>, [rows, columns]: [Range<usize>; 2], factors, [b, out]: [Array<'a>; 2]| {
        let mut task =
            product(rows.len(), columns.len(), factors, [a.array, b.from(columns.start, 0), out.from(rows.start, 0)]);
        task.job = Job::Total(Total::Product);
        shape(&mut task, A, a, [rows.start, columns.start], columns.end);
        task.shape.k = columns.len().min(reach(a).iter().sum::<usize>() + 1);
        task
    };
    match linear.op {
        LinearOp::Apply { alpha, a, b, beta, out } => {
            tasks.push(window(&a, a.size().map(|len| 0..len), [alpha, beta], [b, out]));
        }
        LinearOp::Rank { k, alpha, a, b, twice, beta, out } => {
            let b = b.unwrap_or(out.mirror(a));
            let terms = [(beta, a, b), (Factor::ONE, out.mirror(b), out.mirror(a))];
            for (term, (beta, a, b)) in terms.into_iter().enumerate().take(1 + usize::from(twice)) {
                let mut task = product(linear.m, k, [alpha, beta], [a, b, out.array]);
                shape(&mut task, OUT, &out, [0, 0], linear.n);
                task.shaping.conjugates_alpha = (term == 1 && out.pattern.fill == Fill::Hermitian).into();
                task.operands[C] = None;
                tasks.push(task);
            }
        }
        LinearOp::Triangular { solves, alpha, a, b, out } => {
            let factors = [if solves { Factor::Value([-1.0, 0.0]) } else { alpha }, Factor::ONE];
            let halving = Halving { is_lower: a.is_lower(), solves, leaf: LEAF_ROWS };
            let Ok(()) = halving.stages::<Infallible>(0..linear.m, &mut |stage| {
                match stage {
                    Stage::Diagonal(rows) => {
                        let mut task = window(&a, [rows.clone(), rows.clone()], factors, [b, out]);
                        task.job = Job::Each(if solves { Each::Solve } else { Each::Triangular });
                        (task.shape.m, task.shape.k, task.operands[C]) = (1, rows.len(), None);
                        task.operands[OUT].iter_mut().for_each(|spread| spread.strides.swap(0, 2));
                        tasks.push(task);
                    }
                    Stage::Between { rows, columns } if a.pattern.storage == Storage::Full => {
                        let arrays = [
                            a.general().from(rows.start, columns.start),
                            b.from(columns.start, 0),
                            out.from(rows.start, 0),
                        ];
                        tasks.push(product(rows.len(), columns.len(), factors, arrays));
                    }
                    Stage::Between { rows, columns } => {
                        let [below, above] = reach(&a);
                        let rows =
                            rows.start.max(columns.start.saturating_sub(above))..rows.end.min(columns.end + below);
                        tasks.extend((!rows.is_empty()).then(|| window(&a, [rows, columns], factors, [b, out])));
                    }
                }
                Ok(())
            });
            // Coming last, a stored factor of zero clears whatever was computed.
            if solves && alpha != Factor::ONE {
                tasks.push(Task::new(&Linear {
                    op: LinearOp::Combine { alpha, a: out, beta: Factor::ZERO, b: out, out },
                    ..*linear
                }));
            }
        }
        LinearOp::Invert { out, .. } => {
            let op = LinearOp::Combine { alpha: Factor::ZERO, a: out, beta: Factor::ZERO, b: out, out };
            tasks.push(Task { job: Job::Each(Each::Identity), ..Task::new(&Linear { op, ..*linear }) });
            linear.inverting_panels(PANEL).for_each(|panel| add_tasks(&panel, tasks));
        }
        _ => tasks.push(Task::new(linear)),
    }
}

/// The stored diagonals below and above the main one, once it is transposed.
fn stored(shaped: &Shaped) -> [usize; 2] {
    let (below, above) = (shaped.pattern.below, shaped.pattern.above);
    if shaped.transposed { [above, below] } else { [below, above] }
}

/// The same with their mirror images.
fn reach(shaped: &Shaped) -> [usize; 2] {
    let [below, above] = stored(shaped);
    if shaped.pattern.is_mirrored() { [below + above; 2] } else { [below, above] }
}

/// Makes an operand the part of `shaped` from `first` on, and before the column `end`.
fn shape<'a>(task: &mut Task<'a>, operand: usize, shaped: &Shaped<'a>, first: [usize; 2], end: usize) {
    let (Array { starts, format, strides, conjugate }, [rows, columns]) = (shaped.array, shaped.pattern.stored_size());
    let element_bytes = ((columns - 1) * strides[1].unsigned_abs() + rows) * format.size();
    task.operands[operand] =
        Some(Spread { starts, strides: [0; 3], element_bytes, conjugate, written: operand == OUT });
    let (placement, [below, above]) = (shaped.pattern.placement(strides[1]), stored(shaped));
    let bytes = |elements: isize| (elements as i64 * format.size() as i64) as u64;
    let fill = match shaped.pattern.fill {
        Fill::Zeros => interface::Fill::Zeros,
        Fill::UnitDiagonal => interface::Fill::UnitDiagonal,
        Fill::Symmetric => interface::Fill::Symmetric,
        Fill::Hermitian => interface::Fill::Hermitian,
    };
    task.shaped = Some(operand);
    task.shaping = Shaping {
        origin: bytes(placement.origin),
        pitch: bytes(placement.pitch),
        bend: bytes(placement.bend),
        first_row: first[0] as u32,
        first_column: first[1] as u32,
        end_column: end as u32,
        below: below as u32,
        above: above as u32,
        transposed: shaped.transposed.into(),
        fill: fill as u32,
        conjugates_alpha: 0,
    };
}
