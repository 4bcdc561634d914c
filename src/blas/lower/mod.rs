//! Checks a call in rocBLAS's order, with its quick returns, and gives the kernel that does the work.
//!
//! Everything here is inlined into the exports, where the table's row is a constant and folds away. One helper that
//! stays a call spoils that, as `Option::or_else` and a derived `==` on `Kind` do in functions this large.

mod shaped;

use super::call::{CONJUGATE_TRANSPOSE, Call, NONE};
use super::refusal::Refusal;
use super::schema::{Choice, Class, Form, Kind, Layout, Parameter, Type};
use crate::kernel::linear::{Array, Factor, Fold, Format, Linear, LinearOp, Starts};

/// Follows pointers for the checks that depend on what they point at.
pub trait Scalars {
    /// The scalar at a pointer that is not null. With `now` it must be a value.
    fn factor(&mut self, index: usize, format: Format, now: bool) -> Result<Factor, Refusal>;

    /// It is here so that `lower`, in which nothing folds, calls it and does not have fifty copies.
    #[inline(always)]
    fn array(&self, call: &Call, index: usize) -> Array<'static> {
        array(call, index, format(call, index))
    }
}

/// A kernel over the caller's own pointers. For a `_batched` call they still point at the arrays of pointers.
pub struct Lowered {
    pub linear: Linear<'static>,
    /// The argument behind each of its arrays.
    pub arguments: [usize; 4],
}

/// Which routines a call may be to. An export says so, since all that is left out of its copy saves compiling.
pub mod family {
    pub const GENERAL: u8 = 1;
    pub const SHAPED: u8 = 2;
    /// rotg and rotmg.
    pub const GIVENS: u8 = 4;
    pub const ANY: u8 = GENERAL | SHAPED | GIVENS;
}

/// `None` is a quick return. rotg and rotmg have no kernel and do not come here.
#[inline(never)]
pub fn lower(call: &Call, scalars: &mut dyn Scalars) -> Result<Option<Lowered>, Refusal> {
    lower_in::<{ family::ANY }>(call, scalars)
}

#[inline(always)]
pub fn lower_in<const FAMILY: u8>(
    call: &Call,
    scalars: &mut (impl Scalars + ?Sized),
) -> Result<Option<Lowered>, Refusal> {
    let mut checker = Checker { call, scalars };
    let Some(mut lowered) = checker.lower::<FAMILY>()? else { return Ok(None) };
    let (mut position, mut null) = (0, None);
    lowered.linear.for_each_array(
        #[inline(always)]
        |used| {
            let index = lowered.arguments[position];
            if used.size[0] != 0 && used.size[1] != 0 && call.data[index].address == 0 {
                null = null.or(Some(index));
            }
            position += 1;
        },
    );
    null.map_or(Ok(Some(lowered)), |index| Err(Refusal::Null(index)))
}

#[inline(always)]
fn format(call: &Call, index: usize) -> Format {
    call.type_of(index).expect("the types have been checked").format()
}

/// A pointer argument as it is stored. A negative increment walks back from the far end.
#[inline(always)]
pub fn array(call: &Call, index: usize, format: Format) -> Array<'static> {
    let (argument, size) = (call.data[index], format.size() as i64);
    let step = argument.step as isize;
    let (strides, first, stride) = match call.describe(index).layout {
        Layout::Matrix => ([1, step], 0, argument.stride),
        Layout::Vector => ([step, 0], (call.size_of(index)[0].max(1) - 1) * -step.min(0) as i64, argument.stride),
        Layout::Result => ([1, 0], 0, 1),
        _ => ([1, 0], 0, argument.stride),
    };
    let stride_bytes = if call.function.form == Form::Plain { 0 } else { stride.saturating_mul(size) };
    let starts =
        Starts::Strided { first: argument.address.wrapping_add_signed(first.saturating_mul(size)), stride_bytes };
    Array { starts, format, strides, conjugate: false }
}

struct Checker<'a, S: ?Sized> {
    call: &'a Call,
    scalars: &'a mut S,
}

impl<S: Scalars + ?Sized> Checker<'_, S> {
    #[inline(always)]
    fn lower<const FAMILY: u8>(&mut self) -> Result<Option<Lowered>, Refusal> {
        let call = self.call;
        let kind = call.function.routine.kind;
        if kind.level() > 1 {
            self.check_sizes()?;
            self.check_aliases()?;
        }
        let [m, n, k] = [call.sizes[0].max(0) as usize, call.sizes[1].max(0) as usize, call.sizes[2].max(0) as usize];
        let batch = call.batch_count.max(0) as usize;
        let done =
            |[m, n]: [usize; 2], op, arguments| Ok(Some(Lowered { linear: Linear { batch, m, n, op }, arguments }));
        let fold = match kind {
            Kind::Asum => Some(Fold::Sum),
            Kind::Nrm2 => Some(Fold::Norm),
            Kind::Iamax => Some(Fold::Largest),
            Kind::Iamin => Some(Fold::Smallest),
            _ => None,
        };
        if fold.is_some() {
            self.require(1)?;
        }
        let gives_zero = fold.is_some() || matches!(kind, Kind::Dot { .. });
        if batch == 0 || m == 0 || (n == 0 && !gives_zero) || (matches!(kind, Kind::Scal) && call.data[1].step <= 0) {
            return Ok(None);
        }
        self.check_types()?;
        if const { FAMILY == family::SHAPED } {
            return self.lower_shaped(batch, [m, n, k]);
        }
        if const { FAMILY == family::ANY } && !kind.is_general() {
            return self.lower_shaped(batch, [m, n, k]);
        }
        if let Some(fold) = fold {
            let len = if call.data[0].step > 0 { n } else { 0 };
            return done([len, 1], LinearOp::Fold { fold, x: self.array(0), out: self.array(1) }, [0, 1, 0, 0]);
        }
        match kind {
            Kind::Dot { conjugate } => {
                let x = self.conjugated(self.array(0), conjugate);
                done([n, 1], LinearOp::Dot { x, y: self.array(1), out: self.array(2) }, [0, 1, 2, 0])
            }
            Kind::Axpy => match self.factor(0)? {
                alpha if alpha == Factor::ZERO => Ok(None),
                alpha => {
                    let (a, y) = (self.array(1), self.array(2));
                    done([n, 1], LinearOp::Combine { alpha, a, beta: Factor::ONE, b: y, out: y }, [1, 2, 2, 0])
                }
            },
            Kind::Scal => {
                self.require(1)?;
                match self.factor(0)? {
                    alpha if alpha == Factor::ONE => Ok(None),
                    alpha => done([n, 1], LinearOp::Scale { alpha, x: self.array(1) }, [1; 4]),
                }
            }
            Kind::Copy => done([n, 1], LinearOp::Copy { x: self.array(0), out: self.array(1) }, [0, 1, 0, 0]),
            Kind::Swap => done([n, 1], LinearOp::Swap { x: self.array(0), y: self.array(1) }, [0, 1, 0, 0]),
            Kind::Rot => {
                let (c, s) = (self.factor(2)?, self.factor(3)?);
                done([n, 1], LinearOp::Rotate { x: self.array(0), y: self.array(1), c, s }, [0, 1, 0, 0])
            }
            Kind::Rotm => {
                let has_null = call.data[0].address == 0 || call.data[1].address == 0;
                if has_null && call.function.form == Form::Plain && self.factor(2)? == Factor::Value([-2.0, 0.0]) {
                    return Ok(None);
                }
                done([n, 1], LinearOp::Transform { x: self.array(0), y: self.array(1), h: self.array(2) }, [0, 1, 2, 0])
            }
            Kind::Geam => {
                let (alpha, beta) = (self.factor(0)?, self.factor(2)?);
                let (a, b) = (self.operated(1, Choice::TransA), self.operated(3, Choice::TransB));
                done([m, n], LinearOp::Combine { alpha, a, beta, b, out: self.array(4) }, [1, 3, 4, 0])
            }
            Kind::Ger { conjugate } => match self.factor(0)? {
                alpha if alpha == Factor::ZERO => Ok(None),
                alpha => {
                    let (a, b, c) =
                        (self.array(1), self.conjugated(self.array(2).transposed(), conjugate), self.array(3));
                    done([m, n], LinearOp::Product { k: 1, alpha, a, b, beta: Factor::ONE, c, out: c }, [1, 2, 3, 3])
                }
            },
            _ => {
                let ([m, n, k], b) = match kind {
                    Kind::Gemv if call.is_default(Choice::TransA) => ([m, 1, n], self.array(2)),
                    Kind::Gemv => ([n, 1, m], self.array(2)),
                    _ => ([m, n, k], self.operated(2, Choice::TransB)),
                };
                let beta = self.factor(3)?;
                let alpha = if k == 0 { Factor::ZERO } else { self.factor(0)? };
                let last = call.function.routine.data.len() - 1;
                if alpha == Factor::ZERO && beta == Factor::ONE && last == 4 {
                    return Ok(None);
                }
                let (a, c, out) = (self.operated(1, Choice::TransA), self.array(4), self.array(last));
                done([m, n], LinearOp::Product { k, alpha, a, b, beta, c, out }, [1, 2, 4, last])
            }
        }
    }

    /// Level 2 wants leading dimensions of at least 1, even for an empty matrix.
    #[inline(always)]
    fn check_sizes(&self) -> Result<(), Refusal> {
        let (call, routine) = (self.call, self.call.function.routine);
        for &choice in routine.choices {
            if call.choice(choice).wrapping_sub(choice.first()) as u32 >= choice.letters().len() as u32 {
                return Err(Refusal::Choice(choice));
            }
        }
        if let Some([element, _]) = call.function.precision.types
            && routine.refused_operation(element) == Some(call.choice(Choice::TransA))
        {
            return Err(Refusal::Asymmetric);
        }
        for &size in routine.sizes {
            if call.size(size) < 0 {
                return Err(Refusal::Below(Parameter::Size(size), 0));
            }
        }
        if call.batch_count < 0 {
            return Err(Refusal::Below(Parameter::BatchCount, 0));
        }
        for (index, data) in call.function.routine.data.iter().enumerate() {
            let (step, least) = (call.data[index].step, call.size_of(index)[0].max((routine.kind.level() == 2).into()));
            match data.layout {
                Layout::Matrix if i64::from(step) < least => return Err(Refusal::Below(Parameter::Step(index), least)),
                Layout::Vector if step == 0 && !matches!(routine.kind, Kind::Dgmm) => {
                    return Err(Refusal::ZeroIncrement(index));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Where an output may be one of the inputs, it must be so element for element.
    #[inline(always)]
    fn check_aliases(&self) -> Result<(), Refusal> {
        let call = self.call;
        let (inputs, out): (&[(usize, i32)], _) = match call.function.routine.kind {
            Kind::Geam => (&[(1, call.choice(Choice::TransA)), (3, call.choice(Choice::TransB))], call.data[4]),
            Kind::Trmm { solves: false } => (&[(2, NONE)], call.data[3]),
            Kind::Dgmm => (&[(0, NONE)], call.data[2]),
            Kind::Gemm if call.function.is_extended() => (&[(4, NONE)], call.data[5]),
            _ => return Ok(()),
        };
        for &(index, operation) in inputs {
            let input = call.data[index];
            if input.address == out.address && out.address != 0 {
                if input.step != out.step || operation != NONE {
                    return Err(Refusal::AliasedLayout(index));
                }
                if input.datatype != out.datatype {
                    return Err(Refusal::AliasedType(index));
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn check_types(&self) -> Result<(), Refusal> {
        let (call, routine) = (self.call, self.call.function.routine);
        let stated = || {
            let stated = routine.data.iter().zip(&call.data).filter(|(data, _)| data.class == Class::Stated);
            stated.map(|(_, argument)| argument.datatype).chain([call.compute_type])
        };
        let matches = |types: &&[Type]| types.iter().map(|&known| known as i32).eq(stated());
        if !call.function.is_extended() || routine.stated_types.iter().any(matches) {
            Ok(())
        } else {
            Err(Refusal::Types)
        }
    }

    #[inline(always)]
    fn require(&self, index: usize) -> Result<(), Refusal> {
        if self.call.data[index].address == 0 { Err(Refusal::Null(index)) } else { Ok(()) }
    }

    /// Whether a null array is an error depends on the scalars, so then they cannot wait on the device.
    #[inline(always)]
    fn factor(&mut self, index: usize) -> Result<Factor, Refusal> {
        self.require(index)?;
        let now = self.call.data[..self.call.function.routine.data.len()].iter().any(|argument| argument.address == 0);
        self.scalars.factor(index, format(self.call, index), now)
    }

    #[inline(always)]
    fn array(&self, index: usize) -> Array<'static> {
        self.scalars.array(self.call, index)
    }

    #[inline(always)]
    fn conjugated(&self, array: Array<'static>, conjugate: bool) -> Array<'static> {
        Array { conjugate: conjugate && array.format.complex, ..array }
    }

    /// `op(matrix)`.
    #[inline(always)]
    fn operated(&self, index: usize, operation: Choice) -> Array<'static> {
        match self.call.choice(operation) {
            NONE => self.array(index),
            operation => self.conjugated(self.array(index).transposed(), operation == CONJUGATE_TRANSPOSE),
        }
    }
}
