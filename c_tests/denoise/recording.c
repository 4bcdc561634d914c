/* The denoiser in an engine's command buffer, with its exposure and its tiles. */
#include <math.h>

#include "archive.h"
#include "fixture.h"

enum { WIDTH = 421, HEIGHT = 3, VALUES = WIDTH * HEIGHT * 4 };

static void a_tiled_denoiser_is_recorded_into_an_image(void) {
    static float color[VALUES], found[VALUES];
    for (size_t i = 0; i < VALUES; i++) color[i] = 0.1f * (float)(1 + i % 53);
    open_engine();
    tachy_image_format rgba = {.datatype = tachy_datatype_f32_r, .channels = 4};
    tachy_denoise_options options = {.struct_size = sizeof options, .weights = archive, .weights_bytes = archive_bytes,
                                     .width = WIDTH, .height = HEIGHT, .color = rgba, .albedo = rgba, .normal = rgba,
                                     .precision = "f32"};
    tachy_denoiser whole, tiled;
    tachy_denoiser_info info = {.struct_size = sizeof info};
    OK(tachy_create_denoiser(adopted, &options, &whole));
    OK(tachy_get_denoiser_info(whole, &info));
    options.max_memory_bytes = info.working_bytes - 1;
    OK(tachy_create_denoiser(adopted, &options, &tiled));
    OK(tachy_get_denoiser_info(tiled, &info));
    CHECK(info.tile_columns == 2);
    tachy_program program;
    OK(tachy_denoiser_program(tiled, &program));
    OK(tachy_destroy_denoiser(whole));
    OK(tachy_destroy_denoiser(tiled));

    tachy_tensor shape = {.datatype = tachy_datatype_f32_r, .rank = 3, .dims = {HEIGHT, WIDTH, 4}};
    tachy_vulkan_prepared prepared = prepare(program, (tachy_tensor[]){shape, shape, shape}, 3, NULL);
    VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    gpu_image image = create_image(&gpu, VK_FORMAT_R32G32B32A32_SFLOAT, (VkExtent2D){WIDTH, HEIGHT}, usage);
    tachy_vulkan_tensor input = {.data = on_device(color, sizeof color)}, inputs[] = {input, input, input};
    tachy_vulkan_tensor output = {.image = image.raw, .format = image.format, .layout = COPY_TARGET.layout,
                                  .area = image.area};
    tachy_vulkan_job job = {.struct_size = sizeof job, .inputs = inputs, .input_count = 3, .outputs = &output,
                            .output_count = 1};
    image_barrier(commands, image.raw, DISCARDED, COPY_TARGET);
    OK(tachy_vulkan_record(prepared, commands, &job));
    image_barrier(commands, image.raw, COPY_TARGET, COPY_SOURCE);
    run_frame();
    read_image(&gpu, image, found, sizeof found);
    for (size_t i = 0; i < VALUES; i++) CHECK(fabsf(found[i] - color[i]) <= 1e-3f * color[i]);
    destroy_image(&gpu, image);
    close_engine();
}

int main(int argc, char **argv) {
    const test tests[] = {TEST(a_tiled_denoiser_is_recorded_into_an_image)};
    make_archive();
    return run_tests(argc, argv, tests, COUNT(tests));
}
