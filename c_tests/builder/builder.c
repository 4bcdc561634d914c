/* Programs without ONNX files. docs/builder.md quotes the first two tests. */
#include <stdlib.h>
#include <string.h>

#include "harness.h"

#define check(call) OK(call)
#define NAMES(...) (const char *[]){__VA_ARGS__}

/* Destroys the program. */
static void expect(tachy_program program, tachy_tensor input, const float *expected, size_t bytes) {
    tachy_executor executor;
    tachy_result result;
    tachy_tensor output;
    OK(tachy_create_executor(handle, program, NULL, &executor));
    OK(tachy_predict(executor, &input, 1, &result));
    OK(tachy_result_output(result, 0, &output));
    CHECK(output.bytes == bytes && memcmp(output.data, expected, bytes) == 0);
    OK(tachy_destroy_result(result));
    OK(tachy_destroy_executor(executor));
    OK(tachy_destroy_program(program));
}

static void one_convolution(void) {
    float laplacian[3][3] = {{0, 1, 0}, {1, -4, 1}, {0, 1, 0}};
    tachy_tensor filter = {"filter", tachy_datatype_f32_r, 4, {1, 1, 3, 3}, laplacian, sizeof laplacian, 0};
    int64_t dims[] = {1, 1, -1, -1}, ones[] = {1, 1, 1, 1};
    const char *dim_names[] = {NULL, NULL, "height", "width"};
    const char *inputs[] = {"picture", "filter"}, *output = "edges";
    tachy_attribute pads = {"pads", tachy_attribute_type_ints, ones, 4};
    tachy_builder builder;
    tachy_program program;
    check(tachy_create_builder(21, &builder));
    check(tachy_builder_input(builder, "picture", tachy_datatype_f32_r, 4, dims, dim_names));
    check(tachy_builder_constant(builder, &filter));
    check(tachy_builder_node(builder, "Conv", inputs, 2, &output, 1, &pads, 1));
    check(tachy_builder_output(builder, "edges"));
    check(tachy_build_program(handle, builder, &program));
    check(tachy_destroy_builder(builder));

    memset(laplacian, 0, sizeof laplacian);
    tachy_port_info port = {.struct_size = sizeof port};
    OK(tachy_program_output(program, 0, &port));
    CHECK(port.rank == 4 && port.dims[1] == 1 && port.dims[3] == -1 && strcmp(port.dim_names[3], "width") == 0);
    float picture[] = {1, 2, 3, 4, 5, 6}, edges[] = {2, 1, -4, -10, -8, -16};
    expect(program, (tachy_tensor){NULL, tachy_datatype_f32_r, 4, {1, 1, 2, 3}, picture, sizeof picture, 0}, edges,
           sizeof edges);
}

static void a_product_with_packed_weights_and_an_activation(void) {
    float matrix[2][3] = {{1, 2, 3}, {-1, -2, -3}}, offsets[2] = {0.5f, 0.5f};
    tachy_tensor w = {"w", tachy_datatype_f32_r, 2, {2, 3}, matrix, sizeof matrix, 0};
    tachy_tensor bias = {"bias", tachy_datatype_f32_r, 1, {2}, offsets, sizeof offsets, 0};
    int64_t dims[] = {-1, 3}, yes = 1;
    const char *inputs[] = {"x", "w", "bias"}, *product = "product", *y = "y";
    tachy_attribute transposed = {"transB", tachy_attribute_type_int, &yes, 1};
    tachy_builder builder;
    tachy_program program;
    check(tachy_create_builder(21, &builder));
    check(tachy_builder_input(builder, "x", tachy_datatype_f32_r, 2, dims, NULL));
    check(tachy_builder_constant(builder, &w));
    check(tachy_builder_constant(builder, &bias));
    check(tachy_builder_node(builder, "Gemm", inputs, 3, &product, 1, &transposed, 1));
    check(tachy_builder_node(builder, "Relu", &product, 1, &y, 1, NULL, 0));
    check(tachy_builder_output(builder, "y"));
    check(tachy_build_program(handle, builder, &program));
    check(tachy_destroy_builder(builder));

    float x[] = {1, 1, 1, 0, 0, -1}, expected[] = {6.5f, 0, 0, 3.5f};
    tachy_tensor input = {"x", tachy_datatype_f32_r, 2, {2, 3}, x, sizeof x, 0};
    tachy_executor executor;
    tachy_report report;
    tachy_report_info summary = {.struct_size = sizeof summary};
    OK(tachy_create_executor(handle, program, NULL, &executor));
    OK(tachy_check_model(executor, &input, 1, NULL, &report));
    OK(tachy_report_summary(report, &summary));
    CHECK(summary.passed && summary.step_count == 1);
    OK(tachy_destroy_report(report));
    OK(tachy_destroy_executor(executor));
    expect(program, input, expected, sizeof expected);
}

static void every_kind_of_attribute_survives_a_trip_through_onnx(void) {
    float half = 0.5f, steps[] = {10, 20, 30}, hundred = 100, limit = 2;
    int64_t three = 3, amounts[] = {0, 1};
    tachy_tensor fill = {NULL, tachy_datatype_f32_r, 1, {1}, &hundred, sizeof hundred, 0};
    void *resident = upload(handle, &limit, sizeof limit);
    tachy_tensor most = {"most", tachy_datatype_f32_r, 0, {0}, resident, sizeof limit, 0};
    tachy_attribute alpha = {"alpha", tachy_attribute_type_float, &half, 0};
    tachy_attribute mode = {"mode", tachy_attribute_type_string, "edge", 0};
    tachy_attribute pads = {"value_ints", tachy_attribute_type_ints, amounts, 2};
    tachy_attribute shape = {"value_ints", tachy_attribute_type_ints, &three, 1};
    tachy_attribute floats = {"value_floats", tachy_attribute_type_floats, steps, 3};
    tachy_attribute value = {"value", tachy_attribute_type_tensor, &fill, 0};
    tachy_builder b;
    OK(tachy_create_builder(21, &b));
    OK(tachy_builder_input(b, "x", tachy_datatype_f32_r, 1, (int64_t[]){2}, NULL));
    OK(tachy_builder_constant(b, &most));
    OK(tachy_free(handle, most.data));
    OK(tachy_builder_node(b, "LeakyRelu", NAMES("x"), 1, NAMES("leaky"), 1, &alpha, 1));
    OK(tachy_builder_node(b, "Clip", NAMES("leaky", NULL, "most"), 3, NAMES("clipped"), 1, NULL, 0));
    OK(tachy_builder_node(b, "Constant", NULL, 0, NAMES("pads"), 1, &pads, 1));
    OK(tachy_builder_node(b, "Pad", NAMES("clipped", "pads"), 2, NAMES("padded"), 1, &mode, 1));
    OK(tachy_builder_node(b, "Constant", NULL, 0, NAMES("steps"), 1, &floats, 1));
    OK(tachy_builder_node(b, "Constant", NULL, 0, NAMES("shape"), 1, &shape, 1));
    OK(tachy_builder_node(b, "ConstantOfShape", NAMES("shape"), 1, NAMES("filled"), 1, &value, 1));
    OK(tachy_builder_node(b, "Sum", NAMES("padded", "steps", "filled"), 3, NAMES("y"), 1, NULL, 0));
    OK(tachy_builder_output(b, "y"));

    size_t bytes;
    OK(tachy_builder_to_onnx(b, NULL, 0, &bytes));
    void *model = malloc(bytes);
    REFUSED(tachy_builder_to_onnx(b, model, bytes - 1, &bytes), invalid_size, "capacity");
    OK(tachy_builder_to_onnx(b, model, bytes, &bytes));
    tachy_program built, loaded;
    OK(tachy_build_program(handle, b, &built));
    OK(tachy_load_program_from_memory(handle, model, bytes, NULL, &loaded));
    OK(tachy_destroy_builder(b));
    free(model);
    float x[] = {-4, 5}, expected[] = {108, 122, 132};
    tachy_tensor input = {"x", tachy_datatype_f32_r, 1, {2}, x, sizeof x, 0};
    expect(built, input, expected, sizeof expected);
    expect(loaded, input, expected, sizeof expected);
}

static void mistakes_are_refused_as_they_are_made(void) {
    int64_t dims[] = {-1, 3}, week[] = {-1, 7};
    tachy_tensor shape = {"shape", tachy_datatype_i64_r, 1, {2}, week, sizeof week - 1, 0};
    tachy_attribute attribute = {"axis", (tachy_attribute_type)0, dims, 1};
    tachy_port_info port = {.struct_size = sizeof port};
    tachy_builder b;
    tachy_program program;
    REFUSED(tachy_create_builder(0, &b), not_implemented, "opset 0");
    CHECK(b == NULL);
    OK(tachy_create_builder(21, &b));
    REFUSED(tachy_builder_input(b, NULL, tachy_datatype_f32_r, 2, dims, NULL), invalid_pointer, "name");
    REFUSED(tachy_builder_input(b, "x", tachy_datatype_f32_c, 2, dims, NULL), invalid_value, "element type");
    REFUSED(tachy_builder_input(b, "x", tachy_datatype_f32_r, 9, dims, NULL), invalid_size, "rank");
    REFUSED(tachy_builder_input(b, "x", tachy_datatype_f32_r, 2, NULL, NULL), invalid_pointer, "dims");
    REFUSED(tachy_builder_input(b, "x", tachy_datatype_f32_r, 1, (int64_t[]){-2}, NULL), invalid_size, "dims[0]");
    REFUSED(tachy_builder_input(b, "x", tachy_datatype_f32_r, 2, dims, NAMES("n", "m")), invalid_size, "dims[1]");
    OK(tachy_builder_example_size(b, "days", 7));
    OK(tachy_builder_input(b, "x", tachy_datatype_f32_r, 2, dims, NAMES("days", NULL)));
    REFUSED(tachy_builder_constant(b, NULL), invalid_pointer, "tensor");
    REFUSED(tachy_builder_constant(b, &shape), invalid_size, "constant \"shape\": i64[2] takes 16 bytes");
    shape.bytes++;
    OK(tachy_builder_constant(b, &shape));
    REFUSED(tachy_builder_node(b, "MatMul", NAMES("x", "x"), 2, NAMES("y"), 1, NULL, 0), invalid_size, "days = 7");
    REFUSED(tachy_builder_node(b, "Relu", NULL, 1, NAMES("y"), 1, NULL, 0), invalid_pointer, "inputs");
    REFUSED(tachy_builder_node(b, "Softmax", NAMES("x"), 1, NAMES("y"), 1, &attribute, 1), invalid_value,
            "attributes[0]: 0 is not a kind");
    REFUSED(tachy_build_program(handle, b, &program), invalid_value, "no outputs");
    CHECK(program == NULL);
    OK(tachy_builder_node(b, "Reshape", NAMES("x", "shape"), 2, NAMES("y"), 1, NULL, 0));
    OK(tachy_builder_describe(b, "y", &port));
    CHECK(port.datatype == tachy_datatype_f32_r && port.rank == 2 && port.dims[0] == -1 && port.dims[1] == 7);
    OK(tachy_destroy_builder(b));
    REFUSED(tachy_builder_output(b, "y"), invalid_handle, "builder");
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(one_convolution),
        TEST(a_product_with_packed_weights_and_an_activation),
        TEST(every_kind_of_attribute_survives_a_trip_through_onnx),
        TEST(mistakes_are_refused_as_they_are_made),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
