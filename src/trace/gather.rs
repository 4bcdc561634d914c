//! Strides that come from outside: checking them, and copying what they select into row-major order.

use crate::error::{Result, error};
use crate::kernel::{View, coalesce};
use crate::tensor::{DType, Dims, Tensor, element_count};

/// How many far-apart elements of the source one piece of a row takes. Their cache lines serve the next rows too.
const TILE: usize = 32;

/// How many elements lie below the first, and how many from it to the highest, both included.
pub fn reach(dims: &[usize], strides: &[isize]) -> (usize, usize) {
    if dims.contains(&0) {
        return (0, 0);
    }
    dims.iter().zip(strides).fold((0, 1), |(below, above): (usize, usize), (&size, &stride)| {
        let reach = (size - 1).saturating_mul(stride.unsigned_abs());
        if stride < 0 { (below.saturating_add(reach), above) } else { (below, above.saturating_add(reach)) }
    })
}

/// A view that stays within `bytes`. It is dense, unless `strided` gives its first element and its strides.
pub fn checked_view(dtype: DType, dims: &[usize], strided: Option<(usize, &[isize])>, bytes: usize) -> Result<View> {
    element_count(dims)?;
    let mut view = View::dense(0, dtype, dims);
    if let Some((first, strides)) = strided {
        if strides.len() != dims.len() {
            return Err(error!(InvalidSize, "it has {} axes, but {} strides", dims.len(), strides.len()));
        }
        // The stride of an axis of size 1 means nothing, and may be too large to compute with.
        let steps = strides.iter().zip(dims).map(|(&stride, &size)| if size > 1 { stride } else { 0 });
        (view.offset, view.strides) = (first, steps.collect());
    }
    let (below, above) = reach(dims, &view.strides);
    if below > view.offset || view.offset.saturating_add(above) > bytes.min(isize::MAX as usize) / dtype.size() {
        return Err(error!(InvalidSize, "{dtype}{dims:?} reaches outside the {bytes} bytes that it was given"));
    }
    Ok(view)
}

/// The tensor whose element `index` is element `Σ index[axis] * strides[axis]` of `bytes`.
pub fn from_strided(dtype: DType, dims: &[usize], strides: &[isize], bytes: &[u8]) -> Result<Tensor> {
    gather(&checked_view(dtype, dims, Some((0, strides)), bytes.len())?, bytes)
}

/// `bytes` are the view's buffer, and need no alignment.
pub fn gather(view: &View, bytes: &[u8]) -> Result<Tensor> {
    let mut tensor = Tensor::zeros(view.dtype, &view.dims)?;
    match view.dtype.size() {
        _ if view.is_empty() => {}
        1 => copy::<1>(view.clone(), bytes, tensor.bytes_mut()),
        2 => copy::<2>(view.clone(), bytes, tensor.bytes_mut()),
        4 => copy::<4>(view.clone(), bytes, tensor.bytes_mut()),
        _ => copy::<8>(view.clone(), bytes, tensor.bytes_mut()),
    }
    Ok(tensor)
}

fn copy<const SIZE: usize>(mut source: View, from: &[u8], to: &mut [u8]) {
    let (from, to) = (from.as_chunks::<SIZE>().0, to.as_chunks_mut::<SIZE>().0);
    let mut target = View::dense(0, source.dtype, &source.dims);
    coalesce(&mut [&mut target, &mut source]);
    while source.rank() < 2 {
        (source, target) = (source.insert_axis(0, 1), target.insert_axis(0, 1));
    }
    let last = source.rank() - 1;
    let nearest = source.memory_order().into_iter().rfind(|&axis| axis != last).expect("there are two axes");
    let others: Dims = (0..last).filter(|&axis| axis != nearest).collect();
    let (from_planes, to_planes) = (source.permute(&others), target.permute(&others));
    let (columns, step) = (source.dims[last], source.strides[last]);
    let (from_pitch, to_pitch) = (source.strides[nearest], target.strides[nearest] as usize);
    let tile = if step == 1 { columns } else { TILE };
    for plane in 0..from_planes.len() {
        let (from_plane, to_plane) = (from_planes.position(plane) as isize, to_planes.position(plane));
        for column in (0..columns).step_by(tile) {
            for row in 0..source.dims[nearest] {
                let first = from_plane + row as isize * from_pitch + column as isize * step;
                let piece = &mut to[to_plane + row * to_pitch + column..][..tile.min(columns - column)];
                if step == 1 {
                    piece.copy_from_slice(&from[first as usize..][..columns]);
                } else {
                    piece.iter_mut().zip(0..).for_each(|(element, at)| *element = from[(first + at * step) as usize]);
                }
            }
        }
    }
}
