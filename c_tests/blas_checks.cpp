// rocBLAS's order of checks and its quick returns, and the checks on memory that it does not have.
#include <climits>
#include <cstdlib>

#include "blas_problem.h"

const float ZERO = 0, ONE = 1, TWO = 2;
const tachy_operation BAD = tachy_operation(110);
static float a[16], b[16], c[16];

static void reductions_need_a_result_and_zero_it_when_empty() {
    float sums[] = {-1, -1, -1};
    int position = -1;
    REFUSED(tachy_sasum(nullptr, 0, nullptr, 0, nullptr), invalid_handle, "handle");
    REFUSED(tachy_sasum(handle, 0, nullptr, 1, nullptr), invalid_pointer, "tachy_sasum: result is null");
    REFUSED(tachy_snrm2_batched(handle, 1, nullptr, 1, 0, nullptr), invalid_pointer, "result is null");
    REFUSED(tachy_snrm2(handle, 1, nullptr, 1, sums), invalid_pointer, "x is null");
    OK(tachy_snrm2_batched(handle, 1, nullptr, 1, -1, sums));
    CHECK(sums[0] == -1);
    OK(tachy_sasum_batched(handle, -1, nullptr, 1, 2, sums));
    OK(tachy_isamin(handle, 5, nullptr, 0, &position));
    CHECK(sums[0] == 0 && sums[1] == 0 && sums[2] == -1 && position == 0);

    OK(tachy_sdot_batched(handle, 1, nullptr, 1, nullptr, 1, 0, nullptr));
    REFUSED(tachy_sdot(handle, 0, nullptr, 1, nullptr, 1, nullptr), invalid_pointer, "result is null");
    OK(tachy_sdot(handle, -1, nullptr, 1, nullptr, 1, sums + 2));
    CHECK(sums[2] == 0);
}

static void level_1_returns_before_it_looks_at_pointers() {
    const float identity[] = {-2, 0, 0, 0, 0};
    OK(tachy_saxpy(handle, -1, nullptr, nullptr, 1, nullptr, 1));
    OK(tachy_saxpy_batched(handle, 1, nullptr, nullptr, 1, nullptr, 1, -1));
    REFUSED(tachy_saxpy(handle, 1, nullptr, nullptr, 1, nullptr, 1), invalid_pointer, "alpha is null");
    OK(tachy_saxpy(handle, 1, &ZERO, nullptr, 1, nullptr, 1));
    OK(tachy_saxpy(handle, 1, OnDevice<float>{0}, nullptr, 1, nullptr, 1));
    OK(tachy_sscal(handle, 0, nullptr, nullptr, 1));
    OK(tachy_sscal(handle, 1, nullptr, nullptr, 0));
    REFUSED(tachy_sscal(handle, 1, &ONE, nullptr, 1), invalid_pointer, "x is null");
    OK(tachy_scopy(handle, 0, nullptr, 1, nullptr, 1));
    OK(tachy_sswap(handle, -1, nullptr, 1, nullptr, 1));
    OK(tachy_srot(handle, 0, nullptr, 1, nullptr, 1, nullptr, nullptr));
    OK(tachy_srotm(handle, 0, nullptr, 1, nullptr, 1, nullptr));
    REFUSED(tachy_srotm(handle, 1, nullptr, 1, nullptr, 1, nullptr), invalid_pointer, "param is null");
    OK(tachy_srotm(handle, 1, nullptr, 1, nullptr, 1, identity));
    OK(tachy_srotg_batched(handle, nullptr, nullptr, nullptr, nullptr, 0));
    OK(tachy_srotmg_batched(handle, nullptr, nullptr, nullptr, nullptr, nullptr, -1));
}

static void level_2_checks_values_then_sizes_then_pointers() {
    auto gemv = [](tachy_operation operation, int m, int n, int lda, int incx, int incy, const float *alpha = nullptr,
                   const float *beta = nullptr, float *y = nullptr) {
        return tachy_sgemv(handle, operation, m, n, alpha, nullptr, lda, nullptr, incx, beta, y, incy);
    };
    REFUSED(gemv(BAD, -1, 1, 1, 1, 1), invalid_value, "transA is 110");
    REFUSED(gemv(N, -1, 0, 1, 1, 1), invalid_size, "m is -1");
    REFUSED(gemv(N, 0, -1, 1, 1, 1), invalid_size, "n is -1");
    REFUSED(gemv(N, 0, 0, 0, 1, 1), invalid_size, "lda is 0, but must be at least 1");
    REFUSED(gemv(T, 3, 0, 2, 1, 1), invalid_size, "lda is 2, but must be at least 3");
    REFUSED(gemv(N, 0, 0, 1, 0, 1), invalid_size, "incx is 0");
    REFUSED(gemv(N, 0, 0, 1, 1, 0), invalid_size, "incy is 0");
    OK(gemv(N, 0, 2, 1, 1, 1));
    OK(gemv(N, 2, 0, 2, 1, 1));
    REFUSED(gemv(N, 2, 2, 2, 1, 1, nullptr, &ONE), invalid_pointer, "alpha is null");
    REFUSED(gemv(N, 2, 2, 2, 1, 1, &ZERO), invalid_pointer, "beta is null");
    OK(gemv(N, 2, 2, 2, 1, 1, &ZERO, &ONE));
    REFUSED(gemv(N, 2, 2, 2, 1, 1, &ZERO, &TWO), invalid_pointer, "y is null");
    OK(gemv(N, 2, 2, 2, 1, 1, &ZERO, &TWO, c));
    REFUSED(gemv(N, 2, 2, 2, 1, 1, &ONE, &TWO, c), invalid_pointer, "A is null");

    REFUSED(tachy_sger(handle, 0, 0, nullptr, nullptr, 1, nullptr, 0, nullptr, 1), invalid_size, "incy is 0");
    REFUSED(tachy_sger(handle, 3, 0, nullptr, nullptr, 1, nullptr, 1, nullptr, 2), invalid_size, "lda is 2");
    REFUSED(tachy_sger_batched(handle, 0, 0, nullptr, nullptr, 1, nullptr, 1, nullptr, 1, -1), invalid_size,
            "batch_count");
    OK(tachy_sger(handle, 3, 0, nullptr, nullptr, 1, nullptr, 1, nullptr, 3));
    OK(tachy_sger(handle, 3, 3, &ZERO, nullptr, 1, nullptr, 1, nullptr, 3));
}

static void gemm_checks_values_then_sizes_then_pointers() {
    auto sized = [](tachy_operation first, tachy_operation second, int m, int n, int k, int lda, int ldb, int ldc) {
        return tachy_sgemm(handle, first, second, m, n, k, nullptr, nullptr, lda, nullptr, ldb, nullptr, nullptr, ldc);
    };
    REFUSED(sized(N, BAD, -1, 0, 0, 0, 0, 0), invalid_value, "transB is 110");
    REFUSED(sized(N, N, 0, 0, -1, 0, 0, 0), invalid_size, "k is -1");
    REFUSED(sized(N, N, 2, 0, 4, 1, 4, 2), invalid_size, "lda is 1, but must be at least 2");
    REFUSED(sized(T, N, 2, 0, 4, 3, 4, 2), invalid_size, "lda is 3, but must be at least 4");
    REFUSED(sized(N, N, 2, 3, 4, 2, 3, 2), invalid_size, "ldb is 3, but must be at least 4");
    REFUSED(sized(N, T, 2, 3, 4, 2, 2, 2), invalid_size, "ldb is 2, but must be at least 3");
    REFUSED(sized(N, N, 2, 3, 4, 2, 4, 1), invalid_size, "ldc is 1");
    OK(sized(N, N, 0, 3, 0, 0, 0, 0));
    REFUSED(sized(N, N, 2, 3, 4, 2, 4, 2), invalid_pointer, "beta is null");

    auto pointed = [](int k, const float *alpha, const float *beta, float *out) {
        return tachy_sgemm(handle, N, N, 2, 2, k, alpha, nullptr, 2, nullptr, 2, beta, out, 2);
    };
    OK(pointed(0, nullptr, &ONE, nullptr));
    OK(pointed(2, &ZERO, &ONE, nullptr));
    OK(pointed(2, OnDevice<float>{0}, OnDevice<float>{1}, nullptr));
    REFUSED(pointed(0, nullptr, &TWO, nullptr), invalid_pointer, "C is null");
    OnDevice<float> out{1, 2, 3, 4};
    OK(pointed(0, nullptr, &TWO, out));
    OK(pointed(2, OnDevice<float>{0}, &TWO, out));
    REFUSED(pointed(2, nullptr, &TWO, out), invalid_pointer, "alpha is null");
    REFUSED(pointed(2, &ONE, &TWO, out), invalid_pointer, "A is null");
    CHECK(out.is({4, 8, 12, 16}));
}

static void an_output_that_is_an_input_must_match_it() {
    auto gemm = [](const float *beta, const void *in, tachy_datatype in_type, int ldc, void *out, int ldd) {
        return tachy_gemm_ex(handle, N, N, 2, 2, 2, &ONE, a, F32, 2, b, F32, 2, beta, in, in_type, ldc, out, F32, ldd,
                             F32, tachy_gemm_algo_standard, 0, 0);
    };
    REFUSED(gemm(&ONE, a, F32, 2, c, 1), invalid_size, "ldd is 1");
    REFUSED(gemm(&ONE, c, F32, 2, c, 3), invalid_size, "d is c");
    REFUSED(gemm(&ONE, c, F16, 2, c, 2), invalid_value, "d is c, but with another type");
    REFUSED(gemm(&ONE, nullptr, F32, 2, c, 2), invalid_pointer, "c is null");
    OK(gemm(&ZERO, nullptr, F32, 2, c, 2));

    REFUSED(tachy_sgeam(handle, T, N, 2, 2, &ONE, c, 2, &ONE, b, 2, c, 2), invalid_size, "C is A");
    REFUSED(tachy_sgeam(handle, N, N, 0, 2, &ONE, a, 2, &ONE, c, 3, c, 2), invalid_size, "C is B");
    REFUSED(tachy_sgeam(handle, N, T, 2, 3, &ONE, a, 2, &ONE, b, 2, c, 2), invalid_size, "ldb is 2");
    OK(tachy_sgeam(handle, N, N, 2, 0, nullptr, nullptr, 2, nullptr, nullptr, 2, nullptr, 2));
    OK(tachy_sgeam(handle, N, N, 2, 2, &ZERO, nullptr, 2, &ZERO, nullptr, 2, c, 2));
    OnDevice<float> left{1, 2, 3, 4}, both{10, 20, 30, 40};
    OK(tachy_sgeam(handle, T, N, 2, 2, &ONE, left, 2, &TWO, both, 2, both, 2));
    CHECK(both.is({21, 43, 62, 84}));
}

static void results_scalars_and_lists_stay_within_their_allocations() {
    OnDevice<float> x{1, 2, 3, 4}, results{-1, -1};
    OnDevice<float *> list{x.data, x.data + 2}, with_null{x.data, nullptr};
    REFUSED(tachy_sasum_strided_batched(handle, 1, x, 1, 1, 3, results), invalid_size, "result: 12 bytes");
    REFUSED(tachy_sscal_batched(handle, 2, &TWO, list, 1, 3), invalid_size, "x: 24 bytes");
    REFUSED(tachy_sscal_batched(handle, 3, &TWO, list, 1, 2), invalid_size, "x: pointer 1: 12 bytes at offset 8");
    REFUSED(tachy_sscal_batched(handle, 2, &TWO, with_null, 1, 2), invalid_pointer, "x: pointer 1 is null");
    auto complex = [](float *values) { return reinterpret_cast<tachy_float_complex *>(values); };
    REFUSED(tachy_cscal(handle, 1, complex(results + 1), complex(x), 1), invalid_size, "alpha: 8 bytes");
    CHECK(x.is({1, 2, 3, 4}) && results.is({-1, -1}));
}

static void huge_and_backward_extents_are_refused() {
    OnDevice<float> x{1, 2, 3, 4};
    REFUSED(tachy_sscal(handle, INT_MAX, &TWO, x, INT_MAX), invalid_size, "x: ");
    REFUSED(tachy_scopy(handle, 2, a, 1, x, INT_MIN), invalid_size, "y: ");
    REFUSED(tachy_sger(handle, 1, 2, &ONE, a, 1, b, 1, x, INT_MAX), invalid_size, "A: ");
    for (tachy_stride stride : {int64_t(-2), int64_t(-1000000), INT64_MIN, INT64_MAX, INT64_MAX / 4})
        REFUSED(tachy_sscal_strided_batched(handle, 2, &TWO, x + 1, 1, stride, 2), invalid_size, "x: ");
    CHECK(x.is({1, 2, 3, 4}));
}

static void freed_gpu_memory_is_refused() {
    tachy_handle gpu = on_cpu() ? other_handle() : handle;
    tachy_device_info info = {};
    info.struct_size = sizeof info;
    OK(tachy_get_device(gpu, &info));
    if (info.kind == tachy_device_kind_cpu) return;
    float *freed = OnDevice<float>({1, 2}, gpu), *list[] = {a, freed}, result;
    REFUSED(tachy_sasum(handle, 2, freed, 1, &result), invalid_pointer, "x: the memory has been freed");
    REFUSED(tachy_sasum(handle, 2, a, 1, freed), invalid_pointer, "result: the memory has been freed");
    REFUSED(tachy_sscal(handle, 2, freed, a, 1), invalid_pointer, "alpha: the memory has been freed");
    REFUSED(tachy_sscal_batched(handle, 2, &TWO, list, 1, 2), invalid_pointer,
            "x: pointer 1: the memory has been freed");
    REFUSED(tachy_srotg(handle, a, b, c, freed), invalid_pointer, "s: the memory has been freed");
    REFUSED(tachy_get_vector(2, 4, freed, 1, a, 1), invalid_pointer, "x: the memory has been freed");
}

static void a_destroyed_handle_is_refused() {
    tachy_handle gone = new_handle(device, 1);
    OK(tachy_sscal(gone, 2, &TWO, a, 1));
    OK(tachy_destroy_handle(gone));
    REFUSED(tachy_sscal(gone, 2, &TWO, a, 1), invalid_handle, "handle");
}

static void f64_is_refused_by_name_where_the_device_lacks_it() {
    double x = 3, two = 2;
    const char *disabled = getenv("TACHY_VULKAN_DISABLE");
    if (on_cpu() || !disabled || disabled != std::string("f64")) return;
    REFUSED(tachy_dscal(handle, 1, &two, &x, 1), not_implemented, "f64");
    REFUSED(tachy_dot_ex(handle, 1, a, F32, 1, b, F32, 1, &x, F64, F64), not_implemented, "f64");
    CHECK(x == 3);
}

static void written_members_may_interleave_but_not_overlap() {
    const std::vector<float> zeros(12, 0);
    OnDevice<float> x{1, 1, 1, 1}, y(zeros);
    const float *xs[] = {x, x, x};
    float *ys[] = {y, y, y + 8};
    REFUSED(tachy_saxpy_batched(handle, 4, &ONE, xs, 1, ys, 1, 3), invalid_size, "y: members of the batch overlap");
    REFUSED(tachy_saxpy_strided_batched(handle, 4, &ONE, x, 1, 0, y, 1, 2, 3), invalid_size, "overlap");
    CHECK(y.is(zeros));
    OK(tachy_saxpy_strided_batched(handle, 4, &ONE, x, 1, 0, y, 3, 1, 3));
    CHECK(y.is(std::vector<float>(12, 1)));
}

static void a_scalar_may_lie_in_the_output() {
    OnDevice<float> x(std::vector<float>(8192, 2));
    OK(tachy_sscal(handle, 8192, x, x, 1));
    CHECK(x.is(std::vector<float>(8192, 4)));
}

static void the_address_past_an_allocation_is_not_host_memory() {
    OnDevice<float> x{1, 2, 3, 4};
    float sum;
    REFUSED(tachy_sasum(handle, 1, x + 4, 1, &sum), invalid_size, "x");
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(reductions_need_a_result_and_zero_it_when_empty),
        TEST(level_1_returns_before_it_looks_at_pointers),
        TEST(level_2_checks_values_then_sizes_then_pointers),
        TEST(gemm_checks_values_then_sizes_then_pointers),
        TEST(an_output_that_is_an_input_must_match_it),
        TEST(results_scalars_and_lists_stay_within_their_allocations),
        TEST(huge_and_backward_extents_are_refused),
        TEST(written_members_may_interleave_but_not_overlap),
        TEST(a_scalar_may_lie_in_the_output),
        TEST(the_address_past_an_allocation_is_not_host_memory),
        TEST(freed_gpu_memory_is_refused),
        TEST(a_destroyed_handle_is_refused),
        TEST(f64_is_refused_by_name_where_the_device_lacks_it),
    };
    return finish(run_tests(argc, argv, tests, COUNT(tests)));
}
