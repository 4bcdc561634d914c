/* The part of an engine that owns Vulkan. Any failure, or a validation error, ends the program. */
#ifndef GPU_H
#define GPU_H

#include <pthread.h>
#include <tachy_vulkan.h>

typedef struct {
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    VkDevice device;
    uint32_t family;
    VkQueue queue;
    pthread_mutex_t queue_mutex;
    VkCommandPool pool;
    /* What the instance and the device were created with. */
    tachy_vulkan_wants instance_wants, device_wants;
    VkApplicationInfo application;
    VkInstanceCreateInfo instance_info;
    VkDeviceQueueCreateInfo queue_info;
    VkDeviceCreateInfo device_info;
} gpu_context;

typedef struct {
    VkImage raw;
    VkDeviceMemory memory;
    VkFormat format;
    VkRect2D area;
} gpu_image;

/* The host can read and write it. */
typedef struct {
    VkBuffer raw;
    VkDeviceMemory memory;
    void *mapped;
} gpu_buffer;

/* How an image is used on one side of a barrier. */
typedef struct {
    VkImageLayout layout;
    VkPipelineStageFlags stage;
    VkAccessFlags access;
} image_use;

extern const image_use DISCARDED, COPY_SOURCE, COPY_TARGET;

void die(const char *why);
void check(tachy_status status);
void check_vk(VkResult result);

/* It loads the validation layer if TACHY_VULKAN_VALIDATE is 1. `gpu` must not move afterwards. */
void open_gpu(gpu_context *gpu);
void close_gpu(gpu_context *gpu);
tachy_vulkan_device describe_gpu(gpu_context *gpu);

gpu_image create_image(gpu_context *gpu, VkFormat format, VkExtent2D extent, VkImageUsageFlags usage);
void destroy_image(gpu_context *gpu, gpu_image image);
gpu_buffer create_buffer(gpu_context *gpu, VkDeviceSize bytes, VkBufferUsageFlags usage);
void destroy_buffer(gpu_context *gpu, gpu_buffer buffer);

VkCommandBuffer allocate_commands(gpu_context *gpu);
void begin_commands(VkCommandBuffer commands);
void image_barrier(VkCommandBuffer commands, VkImage image, image_use before, image_use after);
/* Ends the command buffer, and submits it. */
void submit_commands(gpu_context *gpu, VkCommandBuffer commands, VkFence fence);
/* The same, and then waits until the host can read what the commands wrote. */
void run_commands(gpu_context *gpu, VkCommandBuffer commands);
/* Copies an image that is a COPY_SOURCE to the host. */
void read_image(gpu_context *gpu, gpu_image image, void *texels, size_t bytes);

#endif
