/*
 * Programs without ONNX files. tachy.h includes it, and its rules hold here too.
 *
 * Generated from src/ffi/builder: run `TACHY_UPDATE_HEADER=1 cargo test --test header` after a change there.
 */

#ifndef TACHY_BUILDER_H
#define TACHY_BUILDER_H

#include "tachy.h"

#endif  /* TACHY_BUILDER_H */
