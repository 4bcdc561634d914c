/* The code that docs/threads-and-memory.md quotes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"
#include "models.h"

#define check(call) OK(call)

static void draw_frame(void) { usleep(100); }

static void on_done(void *user, tachy_status status, tachy_result result) {
    const char *text = tachy_last_error();
    if (status == tachy_status_success) check(tachy_result_description(result, &text));
    fprintf(user, "%s\n", text);
}

static void predict_during_frames(tachy_executor executor, const tachy_tensor *inputs) {
    char written[256] = "";
    FILE *log = fopen("log", "w+");

    tachy_async_options options = {.struct_size = sizeof options, .callback = on_done, .user = log};
    tachy_result result;
    check(tachy_predict_async(executor, inputs, 2, &options, &result));
    while (tachy_result_poll(result) == tachy_status_not_ready) draw_frame();
    check(tachy_destroy_result(result));

    rewind(log);
    CHECK(fread(written, 1, sizeof written - 1, log) > 0);
    CHECK(fclose(log) == 0 && strstr(written, "\"sum\": f32[1, 2] = [11.5, 4.5]\n"));
}

static void parallel_for(void *user, size_t count, tachy_job job, void *context) {
    (void)user;
    for (size_t index = 0; index < count; index++) job(context, index); /* or on any threads, in any order */
}

static void *allocate(void *user, size_t bytes, size_t alignment) {
    return posix_memalign(&user, alignment, bytes) == 0 ? user : NULL;
}

static void release(void *user, void *pointer, size_t bytes) { (void)user, (void)bytes, free(pointer); }

static void on_the_engines_threads_and_memory(void) {
    tachy_handle owner;
    dense_case dense;
    const tachy_tensor *inputs = dense.inputs;
    make_dense_case(&dense, 1, 0);
    CHECK(setenv("TACHY_DEVICE", device, 1) == 0);

    tachy_resources resources = {.struct_size = sizeof resources, .parallel_for = parallel_for};
    resources.host_allocator = (tachy_allocator){allocate, release, NULL};
    resources.memory_cap_bytes = 64 << 20;
    tachy_handle_options options = {.struct_size = sizeof options, .threads = 4, .resources = &resources};
    check(tachy_create_handle_with_options(&options, &owner));

    tachy_executor executor = new_executor(owner, dense_model(NULL));

    tachy_memory_needs needs = {.struct_size = sizeof needs};
    void *scratch;
    check(tachy_get_memory_needs(executor, inputs, 2, &needs));
    check(tachy_malloc(owner, &scratch, needs.scratch_bytes));
    check(tachy_set_scratch(executor, scratch, needs.scratch_bytes));

    predict_during_frames(executor, inputs);
    check(tachy_destroy_executor(executor));
    check(tachy_free(owner, scratch));
    check(tachy_destroy_handle(owner));
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(on_the_engines_threads_and_memory)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
