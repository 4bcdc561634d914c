//! A leaf of a triangular product or solution.
//!
//! It takes a strip of columns at a time, along the lanes of a buffer, and does its own corner of each tile in registers.

use std::ops::Range;

use num_complex::Complex64;

use crate::cpu::grid::Strip;
use crate::cpu::linear::blocking::{STACK_BYTES, Stack};
use crate::cpu::linear::strip;
use crate::cpu::linear::tile::{Matrices, join_parts, multiply_add, strip_width};
use crate::cpu::linear::update::Coefficient;
use crate::cpu::patches::TILE_ROWS;
use crate::cpu::simd::{Isa, Pack, Real};
use crate::cpu::step::pieces;
use crate::cpu::transpose::copy_matrix;
use crate::kernel::complex::{divide, host_pointer};
use crate::kernel::linear::{Fill, Linear, LinearOp};
use crate::kernel::reference;

/// The most rows of a leaf. The widest strip of them fills the stack's scratch memory.
pub const LEAF: usize = STACK_BYTES / 256;

/// A lower triangle. An upper one is walked from its last row and column, by negative strides.
struct Leaf<T> {
    a: Matrices<T>,
    rows: usize,
    solves: bool,
    conjugates: bool,
    alpha: Coefficient<T>,
    /// For solving, their reciprocals.
    diagonal: *const [T; 2],
}

/// # Safety
/// As for `Backend::enqueue`, with `columns` belonging to this task.
#[inline(never)]
pub unsafe fn run_leaf<S: Isa, T: Real>(isa: S, linear: &Linear, member: usize, columns: Range<usize>) {
    let LinearOp::Triangular { solves, alpha, a, b, out } = linear.op else { unreachable!("it is a leaf") };
    let (rows, parts, size) = (linear.m, b.format.parts(), b.format.size());
    let (apex, direction) = if a.is_lower() { (0, 1) } else { (rows - 1, -1) };
    let [row, column] = a.general().strides.map(|stride| stride * parts as isize * direction);
    let matrix = Matrices::<T> { start: host_pointer(a.address(member, apex, apex)), row, column, member: 0 };
    let mut diagonal = std::mem::MaybeUninit::<[[T; 2]; LEAF]>::uninit();
    let diagonal = diagonal.as_mut_ptr().cast::<[T; 2]>();
    // SAFETY: only the triangle and this task's columns are touched, and the buffers hold a leaf's rows.
    unsafe {
        for index in 0..rows {
            let mut value = Complex64::ONE;
            if a.pattern.fill == Fill::Zeros {
                let element = matrix.at(index).offset(index as isize * column);
                let im = if parts == 2 { element.add(1).read_unaligned().into() } else { 0.0 };
                value = Complex64::new(element.read_unaligned().into(), if a.array.conjugate { -im } else { im });
                value = if solves { divide(Complex64::ONE, value) } else { value };
                // A reciprocal outside the normal range cannot stand in for dividing.
                let normal = if size_of::<T>() == 4 {
                    f32::MIN_POSITIVE.into()..f32::MAX.into()
                } else {
                    f64::MIN_POSITIVE..f64::MAX
                };
                if solves && !normal.contains(&value.l1_norm()) {
                    return columns.for_each(|column| _ = reference::linear::run_column(linear, member, column));
                }
            }
            diagonal.add(index).write([T::from_f64(value.re), T::from_f64(value.im)]);
        }
        let leaf = Leaf {
            a: matrix,
            rows,
            solves,
            conjugates: a.array.conjugate,
            alpha: Coefficient::of(alpha, false),
            diagonal,
        };
        let (mut stack, lanes) = (Stack::new(), T::Wide::<S>::LANES);
        let buffer = stack.scratch().0.cast::<T>();
        for columns in pieces(columns, strip_width::<S, T>() / parts) {
            let packs = (columns.len() * parts).div_ceil(lanes);
            let is_wide = 2 * packs > S::TILE_VECTORS;
            let pitch = lanes * if is_wide { S::TILE_VECTORS } else { packs };
            let (lines, extent) = (Strip::dense(buffer, size, pitch / parts), [rows, columns.len()]);
            let (source, target) = (strip(&b, member, 0, columns.start), strip(&out, member, 0, columns.start));
            // Whole packs are not worth copying if they are few, or spread over all the sets of the cache.
            let is_near = rows <= LEAF / 4 || target.row_stride % 128 == 64;
            let is_whole = columns.len() * parts == pitch;
            let in_place = is_whole && is_near && out.strides[1] == 1 && source.start == target.start;
            if !is_whole {
                buffer.write_bytes(0, rows * pitch);
            }
            if !in_place {
                copy_matrix(isa, lines, source, extent, size);
            }
            let own = if in_place { target } else { lines };
            let (x, step) = (own.at::<T>(apex, 0), own.row_stride / size_of::<T>() as isize * direction);
            match (is_wide, const { S::TILE_VECTORS }) {
                (true, 4) => leaf.run::<T::Wide<S>, 4>(isa, parts, x, step),
                (true, _) => leaf.run::<T::Wide<S>, 2>(isa, parts, x, step),
                _ => (0..packs).for_each(|pack| leaf.run::<T::Wide<S>, 1>(isa, parts, x.add(pack * lanes), step)),
            }
            match out.strides[1] {
                _ if in_place => {}
                1 => copy_matrix(isa, target, lines, extent, size),
                _ => copy_matrix(isa, target.turned(), lines.turned(), [columns.len(), rows], size),
            }
        }
    }
}

impl<T: Real> Leaf<T> {
    /// Works in place on rows of `N` packs, which start at `x` and are `step` reals apart.
    #[inline(always)]
    unsafe fn run<P: Pack<Real = T>, const N: usize>(&self, isa: P::Isa, parts: usize, x: *mut T, step: isize) {
        // SAFETY: passed on.
        unsafe {
            match parts {
                1 => isa.enter(
                    #[inline(always)]
                    move || self.run_tiles::<P, N, false>(isa, x, step),
                ),
                _ => isa.enter(
                    #[inline(always)]
                    move || self.run_tiles::<P, N, true>(isa, x, step),
                ),
            }
        }
    }

    #[inline(always)]
    unsafe fn run_tiles<P: Pack<Real = T>, const N: usize, const COMPLEX: bool>(
        &self,
        isa: P::Isa,
        x: *mut T,
        step: isize,
    ) {
        let (shift, a) = (usize::from(COMPLEX), self.a);
        let (height, tiles) = (TILE_ROWS >> shift, self.rows.div_ceil(TILE_ROWS >> shift));
        for tile in 0..tiles {
            // A product needs the rows before it as they were.
            let first = height * if self.solves { tile } else { tiles - 1 - tile };
            let (count, mut offsets) = (height.min(self.rows - first), [0; TILE_ROWS]);
            for (row, offset) in offsets.iter_mut().enumerate() {
                *offset = (row >> shift).min(count - 1) as isize * a.row + (row & shift) as isize;
            }
            let (mut left, mut right) = (a.at(first), x);
            let mut sums = [[P::splat(isa, T::zeroed()); N]; TILE_ROWS];
            // SAFETY: promised by the caller. Rows past the last repeat it, and are not stored.
            unsafe {
                for _ in 0..first {
                    sums = multiply_add::<P, TILE_ROWS, N, false>(isa, sums, (left, &offsets), right, P::LANES);
                    (left, right) = (left.wrapping_offset(a.column), right.wrapping_offset(step));
                }
                macro_rules! finish_rows {
                    ($($row:literal)+) => {$(if $row < height && $row < count {
                        let [re, im] = self.diagonal.add(first + $row).read();
                        let diagonal = Coefficient { re, im, conjugates: false }.spread::<P, COMPLEX>(isa);
                        let (alpha, own) = (self.alpha.spread::<P, COMPLEX>(isa), ($row << shift) % TILE_ROWS);
                        let (left, right) = (left.wrapping_offset($row * a.column), right.wrapping_offset($row * step));
                        let mut values = match COMPLEX {
                            true => join_parts(isa, [sums[own], sums[(own + 1) % TILE_ROWS]], [self.conjugates, false])[0],
                            false => sums[own],
                        };
                        for (pack, value) in values.iter_mut().enumerate() {
                            let (place, given) = (right.add(pack * P::LANES), P::load(isa, right.add(pack * P::LANES)));
                            if self.solves {
                                *value = diagonal.times::<COMPLEX>(alpha.times::<COMPLEX>(given) - *value);
                                value.store(place);
                            } else {
                                alpha.times::<COMPLEX>(diagonal.times_plus::<COMPLEX>(given, *value)).store(place);
                                *value = given;
                            }
                        }
                        for later in ($row + 1) << shift..TILE_ROWS {
                            let factor = P::splat(isa, left.offset(offsets[later]).read_unaligned());
                            for pack in 0..N {
                                sums[later][pack] = factor.mul_add(values[pack], sums[later][pack]);
                            }
                        }
                    })+};
                }
                finish_rows!(0 1 2 3 4 5);
            }
        }
    }
}
