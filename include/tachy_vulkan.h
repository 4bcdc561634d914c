/*
 * Tachy on the engine's own Vulkan device, and in its command buffers. docs/engine.md is the guide.
 *
 * The rules of tachy.h hold here too: any thread may call any function, and no pointer is kept unless a function says
 * so. Tachy never destroys one of the engine's Vulkan objects, and cannot tell whether one is what it is said to be.
 *
 * Generated from src/ffi/vulkan: run `TACHY_UPDATE_HEADER=1 cargo test --test header` after a change there.
 */

#ifndef TACHY_VULKAN_H
#define TACHY_VULKAN_H

#include <vulkan/vulkan_core.h>
#include "tachy.h"

/**
 * What a `tachy_vulkan_prepared` stands for.
 */
typedef struct tachy_vulkan_prepared_s tachy_vulkan_prepared_s;

/**
 * What Tachy would like to be enabled. All of it is on offer, and only `bufferDeviceAddress` is required.
 */
typedef struct tachy_vulkan_wants {
    /**
     * Set it to `sizeof(tachy_vulkan_wants)` before the call.
     */
    size_t struct_size;
    /**
     * The least `VkApplicationInfo::apiVersion`.
     */
    uint32_t api_version;
    /**
     * How many of `extensions` are set.
     */
    uint32_t extension_count;
    /**
     * Names of extensions, which live as long as the library.
     */
    const char *extensions[16];
    /**
     * For a device: features to add to your own.
     */
    VkPhysicalDeviceFeatures features;
    /**
     * The same for Vulkan 1.2. Its `sType` is set and its `pNext` is null, so it can be chained as it is.
     */
    VkPhysicalDeviceVulkan12Features features12;
    /**
     * Null, or a chain of the extensions' features, for matrix units and dot products. Put it at the end of your own,
     * and do not change it; it lives as long as the library. Vulkan forbids two of its structures beside
     * `VkPhysicalDeviceVulkan13Features`; the manual says what to set there instead.
     */
    void *more_features;
} tachy_vulkan_wants;

/**
 * The engine's Vulkan objects. Zero every field that you do not set.
 */
typedef struct tachy_vulkan_device {
    /**
     * `sizeof(tachy_vulkan_device)`.
     */
    size_t struct_size;
    /**
     * Tachy gets every Vulkan function through this, and opens no loader.
     */
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    /**
     * An instance of Vulkan 1.2 or later.
     */
    VkInstance instance;
    /**
     * What it was created with. Tachy reads the API version and the extensions.
     */
    const VkInstanceCreateInfo *instance_info;
    /**
     * The physical device of `device`.
     */
    VkPhysicalDevice physical_device;
    /**
     * A device with `bufferDeviceAddress`.
     */
    VkDevice device;
    /**
     * What it was created with. Tachy reads the queue families and the features, and uses no others.
     */
    const VkDeviceCreateInfo *device_info;
    /**
     * The family of `queue`. It must be able to compute.
     */
    uint32_t queue_family;
    /**
     * For uploads, and for all work that is not recorded into your command buffers.
     */
    VkQueue queue;
    /**
     * Called, on any thread, before each use of `queue`. It may be null if nothing else uses that queue.
     */
    void (*lock_queue)(void *user);
    /**
     * Called on the same thread after that use. Neither callback may call Tachy.
     */
    void (*unlock_queue)(void *user);
    /**
     * Given to both.
     */
    void *user;
} tachy_vulkan_device;

/**
 * How to prepare. Zero every field that you do not set.
 */
typedef struct tachy_vulkan_prepare_options {
    /**
     * `sizeof(tachy_vulkan_prepare_options)`.
     */
    size_t struct_size;
    /**
     * How many predictions can be in flight, each in working memory of its own; up to 64. If 0, 2.
     */
    size_t slots;
    /**
     * If not 0, every input and output will be given, and as a pointer. Slots then keep no memory for them.
     */
    size_t pointers_only;
} tachy_vulkan_prepare_options;

/**
 * A prediction of one shape, or some BLAS calls, with all that recording them needs. No cache evicts it.
 *
 * Threads can use different slots side by side. Calls on one slot take turns.
 */
typedef struct tachy_vulkan_prepared_s *tachy_vulkan_prepared;

/**
 * Where an input or an output is: at `data`, or in `image`. Zero every field that you do not set.
 */
typedef struct tachy_vulkan_tensor {
    /**
     * The input or output that this is, in UTF-8. If null, the position in the array decides.
     */
    const char *name;
    /**
     * A pointer from `tachy_malloc` or `tachy_vulkan_register_buffer` on this device, plus a multiple of 16 bytes.
     * An input has the row stride that it was prepared with, and an output is dense.
     */
    void *data;
    /**
     * A 2D colour image with one sample, for a tensor of `[height, width, channels]`. Its texels are copied unchanged,
     * so an input needs `VK_IMAGE_USAGE_TRANSFER_SRC_BIT`, and an output `VK_IMAGE_USAGE_TRANSFER_DST_BIT`.
     */
    VkImage image;
    /**
     * The image's format. Its channels are UNORM, SRGB or UINT of 8 or 16 bits, or SFLOAT of 16 or 32.
     */
    VkFormat format;
    /**
     * Its layout when the commands run: `GENERAL`, `TRANSFER_SRC_OPTIMAL` for an input, or `TRANSFER_DST_OPTIMAL`.
     */
    VkImageLayout layout;
    /**
     * The part of the image to use. Its extent is the tensor's width and height.
     */
    VkRect2D area;
    /**
     * The mip level to use.
     */
    uint32_t mip_level;
    /**
     * The array layer to use.
     */
    uint32_t array_layer;
} tachy_vulkan_tensor;

/**
 * What to record or submit. Zero every field that you do not set.
 */
typedef struct tachy_vulkan_job {
    /**
     * `sizeof(tachy_vulkan_job)`.
     */
    size_t struct_size;
    /**
     * The slot to work in. Its earlier commands must have finished, or come before these on the same queue.
     */
    size_t slot;
    /**
     * 0 starts a prediction. Otherwise it is where the slot's last job ended, and every `data` is as it was there.
     * Captured BLAS calls may start at any step.
     */
    size_t first_step;
    /**
     * How many steps. If 0, all that are left. Images are read before step 0, and written after the last of all.
     */
    size_t step_count;
    /**
     * Every input, once. Captured BLAS calls have none.
     */
    const struct tachy_vulkan_tensor *inputs;
    /**
     * The length of `inputs`.
     */
    size_t input_count;
    /**
     * The outputs that you want. None may overlap another, or an input.
     */
    const struct tachy_vulkan_tensor *outputs;
    /**
     * The length of `outputs`.
     */
    size_t output_count;
} tachy_vulkan_job;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Tells the API version and the instance extensions to enable, before there is an instance.
 *
 * With `VK_EXT_debug_utils`, each step's commands get a label with its ONNX names.
 */
tachy_status tachy_vulkan_get_instance_wants(PFN_vkGetInstanceProcAddr get_instance_proc_addr,
                                             struct tachy_vulkan_wants *wants);

/**
 * Tells the features and device extensions to enable, before there is a device.
 *
 * A physical device that Tachy cannot use gives `device_unavailable`, and a message that says what it lacks.
 */
tachy_status tachy_vulkan_get_device_wants(PFN_vkGetInstanceProcAddr get_instance_proc_addr,
                                           VkInstance instance,
                                           VkPhysicalDevice physical_device,
                                           struct tachy_vulkan_wants *wants);

/**
 * Creates a handle on the engine's device. All other functions work on it too. End it with `tachy_destroy_handle`.
 *
 * `options` may be null, and its `device` must be. Handles with the same queue and lock share weights and pointers.
 * The create infos are read only during the call. The Vulkan objects and the callbacks stay yours, and must outlive
 * the handle and all that is made with it. Do not hold the queue's lock while you call Tachy, except to record.
 */
tachy_status tachy_vulkan_create_handle(const struct tachy_vulkan_device *device,
                                        const tachy_handle_options *options,
                                        tachy_handle *handle);

/**
 * Gives a range of the engine's buffer a pointer, which works wherever one from `tachy_malloc` does.
 *
 * `usage` is what the buffer was created with. It must have `SHADER_DEVICE_ADDRESS`, and copies need `TRANSFER_SRC` or
 * `TRANSFER_DST`. `offset` is a multiple of 16, and `bytes` of 4. Ranges of one buffer must not overlap. End the
 * registration with `tachy_free`, which leaves the buffer alone, before you destroy the buffer.
 */
tachy_status tachy_vulkan_register_buffer(tachy_handle handle,
                                          VkBuffer buffer,
                                          VkBufferUsageFlags usage,
                                          VkDeviceSize offset,
                                          size_t bytes,
                                          void **pointer);

/**
 * Makes all later work on the handle's queue wait until a timeline semaphore reaches `value`. It returns at once.
 *
 * If you share that queue, submit the work that signals the semaphore first.
 */
tachy_status tachy_vulkan_wait_semaphore(tachy_handle handle, VkSemaphore semaphore, uint64_t value);

/**
 * Sets a timeline semaphore to `value` once the BLAS calls and the submitted jobs so far are done. It returns at once.
 */
tachy_status tachy_vulkan_signal_semaphore(tachy_handle handle, VkSemaphore semaphore, uint64_t value);

/**
 * Copies the pipeline cache of any handle's Vulkan device to `data`, which has room for `*bytes`.
 *
 * `*bytes` is set to the cache's size. With null `data` that is all; with too little room the call gives
 * `invalid_size`, and writes no data.
 */
tachy_status tachy_vulkan_save_pipeline_cache(tachy_handle handle, void *data, size_t *bytes);

/**
 * Adds a saved pipeline cache to that of a handle's device, so that later pipelines compile sooner.
 *
 * One that is damaged, or from another device or driver, gives `invalid_value` and changes nothing.
 */
tachy_status tachy_vulkan_load_pipeline_cache(tachy_handle handle, const void *data, size_t bytes);

/**
 * Makes a handle's Vulkan device use the tilings in the contents of a file from `tachy tune`.
 *
 * Call it, on any thread, before the device's first plan or large product. Later, or after `TACHY_TUNING`, only the
 * same choices are accepted. `choices`, unless null, gets how many the file has for this device and driver; none is no
 * error. `data` is read only during the call.
 */
tachy_status tachy_vulkan_load_tuning(tachy_handle handle, const void *data, size_t bytes, size_t *choices);

/**
 * Does all the planning, compiling, uploading and allocating for inputs of these types and shapes.
 *
 * The handle is from `tachy_vulkan_create_handle`. No input's `data` is read, and `options` may be null. It is slow
 * and waits for its uploads, so call it on a loading thread. A model in which a shape depends on an input's values
 * is refused, by the name of the node. End the result with `tachy_vulkan_destroy_prepared`.
 */
tachy_status tachy_vulkan_prepare(tachy_handle handle,
                                  tachy_program program,
                                  const tachy_tensor *inputs,
                                  size_t input_count,
                                  const struct tachy_vulkan_prepare_options *options,
                                  tachy_vulkan_prepared *prepared);

/**
 * Makes the handle's BLAS routines, on every thread, keep their work in place of running it. Each call is one step.
 *
 * The handle is from `tachy_vulkan_create_handle`. Arrays and results must be on its device. Sizes, pointers, arrays
 * of pointers and the host's scalars are fixed now; scalars on the device are read when the commands run. A call
 * that needs the host, such as `rotg`, is refused and adds no step. Copies and predictions still run at once.
 */
tachy_status tachy_vulkan_begin_capture(tachy_handle handle);

/**
 * Ends a capture, and prepares its calls. `options` may be null. End the result with `tachy_vulkan_destroy_prepared`.
 *
 * The slots share one workspace, so their commands must run one after another.
 */
tachy_status tachy_vulkan_end_capture(tachy_handle handle,
                                      const struct tachy_vulkan_prepare_options *options,
                                      tachy_vulkan_prepared *prepared);

/**
 * Destroys a prepared object, after waiting for what `tachy_vulkan_submit` started.
 *
 * Tachy cannot see your submissions: every command buffer that it was recorded into must have finished.
 */
tachy_status tachy_vulkan_destroy_prepared(tachy_vulkan_prepared prepared);

/**
 * Counts the steps.
 */
tachy_status tachy_vulkan_get_step_count(tachy_vulkan_prepared prepared, size_t *count);

/**
 * Describes a step, so that a prediction can be spread evenly over frames.
 *
 * `name` gets its ONNX nodes or its routine, and lives as long as the object. `work` gets an estimate of its cost, in
 * arithmetic operations with memory traffic at its worth in them. Either may be null.
 */
tachy_status tachy_vulkan_get_step(tachy_vulkan_prepared prepared, size_t index, const char **name, uint64_t *work);

/**
 * Gives the name, type, shape and `bytes` of output `index`, with null `data`. The name lives as long as the object.
 */
tachy_status tachy_vulkan_get_output(tachy_vulkan_prepared prepared, size_t index, tachy_tensor *tensor);

/**
 * Writes a job into your command buffer. It never submits, waits, allocates or compiles. A refusal writes nothing.
 *
 * The command buffer is recording, outside a render pass, for any queue of the device that can compute. The commands
 * are dispatches and transfers: your barriers before and after them name `VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT` for
 * pointers and `VK_PIPELINE_STAGE_TRANSFER_BIT` for images. They replace the bound compute pipeline and the push
 * constants. Keep the object, the memory and the images until they have finished. A null `job` is one of all zeros.
 */
tachy_status tachy_vulkan_record(tachy_vulkan_prepared prepared,
                                 VkCommandBuffer command_buffer,
                                 const struct tachy_vulkan_job *job);

/**
 * Starts a job on the handle's queue, in Tachy's own command buffers. It waits only for the slot's last submission.
 *
 * Order it with your own work through `tachy_vulkan_wait_semaphore` and `tachy_vulkan_signal_semaphore`. Keep the
 * images and registered buffers until it has finished. A null `job` is one of all zeros.
 */
tachy_status tachy_vulkan_submit(tachy_vulkan_prepared prepared, const struct tachy_vulkan_job *job);

/**
 * Tells how a slot's last prediction went: an index out of range is an error that names the node.
 *
 * It waits for what `tachy_vulkan_submit` started. For recorded commands, wait for your own fence first.
 */
tachy_status tachy_vulkan_finish(tachy_vulkan_prepared prepared, size_t slot);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TACHY_VULKAN_H */
