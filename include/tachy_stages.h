/*
 * Work before and after a network. tachy.h includes it, and its rules hold here too.
 *
 * Generated from src/ffi/stages: run `TACHY_UPDATE_HEADER=1 cargo test --test header` after a change there.
 */

#ifndef TACHY_STAGES_H
#define TACHY_STAGES_H

#include "tachy.h"

#endif  /* TACHY_STAGES_H */
