// A linear kernel's operand of which only a triangle or a band is stored. It is addressed element by element.

const bool SHAPED_A = SHAPED == OPERAND_A + 1, SHAPED_OUT = SHAPED == OPERAND_OUT + 1;
#define S L.shaping

bool is_stored(uint row, uint column) {
    return row <= column + S.below && column <= row + S.above;
}

uvec2 locate_stored(uint operand, uint member, uint row, uint column) {
    uint i = S.transposed != 0 ? column : row, j = S.transposed != 0 ? row : column;
    uvec2 triangle = advance(uvec2(0), uvec2(j | 1, 0), (j + 1) / 2);
    uvec2 start = add(add(locate(operand, member, 0, 0), S.origin), multiply(S.bend, triangle));
    return advance(advance(start, S.pitch, j), uvec2(PARTS << SIZE_LOG(TYPE), 0), i);
}

// Where one row of the pass's part of A has elements that are not zeros by their place: the first, and the end.
uvec2 columns_of(uint row) {
    uvec2 reach = S.fill >= FILL_SYMMETRIC ? uvec2(S.below + S.above) : uvec2(S.below, S.above);
    row += S.first_row;
    uvec2 columns = uvec2(row - min(row, reach.x), row + reach.y + 1);
    return clamp(columns, uvec2(S.first_column), uvec2(S.end_column)) - S.first_column;
}

// One of those elements.
NUMBER load_shaped(uint member, uint row, uint column) {
    row += S.first_row;
    column += S.first_column;
    if (row == column && S.fill == FILL_UNIT_DIAGONAL) return NUMBER(1, 0);
    bool stored = is_stored(row, column), hermitian = S.fill == FILL_HERMITIAN;
    uvec2 address = locate_stored(OPERAND_A, member, stored ? row : column, stored ? column : row);
    NUMBER value = decode(TYPE, load_bits(TYPE, COMPLEX != 0, address));
    if ((L.operands[OPERAND_A].conjugate != 0) != (hermitian && !stored)) value.y = -value.y;
    return NUMBER(value.x, COMPLEX == 0 || (hermitian && row == column) ? 0 : value.y);
}

// `count` of them, from one on, along its row or down its column.
Four load_four_shaped(uint member, uint row, uint column, bool along_row, uint count) {
    Four four = ZEROS;
    UNROLLED(lane, 4) {
        uint across = along_row ? lane : 0;
        if (lane < count) four.at[lane] = load_shaped(member, row + lane - across, column + across);
    }
    return four;
}

// As `finish`, for those of the rows that the output stores.
void finish_triangle(Place place, NUMBER alpha, NUMBER beta, Four values) {
    if (alpha == NUMBER(0) && beta == NUMBER(1, 0)) return;
    if (S.conjugates_alpha != 0) alpha.y = -alpha.y;
    UNROLLED(lane, 4) {
        uint row = place.row + lane, column = S.first_column + place.column;
        if (lane >= place.count || !is_stored(row, column)) continue;
        uvec2 address = locate_stored(OPERAND_OUT, place.member, row, column);
        NUMBER value = times(alpha, values.at[lane]);
        if (beta != NUMBER(0)) value += times(beta, decode(TYPE, load_bits(TYPE, COMPLEX != 0, address)));
        if (row == column && S.fill == FILL_HERMITIAN) value.y = 0;
        store_bits(TYPE, COMPLEX != 0, address, encode(TYPE, value));
    }
}
