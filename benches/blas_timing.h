// What the benchmarks of BLAS share: loading a library, and timing a call fairly.
#pragma once

#include <dirent.h>
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

using std::string;

// Makes a call a given number of times.
using Repeat = std::function<void(long)>;

[[noreturn]] inline void fail(const string &message) {
    fflush(stdout);
    fprintf(stderr, "%s\n", message.c_str());
    exit(2);
}

struct Library {
    void *object;
    string prefix;

    Library(const char *path, const char *prefix) : object(dlopen(path, RTLD_NOW | RTLD_LOCAL)), prefix(prefix) {
        if (!object) fail(dlerror());
    }
    void *find(const string &name) const { return dlsym(object, (prefix + name).c_str()); }
    template <class R = void, class... A> R call(const string &name, A... arguments) const {
        if (!find(name)) fail("no function " + prefix + name);
        return reinterpret_cast<R (*)(A...)>(find(name))(arguments...);
    }
};

inline double now_ns() {
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline bool other_thread_runs() {
    bool runs = false;
    DIR *tasks = opendir("/proc/self/task");
    while (dirent *task = readdir(tasks)) {
        if (task->d_name[0] == '.' || atoi(task->d_name) == getpid()) continue;
        string line;
        getline(std::ifstream(string("/proc/self/task/") + task->d_name + "/stat"), line);
        runs |= line.find(") R ") != string::npos;
    }
    closedir(tasks);
    return runs;
}

// Workers spin for a while after a call, and would take a core from the next library.
inline void settle() {
    for (double start = now_ns(); other_thread_runs();)
        if (now_ns() - start > 5e9) fail("a library's threads never sleep; is OMP_WAIT_POLICY set?");
}

inline double time_ns(const Repeat &repeat, long calls) {
    double start = now_ns();
    repeat(calls);
    return (now_ns() - start) / calls;
}

// Gives the time of one call, once the caches are filled and the workers are awake.
inline double turn(const Repeat &repeat) {
    settle();
    long calls = 1;
    double ns = time_ns(repeat, calls);
    if (ns > 50e6) return ns;
    while (ns * calls < 0.7e6) ns = time_ns(repeat, calls *= 3);
    double best = time_ns(repeat, calls);
    return ns * calls < 3e6 ? std::min(best, time_ns(repeat, calls)) : best;
}

// Tachy's speed over its peer's, in one row.
struct Ratio {
    string name;
    double value;
};

// Judges the geometric mean, or else the worst row.
inline void print_summary(const char *label, double required, double target, bool by_mean,
                          const std::vector<Ratio> &ratios) {
    if (ratios.empty()) return;
    const Ratio *worst = &ratios[0];
    double logs = 0;
    for (const Ratio &ratio : ratios) {
        logs += std::log(ratio.value);
        if (ratio.value < worst->value) worst = &ratio;
    }
    double mean = std::exp(logs / ratios.size()), judged = by_mean ? mean : worst->value;
    printf("| %s | %zu | %.2f | %.2f (%s) | %g, %s | %g, %s |\n", label, ratios.size(), mean, worst->value,
           worst->name.c_str(), required, judged >= required ? "met" : "missed", target,
           judged >= target ? "met" : "missed");
}
