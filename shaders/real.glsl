// Floating-point functions, included once for float and once for double.
//
// Vulkan allows the built-in ones large errors, and leaves their results undefined at the edges. These use basic
// arithmetic alone. Special values are recognised by their bits, since a compiler may assume that there are none.
//
// The includer defines REAL, BIAS, FRACTION_BITS (those in the high word), TERMS(single, double), ERFC_FIT, and
// TO_WORDS and FROM_WORDS, which put the sign at the top of `y`. SHORT_MASK keeps half of a significand.

#define EXPONENT_MASK (uint(2 * BIAS + 1) << FRACTION_BITS)
#define POWER_OF_TWO(n) FROM_WORDS(uvec2(0, uint((n) + BIAS) << FRACTION_BITS))
#define INFINITY FROM_WORDS(uvec2(0, EXPONENT_MASK))
#define NAN FROM_WORDS(uvec2(0, 0x7fffffffu))
// The high part is short, so that its product with any exponent is exact.
#define LN2_HIGH REAL(0.693145751953125lf)
#define LN2_LOW REAL(1.4286068203094172e-6lf)

uint magnitude_bits(REAL x) {
    uvec2 words = TO_WORDS(x);
    return (words.y & 0x7fffffffu) | min(words.x, 1u);
}

bool is_nan(REAL x) {
    return magnitude_bits(x) > EXPONENT_MASK;
}

bool is_infinite(REAL x) {
    return magnitude_bits(x) == EXPONENT_MASK;
}

bool has_sign(REAL x) {
    return int(TO_WORDS(x).y) < 0;
}

REAL negate_if(bool negate, REAL x) {
    return FROM_WORDS(TO_WORDS(x) ^ uvec2(0, negate ? 0x80000000u : 0u));
}

// Mesa 25.0's lavapipe rounds a double's ties toward zero if subgroups are wide.
REAL round_to_even(REAL x) {
    REAL size = abs(x);
    bool is_tie = BIAS > 127 && size - floor(size) == REAL(0.5);
    return is_tie ? negate_if(has_sign(x), REAL(2) * floor(REAL(0.5) * size + REAL(0.5))) : roundEven(x);
}

// The product of two shortened numbers is exact.
REAL shorten(REAL x) {
    return FROM_WORDS(TO_WORDS(x) & SHORT_MASK);
}

// x 2^n. Two steps reach the subnormal numbers and infinity.
REAL scale(REAL x, int n) {
    precise REAL scaled = x * POWER_OF_TWO(n >> 1) * POWER_OF_TWO(n - (n >> 1));
    return scaled;
}

// A GPU multiplies by a reciprocal, which puts 41 / 41 below 1. Dividing what that leaves of `a` corrects it. The
// remainder comes from exact products of halves, since `fma` need not be fused.
REAL divided(REAL a, REAL b) {
    // Vulkan promises nothing if the reciprocal is subnormal.
    REAL factor = abs(b) > POWER_OF_TWO(BIAS - 1) ? REAL(0.25) : REAL(1);
    precise REAL top = a * factor, bottom = b * factor, reciprocal = 1 / bottom, guess = top * reciprocal;
    REAL guess_high = shorten(guess), bottom_high = shorten(bottom);
    precise REAL guess_low = guess - guess_high, bottom_low = bottom - bottom_high;
    precise REAL left = top - guess_high * bottom_high - guess_high * bottom_low - guess_low * bottom_high;
    precise REAL better = guess + (left - guess_low * bottom_low) * reciprocal;
    bool underflows = min(abs(guess), min(abs(top), abs(bottom))) < POWER_OF_TWO(TERMS(50, 110) - BIAS);
    return magnitude_bits(better) >= EXPONENT_MASK || underflows ? top / bottom : better;
}

// The significand of a positive x, in [1, 2).
REAL split(REAL x, out int exponent) {
    bool subnormal = (TO_WORDS(x).y & EXPONENT_MASK) == 0;
    uvec2 words = TO_WORDS(subnormal ? x * POWER_OF_TWO(60) : x);
    exponent = int(words.y >> FRACTION_BITS) - BIAS - (subnormal ? 60 : 0);
    return FROM_WORDS(uvec2(words.x, (words.y & ~EXPONENT_MASK) | (uint(BIAS) << FRACTION_BITS)));
}

// The whole part of x in [0, 2^64), or the largest u64 above that.
uvec2 whole_part(REAL x) {
    if (x >= POWER_OF_TWO(64)) return uvec2(~0u);
    REAL high = floor(x * POWER_OF_TWO(-32));
    precise REAL low = x - high * POWER_OF_TWO(32);
    return uvec2(uint(low), uint(high));
}

// e^x - 1 for |x| up to 0.35.
REAL exp_series(REAL x) {
    const uint terms = TERMS(7, 13);
    REAL sum = 1, factorial = 1;
    UNROLLED(n, terms - 2) {
        factorial *= REAL(terms - n);
        sum = sum * x + factorial;
    }
    return x + x * x * (sum * (REAL(0.5) / factorial));
}

// e^(high + low), where `low` is small or a small share of `high`.
REAL exp_of_sum(REAL high, REAL low) {
    const REAL limit = REAL(BIAS + 60) * LN2_HIGH;
    REAL n = roundEven((high + low) * REAL(1.4426950408889634lf));
    precise REAL rest = (high - n * LN2_HIGH) + (low - n * LN2_LOW);
    REAL result = scale(1 + exp_series(rest), int(n));
    return is_nan(high) ? high : high > limit ? INFINITY : high < -limit ? REAL(0) : result;
}

REAL exponential(REAL x) {
    return exp_of_sum(x, REAL(0));
}

REAL exponential_minus_one(REAL x) {
    return !is_nan(x) && abs(x) < REAL(0.35) ? exp_series(x) : exponential(x) - 1;
}

// log x, for x of zero or more, as a short result and what it leaves. The extra bits are for `power`.
REAL log_in_parts(REAL x, out REAL low) {
    int exponent;
    REAL m = split(x, exponent);
    bool halve = m > REAL(1.41421356);
    m = halve ? m * REAL(0.5) : m;
    REAL e = REAL(exponent + int(halve));

    // log m = 2 atanh s.
    precise REAL above = m - 1, below = m + 1;
    REAL s = above / below, s_high = shorten(s), below_high = shorten(below);
    precise REAL s_low = (above - s_high * below_high - s_high * (m - (below_high - 1))) / below;
    const uint terms = TERMS(5, 11);
    REAL tail = 0;
    UNROLLED(n, terms) tail = (tail + 2 / REAL(2 * (terms - n) + 1)) * (s * s);
    REAL rest = 2 * s_low + tail * s + e * LN2_LOW;

    REAL high = shorten(e * LN2_HIGH + 2 * s_high + rest);
    precise REAL left = e * LN2_HIGH - high + 2 * s_high + rest;
    low = left;
    return x == 0 ? -INFINITY : is_infinite(x) ? x : high;
}

REAL logarithm(REAL x) {
    REAL low;
    REAL high = log_in_parts(abs(x), low);
    return is_nan(x) || x < 0 ? NAN : high + low;
}

// The second term gives back what rounding the sum lost.
REAL logarithm_of_one_plus(REAL x) {
    precise REAL sum = 1 + x, lost = x - (sum - 1);
    return logarithm(sum) + (sum == 0 || x > REAL(1e30) ? REAL(0) : lost / sum);
}

REAL logarithm_of_sum(REAL a, REAL b) {
    REAL rest = logarithm_of_one_plus(exponential(a == b ? REAL(0) : -abs(a - b)));
    return is_nan(a) || is_nan(b) ? NAN : max(a, b) + rest;
}

REAL power(REAL base, REAL exponent) {
    bool whole = floor(exponent) == exponent;
    bool odd = whole && 2 * floor(exponent * REAL(0.5)) != exponent;
    REAL size = abs(base), result = 1;
    if (whole && exponent >= 0 && exponent < 16) {
        // Quicker, and exact where the result can be.
        UNROLLED(bit, 4) result *= result * ((uint(exponent) & (8u >> bit)) != 0 ? size : REAL(1));
    } else if (size != 1) {
        REAL low;
        REAL high = log_in_parts(size, low), exponent_high = shorten(exponent);
        precise REAL rest = (exponent - exponent_high) * high + exponent * low;
        result = exp_of_sum(exponent_high * high, rest);
    }
    if (magnitude_bits(exponent) == 0 || TO_WORDS(base) == TO_WORDS(REAL(1))) return REAL(1);
    if (is_nan(base) || is_nan(exponent) || (base < 0 && !whole && !is_infinite(base))) return NAN;
    return negate_if(odd && has_sign(base), result);
}

REAL hyperbolic_tangent(REAL x) {
    REAL grown = exponential_minus_one(2 * min(abs(x), REAL(20)));
    return is_nan(x) ? x : negate_if(has_sign(x), min(grown / (grown + 2), REAL(1)));
}

REAL sigmoid(REAL x) {
    REAL small = exponential(-abs(x));
    return (has_sign(x) ? small : REAL(1)) / (1 + small);
}

// erfc(x √weight) for x of zero or more. The weight is a power of two, so the square loses nothing to it.
REAL error_tail(REAL x, REAL weight, REAL root_of_weight) {
    x = min(x, REAL(40));
    // The fit is a Chebyshev interpolant of (z + 3) e^(z²) erfc z in (z - 3) / (z + 3).
    const REAL fit[] = ERFC_FIT;
    REAL z = x * root_of_weight, reciprocal = 1 / (z + 3), sum = 0;
    UNROLLED(n, fit.length()) sum = sum * ((z - 3) * reciprocal) + fit[n];
    REAL high = shorten(x);
    precise REAL rest = (high - x) * (high + x);
    return exp_of_sum(-weight * high * high, weight * rest) * (sum * reciprocal);
}

REAL error_function(REAL x) {
    const uint terms = TERMS(6, 12);
    REAL series = 0;
    UNROLLED(n, terms) series = 1 / REAL(2 * (terms - n) - 1) - series * (x * x) * (1 / REAL(terms - n));
    REAL far = negate_if(has_sign(x), 1 - error_tail(abs(x), REAL(1), REAL(1)));
    return is_nan(x) ? x : abs(x) < REAL(0.5) ? REAL(1.1283791670955126lf) * x * series : far;
}

REAL gelu(REAL x) {
    REAL tail = REAL(0.5) * error_tail(abs(x), REAL(0.5), REAL(0.70710678118654752lf));
    precise REAL result = x * (has_sign(x) ? tail : 1 - tail);
    return result;
}

// sin(x + turns π / 2) for x of zero or more.
REAL sine(REAL x, uint turns) {
    REAL angle = x;
    if (x > REAL(0.785)) {
        int exponent;
        uvec2 significand = whole_part(split(x, exponent) * POWER_OF_TWO(63));
        uvec4 fraction;
        bool below;
        turns += quarter_turns(significand, min(exponent, BIAS), fraction, below);
        angle = 0;
        UNROLLED(word, 4) angle = angle * POWER_OF_TWO(-32) + REAL(fraction[word]);
        angle = negate_if(below, angle * POWER_OF_TWO(-30) * REAL(1.5707963267948966lf));
    }
    const uint terms = TERMS(5, 9);
    bool cosine = (turns & 1) != 0;
    REAL series = 1;
    UNROLLED(n, terms) {
        REAL even = REAL(2 * (terms - n));
        series = 1 - series * (angle * angle) * (cosine ? 1 / (even * (even - 1)) : 1 / (even * (even + 1)));
    }
    return magnitude_bits(x) >= EXPONENT_MASK ? NAN : negate_if((turns & 2) != 0, cosine ? series : angle * series);
}

// The angle is measured from the nearest of 0, π / 4 and π / 2.
REAL arc_tangent(REAL x) {
    REAL size = min(abs(x), REAL(1e30));
    uint eighths = uint(size > REAL(0.41421356)) + uint(size > REAL(2.41421356));
    REAL t = eighths == 0 ? size : eighths == 1 ? (size - 1) / (size + 1) : -1 / size, series = 0;
    const uint terms = TERMS(9, 21);
    UNROLLED(n, terms) series = 1 / REAL(2 * (terms - n) - 1) - series * (t * t);
    return is_nan(x) ? x : negate_if(has_sign(x), REAL(eighths) * REAL(0.78539816339744831lf) + t * series);
}

// As C's `fmod`. Each subtraction is exact and clears at least one bit.
REAL remainder(REAL dividend, REAL divisor) {
    if (magnitude_bits(dividend) >= EXPONENT_MASK || is_nan(divisor) || divisor == 0) return NAN;
    int exponent;
    REAL left = abs(dividend), size = abs(divisor), significand = split(size, exponent);
    for (int bits = 2 * BIAS + 60; bits > 0 && left >= size; bits--) {
        bool passes = significand > split(left, exponent);
        left -= scale(significand, exponent - int(passes));
    }
    return negate_if(has_sign(dividend), left);
}

// As `Op::Max` if `largest`, else as `Op::Min`.
REAL extreme(bool largest, REAL a, REAL b) {
    return is_nan(a) ? a : is_nan(b) ? b : largest ? max(a, b) : min(a, b);
}

#define ENABLED(candidate) ((FLOAT_OPS & (1u << (candidate % 32))) != 0 && op == candidate)

// Any operation whose arguments and result are floats.
REAL apply_real(uint op, REAL a, REAL b) {
    // Every result is rounded, so the driver must not fuse a product into a sum.
    precise REAL sum = a + b, difference = a - b, product = a * b;
    REAL result = a;
    if (ENABLED(OP_ADD)) result = sum;
    if (ENABLED(OP_SUB)) result = difference;
    if (ENABLED(OP_MUL)) result = product;
    if (ENABLED(OP_DIV)) result = divided(a, b);
    if (ENABLED(OP_NEG) || ENABLED(OP_ABS)) result = negate_if(op == OP_NEG || has_sign(a), a);
    if (ENABLED(OP_MAX) || ENABLED(OP_MIN)) result = extreme(op == OP_MAX, a, b);
    if (ENABLED(OP_SQRT)) result = a < 0 ? NAN : sqrt(a);
    if (ENABLED(OP_EXP)) result = exponential(a);
    if (ENABLED(OP_EXPM1)) result = exponential_minus_one(a);
    if (ENABLED(OP_LOG)) result = logarithm(a);
    if (ENABLED(OP_LOG1P)) result = logarithm_of_one_plus(a);
    if (ENABLED(OP_LOG_ADD_EXP)) result = logarithm_of_sum(a, b);
    if (ENABLED(OP_ATAN)) result = arc_tangent(a);
    if (ENABLED(OP_TANH)) result = hyperbolic_tangent(a);
    if (ENABLED(OP_SIGMOID)) result = sigmoid(a);
    if (ENABLED(OP_ERF)) result = error_function(a);
    if (ENABLED(OP_GELU)) result = gelu(a);
    if (ENABLED(OP_SIN) || ENABLED(OP_COS)) {
        result = negate_if(op == OP_SIN && has_sign(a), sine(abs(a), uint(op == OP_COS)));
    }
    if (ENABLED(OP_FLOOR)) result = floor(a);
    if (ENABLED(OP_CEIL)) result = ceil(a);
    if (ENABLED(OP_ROUND)) result = round_to_even(a);
    if (ENABLED(OP_REM)) result = remainder(a, b);
    if (ENABLED(OP_POW)) result = power(a, b);
    return result;
}

uint compare_real(REAL a, REAL b) {
    uint nans = (is_nan(a) ? FIRST_IS_NAN : 0) | (is_nan(b) ? SECOND_IS_NAN : 0);
    return nans != 0 ? nans : a < b ? LESS : a == b ? EQUAL : GREATER;
}

// Truncates and saturates to u64 or i64. NaN gives zero.
uvec2 real_to_integer(REAL x, bool to_u64) {
    uvec2 size = whole_part(abs(x));
    if (is_nan(x) || (to_u64 && has_sign(x))) return uvec2(0);
    if (to_u64) return size;
    if (int(size.y) < 0) return has_sign(x) ? uvec2(0, 0x80000000u) : uvec2(~0u, 0x7fffffffu);
    return negate_if(has_sign(x), size);
}

#undef ENABLED
