/* The code of docs/traces.md. */
#include "records.h"

static void an_engine_traces_its_own_tensors(void) {
    enum { LAYERS = 2, WIDTH = 4, ROWS = 3, PITCH = 8 };
    static float hidden[LAYERS][WIDTH], pixels[ROWS * PITCH];

    tachy_trace_create(handle, "frame.trace");
    for (int layer = 0; layer < LAYERS; layer++)
        tachy_trace_vector(handle, tachy_trace_name("layer.{}.out", layer), hidden[layer], WIDTH);

    tachy_tensor depth = {"depth", tachy_datatype_f32_r, 2, {ROWS, WIDTH}, pixels, sizeof pixels, 0};
    const int64_t strides[] = {PITCH, 1};
    tachy_trace_delay_tensor(handle, &depth, strides);
    /* Run and wait for the work that fills it. */
    tachy_trace_write_delayed(handle);

    if (tachy_trace_close(handle) != tachy_status_success) puts(tachy_last_error());

    record found[3];
    CHECK(read_records("frame.trace", found, 3) == 3);
    CHECK(is_record(&found[1], "layer.1.out", hidden[1], sizeof hidden[1]));
    CHECK(is_record(&found[2], "depth", pixels, ROWS * WIDTH * sizeof(float)));
}

int main(int argc, char **argv) {
    const test tests[] = {TEST(an_engine_traces_its_own_tensors)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
