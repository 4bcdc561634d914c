/* Denoises a grey picture with model.onnx, which leaves it grey. */
#include <stdio.h>
#include <tachy.h>

int main(void) {
    float noisy[3 * 8 * 8], clean[3 * 8 * 8];
    for (int i = 0; i < 3 * 8 * 8; i++) noisy[i] = 0.5f;
    tachy_tensor input = {"noisy", tachy_datatype_f32_r, 4, {1, 3, 8, 8}, noisy, sizeof noisy, 0};
    tachy_tensor output = {"clean", tachy_datatype_f32_r, 0, {0}, clean, sizeof clean, 0};
    tachy_handle handle;
    tachy_program program;
    tachy_executor executor;
    if (tachy_create_handle(&handle) || tachy_load_program(handle, "model.onnx", &program) ||
        tachy_create_executor(handle, program, NULL, &executor) ||
        tachy_predict_into(executor, &input, 1, &output, 1, NULL)) {
        puts(tachy_last_error());
        return 1;
    }
    printf("%.1f\n", clean[100]);
    return tachy_destroy_executor(executor) || tachy_destroy_program(program) || tachy_destroy_handle(handle);
}
