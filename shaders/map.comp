#version 460
#extension GL_GOOGLE_include_directive : require
// Map: each invocation evaluates the expression for LANES neighbouring columns.

#include "expr.glsl"

void main() {
    uint item = thread_index();
    if (item >= P.items) return;
    uint column = take(item, P.columns) * LANES;
    emit(find_row(item), column, LANES, 0, float_lanes(vec4(0)));
}
