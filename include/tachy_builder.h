/*
 * Programs without ONNX files. tachy.h includes it, and its rules hold here too.
 *
 * Generated from src/ffi/builder: run `TACHY_UPDATE_HEADER=1 cargo test --test header` after a change there.
 */

#ifndef TACHY_BUILDER_H
#define TACHY_BUILDER_H

#include "tachy.h"

/**
 * What an attribute's `values` points to.
 */
typedef enum tachy_attribute_type {
    /**
     * One `int64_t`.
     */
    tachy_attribute_type_int = 1,
    /**
     * One `float`.
     */
    tachy_attribute_type_float = 2,
    /**
     * The characters of a string, up to its NUL.
     */
    tachy_attribute_type_string = 3,
    /**
     * `count` of `int64_t`.
     */
    tachy_attribute_type_ints = 4,
    /**
     * `count` of `float`.
     */
    tachy_attribute_type_floats = 5,
    /**
     * One `tachy_tensor`.
     */
    tachy_attribute_type_tensor = 6,
} tachy_attribute_type;

/**
 * What a `tachy_builder` stands for.
 */
typedef struct tachy_builder_s tachy_builder_s;

/**
 * What a `tachy_weights` stands for.
 */
typedef struct tachy_weights_s tachy_weights_s;

/**
 * A program being put together from ONNX's operators. Its calls take turns, and one that fails changes nothing.
 *
 * Tensors are known by name, in UTF-8, and each is defined before it is used.
 */
typedef struct tachy_builder_s *tachy_builder;

/**
 * The tensors of a safetensors or TZA archive, by name. It never changes.
 */
typedef struct tachy_weights_s *tachy_weights;

/**
 * One attribute of a node.
 */
typedef struct tachy_attribute {
    /**
     * ONNX's name for it.
     */
    const char *name;
    /**
     * What `values` points to.
     */
    enum tachy_attribute_type kind;
    /**
     * The value or values.
     */
    const void *values;
    /**
     * The length of a list; otherwise not read.
     */
    size_t count;
} tachy_attribute;

/**
 * Tells the owner of a shared buffer that Tachy has let go of it.
 */
typedef void (*tachy_release_callback)(void *user);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Starts an empty program, whose operators mean what they do in ONNX's `opset`. End it with `tachy_destroy_builder`.
 */
tachy_status tachy_create_builder(int64_t opset, tachy_builder *builder);

/**
 * Destroys a builder. The programs that it built stay valid.
 */
tachy_status tachy_destroy_builder(tachy_builder builder);

/**
 * Gives a size that a free axis can have, before an input names that axis.
 *
 * Nodes are checked at a few sizes of the free axes. This is needed only where they take neither 1 nor
 * multiples of 64.
 */
tachy_status tachy_builder_example_size(tachy_builder builder, const char *axis, size_t size);

/**
 * Adds the next input. `dims` has `rank` sizes, with -1 for a free axis, whose size may change from call to call.
 *
 * `dim_names` is null, or has `rank` entries that are null or name a free axis. Axes of one name have one size.
 */
tachy_status tachy_builder_input(tachy_builder builder,
                                 const char *name,
                                 tachy_datatype datatype,
                                 size_t rank,
                                 const int64_t *dims,
                                 const char *const *dim_names);

/**
 * Adds a copy of a tensor in host or device memory as a constant, under the tensor's name.
 */
tachy_status tachy_builder_constant(tachy_builder builder, const tachy_tensor *tensor);

/**
 * Adds the tensor that `weights` calls `key` as a constant. If `name` is null, it keeps that name.
 */
tachy_status tachy_builder_weight(tachy_builder builder, const char *name, tachy_weights weights, const char *key);

/**
 * Applies the ONNX operator `op_type` to the tensors that `inputs` names, and defines those that `outputs` names.
 *
 * An optional input or output that is left out is null or "". The node is refused if its attributes, types or shapes
 * do not fit. Errors, logs and traces call it by its first output's name.
 */
tachy_status tachy_builder_node(tachy_builder builder,
                                const char *op_type,
                                const char *const *inputs,
                                size_t input_count,
                                const char *const *outputs,
                                size_t output_count,
                                const struct tachy_attribute *attributes,
                                size_t attribute_count);

/**
 * Makes a tensor the program's next output.
 */
tachy_status tachy_builder_output(tachy_builder builder, const char *name);

/**
 * Gives the inferred type and shape of any tensor. The strings live as long as the builder.
 *
 * Neither is known where the shape depends on the values of an input.
 */
tachy_status tachy_builder_describe(tachy_builder builder, const char *name, tachy_port_info *info);

/**
 * Makes the program: folds constants, and packs weights on the handle's threads. End it with `tachy_destroy_program`.
 *
 * The program needs neither the builder nor any map of weights. The builder can go on, and build again.
 */
tachy_status tachy_build_program(tachy_handle handle, tachy_builder builder, tachy_program *program);

/**
 * Writes the network as the contents of an ONNX file, for the `tachy` command and for other tools.
 *
 * `bytes` receives the size. If `data` is null that is all; otherwise `capacity` must be at least that.
 */
tachy_status tachy_builder_to_onnx(tachy_builder builder, void *data, size_t capacity, size_t *bytes);

/**
 * Reads a safetensors or TZA file into memory. End the map with `tachy_destroy_weights`.
 *
 * `path` is UTF-8. Afterwards the file is never read again.
 */
tachy_status tachy_load_weights(const char *path, tachy_weights *weights);

/**
 * Parses a safetensors or TZA archive in host memory, in place. End the map with `tachy_destroy_weights`.
 *
 * If `release` is null, the map borrows `data`, which must stay as it is until the map is destroyed; builders copy
 * the tensors that they take. Otherwise the map shares `data` with those builders, and nothing is copied. Then
 * `release(user)` is called exactly once, on the thread that destroys the last of them, or before this call
 * returns if it fails.
 */
tachy_status tachy_load_weights_from_memory(const void *data,
                                            size_t bytes,
                                            tachy_release_callback release,
                                            void *user,
                                            tachy_weights *weights);

/**
 * Destroys a map of weights. Builders and programs that took tensors from it stay valid.
 */
tachy_status tachy_destroy_weights(tachy_weights weights);

/**
 * Counts the tensors of a map.
 */
tachy_status tachy_weights_count(tachy_weights weights, size_t *count);

/**
 * Gives the name of tensor `index`, in sorted order. It lives as long as the map.
 */
tachy_status tachy_weights_name(tachy_weights weights, size_t index, const char **name);

/**
 * Describes the tensor called `name`. Its values are in the archive's buffer, read-only and perhaps not aligned.
 *
 * `layout`, which may be null, receives a letter for each axis, such as "oihw", with x where the archive does not
 * say. The strings and the values live as long as the map.
 */
tachy_status tachy_weights_find(tachy_weights weights, const char *name, tachy_tensor *tensor, const char **layout);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TACHY_BUILDER_H */
