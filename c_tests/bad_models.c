/* Files that are not models, or not ones that can run. Each is refused with its cause, and the handle stays usable. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "harness.h"
#include "models.h"

static const char LFS_POINTER[] = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a2146\nsize 46827520\n";

static void check_refused(const char *path, tachy_status status, const char *cause) {
    tachy_program program = (tachy_program)handle;
    check_status(__FILE__, __LINE__, path, tachy_load_program(handle, path, &program), status, cause);
    CHECK(program == NULL && strstr(tachy_last_error(), path));
    check_dense_program(load_model(handle, dense_model(NULL)));
}

static void check_contents_refused(const void *data, size_t bytes, const char *cause) {
    tachy_program program;
    REFUSED(tachy_load_program_from_memory(handle, data, bytes, NULL, &program), invalid_model, cause);
    write_file("bad.onnx", data, bytes);
    check_refused("bad.onnx", tachy_status_invalid_model, cause);
}

static void a_path_that_is_no_file(void) {
    tachy_program program;
    check_refused("missing.onnx", tachy_status_io_error, "No such file");
    CHECK(mkdir("folder.onnx", 0700) == 0 && mkfifo("pipe.onnx", 0600) == 0);
    check_refused("folder.onnx", tachy_status_io_error, "not a regular file");
    check_refused("pipe.onnx", tachy_status_io_error, "not a regular file");
    REFUSED(tachy_load_program(handle, "caf\xe9.onnx", &program), invalid_value, "`path` is not UTF-8");
}

static void a_file_that_is_no_model(void) {
    static const char page[] = "<!DOCTYPE html><title>404</title>", png[] = "\x89PNG\r\n\x1a\n";
    check_contents_refused("", 0, "empty");
    check_contents_refused(page, strlen(page), "a web page");
    check_contents_refused(png, strlen(png), "not an ONNX model");
    check_contents_refused(LFS_POINTER, strlen(LFS_POINTER), "Git LFS pointer");
}

static void a_model_cut_short_at_any_byte(void) {
    tachy_program program;
    message model = dense_model(NULL);
    for (size_t bytes = 3; bytes < model.bytes; bytes++)
        REFUSED(tachy_load_program_from_memory(handle, model.data, bytes, NULL, &program), invalid_model, "truncated");
    check_contents_refused(model.data, model.bytes / 2, "truncated");
    free(model.data);
}

static void a_bad_weight_file(void) {
    save_model("net.onnx", dense_model("weights.bin"));
    check_refused("net.onnx", tachy_status_io_error, "weight file \"weights.bin\"");
    write_file("weights.bin", "too short", 9);
    check_refused("net.onnx", tachy_status_invalid_model, "\"weights.bin\" is truncated");
    write_file("weights.bin", LFS_POINTER, strlen(LFS_POINTER));
    check_refused("net.onnx", tachy_status_invalid_model, "Git LFS pointer");
}

static void save_chain(const char *first_op, const char *first_input, const char *second_op) {
    message graph = {0};
    add_input(&graph, "x", ONNX_FLOAT, "1");
    add_node(&graph, "first", first_op, first_input, "middle");
    add_node(&graph, "second", second_op, "middle", "y");
    add_output(&graph, "y", ONNX_FLOAT, "1");
    save_model("chain.onnx", finish_model(graph));
}

static void every_unsupported_node_is_listed(void) {
    save_chain("Levitate", "x", "Teleport");
    check_refused("chain.onnx", tachy_status_not_implemented, "node \"first\" (Levitate)");
    check_refused("chain.onnx", tachy_status_not_implemented, "node \"second\" (Teleport)");
}

static void a_graph_that_does_not_connect(void) {
    save_chain("Relu", "ghost", "Relu");
    check_refused("chain.onnx", tachy_status_invalid_model, "nothing defines tensor \"ghost\"");
    save_chain("Relu", "y", "Relu");
    check_refused("chain.onnx", tachy_status_invalid_model, "depends on its own output");
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(a_path_that_is_no_file),
        TEST(a_file_that_is_no_model),
        TEST(a_model_cut_short_at_any_byte),
        TEST(a_bad_weight_file),
        TEST(every_unsupported_node_is_listed),
        TEST(a_graph_that_does_not_connect),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
