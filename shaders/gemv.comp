#version 460
#extension GL_GOOGLE_include_directive : require
// Gemm and Conv with few rows. B is read once, so it goes straight to registers.
//
// An interleaved team computes four columns of the TILE_M rows, and its members take turns along k.

#include "product.glsl"

#define SHARE vec4

vec4 combine(uint fold, vec4 first, vec4 second) {
    return first + second;
}

#include "team.glsl"

void main() {
    find_tile();
    uint column = 4 * team_index();
    Window rows[TILE_M];
    vec4 sums[TILE_M];
    UNROLLED(row, TILE_M) {
        rows[row] = find_a(row);
        sums[row] = vec4(0);
    }

    for (uint k = k_begin + 4 * member_index(); k < k_end; k += 4 * TEAM) {
        vec4 right[4];
        UNROLLED(lane, 4) right[lane] = load_b(k + lane, column);
        UNROLLED(row, TILE_M) {
            vec4 left = load_a(rows[row], k);
            UNROLLED(lane, 4) sums[row] += left[lane] * right[lane];
        }
    }

    // A different member finishes each row.
    vec4 own;
    [[dont_unroll]] for (uint row = 0; row < TILE_M; row++) {
        vec4 total = combine_team(FOLD_SUM, sums[0]);
        if (member_index() == row) own = total;
        UNROLLED(index, TILE_M - 1) sums[index] = sums[index + 1];
    }
    if (member_index() < TILE_M) emit_sums(member_index(), column, own);
}
