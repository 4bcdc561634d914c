//! The types that a file declares.

use super::Reader;
use crate::error::{Result, error};
use crate::program::{Constant, Dim, Port, ValueId, dtype_from_onnx, proto};
use crate::tensor::{DType, Dims, MAX_RANK};

/// An input or output of a graph, and what the file says of it.
pub type Declared<'a> = (ValueId, Option<&'a proto::ValueInfo>);

impl Reader<'_> {
    pub(super) fn ports(&mut self, role: &str, declared: &[Declared]) -> Result<Vec<Port>> {
        let port = |&declared: &Declared| {
            let (port, outcome) = describe(declared);
            self.note_unsupported(outcome, format_args!("{role} {:?}", port.name)).map(|_| port)
        };
        declared.iter().map(port).collect()
    }
}

/// The port has as much as was understood.
fn describe((value, info): Declared) -> (Port, Result<()>) {
    let mut port = Port { name: info.map_or(String::new(), |info| info.name.clone()), dtype: None, dims: None, value };
    let outcome = info.and_then(|info| info.value_type.as_ref()).map_or(Ok(()), |known| set_type(&mut port, known));
    (port, outcome)
}

fn set_type(port: &mut Port, declared: &proto::Type) -> Result<()> {
    let Some(tensor) = &declared.tensor_type else {
        return Err(match declared {
            proto::Type { sequence_type: Some(_), .. } => {
                error!(NotImplemented, "a sequence is supported only inside a graph")
            }
            proto::Type { optional_type: Some(_), .. } => {
                error!(NotImplemented, "an optional is supported only inside a graph")
            }
            _ => error!(NotImplemented, "maps and sparse tensors are not supported"),
        });
    };
    let dim = |dim: &proto::Dimension| match dim.dim_value.map(usize::try_from) {
        Some(Ok(size)) => Dim::Fixed(size),
        _ => Dim::Free(dim.dim_param.clone()),
    };
    port.dims = tensor.shape.as_ref().map(|shape| shape.dim.iter().map(dim).collect());
    if port.dims.as_ref().is_some_and(|dims| dims.len() > MAX_RANK) {
        return Err(error!(NotImplemented, "more than {MAX_RANK} axes are not supported"));
    }
    port.dtype = (tensor.elem_type != 0).then(|| dtype_from_onnx(tensor.elem_type.into())).transpose()?;
    Ok(())
}

pub fn has_one_axis(declared: Declared) -> bool {
    describe(declared).0.dims.is_some_and(|dims| dims.len() == 1)
}

/// What a loop that makes no turn stacks up from this output of its body. Sizes that the file leaves open are zero.
pub fn empty_stack(declared: Declared) -> Result<Constant> {
    let Port { dtype, dims, .. } = describe(declared).0;
    let sizes = dims.iter().flatten().map(|dim| if let Dim::Fixed(size) = dim { *size } else { 0 });
    Constant::copy_of(dtype.unwrap_or(DType::F32), &Dims::from_iter([0].into_iter().chain(sizes)), &[])
}
