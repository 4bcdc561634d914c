/*
 * Tensor traces. tachy.h includes it, and its rules hold here too.
 *
 * Generated from src/ffi/trace: run `TACHY_UPDATE_HEADER=1 cargo test --test header` after a change there.
 */

#ifndef TACHY_TRACE_H
#define TACHY_TRACE_H

#include "tachy.h"

/* tachy.h includes this file again. What follows the include guard must wait for the declarations. */
#define TACHY_TRACE_DECLARED

/**
 * What a trace records. Zero every field that you do not set.
 *
 * Patterns stand between commas. `*` is any text, and a pattern that starts with `!` excludes: "enc.*,!*.bias".
 */
typedef struct tachy_trace_options {
    /**
     * `sizeof(tachy_trace_options)`.
     */
    size_t struct_size;
    /**
     * Patterns for the names to record. If null, all are.
     */
    const char *filter;
    /**
     * Patterns for tensors to store and record although fusion would absorb them. Only this option changes the run.
     */
    const char *pin;
    /**
     * If not 0, each tensor's range, mean and counts of NaNs and infinities are kept in place of its values.
     */
    int statistics_only;
    /**
     * If not 0, recording stops at the first tensor that would make the file larger. It is at least 4096.
     */
    uint64_t max_bytes;
} tachy_trace_options;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Starts a trace with the default options: every predict and BLAS call on the handle records what it stores.
 */
tachy_status tachy_trace_create(tachy_handle handle, const char *path);

/**
 * Starts a trace of the handle and its executors, in place of any that is open. `options` may be null.
 *
 * An older trace at `path` is emptied, and any other file there is refused. Handles that name one file at the same
 * time share it. Any threads may call the trace functions at once; each record is written whole.
 */
tachy_status tachy_trace_create_with_options(tachy_handle handle,
                                             const char *path,
                                             const struct tachy_trace_options *options);

/**
 * Writes what is still delayed, and ends the trace. With none open it does nothing.
 *
 * A write that fails, as on a full disk, ends the recording but never a predict or a BLAS call; its status comes here.
 */
tachy_status tachy_trace_close(tachy_handle handle);

/**
 * Records `count` floats in host or device memory. Like each call that records, it keeps no pointer, and does nothing
 * and succeeds if no trace is open.
 */
tachy_status tachy_trace_vector(tachy_handle handle, const char *name, const float *values, size_t count);

/**
 * Records bytes in host or device memory. They are compared exactly.
 */
tachy_status tachy_trace_buffer(tachy_handle handle, const char *name, const void *data, size_t bytes);

/**
 * Records a tensor in host or device memory, under `tensor->name`. A complex one gains a last axis of 2.
 *
 * `strides` may be null. Otherwise it replaces `row_stride_bytes` with the step along each axis in elements, which may
 * be zero or negative; `data` is still the first element, and `bytes` must reach to the end of the highest.
 */
tachy_status tachy_trace_tensor(tachy_handle handle, const tachy_tensor *tensor, const int64_t *strides);

/**
 * Queues a tensor whose values are not there yet. The name and the shape are copied now.
 *
 * Its memory must stay valid until `tachy_trace_write_delayed`, or until the trace is closed or replaced. Destroying
 * the handle drops the queue unread.
 */
tachy_status tachy_trace_delay_tensor(tachy_handle handle, const tachy_tensor *tensor, const int64_t *strides);

/**
 * Records the queued tensors in order, and empties the queue. It waits for earlier BLAS calls; first wait yourself
 * for any asynchronous predict, and for your own work.
 */
tachy_status tachy_trace_write_delayed(tachy_handle handle);

/**
 * Gives `name` with `index` in place of its first `{}`, or without one, followed by `[index]`. Null gives null.
 *
 * The text lives until this thread's next call of the function, to which it may be passed for a further index.
 */
const char *tachy_trace_name(const char *name, int64_t index);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TACHY_TRACE_H */

/*
 * Define TACHY_NO_TRACE, and each call above compiles to nothing and gives success. Its arguments are still checked by
 * the compiler, but never evaluated.
 */
#if defined(TACHY_NO_TRACE) && defined(TACHY_TRACE_DECLARED) && !defined(TACHY_NO_TRACE_CALL)
static inline tachy_status
tachy_no_trace(size_t unused) { return (void)unused, tachy_status_success; }
#define TACHY_NO_TRACE_CALL(call) tachy_no_trace(sizeof(call))
#define tachy_trace_create(...) TACHY_NO_TRACE_CALL(tachy_trace_create(__VA_ARGS__))
#define tachy_trace_create_with_options(...) TACHY_NO_TRACE_CALL(tachy_trace_create_with_options(__VA_ARGS__))
#define tachy_trace_close(...) TACHY_NO_TRACE_CALL(tachy_trace_close(__VA_ARGS__))
#define tachy_trace_vector(...) TACHY_NO_TRACE_CALL(tachy_trace_vector(__VA_ARGS__))
#define tachy_trace_buffer(...) TACHY_NO_TRACE_CALL(tachy_trace_buffer(__VA_ARGS__))
#define tachy_trace_tensor(...) TACHY_NO_TRACE_CALL(tachy_trace_tensor(__VA_ARGS__))
#define tachy_trace_delay_tensor(...) TACHY_NO_TRACE_CALL(tachy_trace_delay_tensor(__VA_ARGS__))
#define tachy_trace_write_delayed(...) TACHY_NO_TRACE_CALL(tachy_trace_write_delayed(__VA_ARGS__))
#define tachy_trace_name(...) ((void)sizeof(tachy_trace_name(__VA_ARGS__)), (const char *)"")
#endif
