/* BLAS calls that are captured once, and then recorded. */
#include <string.h>

#include "fixture.h"

static const float ZERO = 0, ONE = 1;

static tachy_vulkan_prepared end_capture(size_t expected_steps) {
    tachy_vulkan_prepared calls;
    size_t steps;
    OK(tachy_vulkan_end_capture(adopted, NULL, &calls));
    OK(tachy_vulkan_get_step_count(calls, &steps));
    CHECK(steps == expected_steps);
    return calls;
}

static void calls_run_when_their_commands_do_and_in_order(void) {
    open_engine();
    float swap[] = {0, 1, 1, 0}, values[] = {1, 2, 3, 4}, three = 3;
    float *a = on_device(swap, 16), *x = on_device(values, 16), *y = on_device(swap, 16);
    float *scalars = on_device(swap, 16);
    OK(tachy_vulkan_begin_capture(adopted));
    OK(tachy_sgemm(adopted, tachy_operation_none, tachy_operation_none, 2, 2, 2, &three, a, 2, x, 2, &ZERO, y, 2));
    OK(tachy_saxpy(adopted, 0, &ONE, x, 1, y, 1));
    OK(tachy_sdot(adopted, 4, a, 1, y, 1, scalars + 3));
    OK(tachy_sscal(adopted, 4, scalars + 3, x, 1));
    tachy_vulkan_prepared calls = end_capture(4);
    three = 100;
    CHECK(holds(x, values, 16) && holds(y, swap, 16));

    spy_labels();
    OK(tachy_vulkan_record(calls, commands, NULL));
    CHECK(strcmp(spy_labels(), "tachy_sgemm;tachy_sdot;tachy_sscal;") == 0);
    run_frame();
    CHECK(holds(y, (float[]){6, 3, 12, 9}, 16) && holds(x, (float[]){15, 30, 45, 60}, 16));

    OK(tachy_memcpy(adopted, scalars + 3, &(float){2}, 4));
    OK(tachy_vulkan_submit(calls, &(tachy_vulkan_job){.struct_size = sizeof(tachy_vulkan_job), .first_step = 3}));
    OK(tachy_vulkan_destroy_prepared(calls));
    REFUSED(tachy_vulkan_destroy_prepared(calls), invalid_handle, "was destroyed");
    CHECK(holds(x, (float[]){30, 60, 90, 120}, 16));
    close_engine();
}

/* The lists need several blocks of parameters, and the sums a workspace that grows. */
static void long_lists_and_long_sums_are_kept_whole(void) {
    enum { MEMBERS = 6000, LENGTH = 1 << 18 };
    static float ones[LENGTH], doubled[MEMBERS], *list[MEMBERS];
    open_engine();
    for (int i = 0; i < LENGTH; i++) ones[i] = 1;
    float *x = on_device(ones, sizeof ones), *sums = on_device(ones, 12), two = 2;
    for (int i = 0; i < MEMBERS; i++) list[i] = x + i * 7 % MEMBERS, doubled[i] = 4;
    OK(tachy_vulkan_begin_capture(adopted));
    for (int i = 0; i < 2; i++) OK(tachy_sscal_batched(adopted, 1, &two, list, 1, MEMBERS));
    for (int i = 0; i < 3; i++) OK(tachy_sasum(adopted, LENGTH >> 2 * (2 - i), x, 1, sums + i));
    tachy_vulkan_prepared calls = end_capture(5);
    memset(list, 0, sizeof list);
    OK(tachy_vulkan_record(calls, commands, NULL));
    run_frame();
    float expected[] = {LENGTH / 16 + 3 * MEMBERS, LENGTH / 4 + 3 * MEMBERS, LENGTH + 3 * MEMBERS};
    CHECK(holds(x, doubled, sizeof doubled) && holds(sums, expected, sizeof expected));
    OK(tachy_vulkan_destroy_prepared(calls));
    close_engine();
}

static void what_needs_the_host_is_refused_and_adds_no_step(void) {
    open_engine();
    float values[] = {1, 2, 3, 4}, result, two = 2;
    float *x = on_device(values, 16), *y = upload(adopted, values, 16), *elsewhere = upload(handle, values, 16);
    tachy_vulkan_prepared calls;
    REFUSED(tachy_vulkan_end_capture(adopted, NULL, &calls), invalid_value, "not capturing");
    REFUSED(tachy_vulkan_begin_capture(handle), invalid_value, "Tachy's own");
    OK(tachy_vulkan_begin_capture(adopted));
    REFUSED(tachy_vulkan_begin_capture(adopted), invalid_value, "already capturing");
    REFUSED(tachy_sscal(adopted, 4, &two, values, 1), invalid_pointer, "tachy_sscal: x must be");
    REFUSED(tachy_sdot(adopted, 4, x, 1, y, 1, &result), invalid_pointer, "result must be");
    REFUSED(tachy_sscal(adopted, 4, elsewhere, x, 1), not_implemented, "alpha would have to be read back");
    REFUSED(tachy_sscal(adopted, 4, x, x, 1), not_implemented, "needs the host");
    REFUSED(tachy_saxpy(adopted, 4, &two, x, 1, y, 0), not_implemented, "needs the host");
    REFUSED(tachy_srotg(adopted, x, x + 1, x + 2, x + 3), not_implemented, "runs on the host");
    REFUSED(tachy_sscal(adopted, 5, &two, x, 1), invalid_size, "run past");
    OK(tachy_sscal(adopted, 4, y + 1, x, 1));
    calls = end_capture(1);

    tachy_vulkan_tensor input = {.data = x};
    tachy_vulkan_job job = {.struct_size = sizeof job, .inputs = &input, .input_count = 1};
    REFUSED(tachy_vulkan_record(calls, commands, &job), invalid_value, "their own pointers");
    OK(tachy_vulkan_record(calls, commands, NULL));
    OK(tachy_free(adopted, y));
    REFUSED(tachy_vulkan_record(calls, commands, NULL), invalid_pointer, "freed");
    run_frame();
    OK(tachy_sscal(adopted, 4, &two, values, 1));
    CHECK(holds(x, values, 16) && values[3] == 8);
    OK(tachy_vulkan_destroy_prepared(calls));
    OK(tachy_free(handle, elsewhere));
    close_engine();
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(calls_run_when_their_commands_do_and_in_order),
        TEST(long_lists_and_long_sums_are_kept_whole),
        TEST(what_needs_the_host_is_refused_and_adds_no_step),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
