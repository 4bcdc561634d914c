/* Predictions whose shapes keep changing, far beyond the plan cache, hold no more memory as they go on. */
#include "harness.h"
#include "models.h"
#include "usage.h"

enum { LONGEST = 997 };

static float ones[3 * LONGEST];
static tachy_executor dense, branching, appending;

static tachy_tensor predict(tachy_executor executor, const tachy_tensor *inputs, size_t count, int is_asynchronous) {
    static tachy_result result;
    tachy_tensor output;
    if (result) OK(tachy_destroy_result(result));
    result = NULL;
    if (!executor) return (tachy_tensor){0};
    OK(is_asynchronous ? tachy_predict_async(executor, inputs, count, NULL, &result)
                       : tachy_predict(executor, inputs, count, &result));
    OK(tachy_result_wait(result, -1));
    OK(tachy_result_output(result, 0, &output));
    return output;
}

/* Three predictions. The sizes start with the largest, and none comes again in fewer than `LONGEST` turns. */
static void take_turn(int turn) {
    const size_t size = LONGEST - (size_t)turn * 389 % LONGEST;
    tachy_tensor inputs[] = {{"x", tachy_datatype_f32_r, 2, {(int64_t)size, 3}, ones, sizeof ones, 0},
                             float_input("shift", ones, 2)};
    CHECK(((float *)predict(dense, inputs, 2, turn % 16 == 0).data)[2 * size - 1] == 9);
    inputs[0] = float_input("x", ones, size);
    CHECK(predict(branching, inputs, 1, 0).bytes == inputs[0].bytes);
    if (turn % 50 == 0) OK(tachy_reset_state(appending));
    inputs[0] = float_input("x", ones, 1);
    CHECK(*(float *)predict(appending, inputs, 1, 0).data == (float)(turn % 50 + 1));
}

static void memory_stays_flat(void) {
    /* Whole periods of the state, so that both measurements find it as long. */
    const int settling = 1000;
    const int turns = is_long_run() ? 33350 : on_cpu() ? 6000 : 300;
    for (size_t i = 0; i < COUNT(ones); i++) ones[i] = 1;
    tachy_executor_options options = {.struct_size = sizeof options, .state_count = 1,
                                      .state = &(tachy_state_pair){"past", "present"}};
    tachy_program program = load_model(handle, appending_model());
    OK(tachy_create_executor(handle, program, &options, &appending));
    dense = new_executor(handle, dense_model(NULL));
    branching = new_executor(handle, branching_model());

    size_t tensors_before, tensors;
    for (int turn = 0; turn < settling; turn++) take_turn(turn);
    OK(tachy_get_memory_usage(handle, &tensors_before, NULL));
    const usage before = measure_usage();
    for (int turn = settling; turn < settling + turns; turn++) take_turn(turn);
    OK(tachy_get_memory_usage(handle, &tensors, NULL));
    /* The cached plans are those of the last shapes, and the C library's blocks grow a little as they are reused. */
    CHECK(tensors <= tensors_before + (64 << 10));
    CHECK(is_flat_since(before, on_cpu() ? 192 << 10 : 1 << 20, is_long_run()));

    predict(NULL, NULL, 0, 0);
    OK(tachy_destroy_program(program));
    for (tachy_executor *each = (tachy_executor[]){dense, branching, appending, NULL}; *each; each++)
        OK(tachy_destroy_executor(*each));
}

int main(int argc, char **argv) {
    const test tests[] = {TEST(memory_stays_flat)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
