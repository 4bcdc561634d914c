// What an engine pays on the CPU for predicting asynchronously, and for using its own job system in place of the pool.
// tools/bench-engine builds and runs it. The ways of doing a row's work take turns, and each shows its median.

#include <tachy.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

const char HELP[] = R"(Usage: tools/bench-engine [--threads N] [--seconds S] [[--free N] MODEL]...
  --threads N  the default is one for each processor
  --seconds S  spent on each way of doing a row; the default is 1
  --free N     the size of the following models' free axes, but for the first, which is 1; the default is 16
Without a model it runs the demo's denoiser at three sizes.
)";

void check(tachy_status status) {
    if (status == tachy_status_success) return;
    fprintf(stderr, "%s\n", tachy_last_error());
    exit(2);
}

// A plain job system: one locked queue, a caller that helps, and workers that look for `spin` before they sleep.
class Jobs {
    std::mutex mutex;
    std::condition_variable posted, finished;
    tachy_job job = nullptr;
    void *context = nullptr;
    std::atomic<size_t> waiting{0}, unfinished{0};
    bool stop = false;
    Clock::duration spin;
    std::vector<std::thread> workers;

    template <class Done> void wait(std::condition_variable &signal, Done done) {
        for (auto end = Clock::now() + spin; Clock::now() < end;)
            if (done()) return;
        std::unique_lock lock(mutex);
        signal.wait(lock, [&] { return done() || stop; });
    }

    bool run_waiting() {
        std::unique_lock lock(mutex);
        while (waiting > 0) {
            size_t index = --waiting;
            lock.unlock();
            job(context, index);
            lock.lock();
            if (--unfinished == 0) finished.notify_one();
        }
        return !stop;
    }

public:
    Jobs(size_t threads, Clock::duration spin) : spin(spin) {
        while (workers.size() + 1 < threads)
            workers.emplace_back([this] {
                while (run_waiting()) wait(posted, [&] { return waiting > 0; });
            });
    }

    ~Jobs() {
        {
            std::lock_guard lock(mutex);
            stop = true;
        }
        posted.notify_all();
        for (auto &worker : workers) worker.join();
    }

    static void parallel_for(void *user, size_t count, tachy_job job, void *context) {
        Jobs &self = *static_cast<Jobs *>(user);
        {
            std::lock_guard lock(self.mutex);
            self.job = job, self.context = context, self.unfinished = count, self.waiting = count;
        }
        self.posted.notify_all();
        self.run_waiting();
        self.wait(self.finished, [&] { return self.unfinished == 0; });
    }
};

tachy_handle open_cpu(size_t threads, Jobs *jobs) {
    auto resources = tachy::sized<tachy_resources>();
    resources.parallel_for = jobs ? Jobs::parallel_for : nullptr, resources.parallel_for_user = jobs;
    tachy_handle_options options = {sizeof options, "cpu", threads, &resources, nullptr, nullptr};
    tachy_handle handle;
    check(tachy_create_handle_with_options(&options, &handle));
    return handle;
}

struct Model {
    std::string path;
    int64_t free_size;
    tachy_program program = nullptr;
    std::vector<std::vector<char>> storage{};
    std::vector<tachy_tensor> inputs{};

    // Every input is zeros, which any index may be.
    void load(tachy_handle handle) {
        size_t count;
        check(tachy_load_program(handle, path.c_str(), &program));
        check(tachy_program_input_count(program, &count));
        for (size_t index = 0; index < count; index++) {
            auto port = tachy::sized<tachy_port_info>();
            check(tachy_program_input(program, index, &port));
            tachy_tensor input{};
            input.datatype = port.datatype, input.rank = std::max(port.rank, 0), input.bytes = sizeof(int64_t);
            for (size_t axis = 0; axis < input.rank; axis++)
                input.bytes *= input.dims[axis] = port.dims[axis] >= 0 ? port.dims[axis] : axis ? free_size : 1;
            input.data = storage.emplace_back(input.bytes).data();
            inputs.push_back(input);
        }
    }

    std::string name() const {
        std::string text = std::filesystem::path(path).stem();
        for (size_t axis = 0; axis < inputs[0].rank; axis++)
            text += (axis ? "x" : " ") + std::to_string(inputs[0].dims[axis]);
        return text;
    }
};

using Way = std::function<void()>;

Way predicting(tachy_executor executor, const Model &model) {
    return [executor, &model] {
        tachy_result result;
        check(tachy_predict(executor, model.inputs.data(), model.inputs.size(), &result));
        check(tachy_destroy_result(result));
    };
}

Way starting_and_waiting(tachy_executor executor, const Model &model, bool borrow) {
    return [executor, &model, borrow] {
        auto options = tachy::sized<tachy_async_options>();
        options.callback = [](void *, tachy_status, tachy_result) {}, options.borrow_inputs = borrow;
        tachy_result result;
        check(tachy_predict_async(executor, model.inputs.data(), model.inputs.size(), &options, &result));
        check(tachy_result_wait(result, -1));
        check(tachy_destroy_result(result));
    };
}

// Microseconds for each way. Each call comes after `pause`, in which all threads go to sleep.
std::vector<double> medians(const std::vector<Way> &ways, double seconds, Clock::duration pause) {
    const int TURNS = 10;
    std::vector<std::vector<double>> times(ways.size());
    for (int turn = 0; turn < TURNS; turn++) {
        for (size_t way = 0; way < ways.size(); way++) {
            // The threads of the way before must have stopped spinning.
            std::this_thread::sleep_for(2ms);
            ways[way]();
            const auto end = Clock::now() + std::chrono::duration<double>(seconds / TURNS);
            do {
                std::this_thread::sleep_for(pause);
                const auto start = Clock::now();
                ways[way]();
                times[way].push_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count());
            } while (Clock::now() < end);
        }
    }
    std::vector<double> middle;
    for (auto &list : times) std::sort(list.begin(), list.end()), middle.push_back(list[list.size() / 2]);
    return middle;
}

int main(int argc, char **argv) {
    size_t threads = 0;
    double seconds = 1;
    int64_t free_size = 16;
    std::vector<Model> models;
    for (int at = 1; at < argc; at++) {
        const std::string word = argv[at];
        if (word[0] != '-') models.push_back({word, free_size});
        else if (word == "--threads" && at + 1 < argc) threads = atoi(argv[++at]);
        else if (word == "--seconds" && at + 1 < argc) seconds = atof(argv[++at]);
        else if (word == "--free" && at + 1 < argc) free_size = atoi(argv[++at]);
        else return fputs(HELP, stderr), word == "--help" ? 0 : 2;
    }
    if (models.empty()) models = {{DENOISER, 8}, {DENOISER, 64}, {DENOISER, 256}};

    tachy_handle own = open_cpu(threads, nullptr);
    check(tachy_get_threads(own, &threads));
    Jobs spinning(threads, 100us), sleeping(threads, 0us);
    const tachy_handle handles[] = {own, open_cpu(threads, &spinning), open_cpu(threads, &sleeping)};
    printf("%zu threads. The asynchronous columns are what starting and waiting add to `predict`.\n\n", threads);
    puts("| Model | Calls come | predict, µs | async, µs | borrowing, µs | jobs that spin | jobs that sleep |");
    puts("|---|---|--:|--:|--:|--:|--:|");
    for (Model &model : models) {
        model.load(own);
        tachy_executor executors[3];
        for (int index = 0; index < 3; index++)
            check(tachy_create_executor(handles[index], model.program, nullptr, &executors[index]));
        const std::vector<Way> ways = {
            predicting(executors[0], model), starting_and_waiting(executors[0], model, false),
            starting_and_waiting(executors[0], model, true), predicting(executors[1], model),
            predicting(executors[2], model)};
        for (auto pause : {0ms, 2ms}) {
            const auto us = medians(ways, seconds, pause);
            printf("| %s | %s | %.1f | %+.1f | %+.1f | %+.1f%% | %+.1f%% |\n", model.name().c_str(),
                   pause == 0ms ? "back to back" : "2 ms apart", us[0], us[1] - us[0], us[2] - us[0],
                   100 * (us[3] / us[0] - 1), 100 * (us[4] / us[0] - 1));
            fflush(stdout);
        }
        for (tachy_executor executor : executors) check(tachy_destroy_executor(executor));
        check(tachy_destroy_program(model.program));
    }
    for (tachy_handle handle : handles) check(tachy_destroy_handle(handle));
}
