//! The reshapes around attention, as finer batch axes.

use crate::kernel::{Kernel, View, merge_axes};
use crate::tensor::{Dims, MAX_RANK, PerAxis};

/// Whether two views of one buffer show the same elements in the same row-major order.
pub fn same_order(a: &View, b: &View) -> bool {
    a.offset == b.offset && merge_axes(a.axes()) == merge_axes(b.axes())
}

/// `view` shows all that a Map wrote to `out`. Gives the same elements of its operand `source`, with the batch axes
/// split where that needs it.
pub fn read_through(view: &View, out: &View, source: &View) -> Option<View> {
    let varying: Dims = view.memory_order().into_iter().filter(|&axis| view.strides[axis] != 0).collect();
    let (distinct, order) = (view.permute(&varying), out.memory_order());
    let is_whole = distinct.is_dense() && distinct.len() == out.len() && out.permute(&order).is_dense();
    if !is_whole || view.offset != out.offset {
        return None;
    }
    // The source as `out` lies in memory, so that a stride of `view` counts its elements.
    let runs = merge_axes(source.permute(&order).axes());
    let mut axes = PerAxis::new();
    for (axis, (mut size, stride)) in view.axes().enumerate().rev() {
        let (mut step, before) = (stride as usize, axes.len());
        if size == 1 || stride == 0 {
            axes.push((std::mem::replace(&mut size, 1), 0));
        }
        for &(run, run_stride) in runs.iter().rev() {
            if size == 1 {
                break;
            } else if step.is_multiple_of(run) {
                step /= run;
            } else {
                let taken = size.min(run / step);
                if !run.is_multiple_of(step) || !size.is_multiple_of(taken) || !(run / step).is_multiple_of(taken) {
                    return None;
                }
                axes.push((taken, run_stride * step as isize));
                (size, step) = (size / taken, 1);
            }
        }
        if axis + 2 >= view.rank() && axes.len() > before + 1 {
            return None;
        }
    }
    let (dims, strides) = axes.into_iter().rev().unzip();
    Some(View { dims, strides, ..*source })
}

/// Splits the batch axes of the kernel's views, which hold as many matrices each, until they are the same.
pub fn share_batch(mut kernel: Kernel) -> Option<Kernel> {
    // How many matrices lie within one index of each axis, and within the whole batch.
    let mut counts = PerAxis::from_elem(1, 1);
    for view in kernel.reads().chain([&kernel.out]) {
        let mut count = 1;
        for size in view.dims.iter().rev().skip(2) {
            count *= size;
            if let Err(place) = counts.binary_search(&count) {
                counts.insert(place, count);
            }
        }
    }
    let sizes = counts.windows(2).rev().map(|pair| pair[1].is_multiple_of(pair[0]).then(|| pair[1] / pair[0]));
    let batch = sizes.collect::<Option<Dims>>().filter(|batch| batch.len() + 2 <= MAX_RANK)?;
    for view in kernel.views_mut() {
        let dims: Dims = batch.iter().chain(&view.dims[view.rank() - 2..]).copied().collect();
        *view = view.reshape(&dims)?;
    }
    Some(kernel)
}
