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
/* After `passed` more calls of the functions that start with one of these words, the next `times` give `result` in
 * place of running. */
void spy_fail(const char *prefixes, int passed, int times, VkResult result);
/* Gives how many calls have failed since `spy_fail`. */
int spy_stop_failing(void);
/* How many objects and blocks of memory have been created and not destroyed. */
int spy_objects(void);
/* For a program that stands in for the loader, to see Tachy's own devices too. It ends the checks of the queue and of
 * the engine's objects. */
PFN_vkVoidFunction spy_as_loader(PFN_vkGetInstanceProcAddr real, VkInstance instance, const char *name);
/* The labels opened since the last call to this, each followed by a semicolon. */
const char *spy_labels(void);

#ifdef __cplusplus
}
#endif
#endif
