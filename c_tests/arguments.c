/* Null pointers, struct sizes and the last error. */
#include <pthread.h>
#include <string.h>

#include "harness.h"
#include "models.h"

typedef struct {
    tachy_program program;
    tachy_executor executor;
    tachy_result result;
    dense_case dense;
} objects;

static void create_objects(tachy_handle owner, objects *made) {
    made->program = load_model(owner, dense_model(NULL));
    make_dense_case(&made->dense, 1, 0);
    OK(tachy_create_executor(owner, made->program, NULL, &made->executor));
    OK(tachy_predict(made->executor, made->dense.inputs, 2, &made->result));
}

static void destroy_objects(const objects *made) {
    check_dense(made->executor, 2, 0);
    OK(tachy_destroy_result(made->result));
    OK(tachy_destroy_executor(made->executor));
    OK(tachy_destroy_program(made->program));
}

static void a_refused_call_clears_the_new_object(void) {
    objects out;
    void *memory = &out;
    memset(&out, 0xff, sizeof out);
    REFUSED(tachy_malloc(NULL, &memory, 4), invalid_handle, "is null");
    REFUSED(tachy_load_program(NULL, DENOISER, &out.program), invalid_handle, "is null");
    REFUSED(tachy_create_executor(handle, NULL, NULL, &out.executor), invalid_handle, "is null");
    REFUSED(tachy_predict(NULL, NULL, 0, &out.result), invalid_handle, "is null");
    CHECK(!memory && !out.program && !out.executor && !out.result);
}

static void null_pointers(void) {
    objects live, out;
    create_objects(handle, &live);
    const tachy_tensor *inputs = live.dense.inputs;
#define NULL_ARGUMENT(name, call) REFUSED(call, invalid_pointer, "`" name "` is null")
    NULL_ARGUMENT("count", tachy_get_device_count(NULL));
    NULL_ARGUMENT("info", tachy_get_device_info(0, NULL));
    NULL_ARGUMENT("handle", tachy_create_handle(NULL));
    NULL_ARGUMENT("handle", try_handle(device, 0, NULL));
    NULL_ARGUMENT("info", tachy_get_device(handle, NULL));
    NULL_ARGUMENT("threads", tachy_get_threads(handle, NULL));
    NULL_ARGUMENT("pointer", tachy_malloc(handle, NULL, 4));
    NULL_ARGUMENT("path", tachy_load_program(handle, NULL, &out.program));
    NULL_ARGUMENT("program", tachy_load_program(handle, DENOISER, NULL));
    NULL_ARGUMENT("data", tachy_load_program_from_memory(handle, NULL, 1, NULL, &out.program));
    NULL_ARGUMENT("program", tachy_load_program_from_memory(handle, "a", 1, NULL, NULL));
    NULL_ARGUMENT("count", tachy_program_input_count(live.program, NULL));
    NULL_ARGUMENT("count", tachy_program_output_count(live.program, NULL));
    NULL_ARGUMENT("info", tachy_program_input(live.program, 0, NULL));
    NULL_ARGUMENT("info", tachy_program_output(live.program, 0, NULL));
    NULL_ARGUMENT("executor", tachy_create_executor(handle, live.program, NULL, NULL));
    NULL_ARGUMENT("inputs", tachy_predict(live.executor, NULL, 2, &out.result));
    NULL_ARGUMENT("result", tachy_predict(live.executor, inputs, 2, NULL));
    NULL_ARGUMENT("inputs", tachy_predict_into(live.executor, NULL, 2, NULL, 0, NULL));
    NULL_ARGUMENT("outputs", tachy_predict_into(live.executor, inputs, 2, NULL, 1, NULL));
    NULL_ARGUMENT("inputs", tachy_plan(live.executor, NULL, 2, NULL, 0));
    NULL_ARGUMENT("outputs", tachy_plan(live.executor, inputs, 2, NULL, 2));
    NULL_ARGUMENT("tensor", tachy_result_output(live.result, 0, NULL));
    NULL_ARGUMENT("elapsed_ms", tachy_result_elapsed_ms(live.result, NULL));
    destroy_objects(&live);
}

static void a_struct_size_that_is_unset_or_wrong(void) {
    static const size_t sizes[] = {0, sizeof(size_t), SIZE_MAX};
    tachy_program program = load_model(handle, dense_model(NULL));
    for (size_t i = 0; i < COUNT(sizes); i++) {
        tachy_handle_options handle_options = {.struct_size = sizes[i]};
        tachy_executor_options executor_options = {.struct_size = sizes[i]};
        tachy_device_info info = {.struct_size = sizes[i]};
        tachy_port_info port = {.struct_size = sizes[i]};
        tachy_handle created;
        tachy_executor executor;
#define BAD_SIZE(call) REFUSED(call, invalid_value, "struct_size")
        BAD_SIZE(tachy_create_handle_with_options(&handle_options, &created));
        BAD_SIZE(tachy_create_executor(handle, program, &executor_options, &executor));
        BAD_SIZE(tachy_get_device_info(0, &info));
        BAD_SIZE(tachy_get_device(handle, &info));
        BAD_SIZE(tachy_program_input(program, 0, &port));
        BAD_SIZE(tachy_program_output(program, 0, &port));
        CHECK(info.id[0] == 0 && port.name == NULL);
    }
    check_dense_program(program);
}

static void structs_from_a_newer_header(void) {
    struct {
        tachy_handle_options known;
        size_t added;
    } options = {{.struct_size = sizeof options, .device = device}, 1};
    struct {
        tachy_device_info known;
        size_t added;
    } info = {{.struct_size = sizeof info}, 1};
    tachy_handle created;
    REFUSED(tachy_create_handle_with_options(&options.known, &created), not_implemented, "this version");
    options.added = 0;
    OK(tachy_create_handle_with_options(&options.known, &created));
    OK(tachy_get_device(created, &info.known));
    CHECK(info.known.struct_size == sizeof info && strstr(info.known.id, device) && info.added == 0);
    OK(tachy_destroy_handle(created));
}

static void the_memory_of_a_result_cannot_be_freed(void) {
    tachy_executor_options options = {.struct_size = sizeof options, .device_results = 1};
    tachy_program program = load_model(handle, dense_model(NULL));
    tachy_executor executor;
    tachy_result result;
    dense_case dense;
    make_dense_case(&dense, 1, 0);
    OK(tachy_create_executor(handle, program, &options, &executor));
    OK(tachy_predict(executor, dense.inputs, 2, &result));
    for (size_t index = 0; index < 2; index++) {
        tachy_tensor output;
        OK(tachy_result_output(result, index, &output));
        REFUSED(tachy_free(handle, output.data), invalid_pointer, "from tachy_malloc");
        CHECK(holds(output.data, strcmp(output.name, "sum") == 0 ? dense.sum : dense.positive, dense.output_bytes));
    }
    OK(tachy_destroy_result(result));
    OK(tachy_destroy_executor(executor));
    OK(tachy_destroy_program(program));
}

static void *fail_on_a_new_thread(void *unused) {
    CHECK(strcmp(tachy_last_error(), "") == 0);
    REFUSED(tachy_destroy_result(NULL), invalid_handle, "the result is null");
    return unused;
}

static void the_last_error_belongs_to_its_thread_and_survives_a_success(void) {
    pthread_t thread;
    REFUSED(tachy_destroy_program(NULL), invalid_handle, "the program is null");
    const char *text = tachy_last_error();
    CHECK(pthread_create(&thread, NULL, fail_on_a_new_thread, NULL) == 0 && pthread_join(thread, NULL) == 0);
    OK(tachy_synchronize(handle));
    CHECK(tachy_last_error() == text && strcmp(text, "the program is null") == 0);
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(a_refused_call_clears_the_new_object),
        TEST(null_pointers),
        TEST(a_struct_size_that_is_unset_or_wrong),
        TEST(structs_from_a_newer_header),
        TEST(the_memory_of_a_result_cannot_be_freed),
        TEST(the_last_error_belongs_to_its_thread_and_survives_a_success),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
