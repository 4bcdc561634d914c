//! An array of a call, with every one of the caller's pointers followed and checked.

use std::ops::Range;
use std::sync::Arc;

use super::call::Call;
use super::extent::Extent;
use super::schema::{Access, Form};
use crate::error::{Result, error};
use crate::handle::location_of;
use crate::handle::pointers::{self, Place, is_host_range};
use crate::kernel::complex::host_pointer;
use crate::kernel::linear::{Array, Fill, Pattern, Starts, Storage};
use crate::kernel::{Backend, DeviceKind, Runs};
use crate::tensor::HostMemory;

pub struct Operand {
    /// Its addresses are the caller's.
    pub array: Array<'static>,
    pub extent: Extent,
    /// Which of its elements count, unless all do.
    pub pattern: Option<Pattern>,
    /// How many different members it has.
    pub members: usize,
    /// The lowest address of each member, unless they are evenly spaced.
    listed: Vec<u64>,
    /// Where it all lies, if that is one range.
    whole: Option<(u64, Place)>,
    /// Or else where each member does, unless all are plain host memory.
    places: Vec<Place>,
}

impl Operand {
    /// `array` is argument `index` as it was lowered, and is not empty. Errors name the argument.
    ///
    /// # Safety
    /// Pointers that Tachy did not allocate hold what the call says, for as long as the operand lives.
    pub unsafe fn new(call: &Call, index: usize, array: Array<'static>, size: [usize; 2]) -> Result<Self> {
        let (data, batch) = (call.describe(index), call.batch_count as usize);
        let extent = Extent::new(&array, size);
        let pattern = call.pattern_of(index);
        let mut operand =
            Self { array, extent, pattern, members: batch, listed: Vec::new(), whole: None, places: Vec::new() };
        let resolved = match array.starts {
            // SAFETY: passed on.
            _ if call.function.form == Form::Batched && data.is_batched() => unsafe {
                operand.follow(call.data[index].address)
            },
            Starts::Strided { first, stride_bytes } => operand.resolve_whole(first, stride_bytes),
            Starts::Listed { .. } => unreachable!("lowering reads no lists"),
        };
        let checked = resolved.and_then(|()| match data.access != Access::Read && operand.members_meet() {
            true => Err(error!(InvalidSize, "members of the batch overlap, and are written")),
            false => Ok(operand),
        });
        checked.map_err(|error| error.context(data.name))
    }

    /// A stride of 0 makes them one member, which is written in order.
    fn members_meet(&self) -> bool {
        match self.array.starts {
            Starts::Strided { stride_bytes, .. } => self.extent.members_meet(stride_bytes, self.members),
            Starts::Listed { .. } => self.extent.listed_members_meet(&self.listed),
        }
    }

    /// Whether the caller's `address` lies between a member's first element and its last.
    pub fn spans(&self, address: u64) -> bool {
        let within = |(lowest, bytes): (u64, usize)| address.wrapping_sub(lowest) < bytes as u64;
        match self.array.starts {
            Starts::Strided { first, stride_bytes } => within(self.extent.span(first, stride_bytes, self.members)),
            Starts::Listed { .. } => self.listed.iter().any(|&lowest| within((lowest, self.extent.runs.span_bytes()))),
        }
    }

    /// The caller's address of a member.
    pub fn lowest(&self, member: usize) -> u64 {
        self.listed.get(member).copied().unwrap_or_else(|| self.array.starts.of(member))
    }

    fn resolve_whole(&mut self, first: u64, stride_bytes: i64) -> Result<()> {
        let (lowest, bytes) = self.extent.span(first, stride_bytes, self.members);
        // Going backwards, the lowest address may lie below the allocation, and would pass for the host's.
        if stride_bytes < 0 && !pointers::is_one_range(lowest, bytes) {
            return Err(error!(InvalidSize, "{bytes} bytes with a negative stride run past an allocation"));
        }
        self.whole = Some((lowest, pointers::resolve(host_pointer(lowest), bytes)?));
        self.array.starts = Starts::Strided { first, stride_bytes };
        self.members = if stride_bytes == 0 { 1 } else { self.members };
        Ok(())
    }

    /// Reads an array of pointers. Evenly spaced ones in one range, the usual case, become a stride.
    ///
    /// # Safety
    /// If Tachy did not allocate `list`, it holds a pointer for each member.
    unsafe fn follow(&mut self, list: u64) -> Result<()> {
        let bytes = self.members * size_of::<u64>();
        let source = pointers::resolve(host_pointer(list), bytes)?;
        let mut listed = Vec::new();
        listed
            .try_reserve_exact(self.members)
            .map_err(|_| error!(MemoryError, "no memory for {bytes} bytes of pointers"))?;
        listed.resize(self.members, 0u64);
        // SAFETY: `listed` has `bytes`, and the source is checked or promised by the caller.
        unsafe { pointers::copy(&Place::Host(listed.as_mut_ptr().cast(), None), &source, bytes)? };
        if let Some(member) = listed.iter().position(|&address| address == 0) {
            return Err(error!(InvalidPointer, "pointer {member} is null"));
        }
        let stride = listed.get(1).map_or(0, |second| second.wrapping_sub(listed[0]));
        let first = listed[0].wrapping_add(self.extent.lead_bytes as u64);
        if listed.windows(2).fold(true, |even, pair| even & (pair[1].wrapping_sub(pair[0]) == stride)) {
            let (lowest, bytes) = self.extent.span(first, stride as i64, self.members);
            if pointers::is_one_range(lowest, bytes) {
                return self.resolve_whole(first, stride as i64);
            }
        }
        let bytes = self.extent.runs.span_bytes();
        if !listed.iter().all(|&address| is_host_range(address, bytes)) {
            let resolve = |(member, &address): (usize, &u64)| {
                pointers::resolve(host_pointer(address), bytes)
                    .map_err(|error| error.context(format_args!("pointer {member}")))
            };
            self.places = listed.iter().enumerate().map(resolve).collect::<Result<_>>()?;
        }
        self.array.starts = Starts::Listed { addresses: &[], offset_bytes: self.extent.lead_bytes as i64 };
        self.listed = listed;
        Ok(())
    }

    /// Where a member's lowest byte is.
    pub fn place(&self, member: usize) -> Place {
        match &self.whole {
            Some((lowest, place)) => {
                place.add((self.array.starts.of(member) - lowest) as usize - self.extent.lead_bytes)
            }
            None => self.places.get(member).cloned().unwrap_or(Place::Host(host_pointer(self.listed[member]), None)),
        }
    }

    /// Where it all lies, or each member, unless those are plain host memory.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        self.whole.iter().map(|(_, place)| place).chain(&self.places)
    }

    /// Whether a back end can use all of it where it is. `None` is the host.
    pub fn is_on(&self, backend: Option<&Arc<dyn Backend>>) -> bool {
        let alignment = self.array.format.dtype.size();
        let usable = |place: &Place| match (place, backend) {
            (Place::Host(..), None) => true,
            (Place::Device(allocation, offset), Some(backend)) => {
                Arc::ptr_eq(&allocation.backend, backend) && offset.is_multiple_of(alignment)
            }
            _ => false,
        };
        match (&self.whole, self.array.starts) {
            (Some((_, place)), Starts::Strided { stride_bytes, .. }) => {
                usable(place) && stride_bytes % alignment as i64 == 0
            }
            _ if self.places.is_empty() => backend.is_none(),
            _ => self.places.iter().all(usable),
        }
    }

    /// Turns the list of the caller's pointers into the addresses of the back end that it is on.
    pub fn translate(&mut self) {
        for (address, place) in self.listed.iter_mut().zip(&self.places) {
            *address = address_of(place);
        }
    }

    /// The array in the addresses of the back end that it is on, once translated.
    pub fn in_place(&self) -> Array<'_> {
        let starts = match self.array.starts {
            Starts::Strided { stride_bytes, .. } => {
                Starts::Strided { first: address_of(&self.place(0)) + self.extent.lead_bytes as u64, stride_bytes }
            }
            Starts::Listed { offset_bytes, .. } => Starts::Listed { addresses: &self.listed, offset_bytes },
        };
        Array { starts, ..self.array }
    }

    pub fn packed_bytes(&self) -> usize {
        self.extent.packed_bytes().saturating_mul(self.members)
    }

    /// The array that `gather` makes, if it is put at `address`.
    pub fn packed_at(&self, address: u64) -> Array<'static> {
        let stride_bytes = if self.members == 1 { 0 } else { self.extent.packed_bytes() as i64 };
        let starts = Starts::Strided { first: address + self.extent.packed_lead_bytes as u64, stride_bytes };
        Array { starts, strides: self.extent.packed_strides, ..self.array }
    }

    /// Copies its elements, and nothing between them, to `packed`.
    pub fn gather(&self, packed: &mut [u8]) -> Result<()> {
        let (runs, mut members) = self.transfers();
        // SAFETY: the runs were checked, or vouched for, in `new`.
        members.try_for_each(|(place, range)| unsafe { pointers::read_runs(&place, runs, &mut packed[range]) })
    }

    /// What `gather` gives, in memory of its own.
    pub fn gathered(&self) -> Result<HostMemory> {
        let mut packed = HostMemory::zeroed(self.packed_bytes())?;
        self.gather(&mut packed).map(|()| packed)
    }

    /// Shows `visit` each run of what `gather` gives that a call refers to, as a range of bytes.
    pub fn for_each_referenced(&self, mut visit: impl FnMut(Range<usize>)) {
        let Some(pattern) = self.pattern else { return visit(0..self.packed_bytes()) };
        let (size, placement) = (self.array.format.size(), pattern.placement(pattern.stored_size()[0] as isize));
        for (member, column) in (0..self.members).flat_map(|member| (0..pattern.size[1]).map(move |at| (member, at))) {
            let at = |row| member * self.extent.packed_bytes() + placement.of(row, column) as usize * size;
            let rows = pattern.rows(column);
            match pattern.fill {
                Fill::UnitDiagonal | Fill::Hermitian => {
                    let real_part = if pattern.fill == Fill::Hermitian { size / 2 } else { 0 };
                    visit(at(rows.start)..at(column) + real_part);
                    visit(at(column + 1)..at(rows.end));
                }
                _ if rows.is_empty() => {}
                _ => visit(at(rows.start)..at(rows.end)),
            }
        }
    }

    pub fn scatter(&self, packed: &[u8]) -> Result<()> {
        // Another thread may be writing the other triangle.
        if let Some(pattern @ Pattern { storage: Storage::Full, size: [order, _], .. }) = self.pattern
            && self.is_on(None)
        {
            let size = self.array.format.size();
            return (0..self.members * order).try_for_each(|index| {
                let (column, rows) = (index % order, pattern.rows(index % order));
                let place =
                    self.place(index / order).add((column * self.array.strides[1] as usize + rows.start) * size);
                let run = &packed[(index * order + rows.start) * size..][..rows.len() * size];
                // SAFETY: as for `gather`.
                unsafe { pointers::copy(&place, &Place::Host(run.as_ptr().cast_mut(), None), run.len()) }
            });
        }
        let (runs, mut members) = self.transfers();
        // SAFETY: as for `gather`.
        members.try_for_each(|(place, range)| unsafe { pointers::write_runs(&place, runs, &packed[range]) })
    }

    /// The runs of one transfer, and each transfer's place and packed bytes. Members of one run each go as one.
    fn transfers(&self) -> (Runs, impl Iterator<Item = (Place, Range<usize>)>) {
        let (mut runs, mut count) = (self.extent.runs, self.members);
        if let Starts::Strided { stride_bytes, .. } = self.array.starts
            && runs.span_bytes() == self.extent.packed_bytes()
            && stride_bytes >= runs.span_bytes() as i64
        {
            (runs.count, runs.run_bytes, runs.pitch_bytes, count) =
                (count, runs.span_bytes(), stride_bytes as usize, 1);
        }
        let bytes = runs.count * runs.run_bytes;
        (runs, (0..count).map(move |member| (self.place(member), member * bytes..(member + 1) * bytes)))
    }
}

/// A back end as `Operand::is_on` takes it.
pub fn gpu(backend: &Arc<dyn Backend>) -> Option<&Arc<dyn Backend>> {
    Some(backend).filter(|backend| backend.info().kind != DeviceKind::Cpu)
}

/// The address that kernels on the place's own device know it by.
pub fn address_of(place: &Place) -> u64 {
    location_of(place).address()
}
