//! Which devices there are, and which one a name means.
#![expect(unsafe_code, reason = "adopts the engine's device")]

use std::sync::{Arc, Weak};

use crate::error::{Result, Status, error};
use crate::kernel::{Backend, DeviceInfo, DeviceKind};
use crate::process::OwnLock;
use crate::tensor::sort_few;
use crate::{cpu, vulkan};

static GPUS: OwnLock<Gpus> = OwnLock::new(Gpus::new(vulkan::devices, vulkan::open));

/// The CPU, then each usable Vulkan device.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    Ok([cpu::info(cpu::InstructionSet::from_environment()?)]
        .into_iter()
        .chain(vulkan_devices().unwrap_or_default())
        .collect())
}

/// The usable Vulkan devices, or why there is none.
pub fn vulkan_devices() -> Result<Vec<DeviceInfo>> {
    GPUS.lock().devices()
}

/// Waits for every open GPU, even if one fails. One that was lost and has been replaced no longer counts.
pub fn synchronize_all() -> Result<()> {
    let gpus = GPUS.lock();
    let open = gpus.opened.iter().map(|opened| &opened.device).chain(&gpus.adopted);
    let open: Vec<_> = open.filter_map(Weak::upgrade).collect();
    drop(gpus);
    Vec::from_iter(open.iter().map(|device| device.synchronize())).into_iter().collect()
}

/// The engine's device, shared with any handle that has it already.
///
/// # Safety
/// As for `VulkanBackend::adopt`.
pub unsafe fn adopt(engine: &vulkan::Engine) -> Result<Arc<dyn Backend>> {
    let adopted = &mut GPUS.lock().adopted;
    adopted.retain(|device| device.strong_count() > 0);
    let is_same = |device: &Arc<dyn Backend>| vulkan::find(&**device).is_ok_and(|device| device.is_lent_by(engine));
    if let Some(device) = adopted.iter().filter_map(Weak::upgrade).find(is_same) {
        return Ok(device);
    }
    // SAFETY: passed on.
    let device: Arc<dyn Backend> = Arc::new(unsafe { vulkan::VulkanBackend::adopt(engine) }?);
    adopted.push(Arc::downgrade(&device));
    Ok(device)
}

/// The Vulkan device that `name` asks for; `None` means the CPU.
pub fn open(name: &str) -> Result<Option<Arc<dyn Backend>>> {
    let name = name.trim().to_ascii_lowercase();
    if name == "cpu" {
        return Ok(None);
    }
    vulkan::check_settings()?;
    let unknown = || error!(DeviceUnavailable, "there is no such device; use auto, cpu, vulkan or vulkan:N");
    let mut gpus = GPUS.lock();
    match name.as_str() {
        "auto" => gpus.best_hardware(),
        "vulkan" => {
            let devices = gpus.devices()?;
            gpus.share(*ranked(&devices).first().ok_or_else(unknown)?, &devices).map(Some)
        }
        _ => {
            let index = name.strip_prefix("vulkan:").and_then(|index| index.parse().ok()).ok_or_else(unknown)?;
            let devices = gpus.devices()?;
            match devices.len() {
                count if index < count => gpus.share(index, &devices).map(Some),
                count => Err(error!(DeviceUnavailable, "there is no such device; Vulkan has {count}, numbered from 0")),
            }
        }
    }
}

/// Indices, best first: by kind, then by memory.
fn ranked(devices: &[DeviceInfo]) -> Vec<usize> {
    let mut order: Vec<_> = (0..devices.len()).collect();
    sort_few(&mut order, |&index| (devices[index].kind as u32, std::cmp::Reverse(devices[index].memory_bytes)));
    order
}

/// The open Vulkan devices, which handles share. Nothing here waits for a device's work.
struct Gpus {
    /// It starts every driver, which is too slow to do for each handle.
    list: fn() -> Result<Vec<DeviceInfo>>,
    open: fn(usize) -> Result<Arc<dyn Backend>>,
    opened: Vec<Opened>,
    adopted: Vec<Weak<dyn Backend>>,
    /// Whether the latest listing showed that there is no hardware GPU.
    lacks_hardware: bool,
}

struct Opened {
    index: usize,
    device: Weak<dyn Backend>,
    /// The devices that it was chosen from.
    listing: Vec<DeviceInfo>,
}

impl Default for Gpus {
    fn default() -> Self {
        Self::new(vulkan::devices, vulkan::open)
    }
}

impl Gpus {
    const fn new(list: fn() -> Result<Vec<DeviceInfo>>, open: fn(usize) -> Result<Arc<dyn Backend>>) -> Self {
        Self { list, open, opened: Vec::new(), adopted: Vec::new(), lacks_hardware: false }
    }

    fn devices(&mut self) -> Result<Vec<DeviceInfo>> {
        self.opened.retain(|opened| opened.device.strong_count() > 0);
        let devices = self.opened.last().map_or_else(self.list, |opened| Ok(opened.listing.clone()));
        self.lacks_hardware = match &devices {
            Ok(devices) => devices.iter().all(|device| device.kind == DeviceKind::Software),
            Err(error) => error.status() == Status::DeviceUnavailable,
        };
        devices
    }

    /// A GPU that fails to open is passed over.
    fn best_hardware(&mut self) -> Result<Option<Arc<dyn Backend>>> {
        let devices = if self.lacks_hardware { Ok(Vec::new()) } else { self.devices() };
        if self.lacks_hardware || devices.as_ref().is_err_and(|error| error.status() == Status::MemoryError) {
            return Ok(None);
        }
        let devices = devices?;
        let mut hardware = ranked(&devices).into_iter().filter(|&index| devices[index].kind != DeviceKind::Software);
        Ok(hardware.find_map(|index| self.share(index, &devices).ok()))
    }

    fn share(&mut self, index: usize, listing: &[DeviceInfo]) -> Result<Arc<dyn Backend>> {
        let existing = self.opened.iter().filter(|opened| opened.index == index);
        if let Some(device) = existing.filter_map(|opened| opened.device.upgrade()).find(|device| !device.is_lost()) {
            return Ok(device);
        }
        let device = (self.open)(index)?;
        self.opened.retain(|lost| lost.index != index);
        self.opened.push(Opened { index, device: Arc::downgrade(&device), listing: listing.to_vec() });
        Ok(device)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::linear::Linear;
    use crate::kernel::{Kernel, LinearPlan, Memory, Schedule};

    fn listing(kind: DeviceKind) -> Result<Vec<DeviceInfo>> {
        Ok(vec![DeviceInfo { id: String::new(), name: String::new(), kind, driver: String::new(), memory_bytes: 0 }])
    }

    /// Sharing it may ask only whether it is lost.
    struct Busy {
        lost: bool,
    }

    impl Backend for Busy {
        fn info(&self) -> &DeviceInfo {
            unreachable!()
        }

        fn allocate(&self, _: usize) -> Result<Arc<dyn Memory>> {
            unreachable!()
        }

        fn prepare(&self, _: &[Kernel]) -> Result<Box<dyn Schedule>> {
            unreachable!()
        }

        fn synchronize(&self) -> Result<()> {
            panic!("a new handle waited for other work")
        }

        fn is_lost(&self) -> bool {
            self.lost
        }

        fn plan_linear(&self, _: &Linear) -> Result<LinearPlan> {
            unreachable!()
        }

        unsafe fn enqueue(&self, _: &Linear, _: u64) -> Result<()> {
            unreachable!()
        }
    }

    #[test]
    fn a_device_is_shared_without_waiting_unless_it_is_lost() {
        let mut gpus = Gpus::new(|| listing(DeviceKind::DiscreteGpu), |_| Ok(Arc::new(Busy { lost: true })));
        let lost = gpus.best_hardware().unwrap().unwrap();
        gpus.open = |_| Ok(Arc::new(Busy { lost: false }));
        let [first, second] = [(); 2].map(|()| gpus.best_hardware().unwrap().unwrap());
        assert!(Arc::ptr_eq(&first, &second) && !Arc::ptr_eq(&first, &lost));
    }

    #[test]
    fn auto_looks_for_absent_hardware_once() {
        for list in [|| listing(DeviceKind::Software), || Err(error!(DeviceUnavailable, "no loader"))] {
            let mut gpus = Gpus::new(list, |_| Ok(Arc::new(Busy { lost: false })));
            assert!(gpus.best_hardware().unwrap().is_none());
            gpus.list = || listing(DeviceKind::DiscreteGpu);
            assert!(gpus.best_hardware().unwrap().is_none());
            gpus.devices().unwrap();
            assert!(gpus.best_hardware().unwrap().is_some(), "asking for the list looks again");
        }
    }

    #[test]
    fn auto_passes_over_a_broken_gpu_but_not_a_missing_layer() {
        let mut gpus = Gpus::new(|| listing(DeviceKind::DiscreteGpu), |_| Err(error!(InternalError, "broken")));
        assert!(gpus.best_hardware().unwrap().is_none());
        gpus.list = || Err(error!(InternalError, "no layer"));
        assert_eq!(gpus.best_hardware().err().unwrap().message(), "no layer");
    }
}
