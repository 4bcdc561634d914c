#version 460
#extension GL_GOOGLE_include_directive : require
// Sample at points, by the Edge in MODE: each invocation blends the taps of one point for LANES neighbouring channels.
//
// The inner axes are those of A that are sampled, outermost first, with TILE_N taps along each. B has the coordinates.

#include "expr.glsl"

const float FARTHEST = 536870912.0;

float tap_weight(float distance) {
    if (TILE_N < 4) return TILE_N == 1 ? 1 : 1 - distance;
    if (distance < 1) return (1.25 * distance - 2.25) * distance * distance + 1;
    return -0.75 * (distance - 1) * (distance - 2) * (distance - 2);
}

uint resolve(int index, uint size) {
    if (MODE == EDGE_ZEROS) return index;
    if (MODE == EDGE_BORDER) return clamp(index, 0, int(size) - 1);
    uint repeated = MODE == EDGE_MIRROR ? 1 : 0, last = 2 * size - 2 + repeated;
    uint folded = uint(index < 0 ? -index - int(repeated) : index) % max(last + repeated, 1);
    return folded < size ? folded : last - folded;
}

void main() {
    uint item = thread_index();
    if (item >= P.items) return;
    uint channel = take(item, P.columns) * LANES;
    Row row = find_row(item);

    vec4 weights[MAX_AXES];
    uvec4 inputs[MAX_AXES];
    uint coordinates = position(SLOT_B, row, 0), combinations = 1;
    UNROLLED(axis, INNER_RANK) {
        uint at = coordinates + axis * P.tensors[SLOT_B].depth_stride;
        float place = uintBitsToFloat(WordsIn(P.tensors[SLOT_B].address).at[at]);
        place = is_nan(place) ? -FARTHEST : clamp(place, -FARTHEST, FARTHEST);
        UNROLLED(tap, TILE_N) {
            int shift = int(tap) - int((TILE_N - 1) / 2);
            inputs[axis][tap] = resolve(int(floor(place)) + shift, P.inner[axis].value);
            precise float distance = abs(place - floor(place) - shift);
            weights[axis][tap] = tap_weight(distance);
        }
        combinations *= TILE_N;
    }

    vec4 total = vec4(0);
    uint first = position(SLOT_A, row, channel);
    for (uint combination = 0; combination < combinations; combination++) {
        uint at = first, rest = combination;
        float weight = 1;
        bool is_inside = true;
        UNROLLED(axis, INNER_RANK) {
            uint index = inputs[axis][rest % TILE_N];
            is_inside = is_inside && index < P.inner[axis].value;
            at += index * P.inner_strides[axis];
            weight *= weights[axis][rest % TILE_N];
            rest /= TILE_N;
        }
        if (is_inside) total += weight * load_floats(ACCESS_OF(SLOT_A), P.tensors[SLOT_A].address, at, 1, LANES);
    }
    emit(row, channel, LANES, 0, float_lanes(total));
}
