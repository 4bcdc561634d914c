// A program written for rocBLAS: it finds the largest eigenvalue of a Hermitian matrix by power iteration.
// Porting it changed only the lines that name a HIP call in a comment.
#include <rocblas/rocblas.h>

#include <cstdlib>
#include <iostream>
#include <vector>

static void check(rocblas_status status) {
    if (status == rocblas_status_success) return;
    std::cerr << rocblas_status_to_string(status) << "\n";
    std::exit(1);
}

int main() {
    using complex = rocblas_float_complex;
    const rocblas_int n = 64;
    const complex one = 1, zero = 0;

    // The identity plus u times its conjugate transpose has the eigenvalue 1 + |u|².
    std::vector<complex> u(n), identity(n * n, zero);
    float expected = 1;
    for (rocblas_int i = 0; i < n; i++) {
        u[i] = complex(i % 3, i % 5) / 8.0f;
        expected += std::real(u[i] * std::conj(u[i]));
        identity[i + i * n] = one;
    }

    rocblas_handle handle;
    hipStream_t stream;
    complex *a, *x, *y;
    check(rocblas_create_handle(&handle));
    check(tachy_create_stream(handle, &stream));                       // hipStreamCreate
    check(tachy_malloc(handle, (void **)&a, n * n * sizeof(complex))); // hipMalloc
    check(tachy_malloc(handle, (void **)&x, n * sizeof(complex)));     // hipMalloc
    check(tachy_malloc(handle, (void **)&y, n * sizeof(complex)));     // hipMalloc
    check(tachy_memcpy(handle, x, u.data(), n * sizeof(complex)));     // hipMemcpy
    check(rocblas_set_stream(handle, stream));
    check(rocblas_set_pointer_mode(handle, rocblas_pointer_mode_host));
    check(rocblas_set_matrix(n, n, sizeof(complex), identity.data(), n, a, n));
    check(rocblas_cgerc(handle, n, n, &one, x, 1, x, 1, a, n));

    check(rocblas_set_vector(n, sizeof(complex), &identity[n], 1, x, 1));
    for (int step = 0; step < 8; step++) {
        float length;
        check(rocblas_cgemv(handle, rocblas_operation_none, n, n, &one, a, n, x, 1, &zero, y, 1));
        check(rocblas_scnrm2(handle, n, y, 1, &length));
        const float scale = 1 / length;
        check(rocblas_csscal(handle, n, &scale, y, 1));
        check(rocblas_cswap(handle, n, x, 1, y, 1));
    }
    complex eigenvalue;
    check(rocblas_cgemv(handle, rocblas_operation_none, n, n, &one, a, n, x, 1, &zero, y, 1));
    check(rocblas_cdotc(handle, n, x, 1, y, 1, &eigenvalue));
    std::cout << "found " << eigenvalue.real() << ", expected " << expected << "\n";

    for (complex *memory : {a, x, y}) check(tachy_free(handle, memory)); // hipFree
    check(tachy_destroy_stream(stream));                                 // hipStreamDestroy
    check(rocblas_destroy_handle(handle));
    return std::abs(eigenvalue - expected) < 1e-5f * expected ? 0 : 1;
}
