/* A process that exits with live objects and work in flight, and one whose global destructors end those. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"
#include "models.h"

static tachy_executor executor;
static tachy_result results[20];
static float *memory;

static void destroy_all(void) {
    for (size_t i = 0; i < COUNT(results); i++) OK(tachy_destroy_result(results[i]));
    OK(tachy_destroy_executor(executor));
    OK(tachy_free(handle, memory));
    OK(tachy_destroy_handle(handle));
}

static void leave_in_the_middle(int round) {
    enum { SIDE = 128 };
    static float noisy[PICTURE_VALUES], zeros[2 * SIDE * SIDE];
    const float one = 1;
    alarm(200);
    /* Like a global's destructor, it is older than the driver's handlers, and so runs after them. */
    if (round % 2) atexit(destroy_all);
    handle = new_handle(device, 3);
    executor = new_denoiser(handle, NULL);
    memory = upload(handle, zeros, sizeof zeros);
    for (size_t i = 0; i < COUNT(results); i++) {
        tachy_tensor input = {"noisy", tachy_datatype_f32_r, 4, {1, 3, 32 - i % 4 * 4, 32}, noisy, sizeof noisy, 0};
        OK(tachy_predict_async(executor, &input, 1, NULL, &results[i]));
    }
    if (round % 3 == 0)
        OK(tachy_sgemm(handle, tachy_operation_none, tachy_operation_none, SIDE, SIDE, SIDE, &one, memory, SIDE, memory,
                       SIDE, &one, memory + SIDE * SIDE, SIDE));
    usleep((useconds_t)(round * round * (on_cpu() ? 20 : 500)));
    exit(0);
}

static void the_exit_is_clean(void) {
    for (int round = 1; round <= (is_long_run() ? 20 : on_cpu() ? 6 : 3); round++) {
        char number[16];
        pid_t child;
        int status;
        sprintf(number, "%d", round);
        char *arguments[] = {"child", (char *)device, number, NULL};
        CHECK(posix_spawn(&child, "/proc/self/exe", NULL, NULL, arguments, environ) == 0);
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
}

int main(int argc, char **argv) {
    if (argc == 3) device = argv[1], leave_in_the_middle(atoi(argv[2]));
    const test tests[] = {TEST(the_exit_is_clean)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
