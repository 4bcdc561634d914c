// The library from C++, on several threads at once.
#include <atomic>
#include <thread>
#include <vector>

#include <tachy.h>

extern "C" {
#include "harness.h"
#include "models.h"
}

template <typename Work> static void on_four_threads(Work work) {
    std::vector<std::thread> threads;
    for (int index = 0; index < 4; index++) threads.emplace_back(work, index);
    for (auto &thread : threads) thread.join();
}

static std::vector<float> denoised(tachy_handle owner) {
    std::vector<float> clean(PICTURE_VALUES);
    tachy_executor executor = new_denoiser(owner, nullptr);
    denoise(executor, clean.data());
    OK(tachy_destroy_executor(executor));
    return clean;
}

static bool same_bits(const std::vector<float> &a, const std::vector<float> &b) {
    return holds(a.data(), b.data(), a.size() * sizeof(float));
}

static void threads_take_turns_on_one_executor() {
    tachy_executor executor = new_executor(handle, dense_model(nullptr));
    on_four_threads([&](int index) {
        for (int round = 0; round < 50; round++) check_dense(executor, 1 + index * 5 + round % 5, round);
    });
    OK(tachy_destroy_executor(executor));
}

static void each_thread_has_an_executor_of_one_program() {
    tachy_program program = load_model(handle, dense_model(nullptr));
    on_four_threads([&](int index) {
        tachy_executor executor;
        OK(tachy_create_executor(handle, program, nullptr, &executor));
        for (int round = 0; round < 50; round++) check_dense(executor, 1 + round % 3, index + round);
        OK(tachy_destroy_executor(executor));
    });
    OK(tachy_destroy_program(program));
}

static void handles_and_memory_come_and_go_on_every_thread() {
    on_four_threads([](int index) {
        for (int round = 0; round < 5; round++) {
            tachy_handle own = new_handle(device, 1 + index % 2);
            const std::vector<int> values(1000, index * 10 + round);
            void *memory = upload(own, values.data(), values.size() * sizeof(int));
            OK(tachy_synchronize(own));
            OK(tachy_destroy_handle(own));
            CHECK(holds(memory, values.data(), values.size() * sizeof(int)));
            OK(tachy_free(handle, memory));
        }
    });
}

static void an_executor_may_be_destroyed_while_others_use_it() {
    tachy_executor executor = new_executor(handle, dense_model(nullptr));
    std::atomic<int> finished{0};
    on_four_threads([&](int index) {
        dense_case dense;
        make_dense_case(&dense, MAX_BATCH, index);
        tachy_result result;
        tachy_status status;
        while ((status = tachy_predict(executor, dense.inputs, 2, &result)) == tachy_status_success) {
            check_dense_result(result, &dense);
            OK(tachy_destroy_result(result));
            if (++finished == 40) OK(tachy_destroy_executor(executor));
        }
        REFUSED(status, invalid_handle, "the executor was destroyed");
    });
    CHECK(finished >= 40);
}

static void the_bits_depend_on_neither_the_thread_count_nor_other_callers() {
    tachy_handle single = new_handle(device, 1);
    const auto expected = denoised(single);
    OK(tachy_destroy_handle(single));
    for (size_t threads : {2, 3, 8}) {
        tachy_handle owner = new_handle(device, threads);
        CHECK(same_bits(denoised(owner), expected));
        on_four_threads([&](int) { CHECK(same_bits(denoised(owner), expected)); });
        OK(tachy_destroy_handle(owner));
    }
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(threads_take_turns_on_one_executor),
        TEST(each_thread_has_an_executor_of_one_program),
        TEST(handles_and_memory_come_and_go_on_every_thread),
        TEST(an_executor_may_be_destroyed_while_others_use_it),
        TEST(the_bits_depend_on_neither_the_thread_count_nor_other_callers),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
