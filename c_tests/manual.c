/* The code that docs/c-api.md and docs/blas.md quote. */
#include <string.h>

#include "harness.h"
#include "models.h"

#define check(call) OK(call)

static void the_five_calls(void) {
    save_model("model.onnx", one_node_model("Relu", 1));

    float values[2][3] = {{1, -2, 3}, {-4, 5, -6}};
    tachy_tensor input = {"x", tachy_datatype_f32_r, 2, {2, 3}, values, sizeof values, 0}, output;
    tachy_handle handle;
    tachy_program program;
    tachy_executor executor;
    tachy_result result;
    check(tachy_create_handle(&handle));
    check(tachy_load_program(handle, "model.onnx", &program));
    check(tachy_create_executor(handle, program, NULL, &executor));
    check(tachy_predict(executor, &input, 1, &result));
    check(tachy_result_output(result, 0, &output)); /* output.dims, output.data */

    static const float expected[] = {1, 0, 3, 0, 5, 0};
    CHECK(output.bytes == sizeof expected && memcmp(output.data, expected, sizeof expected) == 0);
    check(tachy_destroy_result(result));
    check(tachy_destroy_executor(executor));
    check(tachy_destroy_program(program));
    check(tachy_destroy_handle(handle));
}

static void an_output_that_stays_on_the_device(void) {
    tachy_executor executor = new_executor(handle, one_node_model("Neg", 1));
    float values[2][3] = {{1, 2, 3}, {4, 5, 6}}, second_row[3];
    tachy_tensor input = {"x", tachy_datatype_f32_r, 2, {2, 3}, values, sizeof values, 0};

    tachy_tensor output;
    check(tachy_plan(executor, &input, 1, &output, 1)); /* sets the name, type, shape and bytes */
    check(tachy_malloc(handle, &output.data, output.bytes));
    check(tachy_predict_into(executor, &input, 1, &output, 1, NULL));
    check(tachy_memcpy(handle, second_row, (float *)output.data + 3, sizeof second_row));
    check(tachy_free(handle, output.data));

    CHECK(second_row[0] == -4 && second_row[1] == -5 && second_row[2] == -6);
    check(tachy_destroy_executor(executor));
}

static void a_product(void) {
    float a[] = {1, 2, 3, 4}, x[] = {1, 1}, y[2], one = 1, zero = 0;
    check(tachy_sgemv(handle, tachy_operation_none, 2, 2, &one, a, 2, x, 1, &zero, y, 1)); /* y is 4, 6 */

    CHECK(y[0] == 4 && y[1] == 6);
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(the_five_calls),
        TEST(an_output_that_stays_on_the_device),
        TEST(a_product),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
