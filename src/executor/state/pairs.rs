//! Which output feeds which input, and what an input starts as.

use crate::error::{Error, Result, error};
use crate::executor::Program;
use crate::executor::binding::Binding;
use crate::program::{Dim, Port};
use crate::tensor::{Dims, Tensor};

/// The indices of each input and its output. A `*` stands for any text, the same in both names.
pub fn resolve(program: &Program, patterns: &[(String, String)]) -> Result<Vec<(usize, usize)>> {
    let (inputs, outputs, loaded) = (program.inputs(), program.outputs(), &program.0);
    let mut pairs = Vec::new();
    for (input, output) in patterns {
        let before = pairs.len();
        for (index, port) in inputs.iter().enumerate() {
            let name = match input.split_once('*') {
                _ if port.name == *input => Some(output.clone()),
                Some((start, end)) => {
                    let middle = port.name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
                    middle.map(|middle| output.replacen('*', middle, 1))
                }
                None => None,
            };
            if let Some(name) = name {
                pairs.push((index, loaded.output_index.find(outputs, Some(&name), 0)?));
            }
        }
        if pairs.len() == before {
            loaded.input_index.find(inputs, Some(input), 0)?;
        }
    }
    let (mut is_fed, mut feeds) = (vec![false; inputs.len()], vec![false; outputs.len()]);
    for &(input, output) in &pairs {
        if std::mem::replace(&mut is_fed[input], true) || std::mem::replace(&mut feeds[output], true) {
            let (input, output) = (&inputs[input].name, &outputs[output].name);
            return Err(error!(InvalidValue, "input {input:?} or output {output:?} is in two pairs"));
        }
    }
    Ok(pairs)
}

/// Zeros of the declared shape. A free axis takes its size from an input that has one of that name, or else is empty.
pub fn first_value(port: &Port, ports: &[Port], given: &[Binding]) -> Result<Tensor> {
    let (Some(dtype), Some(declared)) = (port.dtype, &port.dims) else { return Err(needs_first_value(port)) };
    let known = || {
        let given = ports.iter().zip(given).filter(|(_, binding)| binding.is_given());
        given.flat_map(|(port, binding)| port.dims.iter().flatten().zip(&binding.dims))
    };
    let size = |dim: &Dim| match dim {
        Dim::Fixed(size) => *size,
        Dim::Free(name) => known().find(|(other, _)| !name.is_empty() && *other == dim).map_or(0, |(_, size)| *size),
    };
    let dims: Dims = declared.iter().map(size).collect();
    if dims.iter().filter(|&&size| size == 0).count() > 1 {
        return Err(needs_first_value(port));
    }
    Tensor::zeros(dtype, &dims)
}

/// Whether the output bears out the guess: the empty axis has grown, and the others have stayed.
pub fn is_good_start(first: &[usize], output: &[usize]) -> bool {
    first.iter().zip(output).all(|(&before, &after)| if before == 0 { after > 0 } else { after == before })
}

pub fn needs_first_value(port: &Port) -> Error {
    error!(InvalidValue, "state {:?} cannot start from nothing, so give it as an input once; it is {port}", port.name)
}
