/* Predictions into the caller's memory, wherever it is. */
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "models.h"

enum { ROOM = 1024, GUARD = 0x5a };
enum { HOST, DEVICE, CPU_DEVICE, PLACES };

/* `ROOM` guard bytes in one of the places. */
static char *guarded(int place) {
    char *host = malloc(ROOM);
    CHECK(host);
    memset(host, GUARD, ROOM);
    if (place == HOST) return host;
    tachy_handle owner = new_handle(place == DEVICE ? device : "cpu", 1);
    char *memory = upload(owner, host, ROOM);
    OK(tachy_destroy_handle(owner));
    free(host);
    return memory;
}

static void release(int place, void *memory) {
    if (place == HOST) free(memory);
    else OK(tachy_free(handle, memory));
}

/* Whether guarded memory has changed only by these values. */
static int holds_only(const char *memory, size_t offset, const void *values, size_t bytes) {
    char expected[ROOM];
    memset(expected, GUARD, ROOM);
    memcpy(expected + offset, values, bytes);
    return holds(memory, expected, ROOM);
}

static void check_places(tachy_executor executor, int from, int to, size_t offset) {
    dense_case dense;
    make_dense_case(&dense, 7, from + to + (int)offset);
    char *x = guarded(from), *sum = guarded(to), *positive = guarded(to);
    OK(tachy_memcpy(handle, x + offset, dense.x, dense.inputs[0].bytes));
    dense.inputs[0].data = x + offset;
    tachy_tensor outputs[] = {{.data = sum + offset, .bytes = ROOM - offset},
                              {.data = positive + offset, .bytes = dense.output_bytes}};
    double elapsed_ms = -1;
    OK(tachy_predict_into(executor, dense.inputs, 2, outputs, 2, &elapsed_ms));
    CHECK(elapsed_ms > 0 && outputs[0].data == sum + offset && outputs[0].bytes == ROOM - offset);
    for (size_t i = 0; i < COUNT(outputs); i++) {
        CHECK(outputs[i].datatype == tachy_datatype_f32_r && outputs[i].name == NULL);
        CHECK(outputs[i].rank == 2 && outputs[i].dims[0] == 7 && outputs[i].dims[1] == 2);
    }
    CHECK(holds_only(x, offset, dense.x, dense.inputs[0].bytes));
    CHECK(holds_only(sum, offset, dense.sum, dense.output_bytes));
    CHECK(holds_only(positive, offset, dense.positive, dense.output_bytes));
    release(from, x), release(to, sum), release(to, positive);
}

static void tensors_may_be_on_any_device_at_any_alignment(void) {
    static const size_t offsets[] = {0, 1, 4, 6, 16, 256};
    tachy_handle cpu = new_handle("cpu", 1);
    tachy_executor executors[] = {new_executor(handle, dense_model(NULL)), new_executor(cpu, dense_model(NULL))};
    for (size_t e = 0; e < COUNT(executors); e++) {
        for (int places = 0; places < PLACES * PLACES; places++)
            for (size_t i = 0; i < COUNT(offsets); i++)
                check_places(executors[e], places / PLACES, places % PLACES, offsets[i]);
        OK(tachy_destroy_executor(executors[e]));
    }
    OK(tachy_destroy_handle(cpu));
}

static void any_subset_of_the_outputs_may_be_asked_for(void) {
    tachy_executor executor = new_executor(handle, dense_model(NULL));
    float sum[8] = {0}, positive[8] = {0};
    tachy_tensor outputs[] = {float_output("positive", positive, sizeof positive),
                              float_output("sum", sum, sizeof sum)};
    dense_case first, second;
    make_dense_case(&first, 4, 1);
    make_dense_case(&second, 4, 2);
    OK(tachy_predict_into(executor, first.inputs, 2, outputs, 2, NULL));
    CHECK(holds(sum, first.sum, sizeof sum) && holds(positive, first.positive, sizeof positive));
    OK(tachy_predict_into(executor, second.inputs, 2, NULL, 0, NULL));
    OK(tachy_predict_into(executor, second.inputs, 2, outputs, 1, NULL));
    CHECK(holds(sum, first.sum, sizeof sum) && holds(positive, second.positive, sizeof positive));
    OK(tachy_destroy_executor(executor));
}

static void an_output_may_overlap_an_input(void) {
    enum { ROWS = 9, COLUMNS = 20 };
    float matrix[ROWS][COLUMNS], transposed[COLUMNS][ROWS];
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            matrix[row][column] = transposed[column][row] = (float)(row * COLUMNS + column);
    tachy_executor executor = new_executor(handle, one_node_model("Transpose", 1));
    for (int place = 0; place < PLACES; place++) {
        for (size_t offset = 0; offset <= 128; offset += 64) {
            char *memory = guarded(place);
            tachy_tensor input = {"x", tachy_datatype_f32_r, 2, {ROWS, COLUMNS}, memory + 64, sizeof matrix, 0};
            tachy_tensor output = float_output("y", memory + offset, sizeof transposed);
            OK(tachy_memcpy(handle, input.data, matrix, sizeof matrix));
            OK(tachy_predict_into(executor, &input, 1, &output, 1, NULL));
            CHECK(holds(output.data, transposed, sizeof transposed));
            release(place, memory);
        }
    }
    OK(tachy_destroy_executor(executor));
}

static void a_refused_call_writes_no_output(void) {
    tachy_executor executor = new_executor(handle, dense_model(NULL));
    dense_case dense;
    make_dense_case(&dense, 4, 0);
    for (int place = 0; place < PLACES; place++) {
        char *memory = guarded(place);
        tachy_tensor outputs[] = {float_output("sum", memory, 32), float_output("positive", memory + 32, 32)};
#define REFUSED_WITH(field, value, status, cause)                                                     \
    do {                                                                                              \
        tachy_tensor spoiled[] = {outputs[0], outputs[1]};                                            \
        spoiled[1].field = value;                                                                     \
        REFUSED(tachy_predict_into(executor, dense.inputs, 2, spoiled, 2, NULL), status, cause);      \
        CHECK(holds_only(memory, 0, "", 0));                                                          \
    } while (0)
        REFUSED_WITH(bytes, 31, invalid_size, "\"positive\": f32[4, 2] takes 32 bytes, but the buffer has 31");
        REFUSED_WITH(data, NULL, invalid_pointer, "output \"positive\": the pointer is null");
        REFUSED_WITH(data, memory + 31, invalid_pointer, "outputs \"sum\" and \"positive\" overlap");
        REFUSED_WITH(name, "logits", invalid_value, "no output \"logits\"");
        REFUSED_WITH(name, "sum", invalid_value, "output \"sum\" is given twice");
        REFUSED_WITH(datatype, tachy_datatype_i32_r, invalid_value, "it has type f32, but the buffer is for i32");
        if (place != HOST) REFUSED_WITH(data, memory + ROOM - 31, invalid_size, "run past an allocation");
        OK(tachy_predict_into(executor, dense.inputs, 2, outputs, 2, NULL));
        CHECK(holds(memory, dense.sum, 32) && holds(memory + 32, dense.positive, 32));
        release(place, memory);
    }
    OK(tachy_destroy_executor(executor));
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(tensors_may_be_on_any_device_at_any_alignment),
        TEST(any_subset_of_the_outputs_may_be_asked_for),
        TEST(an_output_may_overlap_an_input),
        TEST(a_refused_call_writes_no_output),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
