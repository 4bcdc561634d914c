//! The engine's images, as tensors of `[height, width, channels]` that are copied on the device.

use ash::vk::{self, BufferUsageFlags as Usage};

use super::memory::DeviceMemory;
use crate::error::{Result, error};
use crate::kernel::{Memory, View};
use crate::tensor::DType;

/// A rectangle in one level and layer of a colour image.
#[derive(Clone, Copy)]
pub struct Image {
    pub raw: vk::Image,
    pub format: vk::Format,
    pub layout: vk::ImageLayout,
    pub area: vk::Rect2D,
    pub mip_level: u32,
    pub array_layer: u32,
}

impl Image {
    /// The type of each channel, and their order in memory.
    pub fn texel(&self) -> Result<(DType, &'static str)> {
        use vk::Format as F;
        Ok(match self.format {
            F::R8_UNORM | F::R8_SRGB | F::R8_UINT => (DType::U8, "R"),
            F::R8G8_UNORM | F::R8G8_SRGB | F::R8G8_UINT => (DType::U8, "RG"),
            F::R8G8B8_UNORM | F::R8G8B8_SRGB | F::R8G8B8_UINT => (DType::U8, "RGB"),
            F::R8G8B8A8_UNORM | F::R8G8B8A8_SRGB | F::R8G8B8A8_UINT => (DType::U8, "RGBA"),
            F::B8G8R8A8_UNORM | F::B8G8R8A8_SRGB | F::B8G8R8A8_UINT => (DType::U8, "BGRA"),
            F::R16_UNORM | F::R16_UINT => (DType::U16, "R"),
            F::R16G16_UNORM | F::R16G16_UINT => (DType::U16, "RG"),
            F::R16G16B16A16_UNORM | F::R16G16B16A16_UINT => (DType::U16, "RGBA"),
            F::R16_SFLOAT => (DType::F16, "R"),
            F::R16G16_SFLOAT => (DType::F16, "RG"),
            F::R16G16B16A16_SFLOAT => (DType::F16, "RGBA"),
            F::R32_SFLOAT => (DType::F32, "R"),
            F::R32G32_SFLOAT => (DType::F32, "RG"),
            F::R32G32B32A32_SFLOAT => (DType::F32, "RGBA"),
            other => return Err(error!(NotImplemented, "no tensor has the texels of format {other:?}")),
        })
    }
}

/// A checked copy between an image and a tensor.
#[derive(Clone, Copy)]
pub struct ImageCopy {
    pub(super) image: vk::Image,
    pub(super) layout: vk::ImageLayout,
    pub(super) buffer: vk::Buffer,
    pub(super) region: vk::BufferImageCopy,
    pub(super) writes_image: bool,
}

impl ImageCopy {
    /// `memory` was allocated on the image's device, and `view` starts where it does.
    pub fn new(image: &Image, memory: &dyn Memory, view: &View, writes_image: bool) -> Result<Self> {
        let Image { raw, format, layout, area: vk::Rect2D { offset, extent }, mip_level, array_layer } = *image;
        let ((channel, order), &View { dtype, ref dims, .. }) = (image.texel()?, view);
        if !view.is_dense() {
            return Err(error!(InvalidValue, "it was prepared with a row stride, which an image does not have"));
        }
        // Axes of one element do not change how a tensor lies, so one channel may also come first.
        let own = [extent.height as usize, extent.width as usize, order.len()];
        let is_long = |size: &&usize| **size != 1;
        if own.contains(&0) || channel != dtype || !own.iter().filter(is_long).eq(dims.iter().filter(is_long)) {
            let vk::Extent2D { width, height } = extent;
            return Err(error!(
                InvalidSize,
                "it is {dtype}{dims:?}, but an area of {width}x{height} in format {format:?} is {channel}{own:?}"
            ));
        }
        if offset.x < 0 || offset.y < 0 {
            return Err(error!(InvalidValue, "the image's area starts outside it, at ({}, {})", offset.x, offset.y));
        }
        use vk::ImageLayout as Layout;
        let optimal = if writes_image { Layout::TRANSFER_DST_OPTIMAL } else { Layout::TRANSFER_SRC_OPTIMAL };
        if layout != optimal && layout != Layout::GENERAL {
            return Err(error!(InvalidValue, "the image's layout is {layout:?}, but must be {optimal:?} or GENERAL"));
        }

        // An engine's allocator may have supplied the memory.
        let buffer = &memory.as_any().downcast_ref::<DeviceMemory>().expect("it is on a Vulkan device").buffer;
        buffer.allowing(if writes_image { Usage::TRANSFER_SRC } else { Usage::TRANSFER_DST })?;
        if !buffer.offset.is_multiple_of((order.len() * dtype.size()) as u64) {
            return Err(error!(InvalidValue, "the allocator gave an offset that is not a whole number of texels"));
        }
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let region = vk::BufferImageCopy::default()
            .buffer_offset(buffer.offset)
            .image_subresource(layers.mip_level(mip_level).base_array_layer(array_layer))
            .image_offset(vk::Offset3D { x: offset.x, y: offset.y, z: 0 })
            .image_extent(extent.into());
        Ok(Self { image: raw, layout, buffer: buffer.raw, region, writes_image })
    }
}
