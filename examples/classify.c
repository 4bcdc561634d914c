/* Prints the ImageNet class of a 224x224 picture: classify resnet18.onnx cat.ppm [cpu|vulkan] */
#include <stdio.h>
#include <stdlib.h>
#include <tachy.h>

enum { SIDE = 224, PIXELS = SIDE * SIDE, CLASSES = 1000 };
static float pixels[3][PIXELS], scores[CLASSES];

static void fail(const char *why) { fprintf(stderr, "classify: %s\n", why); exit(2); }
static void check(tachy_status status) { if (status != tachy_status_success) fail(tachy_last_error()); }

static void read_picture(const char *path) {
    static const float mean[3] = {0.485f, 0.456f, 0.406f}, deviation[3] = {0.229f, 0.224f, 0.225f};
    static unsigned char rgb[PIXELS][3];
    int width, height, white;
    FILE *file = fopen(path, "rb");
    if (!file) fail("cannot open the picture");
    if (fscanf(file, "P6 %4d %4d %4d%*c", &width, &height, &white) != 3 || width != SIDE || height != SIDE ||
        white != 255 || fread(rgb, sizeof rgb, 1, file) != 1)
        fail("the picture must be a 224x224 binary PPM with 8 bits a channel and no comments");
    fclose(file);
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < PIXELS; i++) pixels[c][i] = (rgb[i][c] / 255.0f - mean[c]) / deviation[c];
}

int main(int argc, char **argv) {
    if (argc < 3 || argc > 4) fail("usage: classify MODEL.onnx PICTURE.ppm [DEVICE]");
    read_picture(argv[2]);

    tachy_handle_options options = {.struct_size = sizeof options, .device = argv[3]}; /* null: TACHY_DEVICE */
    tachy_tensor input = {NULL, tachy_datatype_f32_r, 4, {1, 3, SIDE, SIDE}, pixels, sizeof pixels, 0};
    tachy_tensor output = {.datatype = tachy_datatype_f32_r, .data = scores, .bytes = sizeof scores};
    tachy_handle handle;
    tachy_program program;
    tachy_executor executor;
    check(tachy_create_handle_with_options(&options, &handle));
    check(tachy_load_program(handle, argv[1], &program));
    check(tachy_create_executor(handle, program, NULL, &executor));
    check(tachy_predict_into(executor, &input, 1, &output, 1, NULL));

    if (output.rank != 2 || output.dims[1] != CLASSES) fail("the model must give 1000 scores");
    int best = 0;
    for (int i = 1; i < CLASSES; i++) best = scores[i] > scores[best] ? i : best;
    printf("class %d, score %.3f\n", best, scores[best]);

    check(tachy_destroy_executor(executor));
    check(tachy_destroy_program(program));
    check(tachy_destroy_handle(handle));
    return 0;
}
