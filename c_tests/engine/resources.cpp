// The engine's job system, allocators and scratch, the memory cap, and sizes known in advance.
#include <atomic>
#include <cfenv>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "engine.h"

static std::vector<float> denoised(tachy_executor executor) {
    std::vector<float> clean(PICTURE_VALUES);
    denoise(executor, clean.data());
    return clean;
}

// A network and a large product, one after the other.
static std::vector<float> computed(tachy_handle owner) {
    tachy_executor executor = new_denoiser(owner, nullptr);
    auto values = denoised(executor);
    OK(tachy_destroy_executor(executor));
    const int n = 192;
    const float one = 1, zero = 0;
    std::vector<float> a(n * n), c(n * n);
    for (int i = 0; i < n * n; i++) a[i] = values[i % PICTURE_VALUES];
    OK(tachy_sgemm(owner, tachy_operation_none, tachy_operation_none, n, n, n, &one, a.data(), n, a.data(), n, &zero,
                   c.data(), n));
    values.insert(values.end(), c.begin(), c.end());
    return values;
}

static size_t bytes_held(tachy_handle owner) {
    size_t bytes;
    OK(tachy_get_memory_usage(owner, &bytes, nullptr));
    return bytes;
}

static void any_job_system_gives_the_same_bits() {
    static std::atomic<int> loops;
    const tachy_parallel_for backwards = [](void *user, size_t count, tachy_job job, void *context) {
        CHECK(user == &loops && count >= 2 && count <= 3);
        loops++;
        while (count--) job(context, count);
    };
    const tachy_parallel_for rounding_up = [](void *, size_t count, tachy_job job, void *context) {
        std::vector<std::thread> threads;
        for (size_t index = 0; index < count; index++)
            threads.emplace_back([=] {
                fesetround(FE_UPWARD);
                job(context, index);
                CHECK(fegetround() == FE_UPWARD);
            });
        for (auto &thread : threads) thread.join();
        loops++;
    };
    const auto expected = computed(handle);
    for (tachy_parallel_for jobs : {backwards, rounding_up}) {
        auto resources = sized<tachy_resources>();
        resources.parallel_for = jobs, resources.parallel_for_user = &loops, loops = 0;
        tachy_handle owner = handle_with(resources, 3);
        CHECK(computed(owner) == expected && (loops > 2 || !on_cpu()));
        OK(tachy_destroy_handle(owner));
    }
}

// Host blocks from malloc and device blocks from the harness's handle.
struct Ledger {
    std::mutex mutex;
    std::map<void *, size_t> blocks;

    template <bool on_device> static void *allocate(void *user, size_t bytes, size_t alignment) {
        auto &self = *static_cast<Ledger *>(user);
        std::lock_guard lock(self.mutex);
        void *block = nullptr;
        CHECK(bytes > 0);
        if (on_device) OK(tachy_malloc(handle, &block, bytes));
        else CHECK(posix_memalign(&block, alignment, bytes) == 0 && memset(block, 0xff, bytes));
        self.blocks[block] = bytes;
        return block;
    }
    template <bool on_device> static void release(void *user, void *block, size_t bytes) {
        auto &self = *static_cast<Ledger *>(user);
        std::lock_guard lock(self.mutex);
        CHECK(self.blocks.at(block) == bytes && self.blocks.erase(block));
        if (on_device) OK(tachy_free(handle, block));
        else free(block);
    }
    tachy_handle open() {
        auto resources = sized<tachy_resources>();
        resources.host_allocator = {allocate<false>, release<false>, this};
        resources.device_allocator = {allocate<true>, release<true>, this};
        return handle_with(resources);
    }
    size_t bytes() const {
        size_t total = 0;
        for (auto &block : blocks) total += block.second;
        return total;
    }
    ~Ledger() { CHECK(blocks.empty()); }
};

static tachy_memory_needs needs_of(tachy_executor executor) {
    auto needs = sized<tachy_memory_needs>();
    tachy_tensor shape = Picture().input;
    shape.data = nullptr;
    OK(tachy_get_memory_needs(executor, &shape, 1, &needs));
    return needs;
}

static size_t weights_added(const tachy_memory_needs &needs) {
    return needs.transformed_bytes + (on_cpu() ? 0 : needs.weight_bytes);
}

static void tensors_come_from_the_engines_allocators() {
    Ledger ledger;
    tachy_handle owner = ledger.open();
    CHECK(computed(owner) == computed(handle));
    const size_t workspace = ledger.bytes();
    tachy_executor executor = new_denoiser(owner, nullptr);
    const auto needs = needs_of(executor);
    const size_t loaded = ledger.bytes();
    CHECK(loaded + needs.transformed_bytes >= workspace + needs.weight_bytes);
    denoised(executor);
    CHECK(ledger.bytes() >= loaded + needs.scratch_bytes + weights_added(needs));
    const size_t before = ledger.bytes();
    void *memory;
    OK(tachy_malloc(owner, &memory, 1000));
    CHECK(ledger.bytes() >= before + 1000);
    OK(tachy_destroy_handle(owner));
    OK(tachy_free(handle, memory));
    OK(tachy_destroy_executor(executor));
}

static void a_faulty_allocator_is_refused() {
    alignas(64) static char block[256];
    static int released;
    auto resources = sized<tachy_resources>();
    tachy_handle owner;
    void *memory;
    resources.host_allocator.allocate = [](void *user, size_t, size_t) { return user; };
    REFUSED(try_with(resources, 1, &owner), invalid_value, "`resources->host_allocator` must have both");
    resources.host_allocator.release = [](void *, void *, size_t) { released++; };
    resources.device_allocator = resources.host_allocator;
    resources.host_allocator.user = block + 8, resources.device_allocator.user = block;
    owner = handle_with(resources);
    REFUSED(tachy_malloc(owner, &memory, 16), invalid_pointer, on_cpu() ? "not aligned" : "on the handle's device");
    CHECK(released == 1 && bytes_held(owner) == 0);
    OK(tachy_destroy_handle(owner));
    resources.struct_size = 0;
    REFUSED(try_with(resources, 1, &owner), invalid_value, "`resources->struct_size`");
}

static void sizes_are_known_before_allocation_and_clear_gives_them_back() {
    tachy_executor executor = new_denoiser(handle, nullptr);
    const size_t loaded = bytes_held(handle);
    const auto needs = needs_of(executor);
    CHECK(bytes_held(handle) == loaded && needs.weight_bytes > 0);
    CHECK(needs.output_bytes == sizeof(Picture::values) && (needs.staging_bytes == 0) == bool(on_cpu()));
    const auto expected = denoised(executor);
    const size_t resting = loaded + weights_added(needs);
    CHECK(bytes_held(handle) == resting + needs.scratch_bytes + needs.staging_bytes);
    Picture picture;
    tachy_result result;
    OK(tachy_predict_async(executor, &picture.input, 1, nullptr, &result));
    OK(tachy_result_wait(result, -1));
    OK(tachy_destroy_result(result));
    OK(tachy_clear_executor(executor));
    CHECK(bytes_held(handle) == resting && denoised(executor) == expected);
    OK(tachy_destroy_executor(executor));
    CHECK(bytes_held(handle) == 0);
}

static void the_cap_holds_to_the_byte() {
    auto resources = sized<tachy_resources>();
    Picture picture;
    size_t bytes, peak;
    tachy_result result;
    auto predict_under = [&](size_t cap) {
        resources.memory_cap_bytes = cap;
        tachy_handle owner = handle_with(resources);
        tachy_executor executor = new_denoiser(owner, nullptr);
        tachy_status status = tachy_predict(executor, &picture.input, 1, &result);
        if (result) OK(tachy_destroy_result(result));
        OK(tachy_destroy_executor(executor));
        OK(tachy_get_memory_usage(owner, &bytes, &peak));
        CHECK(bytes == 0 && (cap == 0 || peak <= cap));
        OK(tachy_destroy_handle(owner));
        return status;
    };
    OK(predict_under(0));
    const size_t enough = peak;
    OK(predict_under(enough));
    REFUSED(predict_under(enough - 1), memory_error, "would pass the memory cap");

    resources.memory_cap_bytes = 1000;
    tachy_handle owner = handle_with(resources);
    tachy_program program;
    void *memory;
    REFUSED(tachy_load_program(owner, DENOISER, &program), memory_error, "the memory cap of 1000");
    REFUSED(tachy_malloc(owner, &memory, 1001), memory_error, "the memory cap of 1000");
    REFUSED(tachy_set_device_memory_size(owner, 1024), memory_error, "the memory cap of 1000");
    OK(tachy_destroy_handle(owner));
}

static void executors_take_turns_in_the_callers_scratch() {
    tachy_executor first = new_denoiser(handle, nullptr), second = new_denoiser(handle, nullptr);
    const auto expected = denoised(first);
    const size_t bytes = needs_of(first).scratch_bytes;
    const std::vector<char> garbage(bytes + 128, -1);
    char *block = static_cast<char *>(upload(handle, garbage.data(), garbage.size())), *scratch = block + 64;
    const size_t before = bytes_held(handle);
    for (tachy_executor executor : {first, second}) OK(tachy_set_scratch(executor, scratch, bytes));
    CHECK(bytes_held(handle) == before - bytes);
    OK(tachy_clear_executor(first));
    CHECK(denoised(first) == expected && denoised(second) == expected && !holds(scratch, garbage.data(), bytes));
    CHECK(holds(block, garbage.data(), 64) && holds(scratch + bytes, garbage.data(), 64));

    Picture picture;
    tachy_result result;
    tachy_tensor inside = float_output("clean", scratch + 64, sizeof picture.values);
    REFUSED(tachy_predict_into(first, &picture.input, 1, &inside, 1, nullptr), invalid_pointer, "overlaps the scratch");
    REFUSED(tachy_set_scratch(first, scratch + 16, 64), invalid_pointer, "aligned to 64");
    REFUSED(tachy_set_scratch(first, scratch, bytes + 65), invalid_size, "the scratch");
    OK(tachy_set_scratch(first, scratch, bytes - 1));
    REFUSED(tachy_predict(first, &picture.input, 1, &result), memory_error, "the caller's scratch has");
    OK(tachy_free(handle, block));
    REFUSED(tachy_predict(second, &picture.input, 1, &result), invalid_pointer, "has been freed");

    void *on_host;
    CHECK(posix_memalign(&on_host, 64, bytes) == 0);
    if (on_cpu()) OK(tachy_set_scratch(first, on_host, bytes)), CHECK(denoised(first) == expected);
    else REFUSED(tachy_set_scratch(first, on_host, bytes), invalid_pointer, "on the handle's device");
    for (tachy_executor executor : {first, second}) {
        OK(tachy_set_scratch(executor, nullptr, 0));
        CHECK(denoised(executor) == expected);
        OK(tachy_destroy_executor(executor));
    }
    free(on_host);
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(any_job_system_gives_the_same_bits),
        TEST(tensors_come_from_the_engines_allocators),
        TEST(a_faulty_allocator_is_refused),
        TEST(sizes_are_known_before_allocation_and_clear_gives_them_back),
        TEST(the_cap_holds_to_the_byte),
        TEST(executors_take_turns_in_the_callers_scratch),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
