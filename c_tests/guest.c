/* The library as a guest in a process: its threads, its idleness and the floating-point mode. ctest also fails this
 * program if it prints anything. */
#include <fenv.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "harness.h"
#include "models.h"

static int threads_at_load;
static float clean[PICTURE_VALUES];

static int thread_count(void) { return count_entries("/proc/self/task"); }

/* The main thread and the test's. A thread stays listed for a moment after it is joined. */
static int is_alone(void) { return thread_count() == 2; }

/* One spinning thread would use the whole wait, even on a busy machine a good part of it. */
static int is_idle(void) {
    clock_t before = clock();
    usleep(200000);
    return clock() - before < CLOCKS_PER_SEC / 500;
}

static void no_thread_starts_at_load_or_outlives_the_last_object(void) {
    CHECK(threads_at_load == 1);
    OK(tachy_destroy_handle(handle));
    handle = new_handle(device, 4);
    tachy_executor executor = new_denoiser(handle, NULL);
    OK(tachy_destroy_handle(handle));
    denoise(executor, clean);
    if (on_cpu()) CHECK(thread_count() >= 5);
    OK(tachy_destroy_executor(executor));
    CHECK(eventually(is_alone));
    handle = new_handle(device, 0);
}

static void an_idle_executor_uses_no_processor_time(void) {
    tachy_handle owner = new_handle(device, 4);
    tachy_executor executor = new_denoiser(owner, NULL);
    denoise(executor, clean);
    CHECK(eventually(is_idle));
    OK(tachy_destroy_executor(executor));
    OK(tachy_destroy_handle(owner));
}

/* The control register without its sticky flags, and the bits in it that flush subnormal numbers to zero. */
#if defined(__x86_64__)
enum { FLUSH_TO_ZERO = 0x8040 };
static unsigned float_control(void) { return _mm_getcsr() & ~0x3fu; }
static void set_float_control(unsigned bits) { _mm_setcsr(bits); }
#elif defined(__aarch64__)
enum { FLUSH_TO_ZERO = 1 << 24 };
static unsigned float_control(void) { return __builtin_aarch64_get_fpcr(); }
static void set_float_control(unsigned bits) { __builtin_aarch64_set_fpcr(bits); }
#else
#error "Say how this processor flushes to zero"
#endif

typedef struct {
    float clean[PICTURE_VALUES];
    uint32_t doubled[2];
    float scaled[1 << 17], sums[3];
} answers;

/* Subnormal numbers, an overflow and inexact results, in calls on the quick path and in shared ones. */
static void compute_blas(tachy_handle owner, answers *into) {
    static const uint32_t bits[] = {3, 0x7f7fffff, 0x3eaaaaab, 0x3dcccccd};
    const float factor = 3, *inexact = into->scaled + 2;
    const int count = COUNT(into->scaled);
    for (int i = 0; i < count; i += COUNT(bits)) memcpy(into->scaled + i, bits, sizeof bits);
    OK(tachy_sscal(owner, 4, &factor, into->scaled, 1));
    OK(tachy_sscal(owner, count, &factor, into->scaled, 1));
    OK(tachy_sdot(owner, 2, inexact, 1, inexact, 1, &into->sums[0]));
    OK(tachy_snrm2(owner, 3, into->scaled, 4, &into->sums[1]));
    OK(tachy_sasum(owner, count / 4, inexact, 4, &into->sums[2]));
}

/* Works from a new handle, so that its threads start in the caller's mode, and checks that the mode stays. */
static void compute(answers *into) {
    unsigned control = float_control();
    int rounding = fegetround();
    tachy_handle owner = new_handle(device, 3);
    tachy_executor denoiser = new_denoiser(owner, NULL);
    denoise(denoiser, into->clean);
    compute_blas(owner, into);

    message graph = {0};
    add_input(&graph, "x", ONNX_FLOAT, "2");
    add_node(&graph, "double", "Add", "x,x", "y");
    add_output(&graph, "y", ONNX_FLOAT, "2");
    tachy_executor doubler = new_executor(owner, finish_model(graph));
    uint32_t subnormal_and_largest[] = {3, 0x7f7fffff};
    tachy_tensor input = {"x", tachy_datatype_f32_r, 1, {2}, subnormal_and_largest, sizeof subnormal_and_largest, 0};
    tachy_tensor output = float_output("y", into->doubled, sizeof into->doubled);
    OK(tachy_predict_into(doubler, &input, 1, &output, 1, NULL));
    tachy_result later;
    OK(tachy_predict_async(doubler, &input, 1, NULL, &later));
    OK(tachy_result_wait(later, -1));
    OK(tachy_result_output(later, 0, &output));
    CHECK(memcmp(output.data, into->doubled, sizeof into->doubled) == 0);
    OK(tachy_destroy_result(later));
    REFUSED(tachy_predict_into(doubler, &input, 0, NULL, 0, NULL), invalid_value, "missing");

    OK(tachy_destroy_executor(doubler));
    OK(tachy_destroy_executor(denoiser));
    OK(tachy_destroy_handle(owner));
    CHECK(float_control() == control && fegetround() == rounding);
}

static void the_floating_point_mode_is_kept_and_changes_no_result(void) {
    static const int roundings[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    static answers expected, got;
    compute(&expected);
    /* Vulkan lets a device flush subnormal numbers. */
    CHECK(expected.doubled[1] == 0x7f800000 && (expected.doubled[0] == 6 || !on_cpu()));
    for (size_t i = 0; i < COUNT(roundings); i++) {
        CHECK(fesetround(roundings[i]) == 0);
        set_float_control(float_control() | FLUSH_TO_ZERO);
        feclearexcept(FE_ALL_EXCEPT);
        feenableexcept(FE_OVERFLOW | FE_UNDERFLOW | FE_INVALID | FE_DIVBYZERO);
        compute(&got);
        CHECK(fesetenv(FE_DFL_ENV) == 0 && memcmp(&got, &expected, sizeof got) == 0);
    }
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(no_thread_starts_at_load_or_outlives_the_last_object),
        TEST(an_idle_executor_uses_no_processor_time),
        TEST(the_floating_point_mode_is_kept_and_changes_no_result),
    };
    threads_at_load = thread_count();
    return run_tests(argc, argv, tests, COUNT(tests));
}
