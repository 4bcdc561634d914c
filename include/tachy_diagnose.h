/*
 * Checking and timing each step of a network. tachy.h includes it, and its rules hold here too.
 *
 * Generated from src/ffi/diagnose: run `TACHY_UPDATE_HEADER=1 cargo test --test header` after a change there.
 */

#ifndef TACHY_DIAGNOSE_H
#define TACHY_DIAGNOSE_H

#include "tachy.h"

/**
 * What a check says of a step.
 */
typedef enum tachy_verdict {
    /**
     * The report is a profile.
     */
    tachy_verdict_unchecked = 0,
    /**
     * Rounding explains its errors.
     */
    tachy_verdict_passed = 1,
    /**
     * It is your own shader or callback, which has no reference.
     */
    tachy_verdict_skipped = 2,
    /**
     * It gave a wrong value, wrote where it must not, or ended in an error.
     */
    tachy_verdict_faulty = 3,
} tachy_verdict;

/**
 * What a `tachy_report` stands for.
 */
typedef struct tachy_report_s tachy_report_s;

/**
 * How to check a model. Zero every field that you do not set.
 */
typedef struct tachy_check_options {
    /**
     * `sizeof(tachy_check_options)`.
     */
    size_t struct_size;
    /**
     * How many of each step's elements the reference judges, in each of three lists. If 0, from 8 to 256.
     */
    size_t samples;
} tachy_check_options;

/**
 * What a check or a profile found out about each step of a plan. It never changes, and may outlive its executor.
 */
typedef struct tachy_report_s *tachy_report;

/**
 * A report as a whole.
 */
typedef struct tachy_report_info {
    /**
     * Set it to `sizeof(tachy_report_info)` before the call.
     */
    size_t struct_size;
    /**
     * The number of steps.
     */
    size_t step_count;
    /**
     * The index of the first faulty step, or -1.
     */
    int64_t first_fault;
    /**
     * 1 if this is a check and nothing is at fault or overflows, else 0.
     */
    int32_t passed;
    /**
     * 1 if the steps, each right alone, give other bits in one run than in turn, else 0.
     */
    int32_t interference;
    /**
     * In a check, the largest absolute difference between the outputs of a whole prediction and the CPU's.
     */
    double drift;
    /**
     * The nodes whose tensors overflow in half precision, as `keep_f32` takes them; empty if none does. It lives as
     * long as the report.
     */
    const char *overflowing_nodes;
} tachy_report_info;

/**
 * One step of a report. The strings are UTF-8, and live as long as the report.
 */
typedef struct tachy_step_info {
    /**
     * Set it to `sizeof(tachy_step_info)` before the call.
     */
    size_t struct_size;
    /**
     * What it computes, such as "gemm f32[128, 1536] k=384 + add,gelu".
     */
    const char *kernel;
    /**
     * How the device computes it.
     */
    const char *strategy;
    /**
     * The names of the ONNX nodes whose work it does.
     */
    const char *const *nodes;
    /**
     * The length of `nodes`.
     */
    size_t node_count;
    /**
     * Arithmetic operations of the direct method, a multiply-add counting as two.
     */
    uint64_t flops;
    /**
     * The size of what it reads and writes, with each element counted once.
     */
    uint64_t bytes;
    /**
     * In a check, whether it is right.
     */
    enum tachy_verdict verdict;
    /**
     * What is wrong with it, if it is faulty; else empty.
     */
    const char *message;
    /**
     * In a check, the largest absolute difference between its output and the CPU's.
     */
    double max_absolute;
    /**
     * In a profile, its median time in milliseconds.
     */
    double median_ms;
    /**
     * In a profile, its part of the time of all steps, from 0 to 1.
     */
    double share;
    /**
     * In a profile, billions of operations a second.
     */
    double gflops;
    /**
     * In a profile, billions of bytes a second.
     */
    double gbytes_per_s;
} tachy_step_info;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Runs each step of the executor's plan alone, on the inputs that the CPU computes for it, and judges its output.
 * End the report with `tachy_destroy_report`.
 *
 * A fault is a finding, so the call still succeeds. It takes its turn on the executor, for many times as long as a
 * prediction. `options` may be null.
 */
tachy_status tachy_check_model(tachy_executor executor,
                               const tachy_tensor *inputs,
                               size_t input_count,
                               const struct tachy_check_options *options,
                               tachy_report *report);

/**
 * Times each step of the executor's plan, in `runs` predictions after one to warm up. End the report with
 * `tachy_destroy_report`.
 *
 * On Vulkan the times are the device's timestamps. It takes its turn on the executor. If `runs` is 0, it is 1.
 */
tachy_status tachy_profile_model(tachy_executor executor,
                                 const tachy_tensor *inputs,
                                 size_t input_count,
                                 size_t runs,
                                 tachy_report *report);

/**
 * Writes one step of the executor's plan as a small ONNX model, with its inputs and expected outputs.
 *
 * `folder` is UTF-8, and must be new or empty. Nothing runs on the device. It takes its turn on the executor.
 */
tachy_status tachy_write_repro(tachy_executor executor,
                               const tachy_tensor *inputs,
                               size_t input_count,
                               size_t step,
                               const char *folder);

/**
 * Describes a report as a whole.
 */
tachy_status tachy_report_summary(tachy_report report, struct tachy_report_info *info);

/**
 * Describes step `index` of a report. The figures that the other kind of report has are 0.
 */
tachy_status tachy_report_step(tachy_report report, size_t index, struct tachy_step_info *info);

/**
 * Destroys a report, and with it the strings that it gave.
 */
tachy_status tachy_destroy_report(tachy_report report);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TACHY_DIAGNOSE_H */
