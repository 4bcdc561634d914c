// The expression that ends every kernel.
//
// This is an interpreter whose program, CODE, is a specialization constant: the driver unrolls it into straight code.
// It is one loop, and each shader calls it from few places, since drivers inline everything before they fold.

#include "common.glsl"
#include "value.glsl"

#define USED(candidate) (((FLOAT_OPS | INTEGER_OPS) & (1u << (candidate % 32))) != 0 && op == candidate)
#define FIELD(code, name) ((code >> FIELD_BITS * name) % (1u << FIELD_BITS))

uvec2 quantize(uint type, float x, uvec2 zero) {
    uint highest = ~0u >> (32 - (8 << SIZE_LOG(type)) + uint(IS_SIGNED(type)));
    int lowest = IS_SIGNED(type) ? int(~highest) : 0;
    if (is_nan(x)) return uvec2(lowest, lowest >> 31);
    if (SIZE_LOG(type) < 2) {
        int sum = int(clamp(roundEven(x) + float(int(zero.x)), float(lowest), float(highest)));
        return uvec2(sum, sum >> 31);
    }
    uvec2 sum = add(real_to_integer(roundEven(clamp(x, -1e12, 1e12)), false), zero);
    uvec2 low = uvec2(lowest, lowest >> 31), high = uvec2(highest, 0);
    return compare_integer(true, sum, low) == LESS ? low : compare_integer(true, high, sum) == LESS ? high : sum;
}

uvec2 dequantize(uint type, uvec2 x, uvec2 zero, float scale) {
    uvec2 difference = add(x, negate_if(true, zero));
    bool negative = is_negative(true, difference);
    float whole = SIZE_LOG(type) < 2 ? float(int(difference.x))
        : negate_if(negative, float(negate_if(negative, difference).x));
    precise float product = whole * scale;
    return uvec2(floatBitsToUint(product), 0);
}

// `from` is the type of the first argument.
uvec2 apply(uint op, uint type, uint from, uvec2 a, uvec2 b, uvec2 c) {
    if (USED(OP_SELECT)) return a.x != 0 ? b : c;
    if (USED(OP_CAST)) return convert(from, type, a);
    if (USED(OP_EQUAL) || USED(OP_LESS) || USED(OP_LESS_EQUAL)) {
        uint wanted = (op == OP_LESS ? 0 : EQUAL) | (op == OP_EQUAL ? 0 : LESS);
        return uvec2((compare(from, a, b) & wanted) != 0, 0);
    }
    if (USED(OP_QUANTIZE)) return quantize(type, uintBitsToFloat(a.x), b);
    if (USED(OP_DEQUANTIZE)) return dequantize(from, a, b, uintBitsToFloat(c.x));
    if (IS_INTEGER(type)) return wrap(type, apply_integer(op, IS_SIGNED(type), a, b));
#ifdef FLOAT64
    if (type == F64) return unpackDouble2x32(apply_real(op, packDouble2x32(a), packDouble2x32(b)));
#endif
    return from_float(type, apply_real(op, to_float(type, a), to_float(type, b)));
}

// Leaves the first bad index that any invocation meets in the parameters, which start with the fault.
void report(uvec2 index) {
    WordsOut fault = WordsOut(push.params);
    if (atomicExchange(fault.at[2], 1) == 0) PairsOut(push.params).at[0] = index;
}

// Counts a negative index from the end of `depth`. One that is out of range is reported, and gives false.
bool resolve_index(uvec2 index, out uint chosen) {
    uvec2 resolved = is_negative(true, index) ? add(index, uvec2(P.depth, 0)) : index;
    bool inside = resolved.y == 0 && resolved.x < P.depth;
    if (!inside) report(index);
    chosen = resolved.x;
    return inside;
}

// Evaluates the expression for `count` columns from `column` on, and stores the results in copy `part` of the output.
void emit(Row row, uint column, uint count, uint part, Lanes body) {
    Lanes results[INSTRUCTIONS];
    UNROLLED(index, INSTRUCTIONS) {
        uint code = CODE[index], op = code >> FIELD_BITS * FIELD_OP, type = FIELD(code, FIELD_TYPE);
        Lanes result = body;
        if (op == OP_LOAD) {
            uint slot = SLOT_OPERANDS + FIELD(code, FIELD_A);
            result = load_lanes(slot, type, position(slot, row, column), count);
        } else if (op == OP_CONST) {
            uvec2 value = wrap(type, P.immediates[index]);
            result.at = uvec2[](value, value, value, value);
        } else if (op != OP_BODY && op != OP_ENTROPY && (FLOAT_OPS | INTEGER_OPS) != 0) {
            Lanes a = results[FIELD(code, FIELD_A)], b = results[FIELD(code, FIELD_B)];
            Lanes c = results[FIELD(code, FIELD_C)];
            UNROLLED(lane, LANES) {
                result.at[lane] = apply(op, type, FIELD(code, FIELD_FROM), a.at[lane], b.at[lane], c.at[lane]);
            }
        }
        results[index] = result;
    }
    uint at = position(SLOT_OUT, row, column) + part * P.tensors[SLOT_OUT].depth_stride;
    store_lanes(FIELD(CODE[INSTRUCTIONS - 1], FIELD_TYPE), at, count, results[INSTRUCTIONS - 1]);
}
