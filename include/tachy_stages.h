/*
 * Work before and after a network. tachy.h includes it, and its rules hold here too.
 *
 * A stage derives a new program with one input or output replaced, at the same position. The two share their weights,
 * and either may be destroyed first. The stage runs with the network, in the same submission, however that is run.
 *
 * Generated from src/ffi/stages: run `TACHY_UPDATE_HEADER=1 cargo test --test header` after a change there.
 */

#ifndef TACHY_STAGES_H
#define TACHY_STAGES_H

#include "tachy.h"

/**
 * Among the dims that a custom stage writes: the size of axis `k` of what it reads.
 */
#define TACHY_INPUT_AXIS(k) (-1 - (k))

/**
 * The channels of a pixel, in memory order. Integers span 0 to 1; floats are taken as they are.
 */
typedef enum tachy_pixel_format {
    /**
     * Four `uint8_t`.
     */
    tachy_pixel_format_rgba8 = 0,
    /**
     * Four `uint8_t`, blue first.
     */
    tachy_pixel_format_bgra8 = 1,
    /**
     * Three `uint8_t`.
     */
    tachy_pixel_format_rgb8 = 2,
    /**
     * Four `uint16_t`.
     */
    tachy_pixel_format_rgba16 = 3,
    /**
     * Four halves.
     */
    tachy_pixel_format_rgba16f = 4,
    /**
     * Four `float`.
     */
    tachy_pixel_format_rgba32f = 5,
} tachy_pixel_format;

/**
 * The axes of the network's tensor. N may be left out.
 */
typedef enum tachy_pixel_layout {
    /**
     * Whichever has 1 or 3 channels; NCHW if both do.
     */
    tachy_pixel_layout_auto = 0,
    /**
     * Channels first.
     */
    tachy_pixel_layout_nchw = 1,
    /**
     * Channels last.
     */
    tachy_pixel_layout_nhwc = 2,
} tachy_pixel_layout;

/**
 * How a picture is made to fit a tensor.
 */
typedef enum tachy_pixel_fit {
    /**
     * Each axis is scaled on its own.
     */
    tachy_pixel_fit_stretch = 0,
    /**
     * It keeps its proportions, and the centre is cut out.
     */
    tachy_pixel_fit_crop = 1,
    /**
     * It keeps its proportions, and is centred between two bars.
     */
    tachy_pixel_fit_letterbox = 2,
} tachy_pixel_fit;

/**
 * How the pixels of a resized picture are made.
 */
typedef enum tachy_pixel_filter {
    /**
     * Linear, and wider when shrinking: torchvision's default, and Pillow's BILINEAR.
     */
    tachy_pixel_filter_bilinear = 0,
    /**
     * Cubic with a = -0.5, and wider when shrinking: Pillow's default.
     */
    tachy_pixel_filter_bicubic = 1,
    /**
     * The pixel under the centre, as Pillow's NEAREST.
     */
    tachy_pixel_filter_nearest = 2,
    /**
     * Linear over two pixels each way, which aliases when shrinking: OpenCV's INTER_LINEAR.
     */
    tachy_pixel_filter_plain_bilinear = 3,
} tachy_pixel_filter;

/**
 * A custom stage on the CPU: it fills `output->data` and returns 0. Anything else fails the prediction.
 *
 * The tensors are dense host memory, and like `parameters` last only for the call. It runs on whichever thread runs
 * the prediction, for several executors perhaps at once. It must not throw. A call on its own executor is refused.
 */
typedef int32_t (*tachy_stage_callback)(void *user,
                                        const tachy_tensor *input,
                                        const tachy_tensor *output,
                                        const void *parameters);

/**
 * The caller's code, which reads one tensor and writes another. With both forms it runs on every device.
 */
typedef struct tachy_stage_options {
    /**
     * Set it to `sizeof(tachy_stage_options)`.
     */
    size_t struct_size;
    /**
     * For Vulkan: a compute shader with the interface of tachy_stage.glsl, or null. It is checked and copied.
     */
    const void *spirv;
    /**
     * Its size.
     */
    size_t spirv_bytes;
    /**
     * How many output elements each of its invocations writes; 0 means 1.
     */
    size_t elements_per_invocation;
    /**
     * For the CPU, or null.
     */
    tachy_stage_callback callback;
    /**
     * Passed to the callback. It is kept, and must stay valid while any executor runs the stage.
     */
    void *user;
    /**
     * If not 0, the program gets a last input of this many u8, NAME.stage.parameters, which the code can read.
     */
    size_t parameter_bytes;
    /**
     * Before a network: the type, rank and dims of what the caller gives, with -1 for an axis of any size. Null is
     * what the model declares.
     */
    const tachy_tensor *input;
    /**
     * The type, rank and dims of what it writes, with `TACHY_INPUT_AXIS(k)` for the size of axis k of what it reads.
     * Null is like what it reads, or with `input`, what the model declares.
     */
    const tachy_tensor *output;
} tachy_stage_options;

/**
 * A built-in stage. The tensor holds `(pixel - mean) / std`, or if it is u8, pixels from 0 to 255. Zero is each
 * field's default.
 */
typedef struct tachy_pixel_options {
    /**
     * Set it to `sizeof(tachy_pixel_options)`.
     */
    size_t struct_size;
    /**
     * The caller's pixels. Alpha is ignored in an input, and 1 in an output.
     */
    enum tachy_pixel_format format;
    /**
     * The network's tensor. One channel is the luma of BT.601.
     */
    enum tachy_pixel_layout layout;
    /**
     * How the picture lies in the tensor. An output undoes it.
     */
    enum tachy_pixel_fit fit;
    /**
     * How it is resized.
     */
    enum tachy_pixel_filter filter;
    /**
     * Not 0 if the tensor's channels are blue, green and red. `mean`, `std` and `pad` are in the tensor's order.
     */
    int32_t bgr;
    /**
     * On the scale from 0 to 1, as are `std` and `pad`.
     */
    float mean[3];
    /**
     * All zeros mean ones.
     */
    float std[3];
    /**
     * The colour of what the picture, or for an output the tensor, does not cover.
     */
    float pad[3];
    /**
     * The width of the stage's result; by default the model's if it fixes one, else no change.
     */
    size_t width;
    /**
     * Its height. Give both or neither.
     */
    size_t height;
    /**
     * For an output, in place of those two: the name of an input, [height, width, channels], whose size it takes.
     */
    const char *size_of;
    /**
     * For a crop, what the picture's shorter side is resized to; by default just enough to cover the tensor.
     */
    size_t short_side;
} tachy_pixel_options;

/**
 * The rectangle of a tensor that the whole resized picture takes. A place in the tensor, counted from the top left
 * corner of its first pixel, is at `((tensor_x - x) * scale_x, (tensor_y - y) * scale_y)` in the picture.
 */
typedef struct tachy_placement {
    /**
     * Set it to `sizeof(tachy_placement)` before the call.
     */
    size_t struct_size;
    /**
     * Its left edge, which a crop may put outside the tensor.
     */
    int64_t x;
    /**
     * Its top edge.
     */
    int64_t y;
    /**
     * Its width.
     */
    uint64_t width;
    /**
     * Its height.
     */
    uint64_t height;
    /**
     * The picture's pixels across one of the tensor's.
     */
    double scale_x;
    /**
     * The picture's pixels down one of the tensor's.
     */
    double scale_y;
} tachy_placement;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Derives a program in which the caller's code makes the input `name`, or the first if that is null.
 *
 * The new input is NAME.stage. End `derived` with `tachy_destroy_program`.
 */
tachy_status tachy_add_stage_before(tachy_program program,
                                    const char *name,
                                    const struct tachy_stage_options *options,
                                    tachy_program *derived);

/**
 * Derives a program in which the caller's code takes the output `name`, or the first if that is null.
 *
 * The new output is NAME.stage. End `derived` with `tachy_destroy_program`.
 */
tachy_status tachy_add_stage_after(tachy_program program,
                                   const char *name,
                                   const struct tachy_stage_options *options,
                                   tachy_program *derived);

/**
 * Derives a program that takes pixels of any size in place of the input `name`, or of the first if that is null.
 *
 * The new input is NAME.pixels, a tensor [height, width, channels] of the format's type. `options` may be null.
 * End `derived` with `tachy_destroy_program`.
 */
tachy_status tachy_add_pixel_input(tachy_program program,
                                   const char *name,
                                   const struct tachy_pixel_options *options,
                                   tachy_program *derived);

/**
 * Derives a program that gives pixels in place of the output `name`, or of the first if that is null.
 *
 * The new output is NAME.pixels, and undoes what an input's stage with these options does. `options` may be null.
 * End `derived` with `tachy_destroy_program`.
 */
tachy_status tachy_add_pixel_output(tachy_program program,
                                    const char *name,
                                    const struct tachy_pixel_options *options,
                                    tachy_program *derived);

/**
 * Says where `options`, which may be null, put a picture in a tensor, so that boxes and points can be mapped back.
 */
tachy_status tachy_place_picture(const struct tachy_pixel_options *options,
                                 size_t picture_width,
                                 size_t picture_height,
                                 size_t tensor_width,
                                 size_t tensor_height,
                                 struct tachy_placement *info);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TACHY_STAGES_H */
