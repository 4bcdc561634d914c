#version 460
#extension GL_GOOGLE_include_directive : require
// Gather: each invocation copies LANES neighbouring columns, which share one index.
//
// A is the data, of type TYPE, with `depth` elements along the chosen axis. B holds the indices, of type MODE.

#include "expr.glsl"

// Leaves the first bad index that any invocation meets in the parameters, which start with the fault.
void report(uvec2 index) {
    WordsOut fault = WordsOut(push.params);
    if (atomicExchange(fault.at[2], 1) == 0) PairsOut(push.params).at[0] = index;
}

void main() {
    uint item = thread_index();
    if (item >= P.items) return;
    uint column = take(item, P.columns) * LANES;
    Row row = find_row(item);

    uvec2 index = load(MODE, P.tensors[SLOT_B].address, position(SLOT_B, row, column));
    uvec2 chosen = is_negative(true, index) ? add(index, uvec2(P.depth, 0)) : index;
    if (chosen.y != 0 || chosen.x >= P.depth) {
        report(index);
        return;
    }
    uint at = position(SLOT_A, row, column) + chosen.x * P.tensors[SLOT_A].depth_stride;
    emit(row, column, LANES, 0, load_lanes(SLOT_A, TYPE, at, LANES));
}
