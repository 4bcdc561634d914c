/* Writes small ONNX models. Lists are comma-separated text, as in the shape "batch,3,?", where "?" has no name. */
#ifndef ONNX_WRITER_H
#define ONNX_WRITER_H

#include <stddef.h>

/* An encoded protobuf message. Start with `{0}`; `data` is from malloc. */
typedef struct {
    unsigned char *data;
    size_t bytes;
} message;

enum { ONNX_UNSTATED = 0, ONNX_FLOAT = 1, ONNX_INT64 = 7 };

/* A null shape leaves the rank unstated. */
void add_input(message *graph, const char *name, int type, const char *shape);
void add_output(message *graph, const char *name, int type, const char *shape);
void add_node(message *graph, const char *name, const char *op_type, const char *inputs, const char *outputs);
/* The same, for a `node` that has attributes. Like `add_subgraph`, it consumes the message that it adds. */
void add_node_with(message *graph, message node, const char *name, const char *op_type, const char *inputs,
                   const char *outputs);
void add_integer(message *node, const char *name, int value);
void add_subgraph(message *node, const char *name, message graph);
void add_weight(message *graph, const char *name, const char *shape, const float *values, size_t bytes);
void add_external_weight(message *graph, const char *name, const char *shape, const char *location, const char *offset);
/* Consumes the graph. */
message finish_model(message graph);

#endif
