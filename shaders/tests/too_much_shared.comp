#version 460
#extension GL_GOOGLE_include_directive : require
// One word more than every device offers.

#include "tachy_stage.glsl"

layout(local_size_x = 1) in;

shared vec4 tile[32][32];
shared float total;

void main() {
    TachyFloats(tachy.stage.target.address).at[0] = tile[TACHY_INVOCATION][0].x + total;
}
