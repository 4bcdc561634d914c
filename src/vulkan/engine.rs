//! Borrowing an engine's device, with only what the engine enabled.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::ffi::{CStr, c_char, c_void};
use std::sync::Arc;

use ash::{ext, khr, vk};

use super::capabilities::Adapter;
use super::device::Device;
use super::features::MoreFeatures;
use super::instance::{Instance, Loader};
use crate::error::{Result, error};

/// The adapter, within the limits that the environment sets.
///
/// # Safety
/// As for `Adapter::examine`.
pub(super) unsafe fn examine(
    instance: &Instance,
    physical: vk::PhysicalDevice,
    family: Option<u32>,
) -> Result<Adapter> {
    // SAFETY: passed on.
    let mut adapter = unsafe { Adapter::examine(instance, physical, family) }?;
    adapter.capabilities.apply_environment().map(|()| adapter)
}

/// The engine's own lock on the queue that it shares.
#[derive(Clone, Copy)]
pub struct QueueLock {
    pub lock: unsafe extern "C" fn(*mut c_void),
    pub unlock: unsafe extern "C" fn(*mut c_void),
    /// A pointer of the engine's, with its provenance exposed.
    pub user: usize,
}

impl QueueLock {
    pub(super) fn around<T>(&self, work: impl FnOnce() -> T) -> T {
        let user = std::ptr::with_exposed_provenance_mut(self.user);
        // SAFETY: `Engine::open` was promised that both can be called on any thread.
        unsafe {
            (self.lock)(user);
            let outcome = work();
            (self.unlock)(user);
            outcome
        }
    }
}

/// The engine's objects, and what it created them with.
pub struct Engine<'a> {
    pub loader: Loader,
    pub instance: vk::Instance,
    pub instance_info: &'a vk::InstanceCreateInfo<'a>,
    pub physical: vk::PhysicalDevice,
    pub device: vk::Device,
    pub device_info: &'a vk::DeviceCreateInfo<'a>,
    pub queue_family: u32,
    pub queue: vk::Queue,
    pub lock: Option<QueueLock>,
}

/// What a borrowed device must remember of the engine.
pub struct Lease {
    identity: (vk::Queue, Option<[usize; 2]>),
    pub lock: Option<QueueLock>,
    /// Every family that the engine has a queue of, and so may run recorded commands on.
    pub families: Vec<u32>,
    pub timeline_semaphores: bool,
}

/// # Safety
/// `start` holds `count` elements, unless it is null.
unsafe fn listed<'a, T>(start: *const T, count: u32) -> &'a [T] {
    // SAFETY: passed on.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, count as usize) } }
}

impl Engine<'_> {
    fn identity(&self) -> (vk::Queue, Option<[usize; 2]>) {
        (self.queue, self.lock.map(|lock| [lock.lock as usize, lock.user]))
    }

    pub(super) fn has_lent(&self, device: &Device) -> bool {
        device.lease.as_ref().is_some_and(|lease| lease.identity == self.identity())
    }

    /// The structure of this type in the chain of the device's create info.
    ///
    /// # Safety
    /// The create info is valid.
    unsafe fn chained<T: vk::TaggedStructure>(&self) -> Option<&T> {
        // SAFETY: passed on. Every link starts with its type and the next link.
        unsafe {
            let mut link = self.device_info.p_next.cast::<vk::BaseInStructure>();
            while link.as_ref()?.s_type != T::STRUCTURE_TYPE {
                link = (*link).p_next;
            }
            link.cast::<T>().as_ref()
        }
    }

    /// The features beyond Vulkan 1.2 that the device was created with, and whose extensions it has.
    ///
    /// # Safety
    /// The create info is valid.
    unsafe fn more_features(&self) -> MoreFeatures {
        // SAFETY: passed on.
        unsafe {
            let names = listed(self.device_info.pp_enabled_extension_names, self.device_info.enabled_extension_count);
            let has = |wanted: &CStr| names.iter().any(|&name| CStr::from_ptr(name) == wanted);
            let (mut more, newer) = (MoreFeatures::default(), self.chained::<vk::PhysicalDeviceVulkan13Features>());
            let newer = newer.copied().unwrap_or_default();
            if has(khr::cooperative_matrix::NAME) {
                more.matrices = self.chained().copied().unwrap_or_default();
            }
            (more.sizes.subgroup_size_control, more.sizes.compute_full_subgroups) =
                (newer.subgroup_size_control, newer.compute_full_subgroups);
            more.dots.shader_integer_dot_product = newer.shader_integer_dot_product;
            if has(ext::subgroup_size_control::NAME) {
                more.sizes = self.chained().copied().unwrap_or(more.sizes);
            }
            if has(khr::shader_integer_dot_product::NAME) {
                more.dots = self.chained().copied().unwrap_or(more.dots);
            }
            more
        }
    }

    /// # Safety
    /// The fields are as they say. The objects outlive the result, and the lock can be called on any thread till then.
    pub(super) unsafe fn open(&self) -> Result<Arc<Device>> {
        let (instance_info, device_info) = (self.instance_info, self.device_info);
        if (instance_info.s_type, device_info.s_type)
            != (vk::StructureType::INSTANCE_CREATE_INFO, vk::StructureType::DEVICE_CREATE_INFO)
        {
            return Err(error!(InvalidValue, "the create info of the instance or of the device has a wrong sType"));
        }
        // SAFETY: passed on, for all of this.
        unsafe {
            let version = instance_info.p_application_info.as_ref().map_or(0, |application| application.api_version);
            if version < vk::API_VERSION_1_2 {
                let minor = vk::api_version_minor(version);
                return Err(error!(DeviceUnavailable, "the engine's instance has Vulkan 1.{minor}, not 1.2"));
            }

            // Each feature can be enabled in two ways.
            let features = device_info.p_enabled_features.as_ref();
            let features = features.or(self.chained::<vk::PhysicalDeviceFeatures2>().map(|all| &all.features));
            let features12 = self.chained::<vk::PhysicalDeviceVulkan12Features>().copied().unwrap_or_default();
            let addresses = self.chained::<vk::PhysicalDeviceBufferDeviceAddressFeatures>();
            let timelines = self.chained::<vk::PhysicalDeviceTimelineSemaphoreFeatures>();
            if addresses.map_or(features12.buffer_device_address, |own| own.buffer_device_address) == vk::FALSE {
                return Err(error!(DeviceUnavailable, "the engine's device was created without bufferDeviceAddress"));
            }
            // With the memory model on, even shaders that do not use it need this for their atomics.
            let model = self.chained::<vk::PhysicalDeviceVulkanMemoryModelFeatures>();
            let in12 = [features12.vulkan_memory_model, features12.vulkan_memory_model_device_scope];
            if model.map_or(in12, |own| [own.vulkan_memory_model, own.vulkan_memory_model_device_scope])
                == [vk::TRUE, vk::FALSE]
            {
                let lacking = "has vulkanMemoryModel, and so must have vulkanMemoryModelDeviceScope too";
                return Err(error!(DeviceUnavailable, "the engine's device {lacking}"));
            }
            let timelines = timelines.map_or(features12.timeline_semaphore, |own| own.timeline_semaphore);

            let queues = listed(device_info.p_queue_create_infos, device_info.queue_create_info_count);
            let mut families: Vec<_> = queues.iter().map(|queue| queue.queue_family_index).collect();
            families.sort_unstable();
            families.dedup();
            if !families.contains(&self.queue_family) {
                let family = self.queue_family;
                return Err(error!(InvalidValue, "the device has queues of families {families:?}, not of {family}"));
            }

            let extensions = listed(instance_info.pp_enabled_extension_names, instance_info.enabled_extension_count);
            let is_labels = |name: &*const c_char| CStr::from_ptr(*name) == ext::debug_utils::NAME;
            let instance = Instance::borrowed(self.loader, self.instance, extensions.iter().any(is_labels))?;
            let mut adapter = examine(&instance, self.physical, Some(self.queue_family))?;
            adapter.info.id = "vulkan".into();
            adapter.capabilities.float64 &= features.is_some_and(|features| features.shader_float64 != vk::FALSE);
            self.more_features().restrict(&features12, &mut adapter.capabilities);
            let (identity, timeline_semaphores) = (self.identity(), timelines != vk::FALSE);
            let lease = Lease { identity, lock: self.lock, families, timeline_semaphores };
            Device::borrowed(instance, adapter, self.device, self.queue, lease)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    unsafe extern "system" fn no_functions(_: vk::Instance, _: *const c_char) -> vk::PFN_vkVoidFunction {
        None
    }

    /// Why an engine without queues is refused.
    fn refusal(device_info: vk::DeviceCreateInfo) -> String {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
        let engine = Engine {
            loader: no_functions,
            instance: vk::Instance::null(),
            instance_info: &vk::InstanceCreateInfo::default().application_info(&application),
            physical: vk::PhysicalDevice::null(),
            device: vk::Device::null(),
            device_info: &device_info,
            queue_family: 0,
            queue: vk::Queue::null(),
            lock: None,
        };
        // SAFETY: the create infos are valid, and it fails before any handle is used.
        unsafe { engine.open() }.err().unwrap().to_string()
    }

    #[test]
    fn the_memory_model_needs_the_devices_scope() {
        for (has_model, has_scope) in [(false, false), (true, false), (true, true)] {
            let mut together = vk::PhysicalDeviceVulkan12Features::default()
                .buffer_device_address(true)
                .vulkan_memory_model(has_model)
                .vulkan_memory_model_device_scope(has_scope);
            let mut addresses = vk::PhysicalDeviceBufferDeviceAddressFeatures::default().buffer_device_address(true);
            let mut model = vk::PhysicalDeviceVulkanMemoryModelFeatures::default()
                .vulkan_memory_model(has_model)
                .vulkan_memory_model_device_scope(has_scope);
            let info = vk::DeviceCreateInfo::default;
            for info in [info().push_next(&mut together), info().push_next(&mut addresses).push_next(&mut model)] {
                let cause = if has_model && !has_scope { "vulkanMemoryModelDeviceScope" } else { "queues of families" };
                assert!(refusal(info).contains(cause), "{}", refusal(info));
            }
        }
    }
}
