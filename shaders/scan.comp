#version 460
#extension GL_GOOGLE_include_directive : require
// Scan, by the operation in MODE: a team takes one part of a row of A, and each member a run of that part.
//
// A row of several parts takes two passes. The first leaves each part's total in a `[row, part]` array, and the second
// starts each part from the running totals of that array.

#include "expr.glsl"

#define SHARE uvec2

uvec2 combine(uint op, uvec2 a, uvec2 b) {
    return apply(op, TYPE, TYPE, a, b, b);
}

#include "team.glsl"

void main() {
    uint block = group_index(), part = take(block, P.parts);
    uint wanted = block * TEAMS + team_index(), item = min(wanted, P.items - 1), member = member_index();
    Row row = find_row(item);
    Tensor x = P.tensors[SLOT_A];
    uint start = position(SLOT_A, row, 0), steps = P.part_depth / TEAM;
    uint begin = part * P.part_depth + member * steps, end = min(begin + steps, P.depth);

    uvec2 identity = wrap(TYPE, P.identity), total = identity, before = identity;
    for (uint index = begin; index < end && (TEAM > 1 || TO_PARTIALS != 0); index++) {
        total = combine(MODE, total, load(TYPE, x.address, start + index * x.column_stride));
    }
    if (TEAM > 1) {
        uint self = gl_LocalInvocationIndex, spacing = INTERLEAVED != 0 ? TEAMS : 1;
        shares[self] = total;
        [[dont_unroll]] for (uint span = 1; span < TEAM; span *= 2) {
            barrier();
            if (member >= span) total = combine(MODE, shares[self - span * spacing], total);
            barrier();
            shares[self] = total;
        }
        barrier();
        if (member > 0) before = shares[self - spacing];
    }

    if (wanted != item) return;
    uint own = item * P.parts.value + part;
    if (TO_PARTIALS != 0) {
        if (member == TEAM - 1) store(TYPE, P.tensors[SLOT_LATER].address, own, total);
        return;
    }
    if (FROM_PARTIALS != 0 && part > 0) before = combine(MODE, load(TYPE, P.tensors[SLOT_EARLIER].address, own - 1), before);
    Lanes result;
    result.at[0] = before;
    for (uint index = begin; index < end; index++) {
        result.at[0] = combine(MODE, result.at[0], load(TYPE, x.address, start + index * x.column_stride));
        emit(row, index, 1, 0, result);
    }
}
