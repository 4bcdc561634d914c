#version 460
#extension GL_GOOGLE_include_directive : require
// variants: SUBGROUPS
// Normalize, by the Norm in MODE: a team reads one part of a row of A for its centre, its spread and its results.
//
// A row of several parts takes two passes. The first leaves each part's centre and spread in a `[row, part]` array,
// and in the second every team merges those of its row.

#include "expr.glsl"

const bool EXPONENTIATES = MODE == NORM_SOFTMAX || MODE == NORM_LOG_SOFTMAX;
// Unlike -∞ it can be subtracted from a masked element.
const float LOWEST = -3.40282347e38;

#define SHARE float

// The maximum may drop a NaN, which the sum after it keeps.
float combine(uint fold, float a, float b) {
    return fold == FOLD_MAX ? max(a, b) : a + b;
}

#ifdef SUBGROUPS
float combine_subgroup(uint fold, float share) {
    return fold == FOLD_MAX ? subgroupMax(share) : subgroupAdd(share);
}
#endif

#include "team.glsl"

Tensor x;
uint start;

vec4 load_x(uint column) {
    return load_floats(ACCESS_OF(SLOT_A), x.address, start + column * x.column_stride, x.column_stride, LANES);
}

// Some elements in summary. The spread is their sum of exponentials or of squares, relative to the centre. For
// LogSoftmax it lacks the 1 of the largest element, which would swallow the small ones.
struct Summary {
    vec4 centre;
    float spread, count;
};

const uint WIDTH = FROM_PARTIALS != 0 ? 1 : LANES;

Summary summary(uint row, uint index) {
    if (FROM_PARTIALS == 0) return Summary(load_x(index), MODE == NORM_SOFTMAX ? 1 : 0, 1);
    vec2 part = uintBitsToFloat(PairsIn(P.tensors[SLOT_EARLIER].address).at[row * P.parts.value + index]);
    return Summary(part.xxxx, part.y, float(min(P.part_depth, P.depth - index * P.part_depth)));
}

void main() {
    uint block = group_index(), part = take(block, P.parts);
    uint wanted = block * TEAMS + team_index(), item = min(wanted, P.items - 1);
    Row row = find_row(item);
    x = P.tensors[SLOT_A];
    start = position(SLOT_A, row, 0);

    uint begin = part * P.part_depth, end = min(begin + P.part_depth, P.depth);
    uint first = FROM_PARTIALS != 0 ? member_index() : begin + member_index() * LANES;
    uint last = FROM_PARTIALS != 0 ? P.parts.value : end;
    float count = float(FROM_PARTIALS != 0 ? P.depth : end - begin);

    float centre = EXPONENTIATES ? LOWEST : 0;
    if (MODE != NORM_RMS) {
        const uint fold = EXPONENTIATES ? FOLD_MAX : FOLD_SUM;
        for (uint index = first; index < last; index += TEAM * WIDTH) {
            Summary some = summary(item, index);
            UNROLLED(lane, WIDTH) centre = combine(fold, centre, some.centre[lane] * (EXPONENTIATES ? 1 : some.count));
        }
        centre = combine_team(fold, centre) / (EXPONENTIATES ? 1 : count);
    }

    float spread = 0, ones = 0;
    for (uint index = first; index < last; index += TEAM * WIDTH) {
        Summary some = summary(item, index);
        UNROLLED(lane, WIDTH) {
            float away = some.centre[lane] - centre;
            if (MODE == NORM_LOG_SOFTMAX) {
                bool is_largest = magnitude_bits(away) == 0;
                ones += float(is_largest);
                spread += is_largest ? some.spread : (1 + some.spread) * exponential(away);
            } else {
                spread += EXPONENTIATES ? some.spread * exponential(away) : some.spread + some.count * away * away;
            }
        }
    }
    spread = combine_team(FOLD_SUM, spread);
    if (MODE == NORM_LOG_SOFTMAX) {
        precise float excess = (combine_team(FOLD_SUM, ones) - 1) + spread;
        spread = excess;
    }

    if (wanted != item) return;
    if (TO_PARTIALS != 0) {
        uvec2 bits = floatBitsToUint(vec2(centre, spread));
        if (member_index() == 0) PairsOut(P.tensors[SLOT_LATER].address).at[item * P.parts.value + part] = bits;
        return;
    }
    float factor = MODE == NORM_SOFTMAX ? 1 / spread
        : MODE == NORM_LOG_SOFTMAX ? logarithm_of_one_plus(spread) : 1 / sqrt(spread / count + P.epsilon);
    for (uint column = begin + member_index() * LANES; column < end; column += TEAM * LANES) {
        precise vec4 away = load_x(column) - centre;
        vec4 result = away;
        if (MODE == NORM_SOFTMAX) UNROLLED(lane, LANES) result[lane] = exponential(away[lane]);
        emit(row, column, LANES, 0, float_lanes(MODE == NORM_LOG_SOFTMAX ? result - factor : result * factor));
    }
}
