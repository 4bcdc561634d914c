#version 460
#extension GL_GOOGLE_include_directive : require
// variants: HALVES
// Attention with an online softmax, in the way that MODE, an Attend, names.
//
// A workgroup is DOWN by ACROSS invocations. It takes TILE_M queries through one part of the keys, for TILE_N columns of
// the values. Each invocation keeps the sums of THREAD_M queries, for four columns in every CHUNK, and scores four keys
// in a step.
// - Tiles: queries, keys, weights and values pass through shared memory, in attention_scalars.glsl or
//   attention_matrices.glsl.
// - Rows: a few queries, which every invocation has. Keys and values go straight to registers. A row of invocations
//   shares its keys and keeps a softmax of its own, and the rows are merged at the end.
// - Merge: joins the parts. For each query and part, a vector has the top score and the total weight; the sums follow.
//
// A to D are the queries, the keys, the values and the spans. The masks take the operands' slots.

#include "expr.glsl"

const uint ACROSS = 8, DOWN = 16, CHUNK = 4 * ACROSS, CHUNKS = THREAD_N / 4;
const bool TILED = MODE == ATTEND_TILES, BY_ROWS = MODE == ATTEND_ROWS;
// Unlike -∞ it can be subtracted from a masked score.
const float LOWEST = -3.40282347e38;

shared vec4 shares[DOWN * ACROSS];
// The first key that any query sees, and the one after the last. matrices.glsl says why there are four words.
shared uint seen_keys[4];

uint down, across, matrix, part, first_query, first_column, keys_end;
Row queries[THREAD_M];
uvec2 spans[THREAD_M];
vec4 sums[THREAD_M * CHUNKS];
// A lane for each query.
vec4 top, total;

// Within the matrix. Those past the last repeat it, and are not stored.
uint query_index(uint i) {
    return first_query + (BY_ROWS ? i : down + i * DOWN);
}

uint key_index(uint first_key, uint j) {
#ifdef MATRICES
    return first_key + 4 * across + j;
#else
    return first_key + (TILED ? across + j * ACROSS : down + j * DOWN);
#endif
}

// Over a row of invocations or over a column, in a fixed order. The whole workgroup must call it.
vec4 combine(uint fold, bool over_row, vec4 share) {
    barrier();
    shares[gl_LocalInvocationIndex] = share;
    barrier();
    uint first = over_row ? down * ACROSS : across, spacing = over_row ? 1 : ACROSS;
    share = shares[first];
    UNROLLED(other, (over_row ? ACROSS : DOWN) - 1) {
        vec4 next = shares[first + (other + 1) * spacing];
        share = fold == FOLD_MAX ? max(share, next) : share + next;
    }
    return share;
}

// The two 16-bit floats in a word.
vec2 widen(uint source, uint word) {
    return source == SOURCE_HALF ? unpackHalf2x16(word) : uintBitsToFloat(uvec2(word << 16, word & 0xffff0000u));
}

float load_element(uint source, uvec2 address, uint at) {
    if (source == SOURCE_SINGLE) return uintBitsToFloat(WordsIn(address).at[at]);
    return widen(source, WordsIn(address).at[at >> 1] >> 16 * (at & 1)).x;
}

// Four elements of the queries, the keys or the values, from the row at `start`. Past `size` they are zero.
vec4 load_columns(uint slot, uint start, uint column, uint size) {
    uint source = (TYPE >> 2 * (slot - SLOT_A)) % 4;
    uvec2 address = P.tensors[slot].address;
    vec4 values = vec4(0);
    if (ACCESS_OF(slot) != ACCESS_VECTOR) {
        uint stride = P.tensors[slot].column_stride;
        UNROLLED(lane, 4) {
            if (column + lane < size) values[lane] = load_element(source, address, start + (column + lane) * stride);
        }
    } else if (column < size && source == SOURCE_SINGLE) {
        values = uintBitsToFloat(QuadsIn(address).at[(start + column) >> 2]);
    } else if (column < size) {
        uvec2 words = PairsIn(address).at[(start + column) >> 2];
        values = vec4(widen(source, words.x), widen(source, words.y));
    }
    return values;
}

vec4 load_query(uint i, uint column) {
    return load_columns(SLOT_A, position(SLOT_A, queries[i], 0), column, P.scores.head) * P.scores.scale;
}

// Where the row of a key or a value starts.
uint start_of(uint slot, uint key) {
    return position(slot, queries[0], 0) + key * P.tensors[slot].depth_stride;
}

vec4 load_key(uint key, uint column) {
    return load_columns(SLOT_B, start_of(SLOT_B, key), column, key < keys_end ? P.scores.head : 0);
}

vec4 load_value(uint key, uint chunk) {
    uint column = first_column + chunk * CHUNK + 4 * across;
    return load_columns(SLOT_C, start_of(SLOT_C, key), column, key < keys_end ? P.count : 0);
}

#ifdef MATRICES
#include "attention_matrices.glsl"
#else
#include "attention_scalars.glsl"
#endif

void score_in_rows(uint first_key, inout vec4 scores[THREAD_M]) {
    for (uint column = 4 * across; column < P.scores.head; column += CHUNK) {
        vec4 keys[4];
        UNROLLED(j, 4) keys[j] = load_key(key_index(first_key, j), column);
        UNROLLED(i, THREAD_M) {
            vec4 query = load_query(i, column);
            UNROLLED(j, 4) UNROLLED(lane, 4) scores[i][j] += query[lane] * keys[j][lane];
        }
    }
    UNROLLED(i, THREAD_M) scores[i] = combine(FOLD_SUM, true, scores[i]);
}

void apply_stages(uint first_key, inout vec4 scores[THREAD_M]) {
    uint slot = SLOT_OPERANDS;
    UNROLLED(index, MAX_STAGES) {
        uint stage = (STAGES >> FIELD_BITS * index) % 8, source = (STAGES >> FIELD_BITS * index + 3) % 4;
        bool selects = stage == STAGE_KEEP || stage == STAGE_DROP;
        if (stage != STAGE_NONE) UNROLLED(i, THREAD_M) UNROLLED(j, 4) {
            float score = scores[i][j], number = P.scores.numbers[index], operand = number;
            if (selects || source != SOURCE_NUMBER) {
                uvec2 address = P.tensors[slot].address;
                uint at = position(slot, queries[i], min(key_index(first_key, j), keys_end - 1));
                if (selects) score = (load(BOOL, address, at).x != 0) == (stage == STAGE_KEEP) ? score : number;
                if (!selects) operand = load_element(source, address, at);
            }
            if (stage == STAGE_MUL) score *= operand;
            if (stage == STAGE_ADD) score += operand;
            if (stage == STAGE_AT_LEAST) score = score < number ? number : score;
            if (stage == STAGE_TANH) score = hyperbolic_tangent(score);
            scores[i][j] = score;
        }
        slot += uint(selects || source != SOURCE_NUMBER);
    }
}

// e^(x - top). The difference comes first, since the scores of masks are too large to be scaled.
vec4 weight(vec4 x, vec4 top) {
    precise vec4 away = x - top;
    return exp(away);
}

// Makes `higher` the top score. The maximum may drop a NaN, which the total keeps.
void raise_top(vec4 higher) {
    vec4 factors = weight(top, higher);
    scale_sums(factors);
    total *= factors;
    top = higher;
}

// Turns scores into weights.
void weigh(uint first_key, inout vec4 scores[THREAD_M]) {
    vec4 higher = top;
    UNROLLED(i, THREAD_M) UNROLLED(j, 4) {
        uint key = key_index(first_key, j);
        if (key < spans[i].x || key >= min(spans[i].y, keys_end)) scores[i][j] = uintBitsToFloat(0xff800000u);
        higher[i] = max(higher[i], scores[i][j]);
    }
    raise_top(TILED ? combine(FOLD_MAX, true, higher) : higher);
    UNROLLED(i, THREAD_M) {
        // Vulkan lets `exp` drop a NaN, as SwiftShader's does. No difference is positive, so their sum keeps it.
        precise vec4 away = scores[i] - top[i];
        float any_nan = (away.x + away.y) + (away.z + away.w);
        if (is_nan(any_nan)) total[i] = any_nan;
        scores[i] = weight(scores[i], vec4(top[i]));
#ifdef MATRICES
        scores[i] = round_weights(i, scores[i]);
#endif
        total[i] += (scores[i].x + scores[i].y) + (scores[i].z + scores[i].w);
    }
}

// The keys of this part that some query sees.
uvec2 find_keys() {
    uvec2 keys = uvec2(part * P.part_depth, min((part + 1) * P.part_depth, P.depth));
    UNROLLED(i, THREAD_M) spans[i] = keys;
    if (P.scores.has_spans == 0) return keys;
    if (gl_LocalInvocationIndex == 0) {
        seen_keys[0] = keys.y;
        seen_keys[1] = 0;
    }
    barrier();
    UNROLLED(i, THREAD_M) {
        UNROLLED(side, 2) {
            int bound = int(WordsIn(P.tensors[SLOT_D].address).at[position(SLOT_D, queries[i], side)]);
            spans[i][side] = clamp(uint(max(bound, 0)), keys.x, keys.y);
        }
        if (spans[i].x < spans[i].y && across == 0) {
            atomicMin(seen_keys[0], spans[i].x);
            atomicMax(seen_keys[1], spans[i].y);
        }
    }
    barrier();
    return uvec2(seen_keys[0], seen_keys[1]);
}

void attend() {
    UNROLLED(i, THREAD_M) queries[i] = find_row(matrix * P.items + min(query_index(i), P.items - 1));
    uvec2 keys = find_keys();
    keys_end = keys.y;
#ifdef MATRICES
    start_matrices();
#endif
    for (uint first_key = keys.x; first_key < keys_end; first_key += 4 * (TILED ? ACROSS : DOWN)) {
        vec4 scores[THREAD_M], values[4 * CHUNKS];
        UNROLLED(i, THREAD_M) scores[i] = vec4(0);
        if (TILED) {
            score_in_tiles(first_key, scores);
        } else {
            // They arrive while the keys are scored.
            UNROLLED(index, 4 * CHUNKS) values[index] = load_value(key_index(first_key, index % 4), index / 4);
            score_in_rows(first_key, scores);
        }
        apply_stages(first_key, scores);
        weigh(first_key, scores);
        if (TILED) {
            add_in_tiles(first_key, scores);
        } else {
            UNROLLED(i, THREAD_M) UNROLLED(index, 4 * CHUNKS) {
                sums[i * CHUNKS + index / 4] += scores[i][index % 4] * values[index];
            }
        }
    }
#ifdef MATRICES
    end_matrices();
#endif
    if (BY_ROWS) raise_top(combine(FOLD_MAX, false, top));
    total = combine(FOLD_SUM, TILED, total);
}

// In vectors.
uint partial_start(uint row, uint part) {
    return (row * P.parts.value + part) * ((P.count + 3) / 4 + 1);
}

void merge() {
    QuadsIn partials = QuadsIn(P.tensors[SLOT_EARLIER].address);
    uint row = min(query_index(0), P.items - 1), quad = min(first_column + 4 * across, P.count - 1) / 4;
    for (uint index = 0; index < P.parts.value; index++) {
        vec4 summary = uintBitsToFloat(partials.at[partial_start(row, index)]);
        raise_top(max(top, summary.xxxx));
        float factor = weight(summary, top).x;
        total.x += factor * summary.y;
        sums[0] += factor * uintBitsToFloat(partials.at[partial_start(row, index) + 1 + quad]);
    }
}

void finish(uint i, uint column, vec4 sum) {
    uint row = matrix * P.items + query_index(i);
    if (TO_PARTIALS != 0) {
        QuadsOut partials = QuadsOut(P.tensors[SLOT_LATER].address);
        if (column == 0) partials.at[partial_start(row, part)] = floatBitsToUint(vec4(top[i], total[i], 0, 0));
        partials.at[partial_start(row, part) + 1 + column / 4] = floatBitsToUint(sum);
        return;
    }
    uint blank = P.scores.blank;
    bool is_masked = total[i] == 0, is_blank = is_masked || is_nan(total[i]);
    bool is_zero = blank == BLANK_ZERO || (blank == BLANK_ZERO_IF_MASKED && !is_nan(total[i]));
    vec4 mean = is_blank ? uintBitsToFloat(uvec4(is_zero ? 0 : 0x7fc00000u)) : sum / total[i];
    emit(find_row(row), column, P.count - column, 0, float_lanes(mean));
}

void main() {
    down = gl_LocalInvocationIndex / ACROSS;
    across = gl_LocalInvocationIndex % ACROSS;
    matrix = group_index();
    first_column = take(matrix, P.columns) * TILE_N;
    first_query = take(matrix, P.row_tiles) * TILE_M;
    top = vec4(LOWEST);
    total = vec4(0);
    UNROLLED(index, THREAD_M * CHUNKS) sums[index] = vec4(0);
    if (MODE == ATTEND_MERGE) {
        merge();
    } else {
        part = take(matrix, P.parts);
        attend();
    }

    // The sums move down instead of being indexed, so they stay in registers while the expression is compiled once.
    [[dont_unroll]] for (uint done = 0; done < THREAD_M * CHUNKS; done++) {
        uint i = done / CHUNKS, column = first_column + done % CHUNKS * CHUNK + 4 * across;
        vec4 sum = BY_ROWS ? combine(FOLD_SUM, false, sums[0]) : sums[0];
        if (query_index(i) < P.items && column < P.count && (!BY_ROWS || down == 0)) finish(i, column, sum);
        UNROLLED(index, THREAD_M * CHUNKS - 1) sums[index] = sums[index + 1];
    }
}
