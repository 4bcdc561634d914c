//! The memory behind a problem's pointers.

use num_complex::Complex64;

use super::format_of;
use crate::blas::call::Call;
use crate::blas::extent::Extent;
use crate::blas::logging::Described;
use crate::blas::lower::array;
use crate::blas::schema::{Form, Kind, Layout, Shape};
use crate::error::Result;
use crate::handle::{DeviceBuffer, Handle};
use crate::kernel::complex::host_address;
use crate::kernel::linear::{Format, Pattern, Starts};
use crate::tensor::HostMemory;

/// Data repeats after this many elements. It is a prime, so that no wrong stride lands on the right values.
const PERIOD: usize = 65521;

/// The memory of one pointer argument.
#[derive(Clone, Copy)]
pub struct Span {
    /// Where in it the pointer points, which is not the start if the stride is negative.
    pub offset: usize,
    pub bytes: usize,
}

/// Of one member, with an empty one taken to have an element.
pub fn extent(call: &Call, index: usize) -> Extent {
    let size = call.size_of(index).map(|size| size.max(1) as usize);
    Extent::new(&array(call, index, format_of(call, index)), size)
}

/// From one member's first element to its last, padding after the last column included.
pub fn member_elements(call: &Call, index: usize) -> i64 {
    let [rows, columns] = call.size_of(index).map(|size| size.max(1));
    let step = i64::from(call.data[index].step).abs().max(1);
    if call.describe(index).layout == Layout::Matrix { step * columns } else { step * rows }
}

/// For a call without arrays of pointers. One that `is_idle` touches nothing, so it gets one element for each.
pub fn spans(call: &Call, is_idle: bool) -> Vec<Span> {
    let span = |index: usize| {
        let format = format_of(call, index);
        match array(call, index, format).starts {
            Starts::Strided { first, stride_bytes } if !is_idle && call.describe(index).layout != Layout::Scalar => {
                let (lowest, bytes) = extent(call, index).span(first, stride_bytes, call.batch_count.max(1) as usize);
                Span { offset: call.data[index].address.wrapping_sub(lowest) as usize, bytes }
            }
            _ => Span { offset: 0, bytes: format.size() },
        }
    };
    (0..call.function.routine.data.len()).map(span).collect()
}

pub struct Operands {
    /// The problem's call, with its pointers.
    pub call: Call,
    pub spans: Vec<Span>,
    /// On the device, for each pointer argument that is no scalar.
    pub arrays: Vec<Option<DeviceBuffer>>,
    /// Scalars and arrays of pointers.
    _on_host: Vec<HostMemory>,
}

impl Operands {
    pub fn new(handle: &Handle, problem: &Described, strided: &Call, spans: Vec<Span>, is_idle: bool) -> Result<Self> {
        let (mut call, mut arrays, mut on_host) = (problem.call, Vec::new(), Vec::new());
        for (index, span) in spans.iter().enumerate() {
            let format = format_of(&call, index);
            let mut keep = |memory: HostMemory| {
                let address = host_address(memory.start());
                on_host.push(memory);
                address
            };
            if let Some(value) = problem.scalars[index] {
                let mut memory = HostMemory::zeroed(format.size())?;
                format.encode(value, &mut memory);
                call.data[index].address = keep(memory);
                arrays.push(None);
                continue;
            }
            // Any of these may be read as rotm's flag, so each must be one.
            let whole = !format.dtype.is_float() || (call.function.routine.kind == Kind::Rotm && index == 2);
            let triangle =
                call.pattern_of(index).filter(|_| call.describe(index).shape == Shape::Triangular && !is_idle);
            let scale =
                triangle.map_or(1.0, |Pattern { size, below, above, .. }| 1.0 / size[0].min(below + above + 1) as f64);
            let mut buffer = generate(handle, format, span.bytes, whole, scale, index as u64)?;
            if let Some(pattern) = triangle {
                set_diagonals(&mut buffer, strided, index, pattern, span.offset)?;
            }
            let start = host_address(buffer.pointer()) + span.offset as u64;
            call.data[index].address = start;
            arrays.push(Some(buffer));
            if call.function.form == Form::Batched && call.describe(index).is_batched() && !is_idle {
                let mut list = HostMemory::zeroed(call.batch_count.max(1) as usize * size_of::<u64>())?;
                let stride_bytes = strided.data[index].stride as u64 * format.size() as u64;
                let pointers = bytemuck::cast_slice_mut::<u8, u64>(&mut list).iter_mut();
                pointers.zip(0..).for_each(|(pointer, member)| *pointer = start + member * stride_bytes);
                call.data[index].address = keep(list);
            }
        }
        Ok(Self { call, spans, arrays, _on_host: on_host })
    }
}

/// Diagonals near 1 in size, beside small other elements, keep the data in range however often it is solved for.
fn set_diagonals(buffer: &mut DeviceBuffer, call: &Call, index: usize, pattern: Pattern, offset: usize) -> Result<()> {
    let (format, mut bytes) = (format_of(call, index), super::verify::download(buffer)?);
    let placement = pattern.placement(call.data[index].step as isize);
    for (member, at) in
        (0..call.batch_count as isize).flat_map(|member| (0..pattern.size[0]).map(move |at| (member, at)))
    {
        let elements = member * call.data[index].stride as isize + placement.of(at, at);
        let phase = if format.complex { at as f64 } else { at as f64 * std::f64::consts::PI };
        let value = Complex64::from_polar(1.0 + (at as f64).sin() / 256.0, phase);
        format.encode(value, &mut bytes[offset.wrapping_add_signed(elements * format.size() as isize)..]);
    }
    buffer.write(0, &bytes)
}

/// Seeded noise from -0.5 to 0.5 times `scale`, or `whole` numbers from -1 to 1.
fn generate(handle: &Handle, format: Format, bytes: usize, whole: bool, scale: f64, seed: u64) -> Result<DeviceBuffer> {
    let (mut buffer, mut random) = (handle.allocate(bytes)?, fastrand::Rng::with_seed(seed));
    let mut part = || if whole { random.i8(-1..=1).into() } else { (random.f64() - 0.5) * scale };
    let mut period = vec![0; bytes.min(PERIOD * format.size())];
    period.chunks_exact_mut(format.size()).for_each(|element| format.encode(Complex64::new(part(), part()), element));
    // A GPU takes large pieces faster.
    let piece = period.repeat((bytes / period.len()).min(32));
    for offset in (0..bytes).step_by(piece.len()) {
        buffer.write(offset, &piece[..piece.len().min(bytes - offset)])?;
    }
    Ok(buffer)
}
