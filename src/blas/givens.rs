//! rotg and rotmg: a few scalar operations for each member, done on the host in f64.

use num_complex::Complex64;

use super::call::Call;
use super::lower::array;
use super::numerics;
use super::operand::Operand;
use super::refusal::Refusal;
use super::schema::{Access, Kind};
use crate::cpu::Real;
use crate::error::Result;
use crate::kernel::complex::host_pointer;
use crate::tensor::{DType, HostMemory};

/// # Safety
/// Pointers that Tachy did not allocate hold what the call says.
pub unsafe fn run(call: &Call, check_numerics: u32, on_written: impl Fn(usize, &Operand)) -> Result<()> {
    let Ok(batch @ 1..) = usize::try_from(call.batch_count) else { return Ok(()) };
    let count = call.function.routine.data.len();
    if let Some(index) = (0..count).find(|&index| call.data[index].address == 0) {
        return Err(Refusal::Null(index).explain(call));
    }
    let fetch = |index: usize| -> Result<_> {
        let format = call.type_of(index).expect("these routines state no types").format();
        let size = call.size_of(index).map(|size| size as usize);
        // SAFETY: passed on.
        let operand = unsafe { Operand::new(call, index, array(call, index, format), size)? };
        operand.gathered().map(|packed| (operand, packed))
    };
    let mut arguments = (0..count).map(fetch).collect::<Result<Vec<_>>>()?;
    // rotmg leaves the entries of `param` that the flag implies, so they may hold anything.
    let scan = |arguments: &[(Operand, HostMemory)], unused: Access, inputs: bool| {
        let mut scanned = (0..4).filter(|&index| call.describe(index).access != unused);
        scanned.try_for_each(|index| numerics::check(check_numerics, call, index, &arguments[index].0, inputs))
    };
    scan(&arguments, Access::Write, true)?;
    for member in 0..batch {
        let mut cells = [std::ptr::null_mut(); 5];
        for (cell, (operand, packed)) in cells.iter_mut().zip(&mut arguments) {
            let bytes = operand.extent.packed_bytes();
            *cell = packed[member % operand.members * bytes..].as_mut_ptr();
        }
        // SAFETY: each points at a member's copy of its argument.
        unsafe {
            match arguments[0].0.array.format.dtype {
                DType::F32 => compute::<f32>(call, cells),
                _ => compute::<f64>(call, cells),
            }
        }
    }
    for (index, (operand, packed)) in arguments.iter().enumerate() {
        if call.describe(index).access != Access::Read {
            operand.scatter(packed)?;
            on_written(index, operand);
        }
    }
    scan(&arguments, Access::Read, false)
}

/// Completes a plain call on elements made of `T`, unless a pointer is null.
///
/// # Safety
/// Its other pointers are host memory that holds what the call says.
#[inline(always)]
pub unsafe fn run_on_host<T: Real>(call: &Call) -> bool {
    let cell = |index: usize| host_pointer::<u8>(call.data[index].address);
    let cells = [cell(0), cell(1), cell(2), cell(3), cell(call.function.routine.data.len() - 1)];
    let are_given = cells.iter().all(|cell| !cell.is_null());
    if are_given {
        // SAFETY: passed on.
        unsafe { compute::<T>(call, cells) };
    }
    are_given
}

/// # Safety
/// `cells` point at one member of each argument, in order.
#[inline(always)]
unsafe fn compute<T: Real>(call: &Call, cells: [*mut u8; 5]) {
    let at = |argument: usize, real: usize| cells[argument].cast::<T>().wrapping_add(real);
    // SAFETY: here and below, only the reals that the routine's arguments have are asked for.
    let read = |argument, real| unsafe { at(argument, real).read_unaligned().into() };
    // SAFETY: as above.
    let write = |argument, real, value| unsafe { at(argument, real).write_unaligned(T::from_f64(value)) };
    if matches!(call.function.routine.kind, Kind::Rotmg) {
        let ([d1, d2, x1], flag, h) = rotmg([read(0, 0), read(1, 0), read(2, 0), read(3, 0)]);
        [(0, d1), (1, d2), (2, x1), (4, flag)].into_iter().for_each(|(argument, value)| write(argument, 0, value));
        // Entries of H that the flag implies are left as they were.
        if flag == -1.0 || flag == 1.0 {
            [0, 3].into_iter().for_each(|entry| write(4, 1 + entry, h[entry]));
        }
        if flag == -1.0 || flag == 0.0 {
            [1, 2].into_iter().for_each(|entry| write(4, 1 + entry, h[entry]));
        }
    } else if call.type_of(0).is_some_and(|element| element.format().complex) {
        let (r, c, s) = complex_rotg(Complex64::new(read(0, 0), read(0, 1)), Complex64::new(read(1, 0), read(1, 1)));
        for (argument, real, value) in [(0, 0, r.re), (0, 1, r.im), (2, 0, c), (3, 0, s.re), (3, 1, s.im)] {
            write(argument, real, value);
        }
    } else {
        let values = real_rotg(read(0, 0), read(1, 0));
        values.into_iter().enumerate().for_each(|(argument, value)| write(argument, 0, value));
    }
}

/// Squares in this range, and products of two, neither overflow nor lose digits.
const SAFE_SQUARES: std::ops::Range<f64> = 1e-140..1e140;

/// Gives r, z, c and s.
#[inline(always)]
fn real_rotg(a: f64, b: f64) -> [f64; 4] {
    if b == 0.0 {
        return [a, 0.0, 1.0, 0.0];
    }
    let (a_leads, square) = (a.abs() > b.abs(), a * a + b * b);
    let larger = if a_leads { a } else { b };
    let (r, c, s) = if SAFE_SQUARES.contains(&square) {
        let r = square.sqrt().copysign(larger);
        (r, a / r, b / r)
    } else {
        // Dividing by the larger first keeps the digits where r overflows or is subnormal.
        let length = (a / larger).hypot(b / larger);
        (a.hypot(b).copysign(larger), a / larger / length, b / larger / length)
    };
    let z = match c {
        _ if a_leads => s,
        0.0 => 1.0,
        _ => c.recip(),
    };
    [r, z, c, s]
}

/// Gives r, c and s.
#[inline(always)]
fn complex_rotg(a: Complex64, b: Complex64) -> (Complex64, f64, Complex64) {
    let (first, second) = (a.norm_sqr(), b.norm_sqr());
    if SAFE_SQUARES.contains(&first) && SAFE_SQUARES.contains(&second) {
        let inverse = (first * (first + second)).sqrt().recip();
        (a * ((first + second) * inverse), first * inverse, a * b.conj() * inverse)
    } else {
        scaled_complex_rotg(a, b)
    }
}

#[cold]
fn scaled_complex_rotg(a: Complex64, b: Complex64) -> (Complex64, f64, Complex64) {
    let largest_part = |z: Complex64| z.re.abs().max(z.im.abs());
    let phase = |z: Complex64| z.unscale(largest_part(z)).unscale(z.unscale(largest_part(z)).norm());
    if a == Complex64::ZERO {
        (b, 0.0, Complex64::ONE)
    } else if b == Complex64::ZERO {
        (a, 1.0, Complex64::ZERO)
    } else {
        let scale = largest_part(a).max(largest_part(b));
        let (first, second) = (a.unscale(scale), b.unscale(scale));
        let length = first.norm().hypot(second.norm());
        (phase(a) * length * scale, first.norm() / length, phase(a) * second.conj() / length)
    }
}

/// The new d1, d2 and x1; the flag; and h11, h21, h12 and h22.
type Modified = ([f64; 3], f64, [f64; 4]);

const GAMMA: f64 = 4096.0;

/// Lawson, Hanson, Kincaid and Krogh's construction.
#[inline(always)]
fn rotmg([d1, d2, x1, y1]: [f64; 4]) -> Modified {
    let (p1, p2) = (d1 * x1, d2 * y1);
    if d1 >= 0.0 && p2 == 0.0 {
        return ([d1, d2, x1], -2.0, [0.0; 4]);
    }
    let first_leads = (p1 * x1).abs() > (p2 * y1).abs();
    let h = if first_leads { [1.0, -y1 / x1, p2 / p1, 1.0] } else { [p1 / p2, -1.0, 1.0, x1 / y1] };
    let determinant = h[0] * h[3] - h[1] * h[2];
    if d1 < 0.0 || if first_leads { determinant <= 0.0 } else { p2 * y1 < 0.0 } {
        return ([0.0; 3], -1.0, [0.0; 4]);
    }
    let (new, flag) = match first_leads {
        true => ([d1 / determinant, d2 / determinant, x1 * determinant], 0.0),
        false => ([d2 / determinant, d1 / determinant, y1 * determinant], 1.0),
    };
    if is_out_of_scale(new[0]) || is_out_of_scale(new[1]) { rescaled(new, h) } else { (new, flag, h) }
}

#[inline(always)]
fn is_out_of_scale(d: f64) -> bool {
    (d.abs() <= 1.0 / (GAMMA * GAMMA) || d.abs() >= GAMMA * GAMMA) && d != 0.0 && d.is_finite()
}

/// A call would keep the results in memory, even where it is not made.
#[inline(always)]
fn rescaled(mut values: [f64; 3], mut h: [f64; 4]) -> Modified {
    for row in 0..2 {
        while is_out_of_scale(values[row]) {
            let factor = if values[row].abs() < 1.0 { GAMMA.recip() } else { GAMMA };
            values[row] /= factor * factor;
            (h[row], h[row + 2]) = (h[row] * factor, h[row + 2] * factor);
            values[2] *= if row == 0 { factor } else { 1.0 };
        }
    }
    (values, -1.0, h)
}
