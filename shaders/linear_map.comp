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

NUMBER quotient(NUMBER x, NUMBER divisor) {
    if (COMPLEX != 0 && divisor.y != 0) {
        // Smith's way, which squares neither part.
        if (abs(divisor.y) > abs(divisor.x)) {
            x = NUMBER(x.y, -x.x);
            divisor = NUMBER(divisor.y, -divisor.x);
        }
        REAL ratio = divided(divisor.y, divisor.x);
        x += ratio * NUMBER(x.y, -x.x);
        divisor.x += ratio * divisor.y;
    }
    return NUMBER(divided(x.x, divisor.x), COMPLEX != 0 ? divided(x.y, divisor.x) : 0);
}

// One column of B times a leaf of a triangular A, or times its inverse, from the row that has one element on.
void leaf(Place place) {
    NUMBER alpha = factor(0), earlier[LEAF_ROWS];
    uvec2 b = locate(OPERAND_B, place.member, 0, place.column), b_stride = L.operands[OPERAND_B].strides.depth;
    uvec2 x = locate(OPERAND_OUT, place.member, 0, place.column), x_stride = L.operands[OPERAND_OUT].strides.depth;
    [[dont_unroll]] for (uint done = 0; done < L.depth; done++) {
        uint row = S.above == 0 ? done : L.depth - 1 - done;
        uvec2 columns = columns_of(row);
        NUMBER sum = NUMBER(0), diagonal = load_shaped(place.member, row, row);
        [[dont_unroll]] for (uint column = columns.x; column < columns.y; column++) {
            if (column != row) sum = multiply_add(load_shaped(place.member, row, column), earlier[column], sum);
        }
        NUMBER value = decode(TYPE, load_bits(TYPE, COMPLEX != 0, advance(b, b_stride, row)));
        if (MODE == EACH_SOLVE) value = S.fill == FILL_ZEROS ? quotient(value - sum, diagonal) : value - sum;
        earlier[row] = value;
        if (MODE == EACH_TRIANGULAR) value = alpha == NUMBER(0) ? alpha : times(alpha, sum + times(diagonal, value));
        store_bits(TYPE, COMPLEX != 0, advance(x, x_stride, row), encode(TYPE, value));
    }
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
    } else if (MODE == EACH_TRIANGULAR || MODE == EACH_SOLVE) {
        leaf(place);
    } else if (MODE == EACH_TIMES) {
        Four a = load_rows(OPERAND_A, TYPE, place), b = load_rows(OPERAND_B, TYPE, place);
        UNROLLED(lane, 4) a.at[lane] = multiply_add(a.at[lane], b.at[lane], NUMBER(0));
        store_rows(OPERAND_OUT, place, a);
    } else if (MODE == EACH_IDENTITY) {
        Four ones;
        UNROLLED(lane, 4) ones.at[lane] = NUMBER(place.row + lane == S.first_column + place.column ? 1 : 0, 0);
        store_rows(OPERAND_OUT, place, ones);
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
