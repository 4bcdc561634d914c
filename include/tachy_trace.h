/*
 * Tensor traces. tachy.h includes it, and its rules hold here too.
 *
 * Generated from src/ffi/trace: run `TACHY_UPDATE_HEADER=1 cargo test --test header` after a change there.
 */

#ifndef TACHY_TRACE_H
#define TACHY_TRACE_H

#include "tachy.h"

#endif  /* TACHY_TRACE_H */
