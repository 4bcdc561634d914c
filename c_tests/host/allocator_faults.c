/* The engine's allocators refuse their first request, then their second, and so on. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scenarios.h"

static long requests, refused, bytes_held;

static long add(long *total, long amount) { return __atomic_fetch_add(total, amount, __ATOMIC_RELAXED); }

/* The device's blocks come from the handle in `user`. The host's are not zeroed. */
static void *allocate(void *user, size_t bytes, size_t alignment) {
    void *block;
    if (add(&requests, 1) == refused) return NULL;
    if (user) OK(tachy_malloc(user, &block, bytes));
    else CHECK(posix_memalign(&block, alignment, bytes) == 0 && memset(block, 0xff, bytes));
    add(&bytes_held, (long)bytes);
    return block;
}

static void release(void *user, void *block, size_t bytes) {
    if (user) OK(tachy_free(user, block));
    else free(block);
    add(&bytes_held, -(long)bytes);
}

static int failures;

void on_failure(tachy_status status) {
    REFUSED(status, memory_error, "allocator refused");
    CHECK(failures++ == 0);
}

static uint64_t run_refusing(const scenario *current, long request) {
    tachy_resources resources = {.struct_size = sizeof resources, .host_allocator = {allocate, release, NULL},
                                 .device_allocator = {allocate, release, handle}};
    tachy_handle_options options = {.struct_size = sizeof options, .device = device, .resources = &resources};
    tachy_handle owner;
    requests = failures = 0, refused = request;
    OK(tachy_create_handle_with_options(&options, &owner));
    OWN(tachy_destroy_handle, owner);
    current->run(owner);
    uint64_t digest = end_scenario();
    CHECK(bytes_held == 0);
    return digest;
}

static void a_refused_call_can_be_made_again_and_leaks_nothing(void) {
    for (const scenario *current = SCENARIOS; current < SCENARIOS + SCENARIO_COUNT; current++) {
        const uint64_t expected = run_refusing(current, -1);
        const long count = requests, step = on_cpu() || is_long_run() ? 1 : 1 + count / 12;
        int reported = 0;
        for (long request = 0; request < count; request += step) {
            if (run_refusing(current, request) != expected) fail(__FILE__, __LINE__, current->name);
            reported += failures;
        }
        CHECK(reported > 0);
        if (is_long_run()) printf("%s: %ld requests refused, %d reported\n", current->name, count, reported);
    }
}

int main(int argc, char **argv) {
    const test tests[] = {TEST(a_refused_call_can_be_made_again_and_leaks_nothing)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
