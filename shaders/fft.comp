#version 460
#extension GL_GOOGLE_include_directive : require
// Fft by Stockham's method: a workgroup holds `count` of the `items` rows in shared memory, TILE_N numbers at most.
//
// A row has `channels` numbers, of which A holds the first `depth` and the output the first `columns`. B holds the roots.
// A stage has its radix in `inner_strides`, and leaves `inner` transforms, stored as [bin, transform].

#include "expr.glsl"

shared vec2 lines[2 * TILE_N];

float word_of(uint slot, uint at) {
    return uintBitsToFloat(WordsIn(P.tensors[slot].address).at[at]);
}

void main() {
    Divisor len = P.channels, bins = P.columns;
    uint first = group_index() * P.count, rows = min(P.count, P.items - first), roots = P.tensors[SLOT_B].offset;
    for (uint item = gl_LocalInvocationIndex; item < rows * len.value; item += THREADS) {
        uint row = item, index = take(row, len);
        vec2 value = vec2(0);
        if (index < P.depth) {
            uint at = position(SLOT_A, find_row((first + row) * bins.value), 0) + index * P.tensors[SLOT_A].depth_stride;
            value.x = word_of(SLOT_A, at);
            if (COMPLEX != 0) value.y = word_of(SLOT_A, at + P.tensors[SLOT_A].column_stride);
        }
        lines[item] = value;
    }
    barrier();

    uint from = 0;
    for (uint stage = 0, before = len.value; before > 1; stage++) {
        Divisor left = P.inner[stage];
        uint radix = P.inner_strides[stage];
        for (uint item = gl_LocalInvocationIndex; item < rows * len.value; item += THREADS) {
            uint row = item, index = take(row, len), bin = index, transform = take(bin, left);
            uint turn = index - transform, wrapped = turn * radix, power = 0;
            uint source = from + item - index + take(wrapped, len) + transform;
            vec2 sum = lines[source];
            for (uint term = 1; term < radix; term++) {
                power += power + turn < len.value ? turn : turn - len.value;
                vec2 value = lines[source + term * left.value];
                sum += value * word_of(SLOT_B, roots + power);
                sum += vec2(-value.y, value.x) * word_of(SLOT_B, roots + len.value + power);
            }
            lines[TILE_N - from + item] = sum;
        }
        barrier();
        from = TILE_N - from;
        before = left.value;
    }

    for (uint item = gl_LocalInvocationIndex; item < 2 * rows * bins.value; item += THREADS) {
        uint row = item / 2, bin = take(row, bins);
        vec2 value = lines[from + row * len.value + bin];
        Lanes result = float_lanes(vec4(item % 2 == 0 ? value.x : value.y));
        emit(find_row(first * bins.value + item / 2), item % 2, 1, 0, result);
    }
}
