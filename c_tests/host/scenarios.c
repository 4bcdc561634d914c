#include "scenarios.h"

#include <stdlib.h>

#include "archive.h"

static struct {
    tachy_status (*destroy)(void *);
    void *object;
} owned[32];
static size_t owned_count;
static uint64_t digest;

void own(tachy_status (*destroy)(void *), void *object) {
    CHECK(owned_count < COUNT(owned));
    owned[owned_count].destroy = destroy;
    owned[owned_count++].object = object;
}

void note(const void *data, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) digest = (digest + ((const unsigned char *)data)[i] + 1) * 0x100000001b3;
}

uint64_t end_scenario(void) {
    for (; owned_count > 0; owned_count--) OK(owned[owned_count - 1].destroy(owned[owned_count - 1].object));
    uint64_t ended = digest;
    digest = 0;
    return ended;
}

static tachy_status free_host(void *memory) { return free(memory), tachy_status_success; }
static tachy_status free_device(void *memory) { return tachy_free(NULL, memory); }

tachy_program insist_on_program(tachy_handle owner, message model) {
    tachy_program program;
    own(free_host, model.data);
    INSIST(tachy_load_program_from_memory(owner, model.data, model.bytes, NULL, &program));
    OWN(tachy_destroy_program, program);
    return program;
}

void *insist_on_memory(tachy_handle owner, const void *values, size_t bytes) {
    void *memory;
    INSIST(tachy_malloc(owner, &memory, bytes));
    own(free_device, memory);
    INSIST(tachy_memcpy(owner, memory, values, bytes));
    return memory;
}

static tachy_executor insist_on_executor(tachy_handle owner, tachy_program program, tachy_executor_options options) {
    tachy_executor executor;
    options.struct_size = sizeof options;
    INSIST(tachy_create_executor(owner, program, &options, &executor));
    OWN(tachy_destroy_executor, executor);
    return executor;
}

static tachy_status predict_later(tachy_executor executor, const tachy_tensor *inputs, size_t count,
                                  tachy_result *result) {
    TRY(tachy_predict_async(executor, inputs, count, NULL, result));
    tachy_status status = tachy_result_wait(*result, -1);
    if (status != tachy_status_success) OK(tachy_destroy_result(*result));
    return status;
}

/* Predicts, by turns at once and asynchronously, and notes the first output. */
static void predict(tachy_handle owner, tachy_executor executor, const tachy_tensor *inputs, size_t count, int turn) {
    static float values[PICTURE_VALUES];
    tachy_result result;
    tachy_tensor output;
    INSIST((turn % 2 ? predict_later : tachy_predict)(executor, inputs, count, &result));
    OWN(tachy_destroy_result, result);
    OK(tachy_result_output(result, 0, &output));
    CHECK(output.bytes > 0 && output.bytes <= sizeof values);
    INSIST(tachy_memcpy(owner, values, output.data, output.bytes));
    note(values, output.bytes);
}

/* Numbers between -5 and 5, some of them zero. */
static float *fill(float *values, size_t count, int seed) {
    for (size_t i = 0; i < count; i++) values[i] = (float)((int)(i * 7 + seed) % 11 - 5);
    return values;
}

static void predictions(tachy_handle owner) {
    tachy_executor_options options = {.max_plans = 1, .device_results = 1};
    tachy_executor executor = insist_on_executor(owner, insist_on_program(owner, dense_model(NULL)), options);
    dense_case dense;
    make_dense_case(&dense, 3, 1);
    predict(owner, executor, dense.inputs, 2, 1);
    make_dense_case(&dense, MAX_BATCH, 2);
    dense.inputs[0].data = insist_on_memory(owner, dense.x, sizeof dense.x);
    predict(owner, executor, dense.inputs, 2, 0);

    tachy_report report;
    INSIST(tachy_profile_model(executor, dense.inputs, 2, 1, &report));
    OWN(tachy_destroy_report, report);
}

/* Loading folds and packs its weights, and planning transforms them. */
static void convolutions(tachy_handle owner) {
    static float noisy[3 * 16 * 16];
    tachy_tensor input = {"noisy", tachy_datatype_f32_r, 4, {1, 3, 16, 16}, noisy, sizeof noisy, 0};
    tachy_program program;
    fill(noisy, COUNT(noisy), 0);
    INSIST(tachy_load_program(owner, DENOISER, &program));
    OWN(tachy_destroy_program, program);
    predict(owner, insist_on_executor(owner, program, (tachy_executor_options){0}), &input, 1, 0);
}

static void control_flow(tachy_handle owner) {
    tachy_program program = insist_on_program(owner, branching_model());
    tachy_executor executor = insist_on_executor(owner, program, (tachy_executor_options){0});
    static float x[300];
    tachy_tensor input = float_input("x", fill(x, COUNT(x), 0), COUNT(x));
    for (int turn = 0; turn < 2; turn++) {
        x[0] = turn ? 100 : -100;
        predict(owner, executor, &input, 1, turn);
    }
}

/* A failed prediction that changed the state would change every later sum. */
static void state(tachy_handle owner) {
    tachy_executor_options options = {.state = &(tachy_state_pair){"past", "present"}, .state_count = 1};
    tachy_executor executor = insist_on_executor(owner, insist_on_program(owner, appending_model()), options);
    static const size_t counts[] = {3, 1, 500};
    static float x[500], past[504];
    for (size_t turn = 0; turn < COUNT(counts); turn++) {
        tachy_tensor input = float_input("x", fill(x, counts[turn], 1), counts[turn]);
        predict(owner, executor, &input, 1, (int)turn);
    }
    tachy_tensor saved = float_output("past", past, sizeof past);
    INSIST(tachy_read_state(executor, &saved));
    note(past, sizeof past);
}

enum { SIDE = 24, ELEMENTS = SIDE * SIDE };

/* A failure may lose what was enqueued before it, so this starts from the host's values and ends there. */
static tachy_status blas_on_the_device(tachy_handle owner, const float *from, float *a, float *c, float *to) {
    const float one = 1, zero = 0;
    TRY(tachy_set_matrix(SIDE - 1, SIDE, sizeof one, from, SIDE, a, SIDE));
    TRY(tachy_sgemm(owner, tachy_operation_none, tachy_operation_transpose, SIDE, SIDE, SIDE, &one, a, SIDE, a, SIDE,
                    &zero, c, SIDE));
    TRY(tachy_saxpy_batched(owner, SIDE, &one, (const float *[]){a, a + 1}, 1, (float *[]){c, c + SIDE}, 1, 2));
    TRY(tachy_sdot(owner, ELEMENTS, a, 1, c, 1, to));
    return tachy_get_vector(SIDE, sizeof one, c, 2, to + 1, 1);
}

static void blas(tachy_handle owner) {
    static float a[ELEMENTS], b[ELEMENTS], found[1 + SIDE];
    const float half = 0.5f;
    fill(a, ELEMENTS, 0), fill(b, ELEMENTS, 3);
    /* These work in place, so one that failed must have written nothing. */
    INSIST(tachy_saxpy(owner, SIDE, &half, a, 2, b, 3));
    INSIST(tachy_sswap(owner, ELEMENTS, a, 1, b, 1));
    INSIST(tachy_strsm(owner, tachy_side_left, tachy_fill_lower, tachy_operation_none, tachy_diagonal_unit, 4, SIDE,
                       &half, a, SIDE, b, SIDE));
    note(a, sizeof a), note(b, sizeof b);
    float *there = insist_on_memory(owner, a, sizeof a), *product = insist_on_memory(owner, a, sizeof a);
    INSIST(blas_on_the_device(owner, b, there, product, found));
    note(found, sizeof found);
}

static void denoising(tachy_handle owner) {
    enum { WIDTH = 5, HEIGHT = 3, VALUES = WIDTH * HEIGHT * 3 };
    float color[VALUES], output[VALUES];
    for (int i = 0; i < VALUES; i++) color[i] = 0.1f * (float)(1 + i % 7);
    if (archive_bytes == 0) make_archive();
    tachy_image_format rgb = {.datatype = tachy_datatype_f32_r, .channels = 3};
    tachy_denoise_options options = {.struct_size = sizeof options, .weights = archive, .weights_bytes = archive_bytes,
                                     .width = WIDTH, .height = HEIGHT, .color = rgb, .albedo = rgb, .normal = rgb};
    tachy_denoiser denoiser;
    INSIST(tachy_create_denoiser(owner, &options, &denoiser));
    OWN(tachy_destroy_denoiser, denoiser);
    INSIST(tachy_denoise(denoiser, color, color, color, output, NULL, NULL));
    note(output, sizeof output);
}

const scenario SCENARIOS[] = {TEST(predictions), TEST(control_flow), TEST(state),
                              TEST(blas),        TEST(convolutions), TEST(denoising)};
