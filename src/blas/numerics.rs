//! `TACHY_CHECK_NUMERICS`: scans a call's inputs before it and its outputs after it.

use std::io::Write;

use super::call::Call;
use super::operand::Operand;
use crate::error::{Result, error};
use crate::tensor::{DType, Number};

const ALWAYS_REPORT: u32 = 1;
const WARN: u32 = 2;
const FAIL: u32 = 4;
const TOLERATE_SUBNORMALS: u32 = 8;

/// Reports or refuses what `mode` asks for in argument `index`.
pub fn check(mode: u32, call: &Call, index: usize, operand: &Operand, is_input: bool) -> Result<()> {
    if mode == 0 {
        return Ok(());
    }
    let dtype = operand.array.format.dtype;
    let smallest_normal = match dtype {
        DType::F16 => half::f16::MIN_POSITIVE.to_f64(),
        DType::BF16 | DType::F32 => f32::MIN_POSITIVE.into(),
        DType::F64 => f64::MIN_POSITIVE,
        _ => return Ok(()),
    };
    let packed = operand.gathered()?;
    let (mut nan, mut zero, mut infinite, mut subnormal) = (false, false, false, false);
    operand.for_each_referenced(|run| {
        for element in packed[run].chunks(operand.array.format.size()) {
            let parts = element.chunks_exact(dtype.size()).map(|part| Number::from_bytes(dtype, part).to_f64().abs());
            zero |= parts.clone().all(|part| part == 0.0);
            for part in parts {
                (nan, infinite) = (nan | part.is_nan(), infinite | part.is_infinite());
                subnormal |= part > 0.0 && part < smallest_normal;
            }
        }
    });
    let faults =
        [(nan, "NaN"), (infinite, "an infinity"), (subnormal && mode & TOLERATE_SUBNORMALS == 0, "a subnormal")];
    let fault = faults.into_iter().find_map(|(found, name)| found.then_some(name));
    if mode & ALWAYS_REPORT != 0 || (mode & WARN != 0 && fault.is_some()) {
        let [nan, zero, infinite, subnormal] = [nan, zero, infinite, subnormal].map(u8::from);
        let (name, side) = (call.function.name(), if is_input { "Input" } else { "Output" });
        let line = format!(
            "Function name:\ttachy_{name} :- {side} :\t has_NaN {nan} has_zero {zero} has_Inf {infinite} has_denorm {subnormal}\n"
        );
        // A closed stderr is no reason to fail the call.
        let _ = std::io::stderr().write_all(line.as_bytes());
    }
    match fault.filter(|_| mode & FAIL != 0) {
        Some(fault) => {
            let when = if is_input { "before" } else { "after" };
            Err(error!(CheckNumericsFail, "{} holds {fault} {when} the call", call.describe(index).name))
        }
        None => Ok(()),
    }
}
