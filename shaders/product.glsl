// What the matrix products share: a workgroup's place, reading the matrices that MODE, a Product, describes, and
// finishing the sums.
//
// A workgroup computes a TILE_M by TILE_N tile of one matrix in the batch, over one part of k. For a convolution the
// batch is its groups, a row of A is a pixel's patch, gathered as it is read, and B is packed. The inner axes are B's
// batch axes. Rows and columns past the edge repeat the last ones and are not stored. Past its part, k adds nothing.
//
// Operands and sums travel as words. An element is a float, or if TYPE is an integer, a word of four bytes. Those are
// multiplied as signed bytes, and the zero points are taken off afterwards, with the sums of rows and of columns.

#include "expr.glsl"
#include "sliding.glsl"
#include "quantized.glsl"

const bool CONVOLVES = MODE == PRODUCT_CONV;
const bool PACKED = MODE >= PRODUCT_PACKED;
const uint A_ELEMENT = INTEGERS ? F32 : TYPE, B_ELEMENT = INTEGERS || WEIGHT_BITS != 0 ? F32 : WEIGHT_TYPE;
const uint ONES = 0x01010101u;

Tensor b;
Divisor channels;
// `nothing` is the element of A that adds nothing to a sum.
uint m, n, batch, part, first_row, first_column, k_begin, k_end, nothing;

void find_tile() {
    m = P.items;
    n = P.count;
    batch = group_index();
    first_column = take(batch, P.columns) * TILE_N;
    first_row = take(batch, P.row_tiles) * TILE_M;
    part = take(batch, P.parts);
    k_begin = part * P.part_depth;
    k_end = min(k_begin + P.part_depth, P.depth);
    slides = P.slides;
    channels = P.channels;
    a = P.tensors[SLOT_A];
    b = P.tensors[SLOT_B];
    b.offset += inner_offset(batch);
    if (INTEGERS) find_x_zero();
    nothing = INTEGERS ? (uint(x_zero) & 0xffu) * ONES : 0;
}

// `row` counts from the tile's first, as columns do below.
Window find_a(uint row) {
    row = min(first_row + row, m - (A_FETCH == FETCH_WIDE ? 4 : 1));
    if (!CONVOLVES) return Window(uvec3(0), position(SLOT_A, find_row(batch * m + row), 0));
    Window window = find_window(row);
    window.at += batch * channels.value;
    return window;
}

// The bits of four elements of a row, from `k` on. What does not exist is read elsewhere, so no load waits for a
// branch.
uvec4 load_a(Window row, uint k) {
    const bool whole = ACCESS_OF(SLOT_A) == ACCESS_VECTOR;
    uvec4 values;
    UNROLLED(lane, whole ? 1 : 4) {
        uint index = k + lane, at = row.at + (whole ? index : index * a.column_stride);
        bool exists = index < k_end;
        if (CONVOLVES) {
            uint channel = take(index, channels);
            uvec3 tap = find_tap(index);
            bool inside = is_inside(row, tap);
            exists = exists && inside;
            at = row.at + distance_in_a(tap) + channel;
        }
        at = exists ? at : a.offset;
        uvec4 found = whole ? load_quad(A_ELEMENT, a.address, at) : uvec4(load(A_ELEMENT, a.address, at).x);
        if (whole) values = exists ? found : uvec4(nothing);
        else values[lane] = exists ? found.x : nothing;
    }
    return values;
}

uint clamp_column(uint column) {
    return min(first_column + column, (n - 1) & ~3u);
}

// The weights of four columns in the word that holds element `k`. They are zero past the part's end.
Coded load_coded(uint k, uint column) {
    if (k >= k_end) return Coded(uvec4(0), vec4(0), vec4(0));
    return fetch_coded(b, CONVOLVES ? batch : 0, k, clamp_column(column));
}

// Where a column starts. For a packed matrix the column stride is that of panels.
uint find_b(uint column) {
    return b.offset + (PACKED ? column / PANEL * b.column_stride + column % PANEL : column * b.column_stride);
}

// The bits of four elements of row `k`, from `column` on.
uvec4 load_b(uint k, uint column) {
    if (WEIGHT_BITS != 0) return decode(load_coded(k, column), k);
    column = clamp_column(column);
    uint at = find_b(column) + min(k, k_end - 1) * (PACKED ? PANEL : b.depth_stride);
    uvec4 values;
    if (ACCESS_OF(SLOT_B) == ACCESS_VECTOR) values = load_quad(B_ELEMENT, b.address, at);
    else UNROLLED(lane, 4) {
        values[lane] = load(B_ELEMENT, b.address, at + min(lane, n - column - 1) * b.column_stride).x;
    }
    return k < k_end ? values : uvec4(0);
}

// Elements as they are multiplied: f32, or signed bytes. `type` is TYPE or WEIGHT_TYPE.
uvec4 prepare(uint type, uvec4 bits) {
    if (INTEGERS) return IS_SIGNED(type) ? bits : bits ^ 0x80808080u;
    return floatBitsToUint(to_floats(type, bits));
}

int dot_bytes(uint left, uint right) {
#ifdef DOTS
    return dotPacked4x8EXT(int(left), int(right));
#else
    ivec4 products = split_word(4 * KIND_SIGNED, left) * split_word(4 * KIND_SIGNED, right);
    return products.x + products.y + products.z + products.w;
#endif
}

// One element of k for four columns.
void accumulate(inout uvec4 sums, uint left, uvec4 right) {
    if (INTEGERS) UNROLLED(lane, 4) sums[lane] += uint(dot_bytes(left, right[lane]));
    else sums = floatBitsToUint(fma(uintBitsToFloat(uvec4(left)), uintBitsToFloat(right), uintBitsToFloat(sums)));
}

// What the zero points take from four columns' sums over `words` words, given the sums of the bytes multiplied.
uvec4 zero_terms(uint column, uint row_sum, uvec4 column_sums, uint words) {
    column = clamp_column(column);
    ivec4 zeros = fetch_zeros(CONVOLVES ? batch * n + column : column, n - column);
    uvec4 right = uvec4(zeros - (IS_SIGNED(WEIGHT_TYPE) ? 0 : 128));
    return right * row_sum + uint(x_zero - (IS_SIGNED(TYPE) ? 0 : 128)) * (column_sums - 4 * words * right);
}

void emit_sums(uint row, uint column, uvec4 sums) {
    row += first_row;
    column += first_column;
    if (row >= m || column >= n) return;
    Row place = find_row(CONVOLVES ? row : batch * m + row);
    emit(place, CONVOLVES ? batch * n + column : column, n - column, part, sum_lanes(sums));
}
