//! The features that come from extensions: finding them on a device, and enabling them.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::ffi::CStr;

use ash::{amd, ext, khr, nv, vk};
use once_cell::sync::OnceCell;

use super::capabilities::{Capabilities, Matrices, is_switched_off};
use super::instance::{Instance, has_extension};
use super::tiling::most_matrix_threads;

/// Adds the device's matrix units, its dot products, its number of cores and its largest buffer to `capabilities`.
///
/// # Safety
/// `physical` belongs to `instance`, has Vulkan 1.2, and offers the extensions in `offered`.
pub unsafe fn examine(
    instance: &Instance,
    physical: vk::PhysicalDevice,
    offered: &[vk::ExtensionProperties],
    capabilities: &mut Capabilities,
) {
    let (mut enabled, mut features12) = (MoreFeatures::default(), vk::PhysicalDeviceVulkan12Features::default());
    let mut driver = vk::PhysicalDeviceDriverProperties::default();
    let mut units = vk::PhysicalDeviceCooperativeMatrixPropertiesKHR::default();
    let mut sizes = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
    let mut dots = vk::PhysicalDeviceShaderIntegerDotProductProperties::default();
    let mut nvidia = vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV::default();
    let mut radeon = vk::PhysicalDeviceShaderCoreProperties2AMD::default();
    let mut buffers = vk::PhysicalDeviceMaintenance4Properties::default().max_buffer_size(u64::MAX);
    let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut features12);
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
    let has = |name| has_extension(offered, name);
    // The switch also spares a faulty driver from being asked about them.
    if MATRIX_EXTENSIONS.into_iter().all(has) && !is_switched_off("matrices") {
        features = features.push_next(&mut enabled.matrices).push_next(&mut enabled.sizes);
        properties = properties.push_next(&mut units).push_next(&mut sizes);
    }
    if has(khr::shader_integer_dot_product::NAME) {
        (features, properties) = (features.push_next(&mut enabled.dots), properties.push_next(&mut dots));
    }
    if has(nv::shader_sm_builtins::NAME) {
        properties = properties.push_next(&mut nvidia);
    }
    if has(amd::shader_core_properties2::NAME) {
        properties = properties.push_next(&mut radeon);
    }
    if has(khr::maintenance4::NAME) {
        properties = properties.push_next(&mut buffers);
    }
    // SAFETY: the caller vouches for the device, which knows each structure in the chains.
    unsafe {
        instance.raw.get_physical_device_features2(physical, &mut features);
        instance.raw.get_physical_device_properties2(physical, &mut properties);
    }

    capabilities.max_allocation_bytes = buffers.max_buffer_size.min(capabilities.max_allocation_bytes as u64) as usize;
    if let cores @ 1.. = nvidia.shader_sm_count.max(radeon.active_compute_unit_count) {
        capabilities.set_cores(cores as usize);
    }
    // The narrowest subgroup spends the fewest registers on copies of an operand.
    let (compute, subgroup) = (vk::ShaderStageFlags::COMPUTE, sizes.min_subgroup_size as usize);
    // A workgroup that asks for a size may have only so many subgroups.
    let pins_size = sizes.required_subgroup_size_stages.contains(compute)
        && subgroup.saturating_mul(sizes.max_compute_workgroup_subgroups as usize) >= most_matrix_threads(subgroup);
    let is_emulated = match driver.driver_id {
        // These offer matrices on every card. The units came with this kind of dot product.
        vk::DriverId::AMD_PROPRIETARY | vk::DriverId::AMD_OPEN_SOURCE => {
            dots.integer_dot_product4x8_bit_packed_mixed_signedness_accelerated == vk::FALSE
        }
        // Before Xe2, whose subgroups start at 16, they are reported to be slower than plain arithmetic.
        vk::DriverId::INTEL_PROPRIETARY_WINDOWS | vk::DriverId::INTEL_OPEN_SOURCE_MESA => subgroup < 16,
        _ => false,
    };
    if enabled.matrices.cooperative_matrix == vk::TRUE
        && units.cooperative_matrix_supported_stages.contains(compute)
        && (pins_size || sizes.max_subgroup_size as usize == subgroup)
        && !is_emulated
    {
        // SAFETY: the device has the extension.
        let shapes = unsafe { instance.matrix_shapes(physical) };
        let best = |operand, sum| {
            let suits = |shape: &&vk::CooperativeMatrixPropertiesKHR| {
                [shape.a_type, shape.b_type, shape.c_type, shape.result_type] == [operand, operand, sum, sum]
                    && (shape.scope, shape.saturating_accumulation) == (vk::ScopeKHR::SUBGROUP, vk::FALSE)
                    && [shape.m_size, shape.n_size].iter().all(|size| [8, 16].contains(size))
                    && [8, 16, 32].contains(&shape.k_size)
            };
            let sizes =
                shapes.iter().filter(suits).map(|it| [it.m_size, it.n_size, it.k_size].map(|size| size as usize));
            sizes.max_by_key(|[m, n, k]| (m * n, *k))
        };
        use vk::ComponentTypeKHR as Type;
        let (halves, bytes) = (best(Type::FLOAT16, Type::FLOAT32), best(Type::SINT8, Type::SINT32));
        capabilities.matrices = Matrices { halves, bytes, subgroup, pins_size };
    }
    capabilities.dots = true;
    enabled.restrict(&features12, capabilities);
}

const MATRIX_EXTENSIONS: [&CStr; 2] = [khr::cooperative_matrix::NAME, ext::subgroup_size_control::NAME];

/// Adds what `capabilities` use to a device's extensions and features, and gives the chain of further features.
///
/// The chain lives as long as the library, so that an engine can hang it on its own.
pub fn enable(
    capabilities: &Capabilities,
    extensions: &mut Vec<&'static CStr>,
    features12: &mut vk::PhysicalDeviceVulkan12Features,
) -> *mut std::ffi::c_void {
    static CHAINS: [OnceCell<Box<MoreFeatures>>; 4] = [const { OnceCell::new() }; 4];
    let Matrices { halves, bytes, .. } = capabilities.matrices;
    let (matrices, dots) = (halves.or(bytes).is_some(), capabilities.dots);
    extensions.extend(MATRIX_EXTENSIONS.into_iter().filter(|_| matrices));
    extensions.extend(dots.then_some(khr::shader_integer_dot_product::NAME));
    // Under the memory model, the other shaders' atomics need the device's scope.
    *features12 = (features12.shader_float16(halves.is_some()).shader_int8(bytes.is_some()))
        .vulkan_memory_model(matrices)
        .vulkan_memory_model_device_scope(matrices);
    let chain = CHAINS[2 * usize::from(matrices) + usize::from(dots)].get_or_init(|| {
        let mut chain = Box::new(MoreFeatures::default());
        chain.matrices = chain.matrices.cooperative_matrix(true);
        chain.sizes = chain.sizes.subgroup_size_control(true).compute_full_subgroups(true);
        chain.dots = chain.dots.shader_integer_dot_product(true);
        chain.matrices.p_next = (&raw mut chain.sizes).cast();
        if dots {
            chain.sizes.p_next = (&raw mut chain.dots).cast();
        }
        chain
    });
    match (matrices, dots) {
        (true, _) => (&raw const chain.matrices).cast_mut().cast(),
        (_, true) => (&raw const chain.dots).cast_mut().cast(),
        _ => std::ptr::null_mut(),
    }
}

/// The features beyond Vulkan 1.2, as a device offers them or as an engine has enabled them.
#[derive(Default)]
pub struct MoreFeatures {
    pub matrices: vk::PhysicalDeviceCooperativeMatrixFeaturesKHR<'static>,
    pub sizes: vk::PhysicalDeviceSubgroupSizeControlFeatures<'static>,
    pub dots: vk::PhysicalDeviceShaderIntegerDotProductFeatures<'static>,
}

impl MoreFeatures {
    /// Switches off what these features do not allow.
    pub fn restrict(&self, features12: &vk::PhysicalDeviceVulkan12Features, capabilities: &mut Capabilities) {
        let needed = [
            self.matrices.cooperative_matrix,
            self.sizes.subgroup_size_control,
            self.sizes.compute_full_subgroups,
            features12.vulkan_memory_model,
            features12.vulkan_memory_model_device_scope,
        ];
        let lacks = |own: vk::Bool32| own == vk::FALSE || needed.contains(&vk::FALSE);
        capabilities.matrices.halves.take_if(|_| lacks(features12.shader_float16));
        capabilities.matrices.bytes.take_if(|_| lacks(features12.shader_int8));
        capabilities.dots &= self.dots.shader_integer_dot_product != vk::FALSE;
    }
}
