/* What Netlib's programs do not try in libtachy_blas. It links that library alone, so it does without the harness. */
#include <cblas.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), _exit(1)))

void sgemm_batch_(const char *, const char *, const int *, const int *, const int *, const float *, const float **,
                  const int *, const float **, const int *, const float *, float **, const int *, const int *,
                  const int *);
void strsv_(const char *, const char *, const char *, const int *, const float *, const int *, float *, const int *);

/* qemu fails to fork a program that has threads. */
#if defined(_WIN32) || defined(EMULATED)
enum { FORKS = 0 };
#else
enum { FORKS = 12 };
#endif

static int told;

/* Ours stays in place for Fortran, so that both kinds of handler are seen. */
void cblas_xerbla(int position, const char *routine, const char *format, ...) {
    CHECK(strstr(routine, "cblas_sgemm") && !*format);
    told = position;
}

static void illegal_arguments_are_reported_and_change_nothing(void) {
    float a[4] = {1, 2, 3, 4}, c[4] = {0};
    const int two = 2, zero = 0;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 1, 2, 2, 1, a, 2, a, 1, 0, c, 2);
    CHECK(told == 11 && c[0] == 0);
    cblas_sgemm_batch_strided(CblasRowMajor, CblasNoTrans, CblasNoTrans, 1, 1, 2, 1, a, 1, 0, a, 1, 0, 0, c, 1, 1, 2);
    CHECK(told == 9 && c[0] == 0);
    const CBLAS_TRANSPOSE plain[] = {CblasNoTrans, CblasNoTrans};
    const int ones[] = {1, 1}, last_is_short[] = {1, 0};
    const float *in[] = {a, a};
    float *out[] = {c, c + 1};
    cblas_sgemm_batch(CblasColMajor, plain, plain, ones, ones, ones, a, in, last_is_short, in, ones, c, out, ones, 2, ones);
    CHECK(told == 9 && c[0] == 0);
    cblas_sgemm_batch(CblasColMajor, plain, plain, ones, ones, ones, a, in, ones, in, ones, c, out, ones, -1, ones);
    CHECK(told == 15);
    strsv_("u", "n", "n", &two, a, &two, a, &zero);
    CHECK(a[1] == 2);
}

static void level_1_has_the_references_conventions(void) {
    const float x[] = {3, 4, -4}, large[] = {16777216, 1};
    float y[3] = {0};
    CHECK(cblas_isamax(3, x, 1) == 1 && cblas_isamax(0, x, 1) == 0);
    CHECK(cblas_snrm2(2, x, -1) == 5 && cblas_snrm2(4, x, 0) == 6 && cblas_snrm2(0, x, 0) == 0);
    CHECK(cblas_sasum(2, x, -1) == 0);
    cblas_saxpy(3, 1, x, -1, y, 1);
    CHECK(y[0] == -4 && y[2] == 3);
    CHECK(cblas_dsdot(2, large, 1, large, 1) == 281474976710657.0);
}

static void batches_and_triangles_take_either_layout(void) {
    const float a[] = {1, 2, 3, 4, 5, 6, 7, 8}, alphas[] = {1, 2}, betas[] = {0, 0};
    float c[8];
    cblas_sgemm_batch_strided(CblasRowMajor, CblasNoTrans, CblasNoTrans, 1, 2, 2, 1, a, 2, 2, a, 2, 4, 0, c, 2, 2, 2);
    CHECK(c[0] == 7 && c[1] == 10 && c[2] == 43 && c[3] == 50);

    const CBLAS_TRANSPOSE plain[] = {CblasNoTrans, CblasNoTrans};
    const int ones[] = {1, 1}, sizes[] = {1, 2}, counts[] = {2, 1}, groups = 2;
    const float *left[] = {a + 1, a + 2, a}, *right[] = {a + 3, a + 3, a};
    float *out[] = {c, c + 1, c + 2};
    cblas_sgemm_batch(CblasRowMajor, plain, plain, ones, sizes, sizes, alphas, left, sizes, right, sizes, betas, out,
                      sizes, 2, counts);
    CHECK(c[0] == 8 && c[1] == 12 && c[2] == 14 && c[3] == 20);
    sgemm_batch_("NN", "NN", ones, sizes, sizes, alphas, left, ones, right, sizes, betas, out, ones, &groups, counts);
    CHECK(c[0] == 8 && c[1] == 12 && c[2] == 10 && c[3] == 22);

    c[2] = -1;
    cblas_sgemmt(CblasRowMajor, CblasUpper, CblasNoTrans, CblasTrans, 2, 2, 1, a, 2, a + 4, 2, 0, c, 2);
    CHECK(c[0] == 17 && c[1] == 23 && c[2] == -1 && c[3] == 53);
}

static void a_copy_may_shift_a_vector(void) {
    enum { LEN = 100000 };
    static double x[LEN];
    for (int i = 0; i < LEN; i++) x[i] = i;
    cblas_dcopy(LEN - 1, x + 1, 1, x, 1);
    cblas_dcopy(LEN - 2, x, -1, x + 2, -1);
    for (int i = 2; i < LEN; i++) CHECK(x[i] == i - 1);
}

/* A vector load that ran past an array would fault. */
static void arrays_may_end_with_their_page(void) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *block = mmap(NULL, 5 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(block != MAP_FAILED && !mprotect(block + page, 3 * page, PROT_READ));
    for (int turn = 0; turn < 16 * 36; turn++) {
        const int n = 1 + turn / 16, k = n / 3;
        const CBLAS_UPLO uplo = turn & 1 ? CblasUpper : CblasLower;
        const CBLAS_TRANSPOSE trans = turn & 2 ? CblasTrans : CblasNoTrans;
        const CBLAS_DIAG diag = turn & 4 ? CblasUnit : CblasNonUnit;
#define ARRAY(count) (turn & 8 ? (float *)(block + 4 * page) - (count) : (float *)(block + page))
        float x[36] = {0}, y[36];
        cblas_strmv(CblasColMajor, uplo, trans, diag, n, ARRAY(n * n), n, x, 1);
        cblas_stpmv(CblasColMajor, uplo, trans, diag, n, ARRAY(n * (n + 1) / 2), x, 1);
        cblas_stbsv(CblasColMajor, uplo, trans, CblasUnit, n, k, ARRAY(n * (k + 1)), k + 1, x, 1);
        cblas_sgbmv(CblasColMajor, trans, n, n, 0, k, 1, ARRAY(n * (k + 1)), k + 1, x, 1, 0, y, 1);
        CHECK(y[n - 1] == 0 && cblas_sasum(n, ARRAY(n), 1) == 0);
    }
}

/* Large enough for threads and a workspace. */
enum { SIDE = 210 };

static void multiply(float factor) {
    float *a = malloc(2 * SIDE * SIDE * sizeof *a), *c = a + SIDE * SIDE;
    for (int i = 0; i < SIDE * SIDE; i++) a[i] = factor;
    cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, SIDE, SIDE, SIDE, 1, a, SIDE, a, SIDE, 0, c, SIDE);
    for (int i = 0; i < SIDE * SIDE; i++) CHECK(c[i] == SIDE * factor * factor);
    for (int i = 0; i < 20; i++) CHECK(cblas_sasum(SIDE, a, 1) == SIDE * factor);
    free(a);
}

static void *keep_multiplying(void *factor) {
    for (int i = 0; i < 12; i++) multiply(*(float *)factor);
    return NULL;
}

/* The first forks race with the first calls, which open the device. */
static void threads_and_children_call_at_once(void) {
    pthread_t threads[3];
    static float factors[] = {1, 2, 3};
    for (int i = 0; i < 3; i++) CHECK(!pthread_create(&threads[i], NULL, keep_multiplying, &factors[i]));
    for (int i = 0; i < FORKS; i++) {
        int status;
        pid_t child = fork();
        if (!child) alarm(120), multiply(4), _exit(0);
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    for (int i = 0; i < 3; i++) CHECK(!pthread_join(threads[i], NULL));
}

static void fork_at_exit(void) {
    int status;
    pid_t child = fork();
    if (!child) _exit(0);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(void) {
    threads_and_children_call_at_once();
    if (FORKS) atexit(fork_at_exit);
    a_copy_may_shift_a_vector();
    arrays_may_end_with_their_page();
    level_1_has_the_references_conventions();
    batches_and_triangles_take_either_layout();
    illegal_arguments_are_reported_and_change_nothing();
    fputs("done\n", stderr);
    return 0;
}
