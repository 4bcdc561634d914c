/* Forks inside each of the library's allocations, from its very first call on. The child leaves the thread that forked
 * where it is, with all that it holds, and works on a new one: just as if another thread had forked at that moment. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"
#include "models.h"

/* Only glibc's malloc can be wrapped like this, and qemu fails to start threads after such a fork. */
#if !defined(__GLIBC__) || IS_SANITIZED || defined(EMULATED)
int main(void) { return puts("skipped: it needs glibc's own malloc"), 77; }
#else

void *__libc_malloc(size_t);
void xerbla_(const char *routine, const int *position, size_t length);

/* While it is set, this thread forks, and the child runs it. */
static __thread void *(*in_children)(void *);
static int forks, stranded_builders;
enum { BUILDER_IS_STRANDED = 64 };

static void fork_here(void) {
    void *(*work)(void *) = in_children, *outcome;
    int status;
    pthread_t thread;
    if (!work) return;
    in_children = NULL;
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        CHECK(!pthread_create(&thread, NULL, work, NULL) && !pthread_join(thread, &outcome));
        _exit(outcome ? BUILDER_IS_STRANDED : 0);
    }
    CHECK(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
    CHECK(WEXITSTATUS(status) == 0 || WEXITSTATUS(status) == BUILDER_IS_STRANDED);
    forks++, stranded_builders += WEXITSTATUS(status) != 0;
    in_children = work;
}

void *malloc(size_t bytes) { return fork_here(), __libc_malloc(bytes); }

/* Enough that the tables grow while they hold some. */
enum { MANY = 14 };

typedef struct {
    tachy_handle handles[MANY];
    void *blocks[MANY];
    tachy_builder builder;
    tachy_result result;
} objects;

static objects inherited;
static dense_case dense;

static void create(objects *made) {
    const char *text;
    const int64_t size = 3;
    for (int i = 0; i < MANY; i++) made->handles[i] = new_handle("cpu", 1);
    for (int i = 0; i < MANY; i++) OK(tachy_malloc(made->handles[0], &made->blocks[i], 8));
    OK(tachy_create_builder(17, &made->builder));
    OK(tachy_builder_input(made->builder, "x", tachy_datatype_f32_r, 1, &size, NULL));
    OK(tachy_predict(new_executor(made->handles[0], dense_model(NULL)), dense.inputs, 2, &made->result));
    OK(tachy_result_description(made->result, &text));
    check_dense_result(made->result, &dense);
}

static void *use_old_and_new_objects(void *unused) {
    objects own;
    const char *text;
    create(&own);
    for (int i = 0; i < MANY; i++) {
        if (inherited.handles[i]) OK(tachy_destroy_handle(inherited.handles[i]));
        OK(tachy_free(NULL, inherited.blocks[i]));
    }
    if (inherited.result) OK(tachy_result_description(inherited.result, &text));
    if (!inherited.builder) return unused;
    const tachy_status status = tachy_builder_example_size(inherited.builder, "n", 2);
    if (status != tachy_status_success) REFUSED(status, invalid_handle, "parent");
    OK(tachy_destroy_builder(inherited.builder));
    return status == tachy_status_success ? NULL : &inherited;
}

static void a_child_waits_for_nothing_and_loses_nothing(void) {
    make_dense_case(&dense, 3, 0);
    in_children = use_old_and_new_objects;
    create(&inherited);
    in_children = NULL;
    CHECK(forks > 2 * MANY && stranded_builders > 0);
}

static const char *expected_line;
static int lines;

ssize_t write(int file, const void *data, size_t bytes) {
    if (file != STDERR_FILENO || !expected_line) return syscall(SYS_write, file, data, bytes);
    fork_here();
    lines += bytes == strlen(expected_line) && !memcmp(data, expected_line, bytes);
    return (ssize_t)bytes;
}

static void refuse(const char *routine, size_t length, const char *line) {
    const int position = 3, before = lines;
    expected_line = line;
    xerbla_(routine, &position, length);
    expected_line = NULL;
    CHECK(lines == before + 1);
}

static void *refuse_without_a_name(void *unused) {
    refuse(NULL, 6, "tachy: parameter 3 of  has an illegal value\n");
    return unused;
}

static void a_child_can_print_while_its_parent_does(void) {
    in_children = refuse_without_a_name;
    refuse("SGEMM ", 32, "tachy: parameter 3 of SGEMM has an illegal value\n");
    in_children = NULL;
}

/* The harness's runner would make the first calls. */
int main(void) {
    a_child_waits_for_nothing_and_loses_nothing();
    a_child_can_print_while_its_parent_does();
    return 0;
}
#endif
