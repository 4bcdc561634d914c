// attention.comp's two products on the ordinary units, through shared memory, a CHUNK of columns at a time.

// The spare vector puts neighbouring rows in different banks.
const uint PITCH = ACROSS + 1;

// The queries and then the weights; the keys and then the values.
shared vec4 left_tile[TILED ? 4 * DOWN * PITCH : 1], right_tile[TILED ? CHUNK * PITCH : 1];

void score_in_tiles(uint first_key, inout vec4 scores[THREAD_M]) {
    for (uint column = 0; column < P.scores.head; column += CHUNK) {
        vec4 own_queries[THREAD_M], own_keys[2];
        UNROLLED(i, THREAD_M) own_queries[i] = load_query(i, column + 4 * across);
        UNROLLED(j, 2) own_keys[j] = load_key(first_key + down + j * DOWN, column + 4 * across);
        barrier();
        UNROLLED(i, THREAD_M) left_tile[(down + i * DOWN) * PITCH + across] = own_queries[i];
        UNROLLED(j, 2) right_tile[(down + j * DOWN) * PITCH + across] = own_keys[j];
        barrier();
        uint quads = min(P.scores.head - column + 3, CHUNK) / 4;
        [[dont_unroll]] for (uint done = 0; done < quads; done += UNROLL) UNROLLED(step, UNROLL) {
            vec4 keys[4];
            UNROLLED(j, 4) keys[j] = right_tile[(across + j * ACROSS) * PITCH + done + step];
            UNROLLED(i, THREAD_M) {
                vec4 query = left_tile[(down + i * DOWN) * PITCH + done + step];
                UNROLLED(j, 4) UNROLLED(lane, 4) scores[i][j] += query[lane] * keys[j][lane];
            }
        }
    }
}

void scale_sums(vec4 factors) {
    UNROLLED(i, THREAD_M) UNROLLED(chunk, CHUNKS) sums[i * CHUNKS + chunk] *= factors[i];
}

void add_four_keys(uint chunk, uint step) {
    vec4 values[4];
    UNROLLED(j, 4) values[j] = right_tile[(step + j * ACROSS) * PITCH + across];
    UNROLLED(i, THREAD_M) {
        vec4 four = left_tile[(down + i * DOWN) * PITCH + step];
        UNROLLED(j, 4) sums[i * CHUNKS + chunk] += four[j] * values[j];
    }
}

void add_in_tiles(uint first_key, vec4 weights[THREAD_M]) {
    // `weigh` has waited until nobody reads the queries.
    UNROLLED(i, THREAD_M) left_tile[(down + i * DOWN) * PITCH + across] = weights[i];
    UNROLLED(chunk, CHUNKS) {
        vec4 own_values[2];
        UNROLLED(j, 2) own_values[j] = load_value(first_key + down + j * DOWN, chunk);
        if (chunk > 0) barrier();
        UNROLLED(j, 2) right_tile[(down + j * DOWN) * PITCH + across] = own_values[j];
        barrier();
        // A loop that stays here would keep the one around it, and the sums would be indexed at run time.
        if (UNROLL > 1) UNROLLED(step, ACROSS) add_four_keys(chunk, step);
        else [[dont_unroll]] for (uint step = 0; step < ACROSS; step++) add_four_keys(chunk, step);
    }
}
