/* The field numbers are those of onnx.proto. */
#include "onnx_writer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

static void append(message *to, const void *data, size_t bytes) {
    if (bytes == 0) return;
    CHECK((to->data = realloc(to->data, to->bytes + bytes)) != NULL);
    memcpy(to->data + to->bytes, data, bytes);
    to->bytes += bytes;
}

static void append_varint(message *to, uint64_t value) {
    do {
        unsigned char byte = (value & 0x7f) | (value > 0x7f ? 0x80 : 0);
        append(to, &byte, 1);
    } while (value >>= 7);
}

static void put_number(message *to, int field, uint64_t value) {
    append_varint(to, field << 3);
    append_varint(to, value);
}

static void put_bytes(message *to, int field, const void *data, size_t bytes) {
    append_varint(to, field << 3 | 2);
    append_varint(to, bytes);
    append(to, data, bytes);
}

static void put_text(message *to, int field, const char *text) { put_bytes(to, field, text, strlen(text)); }

static void put_message(message *to, int field, message inner) {
    put_bytes(to, field, inner.data, inner.bytes);
    free(inner.data);
}

static size_t item_length(const char *item) { return strcspn(item, ","); }

static const char *next_item(const char *item) {
    item += item_length(item);
    return *item ? item + 1 : item;
}

static message shape_of(const char *sizes) {
    message shape = {0};
    for (; *sizes; sizes = next_item(sizes)) {
        message dim = {0};
        if (isdigit((unsigned char)*sizes)) put_number(&dim, 1, atoi(sizes));
        else if (*sizes != '?') put_bytes(&dim, 2, sizes, item_length(sizes));
        put_message(&shape, 1, dim);
    }
    return shape;
}

static message value_info(const char *name, int element_type, const char *shape) {
    message info = {0}, type = {0}, tensor_type = {0};
    put_number(&tensor_type, 1, element_type);
    if (shape) put_message(&tensor_type, 2, shape_of(shape));
    put_message(&type, 1, tensor_type);
    put_text(&info, 1, name);
    put_message(&info, 2, type);
    return info;
}

void add_input(message *graph, const char *name, int type, const char *shape) {
    put_message(graph, 11, value_info(name, type, shape));
}

void add_output(message *graph, const char *name, int type, const char *shape) {
    put_message(graph, 12, value_info(name, type, shape));
}

void add_node(message *graph, const char *name, const char *op_type, const char *inputs, const char *outputs) {
    add_node_with(graph, (message){0}, name, op_type, inputs, outputs);
}

/* `type` is the attribute's, and `value` has its field already. */
static void add_attribute(message *node, const char *name, int type, message value) {
    put_text(&value, 1, name);
    put_number(&value, 20, type);
    put_message(node, 5, value);
}

void add_integer(message *node, const char *name, int value) {
    message attribute = {0};
    put_number(&attribute, 3, value);
    add_attribute(node, name, 2, attribute);
}

void add_subgraph(message *node, const char *name, message graph) {
    message attribute = {0};
    put_message(&attribute, 6, graph);
    add_attribute(node, name, 5, attribute);
}

void add_node_with(message *graph, message node, const char *name, const char *op_type, const char *inputs,
                   const char *outputs) {
    for (; *inputs; inputs = next_item(inputs)) put_bytes(&node, 1, inputs, item_length(inputs));
    for (; *outputs; outputs = next_item(outputs)) put_bytes(&node, 2, outputs, item_length(outputs));
    put_text(&node, 3, name);
    put_text(&node, 4, op_type);
    put_message(graph, 1, node);
}

static message float_tensor(const char *name, const char *shape) {
    message tensor = {0};
    for (; *shape; shape = next_item(shape)) put_number(&tensor, 1, atoi(shape));
    put_number(&tensor, 2, ONNX_FLOAT);
    put_text(&tensor, 8, name);
    return tensor;
}

void add_weight(message *graph, const char *name, const char *shape, const float *values, size_t bytes) {
    message tensor = float_tensor(name, shape);
    put_bytes(&tensor, 9, values, bytes);
    put_message(graph, 5, tensor);
}

static message key_value(const char *key, const char *value) {
    message entry = {0};
    put_text(&entry, 1, key);
    put_text(&entry, 2, value);
    return entry;
}

void add_external_weight(message *graph, const char *name, const char *shape, const char *location,
                         const char *offset) {
    message tensor = float_tensor(name, shape);
    put_message(&tensor, 13, key_value("location", location));
    put_message(&tensor, 13, key_value("offset", offset));
    put_number(&tensor, 14, 1);
    put_message(graph, 5, tensor);
}

message finish_model(message graph) {
    message model = {0}, opset = {0};
    put_number(&model, 1, 8);
    put_message(&model, 7, graph);
    put_number(&opset, 2, 17);
    put_message(&model, 8, opset);
    return model;
}
