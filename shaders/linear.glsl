// What the linear kernels share: their numbers, their 64-bit addressing, and loading and storing fours.
//
// Inputs have type TYPE and results OUT_TYPE, in pairs if COMPLEX. They compute in REAL, which is double in the variant
// compiled with FLOAT64. Alignment is tested where memory is touched, so it never changes the order of a sum.

#define IN_PLACE
#include "common.glsl"
#include "value.glsl"

POINTER(16) restrict readonly buffer LinearIn { LinearParams params; };
#define L LinearIn(push.params).params

// A real part and an imaginary one. An i32 is instead `x + 65536 y`, which lets i8 products be added as floats, exactly
// and at their speed, as long as no more than 1024 are added before `plus` takes over.
#ifdef FLOAT64
#define NUMBER dvec2
const uint WORKING = F64;
#else
#define NUMBER vec2
const uint WORKING = F32;
#endif

const uint I32 = 4 * KIND_SIGNED + 2;
const bool INTEGER = OUT_TYPE == I32 && TYPE < F16;
const uint PARTS = 1 + COMPLEX;

NUMBER from_integer(int value) {
    return NUMBER(value & 0xffff, value >> 16);
}

int to_integer(NUMBER value) {
    return int(value.x) + (int(value.y) << 16);
}

NUMBER plus(NUMBER a, NUMBER b) {
    return INTEGER ? from_integer(to_integer(a) + to_integer(b)) : NUMBER(a.x + b.x, COMPLEX != 0 ? a.y + b.y : 0);
}

NUMBER multiply_add(NUMBER a, NUMBER b, NUMBER sum) {
    if (COMPLEX == 0) return NUMBER(fma(a.x, b.x, sum.x), 0);
    return fma(a.yy, NUMBER(-b.y, b.x), fma(a.xx, b, sum));
}

// A factor with no imaginary part multiplies as a real.
NUMBER times(NUMBER factor, NUMBER value) {
    if (INTEGER) return from_integer(to_integer(factor) * to_integer(value));
    return COMPLEX == 0 || factor.y == 0 ? factor.x * value : multiply_add(factor, value, NUMBER(0));
}

// An element's bits are its real part's value, then its imaginary part's.
REAL decode_part(uint type, uvec2 value) {
#ifdef FLOAT64
    if (type == F64) return packDouble2x32(value);
#endif
    return INTEGER && type != WORKING ? REAL(int(value.x)) : REAL(to_float(type, value));
}

uvec2 encode_part(uint type, REAL value) {
#ifdef FLOAT64
    if (type == F64) return unpackDouble2x32(value);
#endif
    return from_float(type, float(value));
}

NUMBER decode(uint type, uvec4 bits) {
    if (INTEGER && type == I32) return from_integer(int(bits.x));
    return NUMBER(decode_part(type, bits.xy), COMPLEX != 0 ? decode_part(type, bits.zw) : 0);
}

uvec4 encode(uint type, NUMBER value) {
    return INTEGER ? uvec4(to_integer(value), 0, 0, 0) : uvec4(encode_part(type, value.x), encode_part(type, value.y));
}

uvec2 advance(uvec2 address, uvec2 stride, uint count) {
    return add(address, multiply(stride, uvec2(count, 0)));
}

uvec2 locate(uint operand, uint member, uint row, uint column) {
    Strides strides = L.operands[operand].strides;
    uvec2 start = advance(L.operands[operand].start, strides.member, member), list = L.operands[operand].list;
    if (list != uvec2(0)) start = add(start, PairsIn(list).at[member]);
    return advance(advance(start, strides.row, row), strides.column, column);
}

// `load` and `store` count elements from a whole word.
#define IN_WORD(type, address) uvec2(address.x & ~3u, address.y), (address.x % 4 >> SIZE_LOG(type))

uvec4 load_bits(uint type, bool is_complex, uvec2 address) {
    return uvec4(load(type, IN_WORD(type, address)), is_complex ? load(type, IN_WORD(type, address) + 1) : uvec2(0));
}

void store_bits(uint type, bool is_complex, uvec2 address, uvec4 bits) {
    store(type, IN_WORD(type, address), bits.xy);
    if (is_complex) store(type, IN_WORD(type, address) + 1, bits.zw);
}

NUMBER factor(uint index) {
    Scalar scalar = L.factors[index];
    if (scalar.address == uvec2(0)) return decode(INTEGER ? I32 : WORKING, uvec4(scalar.re, scalar.im));
    return decode(INTEGER ? I32 : scalar.type, load_bits(scalar.type, scalar.is_complex != 0, scalar.address));
}

// Four elements, `stride` bytes apart, of which the first `count` exist. The others are zero when loaded.
struct FourBits {
    uvec4 at[4];
};

struct Four {
    NUMBER at[4];
};

const Four ZEROS = Four(NUMBER[](NUMBER(0), NUMBER(0), NUMBER(0), NUMBER(0)));
const FourBits NO_BITS = FourBits(uvec4[](uvec4(0), uvec4(0), uvec4(0), uvec4(0)));

bool is_vector(uint type, uvec2 address, uvec2 stride, uint count) {
    uint size = PARTS << SIZE_LOG(type);
    return count >= 4 && stride == uvec2(size, 0) && address.x % min(4 * size, 16) == 0;
}

// A vector's words as they lie in memory, for `unpack`.
FourBits load_vector(uint type, uvec2 address) {
    uint size = PARTS << SIZE_LOG(type);
    FourBits words = NO_BITS;
    if (size == 1) words.at[0].x = WordsIn(address).at[0];
    if (size == 2) words.at[0].xy = PairsIn(address).at[0];
    UNROLLED(quad, size / 4) words.at[quad] = QuadsIn(address).at[quad];
    return words;
}

FourBits unpack(uint type, FourBits words) {
    FourBits four;
    UNROLLED(lane, 4) UNROLLED(part, PARTS) {
        uint byte = (lane * PARTS + part) << SIZE_LOG(type);
        uvec4 quad = words.at[byte / 16];
        uvec2 value = wrap(type, uvec2(quad[byte / 4 % 4] >> byte % 4 * 8, quad[byte / 4 % 4 | 1]));
        four.at[lane] = part == 0 ? uvec4(value, 0, 0) : uvec4(four.at[lane].xy, value);
    }
    return four;
}

FourBits load_singly(uint type, uvec2 address, uvec2 stride, uint count) {
    FourBits four = NO_BITS;
    // Missing lanes read the last element again, so that no load waits for a branch.
    if (count > 0) UNROLLED(lane, 4) {
        uvec4 bits = load_bits(type, COMPLEX != 0, address);
        four.at[lane] = lane < count ? bits : uvec4(0);
        address = add(address, lane + 1 < count ? stride : uvec2(0));
    }
    return four;
}

FourBits load_four_bits(uint type, uvec2 address, uvec2 stride, uint count) {
    if (is_vector(type, address, stride, count)) return unpack(type, load_vector(type, address));
    return load_singly(type, address, stride, count);
}

void store_four_bits(uint type, uvec2 address, uvec2 stride, uint count, FourBits four) {
    uint size = PARTS << SIZE_LOG(type);
    uvec4 low = uvec4(four.at[0].x, four.at[1].x, four.at[2].x, four.at[3].x);
    if (!is_vector(type, address, stride, count)) {
        UNROLLED(lane, 4) {
            if (lane < count) store_bits(type, COMPLEX != 0, advance(address, stride, lane), four.at[lane]);
        }
    } else if (size <= 4) {
        store_quad(type, address, 0, low);
    } else if (size == 16) {
        UNROLLED(lane, 4) QuadsOut(address).at[lane] = four.at[lane];
    } else {
        UNROLLED(pair, 2) {
            uvec4 first = four.at[2 * pair], second = four.at[2 * pair + 1];
            QuadsOut(address).at[pair] = COMPLEX != 0 ? uvec4(first.xz, second.xz) : uvec4(first.xy, second.xy);
        }
    }
}

Four decode_four(uint operand, uint type, FourBits bits) {
    Four four;
    UNROLLED(lane, 4) {
        four.at[lane] = decode(type, bits.at[lane]);
        if (COMPLEX != 0 && L.operands[operand].conjugate != 0) four.at[lane].y = -four.at[lane].y;
    }
    return four;
}

Four load_four(uint operand, uint type, uvec2 address, uvec2 stride, uint count) {
    return decode_four(operand, type, load_four_bits(type, address, stride, count));
}

// Up to four rows of one column of one member.
struct Place {
    uint member, row, column, count;
};

#define ROWS(operand, place) \
    locate(operand, place.member, place.row, place.column), L.operands[operand].strides.row, place.count

Four load_rows(uint operand, uint type, Place place) {
    return load_four(operand, type, ROWS(operand, place));
}

void store_rows(uint operand, Place place, Four four) {
    FourBits bits;
    UNROLLED(lane, 4) bits.at[lane] = encode(OUT_TYPE, four.at[lane]);
    store_four_bits(OUT_TYPE, ROWS(operand, place), bits);
}

#include "linear_shaped.glsl"

// Stores `alpha values + beta C` in OUT. The values are zero if alpha is.
void finish(Place place, NUMBER alpha, Four values) {
    NUMBER beta = factor(1);
    if (SHAPED_OUT) {
        finish_triangle(place, alpha, beta, values);
        return;
    }
    Four old = ZEROS;
    if (beta != NUMBER(0)) old = load_rows(OPERAND_C, OUT_TYPE, place);
    UNROLLED(lane, 4) values.at[lane] = plus(times(alpha, values.at[lane]), times(beta, old.at[lane]));
    store_rows(OPERAND_OUT, place, values);
}

// Where one part of the depth leaves its result for a later pass, in REALs.
uvec2 locate_partial(Place place, uint part) {
    uvec2 first = locate(OPERAND_PARTIALS, place.member, place.row, place.column);
    return advance(first, L.operands[OPERAND_PARTIALS].strides.depth, part);
}

void store_partial_sum(uvec2 address, NUMBER sum) {
    uvec4 bits = uvec4(encode_part(WORKING, sum.x), encode_part(WORKING, sum.y));
    store_bits(WORKING, COMPLEX != 0 || INTEGER, address, bits);
}
