/* Loading programs from files and memory, with external weights, and describing their ports. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness.h"
#include "models.h"

static tachy_program load(const char *path) {
    tachy_program program;
    OK(tachy_load_program(handle, path, &program));
    return program;
}

static void a_path_may_have_spaces_and_any_letters(void) {
    CHECK(mkdir("mes modèles", 0700) == 0);
    save_model("mes modèles/сеть 模型.onnx", dense_model("poids à part.bin"));
    write_dense_weights("mes modèles/poids à part.bin");
    check_dense_program(load("mes modèles/сеть 模型.onnx"));
}

static void the_buffer_may_be_overwritten_and_freed_after_the_load(void) {
    check_dense_program(load_model(handle, dense_model(NULL)));
}

static void the_files_may_be_rewritten_or_removed_after_the_load(void) {
    static const char zeros[1024];
    save_model("whole.onnx", dense_model(NULL));
    save_model("split.onnx", dense_model("weights.bin"));
    write_dense_weights("weights.bin");
    tachy_program whole = load("whole.onnx"), split = load("split.onnx");
    write_file("whole.onnx", zeros, sizeof zeros);
    write_file("weights.bin", zeros, 0);
    CHECK(unlink("split.onnx") == 0);
    check_dense_program(whole);
    check_dense_program(split);
}

static void weights_are_found_below_the_model_or_the_given_folder(void) {
    CHECK(mkdir("model", 0700) == 0 && mkdir("model/data", 0700) == 0);
    save_model("model/net.onnx", dense_model("./data/weights.bin"));
    write_dense_weights("model/data/weights.bin");
    check_dense_program(load("model/net.onnx"));

    tachy_program program;
    message model = dense_model("data/weights.bin");
    REFUSED(tachy_load_program_from_memory(handle, model.data, model.bytes, NULL, &program), invalid_value, "folder");
    OK(tachy_load_program_from_memory(handle, model.data, model.bytes, "model", &program));
    free(model.data);
    check_dense_program(program);
}

static void a_model_cache_may_link_the_model_and_its_weights_into_one_store(void) {
    CHECK(mkdir("blobs", 0700) == 0 && mkdir("snapshot", 0700) == 0);
    save_model("blobs/1a2b", dense_model("net.onnx_data"));
    write_dense_weights("blobs/3c4d");
    CHECK(symlink("../blobs/1a2b", "snapshot/net.onnx") == 0);
    CHECK(symlink("../blobs/3c4d", "snapshot/net.onnx_data") == 0);
    check_dense_program(load("snapshot/net.onnx"));
}

static void weights_cannot_leave_the_folder(void) {
    CHECK(mkdir("model", 0700) == 0 && mkdir("model/inner", 0700) == 0 && mkdir("model-2", 0700) == 0);
    write_dense_weights("outside.bin");
    write_dense_weights("model-2/weights.bin");
    CHECK(symlink("../outside.bin", "model/link.bin") == 0 && symlink("../model-2", "model/door") == 0);
    char *absolute = realpath("outside.bin", NULL);
    const char *paths[] = {"../outside.bin", "inner/../../outside.bin", absolute, "link.bin", "door/weights.bin"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        tachy_program program;
        message model = dense_model(paths[i]);
        REFUSED(tachy_load_program_from_memory(handle, model.data, model.bytes, "model", &program), invalid_model,
                "leaves the model's folder");
        save_model("model/net.onnx", model);
        REFUSED(tachy_load_program(handle, "model/net.onnx", &program), invalid_model, "leaves the model's folder");
        CHECK(strstr(tachy_last_error(), paths[i]));
    }
    free(absolute);
}

static void ports_give_fixed_and_named_dimensions(void) {
    tachy_program program = load(DENOISER);
    for (int output = 0; output < 2; output++) {
        size_t count;
        tachy_port_info port = {.struct_size = sizeof port};
        OK((output ? tachy_program_output_count : tachy_program_input_count)(program, &count));
        OK((output ? tachy_program_output : tachy_program_input)(program, 0, &port));
        CHECK(count == 1 && strcmp(port.name, output ? "clean" : "noisy") == 0);
        CHECK(port.datatype == tachy_datatype_f32_r && port.rank == 4);
        CHECK(port.dims[0] == -1 && port.dims[1] == 3 && port.dims[2] == -1 && port.dims[3] == -1);
        CHECK(strcmp(port.dim_names[0], "batch") == 0 && port.dim_names[1] == NULL);
        CHECK(strcmp(port.dim_names[2], "height") == 0 && strcmp(port.dim_names[3], "width") == 0);
    }
    OK(tachy_destroy_program(program));
}

static void ports_show_what_the_model_leaves_unstated(void) {
    tachy_program program = load_model(handle, one_node_model("Gather", 2));
    tachy_port_info port = {.struct_size = sizeof port};
    size_t inputs, outputs;
    OK(tachy_program_input_count(program, &inputs));
    OK(tachy_program_output_count(program, &outputs));
    CHECK(inputs == 2 && outputs == 1);
    OK(tachy_program_input(program, 0, &port));
    CHECK(strcmp(port.name, "x") == 0 && port.datatype == tachy_datatype_invalid && port.rank == -1);
    OK(tachy_program_input(program, 1, &port));
    CHECK(strcmp(port.name, "index") == 0 && port.datatype == tachy_datatype_i64_r);
    CHECK(port.rank == 1 && port.dims[0] == -1 && port.dim_names[0] == NULL);
    REFUSED(tachy_program_input(program, 2, &port), invalid_value, "no input 2");
    REFUSED(tachy_program_output(program, 1, &port), invalid_value, "no output 1");
    OK(tachy_destroy_program(program));
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(a_path_may_have_spaces_and_any_letters),
        TEST(the_buffer_may_be_overwritten_and_freed_after_the_load),
        TEST(the_files_may_be_rewritten_or_removed_after_the_load),
        TEST(weights_are_found_below_the_model_or_the_given_folder),
        TEST(a_model_cache_may_link_the_model_and_its_weights_into_one_store),
        TEST(weights_cannot_leave_the_folder),
        TEST(ports_give_fixed_and_named_dimensions),
        TEST(ports_show_what_the_model_leaves_unstated),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
