//! Fourier transforms by Stockham's method, which needs no reordering. Each lane of a vector transforms one row.

use std::marker::PhantomData;

use super::elementwise::Interpreter;
use super::grid::{Block, Origin, Strip, Walk};
use super::simd::{Isa, Pack, Real};
use super::step::{Context, Scratch, Split, Step, TASK_ELEMENTS, pieces};
use super::transpose::copy_matrix;
use crate::kernel::Kernel;
use crate::kernel::fft::{Fft, MAX_RADIX, radices};
use crate::tensor::{DType, Dims};

pub fn step<S: Isa>(isa: S, kernel: &Kernel, body: &Fft) -> Box<dyn Step> {
    match body.x.dtype {
        DType::F64 => Box::new(Transform::<S, f64>::new(isa, kernel, body)),
        _ => Box::new(Transform::<S, f32>::new(isa, kernel, body)),
    }
}

/// The real and the imaginary parts of a vector's worth of rows.
type Complex<V> = [V; 2];

struct Transform<S, T> {
    isa: S,
    real: PhantomData<fn() -> T>,
    x: Origin,
    rows: Walk,
    /// The inputs and the parts of a row, with their strides in bytes.
    row_axes: [(usize, isize); 2],
    roots: Origin,
    len: usize,
    radices: Dims,
    tasks: Split,
    /// It has the rows of real parts, then those of imaginary parts.
    epilogue: Interpreter,
}

impl<S: Isa, T: Real> Transform<S, T> {
    const LANES: usize = T::Wide::<S>::LANES;

    fn new(isa: S, kernel: &Kernel, body: &Fft) -> Self {
        let (x, last) = (&body.x, body.x.rank() - 1);
        let Kernel { expr, out, .. } = kernel.rearranged(|view| view.move_axis(last, 0));
        let rows = Walk::new(x, 0..last - 1);
        Self {
            isa,
            real: PhantomData,
            x: Origin::new(x),
            row_axes: [last - 1, last].map(|axis| (x.dims[axis], x.strides[axis] * size_of::<T>() as isize)),
            roots: Origin::new(&body.roots),
            len: body.len(),
            radices: radices(body.len()).expect("its factors are small"),
            tasks: Split::new(rows.len(), TASK_ELEMENTS / body.len(), Self::LANES),
            rows,
            epilogue: Interpreter::new(&expr, &out),
        }
    }

    /// One part of a line of `Complex`, with a row for each number and a column for each lane.
    fn part(line: *mut T, part: usize) -> Strip {
        Strip::dense(line.wrapping_add(part * Self::LANES), size_of::<T>(), 2 * Self::LANES)
    }

    #[inline(always)]
    unsafe fn run_task(&self, task: usize, context: &Context, mut scratch: Scratch) {
        let ([(inputs, input_stride), (parts, part_stride)], size) = (self.row_axes, size_of::<T>());
        let (reals, bins) = (2 * self.len * Self::LANES, self.epilogue.out.columns);
        let [mut from, mut to] = [(); 2].map(|()| scratch.take::<T>(reals));
        let roots = self.roots.at(context, 0).cast::<T>().cast_const();
        for rows in pieces(self.tasks.piece(task), Self::LANES) {
            // SAFETY: each line has `len` numbers for each lane, which is no fewer than the inputs or the bins.
            unsafe {
                from.write_bytes(0, reals);
                let mut row = rows.start;
                while row < rows.end {
                    let run = self.rows.left_in_run(row).min(rows.end - row);
                    for part in 0..parts {
                        let start = self.x.at(context, self.rows.offset(row) + part as isize * part_stride);
                        let source = Strip { start, row_stride: input_stride, column_stride: self.rows.stride };
                        let target = Self::part(from, part).from(0, row - rows.start);
                        copy_matrix(self.isa, target, source, [inputs, run], size);
                    }
                    row += run;
                }
                let mut done = 1;
                for &radix in &self.radices {
                    match radix {
                        2 => self.stage::<2>(2, done, roots, from, to),
                        3 => self.stage::<3>(3, done, roots, from, to),
                        4 => self.stage::<4>(4, done, roots, from, to),
                        5 => self.stage::<5>(5, done, roots, from, to),
                        _ => self.stage::<MAX_RADIX>(radix, done, roots, from, to),
                    }
                    (from, to, done) = (to, from, done * radix);
                }
                for part in 0..2 {
                    let (values, first) = (Strip::dense(to, size, bins), part * self.rows.len());
                    copy_matrix(self.isa, values, Self::part(from, part).turned(), [rows.len(), bins], size);
                    let block = Block { rows: first + rows.start..first + rows.end, columns: 0..bins };
                    self.epilogue.run(self.isa, context, &block, Some(values), scratch);
                }
            }
        }
    }

    /// Joins transforms of length `done`, stored as `[bin, transform]`, into those `radix` times as long.
    ///
    /// # Safety
    /// `from` and `to` are two lines of `len` numbers, `roots` is the kernel's, and `done * radix` divides `len`.
    #[inline(always)]
    unsafe fn stage<const MOST: usize>(&self, radix: usize, done: usize, roots: *const T, from: *const T, to: *mut T) {
        let (len, lanes, zero) = (self.len, Self::LANES, T::Wide::<S>::splat(self.isa, T::from_f64(0.0)));
        let (left, mut values) = (len / (done * radix), [[zero; 2]; MOST]);
        // SAFETY: every power and every index into a line is below `len`.
        unsafe {
            let mut turns = [[T::from_f64(0.0); 2]; MOST];
            for (index, turn) in turns[..radix].iter_mut().enumerate() {
                *turn = [0, len].map(|part| roots.add(part + index * done * left).read_unaligned());
            }
            for bin in 0..done {
                for transform in 0..left {
                    for (index, value) in values[..radix].iter_mut().enumerate() {
                        let source = from.add(((bin * radix + index) * left + transform) * 2 * lanes);
                        let [re, im] = [Pack::load(self.isa, source), Pack::load(self.isa, source.add(lanes))];
                        *value = [re, im];
                        if index > 0 && bin > 0 {
                            let root = roots.add(index * bin * left);
                            let (cos, sin) = (root.read_unaligned(), root.add(len).read_unaligned());
                            let (cos, sin) = (zero.filled(cos), zero.filled(sin));
                            *value = [re * cos - im * sin, re.mul_add(sin, im * cos)];
                        }
                    }
                    butterfly(
                        &mut values[..radix],
                        &turns[..radix],
                        #[inline(always)]
                        |index, [re, im]| {
                            let target = to.add(((index * done + bin) * left + transform) * 2 * lanes);
                            re.store(target);
                            im.store(target.add(lanes));
                        },
                    );
                }
            }
        }
    }
}

#[inline(always)]
fn sum_and_difference<V: Pack>([a, b]: Complex<V>, [c, d]: Complex<V>) -> [Complex<V>; 2] {
    [[a + c, b + d], [a - c, b - d]]
}

/// Gives `store` each bin of the transform of `values`, whose roots are `turns`. Their number is 2, 4 or odd.
///
/// Bins `k` and `-k` are made together, from the sums and the differences of inputs `j` and `-j`.
#[inline(always)]
fn butterfly<V: Pack>(values: &mut [Complex<V>], turns: &[[V::Real; 2]], store: impl Fn(usize, Complex<V>)) {
    let (radix, pairs, zero) = (values.len(), 1..values.len().div_ceil(2), values[0][0].filled(V::Real::from_f64(0.0)));
    let [mut total, mut first] = [values[0]; 2];
    if radix.is_multiple_of(2) {
        [total, first] = sum_and_difference(first, values[radix / 2]);
    }
    let mut middle = total;
    for index in pairs.clone() {
        [values[index], values[radix - index]] = sum_and_difference(values[index], values[radix - index]);
        [total, middle] = sum_and_difference(total, values[index]);
    }
    store(0, total);
    if radix == 2 || radix == 4 {
        store(radix / 2, if radix == 2 { first } else { middle });
    }
    for bin in pairs.clone() {
        let (mut even, mut odd, mut power) = (first, [zero; 2], 0);
        for index in pairs.clone() {
            power = if power + bin < radix { power + bin } else { power + bin - radix };
            let ([cos, sin], sum, difference) = (turns[power], values[index], values[radix - index]);
            if radix != 4 {
                even = [sum[0].mul_add(zero.filled(cos), even[0]), sum[1].mul_add(zero.filled(cos), even[1])];
            }
            odd = [difference[1].mul_add(zero.filled(-sin), odd[0]), difference[0].mul_add(zero.filled(sin), odd[1])];
        }
        let [ahead, behind] = sum_and_difference(even, odd);
        store(bin, ahead);
        store(radix - bin, behind);
    }
}

impl<S: Isa, T: Real> Step for Transform<S, T> {
    fn strategy(&self) -> String {
        format!("fft_{}_{}", T::DTYPE, S::NAME)
    }

    fn tasks(&self) -> usize {
        self.tasks.count()
    }

    fn scratch_bytes(&self) -> usize {
        2 * Scratch::bytes::<T>(2 * self.len * Self::LANES) + self.epilogue.scratch_bytes()
    }

    unsafe fn run(&self, task: usize, context: &Context, scratch: Scratch) {
        self.isa.enter(
            #[inline(always)]
            // SAFETY: passed on.
            || unsafe { self.run_task(task, context, scratch) },
        );
    }
}
