//! What Tachy would like to have enabled, whether it creates the device or an engine does.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::ffi::{CStr, c_void};

use ash::{ext, khr, vk};

use super::capabilities::Adapter;
use super::engine::examine;
use super::features;
use super::instance::{Instance, Loader, failed, has_extension, require_function};
use crate::error::Result;

/// What to enable on one physical device, all of which it offers.
#[derive(Default)]
pub struct Wants {
    pub extensions: Vec<&'static CStr>,
    pub features: vk::PhysicalDeviceFeatures,
    pub features12: vk::PhysicalDeviceVulkan12Features<'static>,
    /// The start of a chain of the extensions' features, or null. It lives as long as the library.
    pub more_features: *mut c_void,
}

impl Wants {
    pub(super) fn new(instance: &Instance, adapter: &Adapter) -> Result<Self> {
        // A device that offers it requires it.
        let subset = instance.offers(adapter.physical, khr::portability_subset::NAME)?;
        let mut extensions = Vec::from_iter(subset.then_some(khr::portability_subset::NAME));
        let features = vk::PhysicalDeviceFeatures::default().shader_float64(adapter.capabilities.float64);
        // Every device with Vulkan 1.2 has timeline semaphores.
        let mut features12 =
            vk::PhysicalDeviceVulkan12Features::default().buffer_device_address(true).timeline_semaphore(true);
        let more_features = features::enable(&adapter.capabilities, &mut extensions, &mut features12);
        Ok(Self { extensions, features, features12, more_features })
    }

    /// # Safety
    /// `loader` serves `instance`, which has Vulkan 1.2, and `physical` belongs to that.
    pub unsafe fn of_device(loader: Loader, instance: vk::Instance, physical: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: passed on.
        unsafe {
            let instance = Instance::borrowed(loader, instance, false)?;
            Self::new(&instance, &examine(&instance, physical, None)?)
        }
    }

    /// The instance extensions worth enabling, of those on offer.
    ///
    /// # Safety
    /// `loader` is a `vkGetInstanceProcAddr`.
    pub unsafe fn of_instance(loader: Loader) -> Result<Vec<&'static CStr>> {
        // SAFETY: passed on.
        let offered = unsafe {
            require_function(loader, vk::Instance::null(), c"vkEnumerateInstanceExtensionProperties")?;
            let entry = ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr: loader });
            entry.enumerate_instance_extension_properties(None)
        };
        let offered = offered.map_err(failed("vkEnumerateInstanceExtensionProperties"))?;
        Ok([ext::debug_utils::NAME].into_iter().filter(|name| has_extension(&offered, name)).collect())
    }
}
