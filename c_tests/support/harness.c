#include "harness.h"

#include <dirent.h>
#include <ftw.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

const char *device;
tachy_handle handle;
static const char *running = "the harness";

void fail(const char *file, int line, const char *what) {
    fprintf(stderr, "%s:%d: %s failed: %s\n", file, line, running, what);
    _Exit(1); /* Other threads may be inside the driver, so no exit handler may run. */
}

void check_status(const char *file, int line, const char *call, tachy_status got, tachy_status want,
                  const char *cause) {
    if (got == want && strstr(tachy_last_error(), cause)) return;
    fprintf(stderr, "wanted %s \"%s\"\n", tachy_status_to_string(want), cause);
    fprintf(stderr, "   got %s \"%s\"\n", tachy_status_to_string(got), tachy_last_error());
    fail(file, line, call);
}

int on_cpu(void) { return strcmp(device, "cpu") == 0; }

int is_long_run(void) { return getenv("TACHY_TEST_LONG") != NULL; }

static int has_vulkan(void) {
    tachy_handle probe;
    tachy_status status = try_handle("vulkan", 0, &probe);
    if (status == tachy_status_device_unavailable && !getenv("CI") && !getenv("TACHY_REQUIRE_VULKAN")) return 0;
    OK(status);
    OK(tachy_destroy_handle(probe));
    return 1;
}

tachy_status try_handle(const char *name, size_t threads, tachy_handle *created) {
    tachy_handle_options options = {.struct_size = sizeof options, .device = name, .threads = threads};
    return tachy_create_handle_with_options(&options, created);
}

tachy_handle new_handle(const char *name, size_t threads) {
    tachy_handle created;
    OK(try_handle(name, threads, &created));
    return created;
}

void *upload(tachy_handle owner, const void *values, size_t bytes) {
    void *memory;
    OK(tachy_malloc(owner, &memory, bytes));
    OK(tachy_memcpy(owner, memory, values, bytes));
    return memory;
}

int holds(const void *memory, const void *expected, size_t bytes) {
    void *copy = calloc(bytes + 1, 1);
    CHECK(copy);
    OK(tachy_memcpy(handle, copy, memory, bytes));
    int same = memcmp(copy, expected, bytes) == 0;
    free(copy);
    return same;
}

void write_file(const char *path, const void *data, size_t bytes) {
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(data, 1, bytes, file) == bytes && fclose(file) == 0);
}

int count_entries(const char *folder) {
    DIR *entries = opendir(folder);
    CHECK(entries);
    int count = 0;
    for (struct dirent *entry; (entry = readdir(entries));) count += entry->d_name[0] != '.';
    closedir(entries);
    return count;
}

int eventually(int (*condition)(void)) {
    for (time_t start = time(NULL); time(NULL) - start < 10; usleep(1000))
        if (condition()) return 1;
    return 0;
}

void run_on_small_stack(void *(*work)(void *), const void *argument) {
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(pthread_attr_init(&attributes) == 0);
    /* An unoptimised, instrumented library has far larger frames. */
    CHECK(pthread_attr_setstacksize(&attributes, IS_SANITIZED ? 64 << 20 : 256 << 10) == 0);
    CHECK(pthread_create(&thread, &attributes, work, (void *)argument) == 0 && pthread_join(thread, NULL) == 0);
    pthread_attr_destroy(&attributes);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position) {
    (void)status, (void)kind, (void)position;
    return remove(path);
}

static void *run_test(void *argument) {
    const test *current = argument;
    char folder[] = "scratch-XXXXXX";
    running = current->name;
    CHECK(mkdtemp(folder) && chdir(folder) == 0);
    CHECK(unsetenv("TACHY_DEVICE") == 0 && unsetenv("TACHY_THREADS") == 0);
    handle = new_handle(device, 0);
    current->run();
    OK(tachy_destroy_handle(handle));
    CHECK(chdir("..") == 0 && nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
    return NULL;
}

/* The names of the tests that this system cannot run. */
#ifndef LEFT_OUT
#define LEFT_OUT ""
#endif

static int is_left_out(const char *name) {
    char word[256];
    snprintf(word, sizeof word, " %s ", name);
    return strstr(LEFT_OUT, word) != NULL;
}

int run_tests(int argc, char **argv, const test *tests, size_t count) {
    CHECK(argc == 2);
    device = argv[1];
    if (!on_cpu() && !has_vulkan()) {
        printf("skipped: %s\n", tachy_last_error());
        return 77;
    }
    for (size_t i = 0; i < count; i++) {
        if (is_left_out(tests[i].name)) printf("skipped: %s\n", tests[i].name);
        else run_on_small_stack(run_test, &tests[i]);
    }
    /* A validation error in closing a device fails the next call that opens one. */
    OK(tachy_destroy_handle(new_handle(device, 0)));
    return 0;
}
