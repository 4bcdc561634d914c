//! What a physical device is and can do. Everything else tests a capability, never a vendor.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::ffi::{CStr, FromBytesUntilNulError};

use ash::vk;

use super::features;
use super::instance::Instance;
use super::interface::Variant;
use super::pipeline_cache::Origin;
use crate::error::{Result, error};
use crate::kernel::{DeviceInfo, DeviceKind};
use crate::settings;

/// What the library believes of a device. Any limit may be lowered, and any feature switched off.
#[derive(Clone, Debug)]
pub struct Capabilities {
    /// The most workgroups in a dispatch.
    pub max_groups: usize,
    /// A workgroup's invocations and shared memory. Only products and attention go beyond the least.
    pub max_threads: usize,
    pub shared_bytes: usize,
    pub max_allocation_bytes: usize,
    /// The size of the buffer that copies to and from the host pass through.
    pub staging_bytes: usize,
    /// The room for one submission's linear kernels' parameters and lists of addresses.
    pub parameter_bytes: usize,
    /// A linear kernel whose partial results would pass this takes a few members or columns at a time.
    pub workspace_bytes: usize,
    /// The work in one submission, in arithmetic operations. Drivers reset the device after about 2 s.
    pub submission_work: u64,
    /// The most steps along an axis that one invocation takes. Debian 12's lavapipe silently ends all loops once an
    /// invocation has made 65,535 iterations.
    pub max_steps: usize,
    /// Roughly how many workgroups keep the device busy: two for each core.
    pub busy_groups: usize,
    /// Roughly how long a load from memory takes.
    pub latency_cycles: usize,
    /// Whether inner loops are worth unrolling. A software driver only takes longer to compile them.
    pub unrolls: bool,
    /// Subgroup arithmetic in compute shaders.
    pub subgroups: bool,
    pub float64: bool,
    /// Whether a shader can ask that NaNs, infinities and the sign of zero be kept in f16, in f32 and in f64.
    pub float_controls: [bool; 3],
    /// Whether the invocations of a subgroup may read from different base addresses, as BLAS's kernels do, and an
    /// expression that stays interpreted.
    pub lane_addresses: bool,
    /// Dot products of four bytes.
    pub dots: bool,
    pub matrices: Matrices,
    /// Zero if the queue has no timestamps.
    pub timestamp_bits: u32,
}

/// The device's cooperative matrices.
#[derive(Clone, Copy, Debug, Default)]
pub struct Matrices {
    /// `[m, n, k]` for f16 with sums in f32, and for i8 with sums in i32.
    pub halves: Option<[usize; 3]>,
    pub bytes: Option<[usize; 3]>,
    /// The invocations that share a matrix, and whether a pipeline must ask for that many.
    pub subgroup: usize,
    pub pins_size: bool,
}

impl Matrices {
    pub fn shape(&self, variant: Variant) -> Option<[usize; 3]> {
        match variant {
            Variant::Halves => self.halves,
            Variant::Bytes => self.bytes,
            _ => None,
        }
    }
}

/// The entries of a variable that is a list.
fn entries(name: &str) -> Vec<String> {
    settings::variable(name).unwrap_or_default().split_terminator(',').map(|entry| entry.trim().into()).collect()
}

pub fn is_switched_off(feature: &str) -> bool {
    entries("TACHY_VULKAN_DISABLE").iter().any(|entry| entry == feature)
}

impl Capabilities {
    /// What every device offers, with the tiles and splits that suit `kind`.
    pub fn least(kind: DeviceKind) -> Self {
        let submission_work = if kind == DeviceKind::DiscreteGpu { 1 << 37 } else { 1 << 34 };
        Self {
            max_groups: 65_535,
            max_threads: 128,
            shared_bytes: 16 << 10,
            max_allocation_bytes: 1 << 30,
            staging_bytes: 4 << 20,
            parameter_bytes: 1 << 20,
            workspace_bytes: 32 << 20,
            submission_work,
            max_steps: 4096,
            busy_groups: kind.busy_groups(),
            latency_cycles: if kind == DeviceKind::Software { 0 } else { 500 },
            unrolls: kind != DeviceKind::Software,
            subgroups: false,
            float64: false,
            float_controls: [false; 3],
            lane_addresses: true,
            dots: false,
            matrices: Matrices::default(),
            timestamp_bits: 0,
        }
    }

    pub fn cores(&self) -> usize {
        self.busy_groups.div_ceil(2)
    }

    pub fn set_cores(&mut self, cores: usize) {
        self.busy_groups = 2 * cores;
    }

    pub fn require_float64(&self, needed: bool) -> Result<()> {
        match needed && !self.float64 {
            true => Err(error!(NotImplemented, "computing with f64 needs the Vulkan feature shaderFloat64")),
            false => Ok(()),
        }
    }

    pub fn require_lane_addresses(&self, needed: bool) -> Result<()> {
        match needed && !self.lane_addresses {
            true => Err(error!(NotImplemented, "lavapipe's compiler crashes on this kernel with subgroups of over 8")),
            false => Ok(()),
        }
    }

    /// Follows `TACHY_VULKAN_DISABLE` and `TACHY_VULKAN_LIMITS`.
    pub fn apply_environment(&mut self) -> Result<()> {
        entries("TACHY_VULKAN_DISABLE").iter().try_for_each(|feature| self.disable(feature))?;
        let limited = entries("TACHY_VULKAN_LIMITS").iter().try_for_each(|entry| self.limit(entry));
        limited.map_err(|error| error.context("TACHY_VULKAN_LIMITS"))
    }

    pub fn disable(&mut self, feature: &str) -> Result<()> {
        match feature {
            "subgroups" => self.subgroups = false,
            "f64" => self.float64 = false,
            "float_controls" => self.float_controls = [false; 3],
            "dots" => self.dots = false,
            "matrices" => self.matrices = Matrices::default(),
            "timestamps" => self.timestamp_bits = 0,
            _ => {
                let known = "matrices, dots, subgroups, float_controls, f64 and timestamps";
                return Err(error!(InvalidValue, "TACHY_VULKAN_DISABLE takes {known}, not {feature:?}"));
            }
        }
        Ok(())
    }

    /// Lowers the limit in an entry such as `workgroups=100`. `cores` instead chooses tiles as for a GPU of that size.
    pub fn limit(&mut self, entry: &str) -> Result<()> {
        let (name, value) = entry.split_once('=').unwrap_or((entry, ""));
        let number = |least: usize| {
            let number = value.parse().ok().filter(|&number| number >= least);
            number
                .ok_or_else(|| error!(InvalidValue, "{name} is {value:?}, but must be a whole number from {least} on"))
        };
        let lower = |limit: &mut usize, least| number(least).map(|number: usize| *limit = number.min(*limit));
        match name {
            "workgroups" => lower(&mut self.max_groups, 1),
            "invocations" => lower(&mut self.max_threads, 128),
            "shared_bytes" => lower(&mut self.shared_bytes, 16 << 10),
            "allocation_bytes" => lower(&mut self.max_allocation_bytes, self.staging_bytes),
            "submission_work" => number(1).map(|work| self.submission_work = self.submission_work.min(work as u64)),
            "cores" => number(1).map(|cores| {
                let Self { latency_cycles, unrolls, .. } = Self::least(DeviceKind::DiscreteGpu);
                (self.latency_cycles, self.unrolls) = (latency_cycles, unrolls);
                self.set_cores(cores.min(1 << 16));
            }),
            _ => {
                let known = "workgroups, invocations, shared_bytes, allocation_bytes, submission_work and cores";
                Err(error!(InvalidValue, "the limits are {known}, not {name:?}"))
            }
        }
    }
}

/// A physical device that has all that Tachy needs.
pub struct Adapter {
    pub physical: vk::PhysicalDevice,
    pub info: DeviceInfo,
    pub capabilities: Capabilities,
    /// The device's and the driver's.
    pub uuids: [[u8; vk::UUID_SIZE]; 2],
    pub cache_origin: Origin,
    pub queue_family: u32,
    pub nanoseconds_per_tick: f64,
}

pub fn text(name: Result<&CStr, FromBytesUntilNulError>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}

impl Adapter {
    /// What a tuning file calls the device and its driver.
    pub fn tuning_key(&self) -> String {
        let [vendor, device, driver, ..] = self.cache_origin;
        format!("{vendor:04x}:{device:04x}:{driver:08x}")
    }

    /// The error says what the device lacks. The caller fills in the ID, and may choose the queue `family`.
    ///
    /// # Safety
    /// `physical` belongs to `instance`.
    pub unsafe fn examine(owner: &Instance, physical: vk::PhysicalDevice, family: Option<u32>) -> Result<Self> {
        let instance = &owner.raw;
        // SAFETY: the caller vouches for the handle.
        let properties = unsafe { instance.get_physical_device_properties(physical) };
        let name = text(properties.device_name_as_c_str());
        if properties.api_version < vk::API_VERSION_1_2 {
            return Err(error!(
                DeviceUnavailable,
                "{name} has Vulkan 1.{}, not 1.2",
                vk::api_version_minor(properties.api_version)
            ));
        }

        let mut properties11 = vk::PhysicalDeviceVulkan11Properties::default();
        let mut properties12 = vk::PhysicalDeviceVulkan12Properties::default();
        let mut features12 = vk::PhysicalDeviceVulkan12Features::default();
        let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut features12);
        // SAFETY: as above, and Vulkan 1.2 knows these structures.
        let (families, memory) = unsafe {
            let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut properties11);
            all = all.push_next(&mut properties12);
            instance.get_physical_device_properties2(physical, &mut all);
            instance.get_physical_device_features2(physical, &mut features);
            let families = instance.get_physical_device_queue_family_properties(physical);
            (families, instance.get_physical_device_memory_properties(physical))
        };
        let float64 = features.features.shader_float64 == vk::TRUE;
        if features12.buffer_device_address != vk::TRUE {
            return Err(error!(DeviceUnavailable, "{name} lacks bufferDeviceAddress"));
        }
        let computes = |family: &vk::QueueFamilyProperties| family.queue_flags.contains(vk::QueueFlags::COMPUTE);
        let family = match family {
            Some(chosen) if families.get(chosen as usize).is_some_and(computes) => chosen as usize,
            Some(chosen) => return Err(error!(DeviceUnavailable, "queue family {chosen} of {name} cannot compute")),
            None => families
                .iter()
                .position(computes)
                .ok_or_else(|| error!(DeviceUnavailable, "{name} has no compute queue"))?,
        };

        let kind = match properties.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::DiscreteGpu,
            vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::IntegratedGpu,
            vk::PhysicalDeviceType::CPU => DeviceKind::Software,
            _ => DeviceKind::OtherGpu,
        };
        let arithmetic = vk::SubgroupFeatureFlags::BASIC | vk::SubgroupFeatureFlags::ARITHMETIC;
        let limits = &properties.limits;
        let mut capabilities = Capabilities {
            max_threads: limits.max_compute_work_group_invocations.min(limits.max_compute_work_group_size[0]) as usize,
            shared_bytes: limits.max_compute_shared_memory_size as usize,
            max_groups: limits.max_compute_work_group_count[0] as usize,
            max_allocation_bytes: usize::try_from(properties11.max_memory_allocation_size).unwrap_or(usize::MAX),
            subgroups: properties11.subgroup_supported_stages.contains(vk::ShaderStageFlags::COMPUTE)
                && properties11.subgroup_supported_operations.contains(arithmetic),
            float64,
            float_controls: [
                properties12.shader_signed_zero_inf_nan_preserve_float16 == vk::TRUE,
                properties12.shader_signed_zero_inf_nan_preserve_float32 == vk::TRUE,
                properties12.shader_signed_zero_inf_nan_preserve_float64 == vk::TRUE,
            ],
            timestamp_bits: families[family].timestamp_valid_bits,
            ..Capabilities::least(kind)
        };
        let offered = owner.extensions(physical).map_err(|error| error.context(&name))?;
        // SAFETY: as above.
        unsafe { features::examine(owner, physical, &offered, &mut capabilities) };
        // With wider vectors than its usual ones, lavapipe's compiler crashes the process on matrices, and wherever two
        // words of each invocation become one 64-bit value. Mesa 25.0 and older, whose version reads 0.0.1, do not.
        let is_recent_lavapipe = properties12.driver_id == vk::DriverId::MESA_LLVMPIPE && properties.driver_version > 1;
        if is_recent_lavapipe && properties11.subgroup_size > 8 {
            (capabilities.float64, capabilities.lane_addresses) = (false, false);
            capabilities.matrices = Matrices::default();
        }

        let heaps = memory.memory_heaps_as_slice().iter();
        let own_heaps = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        let memory_bytes = own_heaps.map(|heap| heap.size).max().unwrap_or(0);
        let driver = [properties12.driver_name_as_c_str(), properties12.driver_info_as_c_str()].map(text).join(" ");
        let [a, b, c, d]: [u32; 4] = bytemuck::cast(properties.pipeline_cache_uuid);
        Ok(Self {
            physical,
            info: DeviceInfo { id: String::new(), name, kind, driver, memory_bytes },
            capabilities,
            uuids: [properties11.device_uuid, properties11.driver_uuid],
            cache_origin: [properties.vendor_id, properties.device_id, properties.driver_version, a, b, c, d],
            queue_family: family as u32,
            nanoseconds_per_tick: properties.limits.timestamp_period.into(),
        })
    }
}
