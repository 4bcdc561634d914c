#version 460
#extension GL_GOOGLE_include_directive : require
// Gemm and Conv in tiles that pass through shared memory, TILE_K deep.
//
// Each invocation keeps THREAD_M rows by THREAD_N columns of sums in registers. Its rows and its groups of four columns
// are spread over the tile, so neighbours read neighbouring vectors. The next tiles are fetched while it multiplies.

#include "product.glsl"

const uint K_QUADS = TILE_K / 4, N_QUADS = TILE_N / 4, THREAD_QUADS = THREAD_N / 4;
const uint ACROSS = TILE_N / THREAD_N, DOWN = TILE_M / THREAD_M;
const uint A_FETCHES = TILE_M * K_QUADS / THREADS, B_FETCHES = TILE_K * N_QUADS / THREADS;
// The spare vector puts neighbouring rows in different banks.
const uint A_PITCH = K_QUADS + 1;

shared uvec4 a_tile[TILE_M * A_PITCH];
shared uvec4 b_tile[TILE_K * N_QUADS];

// The row and the vector within it that this invocation fetches.
uvec2 a_place(uint fetch) {
    return uvec2(gl_LocalInvocationIndex / K_QUADS + fetch * (THREADS / K_QUADS), gl_LocalInvocationIndex % K_QUADS);
}

uvec2 b_place(uint fetch) {
    uint index = fetch * THREADS + gl_LocalInvocationIndex;
    return MODE == PRODUCT_TRANSPOSED ? uvec2(index % TILE_K, index / TILE_K) : uvec2(index / N_QUADS, index % N_QUADS);
}

void main() {
    find_tile();
    uint down = gl_LocalInvocationIndex / ACROSS, across = gl_LocalInvocationIndex % ACROSS;
    Window rows[A_FETCHES];
    UNROLLED(fetch, A_FETCHES) rows[fetch] = find_a(a_place(fetch).x);
    uvec4 sums[THREAD_M * THREAD_QUADS];
    UNROLLED(index, THREAD_M * THREAD_QUADS) sums[index] = uvec4(0);
    ivec4 zeros[THREAD_QUADS];
    UNROLLED(j, THREAD_QUADS) zeros[j] = load_zeros(4 * (across + j * ACROSS));

    // The first round only fetches, and the last only multiplies.
    for (uint k = k_begin;; k += TILE_K) {
        uvec4 a_next[A_FETCHES], b_next[B_FETCHES];
        UNROLLED(fetch, A_FETCHES) a_next[fetch] = load_a(rows[fetch], k + 4 * a_place(fetch).y);
        UNROLLED(fetch, B_FETCHES) b_next[fetch] = load_b(k + b_place(fetch).x, 4 * b_place(fetch).y);

        uint ready = k == k_begin ? 0 : K_QUADS;
        [[dont_unroll]] for (uint done = 0; done < ready; done += UNROLL) UNROLLED(step, UNROLL) {
            uint quad = done + step;
            uvec4 left[THREAD_M];
            UNROLLED(i, THREAD_M) left[i] = a_tile[(down + i * DOWN) * A_PITCH + quad];
            UNROLLED(lane, 4) UNROLLED(j, THREAD_QUADS) {
                uvec4 right = b_tile[(4 * quad + lane) * N_QUADS + across + j * ACROSS];
                UNROLLED(i, THREAD_M) accumulate(sums[i * THREAD_QUADS + j], left[i][lane], right, zeros[j]);
            }
        }
        if (k >= k_end) break;

        barrier();
        UNROLLED(fetch, A_FETCHES) a_tile[a_place(fetch).x * A_PITCH + a_place(fetch).y] = a_next[fetch];
        UNROLLED(fetch, B_FETCHES) b_tile[b_place(fetch).x * N_QUADS + b_place(fetch).y] = b_next[fetch];
        barrier();
    }

    // The sums move down instead of being indexed, so they stay in registers while the expression is compiled once.
    [[dont_unroll]] for (uint done = 0; done < THREAD_M * THREAD_QUADS; done++) {
        emit_sums(down + done / THREAD_QUADS * DOWN, 4 * (across + done % THREAD_QUADS * ACROSS), sums[0]);
        UNROLLED(index, THREAD_M * THREAD_QUADS - 1) sums[index] = sums[index + 1];
    }
}
