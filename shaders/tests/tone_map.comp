#version 460
#extension GL_GOOGLE_include_directive : require
#include "tachy_stage.glsl"

layout(local_size_x = 64) in;

void main() {
    uint index = TACHY_INVOCATION;
    if (index >= tachy.stage.target.count) return;
    float exposure = TachyFloats(tachy.stage.parameters.address).at[0];
    float light = exposure * TachyFloats(tachy.stage.source.address).at[index];
    TachyFloats(tachy.stage.target.address).at[index] = light / (1 + light);
}
