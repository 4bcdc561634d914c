/* The denoiser from C, with the code of docs/denoise.md. */
#include <math.h>
#include <string.h>

#include "archive.h"
#include "harness.h"

enum { WIDTH = 21, HEIGHT = 6, PIXELS = WIDTH * HEIGHT };

static float color[PIXELS * 4], albedo[PIXELS * 3], normal[PIXELS * 3], output[PIXELS * 4];

static void check_output(float tolerance) {
    for (size_t i = 0; i < COUNT(output); i++) CHECK(fabsf(output[i] - color[i]) <= tolerance * color[i]);
    memset(output, 0, sizeof output);
}

static tachy_denoise_options in_memory(void) {
    tachy_image_format rgb = {.datatype = tachy_datatype_f32_r, .channels = 3}, rgba = rgb;
    rgba.channels = 4;
    return (tachy_denoise_options){.struct_size = sizeof(tachy_denoise_options), .weights = archive,
                                   .weights_bytes = archive_bytes, .width = WIDTH, .height = HEIGHT,
                                   .color = rgba, .albedo = rgb, .normal = rgb, .precision = "f32"};
}

static void the_manual_denoises_from_a_folder(void) {
    const char *folder = ".";
    size_t width = WIDTH, height = HEIGHT;
    write_file("rt_hdr_alb_nrm.tza", archive, archive_bytes);

    tachy_denoise_options options = {
        .struct_size = sizeof options,
        .weights_path = folder,
        .width = width,
        .height = height,
        .color = {.datatype = tachy_datatype_f32_r, .channels = 4},
        .albedo = {.datatype = tachy_datatype_f32_r, .channels = 3},
        .normal = {.datatype = tachy_datatype_f32_r, .channels = 3},
    };
    tachy_denoiser denoiser;
    tachy_status status = tachy_create_denoiser(handle, &options, &denoiser);
    if (status == tachy_status_success) {
        status = tachy_denoise(denoiser, color, albedo, normal, output, NULL, NULL);
        tachy_destroy_denoiser(denoiser);
    }

    OK(status);
    // Vulkan takes f16 by default, and the HDR curve magnifies its rounding.
    check_output(1e-2f);
    REFUSED(tachy_denoise(denoiser, color, albedo, normal, output, NULL, NULL), invalid_handle, "destroyed");
}

static void interleaved_images_are_denoised_in_place_on_the_device(void) {
    static float frame[PIXELS][9], after[PIXELS][9];
    for (size_t i = 0; i < PIXELS * 9; i++) frame[i / 9][i % 9] = 0.01f * (float)(1 + i % 97);
    tachy_denoise_options options = in_memory();
    options.albedo.pixel_stride_bytes = sizeof frame[0];
    options.color = options.normal = options.albedo;
    tachy_denoiser denoiser;
    OK(tachy_create_denoiser(handle, &options, &denoiser));
    float *on_device = upload(handle, frame, sizeof frame);
    OK(tachy_denoise(denoiser, on_device, on_device + 3, on_device + 6, on_device, NULL, NULL));
    OK(tachy_memcpy(handle, after, on_device, sizeof after));
    for (size_t i = 0; i < PIXELS; i++)
        for (size_t c = 0; c < 9; c++) CHECK(fabsf(after[i][c] - frame[i][c]) <= (c < 3 ? 1e-3f : 0));
    REFUSED(tachy_denoise(denoiser, frame, frame, on_device + 7, on_device, NULL, NULL), invalid_size, "normal");
    OK(tachy_free(handle, on_device));
    OK(tachy_destroy_denoiser(denoiser));
}

static int cancel_halfway(void *denoiser, double share) {
    REFUSED(tachy_denoise(denoiser, color, albedo, normal, output, NULL, NULL), invalid_value, "another call");
    return share < 0.5;
}

static void a_cancelled_denoiser_runs_again(void) {
    tachy_denoise_options options = in_memory();
    tachy_denoiser denoiser;
    OK(tachy_create_denoiser(handle, &options, &denoiser));
    REFUSED(tachy_denoise(denoiser, color, albedo, normal, output, cancel_halfway, denoiser), cancelled, "callback");
    REFUSED(tachy_denoise(denoiser, color, NULL, normal, output, NULL, NULL), invalid_pointer, "albedo");
    OK(tachy_denoise(denoiser, color, albedo, normal, output, NULL, NULL));
    check_output(1e-3f);
    tachy_denoiser_info info = {.struct_size = sizeof info};
    OK(tachy_get_denoiser_info(denoiser, &info));
    CHECK(info.tile_rows == 1 && info.tile_columns == 1 && info.working_bytes > sizeof output);
    OK(tachy_destroy_denoiser(denoiser));
}

static tachy_tensor image(float *data, int64_t channels) {
    return (tachy_tensor){.datatype = tachy_datatype_f32_r, .rank = 3, .dims = {HEIGHT, WIDTH, channels}, .data = data,
                          .bytes = PIXELS * (size_t)channels * sizeof *data};
}

static void its_program_outlives_it_and_runs_asynchronously(void) {
    tachy_denoise_options options = in_memory();
    tachy_denoiser denoiser;
    tachy_program program;
    tachy_executor executor;
    tachy_result result;
    OK(tachy_create_denoiser(handle, &options, &denoiser));
    OK(tachy_denoiser_program(denoiser, &program));
    OK(tachy_destroy_denoiser(denoiser));
    OK(tachy_create_executor(handle, program, NULL, &executor));
    tachy_tensor inputs[] = {image(color, 4), image(albedo, 3), image(normal, 3)}, target = image(output, 4);
    tachy_async_options how = {.struct_size = sizeof how, .outputs = &target, .output_count = 1};
    OK(tachy_predict_async(executor, inputs, COUNT(inputs), &how, &result));
    OK(tachy_result_wait(result, -1));
    check_output(1e-3f);
    OK(tachy_destroy_result(result));
    OK(tachy_destroy_executor(executor));
    OK(tachy_destroy_program(program));
}

static void bad_options_are_named(void) {
    tachy_denoiser denoiser;
    tachy_denoise_options options = in_memory();
    REFUSED(tachy_create_denoiser(handle, NULL, &denoiser), invalid_pointer, "options");
    options.weights_bytes -= 1;
    REFUSED(tachy_create_denoiser(handle, &options, &denoiser), invalid_model, "ends too early");
    options.weights_path = ".";
    REFUSED(tachy_create_denoiser(handle, &options, &denoiser), invalid_value, "either");
    options.mode = (tachy_denoise_mode)5;
    REFUSED(tachy_create_denoiser(handle, &options, &denoiser), invalid_value, "mode");
    options.albedo.datatype = tachy_datatype_u8_r;
    REFUSED(tachy_create_denoiser(handle, &options, &denoiser), invalid_value, "albedo.datatype");
    CHECK(denoiser == NULL);
}

int main(int argc, char **argv) {
    const test tests[] = {TEST(the_manual_denoises_from_a_folder),
                          TEST(interleaved_images_are_denoised_in_place_on_the_device),
                          TEST(a_cancelled_denoiser_runs_again),
                          TEST(its_program_outlives_it_and_runs_asynchronously), TEST(bad_options_are_named)};
    make_archive();
    for (size_t i = 0; i < COUNT(color); i++) color[i] = 0.1f * (float)(1 + i % 53);
    return run_tests(argc, argv, tests, COUNT(tests));
}
