//! Matrix products of integers and of f64: blocks are copied as lanes, and multiplied in small tiles.

use crate::cpu::elementwise::Interpreter;
use crate::cpu::elementwise::lanes::{self, Lane, Scalar};
use crate::cpu::grid::{Block, Grid, Strip};
use crate::cpu::simd::Isa;
use crate::cpu::step::{Context, Scratch, Split, Step, pieces};
use crate::kernel::{Kernel, View};

/// The side of every block, and the rows and columns of a tile.
const SIDE: usize = 64;
const ROWS: usize = 4;
const COLUMNS: usize = 8;

type Square<T> = [[T; SIDE]; SIDE];

pub struct LaneProduct<S> {
    isa: S,
    a: Grid,
    b: Grid,
    epilogue: Interpreter,
    m: usize,
    rows: Split,
    columns: Split,
}

impl<S: Isa> LaneProduct<S> {
    pub fn new(isa: S, kernel: &Kernel, a: &View, b: &View) -> Self {
        let &[m, n] = kernel.out.dims.last_chunk().expect("a product has two axes or more");
        let (rows, columns) = (Split::new(m, SIDE, ROWS), Split::new(n, SIDE, COLUMNS));
        Self {
            isa,
            a: Grid::new(a),
            b: Grid::new(b),
            epilogue: Interpreter::new(&kernel.expr, &kernel.out),
            m,
            rows,
            columns,
        }
    }

    /// Adds the product of the first two squares to the third. Whole tiles are computed, whatever their spare lanes hold.
    ///
    /// # Safety
    /// They are three pieces of this task's scratch memory, each a `Square<T>`.
    #[inline(never)]
    unsafe fn multiply<T: Scalar>(&self, squares: [Strip; 3], [m, n, k]: [usize; 3]) {
        let [a, b, sums] = squares.map(|square| square.start.cast::<Square<T>>());
        // SAFETY: scratch memory is aligned and initialised, and any bits are a lane.
        let (a, b, sums) = unsafe { (&*a, &*b, &mut *sums) };
        self.isa.enter(
            #[inline(always)]
            || {
                for (a, sums) in
                    a.as_chunks::<ROWS>().0.iter().zip(sums.as_chunks_mut::<ROWS>().0).take(m.div_ceil(ROWS))
                {
                    for tile in 0..n.div_ceil(COLUMNS).min(SIDE / COLUMNS) {
                        let mut totals = [[T::default(); COLUMNS]; ROWS];
                        for (step, b) in b.iter().enumerate().take(k) {
                            for (totals, a) in totals.iter_mut().zip(a) {
                                for (total, &b) in totals.iter_mut().zip(&b.as_chunks::<COLUMNS>().0[tile]) {
                                    *total = total.plus(a[step].times(b));
                                }
                            }
                        }
                        for (sums, totals) in sums.iter_mut().zip(totals) {
                            for (sum, total) in sums.as_chunks_mut::<COLUMNS>().0[tile].iter_mut().zip(totals) {
                                *sum = sum.plus(total);
                            }
                        }
                    }
                }
            },
        );
    }
}

impl<S: Isa> Step for LaneProduct<S> {
    fn strategy(&self) -> String {
        format!("gemm_{}_{ROWS}x{COLUMNS}_{}", self.a.dtype, S::NAME)
    }

    fn tasks(&self) -> usize {
        self.epilogue.out.rows.len() / self.m * self.rows.count() * self.columns.count()
    }

    fn scratch_bytes(&self) -> usize {
        3 * Scratch::bytes::<Square<u64>>(1) + self.epilogue.scratch_bytes()
    }

    unsafe fn run(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let (dtype, lane, k) = (self.a.dtype, Lane::of(self.a.dtype), self.a.columns);
        let (columns, task) = (self.columns.piece(task % self.columns.count()), task / self.columns.count());
        let (rows, batch) = (self.rows.piece(task % self.rows.count()), task / self.rows.count());
        let block = Block { rows: batch * self.m + rows.start..batch * self.m + rows.end, columns: columns.clone() };
        let squares @ [a, b, sums] = [(); 3].map(|()| Strip::dense(scratch.take::<Square<u64>>(1), lane.size(), SIDE));
        // SAFETY: each block lies in its grid and fits its square.
        unsafe {
            sums.start.write_bytes(0, rows.len() * SIDE * lane.size());
            for steps in pieces(0..k, SIDE) {
                lanes::load_block(
                    self.isa,
                    a,
                    &self.a,
                    context,
                    &Block { rows: block.rows.clone(), columns: steps.clone() },
                );
                let right = Block { rows: batch * k + steps.start..batch * k + steps.end, columns: columns.clone() };
                lanes::load_block(self.isa, b, &self.b, context, &right);
                let size = [rows.len(), columns.len(), steps.len()];
                match lane {
                    Lane::F64 => self.multiply::<f64>(squares, size),
                    Lane::I32 => self.multiply::<i32>(squares, size),
                    _ => self.multiply::<i64>(squares, size),
                }
            }
            let results = Strip::dense(a.start, dtype.size(), SIDE);
            lanes::store(results, sums, dtype, [rows.len(), columns.len()]);
            self.epilogue.run(self.isa, context, &block, Some(results), scratch);
        }
    }
}
