//! Which devices there are, and which one a name means.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use crate::error::{Result, error};
use crate::kernel::{Backend, DeviceInfo, DeviceKind};
use crate::{cpu, vulkan};

/// The open Vulkan devices, which handles share.
static OPEN: Mutex<Vec<Opened>> = Mutex::new(Vec::new());

struct Opened {
    index: usize,
    device: Weak<dyn Backend>,
    /// The devices that it was chosen from.
    listing: Vec<DeviceInfo>,
}

fn open_devices() -> MutexGuard<'static, Vec<Opened>> {
    let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    open.retain(|opened| opened.device.strong_count() > 0);
    open
}

/// The CPU, then each usable Vulkan device.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    Ok([cpu::info(cpu::InstructionSet::from_environment()?)]
        .into_iter()
        .chain(vulkan_devices().unwrap_or_default())
        .collect())
}

/// The usable Vulkan devices, or why there is none.
pub fn vulkan_devices() -> Result<Vec<DeviceInfo>> {
    // Asking starts every driver, which is too slow to do for each further handle.
    let known = open_devices().last().map(|opened| opened.listing.clone());
    known.map_or_else(vulkan::devices, Ok)
}

/// The Vulkan device that `name` asks for; `None` means the CPU.
pub fn open(name: &str) -> Result<Option<Arc<dyn Backend>>> {
    let name = name.trim().to_ascii_lowercase();
    let unknown = || error!(DeviceUnavailable, "there is no such device; use auto, cpu, vulkan or vulkan:N");
    match name.as_str() {
        "cpu" => Ok(None),
        "auto" => {
            let devices = vulkan_devices().unwrap_or_default();
            let hardware = ranked(&devices).into_iter().filter(|&index| devices[index].kind != DeviceKind::Software);
            Ok(hardware.filter_map(|index| share(index, &devices).ok()).next())
        }
        "vulkan" => {
            let devices = vulkan_devices()?;
            share(*ranked(&devices).first().ok_or_else(unknown)?, &devices).map(Some)
        }
        _ => {
            let index = name.strip_prefix("vulkan:").and_then(|index| index.parse().ok()).ok_or_else(unknown)?;
            let devices = vulkan_devices()?;
            match devices.len() {
                count if index < count => share(index, &devices).map(Some),
                count => Err(error!(DeviceUnavailable, "there is no such device; Vulkan has {count}, numbered from 0")),
            }
        }
    }
}

/// Indices, best first: by kind, then by memory.
fn ranked(devices: &[DeviceInfo]) -> Vec<usize> {
    let mut order: Vec<_> = (0..devices.len()).collect();
    order.sort_by_key(|&index| (devices[index].kind as u32, std::cmp::Reverse(devices[index].memory_bytes)));
    order
}

fn share(index: usize, listing: &[DeviceInfo]) -> Result<Arc<dyn Backend>> {
    let mut open = open_devices();
    let existing = open.iter().filter(|opened| opened.index == index).filter_map(|opened| opened.device.upgrade());
    if let Some(device) = existing.into_iter().find(|device| device.synchronize().is_ok()) {
        return Ok(device);
    }
    let device = vulkan::open(index)?;
    open.push(Opened { index, device: Arc::downgrade(&device), listing: listing.to_vec() });
    Ok(device)
}
