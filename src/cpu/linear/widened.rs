//! Runs a chunk on copies of its arrays in a wider type: for 16-bit floats, f64 sums of f32, and norms that need scaling.

use std::mem::MaybeUninit;

use super::chunk::{self, Partial};
use super::{join, strip};
use crate::cpu::elementwise::lanes::{self, convert};
use crate::cpu::grid::{Block, Strip};
use crate::cpu::simd::{Isa, Real};
use crate::cpu::step::pieces;
use crate::kernel::complex::host_address;
use crate::kernel::linear::{Array, Fold, Format, Linear, LinearOp, Starts};
use crate::tensor::DType;

const PIECE: usize = 256;

/// Copies elements of `from_type`, or the parts of complex ones, as reals of `T`'s type.
///
/// # Safety
/// Both strips hold `size`.
pub unsafe fn widen<T: Real>(to: Strip, from: Strip, from_type: DType, size: [usize; 2]) {
    // SAFETY: passed on.
    unsafe {
        match (from_type, T::DTYPE) {
            (DType::I8, _) => convert(to, from, size, |x: i8| T::from_f64(x.into())),
            (DType::F32, DType::F64) => convert(to, from, size, |x: f32| f64::from(x)),
            _ => lanes::load(to, from, from_type, size),
        }
    }
}

/// What is read is multiplied by `scale` first.
///
/// # Safety
/// As for `chunk::run`.
#[inline(never)]
pub unsafe fn run<S: Isa, T: Real>(isa: S, linear: &Linear, member: usize, block: &Block, scale: f64) -> Partial {
    let mut buffers = [MaybeUninit::<[[T; 2]; PIECE]>::uninit(); 3];
    let mut total = None;
    for (column, rows) in
        block.columns.clone().flat_map(|column| pieces(block.rows.clone(), PIECE).map(move |rows| (column, rows)))
    {
        let mut copy = Linear { batch: 1, m: rows.len(), n: 1, ..*linear };
        let (mut buffers, mut written) = (buffers.iter_mut(), [None; 3]);
        let is_fold = matches!(linear.op, LinearOp::Fold { .. } | LinearOp::Dot { .. });
        let mut position = 0;
        copy.for_each_array(|used| {
            let (buffer, format) =
                (buffers.next().expect("no more than three arrays").as_mut_ptr().cast::<T>(), used.array.format);
            // The parameters of a `Transform` are read in their own type, and a fold's result is written by the caller.
            let is_line =
                if is_fold { !used.writes } else { position < 2 || !matches!(linear.op, LinearOp::Transform { .. }) };
            if !is_line {
                used.array.starts = used.array.only(member, 0);
            } else if used.size[0] > 0 {
                // In these strips a column is an element, and a row is one of its parts.
                let original = strip(used.array, member, rows.start, column);
                let original =
                    Strip { row_stride: format.dtype.size() as isize, column_stride: original.row_stride, ..original };
                let wide = Strip {
                    start: buffer.cast(),
                    row_stride: size_of::<T>() as isize,
                    column_stride: (format.parts() * size_of::<T>()) as isize,
                };
                let size = [format.parts(), rows.len()];
                if used.reads {
                    // SAFETY: the buffer has room for a piece.
                    unsafe { widen::<T>(wide, original, format.dtype, size) };
                    if scale != 1.0 {
                        // SAFETY: as above.
                        unsafe { convert(wide, wide, size, |x: T| x * T::from_f64(scale)) };
                    }
                }
                written[position] = used.writes.then_some((original, wide, format.dtype, size));
                let starts = Starts::Strided { first: host_address(buffer), stride_bytes: 0 };
                *used.array = Array { starts, strides: [1, 0], ..*used.array };
            }
            if is_line {
                used.array.format = Format { dtype: T::DTYPE, ..format };
            }
            position += 1;
        });
        // SAFETY: the copy's arrays are the buffers, and what is stored back is this piece.
        let mut partial = unsafe {
            let partial = chunk::run_any::<S, T>(isa, &copy, 0, &Block { rows: 0..rows.len(), columns: 0..1 });
            written
                .into_iter()
                .flatten()
                .for_each(|(original, wide, dtype, size)| lanes::store(original, wide, dtype, size));
            partial
        };
        if let LinearOp::Fold { fold: Fold::Largest | Fold::Smallest, .. } = linear.op {
            partial[1] += rows.start as f64;
        }
        total = Some(total.map_or(partial, |total| join(linear, total, partial)));
    }
    total.unwrap_or_default()
}
