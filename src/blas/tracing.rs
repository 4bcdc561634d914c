//! Records what a call wrote in the handle's trace.

use super::call::Call;
use super::operand::Operand;
use super::schema::{Form, Layout};
use crate::handle::Handle;
use crate::handle::pointers::Place;
use crate::kernel::View;
use crate::tensor::Heap;
use crate::trace::Label;

/// Records argument `index` as `FUNCTION.ARGUMENT`. A failure is kept for when the trace is closed.
pub fn record(handle: &Handle, call: &Call, index: usize, operand: &Operand, kernel: &str) {
    if !handle.tracer.is_open() {
        return;
    }
    let name = format!("{}.{}", call.function.name(), call.describe(index).name);
    if !handle.tracer.wants(&name) {
        return;
    }
    // What looking takes must not make the call pass its memory cap.
    let _heap = Heap::leave();
    match operand.gathered() {
        Ok(mut packed) => {
            // What the call does not refer to may differ between two runs that agree.
            let mut end = 0;
            operand.for_each_referenced(|run| packed[std::mem::replace(&mut end, run.end)..run.start].fill(0));
            packed[end..].fill(0);
            let (label, place) = (Label { name: &name, kernel, nodes: &[] }, Place::Host(packed.start(), None));
            // SAFETY: the view is that of the packed copy.
            unsafe { handle.capture(label, &packed_view(call, index, operand), &place) }
        }
        Err(error) => handle.tracer.fail(&error),
    }
}

/// The axes are the batch, the rows, the columns and the two parts of a complex number, of those that it has.
fn packed_view(call: &Call, index: usize, Operand { array, extent, members, .. }: &Operand) -> View {
    let (dtype, layout) = (array.format.dtype, call.describe(index).layout);
    let parts = array.format.parts();
    let member_stride = if *members == 1 { 0 } else { extent.packed_bytes() / dtype.size() };
    let batch = (call.function.form != Form::Plain).then_some((call.batch_count as usize, member_stride as isize));
    let rank = match layout {
        Layout::Scalar | Layout::Result | Layout::Cells(1) => 0,
        Layout::Cells(_) | Layout::Vector | Layout::Packed => 1,
        Layout::Matrix => 2,
    };
    // The kernel may have seen a matrix transposed.
    let strides = if rank == 2 { [1, call.size_of(index)[0] as isize] } else { extent.packed_strides };
    let own = call.size_of(index).into_iter().zip(strides).take(rank);
    let own = own.map(|(size, stride)| (size as usize, stride * parts as isize));
    let (dims, strides) = batch.into_iter().chain(own).chain((parts == 2).then_some((2, 1))).unzip();
    View { buffer: 0, dtype, offset: extent.packed_lead_bytes / dtype.size(), dims, strides }
}
