#version 460
#extension GL_GOOGLE_include_directive : require
// variants: DOTS HALVES BYTES
// Gemm and Conv in tiles that pass through shared memory, TILE_DEPTH words deep.
//
// The next tiles are fetched into registers while the last are multiplied. With two BUFFERS a round has one barrier.
// A_FETCH and B_FETCH say how: a vector holds four words of one line (a row of A or a column of B), or if the operand
// is wide, one word of four lines. What multiplies them is in gemm_scalars.glsl or gemm_matrices.glsl.

#include "product.glsl"

#ifdef HALVES
const uint STEP = 2;
#else
const uint STEP = 1;
#endif
// A word has STEP elements.
const uint ROUND = STEP * TILE_DEPTH, K_QUADS = TILE_DEPTH / 4;
const uint A_FETCHES = TILE_M * K_QUADS / THREADS, FETCHES = (TILE_M + TILE_N) * K_QUADS / THREADS;
const uint DOWN = TILE_M / THREAD_M, ACROSS = TILE_N / THREAD_N;
const bool A_IS_WIDE = A_FETCH == FETCH_WIDE, B_IS_WIDE = B_FETCH != FETCH_DEEP;

#define OF_A(fetch) ((fetch) < A_FETCHES)
#define TURN(fetch) (OF_A(fetch) ? fetch : fetch - A_FETCHES)
#define IS_WIDE(fetch) (OF_A(fetch) ? A_IS_WIDE : B_IS_WIDE)
#define IS_CHECKED(fetch) ((OF_A(fetch) ? A_FETCH : B_FETCH) == FETCH_CHECKED)
#define ELEMENT(fetch) (OF_A(fetch) ? A_ELEMENT : B_ELEMENT)

// For integers: the sum of the bytes in each row, then in each column.
shared uint line_sums[INTEGERS ? TILE_M + TILE_N : 4];

void finish(uint row, uint column, uvec4 sums) {
    if (INTEGERS) {
        uvec4 columns;
        UNROLLED(lane, 4) columns[lane] = line_sums[TILE_M + column + lane];
        sums -= zero_terms(column, line_sums[row], columns, (k_end - k_begin + ROUND - 1) / ROUND * ROUND);
    }
    emit_sums(row, column, sums);
}

// Each has `place_of`, which gives a fetch's line and word in the tile, `put`, `clear`, `finish_all`, and `multiply`
// for each of a round's STEPS.
#ifdef MATRICES
#include "gemm_matrices.glsl"
#else
#include "gemm_scalars.glsl"
#endif

Window lines[FETCHES];
// A convolution's tap: the k at which it ends, where its elements lie less their k, and which rows have it.
uint tap_end, tap_shift;
bool has_tap[A_FETCHES];

// The only divisions, once for each tap.
void follow_taps(uint k) {
    [[dont_flatten]] if (k >= tap_end) {
        uint index = k, channel = take(index, channels);
        uvec3 tap = find_tap(index);
        tap_end = k - channel + channels.value;
        tap_shift = distance_in_a(tap) + channel - k;
        UNROLLED(fetch, A_FETCHES) has_tap[fetch] = is_inside(lines[fetch], tap);
    }
}

// With the loaders that check every element.
uvec4 fetch_checked(uint fetch, uint k) {
    uvec4 parts[STEP];
    UNROLLED(i, STEP) parts[i] = OF_A(fetch) ? load_a(lines[fetch], k + 4 * i) : load_b(k + i, place_of(fetch).x);
    uvec4 first = parts[0], last = parts[STEP - 1];
    if (STEP == 1) return first;
    return OF_A(fetch) ? uvec4(first.xz, last.xz) | uvec4(first.yw, last.yw) << 16 : first | last << 16;
}

// Words as they lie in memory. Nothing looks at them before `settle`, so nothing waits for them.
uvec4 fetch_vector(uint fetch, uint k) {
    uvec2 address = OF_A(fetch) ? a.address : b.address;
    uint stride = !IS_WIDE(fetch) ? 1 : OF_A(fetch) ? a.column_stride : PACKED ? PANEL : b.depth_stride;
    uint at = lines[fetch].at + min(k, k_end - (IS_WIDE(fetch) ? STEP : 4 * STEP)) * stride;
    if (CONVOLVES && OF_A(fetch)) {
        at = has_tap[fetch % A_FETCHES] && k < k_end ? lines[fetch].at + tap_shift + k : a.offset;
    }
    if (SIZE_LOG(ELEMENT(fetch)) == 2) return QuadsIn(address).at[at >> 2];
    if (STEP == 2 && !IS_WIDE(fetch)) return QuadsIn(address).at[at >> 3];
    return uvec4(PairsIn(address).at[at >> 2], STEP == 2 ? PairsIn(address).at[(at + stride) >> 2] : uvec2(0));
}

// What goes into the tile.
uvec4 settle(uint fetch, uvec4 words) {
    if (CONVOLVES && OF_A(fetch) && !IS_CHECKED(fetch) && !has_tap[fetch % A_FETCHES]) words = uvec4(nothing);
#ifdef HALVES
    return IS_WIDE(fetch) && !IS_CHECKED(fetch) ? interleave(words) : words;
#else
    if (SIZE_LOG(ELEMENT(fetch)) == 1 && !IS_CHECKED(fetch)) words = split_halves(words.xy);
    return prepare(OF_A(fetch) ? TYPE : WEIGHT_TYPE, words);
#endif
}

void fetch_round(uint k, inout uvec4 next[FETCHES]) {
    if (CONVOLVES && A_FETCH == FETCH_DEEP) follow_taps(k + STEP * place_of(0).y);
    UNROLLED(fetch, FETCHES) {
        uint own = k + STEP * place_of(fetch).y;
        next[fetch] = IS_CHECKED(fetch) ? fetch_checked(fetch, own) : fetch_vector(fetch, own);
    }
}

void main() {
    find_tile();
    uvec4 totals[FETCHES];
    UNROLLED(fetch, FETCHES) {
        uint line = place_of(fetch).x, column = B_IS_WIDE ? clamp_column(line) : min(first_column + line, n - 1);
        lines[fetch] = OF_A(fetch) ? find_a(line) : Window(uvec3(0), find_b(column));
        totals[fetch] = uvec4(0);
    }
    tap_end = 0;
    clear();

    uvec4 next[FETCHES];
    if (k_begin < k_end) fetch_round(k_begin, next);
    for (uint k = k_begin, buffer_index = 0; k < k_end; k += ROUND, buffer_index ^= BUFFERS - 1) {
        [[dont_flatten]] if (k + ROUND > k_end) UNROLLED(fetch, FETCHES) {
            if (k + STEP * place_of(fetch).y >= k_end) next[fetch] = uvec4(OF_A(fetch) ? nothing : 0);
        }
        if (BUFFERS == 1) barrier();
        UNROLLED(fetch, FETCHES) {
            uvec4 words = settle(fetch, next[fetch]);
            if (INTEGERS) accumulate(totals[fetch], ONES, words);
            put(buffer_index, fetch, words);
        }
        barrier();
        // A GPU would wait for loads at the end of their branch, so there the last round fetches in vain.
        if (UNROLL > 1 || k + ROUND < k_end) fetch_round(k + ROUND, next);
        if (UNROLL > 1) UNROLLED(step, STEPS) multiply(buffer_index, step);
        else [[dont_unroll]] for (uint step = 0; step < STEPS; step++) multiply(buffer_index, step);
    }

    if (INTEGERS) {
        for (uint line = gl_LocalInvocationIndex; line < TILE_M + TILE_N; line += THREADS) line_sums[line] = 0;
        barrier();
        UNROLLED(fetch, FETCHES) {
            uint line = place_of(fetch).x + (OF_A(fetch) ? 0 : TILE_M);
            uvec4 own = totals[fetch];
            if (IS_WIDE(fetch)) UNROLLED(lane, 4) atomicAdd(line_sums[line + lane], own[lane]);
            else atomicAdd(line_sums[line], own.x + own.y + own.z + own.w);
        }
        barrier();
    }
    finish_all();
}
