//! The loader, the instance, and what Vulkan's errors become.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::ffi::CStr;

use ash::{ext, khr, vk};
use once_cell::sync::OnceCell;

use super::capabilities::Adapter;
use super::validation::{VALIDATION_LAYER, check_validation, keep_validation_error, wants_validation};
use crate::error::{Error, Result, Status, error};
use crate::tensor::sort_few;

/// It stays loaded: drivers leave thread-exit handlers behind that would point into unmapped code.
static LOADER: OnceCell<ash::Entry> = OnceCell::new();

/// For `map_err`: the error for a failure of the Vulkan function `call`.
pub fn failed(call: &'static str) -> impl Fn(vk::Result) -> Error {
    move |result| {
        let status = match result {
            vk::Result::ERROR_OUT_OF_HOST_MEMORY
            | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
            | vk::Result::ERROR_TOO_MANY_OBJECTS => Status::MemoryError,
            vk::Result::ERROR_DEVICE_LOST => Status::DeviceLost,
            _ => Status::InternalError,
        };
        Error::new(status, format!("{call} failed with VK_{result:?}"))
    }
}

pub type Loader = vk::PFN_vkGetInstanceProcAddr;

/// A function that ash could not load aborts when it is called.
///
/// # Safety
/// `loader` is a `vkGetInstanceProcAddr`, and `instance` is null or one that it serves.
pub unsafe fn require_function(loader: Loader, instance: vk::Instance, name: &CStr) -> Result<()> {
    // SAFETY: passed on.
    let found = unsafe { loader(instance, name.as_ptr()) };
    found.map(drop).ok_or_else(|| error!(DeviceUnavailable, "the engine's vkGetInstanceProcAddr has no {name:?}"))
}

pub fn has_extension(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

/// macOS has no loader of its own. An application brings one or bare MoltenVK; else the SDK or Homebrew installed it,
/// in a folder that is not searched.
const MACOS_LOADERS: [&str; 4] = [
    "libvulkan.1.dylib",
    "libMoltenVK.dylib",
    "/usr/local/lib/libvulkan.1.dylib",
    "/opt/homebrew/lib/libvulkan.1.dylib",
];

fn open_loader() -> Result<ash::Entry, ash::LoadingError> {
    let others = if cfg!(target_os = "macos") { &MACOS_LOADERS[..] } else { &[] };
    // SAFETY: these are Vulkan loaders, and the one that opens is never unloaded.
    unsafe {
        ash::Entry::load().or_else(|cause| others.iter().find_map(|it| ash::Entry::load_from(it).ok()).ok_or(cause))
    }
}

pub struct Instance {
    pub raw: ash::Instance,
    loader: Loader,
    /// Whether `VK_EXT_debug_utils` is enabled.
    pub has_labels: bool,
    is_borrowed: bool,
    messenger: Option<(ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
}

impl Instance {
    pub fn new() -> Result<Self> {
        let loader = LOADER.get_or_try_init(open_loader);
        let loader = loader.map_err(|cause| error!(DeviceUnavailable, "no Vulkan loader could be opened: {cause}"))?;
        let validate = wants_validation()?;

        let (mut layers, mut extensions, mut flags) = (Vec::new(), Vec::new(), vk::InstanceCreateFlags::empty());
        // SAFETY: the call has no preconditions.
        let offered = unsafe { loader.enumerate_instance_extension_properties(None) };
        let offered = offered.map_err(|result| no_driver("vkEnumerateInstanceExtensionProperties", result))?;
        // Without this the loader hides MoltenVK.
        if has_extension(&offered, khr::portability_enumeration::NAME) {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            flags = vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }
        if validate {
            layers.push(VALIDATION_LAYER.as_ptr());
            extensions.push(ext::debug_utils::NAME.as_ptr());
        }
        let application = vk::ApplicationInfo::default().engine_name(c"Tachy").api_version(vk::API_VERSION_1_2);
        let create = vk::InstanceCreateInfo::default()
            .flags(flags)
            .application_info(&application)
            .enabled_layer_names(&layers)
            .enabled_extension_names(&extensions);
        // SAFETY: everything that `create` points to is alive.
        let raw = unsafe { loader.create_instance(&create, None) }.map_err(|result| match result {
            vk::Result::ERROR_LAYER_NOT_PRESENT if validate => {
                error!(InternalError, "TACHY_VULKAN_VALIDATE is set, but {VALIDATION_LAYER:?} could not be loaded")
            }
            _ => no_driver("vkCreateInstance", result),
        })?;

        let mut instance = Self {
            raw,
            loader: loader.static_fn().get_instance_proc_addr,
            has_labels: validate,
            is_borrowed: false,
            messenger: None,
        };
        if validate {
            let debug = ext::debug_utils::Instance::new(loader, &instance.raw);
            let create = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
                .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
                .pfn_user_callback(Some(keep_validation_error));
            // SAFETY: the extension is enabled, and the callback uses only a static.
            let messenger = unsafe { debug.create_debug_utils_messenger(&create, None) };
            instance.messenger = Some((debug, messenger.map_err(failed("vkCreateDebugUtilsMessengerEXT"))?));
        }
        Ok(instance)
    }

    /// # Safety
    /// `loader` serves `raw`, which outlives the result.
    pub unsafe fn borrowed(loader: Loader, raw: vk::Instance, has_labels: bool) -> Result<Self> {
        let needed = [c"vkGetPhysicalDeviceProperties2", c"vkGetDeviceProcAddr"];
        // SAFETY: passed on.
        let raw = unsafe {
            needed.into_iter().try_for_each(|name| require_function(loader, raw, name))?;
            ash::Instance::load(&ash::StaticFn { get_instance_proc_addr: loader }, raw)
        };
        Ok(Self { raw, loader, has_labels, is_borrowed: true, messenger: None })
    }

    /// Those that one of its devices offers.
    pub fn extensions(&self, physical: vk::PhysicalDevice) -> Result<Vec<vk::ExtensionProperties>> {
        // SAFETY: the only devices that this module tree meets are the instance's own.
        let offered = unsafe { self.raw.enumerate_device_extension_properties(physical) };
        offered.map_err(failed("vkEnumerateDeviceExtensionProperties"))
    }

    pub fn offers(&self, physical: vk::PhysicalDevice, name: &CStr) -> Result<bool> {
        self.extensions(physical).map(|offered| has_extension(&offered, name))
    }

    /// None if the loader cannot ask for them.
    ///
    /// # Safety
    /// `physical` is the instance's, and offers cooperative matrices.
    pub unsafe fn matrix_shapes(
        &self,
        physical: vk::PhysicalDevice,
    ) -> Vec<vk::CooperativeMatrixPropertiesKHR<'static>> {
        // SAFETY: passed on. The name gives the function's type, and the list has room for `count`.
        unsafe {
            let found = (self.loader)(self.raw.handle(), c"vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR".as_ptr());
            let Some(found) = found else { return Vec::new() };
            let list: vk::PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR = std::mem::transmute(found);
            let mut count = 0;
            let counted = list(physical, &mut count, std::ptr::null_mut()).result();
            let mut shapes = vec![Default::default(); count as usize];
            counted
                .and_then(|()| list(physical, &mut count, shapes.as_mut_ptr()).result())
                .map_or(Vec::new(), |()| shapes)
        }
    }

    /// The usable devices, of which there is at least one, numbered in an order that the loader's does not affect.
    pub fn adapters(&self) -> Result<Vec<Adapter>> {
        // SAFETY: the instance is alive.
        let all = unsafe { self.raw.enumerate_physical_devices() };
        let all = all.map_err(|result| no_driver("vkEnumeratePhysicalDevices", result))?;
        let (mut adapters, mut refusals) = (Vec::new(), String::new());
        for physical in all {
            // SAFETY: it comes from this instance.
            match unsafe { Adapter::examine(self, physical, None) } {
                Ok(adapter) => adapters.push(adapter),
                // Leaving it out would give the others its number.
                Err(error) if error.status() == Status::MemoryError => return Err(error),
                Err(refusal) => refusals += &format!("; {refusal}"),
            }
        }
        check_validation()?;
        if adapters.is_empty() {
            return Err(error!(DeviceUnavailable, "Vulkan has no usable device{refusals}"));
        }
        sort_few(&mut adapters, |adapter| (adapter.info.kind as u32, adapter.uuids));
        for (index, adapter) in adapters.iter_mut().enumerate() {
            adapter.info.id = format!("vulkan:{index}");
        }
        Ok(adapters)
    }
}

fn no_driver(call: &'static str, result: vk::Result) -> Error {
    match failed(call)(result) {
        cause if cause.status() == Status::MemoryError => cause,
        cause => error!(DeviceUnavailable, "no working Vulkan driver was found: {cause}"),
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: a device owns its instance, so nothing made from this one is left.
        unsafe {
            if let Some((debug, messenger)) = &self.messenger {
                debug.destroy_debug_utils_messenger(*messenger, None);
            }
            if !self.is_borrowed {
                self.raw.destroy_instance(None);
            }
        }
    }
}
