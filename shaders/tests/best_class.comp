#version 460
#extension GL_GOOGLE_include_directive : require
// From f32[1, classes, height, width] to each pixel's best class as u8[height, width], four pixels to a word.

#include "tachy_stage.glsl"

layout(local_size_x_id = 3, local_size_x = 8) in;

uint best_class(uint pixel) {
    TachyFloats scores = TachyFloats(tachy.stage.source.address);
    uint best = 0, area = tachy.stage.target.count;
    for (uint other = 1; other < tachy.stage.source.dims[tachy.stage.source.rank - 3]; other++) {
        if (scores.at[other * area + pixel] > scores.at[best * area + pixel]) best = other;
    }
    return best;
}

void main() {
    uint word = TACHY_INVOCATION, packed = 0;
    if (4 * word >= tachy.stage.target.count) return;
    for (uint byte = 0; byte < 4; byte++) packed |= best_class(4 * word + byte) << 8 * byte;
    TachyWords(tachy.stage.target.address).at[word] = packed;
}
