/* Stages through the C interface, with the code that docs/stages.md quotes. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "harness.h"
#include "models.h"

#define check(call) OK(call)

static int near(float found, float expected) { return fabsf(found - expected) < 1e-5f; }

static void a_frame_is_letterboxed(void) {
    enum { width = 96, height = 48, pitch = 400 };
    static unsigned char pixels[height * pitch];
    for (size_t i = 0; i < sizeof pixels; i++) pixels[i] = i % pitch < 4 * width && i % 4 != 0 ? 0 : 255;
    tachy_program network = load_model(handle, one_node_model("Relu", 1)), program;
    tachy_executor executor;
    tachy_result result;

    tachy_pixel_options options = {
        .struct_size = sizeof options,
        .format = tachy_pixel_format_bgra8,
        .layout = tachy_pixel_layout_nchw,
        .width = 32, .height = 32, /* both may be left out if the model fixes its shape */
        .fit = tachy_pixel_fit_letterbox,
        .pad = {0.45f, 0.45f, 0.45f},
    };
    check(tachy_add_pixel_input(network, NULL, &options, &program));
    check(tachy_create_executor(handle, program, NULL, &executor));

    tachy_tensor frame = {NULL, tachy_datatype_u8_r, 3, {height, width, 4}, pixels, sizeof pixels, pitch};
    check(tachy_predict(executor, &frame, 1, &result));

    tachy_tensor output;
    OK(tachy_result_output(result, 0, &output));
    CHECK(output.rank == 4 && output.dims[1] == 3 && output.bytes == sizeof(float[3][32][32]));
    for (int i = 0; i < 3 * 32 * 32; i++) {
        int row = i / 32 % 32, blue = i / (32 * 32) == 2;
        CHECK(near(((const float *)output.data)[i], row < 8 || row >= 24 ? 0.45f : blue));
    }

    double box_x = 16, box_y = 24;
    tachy_placement place = {.struct_size = sizeof place};
    check(tachy_place_picture(&options, width, height, 32, 32, &place));
    double frame_x = (box_x - place.x) * place.scale_x, frame_y = (box_y - place.y) * place.scale_y;
    CHECK(frame_x == width / 2 && frame_y == height && place.width == 32 && place.height == 16);

    OK(tachy_destroy_result(result));
    OK(tachy_destroy_executor(executor));
    OK(tachy_destroy_program(program));
    OK(tachy_destroy_program(network));
}

static void each_format_comes_back(void) {
    static const struct { tachy_pixel_format format; tachy_datatype type; int channels; } formats[] = {
        {tachy_pixel_format_rgba8, tachy_datatype_u8_r, 4},    {tachy_pixel_format_bgra8, tachy_datatype_u8_r, 4},
        {tachy_pixel_format_rgb8, tachy_datatype_u8_r, 3},     {tachy_pixel_format_rgba16, tachy_datatype_u16_r, 4},
        {tachy_pixel_format_rgba16f, tachy_datatype_f16_r, 4}, {tachy_pixel_format_rgba32f, tachy_datatype_f32_r, 4},
    };
    for (size_t i = 0; i < COUNT(formats); i++) {
        tachy_program network = load_model(handle, one_node_model("Relu", 1)), half, whole;
        tachy_pixel_options options = {.struct_size = sizeof options, .layout = tachy_pixel_layout_nhwc};
        options.format = formats[i].format;
        OK(tachy_add_pixel_input(network, "x", &options, &half));
        OK(tachy_destroy_program(network));
        options.size_of = "x.pixels";
        OK(tachy_add_pixel_output(half, "y", &options, &whole));
        OK(tachy_destroy_program(half));

        tachy_executor executor;
        uint32_t given[4] = {0x3c003a10, 0x3d0030ff, 0x3e000000, 0}, found[4];
        tachy_tensor input = {"x.pixels", formats[i].type, 3, {1, 1, formats[i].channels}, given, sizeof given, 0};
        tachy_tensor output = {.name = "y.pixels", .data = found, .bytes = sizeof found};
        OK(tachy_create_executor(handle, whole, NULL, &executor));
        OK(tachy_predict_into(executor, &input, 1, &output, 1, NULL));
        size_t size = formats[i].type == tachy_datatype_u8_r ? 1 : formats[i].type == tachy_datatype_f32_r ? 4 : 2;
        CHECK(output.datatype == formats[i].type && output.dims[2] == formats[i].channels);
        CHECK(memcmp(found, given, 3 * size) == 0);
        OK(tachy_destroy_executor(executor));
        OK(tachy_destroy_program(whole));
    }
}

static int tone_map(void *user, const tachy_tensor *input, const tachy_tensor *output, const void *parameters) {
    float exposure;
    memcpy(&exposure, parameters, sizeof exposure);
    for (size_t i = 0; i < output->bytes / sizeof(float); i++) {
        float light = exposure * ((const float *)input->data)[i];
        ((float *)output->data)[i] = light / (1 + light);
    }
    return *(const int *)user;
}

static void custom_code_runs_on_both_devices(void) {
    static unsigned char spirv[1 << 14];
    FILE *file = fopen(TONE_MAP, "rb");
    CHECK(file != NULL);
    size_t spirv_bytes = fread(spirv, 1, sizeof spirv, file);
    fclose(file);
    int outcome = 0;
    tachy_program network = load_model(handle, one_node_model("Neg", 1)), program, whole;

    tachy_stage_options stage = {
        .struct_size = sizeof stage,
        .spirv = spirv, .spirv_bytes = spirv_bytes,
        .callback = tone_map, .user = &outcome,
        .parameter_bytes = sizeof(float),
    };
    check(tachy_add_stage_before(network, "x", &stage, &program));

    tachy_tensor column = {.datatype = tachy_datatype_f32_r, .rank = 2, .dims = {TACHY_INPUT_AXIS(1), 1}};
    stage.output = &column;
    OK(tachy_add_stage_after(program, NULL, &stage, &whole));
    memset(spirv, 0, sizeof spirv);

    tachy_executor executor;
    float light[] = {1, 3}, exposures[] = {1, -2}, found[2];
    tachy_tensor output = float_output("y.stage", found, sizeof found);
    tachy_tensor inputs[] = {{"x.stage", tachy_datatype_f32_r, 2, {1, 2}, light, sizeof light, 0},
                             {"x.stage.parameters", tachy_datatype_u8_r, 1, {4}, &exposures[0], 4, 0},
                             {"y.stage.parameters", tachy_datatype_u8_r, 1, {4}, &exposures[1], 4, 0}};
    OK(tachy_create_executor(handle, whole, NULL, &executor));
    OK(tachy_predict_into(executor, inputs, 3, &output, 1, NULL));
    CHECK(output.dims[0] == 2 && output.dims[1] == 1 && near(found[0], 0.5f) && near(found[1], 0.6f));
    exposures[1] = -4;
    OK(tachy_predict_into(executor, inputs, 3, &output, 1, NULL));
    CHECK(near(found[1], 0.75f));
    outcome = 7;
    if (on_cpu()) REFUSED(tachy_predict_into(executor, inputs, 3, &output, 1, NULL), invalid_value, "it returned 7");

    OK(tachy_destroy_executor(executor));
    OK(tachy_destroy_program(whole));
    OK(tachy_destroy_program(program));
    OK(tachy_destroy_program(network));
}

static void bad_arguments_are_named(void) {
    tachy_program network = load_model(handle, one_node_model("Relu", 1)), program = network;
    tachy_pixel_options options = {.struct_size = sizeof options, .format = (tachy_pixel_format)6};
    REFUSED(tachy_add_pixel_input(network, NULL, &options, &program), invalid_value, "6 is not a pixel format");
    CHECK(program == NULL);
    options = (tachy_pixel_options){.struct_size = sizeof options, .width = 5};
    REFUSED(tachy_add_pixel_output(network, NULL, &options, &program), invalid_size, "the size is 5x0");
    REFUSED(tachy_add_pixel_input(NULL, NULL, NULL, &program), invalid_handle, "program");
    REFUSED(tachy_add_pixel_input(network, NULL, NULL, NULL), invalid_pointer, "derived");
    REFUSED(tachy_add_pixel_input(network, "z", NULL, &program), invalid_value, "no input \"z\"");
    REFUSED(tachy_add_pixel_input(network, NULL, NULL, &program), invalid_size, "not NCHW or NHWC");
    tachy_placement place = {.struct_size = sizeof place};
    REFUSED(tachy_place_picture(NULL, 0, 1, 1, 1, &place), invalid_size, "the picture is 0x1");
    REFUSED(tachy_place_picture(NULL, 1, 1, 1, 1, NULL), invalid_pointer, "info");

    tachy_stage_options stage = {.struct_size = sizeof stage, .spirv_bytes = 12};
    REFUSED(tachy_add_stage_before(network, NULL, &stage, &program), invalid_pointer, "spirv");
    stage.spirv = "#version 460";
    REFUSED(tachy_add_stage_before(network, NULL, &stage, &program), invalid_value, "not SPIR-V");
    tachy_tensor shape = {.rank = 9};
    stage.output = &shape;
    REFUSED(tachy_add_stage_after(network, NULL, &stage, &program), invalid_size, "`output` has rank 9");
    REFUSED(tachy_add_stage_after(network, NULL, NULL, &program), invalid_value, "neither a shader nor a callback");
    OK(tachy_destroy_program(network));
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(a_frame_is_letterboxed), TEST(each_format_comes_back),
                                 TEST(custom_code_runs_on_both_devices), TEST(bad_arguments_are_named)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
