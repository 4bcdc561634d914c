/* An engine for each test, with the example's Vulkan and a spy on Tachy's calls. */
#ifndef FIXTURE_H
#define FIXTURE_H

#include "gpu.h"
#include "harness.h"
#include "models.h"
#include "spy.h"

enum {
    EVERY_USAGE = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                  VK_BUFFER_USAGE_TRANSFER_DST_BIT
};

extern gpu_context gpu;
/* A handle on the engine's device. The harness's own is on a device of Tachy's. */
extern tachy_handle adopted;
/* It is open between `open_engine` and `close_engine`. */
extern VkCommandBuffer commands;

void open_engine(void);
/* Frees what `on_device` and `prepare` made. Closing the device shows any object that Tachy has left on it. */
void close_engine(void);
/* Runs `commands`, waits, and opens it again. */
void run_frame(void);

VkSemaphore new_timeline(void);
/* A copy of the values on the engine's device. */
void *on_device(const void *values, size_t bytes);
/* Destroys the program. `options` may be null. */
tachy_vulkan_prepared prepare(tachy_program program, const tachy_tensor *inputs, size_t count,
                              const tachy_vulkan_prepare_options *options);

/* A case of the dense model on the engine's device. Its job points into it. */
typedef struct {
    dense_case values;
    tachy_vulkan_tensor inputs[2], outputs[2];
    tachy_vulkan_job job;
} dense_job;

enum { DENSE_BATCH = 8 };

tachy_vulkan_prepared prepare_dense(const tachy_vulkan_prepare_options *options);
void make_dense_job(dense_job *made, size_t slot, int seed);
int is_computed(const dense_job *job);

#endif
