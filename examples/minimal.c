/* Runs a model on a black picture, and describes its outputs: minimal resnet18.onnx */
#include <stdio.h>
#include <tachy.h>

int main(int argc, char **argv) {
    static float pixels[3][224][224];
    tachy_tensor input = {NULL, tachy_datatype_f32_r, 4, {1, 3, 224, 224}, pixels, sizeof pixels, 0};
    tachy_handle handle;
    tachy_program program;
    tachy_executor executor;
    tachy_result result;
    const char *text;
    int failed = tachy_create_handle(&handle) ||
                 tachy_load_program(handle, argc > 1 ? argv[1] : "model.onnx", &program) ||
                 tachy_create_executor(handle, program, NULL, &executor) ||
                 tachy_predict(executor, &input, 1, &result) ||
                 tachy_result_description(result, &text);
    puts(failed ? tachy_last_error() : text);
    return failed;
}
