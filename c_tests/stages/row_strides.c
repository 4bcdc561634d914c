/* Inputs and outputs whose rows are padded. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness.h"
#include "models.h"

enum { WIDTH = 37, HEIGHT = 5, ROW = 3 * WIDTH, ROOM = 1024 };

/* It gives its RGB pixels back. */
static tachy_executor new_echo(void) {
    tachy_program network = load_model(handle, one_node_model("Relu", 1)), half, whole;
    tachy_pixel_options options = {.struct_size = sizeof options, .format = tachy_pixel_format_rgb8};
    tachy_executor_options one_plan = {.struct_size = sizeof one_plan, .max_plans = 1};
    tachy_executor executor;
    options.layout = tachy_pixel_layout_nchw;
    OK(tachy_add_pixel_input(network, NULL, &options, &half));
    OK(tachy_add_pixel_output(half, NULL, &options, &whole));
    OK(tachy_create_executor(handle, whole, &one_plan, &executor));
    OK(tachy_destroy_program(network));
    OK(tachy_destroy_program(half));
    OK(tachy_destroy_program(whole));
    return executor;
}

static void draw(unsigned char *pixels, size_t stride) {
    for (size_t i = 0; i < HEIGHT * ROW; i++) pixels[i / ROW * stride + i % ROW] = (unsigned char)(i * 7);
}

/* Its last row has no padding. */
static tachy_tensor picture(void *pixels, size_t stride) {
    size_t bytes = (HEIGHT - 1) * stride + ROW;
    return (tachy_tensor){NULL, tachy_datatype_u8_r, 3, {HEIGHT, WIDTH, 3}, pixels, bytes, stride};
}

static void strides_change_from_call_to_call_in_any_memory(void) {
    static const size_t strides[][2] = {{ROW + 1, ROW + 2}, {ROW + 1, ROW}, {128, 128}, {ROW, 200}};
    tachy_executor executor = new_echo();
    /* Host memory, then the device's, then the device's from an odd address; each at once, then asynchronously. */
    for (size_t turn = 0; turn < 6 * COUNT(strides); turn++) {
        size_t from = strides[turn % 4][0], to = strides[turn % 4][1], kind = turn / 4 % 3, skip = kind == 2;
        unsigned char source[ROOM], target[ROOM], expected[ROOM];
        memset(source, 1, ROOM), memset(target, 2, ROOM), memset(expected, 2, ROOM);
        draw(source + skip, from), draw(expected + skip, to);
        unsigned char *read = kind ? upload(handle, source, ROOM) : source;
        unsigned char *written = kind ? upload(handle, target, ROOM) : target;
        tachy_tensor input = picture(read + skip, from), output = picture(written + skip, to);
        if (turn < 3 * COUNT(strides)) {
            OK(tachy_predict_into(executor, &input, 1, &output, 1, NULL));
        } else {
            tachy_result result;
            tachy_async_options options = {.struct_size = sizeof options, .outputs = &output, .output_count = 1};
            OK(tachy_predict_async(executor, &input, 1, &options, &result));
            OK(tachy_result_wait(result, -1));
            OK(tachy_result_output(result, 0, &output));
            OK(tachy_destroy_result(result));
        }
        CHECK(holds(written, expected, ROOM));
        CHECK(output.row_stride_bytes == to && output.bytes == picture(NULL, to).bytes);
        if (kind) OK(tachy_free(handle, read)), OK(tachy_free(handle, written));
    }
    OK(tachy_destroy_executor(executor));
}

static void an_output_is_not_touched_between_its_rows(void) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), bytes = HEIGHT * 2 * page;
    unsigned char source[HEIGHT * ROW], *target = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(target != MAP_FAILED);
    for (size_t row = 0; row < HEIGHT; row++) CHECK(!mprotect(target + row * 2 * page, page, PROT_READ | PROT_WRITE));
    draw(source, ROW);
    tachy_executor executor = new_echo();
    tachy_tensor input = picture(source, ROW), output = picture(target + page - ROW, 2 * page);
    OK(tachy_predict_into(executor, &input, 1, &output, 1, NULL));
    for (size_t row = 0; row < HEIGHT; row++) {
        CHECK(!memcmp(target + (2 * row + 1) * page - ROW, source + row * ROW, ROW));
    }

    /* A result is dense, whatever the last call's output was. */
    tachy_result result;
    OK(tachy_predict(executor, &input, 1, &result));
    OK(tachy_result_output(result, 0, &output));
    CHECK(output.row_stride_bytes == 0 && holds(output.data, source, sizeof source));
    OK(tachy_destroy_result(result));
    OK(tachy_destroy_executor(executor));
    munmap(target, bytes);
}

static void bad_strides_and_short_buffers_are_refused(void) {
    static unsigned char source[ROOM], target[ROOM];
    tachy_executor executor = new_echo();
    for (int side = 0; side < 2; side++) {
        tachy_tensor both[] = {picture(source, 128), picture(target, 128)};
        both[side].bytes--;
        REFUSED(tachy_predict_into(executor, both, 1, both + 1, 1, NULL), invalid_size, "but the buffer has 622");
        both[side].row_stride_bytes = ROW - 1;
        REFUSED(tachy_predict_into(executor, both, 1, both + 1, 1, NULL), invalid_size, "must be at least 111");
        both[side].row_stride_bytes = (size_t)-128;
        REFUSED(tachy_predict_into(executor, both, 1, both + 1, 1, NULL), invalid_size, "its row stride");
    }
    OK(tachy_destroy_executor(executor));

    float matrix[2][3] = {{-1, 2, 9}, {3, -4, 9}}, found[2][2], expected[2][2] = {{0, 2}, {3, 0}};
    tachy_tensor input = {"x", tachy_datatype_f32_r, 2, {2, 2}, matrix, sizeof matrix, 10};
    tachy_tensor output = float_output("y", found, sizeof found);
    executor = new_executor(handle, one_node_model("Relu", 1));
    REFUSED(tachy_predict_into(executor, &input, 1, &output, 1, NULL), invalid_size, "a multiple of 4");
    input.row_stride_bytes = sizeof matrix[0];
    OK(tachy_predict_into(executor, &input, 1, &output, 1, NULL));
    CHECK(holds(found, expected, sizeof expected));
    OK(tachy_destroy_executor(executor));
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(strides_change_from_call_to_call_in_any_memory),
                                 TEST(an_output_is_not_touched_between_its_rows),
                                 TEST(bad_strides_and_short_buffers_are_refused)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
