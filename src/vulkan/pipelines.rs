//! A device's pipelines, each compiled when it is first needed.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use ash::vk;
use once_cell::sync::OnceCell;

use super::capabilities::Capabilities;
use super::instance::failed;
use super::interface::{Constants, Push, Variant};
use super::lower::Pass;
use super::modules::Module;
use super::pipeline_cache::PipelineCache;
use crate::error::Result;
use crate::sync::lock;

/// Each value is made once, by the first thread that wants it, while others go on using the map.
type Cache<Key, Value> = Mutex<HashMap<Key, Arc<OnceCell<Value>>>>;

fn cached<Key: Eq + std::hash::Hash, Value: Copy>(
    cache: &Cache<Key, Value>,
    key: Key,
    make: impl FnOnce() -> Result<Value>,
) -> Result<Value> {
    let cell = lock(cache).entry(key).or_default().clone();
    cell.get_or_try_init(make).copied()
}

/// It must be dropped before its device.
pub struct Pipelines {
    /// The only layout: push constants, and no descriptors.
    pub layout: vk::PipelineLayout,
    pub cache: PipelineCache,
    modules: Cache<Module, vk::ShaderModule>,
    pipelines: Cache<(Module, Constants), vk::Pipeline>,
    custom: Cache<Arc<[u32]>, vk::Pipeline>,
    /// Whether a pipeline with matrices asks for its size of subgroup.
    pins_size: bool,
    float_controls: [bool; 3],
    flags: vk::PipelineCreateFlags,
    device: ash::Device,
}

impl Pipelines {
    pub fn new(device: &ash::Device, capabilities: &Capabilities, examines: bool) -> Result<Self> {
        let cache = PipelineCache::new(device)?;
        let size = size_of::<Push>() as u32;
        let ranges = [vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::COMPUTE, offset: 0, size }];
        let create = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&ranges);
        // SAFETY: the range is within the 128 bytes that every device has.
        let layout =
            unsafe { device.create_pipeline_layout(&create, None) }.map_err(failed("vkCreatePipelineLayout"))?;
        let (modules, pipelines, custom) = Default::default();
        use vk::PipelineCreateFlags as Flags;
        let kept = Flags::CAPTURE_STATISTICS_KHR | Flags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR;
        let flags = if examines { kept } else { Flags::empty() };
        let (pins_size, float_controls) = (capabilities.matrices.pins_size, capabilities.float_controls);
        Ok(Self { layout, cache, modules, pipelines, custom, pins_size, float_controls, flags, device: device.clone() })
    }

    /// The pipeline lives as long as `self`. The device has the features that `module` names.
    pub fn get(&self, module: Module, constants: &Constants) -> Result<vk::Pipeline> {
        cached(&self.pipelines, (module, *constants), || {
            let entries: [_; size_of::<Constants>() / 4] = std::array::from_fn(|word| vk::SpecializationMapEntry {
                constant_id: word as u32,
                offset: 4 * word as u32,
                size: 4,
            });
            let values = vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::bytes_of(constants));
            let subgroup = matches!(module.variant, Variant::Halves | Variant::Bytes).then_some(constants.team);
            let code = cached(&self.modules, module, || self.create_module(&module.code(self.float_controls)))?;
            self.create_pipeline(code, &values, subgroup)
        })
    }

    /// Compiles those that `passes` still lack, on up to `threads` at once. An error waits for whoever asks for one.
    pub fn compile_ahead(&self, passes: &[Pass], threads: usize) {
        /// Drivers' compilers recurse deeply.
        const STACK_BYTES: usize = 8 << 20;
        let known = lock(&self.pipelines);
        let keys = passes.iter().filter(|pass| pass.custom.is_none()).map(|pass| (pass.module, pass.constants));
        let missing = HashSet::<_>::from_iter(keys.filter(|key| !known.contains_key(key)));
        drop(known);
        let (helpers, left) = (threads.min(missing.len()).saturating_sub(1), Mutex::new(missing.into_iter()));
        let work = || {
            for (module, constants) in std::iter::from_fn(|| lock(&left).next()) {
                self.get(module, &constants).ok();
            }
        };
        std::thread::scope(|scope| {
            for _ in 0..helpers {
                // Whatever a thread that cannot start would have done, this one does.
                std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
            }
            work();
        });
    }

    #[cfg(test)]
    pub fn count(&self) -> usize {
        lock(&self.pipelines).len()
    }

    /// As `get`. A caller's shader is compiled once, however many programs hold it.
    pub fn for_pass(&self, pass: &Pass) -> Result<vk::Pipeline> {
        let Some(words) = &pass.custom else { return self.get(pass.module, &pass.constants) };
        cached(&self.custom, words.clone(), || {
            let module = self.create_module(words)?;
            let pipeline = self.create_pipeline(module, &vk::SpecializationInfo::default(), None);
            // SAFETY: a pipeline does not need its module.
            unsafe { self.device.destroy_shader_module(module, None) };
            pipeline
        })
    }

    /// With a `subgroup`, every subgroup is full and has that size.
    fn create_pipeline(
        &self,
        module: vk::ShaderModule,
        values: &vk::SpecializationInfo,
        subgroup: Option<u32>,
    ) -> Result<vk::Pipeline> {
        let mut size = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        let mut stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module)
            .name(c"main")
            .specialization_info(values);
        if let Some(subgroup) = subgroup {
            (stage.flags, size.required_subgroup_size) =
                (vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS, subgroup);
            stage = if self.pins_size { stage.push_next(&mut size) } else { stage };
        }
        let create = vk::ComputePipelineCreateInfo::default().flags(self.flags).stage(stage).layout(self.layout);
        // SAFETY: the module and the layout are alive, and belong together.
        let created = self.cache.using(|cache| unsafe { self.device.create_compute_pipelines(cache, &[create], None) });
        Ok(created.map_err(|(_, result)| failed("vkCreateComputePipelines")(result))?[0])
    }

    fn create_module(&self, words: &[u32]) -> Result<vk::ShaderModule> {
        // SAFETY: glslang made it for Vulkan 1.2, or it is a caller's, who vouches for what `Spirv` cannot check.
        let created =
            unsafe { self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None) };
        created.map_err(failed("vkCreateShaderModule"))
    }
}

impl Drop for Pipelines {
    fn drop(&mut self) {
        // SAFETY: schedules and the stream keep the device, and so `self`, alive; none is left.
        unsafe {
            for pipeline in
                lock(&self.pipelines).values().chain(lock(&self.custom).values()).filter_map(|cell| cell.get())
            {
                self.device.destroy_pipeline(*pipeline, None);
            }
            for module in lock(&self.modules).values().filter_map(|cell| cell.get()) {
                self.device.destroy_shader_module(*module, None);
            }
            self.device.destroy_pipeline_layout(self.layout, None);
        }
    }
}
