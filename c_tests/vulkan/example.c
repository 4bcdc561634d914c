/* Runs examples/engine, linked with the spy, and compares its pictures with the CPU's. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "models.h"

enum { WIDTH = 96, HEIGHT = 64, VALUES = WIDTH * HEIGHT * 3 };

/* Gives what it printed. */
static const char *run_engine(void) {
    static char printed[8192];
    CHECK(setenv("ENGINE", ENGINE, 1) == 0 && setenv("MODEL", DENOISER, 1) == 0);
    FILE *output = popen("SPY_REPORT=1 \"$ENGINE\" \"$MODEL\" 2>&1", "r");
    CHECK(output);
    printed[fread(printed, 1, sizeof printed - 1, output)] = 0;
    if (pclose(output) != 0) fail(__FILE__, __LINE__, printed);
    return printed;
}

static void read_picture(const char *name, int number, unsigned char *rgb) {
    char path[32];
    int width, height;
    snprintf(path, sizeof path, "%s-%d.ppm", name, number);
    FILE *file = fopen(path, "rb");
    CHECK(file && fscanf(file, "P6 %d %d 255%*c", &width, &height) == 2 && width == WIDTH && height == HEIGHT);
    CHECK(fread(rgb, VALUES, 1, file) == 1 && fclose(file) == 0);
}

/* Plain loops stand for the pixel stages, so that a fault in those shows too. */
static void denoise_on_cpu(const unsigned char *rgb, float *clean) {
    static float noisy[VALUES];
    for (int i = 0; i < VALUES; i++) noisy[i % 3 * WIDTH * HEIGHT + i / 3] = rgb[i] / 255.0f;
    tachy_tensor input = {.datatype = tachy_datatype_f32_r, .rank = 4, .dims = {1, 3, HEIGHT, WIDTH},
                          .data = noisy, .bytes = sizeof noisy};
    tachy_tensor output = float_output(NULL, clean, sizeof noisy);
    tachy_handle cpu = new_handle("cpu", 0);
    tachy_executor executor = new_denoiser(cpu, NULL);
    OK(tachy_predict_into(executor, &input, 1, &output, 1, NULL));
    OK(tachy_destroy_executor(executor));
    OK(tachy_destroy_handle(cpu));
}

static int count_changes(const unsigned char *a, const unsigned char *b) {
    int count = 0;
    for (int i = 0; i < VALUES; i++) count += abs(a[i] - b[i]) > 4;
    return count;
}

static void check_pictures(void) {
    static unsigned char drawn[2][VALUES], shown[VALUES];
    static float clean[VALUES];
    for (int frame = 0; frame < 2; frame++) {
        read_picture("drawn", frame, drawn[frame]);
        read_picture("shown", frame, shown);
        denoise_on_cpu(drawn[frame], clean);
        for (int i = 0; i < VALUES; i++) CHECK(fabsf(shown[i] - 255 * clean[i % 3 * WIDTH * HEIGHT + i / 3]) < 0.51f);
        CHECK(count_changes(drawn[frame], shown) > VALUES / 10);
    }
    CHECK(count_changes(drawn[0], drawn[1]) > VALUES / 10);
}

static void its_frames_match_the_cpu_with_a_stale_cache_and_with_its_own(void) {
    int dispatches;
    write_file("pipelines.bin", "old", 3);
    const char *printed = run_engine();
    CHECK(strstr(printed, "compiling anew: the data is not a pipeline cache"));
    CHECK((printed = strstr(printed, "6 recordings")) && sscanf(printed, "6 recordings, %d", &dispatches) == 1);
    CHECK(dispatches > 6 * 10);
    check_pictures();

    CHECK(!strstr(run_engine(), "compiling anew"));
    check_pictures();
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(its_frames_match_the_cpu_with_a_stale_cache_and_with_its_own)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
