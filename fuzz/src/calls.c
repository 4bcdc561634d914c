// Calls the C API in the order and with the arguments that the input chooses. Memory is always as large as the call is
// told, so whatever AddressSanitizer finds is Tachy's. Objects may be null, destroyed or of another kind.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tachy.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
// A choice of 0 is the first, and so are half of all the others: most calls should get past their checks.
#define USUALLY(type, ...) ((type[]){__VA_ARGS__})[usual(COUNT(((type[]){__VA_ARGS__})))]
#define OR_NULL(pointer) (next() == 255 ? NULL : (pointer))
#define OPTIONS(type) type options = {.struct_size = next() == 255 ? next() % 16 : sizeof(type)}

enum kind { HANDLE, PROGRAM, EXECUTOR, RESULT, BUILDER, WEIGHTS, DENOISER, STREAM, KINDS };
enum { SLOTS = 64, MAX_CALLS = 40, MATRIX_BYTES = 1 << 15 };

static const uint8_t *choices, *choices_end;
static void *objects[KINDS][SLOTS], *blocks[4096], *device_block;
static size_t made[KINDS], block_count;

static unsigned next(void) { return choices < choices_end ? *choices++ : 0; }

static size_t usual(size_t count) {
    unsigned choice = next();
    return choice < 160 ? 0 : choice % count;
}

static int64_t number(void) {
    unsigned choice = next();
    if (choice < 224) return (choice + 2) % 9;
    return choice < 232 ? 223 - (int)choice : (int64_t)(((uint64_t)1 << next() % 64) - choice % 2);
}

static int small(void) { return next() < 240 ? (int)(next() + 3) % 9 : -(int)(next() % 3); }
static int enumerator(int first, int count) { return next() == 255 ? (int)number() : first + (int)(next() % count); }
static float real(void) { return USUALLY(float, 1, 0, -1, 1e38f, 1e-40f, 0.f / 0.f, 1.f / 0.f); }
static const char *name(void) { return OR_NULL(((const char *[]){"x", "s", "y", "z", "w", "", "*", "\xff"})[next() % 8]); }
static tachy_datatype datatype(void) { return USUALLY(int, 151, 150, 152, 154, 160, 161, 162, 168, 255, 1000, 1003, -1); }

// The newest of its kind, or an older one, or another kind's.
static void *object(enum kind kind) {
    if (next() == 255) kind = next() % KINDS;
    return objects[kind][(made[kind] - 1 - usual(3)) % SLOTS];
}

static void *fresh(enum kind kind) { return OR_NULL(&objects[kind][made[kind]++ % SLOTS]); }

// It lives until all objects are gone.
static void *block(size_t bytes) {
    void *start = NULL;
    if (block_count == COUNT(blocks) || posix_memalign(&start, 64, bytes)) abort();
    return blocks[block_count++] = memset(start, next(), bytes);
}

static tachy_tensor tensor(const char *usual_name) {
    tachy_tensor t = {.name = usual(2) ? name() : usual_name, .datatype = datatype(), .dims = {number(), 3, 4, 4}};
    t.rank = USUALLY(size_t, 2, 0, 1, 3, 4, 8, 9, SIZE_MAX);
    while (next() > 200) t.dims[next() % TACHY_MAX_RANK] = number();
    uint64_t bytes = t.datatype == 161 ? 1 : 4;
    for (size_t axis = 0; axis < t.rank && axis < TACHY_MAX_RANK; axis++) bytes *= t.dims[axis];
    t.bytes = usual(2) || bytes > 4096 ? next() * 4 + usual(2) : bytes;
    size_t misalignment = next() == 255;
    t.data = OR_NULL((char *)block(t.bytes + misalignment) + misalignment);
    t.row_stride_bytes = usual(2) ? (uint64_t)number() << next() % 4 : 0;
    return t;
}

static const char *file(const char *path, size_t *bytes) {
    static char contents[4096];
    FILE *stream = fopen(path, "rb");
    *bytes = fread(contents, 1, sizeof contents, stream);
    fclose(stream);
    return OR_NULL(contents);
}

static void serial_for(void *user, size_t count, tachy_job job, void *context) {
    while ((void)user, count--) job(context, count);
}

static int32_t stage(void *user, const tachy_tensor *input, const tachy_tensor *output, const void *parameters) {
    (void)parameters;
    memset(output->data, 0, output->bytes);
    memcpy(output->data, input->data, input->bytes < output->bytes ? input->bytes : output->bytes);
    return user != NULL;
}

static void ignore_log(void *user, tachy_layer_mode layer, const char *text) { (void)user, (void)layer, (void)text; }
static int progress(void *user, double share) { return (void)share, user != NULL; }

static void create_handle(void) {
    tachy_resources resources = {sizeof resources, usual(2) ? serial_for : NULL, .memory_cap_bytes = 1 << 20 >> usual(20)};
    OPTIONS(tachy_handle_options);
    options.device = USUALLY(const char *, "cpu", "cpu", "gpu", "cpu:1");
    options.threads = USUALLY(size_t, 1, 2, SIZE_MAX);
    options.precision = USUALLY(const char *, NULL, "f16", "f8");
    options.keep_f32 = name(), options.resources = &resources;
    tachy_create_handle_with_options(&options, fresh(HANDLE));
}

static void load_program(void) {
    char path[] = {'0' + next() % 5, '.', 'o', 'n', 'n', 'x', 0};
    size_t bytes;
    const char *data = file(path, &bytes);
    if (usual(2)) tachy_load_program(object(HANDLE), OR_NULL(path), fresh(PROGRAM));
    else tachy_load_program_from_memory(object(HANDLE), data, bytes - usual(9), NULL, fresh(PROGRAM));
}

static void create_executor(void) {
    tachy_state_pair pairs[] = {{usual(2) ? name() : "s", usual(2) ? name() : "y"}, {name(), name()}};
    OPTIONS(tachy_executor_options);
    options.max_plans = usual(2) ? number() : 0, options.band_bytes = usual(2) ? number() : 0;
    options.disable_optimizer = usual(2), options.device_results = usual(2);
    options.state = OR_NULL(pairs), options.state_count = usual(3);
    tachy_create_executor(object(HANDLE), object(PROGRAM), OR_NULL(&options), fresh(EXECUTOR));
}

static void predict(void) {
    tachy_tensor inputs[] = {tensor("x"), tensor("s"), tensor(NULL)}, outputs[] = {tensor("y"), tensor("z"), tensor(NULL)};
    size_t in = USUALLY(size_t, 2, 1, 1, 0, 3), out = USUALLY(size_t, 2, 1, 0, 3);
    if (next() == 255) outputs[0] = inputs[0];
    OPTIONS(tachy_async_options);
    options.outputs = usual(2) ? outputs : NULL, options.output_count = options.outputs ? out : 0;
    options.borrow_inputs = usual(2);
    tachy_memory_needs needs = {.struct_size = sizeof needs};
    double ms;
    switch (next() % 6) {
    case 0: tachy_predict(object(EXECUTOR), OR_NULL(inputs), in, fresh(RESULT)); break;
    case 1: tachy_predict_into(object(EXECUTOR), inputs, in, OR_NULL(outputs), out, OR_NULL(&ms)); break;
    case 2: tachy_plan(object(EXECUTOR), inputs, in, OR_NULL(outputs), out); break;
    case 3: tachy_predict_async(object(EXECUTOR), inputs, in, OR_NULL(&options), fresh(RESULT)); break;
    case 4: tachy_get_memory_needs(object(EXECUTOR), inputs, in, OR_NULL(&needs)); break;
    default: tachy_read_state(object(EXECUTOR), OR_NULL(&inputs[1]));
    }
}

static void manage(void) {
    size_t size = next() * 16;
    tachy_tensor output;
    tachy_port_info port = {.struct_size = sizeof port};
    const char *text;
    switch (next() % 14) {
    case 0: tachy_reset_state(object(EXECUTOR)); break;
    case 1: tachy_rewind_state(object(EXECUTOR), number()); break;
    case 2: tachy_set_scratch(object(EXECUTOR), OR_NULL(block(size)), size); break;
    case 3: tachy_clear_executor(object(EXECUTOR)); break;
    case 4: tachy_result_output(object(RESULT), number() - 2, OR_NULL(&output)); break;
    case 5: tachy_result_description(object(RESULT), OR_NULL(&text)); break;
    case 6: tachy_result_wait(object(RESULT), real()); break;
    case 7: tachy_result_cancel(object(RESULT)), tachy_result_poll(object(RESULT)); break;
    case 8: (next() % 2 ? tachy_program_input : tachy_program_output)(object(PROGRAM), number() - 2, OR_NULL(&port)); break;
    case 9: tachy_set_layer_mode(object(HANDLE), usual(2) ? number() : next() % 32 & ~20); break;
    case 10: tachy_get_memory_usage(object(HANDLE), OR_NULL(&size), NULL), tachy_synchronize(object(HANDLE)); break;
    case 11: tachy_free(object(HANDLE), device_block), device_block = NULL, tachy_malloc(object(HANDLE), &device_block, number()); break;
    case 12: tachy_memcpy(object(HANDLE), device_block, block(size), size); break;
    default: tachy_status_to_string(number()), tachy_builder_describe(object(BUILDER), name(), OR_NULL(&port));
    }
}

static void build(void) {
    static const char *const operators[] = {"Relu", "Add", "MatMul", "Concat", "Reshape", "Transpose", "Split", "Constant",
        "Conv", "MaxPool", "Cast", "If", "Loop", "NonZero", "SequenceEmpty", "tachy.Enter", "tachy.Leave", "", NULL};
    static const char *const keys[] = {"axis", "perm", "value", "kernel_shape", "pads", "to", "num_outputs", "body", NULL};
    const char *names[] = {name(), name(), name(), name(), name(), name(), name(), name()};
    int64_t numbers[] = {number(), number(), number(), number(), 1, 1, 1, 1};
    tachy_tensor constant = tensor("w");
    tachy_attribute attribute = {keys[next() % COUNT(keys)], enumerator(1, 6), OR_NULL(numbers), USUALLY(size_t, 1, 0, 2, 4)};
    if (attribute.kind == tachy_attribute_type_tensor) attribute.values = &constant, attribute.count = usual(2) ^ 1;
    if (attribute.kind == tachy_attribute_type_string) attribute.values = "some text";
    size_t bytes = next() * 4;
    switch (next() % 10) {
    case 0: tachy_builder_input(object(BUILDER), names[0], datatype(), next() % 9, OR_NULL(numbers), usual(2) ? names : NULL); break;
    case 1: tachy_builder_constant(object(BUILDER), OR_NULL(&constant)); break;
    case 2: tachy_builder_output(object(BUILDER), names[0]); break;
    case 3: tachy_build_program(object(HANDLE), object(BUILDER), fresh(PROGRAM)); break;
    case 4: tachy_builder_to_onnx(object(BUILDER), OR_NULL(block(bytes)), bytes, OR_NULL(&bytes)); break;
    case 5: tachy_builder_example_size(object(BUILDER), names[0], number()); break;
    case 6: tachy_builder_weight(object(BUILDER), names[0], object(WEIGHTS), usual(2) ? name() : "dec_conv0.bias"); break;
    case 7: tachy_create_builder(usual(2) ? number() : 18, fresh(BUILDER)); break;
    default:
        tachy_builder_node(object(BUILDER), operators[next() % COUNT(operators)], OR_NULL(names), (next() + 1) % 4,
                           OR_NULL(names + 4), USUALLY(size_t, 1, 0, 2), OR_NULL(&attribute), usual(2));
    }
}

static void add_pixels(void) {
    OPTIONS(tachy_pixel_options);
    options.format = enumerator(0, 6), options.layout = enumerator(0, 3), options.fit = enumerator(0, 3);
    options.filter = enumerator(0, 4), options.bgr = usual(2), options.size_of = usual(2) ? name() : NULL;
    for (int channel = 0; channel < 3; channel++) options.mean[channel] = options.pad[channel] = real(), options.std[channel] = real();
    if (usual(2)) options.width = number(), options.height = number();
    options.short_side = usual(2) ? number() : 0;
    tachy_placement placement = {.struct_size = sizeof placement};
    tachy_place_picture(&options, number(), number(), number(), number(), OR_NULL(&placement));
    (next() % 2 ? tachy_add_pixel_output : tachy_add_pixel_input)(object(PROGRAM), name(), OR_NULL(&options), fresh(PROGRAM));
}

static void add_stage(void) {
    tachy_tensor input = tensor("w"), output = tensor("v");
    OPTIONS(tachy_stage_options);
    options.callback = OR_NULL(stage), options.user = usual(2) ? objects : NULL;
    options.input = usual(2) ? &input : NULL, options.output = usual(2) ? &output : NULL;
    options.parameter_bytes = usual(2) ? number() : 0, options.elements_per_invocation = usual(2) ? number() : 0;
    if (next() == 255) options.spirv_bytes = next(), options.spirv = block(options.spirv_bytes);
    (next() % 2 ? tachy_add_stage_after : tachy_add_stage_before)(object(PROGRAM), name(), OR_NULL(&options), fresh(PROGRAM));
}

// It is slow, so few choices lead here. Only a denoiser whose images fit the blocks is run.
static void denoise(void) {
    OPTIONS(tachy_denoise_options);
    options.weights = file("weights.tza", &options.weights_bytes), options.width = number(), options.height = number();
    options.color = (tachy_image_format){datatype(), USUALLY(size_t, 3, 0, 1, 4, 5), usual(2) ? number() * 4 : 0, usual(2) ? number() * 16 : 0};
    options.output = usual(2) ? options.color : options.output, options.albedo = next() == 255 ? options.color : options.albedo;
    options.mode = enumerator(0, 5), options.quality = enumerator(0, 3), options.input_scale = real();
    options.max_memory_bytes = usual(2) ? number() : 0;
    tachy_denoiser *denoiser = fresh(DENOISER);
    if (tachy_create_denoiser(object(HANDLE), &options, denoiser)) return;
    if ((options.width | options.height) < 16 && (options.color.pixel_stride_bytes | options.color.row_stride_bytes) < 512)
        tachy_denoise(*denoiser, OR_NULL(block(MATRIX_BYTES)), NULL, NULL, OR_NULL(block(MATRIX_BYTES)), progress, usual(2) ? objects : NULL);
    tachy_denoiser_program(object(DENOISER), fresh(PROGRAM));
}

static void trace(void) {
    tachy_tensor t = tensor("t");
    int64_t strides[] = {number(), number(), number(), number(), 0, 0, 0, 0};
    OPTIONS(tachy_trace_options);
    options.filter = usual(2) ? name() : NULL, options.pin = name(), options.statistics_only = usual(2);
    options.max_bytes = usual(2) ? number() : 1 << 16;
    // A negative stride points before `data`, where there is nothing.
    for (int axis = 0; axis < 4; axis++) strides[axis] &= INT64_MAX;
    switch (next() % 6) {
    case 0: tachy_trace_create_with_options(object(HANDLE), OR_NULL("calls.trace"), &options); break;
    case 1: tachy_trace_tensor(object(HANDLE), OR_NULL(&t), usual(2) ? strides : NULL); break;
    case 2: tachy_trace_delay_tensor(object(HANDLE), OR_NULL(&t), usual(2) ? strides : NULL); break;
    case 3: tachy_trace_buffer(object(HANDLE), tachy_trace_name(name(), number()), t.data, t.bytes); break;
    case 4: tachy_trace_write_delayed(object(HANDLE)); break;
    default: tachy_trace_close(object(HANDLE));
    }
}

// Sizes and steps are under 9, so this holds any matrix, whatever their signs. The replay target has tight ones.
static float *matrix(void) { return (float *)block(MATRIX_BYTES) + MATRIX_BYTES / 16; }

static void blas(void) {
    float *a = OR_NULL(matrix()), *b = OR_NULL(matrix()), *c = usual(2) ? a : matrix();
    double scalars[2] = {real(), real()};
    const float *alpha = OR_NULL((const float *)scalars);
    int m = small(), n = small(), k = small(), ld = usual(2) ? small() : 8;
    tachy_handle handle = object(HANDLE);
    tachy_operation operation = enumerator(111, 3);
    tachy_datatype type = datatype();
    size_t bytes = next() * 64;
    switch (next() % 14) {
    case 0: tachy_sgemm(handle, operation, enumerator(111, 3), m, n, k, alpha, a, ld, b, 8, alpha, c, 8); break;
    case 1: tachy_sgemv(handle, operation, m, n, alpha, a, ld, b, small(), alpha, c, small()); break;
    case 2: tachy_sdot_strided_batched(handle, n, a, small(), m, b, small(), k, small(), c); break;
    case 3: tachy_saxpy_batched(handle, n, alpha, (const float *[]){a, b}, small(), (float *[]){c, c}, small(), m % 3); break;
    case 4: tachy_strsm(handle, enumerator(141, 2), enumerator(121, 2), operation, enumerator(131, 2), m, n, alpha, a, ld, c, 8); break;
    case 5:
        tachy_gemm_ex(handle, operation, 111, m, n, k, alpha, a, type, ld, b, type, 8, alpha, c, datatype(), 8, c, datatype(), 8,
                      datatype(), enumerator(0, 1), usual(3), usual(9));
        break;
    case 6: tachy_set_matrix(m, n, k, a, ld, c, small()), tachy_get_vector(n, k, a, small(), c, small()); break;
    case 7: tachy_set_pointer_mode(handle, enumerator(0, 2)), tachy_set_atomics_mode(handle, enumerator(0, 2)); break;
    case 8: tachy_start_device_memory_size_query(handle); break;
    case 9: tachy_stop_device_memory_size_query(handle, OR_NULL(&bytes)); break;
    case 10: tachy_set_device_memory_size(handle, number()); break;
    case 11: tachy_set_workspace(handle, b, bytes); break;
    case 12: tachy_create_stream(handle, fresh(STREAM)); break;
    default: tachy_set_stream(handle, object(STREAM)), tachy_stream_synchronize(object(STREAM));
    }
}

static void destroy(enum kind kind, void *it) {
    switch (kind) {
    case HANDLE: tachy_trace_close(it), tachy_destroy_handle(it); break;
    case PROGRAM: tachy_destroy_program(it); break;
    case EXECUTOR: tachy_destroy_executor(it); break;
    case RESULT: tachy_destroy_result(it); break;
    case BUILDER: tachy_destroy_builder(it); break;
    case WEIGHTS: tachy_destroy_weights(it); break;
    case DENOISER: tachy_destroy_denoiser(it); break;
    default: tachy_destroy_stream(it);
    }
}

static void destroy_one(void) {
    enum kind kind = next() % KINDS;
    destroy(kind, object(kind));
}

static void load_weights(void) {
    if (next() >= 250) denoise();
    else tachy_load_weights(USUALLY(const char *, "weights.tza", "0.onnx", ".", "", NULL), fresh(WEIGHTS));
}

void make_calls(const uint8_t *data, size_t count) {
    static void (*const calls[])(void) = {predict, predict, predict, manage, manage, build, build, build, blas, trace,
        add_pixels, add_stage, create_handle, load_program, create_executor, create_executor, load_weights, destroy_one};
    tachy_set_log_callback(ignore_log, NULL);
    if (count == 0) return;
    choices = data, choices_end = data + count;
    create_handle(), load_program(), create_executor(), tachy_create_builder(18, fresh(BUILDER));
    for (int call = 0; call < MAX_CALLS && choices < choices_end; call++) calls[next() % COUNT(calls)]();
    for (int kind = KINDS; kind--;)
        while (made[kind]) {
            void **slot = &objects[kind][--made[kind] % SLOTS];
            destroy(kind, *slot), *slot = NULL;
        }
    tachy_free(NULL, device_block), device_block = NULL;
    while (block_count) free(blocks[--block_count]);
}
