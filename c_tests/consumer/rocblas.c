#include <rocblas/rocblas.h>
#include <stdio.h>

int main(void) {
    float x[] = {0.5f, -0.5f}, dot = 0;
    rocblas_handle handle;
    if (rocblas_create_handle(&handle) || rocblas_sdot(handle, 2, x, 1, x, 1, &dot)) return 1;
    printf("%.1f\n", dot);
    return rocblas_destroy_handle(handle);
}
