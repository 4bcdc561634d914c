/* An engine in small: engine MODEL.onnx, for a model from picture to picture, such as the demo's denoiser.
 *
 * Each frame draws into an image and runs the network from that image into another, all in one command buffer of the
 * engine's, with two frames in flight. At the end it saves the last two frames in the current folder, as drawn-N.ppm
 * and shown-N.ppm, and Tachy's pipeline cache as pipelines.bin. docs/engine.md explains it.
 */
#include <stdio.h>
#include <stdlib.h>

#include "scene.h"

enum { WIDTH = 96, HEIGHT = 64, FRAMES_IN_FLIGHT = 2, FRAMES = 6 };

typedef struct {
    gpu_scene scene;
    /* It stands for a swapchain's image. */
    gpu_image shown;
    VkCommandBuffer commands;
    VkFence fence;
} frame_resources;

static void load_cache(tachy_handle handle, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) return;
    long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *data = size < 0 ? NULL : malloc(size + 1);
    if (!data) die("cannot read the pipeline cache");
    rewind(file);
    size_t bytes = fread(data, 1, size, file);
    if (tachy_vulkan_load_pipeline_cache(handle, data, bytes) != tachy_status_success)
        fprintf(stderr, "engine: compiling anew: %s\n", tachy_last_error());
    free(data);
    fclose(file);
}

static void save_cache(tachy_handle handle, const char *path) {
    size_t bytes;
    check(tachy_vulkan_save_pipeline_cache(handle, NULL, &bytes));
    void *data = malloc(bytes);
    if (!data) die("out of memory");
    check(tachy_vulkan_save_pipeline_cache(handle, data, &bytes));
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, 1, bytes, file) != bytes || fclose(file) != 0) die("cannot write the pipeline cache");
    free(data);
}

/* All the slow work. An engine would do it on a loading thread. */
static tachy_vulkan_prepared load_network(tachy_handle handle, const char *path) {
    tachy_pixel_options from_scene = {.struct_size = sizeof from_scene, .format = tachy_pixel_format_rgba8};
    tachy_pixel_options to_screen = {.struct_size = sizeof to_screen, .format = tachy_pixel_format_bgra8};
    tachy_program model, with_input, with_both;
    check(tachy_load_program(handle, path, &model));
    check(tachy_add_pixel_input(model, NULL, &from_scene, &with_input));
    check(tachy_add_pixel_output(with_input, NULL, &to_screen, &with_both));

    tachy_tensor shape = {.datatype = tachy_datatype_u8_r, .rank = 3, .dims = {HEIGHT, WIDTH, 4}};
    tachy_vulkan_prepare_options options = {.struct_size = sizeof options, .slots = FRAMES_IN_FLIGHT};
    tachy_vulkan_prepared network;
    check(tachy_vulkan_prepare(handle, with_both, &shape, 1, &options, &network));

    check(tachy_destroy_program(with_both));
    check(tachy_destroy_program(with_input));
    check(tachy_destroy_program(model));
    return network;
}

static frame_resources create_frame(gpu_context *gpu) {
    VkExtent2D extent = {WIDTH, HEIGHT};
    VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    frame_resources frame = {.scene = create_scene(gpu, VK_FORMAT_R8G8B8A8_UNORM, extent),
                             .shown = create_image(gpu, VK_FORMAT_B8G8R8A8_UNORM, extent, usage),
                             .commands = allocate_commands(gpu)};
    VkFenceCreateInfo fence = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, NULL, VK_FENCE_CREATE_SIGNALED_BIT};
    check_vk(vkCreateFence(gpu->device, &fence, NULL, &frame.fence));
    return frame;
}

static void render(gpu_context *gpu, frame_resources *frames, tachy_vulkan_prepared network, uint32_t frame_number) {
    size_t slot = frame_number % FRAMES_IN_FLIGHT;
    frame_resources *frame = &frames[slot];
    check_vk(vkWaitForFences(gpu->device, 1, &frame->fence, VK_TRUE, UINT64_MAX));
    check_vk(vkResetFences(gpu->device, 1, &frame->fence));

    gpu_image drawn = frame->scene.image, shown = frame->shown;
    begin_commands(frame->commands);
    draw_scene(frame->commands, &frame->scene, frame_number);
    image_barrier(frame->commands, drawn.raw, DRAWN, COPY_SOURCE);
    image_barrier(frame->commands, shown.raw, DISCARDED, COPY_TARGET);

    tachy_vulkan_tensor input = {
        .image = drawn.raw, .format = drawn.format, .layout = COPY_SOURCE.layout, .area = drawn.area};
    tachy_vulkan_tensor output = {
        .image = shown.raw, .format = shown.format, .layout = COPY_TARGET.layout, .area = shown.area};
    tachy_vulkan_job job = {.struct_size = sizeof job, .slot = slot,
                            .inputs = &input, .input_count = 1, .outputs = &output, .output_count = 1};
    check(tachy_vulkan_record(network, frame->commands, &job));

    image_barrier(frame->commands, shown.raw, COPY_TARGET, COPY_SOURCE);
    submit_commands(gpu, frame->commands, frame->fence);
}

static void save_screenshot(gpu_context *gpu, gpu_image image, const char *name, int number) {
    static unsigned char texels[WIDTH * HEIGHT][4];
    int red = image.format == VK_FORMAT_B8G8R8A8_UNORM ? 2 : 0;
    char path[32];
    read_image(gpu, image, texels, sizeof texels);
    snprintf(path, sizeof path, "%s-%d.ppm", name, number);
    FILE *file = fopen(path, "wb");
    if (!file) die("cannot write a screenshot");
    fprintf(file, "P6\n%d %d\n255\n", WIDTH, HEIGHT);
    for (int i = 0; i < WIDTH * HEIGHT; i++) fprintf(file, "%c%c%c", texels[i][red], texels[i][1], texels[i][2 - red]);
    if (fclose(file) != 0) die("cannot write a screenshot");
}

int main(int argc, char **argv) {
    if (argc != 2) die("usage: engine MODEL.onnx");
    gpu_context gpu;
    open_gpu(&gpu);

    tachy_vulkan_device device = describe_gpu(&gpu);
    tachy_handle handle;
    check(tachy_vulkan_create_handle(&device, NULL, &handle));

    load_cache(handle, "pipelines.bin");
    tachy_vulkan_prepared network = load_network(handle, argv[1]);
    save_cache(handle, "pipelines.bin");

    frame_resources frames[FRAMES_IN_FLIGHT];
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++) frames[i] = create_frame(&gpu);
    for (uint32_t frame_number = 0; frame_number < FRAMES; frame_number++) render(&gpu, frames, network, frame_number);

    for (int i = 0; i < FRAMES_IN_FLIGHT; i++) {
        check_vk(vkWaitForFences(gpu.device, 1, &frames[i].fence, VK_TRUE, UINT64_MAX));
        save_screenshot(&gpu, frames[i].scene.image, "drawn", i);
        save_screenshot(&gpu, frames[i].shown, "shown", i);
        vkDestroyFence(gpu.device, frames[i].fence, NULL);
        destroy_image(&gpu, frames[i].shown);
        destroy_scene(&gpu, frames[i].scene);
    }
    check(tachy_vulkan_destroy_prepared(network));
    check(tachy_destroy_handle(handle));
    close_gpu(&gpu);
    return 0;
}
