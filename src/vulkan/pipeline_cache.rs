//! The driver's cache of compiled pipelines, which goes in and out as bytes.
#![expect(unsafe_code, reason = "calls Vulkan")]

use std::sync::RwLock;

use ash::vk;

use super::instance::failed;
use crate::error::{Result, error};
use crate::sync::{read, write};

/// Saved bytes are this, a checksum of the rest, the `Origin`, and the driver's own data.
const MAGIC: &[u8; 8] = b"TACHYPC1";

/// The vendor, the device, the driver's version and its cache UUID.
pub type Origin = [u32; 7];

/// It must be dropped before its device.
pub struct PipelineCache {
    /// Only merging needs sole use of it.
    raw: RwLock<vk::PipelineCache>,
    device: ash::Device,
}

impl PipelineCache {
    pub fn new(device: &ash::Device) -> Result<Self> {
        // SAFETY: there is no data.
        unsafe { Self::holding(device, &[]) }
    }

    /// # Safety
    /// `data` is empty, or what this driver gave.
    unsafe fn holding(device: &ash::Device, data: &[u8]) -> Result<Self> {
        let create = vk::PipelineCacheCreateInfo::default().initial_data(data);
        // SAFETY: passed on.
        let raw = unsafe { device.create_pipeline_cache(&create, None) }.map_err(failed("vkCreatePipelineCache"))?;
        Ok(Self { raw: RwLock::new(raw), device: device.clone() })
    }

    pub fn using<T>(&self, work: impl FnOnce(vk::PipelineCache) -> T) -> T {
        work(*read(&self.raw))
    }

    pub fn save(&self, origin: &Origin) -> Result<Vec<u8>> {
        // SAFETY: the cache is alive.
        let data = self.using(|raw| unsafe { self.device.get_pipeline_cache_data(raw) });
        let body = [bytemuck::bytes_of(origin), &data.map_err(failed("vkGetPipelineCacheData"))?].concat();
        Ok([&MAGIC[..], &crc32fast::hash(&body).to_le_bytes(), &body].concat())
    }

    /// Adds what `save` gave. Drivers trust the data, so none reaches one unless it is whole and that driver's own.
    pub fn load(&self, origin: &Origin, saved: &[u8]) -> Result<()> {
        let Some((checksum, body)) = saved.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk) else {
            return Err(error!(InvalidValue, "the data is not a pipeline cache that Tachy saved"));
        };
        if crc32fast::hash(body).to_le_bytes() != *checksum {
            return Err(error!(InvalidValue, "the pipeline cache is damaged or cut short"));
        }
        let Some(data) = body.strip_prefix(bytemuck::bytes_of(origin)) else {
            return Err(error!(InvalidValue, "the pipeline cache is stale: it comes from another device or driver"));
        };
        // Drivers read their headers in place, so the data is copied to where it is aligned.
        let aligned = data.to_vec();
        // SAFETY: the checks above, and the lock gives sole use of the target.
        unsafe {
            let loaded = Self::holding(&self.device, &aligned)?;
            let own = write(&self.raw);
            loaded.using(|raw| self.device.merge_pipeline_caches(*own, &[raw])).map_err(failed("vkMergePipelineCaches"))
        }
    }
}

impl Drop for PipelineCache {
    fn drop(&mut self) {
        // SAFETY: nothing else can be using it.
        self.using(|raw| unsafe { self.device.destroy_pipeline_cache(raw, None) });
    }
}
