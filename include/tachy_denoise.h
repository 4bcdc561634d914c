/*
 * Denoising rendered images with Open Image Denoise's weights. tachy.h includes it, and its rules hold here too.
 *
 * Generated from src/ffi/denoise: run `TACHY_UPDATE_HEADER=1 cargo test --test header` after a change there.
 */

#ifndef TACHY_DENOISE_H
#define TACHY_DENOISE_H

#include "tachy.h"

/**
 * What the colour image holds.
 */
typedef enum tachy_denoise_mode {
    /**
     * Linear values with no upper limit.
     */
    tachy_denoise_mode_hdr = 0,
    /**
     * Linear values from 0 to 1.
     */
    tachy_denoise_mode_ldr = 1,
    /**
     * sRGB-encoded values from 0 to 1. It also describes an albedo that is denoised alone.
     */
    tachy_denoise_mode_srgb = 2,
    /**
     * A baked lightmap, linear with no upper limit. It takes no guides.
     */
    tachy_denoise_mode_lightmap = 3,
    /**
     * The normalised coefficients of a directional lightmap, from -1 to 1. It takes no guides.
     */
    tachy_denoise_mode_directional_lightmap = 4,
} tachy_denoise_mode;

/**
 * Which size of network is taken from a folder of archives.
 */
typedef enum tachy_denoise_quality {
    /**
     * The large one, where there is one.
     */
    tachy_denoise_quality_high = 0,
    /**
     * The base one.
     */
    tachy_denoise_quality_balanced = 1,
    /**
     * The small one, where there is one.
     */
    tachy_denoise_quality_fast = 2,
} tachy_denoise_quality;

/**
 * What a `tachy_denoiser` stands for.
 */
typedef struct tachy_denoiser_s tachy_denoiser_s;

/**
 * How an image lies in memory. All zeros means that there is none.
 */
typedef struct tachy_image_format {
    /**
     * `tachy_datatype_f32_r` or `tachy_datatype_f16_r`.
     */
    tachy_datatype datatype;
    /**
     * 1 to 4. The fourth is alpha, which the output takes from the main image.
     */
    size_t channels;
    /**
     * From one pixel to the next, or 0 if they are packed.
     */
    size_t pixel_stride_bytes;
    /**
     * From one row to the next, or 0 if they are packed.
     */
    size_t row_stride_bytes;
} tachy_image_format;

/**
 * How to create a denoiser. Zero every field that you do not set.
 *
 * The main image is the first there is of colour, albedo and normal. The others guide it.
 */
typedef struct tachy_denoise_options {
    /**
     * `sizeof(tachy_denoise_options)`.
     */
    size_t struct_size;
    /**
     * An archive of Open Image Denoise's weights, or a folder of them under their own names, in UTF-8.
     */
    const char *weights_path;
    /**
     * In place of a path, the contents of an archive.
     */
    const void *weights;
    /**
     * The size of `weights`.
     */
    size_t weights_bytes;
    /**
     * The width of every image, in pixels.
     */
    size_t width;
    /**
     * The height of every image, in pixels.
     */
    size_t height;
    /**
     * The noisy image.
     */
    struct tachy_image_format color;
    /**
     * The colour of the surfaces, from 0 to 1.
     */
    struct tachy_image_format albedo;
    /**
     * Their normals, from -1 to 1.
     */
    struct tachy_image_format normal;
    /**
     * If all zeros, the main image's. It must have as many channels as that.
     */
    struct tachy_image_format output;
    /**
     * What the colour image holds.
     */
    enum tachy_denoise_mode mode;
    /**
     * Which size of network is taken from a folder.
     */
    enum tachy_denoise_quality quality;
    /**
     * If not 0, albedo and normal are free of noise, which selects a network that keeps more of their detail.
     */
    int clean_guides;
    /**
     * Multiplies the main image, and divides the output. If 0, autoexposure where there is no upper limit, else 1.
     */
    float input_scale;
    /**
     * The most working memory, beyond which the image is done in tiles. If 0, 1 GiB.
     */
    size_t max_memory_bytes;
    /**
     * "f32" or "f16", for the network on a Vulkan device. If null, "f16". The CPU always takes f32.
     */
    const char *precision;
} tachy_denoise_options;

/**
 * A filter for images of one size and format, on one device. Any thread may use it, but a call is refused while
 * another is using it.
 */
typedef struct tachy_denoiser_s *tachy_denoiser;

/**
 * Told the share of the work that is done, from 0 to 1, on the thread that called. It cancels the run by giving 0.
 */
typedef int (*tachy_progress_callback)(void *user, double share);

/**
 * What a denoiser has chosen.
 */
typedef struct tachy_denoiser_info {
    /**
     * Set it to `sizeof(tachy_denoiser_info)` before the call.
     */
    size_t struct_size;
    /**
     * The tiles from top to bottom.
     */
    size_t tile_rows;
    /**
     * The tiles from left to right.
     */
    size_t tile_columns;
    /**
     * The memory on the device that the cap counts: all but the weights, the images and copies of them.
     */
    size_t working_bytes;
} tachy_denoiser_info;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Creates a denoiser on a handle's device. End it with `tachy_destroy_denoiser`.
 *
 * The weights are never read again afterwards.
 */
tachy_status tachy_create_denoiser(tachy_handle handle,
                                   const struct tachy_denoise_options *options,
                                   tachy_denoiser *denoiser);

/**
 * Denoises, and waits. The images that the denoiser was created without must be null, and `progress` may be.
 *
 * Each image is in host memory or in any device's. The output may overlap the inputs, and the bytes between its values
 * keep their contents. If `progress` cancels the run, the status is `cancelled` and the values are unspecified.
 */
tachy_status tachy_denoise(tachy_denoiser denoiser,
                           const void *color,
                           const void *albedo,
                           const void *normal,
                           void *output,
                           tachy_progress_callback progress,
                           void *user);

/**
 * Gives the whole filter as a program, to predict with asynchronously, record or check. The images must be packed.
 *
 * Its inputs are those of "color", "albedo" and "normal" that there are, and its output is "output". Each is
 * `[height, width, channels]`. End it with `tachy_destroy_program`; it may outlive the denoiser.
 */
tachy_status tachy_denoiser_program(tachy_denoiser denoiser, tachy_program *program);

/**
 * Tells how a denoiser cuts the image, and the memory that it works in.
 */
tachy_status tachy_get_denoiser_info(tachy_denoiser denoiser, struct tachy_denoiser_info *info);

/**
 * Destroys a denoiser. A call that is using it goes on to its end.
 */
tachy_status tachy_destroy_denoiser(tachy_denoiser denoiser);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TACHY_DENOISE_H */
