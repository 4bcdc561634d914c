#version 460
#extension GL_GOOGLE_include_directive : require
// The linear kernels that work element by element, by the Each in MODE.
//
// An invocation takes four rows of one column, and the members of a batch follow one another through the workgroups.
// Neighbours take a band of neighbouring columns first, which is wider than one if an input lies across the output.

#include "linear.glsl"

// A, B = m11 A + m12 B, m21 A + m22 B.
void mix_rows(Place place, NUMBER m11, NUMBER m12, NUMBER m21, NUMBER m22) {
    Four x = load_rows(OPERAND_A, TYPE, place), y = load_rows(OPERAND_B, TYPE, place), new_x, new_y;
    UNROLLED(lane, 4) {
        new_x.at[lane] = times(m11, x.at[lane]) + times(m12, y.at[lane]);
        new_y.at[lane] = times(m21, x.at[lane]) + times(m22, y.at[lane]);
    }
    store_rows(OPERAND_A, place, new_x);
    store_rows(OPERAND_B, place, new_y);
}

// C's flag and four entries lie along its depth.
void transform(Place place) {
    uvec2 address = locate(OPERAND_C, place.member, 0, 0), stride = L.operands[OPERAND_C].strides.depth;
    REAL flag = decode(TYPE, load_bits(TYPE, false, address)).x;
    if (flag == -2) return;
    Four h = load_four(OPERAND_C, TYPE, add(address, stride), stride, 4);
    const NUMBER one = NUMBER(1, 0);
    bool full = flag < 0, unit_diagonal = flag == 0, given = full || unit_diagonal;
    mix_rows(place, unit_diagonal ? one : h.at[0], given ? h.at[2] : one, given ? h.at[1] : -one,
        unit_diagonal ? one : h.at[3]);
}

void main() {
    uint index = thread_index();
    if (index >= L.items) return;
    Place place;
    place.column = take(index, L.band);
    place.row = 4 * take(index, L.rows);
    place.column += L.band.value * take(index, L.columns);
    place.member = index;
    place.count = L.m - place.row;
    if (place.column >= L.n) return;

    if (MODE == EACH_COPY || MODE == EACH_SWAP) {
        FourBits x = load_four_bits(TYPE, ROWS(OPERAND_A, place));
        if (MODE == EACH_SWAP) {
            store_four_bits(TYPE, ROWS(OPERAND_A, place), load_four_bits(TYPE, ROWS(OPERAND_B, place)));
        }
        store_four_bits(TYPE, ROWS(MODE == EACH_SWAP ? OPERAND_B : OPERAND_OUT, place), x);
    } else if (MODE == EACH_SCALE) {
        NUMBER alpha = factor(0);
        Four x = load_rows(OPERAND_A, TYPE, place);
        UNROLLED(lane, 4) x.at[lane] = times(alpha, x.at[lane]);
        store_rows(OPERAND_A, place, x);
    } else if (MODE == EACH_ROTATE) {
        NUMBER c = factor(0), s = factor(1);
        mix_rows(place, c, s, NUMBER(-s.x, s.y), c);
    } else if (MODE == EACH_TRANSFORM) {
        transform(place);
    } else {
        NUMBER alpha = factor(0);
        Four values = ZEROS;
        if (alpha != NUMBER(0)) {
            values = load_rows(OPERAND_A, TYPE, place);
            if (MODE == EACH_OUTER) {
                NUMBER b = load_rows(OPERAND_B, TYPE, Place(place.member, 0, place.column, 1)).at[0];
                UNROLLED(lane, 4) values.at[lane] = multiply_add(values.at[lane], b, NUMBER(0));
            }
        }
        finish(place, alpha, values);
    }
}
