#include "models.h"

#include <stdlib.h>
#include <string.h>

#include "harness.h"

static const float W[3][2] = {{1, -2}, {3, 4}, {-5, 6}};

message dense_model(const char *weight_file) {
    message graph = {0};
    add_input(&graph, "x", ONNX_FLOAT, "batch,3");
    add_input(&graph, "shift", ONNX_FLOAT, "2");
    if (weight_file) add_external_weight(&graph, "W", "3,2", weight_file, "5");
    else add_weight(&graph, "W", "3,2", &W[0][0], sizeof W);
    add_node(&graph, "multiply", "MatMul", "x,W", "product");
    add_node(&graph, "add", "Add", "product,shift", "sum");
    add_node(&graph, "clamp", "Relu", "sum", "positive");
    add_output(&graph, "sum", ONNX_FLOAT, "batch,2");
    add_output(&graph, "positive", ONNX_FLOAT, "batch,2");
    return finish_model(graph);
}

void write_dense_weights(const char *path) {
    unsigned char file[5 + sizeof W] = "skip.";
    memcpy(file + 5, W, sizeof W);
    write_file(path, file, sizeof file);
}

void make_dense_case(dense_case *made, int batch, int seed) {
    CHECK(batch <= MAX_BATCH);
    made->shift[0] = seed + 0.5f;
    made->shift[1] = -1.5f;
    for (int i = 0; i < batch * 3; i++) made->x[i] = (float)((i * 7 + seed) % 11 - 5);
    for (int i = 0; i < batch * 2; i++) {
        float sum = made->shift[i % 2];
        for (int k = 0; k < 3; k++) sum += made->x[i / 2 * 3 + k] * W[k][i % 2];
        made->sum[i] = sum;
        made->positive[i] = sum > 0 ? sum : 0;
    }
    made->inputs[0] = (tachy_tensor){"x", tachy_datatype_f32_r, 2, {batch, 3}, made->x, batch * 3 * sizeof(float), 0};
    made->inputs[1] = (tachy_tensor){"shift", tachy_datatype_f32_r, 1, {2}, made->shift, sizeof made->shift, 0};
    made->output_bytes = batch * 2 * sizeof(float);
}

void check_dense_result(tachy_result result, const dense_case *expected) {
    for (size_t index = 0; index < 2; index++) {
        tachy_tensor output;
        OK(tachy_result_output(result, index, &output));
        CHECK(strcmp(output.name, index ? "positive" : "sum") == 0 && output.datatype == tachy_datatype_f32_r);
        CHECK(output.rank == 2 && output.dims[0] == expected->inputs[0].dims[0] && output.dims[1] == 2);
        CHECK(output.bytes == expected->output_bytes);
        CHECK(memcmp(output.data, index ? expected->positive : expected->sum, output.bytes) == 0);
    }
}

void check_dense(tachy_executor executor, int batch, int seed) {
    dense_case dense;
    tachy_result result;
    make_dense_case(&dense, batch, seed);
    OK(tachy_predict(executor, dense.inputs, 2, &result));
    check_dense_result(result, &dense);
    OK(tachy_destroy_result(result));
}

/* Destroys the program. */
static tachy_executor into_executor(tachy_handle owner, tachy_program program, const tachy_executor_options *options) {
    tachy_executor executor;
    OK(tachy_create_executor(owner, program, options, &executor));
    OK(tachy_destroy_program(program));
    return executor;
}

void check_dense_program(tachy_program program) {
    tachy_executor executor = into_executor(handle, program, NULL);
    check_dense(executor, 3, 0);
    OK(tachy_destroy_executor(executor));
}

message one_node_model(const char *op_type, int input_count) {
    message graph = {0};
    add_input(&graph, "x", ONNX_UNSTATED, NULL);
    if (input_count == 2) add_input(&graph, "index", ONNX_INT64, "?");
    add_node(&graph, "only", op_type, input_count == 2 ? "x,index" : "x", "y");
    add_output(&graph, "y", ONNX_UNSTATED, NULL);
    return finish_model(graph);
}

static message branch(const char *op_type, const char *inputs, const char *output) {
    message graph = {0};
    add_node(&graph, output, op_type, inputs, output);
    add_output(&graph, output, ONNX_FLOAT, NULL);
    return graph;
}

message branching_model(void) {
    message graph = {0}, choice = {0};
    add_input(&graph, "x", ONNX_FLOAT, "n");
    add_weight(&graph, "zero", "1", &(float){0}, sizeof(float));
    add_node(&graph, "find", "NonZero", "x", "where");
    add_node(&graph, "pick", "Gather", "x,where", "kept");
    add_node(&graph, "add", "ReduceSum", "kept", "sum");
    add_node(&graph, "compare", "Greater", "sum,zero", "is_positive");
    add_subgraph(&choice, "then_branch", branch("Mul", "kept,kept", "squared"));
    add_subgraph(&choice, "else_branch", branch("Neg", "kept", "negated"));
    add_node_with(&graph, choice, "choose", "If", "is_positive", "y");
    add_output(&graph, "y", ONNX_FLOAT, NULL);
    return finish_model(graph);
}

message appending_model(void) {
    message graph = {0}, append = {0};
    add_input(&graph, "x", ONNX_FLOAT, "m");
    add_input(&graph, "past", ONNX_FLOAT, "n");
    add_integer(&append, "axis", 0);
    add_node_with(&graph, append, "append", "Concat", "past,x", "present");
    add_node(&graph, "add", "ReduceSum", "present", "y");
    add_output(&graph, "y", ONNX_FLOAT, "1");
    add_output(&graph, "present", ONNX_FLOAT, "?");
    return finish_model(graph);
}

tachy_executor new_denoiser(tachy_handle owner, const tachy_executor_options *options) {
    tachy_program program;
    OK(tachy_load_program(owner, DENOISER, &program));
    return into_executor(owner, program, options);
}

void denoise(tachy_executor executor, float *clean) {
    float truth[PICTURE_VALUES], noisy[PICTURE_VALUES], before = 0, after = 0;
    uint32_t random = 1;
    /* Multiples of 1/256, which come out the same in every rounding mode. */
    for (int i = 0; i < PICTURE_VALUES; i++) {
        random = random * 1664525 + 1013904223;
        truth[i] = (float)(64 + i / (PICTURE_SIDE * PICTURE_SIDE) * 32 + i % PICTURE_SIDE) / 256;
        noisy[i] = truth[i] + ((float)(random >> 26) - 32) / 256;
    }
    tachy_tensor input = {"noisy", tachy_datatype_f32_r, 4, {1, 3, PICTURE_SIDE, PICTURE_SIDE}, noisy, sizeof noisy, 0};
    tachy_tensor output = float_output("clean", clean, sizeof noisy);
    OK(tachy_predict_into(executor, &input, 1, &output, 1, NULL));
    for (int i = 0; i < PICTURE_VALUES; i++) {
        before += (noisy[i] - truth[i]) * (noisy[i] - truth[i]);
        after += (clean[i] - truth[i]) * (clean[i] - truth[i]);
    }
    CHECK(after < before / 4);
}

void save_model(const char *path, message model) {
    write_file(path, model.data, model.bytes);
    free(model.data);
}

tachy_program load_model(tachy_handle owner, message model) {
    tachy_program program;
    OK(tachy_load_program_from_memory(owner, model.data, model.bytes, NULL, &program));
    /* Unlike memset, this is not optimised away before a free. */
    explicit_bzero(model.data, model.bytes);
    free(model.data);
    return program;
}

tachy_executor new_executor(tachy_handle owner, message model) {
    return into_executor(owner, load_model(owner, model), NULL);
}

tachy_tensor float_input(const char *name, const float *values, size_t count) {
    return (tachy_tensor){name, tachy_datatype_f32_r, 1, {(int64_t)count}, (void *)values, count * sizeof *values, 0};
}

tachy_tensor float_output(const char *name, void *data, size_t bytes) {
    return (tachy_tensor){.name = name, .datatype = tachy_datatype_f32_r, .data = data, .bytes = bytes};
}
