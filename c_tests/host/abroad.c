/* A user who writes one and a half as 1,5, and whose folders have spaces and other alphabets in their names. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "archive.h"
#include "harness.h"
#include "models.h"

#define FOLDER "Zoë's Modelle/"
#define NAME FOLDER "模型 №1"

static int file_has(const char *path, const char *text) {
    static char contents[1 << 16];
    FILE *file = fopen(path, "rb");
    CHECK(file);
    const size_t bytes = fread(contents, 1, sizeof contents, file);
    fclose(file);
    return memmem(contents, bytes, text, strlen(text)) != NULL;
}

/* Few machines have such a locale installed, so this writes glibc's file for one: its six items, and where each is. */
static void use_decimal_commas(void) {
    const struct {
        uint32_t magic, count, offsets[6];
        char point[4], separator[4], grouping[4];
        uint32_t wide_point, wide_separator;
        char encoding[8];
    } numeric = {0x20031115 ^ LC_NUMERIC, 6, {32, 36, 40, 44, 48, 52}, ",", ".", "\3\3", ',', '.', "UTF-8"};
    char text[8];
    CHECK(mkdir("commas", 0700) == 0 && setenv("LOCPATH", ".", 1) == 0);
    write_file("commas/LC_NUMERIC", &numeric, sizeof numeric);
    CHECK(setlocale(LC_NUMERIC, "commas") && sprintf(text, "%.1f", 1.5) && strcmp(text, "1,5") == 0);
}

static void numbers_keep_their_points(void) {
    float x[] = {2, 4};
    use_decimal_commas();
    setenv("TACHY_LOG_PATH", "all.log", 1);
    tachy_handle owner = new_handle(device, 1);
    OK(tachy_set_layer_mode(owner, tachy_layer_mode_log_trace | tachy_layer_mode_log_bench | tachy_layer_mode_log_times));
    OK(tachy_sscal(owner, 2, &(float){1.5f}, x, 1));
    OK(tachy_flush_profile());
    CHECK(x[1] == 6 && file_has("all.log", ",1.5,") && file_has("all.log", "--alpha 1.5"));
    CHECK(file_has("all.log", "total_ms: ") && !file_has("all.log", "total_ms: 0,"));
    OK(tachy_set_layer_mode(owner, 0));

    dense_case dense;
    tachy_result result;
    const char *description;
    tachy_executor executor = new_executor(owner, dense_model(NULL));
    make_dense_case(&dense, 1, 0);
    OK(tachy_predict(executor, dense.inputs, 2, &result));
    check_dense_result(result, &dense);
    OK(tachy_result_description(result, &description));
    CHECK(strstr(description, "[11.5, 4.5]"));
    OK(tachy_destroy_result(result));
    OK(tachy_destroy_executor(executor));
    OK(tachy_destroy_handle(owner));
    CHECK(strcmp(localeconv()->decimal_point, ",") == 0 && setlocale(LC_NUMERIC, "C") && !unsetenv("TACHY_LOG_PATH"));
}

static void functions_take_any_path_in_utf8(void) {
    tachy_program program;
    CHECK(mkdir(FOLDER, 0700) == 0);
    write_dense_weights(FOLDER "poids lourds é.bin");
    message model = dense_model("poids lourds é.bin");
    OK(tachy_load_program_from_memory(handle, model.data, model.bytes, FOLDER, &program));
    check_dense_program(program);
    save_model(NAME ".onnx", model);
    OK(tachy_load_program(handle, NAME ".onnx", &program));
    OK(tachy_trace_create(handle, NAME ".trace"));
    check_dense_program(program);
    OK(tachy_trace_close(handle));
    CHECK(file_has(NAME ".trace", "positive"));
    REFUSED(tachy_load_program(handle, NAME ".absent", &program), io_error, "模型 №1.absent");

    dense_case dense;
    make_dense_case(&dense, 1, 0);
    tachy_executor executor = new_executor(handle, dense_model(NULL));
    OK(tachy_write_repro(executor, dense.inputs, 2, 0, NAME));
    CHECK(file_has(NAME "/model.onnx", "MatMul"));
    OK(tachy_destroy_executor(executor));

    tachy_weights weights;
    tachy_denoiser denoiser;
    tachy_image_format rgb = {.datatype = tachy_datatype_f32_r, .channels = 3};
    tachy_denoise_options options = {.struct_size = sizeof options, .weights_path = NAME, .width = 1, .height = 1,
                                     .color = rgb, .albedo = rgb, .normal = rgb};
    make_archive();
    write_file(NAME "/rt_hdr_alb_nrm.tza", archive, archive_bytes);
    OK(tachy_load_weights(NAME "/rt_hdr_alb_nrm.tza", &weights));
    OK(tachy_destroy_weights(weights));
    OK(tachy_create_denoiser(handle, &options, &denoiser));
    OK(tachy_destroy_denoiser(denoiser));
}

/* Makes a call with the variable set, and finds `text` in the file that it names. */
static void check_variable(const char *variable, const char *ending, const char *layers, const char *text) {
    char path[128];
    sprintf(path, FOLDER "%s %s", variable, ending);
    if (!layers) write_file(path, text, strlen(text));
    CHECK(setenv(variable, path, 1) == 0 && setenv("TACHY_LAYER", layers ? layers : "", 1) == 0);
    tachy_handle owner = new_handle(device, 1);
    OK(tachy_sscal(owner, 1, &(float){2}, &(float){2}, 1));
    OK(tachy_flush_profile());
    OK(tachy_destroy_handle(owner));
    CHECK(unsetenv(variable) == 0 && unsetenv("TACHY_LAYER") == 0 && file_has(path, text));
}

/* The environment is in the user's encoding, which need not be UTF-8. */
static void variables_take_any_path(void) {
    static const char *const endings[] = {"模型 №1", "caf\xe9"};
    CHECK(mkdir(FOLDER, 0700) == 0);
    for (size_t i = 0; i < COUNT(endings); i++) {
        check_variable("TACHY_LOG_PATH", endings[i], "1", "sscal");
        check_variable("TACHY_LOG_TRACE_PATH", endings[i], "1", "sscal");
        check_variable("TACHY_LOG_BENCH_PATH", endings[i], "2", "scal");
        check_variable("ROCBLAS_LOG_PROFILE_PATH", endings[i], "4", "sscal");
        check_variable("TACHY_TRACE", endings[i], "0", "sscal");
        check_variable("TACHY_TUNING", endings[i], NULL, "tachy-tuning 1\n");
    }
}

int main(int argc, char **argv) {
    const test tests[] = {TEST(numbers_keep_their_points), TEST(functions_take_any_path_in_utf8),
                          TEST(variables_take_any_path)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
