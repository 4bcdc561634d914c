#version 460
#extension GL_GOOGLE_include_directive : require
// Sort, descending if MODE is set: a row of A is cut into `parts` runs, which are sorted and then merged in pairs.
//
// The first pass sorts runs of `columns` elements, a power of two, in shared memory. In each later one an invocation
// finds one entry of two merged runs by bisection. Only the first `count` entries of a run are kept, in a
// `[row, run, count]` array. An entry is a key and then an index, so no two are equal.

#include "expr.glsl"

#define TILE (8 * THREADS)
const uvec3 PADDING = uvec3(~0u);

shared uvec2 keys[TILE];
shared uint indices[TILE];

// An unsigned number that rises as the value does.
uvec2 key_of(uvec2 value) {
    const uvec2 sign = uvec2(0, 0x80000000u);
    if (TYPE < 4 * KIND_FLOAT) return IS_SIGNED(TYPE) ? value ^ sign : value;
    uvec2 bits = SIZE_LOG(TYPE) == 3 ? value : uvec2(0, value.x << (SIZE_LOG(TYPE) == 1 ? 16 : 0));
    uint size = (bits.y & ~sign.y) | min(bits.x, 1u);
    if (size > (TYPE == F64 ? 0x7ff00000u : TYPE == F16 ? 0x7c000000u : 0x7f800000u)) return uvec2(~0u);
    return size != 0 && int(bits.y) < 0 ? ~bits : bits | sign;
}

bool precedes(uvec3 a, uvec3 b) {
    return a.y != b.y ? a.y < b.y : a.x != b.x ? a.x < b.x : a.z < b.z;
}

uvec3 held(uint at) {
    return uvec3(keys[at], indices[at]);
}

void hold(uint at, uvec3 entry) {
    keys[at] = entry.xy;
    indices[at] = entry.z;
}

// Runs are counted through all rows.
void keep(uint run, uint rank, uvec3 entry) {
    if (TO_PARTIALS != 0) {
        QuadsOut(P.tensors[SLOT_LATER].address).at[run * P.count + rank] = uvec4(entry, 0);
    } else {
        Lanes result;
        result.at[0] = uvec2(entry.z, 0);
        emit(find_row(run), rank, 1, 0, result);
    }
}

// A bitonic network in which every exchange goes the same way.
void sort_runs() {
    uint width = P.columns.value, first_run = group_index() * (TILE / width);
    [[dont_unroll]] for (uint at = gl_LocalInvocationIndex; at < TILE; at += THREADS) {
        uint row = first_run + at / width;
        bool exists = row < P.items;
        uint index = take(row, P.parts) * width + at % width;
        uvec3 entry = PADDING;
        if (exists && index < P.depth) {
            uvec2 key = key_of(load(TYPE, P.tensors[SLOT_A].address, position(SLOT_A, find_row(row), index)));
            entry = uvec3(MODE != 0 ? ~key : key, index);
        }
        hold(at, entry);
    }
    for (uint size = 2; size <= width; size *= 2) {
        for (uint span = size / 2; span > 0; span /= 2) {
            barrier();
            for (uint pair = gl_LocalInvocationIndex; pair < TILE / 2; pair += THREADS) {
                uint low = 2 * pair - (pair & (span - 1)), high = 2 * span == size ? low ^ (size - 1) : low + span;
                uvec3 a = held(low), b = held(high);
                if (precedes(b, a)) {
                    hold(low, b);
                    hold(high, a);
                }
            }
        }
    }
    barrier();
    [[dont_unroll]] for (uint at = gl_LocalInvocationIndex; at < TILE; at += THREADS) {
        uint run = first_run + at / width;
        if (run < P.items && at % width < P.count) keep(run, at % width, held(at));
    }
}

// Each row had `depth` runs of `part_depth` entries.
void merge_runs() {
    uint run = thread_index();
    if (run >= P.items) return;
    uint rank = take(run, P.columns), row = run, pair = take(row, P.parts);
    uint len = P.part_depth, second_len = 2 * pair + 1 < P.depth ? len : 0;
    uint first = (row * P.depth + 2 * pair) * len, second = first + len;
    QuadsIn entries = QuadsIn(P.tensors[SLOT_EARLIER].address);

    // How many of the entries before this one come from the first run.
    uint low = rank - min(rank, second_len), high = min(rank, len);
    while (low < high) {
        uint middle = (low + high) / 2;
        if (precedes(entries.at[first + middle].xyz, entries.at[second + rank - 1 - middle].xyz)) low = middle + 1;
        else high = middle;
    }
    uvec3 a = PADDING, b = PADDING;
    if (low < len) a = entries.at[first + low].xyz;
    if (rank - low < second_len) b = entries.at[second + rank - low].xyz;
    keep(run, rank, precedes(b, a) ? b : a);
}

void main() {
    if (FROM_PARTIALS != 0) merge_runs();
    else sort_runs();
}
