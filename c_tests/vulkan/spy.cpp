#include "spy.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <mutex>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

extern "C" {
#include "harness.h"
}

namespace {

// The functions that Tachy calls take at most ten arguments, none of them a float, so one signature passes all on.
using Word = uintptr_t;
using AnyFunction = Word (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

struct Function {
    std::string name;
    AnyFunction real;
    std::atomic<size_t> calls;

    bool is(std::string_view prefix) const { return name.compare(0, prefix.size(), prefix) == 0; }
};

struct Fault {
    std::vector<std::string> prefixes;
    int passed, times, happened;
    VkResult result;
} fault;

std::array<Function, 320> functions;
std::mutex mutex;
std::string labels;
tachy_vulkan_device engine;
PFN_vkGetDeviceProcAddr real_get_device_proc_addr;
std::atomic<bool> has_failed, is_loader;
std::atomic<int> objects;
thread_local bool recording, holds_queue, outside_tachy;
thread_local size_t commands, allocations;

struct Report {
    std::atomic<size_t> recordings, dispatches;
    ~Report() {
        if (getenv("SPY_REPORT")) printf("%zu recordings, %zu dispatches\n", recordings.load(), dispatches.load());
    }
} report;

size_t index_of(const char *name) {
    std::lock_guard<std::mutex> turn(mutex);
    size_t index = 0;
    while (!functions.at(index).name.empty() && functions[index].name != name) index++;
    if (functions[index].name.empty()) functions[index].name = name;
    return index;
}

void require(bool condition, const Function &function, const char *fault) {
    if (!condition) fail(__FILE__, __LINE__, (function.name + fault).c_str());
}

void check_manners(const Function &function) {
    require(!recording || function.is("vkCmd"), function, " was called while recording");
    require(holds_queue == (function.is("vkQueue") && engine.lock_queue), function, " has the queue's lock wrong");
    for (const char *forbidden : {"vkDeviceWaitIdle", "vkDestroyDevice", "vkDestroyInstance"})
        require(function.name != forbidden, function, " is for the engine alone");
    require(has_failed || !function.is("vkQueueWaitIdle"), function, " holds up the engine");
}

bool must_fail(const Function &function) {
    std::lock_guard<std::mutex> turn(mutex);
    const auto names_it = [&](const std::string &prefix) { return function.is(prefix); };
    if (fault.happened == fault.times || std::none_of(fault.prefixes.begin(), fault.prefixes.end(), names_it))
        return false;
    return fault.passed-- <= 0 && (has_failed = true) && ++fault.happened;
}

void count_objects(const Function &function, const std::array<Word, 10> &a, Word result) {
    if (function.is("vkCreate") || function.is("vkAllocateMemory")) objects += int32_t(result) == VK_SUCCESS;
    else if (function.is("vkDestroyInstance") || function.is("vkDestroyDevice")) objects--;
    else if (function.is("vkDestroy") || function.is("vkFreeMemory")) objects -= a[1] != 0;
}

Word pass_on(Function &function, const std::array<Word, 10> &a) {
    if (!is_loader) check_manners(function);
    require(!function.is("vkCreateComputePipelines") || a[1], function, " was given no cache");

    function.calls++;
    commands++;
    report.dispatches += recording && function.is("vkCmdDispatch");
    const bool fails = must_fail(function);
    // A command buffer that fails to end is no longer recording.
    if (fails && !function.is("vkEndCommandBuffer")) return static_cast<Word>(fault.result);
    outside_tachy = true;
    if (function.is("vkCmdBeginDebugUtilsLabel")) {
        std::lock_guard<std::mutex> turn(mutex);
        labels.append(reinterpret_cast<const VkDebugUtilsLabelEXT *>(a[1])->pLabelName).append(";");
    }
    Word result = function.real(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9]);
    outside_tachy = false;
    count_objects(function, a, result);
    return fails ? static_cast<Word>(fault.result) : result;
}

template <size_t Index> Word stand_in(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j) {
    return pass_on(functions[Index], {a, b, c, d, e, f, g, h, i, j});
}

template <size_t... Indices> AnyFunction stand_in_for(size_t index, std::index_sequence<Indices...>) {
    static const AnyFunction all[] = {stand_in<Indices>...};
    return all[index];
}

PFN_vkVoidFunction watch(const char *name, PFN_vkVoidFunction real) {
    if (!real) return nullptr;
    size_t index = index_of(name);
    functions[index].real = reinterpret_cast<AnyFunction>(real);
    return reinterpret_cast<PFN_vkVoidFunction>(stand_in_for(index, std::make_index_sequence<functions.size()>()));
}

PFN_vkVoidFunction get_device_proc_addr(VkDevice device, const char *name) {
    return watch(name, real_get_device_proc_addr(device, name));
}

PFN_vkVoidFunction get_instance_proc_addr(VkInstance instance, const char *name) {
    PFN_vkVoidFunction real = engine.get_instance_proc_addr(instance, name);
    if (!real || strcmp(name, "vkGetDeviceProcAddr") != 0) return watch(name, real);
    real_get_device_proc_addr = reinterpret_cast<PFN_vkGetDeviceProcAddr>(real);
    return reinterpret_cast<PFN_vkVoidFunction>(get_device_proc_addr);
}

void lock_queue(void *user) {
    CHECK(!recording && !holds_queue);
    engine.lock_queue(user);
    holds_queue = true;
}

void unlock_queue(void *user) {
    CHECK(std::exchange(holds_queue, false));
    engine.unlock_queue(user);
}

template <class T> T counted(T memory) {
    allocations += recording && !outside_tachy;
    return memory;
}

} // namespace

extern "C" {

#if IS_SANITIZED
void __sanitizer_malloc_hook(const volatile void *memory, size_t) { counted(memory); }
#else
void *__libc_malloc(size_t);
void *__libc_calloc(size_t, size_t);
void *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);

void *malloc(size_t bytes) noexcept { return counted(__libc_malloc(bytes)); }
void *calloc(size_t count, size_t bytes) noexcept { return counted(__libc_calloc(count, bytes)); }
void *realloc(void *old, size_t bytes) noexcept { return counted(__libc_realloc(old, bytes)); }
int posix_memalign(void **memory, size_t alignment, size_t bytes) noexcept {
    *memory = counted(__libc_memalign(alignment, bytes));
    return *memory ? 0 : ENOMEM;
}
#endif

decltype(tachy_vulkan_create_handle) __real_tachy_vulkan_create_handle;
decltype(tachy_vulkan_record) __real_tachy_vulkan_record;

tachy_status __wrap_tachy_vulkan_create_handle(const tachy_vulkan_device *device, const tachy_handle_options *options,
                                               tachy_handle *created) {
    if (!device || is_loader) return __real_tachy_vulkan_create_handle(device, options, created);
    tachy_vulkan_device spied = engine = *device;
    if (spied.get_instance_proc_addr) spied.get_instance_proc_addr = get_instance_proc_addr;
    if (spied.lock_queue) spied.lock_queue = lock_queue;
    if (spied.unlock_queue) spied.unlock_queue = unlock_queue;
    return __real_tachy_vulkan_create_handle(&spied, options, created);
}

tachy_status __wrap_tachy_vulkan_record(tachy_vulkan_prepared prepared, VkCommandBuffer buffer,
                                        const tachy_vulkan_job *job) {
    commands = allocations = 0;
    recording = true;
    tachy_status status = __real_tachy_vulkan_record(prepared, buffer, job);
    recording = false;
    report.recordings++;
    // A refusal allocates its message, which shows that allocations are seen.
    CHECK(status == tachy_status_success ? commands > 0 && allocations == 0 : commands == 0 && allocations > 0);
    return status;
}

size_t spy_count(const char *function) { return functions[index_of(function)].calls; }

void spy_fail(const char *prefixes, int passed, int times, VkResult result) {
    std::istringstream words(prefixes);
    std::lock_guard<std::mutex> turn(mutex);
    fault = {{std::istream_iterator<std::string>(words), {}}, passed, times, 0, result};
}

int spy_stop_failing(void) {
    std::lock_guard<std::mutex> turn(mutex);
    return fault.times = fault.happened;
}

int spy_objects(void) { return objects; }

PFN_vkVoidFunction spy_as_loader(PFN_vkGetInstanceProcAddr real, VkInstance instance, const char *name) {
    is_loader = true;
    engine.get_instance_proc_addr = real;
    return get_instance_proc_addr(instance, name);
}

const char *spy_labels(void) {
    static std::string taken;
    taken = std::exchange(labels, "");
    return taken.c_str();
}
}
