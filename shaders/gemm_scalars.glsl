// gemm.comp's tiles on the ordinary units: each invocation keeps THREAD_M by THREAD_N sums in registers.
//
// Its rows and columns come in fours that are spread over the tile, so neighbours read neighbouring vectors. An operand
// stays as it was fetched, in blocks of four lines by four words, and shared memory is only touched in whole vectors.

const uint THREAD_QUADS = THREAD_N / 4, QUADS = THREAD_M * THREAD_QUADS, STEPS = K_QUADS;
// The spare vector puts what neighbours store in different banks.
const uint A_PITCH = TILE_M / 4 + 1, B_PITCH = TILE_N / 4 + 1, BUFFER = TILE_DEPTH * (A_PITCH + B_PITCH);
// A subgroup reads least if its invocations form a compact block.
const uint NEAR = ACROSS < 8 ? ACROSS : 8;
// How many vectors of sums one turn of the last loop finishes.
const uint TOGETHER = UNROLL > 1 && INSTRUCTIONS <= 8 ? 4 : 1;

shared uvec4 tiles[BUFFERS * BUFFER];

uvec4 sums[QUADS];
uint down, across;

uvec2 place_of(uint fetch) {
    uint side = IS_WIDE(fetch) ? (OF_A(fetch) ? TILE_M : TILE_N) / 4 : K_QUADS;
    uint id = gl_LocalInvocationIndex;
    uvec2 place = uvec2(id % side * 4, id / side + TURN(fetch) * (THREADS / side));
    return IS_WIDE(fetch) ? place : place.yx;
}

// Vector `within` of the block at a four of words and a four of lines.
uint locate(bool of_a, uint quad, uint within, uint lines) {
    uint row = (of_a ? A_IS_WIDE : B_IS_WIDE) ? 4 * quad + within : within * K_QUADS + quad;
    return lines + (of_a ? row * A_PITCH : TILE_DEPTH * A_PITCH + row * B_PITCH);
}

void put(uint buffer_index, uint fetch, uvec4 words) {
    uvec2 place = place_of(fetch);
    uint within = (IS_WIDE(fetch) ? place.y : place.x) % 4;
    tiles[buffer_index * BUFFER + locate(OF_A(fetch), place.y / 4, within, place.x / 4)] = words;
}

void clear() {
    down = gl_LocalInvocationIndex / NEAR % DOWN;
    across = gl_LocalInvocationIndex % NEAR + gl_LocalInvocationIndex / (NEAR * DOWN) * NEAR;
    UNROLLED(index, QUADS) sums[index] = uvec4(0);
}

// Four words of the depth.
void multiply(uint buffer_index, uint step) {
    uint first_left = buffer_index * BUFFER + down, first_right = buffer_index * BUFFER + across;
    uvec4 left[THREAD_M], right[THREAD_N];
    UNROLLED(lane, 4) {
        UNROLLED(i, THREAD_M) if (lane == (A_IS_WIDE ? i % 4 : 0)) {
            left[i] = tiles[first_left + locate(true, step, i % 4, i / 4 * DOWN)];
        }
        UNROLLED(j, THREAD_N) if (lane == (B_IS_WIDE ? j % 4 : 0)) {
            right[j] = tiles[first_right + locate(false, step, j % 4, j / 4 * ACROSS)];
        }
        UNROLLED(j, THREAD_QUADS) {
            uvec4 four = right[4 * j + lane];
            if (!B_IS_WIDE) UNROLLED(column, 4) four[column] = right[4 * j + column][lane];
            UNROLLED(i, THREAD_M) {
                accumulate(sums[i * THREAD_QUADS + j], A_IS_WIDE ? left[i / 4 * 4 + lane][i % 4] : left[i][lane], four);
            }
        }
    }
}

// The sums move down instead of being indexed, so they stay in registers while the expression is compiled few times.
void finish_all() {
    [[dont_unroll]] for (uint done = 0; done < QUADS; done += TOGETHER) {
        UNROLLED(index, TOGETHER) {
            uint i = (done + index) / THREAD_QUADS, j = (done + index) % THREAD_QUADS;
            finish(4 * (down + i / 4 * DOWN) + i % 4, 4 * (across + j * ACROSS), sums[index]);
        }
        UNROLLED(index, QUADS - TOGETHER) sums[index] = sums[index + TOGETHER];
    }
}
