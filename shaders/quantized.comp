#version 460
#extension GL_GOOGLE_include_directive : require
// Depthwise convolution of bytes: each invocation visits the taps of one pixel for one word of its `count` channels.

#include "expr.glsl"
#include "sliding.glsl"
#include "quantized.glsl"

void main() {
    uint pixel = thread_index();
    if (pixel >= P.items) return;
    uint word = take(pixel, P.columns), channel = 4 * word, count = P.count - channel;
    slides = P.slides;
    a = P.tensors[SLOT_A];
    Tensor b = P.tensors[SLOT_B];
    Window window = find_window(pixel);
    uint weights = b.offset + channel / PANEL * b.column_stride + channel % PANEL;
    find_x_zero();

    ivec4 zeros = fetch_zeros(channel, count), total = ivec4(0);
    for (uint index = 0, end = P.depth; index < end; index++) {
        uvec3 tap = find_tap(index);
        if (!is_inside(window, tap)) continue;
        ivec4 x = split_word(TYPE, WordsIn(a.address).at[window.at + distance_in_a(tap) + word]);
        uvec4 words = QuadsIn(b.address).at[(weights + index / 4 * PANEL) >> 2];
        total += (x - x_zero) * (bytes_of(WEIGHT_TYPE, words, index % 4) - zeros);
    }
    emit(find_row(pixel), channel, count, 0, sum_lanes(uvec4(total)));
}
