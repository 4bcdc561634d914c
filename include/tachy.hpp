// Tachy for C++17: an owner for each object of tachy.h, and typed tensors. Licence: MIT OR Apache-2.0.
//
// Nothing here throws or needs RTTI. An owner converts to the C object, so every C function takes it as it is.
// For tachy::Prepared, include tachy_vulkan.h first.
#ifndef TACHY_HPP
#define TACHY_HPP

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <new>
#include <type_traits>
#include <utility>

#include "tachy.h"

namespace tachy {

// A tachy_status that the compiler does not let you ignore.
class [[nodiscard]] Status {
public:
    constexpr Status(tachy_status code = tachy_status_success) : code_(code) {}
    constexpr operator tachy_status() const { return code_; }
    // In C, success is false. Say ok().
    operator bool() const = delete;
    constexpr bool ok() const { return code_ == tachy_status_success; }
    const char *name() const { return tachy_status_to_string(code_); }
    // Read it on the thread that got the status, before its next failure.
    const char *message() const { return ok() ? "" : tachy_last_error(); }

    friend constexpr bool operator==(Status status, tachy_status code) { return status.code_ == code; }
    friend constexpr bool operator!=(Status status, tachy_status code) { return status.code_ != code; }

private:
    tachy_status code_;
};

// A struct of options or of information: zeros, and its size.
template <class Struct> constexpr Struct sized() {
    Struct made{};
    made.struct_size = sizeof made;
    return made;
}

// Elements that something else owns. It comes from an array, from whatever has data() and size(), or, as an argument,
// from a list in braces.
template <class T> class Span {
public:
    constexpr Span() = default;
    template <class U, class = std::enable_if_t<std::is_convertible_v<U (*)[], T (*)[]>>>
    constexpr Span(U *data, size_t size) : data_(data), size_(size) {}
    constexpr Span(std::initializer_list<std::remove_const_t<T>> list) : Span(std::data(list), list.size()) {}
    template <class Range, class = decltype(Span(std::data(std::declval<Range &>()), size_t()))>
    constexpr Span(Range &&range) : Span(std::data(range), std::size(range)) {}

    constexpr T *data() const { return data_; }
    constexpr size_t size() const { return size_; }
    constexpr T *begin() const { return data_; }
    constexpr T *end() const { return data_ + size_; }
    constexpr T &operator[](size_t index) const { return data_[index]; }

private:
    T *data_ = nullptr;
    size_t size_ = 0;
};

// Specialise it for a type of your own, such as a half.
template <class T> constexpr tachy_datatype datatype() {
    if constexpr (std::is_same_v<T, float>) return tachy_datatype_f32_r;
    else if constexpr (std::is_same_v<T, double>) return tachy_datatype_f64_r;
    else if constexpr (std::is_same_v<T, tachy_half>) return tachy_datatype_f16_r;
    else if constexpr (std::is_same_v<T, tachy_bfloat16>) return tachy_datatype_bf16_r;
    else if constexpr (std::is_same_v<T, bool>) return tachy_datatype_boolean;
    else {
        static_assert(std::is_integral_v<T> && sizeof(T) <= 8, "this is not the type of a tensor's elements");
        constexpr bool sign = std::is_signed_v<T>;
        return sizeof(T) == 1   ? (sign ? tachy_datatype_i8_r : tachy_datatype_u8_r)
               : sizeof(T) == 2 ? (sign ? tachy_datatype_i16_r : tachy_datatype_u16_r)
               : sizeof(T) == 4 ? (sign ? tachy_datatype_i32_r : tachy_datatype_u32_r)
                                : (sign ? tachy_datatype_i64_r : tachy_datatype_u64_r);
    }
}

// Describes an array, a vector, a Span or a Buffer. The call that it is given to checks the shape against its size.
template <class Range> tachy_tensor tensor(const char *name, const Range &values, Span<const int64_t> dims) {
    using T = std::remove_cv_t<std::remove_pointer_t<decltype(std::data(values))>>;
    tachy_tensor made{};
    made.name = name;
    made.datatype = datatype<T>();
    made.rank = dims.size();
    for (size_t axis = 0; axis < dims.size() && axis < TACHY_MAX_RANK; axis++) made.dims[axis] = dims[axis];
    made.data = const_cast<T *>(std::data(values));
    made.bytes = std::size(values) * sizeof(T);
    return made;
}

// Describes the memory for an output, whose shape the prediction sets.
template <class Range> tachy_tensor output(const char *name, Range &values) {
    static_assert(!std::is_const_v<std::remove_pointer_t<decltype(std::data(values))>>, "an output is written");
    return tensor(name, values, {});
}

// The elements of a tensor in host memory, or none if they have another type or their rows are padded.
template <class T> Span<const T> values(const tachy_tensor &tensor) {
    if (tensor.datatype != datatype<T>() || !tensor.data || tensor.row_stride_bytes) return {};
    size_t count = 1;
    for (size_t axis = 0; axis < tensor.rank; axis++) count *= static_cast<size_t>(tensor.dims[axis]);
    return Span<const T>(static_cast<const T *>(tensor.data), count);
}

// Ends its object when it goes. It can be moved but not copied, and starts empty.
template <class Raw, auto destroy> class Owner {
public:
    Owner() = default;
    explicit Owner(Raw raw) : raw_(raw) {}
    Owner(Owner &&other) noexcept : raw_(other.release()) {}
    Owner &operator=(Owner &&other) noexcept { return reset(other.release()), *this; }
    ~Owner() { reset(); }

    operator Raw() const { return raw_; }
    Raw get() const { return raw_; }
    [[nodiscard]] Raw release() { return std::exchange(raw_, nullptr); }
    void reset(Raw raw = nullptr) {
        if (Raw old = std::exchange(raw_, raw)) destroy(old);
    }

    // Calls a C function whose last argument receives a new object. Only if that succeeds does it replace this one.
    template <class Function, class... Arguments> Status make(Function function, Arguments &&...arguments) {
        Raw made = nullptr;
        const Status status = function(std::forward<Arguments>(arguments)..., &made);
        if (status.ok()) reset(made);
        return status;
    }

private:
    Raw raw_ = nullptr;
};

using Weights = Owner<tachy_weights, tachy_destroy_weights>;
using Denoiser = Owner<tachy_denoiser, tachy_destroy_denoiser>;
using Report = Owner<tachy_report, tachy_destroy_report>;

struct Handle : Owner<tachy_handle, tachy_destroy_handle> {
    using Owner::Owner;

    Status create(const tachy_handle_options *options = nullptr) {
        return make(tachy_create_handle_with_options, options);
    }
    Status create(const char *device) {
        auto options = sized<tachy_handle_options>();
        options.device = device;
        return create(&options);
    }
};

struct Program : Owner<tachy_program, tachy_destroy_program> {
    using Owner::Owner;

    Status load(tachy_handle handle, const char *path) { return make(tachy_load_program, handle, path); }
};

// Ending it cancels a prediction that is in flight, and waits for that.
struct Result : Owner<tachy_result, tachy_destroy_result> {
    using Owner::Owner;

    Status poll() const { return tachy_result_poll(get()); }
    Status wait(double timeout_ms = -1) const { return tachy_result_wait(get(), timeout_ms); }
    Status cancel() const { return tachy_result_cancel(get()); }
    Status output(size_t index, tachy_tensor &tensor) const { return tachy_result_output(get(), index, &tensor); }
};

struct Executor : Owner<tachy_executor, tachy_destroy_executor> {
    using Owner::Owner;
    using Inputs = Span<const tachy_tensor>;

    Status create(tachy_handle handle, tachy_program program, const tachy_executor_options *options = nullptr) {
        return make(tachy_create_executor, handle, program, options);
    }
    Status predict(Inputs inputs, Result &result) const {
        return result.make(tachy_predict, get(), inputs.data(), inputs.size());
    }
    Status predict_into(Inputs inputs, Span<tachy_tensor> outputs) const {
        return tachy_predict_into(get(), inputs.data(), inputs.size(), outputs.data(), outputs.size(), nullptr);
    }
    Status reset_state() const { return tachy_reset_state(get()); }
    Status rewind_state(size_t length) const { return tachy_rewind_state(get(), length); }
    Status read_state(tachy_tensor &tensor) const { return tachy_read_state(get(), &tensor); }
    Status predict_async(Inputs inputs, Result &result, const tachy_async_options *options = nullptr) const {
        return result.make(tachy_predict_async, get(), inputs.data(), inputs.size(), options);
    }

    // As above, and calls `done(Status, tachy_result)` once on the executor's thread. `done` must not throw.
    template <class Done, class = std::enable_if_t<std::is_invocable_v<Done &, Status, tachy_result>>>
    Status predict_async(Inputs inputs, Result &result, Done done,
                         tachy_async_options options = sized<tachy_async_options>()) const {
        Done *kept = new (std::nothrow) Done(std::move(done));
        if (!kept) return tachy_status_memory_error;
        options.user = kept;
        options.callback = [](void *user, tachy_status status, tachy_result ended) noexcept {
            (*static_cast<Done *>(user))(Status(status), ended);
            delete static_cast<Done *>(user);
        };
        const Status status = predict_async(inputs, result, &options);
        if (!status.ok()) delete kept;
        return status;
    }
};

// Attributes of a node. Each points to its argument, so make it within the call that takes it.
namespace attribute {
inline tachy_attribute integer(const char *name, const int64_t &value) {
    return {name, tachy_attribute_type_int, &value, 1};
}
inline tachy_attribute real(const char *name, const float &value) {
    return {name, tachy_attribute_type_float, &value, 1};
}
inline tachy_attribute text(const char *name, const char *value) {
    return {name, tachy_attribute_type_string, value, 1};
}
inline tachy_attribute integers(const char *name, Span<const int64_t> list) {
    return {name, tachy_attribute_type_ints, list.data(), list.size()};
}
inline tachy_attribute reals(const char *name, Span<const float> list) {
    return {name, tachy_attribute_type_floats, list.data(), list.size()};
}
inline tachy_attribute tensor(const char *name, const tachy_tensor &value) {
    return {name, tachy_attribute_type_tensor, &value, 1};
}
}  // namespace attribute

struct Builder : Owner<tachy_builder, tachy_destroy_builder> {
    using Owner::Owner;
    using Names = Span<const char *const>;

    Status create(int64_t opset) { return make(tachy_create_builder, opset); }
    // A size of -1 may change from call to call.
    template <class T> Status input(const char *name, Span<const int64_t> dims) const {
        return tachy_builder_input(get(), name, datatype<T>(), dims.size(), dims.data(), nullptr);
    }
    Status constant(const tachy_tensor &tensor) const { return tachy_builder_constant(get(), &tensor); }
    Status node(const char *op_type, Names inputs, Names outputs, Span<const tachy_attribute> attributes = {}) const {
        return tachy_builder_node(get(), op_type, inputs.data(), inputs.size(), outputs.data(), outputs.size(),
                                  attributes.data(), attributes.size());
    }
    Status output(const char *name) const { return tachy_builder_output(get(), name); }
    Status build(tachy_handle handle, Program &program) const {
        return program.make(tachy_build_program, handle, get());
    }
};

namespace detail {
inline tachy_status free_memory(void *pointer) { return tachy_free(nullptr, pointer); }
}  // namespace detail

// A pointer from tachy_malloc, or a registered range of a Vulkan buffer.
using Pointer = Owner<void *, detail::free_memory>;

// Elements on a handle's device. Only on the CPU may you read or write through data().
template <class T> class Buffer {
public:
    T *data() const { return static_cast<T *>(memory_.get()); }
    size_t size() const { return memory_ ? size_ : 0; }

    Status allocate(tachy_handle handle, size_t count) {
        void *made;
        const Status status = tachy_malloc(handle, &made, count > SIZE_MAX / sizeof(T) ? SIZE_MAX : count * sizeof(T));
        if (status.ok()) memory_.reset(made), size_ = count;
        return status;
    }
    Status write(tachy_handle handle, Span<const T> source) {
        return tachy_memcpy(handle, data(), source.data(), source.size() * sizeof(T));
    }
    Status read(tachy_handle handle, Span<T> target) const {
        return tachy_memcpy(handle, target.data(), data(), target.size() * sizeof(T));
    }

private:
    Pointer memory_;
    size_t size_ = 0;
};

// Files that are compiled with and without TACHY_NO_TRACE must not share one definition.
#ifdef TACHY_NO_TRACE
inline namespace untraced {
#endif

// A handle's trace, which ends with this scope. Only close() tells whether all of it was written.
class Trace {
public:
    Status create(tachy_handle handle, const char *path, const tachy_trace_options *options = nullptr) {
        const Status status = tachy_trace_create_with_options(handle, path, options);
        if (status.ok() && traced_ != handle) traced_.reset(handle);
        return status;
    }
    Status close() { return traced_ ? end(traced_.release()) : tachy_status_success; }

private:
    static tachy_status end(tachy_handle handle) { return tachy_trace_close(handle); }
    Owner<tachy_handle, end> traced_;
};

#ifdef TACHY_NO_TRACE
}  // namespace untraced
#endif

#ifdef TACHY_VULKAN_H
// Every command buffer that it was recorded into must have finished before it ends.
using Prepared = Owner<tachy_vulkan_prepared, tachy_vulkan_destroy_prepared>;
#endif

}  // namespace tachy

#endif
