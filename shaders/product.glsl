// What the matrix products share: a workgroup's place, and reading the matrices that MODE, a Product, describes.
//
// A workgroup computes a TILE_M by TILE_N tile of one matrix in the batch, over one part of k. For a convolution the
// batch is its groups, a row of A is a pixel's patch, gathered as it is read, and B is packed. The inner axes are B's
// batch axes. Rows and columns past the edge repeat the last ones and are not stored. Past its part, k adds nothing.
//
// Operands and sums travel as words. A step of k is a float, or if TYPE is an integer, a word of four bytes.

#include "expr.glsl"
#include "sliding.glsl"
#include "quantized.glsl"

const bool CONVOLVES = MODE == PRODUCT_CONV;
const bool PACKED = MODE >= PRODUCT_PACKED;

Tensor b;
Divisor channels;
uint m, n, batch, part, first_row, first_column, k_begin, k_end;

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
}

// `row` counts from the tile's first, as columns do below.
Window find_a(uint row) {
    row = min(first_row + row, m - 1);
    if (!CONVOLVES) return Window(uvec3(0), position(SLOT_A, find_row(batch * m + row), 0));
    Window window = find_window(row);
    window.at += batch * channels.value;
    return window;
}

// Four steps of a row, from `k` on.
uvec4 load_a(Window row, uint k) {
    const bool whole = ACCESS_OF(SLOT_A) == ACCESS_VECTOR;
    uvec4 values = uvec4(INTEGERS ? (uint(x_zero) & 0xffu) * 0x01010101u : 0);
    UNROLLED(lane, whole ? 1 : 4) {
        uint index = k + lane, at = row.at + (whole ? index : index * a.column_stride);
        bool exists = index < k_end;
        if (CONVOLVES) {
            uint channel = take(index, channels);
            uvec3 tap = find_tap(index);
            exists = exists && is_inside(row, tap);
            at = row.at + distance_in_a(tap) + channel;
        }
        if (exists && whole) values = QuadsIn(a.address).at[at >> 2];
        if (exists && !whole) values[lane] = WordsIn(a.address).at[at];
    }
    return values;
}

uint clamp_column(uint column) {
    return min(first_column + column, (n - 1) & ~3u);
}

// The weights of four columns in the word that holds step `k`. They are zero past the part's end.
Coded load_coded(uint k, uint column) {
    if (k >= k_end) return Coded(uvec4(0), vec4(0), vec4(0));
    return fetch_coded(b, CONVOLVES ? batch : 0, k, clamp_column(column));
}

// Four elements of row `k`, from `column` on. For a packed matrix the column stride is that of panels.
uvec4 load_b(uint k, uint column) {
    if (WEIGHT_BITS != 0) return decode(load_coded(k, column), k);
    if (k >= k_end) return uvec4(0);
    column = clamp_column(column);
    uint across = PACKED ? column / PANEL * b.column_stride + column % PANEL : column * b.column_stride;
    uint at = b.offset + across + k * (PACKED ? PANEL : b.depth_stride);
    if (SIZE_LOG(WEIGHT_TYPE) == 1) return load_halves(b.address, at);
    if (INTEGERS) return QuadsIn(b.address).at[at >> 2];
    return floatBitsToUint(load_floats(ACCESS_OF(SLOT_B), b.address, at, b.column_stride, n - column));
}

// The weights' zero points for four columns.
ivec4 load_zeros(uint column) {
    column = clamp_column(column);
    return INTEGERS ? fetch_zeros(CONVOLVES ? batch * n + column : column, n - column) : ivec4(0);
}

// One step of k for four columns.
void accumulate(inout uvec4 sums, uint left, uvec4 right, ivec4 zeros) {
    if (INTEGERS) {
        UNROLLED(index, 4) {
            sums += uvec4((byte_of(TYPE, left, index) - x_zero) * (bytes_of(WEIGHT_TYPE, right, index) - zeros));
        }
    } else {
        sums = floatBitsToUint(uintBitsToFloat(sums) + uintBitsToFloat(left) * uintBitsToFloat(right));
    }
}

void emit_sums(uint row, uint column, uvec4 sums) {
    row += first_row;
    column += first_column;
    if (row >= m || column >= n) return;
    Row place = find_row(CONVOLVES ? row : batch * m + row);
    emit(place, CONVOLVES ? batch * n + column : column, n - column, part, sum_lanes(sums));
}
