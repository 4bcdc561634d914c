/* The models that the tests share, with their right answers. A function that takes a `message` consumes it. */
#ifndef MODELS_H
#define MODELS_H

#include <tachy.h>

#include "onnx_writer.h"

/* `sum = x * W + shift` and `positive = Relu(sum)`, for x[batch, 3] and shift[2]. If `weight_file` is not null, W is
 * not in the model but in that file, which `write_dense_weights` makes. */
message dense_model(const char *weight_file);
void write_dense_weights(const char *path);

enum { MAX_BATCH = 40 };

/* Inputs for the dense model, and its outputs. The values are small integers, so every device must be exact. */
typedef struct {
    float x[MAX_BATCH * 3], shift[2], sum[MAX_BATCH * 2], positive[MAX_BATCH * 2];
    tachy_tensor inputs[2];
    size_t output_bytes;
} dense_case;

void make_dense_case(dense_case *made, int batch, int seed);
void check_dense_result(tachy_result result, const dense_case *expected);
void check_dense(tachy_executor executor, int batch, int seed);
/* Checks that a program is the dense model, and destroys it. */
void check_dense_program(tachy_program program);

/* One node, "only", from `x` of any type and shape, and an int64 `index` if it takes two inputs, to `y`. */
message one_node_model(const char *op_type, int input_count);

/* For x[n], `y` is the values other than zero: squared if they add up to more than zero, and else negated. */
message branching_model(void);
/* `present` is past[n] followed by x[m], and `y` is its sum. */
message appending_model(void);

enum { PICTURE_SIDE = 32, PICTURE_VALUES = 3 * PICTURE_SIDE * PICTURE_SIDE };

tachy_executor new_denoiser(tachy_handle owner, const tachy_executor_options *options);
/* Denoises a fixed picture into `PICTURE_VALUES` floats, and checks that most of the noise is gone. */
void denoise(tachy_executor executor, float *clean);

void save_model(const char *path, message model);
tachy_program load_model(tachy_handle owner, message model);
/* An executor whose program is already destroyed. */
tachy_executor new_executor(tachy_handle owner, message model);
tachy_tensor float_input(const char *name, const float *values, size_t count);
tachy_tensor float_output(const char *name, void *data, size_t bytes);

#endif
