//! Unique, on the host.

use std::cmp::Ordering;

use super::known;
use crate::error::Result;
use crate::kernel::View;
use crate::ops::call::{Types, resolve_axis};
use crate::ops::{Builder, Call, Outputs};
use crate::program::{Constant, gather};
use crate::tensor::{DType, HostMemory, Number, Tensor};

/// NaN comes last, and equals itself.
fn order(a: Number, b: Number) -> Ordering {
    a.partial_cmp(&b).unwrap_or_else(|| a.to_f64().is_nan().cmp(&b.to_f64().is_nan()))
}

pub fn unique(b: &mut Builder, c: Call) -> Result<Outputs> {
    let Constant { storage, view } = known(b, c, 0, Types::Any)?;
    let axis = c.node.int("axis")?.map(|axis| resolve_axis(axis, view.rank())).transpose()?;
    let rows = gather(&axis.map_or(view.clone(), |axis| view.move_axis(axis, 0)), storage.bytes())?;
    let (dtype, mut dims) = (view.dtype, if axis.is_some() { rows.dims().to_vec() } else { vec![view.len()] });
    let row_bytes = dims[1..].iter().product::<usize>() * dtype.size();
    let bytes = |row: i64| &rows.bytes()[row as usize * row_bytes..][..row_bytes];
    let row = |row: i64| bytes(row).chunks_exact(dtype.size()).map(|element| Number::from_bytes(dtype, element));
    let compare = |&a: &i64, &b: &i64| {
        row(a).zip(row(b)).map(|(a, b)| order(a, b)).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    };

    let (mut sorted, mut inverse) = (HostMemory::zeroed(dims[0] * 8)?, Tensor::zeros(DType::I64, &dims[..1])?);
    let sorted: &mut [i64] = bytemuck::cast_slice_mut(&mut sorted);
    sorted.iter_mut().zip(0..).for_each(|(row, index)| *row = index);
    sorted.sort_unstable_by(|a, b| compare(a, b).then(a.cmp(b)));
    let mut groups = Vec::from_iter(sorted.chunk_by(|a, b| compare(a, b).is_eq()));
    if !c.node.flag("sorted", true)? {
        groups.sort_unstable_by_key(|group| group[0]);
    }
    dims[0] = groups.len();
    let mut distinct = Tensor::zeros(dtype, &dims)?;
    let places: &mut [i64] = bytemuck::cast_slice_mut(inverse.bytes_mut());
    for (index, group) in groups.iter().enumerate() {
        distinct.bytes_mut()[index * row_bytes..][..row_bytes].copy_from_slice(bytes(group[0]));
        group.iter().for_each(|&row| places[row as usize] = index as i64);
    }
    Ok(Outputs::from_iter([
        import(b, &distinct)?.move_axis(0, axis.unwrap_or(0)),
        b.literal(DType::I64, &dims[..1], groups.iter().map(|group| group[0]))?,
        import(b, &inverse)?,
        b.literal(DType::I64, &dims[..1], groups.iter().map(|group| group.len() as i64))?,
    ]))
}

fn import(b: &mut Builder, tensor: &Tensor) -> Result<View> {
    Ok(b.import(&Constant::copy_of(tensor.dtype(), tensor.dims(), tensor.bytes())?))
}
