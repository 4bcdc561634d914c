// Calls from inside a call: from a job system that runs other jobs while it waits, and from a stage's callback.
#include <unistd.h>

#include <functional>
#include <vector>

#include "engine.h"

// What the next `parallel_for` or stage runs before its own work.
static std::function<void()> meanwhile;

static void interrupt() {
    if (auto run = std::exchange(meanwhile, nullptr)) run();
}

static tachy::Handle helping_handle() {
    auto resources = sized<tachy_resources>();
    resources.parallel_for = [](void *, size_t count, tachy_job job, void *context) {
        interrupt();
        while (count--) job(context, count);
    };
    return tachy::Handle(handle_with(resources, 3));
}

static void a_job_may_predict_with_the_same_weights() {
    const std::vector<float> w(64 * 64 * 9, 1), x(64 * 64 * 64, 1);
    const tachy_tensor input = tachy::tensor("x", x, {1, 64, 64, 64});
    tachy::Handle owner = helping_handle();
    tachy::Builder builder;
    tachy::Program program;
    tachy::Executor outer, inner;
    tachy::Result results[2];
    OK(builder.create(17));
    OK(builder.input<float>("x", {1, 64, 64, 64}));
    OK(builder.constant(tachy::tensor("w", w, {64, 64, 3, 3})));
    OK(builder.node("Conv", {"x", "w"}, {"y"}));
    OK(builder.output("y"));
    OK(builder.build(owner, program));
    OK(outer.create(owner, program));
    OK(inner.create(owner, program));
    meanwhile = [&] {
        size_t before, after;
        OK(tachy_get_memory_usage(owner, &before, nullptr));
        OK(builder.constant(tachy::tensor("unrelated", w, {64 * 64 * 9})));
        OK(tachy_get_memory_usage(owner, &after, nullptr));
        CHECK(after == before);
        REFUSED(outer.predict({input}, results[1]), invalid_value, "already inside a call");
        OK(inner.predict({input}, results[1]));
    };
    OK(outer.predict({input}, results[0]));
    for (auto &result : results) {
        tachy_tensor y;
        OK(result.output(0, y));
        for (float sum : tachy::values<float>(y)) CHECK(sum > 575.9f && sum < 576.1f);
    }
}

static void a_job_may_call_blas_on_the_same_handle() {
    const int n = 300;
    tachy::Handle owner = helping_handle();
    auto square = [&](float value) {
        const float one = 1, zero = 0;
        std::vector<float> a(n * n, value), c(n * n);
        OK(tachy_sgemm(owner, tachy_operation_transpose, tachy_operation_none, n, n, n, &one, a.data(), n, a.data(), n,
                       &zero, c.data(), n));
        CHECK(c == std::vector<float>(n * n, n * value * value));
    };
    meanwhile = [&] { square(2); };
    square(3);
    CHECK(!meanwhile);
}

static void a_stage_may_destroy_what_waits_for_its_executor() {
    auto stage = sized<tachy_stage_options>();
    stage.callback = [](void *, const tachy_tensor *input, const tachy_tensor *output, const void *) {
        *static_cast<float *>(output->data) = *static_cast<const float *>(input->data);
        return interrupt(), 0;
    };
    tachy::Program network(load_model(handle, one_node_model("Neg", 1))), program;
    tachy::Executor executor;
    tachy::Result result, doomed, behind;
    const float x[] = {2};
    tachy_tensor input = tachy::tensor(nullptr, x, {1}), y;
    OK(program.make(tachy_add_stage_after, network, nullptr, &stage));
    OK(executor.create(handle, program));
    meanwhile = [&] {
        OK(executor.predict_async({input}, doomed, [](tachy::Status, tachy_result) {}));
        OK(executor.predict_async({input}, behind));
        REFUSED(doomed.wait(), not_ready, "may not wait");
        REFUSED(tachy_clear_executor(executor), invalid_value, "already inside a call");
        OK(tachy_destroy_result(doomed.release()));
        OK(tachy_destroy_executor(executor.release()));
    };
    OK(executor.predict({input}, result));
    OK(result.output(0, y));
    CHECK(tachy::values<float>(y)[0] == -2);
    REFUSED(behind.wait(), cancelled, "destroyed");
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(a_job_may_predict_with_the_same_weights),
        TEST(a_job_may_call_blas_on_the_same_handle),
        TEST(a_stage_may_destroy_what_waits_for_its_executor),
    };
    alarm(120);
    return run_tests(argc, argv, tests, COUNT(tests));
}
