// attention.comp's two products on the matrix units, for f16. A query has TILE_DEPTH words.
//
// Each subgroup has one row of matrices, and takes turns with the others of that row along it. Its queries and sums
// stay in cooperative matrices. Scores come out through shared memory, and weights go back in, rounded to f16.

#include "matrices.glsl"

const uint KEYS = 4 * ACROSS, MATRIX_ROWS = TILE_M / MATRIX_M, SHARERS = THREADS / TEAM / MATRIX_ROWS;
const uint HEAD_STEPS = TILE_DEPTH / MATRIX_WORDS, HEAD_CHUNKS = 2 * TILE_DEPTH / CHUNK;
const uint OWN_SCORES = KEYS / MATRIX_N / SHARERS, OWN_SUMS = CHUNKS * OWN_SCORES;
// The spare vectors put neighbouring lines in different banks.
const uint HEAD_PITCH = TILE_DEPTH + 4, KEYS_PITCH = KEYS / 2 + 4, SCORES_PITCH = KEYS + 4;
// The keys and then the values come first. At the start, the queries lie over all of it.
const uint SCORES = KEYS * HEAD_PITCH > TILE_N * KEYS_PITCH ? KEYS * HEAD_PITCH : TILE_N * KEYS_PITCH;
const uint WEIGHTS = SCORES + TILE_M * SCORES_PITCH, FACTORS = WEIGHTS + TILE_M * KEYS_PITCH;
// Weights are at most 1. This keeps the small ones clear of f16's subnormal numbers.
const float GAIN = 16384;

shared uint words[FACTORS + TILE_M];

LEFT own_queries[HEAD_STEPS];
SUMS own_sums[OWN_SUMS];
// The next values: two keys by four columns in each chunk.
uvec4 next_values[CHUNKS];

uint matrix_row() {
    return gl_SubgroupID % MATRIX_ROWS * MATRIX_M;
}

uint matrix_column(uint turn) {
    return (turn * SHARERS + gl_SubgroupID / MATRIX_ROWS) * MATRIX_N;
}

// As `load_columns`, but the halves stay in their words.
uvec2 load_words(uint slot, uint start, uint column, uint size) {
    uvec2 address = P.tensors[slot].address;
    if (ACCESS_OF(slot) == ACCESS_VECTOR) return column < size ? PairsIn(address).at[(start + column) >> 2] : uvec2(0);
    vec4 values = load_columns(slot, start, column, size);
    return uvec2(packHalf2x16(values.xy), packHalf2x16(values.zw));
}

void put_pair(uint at, uvec2 pair) {
    UNROLLED(lane, 2) words[at + lane] = pair[lane];
}

void start_matrices() {
    UNROLLED(i, THREAD_M) UNROLLED(chunk, HEAD_CHUNKS) {
        uint column = chunk * CHUNK + 4 * across;
        uvec2 pair = load_words(SLOT_A, position(SLOT_A, queries[i], 0), column, P.scores.head);
        put_pair((down + i * DOWN) * HEAD_PITCH + column / 2, pair);
    }
    barrier();
    UNROLLED(step, HEAD_STEPS) {
        coopMatLoad(own_queries[step], words, matrix_row() * HEAD_PITCH + step * MATRIX_WORDS, HEAD_PITCH, BY_ROW);
    }
    UNROLLED(turn, OWN_SUMS) own_sums[turn] = SUMS(0.0);
}

// Four columns of one of this invocation's queries, from where the scores go.
vec4 get_sums(uint i) {
    uvec4 bits;
    UNROLLED(lane, 4) bits[lane] = words[SCORES + (down + i * DOWN) * SCORES_PITCH + 4 * across + lane];
    return uintBitsToFloat(bits);
}

void score_in_tiles(uint first_key, inout vec4 scores[THREAD_M]) {
    uvec2 keys[2 * HEAD_CHUNKS];
    UNROLLED(index, 2 * HEAD_CHUNKS) {
        uint key = first_key + down + index % 2 * DOWN, column = index / 2 * CHUNK + 4 * across;
        keys[index] = load_words(SLOT_B, start_of(SLOT_B, key), column, key < keys_end ? P.scores.head : 0);
    }
    UNROLLED(chunk, CHUNKS) {
        uint column = first_column + chunk * CHUNK + gl_LocalInvocationIndex / (KEYS / 2) * 4;
        uvec2 pairs[2];
        UNROLLED(j, 2) {
            uint key = first_key + gl_LocalInvocationIndex % (KEYS / 2) * 2 + j;
            pairs[j] = load_words(SLOT_C, start_of(SLOT_C, key), column, key < keys_end ? P.count : 0);
        }
        next_values[chunk] = uvec4(pairs[0], pairs[1]);
    }
    barrier();
    UNROLLED(index, 2 * HEAD_CHUNKS) {
        put_pair((down + index % 2 * DOWN) * HEAD_PITCH + index / 2 * CHUNK / 2 + 2 * across, keys[index]);
    }
    barrier();
    UNROLLED(turn, OWN_SCORES) {
        SUMS own = SUMS(0.0);
        UNROLLED(step, HEAD_STEPS) {
            RIGHT right;
            coopMatLoad(right, words, matrix_column(turn) * HEAD_PITCH + step * MATRIX_WORDS, HEAD_PITCH, BY_COLUMN);
            own = coopMatMulAdd(own_queries[step], right, own);
        }
        coopMatStore(own, words, SCORES + matrix_row() * SCORES_PITCH + matrix_column(turn), SCORES_PITCH, BY_ROW);
    }
    barrier();
    UNROLLED(i, THREAD_M) scores[i] = get_sums(i) * P.scores.scale;
}

void scale_sums(vec4 factors) {
    if (across == 0) UNROLLED(i, THREAD_M) words[FACTORS + down + i * DOWN] = floatBitsToUint(factors[i]);
}

// The total is of the rounded weights, so a device that rounds them towards zero does not shrink the result.
vec4 round_weights(uint i, vec4 weights) {
    uvec2 pair = uvec2(packHalf2x16(GAIN * weights.xy), packHalf2x16(GAIN * weights.zw));
    put_pair(WEIGHTS + (down + i * DOWN) * KEYS_PITCH + 2 * across, pair);
    return vec4(unpackHalf2x16(pair.x), unpackHalf2x16(pair.y)) / GAIN;
}

void add_in_tiles(uint first_key, vec4 weights[THREAD_M]) {
    UNROLLED(chunk, CHUNKS) {
        uvec4 columns = interleave(next_values[chunk]);
        uint first = chunk * CHUNK + gl_LocalInvocationIndex / (KEYS / 2) * 4;
        UNROLLED(lane, 4) words[(first + lane) * KEYS_PITCH + gl_LocalInvocationIndex % (KEYS / 2)] = columns[lane];
    }
    barrier();
    // With no stride, every column is the same.
    SUMS factors;
    coopMatLoad(factors, words, FACTORS + matrix_row(), 0, BY_COLUMN);
    UNROLLED(turn, OWN_SUMS) own_sums[turn] = own_sums[turn] * factors;
    UNROLLED(step, KEYS / MATRIX_K) {
        LEFT left;
        coopMatLoad(left, words, WEIGHTS + matrix_row() * KEYS_PITCH + step * MATRIX_WORDS, KEYS_PITCH, BY_ROW);
        UNROLLED(turn, OWN_SUMS) {
            RIGHT right;
            coopMatLoad(right, words, matrix_column(turn) * KEYS_PITCH + step * MATRIX_WORDS, KEYS_PITCH, BY_COLUMN);
            own_sums[turn] = coopMatMulAdd(left, right, own_sums[turn]);
        }
    }
}

// Hands each invocation its sums.
void end_matrices() {
    UNROLLED(chunk, CHUNKS) {
        barrier();
        UNROLLED(turn, OWN_SCORES) {
            uint at = SCORES + matrix_row() * SCORES_PITCH + matrix_column(turn);
            coopMatStore(own_sums[chunk * OWN_SCORES + turn], words, at, SCORES_PITCH, BY_ROW);
        }
        barrier();
        UNROLLED(i, THREAD_M) sums[i * CHUNKS + chunk] = get_sums(i) / GAIN;
    }
}
