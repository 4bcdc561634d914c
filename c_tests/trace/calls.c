/* The calls with which an engine traces its own tensors. */
#include "records.h"

static const float VALUES[] = {0, 1, 2, 3, 4, 5, 6, 7};

static tachy_tensor matrix(const char *name, const float *data, int64_t rows, int64_t columns, size_t bytes) {
    return (tachy_tensor){name, tachy_datatype_f32_r, 2, {rows, columns}, (void *)data, bytes, 0};
}

static void without_a_trace_calls_succeed(void) {
    OK(tachy_trace_vector(handle, NULL, NULL, 5));
    OK(tachy_trace_buffer(handle, "b", VALUES, 4));
    OK(tachy_trace_tensor(handle, NULL, NULL));
    OK(tachy_trace_delay_tensor(handle, NULL, NULL));
    OK(tachy_trace_write_delayed(handle));
    OK(tachy_trace_close(handle));
    REFUSED(tachy_trace_vector(NULL, "v", VALUES, 1), invalid_handle, "null");
}

static void host_and_device_memory_are_recorded(void) {
    float *on_device = upload(handle, VALUES, sizeof VALUES);
    const float *places[] = {VALUES, on_device};
    for (size_t place = 0; place < COUNT(places); place++) {
        const float *data = places[place];
        OK(tachy_trace_create(handle, "own.trace"));
        OK(tachy_trace_vector(handle, "100%s%n", data + 1, 3));
        OK(tachy_trace_buffer(handle, "bytes", (const char *)data + 6, 5));
        tachy_tensor padded = matrix("padded", data, 2, 2, sizeof VALUES);
        padded.row_stride_bytes = 20;
        OK(tachy_trace_tensor(handle, &padded, NULL));
        tachy_tensor flipped = matrix("flipped", data + 4, 2, 2, 8);
        OK(tachy_trace_tensor(handle, &flipped, (int64_t[]){-4, 1}));
        tachy_tensor pairs = {"complex", tachy_datatype_f32_c, 1, {2}, (void *)data, sizeof VALUES, 0};
        OK(tachy_trace_tensor(handle, &pairs, (int64_t[]){3}));
        OK(tachy_trace_vector(handle, "empty", NULL, 0));
        OK(tachy_trace_close(handle));

        record found[6];
        CHECK(read_records("own.trace", found, 6) == 6);
        CHECK(is_record(&found[0], "100%s%n", VALUES + 1, 12));
        CHECK(is_record(&found[1], "bytes", (const char *)VALUES + 6, 5));
        CHECK(is_record(&found[2], "padded", (float[]){0, 1, 5, 6}, 16));
        CHECK(is_record(&found[3], "flipped", (float[]){4, 5, 0, 1}, 16));
        CHECK(is_record(&found[4], "complex", (float[]){0, 1, 6, 7}, 16));
        CHECK(is_record(&found[5], "empty", "", 0));
    }
    OK(tachy_free(handle, on_device));
}

static void names_take_indices(void) {
    CHECK(!strcmp(tachy_trace_name(tachy_trace_name("layer.{}.head.{}", 3), -1), "layer.3.head.-1"));
    CHECK(!strcmp(tachy_trace_name("%d%n", 7), "%d%n[7]"));
    CHECK(!tachy_trace_name(NULL, 7));
}

static void delayed_tensors_are_read_when_they_are_written(void) {
    float *on_device = upload(handle, VALUES, sizeof VALUES), on_host[2] = {0, 0}, twice = 2;
    tachy_trace_options options = {.struct_size = sizeof options, .filter = "late*"};
    OK(tachy_trace_create_with_options(handle, "delayed.trace", &options));
    tachy_tensor tensor = matrix(tachy_trace_name("late", 0), on_device + 1, 1, 2, 8);
    OK(tachy_trace_delay_tensor(handle, &tensor, NULL));
    OK(tachy_sscal(handle, 8, &twice, on_device, 1));
    tensor = matrix(tachy_trace_name("late", 1), on_host, 1, 2, 8);
    OK(tachy_trace_write_delayed(handle));
    OK(tachy_trace_delay_tensor(handle, &tensor, NULL));
    on_host[1] = 9;
    OK(tachy_trace_close(handle));
    OK(tachy_free(handle, on_device));

    record found[2];
    CHECK(read_records("delayed.trace", found, 2) == 2);
    CHECK(is_record(&found[0], "late[0]", (float[]){2, 4}, 8));
    CHECK(is_record(&found[1], "late[1]", on_host, 8));
}

static void options_filter_and_limit(void) {
    tachy_trace_options options = {sizeof options, .filter = "keep*,!*not", .max_bytes = 4096};
    OK(tachy_trace_create_with_options(handle, "some.trace", &options));
    const char *names[] = {"drop", "keep", "keep.not"};
    for (int index = 0; index < 300; index++) OK(tachy_trace_vector(handle, names[index % 3], VALUES, 8));
    OK(tachy_trace_close(handle));
    record found[100];
    size_t count = read_records("some.trace", found, 100);
    CHECK(count > 20 && count < 50);
    while (count--) CHECK(is_record(&found[count], "keep", VALUES, sizeof VALUES));

    options = (tachy_trace_options){sizeof options, .statistics_only = 1};
    OK(tachy_trace_create_with_options(handle, "some.trace", &options));
    OK(tachy_trace_vector(handle, "v", VALUES, 8));
    CHECK(read_records("some.trace", found, 100) == 1 && found[0].bytes == 0);
}

static void bad_arguments_leave_the_trace_open(void) {
    OK(tachy_trace_create(handle, "kept.trace"));
    write_file("model.onnx", "precious", 8);
    REFUSED(tachy_trace_create(handle, "model.onnx"), io_error, "not a trace");
    REFUSED(tachy_trace_create(handle, "absent/x.trace"), io_error, "absent/x.trace");
#ifdef __linux__
    REFUSED(tachy_trace_create(handle, "/dev/full"), io_error, "No space");
#endif
    REFUSED(tachy_trace_create(handle, NULL), invalid_pointer, "path");
    REFUSED(tachy_trace_vector(handle, NULL, VALUES, 1), invalid_pointer, "name");
    REFUSED(tachy_trace_vector(handle, "v", NULL, 1), invalid_pointer, "\"v\"");
    REFUSED(tachy_trace_vector(handle, "v", VALUES, SIZE_MAX), invalid_size, "limit");
    REFUSED(tachy_trace_tensor(handle, NULL, NULL), invalid_pointer, "tensor");
    tachy_tensor tensor = matrix("m", VALUES, 2, 4, sizeof VALUES);
    REFUSED(tachy_trace_tensor(handle, &tensor, ((int64_t[]){5, 1})), invalid_size, "outside");
    REFUSED(tachy_trace_tensor(handle, &tensor, ((int64_t[]){INT64_MIN, INT64_MAX})), invalid_size, "outside");
    tensor.row_stride_bytes = 12;
    REFUSED(tachy_trace_tensor(handle, &tensor, NULL), invalid_size, "row stride");
    tensor.row_stride_bytes = 0;
    float *on_device = upload(handle, VALUES, sizeof VALUES);
    REFUSED(tachy_trace_vector(handle, "v", on_device, 9), invalid_size, "allocation");
    OK(tachy_free(handle, on_device));
    OK(tachy_trace_tensor(handle, &tensor, NULL));
    OK(tachy_trace_close(handle));
    CHECK(read_records("kept.trace", NULL, 0) == 1);
}

int main(int argc, char **argv) {
    const test tests[] = {
        TEST(without_a_trace_calls_succeed),
        TEST(host_and_device_memory_are_recorded),
        TEST(names_take_indices),
        TEST(delayed_tensors_are_read_when_they_are_written),
        TEST(options_filter_and_limit),
        TEST(bad_arguments_leave_the_trace_open),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
