/* A plug-in that uses Tachy, through the shared library or with the static one inside it. */
#include "harness.h"
#include "models.h"

static void work(void) {
    static float values[1 << 18];
    float sum = 1;
    tachy_handle owner = new_handle(device, 2);
    tachy_executor executor = new_executor(owner, dense_model(NULL));
    dense_case dense;
    tachy_result result;
    make_dense_case(&dense, 2, 0);
    OK(tachy_predict_async(executor, dense.inputs, 2, NULL, &result));
    OK(tachy_result_wait(result, -1));
    check_dense_result(result, &dense);
    /* It is long enough to start the pool. */
    OK(tachy_sasum(owner, on_cpu() ? COUNT(values) : 1, values, 1, &sum));
    CHECK(sum == 0);
    OK(tachy_destroy_result(result));
    OK(tachy_destroy_executor(executor));
    OK(tachy_destroy_handle(owner));
}

/* Gives 77 if there is no such device. */
int use_tachy(const char *name, int is_first) {
    if (is_first) return run_tests(2, (char *[]){"plug-in", (char *)name}, &(test)TEST(work), 1);
    device = name;
    work();
    return 0;
}

__attribute__((destructor)) static void clean_up_nothing(void) {
    REFUSED(tachy_destroy_handle(NULL), invalid_handle, "is null");
}
