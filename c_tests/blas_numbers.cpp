// BLAS on the values that other libraries have got wrong, and rotations against known answers.
#include <cfenv>
#include <cmath>
#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "blas_problem.h"

using Floats = std::vector<float>;
const float ZERO = 0, ONE = 1, TWO = 2, INF = INFINITY, NOT = NAN;

static bool near(double got, double wanted, double tolerance = 3e-7) {
    return std::isinf(wanted) ? got == wanted : std::abs(got - wanted) <= tolerance * std::abs(wanted);
}

// Whether both the real and the complex routine give it.
static bool has_norm(const Floats &values, float expected, double tolerance = 3e-7) {
    float real = -1, complex = -1;
    Floats pairs = values;
    pairs.resize((values.size() + 1) / 2 * 2);
    OK(tachy_snrm2(handle, values.size(), OnDevice<float>(values), 1, &real));
    OK(tachy_scnrm2(handle, pairs.size() / 2, reinterpret_cast<tachy_float_complex *>(pairs.data()), 1, &complex));
    if (std::isnan(expected)) return std::isnan(real) && std::isnan(complex);
    return near(real, expected, tolerance) && near(complex, expected, tolerance);
}

static void nrm2_neither_overflows_nor_underflows() {
    CHECK(has_norm({2e20f}, 2e20f) && has_norm({2e-28f}, 2e-28f) && has_norm({3e20f, 4e20f}, 5e20f));
    CHECK(has_norm({3e-30f, -4e-30f}, 5e-30f) && has_norm({1e-30f, 1, 3e38f}, 3e38f));
    CHECK(has_norm(Floats(90000, 1e35f), 3e37f, 1e-6) && has_norm(Floats(90000, 1e-35f), 3e-33f, 1e-6));
    CHECK(has_norm({0, 0}, 0) && has_norm({3e38f, 3e38f}, INF) && has_norm({1, -INF, INF}, INF));
    CHECK(has_norm({INF, NOT}, NOT) && has_norm({NOT, INF}, NOT) && has_norm({0, NOT, 0}, NOT));
    Floats late(100000, 1e-25f);
    late[99998] = 3e25f, late[7] = 4e25f;
    CHECK(has_norm(late, 5e25f));
    for (double scale : {1e300, 1e-300, 1e160, 1e-160}) {
        double values[] = {3 * scale, 0, -4 * scale, 0}, real, complex;
        if (lacks_f64(tachy_dnrm2(handle, 4, values, 1, &real))) continue;
        OK(tachy_dznrm2(handle, 2, reinterpret_cast<tachy_double_complex *>(values), 1, &complex));
        CHECK(near(real, 5 * scale, 1e-15) && near(complex, 5 * scale, 1e-15));
    }
}

static void long_sums_stay_accurate() {
    const int n = 5000000;
    OnDevice<float> x(Floats(n, 0.1f));
    float sum, dot, norm;
    OK(tachy_sasum(handle, n, x, 1, &sum));
    OK(tachy_sdot(handle, n, x, 1, x, 1, &dot));
    OK(tachy_snrm2(handle, n, x, 1, &norm));
    double tenth = 0.1f;
    CHECK(near(sum, n * tenth, 2e-6) && near(dot, n * tenth * tenth, 2e-6) && near(norm, std::sqrt(n) * tenth, 2e-6));
}

// Checks the answer for real and complex vectors, and iamin's on the reciprocals.
static void check_largest(const Floats &values, int expected) {
    Floats reciprocals;
    std::vector<tachy_float_complex> turned;
    std::vector<double> doubles(values.begin(), values.end());
    for (float value : values) reciprocals.push_back(1 / value), turned.push_back({value / 4, -3 * value / 4});
    int n = values.size(), found[] = {-1, -1, -1, expected};
    OK(tachy_isamax(handle, n, OnDevice<float>(values), 1, found));
    OK(tachy_isamin(handle, n, reciprocals.data(), 1, found + 1));
    OK(tachy_icamax(handle, n, turned.data(), 1, found + 2));
    tachy_status status = tachy_idamax(handle, n, doubles.data(), 1, found + 3);
    CHECK(status == tachy_status_success || lacks_f64(status));
    for (int position : found) CHECK(position == expected);
}

static void iamax_finds_the_first_nan_or_else_the_first_largest() {
    check_largest({1, -5, 5, 5}, 2);
    check_largest({0, 0, 0}, 1);
    check_largest({0, NOT, 2}, 2);
    check_largest({1, INF, NOT}, 3);
    check_largest({1, -INF, INF}, 2);
    for (int first : {0, 15, 64, 4099, 150000}) {
        Floats values(300001, 1);
        values[first] = -8, values[first + 1] = values[first + 70000] = values[300000] = 8;
        check_largest(values, first + 1);
        values[first + 2] = values[299999] = NOT;
        check_largest(values, first + 3);
    }
    // By |re| + |im| the first is larger, and by modulus the second.
    tachy_float_complex pair[] = {{3, 3}, {5, 0}};
    int position;
    OK(tachy_icamax(handle, 2, pair, 1, &position));
    CHECK(position == 1);
}

static void factors_of_zero_hide_nan_in_products() {
    for (int n : {5, 17, 65}) {
        OnDevice<float> ones(Floats(n * n, 1)), nans(Floats(n * n, NOT)), c(Floats(n * n, NOT)), y(Floats(n, NOT));
        OK(tachy_sgemm(handle, N, N, n, n, n, &ONE, ones, n, ones, n, &ZERO, c, n));
        OK(tachy_sgemv(handle, N, n, n, &ONE, ones, n, ones, 1, &ZERO, y, 1));
        CHECK(c.is(Floats(n * n, n)) && y.is(Floats(n, n)));
        OK(tachy_sgemm(handle, N, N, n, n, n, &ZERO, nans, n, nans, n, &ONE, c, n));
        OK(tachy_sgemm(handle, N, N, n, n, n, &ZERO, nans, n, nans, n, &TWO, c, n));
        CHECK(c.is(Floats(n * n, 2 * n)));
        OK(tachy_sgemm(handle, N, N, n, n, n, &ZERO, ones, n, ones, n, &ZERO, nans, n));
        CHECK(nans.is(Floats(n * n, 0)));
    }
}

static void scal_by_zero_keeps_nan() {
    OnDevice<float> x{NOT, INF, 1}, zero{0};
    for (const float *alpha : {&ZERO, static_cast<const float *>(zero.data)}) {
        OK(tachy_sscal(handle, 3, alpha, x, 1));
        Floats after = x.read();
        CHECK(std::isnan(after[0]) && std::isnan(after[1]) && after[2] == 0);
    }
}

static void a_real_factor_keeps_the_parts_of_a_complex_number_apart() {
    tachy_float_complex x = {INF, 1}, y = {1, INF}, one = {1, 0}, sum = {0, 0};
    OK(tachy_csscal(handle, 1, &TWO, &x, 1));
    OK(tachy_caxpy(handle, 1, &one, &y, 1, &sum, 1));
    CHECK(x.x == INF && x.y == 2 && sum.x == 1 && sum.y == INF);
}

static void copy_and_swap_keep_every_bit() {
    const std::vector<uint32_t> odd = {0x7f800001, 0x80000000, 1, 0xffc12345}, zeros(4);
    OnDevice<uint32_t> x(odd), y(zeros), z(zeros);
    auto floats = [](uint32_t *bits) { return reinterpret_cast<float *>(bits); };
    OK(tachy_scopy(handle, 4, floats(x), 1, floats(y), 1));
    OK(tachy_sswap(handle, 4, floats(y), -1, floats(z), -1));
    CHECK(y.is(zeros) && z.is(odd));
}

static void negative_increments_walk_back_or_end_the_call() {
    OnDevice<float> x{1, 2, 3}, y{0, 0, 0}, results{-1, -1};
    OK(tachy_saxpy(handle, 3, &ONE, x, -1, y, 1));
    OK(tachy_sscal(handle, 3, &TWO, x, -1));
    OK(tachy_snrm2(handle, 3, x, -1, results));
    OK(tachy_sasum(handle, 3, x, 0, results + 1));
    CHECK(y.is({3, 2, 1}) && x.is({1, 2, 3}) && results.is({0, 0}));
}

static void half_precision_is_summed_in_f32_and_rounded_to_nearest() {
    const uint16_t sixteen = 0x4c00, one = 0x3c00;
    std::vector<uint16_t> x(512, sixteen);
    float wide = 0;
    OK(tachy_gemm_ex(handle, T, N, 1, 1, 512, &ONE, x.data(), F16, 512, x.data(), F16, 512, &ZERO, &wide, F32, 1, &wide,
                     F32, 1, F32, tachy_gemm_algo_standard, 0, 0));
    CHECK(wide == 131072);
    std::vector<tachy_half> ones(4096, {one});
    tachy_half sum;
    OK(tachy_hdot(handle, 4096, ones.data(), 1, ones.data(), 1, &sum));
    CHECK(sum.data == 0x6c00);
    for (auto [alpha, bits] : {std::pair{1 + 3 / 4096.0f, 0x3c01}, {1 + 1 / 2048.0f, 0x3c00}, {70000.0f, 0x7c00}}) {
        uint16_t value = one;
        OK(tachy_scal_ex(handle, 1, &alpha, F32, &value, F16, 1, F32));
        CHECK(value == bits);
    }
}

static void integer_products_wrap() {
    const int8_t a = -128;
    int32_t alpha = 1 << 17, beta = 1, c = 5;
    OK(tachy_gemm_ex(handle, N, N, 1, 1, 1, &alpha, &a, I8, 1, &a, I8, 1, &beta, &c, I32, 1, &c, I32, 1, I32,
                     tachy_gemm_algo_standard, 0, 0));
    CHECK(c == INT32_MIN + 5);
}

static void a_batch_may_have_more_members_than_a_gpu_has_workgroups() {
    const int count = 70000;
    Floats values(count), squares(count);
    for (int i = 0; i < count; i++) values[i] = i % 1000, squares[i] = values[i] * values[i];
    OnDevice<float> x(values), product(Floats(count, NOT)), dot(Floats(count, NOT));
    OK(tachy_sgemm_strided_batched(handle, N, N, 1, 1, 1, &ONE, x, 1, 1, x, 1, 1, &ZERO, product, 1, 1, count));
    OK(tachy_sdot_strided_batched(handle, 1, x, 1, 1, x, 1, 1, count, dot));
    CHECK(product.is(squares) && dot.is(squares));
}

static void members_that_share_an_output_run_in_order() {
    OnDevice<float> x{1, 2, 3, 4, 5, 6}, y{10, 20}, two{2};
    OK(tachy_saxpy_strided_batched(handle, 2, two, x, 1, 2, y, 1, 0, 3));
    CHECK(y.is({28, 44}));
}

static void rotg_gives_the_known_rotations() {
    // a and b, then r, z, c and s.
    const double cases[][6] = {{0.3, 0.4, 0.5, 1 / 0.6, 0.6, 0.8},
                               {0.4, 0.3, 0.5, 0.6, 0.8, 0.6},
                               {-0.3, 0.4, 0.5, -1 / 0.6, -0.6, 0.8},
                               {-0.4, 0.3, -0.5, -0.6, 0.8, -0.6},
                               {-0.3, -0.4, -0.5, 1 / 0.6, 0.6, 0.8},
                               {0, 0, 0, 0, 1, 0},
                               {0, 1, 1, 1, 0, 1},
                               {1, 0, 1, 0, 1, 0},
                               {4e300, 3e300, 5e300, 0.6, 0.8, 0.6},
                               {4e-300, 3e-300, 5e-300, 0.6, 0.8, 0.6},
                               {1.6e308, 1.2e308, INFINITY, 0.6, 0.8, 0.6}};
    for (auto &known : cases) {
        double got[] = {known[0], known[1], NAN, NAN};
        OK(tachy_drotg(handle, got, got + 1, got + 2, got + 3));
        for (int i = 0; i < 4; i++) CHECK(near(got[i], known[2 + i], 1e-15));
    }
}

static void complex_rotg_zeroes_the_second_element() {
    const Value values[] = {0, 2, {0, -3}, {1, 2}, {-5e200, 1e200}, {1e-200, -2e-200}};
    auto raw = [](Value &value) { return reinterpret_cast<tachy_double_complex *>(&value); };
    for (Value a : values)
        for (Value b : values) {
            Value r = a, kept = b, s;
            double c, length = std::hypot(abs(a), abs(b));
            OK(tachy_zrotg(handle, raw(r), raw(kept), &c, raw(s)));
            CHECK(kept == b && c >= 0 && near(c * c + norm(s), 1, 1e-15));
            CHECK(abs(c * a + s * b - r) <= 1e-15 * length && abs(c * b - conj(s) * a) <= 1e-15 * length);
            CHECK(a != 0.0 || (c == 0 && s == 1.0));
        }
}

static void rotmg_gives_the_known_rotations() {
    // d1, d2, x1 and y1, then d1, d2, x1 and param, in which 9 is what it held.
    const double cases[][12] = {{2, 1, 3, 0, 2, 1, 3, -2, 9, 9, 9, 9},
                                {1, 1, 2, 1, 0.8, 0.8, 2.5, 0, 9, -0.5, 0.5, 9},
                                {1, 1, 1, 2, 0.8, 0.8, 2.5, 1, 0.5, 9, 9, 0.5},
                                {-1, 1, 1, 2, 0, 0, 0, -1, 0, 0, 0, 0},
                                {1, -1, 1, 2, 0, 0, 0, -1, 0, 0, 0, 0},
                                {0x1p26, 1, 0x1p-13, 0.5, 3.2, 0.8, 0.625, -1, 4096, -4096, 0.25, 1}};
    for (auto &known : cases) {
        double got[] = {known[0], known[1], known[2], 9, 9, 9, 9, 9};
        OK(tachy_drotmg(handle, got, got + 1, got + 2, known + 3, got + 3));
        for (int i = 0; i < 8; i++) CHECK(near(got[i], known[4 + i], 1e-15));
    }
}

static void rotmg_zeroes_the_second_element_and_keeps_the_length() {
    for (float first : {1e-20f, 3e-8f, 1.0f, 5e9f, 1e20f})
        for (float second : {1e-20f, 0.5f, 2e15f})
            for (float y1 : {1e-3f, -7.0f}) {
                float d1 = first, d2 = second, x1 = 3, param[5], x = 3, y = y1;
                OK(tachy_srotmg(handle, &d1, &d2, &x1, &y1, param));
                OK(tachy_srotm(handle, 1, &x, 1, &y, 1, param));
                double squared = 9.0 * first + 1.0 * second * y1 * y1;
                CHECK(near(x, x1, 1e-6) && near(1.0 * d1 * x1 * x1, squared, 1e-6) &&
                      1.0 * d2 * y * y <= 1e-12 * squared);
                for (float weight : {d1, d2}) CHECK(weight > 0x1p-24 && weight < 0x1p24);
            }
}

static void the_callers_floating_point_mode_changes_no_result() {
    auto results = [] {
        Floats tiny(200000, 3e-42f), thirds(37, 1 / 3.0f), all(4);
        OK(tachy_sasum(handle, 8, tiny.data(), 1, &all[0]));
        OK(tachy_snrm2(handle, tiny.size(), tiny.data(), 1, &all[1]));
        OK(tachy_sdot(handle, 37, thirds.data(), 1, thirds.data(), 1, &all[2]));
        OK(tachy_sscal(handle, 1, &TWO, tiny.data(), 1));
        all[3] = tiny[0];
        return all;
    };
    Floats expected = results();
    // Vulkan lets a device flush subnormal numbers.
    CHECK(!on_cpu() || (expected[0] == 8 * 3e-42f && expected[1] > 0 && expected[3] == 2 * 3e-42f));
    CHECK(fesetround(FE_UPWARD) == 0);
#if defined(__x86_64__)
    _mm_setcsr(_mm_getcsr() | 0x8040);
    auto flushes = [] { return (_mm_getcsr() & 0x8040) == 0x8040; };
#else
    __builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() | 1 << 24);
    auto flushes = [] { return __builtin_aarch64_get_fpcr() >> 24 & 1; };
#endif
    Floats got = results();
    CHECK(flushes() && fegetround() == FE_UPWARD && fesetenv(FE_DFL_ENV) == 0 && got == expected);
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(nrm2_neither_overflows_nor_underflows),
        TEST(long_sums_stay_accurate),
        TEST(iamax_finds_the_first_nan_or_else_the_first_largest),
        TEST(factors_of_zero_hide_nan_in_products),
        TEST(scal_by_zero_keeps_nan),
        TEST(a_real_factor_keeps_the_parts_of_a_complex_number_apart),
        TEST(copy_and_swap_keep_every_bit),
        TEST(negative_increments_walk_back_or_end_the_call),
        TEST(half_precision_is_summed_in_f32_and_rounded_to_nearest),
        TEST(integer_products_wrap),
        TEST(a_batch_may_have_more_members_than_a_gpu_has_workgroups),
        TEST(members_that_share_an_output_run_in_order),
        TEST(rotg_gives_the_known_rotations),
        TEST(complex_rotg_zeroes_the_second_element),
        TEST(rotmg_gives_the_known_rotations),
        TEST(rotmg_zeroes_the_second_element_and_keeps_the_length),
        TEST(the_callers_floating_point_mode_changes_no_result),
    };
    return finish(run_tests(argc, argv, tests, COUNT(tests)));
}
