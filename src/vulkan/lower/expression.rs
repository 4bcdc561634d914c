//! An expression as specialization constants. The values of its constants stay parameters.

use super::Pass;
use crate::kernel::{Expr, Op};
use crate::tensor::DType;
use crate::vulkan::interface::{FIELD_BITS, Field, Kind};

pub fn type_code(dtype: DType) -> u32 {
    let kind = match dtype {
        DType::Bool => Kind::Bool,
        DType::BF16 => Kind::BrainFloat,
        _ if dtype.is_float() => Kind::Float,
        _ if dtype.is_signed_integer() => Kind::Signed,
        _ => Kind::Unsigned,
    };
    4 * kind as u32 + dtype.size().ilog2()
}

impl Pass {
    /// The code of a type that the shader computes with.
    pub fn computed_type(&mut self, dtype: DType) -> u32 {
        self.module.float64 |= dtype == DType::F64;
        self.constants.types |= 1 << type_code(dtype);
        type_code(dtype)
    }

    /// Keeps the shader's code for `op` with a result of `dtype`.
    pub fn enable(&mut self, op: Op, dtype: DType) {
        let ops = if dtype.is_float() { &mut self.constants.float_ops } else { &mut self.constants.integer_ops };
        *ops |= 1 << (op as u32 % 32);
    }
}

pub fn encode(expr: &Expr, pass: &mut Pass) {
    pass.constants.instructions = expr.code.len() as u32;
    for (index, instruction) in expr.code.iter().enumerate() {
        let (op, dtype, [mut a, b, c]) = (instruction.op, instruction.dtype, instruction.args.map(u32::from));
        let from = instruction.args().first().map_or(dtype, |&arg| expr.dtype(arg));
        match op {
            Op::Body => {}
            Op::Entropy => pass.constants.mode = op as u32,
            Op::Load => a = instruction.immediate as u32,
            Op::Const => pass.params.immediates[index] = instruction.immediate,
            _ => {
                pass.enable(op, dtype);
                if op != Op::Select {
                    pass.computed_type(dtype);
                    pass.computed_type(from);
                }
            }
        }
        let arguments = [(Field::A, a), (Field::B, b), (Field::C, c)];
        let rest = [(Field::Type, type_code(dtype)), (Field::From, type_code(from)), (Field::Op, op as u32)];
        let fields = arguments.into_iter().chain(rest).map(|(field, value)| value << (FIELD_BITS * field as usize));
        pass.constants.code[index] = fields.sum();
    }
}
