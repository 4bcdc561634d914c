/*
 * Asynchronous predictions, and the engine's threads and memory. tachy.h includes it, and its rules hold here too.
 *
 * Generated from src/ffi/engine: run `TACHY_UPDATE_HEADER=1 cargo test --test header` after a change there.
 */

#ifndef TACHY_ENGINE_H
#define TACHY_ENGINE_H

#include "tachy.h"

#endif  /* TACHY_ENGINE_H */
