//! The engine's Vulkan, which is `include/tachy_vulkan.h`.

mod device;
mod recording;
