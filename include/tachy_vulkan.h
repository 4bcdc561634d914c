/*
 * The engine's own Vulkan device and command buffers. The rules of tachy.h hold here too.
 *
 * Generated from src/ffi/vulkan: run `TACHY_UPDATE_HEADER=1 cargo test --test header` after a change there.
 */

#ifndef TACHY_VULKAN_H
#define TACHY_VULKAN_H

#include "tachy.h"

#endif  /* TACHY_VULKAN_H */
