#version 460
#extension GL_GOOGLE_include_directive : require
// Gather: each invocation copies LANES neighbouring columns, which share one index.
//
// A is the data, of type TYPE, with `depth` elements along the chosen axis. B holds the indices, of type MODE.

#include "expr.glsl"

void main() {
    uint item = thread_index();
    if (item >= P.items) return;
    uint column = take(item, P.columns) * LANES;
    Row row = find_row(item);

    uint chosen;
    if (!resolve_index(load(MODE, P.tensors[SLOT_B].address, position(SLOT_B, row, column)), chosen)) return;
    uint at = position(SLOT_A, row, column) + chosen * P.tensors[SLOT_A].depth_stride;
    emit(row, column, LANES, 0, load_lanes(SLOT_A, TYPE, at, LANES));
}
