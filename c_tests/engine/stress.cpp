// Eight threads that predict, cancel, call BLAS and destroy each other's executors. tools/test-asan runs it too.
#include <atomic>
#include <cstdio>
#include <memory>
#include <random>
#include <thread>
#include <vector>

#include "engine.h"

enum { THREADS = 8, ROUNDS = 10000, EXECUTORS = 3 };

static tachy_program program;
static std::atomic<tachy_executor> executors[EXECUTORS];
static struct {
    std::atomic<int> started, told;
} rounds[ROUNDS];
static std::atomic<int> succeeded, cancelled, replaced;

static void replace(std::atomic<tachy_executor> &slot) {
    tachy_executor created;
    OK(tachy_create_executor(handle, program, nullptr, &created));
    OK(tachy_destroy_executor(slot.exchange(created)));
    replaced++;
}

// Whether the call went through; another thread may have destroyed the executor.
static bool accepted(tachy_status status) {
    if (status != tachy_status_success) REFUSED(status, invalid_handle, "the executor was destroyed");
    return status == tachy_status_success;
}

static void check_outcome(tachy_status status, tachy_result result, int round) {
    Dense expected(1 + round % 3, round % 100);
    if (status == tachy_status_success) check_dense_result(result, &expected);
    else REFUSED(status, cancelled, "");
}

static void on_completion(void *user, tachy_status status, tachy_result result) {
    const int round = int(reinterpret_cast<intptr_t>(user));
    check_outcome(status, result, round);
    (status == tachy_status_success ? succeeded : cancelled)++;
    if (round % 101 == 0) replace(executors[round % EXECUTORS]);
    if (round % 7 == 0) OK(tachy_destroy_result(result));
    rounds[round].told++;
}

static void check_blas(int round) {
    // Now and then it is long enough for the pool.
    const int n = round % 50 ? 1 + round % 97 : 200000;
    const std::vector<float> x(n, 2), y(n, 3);
    void *on_device = upload(handle, x.data(), n * sizeof(float));
    float dot = 0;
    OK(tachy_sdot(handle, n, static_cast<float *>(on_device), 1, y.data(), 1, &dot));
    CHECK(dot == 6.0f * n);
    OK(tachy_free(handle, on_device));
}

static void work(int thread) {
    std::minstd_rand random(thread + 1);
    for (int round = thread; round < ROUNDS; round += THREADS) {
        auto &slot = executors[random() % EXECUTORS];
        // On the heap, where a use after the prediction has let go of it is found.
        auto dense = std::make_unique<Dense>(1 + round % 3, round % 100);
        auto options = sized<tachy_async_options>();
        const bool callback_owns = round % 7 == 0;
        options.callback = on_completion, options.user = reinterpret_cast<void *>(intptr_t(round));
        options.borrow_inputs = !callback_owns && random() % 2;
        tachy_result result, own;
        if (!accepted(tachy_predict_async(slot, dense->inputs, 2, &options, callback_owns ? nullptr : &result)))
            continue;
        rounds[round].started = 1;

        const unsigned choice = random() % 100;
        if (choice < 25 && !callback_owns) OK(tachy_result_cancel(result));
        else if (choice < 60) check_blas(round);
        else if (choice < 62) replace(slot);
        else if (choice < 64) accepted(tachy_clear_executor(slot));
        else if (choice < 80 && accepted(tachy_predict(slot, dense->inputs, 2, &own))) {
            check_dense_result(own, dense.get());
            OK(tachy_destroy_result(own));
        }
        if (callback_owns) continue;
        if (random() % 4) check_outcome(tachy_result_wait(result, -1), result, round);
        OK(tachy_destroy_result(result));
        CHECK(rounds[round].told == 1);
    }
}

static void every_result_is_right_and_every_callback_runs_once() {
    program = load_model(handle, dense_model(nullptr));
    for (auto &slot : executors) {
        tachy_executor created;
        OK(tachy_create_executor(handle, program, nullptr, &created));
        slot = created;
    }
    std::vector<std::thread> threads;
    for (int index = 0; index < THREADS; index++) threads.emplace_back(work, index);
    for (auto &thread : threads) thread.join();
    for (auto &round : rounds)
        while (round.told < round.started) std::this_thread::yield();
    for (auto &slot : executors) OK(tachy_destroy_executor(slot));
    OK(tachy_destroy_program(program));
    for (auto &round : rounds) CHECK(round.told == round.started);
    CHECK(succeeded > ROUNDS / 10 && cancelled > 0 && replaced > 0);
    printf("%d succeeded, %d were cancelled, %d executors were replaced\n", +succeeded, +cancelled, +replaced);
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(every_result_is_right_and_every_callback_runs_once)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
