//! The name and the parameters that a function of the handle API has in CBLAS and in Fortran.

use crate::blas::schema::{Access, Class, Data, Form, Function, Kind, Layout, Parameter, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interface {
    C,
    Fortran,
}

pub struct Export {
    pub function: Function,
    pub interface: Interface,
    pub suffix: &'static str,
}

pub fn is_complex(element: Type) -> bool {
    element.real() != element
}

impl Export {
    pub fn element(&self) -> Type {
        self.function.precision.types.expect("BLAS states no types")[0]
    }

    pub fn type_of(&self, data: &Data) -> Type {
        self.function.fixed_type(data).expect("BLAS states no types")
    }

    pub fn result(&self) -> Option<&'static Data> {
        self.function.routine.data.iter().find(|data| data.layout == Layout::Result)
    }

    /// Whether its result goes through a last parameter, since C89 has no complex numbers to return.
    pub fn is_subroutine(&self) -> bool {
        self.interface == Interface::C && self.result().is_some_and(|result| is_complex(self.type_of(result)))
    }

    pub fn returns_index(&self) -> bool {
        self.result().is_some_and(|result| result.class == Class::Index)
    }

    pub fn has_layout(&self) -> bool {
        self.interface == Interface::C && self.function.routine.kind.level() > 1
    }

    /// Whether each parameter is an array, with an entry for each group of products.
    pub fn has_groups(&self) -> bool {
        self.function.form == Form::Batched
    }

    /// Without the marks of its interface.
    pub fn stem(&self) -> String {
        let form = ["", "_batch", "_batch_strided"][self.function.form as usize];
        format!("{}{}{form}", self.function.precision.name, self.suffix)
    }

    pub fn name(&self) -> String {
        match self.interface {
            Interface::C => format!("cblas_{}{}", self.stem(), if self.is_subroutine() { "_sub" } else { "" }),
            Interface::Fortran => self.stem() + "_",
        }
    }

    /// Without the layout, the result and the count of groups. BLAS's trmm works in place.
    pub fn parameters(&self) -> Vec<Parameter> {
        let routine = self.function.routine;
        let mut parameters = self.function.parameters();
        parameters.retain(|parameter| match *parameter {
            Parameter::Pointer(3) | Parameter::Step(3) if matches!(routine.kind, Kind::Trmm { .. }) => false,
            Parameter::Pointer(index) => routine.data[index].layout != Layout::Result,
            _ => true,
        });
        parameters
    }

    /// Whether C gives this argument by value, where the handle API takes a pointer.
    pub fn is_by_value(&self, data: &Data) -> bool {
        let is_one_input = data.access == Access::Read && matches!(data.layout, Layout::Scalar | Layout::Cells(1));
        self.interface == Interface::C && is_one_input && !is_complex(self.type_of(data)) && !self.has_groups()
    }
}
