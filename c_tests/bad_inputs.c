/* Tensors that do not fit the model. Each is refused with its cause, and the executor stays usable. */
#include <string.h>

#include "harness.h"
#include "models.h"

/* Makes right inputs for the dense model, spoils `x` or `count` with `change`, and tries both ways to predict. */
#define REFUSED_AFTER(change, status, cause)                                                        \
    do {                                                                                            \
        tachy_executor executor = new_executor(handle, dense_model(NULL));                          \
        tachy_result result = (tachy_result)handle;                                                 \
        dense_case dense;                                                                           \
        make_dense_case(&dense, 2, 0);                                                              \
        tachy_tensor x = dense.inputs[0], output = float_output("sum", dense.sum, sizeof dense.sum); \
        size_t count = 2;                                                                           \
        change;                                                                                     \
        tachy_tensor inputs[] = {x, dense.inputs[1], x};                                            \
        REFUSED(tachy_predict(executor, inputs, count, &result), status, cause);                    \
        CHECK(result == NULL);                                                                      \
        REFUSED(tachy_predict_into(executor, inputs, count, &output, 1, NULL), status, cause);      \
        check_dense(executor, 2, 1);                                                                \
        OK(tachy_destroy_executor(executor));                                                       \
    } while (0)

static void a_wrong_name_or_count(void) {
    REFUSED_AFTER(x.name = "image", invalid_value, "no input \"image\"; its inputs are [\"x\", \"shift\"]");
    REFUSED_AFTER(x.name = "\xff", invalid_value, "inputs[0]: `name` is not UTF-8");
    REFUSED_AFTER(count = 0, invalid_value, "input \"x\" is missing");
    REFUSED_AFTER(count = 1, invalid_value, "input \"shift\" is missing");
    REFUSED_AFTER(count = 3, invalid_value, "input \"x\" is given twice");
    REFUSED_AFTER((count = 3, x.name = NULL), invalid_value, "too many inputs");
}

static void a_wrong_type(void) {
    REFUSED_AFTER(x.datatype = tachy_datatype_i32_r, invalid_value, "\"x\": it has type i32, but the model takes f32");
    REFUSED_AFTER(x.datatype = (tachy_datatype)77, invalid_value, "inputs[0]: 77 is not an element type");
}

static void a_wrong_shape(void) {
    REFUSED_AFTER(x.dims[1] = 2, invalid_size, "\"x\": it has shape [2, 2], but the model takes f32[batch, 3]");
    REFUSED_AFTER(x.rank = 1, invalid_size, "\"x\": it has shape [2]");
    REFUSED_AFTER(x.rank = TACHY_MAX_RANK + 1, invalid_size, "inputs[0]: its rank is 9");
    REFUSED_AFTER(x.dims[0] = -1, invalid_size, "negative size");
    REFUSED_AFTER(x.dims[0] = INT64_MAX, invalid_size, "passes the limit");
}

static void too_little_memory(void) {
    void *small = upload(handle, "12345678", 8);
    REFUSED_AFTER(x.data = NULL, invalid_pointer, "input \"x\": the pointer is null");
    REFUSED_AFTER(x.bytes--, invalid_size, "takes 24 bytes, but the buffer has 23");
    REFUSED_AFTER(x.data = small, invalid_size, "input \"x\": 24 bytes at offset 0 run past an allocation of 8");
    OK(tachy_free(handle, small));
    if (!on_cpu()) REFUSED_AFTER(x.data = small, invalid_pointer, "input \"x\": the memory has been freed");
}

static void a_shape_that_a_node_cannot_take_names_the_node(void) {
    static float picture[3][6][6], clean[PICTURE_VALUES];
    tachy_executor executor = new_denoiser(handle, NULL);
    tachy_tensor input = {"noisy", tachy_datatype_f32_r, 4, {1, 3, 6, 6}, picture, sizeof picture, 0};
    tachy_result result;
    REFUSED(tachy_predict(executor, &input, 1, &result), invalid_size, "(Concat)");
    denoise(executor, clean);
    OK(tachy_destroy_executor(executor));
}

static void an_index_out_of_range_names_the_node(void) {
    static const int64_t bad[] = {3, -4, INT64_C(1) << 32, INT64_MIN};
    tachy_executor executor = new_executor(handle, one_node_model("Gather", 2));
    float table[] = {10, 20, 30}, picked[2];
    int64_t index[] = {2, 0};
    tachy_tensor inputs[] = {{"x", tachy_datatype_f32_r, 1, {3}, table, sizeof table, 0},
                             {"index", tachy_datatype_i64_r, 1, {2}, index, sizeof index, 0}};
    tachy_tensor output = float_output("y", picked, sizeof picked);
    for (size_t i = 0; i < COUNT(bad); i++) {
        index[1] = bad[i];
        REFUSED(tachy_predict_into(executor, inputs, 2, &output, 1, NULL), invalid_value, "node \"only\" (Gather)");
        CHECK(strstr(tachy_last_error(), "out of range"));
        index[1] = -3;
        memset(picked, 0, sizeof picked);
        OK(tachy_predict_into(executor, inputs, 2, &output, 1, NULL));
        CHECK(picked[0] == 30 && picked[1] == 10);
    }
    OK(tachy_destroy_executor(executor));
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(a_wrong_name_or_count),
        TEST(a_wrong_type),
        TEST(a_wrong_shape),
        TEST(too_little_memory),
        TEST(a_shape_that_a_node_cannot_take_names_the_node),
        TEST(an_index_out_of_range_names_the_node),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
