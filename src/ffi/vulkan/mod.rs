//! The engine's own Vulkan device and command buffers.
