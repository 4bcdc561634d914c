// gemm.comp's tiles on the matrix units: each subgroup keeps THREAD_M by THREAD_N sums in cooperative matrices.
//
// A tile is 16 words deep. The sums leave through shared memory, since only the device knows which invocation has
// which.

#include "matrices.glsl"

const uint ROWS = THREAD_M / MATRIX_M, COLUMNS = THREAD_N / MATRIX_N, STEPS = TILE_DEPTH / MATRIX_WORDS;
// The spare vectors put neighbouring lines in different banks.
const uint PITCH = TILE_DEPTH + 4, BUFFER = (TILE_M + TILE_N) * PITCH, SUMS_PITCH = TILE_N + 4;
// One row of matrices from each subgroup.
const uint STRIP_ROWS = DOWN * MATRIX_M, STRIP = STRIP_ROWS * SUMS_PITCH;

shared uint tiles[BUFFERS * BUFFER > STRIP ? BUFFERS * BUFFER : STRIP];

SUMS sums[ROWS * COLUMNS];
uint down, across;

// Where the `index`th vector of a tile lies, as a line and a word. Eight in a row fall in different banks.
uvec2 place_along_k(uint index) {
    uint line = index / 4;
    return uvec2((line & ~7u) | (line & 1) << 2 | (line >> 1 & 3), index % 4 * 4);
}

uvec2 place_of(uint fetch) {
    uint id = gl_LocalInvocationIndex;
    uvec2 first = IS_WIDE(fetch) ? uvec2(id / TILE_DEPTH * 4, id % TILE_DEPTH) : place_along_k(id);
    return first + uvec2(TURN(fetch) * (THREADS / 4), 0);
}

void put(uint buffer_index, uint fetch, uvec4 words) {
    uvec2 place = place_of(fetch);
    uint at = buffer_index * BUFFER + (place.x + (OF_A(fetch) ? 0 : TILE_M)) * PITCH + place.y;
    UNROLLED(lane, 4) tiles[at + lane * (IS_WIDE(fetch) ? PITCH : 1)] = words[lane];
}

void clear() {
    down = gl_SubgroupID / ACROSS;
    across = gl_SubgroupID % ACROSS;
    UNROLLED(index, ROWS * COLUMNS) sums[index] = SUMS(SUM(0));
}

void multiply(uint buffer_index, uint step) {
    uint start = buffer_index * BUFFER + step * MATRIX_WORDS;
    LEFT left[ROWS];
    UNROLLED(i, ROWS) coopMatLoad(left[i], tiles, start + (down * THREAD_M + i * MATRIX_M) * PITCH, PITCH, BY_ROW);
    UNROLLED(j, COLUMNS) {
        RIGHT right;
        coopMatLoad(right, tiles, start + (TILE_M + across * THREAD_N + j * MATRIX_N) * PITCH, PITCH, BY_COLUMN);
        UNROLLED(i, ROWS) sums[i * COLUMNS + j] = coopMatMulAdd(left[i], right, sums[i * COLUMNS + j]);
    }
}

void finish_all() {
    [[dont_unroll]] for (uint strip = 0; strip < ROWS; strip++) {
        barrier();
        uint start = down * MATRIX_M * SUMS_PITCH + across * THREAD_N;
        UNROLLED(i, ROWS) if (i == strip) UNROLLED(j, COLUMNS) {
            coopMatStore(sums[i * COLUMNS + j], tiles, start + j * MATRIX_N, SUMS_PITCH, BY_ROW);
        }
        barrier();
        [[dont_unroll]] for (uint at = 4 * gl_LocalInvocationIndex; at < STRIP_ROWS * TILE_N; at += 4 * THREADS) {
            uint row = at / TILE_N, column = at % TILE_N;
            uvec4 words;
            UNROLLED(lane, 4) words[lane] = tiles[row * SUMS_PITCH + column + lane];
            finish(row / MATRIX_M * THREAD_M + strip * MATRIX_M + row % MATRIX_M, column, words);
        }
    }
}
