/* Checks, and the runner of a program's tests. A program's argument is the device. It is silent if it passes. */
#ifndef HARNESS_H
#define HARNESS_H

#include <stddef.h>
#include <tachy.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#ifdef __SANITIZE_ADDRESS__
#define IS_SANITIZED 1
#else
#define IS_SANITIZED 0
#endif

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define OK(call) check_status(__FILE__, __LINE__, #call, call, tachy_status_success, "")
/* The call must give `tachy_status_##status`, with a message that contains `cause`. */
#define REFUSED(call, status, cause) check_status(__FILE__, __LINE__, #call, call, tachy_status_##status, cause)

void fail(const char *file, int line, const char *what) __attribute__((noreturn));
void check_status(const char *file, int line, const char *call, tachy_status got, tachy_status want, const char *cause);

typedef struct {
    const char *name;
    void (*run)(void);
} test;

#define TEST(function) {#function, function}

/* The device under test, "cpu" or "vulkan", and a handle on it that is new for each test. */
extern const char *device;
extern tachy_handle handle;

/* Runs each test in a new, empty folder and on a small stack. Gives the exit status: 77 is ctest's sign of a skip. */
int run_tests(int argc, char **argv, const test *tests, size_t count);
/* Runs `work` on a new thread with 256 KB of stack, and waits. */
void run_on_small_stack(void *(*work)(void *), const void *argument);

int on_cpu(void);
/* Whether tools/test-endurance has asked for the full number of rounds. */
int is_long_run(void);
/* Whether `condition` comes true within ten seconds. */
int eventually(int (*condition)(void));
int count_entries(const char *folder);
tachy_status try_handle(const char *name, size_t threads, tachy_handle *created);
tachy_handle new_handle(const char *name, size_t threads);
/* Memory from `tachy_malloc` that holds a copy of `values`. */
void *upload(tachy_handle owner, const void *values, size_t bytes);
/* Whether host or device memory holds these bytes. */
int holds(const void *memory, const void *expected, size_t bytes);
void write_file(const char *path, const void *data, size_t bytes);

#endif
