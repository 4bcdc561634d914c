/* Predictions on pointers, recorded into the engine's command buffers or submitted without waiting. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "fixture.h"

static void slots_and_pointers_change_from_job_to_job(void) {
    open_engine();
    tachy_vulkan_prepare_options options = {.struct_size = sizeof options, .slots = 2, .pointers_only = 1};
    tachy_vulkan_prepared prepared = prepare_dense(&options);
    dense_job jobs[5];
    for (int i = 0; i < 5; i++) make_dense_job(&jobs[i], i % 2, i);
    for (int i = 0; i < 5; i++) OK(tachy_vulkan_record(prepared, commands, &jobs[i].job));
    CHECK(!is_computed(&jobs[0]));
    run_frame();
    for (int i = 0; i < 5; i++) CHECK(is_computed(&jobs[i]));
    jobs[0].job.output_count = 1;
    REFUSED(tachy_vulkan_record(prepared, commands, &jobs[0].job), invalid_value, "\"positive\": it is left out");
    close_engine();
}

static void names_choose_and_outputs_may_be_left_out(void) {
    open_engine();
    tachy_vulkan_prepared prepared = prepare_dense(NULL);
    dense_job dense;
    make_dense_job(&dense, 1, 3);
    tachy_vulkan_tensor inputs[] = {{.name = "shift", .data = dense.inputs[1].data},
                                    {.name = "x", .data = dense.inputs[0].data}};
    tachy_vulkan_tensor output = {.name = "positive", .data = dense.outputs[0].data};
    OK(tachy_vulkan_record(prepared, commands, &(tachy_vulkan_job){sizeof dense.job, 1, 0, 0, inputs, 2, &output, 1}));
    run_frame();
    CHECK(holds(output.data, dense.values.positive, dense.values.output_bytes));

    tachy_tensor described;
    OK(tachy_vulkan_get_output(prepared, 1, &described));
    CHECK(strcmp(described.name, "positive") == 0 && described.rank == 2 && described.dims[0] == DENSE_BATCH);
    CHECK(described.bytes == dense.values.output_bytes && !described.data);
    REFUSED(tachy_vulkan_get_output(prepared, 2, &described), invalid_value, "no output 2");
    close_engine();
}

static void steps_carry_their_onnx_names(void) {
    open_engine();
    tachy_vulkan_prepared prepared = prepare_dense(NULL);
    dense_job dense;
    const char *name;
    size_t count;
    uint64_t work;
    OK(tachy_vulkan_get_step_count(prepared, &count));
    OK(tachy_vulkan_get_step(prepared, 0, &name, &work));
    CHECK(count == 2 && strcmp(name, "multiply, add") == 0 && work > 0);
    REFUSED(tachy_vulkan_get_step(prepared, 2, &name, NULL), invalid_value, "no step 2");
    make_dense_job(&dense, 0, 0);
    spy_labels();
    OK(tachy_vulkan_record(prepared, commands, &dense.job));
    CHECK(strcmp(spy_labels(), "multiply, add;clamp;") == 0);
    close_engine();
}

/* One slot's steps are recorded, and the other's are submitted between them. */
static void interleaved_steps_give_the_bits_of_a_prediction(void) {
    open_engine();
    static float pictures[2][PICTURE_VALUES], expected[PICTURE_VALUES];
    for (int i = 0; i < 2 * PICTURE_VALUES; i++) pictures[i % 2][i / 2] = (float)(i * 37 % 101) / 100;
    tachy_tensor shape = {.datatype = tachy_datatype_f32_r, .rank = 4, .dims = {1, 3, PICTURE_SIDE, PICTURE_SIDE}};
    tachy_program program;
    OK(tachy_load_program(adopted, DENOISER, &program));
    tachy_vulkan_prepared prepared = prepare(program, &shape, 1, NULL);
    tachy_vulkan_tensor tensors[4] = {{0}};
    for (int i = 0; i < 4; i++) tensors[i].data = on_device(pictures[i % 2], sizeof expected);

    size_t count;
    OK(tachy_vulkan_get_step_count(prepared, &count));
    for (size_t step = 0; step < count; step++) {
        tachy_vulkan_job job = {sizeof job, 0, step, 1, &tensors[0], 1, &tensors[2], 1};
        OK(tachy_vulkan_record(prepared, commands, &job));
        run_frame();
        job = (tachy_vulkan_job){sizeof job, 1, step, 1, &tensors[1], 1, &tensors[3], 1};
        OK(tachy_vulkan_submit(prepared, &job));
    }
    OK(tachy_vulkan_finish(prepared, 1));

    tachy_executor executor = new_denoiser(adopted, NULL);
    for (int i = 0; i < 2; i++) {
        tachy_tensor output = float_output(NULL, expected, sizeof expected);
        shape.data = pictures[i];
        shape.bytes = sizeof expected;
        OK(tachy_predict_into(executor, &shape, 1, &output, 1, NULL));
        CHECK(holds(tensors[2 + i].data, expected, sizeof expected));
    }
    OK(tachy_destroy_executor(executor));
    close_engine();
}

static void a_custom_stage_reads_padded_rows(void) {
    open_engine();
    static unsigned char spirv[1 << 14];
    FILE *file = fopen(TONE_MAP, "rb");
    CHECK(file);
    tachy_stage_options stage = {.struct_size = sizeof stage, .spirv = spirv, .parameter_bytes = sizeof(float)};
    stage.spirv_bytes = fread(spirv, 1, sizeof spirv, file);
    fclose(file);
    tachy_program model = load_model(adopted, one_node_model("Neg", 1)), staged;
    OK(tachy_add_stage_before(model, NULL, &stage, &staged));
    OK(tachy_destroy_program(model));

    float light[] = {0.5f, 99, 99, 1.5f}, exposure = 2, found[2];
    tachy_tensor shapes[] = {{.datatype = tachy_datatype_f32_r, .rank = 2, .dims = {2, 1}, .row_stride_bytes = 12},
                             {.datatype = tachy_datatype_u8_r, .rank = 1, .dims = {4}}};
    tachy_vulkan_prepared prepared = prepare(staged, shapes, 2, NULL);
    tachy_vulkan_tensor inputs[] = {{.data = on_device(light, 12)}, {.data = on_device(&exposure, 4)}};
    tachy_vulkan_tensor output = {.data = on_device(light, sizeof found)};
    tachy_vulkan_job job = {sizeof job, 0, 0, 0, inputs, 2, &output, 1};
    REFUSED(tachy_vulkan_record(prepared, commands, &job), invalid_size, "16 bytes at offset 0 run past");
    inputs[0].data = on_device(light, sizeof light);
    OK(tachy_vulkan_record(prepared, commands, &job));
    run_frame();
    OK(tachy_memcpy(adopted, found, output.data, sizeof found));
    CHECK(fabsf(found[0] + 0.5f) < 1e-6f && fabsf(found[1] + 0.75f) < 1e-6f);
    close_engine();
}

#define REFUSED_WITH(change, status, cause)                                                                            \
    do {                                                                                                               \
        dense_job it = dense;                                                                                          \
        it.job.inputs = it.inputs;                                                                                     \
        it.job.outputs = it.outputs;                                                                                   \
        change;                                                                                                        \
        REFUSED(tachy_vulkan_record(prepared, commands, &it.job), status, cause);                                      \
        REFUSED(tachy_vulkan_submit(prepared, &it.job), status, cause);                                                \
    } while (0)

static void a_bad_job_writes_nothing_and_loses_nothing(void) {
    open_engine();
    tachy_vulkan_prepared prepared = prepare_dense(NULL);
    dense_job dense;
    make_dense_job(&dense, 0, 2);
    char *roomy = on_device(&dense.values, 512), *elsewhere = upload(handle, &dense.values, 512);
    char *freed = upload(adopted, &dense.values, 512);
    OK(tachy_free(adopted, freed));
    REFUSED_WITH(it.job.first_step = 1, invalid_value, "goes on at step 0, not at 1");
    dense.job.step_count = 1;
    OK(tachy_vulkan_record(prepared, commands, &dense.job));

    REFUSED_WITH(it.job.slot = 2, invalid_value, "no slot 2");
    REFUSED_WITH(it.job.step_count = 3, invalid_value, "pass the count of 2");
    REFUSED_WITH(it.job.first_step = SIZE_MAX, invalid_value, "pass the count of 2");
    REFUSED_WITH(it.job.struct_size = 0, invalid_value, "struct_size");
    REFUSED_WITH(it.job.inputs = NULL, invalid_pointer, "`inputs`");
    REFUSED_WITH(it.job.input_count = 1, invalid_value, "input \"shift\": it is missing");
    REFUSED_WITH(it.inputs[1].name = "x", invalid_value, "input \"x\": it is given twice");
    REFUSED_WITH(it.outputs[0].name = "x", invalid_value, "no output \"x\"");
    REFUSED_WITH(it.inputs[0].data = NULL, invalid_pointer, "null");
    REFUSED_WITH(it.inputs[0].data = it.values.x, invalid_pointer, "their own device");
    REFUSED_WITH(it.inputs[0].data = elsewhere, invalid_pointer, "their own device");
    REFUSED_WITH(it.inputs[0].data = freed, invalid_pointer, "freed");
    REFUSED_WITH(it.inputs[0].data = roomy + 4, invalid_pointer, "aligned to 16");
    REFUSED_WITH(it.outputs[1].data = roomy + 464, invalid_size, "output \"positive\": 64 bytes at offset 464");
    REFUSED_WITH(it.outputs[1].data = it.outputs[0].data, invalid_pointer, "\"sum\" and output \"positive\" overlap");
    REFUSED_WITH((it.inputs[0].data = roomy, it.outputs[0].data = roomy + 80), invalid_pointer, "overlap");
    REFUSED_WITH((it.job.first_step = 1, it.inputs[0].data = roomy), invalid_value, "moved since step 0");
    REFUSED(tachy_vulkan_record(prepared, NULL, &dense.job), invalid_pointer, "command_buffer");
    REFUSED(tachy_vulkan_record(NULL, commands, &dense.job), invalid_handle, "null");

    dense.job.first_step = 1;
    OK(tachy_vulkan_record(prepared, commands, &dense.job));
    run_frame();
    CHECK(is_computed(&dense));
    OK(tachy_free(handle, elsewhere));
    close_engine();
}

static void what_cannot_be_recorded_is_refused_at_prepare(void) {
    open_engine();
    int64_t sizes[] = {2, 2};
    tachy_tensor inputs[] = {{.datatype = tachy_datatype_f32_r, .rank = 1, .dims = {4}},
                             {.datatype = tachy_datatype_i64_r, .rank = 1, .dims = {2}, .data = sizes, .bytes = 16}};
    message graph = {0};
    add_input(&graph, "x", ONNX_FLOAT, "?");
    add_input(&graph, "sizes", ONNX_INT64, "2");
    add_node(&graph, "measure", "Shape", "x", "shape");
    add_node(&graph, "harmless", "Reshape", "x,shape", "same");
    add_node(&graph, "compute", "Abs", "sizes", "wanted");
    add_node(&graph, "guilty", "Reshape", "same,wanted", "y");
    add_output(&graph, "y", ONNX_FLOAT, NULL);
    tachy_program program = load_model(adopted, finish_model(graph));
    tachy_program relu = load_model(adopted, one_node_model("Relu", 1));
    tachy_vulkan_prepared prepared;
    REFUSED(tachy_vulkan_prepare(adopted, program, inputs, 2, NULL, &prepared), not_implemented,
            "node \"guilty\" (Reshape): it depends on values that only a prediction has");
    tachy_vulkan_prepare_options options = {.struct_size = sizeof options, .slots = 65};
    REFUSED(tachy_vulkan_prepare(adopted, relu, inputs, 1, &options, &prepared), invalid_value, "65 slots");
    REFUSED(tachy_vulkan_prepare(adopted, relu, inputs, 0, NULL, &prepared), invalid_value, "\"x\" is missing");
    REFUSED(tachy_vulkan_prepare(handle, relu, inputs, 1, NULL, &prepared), invalid_value, "Tachy's own");
    inputs[0].dims[0] = 1 << 24;
    spy_fail("vkAllocateMemory", 1, 1, VK_ERROR_OUT_OF_DEVICE_MEMORY);
    REFUSED(tachy_vulkan_prepare(adopted, relu, inputs, 1, NULL, &prepared), memory_error, "vkAllocateMemory");
    CHECK(!prepared);

    inputs[0].dims[0] = 0;
    tachy_vulkan_tensor empty = {0};
    tachy_vulkan_job job = {sizeof job, 0, 0, 0, &empty, 1, &empty, 1};
    OK(tachy_vulkan_record(prepared = prepare(relu, inputs, 1, NULL), commands, &job));
    run_frame();
    OK(tachy_vulkan_submit(prepared, &job));
    OK(tachy_destroy_program(program));
    close_engine();
}

static void a_bad_index_is_reported_for_its_slot_alone(void) {
    open_engine();
    float x[] = {5, 6, 7}, picked = 7;
    int64_t indices[] = {2, 0, 9};
    tachy_tensor shapes[] = {{.datatype = tachy_datatype_f32_r, .rank = 1, .dims = {3}},
                             {.datatype = tachy_datatype_i64_r, .rank = 1, .dims = {1}}};
    tachy_vulkan_prepared prepared = prepare(load_model(adopted, one_node_model("Gather", 2)), shapes, 2, NULL);
    int64_t *index = on_device(indices, sizeof indices);
    tachy_vulkan_tensor inputs[] = {{.data = on_device(x, sizeof x)}, {.data = index + 2}};
    tachy_vulkan_tensor output = {.data = on_device(x, 4)};
    tachy_vulkan_job job = {sizeof job, 0, 0, 0, inputs, 2, &output, 1};
    OK(tachy_vulkan_record(prepared, commands, &job));
    run_frame();
    REFUSED(tachy_vulkan_finish(prepared, 0), invalid_value, "node \"only\" (Gather): index 9");
    OK(tachy_vulkan_finish(prepared, 1));
    inputs[1].data = index;
    OK(tachy_vulkan_submit(prepared, &job));
    OK(tachy_vulkan_finish(prepared, 0));
    CHECK(holds(output.data, &picked, 4));
    close_engine();
}

static void *record_in_own_slot(void *slot) {
    static tachy_vulkan_prepared prepared;
    static pthread_mutex_t fixture_mutex = PTHREAD_MUTEX_INITIALIZER;
    dense_job dense;
    pthread_mutex_lock(&fixture_mutex);
    if (!prepared) prepared = prepare_dense(NULL);
    make_dense_job(&dense, (size_t)slot, 1 + (int)(size_t)slot);
    pthread_mutex_unlock(&fixture_mutex);
    for (int round = 0; round < 20; round++)
        OK(slot ? tachy_vulkan_submit(prepared, &dense.job) : tachy_vulkan_record(prepared, commands, &dense.job));
    if (!slot) run_frame();
    OK(tachy_vulkan_finish(prepared, (size_t)slot));
    CHECK(is_computed(&dense));
    return NULL;
}

static void threads_use_slots_side_by_side(void) {
    open_engine();
    pthread_t threads[2];
    for (size_t i = 0; i < 2; i++) CHECK(pthread_create(&threads[i], NULL, record_in_own_slot, (void *)i) == 0);
    for (size_t i = 0; i < 2; i++) CHECK(pthread_join(threads[i], NULL) == 0);
    close_engine();
}

static void a_failed_submission_and_a_lost_device_are_statuses(void) {
    open_engine();
    tachy_vulkan_prepared prepared = prepare_dense(NULL);
    dense_job dense;
    make_dense_job(&dense, 0, 1);
    spy_fail("vkQueueSubmit", 0, 1, VK_ERROR_OUT_OF_HOST_MEMORY);
    REFUSED(tachy_vulkan_submit(prepared, &dense.job), memory_error, "vkQueueSubmit");
    OK(tachy_vulkan_submit(prepared, &dense.job));
    CHECK(is_computed(&dense));
    spy_fail("vkWaitForFences", 0, 1, VK_ERROR_DEVICE_LOST);
    REFUSED(tachy_vulkan_finish(prepared, 0), device_lost, "vkWaitForFences");
    REFUSED(tachy_vulkan_finish(prepared, 1), device_lost, "lost");
    REFUSED(tachy_vulkan_record(prepared, commands, &dense.job), device_lost, "lost");
    close_engine();
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(slots_and_pointers_change_from_job_to_job),
        TEST(names_choose_and_outputs_may_be_left_out),
        TEST(steps_carry_their_onnx_names),
        TEST(interleaved_steps_give_the_bits_of_a_prediction),
        TEST(a_custom_stage_reads_padded_rows),
        TEST(a_bad_job_writes_nothing_and_loses_nothing),
        TEST(a_bad_index_is_reported_for_its_slot_alone),
        TEST(threads_use_slots_side_by_side),
        TEST(what_cannot_be_recorded_is_refused_at_prepare),
        TEST(a_failed_submission_and_a_lost_device_are_statuses),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
