// Values of every element type, and how they are converted, loaded and stored.
//
// A value is a uvec2: an integer extended to 64 bits, a boolean as 0 or 1, or a float's own encoding. A type code is
// 4 times the kind plus log2 of the size in bytes. Memory is touched in whole words, so that no device needs 8-bit or
// 16-bit storage. Only the variant compiled with FLOAT64 computes with f64; the other still moves it.

#include "integer.glsl"

#define REAL float
#define BIAS 127
#define FRACTION_BITS 23
#define TERMS(single, twice) single
#define TO_WORDS(x) uvec2(0, floatBitsToUint(x))
#define FROM_WORDS(words) uintBitsToFloat((words).y)
#define SHORT_MASK uvec2(0, 0xfffff000u)
#define ERFC_FIT { -0.000333150355, -0.000497142238, 0.00307963215, -0.00121720932, -0.0268374257, 0.119527078, \
    -0.310466518, 0.590228447, -0.883394464, 1.07400691 }
#include "real.glsl"

// The definitions for the widest type that a variant has stay, for its shaders to use.
#ifdef FLOAT64
#undef REAL
#undef BIAS
#undef FRACTION_BITS
#undef TERMS
#undef ERFC_FIT
#undef TO_WORDS
#undef FROM_WORDS
#undef SHORT_MASK
#define REAL double
#define BIAS 1023
#define FRACTION_BITS 20
#define TERMS(single, twice) twice
#define TO_WORDS(x) unpackDouble2x32(x)
#define FROM_WORDS(words) packDouble2x32(words)
#define SHORT_MASK uvec2(0xf8000000u, ~0u)
#define ERFC_FIT { -2.9899720844114533e-9lf, -1.3625838478763074e-9lf, 3.7117580087220394e-8lf, \
    4.2575172945714997e-8lf, -2.1584134251948162e-7lf, -4.011149500675881e-7lf, 9.8501874045355284e-7lf, \
    2.7593436512725856e-6lf, -4.7423126289197426e-6lf, -1.746752460495402e-5lf, 3.0395933600042993e-5lf, \
    0.00010756056294457399lf, -0.00027677738540929204lf, -0.00054830952320872196lf, 0.0030340619426476402lf, \
    -0.0012124166447237398lf, -0.0268272346202972lf, 0.11952776128820792lf, -0.31046726190070759lf, \
    0.59022835710408334lf, -0.88339445316988221lf, 1.0740069070883398lf }
#include "real.glsl"
#endif

const uint F16 = 4 * KIND_FLOAT + 1, BF16 = 4 * KIND_BRAIN_FLOAT + 1;
const uint F32 = 4 * KIND_FLOAT + 2, F64 = 4 * KIND_FLOAT + 3;
const uint U64 = 4 * KIND_UNSIGNED + 3, I64 = 4 * KIND_SIGNED + 3, BOOL = 4 * KIND_BOOL;

// Testing TYPES first lets the driver drop unused code before it unrolls an expression.
#define IS(type, candidate) ((TYPES & (1u << candidate)) != 0 && type == candidate)
#define IS_INTEGER(type) ((TYPES & ((1u << 4 * KIND_FLOAT) - 1)) != 0 && type < 4 * KIND_FLOAT)
#define IS_SIGNED(type) (type / 4 == KIND_SIGNED)
#define SIZE_LOG(type) (type % 4)

// The value whose encoding is in the low bits.
uvec2 wrap(uint type, uvec2 bits) {
    if (SIZE_LOG(type) == 3) return bits;
    uint unused = 32 - (8 << SIZE_LOG(type)), top = bits.x << unused;
    if (IS_SIGNED(type)) return uvec2(int(top) >> unused, int(top) >> 31);
    return uvec2(type == BOOL ? min(top, 1u) : top >> unused, 0);
}

// The 16-bit types are converted with integers, because devices differ in rounding and in flushing subnormal numbers.
float to_float(uint type, uvec2 value) {
    if (IS(type, F16)) {
        uint size = value.x & 0x7fffu;
        uint bits = (size << 13) + (size >= 0x7c00u ? 0x70000000u : 0x38000000u);
        return negate_if(value.x != size, size < 0x400u ? float(size) * exp2(-24.0) : uintBitsToFloat(bits));
    }
    return uintBitsToFloat(IS(type, BF16) ? value.x << 16 : value.x);
}

vec4 to_floats(uint type, uvec4 bits) {
    vec4 values;
    UNROLLED(lane, 4) values[lane] = to_float(type, uvec2(bits[lane], 0));
    return values;
}

uint shift_to_even(uint bits, uint count) {
    return (bits + (1u << (count - 1)) - 1 + ((bits >> count) & 1)) >> count;
}

uvec2 from_float(uint type, float x) {
    uint bits = floatBitsToUint(x);
    if (IS(type, F16)) {
        uint size = bits & 0x7fffffffu, normal = min(shift_to_even(size - 0x38000000u, 13), 0x7c00u);
        uint subnormal = uint(roundEven(abs(x) * exp2(24.0)));
        bits = (bits >> 31 << 15) | (is_nan(x) ? 0x7e00u : size < 0x38800000u ? subnormal : normal);
    }
    if (IS(type, BF16)) bits = is_nan(x) ? 0x7fc0u : shift_to_even(bits, 16);
    return uvec2(bits, 0);
}

// Only the sum rounds. SwiftShader's own conversion rounds twice from 2^31 up.
float word_to_float(uint word) {
    return float(word >> 16) * 65536.0 + float(word & 0xffffu);
}

// Rounds once: the bits that do not fit in a word only break ties.
float integer_to_float(uvec2 size) {
    if (size.y == 0) return word_to_float(size.x);
    uint spare = 31 - findMSB(size.y);
    uint top = (size.y << spare) | (size.x >> 1 >> (31 - spare)) | min(size.x << spare, 1u);
    return scale(word_to_float(top), int(32 - spare));
}

uvec2 convert(uint from, uint to, uvec2 value) {
    if (IS(to, BOOL)) {
        uint sign = 1u << ((8 << SIZE_LOG(from)) - 1) % 32;
        uvec2 ignored = IS_INTEGER(from) ? uvec2(0) : SIZE_LOG(from) == 3 ? uvec2(0, sign) : uvec2(sign, 0);
        return uvec2((value & ~ignored) != uvec2(0), 0);
    }
    if (IS_INTEGER(from)) {
        if (IS_INTEGER(to)) return wrap(to, value);
        bool negative = is_negative(IS_SIGNED(from), value);
        uvec2 size = negate_if(negative, value);
#ifdef FLOAT64
        if (to == F64) return unpackDouble2x32(negate_if(negative, double(size.y) * 4294967296.0lf + double(size.x)));
#endif
        return from_float(to, negate_if(negative, integer_to_float(size)));
    }
    float x = to_float(from, value);
#ifdef FLOAT64
    if (to == F64) return from == F64 ? value : unpackDouble2x32(double(x));
    if (from == F64 && IS_INTEGER(to)) return wrap(to, real_to_integer(packDouble2x32(value), to == U64));
    if (from == F64) x = float(packDouble2x32(value));
#endif
    return IS_INTEGER(to) ? wrap(to, real_to_integer(x, to == U64)) : from_float(to, x);
}

uint compare(uint type, uvec2 a, uvec2 b) {
    if (IS_INTEGER(type)) return compare_integer(IS_SIGNED(type), a, b);
#ifdef FLOAT64
    if (type == F64) return compare_real(packDouble2x32(a), packDouble2x32(b));
#endif
    return compare_real(to_float(type, a), to_float(type, b));
}

uvec2 load(uint type, uvec2 address, uint at) {
    if (SIZE_LOG(type) == 3) return PairsIn(address).at[at];
    uint word = WordsIn(address).at[at >> (2 - SIZE_LOG(type))];
    return wrap(type, uvec2(word >> (at << (3 + SIZE_LOG(type))) % 32, 0));
}

uvec4 split_halves(uvec2 pair) {
    return uvec4(pair & 0xffffu, pair >> 16).xzyw;
}

// The bits of the aligned vector of four 16-bit or 32-bit values that starts at element `at`.
uvec4 load_quad(uint type, uvec2 address, uint at) {
    return SIZE_LOG(type) == 2 ? QuadsIn(address).at[at >> 2] : split_halves(PairsIn(address).at[at >> 2]);
}

void store(uint type, uvec2 address, uint at, uvec2 value) {
    if (SIZE_LOG(type) == 3) {
        PairsOut(address).at[at] = value;
    } else if (SIZE_LOG(type) == 2) {
        WordsOut(address).at[at] = value.x;
    } else {
        // Other invocations may be writing the rest of the word.
        uint word = at >> (2 - SIZE_LOG(type)), shift = (at << (3 + SIZE_LOG(type))) % 32;
        uint mask = ((1u << (8 << SIZE_LOG(type))) - 1) << shift;
        atomicAnd(WordsOut(address).at[word], ~mask);
        atomicOr(WordsOut(address).at[word], (value.x << shift) & mask);
    }
}

// Stores four values of up to 32 bits as the `at`th aligned vector.
void store_quad(uint type, uvec2 address, uint at, uvec4 words) {
    if (SIZE_LOG(type) == 2) {
        QuadsOut(address).at[at] = words;
    } else if (SIZE_LOG(type) == 1) {
        PairsOut(address).at[at] = (words.xz & 0xffffu) | (words.yw << 16);
    } else {
        words = (words & 0xffu) << uvec4(0, 8, 16, 24);
        WordsOut(address).at[at] = words.x | words.y | words.z | words.w;
    }
}

// The values of LANES neighbouring columns.
struct Lanes {
    uvec2 at[4];
};

Lanes float_lanes(vec4 values) {
    uvec4 bits = floatBitsToUint(values);
    return Lanes(uvec2[](uvec2(bits.x, 0), uvec2(bits.y, 0), uvec2(bits.z, 0), uvec2(bits.w, 0)));
}

// Only the first `count` lanes exist, here and in `store_lanes`.
Lanes load_lanes(uint slot, uint type, uint at, uint count) {
    uvec2 address = P.tensors[slot].address;
    uint access = ACCESS_OF(slot), stride = access == ACCESS_BROADCAST ? 0 : P.tensors[slot].column_stride;
    Lanes lanes;
    if (access == ACCESS_VECTOR && (SIZE_LOG(type) == 1 || SIZE_LOG(type) == 2)) {
        uvec4 words = load_quad(type, address, at);
        UNROLLED(lane, 4) lanes.at[lane] = wrap(type, uvec2(words[lane], 0));
    } else {
        UNROLLED(lane, LANES) lanes.at[lane] = load(type, address, at + min(lane, count - 1) * stride);
    }
    return lanes;
}

// The low words of LANES values, all of which exist.
uvec4 load_bits(uint slot, uint type, uint at) {
    Lanes lanes = load_lanes(slot, type, at, LANES);
    uvec4 bits = uvec4(0);
    UNROLLED(lane, LANES) bits[lane] = lanes.at[lane].x;
    return bits;
}

void store_lanes(uint type, uint at, uint count, Lanes lanes) {
    uvec2 address = P.tensors[SLOT_OUT].address;
    uvec4 words = uvec4(lanes.at[0].x, lanes.at[1].x, lanes.at[2].x, lanes.at[3].x);
    if (ACCESS_OF(SLOT_OUT) != ACCESS_VECTOR || SIZE_LOG(type) == 3) {
        uint stride = P.tensors[SLOT_OUT].column_stride;
        UNROLLED(lane, LANES) if (lane < count) store(type, address, at + lane * stride, lanes.at[lane]);
    } else {
        store_quad(type, address, at >> 2, words);
    }
}
