//! rotg and rotmg: a few scalar operations for each member, done on the host in f64.

use num_complex::Complex64;

use super::call::Call;
use super::lower::array;
use super::numerics;
use super::operand::Operand;
use super::refusal::Refusal;
use super::schema::{Access, Kind};
use crate::error::Result;
use crate::tensor::HostMemory;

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
        let mut packed = HostMemory::zeroed(operand.packed_bytes())?;
        operand.gather(&mut packed).map(|()| (operand, packed))
    };
    let mut arguments = (0..count).map(fetch).collect::<Result<Vec<_>>>()?;
    // rotmg leaves the entries of `param` that the flag implies, so they may hold anything.
    let scan = |arguments: &[(Operand, HostMemory)], unused: Access, inputs: bool| {
        let mut scanned = (0..4).filter(|&index| call.describe(index).access != unused);
        scanned.try_for_each(|index| numerics::check(check_numerics, call, index, &arguments[index].0, inputs))
    };
    scan(&arguments, Access::Write, true)?;
    for member in 0..batch {
        let mut values = [Complex64::ZERO; 9];
        visit_cells(&mut arguments, member, |cell, operand, bytes| values[cell] = operand.array.format.decode(bytes));
        compute(call, &mut values);
        visit_cells(&mut arguments, member, |cell, operand, bytes| operand.array.format.encode(values[cell], bytes));
    }
    for (index, (operand, packed)) in arguments.iter().enumerate() {
        if call.describe(index).access != Access::Read {
            operand.scatter(packed)?;
            on_written(index, operand);
        }
    }
    scan(&arguments, Access::Read, false)
}

/// Completes a plain call, unless a pointer is null.
///
/// # Safety
/// Its other pointers are host memory that holds what the call says.
#[inline(always)]
pub unsafe fn run_on_host(call: &Call) -> bool {
    let (count, mut values) = (call.function.routine.data.len(), [Complex64::ZERO; 9]);
    if call.data[..count].iter().any(|argument| argument.address == 0) {
        return false;
    }
    for is_done in [false, true] {
        for index in 0..count {
            let format = call.type_of(index).expect("these routines state no types").format();
            // Only the last argument has several cells.
            for cell in 0..call.size_of(index)[0] as usize {
                let address = call.data[index].address + (cell * format.size()) as u64;
                // SAFETY: promised by the caller.
                unsafe {
                    match (is_done, call.describe(index).access) {
                        (false, Access::Write) | (true, Access::Read) => {}
                        (false, _) => values[index + cell] = format.read(address),
                        (true, _) => format.write(address, values[index + cell]),
                    }
                }
            }
        }
        if !is_done {
            compute(call, &mut values);
        }
    }
    true
}

#[inline(always)]
fn compute(call: &Call, values: &mut [Complex64; 9]) {
    match call.function.routine.kind {
        Kind::Rotg if call.type_of(0).is_some_and(|element| element.format().complex) => complex_rotg(values),
        Kind::Rotg => *values = with_reals(*values, real_rotg),
        _ => *values = with_reals(*values, rotmg),
    }
}

/// Numbers the elements of one member of every argument, in order.
fn visit_cells(
    arguments: &mut [(Operand, HostMemory)],
    member: usize,
    mut visit: impl FnMut(usize, &Operand, &mut [u8]),
) {
    let cells = arguments.iter_mut().flat_map(|(operand, packed)| {
        let (operand, bytes) = (&*operand, operand.extent.packed_bytes());
        let own = &mut packed[member % operand.members * bytes..][..bytes];
        own.chunks_exact_mut(operand.array.format.size()).map(move |cell| (operand, cell))
    });
    cells.enumerate().for_each(|(number, (operand, cell))| visit(number, operand, cell));
}

#[inline(always)]
fn with_reals(values: [Complex64; 9], routine: fn(&mut [f64; 9])) -> [Complex64; 9] {
    let mut reals = values.map(|value| value.re);
    routine(&mut reals);
    reals.map(Complex64::from)
}

/// Squares in this range, and products of two, neither overflow nor lose digits.
const SAFE_SQUARES: std::ops::Range<f64> = 1e-140..1e140;

#[inline(always)]
fn real_rotg([a, b, c, s, ..]: &mut [f64; 9]) {
    if *b == 0.0 {
        (*b, *c, *s) = (0.0, 1.0, 0.0);
        return;
    }
    let (a_leads, square) = (a.abs() > b.abs(), *a * *a + *b * *b);
    let larger = if a_leads { *a } else { *b };
    if SAFE_SQUARES.contains(&square) {
        let r = square.sqrt().copysign(larger);
        (*a, *c, *s) = (r, *a / r, *b / r);
    } else {
        // Dividing by the larger first keeps the digits where r overflows or is subnormal.
        let length = (*a / larger).hypot(*b / larger);
        (*a, *c, *s) = (a.hypot(*b).copysign(larger), *a / larger / length, *b / larger / length);
    }
    *b = match *c {
        _ if a_leads => *s,
        0.0 => 1.0,
        c => c.recip(),
    };
}

#[inline(always)]
fn complex_rotg([a, b, c, s, ..]: &mut [Complex64; 9]) {
    let (first, second) = (a.norm_sqr(), b.norm_sqr());
    (*a, *c, *s) = if SAFE_SQUARES.contains(&first) && SAFE_SQUARES.contains(&second) {
        let inverse = (first * (first + second)).sqrt().recip();
        (*a * ((first + second) * inverse), (first * inverse).into(), *a * b.conj() * inverse)
    } else {
        scaled_complex_rotg(*a, *b)
    };
}

#[cold]
fn scaled_complex_rotg(a: Complex64, b: Complex64) -> (Complex64, Complex64, Complex64) {
    let largest_part = |z: Complex64| z.re.abs().max(z.im.abs());
    let phase = |z: Complex64| z.unscale(largest_part(z)).unscale(z.unscale(largest_part(z)).norm());
    if a == Complex64::ZERO {
        (b, Complex64::ZERO, Complex64::ONE)
    } else if b == Complex64::ZERO {
        (a, Complex64::ONE, Complex64::ZERO)
    } else {
        let scale = largest_part(a).max(largest_part(b));
        let (first, second) = (a.unscale(scale), b.unscale(scale));
        let length = first.norm().hypot(second.norm());
        (phase(a) * length * scale, (first.norm() / length).into(), phase(a) * second.conj() / length)
    }
}

/// Lawson, Hanson, Kincaid and Krogh's construction. Entries of H that the flag implies are left as they were.
#[inline(always)]
fn rotmg([d1, d2, x1, y1, flag, param @ ..]: &mut [f64; 9]) {
    const GAMMA: f64 = 4096.0;
    let (p1, p2) = (*d1 * *x1, *d2 * *y1);
    if *d1 >= 0.0 && p2 == 0.0 {
        *flag = -2.0;
        return;
    }
    let first_leads = (p1 * *x1).abs() > (p2 * *y1).abs();
    // h11, h21, h12 and h22.
    let mut h = if first_leads { [1.0, -*y1 / *x1, p2 / p1, 1.0] } else { [p1 / p2, -1.0, 1.0, *x1 / *y1] };
    let determinant = h[0] * h[3] - h[1] * h[2];
    if *d1 < 0.0 || if first_leads { determinant <= 0.0 } else { p2 * *y1 < 0.0 } {
        (*d1, *d2, *x1, *flag, *param) = (0.0, 0.0, 0.0, -1.0, [0.0; 4]);
        return;
    }
    (*d1, *d2, *x1, *flag) = match first_leads {
        true => (*d1 / determinant, *d2 / determinant, *x1 * determinant, 0.0),
        false => (*d2 / determinant, *d1 / determinant, *y1 * determinant, 1.0),
    };
    for (row, d) in [d1, d2].into_iter().enumerate() {
        while *d != 0.0 && d.is_finite() && (d.abs() <= GAMMA.powi(-2) || d.abs() >= GAMMA.powi(2)) {
            let factor = if d.abs() < 1.0 { GAMMA.recip() } else { GAMMA };
            (*d, *flag) = (*d / (factor * factor), -1.0);
            (h[row], h[row + 2]) = (h[row] * factor, h[row + 2] * factor);
            *x1 *= if row == 0 { factor } else { 1.0 };
        }
    }
    let implied: &[usize] = match *flag {
        0.0 => &[0, 3],
        1.0 => &[1, 2],
        _ => &[],
    };
    (0..4).filter(|entry| !implied.contains(entry)).for_each(|entry| param[entry] = h[entry]);
}
