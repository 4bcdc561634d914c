#version 460
#extension GL_GOOGLE_include_directive : require
// The two steps of a Scatter that no other kernel does. An invocation has one of the `count` updates in a row.
//
// A holds the indices, of type OUT_TYPE, into `depth` places. With TO_PARTIALS the output is an i32 for each place, and
// gets the number of its last update. Without, it holds the updates, of type TYPE, sorted by place, and those of a
// place are folded into their first by the operation in MODE. That takes a pass for each level of a tree with TEAM
// branches; the totals so far lie at each place's first update and at the multiples of `part_depth`.

#define IN_PLACE
#include "expr.glsl"

POINTER(4) buffer SignedOut { int at[]; };

bool find_place(Row row, uint update, out uint place) {
    return resolve_index(load(OUT_TYPE, P.tensors[SLOT_A].address, position(SLOT_A, row, update)), place);
}

bool has_place(Row row, uint update, uint place) {
    uint own;
    return find_place(row, update, own) && own == place;
}

void main() {
    uint item = thread_index(), place;
    if (item >= P.items) return;
    uint update = take(item, P.columns);
    Row row = find_row(item);
    uvec2 address = P.tensors[SLOT_OUT].address;
    if (!find_place(row, update, place)) return;
    if (TO_PARTIALS != 0) {
        atomicMax(SignedOut(address).at[position(SLOT_OUT, row, 0) + place], int(update));
        return;
    }

    uint span = P.part_depth, branch = update / span;
    bool starts_node = update % span == 0 && branch % TEAM == 0;
    if (!starts_node && has_place(row, update - 1, place)) return;
    uvec2 total = load(TYPE, address, position(SLOT_OUT, row, update));
    for (branch++; branch % TEAM != 0 && branch * span < P.count && has_place(row, branch * span, place); branch++) {
        uvec2 value = load(TYPE, address, position(SLOT_OUT, row, branch * span));
        total = apply(MODE, TYPE, TYPE, total, value, value);
    }
    store(TYPE, address, position(SLOT_OUT, row, update), total);
}
