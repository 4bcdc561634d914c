// Asynchronous predictions: their order, their memory, cancelling, and destroying things with work in flight.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <functional>
#include <future>
#include <string>
#include <thread>
#include <vector>

#include "engine.h"

using Callback = std::function<void(tachy_status, tachy_result)>;

// A second call would use the callback after it is freed.
static tachy_result start(tachy_executor executor, const tachy_tensor *inputs, size_t count, Callback callback = {},
                          tachy_async_options options = sized<tachy_async_options>()) {
    if (callback) {
        options.user = new Callback(callback);
        options.callback = [](void *user, tachy_status status, tachy_result result) {
            (*static_cast<Callback *>(user))(status, result);
            delete static_cast<Callback *>(user);
        };
    }
    tachy_result result;
    OK(tachy_predict_async(executor, inputs, count, &options, &result));
    return result;
}

static tachy_result start(tachy_executor executor, const Dense &dense, Callback callback = {}) {
    return start(executor, dense.inputs, 2, callback);
}

static void finish(tachy_result result, const Dense &dense) {
    OK(tachy_result_wait(result, -1));
    check_dense_result(result, &dense);
    OK(tachy_destroy_result(result));
}

static void finish_with(tachy_result result, tachy_status status, const char *cause) {
    check_status(__FILE__, __LINE__, "tachy_result_wait", tachy_result_wait(result, -1), status, cause);
    OK(tachy_destroy_result(result));
}

// An executor whose thread is held in a callback, so that what is started meanwhile stays in the queue.
struct Held {
    tachy_executor executor = new_executor(handle, dense_model(nullptr));
    std::promise<void> entered, opened;
    Dense dense{2, 0};
    tachy_result first;

    explicit Held(std::function<void()> then = [] {}) {
        first = start(executor, dense, [this, then](tachy_status, tachy_result) {
            entered.set_value();
            opened.get_future().wait();
            then();
        });
        entered.get_future().wait();
    }
    void open() { opened.set_value(), finish(first, dense); }
    ~Held() { tachy_destroy_executor(executor); }
};

static void predictions_in_flight_share_nothing_and_end_in_order() {
    Held held;
    std::vector<int> order;
    std::vector<tachy_result> results;
    for (int index = 0; index < 10; index++) {
        Dense dense(1 + index % 4, index);
        results.push_back(start(held.executor, dense, [&order, index](tachy_status status, tachy_result result) {
            Dense expected(1 + index % 4, index);
            OK(status);
            OK(tachy_result_wait(result, -1));
            check_dense_result(result, &expected);
            order.push_back(index);
        }));
        explicit_bzero(dense.x, sizeof dense.x);
    }
    tachy_tensor output;
    const char *text;
    REFUSED(tachy_result_poll(results[0]), not_ready, "has not ended");
    REFUSED(tachy_result_poll(held.first), not_ready, "has not ended");
    REFUSED(tachy_result_wait(results[0], 2), not_ready, "has not ended");
    REFUSED(tachy_result_wait(results[0], NAN), invalid_value, "timeout_ms");
    REFUSED(tachy_result_output(results[0], 0, &output), not_ready, "has not ended");
    REFUSED(tachy_result_description(results[0], &text), not_ready, "has not ended");
    check_dense(held.executor, 5, 1);
    held.open();
    OK(tachy_result_wait(results.back(), INFINITY));
    for (int index = 0; index < 10; index++) {
        double elapsed_ms = 0;
        OK(tachy_result_poll(results[index]));
        OK(tachy_result_elapsed_ms(results[index], &elapsed_ms));
        CHECK(order[index] == index && elapsed_ms > 0);
        finish(results[index], Dense(1 + index % 4, index));
    }
}

static void a_result_describes_itself() {
    tachy_executor executor = new_executor(handle, dense_model(nullptr));
    tachy_result result;
    const char *text;
    OK(tachy_predict(executor, Dense(1, 0).inputs, 2, &result));
    OK(tachy_result_cancel(result));
    OK(tachy_result_poll(result));
    OK(tachy_result_description(result, &text));
    CHECK(strstr(text, " ms\n\"sum\": f32[1, 2] = [11.5, 4.5]\n\"positive\": f32[1, 2] = [11.5, 4.5]"));
    OK(tachy_destroy_result(result));
    OK(tachy_destroy_executor(executor));
}

static void inputs_and_outputs_may_stay_in_the_callers_memory() {
    Held held;
    Dense dense(4, 3), early(4, 0);
    auto options = sized<tachy_async_options>();
    void *x = upload(handle, early.x, sizeof early.x), *positive = upload(handle, early.x, sizeof early.x);
    early.inputs[0].data = x;
    tachy_tensor output = float_output("positive", positive, sizeof early.x), told;
    options.outputs = &output, options.output_count = 1, options.borrow_inputs = 1;
    tachy_result result = start(held.executor, early.inputs, 2, {}, options);
    // Both inputs are read only when the prediction runs.
    output = {};
    OK(tachy_memcpy(handle, x, dense.x, sizeof dense.x));
    memcpy(early.shift, dense.shift, sizeof dense.shift);
    held.open();
    OK(tachy_result_wait(result, -1));
    CHECK(holds(positive, dense.positive, dense.output_bytes));
    OK(tachy_result_output(result, 1, &told));
    CHECK(told.data == positive && told.dims[0] == 4 && told.bytes == dense.output_bytes);
    OK(tachy_result_output(result, 0, &told));
    CHECK(!told.data && told.dims[0] == 4);
    OK(tachy_destroy_result(result));
    OK(tachy_free(handle, x));
    OK(tachy_free(handle, positive));
}

static void what_is_refused_at_once_has_no_callback() {
    tachy_executor executor = new_executor(handle, dense_model(nullptr));
    Dense dense(2, 0);
    auto options = sized<tachy_async_options>();
    tachy_result result;
    REFUSED(tachy_predict_async(executor, dense.inputs, 2, nullptr, nullptr), invalid_pointer, "`result`");
    options.callback = [](void *, tachy_status, tachy_result) { CHECK(!"called"); };
    REFUSED(tachy_predict_async(nullptr, dense.inputs, 2, &options, &result), invalid_handle, "executor");
    REFUSED(tachy_predict_async(executor, dense.inputs, 1, &options, &result), invalid_value, "\"shift\" is missing");
    tachy_tensor outputs[] = {float_output("sum", dense.sum, 16), float_output("sum", dense.positive, 16)};
    options.outputs = outputs, options.output_count = 2;
    REFUSED(tachy_predict_async(executor, dense.inputs, 2, &options, &result), invalid_value, "given twice");
    outputs[1] = float_output("positive", nullptr, 16);
    REFUSED(tachy_predict_async(executor, dense.inputs, 2, &options, &result), invalid_pointer, "\"positive\"");
    dense.inputs[0].bytes--;
    REFUSED(tachy_predict_async(executor, dense.inputs, 2, &options, &result), invalid_size, "input \"x\"");
    CHECK(!result);
    OK(tachy_destroy_executor(executor));
}

static void a_later_failure_reaches_the_callback_and_every_waiter() {
    Held held;
    Dense dense(3, 1), freed(3, 1);
    std::atomic<int> told{0};
    auto options = sized<tachy_async_options>();
    tachy_tensor small = float_output("sum", dense.sum, 4);
    options.outputs = &small, options.output_count = 1;
    auto callback = [&](tachy_status status, tachy_result) { REFUSED(status, invalid_size, "\"sum\""), told++; };
    tachy_result result = start(held.executor, dense.inputs, 2, callback, options);
    freed.inputs[0].data = upload(handle, freed.x, sizeof freed.x);
    tachy_result late = start(held.executor, freed), good = start(held.executor, dense);
    OK(tachy_free(handle, freed.inputs[0].data));
    std::vector<std::thread> waiters;
    for (int index = 0; index < 3; index++)
        waiters.emplace_back([&] { callback(tachy_result_wait(result, -1), result); });
    held.open();
    for (auto &waiter : waiters) waiter.join();
    CHECK(told == 4);
    finish_with(result, tachy_status_invalid_size, "the buffer has 4");
    finish_with(late, tachy_status_invalid_pointer, "input \"x\": the memory has been freed");
    finish(good, dense);
}

static void one_that_is_cancelled_in_the_queue_never_runs() {
    Held held;
    Dense dense(2, 5);
    float sum[4] = {9, 9, 9, 9};
    auto options = sized<tachy_async_options>();
    tachy_tensor output = float_output("sum", sum, sizeof sum);
    options.outputs = &output, options.output_count = 1;
    tachy_status told = tachy_status_success;
    auto callback = [&](tachy_status status, tachy_result) { told = status; };
    tachy_result result = start(held.executor, dense.inputs, 2, callback, options);
    tachy_result next = start(held.executor, dense);
    OK(tachy_result_cancel(result));
    held.open();
    finish_with(result, tachy_status_cancelled, "cancelled");
    CHECK(told == tachy_status_cancelled && sum[0] == 9);
    finish(next, dense);
}

static void the_cpu_stops_after_the_current_step() {
    static struct {
        std::promise<tachy_result> started;
        int loops = 0;
    } seen;
    auto resources = sized<tachy_resources>();
    resources.parallel_for = [](void *, size_t count, tachy_job job, void *context) {
        if (seen.loops++ == -1) OK(tachy_result_cancel(seen.started.get_future().get()));
        for (size_t index = 0; index < count; index++) job(context, index);
    };
    if (!on_cpu()) return;
    tachy_handle owner = handle_with(resources);
    tachy_executor executor = new_denoiser(owner, nullptr);
    Picture picture;
    // Planning has loops of its own.
    OK(tachy_plan(executor, &picture.input, 1, nullptr, 0));
    seen.loops = -1;
    tachy_result result = start(executor, &picture.input, 1);
    seen.started.set_value(result);
    finish_with(result, tachy_status_cancelled, "cancelled");
    CHECK(seen.loops == 0);
    result = start(executor, &picture.input, 1);
    OK(tachy_result_wait(result, -1));
    OK(tachy_destroy_result(result));
    CHECK(seen.loops > 1);
    // One that cannot be cancelled gives the job system all its steps at once.
    seen.loops = 0;
    denoise(executor, picture.values);
    CHECK(seen.loops == 1);
    OK(tachy_destroy_executor(executor));
    OK(tachy_destroy_handle(owner));
}

static void destroying_waits_for_every_callback() {
    tachy_executor executor = new_executor(handle, dense_model(nullptr));
    Dense dense(MAX_BATCH, 1);
    std::vector<tachy_result> results;
    int told = 0;
    auto count = [&](tachy_status, tachy_result) { usleep(200), told++; };
    OK(tachy_destroy_result(start(executor, dense, count)));
    CHECK(told == 1);
    for (int index = 0; index < 50; index++) results.push_back(start(executor, dense, count));
    OK(tachy_destroy_executor(executor));
    CHECK(told == 51);
    for (tachy_result result : results) {
        if (tachy_result_poll(result) == tachy_status_success) finish(result, dense);
        else finish_with(result, tachy_status_cancelled, "the executor was destroyed");
    }
}

static void destroying_one_without_a_callback_does_not_wait_for_the_queue() {
    Held held;
    float sum[4] = {9, 9, 9, 9};
    auto options = sized<tachy_async_options>();
    tachy_tensor output = float_output("sum", sum, sizeof sum);
    options.outputs = &output, options.output_count = 1;
    OK(tachy_destroy_result(start(held.executor, held.dense.inputs, 2, {}, options)));
    held.open();
    finish(start(held.executor, held.dense), held.dense);
    CHECK(sum[0] == 9);
}

static void a_destroyed_result_has_given_back_its_memory() {
    tachy_executor executor = new_executor(handle, dense_model(nullptr));
    Dense dense(2, 0);
    size_t resting, now;
    for (int round = 0; round < 200; round++) {
        finish(start(executor, dense), dense);
        OK(tachy_get_memory_usage(handle, round == 0 ? &resting : &now, nullptr));
        CHECK(round == 0 || now == resting);
    }
    OK(tachy_destroy_executor(executor));
}

static void a_callback_may_predict_and_destroy_but_not_wait() {
    Dense dense(2, 1);
    tachy_result doomed, behind, chained;
    std::atomic<int> told{0};
    Held other;
    Held held([&] {
        REFUSED(tachy_result_wait(behind, -1), not_ready, "a callback may not wait");
        check_dense(held.executor, 3, 0);
        chained = start(held.executor, dense);
        OK(tachy_destroy_result(doomed));
        OK(tachy_destroy_executor(held.executor));
        OK(tachy_destroy_executor(other.executor));
    });
    auto count = [&](tachy_status status, tachy_result) { REFUSED(status, cancelled, ""), told++; };
    doomed = start(held.executor, dense, count), behind = start(held.executor, dense, count);
    tachy_result elsewhere = start(other.executor, dense, count);
    held.open(), other.open();
    for (tachy_result result : {behind, chained, elsewhere}) finish_with(result, tachy_status_cancelled, "destroyed");
    CHECK(told == 3);
}

static void the_callback_may_own_the_result() {
    tachy_executor executor = new_executor(handle, dense_model(nullptr));
    static std::promise<void> done;
    Dense dense(3, 2);
    auto options = sized<tachy_async_options>();
    options.user = &dense;
    options.callback = [](void *user, tachy_status, tachy_result result) {
        finish(result, *static_cast<Dense *>(user));
        done.set_value();
    };
    OK(tachy_predict_async(executor, dense.inputs, 2, &options, nullptr));
    done.get_future().wait();
    OK(tachy_destroy_executor(executor));
}

static void the_log_callback_may_not_wait_either() {
    static tachy_result queued;
    static int lines;
    Held held;
    queued = start(held.executor, held.dense);
    auto impatient = [](auto...) { REFUSED(tachy_result_wait(queued, -1), not_ready, "may not wait"), lines++; };
    OK(tachy_set_log_callback(impatient, nullptr));
    OK(tachy_set_layer_mode(handle, 1));
    check_dense(held.executor, 1, 0);
    OK(tachy_set_layer_mode(handle, 0));
    OK(tachy_set_log_callback(nullptr, nullptr));
    CHECK(lines == 1);
    held.open();
    finish(queued, held.dense);
}

template <typename Condition> static bool eventually(Condition condition) {
    for (time_t start = time(nullptr); time(nullptr) - start < 10; usleep(1000))
        if (condition()) return true;
    return false;
}

static int queue_threads() {
    int count = 0;
    for (auto &task : std::filesystem::directory_iterator("/proc/self/task")) {
        std::string name;
        std::ifstream(task.path() / "comm") >> name;
        count += name == "tachy-async";
    }
    return count;
}

static void the_thread_starts_when_asked_idles_for_free_and_ends_with_its_executor() {
    tachy_executor executor = new_executor(handle, dense_model(nullptr));
    Dense dense(2, 0);
    check_dense(executor, 2, 0);
    CHECK(eventually([] { return queue_threads() == 0; }));
    finish(start(executor, dense), dense);
    CHECK(queue_threads() >= 1);
    CHECK(eventually([] {
        clock_t before = clock();
        usleep(200000);
        return clock() - before < CLOCKS_PER_SEC / 500;
    }));
    if (on_cpu() && fork() == 0) {
        alarm(60);
        finish(start(executor, dense), dense);
        OK(tachy_destroy_executor(executor));
        _exit(0);
    }
    int status = 0;
    CHECK(!on_cpu() || (wait(&status) > 0 && status == 0));
    OK(tachy_destroy_executor(executor));
    CHECK(eventually([] { return queue_threads() == 0; }));
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(predictions_in_flight_share_nothing_and_end_in_order),
        TEST(a_result_describes_itself),
        TEST(inputs_and_outputs_may_stay_in_the_callers_memory),
        TEST(what_is_refused_at_once_has_no_callback),
        TEST(a_later_failure_reaches_the_callback_and_every_waiter),
        TEST(one_that_is_cancelled_in_the_queue_never_runs),
        TEST(the_cpu_stops_after_the_current_step),
        TEST(destroying_waits_for_every_callback),
        TEST(destroying_one_without_a_callback_does_not_wait_for_the_queue),
        TEST(a_destroyed_result_has_given_back_its_memory),
        TEST(a_callback_may_predict_and_destroy_but_not_wait),
        TEST(the_callback_may_own_the_result),
        TEST(the_log_callback_may_not_wait_either),
        TEST(the_thread_starts_when_asked_idles_for_free_and_ends_with_its_executor),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
