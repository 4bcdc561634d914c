/* rocblas.h, which is built both as C and as C++. */
#include <rocblas/rocblas.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif
#include "harness.h"
#ifdef __cplusplus
}
#endif

static void calls_take_rocblas_types(void) {
    rocblas_double_complex x[] = {{1, 2}, {3, 4}}, i = {0, 1};
    rocblas_double_complex *list[] = {x, x + 1};
    rocblas_bfloat16 two, product;
    rocblas_atomics_mode mode;
    tachy_status status = rocblas_zscal_batched(handle, 1, &i, list, 1, 2);
    CHECK(status == rocblas_status_success ? x[1].x == -4 && x[1].y == 3 : !on_cpu());
    two.data = 0x4000;
    OK(rocblas_bfdot(handle, 1, &two, 1, &two, 1, &product));
    OK(rocblas_get_atomics_mode(handle, &mode));
    CHECK(product.data == 0x4080 && mode == rocblas_atomics_allowed);
    REFUSED(
        rocblas_scal_ex(handle, 1, &i, rocblas_datatype_f16_c, x, rocblas_datatype_f16_c, 1, rocblas_datatype_f32_c),
        not_implemented, "alpha_type 153");
#ifdef __cplusplus
    rocblas_float_complex z(3, 4);
    CHECK(std::abs(z) == 5 && 2 * z - 1 == rocblas_float_complex(5, 8) && (z *= z) / z == 1 && -z != z);
    CHECK(std::complex<float>(z) == std::complex<float>(-7, 24) && rocblas_double_complex(z).imag() == 24);
    CHECK(product == 4 && rocblas_bfloat16(1 + 1 / 256.0f) == 1 && rocblas_bfloat16(1 + 3 / 256.0f) == 1 + 1 / 64.0f);
#endif
}

static void the_ported_example_finds_its_answer(void) {
    CHECK(setenv("TACHY_DEVICE", device, 1) == 0 && system("'" EXAMPLE "' > output") == 0);
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(calls_take_rocblas_types), TEST(the_ported_example_finds_its_answer)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
