#version 460
#extension GL_GOOGLE_include_directive : require
// A linear product in tiles that pass through shared memory.
//
// A's rows and B's columns are both lines along the depth. They are fetched four at a time, along whichever axis is
// closer in memory, while the previous tiles are multiplied. Each invocation keeps THREAD_M by THREAD_N sums in
// registers, in groups of four that are spread over the tile, so neighbours read and store neighbouring vectors.

#include "linear.glsl"

// Wider numbers get shallower tiles, to fit in 16 KiB.
const uint DEPTH = WORKING == F32 && COMPLEX == 0 ? TILE_K : TILE_K / 2;
// If BLOCKED, the sums are moved into totals after this much depth, so that none grows far beyond its terms.
const uint BLOCK = 256;
const uint DOWN = TILE_M / THREAD_M, ACROSS = TILE_N / THREAD_N, SUMS = THREAD_M * THREAD_N;
const uint A_FETCHES = TILE_M * DEPTH / 4 / THREADS, FETCHES = (TILE_M + TILE_N) * DEPTH / 4 / THREADS;
// A's lines, then B's. The spare vector puts neighbouring depths in different banks.
const uint PITCH = TILE_M + TILE_N + 4;

// Reals, not vectors, since invocations write single ones. Compilers join the neighbouring reads.
shared REAL tiles[PARTS * DEPTH * PITCH];

NUMBER get(uint at) {
    return NUMBER(tiles[at], COMPLEX != 0 ? tiles[(PARTS - 1) * DEPTH * PITCH + at] : 0);
}

// Four elements that an invocation fetches in each round.
struct Fetch {
    uvec2 address;
    // Where the first goes in `tiles`, its depth there, and how many lines exist from its own on.
    uint at, depth, lines;
};

#define OPERAND_OF(fetch) (fetch < A_FETCHES ? OPERAND_A : OPERAND_B)
#define IS_DEEP(fetch) (L.operands[OPERAND_OF(fetch)].deep != 0)

Fetch find_fetch(uint fetch, Place tile, uint k) {
    bool of_a = fetch < A_FETCHES;
    uint index = (of_a ? fetch : fetch - A_FETCHES) * THREADS + gl_LocalInvocationIndex;
    uint quads = (of_a ? TILE_M : TILE_N) / 4;
    uint line = IS_DEEP(fetch) ? index / (DEPTH / 4) : index % quads * 4;
    uint depth = IS_DEEP(fetch) ? index % (DEPTH / 4) * 4 : index / quads;
    uvec2 start = locate(OPERAND_OF(fetch), tile.member, tile.row + line, tile.column + line);
    uint left = of_a ? L.m - tile.row : L.n - tile.column;
    return Fetch(advance(start, L.operands[OPERAND_OF(fetch)].strides.depth, k + depth),
        depth * PITCH + (of_a ? 0 : TILE_M) + line, depth, left - min(line, left));
}

uvec2 stride_of(uint fetch) {
    Strides strides = L.operands[OPERAND_OF(fetch)].strides;
    return IS_DEEP(fetch) ? strides.depth : fetch < A_FETCHES ? strides.row : strides.column;
}

// `left` is the depth from the tile's start to the part's end.
uint count_of(uint fetch, Fetch from, uint left) {
    uint depths = left - min(from.depth, left);
    return min(depths, from.lines) == 0 ? 0 : IS_DEEP(fetch) ? depths : from.lines;
}

void main() {
    Place tile;
    tile.member = group_index();
    tile.row = take(tile.member, L.rows) * TILE_M;
    tile.column = take(tile.member, L.columns) * TILE_N;
    uint part = take(tile.member, L.parts);
    // The corner of the tile that is furthest into the output's triangle.
    uvec2 corner = S.above == 0 ? uvec2(TILE_M - 1, 0) : uvec2(0, TILE_N - 1);
    corner += uvec2(tile.row, S.first_column + tile.column);
    if (SHAPED_OUT && (S.above == 0 ? corner.x < corner.y : corner.x > corner.y)) return;
    uint down = 4 * (gl_LocalInvocationIndex % DOWN), across = 4 * (gl_LocalInvocationIndex / DOWN);
    NUMBER alpha = factor(0);
    uint begin = part * L.part_depth, depth = alpha == NUMBER(0) ? 0 : min(L.part_depth, L.depth - begin);

    Fetch fetches[FETCHES];
    UNROLLED(fetch, FETCHES) fetches[fetch] = find_fetch(fetch, tile, begin);
    NUMBER sums[SUMS], totals[SUMS];
    UNROLLED(index, SUMS) sums[index] = totals[index] = NUMBER(0);

    // The first round only fetches, and the last only multiplies.
    for (uint k = 0;; k += DEPTH) {
        // A load inside a branch is waited for there, so what is not a vector reads the parameters for now.
        FourBits next[FETCHES];
        bool whole[FETCHES];
        UNROLLED(fetch, FETCHES) {
            uint count = count_of(fetch, fetches[fetch], depth - min(k, depth));
            whole[fetch] = is_vector(TYPE, fetches[fetch].address, stride_of(fetch), count);
            next[fetch] = load_vector(TYPE, whole[fetch] ? fetches[fetch].address : push.params);
        }

        uint ready = k == 0 ? 0 : DEPTH;
        [[dont_unroll]] for (uint done = 0; done < ready; done += UNROLL) UNROLLED(step, UNROLL) {
            uint start = (done + step) * PITCH;
            NUMBER left[THREAD_M];
            UNROLLED(i, THREAD_M) left[i] = get(start + down + i / 4 * 4 * DOWN + i % 4);
            UNROLLED(j, THREAD_N) {
                NUMBER right = get(start + TILE_M + across + j / 4 * 4 * ACROSS + j % 4);
                UNROLLED(i, THREAD_M) sums[j * THREAD_M + i] = multiply_add(left[i], right, sums[j * THREAD_M + i]);
            }
        }
        if (BLOCKED != 0 && (k % BLOCK == 0 || k >= depth)) UNROLLED(index, SUMS) {
            totals[index] = plus(totals[index], sums[index]);
            sums[index] = NUMBER(0);
        }
        if (k >= depth) break;

        barrier();
        UNROLLED(fetch, FETCHES) {
            Fetch from = fetches[fetch];
            FourBits bits = unpack(TYPE, next[fetch]);
            uint count = count_of(fetch, from, depth - k);
            bool shaped = SHAPED_A && fetch < A_FETCHES;
            if (!whole[fetch] && !shaped) bits = load_singly(TYPE, from.address, stride_of(fetch), count);
            Four four = decode_four(OPERAND_OF(fetch), TYPE, bits);
            uint row = tile.row + from.at % PITCH;
            if (shaped) four = load_four_shaped(tile.member, row, begin + k + from.depth, false, count);
            UNROLLED(lane, 4) UNROLLED(plane, PARTS) {
                tiles[plane * DEPTH * PITCH + from.at + lane * (IS_DEEP(fetch) ? PITCH : 1)] = four.at[lane][plane];
            }
            fetches[fetch].address = advance(from.address, L.operands[OPERAND_OF(fetch)].strides.depth, DEPTH);
        }
        barrier();
    }
    if (BLOCKED != 0) UNROLLED(index, SUMS) sums[index] = totals[index];

    // The sums move down instead of being indexed, so they stay in registers while the stores are compiled once.
    [[dont_unroll]] for (uint done = 0; done < SUMS / 4; done++) {
        uint j = done * 4 / THREAD_M;
        Place place = tile;
        place.row += down + done * 4 % THREAD_M * DOWN;
        place.column += across + j / 4 * 4 * ACROSS + j % 4;
        place.count = L.m - place.row;
        if (place.row < L.m && place.column < L.n) {
            if (L.parts.value == 1) {
                Four four;
                UNROLLED(lane, 4) four.at[lane] = sums[lane];
                finish(place, alpha, four);
            } else {
                uvec2 address = locate_partial(place, part), stride = L.operands[OPERAND_PARTIALS].strides.row;
                UNROLLED(lane, 4) if (lane < place.count) store_partial_sum(advance(address, stride, lane), sums[lane]);
            }
        }
        UNROLLED(index, SUMS - 4) sums[index] = sums[index + 4];
    }
}
