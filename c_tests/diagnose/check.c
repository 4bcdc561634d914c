/* Checks, profiles and repros. docs/checking.md quotes the first two tests. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"
#include "models.h"

#define check(call) OK(call)

static void a_sound_device_passes(void) {
    dense_case made;
    make_dense_case(&made, 5, 1);
    tachy_executor executor = new_executor(handle, dense_model(NULL));
    const tachy_tensor *inputs = made.inputs;
    size_t input_count = 2;

    tachy_report report;
    tachy_report_info summary = {.struct_size = sizeof summary};
    tachy_step_info step = {.struct_size = sizeof step};
    check(tachy_check_model(executor, inputs, input_count, NULL, &report));
    check(tachy_report_summary(report, &summary));
    if (summary.first_fault >= 0) {
        check(tachy_report_step(report, (size_t)summary.first_fault, &step));
        printf("%s (%s): %s\n", step.kernel, step.strategy, step.message);
        check(tachy_write_repro(executor, inputs, input_count, (size_t)summary.first_fault, "bug"));
    }

    CHECK(summary.passed == 1 && summary.first_fault == -1 && !summary.interference && summary.drift == 0);
    check_dense(executor, 5, 1);
    OK(tachy_destroy_executor(executor));
    CHECK(summary.step_count == 2);
    OK(tachy_report_step(report, 0, &step));
    CHECK(step.verdict == tachy_verdict_passed && step.message[0] == 0 && step.max_absolute == 0);
    CHECK(strcmp(step.kernel, "gemm f32[5, 2] k=3 + add") == 0 && step.strategy[0] != 0 && step.median_ms == 0);
    CHECK(step.node_count == 2 && step.nodes[0][0] != 0 && strcmp(step.nodes[0], step.nodes[1]) != 0);
    OK(tachy_destroy_report(report));
}

static void a_profile_has_each_steps_figures(void) {
    static float pixels[PICTURE_VALUES];
    tachy_executor executor = new_denoiser(handle, NULL);
    tachy_tensor input = {NULL, tachy_datatype_f32_r, 4, {1, 3, PICTURE_SIDE, PICTURE_SIDE}, pixels, sizeof pixels, 0};
    double shares = 0;

    tachy_report report;
    tachy_report_info summary = {.struct_size = sizeof summary};
    check(tachy_profile_model(executor, &input, 1, 3, &report));
    check(tachy_report_summary(report, &summary));
    for (size_t index = 0; index < summary.step_count; index++) {
        tachy_step_info step = {.struct_size = sizeof step};
        check(tachy_report_step(report, index, &step)); /* median_ms, share, gflops, gbytes_per_s */

        CHECK(step.verdict == tachy_verdict_unchecked && step.median_ms > 0 && step.bytes > 0);
        CHECK(fabs(step.gflops * step.median_ms * 1e6 - (double)step.flops) < 1);
        CHECK(fabs(step.gbytes_per_s * step.median_ms * 1e6 - (double)step.bytes) < 1);
        shares += step.share;
    }
    CHECK(fabs(shares - 1) < 1e-9 && summary.first_fault == -1 && !summary.passed);
    OK(tachy_destroy_report(report));
    OK(tachy_destroy_executor(executor));
}

static void a_repro_loads_and_replaces_nothing(void) {
    dense_case made;
    make_dense_case(&made, 3, 2);
    tachy_executor executor = new_executor(handle, dense_model(NULL));
    made.inputs[0].data = upload(handle, made.x, sizeof made.x);
    REFUSED(tachy_write_repro(executor, made.inputs, 2, 2, "bug"), invalid_value, "no step 2");
    CHECK(access("bug", F_OK) != 0);
    OK(tachy_write_repro(executor, made.inputs, 2, 1, "bug"));
    REFUSED(tachy_write_repro(executor, made.inputs, 2, 0, "bug"), io_error, "not empty");
    REFUSED(tachy_write_repro(executor, made.inputs, 2, 0, "bug/model.onnx/inner"), io_error, "inner");
    REFUSED(tachy_write_repro(executor, made.inputs, 2, 0, ""), io_error, "empty");
    REFUSED(tachy_write_repro(executor, made.inputs, 2, 0, NULL), invalid_pointer, "folder");

    tachy_program program;
    tachy_port_info port = {.struct_size = sizeof port};
    OK(tachy_load_program(handle, "bug/model.onnx", &program));
    OK(tachy_program_input(program, 0, &port));
    CHECK(strcmp(port.name, "sum") == 0 && port.dims[0] == 3 && port.dims[1] == 2);
    CHECK(access("bug/test_data_set_0/input_0.pb", R_OK) == 0 && access("bug/test_data_set_0/output_0.pb", R_OK) == 0);
    OK(tachy_destroy_program(program));
    OK(tachy_free(handle, made.inputs[0].data));
    OK(tachy_destroy_executor(executor));
}

static void bad_arguments_are_refused(void) {
    float table[2] = {1, 2};
    int64_t index[2] = {0, 2};
    tachy_tensor inputs[] = {{"x", tachy_datatype_f32_r, 1, {2}, table, sizeof table, 0},
                             {"index", tachy_datatype_i64_r, 1, {2}, index, sizeof index, 0}};
    tachy_executor executor = new_executor(handle, one_node_model("Gather", 2));
    tachy_check_options options = {.struct_size = sizeof options, .samples = SIZE_MAX};
    tachy_step_info step = {.struct_size = sizeof step};
    tachy_report report;
    REFUSED(tachy_check_model(executor, inputs, 2, NULL, &report), invalid_value, "\"only\" (Gather): index 2");
    CHECK(report == NULL);
    REFUSED(tachy_check_model(executor, inputs, 1, NULL, &report), invalid_value, "\"index\" is missing");
    REFUSED(tachy_check_model(NULL, inputs, 2, NULL, &report), invalid_handle, "executor");
    REFUSED(tachy_profile_model(executor, NULL, 2, 1, &report), invalid_pointer, "inputs");
    REFUSED(tachy_profile_model(executor, inputs, 2, 1, NULL), invalid_pointer, "report");
    index[1] = 1;
    OK(tachy_check_model(executor, inputs, 2, &options, &report));
    REFUSED(tachy_report_step(report, 1, &step), invalid_value, "no step 1");
    REFUSED(tachy_report_summary(report, NULL), invalid_pointer, "info");
    OK(tachy_destroy_report(report));
    REFUSED(tachy_report_step(report, 0, &step), invalid_handle, "report");
    OK(tachy_destroy_executor(executor));
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(a_sound_device_passes),
        TEST(a_profile_has_each_steps_figures),
        TEST(a_repro_loads_and_replaces_nothing),
        TEST(bad_arguments_are_refused),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
