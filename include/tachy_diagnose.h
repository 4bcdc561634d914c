/*
 * Checking and timing each step of a network. tachy.h includes it, and its rules hold here too.
 *
 * Generated from src/ffi/diagnose: run `TACHY_UPDATE_HEADER=1 cargo test --test header` after a change there.
 */

#ifndef TACHY_DIAGNOSE_H
#define TACHY_DIAGNOSE_H

#include "tachy.h"

#endif  /* TACHY_DIAGNOSE_H */
