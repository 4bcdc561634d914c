#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const image_use DISCARDED = {VK_IMAGE_LAYOUT_UNDEFINED, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0};
const image_use COPY_SOURCE = {VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_PIPELINE_STAGE_TRANSFER_BIT,
                               VK_ACCESS_TRANSFER_READ_BIT};
const image_use COPY_TARGET = {VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_PIPELINE_STAGE_TRANSFER_BIT,
                               VK_ACCESS_TRANSFER_WRITE_BIT};

void die(const char *why) {
    fprintf(stderr, "engine: %s\n", why);
    _Exit(2);
}

void check(tachy_status status) {
    if (status != tachy_status_success) die(tachy_last_error());
}

void check_vk(VkResult result) {
    char message[64];
    if (result >= VK_SUCCESS) return;
    snprintf(message, sizeof message, "a Vulkan call gave VkResult %d", result);
    die(message);
}

static VKAPI_ATTR VkBool32 VKAPI_CALL on_error(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                               VkDebugUtilsMessageTypeFlagsEXT types,
                                               const VkDebugUtilsMessengerCallbackDataEXT *data, void *user) {
    (void)severity, (void)types, (void)user;
    die(data->pMessage);
    return VK_FALSE;
}

static void create_instance(gpu_context *gpu) {
    static const char *const layers[] = {"VK_LAYER_KHRONOS_validation"};
    const char *setting = getenv("TACHY_VULKAN_VALIDATE");
    uint32_t layer_count = setting && strcmp(setting, "1") == 0;

    tachy_vulkan_wants *wants = &gpu->instance_wants;
    wants->struct_size = sizeof *wants;
    check(tachy_vulkan_get_instance_wants(vkGetInstanceProcAddr, wants));
    gpu->application = (VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = wants->api_version};
    gpu->instance_info = (VkInstanceCreateInfo){.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                                .pApplicationInfo = &gpu->application,
                                                .enabledLayerCount = layer_count,
                                                .ppEnabledLayerNames = layers,
                                                .enabledExtensionCount = wants->extension_count,
                                                .ppEnabledExtensionNames = wants->extensions};
    check_vk(vkCreateInstance(&gpu->instance_info, NULL, &gpu->instance));

    if (layer_count) {
        VkDebugUtilsMessengerCreateInfoEXT info = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                   .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                                   .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                                                   .pfnUserCallback = on_error};
        PFN_vkVoidFunction create = vkGetInstanceProcAddr(gpu->instance, "vkCreateDebugUtilsMessengerEXT");
        check_vk(((PFN_vkCreateDebugUtilsMessengerEXT)create)(gpu->instance, &info, NULL, &gpu->messenger));
    }
}

static void choose_device(gpu_context *gpu) {
    const VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    VkQueueFamilyProperties families[16];
    uint32_t count = 1;
    check_vk(vkEnumeratePhysicalDevices(gpu->instance, &count, &gpu->physical));
    if (count == 0) die("there is no Vulkan device");
    count = 16;
    vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, families);
    while (gpu->family < count && (families[gpu->family].queueFlags & needed) != needed) gpu->family++;
    if (gpu->family == count) die("no queue can both draw and compute");
}

static void create_device(gpu_context *gpu) {
    static const float priority = 1;
    gpu->queue_info = (VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                .queueFamilyIndex = gpu->family,
                                                .queueCount = 1,
                                                .pQueuePriorities = &priority};

    tachy_vulkan_wants *wants = &gpu->device_wants;
    wants->struct_size = sizeof *wants;
    check(tachy_vulkan_get_device_wants(vkGetInstanceProcAddr, gpu->instance, gpu->physical, wants));
    wants->features12.pNext = wants->more_features;
    gpu->device_info = (VkDeviceCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                            .pNext = &wants->features12,
                                            .queueCreateInfoCount = 1,
                                            .pQueueCreateInfos = &gpu->queue_info,
                                            .enabledExtensionCount = wants->extension_count,
                                            .ppEnabledExtensionNames = wants->extensions,
                                            .pEnabledFeatures = &wants->features};
    check_vk(vkCreateDevice(gpu->physical, &gpu->device_info, NULL, &gpu->device));
}

void open_gpu(gpu_context *gpu) {
    memset(gpu, 0, sizeof *gpu);
    create_instance(gpu);
    choose_device(gpu);
    create_device(gpu);
    vkGetDeviceQueue(gpu->device, gpu->family, 0, &gpu->queue);
    pthread_mutex_init(&gpu->queue_mutex, NULL);
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, gpu->family};
    check_vk(vkCreateCommandPool(gpu->device, &pool, NULL, &gpu->pool));
}

void close_gpu(gpu_context *gpu) {
    vkDestroyCommandPool(gpu->device, gpu->pool, NULL);
    pthread_mutex_destroy(&gpu->queue_mutex);
    vkDestroyDevice(gpu->device, NULL);
    if (gpu->messenger) {
        PFN_vkVoidFunction destroy = vkGetInstanceProcAddr(gpu->instance, "vkDestroyDebugUtilsMessengerEXT");
        ((PFN_vkDestroyDebugUtilsMessengerEXT)destroy)(gpu->instance, gpu->messenger, NULL);
    }
    vkDestroyInstance(gpu->instance, NULL);
}

static void lock_queue(void *mutex) { pthread_mutex_lock(mutex); }
static void unlock_queue(void *mutex) { pthread_mutex_unlock(mutex); }

tachy_vulkan_device describe_gpu(gpu_context *gpu) {
    return (tachy_vulkan_device){.struct_size = sizeof(tachy_vulkan_device),
                                 .get_instance_proc_addr = vkGetInstanceProcAddr,
                                 .instance = gpu->instance,
                                 .instance_info = &gpu->instance_info,
                                 .physical_device = gpu->physical,
                                 .device = gpu->device,
                                 .device_info = &gpu->device_info,
                                 .queue_family = gpu->family,
                                 .queue = gpu->queue,
                                 .lock_queue = lock_queue,
                                 .unlock_queue = unlock_queue,
                                 .user = &gpu->queue_mutex};
}

static VkDeviceMemory allocate(gpu_context *gpu, VkMemoryRequirements needs, VkMemoryPropertyFlags properties) {
    VkPhysicalDeviceMemoryProperties offered;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &offered);
    for (uint32_t type = 0; type < offered.memoryTypeCount; type++) {
        if (!(needs.memoryTypeBits >> type & 1) || (offered.memoryTypes[type].propertyFlags & properties) != properties)
            continue;
        VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, NULL,
                                           VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT, 0};
        VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type};
        VkDeviceMemory memory;
        check_vk(vkAllocateMemory(gpu->device, &info, NULL, &memory));
        return memory;
    }
    die("no type of memory fits");
    return VK_NULL_HANDLE;
}

gpu_image create_image(gpu_context *gpu, VkFormat format, VkExtent2D extent, VkImageUsageFlags usage) {
    gpu_image image = {.format = format, .area.extent = extent};
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = format,
                              .extent = {extent.width, extent.height, 1},
                              .mipLevels = 1,
                              .arrayLayers = 1,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = usage};
    VkMemoryRequirements needs;
    check_vk(vkCreateImage(gpu->device, &info, NULL, &image.raw));
    vkGetImageMemoryRequirements(gpu->device, image.raw, &needs);
    image.memory = allocate(gpu, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    check_vk(vkBindImageMemory(gpu->device, image.raw, image.memory, 0));
    return image;
}

void destroy_image(gpu_context *gpu, gpu_image image) {
    vkDestroyImage(gpu->device, image.raw, NULL);
    vkFreeMemory(gpu->device, image.memory, NULL);
}

gpu_buffer create_buffer(gpu_context *gpu, VkDeviceSize bytes, VkBufferUsageFlags usage) {
    gpu_buffer buffer;
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes, .usage = usage};
    VkMemoryRequirements needs;
    check_vk(vkCreateBuffer(gpu->device, &info, NULL, &buffer.raw));
    vkGetBufferMemoryRequirements(gpu->device, buffer.raw, &needs);
    buffer.memory = allocate(gpu, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    check_vk(vkBindBufferMemory(gpu->device, buffer.raw, buffer.memory, 0));
    check_vk(vkMapMemory(gpu->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.mapped));
    return buffer;
}

void destroy_buffer(gpu_context *gpu, gpu_buffer buffer) {
    vkDestroyBuffer(gpu->device, buffer.raw, NULL);
    vkFreeMemory(gpu->device, buffer.memory, NULL);
}

VkCommandBuffer allocate_commands(gpu_context *gpu) {
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, gpu->pool,
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands;
    check_vk(vkAllocateCommandBuffers(gpu->device, &info, &commands));
    return commands;
}

void begin_commands(VkCommandBuffer commands) {
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check_vk(vkBeginCommandBuffer(commands, &info));
}

void image_barrier(VkCommandBuffer commands, VkImage image, image_use before, image_use after) {
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = before.access,
                                    .dstAccessMask = after.access,
                                    .oldLayout = before.layout,
                                    .newLayout = after.layout,
                                    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .image = image,
                                    .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, before.stage, after.stage, 0, 0, NULL, 0, NULL, 1, &barrier);
}

void submit_commands(gpu_context *gpu, VkCommandBuffer commands, VkFence fence) {
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    check_vk(vkEndCommandBuffer(commands));
    lock_queue(&gpu->queue_mutex);
    check_vk(vkQueueSubmit(gpu->queue, 1, &info, fence));
    unlock_queue(&gpu->queue_mutex);
}

void run_commands(gpu_context *gpu, VkCommandBuffer commands) {
    VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence;
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0,
                         NULL, 0, NULL);
    check_vk(vkCreateFence(gpu->device, &info, NULL, &fence));
    submit_commands(gpu, commands, fence);
    check_vk(vkWaitForFences(gpu->device, 1, &fence, VK_TRUE, UINT64_MAX));
    vkDestroyFence(gpu->device, fence, NULL);
}

void read_image(gpu_context *gpu, gpu_image image, void *texels, size_t bytes) {
    gpu_buffer buffer = create_buffer(gpu, bytes, VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = {image.area.extent.width, image.area.extent.height, 1}};
    VkCommandBuffer commands = allocate_commands(gpu);
    begin_commands(commands);
    vkCmdCopyImageToBuffer(commands, image.raw, COPY_SOURCE.layout, buffer.raw, 1, &region);
    run_commands(gpu, commands);
    memcpy(texels, buffer.mapped, bytes);
    vkFreeCommandBuffers(gpu->device, gpu->pool, 1, &commands);
    destroy_buffer(gpu, buffer);
}
