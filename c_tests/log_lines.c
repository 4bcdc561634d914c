/* The exact lines of each log. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"
#include "models.h"

#define N tachy_operation_none
#define T tachy_operation_transpose
#define F16 tachy_datatype_f16_r
#define F32 tachy_datatype_f32_r
#define P(pointer) ((unsigned long long)(uintptr_t)(pointer))

static char logs[9][8192];
static float a[256], b[256], c[256], d[256], out[8];
static const float alpha = 2.5f, zero = 0;
static float *as[] = {a, a + 20}, *bs[] = {b, b + 20}, *cs[] = {c, c + 20};

static void keep(void *user, tachy_layer_mode layer, const char *text) {
    CHECK(user == logs && strlen(logs[layer]) + strlen(text) + 2 < sizeof logs[layer]);
    if (logs[layer][0]) strcat(logs[layer], "\n");
    strcat(logs[layer], text);
}

static void start(uint32_t mode) {
    OK(tachy_flush_profile());
    memset(logs, 0, sizeof logs);
    OK(tachy_set_log_callback(keep, logs));
    OK(tachy_set_layer_mode(handle, mode));
}

/* A `?` in the pattern stands for one name or number. */
static int matches(const char *text, const char *pattern) {
    for (; *pattern; pattern++) {
        size_t length = *pattern == '?' ? strcspn(text, ") \"") : *text == *pattern;
        if (length == 0) return 0;
        text += length;
    }
    return !*text;
}

/* Checks all that a log has gained since its last check. */
static void expect(int line, int layer, const char *format, ...) {
    char wanted[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(wanted, sizeof wanted, format, arguments);
    va_end(arguments);
    OK(tachy_flush_profile());
    if (!matches(logs[layer], wanted)) {
        fprintf(stderr, "wanted %s\n   got %s\n", wanted, logs[layer]);
        fail(__FILE__, line, "the log");
    }
    logs[layer][0] = 0;
}

#define TRACE(...) expect(__LINE__, 1, __VA_ARGS__)
#define BENCH(text) expect(__LINE__, 2, "tachy bench -f " text)
#define PROFILE(name, keys) \
    expect(__LINE__, 4, "- { tachy_function: \"tachy_" name "\", atomics_mode: atomics_allowed, " keys ", call_count: 1 }")
#define END ",atomics_allowed"

static void reductions(void) {
    tachy_int indices[2];
    start(7);
    OK(tachy_sasum(handle, 8, a, 1, out));
    TRACE("tachy_sasum,8,0x%llx,1" END, P(a));
    BENCH("asum -r f32_r -n 8 --incx 1");
    PROFILE("sasum", "N: 8, incx: 1");
    OK(tachy_isamax_batched(handle, 8, (const float *const *)as, 1, 2, indices));
    TRACE("tachy_isamax_batched,8,0x%llx,1,2" END, P(as));
    BENCH("iamax_batched -r f32_r -n 8 --incx 1 --batch_count 2");
    PROFILE("isamax_batched", "N: 8, incx: 1, batch_count: 2");
    OK(tachy_sdot_strided_batched(handle, 8, a, 1, 8, b, -2, 16, 5, out));
    TRACE("tachy_sdot_strided_batched,8,0x%llx,1,8,0x%llx,-2,16,5" END, P(a), P(b));
    BENCH("dot_strided_batched -r f32_r -n 8 --incx 1 --stride_x 8 --incy -2 --stride_y 16 --batch_count 5");
    PROFILE("sdot_strided_batched", "N: 8, incx: 1, stride_x: 8, incy: -2, stride_y: 16, batch_count: 5");
    OK(tachy_cdotc(handle, 8, (void *)a, 1, (void *)b, 1, (void *)out));
    TRACE("tachy_cdotc,8,0x%llx,1,0x%llx,1" END, P(a), P(b));
    BENCH("dotc -r f32_c -n 8 --incx 1 --incy 1");
    PROFILE("cdotc", "N: 8, incx: 1, incy: 1");
    OK(tachy_nrm2_strided_batched_ex(handle, 8, a, F16, 1, 8, 2, out, F16, F32));
    TRACE("tachy_nrm2_strided_batched_ex,8,0x%llx,f16_r,1,8,f16_r,2,f32_r" END, P(a));
    BENCH("nrm2_strided_batched_ex -n 8 --incx 1 --stride_x 8 --batch_count 2 --a_type f16_r --b_type f16_r "
          "--compute_type f32_r");
    PROFILE("nrm2_strided_batched_ex", "N: 8, a_type: \"f16_r\", incx: 1, stride_x: 8, b_type: \"f16_r\", "
                                       "batch_count: 2, compute_type: \"f32_r\"");
}

static void updates(void) {
    tachy_float_complex factor = {1, -0.1f};
    start(7);
    OK(tachy_caxpy(handle, 8, &factor, (void *)a, 1, (void *)b, 1));
    TRACE("tachy_caxpy,8,(1,-0.1),0x%llx,1,0x%llx,1" END, P(a), P(b));
    BENCH("axpy -r f32_c -n 8 --alpha 1 --alphai -0.1 --incx 1 --incy 1");
    PROFILE("caxpy", "N: 8, incx: 1, incy: 1");
    OK(tachy_saxpy_batched(handle, 8, &alpha, (const float *const *)as, 1, bs, 1, 2));
    TRACE("tachy_saxpy_batched,8,2.5,0x%llx,1,0x%llx,1,2" END, P(as), P(bs));
    BENCH("axpy_batched -r f32_r -n 8 --alpha 2.5 --incx 1 --incy 1 --batch 2");
    PROFILE("saxpy_batched", "N: 8, incx: 1, incy: 1, batch: 2");
    OK(tachy_csscal(handle, 8, &alpha, (void *)a, 1));
    TRACE("tachy_csscal,8,2.5,0x%llx,1" END, P(a));
    BENCH("scal --a_type f32_c --b_type f32_r -n 8 --alpha 2.5 --incx 1");
    PROFILE("csscal", "N: 8, incx: 1");
    OK(tachy_csrot(handle, 8, (void *)a, 1, (void *)b, 1, &alpha, &zero));
    TRACE("tachy_csrot,8,0x%llx,1,0x%llx,1,0x%llx,0x%llx" END, P(a), P(b), P(&alpha), P(&zero));
    BENCH("rot --a_type f32_c --b_type f32_r --c_type f32_r -n 8 --incx 1 --incy 1");
    PROFILE("csrot", "N: 8, incx: 1, incy: 1");
}

static void products(void) {
    start(7);
    OK(tachy_sgemv(handle, N, 4, 3, &alpha, a, 4, b, 1, &zero, c, 1));
    TRACE("tachy_sgemv,N,4,3,2.5,0x%llx,4,0x%llx,1,0,0x%llx,1" END, P(a), P(b), P(c));
    BENCH("gemv -r f32_r --transposeA N -m 4 -n 3 --alpha 2.5 --lda 4 --incx 1 --beta 0 --incy 1");
    PROFILE("sgemv", "transA: 'N', M: 4, N: 3, lda: 4, incx: 1, incy: 1");
    OK(tachy_sgemm(handle, N, T, 4, 3, 2, &alpha, a, 4, b, 3, &zero, c, 4));
    TRACE("tachy_sgemm,N,T,4,3,2,2.5,0x%llx,4,0x%llx,3,0,0x%llx,4" END, P(a), P(b), P(c));
    BENCH("gemm -r f32_r --transposeA N --transposeB T -m 4 -n 3 -k 2 --alpha 2.5 --lda 4 --ldb 3 --beta 0 --ldc 4");
    PROFILE("sgemm", "transA: 'N', transB: 'T', M: 4, N: 3, K: 2, alpha: 2.0, lda: 4, ldb: 3, beta: 0.0, ldc: 4");
    OK(tachy_sgemm_strided_batched(handle, N, T, 4, 3, 2, &alpha, a, 4, 8, b, 3, 6, &zero, c, 4, 12, 5));
    TRACE("tachy_sgemm_strided_batched,N,T,4,3,2,2.5,0x%llx,4,8,0x%llx,3,6,0,0x%llx,4,12,5" END, P(a), P(b), P(c));
    BENCH("gemm_strided_batched -r f32_r --transposeA N --transposeB T -m 4 -n 3 -k 2 --alpha 2.5 --lda 4 "
          "--stride_a 8 --ldb 3 --stride_b 6 --beta 0 --ldc 4 --stride_c 12 --batch_count 5");
    PROFILE("sgemm_strided_batched", "transA: 'N', transB: 'T', M: 4, N: 3, K: 2, alpha: 2.0, lda: 4, stride_a: 8, "
                                     "ldb: 3, stride_b: 6, beta: 0.0, ldc: 4, stride_c: 12, batch_count: 5");
    OK(tachy_gemm_batched_ex(handle, N, T, 4, 3, 2, &alpha, as, F16, 4, bs, F16, 3, &zero, cs, F16, 4, cs, F16, 4, 2,
                             F32, tachy_gemm_algo_standard, 0, 0));
    TRACE("tachy_gemm_batched_ex,N,T,4,3,2,2.5,0x%llx,f16_r,4,0x%llx,f16_r,3,0,0x%llx,f16_r,4,0x%llx,f16_r,4,2,f32_r,0,0,none" END,
          P(as), P(bs), P(cs), P(cs));
    BENCH("gemm_batched_ex --transposeA N --transposeB T -m 4 -n 3 -k 2 --alpha 2.5 --a_type f16_r --lda 4 "
          "--b_type f16_r --ldb 3 --beta 0 --c_type f16_r --ldc 4 --d_type f16_r --ldd 4 --batch_count 2 "
          "--compute_type f32_r --algo 0 --solution_index 0 --flags 0");
    PROFILE("gemm_batched_ex", "a_type: \"f16_r\", b_type: \"f16_r\", c_type: \"f16_r\", d_type: \"f16_r\", "
                               "compute_type: \"f32_r\", transA: 'N', transB: 'T', M: 4, N: 3, K: 2, alpha: 2.0, lda: 4, "
                               "ldb: 3, beta: 0.0, ldc: 4, ldd: 4, batch_count: 2, algo: 0, solution_index: 0, flags: none");
}

static void scalars_read_back_exactly(void) {
    float third = 1.0f / 3, *on_device = upload(handle, &third, sizeof third);
    double tiny = -4.9406564584124654e-324;
    start(1);
    OK(tachy_sscal(handle, 0, on_device, a, 1));
    TRACE("tachy_sscal,0,0.33333334,0x%llx,1" END, P(a));
    OK(tachy_dscal(handle, 0, &tiny, NULL, 1));
    TRACE("tachy_dscal,0,-5e-324,0,1" END);
    /* A double does not fit in that allocation. */
    OK(tachy_dscal(handle, 0, (double *)on_device, NULL, 1));
    TRACE("tachy_dscal,0,nan,0,1" END);
    OK(tachy_free(handle, on_device));
}

static void refused_calls_are_logged_and_size_queries_are_not(void) {
    size_t size;
    start(3);
    REFUSED(tachy_sgemv(handle, (tachy_operation)7, -4, 3, NULL, NULL, 4, b, 0, NULL, d, 1), invalid_value, "transA");
    TRACE("tachy_sgemv,7,-4,3,nan,0,4,0x%llx,0,nan,0x%llx,1" END, P(b), P(d));
    BENCH("gemv -r f32_r --transposeA 7 -m -4 -n 3 --alpha nan --lda 4 --incx 0 --beta nan --incy 1");
    OK(tachy_start_device_memory_size_query(handle));
    tachy_sasum(handle, 8, a, 1, out);
    OK(tachy_stop_device_memory_size_query(handle, &size));
    OK(tachy_set_layer_mode(handle, 0));
    OK(tachy_sasum(handle, 8, a, 1, out));
    CHECK(!logs[1][0] && !logs[2][0]);
}

static void handle_state(void) {
    tachy_pointer_mode pointers;
    tachy_atomics_mode atomics;
    tachy_stream stream;
    start(3);
    CHECK(setenv("ROCBLAS_LAYER", "0x1", 1) == 0);
    OK(tachy_destroy_handle(new_handle(device, 0)));
    CHECK(unsetenv("ROCBLAS_LAYER") == 0);
    TRACE("tachy_create_handle" END "\ntachy_destroy_handle" END);
    OK(tachy_set_pointer_mode(handle, tachy_pointer_mode_device));
    OK(tachy_get_pointer_mode(handle, &pointers));
    TRACE("tachy_set_pointer_mode,1" END "\ntachy_get_pointer_mode,1" END);
    OK(tachy_set_stream(handle, NULL));
    OK(tachy_get_stream(handle, &stream));
    TRACE("tachy_set_stream,0" END "\ntachy_get_stream,0" END);
    OK(tachy_set_atomics_mode(handle, tachy_atomics_mode_not_allowed));
    OK(tachy_get_atomics_mode(handle, &atomics));
    TRACE("tachy_set_atomics_mode,atomics_not_allowed" END
          "\ntachy_get_atomics_mode,atomics_not_allowed,atomics_not_allowed");
    OK(tachy_sasum(handle, 8, a, 1, out));
    BENCH("asum -r f32_r -n 8 --incx 1 --atomics_not_allowed");
}

static void the_profile_counts_across_handles_and_carries_times(void) {
    tachy_handle other = new_handle(device, 0);
    double ms = 0;
    start(4);
    OK(tachy_set_layer_mode(other, 4));
    for (int i = 0; i < 3; i++) OK(tachy_sasum(i ? handle : other, 8, a + i, 1, out));
    OK(tachy_destroy_handle(other));
    CHECK(!logs[4][0]);
#define ENTRY "- { tachy_function: \"tachy_sasum\", atomics_mode: atomics_allowed, N: 8, incx: 1, call_count: "
    expect(__LINE__, 4, ENTRY "3 }");
    start(tachy_layer_mode_log_times);
    OK(tachy_sasum(handle, 8, a, 1, out));
    OK(tachy_flush_profile());
    CHECK(sscanf(logs[4], ENTRY "1, total_ms: %lf }", &ms) == 1 && ms > 0);
}

static const char *workers(void) { return on_cpu() ? "threads" : "workgroups"; }

static void the_tree_of_a_routine(void) {
    start(8);
    OK(tachy_sgemm(handle, N, T, 4, 3, 2, &alpha, a, 4, b, 3, &zero, c, 4));
    expect(__LINE__, 8,
           "tachy_sgemm(transA=operation(N), transB=operation(T), m=int(4), n=int(3), k=int(2), alpha=f32_r(2.5), "
           "A=f32_r*(0x%llx), lda=int(4), B=f32_r*(0x%llx), ldb=int(3), beta=f32_r(0), C=f32_r*(0x%llx), ldc=int(4))\n"
           "    operator product(batch=size(1), m=size(4), n=size(3), k=size(2), in=f32_r(4x2 by [1, 4]), "
           "in=f32_r(2x3 by [3, 1]), out=f32_r(4x3 by [1, 4]))\n"
           "        kernel product(strategy=name(?), tile=shape(?), fused=steps(alpha), workspace=bytes(?), "
           "device=name(?), %s=size(?))",
           P(a), P(b), P(c), workers());
    REFUSED(tachy_sasum(handle, 8, NULL, 1, out), invalid_pointer, "x is null");
    expect(__LINE__, 8,
           "tachy_sasum(n=int(8), x=f32_r*(0), incx=int(1), result=f32_r*(0x%llx))\n"
           "    error(status=status(3), message=text(\"x is null\"))",
           P(out));
}

static void models(void) {
    char folder[1024], model[1100];
    tachy_program program;
    tachy_executor executor;
    tachy_result result;
    dense_case dense;
    size_t threads;
    CHECK(getcwd(folder, sizeof folder));
    snprintf(model, sizeof model, "\"%s/it's\\u000a.onnx\"", folder);
    OK(tachy_get_threads(handle, &threads));
    save_model("it's\n.onnx", dense_model(NULL));
    make_dense_case(&dense, 5, 0);
    start(15);
#define COMMAND "tachy bench '%s/it'\\''s'$'\\x0a''.onnx' "
    OK(tachy_load_program(handle, "it's\n.onnx", &program));
    TRACE("tachy_load_program,%s", model);
    expect(__LINE__, 2, COMMAND "--load-only --device ? --threads %zu", folder, threads);
    expect(__LINE__, 4, "- { tachy_function: \"tachy_load_program\", model: %s, device: \"?\", threads: %zu, call_count: 1 }",
           model, threads);
    expect(__LINE__, 8, "tachy_load_program(model=path(%s))", model);
    OK(tachy_create_executor(handle, program, NULL, &executor));
    OK(tachy_predict(executor, dense.inputs, 2, &result));
    TRACE("tachy_predict,%s,\"x\",f32,5x3,0x%llx,\"shift\",f32,2,0x%llx", model, P(dense.x), P(dense.shift));
    expect(__LINE__, 2, COMMAND "--shape x=5x3 --shape shift=2 --device ? --threads %zu", folder, threads);
    expect(__LINE__, 4,
           "- { tachy_function: \"tachy_predict\", model: %s, shapes: [\"x=5x3\", \"shift=2\"], device: \"?\", "
           "threads: %zu, call_count: 1 }",
           model, threads);
    expect(__LINE__, 8,
           "tachy_predict(model=path(%s), \"x\"=f32(5x3), \"shift\"=f32(2))\n"
           "    operator MatMul+Add(node=text(\"multiply\"), node=text(\"add\"))\n"
           "        kernel gemm(in=f32(5x3), in=f32(?), out=f32(5x2), strategy=name(?), fused=steps(add), "
           "device=name(?), %s=size(?))\n"
           "    operator Relu(node=text(\"clamp\"))\n"
           "        kernel map(out=f32(5x2), strategy=name(?), fused=steps(?), device=name(?), %s=size(?))",
           model, workers(), workers());
    check_dense_result(result, &dense);
    OK(tachy_destroy_result(result));
    OK(tachy_destroy_executor(executor));
    OK(tachy_destroy_program(program));
    OK(tachy_destroy_program(load_model(handle, dense_model(NULL))));
    expect(__LINE__, 2, "# loaded from memory: tachy bench MODEL --load-only --device ? --threads %zu", threads);
    OK(tachy_flush_profile());
}

int main(int argc, char **argv) {
    const test tests[] = {
        TEST(reductions),
        TEST(updates),
        TEST(products),
        TEST(scalars_read_back_exactly),
        TEST(refused_calls_are_logged_and_size_queries_are_not),
        TEST(handle_state),
        TEST(the_profile_counts_across_handles_and_carries_times),
        TEST(the_tree_of_a_routine),
        TEST(models),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
