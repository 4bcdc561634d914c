/*
 * Tachy's BLAS, with rocBLAS's signatures. tachy.h includes it, and its rules hold here too.
 *
 * Matrices are column-major. Every pointer may be host memory or come from tachy_malloc, whatever the pointer mode. A
 * call whose arrays are all on the handle's GPU returns at once, and runs in order with the device's other work; any
 * other call has finished when it returns. An extent that runs past an allocation is refused before anything is written.
 *
 * Generated from src/blas/table: run `TACHY_UPDATE_HEADER=1 cargo test --test header` after a change there.
 */

#ifndef TACHY_BLAS_H
#define TACHY_BLAS_H

#include <stdbool.h>
#include "tachy.h"

/**
 * Where rocBLAS would look for scalars and results. Here a pointer says where it lives, so either kind always works.
 */
typedef enum {
    /**
     * In host memory; the default.
     */
    tachy_pointer_mode_host = 0,
    /**
     * In device memory.
     */
    tachy_pointer_mode_device = 1,
} tachy_pointer_mode;

/**
 * Whether results may vary from run to run. They never do; the mode shows only in the logs.
 */
typedef enum {
    /**
     * They may not.
     */
    tachy_atomics_mode_not_allowed = 0,
    /**
     * They may; the default.
     */
    tachy_atomics_mode_allowed = 1,
} tachy_atomics_mode;

/**
 * What `op(A)` means.
 */
typedef enum {
    /**
     * `A`.
     */
    tachy_operation_none = 111,
    /**
     * Its transpose.
     */
    tachy_operation_transpose = 112,
    /**
     * Its conjugate transpose.
     */
    tachy_operation_conjugate_transpose = 113,
} tachy_operation;

/**
 * How rocBLAS would choose a kernel for `gemm_ex`. It is logged and otherwise ignored, as are the index and flags.
 */
typedef enum {
    /**
     * By itself.
     */
    tachy_gemm_algo_standard = 0,
    /**
     * By `solution_index`.
     */
    tachy_gemm_algo_solution_index = 1,
} tachy_gemm_algo;

/**
 * The triangle of a matrix that is stored. The other one is neither read nor written.
 */
typedef enum {
    /**
     * The diagonal and what is above it.
     */
    tachy_fill_upper = 121,
    /**
     * The diagonal and what is below it.
     */
    tachy_fill_lower = 122,
    /**
     * Both, which no routine takes.
     */
    tachy_fill_full = 123,
} tachy_fill;

/**
 * The diagonal of a triangular matrix.
 */
typedef enum {
    /**
     * It is as stored.
     */
    tachy_diagonal_non_unit = 131,
    /**
     * It is all ones, and is not read.
     */
    tachy_diagonal_unit = 132,
} tachy_diagonal;

/**
 * The side of a product on which its symmetric, triangular or diagonal matrix is.
 */
typedef enum {
    /**
     * On the left, so it is `m` by `m`.
     */
    tachy_side_left = 141,
    /**
     * On the right, so it is `n` by `n`.
     */
    tachy_side_right = 142,
    /**
     * Both, which no routine takes.
     */
    tachy_side_both = 143,
} tachy_side;

/**
 * The `flags` of `gemm_ex`.
 */
typedef enum {
    /**
     * No flag.
     */
    tachy_gemm_flags_none = 0,
} tachy_gemm_flags;

/**
 * What a `tachy_stream` stands for.
 */
typedef struct tachy_stream_s tachy_stream_s;

/**
 * A queue of work on a device; null is the default one. All streams of a device share one order, so work on one
 * always sees what was enqueued earlier on another.
 */
typedef tachy_stream_s *tachy_stream;

/**
 * A size, an increment or an index.
 */
typedef int32_t tachy_int;

/**
 * The elements from one member of a batch to the next.
 */
typedef int64_t tachy_stride;

/**
 * Laid out as `float _Complex` and `std::complex<float>` are.
 */
typedef struct {
    /**
     * The real part.
     */
    float x;
    /**
     * The imaginary part.
     */
    float y;
} tachy_float_complex;

/**
 * Laid out as `double _Complex` and `std::complex<double>` are.
 */
typedef struct {
    /**
     * The real part.
     */
    double x;
    /**
     * The imaginary part.
     */
    double y;
} tachy_double_complex;

/**
 * An IEEE half-precision number.
 */
typedef struct {
    /**
     * Its bits.
     */
    uint16_t data;
} tachy_half;

/**
 * A bfloat16 number.
 */
typedef struct {
    /**
     * Its bits.
     */
    uint16_t data;
} tachy_bfloat16;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Does nothing: there is no set-up to do ahead of the first handle. It is here for programs written for rocBLAS.
 */
void tachy_initialize(void);

/**
 * Sets the pointer mode.
 */
tachy_status tachy_set_pointer_mode(tachy_handle handle, tachy_pointer_mode mode);

/**
 * Gives the pointer mode.
 */
tachy_status tachy_get_pointer_mode(tachy_handle handle, tachy_pointer_mode *mode);

/**
 * Sets the atomics mode.
 */
tachy_status tachy_set_atomics_mode(tachy_handle handle, tachy_atomics_mode mode);

/**
 * Gives the atomics mode.
 */
tachy_status tachy_get_atomics_mode(tachy_handle handle, tachy_atomics_mode *mode);

/**
 * Creates a stream on a handle's device. End it with `tachy_destroy_stream`.
 */
tachy_status tachy_create_stream(tachy_handle handle, tachy_stream *stream);

/**
 * Destroys a stream. Work on it still completes.
 */
tachy_status tachy_destroy_stream(tachy_stream stream);

/**
 * Waits until a stream's work has finished. For the null stream, that is the work of every device.
 */
tachy_status tachy_stream_synchronize(tachy_stream stream);

/**
 * Sets the stream of a handle's later calls, without waiting. It must be null, or on the handle's device.
 */
tachy_status tachy_set_stream(tachy_handle handle, tachy_stream stream);

/**
 * Gives a handle's stream.
 */
tachy_status tachy_get_stream(tachy_handle handle, tachy_stream *stream);

/**
 * Starts a size query. Until it stops, routines compute nothing and follow no pointer, and return `size_increased` if
 * they need more workspace than any call before them in the query, else `size_unchanged`.
 */
tachy_status tachy_start_device_memory_size_query(tachy_handle handle);

/**
 * Ends a size query, and gives the bytes of workspace that are enough for each call in it.
 */
tachy_status tachy_stop_device_memory_size_query(tachy_handle handle, size_t *size);

/**
 * Whether a size query is running. False for an invalid handle.
 */
bool tachy_is_device_memory_size_query(tachy_handle handle);

/**
 * Gives the present size of the workspace, in bytes.
 */
tachy_status tachy_get_device_memory_size(tachy_handle handle, size_t *size);

/**
 * Allocates a workspace of a fixed size; a call that needs more gives `memory_error`. With 0, it grows on demand.
 */
tachy_status tachy_set_device_memory_size(tachy_handle handle, size_t size);

/**
 * Lends the handle memory on its device, aligned to 64 bytes, as a fixed workspace. The handle keeps the pointer until
 * it is destroyed or given another workspace. With null or 0, the workspace is its own again and grows on demand.
 */
tachy_status tachy_set_workspace(tachy_handle handle, void *memory, size_t size);

/**
 * Whether the workspace grows on demand. False for an invalid handle.
 */
bool tachy_is_managing_device_memory(tachy_handle handle);

/**
 * Copies `n` elements of `elem_size` bytes from `x` to `y`, with positive increments, and waits.
 */
tachy_status tachy_set_vector(tachy_int n, tachy_int elem_size, const void *x, tachy_int incx, void *y, tachy_int incy);

/**
 * The same as `tachy_set_vector`, under the name that rocBLAS gives a copy from the device.
 */
tachy_status tachy_get_vector(tachy_int n, tachy_int elem_size, const void *x, tachy_int incx, void *y, tachy_int incy);

/**
 * Copies a column-major matrix of elements of `elem_size` bytes from `a` to `b`, and waits.
 */
tachy_status tachy_set_matrix(tachy_int rows,
                              tachy_int cols,
                              tachy_int elem_size,
                              const void *a,
                              tachy_int lda,
                              void *b,
                              tachy_int ldb);

/**
 * The same as `tachy_set_matrix`, under the name that rocBLAS gives a copy from the device.
 */
tachy_status tachy_get_matrix(tachy_int rows,
                              tachy_int cols,
                              tachy_int elem_size,
                              const void *a,
                              tachy_int lda,
                              void *b,
                              tachy_int ldb);

/**
 * `tachy_set_vector` in a stream's order. Like every call on host memory, it has finished when it returns.
 */
tachy_status tachy_set_vector_async(tachy_int n,
                                    tachy_int elem_size,
                                    const void *x,
                                    tachy_int incx,
                                    void *y,
                                    tachy_int incy,
                                    tachy_stream stream);

/**
 * `tachy_get_vector` in a stream's order.
 */
tachy_status tachy_get_vector_async(tachy_int n,
                                    tachy_int elem_size,
                                    const void *x,
                                    tachy_int incx,
                                    void *y,
                                    tachy_int incy,
                                    tachy_stream stream);

/**
 * `tachy_set_matrix` in a stream's order.
 */
tachy_status tachy_set_matrix_async(tachy_int rows,
                                    tachy_int cols,
                                    tachy_int elem_size,
                                    const void *a,
                                    tachy_int lda,
                                    void *b,
                                    tachy_int ldb,
                                    tachy_stream stream);

/**
 * `tachy_get_matrix` in a stream's order.
 */
tachy_status tachy_get_matrix_async(tachy_int rows,
                                    tachy_int cols,
                                    tachy_int elem_size,
                                    const void *a,
                                    tachy_int lda,
                                    void *b,
                                    tachy_int ldb,
                                    tachy_stream stream);

/**
 * Sums `|re| + |im|` over `x`.
 */
tachy_status tachy_sasum(tachy_handle handle, tachy_int n, const float *x, tachy_int incx, float *result);

/**
 * `tachy_sasum` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_sasum_batched(tachy_handle handle,
                                 tachy_int n,
                                 const float *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count,
                                 float *result);

/**
 * `tachy_sasum` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_sasum_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count,
                                         float *result);

/**
 * Sums `|re| + |im|` over `x`.
 */
tachy_status tachy_dasum(tachy_handle handle, tachy_int n, const double *x, tachy_int incx, double *result);

/**
 * `tachy_dasum` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dasum_batched(tachy_handle handle,
                                 tachy_int n,
                                 const double *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count,
                                 double *result);

/**
 * `tachy_dasum` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dasum_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count,
                                         double *result);

/**
 * Sums `|re| + |im|` over `x`.
 */
tachy_status tachy_scasum(tachy_handle handle,
                          tachy_int n,
                          const tachy_float_complex *x,
                          tachy_int incx,
                          float *result);

/**
 * `tachy_scasum` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_scasum_batched(tachy_handle handle,
                                  tachy_int n,
                                  const tachy_float_complex *const *x,
                                  tachy_int incx,
                                  tachy_int batch_count,
                                  float *result);

/**
 * `tachy_scasum` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_scasum_strided_batched(tachy_handle handle,
                                          tachy_int n,
                                          const tachy_float_complex *x,
                                          tachy_int incx,
                                          tachy_stride stride_x,
                                          tachy_int batch_count,
                                          float *result);

/**
 * Sums `|re| + |im|` over `x`.
 */
tachy_status tachy_dzasum(tachy_handle handle,
                          tachy_int n,
                          const tachy_double_complex *x,
                          tachy_int incx,
                          double *result);

/**
 * `tachy_dzasum` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dzasum_batched(tachy_handle handle,
                                  tachy_int n,
                                  const tachy_double_complex *const *x,
                                  tachy_int incx,
                                  tachy_int batch_count,
                                  double *result);

/**
 * `tachy_dzasum` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dzasum_strided_batched(tachy_handle handle,
                                          tachy_int n,
                                          const tachy_double_complex *x,
                                          tachy_int incx,
                                          tachy_stride stride_x,
                                          tachy_int batch_count,
                                          double *result);

/**
 * Gives the Euclidean norm of `x`, without needless overflow or underflow.
 */
tachy_status tachy_snrm2(tachy_handle handle, tachy_int n, const float *x, tachy_int incx, float *result);

/**
 * `tachy_snrm2` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_snrm2_batched(tachy_handle handle,
                                 tachy_int n,
                                 const float *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count,
                                 float *result);

/**
 * `tachy_snrm2` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_snrm2_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count,
                                         float *result);

/**
 * Gives the Euclidean norm of `x`, without needless overflow or underflow.
 */
tachy_status tachy_dnrm2(tachy_handle handle, tachy_int n, const double *x, tachy_int incx, double *result);

/**
 * `tachy_dnrm2` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dnrm2_batched(tachy_handle handle,
                                 tachy_int n,
                                 const double *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count,
                                 double *result);

/**
 * `tachy_dnrm2` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dnrm2_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count,
                                         double *result);

/**
 * Gives the Euclidean norm of `x`, without needless overflow or underflow.
 */
tachy_status tachy_scnrm2(tachy_handle handle,
                          tachy_int n,
                          const tachy_float_complex *x,
                          tachy_int incx,
                          float *result);

/**
 * `tachy_scnrm2` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_scnrm2_batched(tachy_handle handle,
                                  tachy_int n,
                                  const tachy_float_complex *const *x,
                                  tachy_int incx,
                                  tachy_int batch_count,
                                  float *result);

/**
 * `tachy_scnrm2` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_scnrm2_strided_batched(tachy_handle handle,
                                          tachy_int n,
                                          const tachy_float_complex *x,
                                          tachy_int incx,
                                          tachy_stride stride_x,
                                          tachy_int batch_count,
                                          float *result);

/**
 * Gives the Euclidean norm of `x`, without needless overflow or underflow.
 */
tachy_status tachy_dznrm2(tachy_handle handle,
                          tachy_int n,
                          const tachy_double_complex *x,
                          tachy_int incx,
                          double *result);

/**
 * `tachy_dznrm2` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dznrm2_batched(tachy_handle handle,
                                  tachy_int n,
                                  const tachy_double_complex *const *x,
                                  tachy_int incx,
                                  tachy_int batch_count,
                                  double *result);

/**
 * `tachy_dznrm2` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dznrm2_strided_batched(tachy_handle handle,
                                          tachy_int n,
                                          const tachy_double_complex *x,
                                          tachy_int incx,
                                          tachy_stride stride_x,
                                          tachy_int batch_count,
                                          double *result);

/**
 * Gives the position, from 1, of the first NaN in `x`, or else of the first largest `|re| + |im|`.
 */
tachy_status tachy_isamax(tachy_handle handle, tachy_int n, const float *x, tachy_int incx, tachy_int *result);

/**
 * `tachy_isamax` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_isamax_batched(tachy_handle handle,
                                  tachy_int n,
                                  const float *const *x,
                                  tachy_int incx,
                                  tachy_int batch_count,
                                  tachy_int *result);

/**
 * `tachy_isamax` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_isamax_strided_batched(tachy_handle handle,
                                          tachy_int n,
                                          const float *x,
                                          tachy_int incx,
                                          tachy_stride stride_x,
                                          tachy_int batch_count,
                                          tachy_int *result);

/**
 * Gives the position, from 1, of the first NaN in `x`, or else of the first largest `|re| + |im|`.
 */
tachy_status tachy_idamax(tachy_handle handle, tachy_int n, const double *x, tachy_int incx, tachy_int *result);

/**
 * `tachy_idamax` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_idamax_batched(tachy_handle handle,
                                  tachy_int n,
                                  const double *const *x,
                                  tachy_int incx,
                                  tachy_int batch_count,
                                  tachy_int *result);

/**
 * `tachy_idamax` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_idamax_strided_batched(tachy_handle handle,
                                          tachy_int n,
                                          const double *x,
                                          tachy_int incx,
                                          tachy_stride stride_x,
                                          tachy_int batch_count,
                                          tachy_int *result);

/**
 * Gives the position, from 1, of the first NaN in `x`, or else of the first largest `|re| + |im|`.
 */
tachy_status tachy_icamax(tachy_handle handle,
                          tachy_int n,
                          const tachy_float_complex *x,
                          tachy_int incx,
                          tachy_int *result);

/**
 * `tachy_icamax` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_icamax_batched(tachy_handle handle,
                                  tachy_int n,
                                  const tachy_float_complex *const *x,
                                  tachy_int incx,
                                  tachy_int batch_count,
                                  tachy_int *result);

/**
 * `tachy_icamax` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_icamax_strided_batched(tachy_handle handle,
                                          tachy_int n,
                                          const tachy_float_complex *x,
                                          tachy_int incx,
                                          tachy_stride stride_x,
                                          tachy_int batch_count,
                                          tachy_int *result);

/**
 * Gives the position, from 1, of the first NaN in `x`, or else of the first largest `|re| + |im|`.
 */
tachy_status tachy_izamax(tachy_handle handle,
                          tachy_int n,
                          const tachy_double_complex *x,
                          tachy_int incx,
                          tachy_int *result);

/**
 * `tachy_izamax` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_izamax_batched(tachy_handle handle,
                                  tachy_int n,
                                  const tachy_double_complex *const *x,
                                  tachy_int incx,
                                  tachy_int batch_count,
                                  tachy_int *result);

/**
 * `tachy_izamax` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_izamax_strided_batched(tachy_handle handle,
                                          tachy_int n,
                                          const tachy_double_complex *x,
                                          tachy_int incx,
                                          tachy_stride stride_x,
                                          tachy_int batch_count,
                                          tachy_int *result);

/**
 * Gives the position, from 1, of the first NaN in `x`, or else of the first smallest `|re| + |im|`.
 */
tachy_status tachy_isamin(tachy_handle handle, tachy_int n, const float *x, tachy_int incx, tachy_int *result);

/**
 * `tachy_isamin` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_isamin_batched(tachy_handle handle,
                                  tachy_int n,
                                  const float *const *x,
                                  tachy_int incx,
                                  tachy_int batch_count,
                                  tachy_int *result);

/**
 * `tachy_isamin` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_isamin_strided_batched(tachy_handle handle,
                                          tachy_int n,
                                          const float *x,
                                          tachy_int incx,
                                          tachy_stride stride_x,
                                          tachy_int batch_count,
                                          tachy_int *result);

/**
 * Gives the position, from 1, of the first NaN in `x`, or else of the first smallest `|re| + |im|`.
 */
tachy_status tachy_idamin(tachy_handle handle, tachy_int n, const double *x, tachy_int incx, tachy_int *result);

/**
 * `tachy_idamin` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_idamin_batched(tachy_handle handle,
                                  tachy_int n,
                                  const double *const *x,
                                  tachy_int incx,
                                  tachy_int batch_count,
                                  tachy_int *result);

/**
 * `tachy_idamin` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_idamin_strided_batched(tachy_handle handle,
                                          tachy_int n,
                                          const double *x,
                                          tachy_int incx,
                                          tachy_stride stride_x,
                                          tachy_int batch_count,
                                          tachy_int *result);

/**
 * Gives the position, from 1, of the first NaN in `x`, or else of the first smallest `|re| + |im|`.
 */
tachy_status tachy_icamin(tachy_handle handle,
                          tachy_int n,
                          const tachy_float_complex *x,
                          tachy_int incx,
                          tachy_int *result);

/**
 * `tachy_icamin` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_icamin_batched(tachy_handle handle,
                                  tachy_int n,
                                  const tachy_float_complex *const *x,
                                  tachy_int incx,
                                  tachy_int batch_count,
                                  tachy_int *result);

/**
 * `tachy_icamin` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_icamin_strided_batched(tachy_handle handle,
                                          tachy_int n,
                                          const tachy_float_complex *x,
                                          tachy_int incx,
                                          tachy_stride stride_x,
                                          tachy_int batch_count,
                                          tachy_int *result);

/**
 * Gives the position, from 1, of the first NaN in `x`, or else of the first smallest `|re| + |im|`.
 */
tachy_status tachy_izamin(tachy_handle handle,
                          tachy_int n,
                          const tachy_double_complex *x,
                          tachy_int incx,
                          tachy_int *result);

/**
 * `tachy_izamin` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_izamin_batched(tachy_handle handle,
                                  tachy_int n,
                                  const tachy_double_complex *const *x,
                                  tachy_int incx,
                                  tachy_int batch_count,
                                  tachy_int *result);

/**
 * `tachy_izamin` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_izamin_strided_batched(tachy_handle handle,
                                          tachy_int n,
                                          const tachy_double_complex *x,
                                          tachy_int incx,
                                          tachy_stride stride_x,
                                          tachy_int batch_count,
                                          tachy_int *result);

/**
 * Sums `x[i] * y[i]`.
 */
tachy_status tachy_sdot(tachy_handle handle,
                        tachy_int n,
                        const float *x,
                        tachy_int incx,
                        const float *y,
                        tachy_int incy,
                        float *result);

/**
 * `tachy_sdot` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_sdot_batched(tachy_handle handle,
                                tachy_int n,
                                const float *const *x,
                                tachy_int incx,
                                const float *const *y,
                                tachy_int incy,
                                tachy_int batch_count,
                                float *result);

/**
 * `tachy_sdot` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_sdot_strided_batched(tachy_handle handle,
                                        tachy_int n,
                                        const float *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        const float *y,
                                        tachy_int incy,
                                        tachy_stride stride_y,
                                        tachy_int batch_count,
                                        float *result);

/**
 * Sums `x[i] * y[i]`.
 */
tachy_status tachy_ddot(tachy_handle handle,
                        tachy_int n,
                        const double *x,
                        tachy_int incx,
                        const double *y,
                        tachy_int incy,
                        double *result);

/**
 * `tachy_ddot` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ddot_batched(tachy_handle handle,
                                tachy_int n,
                                const double *const *x,
                                tachy_int incx,
                                const double *const *y,
                                tachy_int incy,
                                tachy_int batch_count,
                                double *result);

/**
 * `tachy_ddot` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ddot_strided_batched(tachy_handle handle,
                                        tachy_int n,
                                        const double *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        const double *y,
                                        tachy_int incy,
                                        tachy_stride stride_y,
                                        tachy_int batch_count,
                                        double *result);

/**
 * Sums `x[i] * y[i]`.
 */
tachy_status tachy_cdotu(tachy_handle handle,
                         tachy_int n,
                         const tachy_float_complex *x,
                         tachy_int incx,
                         const tachy_float_complex *y,
                         tachy_int incy,
                         tachy_float_complex *result);

/**
 * `tachy_cdotu` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_cdotu_batched(tachy_handle handle,
                                 tachy_int n,
                                 const tachy_float_complex *const *x,
                                 tachy_int incx,
                                 const tachy_float_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count,
                                 tachy_float_complex *result);

/**
 * `tachy_cdotu` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_cdotu_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_float_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count,
                                         tachy_float_complex *result);

/**
 * Sums `x[i] * y[i]`.
 */
tachy_status tachy_zdotu(tachy_handle handle,
                         tachy_int n,
                         const tachy_double_complex *x,
                         tachy_int incx,
                         const tachy_double_complex *y,
                         tachy_int incy,
                         tachy_double_complex *result);

/**
 * `tachy_zdotu` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zdotu_batched(tachy_handle handle,
                                 tachy_int n,
                                 const tachy_double_complex *const *x,
                                 tachy_int incx,
                                 const tachy_double_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count,
                                 tachy_double_complex *result);

/**
 * `tachy_zdotu` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zdotu_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_double_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count,
                                         tachy_double_complex *result);

/**
 * Sums `x[i] * y[i]`.
 */
tachy_status tachy_hdot(tachy_handle handle,
                        tachy_int n,
                        const tachy_half *x,
                        tachy_int incx,
                        const tachy_half *y,
                        tachy_int incy,
                        tachy_half *result);

/**
 * `tachy_hdot` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_hdot_batched(tachy_handle handle,
                                tachy_int n,
                                const tachy_half *const *x,
                                tachy_int incx,
                                const tachy_half *const *y,
                                tachy_int incy,
                                tachy_int batch_count,
                                tachy_half *result);

/**
 * `tachy_hdot` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_hdot_strided_batched(tachy_handle handle,
                                        tachy_int n,
                                        const tachy_half *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        const tachy_half *y,
                                        tachy_int incy,
                                        tachy_stride stride_y,
                                        tachy_int batch_count,
                                        tachy_half *result);

/**
 * Sums `x[i] * y[i]`.
 */
tachy_status tachy_bfdot(tachy_handle handle,
                         tachy_int n,
                         const tachy_bfloat16 *x,
                         tachy_int incx,
                         const tachy_bfloat16 *y,
                         tachy_int incy,
                         tachy_bfloat16 *result);

/**
 * `tachy_bfdot` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_bfdot_batched(tachy_handle handle,
                                 tachy_int n,
                                 const tachy_bfloat16 *const *x,
                                 tachy_int incx,
                                 const tachy_bfloat16 *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count,
                                 tachy_bfloat16 *result);

/**
 * `tachy_bfdot` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_bfdot_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const tachy_bfloat16 *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_bfloat16 *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count,
                                         tachy_bfloat16 *result);

/**
 * Sums `x[i] * y[i]` in f64.
 */
tachy_status tachy_dsdot(tachy_handle handle,
                         tachy_int n,
                         const float *x,
                         tachy_int incx,
                         const float *y,
                         tachy_int incy,
                         double *result);

/**
 * `tachy_dsdot` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dsdot_batched(tachy_handle handle,
                                 tachy_int n,
                                 const float *const *x,
                                 tachy_int incx,
                                 const float *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count,
                                 double *result);

/**
 * `tachy_dsdot` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dsdot_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const float *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count,
                                         double *result);

/**
 * Sums `conj(x[i]) * y[i]`.
 */
tachy_status tachy_cdotc(tachy_handle handle,
                         tachy_int n,
                         const tachy_float_complex *x,
                         tachy_int incx,
                         const tachy_float_complex *y,
                         tachy_int incy,
                         tachy_float_complex *result);

/**
 * `tachy_cdotc` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_cdotc_batched(tachy_handle handle,
                                 tachy_int n,
                                 const tachy_float_complex *const *x,
                                 tachy_int incx,
                                 const tachy_float_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count,
                                 tachy_float_complex *result);

/**
 * `tachy_cdotc` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_cdotc_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_float_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count,
                                         tachy_float_complex *result);

/**
 * Sums `conj(x[i]) * y[i]`.
 */
tachy_status tachy_zdotc(tachy_handle handle,
                         tachy_int n,
                         const tachy_double_complex *x,
                         tachy_int incx,
                         const tachy_double_complex *y,
                         tachy_int incy,
                         tachy_double_complex *result);

/**
 * `tachy_zdotc` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zdotc_batched(tachy_handle handle,
                                 tachy_int n,
                                 const tachy_double_complex *const *x,
                                 tachy_int incx,
                                 const tachy_double_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count,
                                 tachy_double_complex *result);

/**
 * `tachy_zdotc` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zdotc_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_double_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count,
                                         tachy_double_complex *result);

/**
 * `y = alpha * x + y`.
 */
tachy_status tachy_saxpy(tachy_handle handle,
                         tachy_int n,
                         const float *alpha,
                         const float *x,
                         tachy_int incx,
                         float *y,
                         tachy_int incy);

/**
 * `tachy_saxpy` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_saxpy_batched(tachy_handle handle,
                                 tachy_int n,
                                 const float *alpha,
                                 const float *const *x,
                                 tachy_int incx,
                                 float *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_saxpy` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_saxpy_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const float *alpha,
                                         const float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         float *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * `y = alpha * x + y`.
 */
tachy_status tachy_daxpy(tachy_handle handle,
                         tachy_int n,
                         const double *alpha,
                         const double *x,
                         tachy_int incx,
                         double *y,
                         tachy_int incy);

/**
 * `tachy_daxpy` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_daxpy_batched(tachy_handle handle,
                                 tachy_int n,
                                 const double *alpha,
                                 const double *const *x,
                                 tachy_int incx,
                                 double *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_daxpy` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_daxpy_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const double *alpha,
                                         const double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         double *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * `y = alpha * x + y`.
 */
tachy_status tachy_caxpy(tachy_handle handle,
                         tachy_int n,
                         const tachy_float_complex *alpha,
                         const tachy_float_complex *x,
                         tachy_int incx,
                         tachy_float_complex *y,
                         tachy_int incy);

/**
 * `tachy_caxpy` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_caxpy_batched(tachy_handle handle,
                                 tachy_int n,
                                 const tachy_float_complex *alpha,
                                 const tachy_float_complex *const *x,
                                 tachy_int incx,
                                 tachy_float_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_caxpy` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_caxpy_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const tachy_float_complex *alpha,
                                         const tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_float_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * `y = alpha * x + y`.
 */
tachy_status tachy_zaxpy(tachy_handle handle,
                         tachy_int n,
                         const tachy_double_complex *alpha,
                         const tachy_double_complex *x,
                         tachy_int incx,
                         tachy_double_complex *y,
                         tachy_int incy);

/**
 * `tachy_zaxpy` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zaxpy_batched(tachy_handle handle,
                                 tachy_int n,
                                 const tachy_double_complex *alpha,
                                 const tachy_double_complex *const *x,
                                 tachy_int incx,
                                 tachy_double_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_zaxpy` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zaxpy_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const tachy_double_complex *alpha,
                                         const tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_double_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * `y = alpha * x + y`.
 */
tachy_status tachy_haxpy(tachy_handle handle,
                         tachy_int n,
                         const tachy_half *alpha,
                         const tachy_half *x,
                         tachy_int incx,
                         tachy_half *y,
                         tachy_int incy);

/**
 * `tachy_haxpy` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_haxpy_batched(tachy_handle handle,
                                 tachy_int n,
                                 const tachy_half *alpha,
                                 const tachy_half *const *x,
                                 tachy_int incx,
                                 tachy_half *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_haxpy` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_haxpy_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const tachy_half *alpha,
                                         const tachy_half *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_half *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * `y = x`.
 */
tachy_status tachy_scopy(tachy_handle handle, tachy_int n, const float *x, tachy_int incx, float *y, tachy_int incy);

/**
 * `tachy_scopy` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_scopy_batched(tachy_handle handle,
                                 tachy_int n,
                                 const float *const *x,
                                 tachy_int incx,
                                 float *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_scopy` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_scopy_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         float *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * `y = x`.
 */
tachy_status tachy_dcopy(tachy_handle handle, tachy_int n, const double *x, tachy_int incx, double *y, tachy_int incy);

/**
 * `tachy_dcopy` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dcopy_batched(tachy_handle handle,
                                 tachy_int n,
                                 const double *const *x,
                                 tachy_int incx,
                                 double *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_dcopy` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dcopy_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         double *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * `y = x`.
 */
tachy_status tachy_ccopy(tachy_handle handle,
                         tachy_int n,
                         const tachy_float_complex *x,
                         tachy_int incx,
                         tachy_float_complex *y,
                         tachy_int incy);

/**
 * `tachy_ccopy` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ccopy_batched(tachy_handle handle,
                                 tachy_int n,
                                 const tachy_float_complex *const *x,
                                 tachy_int incx,
                                 tachy_float_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_ccopy` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ccopy_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_float_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * `y = x`.
 */
tachy_status tachy_zcopy(tachy_handle handle,
                         tachy_int n,
                         const tachy_double_complex *x,
                         tachy_int incx,
                         tachy_double_complex *y,
                         tachy_int incy);

/**
 * `tachy_zcopy` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zcopy_batched(tachy_handle handle,
                                 tachy_int n,
                                 const tachy_double_complex *const *x,
                                 tachy_int incx,
                                 tachy_double_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_zcopy` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zcopy_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_double_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * `x = alpha * x`. Zero times NaN is NaN.
 */
tachy_status tachy_sscal(tachy_handle handle, tachy_int n, const float *alpha, float *x, tachy_int incx);

/**
 * `tachy_sscal` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_sscal_batched(tachy_handle handle,
                                 tachy_int n,
                                 const float *alpha,
                                 float *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_sscal` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_sscal_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const float *alpha,
                                         float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * `x = alpha * x`. Zero times NaN is NaN.
 */
tachy_status tachy_dscal(tachy_handle handle, tachy_int n, const double *alpha, double *x, tachy_int incx);

/**
 * `tachy_dscal` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dscal_batched(tachy_handle handle,
                                 tachy_int n,
                                 const double *alpha,
                                 double *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_dscal` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dscal_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const double *alpha,
                                         double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * `x = alpha * x`. Zero times NaN is NaN.
 */
tachy_status tachy_cscal(tachy_handle handle,
                         tachy_int n,
                         const tachy_float_complex *alpha,
                         tachy_float_complex *x,
                         tachy_int incx);

/**
 * `tachy_cscal` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_cscal_batched(tachy_handle handle,
                                 tachy_int n,
                                 const tachy_float_complex *alpha,
                                 tachy_float_complex *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_cscal` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_cscal_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const tachy_float_complex *alpha,
                                         tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * `x = alpha * x`. Zero times NaN is NaN.
 */
tachy_status tachy_zscal(tachy_handle handle,
                         tachy_int n,
                         const tachy_double_complex *alpha,
                         tachy_double_complex *x,
                         tachy_int incx);

/**
 * `tachy_zscal` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zscal_batched(tachy_handle handle,
                                 tachy_int n,
                                 const tachy_double_complex *alpha,
                                 tachy_double_complex *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_zscal` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zscal_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         const tachy_double_complex *alpha,
                                         tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * `x = alpha * x`. Zero times NaN is NaN.
 */
tachy_status tachy_csscal(tachy_handle handle, tachy_int n, const float *alpha, tachy_float_complex *x, tachy_int incx);

/**
 * `tachy_csscal` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_csscal_batched(tachy_handle handle,
                                  tachy_int n,
                                  const float *alpha,
                                  tachy_float_complex *const *x,
                                  tachy_int incx,
                                  tachy_int batch_count);

/**
 * `tachy_csscal` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_csscal_strided_batched(tachy_handle handle,
                                          tachy_int n,
                                          const float *alpha,
                                          tachy_float_complex *x,
                                          tachy_int incx,
                                          tachy_stride stride_x,
                                          tachy_int batch_count);

/**
 * `x = alpha * x`. Zero times NaN is NaN.
 */
tachy_status tachy_zdscal(tachy_handle handle,
                          tachy_int n,
                          const double *alpha,
                          tachy_double_complex *x,
                          tachy_int incx);

/**
 * `tachy_zdscal` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zdscal_batched(tachy_handle handle,
                                  tachy_int n,
                                  const double *alpha,
                                  tachy_double_complex *const *x,
                                  tachy_int incx,
                                  tachy_int batch_count);

/**
 * `tachy_zdscal` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zdscal_strided_batched(tachy_handle handle,
                                          tachy_int n,
                                          const double *alpha,
                                          tachy_double_complex *x,
                                          tachy_int incx,
                                          tachy_stride stride_x,
                                          tachy_int batch_count);

/**
 * Exchanges `x` and `y`.
 */
tachy_status tachy_sswap(tachy_handle handle, tachy_int n, float *x, tachy_int incx, float *y, tachy_int incy);

/**
 * `tachy_sswap` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_sswap_batched(tachy_handle handle,
                                 tachy_int n,
                                 float *const *x,
                                 tachy_int incx,
                                 float *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_sswap` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_sswap_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         float *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * Exchanges `x` and `y`.
 */
tachy_status tachy_dswap(tachy_handle handle, tachy_int n, double *x, tachy_int incx, double *y, tachy_int incy);

/**
 * `tachy_dswap` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dswap_batched(tachy_handle handle,
                                 tachy_int n,
                                 double *const *x,
                                 tachy_int incx,
                                 double *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_dswap` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dswap_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         double *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * Exchanges `x` and `y`.
 */
tachy_status tachy_cswap(tachy_handle handle,
                         tachy_int n,
                         tachy_float_complex *x,
                         tachy_int incx,
                         tachy_float_complex *y,
                         tachy_int incy);

/**
 * `tachy_cswap` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_cswap_batched(tachy_handle handle,
                                 tachy_int n,
                                 tachy_float_complex *const *x,
                                 tachy_int incx,
                                 tachy_float_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_cswap` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_cswap_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_float_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * Exchanges `x` and `y`.
 */
tachy_status tachy_zswap(tachy_handle handle,
                         tachy_int n,
                         tachy_double_complex *x,
                         tachy_int incx,
                         tachy_double_complex *y,
                         tachy_int incy);

/**
 * `tachy_zswap` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zswap_batched(tachy_handle handle,
                                 tachy_int n,
                                 tachy_double_complex *const *x,
                                 tachy_int incx,
                                 tachy_double_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_zswap` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zswap_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_double_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * Applies a Givens rotation: `x, y = c * x + s * y, c * y - conj(s) * x`.
 */
tachy_status tachy_srot(tachy_handle handle,
                        tachy_int n,
                        float *x,
                        tachy_int incx,
                        float *y,
                        tachy_int incy,
                        const float *c,
                        const float *s);

/**
 * `tachy_srot` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_srot_batched(tachy_handle handle,
                                tachy_int n,
                                float *const *x,
                                tachy_int incx,
                                float *const *y,
                                tachy_int incy,
                                const float *c,
                                const float *s,
                                tachy_int batch_count);

/**
 * `tachy_srot` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_srot_strided_batched(tachy_handle handle,
                                        tachy_int n,
                                        float *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        float *y,
                                        tachy_int incy,
                                        tachy_stride stride_y,
                                        const float *c,
                                        const float *s,
                                        tachy_int batch_count);

/**
 * Applies a Givens rotation: `x, y = c * x + s * y, c * y - conj(s) * x`.
 */
tachy_status tachy_drot(tachy_handle handle,
                        tachy_int n,
                        double *x,
                        tachy_int incx,
                        double *y,
                        tachy_int incy,
                        const double *c,
                        const double *s);

/**
 * `tachy_drot` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_drot_batched(tachy_handle handle,
                                tachy_int n,
                                double *const *x,
                                tachy_int incx,
                                double *const *y,
                                tachy_int incy,
                                const double *c,
                                const double *s,
                                tachy_int batch_count);

/**
 * `tachy_drot` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_drot_strided_batched(tachy_handle handle,
                                        tachy_int n,
                                        double *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        double *y,
                                        tachy_int incy,
                                        tachy_stride stride_y,
                                        const double *c,
                                        const double *s,
                                        tachy_int batch_count);

/**
 * Applies a Givens rotation: `x, y = c * x + s * y, c * y - conj(s) * x`.
 */
tachy_status tachy_crot(tachy_handle handle,
                        tachy_int n,
                        tachy_float_complex *x,
                        tachy_int incx,
                        tachy_float_complex *y,
                        tachy_int incy,
                        const float *c,
                        const tachy_float_complex *s);

/**
 * `tachy_crot` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_crot_batched(tachy_handle handle,
                                tachy_int n,
                                tachy_float_complex *const *x,
                                tachy_int incx,
                                tachy_float_complex *const *y,
                                tachy_int incy,
                                const float *c,
                                const tachy_float_complex *s,
                                tachy_int batch_count);

/**
 * `tachy_crot` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_crot_strided_batched(tachy_handle handle,
                                        tachy_int n,
                                        tachy_float_complex *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        tachy_float_complex *y,
                                        tachy_int incy,
                                        tachy_stride stride_y,
                                        const float *c,
                                        const tachy_float_complex *s,
                                        tachy_int batch_count);

/**
 * Applies a Givens rotation: `x, y = c * x + s * y, c * y - conj(s) * x`.
 */
tachy_status tachy_zrot(tachy_handle handle,
                        tachy_int n,
                        tachy_double_complex *x,
                        tachy_int incx,
                        tachy_double_complex *y,
                        tachy_int incy,
                        const double *c,
                        const tachy_double_complex *s);

/**
 * `tachy_zrot` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zrot_batched(tachy_handle handle,
                                tachy_int n,
                                tachy_double_complex *const *x,
                                tachy_int incx,
                                tachy_double_complex *const *y,
                                tachy_int incy,
                                const double *c,
                                const tachy_double_complex *s,
                                tachy_int batch_count);

/**
 * `tachy_zrot` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zrot_strided_batched(tachy_handle handle,
                                        tachy_int n,
                                        tachy_double_complex *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        tachy_double_complex *y,
                                        tachy_int incy,
                                        tachy_stride stride_y,
                                        const double *c,
                                        const tachy_double_complex *s,
                                        tachy_int batch_count);

/**
 * Applies a Givens rotation: `x, y = c * x + s * y, c * y - conj(s) * x`.
 */
tachy_status tachy_csrot(tachy_handle handle,
                         tachy_int n,
                         tachy_float_complex *x,
                         tachy_int incx,
                         tachy_float_complex *y,
                         tachy_int incy,
                         const float *c,
                         const float *s);

/**
 * `tachy_csrot` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_csrot_batched(tachy_handle handle,
                                 tachy_int n,
                                 tachy_float_complex *const *x,
                                 tachy_int incx,
                                 tachy_float_complex *const *y,
                                 tachy_int incy,
                                 const float *c,
                                 const float *s,
                                 tachy_int batch_count);

/**
 * `tachy_csrot` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_csrot_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_float_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         const float *c,
                                         const float *s,
                                         tachy_int batch_count);

/**
 * Applies a Givens rotation: `x, y = c * x + s * y, c * y - conj(s) * x`.
 */
tachy_status tachy_zdrot(tachy_handle handle,
                         tachy_int n,
                         tachy_double_complex *x,
                         tachy_int incx,
                         tachy_double_complex *y,
                         tachy_int incy,
                         const double *c,
                         const double *s);

/**
 * `tachy_zdrot` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zdrot_batched(tachy_handle handle,
                                 tachy_int n,
                                 tachy_double_complex *const *x,
                                 tachy_int incx,
                                 tachy_double_complex *const *y,
                                 tachy_int incy,
                                 const double *c,
                                 const double *s,
                                 tachy_int batch_count);

/**
 * `tachy_zdrot` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zdrot_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_double_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         const double *c,
                                         const double *s,
                                         tachy_int batch_count);

/**
 * Finds the Givens rotation `c, s` that zeroes `b`. `a` becomes r, and a real `b` becomes z.
 */
tachy_status tachy_srotg(tachy_handle handle, float *a, float *b, float *c, float *s);

/**
 * `tachy_srotg` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_srotg_batched(tachy_handle handle,
                                 float *const *a,
                                 float *const *b,
                                 float *const *c,
                                 float *const *s,
                                 tachy_int batch_count);

/**
 * `tachy_srotg` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_srotg_strided_batched(tachy_handle handle,
                                         float *a,
                                         tachy_stride stride_a,
                                         float *b,
                                         tachy_stride stride_b,
                                         float *c,
                                         tachy_stride stride_c,
                                         float *s,
                                         tachy_stride stride_s,
                                         tachy_int batch_count);

/**
 * Finds the Givens rotation `c, s` that zeroes `b`. `a` becomes r, and a real `b` becomes z.
 */
tachy_status tachy_drotg(tachy_handle handle, double *a, double *b, double *c, double *s);

/**
 * `tachy_drotg` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_drotg_batched(tachy_handle handle,
                                 double *const *a,
                                 double *const *b,
                                 double *const *c,
                                 double *const *s,
                                 tachy_int batch_count);

/**
 * `tachy_drotg` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_drotg_strided_batched(tachy_handle handle,
                                         double *a,
                                         tachy_stride stride_a,
                                         double *b,
                                         tachy_stride stride_b,
                                         double *c,
                                         tachy_stride stride_c,
                                         double *s,
                                         tachy_stride stride_s,
                                         tachy_int batch_count);

/**
 * Finds the Givens rotation `c, s` that zeroes `b`. `a` becomes r, and a real `b` becomes z.
 */
tachy_status tachy_crotg(tachy_handle handle,
                         tachy_float_complex *a,
                         tachy_float_complex *b,
                         float *c,
                         tachy_float_complex *s);

/**
 * `tachy_crotg` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_crotg_batched(tachy_handle handle,
                                 tachy_float_complex *const *a,
                                 tachy_float_complex *const *b,
                                 float *const *c,
                                 tachy_float_complex *const *s,
                                 tachy_int batch_count);

/**
 * `tachy_crotg` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_crotg_strided_batched(tachy_handle handle,
                                         tachy_float_complex *a,
                                         tachy_stride stride_a,
                                         tachy_float_complex *b,
                                         tachy_stride stride_b,
                                         float *c,
                                         tachy_stride stride_c,
                                         tachy_float_complex *s,
                                         tachy_stride stride_s,
                                         tachy_int batch_count);

/**
 * Finds the Givens rotation `c, s` that zeroes `b`. `a` becomes r, and a real `b` becomes z.
 */
tachy_status tachy_zrotg(tachy_handle handle,
                         tachy_double_complex *a,
                         tachy_double_complex *b,
                         double *c,
                         tachy_double_complex *s);

/**
 * `tachy_zrotg` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zrotg_batched(tachy_handle handle,
                                 tachy_double_complex *const *a,
                                 tachy_double_complex *const *b,
                                 double *const *c,
                                 tachy_double_complex *const *s,
                                 tachy_int batch_count);

/**
 * `tachy_zrotg` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zrotg_strided_batched(tachy_handle handle,
                                         tachy_double_complex *a,
                                         tachy_stride stride_a,
                                         tachy_double_complex *b,
                                         tachy_stride stride_b,
                                         double *c,
                                         tachy_stride stride_c,
                                         tachy_double_complex *s,
                                         tachy_stride stride_s,
                                         tachy_int batch_count);

/**
 * Applies the modified Givens rotation `param`, which is `flag, h11, h21, h12, h22`.
 */
tachy_status tachy_srotm(tachy_handle handle,
                         tachy_int n,
                         float *x,
                         tachy_int incx,
                         float *y,
                         tachy_int incy,
                         const float *param);

/**
 * `tachy_srotm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_srotm_batched(tachy_handle handle,
                                 tachy_int n,
                                 float *const *x,
                                 tachy_int incx,
                                 float *const *y,
                                 tachy_int incy,
                                 const float *const *param,
                                 tachy_int batch_count);

/**
 * `tachy_srotm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_srotm_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         float *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         const float *param,
                                         tachy_stride stride_param,
                                         tachy_int batch_count);

/**
 * Applies the modified Givens rotation `param`, which is `flag, h11, h21, h12, h22`.
 */
tachy_status tachy_drotm(tachy_handle handle,
                         tachy_int n,
                         double *x,
                         tachy_int incx,
                         double *y,
                         tachy_int incy,
                         const double *param);

/**
 * `tachy_drotm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_drotm_batched(tachy_handle handle,
                                 tachy_int n,
                                 double *const *x,
                                 tachy_int incx,
                                 double *const *y,
                                 tachy_int incy,
                                 const double *const *param,
                                 tachy_int batch_count);

/**
 * `tachy_drotm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_drotm_strided_batched(tachy_handle handle,
                                         tachy_int n,
                                         double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         double *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         const double *param,
                                         tachy_stride stride_param,
                                         tachy_int batch_count);

/**
 * Finds the modified Givens rotation that zeroes the second of `sqrt(d1) * x1, sqrt(d2) * y1`.
 */
tachy_status tachy_srotmg(tachy_handle handle, float *d1, float *d2, float *x1, const float *y1, float *param);

/**
 * `tachy_srotmg` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_srotmg_batched(tachy_handle handle,
                                  float *const *d1,
                                  float *const *d2,
                                  float *const *x1,
                                  const float *const *y1,
                                  float *const *param,
                                  tachy_int batch_count);

/**
 * `tachy_srotmg` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_srotmg_strided_batched(tachy_handle handle,
                                          float *d1,
                                          tachy_stride stride_d1,
                                          float *d2,
                                          tachy_stride stride_d2,
                                          float *x1,
                                          tachy_stride stride_x1,
                                          const float *y1,
                                          tachy_stride stride_y1,
                                          float *param,
                                          tachy_stride stride_param,
                                          tachy_int batch_count);

/**
 * Finds the modified Givens rotation that zeroes the second of `sqrt(d1) * x1, sqrt(d2) * y1`.
 */
tachy_status tachy_drotmg(tachy_handle handle, double *d1, double *d2, double *x1, const double *y1, double *param);

/**
 * `tachy_drotmg` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_drotmg_batched(tachy_handle handle,
                                  double *const *d1,
                                  double *const *d2,
                                  double *const *x1,
                                  const double *const *y1,
                                  double *const *param,
                                  tachy_int batch_count);

/**
 * `tachy_drotmg` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_drotmg_strided_batched(tachy_handle handle,
                                          double *d1,
                                          tachy_stride stride_d1,
                                          double *d2,
                                          tachy_stride stride_d2,
                                          double *x1,
                                          tachy_stride stride_x1,
                                          const double *y1,
                                          tachy_stride stride_y1,
                                          double *param,
                                          tachy_stride stride_param,
                                          tachy_int batch_count);

/**
 * `y = alpha * op(A) * x + beta * y`, with `A` `m` by `n`.
 */
tachy_status tachy_sgemv(tachy_handle handle,
                         tachy_operation transA,
                         tachy_int m,
                         tachy_int n,
                         const float *alpha,
                         const float *A,
                         tachy_int lda,
                         const float *x,
                         tachy_int incx,
                         const float *beta,
                         float *y,
                         tachy_int incy);

/**
 * `tachy_sgemv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_sgemv_batched(tachy_handle handle,
                                 tachy_operation transA,
                                 tachy_int m,
                                 tachy_int n,
                                 const float *alpha,
                                 const float *const *A,
                                 tachy_int lda,
                                 const float *const *x,
                                 tachy_int incx,
                                 const float *beta,
                                 float *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_sgemv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_sgemv_strided_batched(tachy_handle handle,
                                         tachy_operation transA,
                                         tachy_int m,
                                         tachy_int n,
                                         const float *alpha,
                                         const float *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const float *beta,
                                         float *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * `y = alpha * op(A) * x + beta * y`, with `A` `m` by `n`.
 */
tachy_status tachy_dgemv(tachy_handle handle,
                         tachy_operation transA,
                         tachy_int m,
                         tachy_int n,
                         const double *alpha,
                         const double *A,
                         tachy_int lda,
                         const double *x,
                         tachy_int incx,
                         const double *beta,
                         double *y,
                         tachy_int incy);

/**
 * `tachy_dgemv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dgemv_batched(tachy_handle handle,
                                 tachy_operation transA,
                                 tachy_int m,
                                 tachy_int n,
                                 const double *alpha,
                                 const double *const *A,
                                 tachy_int lda,
                                 const double *const *x,
                                 tachy_int incx,
                                 const double *beta,
                                 double *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_dgemv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dgemv_strided_batched(tachy_handle handle,
                                         tachy_operation transA,
                                         tachy_int m,
                                         tachy_int n,
                                         const double *alpha,
                                         const double *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const double *beta,
                                         double *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * `y = alpha * op(A) * x + beta * y`, with `A` `m` by `n`.
 */
tachy_status tachy_cgemv(tachy_handle handle,
                         tachy_operation transA,
                         tachy_int m,
                         tachy_int n,
                         const tachy_float_complex *alpha,
                         const tachy_float_complex *A,
                         tachy_int lda,
                         const tachy_float_complex *x,
                         tachy_int incx,
                         const tachy_float_complex *beta,
                         tachy_float_complex *y,
                         tachy_int incy);

/**
 * `tachy_cgemv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_cgemv_batched(tachy_handle handle,
                                 tachy_operation transA,
                                 tachy_int m,
                                 tachy_int n,
                                 const tachy_float_complex *alpha,
                                 const tachy_float_complex *const *A,
                                 tachy_int lda,
                                 const tachy_float_complex *const *x,
                                 tachy_int incx,
                                 const tachy_float_complex *beta,
                                 tachy_float_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_cgemv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_cgemv_strided_batched(tachy_handle handle,
                                         tachy_operation transA,
                                         tachy_int m,
                                         tachy_int n,
                                         const tachy_float_complex *alpha,
                                         const tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_float_complex *beta,
                                         tachy_float_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * `y = alpha * op(A) * x + beta * y`, with `A` `m` by `n`.
 */
tachy_status tachy_zgemv(tachy_handle handle,
                         tachy_operation transA,
                         tachy_int m,
                         tachy_int n,
                         const tachy_double_complex *alpha,
                         const tachy_double_complex *A,
                         tachy_int lda,
                         const tachy_double_complex *x,
                         tachy_int incx,
                         const tachy_double_complex *beta,
                         tachy_double_complex *y,
                         tachy_int incy);

/**
 * `tachy_zgemv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zgemv_batched(tachy_handle handle,
                                 tachy_operation transA,
                                 tachy_int m,
                                 tachy_int n,
                                 const tachy_double_complex *alpha,
                                 const tachy_double_complex *const *A,
                                 tachy_int lda,
                                 const tachy_double_complex *const *x,
                                 tachy_int incx,
                                 const tachy_double_complex *beta,
                                 tachy_double_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_zgemv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zgemv_strided_batched(tachy_handle handle,
                                         tachy_operation transA,
                                         tachy_int m,
                                         tachy_int n,
                                         const tachy_double_complex *alpha,
                                         const tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_double_complex *beta,
                                         tachy_double_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * `A = alpha * x * transpose(y) + A`, with `A` `m` by `n`.
 */
tachy_status tachy_sger(tachy_handle handle,
                        tachy_int m,
                        tachy_int n,
                        const float *alpha,
                        const float *x,
                        tachy_int incx,
                        const float *y,
                        tachy_int incy,
                        float *A,
                        tachy_int lda);

/**
 * `tachy_sger` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_sger_batched(tachy_handle handle,
                                tachy_int m,
                                tachy_int n,
                                const float *alpha,
                                const float *const *x,
                                tachy_int incx,
                                const float *const *y,
                                tachy_int incy,
                                float *const *A,
                                tachy_int lda,
                                tachy_int batch_count);

/**
 * `tachy_sger` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_sger_strided_batched(tachy_handle handle,
                                        tachy_int m,
                                        tachy_int n,
                                        const float *alpha,
                                        const float *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        const float *y,
                                        tachy_int incy,
                                        tachy_stride stride_y,
                                        float *A,
                                        tachy_int lda,
                                        tachy_stride stride_a,
                                        tachy_int batch_count);

/**
 * `A = alpha * x * transpose(y) + A`, with `A` `m` by `n`.
 */
tachy_status tachy_dger(tachy_handle handle,
                        tachy_int m,
                        tachy_int n,
                        const double *alpha,
                        const double *x,
                        tachy_int incx,
                        const double *y,
                        tachy_int incy,
                        double *A,
                        tachy_int lda);

/**
 * `tachy_dger` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dger_batched(tachy_handle handle,
                                tachy_int m,
                                tachy_int n,
                                const double *alpha,
                                const double *const *x,
                                tachy_int incx,
                                const double *const *y,
                                tachy_int incy,
                                double *const *A,
                                tachy_int lda,
                                tachy_int batch_count);

/**
 * `tachy_dger` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dger_strided_batched(tachy_handle handle,
                                        tachy_int m,
                                        tachy_int n,
                                        const double *alpha,
                                        const double *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        const double *y,
                                        tachy_int incy,
                                        tachy_stride stride_y,
                                        double *A,
                                        tachy_int lda,
                                        tachy_stride stride_a,
                                        tachy_int batch_count);

/**
 * `A = alpha * x * transpose(y) + A`, with `A` `m` by `n`.
 */
tachy_status tachy_cgeru(tachy_handle handle,
                         tachy_int m,
                         tachy_int n,
                         const tachy_float_complex *alpha,
                         const tachy_float_complex *x,
                         tachy_int incx,
                         const tachy_float_complex *y,
                         tachy_int incy,
                         tachy_float_complex *A,
                         tachy_int lda);

/**
 * `tachy_cgeru` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_cgeru_batched(tachy_handle handle,
                                 tachy_int m,
                                 tachy_int n,
                                 const tachy_float_complex *alpha,
                                 const tachy_float_complex *const *x,
                                 tachy_int incx,
                                 const tachy_float_complex *const *y,
                                 tachy_int incy,
                                 tachy_float_complex *const *A,
                                 tachy_int lda,
                                 tachy_int batch_count);

/**
 * `tachy_cgeru` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_cgeru_strided_batched(tachy_handle handle,
                                         tachy_int m,
                                         tachy_int n,
                                         const tachy_float_complex *alpha,
                                         const tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_float_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         tachy_int batch_count);

/**
 * `A = alpha * x * transpose(y) + A`, with `A` `m` by `n`.
 */
tachy_status tachy_zgeru(tachy_handle handle,
                         tachy_int m,
                         tachy_int n,
                         const tachy_double_complex *alpha,
                         const tachy_double_complex *x,
                         tachy_int incx,
                         const tachy_double_complex *y,
                         tachy_int incy,
                         tachy_double_complex *A,
                         tachy_int lda);

/**
 * `tachy_zgeru` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zgeru_batched(tachy_handle handle,
                                 tachy_int m,
                                 tachy_int n,
                                 const tachy_double_complex *alpha,
                                 const tachy_double_complex *const *x,
                                 tachy_int incx,
                                 const tachy_double_complex *const *y,
                                 tachy_int incy,
                                 tachy_double_complex *const *A,
                                 tachy_int lda,
                                 tachy_int batch_count);

/**
 * `tachy_zgeru` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zgeru_strided_batched(tachy_handle handle,
                                         tachy_int m,
                                         tachy_int n,
                                         const tachy_double_complex *alpha,
                                         const tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_double_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         tachy_int batch_count);

/**
 * `A = alpha * x * conj(transpose(y)) + A`, with `A` `m` by `n`.
 */
tachy_status tachy_cgerc(tachy_handle handle,
                         tachy_int m,
                         tachy_int n,
                         const tachy_float_complex *alpha,
                         const tachy_float_complex *x,
                         tachy_int incx,
                         const tachy_float_complex *y,
                         tachy_int incy,
                         tachy_float_complex *A,
                         tachy_int lda);

/**
 * `tachy_cgerc` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_cgerc_batched(tachy_handle handle,
                                 tachy_int m,
                                 tachy_int n,
                                 const tachy_float_complex *alpha,
                                 const tachy_float_complex *const *x,
                                 tachy_int incx,
                                 const tachy_float_complex *const *y,
                                 tachy_int incy,
                                 tachy_float_complex *const *A,
                                 tachy_int lda,
                                 tachy_int batch_count);

/**
 * `tachy_cgerc` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_cgerc_strided_batched(tachy_handle handle,
                                         tachy_int m,
                                         tachy_int n,
                                         const tachy_float_complex *alpha,
                                         const tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_float_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         tachy_int batch_count);

/**
 * `A = alpha * x * conj(transpose(y)) + A`, with `A` `m` by `n`.
 */
tachy_status tachy_zgerc(tachy_handle handle,
                         tachy_int m,
                         tachy_int n,
                         const tachy_double_complex *alpha,
                         const tachy_double_complex *x,
                         tachy_int incx,
                         const tachy_double_complex *y,
                         tachy_int incy,
                         tachy_double_complex *A,
                         tachy_int lda);

/**
 * `tachy_zgerc` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zgerc_batched(tachy_handle handle,
                                 tachy_int m,
                                 tachy_int n,
                                 const tachy_double_complex *alpha,
                                 const tachy_double_complex *const *x,
                                 tachy_int incx,
                                 const tachy_double_complex *const *y,
                                 tachy_int incy,
                                 tachy_double_complex *const *A,
                                 tachy_int lda,
                                 tachy_int batch_count);

/**
 * `tachy_zgerc` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zgerc_strided_batched(tachy_handle handle,
                                         tachy_int m,
                                         tachy_int n,
                                         const tachy_double_complex *alpha,
                                         const tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_double_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         tachy_int batch_count);

/**
 * `C = alpha * op(A) * op(B) + beta * C`, with `op(A)` `m` by `k` and `op(B)` `k` by `n`.
 */
tachy_status tachy_sgemm(tachy_handle handle,
                         tachy_operation transA,
                         tachy_operation transB,
                         tachy_int m,
                         tachy_int n,
                         tachy_int k,
                         const float *alpha,
                         const float *A,
                         tachy_int lda,
                         const float *B,
                         tachy_int ldb,
                         const float *beta,
                         float *C,
                         tachy_int ldc);

/**
 * `tachy_sgemm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_sgemm_batched(tachy_handle handle,
                                 tachy_operation transA,
                                 tachy_operation transB,
                                 tachy_int m,
                                 tachy_int n,
                                 tachy_int k,
                                 const float *alpha,
                                 const float *const *A,
                                 tachy_int lda,
                                 const float *const *B,
                                 tachy_int ldb,
                                 const float *beta,
                                 float *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_sgemm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_sgemm_strided_batched(tachy_handle handle,
                                         tachy_operation transA,
                                         tachy_operation transB,
                                         tachy_int m,
                                         tachy_int n,
                                         tachy_int k,
                                         const float *alpha,
                                         const float *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const float *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         const float *beta,
                                         float *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * op(A) * op(B) + beta * C`, with `op(A)` `m` by `k` and `op(B)` `k` by `n`.
 */
tachy_status tachy_dgemm(tachy_handle handle,
                         tachy_operation transA,
                         tachy_operation transB,
                         tachy_int m,
                         tachy_int n,
                         tachy_int k,
                         const double *alpha,
                         const double *A,
                         tachy_int lda,
                         const double *B,
                         tachy_int ldb,
                         const double *beta,
                         double *C,
                         tachy_int ldc);

/**
 * `tachy_dgemm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dgemm_batched(tachy_handle handle,
                                 tachy_operation transA,
                                 tachy_operation transB,
                                 tachy_int m,
                                 tachy_int n,
                                 tachy_int k,
                                 const double *alpha,
                                 const double *const *A,
                                 tachy_int lda,
                                 const double *const *B,
                                 tachy_int ldb,
                                 const double *beta,
                                 double *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_dgemm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dgemm_strided_batched(tachy_handle handle,
                                         tachy_operation transA,
                                         tachy_operation transB,
                                         tachy_int m,
                                         tachy_int n,
                                         tachy_int k,
                                         const double *alpha,
                                         const double *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const double *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         const double *beta,
                                         double *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * op(A) * op(B) + beta * C`, with `op(A)` `m` by `k` and `op(B)` `k` by `n`.
 */
tachy_status tachy_cgemm(tachy_handle handle,
                         tachy_operation transA,
                         tachy_operation transB,
                         tachy_int m,
                         tachy_int n,
                         tachy_int k,
                         const tachy_float_complex *alpha,
                         const tachy_float_complex *A,
                         tachy_int lda,
                         const tachy_float_complex *B,
                         tachy_int ldb,
                         const tachy_float_complex *beta,
                         tachy_float_complex *C,
                         tachy_int ldc);

/**
 * `tachy_cgemm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_cgemm_batched(tachy_handle handle,
                                 tachy_operation transA,
                                 tachy_operation transB,
                                 tachy_int m,
                                 tachy_int n,
                                 tachy_int k,
                                 const tachy_float_complex *alpha,
                                 const tachy_float_complex *const *A,
                                 tachy_int lda,
                                 const tachy_float_complex *const *B,
                                 tachy_int ldb,
                                 const tachy_float_complex *beta,
                                 tachy_float_complex *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_cgemm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_cgemm_strided_batched(tachy_handle handle,
                                         tachy_operation transA,
                                         tachy_operation transB,
                                         tachy_int m,
                                         tachy_int n,
                                         tachy_int k,
                                         const tachy_float_complex *alpha,
                                         const tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_float_complex *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         const tachy_float_complex *beta,
                                         tachy_float_complex *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * op(A) * op(B) + beta * C`, with `op(A)` `m` by `k` and `op(B)` `k` by `n`.
 */
tachy_status tachy_zgemm(tachy_handle handle,
                         tachy_operation transA,
                         tachy_operation transB,
                         tachy_int m,
                         tachy_int n,
                         tachy_int k,
                         const tachy_double_complex *alpha,
                         const tachy_double_complex *A,
                         tachy_int lda,
                         const tachy_double_complex *B,
                         tachy_int ldb,
                         const tachy_double_complex *beta,
                         tachy_double_complex *C,
                         tachy_int ldc);

/**
 * `tachy_zgemm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zgemm_batched(tachy_handle handle,
                                 tachy_operation transA,
                                 tachy_operation transB,
                                 tachy_int m,
                                 tachy_int n,
                                 tachy_int k,
                                 const tachy_double_complex *alpha,
                                 const tachy_double_complex *const *A,
                                 tachy_int lda,
                                 const tachy_double_complex *const *B,
                                 tachy_int ldb,
                                 const tachy_double_complex *beta,
                                 tachy_double_complex *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_zgemm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zgemm_strided_batched(tachy_handle handle,
                                         tachy_operation transA,
                                         tachy_operation transB,
                                         tachy_int m,
                                         tachy_int n,
                                         tachy_int k,
                                         const tachy_double_complex *alpha,
                                         const tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_double_complex *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         const tachy_double_complex *beta,
                                         tachy_double_complex *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * op(A) * op(B) + beta * C`, with `op(A)` `m` by `k` and `op(B)` `k` by `n`.
 */
tachy_status tachy_hgemm(tachy_handle handle,
                         tachy_operation transA,
                         tachy_operation transB,
                         tachy_int m,
                         tachy_int n,
                         tachy_int k,
                         const tachy_half *alpha,
                         const tachy_half *A,
                         tachy_int lda,
                         const tachy_half *B,
                         tachy_int ldb,
                         const tachy_half *beta,
                         tachy_half *C,
                         tachy_int ldc);

/**
 * `tachy_hgemm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_hgemm_batched(tachy_handle handle,
                                 tachy_operation transA,
                                 tachy_operation transB,
                                 tachy_int m,
                                 tachy_int n,
                                 tachy_int k,
                                 const tachy_half *alpha,
                                 const tachy_half *const *A,
                                 tachy_int lda,
                                 const tachy_half *const *B,
                                 tachy_int ldb,
                                 const tachy_half *beta,
                                 tachy_half *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_hgemm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_hgemm_strided_batched(tachy_handle handle,
                                         tachy_operation transA,
                                         tachy_operation transB,
                                         tachy_int m,
                                         tachy_int n,
                                         tachy_int k,
                                         const tachy_half *alpha,
                                         const tachy_half *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_half *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         const tachy_half *beta,
                                         tachy_half *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * op(A) + beta * op(B)`, with `C` `m` by `n`. `C` may be `A` or `B`, if not transposed.
 */
tachy_status tachy_sgeam(tachy_handle handle,
                         tachy_operation transA,
                         tachy_operation transB,
                         tachy_int m,
                         tachy_int n,
                         const float *alpha,
                         const float *A,
                         tachy_int lda,
                         const float *beta,
                         const float *B,
                         tachy_int ldb,
                         float *C,
                         tachy_int ldc);

/**
 * `tachy_sgeam` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_sgeam_batched(tachy_handle handle,
                                 tachy_operation transA,
                                 tachy_operation transB,
                                 tachy_int m,
                                 tachy_int n,
                                 const float *alpha,
                                 const float *const *A,
                                 tachy_int lda,
                                 const float *beta,
                                 const float *const *B,
                                 tachy_int ldb,
                                 float *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_sgeam` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_sgeam_strided_batched(tachy_handle handle,
                                         tachy_operation transA,
                                         tachy_operation transB,
                                         tachy_int m,
                                         tachy_int n,
                                         const float *alpha,
                                         const float *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const float *beta,
                                         const float *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         float *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * op(A) + beta * op(B)`, with `C` `m` by `n`. `C` may be `A` or `B`, if not transposed.
 */
tachy_status tachy_dgeam(tachy_handle handle,
                         tachy_operation transA,
                         tachy_operation transB,
                         tachy_int m,
                         tachy_int n,
                         const double *alpha,
                         const double *A,
                         tachy_int lda,
                         const double *beta,
                         const double *B,
                         tachy_int ldb,
                         double *C,
                         tachy_int ldc);

/**
 * `tachy_dgeam` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dgeam_batched(tachy_handle handle,
                                 tachy_operation transA,
                                 tachy_operation transB,
                                 tachy_int m,
                                 tachy_int n,
                                 const double *alpha,
                                 const double *const *A,
                                 tachy_int lda,
                                 const double *beta,
                                 const double *const *B,
                                 tachy_int ldb,
                                 double *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_dgeam` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dgeam_strided_batched(tachy_handle handle,
                                         tachy_operation transA,
                                         tachy_operation transB,
                                         tachy_int m,
                                         tachy_int n,
                                         const double *alpha,
                                         const double *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const double *beta,
                                         const double *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         double *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * op(A) + beta * op(B)`, with `C` `m` by `n`. `C` may be `A` or `B`, if not transposed.
 */
tachy_status tachy_cgeam(tachy_handle handle,
                         tachy_operation transA,
                         tachy_operation transB,
                         tachy_int m,
                         tachy_int n,
                         const tachy_float_complex *alpha,
                         const tachy_float_complex *A,
                         tachy_int lda,
                         const tachy_float_complex *beta,
                         const tachy_float_complex *B,
                         tachy_int ldb,
                         tachy_float_complex *C,
                         tachy_int ldc);

/**
 * `tachy_cgeam` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_cgeam_batched(tachy_handle handle,
                                 tachy_operation transA,
                                 tachy_operation transB,
                                 tachy_int m,
                                 tachy_int n,
                                 const tachy_float_complex *alpha,
                                 const tachy_float_complex *const *A,
                                 tachy_int lda,
                                 const tachy_float_complex *beta,
                                 const tachy_float_complex *const *B,
                                 tachy_int ldb,
                                 tachy_float_complex *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_cgeam` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_cgeam_strided_batched(tachy_handle handle,
                                         tachy_operation transA,
                                         tachy_operation transB,
                                         tachy_int m,
                                         tachy_int n,
                                         const tachy_float_complex *alpha,
                                         const tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_float_complex *beta,
                                         const tachy_float_complex *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         tachy_float_complex *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * op(A) + beta * op(B)`, with `C` `m` by `n`. `C` may be `A` or `B`, if not transposed.
 */
tachy_status tachy_zgeam(tachy_handle handle,
                         tachy_operation transA,
                         tachy_operation transB,
                         tachy_int m,
                         tachy_int n,
                         const tachy_double_complex *alpha,
                         const tachy_double_complex *A,
                         tachy_int lda,
                         const tachy_double_complex *beta,
                         const tachy_double_complex *B,
                         tachy_int ldb,
                         tachy_double_complex *C,
                         tachy_int ldc);

/**
 * `tachy_zgeam` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zgeam_batched(tachy_handle handle,
                                 tachy_operation transA,
                                 tachy_operation transB,
                                 tachy_int m,
                                 tachy_int n,
                                 const tachy_double_complex *alpha,
                                 const tachy_double_complex *const *A,
                                 tachy_int lda,
                                 const tachy_double_complex *beta,
                                 const tachy_double_complex *const *B,
                                 tachy_int ldb,
                                 tachy_double_complex *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_zgeam` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zgeam_strided_batched(tachy_handle handle,
                                         tachy_operation transA,
                                         tachy_operation transB,
                                         tachy_int m,
                                         tachy_int n,
                                         const tachy_double_complex *alpha,
                                         const tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_double_complex *beta,
                                         const tachy_double_complex *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         tachy_double_complex *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `d = alpha * op(a) * op(b) + beta * c` in stated types. The scalars have `compute_type`; `d` may be `c`.
 *
 * a_type, b_type, c_type, d_type, compute_type may be:
 *   f16_r, f16_r, f16_r, f16_r, f16_r
 *   f32_r, f32_r, f32_r, f32_r, f32_r
 *   f64_r, f64_r, f64_r, f64_r, f64_r
 *   f32_c, f32_c, f32_c, f32_c, f32_c
 *   f64_c, f64_c, f64_c, f64_c, f64_c
 *   f16_r, f16_r, f16_r, f16_r, f32_r
 *   f16_r, f16_r, f32_r, f32_r, f32_r
 *   bf16_r, bf16_r, bf16_r, bf16_r, f32_r
 *   bf16_r, bf16_r, f32_r, f32_r, f32_r
 *   i8_r, i8_r, i32_r, i32_r, i32_r
 */
tachy_status tachy_gemm_ex(tachy_handle handle,
                           tachy_operation transA,
                           tachy_operation transB,
                           tachy_int m,
                           tachy_int n,
                           tachy_int k,
                           const void *alpha,
                           const void *a,
                           tachy_datatype a_type,
                           tachy_int lda,
                           const void *b,
                           tachy_datatype b_type,
                           tachy_int ldb,
                           const void *beta,
                           const void *c,
                           tachy_datatype c_type,
                           tachy_int ldc,
                           void *d,
                           tachy_datatype d_type,
                           tachy_int ldd,
                           tachy_datatype compute_type,
                           tachy_gemm_algo algo,
                           tachy_int solution_index,
                           uint32_t flags);

/**
 * `tachy_gemm_ex` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_gemm_batched_ex(tachy_handle handle,
                                   tachy_operation transA,
                                   tachy_operation transB,
                                   tachy_int m,
                                   tachy_int n,
                                   tachy_int k,
                                   const void *alpha,
                                   const void *a,
                                   tachy_datatype a_type,
                                   tachy_int lda,
                                   const void *b,
                                   tachy_datatype b_type,
                                   tachy_int ldb,
                                   const void *beta,
                                   const void *c,
                                   tachy_datatype c_type,
                                   tachy_int ldc,
                                   void *d,
                                   tachy_datatype d_type,
                                   tachy_int ldd,
                                   tachy_int batch_count,
                                   tachy_datatype compute_type,
                                   tachy_gemm_algo algo,
                                   tachy_int solution_index,
                                   uint32_t flags);

/**
 * `tachy_gemm_ex` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_gemm_strided_batched_ex(tachy_handle handle,
                                           tachy_operation transA,
                                           tachy_operation transB,
                                           tachy_int m,
                                           tachy_int n,
                                           tachy_int k,
                                           const void *alpha,
                                           const void *a,
                                           tachy_datatype a_type,
                                           tachy_int lda,
                                           tachy_stride stride_a,
                                           const void *b,
                                           tachy_datatype b_type,
                                           tachy_int ldb,
                                           tachy_stride stride_b,
                                           const void *beta,
                                           const void *c,
                                           tachy_datatype c_type,
                                           tachy_int ldc,
                                           tachy_stride stride_c,
                                           void *d,
                                           tachy_datatype d_type,
                                           tachy_int ldd,
                                           tachy_stride stride_d,
                                           tachy_int batch_count,
                                           tachy_datatype compute_type,
                                           tachy_gemm_algo algo,
                                           tachy_int solution_index,
                                           uint32_t flags);

/**
 * Sums `x[i] * y[i]` in stated types.
 *
 * x_type, y_type, result_type, execution_type may be:
 *   f16_r, f16_r, f16_r, f16_r
 *   f32_r, f32_r, f32_r, f32_r
 *   f64_r, f64_r, f64_r, f64_r
 *   f32_c, f32_c, f32_c, f32_c
 *   f64_c, f64_c, f64_c, f64_c
 *   f16_r, f16_r, f16_r, f32_r
 *   bf16_r, bf16_r, bf16_r, f32_r
 *   f32_r, f32_r, f64_r, f64_r
 */
tachy_status tachy_dot_ex(tachy_handle handle,
                          tachy_int n,
                          const void *x,
                          tachy_datatype x_type,
                          tachy_int incx,
                          const void *y,
                          tachy_datatype y_type,
                          tachy_int incy,
                          void *result,
                          tachy_datatype result_type,
                          tachy_datatype execution_type);

/**
 * `tachy_dot_ex` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dot_batched_ex(tachy_handle handle,
                                  tachy_int n,
                                  const void *x,
                                  tachy_datatype x_type,
                                  tachy_int incx,
                                  const void *y,
                                  tachy_datatype y_type,
                                  tachy_int incy,
                                  tachy_int batch_count,
                                  void *result,
                                  tachy_datatype result_type,
                                  tachy_datatype execution_type);

/**
 * `tachy_dot_ex` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dot_strided_batched_ex(tachy_handle handle,
                                          tachy_int n,
                                          const void *x,
                                          tachy_datatype x_type,
                                          tachy_int incx,
                                          tachy_stride stride_x,
                                          const void *y,
                                          tachy_datatype y_type,
                                          tachy_int incy,
                                          tachy_stride stride_y,
                                          tachy_int batch_count,
                                          void *result,
                                          tachy_datatype result_type,
                                          tachy_datatype execution_type);

/**
 * Sums `conj(x[i]) * y[i]` in stated types.
 *
 * x_type, y_type, result_type, execution_type may be:
 *   f16_r, f16_r, f16_r, f16_r
 *   f32_r, f32_r, f32_r, f32_r
 *   f64_r, f64_r, f64_r, f64_r
 *   f32_c, f32_c, f32_c, f32_c
 *   f64_c, f64_c, f64_c, f64_c
 *   f16_r, f16_r, f16_r, f32_r
 *   bf16_r, bf16_r, bf16_r, f32_r
 *   f32_r, f32_r, f64_r, f64_r
 */
tachy_status tachy_dotc_ex(tachy_handle handle,
                           tachy_int n,
                           const void *x,
                           tachy_datatype x_type,
                           tachy_int incx,
                           const void *y,
                           tachy_datatype y_type,
                           tachy_int incy,
                           void *result,
                           tachy_datatype result_type,
                           tachy_datatype execution_type);

/**
 * `tachy_dotc_ex` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dotc_batched_ex(tachy_handle handle,
                                   tachy_int n,
                                   const void *x,
                                   tachy_datatype x_type,
                                   tachy_int incx,
                                   const void *y,
                                   tachy_datatype y_type,
                                   tachy_int incy,
                                   tachy_int batch_count,
                                   void *result,
                                   tachy_datatype result_type,
                                   tachy_datatype execution_type);

/**
 * `tachy_dotc_ex` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dotc_strided_batched_ex(tachy_handle handle,
                                           tachy_int n,
                                           const void *x,
                                           tachy_datatype x_type,
                                           tachy_int incx,
                                           tachy_stride stride_x,
                                           const void *y,
                                           tachy_datatype y_type,
                                           tachy_int incy,
                                           tachy_stride stride_y,
                                           tachy_int batch_count,
                                           void *result,
                                           tachy_datatype result_type,
                                           tachy_datatype execution_type);

/**
 * Gives the Euclidean norm of `x` in stated types.
 *
 * x_type, result_type, execution_type may be:
 *   f16_r, f16_r, f32_r
 *   bf16_r, bf16_r, f32_r
 *   f32_r, f32_r, f32_r
 *   f64_r, f64_r, f64_r
 *   f32_c, f32_r, f32_r
 *   f64_c, f64_r, f64_r
 */
tachy_status tachy_nrm2_ex(tachy_handle handle,
                           tachy_int n,
                           const void *x,
                           tachy_datatype x_type,
                           tachy_int incx,
                           void *result,
                           tachy_datatype result_type,
                           tachy_datatype execution_type);

/**
 * `tachy_nrm2_ex` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_nrm2_batched_ex(tachy_handle handle,
                                   tachy_int n,
                                   const void *x,
                                   tachy_datatype x_type,
                                   tachy_int incx,
                                   tachy_int batch_count,
                                   void *result,
                                   tachy_datatype result_type,
                                   tachy_datatype execution_type);

/**
 * `tachy_nrm2_ex` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_nrm2_strided_batched_ex(tachy_handle handle,
                                           tachy_int n,
                                           const void *x,
                                           tachy_datatype x_type,
                                           tachy_int incx,
                                           tachy_stride stride_x,
                                           tachy_int batch_count,
                                           void *result,
                                           tachy_datatype result_type,
                                           tachy_datatype execution_type);

/**
 * `y = alpha * x + y` in stated types.
 *
 * alpha_type, x_type, y_type, execution_type may be:
 *   f16_r, f16_r, f16_r, f16_r
 *   f32_r, f32_r, f32_r, f32_r
 *   f64_r, f64_r, f64_r, f64_r
 *   f32_c, f32_c, f32_c, f32_c
 *   f64_c, f64_c, f64_c, f64_c
 *   f16_r, f16_r, f16_r, f32_r
 *   f32_r, f16_r, f16_r, f32_r
 *   bf16_r, bf16_r, bf16_r, f32_r
 *   f32_r, bf16_r, bf16_r, f32_r
 */
tachy_status tachy_axpy_ex(tachy_handle handle,
                           tachy_int n,
                           const void *alpha,
                           tachy_datatype alpha_type,
                           const void *x,
                           tachy_datatype x_type,
                           tachy_int incx,
                           void *y,
                           tachy_datatype y_type,
                           tachy_int incy,
                           tachy_datatype execution_type);

/**
 * `tachy_axpy_ex` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_axpy_batched_ex(tachy_handle handle,
                                   tachy_int n,
                                   const void *alpha,
                                   tachy_datatype alpha_type,
                                   const void *x,
                                   tachy_datatype x_type,
                                   tachy_int incx,
                                   void *y,
                                   tachy_datatype y_type,
                                   tachy_int incy,
                                   tachy_int batch_count,
                                   tachy_datatype execution_type);

/**
 * `tachy_axpy_ex` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_axpy_strided_batched_ex(tachy_handle handle,
                                           tachy_int n,
                                           const void *alpha,
                                           tachy_datatype alpha_type,
                                           const void *x,
                                           tachy_datatype x_type,
                                           tachy_int incx,
                                           tachy_stride stride_x,
                                           void *y,
                                           tachy_datatype y_type,
                                           tachy_int incy,
                                           tachy_stride stride_y,
                                           tachy_int batch_count,
                                           tachy_datatype execution_type);

/**
 * `x = alpha * x` in stated types.
 *
 * alpha_type, x_type, execution_type may be:
 *   f16_r, f16_r, f16_r
 *   f32_r, f32_r, f32_r
 *   f64_r, f64_r, f64_r
 *   f32_c, f32_c, f32_c
 *   f64_c, f64_c, f64_c
 *   f16_r, f16_r, f32_r
 *   f32_r, f16_r, f32_r
 *   bf16_r, bf16_r, f32_r
 *   f32_r, bf16_r, f32_r
 *   f32_r, f32_c, f32_c
 *   f64_r, f64_c, f64_c
 */
tachy_status tachy_scal_ex(tachy_handle handle,
                           tachy_int n,
                           const void *alpha,
                           tachy_datatype alpha_type,
                           void *x,
                           tachy_datatype x_type,
                           tachy_int incx,
                           tachy_datatype execution_type);

/**
 * `tachy_scal_ex` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_scal_batched_ex(tachy_handle handle,
                                   tachy_int n,
                                   const void *alpha,
                                   tachy_datatype alpha_type,
                                   void *x,
                                   tachy_datatype x_type,
                                   tachy_int incx,
                                   tachy_int batch_count,
                                   tachy_datatype execution_type);

/**
 * `tachy_scal_ex` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_scal_strided_batched_ex(tachy_handle handle,
                                           tachy_int n,
                                           const void *alpha,
                                           tachy_datatype alpha_type,
                                           void *x,
                                           tachy_datatype x_type,
                                           tachy_int incx,
                                           tachy_stride stride_x,
                                           tachy_int batch_count,
                                           tachy_datatype execution_type);

/**
 * As gemv, with `kl` diagonals of `A` below the main one and `ku` above, each stored as a row.
 */
tachy_status tachy_sgbmv(tachy_handle handle,
                         tachy_operation transA,
                         tachy_int m,
                         tachy_int n,
                         tachy_int kl,
                         tachy_int ku,
                         const float *alpha,
                         const float *A,
                         tachy_int lda,
                         const float *x,
                         tachy_int incx,
                         const float *beta,
                         float *y,
                         tachy_int incy);

/**
 * `tachy_sgbmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_sgbmv_batched(tachy_handle handle,
                                 tachy_operation transA,
                                 tachy_int m,
                                 tachy_int n,
                                 tachy_int kl,
                                 tachy_int ku,
                                 const float *alpha,
                                 const float *const *A,
                                 tachy_int lda,
                                 const float *const *x,
                                 tachy_int incx,
                                 const float *beta,
                                 float *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_sgbmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_sgbmv_strided_batched(tachy_handle handle,
                                         tachy_operation transA,
                                         tachy_int m,
                                         tachy_int n,
                                         tachy_int kl,
                                         tachy_int ku,
                                         const float *alpha,
                                         const float *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const float *beta,
                                         float *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * As gemv, with `kl` diagonals of `A` below the main one and `ku` above, each stored as a row.
 */
tachy_status tachy_dgbmv(tachy_handle handle,
                         tachy_operation transA,
                         tachy_int m,
                         tachy_int n,
                         tachy_int kl,
                         tachy_int ku,
                         const double *alpha,
                         const double *A,
                         tachy_int lda,
                         const double *x,
                         tachy_int incx,
                         const double *beta,
                         double *y,
                         tachy_int incy);

/**
 * `tachy_dgbmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dgbmv_batched(tachy_handle handle,
                                 tachy_operation transA,
                                 tachy_int m,
                                 tachy_int n,
                                 tachy_int kl,
                                 tachy_int ku,
                                 const double *alpha,
                                 const double *const *A,
                                 tachy_int lda,
                                 const double *const *x,
                                 tachy_int incx,
                                 const double *beta,
                                 double *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_dgbmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dgbmv_strided_batched(tachy_handle handle,
                                         tachy_operation transA,
                                         tachy_int m,
                                         tachy_int n,
                                         tachy_int kl,
                                         tachy_int ku,
                                         const double *alpha,
                                         const double *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const double *beta,
                                         double *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * As gemv, with `kl` diagonals of `A` below the main one and `ku` above, each stored as a row.
 */
tachy_status tachy_cgbmv(tachy_handle handle,
                         tachy_operation transA,
                         tachy_int m,
                         tachy_int n,
                         tachy_int kl,
                         tachy_int ku,
                         const tachy_float_complex *alpha,
                         const tachy_float_complex *A,
                         tachy_int lda,
                         const tachy_float_complex *x,
                         tachy_int incx,
                         const tachy_float_complex *beta,
                         tachy_float_complex *y,
                         tachy_int incy);

/**
 * `tachy_cgbmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_cgbmv_batched(tachy_handle handle,
                                 tachy_operation transA,
                                 tachy_int m,
                                 tachy_int n,
                                 tachy_int kl,
                                 tachy_int ku,
                                 const tachy_float_complex *alpha,
                                 const tachy_float_complex *const *A,
                                 tachy_int lda,
                                 const tachy_float_complex *const *x,
                                 tachy_int incx,
                                 const tachy_float_complex *beta,
                                 tachy_float_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_cgbmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_cgbmv_strided_batched(tachy_handle handle,
                                         tachy_operation transA,
                                         tachy_int m,
                                         tachy_int n,
                                         tachy_int kl,
                                         tachy_int ku,
                                         const tachy_float_complex *alpha,
                                         const tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_float_complex *beta,
                                         tachy_float_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * As gemv, with `kl` diagonals of `A` below the main one and `ku` above, each stored as a row.
 */
tachy_status tachy_zgbmv(tachy_handle handle,
                         tachy_operation transA,
                         tachy_int m,
                         tachy_int n,
                         tachy_int kl,
                         tachy_int ku,
                         const tachy_double_complex *alpha,
                         const tachy_double_complex *A,
                         tachy_int lda,
                         const tachy_double_complex *x,
                         tachy_int incx,
                         const tachy_double_complex *beta,
                         tachy_double_complex *y,
                         tachy_int incy);

/**
 * `tachy_zgbmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zgbmv_batched(tachy_handle handle,
                                 tachy_operation transA,
                                 tachy_int m,
                                 tachy_int n,
                                 tachy_int kl,
                                 tachy_int ku,
                                 const tachy_double_complex *alpha,
                                 const tachy_double_complex *const *A,
                                 tachy_int lda,
                                 const tachy_double_complex *const *x,
                                 tachy_int incx,
                                 const tachy_double_complex *beta,
                                 tachy_double_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_zgbmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zgbmv_strided_batched(tachy_handle handle,
                                         tachy_operation transA,
                                         tachy_int m,
                                         tachy_int n,
                                         tachy_int kl,
                                         tachy_int ku,
                                         const tachy_double_complex *alpha,
                                         const tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_double_complex *beta,
                                         tachy_double_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * `y = alpha * A * x + beta * y`, with `A` symmetric.
 */
tachy_status tachy_ssymv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         const float *alpha,
                         const float *A,
                         tachy_int lda,
                         const float *x,
                         tachy_int incx,
                         const float *beta,
                         float *y,
                         tachy_int incy);

/**
 * `tachy_ssymv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ssymv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 const float *alpha,
                                 const float *const *A,
                                 tachy_int lda,
                                 const float *const *x,
                                 tachy_int incx,
                                 const float *beta,
                                 float *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_ssymv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ssymv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         const float *alpha,
                                         const float *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const float *beta,
                                         float *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * `y = alpha * A * x + beta * y`, with `A` symmetric.
 */
tachy_status tachy_dsymv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         const double *alpha,
                         const double *A,
                         tachy_int lda,
                         const double *x,
                         tachy_int incx,
                         const double *beta,
                         double *y,
                         tachy_int incy);

/**
 * `tachy_dsymv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dsymv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 const double *alpha,
                                 const double *const *A,
                                 tachy_int lda,
                                 const double *const *x,
                                 tachy_int incx,
                                 const double *beta,
                                 double *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_dsymv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dsymv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         const double *alpha,
                                         const double *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const double *beta,
                                         double *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * `y = alpha * A * x + beta * y`, with `A` symmetric.
 */
tachy_status tachy_csymv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         const tachy_float_complex *alpha,
                         const tachy_float_complex *A,
                         tachy_int lda,
                         const tachy_float_complex *x,
                         tachy_int incx,
                         const tachy_float_complex *beta,
                         tachy_float_complex *y,
                         tachy_int incy);

/**
 * `tachy_csymv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_csymv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 const tachy_float_complex *alpha,
                                 const tachy_float_complex *const *A,
                                 tachy_int lda,
                                 const tachy_float_complex *const *x,
                                 tachy_int incx,
                                 const tachy_float_complex *beta,
                                 tachy_float_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_csymv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_csymv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         const tachy_float_complex *alpha,
                                         const tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_float_complex *beta,
                                         tachy_float_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * `y = alpha * A * x + beta * y`, with `A` symmetric.
 */
tachy_status tachy_zsymv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         const tachy_double_complex *alpha,
                         const tachy_double_complex *A,
                         tachy_int lda,
                         const tachy_double_complex *x,
                         tachy_int incx,
                         const tachy_double_complex *beta,
                         tachy_double_complex *y,
                         tachy_int incy);

/**
 * `tachy_zsymv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zsymv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 const tachy_double_complex *alpha,
                                 const tachy_double_complex *const *A,
                                 tachy_int lda,
                                 const tachy_double_complex *const *x,
                                 tachy_int incx,
                                 const tachy_double_complex *beta,
                                 tachy_double_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_zsymv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zsymv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         const tachy_double_complex *alpha,
                                         const tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_double_complex *beta,
                                         tachy_double_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * `y = alpha * A * x + beta * y`, with `A` Hermitian.
 */
tachy_status tachy_chemv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         const tachy_float_complex *alpha,
                         const tachy_float_complex *A,
                         tachy_int lda,
                         const tachy_float_complex *x,
                         tachy_int incx,
                         const tachy_float_complex *beta,
                         tachy_float_complex *y,
                         tachy_int incy);

/**
 * `tachy_chemv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_chemv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 const tachy_float_complex *alpha,
                                 const tachy_float_complex *const *A,
                                 tachy_int lda,
                                 const tachy_float_complex *const *x,
                                 tachy_int incx,
                                 const tachy_float_complex *beta,
                                 tachy_float_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_chemv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_chemv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         const tachy_float_complex *alpha,
                                         const tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_float_complex *beta,
                                         tachy_float_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * `y = alpha * A * x + beta * y`, with `A` Hermitian.
 */
tachy_status tachy_zhemv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         const tachy_double_complex *alpha,
                         const tachy_double_complex *A,
                         tachy_int lda,
                         const tachy_double_complex *x,
                         tachy_int incx,
                         const tachy_double_complex *beta,
                         tachy_double_complex *y,
                         tachy_int incy);

/**
 * `tachy_zhemv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zhemv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 const tachy_double_complex *alpha,
                                 const tachy_double_complex *const *A,
                                 tachy_int lda,
                                 const tachy_double_complex *const *x,
                                 tachy_int incx,
                                 const tachy_double_complex *beta,
                                 tachy_double_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_zhemv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zhemv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         const tachy_double_complex *alpha,
                                         const tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_double_complex *beta,
                                         tachy_double_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * As symv, with `k` diagonals beside the main one, each stored as a row.
 */
tachy_status tachy_ssbmv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         tachy_int k,
                         const float *alpha,
                         const float *A,
                         tachy_int lda,
                         const float *x,
                         tachy_int incx,
                         const float *beta,
                         float *y,
                         tachy_int incy);

/**
 * `tachy_ssbmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ssbmv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 tachy_int k,
                                 const float *alpha,
                                 const float *const *A,
                                 tachy_int lda,
                                 const float *const *x,
                                 tachy_int incx,
                                 const float *beta,
                                 float *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_ssbmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ssbmv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         tachy_int k,
                                         const float *alpha,
                                         const float *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const float *beta,
                                         float *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * As symv, with `k` diagonals beside the main one, each stored as a row.
 */
tachy_status tachy_dsbmv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         tachy_int k,
                         const double *alpha,
                         const double *A,
                         tachy_int lda,
                         const double *x,
                         tachy_int incx,
                         const double *beta,
                         double *y,
                         tachy_int incy);

/**
 * `tachy_dsbmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dsbmv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 tachy_int k,
                                 const double *alpha,
                                 const double *const *A,
                                 tachy_int lda,
                                 const double *const *x,
                                 tachy_int incx,
                                 const double *beta,
                                 double *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_dsbmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dsbmv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         tachy_int k,
                                         const double *alpha,
                                         const double *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const double *beta,
                                         double *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * As hemv, with `k` diagonals beside the main one, each stored as a row.
 */
tachy_status tachy_chbmv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         tachy_int k,
                         const tachy_float_complex *alpha,
                         const tachy_float_complex *A,
                         tachy_int lda,
                         const tachy_float_complex *x,
                         tachy_int incx,
                         const tachy_float_complex *beta,
                         tachy_float_complex *y,
                         tachy_int incy);

/**
 * `tachy_chbmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_chbmv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 tachy_int k,
                                 const tachy_float_complex *alpha,
                                 const tachy_float_complex *const *A,
                                 tachy_int lda,
                                 const tachy_float_complex *const *x,
                                 tachy_int incx,
                                 const tachy_float_complex *beta,
                                 tachy_float_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_chbmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_chbmv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         tachy_int k,
                                         const tachy_float_complex *alpha,
                                         const tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_float_complex *beta,
                                         tachy_float_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * As hemv, with `k` diagonals beside the main one, each stored as a row.
 */
tachy_status tachy_zhbmv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         tachy_int k,
                         const tachy_double_complex *alpha,
                         const tachy_double_complex *A,
                         tachy_int lda,
                         const tachy_double_complex *x,
                         tachy_int incx,
                         const tachy_double_complex *beta,
                         tachy_double_complex *y,
                         tachy_int incy);

/**
 * `tachy_zhbmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zhbmv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 tachy_int k,
                                 const tachy_double_complex *alpha,
                                 const tachy_double_complex *const *A,
                                 tachy_int lda,
                                 const tachy_double_complex *const *x,
                                 tachy_int incx,
                                 const tachy_double_complex *beta,
                                 tachy_double_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_zhbmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zhbmv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         tachy_int k,
                                         const tachy_double_complex *alpha,
                                         const tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_double_complex *beta,
                                         tachy_double_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * As symv, with `A` packed.
 */
tachy_status tachy_sspmv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         const float *alpha,
                         const float *A,
                         const float *x,
                         tachy_int incx,
                         const float *beta,
                         float *y,
                         tachy_int incy);

/**
 * `tachy_sspmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_sspmv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 const float *alpha,
                                 const float *const *A,
                                 const float *const *x,
                                 tachy_int incx,
                                 const float *beta,
                                 float *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_sspmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_sspmv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         const float *alpha,
                                         const float *A,
                                         tachy_stride stride_a,
                                         const float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const float *beta,
                                         float *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * As symv, with `A` packed.
 */
tachy_status tachy_dspmv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         const double *alpha,
                         const double *A,
                         const double *x,
                         tachy_int incx,
                         const double *beta,
                         double *y,
                         tachy_int incy);

/**
 * `tachy_dspmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dspmv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 const double *alpha,
                                 const double *const *A,
                                 const double *const *x,
                                 tachy_int incx,
                                 const double *beta,
                                 double *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_dspmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dspmv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         const double *alpha,
                                         const double *A,
                                         tachy_stride stride_a,
                                         const double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const double *beta,
                                         double *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * As hemv, with `A` packed.
 */
tachy_status tachy_chpmv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         const tachy_float_complex *alpha,
                         const tachy_float_complex *A,
                         const tachy_float_complex *x,
                         tachy_int incx,
                         const tachy_float_complex *beta,
                         tachy_float_complex *y,
                         tachy_int incy);

/**
 * `tachy_chpmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_chpmv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 const tachy_float_complex *alpha,
                                 const tachy_float_complex *const *A,
                                 const tachy_float_complex *const *x,
                                 tachy_int incx,
                                 const tachy_float_complex *beta,
                                 tachy_float_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_chpmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_chpmv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         const tachy_float_complex *alpha,
                                         const tachy_float_complex *A,
                                         tachy_stride stride_a,
                                         const tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_float_complex *beta,
                                         tachy_float_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * As hemv, with `A` packed.
 */
tachy_status tachy_zhpmv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         const tachy_double_complex *alpha,
                         const tachy_double_complex *A,
                         const tachy_double_complex *x,
                         tachy_int incx,
                         const tachy_double_complex *beta,
                         tachy_double_complex *y,
                         tachy_int incy);

/**
 * `tachy_zhpmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zhpmv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 const tachy_double_complex *alpha,
                                 const tachy_double_complex *const *A,
                                 const tachy_double_complex *const *x,
                                 tachy_int incx,
                                 const tachy_double_complex *beta,
                                 tachy_double_complex *const *y,
                                 tachy_int incy,
                                 tachy_int batch_count);

/**
 * `tachy_zhpmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zhpmv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         const tachy_double_complex *alpha,
                                         const tachy_double_complex *A,
                                         tachy_stride stride_a,
                                         const tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_double_complex *beta,
                                         tachy_double_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_int batch_count);

/**
 * `x = op(A) * x`, with `A` triangular.
 */
tachy_status tachy_strmv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         const float *A,
                         tachy_int lda,
                         float *x,
                         tachy_int incx);

/**
 * `tachy_strmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_strmv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 const float *const *A,
                                 tachy_int lda,
                                 float *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_strmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_strmv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         const float *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * `x = op(A) * x`, with `A` triangular.
 */
tachy_status tachy_dtrmv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         const double *A,
                         tachy_int lda,
                         double *x,
                         tachy_int incx);

/**
 * `tachy_dtrmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dtrmv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 const double *const *A,
                                 tachy_int lda,
                                 double *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_dtrmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dtrmv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         const double *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * `x = op(A) * x`, with `A` triangular.
 */
tachy_status tachy_ctrmv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         const tachy_float_complex *A,
                         tachy_int lda,
                         tachy_float_complex *x,
                         tachy_int incx);

/**
 * `tachy_ctrmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ctrmv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 const tachy_float_complex *const *A,
                                 tachy_int lda,
                                 tachy_float_complex *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_ctrmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ctrmv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         const tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * `x = op(A) * x`, with `A` triangular.
 */
tachy_status tachy_ztrmv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         const tachy_double_complex *A,
                         tachy_int lda,
                         tachy_double_complex *x,
                         tachy_int incx);

/**
 * `tachy_ztrmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ztrmv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 const tachy_double_complex *const *A,
                                 tachy_int lda,
                                 tachy_double_complex *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_ztrmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ztrmv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         const tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * As trmv, with `k` diagonals beside the main one, each stored as a row.
 */
tachy_status tachy_stbmv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         tachy_int k,
                         const float *A,
                         tachy_int lda,
                         float *x,
                         tachy_int incx);

/**
 * `tachy_stbmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_stbmv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 tachy_int k,
                                 const float *const *A,
                                 tachy_int lda,
                                 float *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_stbmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_stbmv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         tachy_int k,
                                         const float *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * As trmv, with `k` diagonals beside the main one, each stored as a row.
 */
tachy_status tachy_dtbmv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         tachy_int k,
                         const double *A,
                         tachy_int lda,
                         double *x,
                         tachy_int incx);

/**
 * `tachy_dtbmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dtbmv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 tachy_int k,
                                 const double *const *A,
                                 tachy_int lda,
                                 double *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_dtbmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dtbmv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         tachy_int k,
                                         const double *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * As trmv, with `k` diagonals beside the main one, each stored as a row.
 */
tachy_status tachy_ctbmv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         tachy_int k,
                         const tachy_float_complex *A,
                         tachy_int lda,
                         tachy_float_complex *x,
                         tachy_int incx);

/**
 * `tachy_ctbmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ctbmv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 tachy_int k,
                                 const tachy_float_complex *const *A,
                                 tachy_int lda,
                                 tachy_float_complex *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_ctbmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ctbmv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         tachy_int k,
                                         const tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * As trmv, with `k` diagonals beside the main one, each stored as a row.
 */
tachy_status tachy_ztbmv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         tachy_int k,
                         const tachy_double_complex *A,
                         tachy_int lda,
                         tachy_double_complex *x,
                         tachy_int incx);

/**
 * `tachy_ztbmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ztbmv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 tachy_int k,
                                 const tachy_double_complex *const *A,
                                 tachy_int lda,
                                 tachy_double_complex *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_ztbmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ztbmv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         tachy_int k,
                                         const tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * As trmv, with `A` packed.
 */
tachy_status tachy_stpmv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         const float *A,
                         float *x,
                         tachy_int incx);

/**
 * `tachy_stpmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_stpmv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 const float *const *A,
                                 float *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_stpmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_stpmv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         const float *A,
                                         tachy_stride stride_a,
                                         float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * As trmv, with `A` packed.
 */
tachy_status tachy_dtpmv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         const double *A,
                         double *x,
                         tachy_int incx);

/**
 * `tachy_dtpmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dtpmv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 const double *const *A,
                                 double *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_dtpmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dtpmv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         const double *A,
                                         tachy_stride stride_a,
                                         double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * As trmv, with `A` packed.
 */
tachy_status tachy_ctpmv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         const tachy_float_complex *A,
                         tachy_float_complex *x,
                         tachy_int incx);

/**
 * `tachy_ctpmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ctpmv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 const tachy_float_complex *const *A,
                                 tachy_float_complex *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_ctpmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ctpmv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         const tachy_float_complex *A,
                                         tachy_stride stride_a,
                                         tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * As trmv, with `A` packed.
 */
tachy_status tachy_ztpmv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         const tachy_double_complex *A,
                         tachy_double_complex *x,
                         tachy_int incx);

/**
 * `tachy_ztpmv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ztpmv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 const tachy_double_complex *const *A,
                                 tachy_double_complex *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_ztpmv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ztpmv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         const tachy_double_complex *A,
                                         tachy_stride stride_a,
                                         tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * `x = inverse(op(A)) * x`, with `A` triangular.
 */
tachy_status tachy_strsv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         const float *A,
                         tachy_int lda,
                         float *x,
                         tachy_int incx);

/**
 * `tachy_strsv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_strsv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 const float *const *A,
                                 tachy_int lda,
                                 float *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_strsv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_strsv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         const float *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * `x = inverse(op(A)) * x`, with `A` triangular.
 */
tachy_status tachy_dtrsv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         const double *A,
                         tachy_int lda,
                         double *x,
                         tachy_int incx);

/**
 * `tachy_dtrsv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dtrsv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 const double *const *A,
                                 tachy_int lda,
                                 double *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_dtrsv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dtrsv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         const double *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * `x = inverse(op(A)) * x`, with `A` triangular.
 */
tachy_status tachy_ctrsv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         const tachy_float_complex *A,
                         tachy_int lda,
                         tachy_float_complex *x,
                         tachy_int incx);

/**
 * `tachy_ctrsv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ctrsv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 const tachy_float_complex *const *A,
                                 tachy_int lda,
                                 tachy_float_complex *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_ctrsv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ctrsv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         const tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * `x = inverse(op(A)) * x`, with `A` triangular.
 */
tachy_status tachy_ztrsv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         const tachy_double_complex *A,
                         tachy_int lda,
                         tachy_double_complex *x,
                         tachy_int incx);

/**
 * `tachy_ztrsv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ztrsv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 const tachy_double_complex *const *A,
                                 tachy_int lda,
                                 tachy_double_complex *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_ztrsv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ztrsv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         const tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * As trsv, with `k` diagonals beside the main one, each stored as a row.
 */
tachy_status tachy_stbsv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         tachy_int k,
                         const float *A,
                         tachy_int lda,
                         float *x,
                         tachy_int incx);

/**
 * `tachy_stbsv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_stbsv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 tachy_int k,
                                 const float *const *A,
                                 tachy_int lda,
                                 float *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_stbsv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_stbsv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         tachy_int k,
                                         const float *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * As trsv, with `k` diagonals beside the main one, each stored as a row.
 */
tachy_status tachy_dtbsv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         tachy_int k,
                         const double *A,
                         tachy_int lda,
                         double *x,
                         tachy_int incx);

/**
 * `tachy_dtbsv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dtbsv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 tachy_int k,
                                 const double *const *A,
                                 tachy_int lda,
                                 double *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_dtbsv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dtbsv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         tachy_int k,
                                         const double *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * As trsv, with `k` diagonals beside the main one, each stored as a row.
 */
tachy_status tachy_ctbsv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         tachy_int k,
                         const tachy_float_complex *A,
                         tachy_int lda,
                         tachy_float_complex *x,
                         tachy_int incx);

/**
 * `tachy_ctbsv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ctbsv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 tachy_int k,
                                 const tachy_float_complex *const *A,
                                 tachy_int lda,
                                 tachy_float_complex *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_ctbsv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ctbsv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         tachy_int k,
                                         const tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * As trsv, with `k` diagonals beside the main one, each stored as a row.
 */
tachy_status tachy_ztbsv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         tachy_int k,
                         const tachy_double_complex *A,
                         tachy_int lda,
                         tachy_double_complex *x,
                         tachy_int incx);

/**
 * `tachy_ztbsv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ztbsv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 tachy_int k,
                                 const tachy_double_complex *const *A,
                                 tachy_int lda,
                                 tachy_double_complex *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_ztbsv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ztbsv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         tachy_int k,
                                         const tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * As trsv, with `A` packed.
 */
tachy_status tachy_stpsv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         const float *A,
                         float *x,
                         tachy_int incx);

/**
 * `tachy_stpsv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_stpsv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 const float *const *A,
                                 float *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_stpsv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_stpsv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         const float *A,
                                         tachy_stride stride_a,
                                         float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * As trsv, with `A` packed.
 */
tachy_status tachy_dtpsv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         const double *A,
                         double *x,
                         tachy_int incx);

/**
 * `tachy_dtpsv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dtpsv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 const double *const *A,
                                 double *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_dtpsv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dtpsv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         const double *A,
                                         tachy_stride stride_a,
                                         double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * As trsv, with `A` packed.
 */
tachy_status tachy_ctpsv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         const tachy_float_complex *A,
                         tachy_float_complex *x,
                         tachy_int incx);

/**
 * `tachy_ctpsv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ctpsv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 const tachy_float_complex *const *A,
                                 tachy_float_complex *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_ctpsv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ctpsv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         const tachy_float_complex *A,
                                         tachy_stride stride_a,
                                         tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * As trsv, with `A` packed.
 */
tachy_status tachy_ztpsv(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int n,
                         const tachy_double_complex *A,
                         tachy_double_complex *x,
                         tachy_int incx);

/**
 * `tachy_ztpsv` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ztpsv_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int n,
                                 const tachy_double_complex *const *A,
                                 tachy_double_complex *const *x,
                                 tachy_int incx,
                                 tachy_int batch_count);

/**
 * `tachy_ztpsv` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ztpsv_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int n,
                                         const tachy_double_complex *A,
                                         tachy_stride stride_a,
                                         tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_int batch_count);

/**
 * `A = alpha * x * transpose(x) + A`, in one triangle.
 */
tachy_status tachy_ssyr(tachy_handle handle,
                        tachy_fill uplo,
                        tachy_int n,
                        const float *alpha,
                        const float *x,
                        tachy_int incx,
                        float *A,
                        tachy_int lda);

/**
 * `tachy_ssyr` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ssyr_batched(tachy_handle handle,
                                tachy_fill uplo,
                                tachy_int n,
                                const float *alpha,
                                const float *const *x,
                                tachy_int incx,
                                float *const *A,
                                tachy_int lda,
                                tachy_int batch_count);

/**
 * `tachy_ssyr` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ssyr_strided_batched(tachy_handle handle,
                                        tachy_fill uplo,
                                        tachy_int n,
                                        const float *alpha,
                                        const float *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        float *A,
                                        tachy_int lda,
                                        tachy_stride stride_a,
                                        tachy_int batch_count);

/**
 * `A = alpha * x * transpose(x) + A`, in one triangle.
 */
tachy_status tachy_dsyr(tachy_handle handle,
                        tachy_fill uplo,
                        tachy_int n,
                        const double *alpha,
                        const double *x,
                        tachy_int incx,
                        double *A,
                        tachy_int lda);

/**
 * `tachy_dsyr` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dsyr_batched(tachy_handle handle,
                                tachy_fill uplo,
                                tachy_int n,
                                const double *alpha,
                                const double *const *x,
                                tachy_int incx,
                                double *const *A,
                                tachy_int lda,
                                tachy_int batch_count);

/**
 * `tachy_dsyr` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dsyr_strided_batched(tachy_handle handle,
                                        tachy_fill uplo,
                                        tachy_int n,
                                        const double *alpha,
                                        const double *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        double *A,
                                        tachy_int lda,
                                        tachy_stride stride_a,
                                        tachy_int batch_count);

/**
 * `A = alpha * x * transpose(x) + A`, in one triangle.
 */
tachy_status tachy_csyr(tachy_handle handle,
                        tachy_fill uplo,
                        tachy_int n,
                        const tachy_float_complex *alpha,
                        const tachy_float_complex *x,
                        tachy_int incx,
                        tachy_float_complex *A,
                        tachy_int lda);

/**
 * `tachy_csyr` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_csyr_batched(tachy_handle handle,
                                tachy_fill uplo,
                                tachy_int n,
                                const tachy_float_complex *alpha,
                                const tachy_float_complex *const *x,
                                tachy_int incx,
                                tachy_float_complex *const *A,
                                tachy_int lda,
                                tachy_int batch_count);

/**
 * `tachy_csyr` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_csyr_strided_batched(tachy_handle handle,
                                        tachy_fill uplo,
                                        tachy_int n,
                                        const tachy_float_complex *alpha,
                                        const tachy_float_complex *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        tachy_float_complex *A,
                                        tachy_int lda,
                                        tachy_stride stride_a,
                                        tachy_int batch_count);

/**
 * `A = alpha * x * transpose(x) + A`, in one triangle.
 */
tachy_status tachy_zsyr(tachy_handle handle,
                        tachy_fill uplo,
                        tachy_int n,
                        const tachy_double_complex *alpha,
                        const tachy_double_complex *x,
                        tachy_int incx,
                        tachy_double_complex *A,
                        tachy_int lda);

/**
 * `tachy_zsyr` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zsyr_batched(tachy_handle handle,
                                tachy_fill uplo,
                                tachy_int n,
                                const tachy_double_complex *alpha,
                                const tachy_double_complex *const *x,
                                tachy_int incx,
                                tachy_double_complex *const *A,
                                tachy_int lda,
                                tachy_int batch_count);

/**
 * `tachy_zsyr` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zsyr_strided_batched(tachy_handle handle,
                                        tachy_fill uplo,
                                        tachy_int n,
                                        const tachy_double_complex *alpha,
                                        const tachy_double_complex *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        tachy_double_complex *A,
                                        tachy_int lda,
                                        tachy_stride stride_a,
                                        tachy_int batch_count);

/**
 * `A = alpha * x * conj(transpose(x)) + A`, in one triangle.
 */
tachy_status tachy_cher(tachy_handle handle,
                        tachy_fill uplo,
                        tachy_int n,
                        const float *alpha,
                        const tachy_float_complex *x,
                        tachy_int incx,
                        tachy_float_complex *A,
                        tachy_int lda);

/**
 * `tachy_cher` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_cher_batched(tachy_handle handle,
                                tachy_fill uplo,
                                tachy_int n,
                                const float *alpha,
                                const tachy_float_complex *const *x,
                                tachy_int incx,
                                tachy_float_complex *const *A,
                                tachy_int lda,
                                tachy_int batch_count);

/**
 * `tachy_cher` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_cher_strided_batched(tachy_handle handle,
                                        tachy_fill uplo,
                                        tachy_int n,
                                        const float *alpha,
                                        const tachy_float_complex *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        tachy_float_complex *A,
                                        tachy_int lda,
                                        tachy_stride stride_a,
                                        tachy_int batch_count);

/**
 * `A = alpha * x * conj(transpose(x)) + A`, in one triangle.
 */
tachy_status tachy_zher(tachy_handle handle,
                        tachy_fill uplo,
                        tachy_int n,
                        const double *alpha,
                        const tachy_double_complex *x,
                        tachy_int incx,
                        tachy_double_complex *A,
                        tachy_int lda);

/**
 * `tachy_zher` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zher_batched(tachy_handle handle,
                                tachy_fill uplo,
                                tachy_int n,
                                const double *alpha,
                                const tachy_double_complex *const *x,
                                tachy_int incx,
                                tachy_double_complex *const *A,
                                tachy_int lda,
                                tachy_int batch_count);

/**
 * `tachy_zher` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zher_strided_batched(tachy_handle handle,
                                        tachy_fill uplo,
                                        tachy_int n,
                                        const double *alpha,
                                        const tachy_double_complex *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        tachy_double_complex *A,
                                        tachy_int lda,
                                        tachy_stride stride_a,
                                        tachy_int batch_count);

/**
 * As syr, with `A` packed.
 */
tachy_status tachy_sspr(tachy_handle handle,
                        tachy_fill uplo,
                        tachy_int n,
                        const float *alpha,
                        const float *x,
                        tachy_int incx,
                        float *A);

/**
 * `tachy_sspr` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_sspr_batched(tachy_handle handle,
                                tachy_fill uplo,
                                tachy_int n,
                                const float *alpha,
                                const float *const *x,
                                tachy_int incx,
                                float *const *A,
                                tachy_int batch_count);

/**
 * `tachy_sspr` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_sspr_strided_batched(tachy_handle handle,
                                        tachy_fill uplo,
                                        tachy_int n,
                                        const float *alpha,
                                        const float *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        float *A,
                                        tachy_stride stride_a,
                                        tachy_int batch_count);

/**
 * As syr, with `A` packed.
 */
tachy_status tachy_dspr(tachy_handle handle,
                        tachy_fill uplo,
                        tachy_int n,
                        const double *alpha,
                        const double *x,
                        tachy_int incx,
                        double *A);

/**
 * `tachy_dspr` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dspr_batched(tachy_handle handle,
                                tachy_fill uplo,
                                tachy_int n,
                                const double *alpha,
                                const double *const *x,
                                tachy_int incx,
                                double *const *A,
                                tachy_int batch_count);

/**
 * `tachy_dspr` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dspr_strided_batched(tachy_handle handle,
                                        tachy_fill uplo,
                                        tachy_int n,
                                        const double *alpha,
                                        const double *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        double *A,
                                        tachy_stride stride_a,
                                        tachy_int batch_count);

/**
 * As syr, with `A` packed.
 */
tachy_status tachy_cspr(tachy_handle handle,
                        tachy_fill uplo,
                        tachy_int n,
                        const tachy_float_complex *alpha,
                        const tachy_float_complex *x,
                        tachy_int incx,
                        tachy_float_complex *A);

/**
 * `tachy_cspr` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_cspr_batched(tachy_handle handle,
                                tachy_fill uplo,
                                tachy_int n,
                                const tachy_float_complex *alpha,
                                const tachy_float_complex *const *x,
                                tachy_int incx,
                                tachy_float_complex *const *A,
                                tachy_int batch_count);

/**
 * `tachy_cspr` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_cspr_strided_batched(tachy_handle handle,
                                        tachy_fill uplo,
                                        tachy_int n,
                                        const tachy_float_complex *alpha,
                                        const tachy_float_complex *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        tachy_float_complex *A,
                                        tachy_stride stride_a,
                                        tachy_int batch_count);

/**
 * As syr, with `A` packed.
 */
tachy_status tachy_zspr(tachy_handle handle,
                        tachy_fill uplo,
                        tachy_int n,
                        const tachy_double_complex *alpha,
                        const tachy_double_complex *x,
                        tachy_int incx,
                        tachy_double_complex *A);

/**
 * `tachy_zspr` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zspr_batched(tachy_handle handle,
                                tachy_fill uplo,
                                tachy_int n,
                                const tachy_double_complex *alpha,
                                const tachy_double_complex *const *x,
                                tachy_int incx,
                                tachy_double_complex *const *A,
                                tachy_int batch_count);

/**
 * `tachy_zspr` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zspr_strided_batched(tachy_handle handle,
                                        tachy_fill uplo,
                                        tachy_int n,
                                        const tachy_double_complex *alpha,
                                        const tachy_double_complex *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        tachy_double_complex *A,
                                        tachy_stride stride_a,
                                        tachy_int batch_count);

/**
 * As her, with `A` packed.
 */
tachy_status tachy_chpr(tachy_handle handle,
                        tachy_fill uplo,
                        tachy_int n,
                        const float *alpha,
                        const tachy_float_complex *x,
                        tachy_int incx,
                        tachy_float_complex *A);

/**
 * `tachy_chpr` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_chpr_batched(tachy_handle handle,
                                tachy_fill uplo,
                                tachy_int n,
                                const float *alpha,
                                const tachy_float_complex *const *x,
                                tachy_int incx,
                                tachy_float_complex *const *A,
                                tachy_int batch_count);

/**
 * `tachy_chpr` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_chpr_strided_batched(tachy_handle handle,
                                        tachy_fill uplo,
                                        tachy_int n,
                                        const float *alpha,
                                        const tachy_float_complex *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        tachy_float_complex *A,
                                        tachy_stride stride_a,
                                        tachy_int batch_count);

/**
 * As her, with `A` packed.
 */
tachy_status tachy_zhpr(tachy_handle handle,
                        tachy_fill uplo,
                        tachy_int n,
                        const double *alpha,
                        const tachy_double_complex *x,
                        tachy_int incx,
                        tachy_double_complex *A);

/**
 * `tachy_zhpr` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zhpr_batched(tachy_handle handle,
                                tachy_fill uplo,
                                tachy_int n,
                                const double *alpha,
                                const tachy_double_complex *const *x,
                                tachy_int incx,
                                tachy_double_complex *const *A,
                                tachy_int batch_count);

/**
 * `tachy_zhpr` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zhpr_strided_batched(tachy_handle handle,
                                        tachy_fill uplo,
                                        tachy_int n,
                                        const double *alpha,
                                        const tachy_double_complex *x,
                                        tachy_int incx,
                                        tachy_stride stride_x,
                                        tachy_double_complex *A,
                                        tachy_stride stride_a,
                                        tachy_int batch_count);

/**
 * Adds `alpha * x * transpose(y)` and its transpose to one triangle of `A`.
 */
tachy_status tachy_ssyr2(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         const float *alpha,
                         const float *x,
                         tachy_int incx,
                         const float *y,
                         tachy_int incy,
                         float *A,
                         tachy_int lda);

/**
 * `tachy_ssyr2` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ssyr2_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 const float *alpha,
                                 const float *const *x,
                                 tachy_int incx,
                                 const float *const *y,
                                 tachy_int incy,
                                 float *const *A,
                                 tachy_int lda,
                                 tachy_int batch_count);

/**
 * `tachy_ssyr2` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ssyr2_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         const float *alpha,
                                         const float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const float *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         float *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         tachy_int batch_count);

/**
 * Adds `alpha * x * transpose(y)` and its transpose to one triangle of `A`.
 */
tachy_status tachy_dsyr2(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         const double *alpha,
                         const double *x,
                         tachy_int incx,
                         const double *y,
                         tachy_int incy,
                         double *A,
                         tachy_int lda);

/**
 * `tachy_dsyr2` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dsyr2_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 const double *alpha,
                                 const double *const *x,
                                 tachy_int incx,
                                 const double *const *y,
                                 tachy_int incy,
                                 double *const *A,
                                 tachy_int lda,
                                 tachy_int batch_count);

/**
 * `tachy_dsyr2` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dsyr2_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         const double *alpha,
                                         const double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const double *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         double *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         tachy_int batch_count);

/**
 * Adds `alpha * x * transpose(y)` and its transpose to one triangle of `A`.
 */
tachy_status tachy_csyr2(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         const tachy_float_complex *alpha,
                         const tachy_float_complex *x,
                         tachy_int incx,
                         const tachy_float_complex *y,
                         tachy_int incy,
                         tachy_float_complex *A,
                         tachy_int lda);

/**
 * `tachy_csyr2` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_csyr2_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 const tachy_float_complex *alpha,
                                 const tachy_float_complex *const *x,
                                 tachy_int incx,
                                 const tachy_float_complex *const *y,
                                 tachy_int incy,
                                 tachy_float_complex *const *A,
                                 tachy_int lda,
                                 tachy_int batch_count);

/**
 * `tachy_csyr2` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_csyr2_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         const tachy_float_complex *alpha,
                                         const tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_float_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         tachy_int batch_count);

/**
 * Adds `alpha * x * transpose(y)` and its transpose to one triangle of `A`.
 */
tachy_status tachy_zsyr2(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         const tachy_double_complex *alpha,
                         const tachy_double_complex *x,
                         tachy_int incx,
                         const tachy_double_complex *y,
                         tachy_int incy,
                         tachy_double_complex *A,
                         tachy_int lda);

/**
 * `tachy_zsyr2` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zsyr2_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 const tachy_double_complex *alpha,
                                 const tachy_double_complex *const *x,
                                 tachy_int incx,
                                 const tachy_double_complex *const *y,
                                 tachy_int incy,
                                 tachy_double_complex *const *A,
                                 tachy_int lda,
                                 tachy_int batch_count);

/**
 * `tachy_zsyr2` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zsyr2_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         const tachy_double_complex *alpha,
                                         const tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_double_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         tachy_int batch_count);

/**
 * Adds `alpha * x * conj(transpose(y))` and its conjugate transpose to one triangle of `A`.
 */
tachy_status tachy_cher2(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         const tachy_float_complex *alpha,
                         const tachy_float_complex *x,
                         tachy_int incx,
                         const tachy_float_complex *y,
                         tachy_int incy,
                         tachy_float_complex *A,
                         tachy_int lda);

/**
 * `tachy_cher2` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_cher2_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 const tachy_float_complex *alpha,
                                 const tachy_float_complex *const *x,
                                 tachy_int incx,
                                 const tachy_float_complex *const *y,
                                 tachy_int incy,
                                 tachy_float_complex *const *A,
                                 tachy_int lda,
                                 tachy_int batch_count);

/**
 * `tachy_cher2` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_cher2_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         const tachy_float_complex *alpha,
                                         const tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_float_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         tachy_int batch_count);

/**
 * Adds `alpha * x * conj(transpose(y))` and its conjugate transpose to one triangle of `A`.
 */
tachy_status tachy_zher2(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         const tachy_double_complex *alpha,
                         const tachy_double_complex *x,
                         tachy_int incx,
                         const tachy_double_complex *y,
                         tachy_int incy,
                         tachy_double_complex *A,
                         tachy_int lda);

/**
 * `tachy_zher2` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zher2_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 const tachy_double_complex *alpha,
                                 const tachy_double_complex *const *x,
                                 tachy_int incx,
                                 const tachy_double_complex *const *y,
                                 tachy_int incy,
                                 tachy_double_complex *const *A,
                                 tachy_int lda,
                                 tachy_int batch_count);

/**
 * `tachy_zher2` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zher2_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         const tachy_double_complex *alpha,
                                         const tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_double_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         tachy_int batch_count);

/**
 * As syr2, with `A` packed.
 */
tachy_status tachy_sspr2(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         const float *alpha,
                         const float *x,
                         tachy_int incx,
                         const float *y,
                         tachy_int incy,
                         float *A);

/**
 * `tachy_sspr2` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_sspr2_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 const float *alpha,
                                 const float *const *x,
                                 tachy_int incx,
                                 const float *const *y,
                                 tachy_int incy,
                                 float *const *A,
                                 tachy_int batch_count);

/**
 * `tachy_sspr2` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_sspr2_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         const float *alpha,
                                         const float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const float *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         float *A,
                                         tachy_stride stride_a,
                                         tachy_int batch_count);

/**
 * As syr2, with `A` packed.
 */
tachy_status tachy_dspr2(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         const double *alpha,
                         const double *x,
                         tachy_int incx,
                         const double *y,
                         tachy_int incy,
                         double *A);

/**
 * `tachy_dspr2` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dspr2_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 const double *alpha,
                                 const double *const *x,
                                 tachy_int incx,
                                 const double *const *y,
                                 tachy_int incy,
                                 double *const *A,
                                 tachy_int batch_count);

/**
 * `tachy_dspr2` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dspr2_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         const double *alpha,
                                         const double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const double *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         double *A,
                                         tachy_stride stride_a,
                                         tachy_int batch_count);

/**
 * As her2, with `A` packed.
 */
tachy_status tachy_chpr2(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         const tachy_float_complex *alpha,
                         const tachy_float_complex *x,
                         tachy_int incx,
                         const tachy_float_complex *y,
                         tachy_int incy,
                         tachy_float_complex *A);

/**
 * `tachy_chpr2` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_chpr2_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 const tachy_float_complex *alpha,
                                 const tachy_float_complex *const *x,
                                 tachy_int incx,
                                 const tachy_float_complex *const *y,
                                 tachy_int incy,
                                 tachy_float_complex *const *A,
                                 tachy_int batch_count);

/**
 * `tachy_chpr2` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_chpr2_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         const tachy_float_complex *alpha,
                                         const tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_float_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_float_complex *A,
                                         tachy_stride stride_a,
                                         tachy_int batch_count);

/**
 * As her2, with `A` packed.
 */
tachy_status tachy_zhpr2(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_int n,
                         const tachy_double_complex *alpha,
                         const tachy_double_complex *x,
                         tachy_int incx,
                         const tachy_double_complex *y,
                         tachy_int incy,
                         tachy_double_complex *A);

/**
 * `tachy_zhpr2` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zhpr2_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_int n,
                                 const tachy_double_complex *alpha,
                                 const tachy_double_complex *const *x,
                                 tachy_int incx,
                                 const tachy_double_complex *const *y,
                                 tachy_int incy,
                                 tachy_double_complex *const *A,
                                 tachy_int batch_count);

/**
 * `tachy_zhpr2` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zhpr2_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_int n,
                                         const tachy_double_complex *alpha,
                                         const tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         const tachy_double_complex *y,
                                         tachy_int incy,
                                         tachy_stride stride_y,
                                         tachy_double_complex *A,
                                         tachy_stride stride_a,
                                         tachy_int batch_count);

/**
 * `C = alpha * A * B + beta * C`, with `A` symmetric, and on either side of `B`.
 */
tachy_status tachy_ssymm(tachy_handle handle,
                         tachy_side side,
                         tachy_fill uplo,
                         tachy_int m,
                         tachy_int n,
                         const float *alpha,
                         const float *A,
                         tachy_int lda,
                         const float *B,
                         tachy_int ldb,
                         const float *beta,
                         float *C,
                         tachy_int ldc);

/**
 * `tachy_ssymm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ssymm_batched(tachy_handle handle,
                                 tachy_side side,
                                 tachy_fill uplo,
                                 tachy_int m,
                                 tachy_int n,
                                 const float *alpha,
                                 const float *const *A,
                                 tachy_int lda,
                                 const float *const *B,
                                 tachy_int ldb,
                                 const float *beta,
                                 float *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_ssymm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ssymm_strided_batched(tachy_handle handle,
                                         tachy_side side,
                                         tachy_fill uplo,
                                         tachy_int m,
                                         tachy_int n,
                                         const float *alpha,
                                         const float *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const float *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         const float *beta,
                                         float *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * A * B + beta * C`, with `A` symmetric, and on either side of `B`.
 */
tachy_status tachy_dsymm(tachy_handle handle,
                         tachy_side side,
                         tachy_fill uplo,
                         tachy_int m,
                         tachy_int n,
                         const double *alpha,
                         const double *A,
                         tachy_int lda,
                         const double *B,
                         tachy_int ldb,
                         const double *beta,
                         double *C,
                         tachy_int ldc);

/**
 * `tachy_dsymm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dsymm_batched(tachy_handle handle,
                                 tachy_side side,
                                 tachy_fill uplo,
                                 tachy_int m,
                                 tachy_int n,
                                 const double *alpha,
                                 const double *const *A,
                                 tachy_int lda,
                                 const double *const *B,
                                 tachy_int ldb,
                                 const double *beta,
                                 double *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_dsymm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dsymm_strided_batched(tachy_handle handle,
                                         tachy_side side,
                                         tachy_fill uplo,
                                         tachy_int m,
                                         tachy_int n,
                                         const double *alpha,
                                         const double *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const double *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         const double *beta,
                                         double *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * A * B + beta * C`, with `A` symmetric, and on either side of `B`.
 */
tachy_status tachy_csymm(tachy_handle handle,
                         tachy_side side,
                         tachy_fill uplo,
                         tachy_int m,
                         tachy_int n,
                         const tachy_float_complex *alpha,
                         const tachy_float_complex *A,
                         tachy_int lda,
                         const tachy_float_complex *B,
                         tachy_int ldb,
                         const tachy_float_complex *beta,
                         tachy_float_complex *C,
                         tachy_int ldc);

/**
 * `tachy_csymm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_csymm_batched(tachy_handle handle,
                                 tachy_side side,
                                 tachy_fill uplo,
                                 tachy_int m,
                                 tachy_int n,
                                 const tachy_float_complex *alpha,
                                 const tachy_float_complex *const *A,
                                 tachy_int lda,
                                 const tachy_float_complex *const *B,
                                 tachy_int ldb,
                                 const tachy_float_complex *beta,
                                 tachy_float_complex *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_csymm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_csymm_strided_batched(tachy_handle handle,
                                         tachy_side side,
                                         tachy_fill uplo,
                                         tachy_int m,
                                         tachy_int n,
                                         const tachy_float_complex *alpha,
                                         const tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_float_complex *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         const tachy_float_complex *beta,
                                         tachy_float_complex *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * A * B + beta * C`, with `A` symmetric, and on either side of `B`.
 */
tachy_status tachy_zsymm(tachy_handle handle,
                         tachy_side side,
                         tachy_fill uplo,
                         tachy_int m,
                         tachy_int n,
                         const tachy_double_complex *alpha,
                         const tachy_double_complex *A,
                         tachy_int lda,
                         const tachy_double_complex *B,
                         tachy_int ldb,
                         const tachy_double_complex *beta,
                         tachy_double_complex *C,
                         tachy_int ldc);

/**
 * `tachy_zsymm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zsymm_batched(tachy_handle handle,
                                 tachy_side side,
                                 tachy_fill uplo,
                                 tachy_int m,
                                 tachy_int n,
                                 const tachy_double_complex *alpha,
                                 const tachy_double_complex *const *A,
                                 tachy_int lda,
                                 const tachy_double_complex *const *B,
                                 tachy_int ldb,
                                 const tachy_double_complex *beta,
                                 tachy_double_complex *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_zsymm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zsymm_strided_batched(tachy_handle handle,
                                         tachy_side side,
                                         tachy_fill uplo,
                                         tachy_int m,
                                         tachy_int n,
                                         const tachy_double_complex *alpha,
                                         const tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_double_complex *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         const tachy_double_complex *beta,
                                         tachy_double_complex *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * A * B + beta * C`, with `A` Hermitian, and on either side of `B`.
 */
tachy_status tachy_chemm(tachy_handle handle,
                         tachy_side side,
                         tachy_fill uplo,
                         tachy_int m,
                         tachy_int n,
                         const tachy_float_complex *alpha,
                         const tachy_float_complex *A,
                         tachy_int lda,
                         const tachy_float_complex *B,
                         tachy_int ldb,
                         const tachy_float_complex *beta,
                         tachy_float_complex *C,
                         tachy_int ldc);

/**
 * `tachy_chemm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_chemm_batched(tachy_handle handle,
                                 tachy_side side,
                                 tachy_fill uplo,
                                 tachy_int m,
                                 tachy_int n,
                                 const tachy_float_complex *alpha,
                                 const tachy_float_complex *const *A,
                                 tachy_int lda,
                                 const tachy_float_complex *const *B,
                                 tachy_int ldb,
                                 const tachy_float_complex *beta,
                                 tachy_float_complex *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_chemm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_chemm_strided_batched(tachy_handle handle,
                                         tachy_side side,
                                         tachy_fill uplo,
                                         tachy_int m,
                                         tachy_int n,
                                         const tachy_float_complex *alpha,
                                         const tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_float_complex *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         const tachy_float_complex *beta,
                                         tachy_float_complex *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * A * B + beta * C`, with `A` Hermitian, and on either side of `B`.
 */
tachy_status tachy_zhemm(tachy_handle handle,
                         tachy_side side,
                         tachy_fill uplo,
                         tachy_int m,
                         tachy_int n,
                         const tachy_double_complex *alpha,
                         const tachy_double_complex *A,
                         tachy_int lda,
                         const tachy_double_complex *B,
                         tachy_int ldb,
                         const tachy_double_complex *beta,
                         tachy_double_complex *C,
                         tachy_int ldc);

/**
 * `tachy_zhemm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zhemm_batched(tachy_handle handle,
                                 tachy_side side,
                                 tachy_fill uplo,
                                 tachy_int m,
                                 tachy_int n,
                                 const tachy_double_complex *alpha,
                                 const tachy_double_complex *const *A,
                                 tachy_int lda,
                                 const tachy_double_complex *const *B,
                                 tachy_int ldb,
                                 const tachy_double_complex *beta,
                                 tachy_double_complex *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_zhemm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zhemm_strided_batched(tachy_handle handle,
                                         tachy_side side,
                                         tachy_fill uplo,
                                         tachy_int m,
                                         tachy_int n,
                                         const tachy_double_complex *alpha,
                                         const tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_double_complex *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         const tachy_double_complex *beta,
                                         tachy_double_complex *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * op(A) * transpose(op(A)) + beta * C` in one triangle, with `op(A)` `n` by `k`.
 */
tachy_status tachy_ssyrk(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_int n,
                         tachy_int k,
                         const float *alpha,
                         const float *A,
                         tachy_int lda,
                         const float *beta,
                         float *C,
                         tachy_int ldc);

/**
 * `tachy_ssyrk` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ssyrk_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_int n,
                                 tachy_int k,
                                 const float *alpha,
                                 const float *const *A,
                                 tachy_int lda,
                                 const float *beta,
                                 float *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_ssyrk` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ssyrk_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_int n,
                                         tachy_int k,
                                         const float *alpha,
                                         const float *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const float *beta,
                                         float *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * op(A) * transpose(op(A)) + beta * C` in one triangle, with `op(A)` `n` by `k`.
 */
tachy_status tachy_dsyrk(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_int n,
                         tachy_int k,
                         const double *alpha,
                         const double *A,
                         tachy_int lda,
                         const double *beta,
                         double *C,
                         tachy_int ldc);

/**
 * `tachy_dsyrk` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dsyrk_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_int n,
                                 tachy_int k,
                                 const double *alpha,
                                 const double *const *A,
                                 tachy_int lda,
                                 const double *beta,
                                 double *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_dsyrk` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dsyrk_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_int n,
                                         tachy_int k,
                                         const double *alpha,
                                         const double *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const double *beta,
                                         double *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * op(A) * transpose(op(A)) + beta * C` in one triangle, with `op(A)` `n` by `k`.
 */
tachy_status tachy_csyrk(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_int n,
                         tachy_int k,
                         const tachy_float_complex *alpha,
                         const tachy_float_complex *A,
                         tachy_int lda,
                         const tachy_float_complex *beta,
                         tachy_float_complex *C,
                         tachy_int ldc);

/**
 * `tachy_csyrk` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_csyrk_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_int n,
                                 tachy_int k,
                                 const tachy_float_complex *alpha,
                                 const tachy_float_complex *const *A,
                                 tachy_int lda,
                                 const tachy_float_complex *beta,
                                 tachy_float_complex *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_csyrk` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_csyrk_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_int n,
                                         tachy_int k,
                                         const tachy_float_complex *alpha,
                                         const tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_float_complex *beta,
                                         tachy_float_complex *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * op(A) * transpose(op(A)) + beta * C` in one triangle, with `op(A)` `n` by `k`.
 */
tachy_status tachy_zsyrk(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_int n,
                         tachy_int k,
                         const tachy_double_complex *alpha,
                         const tachy_double_complex *A,
                         tachy_int lda,
                         const tachy_double_complex *beta,
                         tachy_double_complex *C,
                         tachy_int ldc);

/**
 * `tachy_zsyrk` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zsyrk_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_int n,
                                 tachy_int k,
                                 const tachy_double_complex *alpha,
                                 const tachy_double_complex *const *A,
                                 tachy_int lda,
                                 const tachy_double_complex *beta,
                                 tachy_double_complex *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_zsyrk` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zsyrk_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_int n,
                                         tachy_int k,
                                         const tachy_double_complex *alpha,
                                         const tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_double_complex *beta,
                                         tachy_double_complex *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * op(A) * conj(transpose(op(A))) + beta * C` in one triangle, with `op(A)` `n` by `k`.
 */
tachy_status tachy_cherk(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_int n,
                         tachy_int k,
                         const float *alpha,
                         const tachy_float_complex *A,
                         tachy_int lda,
                         const float *beta,
                         tachy_float_complex *C,
                         tachy_int ldc);

/**
 * `tachy_cherk` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_cherk_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_int n,
                                 tachy_int k,
                                 const float *alpha,
                                 const tachy_float_complex *const *A,
                                 tachy_int lda,
                                 const float *beta,
                                 tachy_float_complex *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_cherk` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_cherk_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_int n,
                                         tachy_int k,
                                         const float *alpha,
                                         const tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const float *beta,
                                         tachy_float_complex *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * op(A) * conj(transpose(op(A))) + beta * C` in one triangle, with `op(A)` `n` by `k`.
 */
tachy_status tachy_zherk(tachy_handle handle,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_int n,
                         tachy_int k,
                         const double *alpha,
                         const tachy_double_complex *A,
                         tachy_int lda,
                         const double *beta,
                         tachy_double_complex *C,
                         tachy_int ldc);

/**
 * `tachy_zherk` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zherk_batched(tachy_handle handle,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_int n,
                                 tachy_int k,
                                 const double *alpha,
                                 const tachy_double_complex *const *A,
                                 tachy_int lda,
                                 const double *beta,
                                 tachy_double_complex *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_zherk` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zherk_strided_batched(tachy_handle handle,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_int n,
                                         tachy_int k,
                                         const double *alpha,
                                         const tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const double *beta,
                                         tachy_double_complex *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * op(A) * transpose(op(B)) + beta * C` in one triangle.
 */
tachy_status tachy_ssyrkx(tachy_handle handle,
                          tachy_fill uplo,
                          tachy_operation transA,
                          tachy_int n,
                          tachy_int k,
                          const float *alpha,
                          const float *A,
                          tachy_int lda,
                          const float *B,
                          tachy_int ldb,
                          const float *beta,
                          float *C,
                          tachy_int ldc);

/**
 * `tachy_ssyrkx` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ssyrkx_batched(tachy_handle handle,
                                  tachy_fill uplo,
                                  tachy_operation transA,
                                  tachy_int n,
                                  tachy_int k,
                                  const float *alpha,
                                  const float *const *A,
                                  tachy_int lda,
                                  const float *const *B,
                                  tachy_int ldb,
                                  const float *beta,
                                  float *const *C,
                                  tachy_int ldc,
                                  tachy_int batch_count);

/**
 * `tachy_ssyrkx` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ssyrkx_strided_batched(tachy_handle handle,
                                          tachy_fill uplo,
                                          tachy_operation transA,
                                          tachy_int n,
                                          tachy_int k,
                                          const float *alpha,
                                          const float *A,
                                          tachy_int lda,
                                          tachy_stride stride_a,
                                          const float *B,
                                          tachy_int ldb,
                                          tachy_stride stride_b,
                                          const float *beta,
                                          float *C,
                                          tachy_int ldc,
                                          tachy_stride stride_c,
                                          tachy_int batch_count);

/**
 * `C = alpha * op(A) * transpose(op(B)) + beta * C` in one triangle.
 */
tachy_status tachy_dsyrkx(tachy_handle handle,
                          tachy_fill uplo,
                          tachy_operation transA,
                          tachy_int n,
                          tachy_int k,
                          const double *alpha,
                          const double *A,
                          tachy_int lda,
                          const double *B,
                          tachy_int ldb,
                          const double *beta,
                          double *C,
                          tachy_int ldc);

/**
 * `tachy_dsyrkx` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dsyrkx_batched(tachy_handle handle,
                                  tachy_fill uplo,
                                  tachy_operation transA,
                                  tachy_int n,
                                  tachy_int k,
                                  const double *alpha,
                                  const double *const *A,
                                  tachy_int lda,
                                  const double *const *B,
                                  tachy_int ldb,
                                  const double *beta,
                                  double *const *C,
                                  tachy_int ldc,
                                  tachy_int batch_count);

/**
 * `tachy_dsyrkx` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dsyrkx_strided_batched(tachy_handle handle,
                                          tachy_fill uplo,
                                          tachy_operation transA,
                                          tachy_int n,
                                          tachy_int k,
                                          const double *alpha,
                                          const double *A,
                                          tachy_int lda,
                                          tachy_stride stride_a,
                                          const double *B,
                                          tachy_int ldb,
                                          tachy_stride stride_b,
                                          const double *beta,
                                          double *C,
                                          tachy_int ldc,
                                          tachy_stride stride_c,
                                          tachy_int batch_count);

/**
 * `C = alpha * op(A) * transpose(op(B)) + beta * C` in one triangle.
 */
tachy_status tachy_csyrkx(tachy_handle handle,
                          tachy_fill uplo,
                          tachy_operation transA,
                          tachy_int n,
                          tachy_int k,
                          const tachy_float_complex *alpha,
                          const tachy_float_complex *A,
                          tachy_int lda,
                          const tachy_float_complex *B,
                          tachy_int ldb,
                          const tachy_float_complex *beta,
                          tachy_float_complex *C,
                          tachy_int ldc);

/**
 * `tachy_csyrkx` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_csyrkx_batched(tachy_handle handle,
                                  tachy_fill uplo,
                                  tachy_operation transA,
                                  tachy_int n,
                                  tachy_int k,
                                  const tachy_float_complex *alpha,
                                  const tachy_float_complex *const *A,
                                  tachy_int lda,
                                  const tachy_float_complex *const *B,
                                  tachy_int ldb,
                                  const tachy_float_complex *beta,
                                  tachy_float_complex *const *C,
                                  tachy_int ldc,
                                  tachy_int batch_count);

/**
 * `tachy_csyrkx` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_csyrkx_strided_batched(tachy_handle handle,
                                          tachy_fill uplo,
                                          tachy_operation transA,
                                          tachy_int n,
                                          tachy_int k,
                                          const tachy_float_complex *alpha,
                                          const tachy_float_complex *A,
                                          tachy_int lda,
                                          tachy_stride stride_a,
                                          const tachy_float_complex *B,
                                          tachy_int ldb,
                                          tachy_stride stride_b,
                                          const tachy_float_complex *beta,
                                          tachy_float_complex *C,
                                          tachy_int ldc,
                                          tachy_stride stride_c,
                                          tachy_int batch_count);

/**
 * `C = alpha * op(A) * transpose(op(B)) + beta * C` in one triangle.
 */
tachy_status tachy_zsyrkx(tachy_handle handle,
                          tachy_fill uplo,
                          tachy_operation transA,
                          tachy_int n,
                          tachy_int k,
                          const tachy_double_complex *alpha,
                          const tachy_double_complex *A,
                          tachy_int lda,
                          const tachy_double_complex *B,
                          tachy_int ldb,
                          const tachy_double_complex *beta,
                          tachy_double_complex *C,
                          tachy_int ldc);

/**
 * `tachy_zsyrkx` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zsyrkx_batched(tachy_handle handle,
                                  tachy_fill uplo,
                                  tachy_operation transA,
                                  tachy_int n,
                                  tachy_int k,
                                  const tachy_double_complex *alpha,
                                  const tachy_double_complex *const *A,
                                  tachy_int lda,
                                  const tachy_double_complex *const *B,
                                  tachy_int ldb,
                                  const tachy_double_complex *beta,
                                  tachy_double_complex *const *C,
                                  tachy_int ldc,
                                  tachy_int batch_count);

/**
 * `tachy_zsyrkx` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zsyrkx_strided_batched(tachy_handle handle,
                                          tachy_fill uplo,
                                          tachy_operation transA,
                                          tachy_int n,
                                          tachy_int k,
                                          const tachy_double_complex *alpha,
                                          const tachy_double_complex *A,
                                          tachy_int lda,
                                          tachy_stride stride_a,
                                          const tachy_double_complex *B,
                                          tachy_int ldb,
                                          tachy_stride stride_b,
                                          const tachy_double_complex *beta,
                                          tachy_double_complex *C,
                                          tachy_int ldc,
                                          tachy_stride stride_c,
                                          tachy_int batch_count);

/**
 * `C = alpha * op(A) * conj(transpose(op(B))) + beta * C` in one triangle, with a real diagonal.
 */
tachy_status tachy_cherkx(tachy_handle handle,
                          tachy_fill uplo,
                          tachy_operation transA,
                          tachy_int n,
                          tachy_int k,
                          const tachy_float_complex *alpha,
                          const tachy_float_complex *A,
                          tachy_int lda,
                          const tachy_float_complex *B,
                          tachy_int ldb,
                          const float *beta,
                          tachy_float_complex *C,
                          tachy_int ldc);

/**
 * `tachy_cherkx` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_cherkx_batched(tachy_handle handle,
                                  tachy_fill uplo,
                                  tachy_operation transA,
                                  tachy_int n,
                                  tachy_int k,
                                  const tachy_float_complex *alpha,
                                  const tachy_float_complex *const *A,
                                  tachy_int lda,
                                  const tachy_float_complex *const *B,
                                  tachy_int ldb,
                                  const float *beta,
                                  tachy_float_complex *const *C,
                                  tachy_int ldc,
                                  tachy_int batch_count);

/**
 * `tachy_cherkx` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_cherkx_strided_batched(tachy_handle handle,
                                          tachy_fill uplo,
                                          tachy_operation transA,
                                          tachy_int n,
                                          tachy_int k,
                                          const tachy_float_complex *alpha,
                                          const tachy_float_complex *A,
                                          tachy_int lda,
                                          tachy_stride stride_a,
                                          const tachy_float_complex *B,
                                          tachy_int ldb,
                                          tachy_stride stride_b,
                                          const float *beta,
                                          tachy_float_complex *C,
                                          tachy_int ldc,
                                          tachy_stride stride_c,
                                          tachy_int batch_count);

/**
 * `C = alpha * op(A) * conj(transpose(op(B))) + beta * C` in one triangle, with a real diagonal.
 */
tachy_status tachy_zherkx(tachy_handle handle,
                          tachy_fill uplo,
                          tachy_operation transA,
                          tachy_int n,
                          tachy_int k,
                          const tachy_double_complex *alpha,
                          const tachy_double_complex *A,
                          tachy_int lda,
                          const tachy_double_complex *B,
                          tachy_int ldb,
                          const double *beta,
                          tachy_double_complex *C,
                          tachy_int ldc);

/**
 * `tachy_zherkx` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zherkx_batched(tachy_handle handle,
                                  tachy_fill uplo,
                                  tachy_operation transA,
                                  tachy_int n,
                                  tachy_int k,
                                  const tachy_double_complex *alpha,
                                  const tachy_double_complex *const *A,
                                  tachy_int lda,
                                  const tachy_double_complex *const *B,
                                  tachy_int ldb,
                                  const double *beta,
                                  tachy_double_complex *const *C,
                                  tachy_int ldc,
                                  tachy_int batch_count);

/**
 * `tachy_zherkx` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zherkx_strided_batched(tachy_handle handle,
                                          tachy_fill uplo,
                                          tachy_operation transA,
                                          tachy_int n,
                                          tachy_int k,
                                          const tachy_double_complex *alpha,
                                          const tachy_double_complex *A,
                                          tachy_int lda,
                                          tachy_stride stride_a,
                                          const tachy_double_complex *B,
                                          tachy_int ldb,
                                          tachy_stride stride_b,
                                          const double *beta,
                                          tachy_double_complex *C,
                                          tachy_int ldc,
                                          tachy_stride stride_c,
                                          tachy_int batch_count);

/**
 * Adds `alpha * op(A) * transpose(op(B))` and its transpose to one triangle of `beta * C`.
 */
tachy_status tachy_ssyr2k(tachy_handle handle,
                          tachy_fill uplo,
                          tachy_operation transA,
                          tachy_int n,
                          tachy_int k,
                          const float *alpha,
                          const float *A,
                          tachy_int lda,
                          const float *B,
                          tachy_int ldb,
                          const float *beta,
                          float *C,
                          tachy_int ldc);

/**
 * `tachy_ssyr2k` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ssyr2k_batched(tachy_handle handle,
                                  tachy_fill uplo,
                                  tachy_operation transA,
                                  tachy_int n,
                                  tachy_int k,
                                  const float *alpha,
                                  const float *const *A,
                                  tachy_int lda,
                                  const float *const *B,
                                  tachy_int ldb,
                                  const float *beta,
                                  float *const *C,
                                  tachy_int ldc,
                                  tachy_int batch_count);

/**
 * `tachy_ssyr2k` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ssyr2k_strided_batched(tachy_handle handle,
                                          tachy_fill uplo,
                                          tachy_operation transA,
                                          tachy_int n,
                                          tachy_int k,
                                          const float *alpha,
                                          const float *A,
                                          tachy_int lda,
                                          tachy_stride stride_a,
                                          const float *B,
                                          tachy_int ldb,
                                          tachy_stride stride_b,
                                          const float *beta,
                                          float *C,
                                          tachy_int ldc,
                                          tachy_stride stride_c,
                                          tachy_int batch_count);

/**
 * Adds `alpha * op(A) * transpose(op(B))` and its transpose to one triangle of `beta * C`.
 */
tachy_status tachy_dsyr2k(tachy_handle handle,
                          tachy_fill uplo,
                          tachy_operation transA,
                          tachy_int n,
                          tachy_int k,
                          const double *alpha,
                          const double *A,
                          tachy_int lda,
                          const double *B,
                          tachy_int ldb,
                          const double *beta,
                          double *C,
                          tachy_int ldc);

/**
 * `tachy_dsyr2k` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dsyr2k_batched(tachy_handle handle,
                                  tachy_fill uplo,
                                  tachy_operation transA,
                                  tachy_int n,
                                  tachy_int k,
                                  const double *alpha,
                                  const double *const *A,
                                  tachy_int lda,
                                  const double *const *B,
                                  tachy_int ldb,
                                  const double *beta,
                                  double *const *C,
                                  tachy_int ldc,
                                  tachy_int batch_count);

/**
 * `tachy_dsyr2k` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dsyr2k_strided_batched(tachy_handle handle,
                                          tachy_fill uplo,
                                          tachy_operation transA,
                                          tachy_int n,
                                          tachy_int k,
                                          const double *alpha,
                                          const double *A,
                                          tachy_int lda,
                                          tachy_stride stride_a,
                                          const double *B,
                                          tachy_int ldb,
                                          tachy_stride stride_b,
                                          const double *beta,
                                          double *C,
                                          tachy_int ldc,
                                          tachy_stride stride_c,
                                          tachy_int batch_count);

/**
 * Adds `alpha * op(A) * transpose(op(B))` and its transpose to one triangle of `beta * C`.
 */
tachy_status tachy_csyr2k(tachy_handle handle,
                          tachy_fill uplo,
                          tachy_operation transA,
                          tachy_int n,
                          tachy_int k,
                          const tachy_float_complex *alpha,
                          const tachy_float_complex *A,
                          tachy_int lda,
                          const tachy_float_complex *B,
                          tachy_int ldb,
                          const tachy_float_complex *beta,
                          tachy_float_complex *C,
                          tachy_int ldc);

/**
 * `tachy_csyr2k` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_csyr2k_batched(tachy_handle handle,
                                  tachy_fill uplo,
                                  tachy_operation transA,
                                  tachy_int n,
                                  tachy_int k,
                                  const tachy_float_complex *alpha,
                                  const tachy_float_complex *const *A,
                                  tachy_int lda,
                                  const tachy_float_complex *const *B,
                                  tachy_int ldb,
                                  const tachy_float_complex *beta,
                                  tachy_float_complex *const *C,
                                  tachy_int ldc,
                                  tachy_int batch_count);

/**
 * `tachy_csyr2k` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_csyr2k_strided_batched(tachy_handle handle,
                                          tachy_fill uplo,
                                          tachy_operation transA,
                                          tachy_int n,
                                          tachy_int k,
                                          const tachy_float_complex *alpha,
                                          const tachy_float_complex *A,
                                          tachy_int lda,
                                          tachy_stride stride_a,
                                          const tachy_float_complex *B,
                                          tachy_int ldb,
                                          tachy_stride stride_b,
                                          const tachy_float_complex *beta,
                                          tachy_float_complex *C,
                                          tachy_int ldc,
                                          tachy_stride stride_c,
                                          tachy_int batch_count);

/**
 * Adds `alpha * op(A) * transpose(op(B))` and its transpose to one triangle of `beta * C`.
 */
tachy_status tachy_zsyr2k(tachy_handle handle,
                          tachy_fill uplo,
                          tachy_operation transA,
                          tachy_int n,
                          tachy_int k,
                          const tachy_double_complex *alpha,
                          const tachy_double_complex *A,
                          tachy_int lda,
                          const tachy_double_complex *B,
                          tachy_int ldb,
                          const tachy_double_complex *beta,
                          tachy_double_complex *C,
                          tachy_int ldc);

/**
 * `tachy_zsyr2k` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zsyr2k_batched(tachy_handle handle,
                                  tachy_fill uplo,
                                  tachy_operation transA,
                                  tachy_int n,
                                  tachy_int k,
                                  const tachy_double_complex *alpha,
                                  const tachy_double_complex *const *A,
                                  tachy_int lda,
                                  const tachy_double_complex *const *B,
                                  tachy_int ldb,
                                  const tachy_double_complex *beta,
                                  tachy_double_complex *const *C,
                                  tachy_int ldc,
                                  tachy_int batch_count);

/**
 * `tachy_zsyr2k` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zsyr2k_strided_batched(tachy_handle handle,
                                          tachy_fill uplo,
                                          tachy_operation transA,
                                          tachy_int n,
                                          tachy_int k,
                                          const tachy_double_complex *alpha,
                                          const tachy_double_complex *A,
                                          tachy_int lda,
                                          tachy_stride stride_a,
                                          const tachy_double_complex *B,
                                          tachy_int ldb,
                                          tachy_stride stride_b,
                                          const tachy_double_complex *beta,
                                          tachy_double_complex *C,
                                          tachy_int ldc,
                                          tachy_stride stride_c,
                                          tachy_int batch_count);

/**
 * Adds `alpha * op(A) * conj(transpose(op(B)))` and its conjugate transpose to one triangle of `beta * C`.
 */
tachy_status tachy_cher2k(tachy_handle handle,
                          tachy_fill uplo,
                          tachy_operation transA,
                          tachy_int n,
                          tachy_int k,
                          const tachy_float_complex *alpha,
                          const tachy_float_complex *A,
                          tachy_int lda,
                          const tachy_float_complex *B,
                          tachy_int ldb,
                          const float *beta,
                          tachy_float_complex *C,
                          tachy_int ldc);

/**
 * `tachy_cher2k` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_cher2k_batched(tachy_handle handle,
                                  tachy_fill uplo,
                                  tachy_operation transA,
                                  tachy_int n,
                                  tachy_int k,
                                  const tachy_float_complex *alpha,
                                  const tachy_float_complex *const *A,
                                  tachy_int lda,
                                  const tachy_float_complex *const *B,
                                  tachy_int ldb,
                                  const float *beta,
                                  tachy_float_complex *const *C,
                                  tachy_int ldc,
                                  tachy_int batch_count);

/**
 * `tachy_cher2k` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_cher2k_strided_batched(tachy_handle handle,
                                          tachy_fill uplo,
                                          tachy_operation transA,
                                          tachy_int n,
                                          tachy_int k,
                                          const tachy_float_complex *alpha,
                                          const tachy_float_complex *A,
                                          tachy_int lda,
                                          tachy_stride stride_a,
                                          const tachy_float_complex *B,
                                          tachy_int ldb,
                                          tachy_stride stride_b,
                                          const float *beta,
                                          tachy_float_complex *C,
                                          tachy_int ldc,
                                          tachy_stride stride_c,
                                          tachy_int batch_count);

/**
 * Adds `alpha * op(A) * conj(transpose(op(B)))` and its conjugate transpose to one triangle of `beta * C`.
 */
tachy_status tachy_zher2k(tachy_handle handle,
                          tachy_fill uplo,
                          tachy_operation transA,
                          tachy_int n,
                          tachy_int k,
                          const tachy_double_complex *alpha,
                          const tachy_double_complex *A,
                          tachy_int lda,
                          const tachy_double_complex *B,
                          tachy_int ldb,
                          const double *beta,
                          tachy_double_complex *C,
                          tachy_int ldc);

/**
 * `tachy_zher2k` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zher2k_batched(tachy_handle handle,
                                  tachy_fill uplo,
                                  tachy_operation transA,
                                  tachy_int n,
                                  tachy_int k,
                                  const tachy_double_complex *alpha,
                                  const tachy_double_complex *const *A,
                                  tachy_int lda,
                                  const tachy_double_complex *const *B,
                                  tachy_int ldb,
                                  const double *beta,
                                  tachy_double_complex *const *C,
                                  tachy_int ldc,
                                  tachy_int batch_count);

/**
 * `tachy_zher2k` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zher2k_strided_batched(tachy_handle handle,
                                          tachy_fill uplo,
                                          tachy_operation transA,
                                          tachy_int n,
                                          tachy_int k,
                                          const tachy_double_complex *alpha,
                                          const tachy_double_complex *A,
                                          tachy_int lda,
                                          tachy_stride stride_a,
                                          const tachy_double_complex *B,
                                          tachy_int ldb,
                                          tachy_stride stride_b,
                                          const double *beta,
                                          tachy_double_complex *C,
                                          tachy_int ldc,
                                          tachy_stride stride_c,
                                          tachy_int batch_count);

/**
 * As gemm, in one triangle of a square `C`.
 */
tachy_status tachy_sgemmt(tachy_handle handle,
                          tachy_fill uplo,
                          tachy_operation transA,
                          tachy_operation transB,
                          tachy_int n,
                          tachy_int k,
                          const float *alpha,
                          const float *A,
                          tachy_int lda,
                          const float *B,
                          tachy_int ldb,
                          const float *beta,
                          float *C,
                          tachy_int ldc);

/**
 * `tachy_sgemmt` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_sgemmt_batched(tachy_handle handle,
                                  tachy_fill uplo,
                                  tachy_operation transA,
                                  tachy_operation transB,
                                  tachy_int n,
                                  tachy_int k,
                                  const float *alpha,
                                  const float *const *A,
                                  tachy_int lda,
                                  const float *const *B,
                                  tachy_int ldb,
                                  const float *beta,
                                  float *const *C,
                                  tachy_int ldc,
                                  tachy_int batch_count);

/**
 * `tachy_sgemmt` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_sgemmt_strided_batched(tachy_handle handle,
                                          tachy_fill uplo,
                                          tachy_operation transA,
                                          tachy_operation transB,
                                          tachy_int n,
                                          tachy_int k,
                                          const float *alpha,
                                          const float *A,
                                          tachy_int lda,
                                          tachy_stride stride_a,
                                          const float *B,
                                          tachy_int ldb,
                                          tachy_stride stride_b,
                                          const float *beta,
                                          float *C,
                                          tachy_int ldc,
                                          tachy_stride stride_c,
                                          tachy_int batch_count);

/**
 * As gemm, in one triangle of a square `C`.
 */
tachy_status tachy_dgemmt(tachy_handle handle,
                          tachy_fill uplo,
                          tachy_operation transA,
                          tachy_operation transB,
                          tachy_int n,
                          tachy_int k,
                          const double *alpha,
                          const double *A,
                          tachy_int lda,
                          const double *B,
                          tachy_int ldb,
                          const double *beta,
                          double *C,
                          tachy_int ldc);

/**
 * `tachy_dgemmt` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dgemmt_batched(tachy_handle handle,
                                  tachy_fill uplo,
                                  tachy_operation transA,
                                  tachy_operation transB,
                                  tachy_int n,
                                  tachy_int k,
                                  const double *alpha,
                                  const double *const *A,
                                  tachy_int lda,
                                  const double *const *B,
                                  tachy_int ldb,
                                  const double *beta,
                                  double *const *C,
                                  tachy_int ldc,
                                  tachy_int batch_count);

/**
 * `tachy_dgemmt` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dgemmt_strided_batched(tachy_handle handle,
                                          tachy_fill uplo,
                                          tachy_operation transA,
                                          tachy_operation transB,
                                          tachy_int n,
                                          tachy_int k,
                                          const double *alpha,
                                          const double *A,
                                          tachy_int lda,
                                          tachy_stride stride_a,
                                          const double *B,
                                          tachy_int ldb,
                                          tachy_stride stride_b,
                                          const double *beta,
                                          double *C,
                                          tachy_int ldc,
                                          tachy_stride stride_c,
                                          tachy_int batch_count);

/**
 * As gemm, in one triangle of a square `C`.
 */
tachy_status tachy_cgemmt(tachy_handle handle,
                          tachy_fill uplo,
                          tachy_operation transA,
                          tachy_operation transB,
                          tachy_int n,
                          tachy_int k,
                          const tachy_float_complex *alpha,
                          const tachy_float_complex *A,
                          tachy_int lda,
                          const tachy_float_complex *B,
                          tachy_int ldb,
                          const tachy_float_complex *beta,
                          tachy_float_complex *C,
                          tachy_int ldc);

/**
 * `tachy_cgemmt` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_cgemmt_batched(tachy_handle handle,
                                  tachy_fill uplo,
                                  tachy_operation transA,
                                  tachy_operation transB,
                                  tachy_int n,
                                  tachy_int k,
                                  const tachy_float_complex *alpha,
                                  const tachy_float_complex *const *A,
                                  tachy_int lda,
                                  const tachy_float_complex *const *B,
                                  tachy_int ldb,
                                  const tachy_float_complex *beta,
                                  tachy_float_complex *const *C,
                                  tachy_int ldc,
                                  tachy_int batch_count);

/**
 * `tachy_cgemmt` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_cgemmt_strided_batched(tachy_handle handle,
                                          tachy_fill uplo,
                                          tachy_operation transA,
                                          tachy_operation transB,
                                          tachy_int n,
                                          tachy_int k,
                                          const tachy_float_complex *alpha,
                                          const tachy_float_complex *A,
                                          tachy_int lda,
                                          tachy_stride stride_a,
                                          const tachy_float_complex *B,
                                          tachy_int ldb,
                                          tachy_stride stride_b,
                                          const tachy_float_complex *beta,
                                          tachy_float_complex *C,
                                          tachy_int ldc,
                                          tachy_stride stride_c,
                                          tachy_int batch_count);

/**
 * As gemm, in one triangle of a square `C`.
 */
tachy_status tachy_zgemmt(tachy_handle handle,
                          tachy_fill uplo,
                          tachy_operation transA,
                          tachy_operation transB,
                          tachy_int n,
                          tachy_int k,
                          const tachy_double_complex *alpha,
                          const tachy_double_complex *A,
                          tachy_int lda,
                          const tachy_double_complex *B,
                          tachy_int ldb,
                          const tachy_double_complex *beta,
                          tachy_double_complex *C,
                          tachy_int ldc);

/**
 * `tachy_zgemmt` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zgemmt_batched(tachy_handle handle,
                                  tachy_fill uplo,
                                  tachy_operation transA,
                                  tachy_operation transB,
                                  tachy_int n,
                                  tachy_int k,
                                  const tachy_double_complex *alpha,
                                  const tachy_double_complex *const *A,
                                  tachy_int lda,
                                  const tachy_double_complex *const *B,
                                  tachy_int ldb,
                                  const tachy_double_complex *beta,
                                  tachy_double_complex *const *C,
                                  tachy_int ldc,
                                  tachy_int batch_count);

/**
 * `tachy_zgemmt` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zgemmt_strided_batched(tachy_handle handle,
                                          tachy_fill uplo,
                                          tachy_operation transA,
                                          tachy_operation transB,
                                          tachy_int n,
                                          tachy_int k,
                                          const tachy_double_complex *alpha,
                                          const tachy_double_complex *A,
                                          tachy_int lda,
                                          tachy_stride stride_a,
                                          const tachy_double_complex *B,
                                          tachy_int ldb,
                                          tachy_stride stride_b,
                                          const tachy_double_complex *beta,
                                          tachy_double_complex *C,
                                          tachy_int ldc,
                                          tachy_stride stride_c,
                                          tachy_int batch_count);

/**
 * `C = alpha * op(A) * B`, with `A` triangular, and on either side of `B`. `C` may be `B`.
 */
tachy_status tachy_strmm(tachy_handle handle,
                         tachy_side side,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int m,
                         tachy_int n,
                         const float *alpha,
                         const float *A,
                         tachy_int lda,
                         const float *B,
                         tachy_int ldb,
                         float *C,
                         tachy_int ldc);

/**
 * `tachy_strmm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_strmm_batched(tachy_handle handle,
                                 tachy_side side,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int m,
                                 tachy_int n,
                                 const float *alpha,
                                 const float *const *A,
                                 tachy_int lda,
                                 const float *const *B,
                                 tachy_int ldb,
                                 float *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_strmm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_strmm_strided_batched(tachy_handle handle,
                                         tachy_side side,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int m,
                                         tachy_int n,
                                         const float *alpha,
                                         const float *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const float *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         float *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * op(A) * B`, with `A` triangular, and on either side of `B`. `C` may be `B`.
 */
tachy_status tachy_dtrmm(tachy_handle handle,
                         tachy_side side,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int m,
                         tachy_int n,
                         const double *alpha,
                         const double *A,
                         tachy_int lda,
                         const double *B,
                         tachy_int ldb,
                         double *C,
                         tachy_int ldc);

/**
 * `tachy_dtrmm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dtrmm_batched(tachy_handle handle,
                                 tachy_side side,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int m,
                                 tachy_int n,
                                 const double *alpha,
                                 const double *const *A,
                                 tachy_int lda,
                                 const double *const *B,
                                 tachy_int ldb,
                                 double *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_dtrmm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dtrmm_strided_batched(tachy_handle handle,
                                         tachy_side side,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int m,
                                         tachy_int n,
                                         const double *alpha,
                                         const double *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const double *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         double *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * op(A) * B`, with `A` triangular, and on either side of `B`. `C` may be `B`.
 */
tachy_status tachy_ctrmm(tachy_handle handle,
                         tachy_side side,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int m,
                         tachy_int n,
                         const tachy_float_complex *alpha,
                         const tachy_float_complex *A,
                         tachy_int lda,
                         const tachy_float_complex *B,
                         tachy_int ldb,
                         tachy_float_complex *C,
                         tachy_int ldc);

/**
 * `tachy_ctrmm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ctrmm_batched(tachy_handle handle,
                                 tachy_side side,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int m,
                                 tachy_int n,
                                 const tachy_float_complex *alpha,
                                 const tachy_float_complex *const *A,
                                 tachy_int lda,
                                 const tachy_float_complex *const *B,
                                 tachy_int ldb,
                                 tachy_float_complex *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_ctrmm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ctrmm_strided_batched(tachy_handle handle,
                                         tachy_side side,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int m,
                                         tachy_int n,
                                         const tachy_float_complex *alpha,
                                         const tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_float_complex *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         tachy_float_complex *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = alpha * op(A) * B`, with `A` triangular, and on either side of `B`. `C` may be `B`.
 */
tachy_status tachy_ztrmm(tachy_handle handle,
                         tachy_side side,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int m,
                         tachy_int n,
                         const tachy_double_complex *alpha,
                         const tachy_double_complex *A,
                         tachy_int lda,
                         const tachy_double_complex *B,
                         tachy_int ldb,
                         tachy_double_complex *C,
                         tachy_int ldc);

/**
 * `tachy_ztrmm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ztrmm_batched(tachy_handle handle,
                                 tachy_side side,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int m,
                                 tachy_int n,
                                 const tachy_double_complex *alpha,
                                 const tachy_double_complex *const *A,
                                 tachy_int lda,
                                 const tachy_double_complex *const *B,
                                 tachy_int ldb,
                                 tachy_double_complex *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_ztrmm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ztrmm_strided_batched(tachy_handle handle,
                                         tachy_side side,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int m,
                                         tachy_int n,
                                         const tachy_double_complex *alpha,
                                         const tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_double_complex *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         tachy_double_complex *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `B = alpha * inverse(op(A)) * B`, with `A` triangular, and on either side of `B`.
 */
tachy_status tachy_strsm(tachy_handle handle,
                         tachy_side side,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int m,
                         tachy_int n,
                         const float *alpha,
                         const float *A,
                         tachy_int lda,
                         float *B,
                         tachy_int ldb);

/**
 * `tachy_strsm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_strsm_batched(tachy_handle handle,
                                 tachy_side side,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int m,
                                 tachy_int n,
                                 const float *alpha,
                                 const float *const *A,
                                 tachy_int lda,
                                 float *const *B,
                                 tachy_int ldb,
                                 tachy_int batch_count);

/**
 * `tachy_strsm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_strsm_strided_batched(tachy_handle handle,
                                         tachy_side side,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int m,
                                         tachy_int n,
                                         const float *alpha,
                                         const float *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         float *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         tachy_int batch_count);

/**
 * `B = alpha * inverse(op(A)) * B`, with `A` triangular, and on either side of `B`.
 */
tachy_status tachy_dtrsm(tachy_handle handle,
                         tachy_side side,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int m,
                         tachy_int n,
                         const double *alpha,
                         const double *A,
                         tachy_int lda,
                         double *B,
                         tachy_int ldb);

/**
 * `tachy_dtrsm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dtrsm_batched(tachy_handle handle,
                                 tachy_side side,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int m,
                                 tachy_int n,
                                 const double *alpha,
                                 const double *const *A,
                                 tachy_int lda,
                                 double *const *B,
                                 tachy_int ldb,
                                 tachy_int batch_count);

/**
 * `tachy_dtrsm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dtrsm_strided_batched(tachy_handle handle,
                                         tachy_side side,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int m,
                                         tachy_int n,
                                         const double *alpha,
                                         const double *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         double *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         tachy_int batch_count);

/**
 * `B = alpha * inverse(op(A)) * B`, with `A` triangular, and on either side of `B`.
 */
tachy_status tachy_ctrsm(tachy_handle handle,
                         tachy_side side,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int m,
                         tachy_int n,
                         const tachy_float_complex *alpha,
                         const tachy_float_complex *A,
                         tachy_int lda,
                         tachy_float_complex *B,
                         tachy_int ldb);

/**
 * `tachy_ctrsm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ctrsm_batched(tachy_handle handle,
                                 tachy_side side,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int m,
                                 tachy_int n,
                                 const tachy_float_complex *alpha,
                                 const tachy_float_complex *const *A,
                                 tachy_int lda,
                                 tachy_float_complex *const *B,
                                 tachy_int ldb,
                                 tachy_int batch_count);

/**
 * `tachy_ctrsm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ctrsm_strided_batched(tachy_handle handle,
                                         tachy_side side,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int m,
                                         tachy_int n,
                                         const tachy_float_complex *alpha,
                                         const tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         tachy_float_complex *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         tachy_int batch_count);

/**
 * `B = alpha * inverse(op(A)) * B`, with `A` triangular, and on either side of `B`.
 */
tachy_status tachy_ztrsm(tachy_handle handle,
                         tachy_side side,
                         tachy_fill uplo,
                         tachy_operation transA,
                         tachy_diagonal diag,
                         tachy_int m,
                         tachy_int n,
                         const tachy_double_complex *alpha,
                         const tachy_double_complex *A,
                         tachy_int lda,
                         tachy_double_complex *B,
                         tachy_int ldb);

/**
 * `tachy_ztrsm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ztrsm_batched(tachy_handle handle,
                                 tachy_side side,
                                 tachy_fill uplo,
                                 tachy_operation transA,
                                 tachy_diagonal diag,
                                 tachy_int m,
                                 tachy_int n,
                                 const tachy_double_complex *alpha,
                                 const tachy_double_complex *const *A,
                                 tachy_int lda,
                                 tachy_double_complex *const *B,
                                 tachy_int ldb,
                                 tachy_int batch_count);

/**
 * `tachy_ztrsm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ztrsm_strided_batched(tachy_handle handle,
                                         tachy_side side,
                                         tachy_fill uplo,
                                         tachy_operation transA,
                                         tachy_diagonal diag,
                                         tachy_int m,
                                         tachy_int n,
                                         const tachy_double_complex *alpha,
                                         const tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         tachy_double_complex *B,
                                         tachy_int ldb,
                                         tachy_stride stride_b,
                                         tachy_int batch_count);

/**
 * Inverts a triangular `A`. The other triangle of `invA` is cleared, and `invA` may be `A`.
 */
tachy_status tachy_strtri(tachy_handle handle,
                          tachy_fill uplo,
                          tachy_diagonal diag,
                          tachy_int n,
                          const float *A,
                          tachy_int lda,
                          float *invA,
                          tachy_int ldinva);

/**
 * `tachy_strtri` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_strtri_batched(tachy_handle handle,
                                  tachy_fill uplo,
                                  tachy_diagonal diag,
                                  tachy_int n,
                                  const float *const *A,
                                  tachy_int lda,
                                  float *const *invA,
                                  tachy_int ldinva,
                                  tachy_int batch_count);

/**
 * `tachy_strtri` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_strtri_strided_batched(tachy_handle handle,
                                          tachy_fill uplo,
                                          tachy_diagonal diag,
                                          tachy_int n,
                                          const float *A,
                                          tachy_int lda,
                                          tachy_stride stride_a,
                                          float *invA,
                                          tachy_int ldinva,
                                          tachy_stride stride_inva,
                                          tachy_int batch_count);

/**
 * Inverts a triangular `A`. The other triangle of `invA` is cleared, and `invA` may be `A`.
 */
tachy_status tachy_dtrtri(tachy_handle handle,
                          tachy_fill uplo,
                          tachy_diagonal diag,
                          tachy_int n,
                          const double *A,
                          tachy_int lda,
                          double *invA,
                          tachy_int ldinva);

/**
 * `tachy_dtrtri` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_dtrtri_batched(tachy_handle handle,
                                  tachy_fill uplo,
                                  tachy_diagonal diag,
                                  tachy_int n,
                                  const double *const *A,
                                  tachy_int lda,
                                  double *const *invA,
                                  tachy_int ldinva,
                                  tachy_int batch_count);

/**
 * `tachy_dtrtri` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_dtrtri_strided_batched(tachy_handle handle,
                                          tachy_fill uplo,
                                          tachy_diagonal diag,
                                          tachy_int n,
                                          const double *A,
                                          tachy_int lda,
                                          tachy_stride stride_a,
                                          double *invA,
                                          tachy_int ldinva,
                                          tachy_stride stride_inva,
                                          tachy_int batch_count);

/**
 * Inverts a triangular `A`. The other triangle of `invA` is cleared, and `invA` may be `A`.
 */
tachy_status tachy_ctrtri(tachy_handle handle,
                          tachy_fill uplo,
                          tachy_diagonal diag,
                          tachy_int n,
                          const tachy_float_complex *A,
                          tachy_int lda,
                          tachy_float_complex *invA,
                          tachy_int ldinva);

/**
 * `tachy_ctrtri` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ctrtri_batched(tachy_handle handle,
                                  tachy_fill uplo,
                                  tachy_diagonal diag,
                                  tachy_int n,
                                  const tachy_float_complex *const *A,
                                  tachy_int lda,
                                  tachy_float_complex *const *invA,
                                  tachy_int ldinva,
                                  tachy_int batch_count);

/**
 * `tachy_ctrtri` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ctrtri_strided_batched(tachy_handle handle,
                                          tachy_fill uplo,
                                          tachy_diagonal diag,
                                          tachy_int n,
                                          const tachy_float_complex *A,
                                          tachy_int lda,
                                          tachy_stride stride_a,
                                          tachy_float_complex *invA,
                                          tachy_int ldinva,
                                          tachy_stride stride_inva,
                                          tachy_int batch_count);

/**
 * Inverts a triangular `A`. The other triangle of `invA` is cleared, and `invA` may be `A`.
 */
tachy_status tachy_ztrtri(tachy_handle handle,
                          tachy_fill uplo,
                          tachy_diagonal diag,
                          tachy_int n,
                          const tachy_double_complex *A,
                          tachy_int lda,
                          tachy_double_complex *invA,
                          tachy_int ldinva);

/**
 * `tachy_ztrtri` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ztrtri_batched(tachy_handle handle,
                                  tachy_fill uplo,
                                  tachy_diagonal diag,
                                  tachy_int n,
                                  const tachy_double_complex *const *A,
                                  tachy_int lda,
                                  tachy_double_complex *const *invA,
                                  tachy_int ldinva,
                                  tachy_int batch_count);

/**
 * `tachy_ztrtri` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ztrtri_strided_batched(tachy_handle handle,
                                          tachy_fill uplo,
                                          tachy_diagonal diag,
                                          tachy_int n,
                                          const tachy_double_complex *A,
                                          tachy_int lda,
                                          tachy_stride stride_a,
                                          tachy_double_complex *invA,
                                          tachy_int ldinva,
                                          tachy_stride stride_inva,
                                          tachy_int batch_count);

/**
 * `C = diagonal(x) * A`, with the diagonal on either side of `A`. `C` may be `A`.
 */
tachy_status tachy_sdgmm(tachy_handle handle,
                         tachy_side side,
                         tachy_int m,
                         tachy_int n,
                         const float *A,
                         tachy_int lda,
                         const float *x,
                         tachy_int incx,
                         float *C,
                         tachy_int ldc);

/**
 * `tachy_sdgmm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_sdgmm_batched(tachy_handle handle,
                                 tachy_side side,
                                 tachy_int m,
                                 tachy_int n,
                                 const float *const *A,
                                 tachy_int lda,
                                 const float *const *x,
                                 tachy_int incx,
                                 float *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_sdgmm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_sdgmm_strided_batched(tachy_handle handle,
                                         tachy_side side,
                                         tachy_int m,
                                         tachy_int n,
                                         const float *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const float *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         float *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = diagonal(x) * A`, with the diagonal on either side of `A`. `C` may be `A`.
 */
tachy_status tachy_ddgmm(tachy_handle handle,
                         tachy_side side,
                         tachy_int m,
                         tachy_int n,
                         const double *A,
                         tachy_int lda,
                         const double *x,
                         tachy_int incx,
                         double *C,
                         tachy_int ldc);

/**
 * `tachy_ddgmm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_ddgmm_batched(tachy_handle handle,
                                 tachy_side side,
                                 tachy_int m,
                                 tachy_int n,
                                 const double *const *A,
                                 tachy_int lda,
                                 const double *const *x,
                                 tachy_int incx,
                                 double *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_ddgmm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_ddgmm_strided_batched(tachy_handle handle,
                                         tachy_side side,
                                         tachy_int m,
                                         tachy_int n,
                                         const double *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const double *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         double *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = diagonal(x) * A`, with the diagonal on either side of `A`. `C` may be `A`.
 */
tachy_status tachy_cdgmm(tachy_handle handle,
                         tachy_side side,
                         tachy_int m,
                         tachy_int n,
                         const tachy_float_complex *A,
                         tachy_int lda,
                         const tachy_float_complex *x,
                         tachy_int incx,
                         tachy_float_complex *C,
                         tachy_int ldc);

/**
 * `tachy_cdgmm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_cdgmm_batched(tachy_handle handle,
                                 tachy_side side,
                                 tachy_int m,
                                 tachy_int n,
                                 const tachy_float_complex *const *A,
                                 tachy_int lda,
                                 const tachy_float_complex *const *x,
                                 tachy_int incx,
                                 tachy_float_complex *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_cdgmm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_cdgmm_strided_batched(tachy_handle handle,
                                         tachy_side side,
                                         tachy_int m,
                                         tachy_int n,
                                         const tachy_float_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_float_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_float_complex *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

/**
 * `C = diagonal(x) * A`, with the diagonal on either side of `A`. `C` may be `A`.
 */
tachy_status tachy_zdgmm(tachy_handle handle,
                         tachy_side side,
                         tachy_int m,
                         tachy_int n,
                         const tachy_double_complex *A,
                         tachy_int lda,
                         const tachy_double_complex *x,
                         tachy_int incx,
                         tachy_double_complex *C,
                         tachy_int ldc);

/**
 * `tachy_zdgmm` for each of `batch_count` problems, found through arrays of pointers.
 */
tachy_status tachy_zdgmm_batched(tachy_handle handle,
                                 tachy_side side,
                                 tachy_int m,
                                 tachy_int n,
                                 const tachy_double_complex *const *A,
                                 tachy_int lda,
                                 const tachy_double_complex *const *x,
                                 tachy_int incx,
                                 tachy_double_complex *const *C,
                                 tachy_int ldc,
                                 tachy_int batch_count);

/**
 * `tachy_zdgmm` for each of `batch_count` problems, each a stride of elements after the last.
 */
tachy_status tachy_zdgmm_strided_batched(tachy_handle handle,
                                         tachy_side side,
                                         tachy_int m,
                                         tachy_int n,
                                         const tachy_double_complex *A,
                                         tachy_int lda,
                                         tachy_stride stride_a,
                                         const tachy_double_complex *x,
                                         tachy_int incx,
                                         tachy_stride stride_x,
                                         tachy_double_complex *C,
                                         tachy_int ldc,
                                         tachy_stride stride_c,
                                         tachy_int batch_count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TACHY_BLAS_H */
