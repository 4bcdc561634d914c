/* What Windows does in its own way: the destructors of DLLs, two writers of one file, and paths. */
#include <stdlib.h>
#include <string.h>
#include <tachy_blas.h>
#include <tachy_engine.h>
#include <windows.h>

#include "../trace/records.h"
#include "models.h"

#define PROFILE "- { tachy_function: \"tachy_sasum\", atomics_mode: atomics_allowed, N: 1, incx: 1, call_count: 1 }\n"

static tachy_executor global;

static int has(const char *path, const char *expected) {
    char text[1000] = "";
    FILE *file = fopen(path, "rb");
    CHECK(file && fread(text, 1, sizeof text - 1, file) < sizeof text && fclose(file) == 0);
    return strcmp(text, expected) == 0;
}

static void asum(tachy_handle owner) { OK(tachy_sasum(owner, 1, &(float){1}, 1, &(float){0})); }

static void destroy_global(void) {
    OK(tachy_destroy_executor(global));
    write_file("destroyed", "yes", 3);
}

/* Its one object holds the last claim on a pool and on a thread for asynchronous predictions. */
static HMODULE load_plugin(void) {
    static float noisy[PICTURE_VALUES], clean[PICTURE_VALUES];
    tachy_tensor input = {"noisy", tachy_datatype_f32_r, 4, {1, 3, PICTURE_SIDE, PICTURE_SIDE}, noisy, sizeof noisy, 0};
    tachy_handle owner = new_handle(device, 5);
    tachy_result result;
    global = new_denoiser(owner, NULL);
    denoise(global, clean);
    OK(tachy_predict_async(global, &input, 1, NULL, &result));
    OK(tachy_result_wait(result, 1e6));
    OK(tachy_destroy_result(result));
    OK(tachy_destroy_handle(owner));

    HMODULE plugin = LoadLibraryA("windows_plugin.dll");
    CHECK(plugin);
    *(void (**)(void))(uintptr_t)GetProcAddress(plugin, "destructor") = destroy_global;
    return plugin;
}

/* Starts this program again, to play a part. */
static HANDLE start(const char *part) {
    char self[MAX_PATH], line[100];
    PROCESS_INFORMATION child;
    sprintf(line, "child %s %s", device, part);
    CHECK(GetModuleFileNameA(NULL, self, sizeof self));
    CHECK(CreateProcessA(self, line, NULL, NULL, TRUE, 0, NULL, NULL, &(STARTUPINFOA){.cb = sizeof(STARTUPINFOA)}, &child));
    return child.hProcess;
}

static void finish(HANDLE child) {
    DWORD status;
    CHECK(WaitForSingleObject(child, INFINITE) == WAIT_OBJECT_0 && GetExitCodeProcess(child, &status) && status == 0);
}

static int play(const char *on, const char *part) {
    device = on;
    if (strcmp(part, "plugin") == 0) return !load_plugin();
    handle = new_handle(device, 1);
    if (strcmp(part, "trace") == 0) {
        REFUSED(tachy_trace_create(handle, "busy.trace"), io_error, "another process");
    } else {
        OK(tachy_set_layer_mode(handle, tachy_layer_mode_log_profile));
        asum(handle);
    }
    return 0;
}

static void a_plugin_may_destroy_its_objects_as_it_is_unloaded(void) {
    CHECK(FreeLibrary(load_plugin()) && has("destroyed", "yes"));
}

static void a_plugin_may_destroy_its_objects_as_the_process_ends(void) {
    finish(start("plugin"));
    CHECK(has("destroyed", "yes"));
}

static void a_log_is_emptied_unless_another_process_writes_it(void) {
    setenv("TACHY_LOG_PATH", "журнал.log", 1);
    write_file("журнал.log", "old\n", 4);
    finish(start("log"));
    CHECK(has("журнал.log", PROFILE));
    OK(tachy_set_layer_mode(handle, tachy_layer_mode_log_profile));
    asum(handle);
    OK(tachy_flush_profile());
    finish(start("log"));
    CHECK(has("журнал.log", PROFILE PROFILE));
    unsetenv("TACHY_LOG_PATH");
}

static void an_open_trace_may_be_read_but_not_replaced(void) {
    const float values[] = {1, 2};
    record found;
    OK(tachy_trace_create(handle, "busy.trace"));
    OK(tachy_trace_vector(handle, "v", values, 2));
    finish(start("trace"));
    CHECK(read_records("busy.trace", &found, 1) == 1 && is_record(&found, "v", values, sizeof values));
}

static void weights_are_found_by_either_slash_and_only_in_the_folder(void) {
    tachy_program program;
    char absolute[MAX_PATH];
    CHECK(mkdir("model", 0700) == 0 && mkdir("model/data", 0700) == 0 && _fullpath(absolute, "outside.bin", MAX_PATH));
    write_dense_weights("model/data/weights.bin");
    write_dense_weights("outside.bin");
    save_model("model/net.onnx", dense_model("data\\weights.bin"));
    OK(tachy_load_program(handle, ".\\MODEL/net.onnx", &program));
    check_dense_program(program);

    const char on_drive[] = {absolute[0], ':', 'x', 0};
    const char *paths[] = {"..\\outside.bin", "data/..\\../outside.bin", absolute, absolute + 2, on_drive};
    for (size_t i = 0; i < COUNT(paths); i++) {
        save_model("model/net.onnx", dense_model(paths[i]));
        REFUSED(tachy_load_program(handle, "model/net.onnx", &program), invalid_model, "leaves the model's folder");
    }
    REFUSED(tachy_load_program(handle, "model", &program), io_error, "not a regular file");
    REFUSED(tachy_load_program(handle, "missing.onnx", &program), io_error, "missing.onnx");
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(a_plugin_may_destroy_its_objects_as_it_is_unloaded),
        TEST(a_plugin_may_destroy_its_objects_as_the_process_ends),
        TEST(a_log_is_emptied_unless_another_process_writes_it),
        TEST(an_open_trace_may_be_read_but_not_replaced),
        TEST(weights_are_found_by_either_slash_and_only_in_the_folder),
    };
    return argc == 3 ? play(argv[1], argv[2]) : run_tests(argc, argv, tests, COUNT(tests));
}
