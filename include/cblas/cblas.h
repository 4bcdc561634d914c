/*
 * The CBLAS interface of libtachy_blas. See docs/drop-in.md.
 *
 * Every function may be called from any thread, has finished when it returns, and keeps no pointer.
 *
 * Generated from src/blas/table: run `TACHY_UPDATE_HEADER=1 cargo test --test cblas` after a change there.
 */

#ifndef CBLAS_H
#define CBLAS_H

#include <stddef.h>

#define CBLAS_INDEX size_t
#define CBLAS_INT int
#define CBLAS_ORDER CBLAS_LAYOUT

typedef enum CBLAS_LAYOUT { CblasRowMajor = 101, CblasColMajor = 102 } CBLAS_LAYOUT;
typedef enum CBLAS_TRANSPOSE { CblasNoTrans = 111, CblasTrans = 112, CblasConjTrans = 113 } CBLAS_TRANSPOSE;
typedef enum CBLAS_UPLO { CblasUpper = 121, CblasLower = 122 } CBLAS_UPLO;
typedef enum CBLAS_DIAG { CblasNonUnit = 131, CblasUnit = 132 } CBLAS_DIAG;
typedef enum CBLAS_SIDE { CblasLeft = 141, CblasRight = 142 } CBLAS_SIDE;

#ifdef __cplusplus
extern "C" {
#endif

/* Told of an illegal argument, by its position from 1. It prints a line and returns; a program may replace it. */
void cblas_xerbla(int position, const char *routine, const char *format, ...);

float cblas_scabs1(const void *z);
double cblas_dcabs1(const void *z);
float cblas_sdsdot(int n, float alpha, const float *x, int incx, const float *y, int incy);
float cblas_sasum(int n, const float *x, int incx);
double cblas_dasum(int n, const double *x, int incx);
float cblas_scasum(int n, const void *x, int incx);
double cblas_dzasum(int n, const void *x, int incx);
float cblas_snrm2(int n, const float *x, int incx);
double cblas_dnrm2(int n, const double *x, int incx);
float cblas_scnrm2(int n, const void *x, int incx);
double cblas_dznrm2(int n, const void *x, int incx);
CBLAS_INDEX cblas_isamax(int n, const float *x, int incx);
CBLAS_INDEX cblas_idamax(int n, const double *x, int incx);
CBLAS_INDEX cblas_icamax(int n, const void *x, int incx);
CBLAS_INDEX cblas_izamax(int n, const void *x, int incx);
float cblas_sdot(int n, const float *x, int incx, const float *y, int incy);
double cblas_ddot(int n, const double *x, int incx, const double *y, int incy);
void cblas_cdotu_sub(int n, const void *x, int incx, const void *y, int incy, void *result);
void cblas_zdotu_sub(int n, const void *x, int incx, const void *y, int incy, void *result);
double cblas_dsdot(int n, const float *x, int incx, const float *y, int incy);
void cblas_cdotc_sub(int n, const void *x, int incx, const void *y, int incy, void *result);
void cblas_zdotc_sub(int n, const void *x, int incx, const void *y, int incy, void *result);
void cblas_saxpy(int n, float alpha, const float *x, int incx, float *y, int incy);
void cblas_daxpy(int n, double alpha, const double *x, int incx, double *y, int incy);
void cblas_caxpy(int n, const void *alpha, const void *x, int incx, void *y, int incy);
void cblas_zaxpy(int n, const void *alpha, const void *x, int incx, void *y, int incy);
void cblas_scopy(int n, const float *x, int incx, float *y, int incy);
void cblas_dcopy(int n, const double *x, int incx, double *y, int incy);
void cblas_ccopy(int n, const void *x, int incx, void *y, int incy);
void cblas_zcopy(int n, const void *x, int incx, void *y, int incy);
void cblas_sscal(int n, float alpha, float *x, int incx);
void cblas_dscal(int n, double alpha, double *x, int incx);
void cblas_cscal(int n, const void *alpha, void *x, int incx);
void cblas_zscal(int n, const void *alpha, void *x, int incx);
void cblas_csscal(int n, float alpha, void *x, int incx);
void cblas_zdscal(int n, double alpha, void *x, int incx);
void cblas_sswap(int n, float *x, int incx, float *y, int incy);
void cblas_dswap(int n, double *x, int incx, double *y, int incy);
void cblas_cswap(int n, void *x, int incx, void *y, int incy);
void cblas_zswap(int n, void *x, int incx, void *y, int incy);
void cblas_srot(int n, float *x, int incx, float *y, int incy, float c, float s);
void cblas_drot(int n, double *x, int incx, double *y, int incy, double c, double s);
void cblas_csrot(int n, void *x, int incx, void *y, int incy, float c, float s);
void cblas_zdrot(int n, void *x, int incx, void *y, int incy, double c, double s);
void cblas_srotg(float *a, float *b, float *c, float *s);
void cblas_drotg(double *a, double *b, double *c, double *s);
void cblas_crotg(void *a, void *b, float *c, void *s);
void cblas_zrotg(void *a, void *b, double *c, void *s);
void cblas_srotm(int n, float *x, int incx, float *y, int incy, const float *param);
void cblas_drotm(int n, double *x, int incx, double *y, int incy, const double *param);
void cblas_srotmg(float *d1, float *d2, float *x1, float y1, float *param);
void cblas_drotmg(double *d1, double *d2, double *x1, double y1, double *param);
void cblas_sgemv(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transA, int m, int n, float alpha, const float *A, int lda,
    const float *x, int incx, float beta, float *y, int incy);
void cblas_dgemv(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transA, int m, int n, double alpha, const double *A, int lda,
    const double *x, int incx, double beta, double *y, int incy);
void cblas_cgemv(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transA, int m, int n, const void *alpha, const void *A, int lda,
    const void *x, int incx, const void *beta, void *y, int incy);
void cblas_zgemv(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transA, int m, int n, const void *alpha, const void *A, int lda,
    const void *x, int incx, const void *beta, void *y, int incy);
void cblas_sger(CBLAS_LAYOUT layout, int m, int n, float alpha, const float *x, int incx, const float *y, int incy,
    float *A, int lda);
void cblas_dger(CBLAS_LAYOUT layout, int m, int n, double alpha, const double *x, int incx, const double *y, int incy,
    double *A, int lda);
void cblas_cgeru(CBLAS_LAYOUT layout, int m, int n, const void *alpha, const void *x, int incx, const void *y,
    int incy, void *A, int lda);
void cblas_zgeru(CBLAS_LAYOUT layout, int m, int n, const void *alpha, const void *x, int incx, const void *y,
    int incy, void *A, int lda);
void cblas_cgerc(CBLAS_LAYOUT layout, int m, int n, const void *alpha, const void *x, int incx, const void *y,
    int incy, void *A, int lda);
void cblas_zgerc(CBLAS_LAYOUT layout, int m, int n, const void *alpha, const void *x, int incx, const void *y,
    int incy, void *A, int lda);
void cblas_sgemm(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transA, CBLAS_TRANSPOSE transB, int m, int n, int k, float alpha,
    const float *A, int lda, const float *B, int ldb, float beta, float *C, int ldc);
void cblas_sgemm_batch(CBLAS_LAYOUT layout, const CBLAS_TRANSPOSE *transA, const CBLAS_TRANSPOSE *transB, const int *m,
    const int *n, const int *k, const float *alpha, const float **A, const int *lda, const float **B, const int *ldb,
    const float *beta, float **C, const int *ldc, int group_count, const int *group_size);
void cblas_sgemm_batch_strided(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transA, CBLAS_TRANSPOSE transB, int m, int n,
    int k, float alpha, const float *A, int lda, int stride_a, const float *B, int ldb, int stride_b, float beta,
    float *C, int ldc, int stride_c, int batch_count);
void cblas_dgemm(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transA, CBLAS_TRANSPOSE transB, int m, int n, int k,
    double alpha, const double *A, int lda, const double *B, int ldb, double beta, double *C, int ldc);
void cblas_dgemm_batch(CBLAS_LAYOUT layout, const CBLAS_TRANSPOSE *transA, const CBLAS_TRANSPOSE *transB, const int *m,
    const int *n, const int *k, const double *alpha, const double **A, const int *lda, const double **B,
    const int *ldb, const double *beta, double **C, const int *ldc, int group_count, const int *group_size);
void cblas_dgemm_batch_strided(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transA, CBLAS_TRANSPOSE transB, int m, int n,
    int k, double alpha, const double *A, int lda, int stride_a, const double *B, int ldb, int stride_b, double beta,
    double *C, int ldc, int stride_c, int batch_count);
void cblas_cgemm(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transA, CBLAS_TRANSPOSE transB, int m, int n, int k,
    const void *alpha, const void *A, int lda, const void *B, int ldb, const void *beta, void *C, int ldc);
void cblas_cgemm_batch(CBLAS_LAYOUT layout, const CBLAS_TRANSPOSE *transA, const CBLAS_TRANSPOSE *transB, const int *m,
    const int *n, const int *k, const void *alpha, const void **A, const int *lda, const void **B, const int *ldb,
    const void *beta, void **C, const int *ldc, int group_count, const int *group_size);
void cblas_cgemm_batch_strided(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transA, CBLAS_TRANSPOSE transB, int m, int n,
    int k, const void *alpha, const void *A, int lda, int stride_a, const void *B, int ldb, int stride_b,
    const void *beta, void *C, int ldc, int stride_c, int batch_count);
void cblas_zgemm(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transA, CBLAS_TRANSPOSE transB, int m, int n, int k,
    const void *alpha, const void *A, int lda, const void *B, int ldb, const void *beta, void *C, int ldc);
void cblas_zgemm_batch(CBLAS_LAYOUT layout, const CBLAS_TRANSPOSE *transA, const CBLAS_TRANSPOSE *transB, const int *m,
    const int *n, const int *k, const void *alpha, const void **A, const int *lda, const void **B, const int *ldb,
    const void *beta, void **C, const int *ldc, int group_count, const int *group_size);
void cblas_zgemm_batch_strided(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transA, CBLAS_TRANSPOSE transB, int m, int n,
    int k, const void *alpha, const void *A, int lda, int stride_a, const void *B, int ldb, int stride_b,
    const void *beta, void *C, int ldc, int stride_c, int batch_count);
void cblas_sgbmv(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transA, int m, int n, int kl, int ku, float alpha,
    const float *A, int lda, const float *x, int incx, float beta, float *y, int incy);
void cblas_dgbmv(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transA, int m, int n, int kl, int ku, double alpha,
    const double *A, int lda, const double *x, int incx, double beta, double *y, int incy);
void cblas_cgbmv(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transA, int m, int n, int kl, int ku, const void *alpha,
    const void *A, int lda, const void *x, int incx, const void *beta, void *y, int incy);
void cblas_zgbmv(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transA, int m, int n, int kl, int ku, const void *alpha,
    const void *A, int lda, const void *x, int incx, const void *beta, void *y, int incy);
void cblas_ssymv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, float alpha, const float *A, int lda, const float *x,
    int incx, float beta, float *y, int incy);
void cblas_dsymv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, double alpha, const double *A, int lda, const double *x,
    int incx, double beta, double *y, int incy);
void cblas_chemv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, const void *alpha, const void *A, int lda, const void *x,
    int incx, const void *beta, void *y, int incy);
void cblas_zhemv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, const void *alpha, const void *A, int lda, const void *x,
    int incx, const void *beta, void *y, int incy);
void cblas_ssbmv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, int k, float alpha, const float *A, int lda,
    const float *x, int incx, float beta, float *y, int incy);
void cblas_dsbmv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, int k, double alpha, const double *A, int lda,
    const double *x, int incx, double beta, double *y, int incy);
void cblas_chbmv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, int k, const void *alpha, const void *A, int lda,
    const void *x, int incx, const void *beta, void *y, int incy);
void cblas_zhbmv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, int k, const void *alpha, const void *A, int lda,
    const void *x, int incx, const void *beta, void *y, int incy);
void cblas_sspmv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, float alpha, const float *A, const float *x, int incx,
    float beta, float *y, int incy);
void cblas_dspmv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, double alpha, const double *A, const double *x, int incx,
    double beta, double *y, int incy);
void cblas_chpmv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, const void *alpha, const void *A, const void *x,
    int incx, const void *beta, void *y, int incy);
void cblas_zhpmv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, const void *alpha, const void *A, const void *x,
    int incx, const void *beta, void *y, int incy);
void cblas_strmv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, const float *A,
    int lda, float *x, int incx);
void cblas_dtrmv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, const double *A,
    int lda, double *x, int incx);
void cblas_ctrmv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, const void *A,
    int lda, void *x, int incx);
void cblas_ztrmv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, const void *A,
    int lda, void *x, int incx);
void cblas_stbmv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, int k,
    const float *A, int lda, float *x, int incx);
void cblas_dtbmv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, int k,
    const double *A, int lda, double *x, int incx);
void cblas_ctbmv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, int k,
    const void *A, int lda, void *x, int incx);
void cblas_ztbmv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, int k,
    const void *A, int lda, void *x, int incx);
void cblas_stpmv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, const float *A,
    float *x, int incx);
void cblas_dtpmv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, const double *A,
    double *x, int incx);
void cblas_ctpmv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, const void *A,
    void *x, int incx);
void cblas_ztpmv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, const void *A,
    void *x, int incx);
void cblas_strsv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, const float *A,
    int lda, float *x, int incx);
void cblas_dtrsv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, const double *A,
    int lda, double *x, int incx);
void cblas_ctrsv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, const void *A,
    int lda, void *x, int incx);
void cblas_ztrsv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, const void *A,
    int lda, void *x, int incx);
void cblas_stbsv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, int k,
    const float *A, int lda, float *x, int incx);
void cblas_dtbsv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, int k,
    const double *A, int lda, double *x, int incx);
void cblas_ctbsv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, int k,
    const void *A, int lda, void *x, int incx);
void cblas_ztbsv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, int k,
    const void *A, int lda, void *x, int incx);
void cblas_stpsv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, const float *A,
    float *x, int incx);
void cblas_dtpsv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, const double *A,
    double *x, int incx);
void cblas_ctpsv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, const void *A,
    void *x, int incx);
void cblas_ztpsv(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int n, const void *A,
    void *x, int incx);
void cblas_ssyr(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, float alpha, const float *x, int incx, float *A, int lda);
void cblas_dsyr(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, double alpha, const double *x, int incx, double *A,
    int lda);
void cblas_cher(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, float alpha, const void *x, int incx, void *A, int lda);
void cblas_zher(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, double alpha, const void *x, int incx, void *A, int lda);
void cblas_sspr(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, float alpha, const float *x, int incx, float *A);
void cblas_dspr(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, double alpha, const double *x, int incx, double *A);
void cblas_chpr(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, float alpha, const void *x, int incx, void *A);
void cblas_zhpr(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, double alpha, const void *x, int incx, void *A);
void cblas_ssyr2(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, float alpha, const float *x, int incx, const float *y,
    int incy, float *A, int lda);
void cblas_dsyr2(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, double alpha, const double *x, int incx, const double *y,
    int incy, double *A, int lda);
void cblas_cher2(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, const void *alpha, const void *x, int incx,
    const void *y, int incy, void *A, int lda);
void cblas_zher2(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, const void *alpha, const void *x, int incx,
    const void *y, int incy, void *A, int lda);
void cblas_sspr2(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, float alpha, const float *x, int incx, const float *y,
    int incy, float *A);
void cblas_dspr2(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, double alpha, const double *x, int incx, const double *y,
    int incy, double *A);
void cblas_chpr2(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, const void *alpha, const void *x, int incx,
    const void *y, int incy, void *A);
void cblas_zhpr2(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, int n, const void *alpha, const void *x, int incx,
    const void *y, int incy, void *A);
void cblas_ssymm(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, int m, int n, float alpha, const float *A,
    int lda, const float *B, int ldb, float beta, float *C, int ldc);
void cblas_dsymm(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, int m, int n, double alpha, const double *A,
    int lda, const double *B, int ldb, double beta, double *C, int ldc);
void cblas_csymm(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, int m, int n, const void *alpha, const void *A,
    int lda, const void *B, int ldb, const void *beta, void *C, int ldc);
void cblas_zsymm(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, int m, int n, const void *alpha, const void *A,
    int lda, const void *B, int ldb, const void *beta, void *C, int ldc);
void cblas_chemm(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, int m, int n, const void *alpha, const void *A,
    int lda, const void *B, int ldb, const void *beta, void *C, int ldc);
void cblas_zhemm(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, int m, int n, const void *alpha, const void *A,
    int lda, const void *B, int ldb, const void *beta, void *C, int ldc);
void cblas_ssyrk(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, int n, int k, float alpha,
    const float *A, int lda, float beta, float *C, int ldc);
void cblas_dsyrk(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, int n, int k, double alpha,
    const double *A, int lda, double beta, double *C, int ldc);
void cblas_csyrk(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, int n, int k, const void *alpha,
    const void *A, int lda, const void *beta, void *C, int ldc);
void cblas_zsyrk(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, int n, int k, const void *alpha,
    const void *A, int lda, const void *beta, void *C, int ldc);
void cblas_cherk(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, int n, int k, float alpha,
    const void *A, int lda, float beta, void *C, int ldc);
void cblas_zherk(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, int n, int k, double alpha,
    const void *A, int lda, double beta, void *C, int ldc);
void cblas_ssyr2k(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, int n, int k, float alpha,
    const float *A, int lda, const float *B, int ldb, float beta, float *C, int ldc);
void cblas_dsyr2k(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, int n, int k, double alpha,
    const double *A, int lda, const double *B, int ldb, double beta, double *C, int ldc);
void cblas_csyr2k(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, int n, int k, const void *alpha,
    const void *A, int lda, const void *B, int ldb, const void *beta, void *C, int ldc);
void cblas_zsyr2k(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, int n, int k, const void *alpha,
    const void *A, int lda, const void *B, int ldb, const void *beta, void *C, int ldc);
void cblas_cher2k(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, int n, int k, const void *alpha,
    const void *A, int lda, const void *B, int ldb, float beta, void *C, int ldc);
void cblas_zher2k(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, int n, int k, const void *alpha,
    const void *A, int lda, const void *B, int ldb, double beta, void *C, int ldc);
void cblas_sgemmt(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_TRANSPOSE transB, int n, int k,
    float alpha, const float *A, int lda, const float *B, int ldb, float beta, float *C, int ldc);
void cblas_sgemmtr(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_TRANSPOSE transB, int n, int k,
    float alpha, const float *A, int lda, const float *B, int ldb, float beta, float *C, int ldc);
void cblas_dgemmt(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_TRANSPOSE transB, int n, int k,
    double alpha, const double *A, int lda, const double *B, int ldb, double beta, double *C, int ldc);
void cblas_dgemmtr(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_TRANSPOSE transB, int n, int k,
    double alpha, const double *A, int lda, const double *B, int ldb, double beta, double *C, int ldc);
void cblas_cgemmt(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_TRANSPOSE transB, int n, int k,
    const void *alpha, const void *A, int lda, const void *B, int ldb, const void *beta, void *C, int ldc);
void cblas_cgemmtr(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_TRANSPOSE transB, int n, int k,
    const void *alpha, const void *A, int lda, const void *B, int ldb, const void *beta, void *C, int ldc);
void cblas_zgemmt(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_TRANSPOSE transB, int n, int k,
    const void *alpha, const void *A, int lda, const void *B, int ldb, const void *beta, void *C, int ldc);
void cblas_zgemmtr(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_TRANSPOSE transB, int n, int k,
    const void *alpha, const void *A, int lda, const void *B, int ldb, const void *beta, void *C, int ldc);
void cblas_strmm(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int m,
    int n, float alpha, const float *A, int lda, float *B, int ldb);
void cblas_dtrmm(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int m,
    int n, double alpha, const double *A, int lda, double *B, int ldb);
void cblas_ctrmm(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int m,
    int n, const void *alpha, const void *A, int lda, void *B, int ldb);
void cblas_ztrmm(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int m,
    int n, const void *alpha, const void *A, int lda, void *B, int ldb);
void cblas_strsm(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int m,
    int n, float alpha, const float *A, int lda, float *B, int ldb);
void cblas_dtrsm(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int m,
    int n, double alpha, const double *A, int lda, double *B, int ldb);
void cblas_ctrsm(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int m,
    int n, const void *alpha, const void *A, int lda, void *B, int ldb);
void cblas_ztrsm(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transA, CBLAS_DIAG diag, int m,
    int n, const void *alpha, const void *A, int lda, void *B, int ldb);

#ifdef __cplusplus
}
#endif

#endif
