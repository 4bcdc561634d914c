/* Sees every Vulkan call that Tachy makes on an adopted device. Linking it is enough for these checks:
 * - `tachy_vulkan_record` calls only vkCmd functions and allocates nothing, and if it is refused it calls none;
 * - the queue is used only under the engine's lock, and nothing else is called under that;
 * - neither the device nor, until a call has failed, the queue is waited for;
 * - the engine's instance and device are not destroyed, and every pipeline goes through a cache.
 */
#ifndef SPY_H
#define SPY_H

#include <tachy_vulkan.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How many times Tachy has called a function. */
size_t spy_count(const char *function);
/* After `passed` more calls, the function gives `result` once, in place of running. */
void spy_fail(const char *function, int passed, VkResult result);
/* The labels opened since the last call to this, each followed by a semicolon. */
const char *spy_labels(void);

#ifdef __cplusplus
}
#endif
#endif
