/* Runs examples/classify.c and minimal.c, with a tiny model that has ResNet-18's input and output. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "harness.h"
#include "models.h"

/* Class 100 + c scores the mean of channel c. */
static void save_classifier(const char *path) {
    static float weights[3][1000];
    for (int c = 0; c < 3; c++) weights[c][100 + c] = 1;
    message graph = {0};
    add_input(&graph, "pixels", ONNX_FLOAT, "1,3,224,224");
    add_weight(&graph, "weights", "3,1000", &weights[0][0], sizeof weights);
    add_node(&graph, "pool", "GlobalAveragePool", "pixels", "means");
    add_node(&graph, "flatten", "Flatten", "means", "features");
    add_node(&graph, "score", "MatMul", "features,weights", "scores");
    add_output(&graph, "scores", ONNX_FLOAT, "1,1000");
    save_model(path, finish_model(graph));
}

static void save_picture(const char *path, int side, const char *rgb) {
    FILE *file = fopen(path, "wb");
    CHECK(file && fprintf(file, "P6\n%d %d\n255\n", side, side) > 0);
    for (int i = 0; i < side * side; i++) CHECK(fwrite(rgb, 3, 1, file) == 1);
    CHECK(fclose(file) == 0);
}

static void check_run(const char *program, const char *files, const char *device_argument, int exit_status,
                      const char *expected) {
    char command[256], printed[4096] = "";
    setenv("PROGRAM", program, 1);
    snprintf(command, sizeof command, "\"$PROGRAM\" %s %s 2>&1", files, device_argument);
    FILE *output = popen(command, "r");
    CHECK(output && fread(printed, 1, sizeof printed - 1, output) > 0);
    int status = pclose(output);
    if (!WIFEXITED(status) || WEXITSTATUS(status) != exit_status || !strstr(printed, expected))
        fail(__FILE__, __LINE__, printed);
}

static void it_prints_the_best_class(void) {
    save_classifier("net.onnx");
    save_picture("green.ppm", 224, "\x00\xff\x00");
    save_picture("blue.ppm", 224, "\x20\x00\xff"); /* Its first byte looks like white space. */
    check_run(CLASSIFY, "net.onnx green.ppm", device, 0, "class 101, score 2.429\n");
    setenv("TACHY_DEVICE", device, 1);
    check_run(CLASSIFY, "net.onnx blue.ppm", "", 0, "class 102, score 2.640\n");
}

static void it_explains_each_failure(void) {
    save_classifier("net.onnx");
    save_picture("good.ppm", 224, "abc");
    save_picture("small.ppm", 8, "abc");
    check_run(CLASSIFY, "", "", 2, "usage");
    check_run(CLASSIFY, "net.onnx missing.ppm", device, 2, "cannot open the picture");
    check_run(CLASSIFY, "net.onnx small.ppm", device, 2, "224x224");
    check_run(CLASSIFY, "missing.onnx good.ppm", device, 2, "missing.onnx");
    setenv("TACHY_DEVICE", "abacus", 1);
    check_run(CLASSIFY, "net.onnx good.ppm", "", 2, "abacus");
}

static void the_minimal_one_describes_the_output_or_the_failure(void) {
    save_classifier("net.onnx");
    setenv("TACHY_DEVICE", device, 1);
    check_run(MINIMAL, "net.onnx", "", 0, "\"scores\": f32[1, 1000] = [0");
    check_run(MINIMAL, "missing.onnx", "", 1, "\"missing.onnx\": cannot read the file");
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(it_prints_the_best_class),
        TEST(it_explains_each_failure),
        TEST(the_minimal_one_describes_the_output_or_the_failure),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
