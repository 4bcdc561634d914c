//! Packs weights into the panels that every back end reads.

use super::Builder;
use super::builder::row_major;
use super::call::broadcast;
use crate::error::Result;
use crate::kernel::{PANEL, View};

/// Packs `[groups, n, k..]`, whose trailing axes together are the rows of each matrix, as `[groups, panels, k, PANEL]`.
///
/// The type stays: kernels widen 16-bit floats as they read them.
pub fn pack(b: &mut Builder, matrices: &View) -> Result<View> {
    let (groups, n, rows) = (matrices.dims[0], matrices.dims[1], &matrices.dims[2..]);
    let (panels, full, rest) = (n.div_ceil(PANEL), n / PANEL, n % PANEL);
    let dtype = matrices.dtype;
    let out = b.temporary(dtype, &[groups, panels, rows.iter().product(), PANEL], &row_major(4))?;
    let split = |view: &View, dims: &[&[usize]]| view.reshape(&dims.concat()).expect("any axis can be split");
    let target = split(&out, &[&[groups, panels], rows, &[PANEL]]);
    let lanes = target.rank() - 1;
    let columns = |start: usize, panels: usize, width: usize| {
        split(&matrices.narrow(1, start, panels * width), &[&[groups, panels, width], rows]).move_axis(2, lanes)
    };
    let mut kernels = vec![b.copy_kernel(columns(0, full, PANEL), target.narrow(1, 0, full))];
    if rest > 0 {
        let (last, zero) = (target.narrow(1, full, 1), b.literal(dtype, &[], [0.0])?);
        let padding = last.narrow(lanes, rest, PANEL - rest);
        kernels.push(b.copy_kernel(columns(full * PANEL, 1, rest), last.narrow(lanes, 0, rest)));
        kernels.push(b.copy_kernel(broadcast(&zero, &padding.dims)?, padding));
    }
    b.emit(&out, kernels)?;
    Ok(out)
}
