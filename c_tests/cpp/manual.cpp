// tachy.hpp, with the code that docs/cpp.md quotes.
#if __has_include(<vulkan/vulkan_core.h>)
#include <tachy_vulkan.h>
#endif

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <memory>
#include <tachy.hpp>
#include <vector>

extern "C" {
#include "harness.h"
#include "models.h"
}

#define check(call) OK(call)

template <class... Owners>
constexpr bool move_only =
    ((std::is_nothrow_move_constructible_v<Owners> && std::is_nothrow_move_assignable_v<Owners> &&
      !std::is_copy_constructible_v<Owners> && !std::is_copy_assignable_v<Owners>) && ...);
static_assert(move_only<tachy::Handle, tachy::Program, tachy::Executor, tachy::Result, tachy::Builder, tachy::Weights,
                        tachy::Denoiser, tachy::Report, tachy::Pointer, tachy::Buffer<float>, tachy::Trace>);
#ifdef TACHY_VULKAN_H
static_assert(move_only<tachy::Prepared>);
#endif
static_assert(sizeof(tachy::Executor) == sizeof(tachy_executor) && !std::is_constructible_v<bool, tachy::Status>);
static_assert(tachy::datatype<long long>() == tachy_datatype_i64_r);
static_assert(tachy::datatype<uint8_t>() == tachy_datatype_u8_r);
static_assert(!std::is_convertible_v<const std::vector<float> &, tachy::Span<float>>);

static bool equal(tachy::Span<const float> values, tachy::Span<const float> expected) {
    return std::equal(values.begin(), values.end(), expected.begin(), expected.end());
}

static size_t bytes_held() {
    size_t bytes;
    OK(tachy_get_memory_usage(handle, &bytes, nullptr));
    return bytes;
}

static void a_prediction() {
    save_model("model.onnx", one_node_model("Relu", 1));
    CHECK(setenv("TACHY_DEVICE", device, 1) == 0);

    std::vector<float> x = {1, -2, 3, -4, 5, -6};
    tachy::Handle handle;
    tachy::Program program;
    tachy::Executor executor;
    tachy::Result result;
    tachy_tensor y;
    check(handle.create());
    check(program.load(handle, "model.onnx"));
    check(executor.create(handle, program));
    check(executor.predict({tachy::tensor("x", x, {2, 3})}, result));
    check(result.output(0, y));
    tachy::Span<const float> scores = tachy::values<float>(y);

    CHECK(equal(scores, {1, 0, 3, 0, 5, 0}) && tachy::values<int>(y).size() == 0);

    tachy::Buffer<float> on_device;
    check(on_device.allocate(handle, 6));
    tachy_tensor outputs[] = {tachy::output("y", on_device)};
    check(executor.predict_into({tachy::tensor("x", x, {6})}, outputs));
    check(on_device.read(handle, x));

    CHECK(equal(x, scores) && outputs[0].dims[0] == 6);
    std::array<float, 7> longer{};
    REFUSED(on_device.write(handle, longer), invalid_size, "run past");
    REFUSED(on_device.allocate(handle, SIZE_MAX / 4 + 2), memory_error, "");
    REFUSED(executor.predict({tachy::tensor("x", on_device, {7})}, result), invalid_size, "the buffer has 24");
    REFUSED(executor.predict({tachy::tensor("x", x, {1, 1, 1, 1, 1, 1, 1, 1, 1})}, result), invalid_size, "rank is 9");
    OK(result.poll());

    tachy::Report report;
    tachy_tensor input = tachy::tensor("x", x, {6});
    check(report.make(tachy_profile_model, executor, &input, 1, 10));
    auto summary = tachy::sized<tachy_report_info>();
    check(tachy_report_summary(report, &summary));

    CHECK(summary.step_count == 1);
}

static void a_failure_keeps_what_was_there_and_says_why() {
    tachy::Handle owner;
    OK(owner.create(device));
    const tachy_handle before = owner;
    const tachy::Status status = owner.create("abacus");
    CHECK(!status.ok() && status == tachy_status_device_unavailable && owner == before);
    CHECK(strstr(status.message(), "abacus") && !strcmp(status.name(), "tachy_status_device_unavailable"));
    REFUSED(tachy::Result().wait(), invalid_handle, "is null");
}

static void owners_end_their_objects_once_and_in_any_order() {
    tachy_executor raw;
    {
        tachy::Executor first(new_executor(handle, dense_model(nullptr))), second(new_denoiser(handle, nullptr));
        raw = first;
        second = std::move(first);
        std::swap(second, second);
        check_dense(second, 2, 0);
        CHECK(!first && second == raw && bytes_held() > 0);
    }
    REFUSED(tachy_destroy_executor(raw), invalid_handle, "destroyed");
    CHECK(bytes_held() == 0);

    void *pointer;
    {
        tachy::Buffer<int> buffer, moved;
        tachy::Handle owner;
        OK(owner.create(device));
        OK(buffer.allocate(owner, 3));
        pointer = buffer.data();
        moved = std::move(buffer);
        CHECK(buffer.size() == 0 && moved.size() == 3);
    }
    REFUSED(tachy_free(handle, pointer), invalid_pointer, "not the start of a live allocation");
}

static void a_callback_is_any_callable() {
    tachy::Executor executor(new_executor(handle, one_node_model("Neg", 1)));
    const float x[] = {1, -2};
    std::vector<float> kept;
    tachy::Result result;

    check(executor.predict_async({tachy::tensor("x", x, {2})}, result, [&](tachy::Status status, tachy_result ended) {
        tachy_tensor y;
        if (!status.ok() || tachy_result_output(ended, 0, &y) != tachy_status_success) return;
        kept.assign(tachy::values<float>(y).begin(), tachy::values<float>(y).end());
    }));
    check(result.wait());

    CHECK(equal(kept, {-1, 2}));
    // It is destroyed after its call, or at once if nothing starts.
    auto token = std::make_shared<int>(0);
    auto counting = [&] { return [token, only = std::make_unique<int>()](tachy::Status, tachy_result) { ++*token; }; };
    REFUSED(executor.predict_async({}, result, counting()), invalid_value, "missing");
    OK(executor.predict_async({tachy::tensor("x", x, {2})}, result, counting()));
    result.reset();
    CHECK(*token == 1 && token.use_count() == 1);
    OK(executor.predict_async({tachy::tensor("x", x, {})}, result));
    OK(result.wait());
    OK(result.cancel());
}

static void a_program_is_built_and_traced() {
    const float weights[] = {1, 1, 1, -1};
    tachy::Program program;

    tachy::Builder builder;
    check(builder.create(17));
    check(builder.input<float>("x", {1, 1, 2, -1}));
    check(builder.constant(tachy::tensor("w", weights, {1, 1, 2, 2})));
    check(builder.node("Conv", {"x", "w"}, {"c"}, {tachy::attribute::integers("strides", {1, 2})}));
    check(builder.node("LeakyRelu", {"c"}, {"r"}, {tachy::attribute::real("alpha", 0.5f)}));
    check(builder.node("Flatten", {"r"}, {"y"}, {tachy::attribute::integer("axis", 0)}));
    check(builder.output("y"));
    check(builder.build(handle, program));

    tachy::Executor executor;
    const float x[] = {1, 2, 3, 4, 5, 6, 7, 20};
    float y[2];
    tachy_tensor outputs[] = {tachy::output(nullptr, y)};
    OK(executor.create(handle, program));
    auto predict_and_measure = [&] {
        OK(executor.predict_into({tachy::tensor(nullptr, x, {1, 1, 2, 4})}, outputs));
        return std::filesystem::file_size("run.trace");
    };
    {
        tachy::Trace trace;
        OK(trace.create(handle, "other.trace"));
        OK(trace.create(handle, "run.trace"));
        const size_t empty = std::filesystem::file_size("run.trace");
        CHECK(predict_and_measure() > empty);
    }
    const size_t traced = std::filesystem::file_size("run.trace");
    CHECK(equal(y, {2, -3}) && predict_and_measure() == traced);
    OK(tachy::Trace().close());
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(a_prediction),
        TEST(a_failure_keeps_what_was_there_and_says_why),
        TEST(owners_end_their_objects_once_and_in_any_order),
        TEST(a_callback_is_any_callable),
        TEST(a_program_is_built_and_traced),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
