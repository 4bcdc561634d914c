#version 460
#extension GL_GOOGLE_include_directive : require
// variants: SUBGROUPS
// Reduce: a team folds one part of one output's elements, by the Fold in MODE.
//
// A, of type TYPE, has the reduced axes as its inner ones. A long reduction takes several passes, which hand over
// `[item, part]` arrays of partial results. For FOLD_DOT each element is first multiplied by that of B.

#include "expr.glsl"

// Sums of 16-bit floats are kept in f32.
const uint WIDE = TYPE == F16 || TYPE == BF16 ? F32 : TYPE;
const bool FINDS_INDEX = MODE >= FOLD_FIRST_MAX;
const bool PREFERS_LAST = MODE == FOLD_LAST_MAX || MODE == FOLD_LAST_MIN;
const bool PREFERS_LESS = MODE == FOLD_MIN || MODE == FOLD_FIRST_MIN || MODE == FOLD_LAST_MIN;
const uint WIDTH = ACCESS_OF(SLOT_A) == ACCESS_VECTOR ? 4 : 1;

// A value, and in `z` its rank among equals: the lowest wins.
#define SHARE uvec3

uvec3 combine(uint fold, uvec3 a, uvec3 b) {
    if (fold >= FOLD_MAX) {
        uint order = compare(WIDE, a.xy, b.xy);
        bool tied = order == EQUAL || order == (FIRST_IS_NAN | SECOND_IS_NAN);
        return (tied ? !FINDS_INDEX || a.z < b.z : order == FIRST_IS_NAN || order == (PREFERS_LESS ? LESS : GREATER))
            ? a : b;
    }
    if (IS_INTEGER(WIDE)) return uvec3(fold == FOLD_PRODUCT ? multiply(a.xy, b.xy) : add(a.xy, b.xy), 0);
#ifdef FLOAT64
    if (WIDE == F64) {
        double x = packDouble2x32(a.xy), y = packDouble2x32(b.xy);
        return uvec3(unpackDouble2x32(fold == FOLD_PRODUCT ? x * y : x + y), 0);
    }
#endif
    float x = uintBitsToFloat(a.x), y = uintBitsToFloat(b.x);
    return uvec3(floatBitsToUint(fold == FOLD_PRODUCT ? x * y : x + y), 0, 0);
}

#ifdef SUBGROUPS
// For f32 values without an index.
uvec3 combine_subgroup(uint fold, uvec3 share) {
    float x = uintBitsToFloat(share.x);
    if (MODE < FOLD_MAX) return uvec3(floatBitsToUint(MODE == FOLD_PRODUCT ? subgroupMul(x) : subgroupAdd(x)), 0, 0);
    uint best = floatBitsToUint(PREFERS_LESS ? subgroupMin(x) : subgroupMax(x));
    return uvec3(best | subgroupOr(is_nan(x) ? 0x7fffffffu : 0u), 0, 0);
}
#endif

#include "team.glsl"

// The rank of an index, and the index of a rank.
uint flip(uint index) {
    return PREFERS_LAST ? P.count - 1 - index : index;
}

uvec2 finish(uvec3 total) {
    if (FINDS_INDEX) return uvec2(P.count == 0 ? 0 : flip(total.z), 0);
    if (IS_INTEGER(TYPE)) {
        uvec2 left, value = convert(I64, TYPE, total.xy);
        return MODE == FOLD_MEAN ? divide(IS_SIGNED(TYPE), value, uvec2(P.count, 0), left) : value;
    }
#ifdef FLOAT64
    if (TYPE == F64) return MODE == FOLD_MEAN ? unpackDouble2x32(packDouble2x32(total.xy) / double(P.count)) : total.xy;
#endif
    float x = uintBitsToFloat(total.x);
    return from_float(TYPE, MODE == FOLD_MEAN ? x / float(P.count) : x);
}

void main() {
    uint block = group_index(), part = take(block, P.parts);
    uint wanted = block * TEAMS + team_index(), item = min(wanted, P.items - 1), row_index = item;
    uint column = take(row_index, P.columns);
    Row row = find_row(row_index);

    uvec2 address = P.tensors[FROM_PARTIALS != 0 ? SLOT_EARLIER : SLOT_A].address;
    uint start = FROM_PARTIALS != 0 ? item * P.depth : position(SLOT_A, row, column);
    uint begin = part * P.part_depth, end = min(begin + P.part_depth, P.depth);
    uvec3 total = uvec3(wrap(WIDE, P.identity), ~0u);
    for (uint index = begin + member_index() * WIDTH; index < end; index += TEAM * WIDTH) {
        if (FROM_PARTIALS != 0) {
            total = combine(MODE, total, QuadsIn(address).at[start + index].xyz);
        } else if (WIDTH == 4) {
            uvec4 words = QuadsIn(address).at[(start + inner_offset(index)) >> 2];
            if (MODE == FOLD_DOT) {
                uvec4 factors = QuadsIn(P.tensors[SLOT_B].address).at[(position(SLOT_B, row, column) + index) >> 2];
                words = floatBitsToUint(uintBitsToFloat(words) * uintBitsToFloat(factors));
            }
            UNROLLED(lane, 4) {
                total = combine(MODE, total, uvec3(wrap(TYPE, uvec2(words[lane], 0)), flip(index + lane)));
            }
        } else {
            uvec2 value = load(TYPE, address, start + inner_offset(index));
            if (WIDE != TYPE) value = from_float(F32, to_float(TYPE, value));
            if (MODE == FOLD_DOT) {
                uint at = position(SLOT_B, row, column) + index * P.tensors[SLOT_B].depth_stride;
                value = combine(FOLD_PRODUCT, uvec3(value, 0), uvec3(load(TYPE, P.tensors[SLOT_B].address, at), 0)).xy;
            }
            total = combine(MODE, total, uvec3(value, flip(index)));
        }
    }
    total = combine_team(MODE, total);

    if (wanted != item || member_index() != 0) return;
    if (TO_PARTIALS != 0) {
        QuadsOut(P.tensors[SLOT_LATER].address).at[item * P.parts.value + part] = uvec4(total, 0);
    } else {
        Lanes result;
        result.at[0] = finish(total);
        emit(row, column, 1, 0, result);
    }
}
