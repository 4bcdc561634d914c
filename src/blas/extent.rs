//! The bytes that an array covers.

use crate::kernel::Runs;
use crate::kernel::linear::{Array, Starts};

/// The memory of one member of a batch, as evenly spaced runs from its lowest address up.
#[derive(Clone, Copy)]
pub struct Extent {
    /// How far element `[0, 0]` lies above the lowest address.
    pub lead_bytes: usize,
    pub runs: Runs,
    /// The strides, and the place of element `[0, 0]` in bytes, once the runs are moved side by side.
    pub packed_strides: [isize; 2],
    pub packed_lead_bytes: usize,
}

impl Extent {
    /// For a vector, or a matrix that has unit stride one way. Sizes saturate, and then fit no memory.
    #[inline(always)]
    pub fn new(array: &Array, size: [usize; 2]) -> Self {
        let element = array.format.size();
        let count = |axis: usize| if array.strides[axis] == 0 { 1 } else { size[axis] };
        let is_inner = |axis: usize| count(axis) == 1 || array.strides[axis] == 1;
        let inner = if is_inner(0) && (count(0) > 1 || !is_inner(1)) { 0 } else { 1 };
        let (outer, stride) = (1 - inner, array.strides[1 - inner]);
        let run_bytes = count(inner) * element;
        let pitch_bytes = if count(outer) == 1 { run_bytes } else { stride.unsigned_abs() * element };
        let back = if stride < 0 { count(outer) - 1 } else { 0 };
        let (within, between) = (array.strides[inner].signum(), stride.signum() * count(inner) as isize);
        Self {
            lead_bytes: back.saturating_mul(pitch_bytes),
            runs: Runs { count: count(outer), run_bytes, pitch_bytes },
            packed_strides: if inner == 0 { [within, between] } else { [between, within] },
            packed_lead_bytes: back.saturating_mul(run_bytes),
        }
    }

    pub fn packed_bytes(&self) -> usize {
        self.runs.count.saturating_mul(self.runs.run_bytes)
    }

    /// The lowest address and the size of `batch` members from `first` on, `stride_bytes` apart.
    #[inline(always)]
    pub fn span(&self, first: u64, stride_bytes: i64, batch: usize) -> (u64, usize) {
        let reach = usize::try_from(stride_bytes.unsigned_abs()).unwrap_or(usize::MAX).saturating_mul(batch - 1);
        let lowest =
            first.wrapping_sub(self.lead_bytes as u64).wrapping_sub(if stride_bytes < 0 { reach as u64 } else { 0 });
        (lowest, self.runs.span_bytes().saturating_add(reach))
    }
}

/// Whether two of the elements of an array that is written have one address, as an increment or a stride of 0 causes.
#[inline(always)]
pub fn repeats(array: &Array, size: [usize; 2], batch: usize) -> bool {
    let shared = batch > 1 && matches!(array.starts, Starts::Strided { stride_bytes: 0, .. });
    shared || (size[0] > 1 && array.strides[0] == 0)
}
