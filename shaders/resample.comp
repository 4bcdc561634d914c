#version 460
#extension GL_GOOGLE_include_directive : require
// Resample along one axis: each invocation blends the `depth` taps of one element.
//
// A is the source, of type TYPE. B is the element's row of the table: its first input, at most `count`, then weights.

#include "expr.glsl"

void main() {
    uint item = thread_index();
    if (item >= P.items) return;
    uint column = take(item, P.columns);
    Row row = find_row(item);

    uvec2 source = P.tensors[SLOT_A].address;
    WordsIn table = WordsIn(P.tensors[SLOT_B].address);
    uint entry = position(SLOT_B, row, column), stride = P.tensors[SLOT_A].depth_stride;
    uint at = position(SLOT_A, row, column) + min(uint(uintBitsToFloat(table.at[entry])), P.count) * stride;
    float total = 0;
    for (uint tap = 0, taps = P.depth; tap < taps; tap++) {
        uvec2 value = load(TYPE, source, at + tap * stride);
        float weight = uintBitsToFloat(table.at[entry + 1 + tap]);
        total += (IS_INTEGER(TYPE) ? float(value.x) : to_float(TYPE, value)) * weight;
    }
    emit(row, column, 1, 0, float_lanes(vec4(total)));
}
