/*
 * Asynchronous predictions, and the engine's threads and memory. tachy.h includes it, and its rules hold here too.
 *
 * Generated from src/ffi/engine: run `TACHY_UPDATE_HEADER=1 cargo test --test header` after a change there.
 */

#ifndef TACHY_ENGINE_H
#define TACHY_ENGINE_H

#include "tachy.h"

/**
 * Told that a prediction has ended, and how. If it failed, `tachy_last_error()` says why.
 *
 * It runs on the executor's own thread, whose next prediction waits for it. It may call any function of Tachy,
 * destroy the result and the executor, and start more predictions, but a wait for one that has not ended is refused.
 */
typedef void (*tachy_completion_callback)(void *user, tachy_status status, tachy_result result);

/**
 * How to start a prediction. Zero every field that you do not set.
 */
typedef struct tachy_async_options {
    /**
     * `sizeof(tachy_async_options)`.
     */
    size_t struct_size;
    /**
     * Called exactly once for each prediction that starts, even if it fails or is cancelled.
     */
    tachy_completion_callback callback;
    /**
     * Passed to `callback`.
     */
    void *user;
    /**
     * Your memory for outputs, as for `tachy_predict_into`; it is the prediction's until that ends. The array itself
     * is only read, during the call: `tachy_result_output` gives the shapes.
     */
    const tachy_tensor *outputs;
    /**
     * If 0, every output goes to host memory that the result owns.
     */
    size_t output_count;
    /**
     * If not 0, host inputs are not copied, and must stay as they are until the prediction ends.
     */
    size_t borrow_inputs;
} tachy_async_options;

/**
 * The memory that predictions on one set of input shapes take.
 */
typedef struct tachy_memory_needs {
    /**
     * Set it to `sizeof(tachy_memory_needs)` before the call.
     */
    size_t struct_size;
    /**
     * The weights that they read. A GPU gets one copy for all executors. The CPU reads the program's own,
     * and adds only the transformed weights of some convolutions.
     */
    size_t weight_bytes;
    /**
     * Host memory for weights that planning transforms, which all plans and executors of the program share.
     */
    size_t transformed_bytes;
    /**
     * Intermediate tensors and the kernels' own space, in one block on the device: what `tachy_set_scratch` needs.
     */
    size_t scratch_bytes;
    /**
     * What a GPU takes, on both sides together, to pass all inputs and outputs from and to host memory.
     */
    size_t staging_bytes;
    /**
     * All outputs together, which a result holds in host memory.
     */
    size_t output_bytes;
} tachy_memory_needs;

/**
 * One job of a `tachy_parallel_for`.
 */
typedef void (*tachy_job)(void *context, size_t index);

/**
 * Calls `job(context, index)` once for each index below `count`, in any order and on any threads, and returns when all
 * have returned. `count` is at least 2, and at most the handle's number of threads.
 *
 * Jobs never wait for each other, so a plain loop will do: a job takes over the work of those that have not started.
 * It is called on whichever threads compute, several at once, and must return on the thread that called it. While it
 * waits it may run other jobs of yours, and they may call Tachy, but for the executor that is running.
 */
typedef void (*tachy_parallel_for)(void *user, size_t count, tachy_job job, void *context);

/**
 * A source of memory for tensors. Set both functions or neither.
 *
 * Any thread may call them, several at once. They must not use an executor, or allocate through the same handle.
 */
typedef struct tachy_allocator {
    /**
     * Gives `bytes`, which is never 0, at a multiple of `alignment`; or null, which makes the call a `memory_error`.
     */
    void *(*allocate)(void *user, size_t bytes, size_t alignment);
    /**
     * Takes back a block, with the size that was asked for.
     */
    void (*release)(void *user, void *pointer, size_t bytes);
    /**
     * Passed to both.
     */
    void *user;
} tachy_allocator;

/**
 * What a handle takes from the engine, through `tachy_handle_options`. Zero every field that you do not set.
 *
 * The struct is copied. Its functions must work until the handle, and all that was made through it, are destroyed.
 */
typedef struct tachy_resources {
    /**
     * `sizeof(tachy_resources)`.
     */
    size_t struct_size;
    /**
     * Runs all parallel work on the CPU, in place of Tachy's threads.
     */
    tachy_parallel_for parallel_for;
    /**
     * Passed to `parallel_for`.
     */
    void *parallel_for_user;
    /**
     * Host memory for weights, results and copies of inputs; on the CPU also for scratch and `tachy_malloc`.
     */
    struct tachy_allocator host_allocator;
    /**
     * A GPU's memory for weights, scratch and `tachy_malloc`. Each block is a pointer as `tachy_vulkan.h` gives for a
     * buffer range, or as `tachy_malloc` gives on another handle of the device, with no offset added. BLAS calls may
     * still be using a block that is released, until it is unregistered or freed.
     */
    struct tachy_allocator device_allocator;
    /**
     * The most memory that tensors may hold, on the host and the device together. A call that would pass it gives
     * `memory_error`. If 0, there is no cap.
     */
    size_t memory_cap_bytes;
} tachy_resources;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Starts a prediction and returns at once. An executor runs its predictions in the order that they were started.
 *
 * Host inputs are copied, and are yours again on return. Those in memory from `tachy_malloc` or in a registered buffer
 * are read where they lie, and must stay as they are until the prediction ends.
 *
 * If the call fails, as it does for inputs that the model does not take, nothing starts and there is no callback. All
 * later failures go to the callback and to every waiter. End the result with `tachy_destroy_result` whatever the
 * outcome. `options` may be null. So may `result` if there is a callback, which then has the only reference to it.
 */
tachy_status tachy_predict_async(tachy_executor executor,
                                 const tachy_tensor *inputs,
                                 size_t input_count,
                                 const struct tachy_async_options *options,
                                 tachy_result *result);

/**
 * Gives the prediction's status if it has ended and its callback has returned, and else `not_ready`. It never waits.
 */
tachy_status tachy_result_poll(tachy_result result);

/**
 * Waits until the prediction has ended and its callback has returned, and gives its status. Any number of threads may.
 *
 * It gives `not_ready` after `timeout_ms`; a negative one never passes. In a callback it does not wait.
 */
tachy_status tachy_result_wait(tachy_result result, double timeout_ms);

/**
 * Asks a prediction to end with the status `cancelled`, and does not wait for that.
 *
 * One that has not started never runs, and the CPU stops after its current step, which leaves your outputs
 * unspecified. One that has ended, or is running on a GPU, keeps its outcome.
 */
tachy_status tachy_result_cancel(tachy_result result);

/**
 * Tells what inputs of these types and shapes would need, before any of it is allocated or uploaded.
 *
 * An input's `data` may be null, unless a shape depends on its values. It takes its turn on the executor.
 * If a computed value decides a shape or a branch, it gives `not_implemented`.
 */
tachy_status tachy_get_memory_needs(tachy_executor executor,
                                    const tachy_tensor *inputs,
                                    size_t input_count,
                                    struct tachy_memory_needs *info);

/**
 * Makes an executor work in your memory and free its own, or with a null `scratch` go back to its own.
 *
 * The memory is on the executor's device and aligned to 64 bytes. It must stay valid until it is replaced or the
 * executor is destroyed. It holds nothing between predictions, so executors that do not run at the same time may share
 * it, with each other and with you. A prediction that needs more gives `memory_error`. It takes its turn on the
 * executor: on return, no prediction uses the earlier memory.
 */
tachy_status tachy_set_scratch(tachy_executor executor, void *scratch, size_t bytes);

/**
 * Frees an executor's scratch, staging and copies of inputs, which the next prediction takes again.
 *
 * Plans, weights, results and your own scratch stay. It takes its turn on the executor.
 */
tachy_status tachy_clear_executor(tachy_executor executor);

/**
 * Gives the memory that tensors made through a handle hold, on the host and the device together: what the cap counts.
 *
 * `peak_bytes` receives the most that it has been, and may be null. It never waits.
 */
tachy_status tachy_get_memory_usage(tachy_handle handle, size_t *bytes, size_t *peak_bytes);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TACHY_ENGINE_H */
