/*
 * Tachy runs ONNX networks on any Vulkan GPU or on the CPU. Licence: MIT OR Apache-2.0.
 *
 * Errors. A call that can fail returns a status, and tachy_last_error() says why. What it was called on stays usable.
 * The library never aborts, exits or prints unasked, and leaves the floating-point mode as it found it.
 *
 * Threads. Any function may be called from any thread, at any time, on any object. Calls on one executor take turns.
 *
 * Ownership. What a create, load, malloc or predict call gives is the caller's, to end with the function that it
 * names, in any order. No pointer passed to a call is kept after it returns, unless its description says so. A pointer
 * must be null or point to what its description says; a null one is an error unless the description allows it.
 *
 * Generated from src/ffi: run `TACHY_UPDATE_HEADER=1 cargo test --test header` after a change there.
 */

#ifndef TACHY_H
#define TACHY_H

#include <stddef.h>
#include <stdint.h>

/**
 * The most axes that a tensor may have.
 */
#define TACHY_MAX_RANK 8

/**
 * The outcome of a call. Values below 1000 are rocBLAS's.
 */
typedef enum tachy_status {
    /**
     * The call did what was asked.
     */
    tachy_status_success = 0,
    /**
     * A handle, program, executor or result is null or already destroyed.
     */
    tachy_status_invalid_handle = 1,
    /**
     * The request is valid, but this version or this device cannot do it.
     */
    tachy_status_not_implemented = 2,
    /**
     * A pointer is null, or is not one that the call can use.
     */
    tachy_status_invalid_pointer = 3,
    /**
     * A shape or size does not fit, or passes a limit.
     */
    tachy_status_invalid_size = 4,
    /**
     * Host or device memory ran out.
     */
    tachy_status_memory_error = 5,
    /**
     * A fault in Tachy or in the driver.
     */
    tachy_status_internal_error = 6,
    /**
     * Never returned: a call with too little workspace fails, and does not slow down.
     */
    tachy_status_perf_degraded = 7,
    /**
     * A size query was started twice, or stopped without being started.
     */
    tachy_status_size_query_mismatch = 8,
    /**
     * During a size query: this call needs more workspace than those before it.
     */
    tachy_status_size_increased = 9,
    /**
     * During a size query: it does not.
     */
    tachy_status_size_unchanged = 10,
    /**
     * A name, type, option or index has a value that is not allowed.
     */
    tachy_status_invalid_value = 11,
    /**
     * `TACHY_CHECK_NUMERICS` found a NaN, an infinity or a subnormal number.
     */
    tachy_status_check_numerics_fail = 13,
    /**
     * A file could not be read or written.
     */
    tachy_status_io_error = 1000,
    /**
     * The data is not a well-formed ONNX model.
     */
    tachy_status_invalid_model = 1001,
    /**
     * The device asked for does not exist or lacks what Tachy needs.
     */
    tachy_status_device_unavailable = 1002,
    /**
     * The driver reset the device. Destroy what was made on it and create a new handle.
     */
    tachy_status_device_lost = 1003,
    /**
     * An asynchronous prediction was cancelled, or its executor or result was destroyed, before it was done.
     */
    tachy_status_cancelled = 1004,
    /**
     * An asynchronous prediction has not ended yet.
     */
    tachy_status_not_ready = 1005,
} tachy_status;

/**
 * What sort of hardware a device is.
 */
typedef enum tachy_device_kind {
    /**
     * The host's processor.
     */
    tachy_device_kind_cpu = 0,
    /**
     * A GPU with its own memory.
     */
    tachy_device_kind_discrete_gpu = 1,
    /**
     * A GPU that shares the host's memory.
     */
    tachy_device_kind_integrated_gpu = 2,
    /**
     * A virtual machine's GPU, or one of no known sort.
     */
    tachy_device_kind_other_gpu = 3,
    /**
     * A Vulkan driver that computes on the processor. It is slow, so it is used only when asked for by name.
     */
    tachy_device_kind_software = 4,
} tachy_device_kind;

/**
 * The type of a tensor's elements. Values below 1000 are rocBLAS's, where `_r` means real.
 */
typedef enum tachy_datatype {
    /**
     * IEEE half precision.
     */
    tachy_datatype_f16_r = 150,
    /**
     * `float`.
     */
    tachy_datatype_f32_r = 151,
    /**
     * `double`.
     */
    tachy_datatype_f64_r = 152,
    /**
     * `tachy_float_complex`, for BLAS only.
     */
    tachy_datatype_f32_c = 154,
    /**
     * `tachy_double_complex`, for BLAS only.
     */
    tachy_datatype_f64_c = 155,
    /**
     * `int8_t`.
     */
    tachy_datatype_i8_r = 160,
    /**
     * `uint8_t`.
     */
    tachy_datatype_u8_r = 161,
    /**
     * `int32_t`.
     */
    tachy_datatype_i32_r = 162,
    /**
     * `uint32_t`.
     */
    tachy_datatype_u32_r = 163,
    /**
     * bfloat16.
     */
    tachy_datatype_bf16_r = 168,
    /**
     * No type: the model does not state one.
     */
    tachy_datatype_invalid = 255,
    /**
     * One byte, 0 or 1.
     */
    tachy_datatype_boolean = 1000,
    /**
     * `int16_t`.
     */
    tachy_datatype_i16_r = 1001,
    /**
     * `uint16_t`.
     */
    tachy_datatype_u16_r = 1002,
    /**
     * `int64_t`.
     */
    tachy_datatype_i64_r = 1003,
    /**
     * `uint64_t`.
     */
    tachy_datatype_u64_r = 1004,
} tachy_datatype;

/**
 * The logs. A layer mode is a sum of these.
 */
typedef enum tachy_layer_mode {
    /**
     * No log.
     */
    tachy_layer_mode_none = 0,
    /**
     * Each call with its arguments.
     */
    tachy_layer_mode_log_trace = 1,
    /**
     * Each call as a `tachy bench` command.
     */
    tachy_layer_mode_log_bench = 2,
    /**
     * The count of each distinct call.
     */
    tachy_layer_mode_log_profile = 4,
    /**
     * Each call's operators and kernels, as a tree.
     */
    tachy_layer_mode_log_internal = 8,
    /**
     * The profile, with the total time of each entry. Calls then wait for the GPU.
     */
    tachy_layer_mode_log_times = 16,
} tachy_layer_mode;

/**
 * What a `tachy_executor` stands for.
 */
typedef struct tachy_executor_s tachy_executor_s;

/**
 * What a `tachy_handle` stands for.
 */
typedef struct tachy_handle_s tachy_handle_s;

/**
 * What a `tachy_program` stands for.
 */
typedef struct tachy_program_s tachy_program_s;

/**
 * What a `tachy_result` stands for.
 */
typedef struct tachy_result_s tachy_result_s;

/**
 * A device that a handle can use. Strings are UTF-8.
 */
typedef struct tachy_device_info {
    /**
     * Set it to `sizeof(tachy_device_info)` before the call.
     */
    size_t struct_size;
    /**
     * What selects it: "cpu" or "vulkan:N".
     */
    char id[32];
    /**
     * The product name.
     */
    char name[256];
    /**
     * The Vulkan driver and its version, or the CPU's instruction set.
     */
    char driver[256];
    /**
     * The sort of hardware.
     */
    enum tachy_device_kind kind;
    /**
     * The size of its own memory; 0 for the CPU.
     */
    uint64_t memory_bytes;
} tachy_device_info;

/**
 * A device and a number of CPU threads. Handles are cheap: they share open devices and thread pools.
 */
typedef struct tachy_handle_s *tachy_handle;

/**
 * How to create a handle. Zero every field that you do not set.
 */
typedef struct tachy_handle_options {
    /**
     * `sizeof(tachy_handle_options)`.
     */
    size_t struct_size;
    /**
     * "auto", "cpu", "vulkan" or "vulkan:N". If null, `TACHY_DEVICE`, or else "auto": the best hardware GPU, or the
     * CPU if there is none. A device asked for by name is used, or the call fails.
     */
    const char *device;
    /**
     * CPU threads, the caller's included, up to 256. If 0, `TACHY_THREADS`, or else one for each processor.
     */
    size_t threads;
    /**
     * The engine's job system, allocators and memory cap, as `tachy_engine.h` describes them. It may be null.
     */
    const struct tachy_resources *resources;
    /**
     * If "f16", programs loaded or built through the handle round the weights of their f32 matrix products to f16, and
     * on a Vulkan device what those and convolutions multiply. Sums stay f32. If "f32" or null, nothing is rounded.
     */
    const char *precision;
    /**
     * The nodes that "f16" leaves as they are: their names or their outputs', between commas, with `*` for any text.
     * A model in which one of them matches nothing is refused, so give each model its own handle. It may be null.
     */
    const char *keep_f32;
} tachy_handle_options;

/**
 * A network with its weights. It never changes, and executors on any handle can share it.
 */
typedef struct tachy_program_s *tachy_program;

/**
 * An input or output as the model declares it. The strings are UTF-8, and live as long as the program.
 */
typedef struct tachy_port_info {
    /**
     * Set it to `sizeof(tachy_port_info)` before the call.
     */
    size_t struct_size;
    /**
     * The ONNX name.
     */
    const char *name;
    /**
     * The element type.
     */
    enum tachy_datatype datatype;
    /**
     * The number of axes, or -1 if the model does not state it.
     */
    int32_t rank;
    /**
     * The size of each axis, or -1 where it may change from call to call.
     */
    int64_t dims[TACHY_MAX_RANK];
    /**
     * The name of each axis that may change and has one, such as "batch"; else null.
     */
    const char *dim_names[TACHY_MAX_RANK];
} tachy_port_info;

/**
 * An input, and the output that replaces it after each prediction. The names are UTF-8.
 *
 * A `*` stands for any text, the same in both, so {"past_key_values.*", "present.*"} names a whole cache.
 */
typedef struct tachy_state_pair {
    /**
     * The input's name.
     */
    const char *input;
    /**
     * The output's name.
     */
    const char *output;
} tachy_state_pair;

/**
 * How to create an executor. Zero every field that you do not set.
 */
typedef struct tachy_executor_options {
    /**
     * `sizeof(tachy_executor_options)`.
     */
    size_t struct_size;
    /**
     * How many sets of input shapes keep their plan; the one least recently used goes first. If 0, 16.
     */
    size_t max_plans;
    /**
     * If not 0, steps are not fused, memory is not reused and control flow is not settled ahead. It helps to find faults.
     */
    size_t disable_optimizer;
    /**
     * Where an intermediate tensor is larger, the steps take turns on bands of rows, and such tensors never exist as a
     * whole. If 0, 16 MiB on the CPU and 256 MiB on a GPU.
     */
    size_t band_bytes;
    /**
     * Tensors that the executor keeps on the device from one prediction to the next. Leave those inputs out: each
     * starts empty or as zeros, and one that you do give takes the state's place. Those outputs are empty in a result.
     * A prediction that fails or is cancelled changes no state. The array is only read, during the call.
     */
    const struct tachy_state_pair *state;
    /**
     * The number of pairs in `state`.
     */
    size_t state_count;
    /**
     * If not 0, results hold their outputs on the device, where any prediction or `tachy_memcpy` can read them.
     */
    size_t device_results;
} tachy_executor_options;

/**
 * A program prepared on a device. Its calls take turns; for predictions side by side, make one for each thread.
 */
typedef struct tachy_executor_s *tachy_executor;

/**
 * A row-major tensor in host or device memory. It describes the memory and does not own it.
 */
typedef struct tachy_tensor {
    /**
     * The input or output that this is, in UTF-8. If null, the position in the array decides.
     */
    const char *name;
    /**
     * The element type.
     */
    enum tachy_datatype datatype;
    /**
     * The number of axes; 0 for a scalar.
     */
    size_t rank;
    /**
     * The size of each axis, outermost first.
     */
    int64_t dims[TACHY_MAX_RANK];
    /**
     * The first element: any host pointer, or a pointer into memory from `tachy_malloc`. Inputs are only read.
     */
    void *data;
    /**
     * The bytes available at `data`. It may be more than the tensor takes.
     */
    size_t bytes;
    /**
     * The bytes from one index of the first axis, such as a picture's row, to the next; 0 if it is dense. The last
     * row needs no padding, and an output's bytes between rows are not touched.
     */
    size_t row_stride_bytes;
} tachy_tensor;

/**
 * The outputs of one prediction, in memory that it owns. It may outlive its executor.
 */
typedef struct tachy_result_s *tachy_result;

/**
 * Receives one line, or one call's whole tree, without the last newline. The text lives until it returns.
 */
typedef void (*tachy_log_callback)(void *user, enum tachy_layer_mode layer, const char *text);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The library's version, such as "0.1.0". The string is static.
 */
const char *tachy_version(void);

/**
 * The name of a status, such as "tachy_status_invalid_size". The string is static.
 */
const char *tachy_status_to_string(enum tachy_status status);

/**
 * Why the last call that failed on this thread did so, in UTF-8; "" if none has. It names the argument, node or file.
 *
 * The string lives until the next call fails on this thread. A call that succeeds leaves it as it is.
 */
const char *tachy_last_error(void);

/**
 * Counts the devices: the CPU, and each usable Vulkan device. Without Vulkan the count is 1.
 */
enum tachy_status tachy_get_device_count(size_t *count);

/**
 * Describes device `index`. Device 0 is the CPU.
 */
enum tachy_status tachy_get_device_info(size_t index, struct tachy_device_info *info);

/**
 * Creates a handle with the default options. End it with `tachy_destroy_handle`.
 */
enum tachy_status tachy_create_handle(tachy_handle *handle);

/**
 * Creates a handle on a chosen device, or with a chosen number of threads. `options` may be null.
 */
enum tachy_status tachy_create_handle_with_options(const struct tachy_handle_options *options, tachy_handle *handle);

/**
 * Destroys a handle. What was made with it stays valid: the device closes, and the threads end, when the last handle,
 * executor and allocation that uses them is gone.
 */
enum tachy_status tachy_destroy_handle(tachy_handle handle);

/**
 * Describes the device that a handle uses.
 */
enum tachy_status tachy_get_device(tachy_handle handle, struct tachy_device_info *info);

/**
 * Gives the number of CPU threads that a handle uses, the caller's included.
 */
enum tachy_status tachy_get_threads(tachy_handle handle, size_t *threads);

/**
 * Allocates memory on the handle's device, with unspecified contents. Zero bytes give null. End it with `tachy_free`.
 *
 * The pointer takes arithmetic and works with every handle. Only on the CPU may the caller read or write through it.
 */
enum tachy_status tachy_malloc(tachy_handle handle, void **pointer, size_t bytes);

/**
 * Frees what `tachy_malloc` gave, on this or any other handle. `handle` may be null. A null pointer is ignored.
 */
enum tachy_status tachy_free(tachy_handle handle, void *pointer);

/**
 * Copies between any two host or device ranges, which may overlap, and returns when the copy is done.
 *
 * A range that runs past the end of an allocation from `tachy_malloc` is refused before anything is written.
 */
enum tachy_status tachy_memcpy(tachy_handle handle, void *destination, const void *source, size_t bytes);

/**
 * Waits until the handle's device has finished all work given to it.
 */
enum tachy_status tachy_synchronize(tachy_handle handle);

/**
 * Loads an ONNX file, and any weight files that it names inside its folder. End it with `tachy_destroy_program`.
 *
 * `path` is UTF-8. The files must not be rewritten in place during the call; afterwards they are never read again.
 * If operators are unsupported, the message lists every such node.
 */
enum tachy_status tachy_load_program(tachy_handle handle, const char *path, tachy_program *program);

/**
 * Loads the contents of an ONNX file, which the caller may free when the call returns.
 *
 * `weights_folder` is where the model's weight files are, in UTF-8. It may be null if the model has none.
 */
enum tachy_status tachy_load_program_from_memory(tachy_handle handle,
                                                 const void *data,
                                                 size_t bytes,
                                                 const char *weights_folder,
                                                 tachy_program *program);

/**
 * Destroys a program. Its executors stay valid.
 */
enum tachy_status tachy_destroy_program(tachy_program program);

/**
 * Counts the inputs that a prediction must be given.
 */
enum tachy_status tachy_program_input_count(tachy_program program, size_t *count);

/**
 * Counts the outputs that a prediction gives.
 */
enum tachy_status tachy_program_output_count(tachy_program program, size_t *count);

/**
 * Describes input `index`.
 */
enum tachy_status tachy_program_input(tachy_program program, size_t index, struct tachy_port_info *info);

/**
 * Describes output `index`.
 */
enum tachy_status tachy_program_output(tachy_program program, size_t index, struct tachy_port_info *info);

/**
 * Creates an executor for a program on a handle's device. `options` may be null. End it with `tachy_destroy_executor`.
 *
 * Planning and uploading wait for the first prediction, or for `tachy_plan`.
 */
enum tachy_status tachy_create_executor(tachy_handle handle,
                                        tachy_program program,
                                        const struct tachy_executor_options *options,
                                        tachy_executor *executor);

/**
 * Destroys an executor. A call that another thread is making on it finishes first.
 *
 * Its asynchronous predictions are cancelled, and it waits until they have ended and their callbacks have returned.
 * In a callback it waits only until none of them uses your memory; their callbacks follow.
 */
enum tachy_status tachy_destroy_executor(tachy_executor executor);

/**
 * Runs the network and waits for it. End the result with `tachy_destroy_result`.
 *
 * Every input that is not state must be given once. Shapes may change from call to call, where the model lets them.
 */
enum tachy_status tachy_predict(tachy_executor executor,
                                const struct tachy_tensor *inputs,
                                size_t input_count,
                                tachy_result *result);

/**
 * Runs the network into the caller's memory and waits for it.
 * Shapes that it has run, with each tensor in the same kind of memory, allocate nothing, unless a value is read back.
 *
 * For each output that you want, set `name`, `data`, `bytes` and `row_stride_bytes`, and set `datatype` to the type
 * that you expect or to 0.
 * The call sets `datatype`, `rank` and `dims`. An output may overlap an input, but not another output. If the
 * call is refused, no output's memory is written. `elapsed_ms` may be null.
 */
enum tachy_status tachy_predict_into(tachy_executor executor,
                                     const struct tachy_tensor *inputs,
                                     size_t input_count,
                                     struct tachy_tensor *outputs,
                                     size_t output_count,
                                     double *elapsed_ms);

/**
 * Prepares for inputs of these types and shapes without running, and tells what the outputs will be.
 *
 * An input's `data` may be null, unless a shape depends on its values. `outputs` receives the name, type, shape and
 * `bytes` of the first `output_count` outputs, with null `data`; the names live as long as the executor.
 * If a computed value decides a shape or a branch, this runs the network: all inputs need `data`, and the shapes hold
 * for those values only.
 */
enum tachy_status tachy_plan(tachy_executor executor,
                             const struct tachy_tensor *inputs,
                             size_t input_count,
                             struct tachy_tensor *outputs,
                             size_t output_count);

/**
 * Forgets an executor's state and frees its memory, so that the next prediction starts as the first did.
 *
 * Like the next two, it takes its turn on the executor, which may come before that of predictions in the queue.
 */
enum tachy_status tachy_reset_state(tachy_executor executor);

/**
 * Keeps the first `length` entries, such as tokens, of all state that predictions append to. It copies nothing.
 *
 * State that is only passed on stays. If there are fewer entries, or the last prediction computed some state anew,
 * the call fails and changes nothing.
 */
enum tachy_status tachy_rewind_state(tachy_executor executor, size_t length);

/**
 * Copies the state of the input that `tensor->name` names into your memory, as `tachy_predict_into` writes an output.
 *
 * With a null `data` it only sets the type, shape and `bytes`. State that has no value yet gives `not_ready`.
 */
enum tachy_status tachy_read_state(tachy_executor executor, struct tachy_tensor *tensor);

/**
 * Describes output `index` of a result, in the program's order. The name and the values live as long as the result.
 *
 * For an asynchronous prediction it gives `not_ready` until there is an outcome, and then its status. If that wrote to
 * your memory, `data` is your pointer, or null for an output that you left out.
 */
enum tachy_status tachy_result_output(tachy_result result, size_t index, struct tachy_tensor *tensor);

/**
 * Gives the wall-clock time of the prediction, with any planning and copying, in milliseconds.
 *
 * The time that an asynchronous one spent in the queue is not part of it.
 */
enum tachy_status tachy_result_elapsed_ms(tachy_result result, double *elapsed_ms);

/**
 * Gives a few lines for a log, in UTF-8: the time, and each output's name, type, shape, some values and range.
 *
 * The string lives as long as the result. A prediction that has failed or not ended gives its status.
 */
enum tachy_status tachy_result_description(tachy_result result, const char **text);

/**
 * Destroys a result and frees its values.
 *
 * A prediction that has not ended is cancelled, and this waits until it has and its callback has returned. In a
 * callback it waits only until the prediction no longer uses your memory; its callback follows. One that is still in
 * the queue and has no callback is not waited for.
 */
enum tachy_status tachy_destroy_result(tachy_result result);

/**
 * Chooses the logs of a handle and its executors, in place of `TACHY_LAYER`. Each goes to the file that
 * `TACHY_LOG_TRACE_PATH`, `TACHY_LOG_BENCH_PATH` or `TACHY_LOG_PROFILE_PATH` names now, else to `TACHY_LOG_PATH`, else
 * to standard error. If a file cannot be written, the mode stays as it was.
 */
enum tachy_status tachy_set_layer_mode(tachy_handle handle, uint32_t mode);

/**
 * Gives the layer mode.
 */
enum tachy_status tachy_get_layer_mode(tachy_handle handle, uint32_t *mode);

/**
 * Sends the logs of all handles to `callback`, or with null to their files again. Both pointers are kept until the
 * next call of this function returns.
 *
 * The callback runs on the thread whose call is logged, before that call returns, and on one thread at a time. It may
 * call any function here; those calls are not logged. It must not throw. It is never called at exit.
 */
enum tachy_status tachy_set_log_callback(tachy_log_callback callback, void *user);

/**
 * Writes the profile of all handles now, and starts counting anew. What is left is written at exit.
 *
 * It gives `io_error` if a line of any log could not be written since the last call.
 */
enum tachy_status tachy_flush_profile(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TACHY_H */

#include "tachy_blas.h"
#include "tachy_builder.h"
#include "tachy_denoise.h"
#include "tachy_diagnose.h"
#include "tachy_engine.h"
#include "tachy_stages.h"
#include "tachy_trace.h"
