//! Unique, on the host. Equal rows are found by hashing, and only the distinct ones are sorted.

use std::cmp::Ordering;
use std::collections::HashMap;

use super::known;
use crate::error::Result;
use crate::kernel::View;
use crate::ops::call::{Types, one, resolve_axis};
use crate::ops::{Builder, Call, Outputs};
use crate::program::{Constant, Storage, gather};
use crate::tensor::{Allowance, DType, HostMemory, Number};

/// Room for this many costs less than growing.
const USUAL_GROUPS: usize = 1024;

/// What the tables take for an element that is like no other.
const GROUP_BYTES: usize = 128;

/// The rows that are equal to one.
#[derive(Clone, Copy)]
struct Group {
    first: usize,
    count: usize,
}

/// NaN comes last.
fn order(a: Number, b: Number) -> Ordering {
    a.partial_cmp(&b).unwrap_or_else(|| a.to_f64().is_nan().cmp(&b.to_f64().is_nan()))
}

/// Gives equal values equal bytes: the two zeros, all NaNs, and all that is true.
fn normalize(dtype: DType, elements: &mut [u8]) {
    for element in elements.chunks_exact_mut(dtype.size()).filter(|_| dtype.is_float() || dtype == DType::Bool) {
        let value = Number::from_bytes(dtype, element).to_f64();
        if value == 0.0 || value.is_nan() || dtype == DType::Bool {
            Number::Float(if value.is_nan() { f64::NAN } else { value.abs() }).store(dtype, element);
        }
    }
}

pub fn unique(b: &mut Builder, c: Call) -> Result<Outputs> {
    let Constant { storage, view } = known(b, c, 0, Types::Any)?;
    Allowance::spend(view.len(), GROUP_BYTES)?;
    let axis = c.node.int("axis")?.map(|axis| resolve_axis(axis, view.rank())).transpose()?;
    let mut rows = gather(&axis.map_or(view.clone(), |axis| view.move_axis(axis, 0)), storage.bytes())?;
    let (dtype, mut dims) = (view.dtype, if axis.is_some() { rows.dims().to_vec() } else { vec![view.len()] });
    normalize(dtype, rows.bytes_mut());
    let (len, row_bytes) = (dims[0], dims[1..].iter().product::<usize>() * dtype.size());
    let bytes = |row: usize| &rows.bytes()[row * row_bytes..][..row_bytes];

    let (mut known, mut groups) =
        (HashMap::with_capacity(len.min(USUAL_GROUPS)), Vec::with_capacity(len.min(USUAL_GROUPS)));
    let mut inverse = HostMemory::zeroed(len * 8)?;
    let places: &mut [i64] = bytemuck::cast_slice_mut(&mut inverse);
    for (row, place) in places.iter_mut().enumerate() {
        let group = *known.entry(bytes(row)).or_insert_with(|| {
            groups.push(Group { first: row, count: 0 });
            groups.len() - 1
        });
        groups[group].count += 1;
        *place = group as i64;
    }
    if c.node.flag("sorted", true)? {
        let row = |row: usize| bytes(row).chunks_exact(dtype.size()).map(|element| Number::from_bytes(dtype, element));
        let mut sorted =
            Vec::from_iter(groups.iter().map(|group| row(group.first).next().unwrap_or(Number::Int(0))).zip(0..));
        sorted.sort_unstable_by(|&(a, this), &(b, other): &(Number, usize)| {
            let rest = row(groups[this].first).zip(row(groups[other].first));
            order(a, b).then_with(|| rest.map(|(a, b)| order(a, b)).find(|it| it.is_ne()).unwrap_or(Ordering::Equal))
        });
        let mut ranks = vec![0; groups.len()];
        sorted.iter().zip(0..).for_each(|(&(_, group), rank)| ranks[group] = rank);
        places.iter_mut().for_each(|place| *place = ranks[*place as usize]);
        groups = sorted.into_iter().map(|(_, group)| groups[group]).collect();
    }

    dims[0] = groups.len();
    let mut distinct = HostMemory::zeroed(groups.len() * row_bytes)?;
    distinct.chunks_exact_mut(row_bytes.max(1)).zip(&groups).for_each(|(row, it)| row.copy_from_slice(bytes(it.first)));
    let distinct = import(b, dtype, &dims, distinct)?.move_axis(0, axis.unwrap_or(0));
    if c.node.outputs.len() == 1 {
        return one(distinct);
    }
    Ok(Outputs::from_iter([
        distinct,
        b.literal(DType::I64, &dims[..1], groups.iter().map(|group| group.first as i64))?,
        import(b, DType::I64, &[len], inverse)?,
        b.literal(DType::I64, &dims[..1], groups.iter().map(|group| group.count as i64))?,
    ]))
}

fn import(b: &mut Builder, dtype: DType, dims: &[usize], memory: HostMemory) -> Result<View> {
    Ok(b.import(&Constant::dense(dtype, dims, Storage::owned(memory))?))
}
