/* Ranges of the engine's buffers as Tachy's own memory, and giving them back. */
#include <string.h>

#include "fixture.h"

enum { POOL_BYTES = 1 << 16 };

typedef struct {
    gpu_buffer buffer;
    size_t used, blocks;
} pool;

static void *take_range(void *user, size_t bytes, size_t alignment) {
    pool *from = user;
    void *pointer;
    CHECK(bytes % alignment == 0 && from->used + bytes <= POOL_BYTES);
    OK(tachy_vulkan_register_buffer(adopted, from->buffer.raw, EVERY_USAGE, from->used, bytes, &pointer));
    from->used += bytes;
    from->blocks++;
    return pointer;
}

static void give_range(void *user, void *pointer, size_t bytes) {
    (void)bytes;
    OK(tachy_free(NULL, pointer));
    ((pool *)user)->blocks--;
}

static void weights_and_slots_come_from_the_engines_buffer(void) {
    open_engine();
    pool ranges = {create_buffer(&gpu, POOL_BYTES, EVERY_USAGE), 0, 0};
    memset(ranges.buffer.mapped, 0xff, POOL_BYTES);
    tachy_resources resources = {.struct_size = sizeof resources};
    resources.device_allocator = (tachy_allocator){take_range, give_range, &ranges};
    tachy_handle_options options = {.struct_size = sizeof options, .resources = &resources};
    tachy_vulkan_device described = describe_gpu(&gpu);
    tachy_handle owner;
    OK(tachy_vulkan_create_handle(&described, &options, &owner));

    dense_job dense;
    make_dense_job(&dense, 1, 4);
    tachy_program program = load_model(owner, dense_model(NULL));
    tachy_vulkan_prepared prepared;
    OK(tachy_vulkan_prepare(owner, program, dense.values.inputs, 2, NULL, &prepared));
    /* The weights, and for each of two slots its working memory and four tensors. */
    CHECK(ranges.blocks == 11);

    VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    gpu_image image = create_image(&gpu, VK_FORMAT_R32_SFLOAT, (VkExtent2D){2, DENSE_BATCH}, usage);
    dense.outputs[1] = (tachy_vulkan_tensor){
        .image = image.raw, .format = image.format, .layout = COPY_TARGET.layout, .area = image.area};
    image_barrier(commands, image.raw, DISCARDED, COPY_TARGET);
    OK(tachy_vulkan_record(prepared, commands, &dense.job));
    image_barrier(commands, image.raw, COPY_TARGET, COPY_SOURCE);
    run_frame();
    float positive[DENSE_BATCH * 2];
    read_image(&gpu, image, positive, sizeof positive);
    CHECK(memcmp(positive, dense.values.positive, sizeof positive) == 0);
    CHECK(holds(dense.outputs[0].data, dense.values.sum, sizeof positive));

    OK(tachy_vulkan_destroy_prepared(prepared));
    OK(tachy_destroy_program(program));
    OK(tachy_destroy_handle(owner));
    CHECK(ranges.blocks == 0);
    destroy_image(&gpu, image);
    destroy_buffer(&gpu, ranges.buffer);
    close_engine();
}

static void unregistering_waits_for_blas_even_if_a_capture_holds_the_range(void) {
    open_engine();
    gpu_buffer buffer = create_buffer(&gpu, 16, EVERY_USAGE);
    float *mapped = buffer.mapped, two = 2;
    void *x;
    tachy_vulkan_prepared calls;
    *mapped = 3;
    OK(tachy_vulkan_register_buffer(adopted, buffer.raw, EVERY_USAGE, 0, 16, &x));
    OK(tachy_vulkan_begin_capture(adopted));
    OK(tachy_sscal(adopted, 1, &two, x, 1));
    OK(tachy_vulkan_end_capture(adopted, NULL, &calls));
    OK(tachy_sscal(adopted, 1, &two, x, 1));
    OK(tachy_free(adopted, x));
    run_frame();
    CHECK(*mapped == 6);
    destroy_buffer(&gpu, buffer);
    OK(tachy_vulkan_destroy_prepared(calls));
    close_engine();
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(weights_and_slots_come_from_the_engines_buffer),
        TEST(unregistering_waits_for_blas_even_if_a_capture_holds_the_range),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
