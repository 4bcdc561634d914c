//! Straight-line elementwise programs: the whole of a Map, and the epilogue of every other kernel.

use std::fmt;

use smallvec::SmallVec;

use super::{MAX_INSTRUCTIONS, MAX_OPERANDS, Op, View};
use crate::tensor::{DType, Number};

/// The result of the instruction at this index.
pub type Reg = u8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub op: Op,
    /// The type of the result.
    pub dtype: DType,
    /// Earlier results; those past the operation's arity are zero.
    pub args: [Reg; 3],
    /// The operand index of a `Load`, or the encoding of a `Const`.
    pub immediate: u64,
}

impl Instruction {
    pub fn args(&self) -> &[Reg] {
        &self.args[..self.op.arity()]
    }
}

/// Instructions in single-assignment form. The last one is the result.
///
/// Building the same value twice gives the same register. Operands have the dims of the kernel's output.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expr {
    pub code: Vec<Instruction>,
    pub operands: Vec<View>,
}

impl Expr {
    /// The epilogue that stores the body's value unchanged.
    pub fn identity(dtype: DType) -> Self {
        let mut expr = Self::default();
        expr.body(dtype);
        expr
    }

    /// The Map that copies `view`.
    pub fn copy_of(view: View) -> Self {
        let mut expr = Self::default();
        expr.load(view);
        expr
    }

    #[inline(never)]
    pub fn push(&mut self, instruction: Instruction) -> Reg {
        let known = self.code.iter().position(|other| *other == instruction);
        known.unwrap_or_else(|| {
            self.code.push(instruction);
            self.code.len() - 1
        }) as Reg
    }

    pub fn body(&mut self, dtype: DType) -> Reg {
        self.push(Instruction { op: Op::Body, dtype, args: [0; 3], immediate: 0 })
    }

    pub fn load(&mut self, mut view: View) -> Reg {
        // These strides mean nothing, and must not make one operand look like two.
        view.strides.iter_mut().zip(&view.dims).filter(|(_, size)| **size == 1).for_each(|(stride, _)| *stride = 0);
        let dtype = view.dtype;
        let index = self.operands.iter().position(|other| *other == view).unwrap_or_else(|| {
            self.operands.push(view);
            self.operands.len() - 1
        });
        self.push(Instruction { op: Op::Load, dtype, args: [0; 3], immediate: index as u64 })
    }

    pub fn constant(&mut self, dtype: DType, value: impl Into<Number>) -> Reg {
        self.push(Instruction { op: Op::Const, dtype, args: [0; 3], immediate: value.into().to_bits(dtype) })
    }

    pub fn cast(&mut self, value: Reg, dtype: DType) -> Reg {
        if self.dtype(value) == dtype {
            return value;
        }
        self.push(Instruction { op: Op::Cast, dtype, args: [value, 0, 0], immediate: 0 })
    }

    pub fn entropy(&mut self) -> Reg {
        self.push(Instruction { op: Op::Entropy, dtype: DType::U64, args: [0; 3], immediate: 0 })
    }

    /// Any operation but `Body`, `Load`, `Const`, `Cast` and `Entropy`.
    #[inline(never)]
    pub fn apply<const N: usize>(&mut self, op: Op, args: [Reg; N]) -> Reg {
        debug_assert_eq!(op.arity(), N);
        let compares = matches!(op, Op::Equal | Op::Less | Op::LessEqual);
        let dtype = if compares { DType::Bool } else { self.dtype(args[N - 1]) };
        let mut padded = [0; 3];
        padded[..N].copy_from_slice(&args);
        self.push(Instruction { op, dtype, args: padded, immediate: 0 })
    }

    /// `value op constant`, with the constant in the value's type.
    #[inline(never)]
    pub fn apply_constant(&mut self, op: Op, value: Reg, constant: f64) -> Reg {
        let constant = self.constant(self.dtype(value), constant);
        self.apply(op, [value, constant])
    }

    /// Each `(op, constant)` in turn.
    pub fn apply_constants<const N: usize>(&mut self, value: Reg, steps: [(Op, f64); N]) -> Reg {
        steps.into_iter().fold(value, |value, (op, constant)| self.apply_constant(op, value, constant))
    }

    /// `then` where `a < b`, else `otherwise`.
    pub fn if_less(&mut self, [a, b]: [Reg; 2], then: Reg, otherwise: Reg) -> Reg {
        let less = self.apply(Op::Less, [a, b]);
        self.apply(Op::Select, [less, then, otherwise])
    }

    pub fn if_negative(&mut self, value: Reg, then: Reg, otherwise: Reg) -> Reg {
        let zero = self.constant(self.dtype(value), 0.0);
        self.if_less([value, zero], then, otherwise)
    }

    /// `index` as an i64, counted from the end of `len` if it is negative.
    pub fn resolve_index(&mut self, index: Reg, len: usize) -> Reg {
        let index = self.cast(index, DType::I64);
        let from_end = self.apply_constant(Op::Add, index, len as f64);
        self.if_negative(index, from_end, index)
    }

    pub fn instruction(&self, reg: Reg) -> &Instruction {
        &self.code[usize::from(reg)]
    }

    pub fn dtype(&self, reg: Reg) -> DType {
        self.instruction(reg).dtype
    }

    pub fn result(&self) -> Reg {
        (self.code.len() - 1) as Reg
    }

    /// The value of `reg`, if it is a constant.
    pub fn constant_value(&self, reg: Reg) -> Option<Number> {
        let instruction = self.instruction(reg);
        (instruction.op == Op::Const).then(|| Number::from_bits(instruction.dtype, instruction.immediate))
    }

    /// The value of `reg` as an f32, if it is a constant and not NaN.
    pub fn ordered_constant(&self, reg: Reg) -> Option<f32> {
        self.constant_value(reg).map(|value| value.to_f64() as f32).filter(|value| !value.is_nan())
    }

    /// The register of the body's value, if that is read.
    pub fn find_body(&self) -> Option<Reg> {
        self.code.iter().position(|instruction| instruction.op == Op::Body).map(|index| index as Reg)
    }

    /// The instructions that read `reg`, each once.
    pub fn readers(&self, reg: Reg) -> impl Iterator<Item = (Reg, &Instruction)> {
        (0..).zip(&self.code).filter(move |(_, instruction)| instruction.args().contains(&reg))
    }

    pub fn only_reader(&self, reg: Reg) -> Option<Reg> {
        let mut readers = self.readers(reg);
        readers.next().filter(|_| readers.next().is_none()).map(|(reader, _)| reader)
    }

    /// What is left to do if `done` comes as the body's value, in `dtype`.
    pub fn after(&self, done: Reg, dtype: DType) -> Self {
        let mut rest = Self::default();
        let result = rest.splice(self, |rest, reg, _| (reg == done).then(|| rest.body(dtype)));
        rest.finish(result)
    }

    /// The view that `reg` reads, if it is a load.
    pub fn loaded_view(&self, reg: Reg) -> Option<&View> {
        let instruction = self.instruction(reg);
        (instruction.op == Op::Load).then(|| &self.operands[instruction.immediate as usize])
    }

    /// Whether it stores the body's value unchanged.
    pub fn is_identity(&self) -> bool {
        self.instruction(self.result()).op == Op::Body
    }

    pub fn is_within_limits(&self) -> bool {
        self.code.len() <= MAX_INSTRUCTIONS && self.operands.len() <= MAX_OPERANDS
    }

    /// Appends `other`'s instructions and gives the register of its result.
    ///
    /// `replace` sees each of `other`'s registers, with the new homes of the earlier ones, and may supply its value.
    pub fn splice(&mut self, other: &Self, mut replace: impl FnMut(&mut Self, Reg, &[Reg]) -> Option<Reg>) -> Reg {
        let mut homes = SmallVec::<[_; 2 * MAX_INSTRUCTIONS]>::new();
        for (reg, instruction) in (0..).zip(&other.code) {
            let home = replace(self, reg, &homes).unwrap_or_else(|| self.push_from(other, instruction, &homes));
            homes.push(home);
        }
        homes[homes.len() - 1]
    }

    fn push_from(&mut self, other: &Self, instruction: &Instruction, homes: &[Reg]) -> Reg {
        if instruction.op == Op::Load {
            return self.load(other.operands[instruction.immediate as usize].clone());
        }
        let mut moved = *instruction;
        for arg in &mut moved.args[..instruction.op.arity()] {
            *arg = homes[usize::from(*arg)];
        }
        self.push(moved)
    }

    /// The expression for `result`, without the instructions and operands that it does not need.
    pub fn finish(mut self, result: Reg) -> Self {
        let mut needed = SmallVec::<[_; 2 * MAX_INSTRUCTIONS]>::from_elem(false, self.code.len());
        needed[usize::from(result)] = true;
        for (index, instruction) in self.code.iter().enumerate().rev() {
            if needed[index] {
                instruction.args().iter().for_each(|&arg| needed[usize::from(arg)] = true);
            }
        }
        if needed.contains(&false) {
            let all = std::mem::take(&mut self);
            self.splice(&all, |_, reg, _| (!needed[usize::from(reg)]).then_some(0));
        }
        self
    }
}

/// The operations in order, such as `add,max`.
impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = self.code.iter().filter(|instruction| instruction.op.arity() > 0);
        let names: Vec<_> = steps.map(|instruction| format!("{:?}", instruction.op).to_lowercase()).collect();
        f.write_str(&names.join(","))
    }
}
