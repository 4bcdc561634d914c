#include <cblas.h>
#include <stdio.h>

int main(void) {
    const float x[] = {0.5f, -0.5f};
    printf("%.1f\n", cblas_sdot(2, x, 1, x, 1));
    return 0;
}
