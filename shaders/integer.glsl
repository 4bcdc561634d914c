// 64-bit integers as pairs of words, low first, so that no device needs shaderInt64.
//
// Narrower types are extended to this form. The driver drops the work on high words that nothing reads.

// What a comparison finds. Only floats give the last two, and they may give both.
const uint LESS = 1, EQUAL = 2, GREATER = 4, FIRST_IS_NAN = 8, SECOND_IS_NAN = 16;

uvec2 add(uvec2 a, uvec2 b) {
    uint low = a.x + b.x;
    return uvec2(low, a.y + b.y + uint(low < a.x));
}

uvec2 negate_if(bool negate, uvec2 a) {
    return negate ? add(~a, uvec2(1, 0)) : a;
}

uvec2 multiply(uvec2 a, uvec2 b) {
    uint high, low;
    umulExtended(a.x, b.x, high, low);
    return uvec2(low, high + a.x * b.y + a.y * b.x);
}

bool is_negative(bool is_signed, uvec2 a) {
    return is_signed && int(a.y) < 0;
}

uint compare_integer(bool is_signed, uvec2 a, uvec2 b) {
    bool less = a.y == b.y ? a.x < b.x : is_signed ? int(a.y) < int(b.y) : a.y < b.y;
    return less ? LESS : a == b ? EQUAL : GREATER;
}

// Truncates. Division by zero gives zero, and so does its remainder.
uvec2 divide(bool is_signed, uvec2 a, uvec2 b, out uvec2 left) {
    bool a_negative = is_negative(is_signed, a), b_negative = is_negative(is_signed, b);
    a = negate_if(a_negative, a);
    b = negate_if(b_negative, b);
    left = uvec2(0);
    if (b == uvec2(0)) return b;
    if ((a.y | b.y) == 0) {
        left.x = a.x % b.x;
        a.x /= b.x;
    } else {
        // The dividend's bits move into `left` as the quotient's take their place.
        [[dont_unroll]] for (uint bit = 0; bit < 64; bit++) {
            left = add(left, left) | uvec2(a.y >> 31, 0);
            bool fits = compare_integer(false, left, b) != LESS;
            left = fits ? add(left, negate_if(true, b)) : left;
            a = add(a, a) | uvec2(fits, 0);
        }
    }
    left = negate_if(a_negative, left);
    return negate_if(a_negative != b_negative, a);
}

uvec2 power(bool is_signed, uvec2 base, uvec2 exponent) {
    bool inverts = is_negative(is_signed, exponent);
    if (inverts && base != uvec2(1, 0) && base != uvec2(~0u)) return uvec2(0);
    uvec2 result = uvec2(1, 0);
    for (uvec2 bits = negate_if(inverts, exponent); bits != uvec2(0); bits = (bits >> 1) | uvec2(bits.y << 31, 0)) {
        result = (bits.x & 1) != 0 ? multiply(result, base) : result;
        base = multiply(base, base);
    }
    return result;
}

uvec2 shift(bool left, bool is_signed, uvec2 a, uvec2 count) {
    uint fill = !left && is_negative(is_signed, a) ? ~0u : 0u, bits = count.x % 32;
    if (count.y != 0 || count.x >= 64) return uvec2(fill);
    if (count.x >= 32) a = left ? uvec2(0, a.x) : uvec2(a.y, fill);
    return left ? a << bits | uvec2(0, a.x >> 1 >> (31 - bits)) : a >> bits | uvec2(a.y, fill) << 1 << (31 - bits);
}

#define ENABLED(candidate) ((INTEGER_OPS & (1u << (candidate % 32))) != 0 && op == candidate)

// Any operation whose arguments and result are integers or booleans. The caller wraps the result.
uvec2 apply_integer(uint op, bool is_signed, uvec2 a, uvec2 b) {
    uvec2 result = a;
    if (ENABLED(OP_NEG) || ENABLED(OP_ABS)) result = negate_if(op == OP_NEG || is_negative(is_signed, a), a);
    if (ENABLED(OP_ADD) || ENABLED(OP_SUB)) result = add(a, negate_if(op == OP_SUB, b));
    if (ENABLED(OP_MUL)) result = multiply(a, b);
    if (ENABLED(OP_DIV) || ENABLED(OP_REM)) {
        uvec2 left;
        uvec2 quotient = divide(is_signed, a, b, left);
        result = op == OP_DIV ? quotient : left;
    }
    if (ENABLED(OP_POW)) result = power(is_signed, a, b);
    if (ENABLED(OP_MAX) || ENABLED(OP_MIN)) {
        result = (compare_integer(is_signed, a, b) == LESS) == (op == OP_MAX) ? b : a;
    }
    if (ENABLED(OP_NOT)) result = a ^ uvec2(1, 0);
    if (ENABLED(OP_AND)) result = a & b;
    if (ENABLED(OP_OR)) result = a | b;
    if (ENABLED(OP_XOR)) result = a ^ b;
    if (ENABLED(OP_SHIFT_LEFT) || ENABLED(OP_SHIFT_RIGHT)) result = shift(op == OP_SHIFT_LEFT, is_signed, a, b);
    return result;
}

#undef ENABLED

// The bits of 2 / π, after 96 zeros.
const uint TWO_OVER_PI[] = {
    0u, 0u, 0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u, 0xfe5163abu, 0xdebbc561u,
    0xb7246e3au, 0x424dd2e0u, 0x06492eeau, 0x09d1921cu, 0xfe1deb1cu, 0xb129a73eu, 0xe88235f5u, 0x2ebb4484u, 0xe99c7026u,
    0xb45f7e41u, 0x3991d639u, 0x835339f4u, 0x9c845f8bu, 0xbdf9283bu, 0x1ff897ffu, 0xde05980fu, 0xef2f118bu, 0x5a0a6d1fu,
    0x6d367ecfu, 0x27cb09b7u, 0x4f463f66u, 0x9e5fea2du, 0x7527bac7u, 0xebe5f17bu, 0x3d0739f7u, 0x8a5292eau, 0x6bfb5fb1u,
};

// The multiple of π / 2 nearest to the angle `significand` 2^(exponent - 63), modulo 4.
//
// The angle lies `fraction` 2^-126 quarter turns above it, or `below`. Only 160 bits of 2 / π matter: earlier ones
// add whole turns, and later ones too little.
uint quarter_turns(uvec2 significand, int exponent, out uvec4 fraction, out bool below) {
    uint start = uint(exponent + 31), word = start / 32, shift = start % 32;
    uint product[5] = {0, 0, 0, 0, 0};
    UNROLLED(i, 2) {
        uint carry = 0;
        UNROLLED(j, 5 - i) {
            uint factor = (TWO_OVER_PI[word + 4 - j] << shift) | (TWO_OVER_PI[word + 5 - j] >> 1 >> (31 - shift));
            uvec2 term = multiply(uvec2(significand[i], 0), uvec2(factor, 0));
            uvec2 sum = add(add(term, uvec2(product[i + j], 0)), uvec2(carry, 0));
            product[i + j] = sum.x;
            carry = sum.y;
        }
    }
    below = (product[4] & (1u << 29)) != 0;
    fraction = uvec4(product[1], product[2], product[3], product[4]) ^ (below ? ~0u : 0u);
    fraction.w &= (1u << 30) - 1;
    return (product[4] >> 30) + uint(below);
}
