/* Where log lines go, from many threads and handles, and when the profile is written. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"
#include "models.h"

#define BENCH_LINE "tachy bench -f asum -r f32_r -n 2 --incx 1\n"
#define ENTRY(count) \
    "- { tachy_function: \"tachy_sasum\", atomics_mode: atomics_allowed, N: 2, incx: 1, call_count: " #count " }\n"

enum { THREADS = 4, CALLS = 100 };

/* Quits as C11 does; the tests are C99. */
void quick_exit(int status);

static void asum(tachy_handle owner) {
    float x[] = {1, -2}, sum;
    OK(tachy_sasum(owner, 2, x, 1, &sum));
    CHECK(sum == 3);
}

static const char *contents(const char *path) {
    static char text[1 << 20];
    FILE *file = fopen(path, "rb");
    CHECK(file);
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    CHECK(fclose(file) == 0);
    return text;
}

static int has(const char *path, const char *text) { return strcmp(contents(path), text) == 0; }

static void set(const char *variable, const char *value) {
    CHECK((value ? setenv(variable, value, 1) : unsetenv(variable)) == 0);
}

static void each_log_finds_its_file(void) {
    set("ROCBLAS_LOG_PATH", "shared.log");
    set("ROCBLAS_LOG_BENCH_PATH", "unused.log");
    set("TACHY_LOG_BENCH_PATH", "bench.log");
    write_file("bench.log", "old", 3);
    OK(tachy_set_layer_mode(handle, 6));
    asum(handle);
    /* Another handle, and another spelling of the path, add to the file. */
    set("TACHY_LOG_BENCH_PATH", "./bench.log");
    set("TACHY_LAYER", "6");
    tachy_handle second = new_handle(device, 0);
    asum(second);
    OK(tachy_destroy_handle(second));
    CHECK(has("bench.log", BENCH_LINE BENCH_LINE) && has("shared.log", "") && access("unused.log", F_OK) != 0);
    OK(tachy_flush_profile());
    OK(tachy_flush_profile());
    CHECK(has("shared.log", ENTRY(2)));
    set("TACHY_LAYER", NULL), set("TACHY_LOG_BENCH_PATH", NULL);
    set("ROCBLAS_LOG_PATH", NULL), set("ROCBLAS_LOG_BENCH_PATH", NULL);
}

static void a_file_that_another_process_logs_to_is_kept(void) {
    write_file("busy.log", "old\n", 4);
    FILE *other = fopen("busy.log", "a");
    CHECK(other && flock(fileno(other), LOCK_SH) == 0);
    set("TACHY_LOG_PATH", "busy.log");
    OK(tachy_set_layer_mode(handle, 2));
    asum(handle);
    CHECK(has("busy.log", "old\n" BENCH_LINE) && fclose(other) == 0);
    OK(tachy_set_layer_mode(handle, 0));
    set("TACHY_LOG_PATH", NULL);
}

static void bad_settings_are_named(void) {
    tachy_handle refused;
    uint32_t mode;
    REFUSED(tachy_set_layer_mode(handle, 32), invalid_value, "the layer mode is 32");
    REFUSED(tachy_set_layer_mode(NULL, 1), invalid_handle, "null");
    REFUSED(tachy_get_layer_mode(handle, NULL), invalid_pointer, "mode");
    set("TACHY_LAYER", "trace");
    REFUSED(try_handle(device, 0, &refused), invalid_value, "TACHY_LAYER is \"trace\"");
    set("TACHY_LAYER", "1");
    set("TACHY_LOG_PATH", "absent/trace.log");
    REFUSED(try_handle(device, 0, &refused), io_error, "\"absent/trace.log\", which TACHY_LOG_PATH names");
    REFUSED(tachy_set_layer_mode(handle, 2), io_error, "absent/trace.log");
    OK(tachy_get_layer_mode(handle, &mode));
    CHECK(mode == 0);
    set("TACHY_LOG_PATH", "/dev/full");
    OK(tachy_set_layer_mode(handle, 2));
    asum(handle);
    REFUSED(tachy_flush_profile(), io_error, "full");
    set("TACHY_LAYER", NULL), set("TACHY_LOG_PATH", NULL);
}

static void *call_many_times(void *is_own) {
    tachy_handle owner = is_own ? new_handle(device, 1) : handle;
    OK(tachy_set_layer_mode(owner, 14));
    for (int i = 0; i < CALLS; i++) asum(owner);
    if (is_own) OK(tachy_destroy_handle(owner));
    return NULL;
}

static void call_from_threads(void) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) CHECK(!pthread_create(&threads[i], NULL, call_many_times, i % 2 ? threads : NULL));
    for (int i = 0; i < THREADS; i++) CHECK(!pthread_join(threads[i], NULL));
}

static const char *skip_line(const char *text, const char *start, const char *end) {
    const char *next = strchr(text, '\n');
    CHECK(next && strncmp(text, start, strlen(start)) == 0 && strncmp(next + 1 - strlen(end), end, strlen(end)) == 0);
    return next + 1;
}

static void threads_never_mix(void) {
    int lines = 0, trees = 0;
    set("TACHY_LOG_PATH", "all.log");
    call_from_threads();
    set("TACHY_LOG_PATH", NULL);
    OK(tachy_flush_profile());
    const char *text = contents("all.log");
    while (*text == 't') {
        if (text[5] == ' ') {
            text = skip_line(text, BENCH_LINE, "\n"), lines++;
        } else {
            text = skip_line(text, "tachy_sasum(n=int(2), ", "))\n");
            text = skip_line(text, "    operator fold(", "))\n");
            text = skip_line(text, "        kernel fold(", "))\n"), trees++;
        }
    }
    CHECK(lines == THREADS * CALLS && trees == lines && strcmp(text, ENTRY(400)) == 0);
}

static int received[9];

/* Its counts have no lock of their own. */
static void call_back_in(void *executor, tachy_layer_mode layer, const char *text) {
    CHECK(*text);
    received[layer]++;
    asum(handle);
    if (executor) check_dense(executor, 2, 0);
    if (executor) OK(tachy_flush_profile());
}

static void remove_itself(void *user, tachy_layer_mode layer, const char *text) {
    call_back_in(user, layer, text);
    OK(tachy_set_log_callback(NULL, NULL));
}

static void the_callback_may_use_the_library(void) {
    tachy_executor executor = new_executor(handle, dense_model(NULL));
    set("TACHY_LOG_PATH", "all.log");
    OK(tachy_set_log_callback(call_back_in, NULL));
    call_from_threads();
    OK(tachy_flush_profile());
    CHECK(received[2] == THREADS * CALLS && received[8] == THREADS * CALLS && received[4] == 1);

    memset(received, 0, sizeof received);
    OK(tachy_set_log_callback(call_back_in, executor));
    check_dense(executor, 3, 1);
    CHECK(received[2] == 1 && received[4] == 1 && received[8] == 1 && has("all.log", ""));

    OK(tachy_set_layer_mode(handle, 2));
    OK(tachy_set_log_callback(remove_itself, NULL));
    asum(handle), asum(handle);
    CHECK(received[2] == 2 && has("all.log", BENCH_LINE));
    OK(tachy_destroy_executor(executor));
    set("TACHY_LOG_PATH", NULL);
}

static void call_late(void) { asum(handle); }

/* What this program does when it is started to end in some way. It never destroys its handle. */
static int end_by(const char *way) {
    if (strcmp(way, "late") == 0) atexit(call_late);
    handle = new_handle("cpu", 1);
    asum(handle), asum(handle);
    if (strcmp(way, "quick_exit") == 0) quick_exit(0);
    if (strcmp(way, "flush") == 0) OK(tachy_flush_profile());
    if (strcmp(way, "callback") == 0) OK(tachy_set_log_callback(call_back_in, NULL));
    if (strcmp(way, "fork") == 0) {
        if (fork() == 0) exit(0);
        wait(NULL);
    }
    return 0;
}

static void the_profile_is_written_once_at_exit(void) {
    const char *ways[] = {"return", "quick_exit", "flush", "callback", "fork", "late"};
    for (size_t i = 0; i < COUNT(ways); i++) {
        char command[128];
        snprintf(command, sizeof command, "TACHY_LAYER=4 /proc/%d/exe end %s 2>stderr.txt", (int)getpid(), ways[i]);
        CHECK(system(command) == 0);
        CHECK(has("stderr.txt", strcmp(ways[i], "late") == 0 ? ENTRY(2) ENTRY(1) : ENTRY(2)));
    }
}

int main(int argc, char **argv) {
    const test tests[] = {
        TEST(each_log_finds_its_file),
        TEST(a_file_that_another_process_logs_to_is_kept),
        TEST(bad_settings_are_named),
        TEST(threads_never_mix),
        TEST(the_callback_may_use_the_library),
        TEST(the_profile_is_written_once_at_exit),
    };
    return argc == 3 ? end_by(argv[2]) : run_tests(argc, argv, tests, COUNT(tests));
}
