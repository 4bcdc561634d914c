/* An executor's state through the C API, with the code that docs/decoders.md quotes. */
#include "harness.h"

#define check(call) OK(call)

/* It appends its tokens to the cache, and gives the sum of all so far. The token 100 is out of range. */
static tachy_program new_decoder(void) {
    static int64_t table[100];
    const int64_t dims[] = {1, -1}, axis = 1;
    const char *gather[] = {"table", "input_ids"}, *concat[] = {"past_key_values.0.key", "new"};
    const char *present = "present.0.key", *sum = "logits";
    const tachy_attribute along = {"axis", tachy_attribute_type_int, &axis, 1};
    const tachy_tensor constant = {"table", tachy_datatype_i64_r, 1, {100}, table, sizeof table, 0};
    tachy_builder builder;
    tachy_program program;
    for (int64_t token = 0; token < 100; token++) table[token] = token;
    OK(tachy_create_builder(17, &builder));
    OK(tachy_builder_input(builder, gather[1], tachy_datatype_i64_r, 2, dims, NULL));
    OK(tachy_builder_input(builder, concat[0], tachy_datatype_i64_r, 2, dims, NULL));
    OK(tachy_builder_constant(builder, &constant));
    OK(tachy_builder_node(builder, "Gather", gather, 2, &concat[1], 1, NULL, 0));
    OK(tachy_builder_node(builder, "Concat", concat, 2, &present, 1, &along, 1));
    OK(tachy_builder_node(builder, "ReduceSum", &present, 1, &sum, 1, NULL, 0));
    OK(tachy_builder_output(builder, sum));
    OK(tachy_builder_output(builder, present));
    OK(tachy_build_program(handle, builder, &program));
    OK(tachy_destroy_builder(builder));
    return program;
}

static tachy_executor new_cached_decoder(void) {
    tachy_program program = new_decoder();
    tachy_executor executor;
    tachy_state_pair cache = {"past_key_values.*", "present.*"};
    tachy_executor_options options = {.struct_size = sizeof options, .state = &cache, .state_count = 1};
    check(tachy_create_executor(handle, program, &options, &executor));
    OK(tachy_destroy_program(program));
    return executor;
}

static tachy_tensor one_token(int64_t *token) {
    return (tachy_tensor){"input_ids", tachy_datatype_i64_r, 2, {1, 1}, token, sizeof *token, 0};
}

static int64_t predict(tachy_executor executor, int64_t token, const tachy_tensor *state) {
    int64_t sum;
    tachy_tensor inputs[2] = {one_token(&token)}, logits = {.name = "logits", .data = &sum, .bytes = sizeof sum};
    if (state) inputs[1] = *state;
    OK(tachy_predict_into(executor, inputs, state ? 2 : 1, &logits, 1, NULL));
    return sum;
}

static void state_grows_and_can_be_rewound_saved_and_reset(void) {
    tachy_executor executor = new_cached_decoder(), other = new_cached_decoder();
    for (int64_t token = 1; token <= 5; token++) CHECK(predict(executor, token, NULL) == token * (token + 1) / 2);
    OK(tachy_rewind_state(executor, 3));
    CHECK(predict(executor, 10, NULL) == 16);

    tachy_tensor saved = {.name = "past_key_values.0.key"};
    check(tachy_read_state(executor, &saved)); /* sets the type, shape and bytes */
    check(tachy_malloc(handle, &saved.data, saved.bytes));
    check(tachy_read_state(executor, &saved));
    CHECK(saved.dims[1] == 4 && holds(saved.data, (int64_t[]){1, 2, 3, 10}, saved.bytes));
    CHECK(predict(other, 20, &saved) == 36 && predict(other, 1, NULL) == 37);
    CHECK(predict(executor, 30, NULL) == 46);
    REFUSED(tachy_read_state(executor, &saved), invalid_size, "the buffer has 32");

    OK(tachy_reset_state(executor));
    REFUSED(tachy_read_state(executor, &saved), not_ready, "no value");
    CHECK(predict(executor, 7, NULL) == 7);
    OK(tachy_free(handle, saved.data));
    OK(tachy_destroy_executor(executor));
    OK(tachy_destroy_executor(other));
}

static void only_predictions_that_succeed_count(void) {
    tachy_executor executor = new_cached_decoder();
    tachy_result results[40];
    int64_t expected = 0;
    for (size_t index = 0; index < COUNT(results); index++) {
        int64_t token = index % 5 == 4 ? 100 : (int64_t)index;
        tachy_tensor input = one_token(&token);
        OK(tachy_predict_async(executor, &input, 1, NULL, &results[index]));
        if (index % 3 == 1) OK(tachy_result_cancel(results[index]));
    }
    for (size_t index = 0; index < COUNT(results); index++) {
        if (tachy_result_wait(results[index], -1) == tachy_status_success) expected += (int64_t)index;
        OK(tachy_destroy_result(results[index]));
    }
    CHECK(expected > 0 && predict(executor, 0, NULL) == expected);
    OK(tachy_destroy_executor(executor));
}

static void a_trace_can_start_between_tokens(void) {
    tachy_executor executor = new_cached_decoder();
    CHECK(predict(executor, 1, NULL) == 1);
    OK(tachy_trace_create(handle, "tokens.trace"));
    CHECK(predict(executor, 2, NULL) == 3 && predict(executor, 3, NULL) == 6);
    OK(tachy_trace_close(handle));
    CHECK(predict(executor, 4, NULL) == 10);
    OK(tachy_destroy_executor(executor));
}

static void bad_arguments_are_refused(void) {
    tachy_program program = new_decoder();
    tachy_state_pair pair = {"past_key_values.*", NULL};
    tachy_executor_options options = {.struct_size = sizeof options, .state_count = 1};
    tachy_executor executor;
    REFUSED(tachy_create_executor(handle, program, &options, &executor), invalid_pointer, "options->state");
    options.state = &pair;
    REFUSED(tachy_create_executor(handle, program, &options, &executor), invalid_pointer, "state->output");
    REFUSED(tachy_reset_state(NULL), invalid_handle, "executor");
    executor = new_cached_decoder();
    REFUSED(tachy_read_state(executor, NULL), invalid_pointer, "tensor");
    REFUSED(tachy_read_state(executor, &(tachy_tensor){0}), invalid_pointer, "name");
    REFUSED(tachy_rewind_state(executor, 1), invalid_size, "no state");
    OK(tachy_destroy_executor(executor));
    OK(tachy_destroy_program(program));
}

int main(int argc, char **argv) {
    const test tests[] = {TEST(state_grows_and_can_be_rewound_saved_and_reset),
                          TEST(only_predictions_that_succeed_count), TEST(a_trace_can_start_between_tokens),
                          TEST(bad_arguments_are_refused)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
