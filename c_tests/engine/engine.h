// What the tests of asynchronous predictions and of the engine's resources share.
#pragma once

#include <tachy.hpp>

extern "C" {
#include "harness.h"
#include "models.h"
}

using tachy::sized;

inline tachy_status try_with(const tachy_resources &resources, size_t threads, tachy_handle *created) {
    auto options = sized<tachy_handle_options>();
    options.device = device, options.threads = threads, options.resources = &resources;
    return tachy_create_handle_with_options(&options, created);
}

inline tachy_handle handle_with(const tachy_resources &resources, size_t threads = 2) {
    tachy_handle created;
    OK(try_with(resources, threads, &created));
    return created;
}

// Its inputs point into it, so it stays where it is.
struct Dense : dense_case {
    Dense(int batch, int seed) { make_dense_case(this, batch, seed); }
    Dense(const Dense &) = delete;
};

// An input for the denoiser, large enough to be shared between threads.
struct Picture {
    float values[PICTURE_VALUES] = {};
    tachy_tensor input = tachy::tensor("noisy", values, {1, 3, PICTURE_SIDE, PICTURE_SIDE});
};
