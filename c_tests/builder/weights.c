/* Maps of weights, and who owns their buffers. docs/builder.md quotes the first test. */
#include <stdlib.h>
#include <string.h>

#include "harness.h"

#define check(call) OK(call)

static const char header[] = "{\"__metadata__\":{\"dense.weight.layout\":\"io\"},"
                             "\"dense.weight\":{\"dtype\":\"F32\",\"shape\":[2,1],\"data_offsets\":[0,8]},"
                             "\"count\":{\"dtype\":\"U8\",\"shape\":[],\"data_offsets\":[8,9]}}";
enum { HEADER_BYTES = sizeof header - 1, ARCHIVE_BYTES = 8 + HEADER_BYTES + 9 };

static char *new_archive(void) {
    char *archive = calloc(ARCHIVE_BYTES, 1);
    memcpy(archive, &(uint64_t){HEADER_BYTES}, 8);
    memcpy(archive + 8, header, HEADER_BYTES);
    memcpy(archive + 8 + HEADER_BYTES, (float[]){3, 5}, 8);
    return archive;
}

static int releases;

static void release(void *archive) {
    releases++;
    memset(archive, 0xff, ARCHIVE_BYTES);
    free(archive);
}

static tachy_builder new_builder(void) {
    tachy_builder builder;
    OK(tachy_create_builder(21, &builder));
    OK(tachy_builder_input(builder, "x", tachy_datatype_f32_r, 1, (int64_t[]){2}, NULL));
    return builder;
}

/* Multiplies by the constant "w", and destroys the builder before the prediction. */
static void finish(tachy_builder builder) {
    float x[] = {1, 10}, y;
    tachy_tensor input = {"x", tachy_datatype_f32_r, 1, {2}, x, sizeof x, 0}, output = {.data = &y, .bytes = sizeof y};
    tachy_program program;
    tachy_executor executor;
    OK(tachy_builder_node(builder, "MatMul", (const char *[]){"x", "w"}, 2, (const char *[]){"y"}, 1, NULL, 0));
    OK(tachy_builder_output(builder, "y"));
    OK(tachy_build_program(handle, builder, &program));
    OK(tachy_destroy_builder(builder));
    OK(tachy_create_executor(handle, program, NULL, &executor));
    OK(tachy_predict_into(executor, &input, 1, &output, 1, NULL));
    CHECK(y == 53);
    OK(tachy_destroy_executor(executor));
    OK(tachy_destroy_program(program));
}

static void weights_come_from_a_file(void) {
    char *archive = new_archive();
    write_file("model.safetensors", archive, ARCHIVE_BYTES);
    free(archive);
    tachy_builder builder = new_builder();

    tachy_weights weights;
    tachy_tensor tensor;
    const char *layout;
    check(tachy_load_weights("model.safetensors", &weights));
    check(tachy_weights_find(weights, "dense.weight", &tensor, &layout)); /* tensor.dims, tensor.datatype */
    check(tachy_builder_weight(builder, "w", weights, "dense.weight"));

    size_t count;
    const char *name;
    CHECK(tensor.datatype == tachy_datatype_f32_r && tensor.rank == 2 && tensor.dims[0] == 2 && tensor.bytes == 8);
    CHECK(strcmp(tensor.name, "dense.weight") == 0 && strcmp(layout, "io") == 0);
    OK(tachy_weights_count(weights, &count));
    OK(tachy_weights_name(weights, 0, &name));
    CHECK(count == 2 && strcmp(name, "count") == 0);
    REFUSED(tachy_weights_name(weights, 2, &name), invalid_value, "no weight 2");
    REFUSED(tachy_weights_find(weights, "zebra", &tensor, NULL), invalid_value, "no weight \"zebra\"");
    OK(tachy_builder_weight(builder, NULL, weights, "count"));
    REFUSED(tachy_builder_weight(builder, NULL, weights, "count"), invalid_value, "\"count\" is defined already");
    OK(tachy_destroy_weights(weights));
    REFUSED(tachy_builder_weight(builder, "v", weights, "count"), invalid_handle, "weights");
    REFUSED(tachy_load_weights("absent.safetensors", &weights), io_error, "absent.safetensors");
    finish(builder);
}

static void a_borrowed_buffer_may_go_with_its_map(void) {
    char *archive = new_archive();
    tachy_builder builder = new_builder();
    tachy_weights weights;
    tachy_tensor tensor;
    OK(tachy_load_weights_from_memory(archive, ARCHIVE_BYTES, NULL, NULL, &weights));
    OK(tachy_weights_find(weights, "dense.weight", &tensor, NULL));
    CHECK(tensor.data == archive + 8 + HEADER_BYTES);
    OK(tachy_builder_weight(builder, "w", weights, "dense.weight"));
    OK(tachy_destroy_weights(weights));
    release(archive);
    finish(builder);
}

static void a_shared_buffer_is_released_once_by_its_last_user(void) {
    char *archive = new_archive();
    tachy_builder builder = new_builder();
    tachy_weights weights;
    releases = 0;
    OK(tachy_load_weights_from_memory(archive, ARCHIVE_BYTES, release, archive, &weights));
    OK(tachy_builder_weight(builder, "w", weights, "dense.weight"));
    OK(tachy_destroy_weights(weights));
    CHECK(releases == 0);
    finish(builder);
    CHECK(releases == 1);

    archive = new_archive();
    REFUSED(tachy_load_weights_from_memory(archive, 20, release, archive, &weights), invalid_model, "truncated");
    CHECK(releases == 2 && weights == NULL);
    archive = new_archive();
    REFUSED(tachy_load_weights_from_memory(archive, ARCHIVE_BYTES, release, archive, NULL), invalid_pointer, "weights");
    CHECK(releases == 3);
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(weights_come_from_a_file),
        TEST(a_borrowed_buffer_may_go_with_its_map),
        TEST(a_shared_buffer_is_released_once_by_its_last_user),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
