/* Every function in the headers refuses an object that is null, destroyed or of another kind. */
#include <ctype.h>
#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "archive.h"
#include "harness.h"
#include "models.h"

enum { HANDLE, PROGRAM, EXECUTOR, RESULT, STREAM, BUILDER, WEIGHTS, DENOISING, REPORT, PREPARED, KIND_COUNT };

/* The type, the function that destroys one, and what messages call it. */
static const char *const KINDS[KIND_COUNT][3] = {
    {"tachy_handle", "tachy_destroy_handle", "handle"},
    {"tachy_program", "tachy_destroy_program", "program"},
    {"tachy_executor", "tachy_destroy_executor", "executor"},
    {"tachy_result", "tachy_destroy_result", "result"},
    {"tachy_stream", "tachy_destroy_stream", "stream"},
    {"tachy_builder", "tachy_destroy_builder", "builder"},
    {"tachy_weights", "tachy_destroy_weights", "weights"},
    {"tachy_denoiser", "tachy_destroy_denoiser", "denoiser"},
    {"tachy_report", "tachy_destroy_report", "report"},
    {"tachy_vulkan_prepared", "tachy_vulkan_destroy_prepared", "prepared"},
};

typedef union {
    struct {
        tachy_handle handle;
        tachy_program program;
        tachy_executor executor;
        tachy_result result;
        tachy_stream stream;
        tachy_builder builder;
        tachy_weights weights;
        tachy_denoiser denoiser;
        tachy_report report;
    } each;
    void *of_kind[KIND_COUNT];
} objects;

static objects live, dead;

typedef void *word;
enum { MAX_ARGUMENTS = 32 };

/* Objects come before any argument that is not passed as a word, and a function ignores extra arguments. */
static tachy_status call(const char *name, const word *a) {
#define EIGHT(each, first) each(first), each(first + 1), each(first + 2), each(first + 3), \
                           each(first + 4), each(first + 5), each(first + 6), each(first + 7)
#define ALL(each) EIGHT(each, 0), EIGHT(each, 8), EIGHT(each, 16), EIGHT(each, 24)
#define TYPE(index) word
#define VALUE(index) a[index]
    tachy_status (*function)(ALL(TYPE)) = __extension__(tachy_status(*)(ALL(TYPE))) dlsym(RTLD_DEFAULT, name);
    if (!function) fail(__FILE__, __LINE__, name);
    return function(ALL(VALUE));
}

/* A prepared object needs an engine, so c_tests/vulkan destroys those twice. Here another's number stands in. */
static void create(objects *made) {
    dense_case dense;
    tachy_image_format rgb = {.datatype = tachy_datatype_f32_r, .channels = 3};
    tachy_denoise_options options = {.struct_size = sizeof options, .weights = archive, .weights_bytes = archive_bytes,
                                     .width = 1, .height = 1, .color = rgb, .albedo = rgb, .normal = rgb};
    make_dense_case(&dense, 1, 0);
    made->each.handle = new_handle(device, 1);
    made->each.program = load_model(handle, dense_model(NULL));
    OK(tachy_create_executor(handle, made->each.program, NULL, &made->each.executor));
    OK(tachy_predict(made->each.executor, dense.inputs, 2, &made->each.result));
    OK(tachy_create_stream(handle, &made->each.stream));
    OK(tachy_create_builder(17, &made->each.builder));
    OK(tachy_load_weights_from_memory(archive, archive_bytes, NULL, NULL, &made->each.weights));
    OK(tachy_create_denoiser(handle, &options, &made->each.denoiser));
    OK(tachy_profile_model(made->each.executor, dense.inputs, 2, 1, &made->each.report));
    made->of_kind[PREPARED] = made->each.report;
}

static void destroy(const objects *made) {
    for (int kind = 0; kind < PREPARED; kind++) OK(call(KINDS[kind][1], (word[MAX_ARGUMENTS]){made->of_kind[kind]}));
}

/* The kind of object that a parameter takes, or `KIND_COUNT`. */
static int kind_of(const char *parameter) {
    char type[64], name[64];
    int kind = 0;
    if (sscanf(parameter, "%63s %63s", type, name) != 2 || name[0] == '*') return KIND_COUNT;
    while (kind < KIND_COUNT && strcmp(type, KINDS[kind][0]) != 0) kind++;
    return kind;
}

/* Gives the function each of its objects in turn in a bad state, with the others alive and all else zero. */
static int check_function(const char *name, char *parameters, int gives_bool) {
    word arguments[MAX_ARGUMENTS] = {0};
    int kinds[MAX_ARGUMENTS], count = 0, tried = 0;
    for (char *parameter = strtok(parameters, ","); parameter; parameter = strtok(NULL, ","), count++) {
        CHECK(count < MAX_ARGUMENTS);
        if ((kinds[count] = kind_of(parameter)) < KIND_COUNT) arguments[count] = live.of_kind[kinds[count]];
    }
    for (int position = 0; position < count; position++) {
        const int kind = kinds[position];
        if (kind == KIND_COUNT) continue;
        const word states[] = {NULL, dead.of_kind[kind], live.of_kind[kind == HANDLE ? PROGRAM : HANDLE]};
        const int takes_null = kind == STREAM ? strcmp(name, KINDS[STREAM][1]) != 0 : strcmp(name, "tachy_free") == 0;
        /* As in rocBLAS, a stream that is not the subject of the call is a value. */
        const tachy_status wanted = kind == STREAM && position > 0 ? tachy_status_invalid_value
                                                                   : tachy_status_invalid_handle;
        for (size_t state = takes_null; state < COUNT(states); state++) {
            arguments[position] = states[state];
            const tachy_status status = call(name, arguments);
            if (gives_bool) {
                CHECK((status & 1) == 0);
                continue;
            }
            check_status(__FILE__, __LINE__, name, status, wanted, KINDS[kind][2]);
            check_status(__FILE__, __LINE__, name, status, wanted, state ? "was destroyed" : "is null");
        }
        arguments[position] = live.of_kind[kind];
        tried = 1;
    }
    return tried;
}

/* A declaration starts its line, and nothing else there has a parenthesis after a name of ours. */
static int check_header(const char *path) {
    static char line[4096];
    FILE *header = fopen(path, "r");
    int count = 0;
    CHECK(header);
    while (fgets(line, sizeof line, header)) {
        char *open = strchr(line, '('), *name = open;
        if (!islower((unsigned char)line[0]) || !open || open[1] == '*') continue;
        while (name[-1] == '_' || isalnum((unsigned char)name[-1])) name--;
        while (!strchr(open, ')')) CHECK(fgets(line + strlen(line), (int)(sizeof line - strlen(line)), header));
        *strchr(open, ')') = 0, *open = 0;
        count += check_function(name, open + 1, strncmp(line, "bool ", 5) == 0);
    }
    fclose(header);
    return count;
}

static void no_function_takes_a_bad_object(void) {
    glob_t headers;
    int count = 0;
    make_archive();
    create(&live), create(&dead), destroy(&dead);
    CHECK(glob(HEADERS "/tachy*.h", 0, NULL, &headers) == 0);
    for (size_t i = 0; i < headers.gl_pathc; i++) count += check_header(headers.gl_pathv[i]);
    globfree(&headers);
    CHECK(count > 600);
    if (is_long_run()) printf("%d functions\n", count);
    check_dense(live.each.executor, 2, 0);
    destroy(&live);
}

int main(int argc, char **argv) {
    const test tests[] = {TEST(no_function_takes_a_bad_object)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
