//! Gives sizes to a model's free axes.

use std::collections::HashMap;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use tachy::{Dim, Port};

use super::{known, position};

/// `NAME=1x128`.
#[derive(Clone)]
pub struct ShapeArg {
    name: String,
    sizes: Vec<usize>,
}

impl FromStr for ShapeArg {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.rsplit_once('=').and_then(|(name, sizes)| Some((name.into(), parse_sizes(sizes)?)));
        parts.map(|(name, sizes)| Self { name, sizes }).ok_or("write a name and its sizes, as in input_ids=1x128")
    }
}

pub fn parse_sizes<T: FromStr>(text: &str) -> Option<Vec<T>> {
    text.split_terminator(['x', 'X', ',']).map(|size| size.trim().parse().ok()).collect()
}

pub fn check(port: &Port, sizes: &[usize]) -> Result<()> {
    let allows = |(dim, &size): (&Dim, &usize)| matches!(dim, Dim::Free(_)) || *dim == Dim::Fixed(size);
    let fits = |dims: &Vec<Dim>| dims.len() == sizes.len() && dims.iter().zip(sizes).all(allows);
    ensure!(port.dims.as_ref().is_none_or(fits), "shape {sizes:?} does not fit {port}");
    Ok(())
}

/// The sizes that a shape gives to those of the port's free axes that have names.
pub fn named_axes(port: &Port, sizes: &[usize]) -> Vec<(String, usize)> {
    let named = |(dim, &size): (&Dim, &usize)| match dim {
        Dim::Free(name) if !name.is_empty() => Some((name.clone(), size)),
        _ => None,
    };
    port.dims.iter().flatten().zip(sizes).filter_map(named).collect()
}

pub fn fix_axes(ports: &mut [Port], axes: &HashMap<String, usize>) {
    for dim in ports.iter_mut().filter_map(|port| port.dims.as_mut()).flatten() {
        if let Dim::Free(name) = dim
            && let Some(&size) = axes.get(name)
        {
            *dim = Dim::Fixed(size);
        }
    }
}

/// The ports with the sizes that `--shape` gives. An axis has its size in every input that names it.
pub fn narrow(ports: &[Port], arguments: &[ShapeArg]) -> Result<Vec<Port>> {
    let (mut narrowed, mut axes) = (ports.to_vec(), HashMap::new());
    for ShapeArg { name, sizes } in arguments {
        if let Some(index) = position(ports, name) {
            check(&ports[index], sizes).with_context(|| format!("--shape of input {name:?}"))?;
            axes.extend(named_axes(&ports[index], sizes));
            narrowed[index].dims = Some(sizes.iter().copied().map(Dim::Fixed).collect());
        } else if ports.iter().any(|port| port.dims.iter().flatten().any(|dim| *dim == Dim::Free(name.clone()))) {
            let &[size] = &sizes[..] else { bail!("--shape: {name:?} is an axis, so it takes one size") };
            axes.insert(name.clone(), size);
        } else {
            bail!("--shape: there is no input or free axis {name:?}; {}", known(ports));
        }
    }
    fix_axes(&mut narrowed, &axes);
    Ok(narrowed)
}

/// The port's shape with size 1 for each free axis. If it has any, `assumed` gets the argument that would fix them.
pub fn smallest(port: &Port, assumed: &mut Vec<String>) -> Result<Vec<usize>> {
    let name = port.name.escape_debug();
    let unstated = || format!("the model does not state the shape of {:?}; pass --shape {name}=SIZES", port.name);
    let dims = port.dims.as_ref().with_context(unstated)?;
    if dims.iter().any(|dim| matches!(dim, Dim::Free(_))) {
        let axis = |dim: &Dim| if let Dim::Fixed(size) = dim { size.to_string() } else { format!("<{dim}>") };
        assumed.push(format!("{name}={}", dims.iter().map(axis).collect::<Vec<_>>().join("x")));
    }
    Ok(dims.iter().map(|dim| if let Dim::Fixed(size) = dim { *size } else { 1 }).collect())
}
