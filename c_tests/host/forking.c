/* What a forked child can do, whatever the parent's other threads were doing. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"
#include "models.h"

static tachy_executor executor;
static tachy_result result;
static void *memory;
static dense_case dense;
static int is_done;

static void in_a_child(void (*work)(void)) {
    int status;
    pid_t child = fork();
    if (child == 0) alarm(200), work(), _exit(0);
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void create_objects(void) {
    make_dense_case(&dense, 3, 0);
    executor = new_executor(handle, dense_model(NULL));
    memory = upload(handle, dense.x, sizeof dense.x);
}

static void destroy_objects(void) {
    OK(tachy_destroy_result(result));
    OK(tachy_destroy_executor(executor));
    OK(tachy_free(NULL, memory));
}

static void predict_later(void) {
    OK(tachy_predict_async(executor, dense.inputs, 2, NULL, &result));
    OK(tachy_result_wait(result, -1));
    check_dense_result(result, &dense);
}

static void use_a_new_handle(const char *name) {
    static float values[1 << 18];
    float sum;
    handle = new_handle(name, 3);
    OK(tachy_set_layer_mode(handle, tachy_layer_mode_log_trace | tachy_layer_mode_log_profile));
    create_objects();
    predict_later();
    OK(tachy_sasum(handle, COUNT(values), values, 1, &sum));
    CHECK(sum == 0 && count_entries("/proc/self/task") >= 4);
    destroy_objects();
    OK(tachy_destroy_handle(handle));
}

static void use_what_is_inherited(void) {
    check_dense_result(result, &dense);
    if (on_cpu()) {
        CHECK(holds(memory, dense.x, sizeof dense.x));
        OK(tachy_destroy_result(result));
        predict_later();
    } else {
        REFUSED(tachy_synchronize(handle), device_lost, "parent");
        REFUSED(tachy_plan(executor, dense.inputs, 2, NULL, 0), device_lost, "parent");
        REFUSED(tachy_get_vector(1, 4, memory, 1, dense.sum, 1), device_lost, "parent");
    }
    OK(tachy_stream_synchronize(NULL));
    destroy_objects();
    OK(tachy_destroy_handle(handle));
    use_a_new_handle(on_cpu() ? "cpu" : "vulkan");
}

static void count_line(void *lines, tachy_layer_mode layer, const char *text) {
    (void)layer, (void)text, ++*(size_t *)lines;
}

static void a_child_keeps_the_cpus_objects_and_leaves_the_trace_alone(void) {
    struct stat before, after;
    create_objects();
    OK(tachy_trace_create(handle, "parent.trace"));
    predict_later();
    CHECK(stat("parent.trace", &before) == 0);
    in_a_child(use_what_is_inherited);
    CHECK(stat("parent.trace", &after) == 0 && after.st_size == before.st_size);
    check_dense(executor, 2, 1);
    destroy_objects();
}

static void *keep_busy(void *owner) {
    static float clean[PICTURE_VALUES];
    tachy_executor denoiser = new_denoiser(owner, NULL);
    while (!__atomic_load_n(&is_done, __ATOMIC_RELAXED)) denoise(denoiser, clean);
    OK(tachy_destroy_executor(denoiser));
    return NULL;
}

/* It spends its time in the locks that all handles share. */
static void *keep_creating(void *owner) {
    for (float x = 0; !__atomic_load_n(&is_done, __ATOMIC_RELAXED);) {
        void *block = upload(owner, &x, sizeof x);
        OK(tachy_sscal(owner, 1, &x, block, 1));
        OK(tachy_free(owner, block));
        OK(tachy_destroy_handle(new_handle("cpu", 3)));
    }
    return NULL;
}

static void use_the_cpu(void) { use_a_new_handle("cpu"); }

static void a_new_handle_works_whatever_the_parent_was_doing(void) {
    tachy_handle owner = new_handle("cpu", 3);
    pthread_t threads[2];
    OK(tachy_set_layer_mode(owner, tachy_layer_mode_log_trace | tachy_layer_mode_log_profile));
    CHECK(!pthread_create(&threads[0], NULL, keep_busy, owner) && !pthread_create(&threads[1], NULL, keep_creating, owner));
    /* AddressSanitizer's own locks do not survive such a fork. */
    for (int round = 0; round < (IS_SANITIZED ? 0 : is_long_run() ? 500 : on_cpu() ? 30 : 3); round++)
        in_a_child(use_the_cpu);
    __atomic_store_n(&is_done, 1, __ATOMIC_RELAXED);
    CHECK(!pthread_join(threads[0], NULL) && !pthread_join(threads[1], NULL));
    OK(tachy_destroy_handle(owner));
    OK(tachy_flush_profile());
}

static pthread_barrier_t meeting;

static int32_t hold_the_prediction(void *user, const tachy_tensor *input, const tachy_tensor *output,
                                   const void *parameters) {
    (void)user, (void)input, (void)output, (void)parameters;
    pthread_barrier_wait(&meeting), pthread_barrier_wait(&meeting);
    return 0;
}

static void find_the_prediction_gone(void) {
    REFUSED(tachy_result_wait(result, -1), cancelled, "parent");
    REFUSED(tachy_clear_executor(executor), invalid_handle, "parent");
    destroy_objects();
}

static void a_child_does_not_wait_for_its_parents_prediction(void) {
    tachy_handle owner = new_handle("cpu", 1);
    tachy_stage_options stage = {.struct_size = sizeof stage, .callback = hold_the_prediction};
    tachy_program plain = load_model(owner, dense_model(NULL)), staged;
    CHECK(pthread_barrier_init(&meeting, NULL, 2) == 0);
    OK(tachy_add_stage_after(plain, "sum", &stage, &staged));
    OK(tachy_create_executor(owner, staged, NULL, &executor));
    make_dense_case(&dense, 1, 0);
    memory = NULL;
    OK(tachy_predict_async(executor, dense.inputs, 2, NULL, &result));
    pthread_barrier_wait(&meeting);
    in_a_child(find_the_prediction_gone);
    pthread_barrier_wait(&meeting);
    OK(tachy_result_wait(result, -1));
    destroy_objects();
    OK(tachy_destroy_program(plain));
    OK(tachy_destroy_program(staged));
    OK(tachy_destroy_handle(owner));
}

int main(int argc, char **argv) {
    const test tests[] = {
        TEST(a_child_keeps_the_cpus_objects_and_leaves_the_trace_alone),
        TEST(a_new_handle_works_whatever_the_parent_was_doing),
        TEST(a_child_does_not_wait_for_its_parents_prediction),
    };
    static size_t lines;
    OK(tachy_set_log_callback(count_line, &lines));
    return run_tests(argc, argv, tests, COUNT(tests));
}
