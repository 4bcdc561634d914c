//! What a driver's compiler makes of a kernel. Nothing runs, so a driver with no hardware behind it will do.
#![expect(unsafe_code, reason = "calls Vulkan")]

use ash::khr::pipeline_executable_properties as executables;
use ash::vk;

use super::device::Device;
use super::instance::failed;
use super::lower::{self, Offer};
use super::tuning::Choices;
use crate::error::{Result, error};
use crate::kernel::{DeviceInfo, Kernel};

/// One compiled pipeline, as its driver describes it.
#[derive(Clone, Debug)]
pub struct PipelineReport {
    /// The kernel that it computes.
    pub name: String,
    /// How it does so: a product's tiling, or else its strategy.
    pub strategy: String,
    /// The driver's own names and figures, such as registers and spills.
    pub statistics: Vec<(String, f64)>,
    /// The driver's last listing of the code, or nothing if it shows none.
    pub assembly: String,
}

/// Compiles the first pass of each kernel on `vulkan:index`; for a product, with each tile that a tuning file can
/// choose.
pub fn examine_pipelines(index: usize, kernels: &[(String, Kernel)]) -> Result<(DeviceInfo, Vec<PipelineReport>)> {
    let (instance, adapter) = super::find_adapter(index)?;
    if !instance.offers(adapter.physical, executables::NAME)? {
        return Err(error!(NotImplemented, "the driver of {} lacks {:?}", adapter.info.name, executables::NAME));
    }
    let raw_instance = instance.raw.clone();
    let device = Device::new(instance, adapter, true)?;
    let (functions, capabilities) =
        (executables::Device::new(&raw_instance, &device.raw), &device.adapter.capabilities);
    let mut reports = Vec::new();
    for (name, kernel) in kernels {
        let tunings = match lower::offer(kernel, capabilities, true)? {
            None => vec![Choices::new()],
            Some(Offer { product, tilings }) => {
                let whole = tilings.into_iter().filter(|tiling| tiling.ends_with("parts=1"));
                whole.map(|tiling| Choices::from([(product.clone(), tiling)])).collect()
            }
        };
        for tuning in tunings {
            let pass = lower::passes(std::slice::from_ref(kernel), capabilities, &tuning)?.swap_remove(0);
            // SAFETY: the pipeline is the device's, which was opened to keep what is asked for.
            let (statistics, assembly) = unsafe { read(&functions, device.pipelines.for_pass(&pass)?) }
                .map_err(failed("vkGetPipelineExecutableStatisticsKHR"))?;
            let strategy = tuning.into_values().next().unwrap_or_else(|| pass.strategy().to_string());
            reports.push(PipelineReport { name: name.clone(), strategy, statistics, assembly });
        }
    }
    Ok((device.adapter.info.clone(), reports))
}

/// # Safety
/// The pipeline is that of the functions' device, and has kept its statistics and its listings.
unsafe fn read(
    functions: &executables::Device,
    pipeline: vk::Pipeline,
) -> ash::prelude::VkResult<(Vec<(String, f64)>, String)> {
    use vk::PipelineExecutableStatisticFormatKHR as Format;
    let info = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline);
    // SAFETY: passed on. A figure's format says which field holds it, and each listing gets the room that it asked for.
    unsafe {
        let figure = |it: &vk::PipelineExecutableStatisticKHR| match it.format {
            Format::BOOL32 => it.value.b32.into(),
            Format::INT64 => it.value.i64 as f64,
            Format::UINT64 => it.value.u64 as f64,
            _ => it.value.f64,
        };
        let statistics = functions.get_pipeline_executable_statistics(&info)?;
        let named =
            |it: &vk::PipelineExecutableStatisticKHR| (super::capabilities::text(it.name_as_c_str()), figure(it));
        let mut listings = functions.get_pipeline_executable_internal_representations(&info)?;
        let mut texts = Vec::from_iter(listings.iter().map(|listing| vec![0u8; listing.data_size]));
        listings.iter_mut().zip(&mut texts).for_each(|(listing, text)| listing.p_data = text.as_mut_ptr().cast());
        let (fill, mut count) =
            (functions.fp().get_pipeline_executable_internal_representations_khr, listings.len() as u32);
        fill(functions.device(), &info, &mut count, listings.as_mut_ptr()).result()?;
        let assembly = String::from_utf8_lossy(&texts.pop().unwrap_or_default()).trim_end_matches('\0').into();
        Ok((statistics.iter().map(named).collect(), assembly))
    }
}
