//! Sorts each row's candidates. Once enough are known, the worst of them turns whole runs of elements away.

use super::elementwise::Interpreter;
use super::elementwise::lanes::{self, Lane, Scalar, with_lane};
use super::grid::{Block, Grid, Strip};
use super::simd::Isa;
use super::step::{Context, Scratch, Split, Step, TASK_ELEMENTS, pieces};
use crate::kernel::Kernel;
use crate::kernel::sort::Sort;

/// The elements that are loaded at a time, and those that are turned away together.
const CHUNK: usize = 1024;
const RUN: usize = 16;

/// A key above an index, so that the order of the numbers is the order to be found.
type Candidate = u128;

trait Keyed: Scalar {
    /// A number that rises as this one does.
    fn key(self) -> u64;
}

impl Keyed for f64 {
    fn key(self) -> u64 {
        // The sum makes the zeros equal.
        let bits = (self + 0.0).to_bits();
        if self.is_nan() { u64::MAX } else { bits ^ ((bits as i64 >> 63) as u64 | 1 << 63) }
    }
}

impl Keyed for f32 {
    fn key(self) -> u64 {
        f64::from(self).key()
    }
}

impl Keyed for u64 {
    fn key(self) -> u64 {
        self
    }
}

impl Keyed for i64 {
    fn key(self) -> u64 {
        self as u64 ^ 1 << 63
    }
}

impl Keyed for i32 {
    fn key(self) -> u64 {
        i64::from(self).key()
    }
}

struct Sorting<S> {
    isa: S,
    x: Grid,
    descending: bool,
    epilogue: Interpreter,
    rows: Split,
    /// How many candidates are held before the worst are dropped.
    most: usize,
}

pub fn step<S: Isa>(isa: S, kernel: &Kernel, sort: &Sort) -> Box<dyn Step> {
    let (x, epilogue) = (Grid::new(&sort.x), Interpreter::new(&kernel.expr, &kernel.out));
    let (rows, most) =
        (Split::new(x.rows.len(), TASK_ELEMENTS / x.columns, 1), x.columns.min(2 * epilogue.out.columns + RUN));
    Box::new(Sorting { isa, x, descending: sort.descending, epilogue, rows, most })
}

/// Moves the `count` best to the front, the worst of them last.
#[inline(never)]
fn keep_best(candidates: &mut [Candidate], count: usize) {
    candidates.select_nth_unstable(count - 1);
}

impl<S: Isa> Sorting<S> {
    /// Fills `candidates` with some that include the row's best, and gives their number.
    ///
    /// # Safety
    /// `row` is one of the grid's, `T` its lane, and the buffer has room for `CHUNK` lanes.
    unsafe fn collect<T: Keyed>(&self, row: Strip, buffer: *mut u8, candidates: &mut [Candidate]) -> usize {
        let (flip, wanted) = (if self.descending { u64::MAX } else { 0 }, self.epilogue.out.columns);
        let (mut count, mut worst) = (0, None::<(T, Candidate)>);
        // SAFETY: only elements of the row are loaded, and the buffer has room for a chunk.
        unsafe {
            for chunk in pieces(0..self.x.columns, CHUNK) {
                let values = lanes::adjacent(self.isa, row.from(0, chunk.start), self.x.dtype, chunk.len(), buffer);
                let value = |index: usize| values.cast::<T>().add(index - chunk.start).read_unaligned();
                for run in pieces(chunk.clone(), RUN) {
                    let whole = || (0..RUN).map(|at| value(run.start + at));
                    match worst.filter(|_| run.len() == RUN) {
                        Some((bar, _)) if self.descending && whole().fold(true, |all, x| all & (x <= bar)) => continue,
                        Some((bar, _)) if !self.descending && whole().fold(true, |all, x| all & (x >= bar)) => continue,
                        _ => {}
                    }
                    for index in run {
                        candidates[count] = Candidate::from(value(index).key() ^ flip) << 64 | index as Candidate;
                        count += usize::from(worst.is_none_or(|(_, worst)| candidates[count] < worst));
                    }
                    if count > self.most {
                        keep_best(&mut candidates[..count], wanted);
                        let (candidate, mut bar) = (candidates[wanted - 1], T::default());
                        let to = Strip::dense(&raw mut bar, size_of::<T>(), 0);
                        lanes::load(to, row.from(0, candidate as usize), self.x.dtype, [1, 1]);
                        (count, worst) = (wanted, Some((bar, candidate)));
                    }
                }
            }
        }
        count
    }
}

impl<S: Isa> Step for Sorting<S> {
    fn strategy(&self) -> String {
        format!("sort_{}", S::NAME)
    }

    fn tasks(&self) -> usize {
        self.rows.count()
    }

    fn scratch_bytes(&self) -> usize {
        let results = Scratch::bytes::<i64>(self.rows.size * self.epilogue.out.columns);
        Scratch::bytes::<Candidate>(self.most + RUN)
            + Scratch::bytes::<u64>(CHUNK)
            + results
            + self.epilogue.scratch_bytes()
    }

    unsafe fn run(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let wanted = self.epilogue.out.columns;
        let block = Block { rows: self.rows.piece(task), columns: 0..wanted };
        // SAFETY: the scratch memory is aligned, initialised and this task's, and the rows lie in the grid.
        unsafe {
            let candidates =
                std::slice::from_raw_parts_mut(scratch.take::<Candidate>(self.most + RUN), self.most + RUN);
            let buffer = scratch.take::<u64>(CHUNK).cast();
            let results = Strip::dense(scratch.take::<i64>(self.rows.size * wanted), 8, wanted);
            for (line, row) in block.rows.clone().enumerate() {
                let row = self.x.strip(context, row, 0);
                let count = with_lane!(Lane::of(self.x.dtype), T => self.collect::<T>(row, buffer, candidates));
                if count > wanted {
                    keep_best(&mut candidates[..count], wanted);
                }
                candidates[..wanted].sort_unstable();
                for (rank, &candidate) in candidates[..wanted].iter().enumerate() {
                    results.at::<i64>(line, rank).write(candidate as i64);
                }
            }
            self.epilogue.run(self.isa, context, &block, Some(results), scratch);
        }
    }
}
