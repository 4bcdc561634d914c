//! A schedule's parameter buffer: one `Params` for each pass, sent to the device only when an address has changed.

use std::mem::offset_of;
use std::sync::Arc;

use super::buffer::Buffer;
use super::commands::Recorder;
use super::device::Device;
use super::interface::{Fault, Params, Shader, Tensor};
use super::lower::Pass;
use crate::error::Result;
use crate::kernel::reference::bad_index;

/// Shaders expect each block to be aligned as a vector is.
pub const STRIDE: usize = size_of::<Params>().next_multiple_of(16);

/// A tensor whose address is `offset` bytes past that of buffer `usage`.
#[derive(Clone)]
pub struct Patch {
    pub pass: usize,
    pub slot: usize,
    pub usage: usize,
    pub offset: u64,
}

pub struct Parameters {
    on_host: Buffer,
    on_device: Buffer,
    bytes: usize,
    patches: Vec<Patch>,
    /// The address of each buffer, as the host's copy has it.
    addresses: Vec<u64>,
    /// The pass and the step of each Gather and Scatter.
    indexed: Vec<(usize, usize)>,
    /// Whether the device's copy may differ from the host's.
    pub stale: bool,
}

impl Parameters {
    pub fn new(device: &Arc<Device>, passes: &[Pass], patches: Vec<Patch>, buffers: usize) -> Result<Self> {
        let bytes = passes.len() * STRIDE;
        let (mut on_host, on_device) = (Buffer::on_host(device, bytes)?, Buffer::on_device(device, bytes)?);
        for (index, pass) in passes.iter().enumerate() {
            start_block(block(&mut on_host, index), &pass.params, &on_device);
        }
        let indexed = passes
            .iter()
            .enumerate()
            .filter(|(_, pass)| matches!(pass.module.shader, Shader::Gather | Shader::Scatter));
        let indexed = indexed.map(|(index, pass)| (index, pass.step)).collect();
        Ok(Self { on_host, on_device, bytes, patches, addresses: vec![0; buffers], indexed, stale: true })
    }

    /// The same in buffers of its own.
    pub fn duplicate(&self, device: &Arc<Device>) -> Result<Self> {
        let (bytes, patches, indexed) = (self.bytes, self.patches.clone(), self.indexed.clone());
        let (mut on_host, on_device) = (Buffer::on_host(device, bytes)?, Buffer::on_device(device, bytes)?);
        for (pass, values) in self.on_host.bytes()[..bytes].chunks(STRIDE).enumerate() {
            start_block(block(&mut on_host, pass), bytemuck::from_bytes(&values[..size_of::<Params>()]), &on_device);
        }
        Ok(Self { on_host, on_device, bytes, patches, addresses: self.addresses.clone(), indexed, stale: true })
    }

    /// That of the first pass's block.
    pub fn address(&self) -> u64 {
        self.on_device.address
    }

    pub fn point_at(&mut self, addresses: impl Iterator<Item = u64>) {
        for (known, address) in self.addresses.iter_mut().zip(addresses) {
            self.stale |= std::mem::replace(known, address) != address;
        }
        if self.stale {
            for patch in &self.patches {
                let address = self.addresses[patch.usage].wrapping_add(patch.offset);
                let params = block(&mut self.on_host, patch.pass);
                // A shader advances the entropy in the device's copy, which this one is about to replace.
                (params.tensors[patch.slot].address, params.entropy) = (address, fastrand::u64(..));
            }
            for &(pass, _) in &self.indexed {
                block(&mut self.on_host, pass).fault = Fault::default();
            }
        }
    }

    pub fn record_upload(&self, recorder: &Recorder) {
        recorder.copy((&self.on_host, 0), (&self.on_device, 0), self.bytes);
    }

    /// Clears the faults and sets the addresses of the usages that have `moved`, in the device's copy alone.
    pub fn record_changes(&self, recorder: &Recorder, moved: impl Fn(usize) -> Option<u64>) {
        for patch in &self.patches {
            let Some(address) = moved(patch.usage) else { continue };
            let field = offset_of!(Params, tensors) + patch.slot * size_of::<Tensor>() + offset_of!(Tensor, address);
            let address = address.wrapping_add(patch.offset);
            recorder.update(&self.on_device, patch.pass * STRIDE + field, bytemuck::bytes_of(&address));
        }
        for &(pass, _) in &self.indexed {
            recorder.update(&self.on_device, pass * STRIDE, bytemuck::bytes_of(&Fault::default()));
        }
    }

    pub fn can_fault(&self) -> bool {
        !self.indexed.is_empty()
    }

    pub fn record_fault_download(&self, recorder: &Recorder) {
        for &(pass, _) in &self.indexed {
            recorder.copy((&self.on_device, pass * STRIDE), (&self.on_host, pass * STRIDE), size_of::<Fault>());
        }
    }

    /// The error of the first pass that met a bad index in the run just finished.
    pub fn check_faults(&mut self) -> Result<()> {
        for &(pass, step) in &self.indexed {
            let params = block(&mut self.on_host, pass);
            if params.fault.raised != 0 {
                return Err(bad_index(params.fault.index as i64, params.depth as usize).at_step(step));
            }
        }
        Ok(())
    }
}

fn start_block(block: &mut Params, values: &Params, on_device: &Buffer) {
    *block = Params { entropy: fastrand::u64(..), ..*values };
    // Empty tensors keep this address, in case a compiler moves a load above the test that guards it.
    block.tensors.iter_mut().for_each(|tensor| tensor.address = on_device.address);
}

fn block(buffer: &mut Buffer, pass: usize) -> &mut Params {
    bytemuck::from_bytes_mut(&mut buffer.bytes_mut()[pass * STRIDE..][..size_of::<Params>()])
}
