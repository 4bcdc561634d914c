/* Images as inputs and outputs. */
#include <string.h>

#include "fixture.h"

enum { WIDTH = 7, HEIGHT = 5, MOST_BYTES = WIDTH * HEIGHT * 16 };

static const image_use IN_GENERAL = {VK_IMAGE_LAYOUT_GENERAL, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                     VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT};

/* It is a COPY_TARGET, and holds zeros. */
static gpu_image new_image(VkFormat format) {
    VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    gpu_image image = create_image(&gpu, format, (VkExtent2D){WIDTH, HEIGHT}, usage);
    VkImageSubresourceRange all = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    image_barrier(commands, image.raw, DISCARDED, COPY_TARGET);
    vkCmdClearColorImage(commands, image.raw, COPY_TARGET.layout, &(VkClearColorValue){{0}}, 1, &all);
    image_barrier(commands, image.raw, COPY_TARGET, COPY_TARGET);
    return image;
}

static tachy_vulkan_tensor tensor_in(gpu_image image, image_use use) {
    return (tachy_vulkan_tensor){.image = image.raw, .format = image.format, .layout = use.layout, .area = image.area};
}

static tachy_vulkan_prepared prepare_copy(tachy_datatype datatype, int height, int width, int channels) {
    tachy_tensor shape = {.datatype = datatype, .rank = 4, .dims = {1, height, width, channels}};
    return prepare(load_model(adopted, one_node_model("Identity", 1)), &shape, 1, NULL);
}

static tachy_status record(tachy_vulkan_prepared prepared, tachy_vulkan_tensor input, tachy_vulkan_tensor output) {
    tachy_vulkan_job job = {sizeof job, 0, 0, 0, &input, 1, &output, 1};
    return tachy_vulkan_record(prepared, commands, &job);
}

static void texels_pass_unchanged_in_every_kind_of_format(void) {
    static const struct {
        VkFormat format;
        tachy_datatype datatype;
        int channels, texel_bytes;
    } kinds[] = {
        {VK_FORMAT_R8_UNORM, tachy_datatype_u8_r, 1, 1},
        {VK_FORMAT_R8G8B8A8_SRGB, tachy_datatype_u8_r, 4, 4},
        {VK_FORMAT_R16G16_UINT, tachy_datatype_u16_r, 2, 4},
        {VK_FORMAT_R16G16B16A16_SFLOAT, tachy_datatype_f16_r, 4, 8},
        {VK_FORMAT_R32G32B32A32_SFLOAT, tachy_datatype_f32_r, 4, 16},
    };
    unsigned char texels[MOST_BYTES], found[MOST_BYTES] = {0};
    for (int i = 0; i < MOST_BYTES; i++) texels[i] = (unsigned char)(16 + i % 47);
    open_engine();
    for (size_t i = 0; i < COUNT(kinds); i++) {
        size_t bytes = WIDTH * HEIGHT * kinds[i].texel_bytes;
        tachy_vulkan_prepared copy = prepare_copy(kinds[i].datatype, HEIGHT, WIDTH, kinds[i].channels);
        tachy_vulkan_tensor from = {.data = on_device(texels, bytes)}, to = {.data = on_device(texels + 1, bytes)};
        gpu_image image = new_image(kinds[i].format);
        OK(record(copy, from, tensor_in(image, COPY_TARGET)));
        image_barrier(commands, image.raw, COPY_TARGET, COPY_SOURCE);
        OK(record(copy, tensor_in(image, COPY_SOURCE), to));
        run_frame();
        read_image(&gpu, image, found, bytes);
        CHECK(memcmp(found, texels, bytes) == 0 && holds(to.data, texels, bytes));
        destroy_image(&gpu, image);
    }
    close_engine();
}

static void an_area_is_copied_within_one_image(void) {
    open_engine();
    unsigned char values[2][3] = {{1, 2, 3}, {4, 5, 6}}, found[HEIGHT][WIDTH];
    unsigned char expected[HEIGHT][WIDTH] = {{0}, {0, 1, 2, 3}, {0, 4, 5, 6}, {[4] = 1, 2, 3}, {[4] = 4, 5, 6}};
    tachy_vulkan_prepared copy = prepare_copy(tachy_datatype_u8_r, 2, 3, 1);
    gpu_image image = new_image(VK_FORMAT_R8_UNORM);
    tachy_vulkan_tensor first = tensor_in(image, IN_GENERAL), second = first;
    first.area = (VkRect2D){{1, 1}, {3, 2}};
    second.area = (VkRect2D){{4, 3}, {3, 2}};
    image_barrier(commands, image.raw, COPY_TARGET, IN_GENERAL);
    OK(record(copy, (tachy_vulkan_tensor){.data = on_device(values, sizeof values)}, first));
    OK(record(copy, first, second));
    image_barrier(commands, image.raw, IN_GENERAL, COPY_SOURCE);
    run_frame();
    read_image(&gpu, image, found, sizeof found);
    CHECK(memcmp(found, expected, sizeof found) == 0);
    destroy_image(&gpu, image);
    close_engine();
}

/* An engine's allocator, which hands out one buffer piece by piece. */
static gpu_buffer heap;
static size_t heap_top, live_blocks;

static void *allocate_block(void *owner, size_t bytes, size_t alignment) {
    void *block;
    heap_top = (heap_top / alignment + 1) * alignment;
    OK(tachy_vulkan_register_buffer(owner, heap.raw, EVERY_USAGE, heap_top, bytes, &block));
    heap_top += bytes;
    live_blocks++;
    return block;
}

static void release_block(void *owner, void *block, size_t bytes) {
    (void)bytes;
    OK(tachy_free(owner, block));
    live_blocks--;
}

static void slots_take_the_engines_memory_within_its_cap(void) {
    open_engine();
    unsigned char texels[HEIGHT * WIDTH * 4], found[sizeof texels];
    for (size_t i = 0; i < sizeof texels; i++) texels[i] = (unsigned char)i;
    heap = create_buffer(&gpu, 1 << 16, EVERY_USAGE);
    tachy_resources resources = {.struct_size = sizeof resources,
                                 .device_allocator = {allocate_block, release_block, adopted},
                                 .memory_cap_bytes = 4096};
    tachy_handle_options options = {.struct_size = sizeof options, .resources = &resources};
    tachy_vulkan_device described = describe_gpu(&gpu);
    tachy_handle capped;
    OK(tachy_vulkan_create_handle(&described, &options, &capped));

    tachy_program program = load_model(capped, one_node_model("Identity", 1));
    tachy_tensor shape = {.datatype = tachy_datatype_u8_r, .rank = 3, .dims = {HEIGHT, WIDTH, 4}};
    tachy_vulkan_prepare_options many = {.struct_size = sizeof many, .slots = 64};
    tachy_vulkan_prepared copy;
    REFUSED(tachy_vulkan_prepare(capped, program, &shape, 1, &many, &copy), memory_error, "a slot's memory");
    CHECK(live_blocks == 0);
    OK(tachy_vulkan_prepare(capped, program, &shape, 1, NULL, &copy));
    OK(tachy_destroy_program(program));
    OK(tachy_destroy_handle(capped));

    gpu_image image = new_image(VK_FORMAT_R8G8B8A8_UNORM);
    OK(record(copy, (tachy_vulkan_tensor){.data = on_device(texels, sizeof texels)}, tensor_in(image, COPY_TARGET)));
    image_barrier(commands, image.raw, COPY_TARGET, COPY_SOURCE);
    run_frame();
    read_image(&gpu, image, found, sizeof found);
    CHECK(memcmp(found, texels, sizeof found) == 0 && live_blocks > 0);
    OK(tachy_vulkan_destroy_prepared(copy));
    CHECK(live_blocks == 0);
    destroy_image(&gpu, image);
    destroy_buffer(&gpu, heap);
    close_engine();
}

#define REFUSED_WITH(change, status, cause)                                                                            \
    do {                                                                                                               \
        tachy_vulkan_tensor it = input;                                                                                \
        change;                                                                                                        \
        REFUSED(record(prepared, it, output), status, cause);                                                          \
    } while (0)

static void an_image_that_does_not_fit_is_refused(void) {
    open_engine();
    static const char zeros[MOST_BYTES];
    tachy_vulkan_prepared prepared = prepare_copy(tachy_datatype_u8_r, HEIGHT, WIDTH, 4);
    gpu_image image = new_image(VK_FORMAT_R8G8B8A8_UNORM);
    tachy_vulkan_tensor input = tensor_in(image, COPY_SOURCE), output = {.data = on_device(zeros, sizeof zeros)};
    REFUSED_WITH(it.area.extent = ((VkExtent2D){HEIGHT, WIDTH}), invalid_size, "u8[1, 5, 7, 4], but an area of 5x7");
    REFUSED_WITH(it.area.extent.width = 0, invalid_size, "0x5");
    REFUSED_WITH(it.area.offset.y = -1, invalid_value, "starts outside");
    REFUSED_WITH(it.format = VK_FORMAT_R16G16B16A16_SFLOAT, invalid_size, "f16[5, 7, 4]");
    REFUSED_WITH(it.format = VK_FORMAT_A2B10G10R10_UNORM_PACK32, not_implemented, "A2B10G10R10_UNORM_PACK32");
    REFUSED_WITH(it.layout = COPY_TARGET.layout, invalid_value, "must be TRANSFER_SRC_OPTIMAL or GENERAL");
    REFUSED_WITH(it.data = output.data, invalid_value, "inputs[0]: it has both");
    REFUSED(record(prepared, output, input), invalid_value, "output \"y\": the image's layout");

    tachy_tensor shape = {.datatype = tachy_datatype_u8_r, .rank = 3, .dims = {HEIGHT, WIDTH, 4}};
    tachy_vulkan_prepare_options options = {.struct_size = sizeof options, .pointers_only = 1};
    prepared = prepare(load_model(adopted, one_node_model("Identity", 1)), &shape, 1, &options);
    REFUSED(record(prepared, input, output), invalid_value, "pointers_only");
    shape.row_stride_bytes = 4 * WIDTH + 4;
    prepared = prepare(load_model(adopted, one_node_model("Identity", 1)), &shape, 1, NULL);
    REFUSED(record(prepared, input, output), invalid_value, "row stride");

    tachy_pixel_options bgra = {
        .struct_size = sizeof bgra, .format = tachy_pixel_format_bgra8, .layout = tachy_pixel_layout_nchw};
    tachy_program model = load_model(adopted, one_node_model("Relu", 1)), staged;
    OK(tachy_add_pixel_input(model, NULL, &bgra, &staged));
    OK(tachy_destroy_program(model));
    shape.row_stride_bytes = 0;
    prepared = prepare(staged, &shape, 1, NULL);
    REFUSED(record(prepared, input, output), invalid_value, "stage is for Bgra8, but the image has format R8G8B8A8");
    run_frame();
    destroy_image(&gpu, image);
    close_engine();
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(texels_pass_unchanged_in_every_kind_of_format),
        TEST(an_area_is_copied_within_one_image),
        TEST(slots_take_the_engines_memory_within_its_cap),
        TEST(an_image_that_does_not_fit_is_refused),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
