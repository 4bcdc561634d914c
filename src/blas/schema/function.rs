//! The C functions that follow from a row of the table, and their signatures.

use super::{Choice, Class, Data, Kind, Layout, Precision, Routine, Size, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Plain,
    Batched,
    StridedBatched,
}

/// One argument of a C function, after the handle. The numbers index `Routine::data`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    Choice(Choice),
    Size(Size),
    Pointer(usize),
    Type(usize),
    /// An increment or a leading dimension.
    Step(usize),
    Stride(usize),
    BatchCount,
    ComputeType,
    Algo,
    SolutionIndex,
    Flags,
}

/// One C function.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub routine: &'static Routine,
    pub precision: &'static Precision,
    pub form: Form,
}

impl Form {
    pub const ALL: [Self; 3] = [Self::Plain, Self::Batched, Self::StridedBatched];

    pub const fn suffix(self) -> &'static str {
        ["", "_batched", "_strided_batched"][self as usize]
    }
}

impl Function {
    /// Every function of a table, by routine, then precision, then form.
    pub fn all(routines: &'static [Routine]) -> impl Iterator<Item = Self> {
        routines.iter().flat_map(|routine| {
            routine.precisions.iter().flat_map(move |precision| Form::ALL.map(|form| Self { routine, precision, form }))
        })
    }

    #[inline(always)]
    pub const fn is_extended(self) -> bool {
        self.precision.types.is_none()
    }

    /// The reals that its quick path works on, if it has one. Batches pay for the full path once for many members.
    pub fn quick_type(self) -> Option<Type> {
        let real = self.precision.types?[0].real();
        (self.form == Form::Plain && matches!(real, Type::F32 | Type::F64)).then_some(real)
    }

    /// Without the prefix, such as `sgemm_batched`.
    pub fn name(self) -> String {
        format!("{}{}{}", self.precision.name, self.form.suffix(), if self.is_extended() { "_ex" } else { "" })
    }

    /// The type of a pointer argument, unless the call states it.
    #[inline(always)]
    pub const fn fixed_type(self, data: &Data) -> Option<Type> {
        let Some([element, scalar]) = self.precision.types else { return None };
        Some(match data.class {
            Class::Real => element.real(),
            Class::Scalar => scalar,
            Class::Index => Type::I32,
            _ => element,
        })
    }

    pub fn parameters(self) -> Vec<Parameter> {
        let routine = self.routine;
        let mut parameters: Vec<_> = routine.choices.iter().copied().map(Parameter::Choice).collect();
        parameters.extend(routine.sizes.iter().copied().map(Parameter::Size));
        let last_input = routine.data.iter().rposition(|data| data.layout != Layout::Result);
        for (index, data) in routine.data.iter().enumerate() {
            let present = [
                (true, Parameter::Pointer(index)),
                (data.class == Class::Stated, Parameter::Type(index)),
                (matches!(data.layout, Layout::Vector | Layout::Matrix), Parameter::Step(index)),
                (self.form == Form::StridedBatched && data.is_batched(), Parameter::Stride(index)),
                (self.form != Form::Plain && Some(index) == last_input, Parameter::BatchCount),
            ];
            parameters.extend(present.into_iter().filter_map(|(present, parameter)| present.then_some(parameter)));
        }
        if self.is_extended() {
            parameters.push(Parameter::ComputeType);
            if routine.kind == Kind::Gemm {
                parameters.extend([Parameter::Algo, Parameter::SolutionIndex, Parameter::Flags]);
            }
        }
        parameters
    }

    /// What the header calls it.
    pub fn parameter_name(self, parameter: Parameter) -> String {
        let data = |index: usize| &self.routine.data[index];
        let lower = |index: usize| data(index).name.to_lowercase();
        match parameter {
            Parameter::Choice(choice) => ["transA", "transB", "uplo", "diag", "side"][choice as usize].into(),
            Parameter::Size(size) => ["m", "n", "k", "kl", "ku"][size as usize].into(),
            Parameter::Pointer(index) => data(index).name.into(),
            Parameter::Type(index) => format!("{}_type", lower(index)),
            Parameter::Step(index) if data(index).layout == Layout::Matrix => format!("ld{}", lower(index)),
            Parameter::Step(index) => format!("inc{}", lower(index)),
            Parameter::Stride(index) => format!("stride_{}", lower(index)),
            Parameter::BatchCount => "batch_count".into(),
            Parameter::ComputeType if self.routine.kind == Kind::Gemm => "compute_type".into(),
            Parameter::ComputeType => "execution_type".into(),
            Parameter::Algo => "algo".into(),
            Parameter::SolutionIndex => "solution_index".into(),
            Parameter::Flags => "flags".into(),
        }
    }
}
