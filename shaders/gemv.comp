#version 460
#extension GL_GOOGLE_include_directive : require
// variants: DOTS
// Gemm and Conv with few rows. B is read once, so it goes straight to registers.
//
// An interleaved team computes four columns of the TILE_M rows, and its members take turns along k.

#include "product.glsl"

#define SHARE uvec4

uvec4 combine(uint fold, uvec4 first, uvec4 second) {
    return INTEGERS ? first + second : floatBitsToUint(uintBitsToFloat(first) + uintBitsToFloat(second));
}

#include "team.glsl"

void main() {
    find_tile();
    uint column = 4 * team_index();
    Window rows[TILE_M];
    uvec4 sums[TILE_M];
    // For integers, the sums of the bytes in each row and column.
    uint row_sums[TILE_M], words = 0;
    uvec4 column_sums = uvec4(0);
    UNROLLED(row, TILE_M) {
        rows[row] = find_a(row);
        sums[row] = uvec4(0);
        row_sums[row] = 0;
    }

    for (uint k = k_begin + 4 * member_index(); k < k_end; k += 4 * TEAM, words += 4) {
        uvec4 right[4];
        if (WEIGHT_BITS != 0) {
            // The four elements are in one word.
            Coded coded = load_coded(k, column);
            UNROLLED(lane, 4) right[lane] = decode(coded, k + lane);
        } else {
            UNROLLED(lane, 4) right[lane] = prepare(WEIGHT_TYPE, load_b(k + lane, column));
        }
        if (INTEGERS) UNROLLED(lane, 4) accumulate(column_sums, ONES, right[lane]);
        UNROLLED(row, TILE_M) {
            uvec4 left = prepare(TYPE, load_a(rows[row], k));
            UNROLLED(lane, 4) accumulate(sums[row], left[lane], right[lane]);
            if (INTEGERS) UNROLLED(lane, 4) row_sums[row] += uint(dot_bytes(left[lane], ONES));
        }
    }
    if (INTEGERS) UNROLLED(row, TILE_M) sums[row] -= zero_terms(column, row_sums[row], column_sums, words);

    // A different member finishes each row.
    uvec4 own;
    [[dont_unroll]] for (uint row = 0; row < TILE_M; row++) {
        uvec4 total = combine_team(FOLD_SUM, sums[0]);
        if (member_index() == row) own = total;
        UNROLLED(index, TILE_M - 1) sums[index] = sums[index + 1];
    }
    if (member_index() < TILE_M) emit_sums(member_index(), column, own);
}
