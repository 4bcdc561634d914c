/* Traces and the process: the environment, a full disk, a second writer and a kill. */
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "models.h"
#include "records.h"

static void predict_on_a_new_handle(tachy_status closing) {
    tachy_handle own = new_handle(device, 1);
    tachy_executor executor = new_executor(own, dense_model(NULL));
    check_dense(executor, 2, 0);
    CHECK(tachy_trace_close(own) == closing);
    OK(tachy_destroy_executor(executor));
    OK(tachy_destroy_handle(own));
}

static void handles_add_to_the_file_that_the_environment_names(void) {
    setenv("TACHY_TRACE", "shared.trace", 1);
    setenv("TACHY_TRACE_FILTER", "sum", 1);
    for (int count = 0; count < 3; count++) predict_on_a_new_handle(tachy_status_success);
    record found[3];
    dense_case dense;
    make_dense_case(&dense, 2, 0);
    CHECK(read_records("shared.trace", found, 3) == 3 && is_record(&found[2], "sum", dense.sum, dense.output_bytes));

    tachy_handle refused;
    setenv("TACHY_TRACE_MAX_BYTES", "plenty", 1);
    REFUSED(try_handle(device, 1, &refused), invalid_value, "TACHY_TRACE_MAX_BYTES");
    unsetenv("TACHY_TRACE_MAX_BYTES");
    setenv("TACHY_TRACE", "absent/x.trace", 1);
    predict_on_a_new_handle(tachy_status_io_error);
    unsetenv("TACHY_TRACE");
    unsetenv("TACHY_TRACE_FILTER");
}

static void a_full_disk_ends_the_trace_and_not_the_work(void) {
    tachy_executor executor = new_executor(handle, dense_model(NULL));
    OK(tachy_trace_create(handle, "full.trace"));
    check_dense(executor, MAX_BATCH, 0);
    size_t per_run = read_records("full.trace", NULL, 0);
    struct stat file;
    struct rlimit usual;
    CHECK(stat("full.trace", &file) == 0 && getrlimit(RLIMIT_FSIZE, &usual) == 0);
    signal(SIGXFSZ, SIG_IGN);
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)file.st_size + 200, usual.rlim_max}) == 0);
    check_dense(executor, MAX_BATCH, 1);
    CHECK(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    check_dense(executor, MAX_BATCH, 2);
    REFUSED(tachy_trace_close(handle), io_error, "full.trace");
    CHECK(per_run >= 3 && read_records("full.trace", NULL, 0) == per_run);
    OK(tachy_destroy_executor(executor));
}

/* The child: it says when it has predicted once, and goes on until it is killed. */
static void predict_until_killed(const char *on) {
    tachy_executor executor = new_executor(new_handle(on, 1), dense_model(NULL));
    check_dense(executor, 2, 0);
    CHECK(write(STDOUT_FILENO, "", 1) == 1);
    for (alarm(60);;) check_dense(executor, 2, 0);
}

static void a_killed_process_leaves_its_records(void) {
    int ready[2], status;
    CHECK(pipe(ready) == 0);
    setenv("TACHY_TRACE", "killed.trace", 1);
    pid_t child = fork();
    if (child == 0) {
        dup2(ready[1], STDOUT_FILENO);
        execl("/proc/self/exe", "child", device, "child", (char *)NULL);
        _exit(1);
    }
    unsetenv("TACHY_TRACE");
    close(ready[1]);
    CHECK(read(ready[0], &status, 1) == 1);
    REFUSED(tachy_trace_create(handle, "killed.trace"), io_error, "another process");
    CHECK(kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    close(ready[0]);

    record first;
    dense_case dense;
    make_dense_case(&dense, 2, 0);
    CHECK(read_records("killed.trace", &first, 1) >= 3 && is_record(&first, "x", dense.x, dense.inputs[0].bytes));
    OK(tachy_trace_create(handle, "killed.trace"));
}

int main(int argc, char **argv) {
    if (argc == 3) predict_until_killed(argv[1]);
    const test tests[] = {
        TEST(handles_add_to_the_file_that_the_environment_names),
        TEST(a_full_disk_ends_the_trace_and_not_the_work),
        TEST(a_killed_process_leaves_its_records),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
