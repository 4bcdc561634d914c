//! A whole tensor from f32 to bytes or back, with one scale: the commonest Maps of a quantised model.

use crate::cpu::grid::Origin;
use crate::cpu::map::coalesce_kernel;
use crate::cpu::simd::bytes::{Rounding, load_first_bytes, store_first_bytes};
use crate::cpu::simd::{Isa, Pack, Vector};
use crate::cpu::step::{Context, Scratch, Split, Step, TASK_ELEMENTS};
use crate::kernel::{Expr, Kernel, Op, PANEL, Reg};
use crate::tensor::{DType, Number};

enum Scalar {
    Known(f32),
    Stored(Origin, DType),
}

impl Scalar {
    fn new(expr: &Expr, reg: Reg) -> Option<Self> {
        let stored = expr.loaded_view(reg).filter(|view| view.axes().all(|(size, stride)| size == 1 || stride == 0));
        let known = expr.constant_value(reg).map(|value| Self::Known(value.to_f64() as f32));
        known.or(stored.map(|view| Self::Stored(Origin::new(view), view.dtype)))
    }

    /// # Safety
    /// As for `Step::run`.
    unsafe fn get(&self, context: &Context) -> f32 {
        match *self {
            Self::Known(value) => value,
            Self::Stored(origin, dtype) => {
                // SAFETY: the view has that element.
                let bytes = unsafe { std::slice::from_raw_parts(origin.at(context, 0), dtype.size()) };
                Number::from_bytes(dtype, bytes).to_f64() as f32
            }
        }
    }
}

struct Convert<S> {
    isa: S,
    quantizes: bool,
    floats: Origin,
    bytes: Origin,
    /// That of the bytes.
    dtype: DType,
    scale: Scalar,
    zero: Scalar,
    pieces: Split,
}

/// `None` unless the Map is just that, with both tensors dense in one order.
pub fn step<S: Isa>(isa: S, kernel: &Kernel) -> Option<Box<dyn Step>> {
    Some(Box::new(Convert::new(isa, kernel)?))
}

impl<S: Isa> Convert<S> {
    fn new(isa: S, kernel: &Kernel) -> Option<Self> {
        let last = kernel.expr.instruction(kernel.expr.result());
        let (x, scale, zero) = match (last.op, last.args, kernel.expr.instruction(last.args[0])) {
            (Op::Quantize, [_, zero, _], quotient) if quotient.op == Op::Div => {
                (quotient.args[0], quotient.args[1], zero)
            }
            (Op::Dequantize, [x, zero, scale], _) => (x, scale, zero),
            _ => return None,
        };
        let (quantizes, mut kernel) = (last.op == Op::Quantize, kernel.clone());
        coalesce_kernel(&mut kernel, []);
        let (expr, out) = (&kernel.expr, &kernel.out);
        let x = expr.loaded_view(x).filter(|x| x.is_dense() && out.is_dense() && expr.dtype(zero).size() == 1)?;
        let (floats, bytes) = if quantizes { (x, out) } else { (out, x) };
        Some(Self {
            isa,
            quantizes,
            floats: Origin::new(floats),
            bytes: Origin::new(bytes),
            dtype: bytes.dtype,
            scale: Scalar::new(expr, scale)?,
            zero: Scalar::new(expr, zero)?,
            pieces: Split::new(out.len(), 4 * TASK_ELEMENTS, 4 * PANEL),
        })
    }
}

impl<S: Isa> Step for Convert<S> {
    fn strategy(&self) -> String {
        format!("{}_{}", if self.quantizes { "quantize" } else { "dequantize" }, S::NAME)
    }

    fn tasks(&self) -> usize {
        self.pieces.count()
    }

    fn scratch_bytes(&self) -> usize {
        0
    }

    unsafe fn run(&self, task: usize, context: &Context, _: Scratch) {
        let (isa, piece, dtype, quantizes) = (self.isa, self.pieces.piece(task), self.dtype, self.quantizes);
        let (floats, bytes) = (self.floats.at(context, 0).cast::<f32>(), self.bytes.at(context, 0));
        // SAFETY: passed on.
        let (scale, zero) = unsafe { (self.scale.get(context), self.zero.get(context)) };
        isa.enter(
            #[inline(always)]
            // SAFETY: both tensors have the piece's elements.
            move || unsafe {
                let (rounding, lanes) = (Rounding::new(dtype, zero), S::F32_LANES);
                macro_rules! convert {
                    ($at:expr, $count:expr) => {
                        if quantizes {
                            let quotient = Vector::load_first(isa, floats.add($at), $count) / scale;
                            store_first_bytes(isa, rounding.bytes(isa, quotient), bytes.add($at), $count);
                        } else {
                            let stored = load_first_bytes(isa, bytes.add($at), $count);
                            (Vector::from_bytes(isa, stored, dtype == DType::I8, zero) * scale)
                                .store_first(floats.add($at), $count);
                        }
                    };
                }
                let mut at = piece.start;
                while at + lanes <= piece.end {
                    convert!(at, lanes);
                    at += lanes;
                }
                if at < piece.end {
                    convert!(at, piece.end - at);
                }
            },
        );
    }
}
