/*
 * rocBLAS's names for Tachy's BLAS. See docs/porting-from-rocblas.md.
 *
 * Generated from tachy.h and tachy_blas.h: run `TACHY_UPDATE_HEADER=1 cargo test --test compat` after a change there.
 */

#ifndef TACHY_ROCBLAS_H
#define TACHY_ROCBLAS_H

#include "rocblas-extras.h"

typedef tachy_handle rocblas_handle;
typedef tachy_status rocblas_status;
typedef tachy_datatype rocblas_datatype;
typedef tachy_int rocblas_int;
typedef tachy_stride rocblas_stride;
typedef tachy_half rocblas_half;
typedef tachy_operation rocblas_operation;
typedef tachy_fill rocblas_fill;
typedef tachy_diagonal rocblas_diagonal;
typedef tachy_side rocblas_side;
typedef tachy_pointer_mode rocblas_pointer_mode;
typedef tachy_atomics_mode rocblas_atomics_mode;
typedef tachy_gemm_algo rocblas_gemm_algo;
typedef tachy_gemm_flags rocblas_gemm_flags;

#define rocblas_status_success tachy_status_success
#define rocblas_status_invalid_handle tachy_status_invalid_handle
#define rocblas_status_not_implemented tachy_status_not_implemented
#define rocblas_status_invalid_pointer tachy_status_invalid_pointer
#define rocblas_status_invalid_size tachy_status_invalid_size
#define rocblas_status_memory_error tachy_status_memory_error
#define rocblas_status_internal_error tachy_status_internal_error
#define rocblas_status_perf_degraded tachy_status_perf_degraded
#define rocblas_status_size_query_mismatch tachy_status_size_query_mismatch
#define rocblas_status_size_increased tachy_status_size_increased
#define rocblas_status_size_unchanged tachy_status_size_unchanged
#define rocblas_status_invalid_value tachy_status_invalid_value
#define rocblas_status_check_numerics_fail tachy_status_check_numerics_fail
#define rocblas_datatype_f16_r tachy_datatype_f16_r
#define rocblas_datatype_f32_r tachy_datatype_f32_r
#define rocblas_datatype_f64_r tachy_datatype_f64_r
#define rocblas_datatype_f32_c tachy_datatype_f32_c
#define rocblas_datatype_f64_c tachy_datatype_f64_c
#define rocblas_datatype_i8_r tachy_datatype_i8_r
#define rocblas_datatype_u8_r tachy_datatype_u8_r
#define rocblas_datatype_i32_r tachy_datatype_i32_r
#define rocblas_datatype_u32_r tachy_datatype_u32_r
#define rocblas_datatype_bf16_r tachy_datatype_bf16_r
#define rocblas_datatype_invalid tachy_datatype_invalid
#define rocblas_pointer_mode_host tachy_pointer_mode_host
#define rocblas_pointer_mode_device tachy_pointer_mode_device
#define rocblas_atomics_not_allowed tachy_atomics_mode_not_allowed
#define rocblas_atomics_allowed tachy_atomics_mode_allowed
#define rocblas_operation_none tachy_operation_none
#define rocblas_operation_transpose tachy_operation_transpose
#define rocblas_operation_conjugate_transpose tachy_operation_conjugate_transpose
#define rocblas_gemm_algo_standard tachy_gemm_algo_standard
#define rocblas_gemm_algo_solution_index tachy_gemm_algo_solution_index
#define rocblas_fill_upper tachy_fill_upper
#define rocblas_fill_lower tachy_fill_lower
#define rocblas_fill_full tachy_fill_full
#define rocblas_diagonal_non_unit tachy_diagonal_non_unit
#define rocblas_diagonal_unit tachy_diagonal_unit
#define rocblas_side_left tachy_side_left
#define rocblas_side_right tachy_side_right
#define rocblas_side_both tachy_side_both
#define rocblas_gemm_flags_none tachy_gemm_flags_none

#define rocblas_status_to_string tachy_status_to_string
#define rocblas_create_handle tachy_create_handle
#define rocblas_destroy_handle tachy_destroy_handle
#define rocblas_initialize tachy_initialize
#define rocblas_set_pointer_mode tachy_set_pointer_mode
#define rocblas_get_pointer_mode tachy_get_pointer_mode
#define rocblas_set_atomics_mode tachy_set_atomics_mode
#define rocblas_get_atomics_mode tachy_get_atomics_mode
#define rocblas_set_stream tachy_set_stream
#define rocblas_get_stream tachy_get_stream
#define rocblas_start_device_memory_size_query tachy_start_device_memory_size_query
#define rocblas_stop_device_memory_size_query tachy_stop_device_memory_size_query
#define rocblas_is_device_memory_size_query tachy_is_device_memory_size_query
#define rocblas_get_device_memory_size tachy_get_device_memory_size
#define rocblas_set_device_memory_size tachy_set_device_memory_size
#define rocblas_set_workspace tachy_set_workspace
#define rocblas_is_managing_device_memory tachy_is_managing_device_memory
#define rocblas_set_vector tachy_set_vector
#define rocblas_get_vector tachy_get_vector
#define rocblas_set_matrix tachy_set_matrix
#define rocblas_get_matrix tachy_get_matrix
#define rocblas_set_vector_async tachy_set_vector_async
#define rocblas_get_vector_async tachy_get_vector_async
#define rocblas_set_matrix_async tachy_set_matrix_async
#define rocblas_get_matrix_async tachy_get_matrix_async
#define rocblas_sasum tachy_sasum
#define rocblas_sasum_batched tachy_sasum_batched
#define rocblas_sasum_strided_batched tachy_sasum_strided_batched
#define rocblas_dasum tachy_dasum
#define rocblas_dasum_batched tachy_dasum_batched
#define rocblas_dasum_strided_batched tachy_dasum_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_scasum(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *x, rocblas_int incx, float *result) {
    return tachy_scasum(handle, n, (const tachy_float_complex *)x, incx, result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_scasum_batched(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *const *x, rocblas_int incx, rocblas_int batch_count, float *result) {
    return tachy_scasum_batched(handle, n, (const tachy_float_complex *const *)x, incx, batch_count, result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_scasum_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count, float *result) {
    return tachy_scasum_strided_batched(handle, n, (const tachy_float_complex *)x, incx, stride_x, batch_count, result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_dzasum(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *x, rocblas_int incx, double *result) {
    return tachy_dzasum(handle, n, (const tachy_double_complex *)x, incx, result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_dzasum_batched(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *const *x, rocblas_int incx, rocblas_int batch_count, double *result) {
    return tachy_dzasum_batched(handle, n, (const tachy_double_complex *const *)x, incx, batch_count, result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_dzasum_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count, double *result) {
    return tachy_dzasum_strided_batched(handle, n, (const tachy_double_complex *)x, incx, stride_x, batch_count, result);
}
#define rocblas_snrm2 tachy_snrm2
#define rocblas_snrm2_batched tachy_snrm2_batched
#define rocblas_snrm2_strided_batched tachy_snrm2_strided_batched
#define rocblas_dnrm2 tachy_dnrm2
#define rocblas_dnrm2_batched tachy_dnrm2_batched
#define rocblas_dnrm2_strided_batched tachy_dnrm2_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_scnrm2(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *x, rocblas_int incx, float *result) {
    return tachy_scnrm2(handle, n, (const tachy_float_complex *)x, incx, result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_scnrm2_batched(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *const *x, rocblas_int incx, rocblas_int batch_count, float *result) {
    return tachy_scnrm2_batched(handle, n, (const tachy_float_complex *const *)x, incx, batch_count, result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_scnrm2_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count, float *result) {
    return tachy_scnrm2_strided_batched(handle, n, (const tachy_float_complex *)x, incx, stride_x, batch_count, result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_dznrm2(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *x, rocblas_int incx, double *result) {
    return tachy_dznrm2(handle, n, (const tachy_double_complex *)x, incx, result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_dznrm2_batched(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *const *x, rocblas_int incx, rocblas_int batch_count, double *result) {
    return tachy_dznrm2_batched(handle, n, (const tachy_double_complex *const *)x, incx, batch_count, result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_dznrm2_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count, double *result) {
    return tachy_dznrm2_strided_batched(handle, n, (const tachy_double_complex *)x, incx, stride_x, batch_count, result);
}
#define rocblas_isamax tachy_isamax
#define rocblas_isamax_batched tachy_isamax_batched
#define rocblas_isamax_strided_batched tachy_isamax_strided_batched
#define rocblas_idamax tachy_idamax
#define rocblas_idamax_batched tachy_idamax_batched
#define rocblas_idamax_strided_batched tachy_idamax_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_icamax(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *x, rocblas_int incx, rocblas_int *result) {
    return tachy_icamax(handle, n, (const tachy_float_complex *)x, incx, result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_icamax_batched(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *const *x, rocblas_int incx, rocblas_int batch_count, rocblas_int *result) {
    return tachy_icamax_batched(handle, n, (const tachy_float_complex *const *)x, incx, batch_count, result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_icamax_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count, rocblas_int *result) {
    return tachy_icamax_strided_batched(handle, n, (const tachy_float_complex *)x, incx, stride_x, batch_count, result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_izamax(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *x, rocblas_int incx, rocblas_int *result) {
    return tachy_izamax(handle, n, (const tachy_double_complex *)x, incx, result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_izamax_batched(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *const *x, rocblas_int incx, rocblas_int batch_count, rocblas_int *result) {
    return tachy_izamax_batched(handle, n, (const tachy_double_complex *const *)x, incx, batch_count, result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_izamax_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count, rocblas_int *result) {
    return tachy_izamax_strided_batched(handle, n, (const tachy_double_complex *)x, incx, stride_x, batch_count, result);
}
#define rocblas_isamin tachy_isamin
#define rocblas_isamin_batched tachy_isamin_batched
#define rocblas_isamin_strided_batched tachy_isamin_strided_batched
#define rocblas_idamin tachy_idamin
#define rocblas_idamin_batched tachy_idamin_batched
#define rocblas_idamin_strided_batched tachy_idamin_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_icamin(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *x, rocblas_int incx, rocblas_int *result) {
    return tachy_icamin(handle, n, (const tachy_float_complex *)x, incx, result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_icamin_batched(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *const *x, rocblas_int incx, rocblas_int batch_count, rocblas_int *result) {
    return tachy_icamin_batched(handle, n, (const tachy_float_complex *const *)x, incx, batch_count, result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_icamin_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count, rocblas_int *result) {
    return tachy_icamin_strided_batched(handle, n, (const tachy_float_complex *)x, incx, stride_x, batch_count, result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_izamin(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *x, rocblas_int incx, rocblas_int *result) {
    return tachy_izamin(handle, n, (const tachy_double_complex *)x, incx, result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_izamin_batched(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *const *x, rocblas_int incx, rocblas_int batch_count, rocblas_int *result) {
    return tachy_izamin_batched(handle, n, (const tachy_double_complex *const *)x, incx, batch_count, result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_izamin_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count, rocblas_int *result) {
    return tachy_izamin_strided_batched(handle, n, (const tachy_double_complex *)x, incx, stride_x, batch_count, result);
}
#define rocblas_sdot tachy_sdot
#define rocblas_sdot_batched tachy_sdot_batched
#define rocblas_sdot_strided_batched tachy_sdot_strided_batched
#define rocblas_ddot tachy_ddot
#define rocblas_ddot_batched tachy_ddot_batched
#define rocblas_ddot_strided_batched tachy_ddot_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cdotu(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *x, rocblas_int incx, const rocblas_float_complex *y, rocblas_int incy, rocblas_float_complex *result) {
    return tachy_cdotu(handle, n, (const tachy_float_complex *)x, incx, (const tachy_float_complex *)y, incy, (tachy_float_complex *)result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cdotu_batched(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *const *x, rocblas_int incx, const rocblas_float_complex *const *y, rocblas_int incy, rocblas_int batch_count, rocblas_float_complex *result) {
    return tachy_cdotu_batched(handle, n, (const tachy_float_complex *const *)x, incx, (const tachy_float_complex *const *)y, incy, batch_count, (tachy_float_complex *)result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cdotu_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_float_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count, rocblas_float_complex *result) {
    return tachy_cdotu_strided_batched(handle, n, (const tachy_float_complex *)x, incx, stride_x, (const tachy_float_complex *)y, incy, stride_y, batch_count, (tachy_float_complex *)result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zdotu(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *x, rocblas_int incx, const rocblas_double_complex *y, rocblas_int incy, rocblas_double_complex *result) {
    return tachy_zdotu(handle, n, (const tachy_double_complex *)x, incx, (const tachy_double_complex *)y, incy, (tachy_double_complex *)result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zdotu_batched(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *const *x, rocblas_int incx, const rocblas_double_complex *const *y, rocblas_int incy, rocblas_int batch_count, rocblas_double_complex *result) {
    return tachy_zdotu_batched(handle, n, (const tachy_double_complex *const *)x, incx, (const tachy_double_complex *const *)y, incy, batch_count, (tachy_double_complex *)result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zdotu_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_double_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count, rocblas_double_complex *result) {
    return tachy_zdotu_strided_batched(handle, n, (const tachy_double_complex *)x, incx, stride_x, (const tachy_double_complex *)y, incy, stride_y, batch_count, (tachy_double_complex *)result);
}
#define rocblas_hdot tachy_hdot
#define rocblas_hdot_batched tachy_hdot_batched
#define rocblas_hdot_strided_batched tachy_hdot_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_bfdot(rocblas_handle handle, rocblas_int n, const rocblas_bfloat16 *x, rocblas_int incx, const rocblas_bfloat16 *y, rocblas_int incy, rocblas_bfloat16 *result) {
    return tachy_bfdot(handle, n, (const tachy_bfloat16 *)x, incx, (const tachy_bfloat16 *)y, incy, (tachy_bfloat16 *)result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_bfdot_batched(rocblas_handle handle, rocblas_int n, const rocblas_bfloat16 *const *x, rocblas_int incx, const rocblas_bfloat16 *const *y, rocblas_int incy, rocblas_int batch_count, rocblas_bfloat16 *result) {
    return tachy_bfdot_batched(handle, n, (const tachy_bfloat16 *const *)x, incx, (const tachy_bfloat16 *const *)y, incy, batch_count, (tachy_bfloat16 *)result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_bfdot_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_bfloat16 *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_bfloat16 *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count, rocblas_bfloat16 *result) {
    return tachy_bfdot_strided_batched(handle, n, (const tachy_bfloat16 *)x, incx, stride_x, (const tachy_bfloat16 *)y, incy, stride_y, batch_count, (tachy_bfloat16 *)result);
}
#define rocblas_dsdot tachy_dsdot
#define rocblas_dsdot_batched tachy_dsdot_batched
#define rocblas_dsdot_strided_batched tachy_dsdot_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cdotc(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *x, rocblas_int incx, const rocblas_float_complex *y, rocblas_int incy, rocblas_float_complex *result) {
    return tachy_cdotc(handle, n, (const tachy_float_complex *)x, incx, (const tachy_float_complex *)y, incy, (tachy_float_complex *)result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cdotc_batched(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *const *x, rocblas_int incx, const rocblas_float_complex *const *y, rocblas_int incy, rocblas_int batch_count, rocblas_float_complex *result) {
    return tachy_cdotc_batched(handle, n, (const tachy_float_complex *const *)x, incx, (const tachy_float_complex *const *)y, incy, batch_count, (tachy_float_complex *)result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cdotc_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_float_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count, rocblas_float_complex *result) {
    return tachy_cdotc_strided_batched(handle, n, (const tachy_float_complex *)x, incx, stride_x, (const tachy_float_complex *)y, incy, stride_y, batch_count, (tachy_float_complex *)result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zdotc(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *x, rocblas_int incx, const rocblas_double_complex *y, rocblas_int incy, rocblas_double_complex *result) {
    return tachy_zdotc(handle, n, (const tachy_double_complex *)x, incx, (const tachy_double_complex *)y, incy, (tachy_double_complex *)result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zdotc_batched(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *const *x, rocblas_int incx, const rocblas_double_complex *const *y, rocblas_int incy, rocblas_int batch_count, rocblas_double_complex *result) {
    return tachy_zdotc_batched(handle, n, (const tachy_double_complex *const *)x, incx, (const tachy_double_complex *const *)y, incy, batch_count, (tachy_double_complex *)result);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zdotc_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_double_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count, rocblas_double_complex *result) {
    return tachy_zdotc_strided_batched(handle, n, (const tachy_double_complex *)x, incx, stride_x, (const tachy_double_complex *)y, incy, stride_y, batch_count, (tachy_double_complex *)result);
}
#define rocblas_saxpy tachy_saxpy
#define rocblas_saxpy_batched tachy_saxpy_batched
#define rocblas_saxpy_strided_batched tachy_saxpy_strided_batched
#define rocblas_daxpy tachy_daxpy
#define rocblas_daxpy_batched tachy_daxpy_batched
#define rocblas_daxpy_strided_batched tachy_daxpy_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_caxpy(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *x, rocblas_int incx, rocblas_float_complex *y, rocblas_int incy) {
    return tachy_caxpy(handle, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)x, incx, (tachy_float_complex *)y, incy);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_caxpy_batched(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *const *x, rocblas_int incx, rocblas_float_complex *const *y, rocblas_int incy, rocblas_int batch_count) {
    return tachy_caxpy_batched(handle, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)x, incx, (tachy_float_complex *const *)y, incy, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_caxpy_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_float_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count) {
    return tachy_caxpy_strided_batched(handle, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)x, incx, stride_x, (tachy_float_complex *)y, incy, stride_y, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zaxpy(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *x, rocblas_int incx, rocblas_double_complex *y, rocblas_int incy) {
    return tachy_zaxpy(handle, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)x, incx, (tachy_double_complex *)y, incy);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zaxpy_batched(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *const *x, rocblas_int incx, rocblas_double_complex *const *y, rocblas_int incy, rocblas_int batch_count) {
    return tachy_zaxpy_batched(handle, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)x, incx, (tachy_double_complex *const *)y, incy, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zaxpy_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_double_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count) {
    return tachy_zaxpy_strided_batched(handle, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)x, incx, stride_x, (tachy_double_complex *)y, incy, stride_y, batch_count);
}
#define rocblas_haxpy tachy_haxpy
#define rocblas_haxpy_batched tachy_haxpy_batched
#define rocblas_haxpy_strided_batched tachy_haxpy_strided_batched
#define rocblas_scopy tachy_scopy
#define rocblas_scopy_batched tachy_scopy_batched
#define rocblas_scopy_strided_batched tachy_scopy_strided_batched
#define rocblas_dcopy tachy_dcopy
#define rocblas_dcopy_batched tachy_dcopy_batched
#define rocblas_dcopy_strided_batched tachy_dcopy_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ccopy(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *x, rocblas_int incx, rocblas_float_complex *y, rocblas_int incy) {
    return tachy_ccopy(handle, n, (const tachy_float_complex *)x, incx, (tachy_float_complex *)y, incy);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ccopy_batched(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *const *x, rocblas_int incx, rocblas_float_complex *const *y, rocblas_int incy, rocblas_int batch_count) {
    return tachy_ccopy_batched(handle, n, (const tachy_float_complex *const *)x, incx, (tachy_float_complex *const *)y, incy, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ccopy_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_float_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count) {
    return tachy_ccopy_strided_batched(handle, n, (const tachy_float_complex *)x, incx, stride_x, (tachy_float_complex *)y, incy, stride_y, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zcopy(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *x, rocblas_int incx, rocblas_double_complex *y, rocblas_int incy) {
    return tachy_zcopy(handle, n, (const tachy_double_complex *)x, incx, (tachy_double_complex *)y, incy);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zcopy_batched(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *const *x, rocblas_int incx, rocblas_double_complex *const *y, rocblas_int incy, rocblas_int batch_count) {
    return tachy_zcopy_batched(handle, n, (const tachy_double_complex *const *)x, incx, (tachy_double_complex *const *)y, incy, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zcopy_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_double_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count) {
    return tachy_zcopy_strided_batched(handle, n, (const tachy_double_complex *)x, incx, stride_x, (tachy_double_complex *)y, incy, stride_y, batch_count);
}
#define rocblas_sscal tachy_sscal
#define rocblas_sscal_batched tachy_sscal_batched
#define rocblas_sscal_strided_batched tachy_sscal_strided_batched
#define rocblas_dscal tachy_dscal
#define rocblas_dscal_batched tachy_dscal_batched
#define rocblas_dscal_strided_batched tachy_dscal_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cscal(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *alpha, rocblas_float_complex *x, rocblas_int incx) {
    return tachy_cscal(handle, n, (const tachy_float_complex *)alpha, (tachy_float_complex *)x, incx);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cscal_batched(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *alpha, rocblas_float_complex *const *x, rocblas_int incx, rocblas_int batch_count) {
    return tachy_cscal_batched(handle, n, (const tachy_float_complex *)alpha, (tachy_float_complex *const *)x, incx, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cscal_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_float_complex *alpha, rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count) {
    return tachy_cscal_strided_batched(handle, n, (const tachy_float_complex *)alpha, (tachy_float_complex *)x, incx, stride_x, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zscal(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *alpha, rocblas_double_complex *x, rocblas_int incx) {
    return tachy_zscal(handle, n, (const tachy_double_complex *)alpha, (tachy_double_complex *)x, incx);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zscal_batched(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *alpha, rocblas_double_complex *const *x, rocblas_int incx, rocblas_int batch_count) {
    return tachy_zscal_batched(handle, n, (const tachy_double_complex *)alpha, (tachy_double_complex *const *)x, incx, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zscal_strided_batched(rocblas_handle handle, rocblas_int n, const rocblas_double_complex *alpha, rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count) {
    return tachy_zscal_strided_batched(handle, n, (const tachy_double_complex *)alpha, (tachy_double_complex *)x, incx, stride_x, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csscal(rocblas_handle handle, rocblas_int n, const float *alpha, rocblas_float_complex *x, rocblas_int incx) {
    return tachy_csscal(handle, n, alpha, (tachy_float_complex *)x, incx);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csscal_batched(rocblas_handle handle, rocblas_int n, const float *alpha, rocblas_float_complex *const *x, rocblas_int incx, rocblas_int batch_count) {
    return tachy_csscal_batched(handle, n, alpha, (tachy_float_complex *const *)x, incx, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csscal_strided_batched(rocblas_handle handle, rocblas_int n, const float *alpha, rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count) {
    return tachy_csscal_strided_batched(handle, n, alpha, (tachy_float_complex *)x, incx, stride_x, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zdscal(rocblas_handle handle, rocblas_int n, const double *alpha, rocblas_double_complex *x, rocblas_int incx) {
    return tachy_zdscal(handle, n, alpha, (tachy_double_complex *)x, incx);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zdscal_batched(rocblas_handle handle, rocblas_int n, const double *alpha, rocblas_double_complex *const *x, rocblas_int incx, rocblas_int batch_count) {
    return tachy_zdscal_batched(handle, n, alpha, (tachy_double_complex *const *)x, incx, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zdscal_strided_batched(rocblas_handle handle, rocblas_int n, const double *alpha, rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count) {
    return tachy_zdscal_strided_batched(handle, n, alpha, (tachy_double_complex *)x, incx, stride_x, batch_count);
}
#define rocblas_sswap tachy_sswap
#define rocblas_sswap_batched tachy_sswap_batched
#define rocblas_sswap_strided_batched tachy_sswap_strided_batched
#define rocblas_dswap tachy_dswap
#define rocblas_dswap_batched tachy_dswap_batched
#define rocblas_dswap_strided_batched tachy_dswap_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cswap(rocblas_handle handle, rocblas_int n, rocblas_float_complex *x, rocblas_int incx, rocblas_float_complex *y, rocblas_int incy) {
    return tachy_cswap(handle, n, (tachy_float_complex *)x, incx, (tachy_float_complex *)y, incy);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cswap_batched(rocblas_handle handle, rocblas_int n, rocblas_float_complex *const *x, rocblas_int incx, rocblas_float_complex *const *y, rocblas_int incy, rocblas_int batch_count) {
    return tachy_cswap_batched(handle, n, (tachy_float_complex *const *)x, incx, (tachy_float_complex *const *)y, incy, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cswap_strided_batched(rocblas_handle handle, rocblas_int n, rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_float_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count) {
    return tachy_cswap_strided_batched(handle, n, (tachy_float_complex *)x, incx, stride_x, (tachy_float_complex *)y, incy, stride_y, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zswap(rocblas_handle handle, rocblas_int n, rocblas_double_complex *x, rocblas_int incx, rocblas_double_complex *y, rocblas_int incy) {
    return tachy_zswap(handle, n, (tachy_double_complex *)x, incx, (tachy_double_complex *)y, incy);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zswap_batched(rocblas_handle handle, rocblas_int n, rocblas_double_complex *const *x, rocblas_int incx, rocblas_double_complex *const *y, rocblas_int incy, rocblas_int batch_count) {
    return tachy_zswap_batched(handle, n, (tachy_double_complex *const *)x, incx, (tachy_double_complex *const *)y, incy, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zswap_strided_batched(rocblas_handle handle, rocblas_int n, rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_double_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count) {
    return tachy_zswap_strided_batched(handle, n, (tachy_double_complex *)x, incx, stride_x, (tachy_double_complex *)y, incy, stride_y, batch_count);
}
#define rocblas_srot tachy_srot
#define rocblas_srot_batched tachy_srot_batched
#define rocblas_srot_strided_batched tachy_srot_strided_batched
#define rocblas_drot tachy_drot
#define rocblas_drot_batched tachy_drot_batched
#define rocblas_drot_strided_batched tachy_drot_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_crot(rocblas_handle handle, rocblas_int n, rocblas_float_complex *x, rocblas_int incx, rocblas_float_complex *y, rocblas_int incy, const float *c, const rocblas_float_complex *s) {
    return tachy_crot(handle, n, (tachy_float_complex *)x, incx, (tachy_float_complex *)y, incy, c, (const tachy_float_complex *)s);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_crot_batched(rocblas_handle handle, rocblas_int n, rocblas_float_complex *const *x, rocblas_int incx, rocblas_float_complex *const *y, rocblas_int incy, const float *c, const rocblas_float_complex *s, rocblas_int batch_count) {
    return tachy_crot_batched(handle, n, (tachy_float_complex *const *)x, incx, (tachy_float_complex *const *)y, incy, c, (const tachy_float_complex *)s, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_crot_strided_batched(rocblas_handle handle, rocblas_int n, rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_float_complex *y, rocblas_int incy, rocblas_stride stride_y, const float *c, const rocblas_float_complex *s, rocblas_int batch_count) {
    return tachy_crot_strided_batched(handle, n, (tachy_float_complex *)x, incx, stride_x, (tachy_float_complex *)y, incy, stride_y, c, (const tachy_float_complex *)s, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zrot(rocblas_handle handle, rocblas_int n, rocblas_double_complex *x, rocblas_int incx, rocblas_double_complex *y, rocblas_int incy, const double *c, const rocblas_double_complex *s) {
    return tachy_zrot(handle, n, (tachy_double_complex *)x, incx, (tachy_double_complex *)y, incy, c, (const tachy_double_complex *)s);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zrot_batched(rocblas_handle handle, rocblas_int n, rocblas_double_complex *const *x, rocblas_int incx, rocblas_double_complex *const *y, rocblas_int incy, const double *c, const rocblas_double_complex *s, rocblas_int batch_count) {
    return tachy_zrot_batched(handle, n, (tachy_double_complex *const *)x, incx, (tachy_double_complex *const *)y, incy, c, (const tachy_double_complex *)s, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zrot_strided_batched(rocblas_handle handle, rocblas_int n, rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_double_complex *y, rocblas_int incy, rocblas_stride stride_y, const double *c, const rocblas_double_complex *s, rocblas_int batch_count) {
    return tachy_zrot_strided_batched(handle, n, (tachy_double_complex *)x, incx, stride_x, (tachy_double_complex *)y, incy, stride_y, c, (const tachy_double_complex *)s, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csrot(rocblas_handle handle, rocblas_int n, rocblas_float_complex *x, rocblas_int incx, rocblas_float_complex *y, rocblas_int incy, const float *c, const float *s) {
    return tachy_csrot(handle, n, (tachy_float_complex *)x, incx, (tachy_float_complex *)y, incy, c, s);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csrot_batched(rocblas_handle handle, rocblas_int n, rocblas_float_complex *const *x, rocblas_int incx, rocblas_float_complex *const *y, rocblas_int incy, const float *c, const float *s, rocblas_int batch_count) {
    return tachy_csrot_batched(handle, n, (tachy_float_complex *const *)x, incx, (tachy_float_complex *const *)y, incy, c, s, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csrot_strided_batched(rocblas_handle handle, rocblas_int n, rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_float_complex *y, rocblas_int incy, rocblas_stride stride_y, const float *c, const float *s, rocblas_int batch_count) {
    return tachy_csrot_strided_batched(handle, n, (tachy_float_complex *)x, incx, stride_x, (tachy_float_complex *)y, incy, stride_y, c, s, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zdrot(rocblas_handle handle, rocblas_int n, rocblas_double_complex *x, rocblas_int incx, rocblas_double_complex *y, rocblas_int incy, const double *c, const double *s) {
    return tachy_zdrot(handle, n, (tachy_double_complex *)x, incx, (tachy_double_complex *)y, incy, c, s);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zdrot_batched(rocblas_handle handle, rocblas_int n, rocblas_double_complex *const *x, rocblas_int incx, rocblas_double_complex *const *y, rocblas_int incy, const double *c, const double *s, rocblas_int batch_count) {
    return tachy_zdrot_batched(handle, n, (tachy_double_complex *const *)x, incx, (tachy_double_complex *const *)y, incy, c, s, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zdrot_strided_batched(rocblas_handle handle, rocblas_int n, rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_double_complex *y, rocblas_int incy, rocblas_stride stride_y, const double *c, const double *s, rocblas_int batch_count) {
    return tachy_zdrot_strided_batched(handle, n, (tachy_double_complex *)x, incx, stride_x, (tachy_double_complex *)y, incy, stride_y, c, s, batch_count);
}
#define rocblas_srotg tachy_srotg
#define rocblas_srotg_batched tachy_srotg_batched
#define rocblas_srotg_strided_batched tachy_srotg_strided_batched
#define rocblas_drotg tachy_drotg
#define rocblas_drotg_batched tachy_drotg_batched
#define rocblas_drotg_strided_batched tachy_drotg_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_crotg(rocblas_handle handle, rocblas_float_complex *a, rocblas_float_complex *b, float *c, rocblas_float_complex *s) {
    return tachy_crotg(handle, (tachy_float_complex *)a, (tachy_float_complex *)b, c, (tachy_float_complex *)s);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_crotg_batched(rocblas_handle handle, rocblas_float_complex *const *a, rocblas_float_complex *const *b, float *const *c, rocblas_float_complex *const *s, rocblas_int batch_count) {
    return tachy_crotg_batched(handle, (tachy_float_complex *const *)a, (tachy_float_complex *const *)b, c, (tachy_float_complex *const *)s, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_crotg_strided_batched(rocblas_handle handle, rocblas_float_complex *a, rocblas_stride stride_a, rocblas_float_complex *b, rocblas_stride stride_b, float *c, rocblas_stride stride_c, rocblas_float_complex *s, rocblas_stride stride_s, rocblas_int batch_count) {
    return tachy_crotg_strided_batched(handle, (tachy_float_complex *)a, stride_a, (tachy_float_complex *)b, stride_b, c, stride_c, (tachy_float_complex *)s, stride_s, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zrotg(rocblas_handle handle, rocblas_double_complex *a, rocblas_double_complex *b, double *c, rocblas_double_complex *s) {
    return tachy_zrotg(handle, (tachy_double_complex *)a, (tachy_double_complex *)b, c, (tachy_double_complex *)s);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zrotg_batched(rocblas_handle handle, rocblas_double_complex *const *a, rocblas_double_complex *const *b, double *const *c, rocblas_double_complex *const *s, rocblas_int batch_count) {
    return tachy_zrotg_batched(handle, (tachy_double_complex *const *)a, (tachy_double_complex *const *)b, c, (tachy_double_complex *const *)s, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zrotg_strided_batched(rocblas_handle handle, rocblas_double_complex *a, rocblas_stride stride_a, rocblas_double_complex *b, rocblas_stride stride_b, double *c, rocblas_stride stride_c, rocblas_double_complex *s, rocblas_stride stride_s, rocblas_int batch_count) {
    return tachy_zrotg_strided_batched(handle, (tachy_double_complex *)a, stride_a, (tachy_double_complex *)b, stride_b, c, stride_c, (tachy_double_complex *)s, stride_s, batch_count);
}
#define rocblas_srotm tachy_srotm
#define rocblas_srotm_batched tachy_srotm_batched
#define rocblas_srotm_strided_batched tachy_srotm_strided_batched
#define rocblas_drotm tachy_drotm
#define rocblas_drotm_batched tachy_drotm_batched
#define rocblas_drotm_strided_batched tachy_drotm_strided_batched
#define rocblas_srotmg tachy_srotmg
#define rocblas_srotmg_batched tachy_srotmg_batched
#define rocblas_srotmg_strided_batched tachy_srotmg_strided_batched
#define rocblas_drotmg tachy_drotmg
#define rocblas_drotmg_batched tachy_drotmg_batched
#define rocblas_drotmg_strided_batched tachy_drotmg_strided_batched
#define rocblas_sgemv tachy_sgemv
#define rocblas_sgemv_batched tachy_sgemv_batched
#define rocblas_sgemv_strided_batched tachy_sgemv_strided_batched
#define rocblas_dgemv tachy_dgemv
#define rocblas_dgemv_batched tachy_dgemv_batched
#define rocblas_dgemv_strided_batched tachy_dgemv_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgemv(rocblas_handle handle, rocblas_operation transA, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, const rocblas_float_complex *x, rocblas_int incx, const rocblas_float_complex *beta, rocblas_float_complex *y, rocblas_int incy) {
    return tachy_cgemv(handle, transA, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, (const tachy_float_complex *)x, incx, (const tachy_float_complex *)beta, (tachy_float_complex *)y, incy);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgemv_batched(rocblas_handle handle, rocblas_operation transA, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *const *A, rocblas_int lda, const rocblas_float_complex *const *x, rocblas_int incx, const rocblas_float_complex *beta, rocblas_float_complex *const *y, rocblas_int incy, rocblas_int batch_count) {
    return tachy_cgemv_batched(handle, transA, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)A, lda, (const tachy_float_complex *const *)x, incx, (const tachy_float_complex *)beta, (tachy_float_complex *const *)y, incy, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgemv_strided_batched(rocblas_handle handle, rocblas_operation transA, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_float_complex *beta, rocblas_float_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count) {
    return tachy_cgemv_strided_batched(handle, transA, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, stride_a, (const tachy_float_complex *)x, incx, stride_x, (const tachy_float_complex *)beta, (tachy_float_complex *)y, incy, stride_y, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgemv(rocblas_handle handle, rocblas_operation transA, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, const rocblas_double_complex *x, rocblas_int incx, const rocblas_double_complex *beta, rocblas_double_complex *y, rocblas_int incy) {
    return tachy_zgemv(handle, transA, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, (const tachy_double_complex *)x, incx, (const tachy_double_complex *)beta, (tachy_double_complex *)y, incy);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgemv_batched(rocblas_handle handle, rocblas_operation transA, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *const *A, rocblas_int lda, const rocblas_double_complex *const *x, rocblas_int incx, const rocblas_double_complex *beta, rocblas_double_complex *const *y, rocblas_int incy, rocblas_int batch_count) {
    return tachy_zgemv_batched(handle, transA, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)A, lda, (const tachy_double_complex *const *)x, incx, (const tachy_double_complex *)beta, (tachy_double_complex *const *)y, incy, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgemv_strided_batched(rocblas_handle handle, rocblas_operation transA, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_double_complex *beta, rocblas_double_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count) {
    return tachy_zgemv_strided_batched(handle, transA, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, stride_a, (const tachy_double_complex *)x, incx, stride_x, (const tachy_double_complex *)beta, (tachy_double_complex *)y, incy, stride_y, batch_count);
}
#define rocblas_sger tachy_sger
#define rocblas_sger_batched tachy_sger_batched
#define rocblas_sger_strided_batched tachy_sger_strided_batched
#define rocblas_dger tachy_dger
#define rocblas_dger_batched tachy_dger_batched
#define rocblas_dger_strided_batched tachy_dger_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgeru(rocblas_handle handle, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *x, rocblas_int incx, const rocblas_float_complex *y, rocblas_int incy, rocblas_float_complex *A, rocblas_int lda) {
    return tachy_cgeru(handle, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)x, incx, (const tachy_float_complex *)y, incy, (tachy_float_complex *)A, lda);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgeru_batched(rocblas_handle handle, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *const *x, rocblas_int incx, const rocblas_float_complex *const *y, rocblas_int incy, rocblas_float_complex *const *A, rocblas_int lda, rocblas_int batch_count) {
    return tachy_cgeru_batched(handle, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)x, incx, (const tachy_float_complex *const *)y, incy, (tachy_float_complex *const *)A, lda, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgeru_strided_batched(rocblas_handle handle, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_float_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_int batch_count) {
    return tachy_cgeru_strided_batched(handle, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)x, incx, stride_x, (const tachy_float_complex *)y, incy, stride_y, (tachy_float_complex *)A, lda, stride_a, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgeru(rocblas_handle handle, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *x, rocblas_int incx, const rocblas_double_complex *y, rocblas_int incy, rocblas_double_complex *A, rocblas_int lda) {
    return tachy_zgeru(handle, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)x, incx, (const tachy_double_complex *)y, incy, (tachy_double_complex *)A, lda);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgeru_batched(rocblas_handle handle, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *const *x, rocblas_int incx, const rocblas_double_complex *const *y, rocblas_int incy, rocblas_double_complex *const *A, rocblas_int lda, rocblas_int batch_count) {
    return tachy_zgeru_batched(handle, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)x, incx, (const tachy_double_complex *const *)y, incy, (tachy_double_complex *const *)A, lda, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgeru_strided_batched(rocblas_handle handle, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_double_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_int batch_count) {
    return tachy_zgeru_strided_batched(handle, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)x, incx, stride_x, (const tachy_double_complex *)y, incy, stride_y, (tachy_double_complex *)A, lda, stride_a, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgerc(rocblas_handle handle, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *x, rocblas_int incx, const rocblas_float_complex *y, rocblas_int incy, rocblas_float_complex *A, rocblas_int lda) {
    return tachy_cgerc(handle, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)x, incx, (const tachy_float_complex *)y, incy, (tachy_float_complex *)A, lda);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgerc_batched(rocblas_handle handle, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *const *x, rocblas_int incx, const rocblas_float_complex *const *y, rocblas_int incy, rocblas_float_complex *const *A, rocblas_int lda, rocblas_int batch_count) {
    return tachy_cgerc_batched(handle, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)x, incx, (const tachy_float_complex *const *)y, incy, (tachy_float_complex *const *)A, lda, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgerc_strided_batched(rocblas_handle handle, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_float_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_int batch_count) {
    return tachy_cgerc_strided_batched(handle, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)x, incx, stride_x, (const tachy_float_complex *)y, incy, stride_y, (tachy_float_complex *)A, lda, stride_a, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgerc(rocblas_handle handle, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *x, rocblas_int incx, const rocblas_double_complex *y, rocblas_int incy, rocblas_double_complex *A, rocblas_int lda) {
    return tachy_zgerc(handle, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)x, incx, (const tachy_double_complex *)y, incy, (tachy_double_complex *)A, lda);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgerc_batched(rocblas_handle handle, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *const *x, rocblas_int incx, const rocblas_double_complex *const *y, rocblas_int incy, rocblas_double_complex *const *A, rocblas_int lda, rocblas_int batch_count) {
    return tachy_zgerc_batched(handle, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)x, incx, (const tachy_double_complex *const *)y, incy, (tachy_double_complex *const *)A, lda, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgerc_strided_batched(rocblas_handle handle, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_double_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_int batch_count) {
    return tachy_zgerc_strided_batched(handle, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)x, incx, stride_x, (const tachy_double_complex *)y, incy, stride_y, (tachy_double_complex *)A, lda, stride_a, batch_count);
}
#define rocblas_sgemm tachy_sgemm
#define rocblas_sgemm_batched tachy_sgemm_batched
#define rocblas_sgemm_strided_batched tachy_sgemm_strided_batched
#define rocblas_dgemm tachy_dgemm
#define rocblas_dgemm_batched tachy_dgemm_batched
#define rocblas_dgemm_strided_batched tachy_dgemm_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgemm(rocblas_handle handle, rocblas_operation transA, rocblas_operation transB, rocblas_int m, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, const rocblas_float_complex *B, rocblas_int ldb, const rocblas_float_complex *beta, rocblas_float_complex *C, rocblas_int ldc) {
    return tachy_cgemm(handle, transA, transB, m, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, (const tachy_float_complex *)B, ldb, (const tachy_float_complex *)beta, (tachy_float_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgemm_batched(rocblas_handle handle, rocblas_operation transA, rocblas_operation transB, rocblas_int m, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *const *A, rocblas_int lda, const rocblas_float_complex *const *B, rocblas_int ldb, const rocblas_float_complex *beta, rocblas_float_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_cgemm_batched(handle, transA, transB, m, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)A, lda, (const tachy_float_complex *const *)B, ldb, (const tachy_float_complex *)beta, (tachy_float_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgemm_strided_batched(rocblas_handle handle, rocblas_operation transA, rocblas_operation transB, rocblas_int m, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_float_complex *B, rocblas_int ldb, rocblas_stride stride_b, const rocblas_float_complex *beta, rocblas_float_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_cgemm_strided_batched(handle, transA, transB, m, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, stride_a, (const tachy_float_complex *)B, ldb, stride_b, (const tachy_float_complex *)beta, (tachy_float_complex *)C, ldc, stride_c, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgemm(rocblas_handle handle, rocblas_operation transA, rocblas_operation transB, rocblas_int m, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, const rocblas_double_complex *B, rocblas_int ldb, const rocblas_double_complex *beta, rocblas_double_complex *C, rocblas_int ldc) {
    return tachy_zgemm(handle, transA, transB, m, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, (const tachy_double_complex *)B, ldb, (const tachy_double_complex *)beta, (tachy_double_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgemm_batched(rocblas_handle handle, rocblas_operation transA, rocblas_operation transB, rocblas_int m, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *const *A, rocblas_int lda, const rocblas_double_complex *const *B, rocblas_int ldb, const rocblas_double_complex *beta, rocblas_double_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_zgemm_batched(handle, transA, transB, m, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)A, lda, (const tachy_double_complex *const *)B, ldb, (const tachy_double_complex *)beta, (tachy_double_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgemm_strided_batched(rocblas_handle handle, rocblas_operation transA, rocblas_operation transB, rocblas_int m, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_double_complex *B, rocblas_int ldb, rocblas_stride stride_b, const rocblas_double_complex *beta, rocblas_double_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_zgemm_strided_batched(handle, transA, transB, m, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, stride_a, (const tachy_double_complex *)B, ldb, stride_b, (const tachy_double_complex *)beta, (tachy_double_complex *)C, ldc, stride_c, batch_count);
}
#define rocblas_hgemm tachy_hgemm
#define rocblas_hgemm_batched tachy_hgemm_batched
#define rocblas_hgemm_strided_batched tachy_hgemm_strided_batched
#define rocblas_sgeam tachy_sgeam
#define rocblas_sgeam_batched tachy_sgeam_batched
#define rocblas_sgeam_strided_batched tachy_sgeam_strided_batched
#define rocblas_dgeam tachy_dgeam
#define rocblas_dgeam_batched tachy_dgeam_batched
#define rocblas_dgeam_strided_batched tachy_dgeam_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgeam(rocblas_handle handle, rocblas_operation transA, rocblas_operation transB, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, const rocblas_float_complex *beta, const rocblas_float_complex *B, rocblas_int ldb, rocblas_float_complex *C, rocblas_int ldc) {
    return tachy_cgeam(handle, transA, transB, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, (const tachy_float_complex *)beta, (const tachy_float_complex *)B, ldb, (tachy_float_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgeam_batched(rocblas_handle handle, rocblas_operation transA, rocblas_operation transB, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *const *A, rocblas_int lda, const rocblas_float_complex *beta, const rocblas_float_complex *const *B, rocblas_int ldb, rocblas_float_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_cgeam_batched(handle, transA, transB, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)A, lda, (const tachy_float_complex *)beta, (const tachy_float_complex *const *)B, ldb, (tachy_float_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgeam_strided_batched(rocblas_handle handle, rocblas_operation transA, rocblas_operation transB, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_float_complex *beta, const rocblas_float_complex *B, rocblas_int ldb, rocblas_stride stride_b, rocblas_float_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_cgeam_strided_batched(handle, transA, transB, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, stride_a, (const tachy_float_complex *)beta, (const tachy_float_complex *)B, ldb, stride_b, (tachy_float_complex *)C, ldc, stride_c, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgeam(rocblas_handle handle, rocblas_operation transA, rocblas_operation transB, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, const rocblas_double_complex *beta, const rocblas_double_complex *B, rocblas_int ldb, rocblas_double_complex *C, rocblas_int ldc) {
    return tachy_zgeam(handle, transA, transB, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, (const tachy_double_complex *)beta, (const tachy_double_complex *)B, ldb, (tachy_double_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgeam_batched(rocblas_handle handle, rocblas_operation transA, rocblas_operation transB, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *const *A, rocblas_int lda, const rocblas_double_complex *beta, const rocblas_double_complex *const *B, rocblas_int ldb, rocblas_double_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_zgeam_batched(handle, transA, transB, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)A, lda, (const tachy_double_complex *)beta, (const tachy_double_complex *const *)B, ldb, (tachy_double_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgeam_strided_batched(rocblas_handle handle, rocblas_operation transA, rocblas_operation transB, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_double_complex *beta, const rocblas_double_complex *B, rocblas_int ldb, rocblas_stride stride_b, rocblas_double_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_zgeam_strided_batched(handle, transA, transB, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, stride_a, (const tachy_double_complex *)beta, (const tachy_double_complex *)B, ldb, stride_b, (tachy_double_complex *)C, ldc, stride_c, batch_count);
}
#define rocblas_gemm_ex tachy_gemm_ex
#define rocblas_gemm_batched_ex tachy_gemm_batched_ex
#define rocblas_gemm_strided_batched_ex tachy_gemm_strided_batched_ex
#define rocblas_dot_ex tachy_dot_ex
#define rocblas_dot_batched_ex tachy_dot_batched_ex
#define rocblas_dot_strided_batched_ex tachy_dot_strided_batched_ex
#define rocblas_dotc_ex tachy_dotc_ex
#define rocblas_dotc_batched_ex tachy_dotc_batched_ex
#define rocblas_dotc_strided_batched_ex tachy_dotc_strided_batched_ex
#define rocblas_nrm2_ex tachy_nrm2_ex
#define rocblas_nrm2_batched_ex tachy_nrm2_batched_ex
#define rocblas_nrm2_strided_batched_ex tachy_nrm2_strided_batched_ex
#define rocblas_axpy_ex tachy_axpy_ex
#define rocblas_axpy_batched_ex tachy_axpy_batched_ex
#define rocblas_axpy_strided_batched_ex tachy_axpy_strided_batched_ex
#define rocblas_scal_ex tachy_scal_ex
#define rocblas_scal_batched_ex tachy_scal_batched_ex
#define rocblas_scal_strided_batched_ex tachy_scal_strided_batched_ex
#define rocblas_sgbmv tachy_sgbmv
#define rocblas_sgbmv_batched tachy_sgbmv_batched
#define rocblas_sgbmv_strided_batched tachy_sgbmv_strided_batched
#define rocblas_dgbmv tachy_dgbmv
#define rocblas_dgbmv_batched tachy_dgbmv_batched
#define rocblas_dgbmv_strided_batched tachy_dgbmv_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgbmv(rocblas_handle handle, rocblas_operation transA, rocblas_int m, rocblas_int n, rocblas_int kl, rocblas_int ku, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, const rocblas_float_complex *x, rocblas_int incx, const rocblas_float_complex *beta, rocblas_float_complex *y, rocblas_int incy) {
    return tachy_cgbmv(handle, transA, m, n, kl, ku, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, (const tachy_float_complex *)x, incx, (const tachy_float_complex *)beta, (tachy_float_complex *)y, incy);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgbmv_batched(rocblas_handle handle, rocblas_operation transA, rocblas_int m, rocblas_int n, rocblas_int kl, rocblas_int ku, const rocblas_float_complex *alpha, const rocblas_float_complex *const *A, rocblas_int lda, const rocblas_float_complex *const *x, rocblas_int incx, const rocblas_float_complex *beta, rocblas_float_complex *const *y, rocblas_int incy, rocblas_int batch_count) {
    return tachy_cgbmv_batched(handle, transA, m, n, kl, ku, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)A, lda, (const tachy_float_complex *const *)x, incx, (const tachy_float_complex *)beta, (tachy_float_complex *const *)y, incy, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgbmv_strided_batched(rocblas_handle handle, rocblas_operation transA, rocblas_int m, rocblas_int n, rocblas_int kl, rocblas_int ku, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_float_complex *beta, rocblas_float_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count) {
    return tachy_cgbmv_strided_batched(handle, transA, m, n, kl, ku, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, stride_a, (const tachy_float_complex *)x, incx, stride_x, (const tachy_float_complex *)beta, (tachy_float_complex *)y, incy, stride_y, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgbmv(rocblas_handle handle, rocblas_operation transA, rocblas_int m, rocblas_int n, rocblas_int kl, rocblas_int ku, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, const rocblas_double_complex *x, rocblas_int incx, const rocblas_double_complex *beta, rocblas_double_complex *y, rocblas_int incy) {
    return tachy_zgbmv(handle, transA, m, n, kl, ku, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, (const tachy_double_complex *)x, incx, (const tachy_double_complex *)beta, (tachy_double_complex *)y, incy);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgbmv_batched(rocblas_handle handle, rocblas_operation transA, rocblas_int m, rocblas_int n, rocblas_int kl, rocblas_int ku, const rocblas_double_complex *alpha, const rocblas_double_complex *const *A, rocblas_int lda, const rocblas_double_complex *const *x, rocblas_int incx, const rocblas_double_complex *beta, rocblas_double_complex *const *y, rocblas_int incy, rocblas_int batch_count) {
    return tachy_zgbmv_batched(handle, transA, m, n, kl, ku, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)A, lda, (const tachy_double_complex *const *)x, incx, (const tachy_double_complex *)beta, (tachy_double_complex *const *)y, incy, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgbmv_strided_batched(rocblas_handle handle, rocblas_operation transA, rocblas_int m, rocblas_int n, rocblas_int kl, rocblas_int ku, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_double_complex *beta, rocblas_double_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count) {
    return tachy_zgbmv_strided_batched(handle, transA, m, n, kl, ku, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, stride_a, (const tachy_double_complex *)x, incx, stride_x, (const tachy_double_complex *)beta, (tachy_double_complex *)y, incy, stride_y, batch_count);
}
#define rocblas_ssymv tachy_ssymv
#define rocblas_ssymv_batched tachy_ssymv_batched
#define rocblas_ssymv_strided_batched tachy_ssymv_strided_batched
#define rocblas_dsymv tachy_dsymv
#define rocblas_dsymv_batched tachy_dsymv_batched
#define rocblas_dsymv_strided_batched tachy_dsymv_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csymv(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, const rocblas_float_complex *x, rocblas_int incx, const rocblas_float_complex *beta, rocblas_float_complex *y, rocblas_int incy) {
    return tachy_csymv(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, (const tachy_float_complex *)x, incx, (const tachy_float_complex *)beta, (tachy_float_complex *)y, incy);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csymv_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *const *A, rocblas_int lda, const rocblas_float_complex *const *x, rocblas_int incx, const rocblas_float_complex *beta, rocblas_float_complex *const *y, rocblas_int incy, rocblas_int batch_count) {
    return tachy_csymv_batched(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)A, lda, (const tachy_float_complex *const *)x, incx, (const tachy_float_complex *)beta, (tachy_float_complex *const *)y, incy, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csymv_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_float_complex *beta, rocblas_float_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count) {
    return tachy_csymv_strided_batched(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, stride_a, (const tachy_float_complex *)x, incx, stride_x, (const tachy_float_complex *)beta, (tachy_float_complex *)y, incy, stride_y, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsymv(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, const rocblas_double_complex *x, rocblas_int incx, const rocblas_double_complex *beta, rocblas_double_complex *y, rocblas_int incy) {
    return tachy_zsymv(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, (const tachy_double_complex *)x, incx, (const tachy_double_complex *)beta, (tachy_double_complex *)y, incy);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsymv_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *const *A, rocblas_int lda, const rocblas_double_complex *const *x, rocblas_int incx, const rocblas_double_complex *beta, rocblas_double_complex *const *y, rocblas_int incy, rocblas_int batch_count) {
    return tachy_zsymv_batched(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)A, lda, (const tachy_double_complex *const *)x, incx, (const tachy_double_complex *)beta, (tachy_double_complex *const *)y, incy, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsymv_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_double_complex *beta, rocblas_double_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count) {
    return tachy_zsymv_strided_batched(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, stride_a, (const tachy_double_complex *)x, incx, stride_x, (const tachy_double_complex *)beta, (tachy_double_complex *)y, incy, stride_y, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_chemv(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, const rocblas_float_complex *x, rocblas_int incx, const rocblas_float_complex *beta, rocblas_float_complex *y, rocblas_int incy) {
    return tachy_chemv(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, (const tachy_float_complex *)x, incx, (const tachy_float_complex *)beta, (tachy_float_complex *)y, incy);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_chemv_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *const *A, rocblas_int lda, const rocblas_float_complex *const *x, rocblas_int incx, const rocblas_float_complex *beta, rocblas_float_complex *const *y, rocblas_int incy, rocblas_int batch_count) {
    return tachy_chemv_batched(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)A, lda, (const tachy_float_complex *const *)x, incx, (const tachy_float_complex *)beta, (tachy_float_complex *const *)y, incy, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_chemv_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_float_complex *beta, rocblas_float_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count) {
    return tachy_chemv_strided_batched(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, stride_a, (const tachy_float_complex *)x, incx, stride_x, (const tachy_float_complex *)beta, (tachy_float_complex *)y, incy, stride_y, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zhemv(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, const rocblas_double_complex *x, rocblas_int incx, const rocblas_double_complex *beta, rocblas_double_complex *y, rocblas_int incy) {
    return tachy_zhemv(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, (const tachy_double_complex *)x, incx, (const tachy_double_complex *)beta, (tachy_double_complex *)y, incy);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zhemv_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *const *A, rocblas_int lda, const rocblas_double_complex *const *x, rocblas_int incx, const rocblas_double_complex *beta, rocblas_double_complex *const *y, rocblas_int incy, rocblas_int batch_count) {
    return tachy_zhemv_batched(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)A, lda, (const tachy_double_complex *const *)x, incx, (const tachy_double_complex *)beta, (tachy_double_complex *const *)y, incy, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zhemv_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_double_complex *beta, rocblas_double_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count) {
    return tachy_zhemv_strided_batched(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, stride_a, (const tachy_double_complex *)x, incx, stride_x, (const tachy_double_complex *)beta, (tachy_double_complex *)y, incy, stride_y, batch_count);
}
#define rocblas_ssbmv tachy_ssbmv
#define rocblas_ssbmv_batched tachy_ssbmv_batched
#define rocblas_ssbmv_strided_batched tachy_ssbmv_strided_batched
#define rocblas_dsbmv tachy_dsbmv
#define rocblas_dsbmv_batched tachy_dsbmv_batched
#define rocblas_dsbmv_strided_batched tachy_dsbmv_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_chbmv(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, const rocblas_float_complex *x, rocblas_int incx, const rocblas_float_complex *beta, rocblas_float_complex *y, rocblas_int incy) {
    return tachy_chbmv(handle, uplo, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, (const tachy_float_complex *)x, incx, (const tachy_float_complex *)beta, (tachy_float_complex *)y, incy);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_chbmv_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *const *A, rocblas_int lda, const rocblas_float_complex *const *x, rocblas_int incx, const rocblas_float_complex *beta, rocblas_float_complex *const *y, rocblas_int incy, rocblas_int batch_count) {
    return tachy_chbmv_batched(handle, uplo, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)A, lda, (const tachy_float_complex *const *)x, incx, (const tachy_float_complex *)beta, (tachy_float_complex *const *)y, incy, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_chbmv_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_float_complex *beta, rocblas_float_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count) {
    return tachy_chbmv_strided_batched(handle, uplo, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, stride_a, (const tachy_float_complex *)x, incx, stride_x, (const tachy_float_complex *)beta, (tachy_float_complex *)y, incy, stride_y, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zhbmv(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, const rocblas_double_complex *x, rocblas_int incx, const rocblas_double_complex *beta, rocblas_double_complex *y, rocblas_int incy) {
    return tachy_zhbmv(handle, uplo, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, (const tachy_double_complex *)x, incx, (const tachy_double_complex *)beta, (tachy_double_complex *)y, incy);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zhbmv_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *const *A, rocblas_int lda, const rocblas_double_complex *const *x, rocblas_int incx, const rocblas_double_complex *beta, rocblas_double_complex *const *y, rocblas_int incy, rocblas_int batch_count) {
    return tachy_zhbmv_batched(handle, uplo, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)A, lda, (const tachy_double_complex *const *)x, incx, (const tachy_double_complex *)beta, (tachy_double_complex *const *)y, incy, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zhbmv_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_double_complex *beta, rocblas_double_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count) {
    return tachy_zhbmv_strided_batched(handle, uplo, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, stride_a, (const tachy_double_complex *)x, incx, stride_x, (const tachy_double_complex *)beta, (tachy_double_complex *)y, incy, stride_y, batch_count);
}
#define rocblas_sspmv tachy_sspmv
#define rocblas_sspmv_batched tachy_sspmv_batched
#define rocblas_sspmv_strided_batched tachy_sspmv_strided_batched
#define rocblas_dspmv tachy_dspmv
#define rocblas_dspmv_batched tachy_dspmv_batched
#define rocblas_dspmv_strided_batched tachy_dspmv_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_chpmv(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *A, const rocblas_float_complex *x, rocblas_int incx, const rocblas_float_complex *beta, rocblas_float_complex *y, rocblas_int incy) {
    return tachy_chpmv(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, (const tachy_float_complex *)x, incx, (const tachy_float_complex *)beta, (tachy_float_complex *)y, incy);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_chpmv_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *const *A, const rocblas_float_complex *const *x, rocblas_int incx, const rocblas_float_complex *beta, rocblas_float_complex *const *y, rocblas_int incy, rocblas_int batch_count) {
    return tachy_chpmv_batched(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)A, (const tachy_float_complex *const *)x, incx, (const tachy_float_complex *)beta, (tachy_float_complex *const *)y, incy, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_chpmv_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_stride stride_a, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_float_complex *beta, rocblas_float_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count) {
    return tachy_chpmv_strided_batched(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, stride_a, (const tachy_float_complex *)x, incx, stride_x, (const tachy_float_complex *)beta, (tachy_float_complex *)y, incy, stride_y, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zhpmv(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *A, const rocblas_double_complex *x, rocblas_int incx, const rocblas_double_complex *beta, rocblas_double_complex *y, rocblas_int incy) {
    return tachy_zhpmv(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, (const tachy_double_complex *)x, incx, (const tachy_double_complex *)beta, (tachy_double_complex *)y, incy);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zhpmv_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *const *A, const rocblas_double_complex *const *x, rocblas_int incx, const rocblas_double_complex *beta, rocblas_double_complex *const *y, rocblas_int incy, rocblas_int batch_count) {
    return tachy_zhpmv_batched(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)A, (const tachy_double_complex *const *)x, incx, (const tachy_double_complex *)beta, (tachy_double_complex *const *)y, incy, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zhpmv_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_stride stride_a, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_double_complex *beta, rocblas_double_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_int batch_count) {
    return tachy_zhpmv_strided_batched(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, stride_a, (const tachy_double_complex *)x, incx, stride_x, (const tachy_double_complex *)beta, (tachy_double_complex *)y, incy, stride_y, batch_count);
}
#define rocblas_strmv tachy_strmv
#define rocblas_strmv_batched tachy_strmv_batched
#define rocblas_strmv_strided_batched tachy_strmv_strided_batched
#define rocblas_dtrmv tachy_dtrmv
#define rocblas_dtrmv_batched tachy_dtrmv_batched
#define rocblas_dtrmv_strided_batched tachy_dtrmv_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctrmv(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_float_complex *A, rocblas_int lda, rocblas_float_complex *x, rocblas_int incx) {
    return tachy_ctrmv(handle, uplo, transA, diag, n, (const tachy_float_complex *)A, lda, (tachy_float_complex *)x, incx);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctrmv_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_float_complex *const *A, rocblas_int lda, rocblas_float_complex *const *x, rocblas_int incx, rocblas_int batch_count) {
    return tachy_ctrmv_batched(handle, uplo, transA, diag, n, (const tachy_float_complex *const *)A, lda, (tachy_float_complex *const *)x, incx, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctrmv_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count) {
    return tachy_ctrmv_strided_batched(handle, uplo, transA, diag, n, (const tachy_float_complex *)A, lda, stride_a, (tachy_float_complex *)x, incx, stride_x, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztrmv(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_double_complex *A, rocblas_int lda, rocblas_double_complex *x, rocblas_int incx) {
    return tachy_ztrmv(handle, uplo, transA, diag, n, (const tachy_double_complex *)A, lda, (tachy_double_complex *)x, incx);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztrmv_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_double_complex *const *A, rocblas_int lda, rocblas_double_complex *const *x, rocblas_int incx, rocblas_int batch_count) {
    return tachy_ztrmv_batched(handle, uplo, transA, diag, n, (const tachy_double_complex *const *)A, lda, (tachy_double_complex *const *)x, incx, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztrmv_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count) {
    return tachy_ztrmv_strided_batched(handle, uplo, transA, diag, n, (const tachy_double_complex *)A, lda, stride_a, (tachy_double_complex *)x, incx, stride_x, batch_count);
}
#define rocblas_stbmv tachy_stbmv
#define rocblas_stbmv_batched tachy_stbmv_batched
#define rocblas_stbmv_strided_batched tachy_stbmv_strided_batched
#define rocblas_dtbmv tachy_dtbmv
#define rocblas_dtbmv_batched tachy_dtbmv_batched
#define rocblas_dtbmv_strided_batched tachy_dtbmv_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctbmv(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, rocblas_int k, const rocblas_float_complex *A, rocblas_int lda, rocblas_float_complex *x, rocblas_int incx) {
    return tachy_ctbmv(handle, uplo, transA, diag, n, k, (const tachy_float_complex *)A, lda, (tachy_float_complex *)x, incx);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctbmv_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, rocblas_int k, const rocblas_float_complex *const *A, rocblas_int lda, rocblas_float_complex *const *x, rocblas_int incx, rocblas_int batch_count) {
    return tachy_ctbmv_batched(handle, uplo, transA, diag, n, k, (const tachy_float_complex *const *)A, lda, (tachy_float_complex *const *)x, incx, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctbmv_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, rocblas_int k, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count) {
    return tachy_ctbmv_strided_batched(handle, uplo, transA, diag, n, k, (const tachy_float_complex *)A, lda, stride_a, (tachy_float_complex *)x, incx, stride_x, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztbmv(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, rocblas_int k, const rocblas_double_complex *A, rocblas_int lda, rocblas_double_complex *x, rocblas_int incx) {
    return tachy_ztbmv(handle, uplo, transA, diag, n, k, (const tachy_double_complex *)A, lda, (tachy_double_complex *)x, incx);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztbmv_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, rocblas_int k, const rocblas_double_complex *const *A, rocblas_int lda, rocblas_double_complex *const *x, rocblas_int incx, rocblas_int batch_count) {
    return tachy_ztbmv_batched(handle, uplo, transA, diag, n, k, (const tachy_double_complex *const *)A, lda, (tachy_double_complex *const *)x, incx, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztbmv_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, rocblas_int k, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count) {
    return tachy_ztbmv_strided_batched(handle, uplo, transA, diag, n, k, (const tachy_double_complex *)A, lda, stride_a, (tachy_double_complex *)x, incx, stride_x, batch_count);
}
#define rocblas_stpmv tachy_stpmv
#define rocblas_stpmv_batched tachy_stpmv_batched
#define rocblas_stpmv_strided_batched tachy_stpmv_strided_batched
#define rocblas_dtpmv tachy_dtpmv
#define rocblas_dtpmv_batched tachy_dtpmv_batched
#define rocblas_dtpmv_strided_batched tachy_dtpmv_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctpmv(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_float_complex *A, rocblas_float_complex *x, rocblas_int incx) {
    return tachy_ctpmv(handle, uplo, transA, diag, n, (const tachy_float_complex *)A, (tachy_float_complex *)x, incx);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctpmv_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_float_complex *const *A, rocblas_float_complex *const *x, rocblas_int incx, rocblas_int batch_count) {
    return tachy_ctpmv_batched(handle, uplo, transA, diag, n, (const tachy_float_complex *const *)A, (tachy_float_complex *const *)x, incx, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctpmv_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_float_complex *A, rocblas_stride stride_a, rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count) {
    return tachy_ctpmv_strided_batched(handle, uplo, transA, diag, n, (const tachy_float_complex *)A, stride_a, (tachy_float_complex *)x, incx, stride_x, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztpmv(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_double_complex *A, rocblas_double_complex *x, rocblas_int incx) {
    return tachy_ztpmv(handle, uplo, transA, diag, n, (const tachy_double_complex *)A, (tachy_double_complex *)x, incx);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztpmv_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_double_complex *const *A, rocblas_double_complex *const *x, rocblas_int incx, rocblas_int batch_count) {
    return tachy_ztpmv_batched(handle, uplo, transA, diag, n, (const tachy_double_complex *const *)A, (tachy_double_complex *const *)x, incx, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztpmv_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_double_complex *A, rocblas_stride stride_a, rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count) {
    return tachy_ztpmv_strided_batched(handle, uplo, transA, diag, n, (const tachy_double_complex *)A, stride_a, (tachy_double_complex *)x, incx, stride_x, batch_count);
}
#define rocblas_strsv tachy_strsv
#define rocblas_strsv_batched tachy_strsv_batched
#define rocblas_strsv_strided_batched tachy_strsv_strided_batched
#define rocblas_dtrsv tachy_dtrsv
#define rocblas_dtrsv_batched tachy_dtrsv_batched
#define rocblas_dtrsv_strided_batched tachy_dtrsv_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctrsv(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_float_complex *A, rocblas_int lda, rocblas_float_complex *x, rocblas_int incx) {
    return tachy_ctrsv(handle, uplo, transA, diag, n, (const tachy_float_complex *)A, lda, (tachy_float_complex *)x, incx);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctrsv_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_float_complex *const *A, rocblas_int lda, rocblas_float_complex *const *x, rocblas_int incx, rocblas_int batch_count) {
    return tachy_ctrsv_batched(handle, uplo, transA, diag, n, (const tachy_float_complex *const *)A, lda, (tachy_float_complex *const *)x, incx, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctrsv_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count) {
    return tachy_ctrsv_strided_batched(handle, uplo, transA, diag, n, (const tachy_float_complex *)A, lda, stride_a, (tachy_float_complex *)x, incx, stride_x, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztrsv(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_double_complex *A, rocblas_int lda, rocblas_double_complex *x, rocblas_int incx) {
    return tachy_ztrsv(handle, uplo, transA, diag, n, (const tachy_double_complex *)A, lda, (tachy_double_complex *)x, incx);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztrsv_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_double_complex *const *A, rocblas_int lda, rocblas_double_complex *const *x, rocblas_int incx, rocblas_int batch_count) {
    return tachy_ztrsv_batched(handle, uplo, transA, diag, n, (const tachy_double_complex *const *)A, lda, (tachy_double_complex *const *)x, incx, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztrsv_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count) {
    return tachy_ztrsv_strided_batched(handle, uplo, transA, diag, n, (const tachy_double_complex *)A, lda, stride_a, (tachy_double_complex *)x, incx, stride_x, batch_count);
}
#define rocblas_stbsv tachy_stbsv
#define rocblas_stbsv_batched tachy_stbsv_batched
#define rocblas_stbsv_strided_batched tachy_stbsv_strided_batched
#define rocblas_dtbsv tachy_dtbsv
#define rocblas_dtbsv_batched tachy_dtbsv_batched
#define rocblas_dtbsv_strided_batched tachy_dtbsv_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctbsv(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, rocblas_int k, const rocblas_float_complex *A, rocblas_int lda, rocblas_float_complex *x, rocblas_int incx) {
    return tachy_ctbsv(handle, uplo, transA, diag, n, k, (const tachy_float_complex *)A, lda, (tachy_float_complex *)x, incx);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctbsv_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, rocblas_int k, const rocblas_float_complex *const *A, rocblas_int lda, rocblas_float_complex *const *x, rocblas_int incx, rocblas_int batch_count) {
    return tachy_ctbsv_batched(handle, uplo, transA, diag, n, k, (const tachy_float_complex *const *)A, lda, (tachy_float_complex *const *)x, incx, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctbsv_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, rocblas_int k, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count) {
    return tachy_ctbsv_strided_batched(handle, uplo, transA, diag, n, k, (const tachy_float_complex *)A, lda, stride_a, (tachy_float_complex *)x, incx, stride_x, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztbsv(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, rocblas_int k, const rocblas_double_complex *A, rocblas_int lda, rocblas_double_complex *x, rocblas_int incx) {
    return tachy_ztbsv(handle, uplo, transA, diag, n, k, (const tachy_double_complex *)A, lda, (tachy_double_complex *)x, incx);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztbsv_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, rocblas_int k, const rocblas_double_complex *const *A, rocblas_int lda, rocblas_double_complex *const *x, rocblas_int incx, rocblas_int batch_count) {
    return tachy_ztbsv_batched(handle, uplo, transA, diag, n, k, (const tachy_double_complex *const *)A, lda, (tachy_double_complex *const *)x, incx, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztbsv_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, rocblas_int k, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count) {
    return tachy_ztbsv_strided_batched(handle, uplo, transA, diag, n, k, (const tachy_double_complex *)A, lda, stride_a, (tachy_double_complex *)x, incx, stride_x, batch_count);
}
#define rocblas_stpsv tachy_stpsv
#define rocblas_stpsv_batched tachy_stpsv_batched
#define rocblas_stpsv_strided_batched tachy_stpsv_strided_batched
#define rocblas_dtpsv tachy_dtpsv
#define rocblas_dtpsv_batched tachy_dtpsv_batched
#define rocblas_dtpsv_strided_batched tachy_dtpsv_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctpsv(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_float_complex *A, rocblas_float_complex *x, rocblas_int incx) {
    return tachy_ctpsv(handle, uplo, transA, diag, n, (const tachy_float_complex *)A, (tachy_float_complex *)x, incx);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctpsv_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_float_complex *const *A, rocblas_float_complex *const *x, rocblas_int incx, rocblas_int batch_count) {
    return tachy_ctpsv_batched(handle, uplo, transA, diag, n, (const tachy_float_complex *const *)A, (tachy_float_complex *const *)x, incx, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctpsv_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_float_complex *A, rocblas_stride stride_a, rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count) {
    return tachy_ctpsv_strided_batched(handle, uplo, transA, diag, n, (const tachy_float_complex *)A, stride_a, (tachy_float_complex *)x, incx, stride_x, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztpsv(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_double_complex *A, rocblas_double_complex *x, rocblas_int incx) {
    return tachy_ztpsv(handle, uplo, transA, diag, n, (const tachy_double_complex *)A, (tachy_double_complex *)x, incx);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztpsv_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_double_complex *const *A, rocblas_double_complex *const *x, rocblas_int incx, rocblas_int batch_count) {
    return tachy_ztpsv_batched(handle, uplo, transA, diag, n, (const tachy_double_complex *const *)A, (tachy_double_complex *const *)x, incx, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztpsv_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int n, const rocblas_double_complex *A, rocblas_stride stride_a, rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_int batch_count) {
    return tachy_ztpsv_strided_batched(handle, uplo, transA, diag, n, (const tachy_double_complex *)A, stride_a, (tachy_double_complex *)x, incx, stride_x, batch_count);
}
#define rocblas_ssyr tachy_ssyr
#define rocblas_ssyr_batched tachy_ssyr_batched
#define rocblas_ssyr_strided_batched tachy_ssyr_strided_batched
#define rocblas_dsyr tachy_dsyr
#define rocblas_dsyr_batched tachy_dsyr_batched
#define rocblas_dsyr_strided_batched tachy_dsyr_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csyr(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *x, rocblas_int incx, rocblas_float_complex *A, rocblas_int lda) {
    return tachy_csyr(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)x, incx, (tachy_float_complex *)A, lda);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csyr_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *const *x, rocblas_int incx, rocblas_float_complex *const *A, rocblas_int lda, rocblas_int batch_count) {
    return tachy_csyr_batched(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)x, incx, (tachy_float_complex *const *)A, lda, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csyr_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_int batch_count) {
    return tachy_csyr_strided_batched(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)x, incx, stride_x, (tachy_float_complex *)A, lda, stride_a, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsyr(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *x, rocblas_int incx, rocblas_double_complex *A, rocblas_int lda) {
    return tachy_zsyr(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)x, incx, (tachy_double_complex *)A, lda);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsyr_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *const *x, rocblas_int incx, rocblas_double_complex *const *A, rocblas_int lda, rocblas_int batch_count) {
    return tachy_zsyr_batched(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)x, incx, (tachy_double_complex *const *)A, lda, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsyr_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_int batch_count) {
    return tachy_zsyr_strided_batched(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)x, incx, stride_x, (tachy_double_complex *)A, lda, stride_a, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cher(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const float *alpha, const rocblas_float_complex *x, rocblas_int incx, rocblas_float_complex *A, rocblas_int lda) {
    return tachy_cher(handle, uplo, n, alpha, (const tachy_float_complex *)x, incx, (tachy_float_complex *)A, lda);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cher_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const float *alpha, const rocblas_float_complex *const *x, rocblas_int incx, rocblas_float_complex *const *A, rocblas_int lda, rocblas_int batch_count) {
    return tachy_cher_batched(handle, uplo, n, alpha, (const tachy_float_complex *const *)x, incx, (tachy_float_complex *const *)A, lda, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cher_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const float *alpha, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_int batch_count) {
    return tachy_cher_strided_batched(handle, uplo, n, alpha, (const tachy_float_complex *)x, incx, stride_x, (tachy_float_complex *)A, lda, stride_a, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zher(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const double *alpha, const rocblas_double_complex *x, rocblas_int incx, rocblas_double_complex *A, rocblas_int lda) {
    return tachy_zher(handle, uplo, n, alpha, (const tachy_double_complex *)x, incx, (tachy_double_complex *)A, lda);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zher_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const double *alpha, const rocblas_double_complex *const *x, rocblas_int incx, rocblas_double_complex *const *A, rocblas_int lda, rocblas_int batch_count) {
    return tachy_zher_batched(handle, uplo, n, alpha, (const tachy_double_complex *const *)x, incx, (tachy_double_complex *const *)A, lda, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zher_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const double *alpha, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_int batch_count) {
    return tachy_zher_strided_batched(handle, uplo, n, alpha, (const tachy_double_complex *)x, incx, stride_x, (tachy_double_complex *)A, lda, stride_a, batch_count);
}
#define rocblas_sspr tachy_sspr
#define rocblas_sspr_batched tachy_sspr_batched
#define rocblas_sspr_strided_batched tachy_sspr_strided_batched
#define rocblas_dspr tachy_dspr
#define rocblas_dspr_batched tachy_dspr_batched
#define rocblas_dspr_strided_batched tachy_dspr_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cspr(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *x, rocblas_int incx, rocblas_float_complex *A) {
    return tachy_cspr(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)x, incx, (tachy_float_complex *)A);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cspr_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *const *x, rocblas_int incx, rocblas_float_complex *const *A, rocblas_int batch_count) {
    return tachy_cspr_batched(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)x, incx, (tachy_float_complex *const *)A, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cspr_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_float_complex *A, rocblas_stride stride_a, rocblas_int batch_count) {
    return tachy_cspr_strided_batched(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)x, incx, stride_x, (tachy_float_complex *)A, stride_a, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zspr(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *x, rocblas_int incx, rocblas_double_complex *A) {
    return tachy_zspr(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)x, incx, (tachy_double_complex *)A);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zspr_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *const *x, rocblas_int incx, rocblas_double_complex *const *A, rocblas_int batch_count) {
    return tachy_zspr_batched(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)x, incx, (tachy_double_complex *const *)A, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zspr_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_double_complex *A, rocblas_stride stride_a, rocblas_int batch_count) {
    return tachy_zspr_strided_batched(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)x, incx, stride_x, (tachy_double_complex *)A, stride_a, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_chpr(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const float *alpha, const rocblas_float_complex *x, rocblas_int incx, rocblas_float_complex *A) {
    return tachy_chpr(handle, uplo, n, alpha, (const tachy_float_complex *)x, incx, (tachy_float_complex *)A);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_chpr_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const float *alpha, const rocblas_float_complex *const *x, rocblas_int incx, rocblas_float_complex *const *A, rocblas_int batch_count) {
    return tachy_chpr_batched(handle, uplo, n, alpha, (const tachy_float_complex *const *)x, incx, (tachy_float_complex *const *)A, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_chpr_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const float *alpha, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_float_complex *A, rocblas_stride stride_a, rocblas_int batch_count) {
    return tachy_chpr_strided_batched(handle, uplo, n, alpha, (const tachy_float_complex *)x, incx, stride_x, (tachy_float_complex *)A, stride_a, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zhpr(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const double *alpha, const rocblas_double_complex *x, rocblas_int incx, rocblas_double_complex *A) {
    return tachy_zhpr(handle, uplo, n, alpha, (const tachy_double_complex *)x, incx, (tachy_double_complex *)A);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zhpr_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const double *alpha, const rocblas_double_complex *const *x, rocblas_int incx, rocblas_double_complex *const *A, rocblas_int batch_count) {
    return tachy_zhpr_batched(handle, uplo, n, alpha, (const tachy_double_complex *const *)x, incx, (tachy_double_complex *const *)A, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zhpr_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const double *alpha, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_double_complex *A, rocblas_stride stride_a, rocblas_int batch_count) {
    return tachy_zhpr_strided_batched(handle, uplo, n, alpha, (const tachy_double_complex *)x, incx, stride_x, (tachy_double_complex *)A, stride_a, batch_count);
}
#define rocblas_ssyr2 tachy_ssyr2
#define rocblas_ssyr2_batched tachy_ssyr2_batched
#define rocblas_ssyr2_strided_batched tachy_ssyr2_strided_batched
#define rocblas_dsyr2 tachy_dsyr2
#define rocblas_dsyr2_batched tachy_dsyr2_batched
#define rocblas_dsyr2_strided_batched tachy_dsyr2_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csyr2(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *x, rocblas_int incx, const rocblas_float_complex *y, rocblas_int incy, rocblas_float_complex *A, rocblas_int lda) {
    return tachy_csyr2(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)x, incx, (const tachy_float_complex *)y, incy, (tachy_float_complex *)A, lda);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csyr2_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *const *x, rocblas_int incx, const rocblas_float_complex *const *y, rocblas_int incy, rocblas_float_complex *const *A, rocblas_int lda, rocblas_int batch_count) {
    return tachy_csyr2_batched(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)x, incx, (const tachy_float_complex *const *)y, incy, (tachy_float_complex *const *)A, lda, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csyr2_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_float_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_int batch_count) {
    return tachy_csyr2_strided_batched(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)x, incx, stride_x, (const tachy_float_complex *)y, incy, stride_y, (tachy_float_complex *)A, lda, stride_a, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsyr2(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *x, rocblas_int incx, const rocblas_double_complex *y, rocblas_int incy, rocblas_double_complex *A, rocblas_int lda) {
    return tachy_zsyr2(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)x, incx, (const tachy_double_complex *)y, incy, (tachy_double_complex *)A, lda);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsyr2_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *const *x, rocblas_int incx, const rocblas_double_complex *const *y, rocblas_int incy, rocblas_double_complex *const *A, rocblas_int lda, rocblas_int batch_count) {
    return tachy_zsyr2_batched(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)x, incx, (const tachy_double_complex *const *)y, incy, (tachy_double_complex *const *)A, lda, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsyr2_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_double_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_int batch_count) {
    return tachy_zsyr2_strided_batched(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)x, incx, stride_x, (const tachy_double_complex *)y, incy, stride_y, (tachy_double_complex *)A, lda, stride_a, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cher2(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *x, rocblas_int incx, const rocblas_float_complex *y, rocblas_int incy, rocblas_float_complex *A, rocblas_int lda) {
    return tachy_cher2(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)x, incx, (const tachy_float_complex *)y, incy, (tachy_float_complex *)A, lda);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cher2_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *const *x, rocblas_int incx, const rocblas_float_complex *const *y, rocblas_int incy, rocblas_float_complex *const *A, rocblas_int lda, rocblas_int batch_count) {
    return tachy_cher2_batched(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)x, incx, (const tachy_float_complex *const *)y, incy, (tachy_float_complex *const *)A, lda, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cher2_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_float_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_int batch_count) {
    return tachy_cher2_strided_batched(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)x, incx, stride_x, (const tachy_float_complex *)y, incy, stride_y, (tachy_float_complex *)A, lda, stride_a, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zher2(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *x, rocblas_int incx, const rocblas_double_complex *y, rocblas_int incy, rocblas_double_complex *A, rocblas_int lda) {
    return tachy_zher2(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)x, incx, (const tachy_double_complex *)y, incy, (tachy_double_complex *)A, lda);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zher2_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *const *x, rocblas_int incx, const rocblas_double_complex *const *y, rocblas_int incy, rocblas_double_complex *const *A, rocblas_int lda, rocblas_int batch_count) {
    return tachy_zher2_batched(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)x, incx, (const tachy_double_complex *const *)y, incy, (tachy_double_complex *const *)A, lda, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zher2_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_double_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_int batch_count) {
    return tachy_zher2_strided_batched(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)x, incx, stride_x, (const tachy_double_complex *)y, incy, stride_y, (tachy_double_complex *)A, lda, stride_a, batch_count);
}
#define rocblas_sspr2 tachy_sspr2
#define rocblas_sspr2_batched tachy_sspr2_batched
#define rocblas_sspr2_strided_batched tachy_sspr2_strided_batched
#define rocblas_dspr2 tachy_dspr2
#define rocblas_dspr2_batched tachy_dspr2_batched
#define rocblas_dspr2_strided_batched tachy_dspr2_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_chpr2(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *x, rocblas_int incx, const rocblas_float_complex *y, rocblas_int incy, rocblas_float_complex *A) {
    return tachy_chpr2(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)x, incx, (const tachy_float_complex *)y, incy, (tachy_float_complex *)A);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_chpr2_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *const *x, rocblas_int incx, const rocblas_float_complex *const *y, rocblas_int incy, rocblas_float_complex *const *A, rocblas_int batch_count) {
    return tachy_chpr2_batched(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)x, incx, (const tachy_float_complex *const *)y, incy, (tachy_float_complex *const *)A, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_chpr2_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_float_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_float_complex *A, rocblas_stride stride_a, rocblas_int batch_count) {
    return tachy_chpr2_strided_batched(handle, uplo, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)x, incx, stride_x, (const tachy_float_complex *)y, incy, stride_y, (tachy_float_complex *)A, stride_a, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zhpr2(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *x, rocblas_int incx, const rocblas_double_complex *y, rocblas_int incy, rocblas_double_complex *A) {
    return tachy_zhpr2(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)x, incx, (const tachy_double_complex *)y, incy, (tachy_double_complex *)A);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zhpr2_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *const *x, rocblas_int incx, const rocblas_double_complex *const *y, rocblas_int incy, rocblas_double_complex *const *A, rocblas_int batch_count) {
    return tachy_zhpr2_batched(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)x, incx, (const tachy_double_complex *const *)y, incy, (tachy_double_complex *const *)A, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zhpr2_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, const rocblas_double_complex *y, rocblas_int incy, rocblas_stride stride_y, rocblas_double_complex *A, rocblas_stride stride_a, rocblas_int batch_count) {
    return tachy_zhpr2_strided_batched(handle, uplo, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)x, incx, stride_x, (const tachy_double_complex *)y, incy, stride_y, (tachy_double_complex *)A, stride_a, batch_count);
}
#define rocblas_ssymm tachy_ssymm
#define rocblas_ssymm_batched tachy_ssymm_batched
#define rocblas_ssymm_strided_batched tachy_ssymm_strided_batched
#define rocblas_dsymm tachy_dsymm
#define rocblas_dsymm_batched tachy_dsymm_batched
#define rocblas_dsymm_strided_batched tachy_dsymm_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csymm(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, const rocblas_float_complex *B, rocblas_int ldb, const rocblas_float_complex *beta, rocblas_float_complex *C, rocblas_int ldc) {
    return tachy_csymm(handle, side, uplo, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, (const tachy_float_complex *)B, ldb, (const tachy_float_complex *)beta, (tachy_float_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csymm_batched(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *const *A, rocblas_int lda, const rocblas_float_complex *const *B, rocblas_int ldb, const rocblas_float_complex *beta, rocblas_float_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_csymm_batched(handle, side, uplo, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)A, lda, (const tachy_float_complex *const *)B, ldb, (const tachy_float_complex *)beta, (tachy_float_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csymm_strided_batched(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_float_complex *B, rocblas_int ldb, rocblas_stride stride_b, const rocblas_float_complex *beta, rocblas_float_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_csymm_strided_batched(handle, side, uplo, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, stride_a, (const tachy_float_complex *)B, ldb, stride_b, (const tachy_float_complex *)beta, (tachy_float_complex *)C, ldc, stride_c, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsymm(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, const rocblas_double_complex *B, rocblas_int ldb, const rocblas_double_complex *beta, rocblas_double_complex *C, rocblas_int ldc) {
    return tachy_zsymm(handle, side, uplo, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, (const tachy_double_complex *)B, ldb, (const tachy_double_complex *)beta, (tachy_double_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsymm_batched(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *const *A, rocblas_int lda, const rocblas_double_complex *const *B, rocblas_int ldb, const rocblas_double_complex *beta, rocblas_double_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_zsymm_batched(handle, side, uplo, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)A, lda, (const tachy_double_complex *const *)B, ldb, (const tachy_double_complex *)beta, (tachy_double_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsymm_strided_batched(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_double_complex *B, rocblas_int ldb, rocblas_stride stride_b, const rocblas_double_complex *beta, rocblas_double_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_zsymm_strided_batched(handle, side, uplo, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, stride_a, (const tachy_double_complex *)B, ldb, stride_b, (const tachy_double_complex *)beta, (tachy_double_complex *)C, ldc, stride_c, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_chemm(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, const rocblas_float_complex *B, rocblas_int ldb, const rocblas_float_complex *beta, rocblas_float_complex *C, rocblas_int ldc) {
    return tachy_chemm(handle, side, uplo, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, (const tachy_float_complex *)B, ldb, (const tachy_float_complex *)beta, (tachy_float_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_chemm_batched(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *const *A, rocblas_int lda, const rocblas_float_complex *const *B, rocblas_int ldb, const rocblas_float_complex *beta, rocblas_float_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_chemm_batched(handle, side, uplo, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)A, lda, (const tachy_float_complex *const *)B, ldb, (const tachy_float_complex *)beta, (tachy_float_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_chemm_strided_batched(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_float_complex *B, rocblas_int ldb, rocblas_stride stride_b, const rocblas_float_complex *beta, rocblas_float_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_chemm_strided_batched(handle, side, uplo, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, stride_a, (const tachy_float_complex *)B, ldb, stride_b, (const tachy_float_complex *)beta, (tachy_float_complex *)C, ldc, stride_c, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zhemm(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, const rocblas_double_complex *B, rocblas_int ldb, const rocblas_double_complex *beta, rocblas_double_complex *C, rocblas_int ldc) {
    return tachy_zhemm(handle, side, uplo, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, (const tachy_double_complex *)B, ldb, (const tachy_double_complex *)beta, (tachy_double_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zhemm_batched(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *const *A, rocblas_int lda, const rocblas_double_complex *const *B, rocblas_int ldb, const rocblas_double_complex *beta, rocblas_double_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_zhemm_batched(handle, side, uplo, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)A, lda, (const tachy_double_complex *const *)B, ldb, (const tachy_double_complex *)beta, (tachy_double_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zhemm_strided_batched(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_double_complex *B, rocblas_int ldb, rocblas_stride stride_b, const rocblas_double_complex *beta, rocblas_double_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_zhemm_strided_batched(handle, side, uplo, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, stride_a, (const tachy_double_complex *)B, ldb, stride_b, (const tachy_double_complex *)beta, (tachy_double_complex *)C, ldc, stride_c, batch_count);
}
#define rocblas_ssyrk tachy_ssyrk
#define rocblas_ssyrk_batched tachy_ssyrk_batched
#define rocblas_ssyrk_strided_batched tachy_ssyrk_strided_batched
#define rocblas_dsyrk tachy_dsyrk
#define rocblas_dsyrk_batched tachy_dsyrk_batched
#define rocblas_dsyrk_strided_batched tachy_dsyrk_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csyrk(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, const rocblas_float_complex *beta, rocblas_float_complex *C, rocblas_int ldc) {
    return tachy_csyrk(handle, uplo, transA, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, (const tachy_float_complex *)beta, (tachy_float_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csyrk_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *const *A, rocblas_int lda, const rocblas_float_complex *beta, rocblas_float_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_csyrk_batched(handle, uplo, transA, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)A, lda, (const tachy_float_complex *)beta, (tachy_float_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csyrk_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_float_complex *beta, rocblas_float_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_csyrk_strided_batched(handle, uplo, transA, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, stride_a, (const tachy_float_complex *)beta, (tachy_float_complex *)C, ldc, stride_c, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsyrk(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, const rocblas_double_complex *beta, rocblas_double_complex *C, rocblas_int ldc) {
    return tachy_zsyrk(handle, uplo, transA, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, (const tachy_double_complex *)beta, (tachy_double_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsyrk_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *const *A, rocblas_int lda, const rocblas_double_complex *beta, rocblas_double_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_zsyrk_batched(handle, uplo, transA, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)A, lda, (const tachy_double_complex *)beta, (tachy_double_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsyrk_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_double_complex *beta, rocblas_double_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_zsyrk_strided_batched(handle, uplo, transA, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, stride_a, (const tachy_double_complex *)beta, (tachy_double_complex *)C, ldc, stride_c, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cherk(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const float *alpha, const rocblas_float_complex *A, rocblas_int lda, const float *beta, rocblas_float_complex *C, rocblas_int ldc) {
    return tachy_cherk(handle, uplo, transA, n, k, alpha, (const tachy_float_complex *)A, lda, beta, (tachy_float_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cherk_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const float *alpha, const rocblas_float_complex *const *A, rocblas_int lda, const float *beta, rocblas_float_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_cherk_batched(handle, uplo, transA, n, k, alpha, (const tachy_float_complex *const *)A, lda, beta, (tachy_float_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cherk_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const float *alpha, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, const float *beta, rocblas_float_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_cherk_strided_batched(handle, uplo, transA, n, k, alpha, (const tachy_float_complex *)A, lda, stride_a, beta, (tachy_float_complex *)C, ldc, stride_c, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zherk(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const double *alpha, const rocblas_double_complex *A, rocblas_int lda, const double *beta, rocblas_double_complex *C, rocblas_int ldc) {
    return tachy_zherk(handle, uplo, transA, n, k, alpha, (const tachy_double_complex *)A, lda, beta, (tachy_double_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zherk_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const double *alpha, const rocblas_double_complex *const *A, rocblas_int lda, const double *beta, rocblas_double_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_zherk_batched(handle, uplo, transA, n, k, alpha, (const tachy_double_complex *const *)A, lda, beta, (tachy_double_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zherk_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const double *alpha, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, const double *beta, rocblas_double_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_zherk_strided_batched(handle, uplo, transA, n, k, alpha, (const tachy_double_complex *)A, lda, stride_a, beta, (tachy_double_complex *)C, ldc, stride_c, batch_count);
}
#define rocblas_ssyrkx tachy_ssyrkx
#define rocblas_ssyrkx_batched tachy_ssyrkx_batched
#define rocblas_ssyrkx_strided_batched tachy_ssyrkx_strided_batched
#define rocblas_dsyrkx tachy_dsyrkx
#define rocblas_dsyrkx_batched tachy_dsyrkx_batched
#define rocblas_dsyrkx_strided_batched tachy_dsyrkx_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csyrkx(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, const rocblas_float_complex *B, rocblas_int ldb, const rocblas_float_complex *beta, rocblas_float_complex *C, rocblas_int ldc) {
    return tachy_csyrkx(handle, uplo, transA, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, (const tachy_float_complex *)B, ldb, (const tachy_float_complex *)beta, (tachy_float_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csyrkx_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *const *A, rocblas_int lda, const rocblas_float_complex *const *B, rocblas_int ldb, const rocblas_float_complex *beta, rocblas_float_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_csyrkx_batched(handle, uplo, transA, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)A, lda, (const tachy_float_complex *const *)B, ldb, (const tachy_float_complex *)beta, (tachy_float_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csyrkx_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_float_complex *B, rocblas_int ldb, rocblas_stride stride_b, const rocblas_float_complex *beta, rocblas_float_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_csyrkx_strided_batched(handle, uplo, transA, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, stride_a, (const tachy_float_complex *)B, ldb, stride_b, (const tachy_float_complex *)beta, (tachy_float_complex *)C, ldc, stride_c, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsyrkx(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, const rocblas_double_complex *B, rocblas_int ldb, const rocblas_double_complex *beta, rocblas_double_complex *C, rocblas_int ldc) {
    return tachy_zsyrkx(handle, uplo, transA, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, (const tachy_double_complex *)B, ldb, (const tachy_double_complex *)beta, (tachy_double_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsyrkx_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *const *A, rocblas_int lda, const rocblas_double_complex *const *B, rocblas_int ldb, const rocblas_double_complex *beta, rocblas_double_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_zsyrkx_batched(handle, uplo, transA, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)A, lda, (const tachy_double_complex *const *)B, ldb, (const tachy_double_complex *)beta, (tachy_double_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsyrkx_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_double_complex *B, rocblas_int ldb, rocblas_stride stride_b, const rocblas_double_complex *beta, rocblas_double_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_zsyrkx_strided_batched(handle, uplo, transA, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, stride_a, (const tachy_double_complex *)B, ldb, stride_b, (const tachy_double_complex *)beta, (tachy_double_complex *)C, ldc, stride_c, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cherkx(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, const rocblas_float_complex *B, rocblas_int ldb, const float *beta, rocblas_float_complex *C, rocblas_int ldc) {
    return tachy_cherkx(handle, uplo, transA, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, (const tachy_float_complex *)B, ldb, beta, (tachy_float_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cherkx_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *const *A, rocblas_int lda, const rocblas_float_complex *const *B, rocblas_int ldb, const float *beta, rocblas_float_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_cherkx_batched(handle, uplo, transA, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)A, lda, (const tachy_float_complex *const *)B, ldb, beta, (tachy_float_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cherkx_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_float_complex *B, rocblas_int ldb, rocblas_stride stride_b, const float *beta, rocblas_float_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_cherkx_strided_batched(handle, uplo, transA, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, stride_a, (const tachy_float_complex *)B, ldb, stride_b, beta, (tachy_float_complex *)C, ldc, stride_c, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zherkx(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, const rocblas_double_complex *B, rocblas_int ldb, const double *beta, rocblas_double_complex *C, rocblas_int ldc) {
    return tachy_zherkx(handle, uplo, transA, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, (const tachy_double_complex *)B, ldb, beta, (tachy_double_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zherkx_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *const *A, rocblas_int lda, const rocblas_double_complex *const *B, rocblas_int ldb, const double *beta, rocblas_double_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_zherkx_batched(handle, uplo, transA, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)A, lda, (const tachy_double_complex *const *)B, ldb, beta, (tachy_double_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zherkx_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_double_complex *B, rocblas_int ldb, rocblas_stride stride_b, const double *beta, rocblas_double_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_zherkx_strided_batched(handle, uplo, transA, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, stride_a, (const tachy_double_complex *)B, ldb, stride_b, beta, (tachy_double_complex *)C, ldc, stride_c, batch_count);
}
#define rocblas_ssyr2k tachy_ssyr2k
#define rocblas_ssyr2k_batched tachy_ssyr2k_batched
#define rocblas_ssyr2k_strided_batched tachy_ssyr2k_strided_batched
#define rocblas_dsyr2k tachy_dsyr2k
#define rocblas_dsyr2k_batched tachy_dsyr2k_batched
#define rocblas_dsyr2k_strided_batched tachy_dsyr2k_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csyr2k(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, const rocblas_float_complex *B, rocblas_int ldb, const rocblas_float_complex *beta, rocblas_float_complex *C, rocblas_int ldc) {
    return tachy_csyr2k(handle, uplo, transA, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, (const tachy_float_complex *)B, ldb, (const tachy_float_complex *)beta, (tachy_float_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csyr2k_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *const *A, rocblas_int lda, const rocblas_float_complex *const *B, rocblas_int ldb, const rocblas_float_complex *beta, rocblas_float_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_csyr2k_batched(handle, uplo, transA, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)A, lda, (const tachy_float_complex *const *)B, ldb, (const tachy_float_complex *)beta, (tachy_float_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_csyr2k_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_float_complex *B, rocblas_int ldb, rocblas_stride stride_b, const rocblas_float_complex *beta, rocblas_float_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_csyr2k_strided_batched(handle, uplo, transA, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, stride_a, (const tachy_float_complex *)B, ldb, stride_b, (const tachy_float_complex *)beta, (tachy_float_complex *)C, ldc, stride_c, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsyr2k(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, const rocblas_double_complex *B, rocblas_int ldb, const rocblas_double_complex *beta, rocblas_double_complex *C, rocblas_int ldc) {
    return tachy_zsyr2k(handle, uplo, transA, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, (const tachy_double_complex *)B, ldb, (const tachy_double_complex *)beta, (tachy_double_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsyr2k_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *const *A, rocblas_int lda, const rocblas_double_complex *const *B, rocblas_int ldb, const rocblas_double_complex *beta, rocblas_double_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_zsyr2k_batched(handle, uplo, transA, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)A, lda, (const tachy_double_complex *const *)B, ldb, (const tachy_double_complex *)beta, (tachy_double_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zsyr2k_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_double_complex *B, rocblas_int ldb, rocblas_stride stride_b, const rocblas_double_complex *beta, rocblas_double_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_zsyr2k_strided_batched(handle, uplo, transA, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, stride_a, (const tachy_double_complex *)B, ldb, stride_b, (const tachy_double_complex *)beta, (tachy_double_complex *)C, ldc, stride_c, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cher2k(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, const rocblas_float_complex *B, rocblas_int ldb, const float *beta, rocblas_float_complex *C, rocblas_int ldc) {
    return tachy_cher2k(handle, uplo, transA, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, (const tachy_float_complex *)B, ldb, beta, (tachy_float_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cher2k_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *const *A, rocblas_int lda, const rocblas_float_complex *const *B, rocblas_int ldb, const float *beta, rocblas_float_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_cher2k_batched(handle, uplo, transA, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)A, lda, (const tachy_float_complex *const *)B, ldb, beta, (tachy_float_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cher2k_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_float_complex *B, rocblas_int ldb, rocblas_stride stride_b, const float *beta, rocblas_float_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_cher2k_strided_batched(handle, uplo, transA, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, stride_a, (const tachy_float_complex *)B, ldb, stride_b, beta, (tachy_float_complex *)C, ldc, stride_c, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zher2k(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, const rocblas_double_complex *B, rocblas_int ldb, const double *beta, rocblas_double_complex *C, rocblas_int ldc) {
    return tachy_zher2k(handle, uplo, transA, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, (const tachy_double_complex *)B, ldb, beta, (tachy_double_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zher2k_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *const *A, rocblas_int lda, const rocblas_double_complex *const *B, rocblas_int ldb, const double *beta, rocblas_double_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_zher2k_batched(handle, uplo, transA, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)A, lda, (const tachy_double_complex *const *)B, ldb, beta, (tachy_double_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zher2k_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_double_complex *B, rocblas_int ldb, rocblas_stride stride_b, const double *beta, rocblas_double_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_zher2k_strided_batched(handle, uplo, transA, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, stride_a, (const tachy_double_complex *)B, ldb, stride_b, beta, (tachy_double_complex *)C, ldc, stride_c, batch_count);
}
#define rocblas_sgemmt tachy_sgemmt
#define rocblas_sgemmt_batched tachy_sgemmt_batched
#define rocblas_sgemmt_strided_batched tachy_sgemmt_strided_batched
#define rocblas_dgemmt tachy_dgemmt
#define rocblas_dgemmt_batched tachy_dgemmt_batched
#define rocblas_dgemmt_strided_batched tachy_dgemmt_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgemmt(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_operation transB, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, const rocblas_float_complex *B, rocblas_int ldb, const rocblas_float_complex *beta, rocblas_float_complex *C, rocblas_int ldc) {
    return tachy_cgemmt(handle, uplo, transA, transB, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, (const tachy_float_complex *)B, ldb, (const tachy_float_complex *)beta, (tachy_float_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgemmt_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_operation transB, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *const *A, rocblas_int lda, const rocblas_float_complex *const *B, rocblas_int ldb, const rocblas_float_complex *beta, rocblas_float_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_cgemmt_batched(handle, uplo, transA, transB, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)A, lda, (const tachy_float_complex *const *)B, ldb, (const tachy_float_complex *)beta, (tachy_float_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cgemmt_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_operation transB, rocblas_int n, rocblas_int k, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_float_complex *B, rocblas_int ldb, rocblas_stride stride_b, const rocblas_float_complex *beta, rocblas_float_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_cgemmt_strided_batched(handle, uplo, transA, transB, n, k, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, stride_a, (const tachy_float_complex *)B, ldb, stride_b, (const tachy_float_complex *)beta, (tachy_float_complex *)C, ldc, stride_c, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgemmt(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_operation transB, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, const rocblas_double_complex *B, rocblas_int ldb, const rocblas_double_complex *beta, rocblas_double_complex *C, rocblas_int ldc) {
    return tachy_zgemmt(handle, uplo, transA, transB, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, (const tachy_double_complex *)B, ldb, (const tachy_double_complex *)beta, (tachy_double_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgemmt_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_operation transB, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *const *A, rocblas_int lda, const rocblas_double_complex *const *B, rocblas_int ldb, const rocblas_double_complex *beta, rocblas_double_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_zgemmt_batched(handle, uplo, transA, transB, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)A, lda, (const tachy_double_complex *const *)B, ldb, (const tachy_double_complex *)beta, (tachy_double_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zgemmt_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_operation transA, rocblas_operation transB, rocblas_int n, rocblas_int k, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_double_complex *B, rocblas_int ldb, rocblas_stride stride_b, const rocblas_double_complex *beta, rocblas_double_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_zgemmt_strided_batched(handle, uplo, transA, transB, n, k, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, stride_a, (const tachy_double_complex *)B, ldb, stride_b, (const tachy_double_complex *)beta, (tachy_double_complex *)C, ldc, stride_c, batch_count);
}
#define rocblas_strmm tachy_strmm
#define rocblas_strmm_batched tachy_strmm_batched
#define rocblas_strmm_strided_batched tachy_strmm_strided_batched
#define rocblas_dtrmm tachy_dtrmm
#define rocblas_dtrmm_batched tachy_dtrmm_batched
#define rocblas_dtrmm_strided_batched tachy_dtrmm_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctrmm(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, const rocblas_float_complex *B, rocblas_int ldb, rocblas_float_complex *C, rocblas_int ldc) {
    return tachy_ctrmm(handle, side, uplo, transA, diag, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, (const tachy_float_complex *)B, ldb, (tachy_float_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctrmm_batched(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *const *A, rocblas_int lda, const rocblas_float_complex *const *B, rocblas_int ldb, rocblas_float_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_ctrmm_batched(handle, side, uplo, transA, diag, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)A, lda, (const tachy_float_complex *const *)B, ldb, (tachy_float_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctrmm_strided_batched(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_float_complex *B, rocblas_int ldb, rocblas_stride stride_b, rocblas_float_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_ctrmm_strided_batched(handle, side, uplo, transA, diag, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, stride_a, (const tachy_float_complex *)B, ldb, stride_b, (tachy_float_complex *)C, ldc, stride_c, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztrmm(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, const rocblas_double_complex *B, rocblas_int ldb, rocblas_double_complex *C, rocblas_int ldc) {
    return tachy_ztrmm(handle, side, uplo, transA, diag, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, (const tachy_double_complex *)B, ldb, (tachy_double_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztrmm_batched(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *const *A, rocblas_int lda, const rocblas_double_complex *const *B, rocblas_int ldb, rocblas_double_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_ztrmm_batched(handle, side, uplo, transA, diag, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)A, lda, (const tachy_double_complex *const *)B, ldb, (tachy_double_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztrmm_strided_batched(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_double_complex *B, rocblas_int ldb, rocblas_stride stride_b, rocblas_double_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_ztrmm_strided_batched(handle, side, uplo, transA, diag, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, stride_a, (const tachy_double_complex *)B, ldb, stride_b, (tachy_double_complex *)C, ldc, stride_c, batch_count);
}
#define rocblas_strsm tachy_strsm
#define rocblas_strsm_batched tachy_strsm_batched
#define rocblas_strsm_strided_batched tachy_strsm_strided_batched
#define rocblas_dtrsm tachy_dtrsm
#define rocblas_dtrsm_batched tachy_dtrsm_batched
#define rocblas_dtrsm_strided_batched tachy_dtrsm_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctrsm(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, rocblas_float_complex *B, rocblas_int ldb) {
    return tachy_ctrsm(handle, side, uplo, transA, diag, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, (tachy_float_complex *)B, ldb);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctrsm_batched(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *const *A, rocblas_int lda, rocblas_float_complex *const *B, rocblas_int ldb, rocblas_int batch_count) {
    return tachy_ctrsm_batched(handle, side, uplo, transA, diag, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *const *)A, lda, (tachy_float_complex *const *)B, ldb, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctrsm_strided_batched(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int m, rocblas_int n, const rocblas_float_complex *alpha, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_float_complex *B, rocblas_int ldb, rocblas_stride stride_b, rocblas_int batch_count) {
    return tachy_ctrsm_strided_batched(handle, side, uplo, transA, diag, m, n, (const tachy_float_complex *)alpha, (const tachy_float_complex *)A, lda, stride_a, (tachy_float_complex *)B, ldb, stride_b, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztrsm(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, rocblas_double_complex *B, rocblas_int ldb) {
    return tachy_ztrsm(handle, side, uplo, transA, diag, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, (tachy_double_complex *)B, ldb);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztrsm_batched(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *const *A, rocblas_int lda, rocblas_double_complex *const *B, rocblas_int ldb, rocblas_int batch_count) {
    return tachy_ztrsm_batched(handle, side, uplo, transA, diag, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *const *)A, lda, (tachy_double_complex *const *)B, ldb, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztrsm_strided_batched(rocblas_handle handle, rocblas_side side, rocblas_fill uplo, rocblas_operation transA, rocblas_diagonal diag, rocblas_int m, rocblas_int n, const rocblas_double_complex *alpha, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_double_complex *B, rocblas_int ldb, rocblas_stride stride_b, rocblas_int batch_count) {
    return tachy_ztrsm_strided_batched(handle, side, uplo, transA, diag, m, n, (const tachy_double_complex *)alpha, (const tachy_double_complex *)A, lda, stride_a, (tachy_double_complex *)B, ldb, stride_b, batch_count);
}
#define rocblas_strtri tachy_strtri
#define rocblas_strtri_batched tachy_strtri_batched
#define rocblas_strtri_strided_batched tachy_strtri_strided_batched
#define rocblas_dtrtri tachy_dtrtri
#define rocblas_dtrtri_batched tachy_dtrtri_batched
#define rocblas_dtrtri_strided_batched tachy_dtrtri_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctrtri(rocblas_handle handle, rocblas_fill uplo, rocblas_diagonal diag, rocblas_int n, const rocblas_float_complex *A, rocblas_int lda, rocblas_float_complex *invA, rocblas_int ldinva) {
    return tachy_ctrtri(handle, uplo, diag, n, (const tachy_float_complex *)A, lda, (tachy_float_complex *)invA, ldinva);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctrtri_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_diagonal diag, rocblas_int n, const rocblas_float_complex *const *A, rocblas_int lda, rocblas_float_complex *const *invA, rocblas_int ldinva, rocblas_int batch_count) {
    return tachy_ctrtri_batched(handle, uplo, diag, n, (const tachy_float_complex *const *)A, lda, (tachy_float_complex *const *)invA, ldinva, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ctrtri_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_diagonal diag, rocblas_int n, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_float_complex *invA, rocblas_int ldinva, rocblas_stride stride_inva, rocblas_int batch_count) {
    return tachy_ctrtri_strided_batched(handle, uplo, diag, n, (const tachy_float_complex *)A, lda, stride_a, (tachy_float_complex *)invA, ldinva, stride_inva, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztrtri(rocblas_handle handle, rocblas_fill uplo, rocblas_diagonal diag, rocblas_int n, const rocblas_double_complex *A, rocblas_int lda, rocblas_double_complex *invA, rocblas_int ldinva) {
    return tachy_ztrtri(handle, uplo, diag, n, (const tachy_double_complex *)A, lda, (tachy_double_complex *)invA, ldinva);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztrtri_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_diagonal diag, rocblas_int n, const rocblas_double_complex *const *A, rocblas_int lda, rocblas_double_complex *const *invA, rocblas_int ldinva, rocblas_int batch_count) {
    return tachy_ztrtri_batched(handle, uplo, diag, n, (const tachy_double_complex *const *)A, lda, (tachy_double_complex *const *)invA, ldinva, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_ztrtri_strided_batched(rocblas_handle handle, rocblas_fill uplo, rocblas_diagonal diag, rocblas_int n, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, rocblas_double_complex *invA, rocblas_int ldinva, rocblas_stride stride_inva, rocblas_int batch_count) {
    return tachy_ztrtri_strided_batched(handle, uplo, diag, n, (const tachy_double_complex *)A, lda, stride_a, (tachy_double_complex *)invA, ldinva, stride_inva, batch_count);
}
#define rocblas_sdgmm tachy_sdgmm
#define rocblas_sdgmm_batched tachy_sdgmm_batched
#define rocblas_sdgmm_strided_batched tachy_sdgmm_strided_batched
#define rocblas_ddgmm tachy_ddgmm
#define rocblas_ddgmm_batched tachy_ddgmm_batched
#define rocblas_ddgmm_strided_batched tachy_ddgmm_strided_batched
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cdgmm(rocblas_handle handle, rocblas_side side, rocblas_int m, rocblas_int n, const rocblas_float_complex *A, rocblas_int lda, const rocblas_float_complex *x, rocblas_int incx, rocblas_float_complex *C, rocblas_int ldc) {
    return tachy_cdgmm(handle, side, m, n, (const tachy_float_complex *)A, lda, (const tachy_float_complex *)x, incx, (tachy_float_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cdgmm_batched(rocblas_handle handle, rocblas_side side, rocblas_int m, rocblas_int n, const rocblas_float_complex *const *A, rocblas_int lda, const rocblas_float_complex *const *x, rocblas_int incx, rocblas_float_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_cdgmm_batched(handle, side, m, n, (const tachy_float_complex *const *)A, lda, (const tachy_float_complex *const *)x, incx, (tachy_float_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_cdgmm_strided_batched(rocblas_handle handle, rocblas_side side, rocblas_int m, rocblas_int n, const rocblas_float_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_float_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_float_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_cdgmm_strided_batched(handle, side, m, n, (const tachy_float_complex *)A, lda, stride_a, (const tachy_float_complex *)x, incx, stride_x, (tachy_float_complex *)C, ldc, stride_c, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zdgmm(rocblas_handle handle, rocblas_side side, rocblas_int m, rocblas_int n, const rocblas_double_complex *A, rocblas_int lda, const rocblas_double_complex *x, rocblas_int incx, rocblas_double_complex *C, rocblas_int ldc) {
    return tachy_zdgmm(handle, side, m, n, (const tachy_double_complex *)A, lda, (const tachy_double_complex *)x, incx, (tachy_double_complex *)C, ldc);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zdgmm_batched(rocblas_handle handle, rocblas_side side, rocblas_int m, rocblas_int n, const rocblas_double_complex *const *A, rocblas_int lda, const rocblas_double_complex *const *x, rocblas_int incx, rocblas_double_complex *const *C, rocblas_int ldc, rocblas_int batch_count) {
    return tachy_zdgmm_batched(handle, side, m, n, (const tachy_double_complex *const *)A, lda, (const tachy_double_complex *const *)x, incx, (tachy_double_complex *const *)C, ldc, batch_count);
}
TACHY_ROCBLAS_INLINE rocblas_status rocblas_zdgmm_strided_batched(rocblas_handle handle, rocblas_side side, rocblas_int m, rocblas_int n, const rocblas_double_complex *A, rocblas_int lda, rocblas_stride stride_a, const rocblas_double_complex *x, rocblas_int incx, rocblas_stride stride_x, rocblas_double_complex *C, rocblas_int ldc, rocblas_stride stride_c, rocblas_int batch_count) {
    return tachy_zdgmm_strided_batched(handle, side, m, n, (const tachy_double_complex *)A, lda, stride_a, (const tachy_double_complex *)x, incx, stride_x, (tachy_double_complex *)C, ldc, stride_c, batch_count);
}

#endif
