/* Predictions, results, plans, and the lifetimes of the objects behind them. */
#include <math.h>
#include <string.h>

#include "harness.h"
#include "models.h"

static void inputs_go_by_name_or_by_position(void) {
    tachy_executor executor = new_executor(handle, dense_model(NULL));
    dense_case dense;
    make_dense_case(&dense, 4, 2);
    tachy_tensor orders[2][2] = {{dense.inputs[1], dense.inputs[0]}, {dense.inputs[0], dense.inputs[1]}};
    orders[1][0].name = orders[1][1].name = NULL;
    for (size_t i = 0; i < COUNT(orders); i++) {
        tachy_result result;
        tachy_tensor missing;
        double elapsed_ms = -1;
        OK(tachy_predict(executor, orders[i], 2, &result));
        check_dense_result(result, &dense);
        OK(tachy_result_elapsed_ms(result, &elapsed_ms));
        CHECK(elapsed_ms > 0 && isfinite(elapsed_ms));
        REFUSED(tachy_result_output(result, 2, &missing), invalid_value, "no output 2");
        OK(tachy_destroy_result(result));
    }
    OK(tachy_destroy_executor(executor));
}

static void shapes_change_beyond_what_the_plan_cache_holds(void) {
    static const int batches[] = {1, MAX_BATCH, 1, 0, 7, MAX_BATCH, 2, 7, 1};
    tachy_program program = load_model(handle, dense_model(NULL));
    for (size_t max_plans = 0; max_plans <= 2; max_plans++) {
        tachy_executor_options options = {.struct_size = sizeof options, .max_plans = max_plans};
        tachy_executor executor;
        OK(tachy_create_executor(handle, program, &options, &executor));
        for (size_t i = 0; i < COUNT(batches); i++) check_dense(executor, batches[i], (int)i);
        for (int i = 0; i < 40; i++) check_dense(executor, 1 + i % 20, i);
        OK(tachy_destroy_executor(executor));
    }
    OK(tachy_destroy_program(program));
}

static void every_element_type_passes_through(void) {
    static const struct {
        tachy_datatype type;
        size_t size;
    } types[] = {
        {tachy_datatype_boolean, 1}, {tachy_datatype_i8_r, 1},  {tachy_datatype_u8_r, 1},   {tachy_datatype_i16_r, 2},
        {tachy_datatype_u16_r, 2},   {tachy_datatype_f16_r, 2}, {tachy_datatype_bf16_r, 2}, {tachy_datatype_i32_r, 4},
        {tachy_datatype_u32_r, 4},   {tachy_datatype_f32_r, 4}, {tachy_datatype_i64_r, 8},  {tachy_datatype_u64_r, 8},
        {tachy_datatype_f64_r, 8},
    };
    unsigned char values[24] = {1, 0, 1, 1, 0, 0, 1, 1, 1, 0, 0, 1, 0, 1, 0, 1, 1, 1, 1, 0, 0, 0, 1, 1};
    tachy_executor executor = new_executor(handle, one_node_model("Identity", 1));
    for (size_t i = 0; i < COUNT(types); i++) {
        for (size_t rank = 0; rank <= TACHY_MAX_RANK; rank += TACHY_MAX_RANK) {
            tachy_tensor input = {"x", types[i].type, rank, {1, 1, 1, 3, 1, 1, 1, 1}, values, sizeof values, 0}, output;
            tachy_result result;
            OK(tachy_predict(executor, &input, 1, &result));
            OK(tachy_result_output(result, 0, &output));
            CHECK(output.datatype == types[i].type && output.rank == rank);
            CHECK(output.bytes == (rank ? 3 : 1) * types[i].size && memcmp(output.data, values, output.bytes) == 0);
            OK(tachy_destroy_result(result));
        }
    }
    OK(tachy_destroy_executor(executor));
}

static void objects_are_destroyed_in_any_order(void) {
    for (int order = 0; order < 24; order++) {
        tachy_handle owner = new_handle(device, 2);
        tachy_program program = load_model(owner, dense_model(NULL));
        tachy_executor executor;
        tachy_result result;
        dense_case dense;
        make_dense_case(&dense, 3, order);
        OK(tachy_create_executor(owner, program, NULL, &executor));
        OK(tachy_predict(executor, dense.inputs, 2, &result));

        char alive[] = "hper";
        for (int left = 4, choices = order; left > 0; choices /= left--) {
            char *next = alive + choices % left;
            if (*next == 'h') OK(tachy_destroy_handle(owner));
            if (*next == 'p') OK(tachy_destroy_program(program));
            if (*next == 'e') OK(tachy_destroy_executor(executor));
            if (*next == 'r') OK(tachy_destroy_result(result));
            memmove(next, next + 1, strlen(next));
            if (strchr(alive, 'e')) check_dense(executor, left, 30);
            if (strchr(alive, 'r')) check_dense_result(result, &dense);
        }
    }
}

static void a_program_serves_executors_on_other_devices(void) {
    tachy_handle cpu = new_handle("cpu", 1);
    tachy_program program = load_model(cpu, dense_model(NULL));
    tachy_executor executor;
    OK(tachy_create_executor(cpu, program, NULL, &executor));
    check_dense(executor, 5, 0);
    check_dense_program(program);
    check_dense(executor, 6, 0);
    OK(tachy_destroy_executor(executor));
    OK(tachy_destroy_handle(cpu));
}

static void the_denoiser_agrees_with_the_unoptimised_cpu(void) {
    static float expected[PICTURE_VALUES], clean[PICTURE_VALUES];
    tachy_executor_options plain = {.struct_size = sizeof plain, .disable_optimizer = 1};
    tachy_handle cpu = new_handle("cpu", 1);
    tachy_executor executors[] = {new_denoiser(cpu, &plain), new_denoiser(handle, &plain), new_denoiser(handle, NULL)};
    denoise(executors[0], expected);
    for (size_t i = 0; i < COUNT(executors); i++) {
        denoise(executors[i], clean);
        for (int value = 0; value < PICTURE_VALUES; value++) CHECK(fabsf(clean[value] - expected[value]) < 1e-5f);
        OK(tachy_destroy_executor(executors[i]));
    }
    OK(tachy_destroy_handle(cpu));
}

static void a_plan_describes_the_outputs_without_data(void) {
    tachy_executor executor = new_executor(handle, dense_model(NULL));
    tachy_tensor inputs[] = {{"x", tachy_datatype_f32_r, 2, {5, 3}, NULL, 0, 0},
                             {"shift", tachy_datatype_f32_r, 1, {2}, NULL, 0, 0}};
    tachy_tensor outputs[3];
    memset(outputs, 0xff, sizeof outputs);
    OK(tachy_plan(executor, inputs, 2, NULL, 0));
    OK(tachy_plan(executor, inputs, 2, outputs, 2));
    for (size_t i = 0; i < 2; i++) {
        CHECK(strcmp(outputs[i].name, i ? "positive" : "sum") == 0 && outputs[i].datatype == tachy_datatype_f32_r);
        CHECK(outputs[i].rank == 2 && outputs[i].dims[0] == 5 && outputs[i].dims[1] == 2);
        CHECK(outputs[i].bytes == 10 * sizeof(float) && outputs[i].data == NULL);
    }
    REFUSED(tachy_plan(executor, inputs, 2, outputs, 3), invalid_value, "output_count is 3");
    REFUSED(tachy_plan(executor, inputs, 1, outputs, 2), invalid_value, "\"shift\" is missing");
    check_dense(executor, 5, 0);
    OK(tachy_destroy_executor(executor));
}

static void a_shape_may_depend_on_an_inputs_values(void) {
    tachy_executor executor = new_executor(handle, one_node_model("Reshape", 2));
    float values[] = {1, 2, 3, 4, 5, 6}, reshaped[6];
    int64_t shape[] = {0, -1};
    tachy_tensor inputs[] = {{"x", tachy_datatype_f32_r, 1, {6}, values, sizeof values, 0},
                             {"index", tachy_datatype_i64_r, 1, {2}, NULL, sizeof shape, 0}};
    tachy_tensor planned, output = float_output("y", reshaped, sizeof reshaped);
    REFUSED(tachy_plan(executor, inputs, 2, &planned, 1), invalid_pointer, "input \"index\"");
    for (shape[0] = 1; shape[0] <= 3; shape[0]++) {
        inputs[1].data = upload(handle, shape, sizeof shape);
        OK(tachy_plan(executor, inputs, 2, &planned, 1));
        OK(tachy_predict_into(executor, inputs, 2, &output, 1, NULL));
        CHECK(planned.dims[0] == shape[0] && planned.dims[1] == 6 / shape[0]);
        CHECK(output.dims[0] == shape[0] && memcmp(reshaped, values, sizeof values) == 0);
        OK(tachy_free(handle, inputs[1].data));
    }
    OK(tachy_destroy_executor(executor));
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(inputs_go_by_name_or_by_position),
        TEST(shapes_change_beyond_what_the_plan_cache_holds),
        TEST(every_element_type_passes_through),
        TEST(objects_are_destroyed_in_any_order),
        TEST(a_program_serves_executors_on_other_devices),
        TEST(the_denoiser_agrees_with_the_unoptimised_cpu),
        TEST(a_plan_describes_the_outputs_without_data),
        TEST(a_shape_may_depend_on_an_inputs_values),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
