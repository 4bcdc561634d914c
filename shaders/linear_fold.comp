#version 460
#extension GL_GOOGLE_include_directive : require
// Folds, dots, and products with few columns or few elements, by the Total in MODE.
//
// A team folds one part of one output's depth, and its members take turns, four elements at a time. With several
// parts, a second pass folds the partial results in the same way. Teams are parameters, so one pipeline has all sizes.

#include "linear.glsl"

// Steps are added in blocks of this many, so that no running sum grows far beyond its terms.
const uint BLOCK = 32;
const bool FINDS_INDEX = MODE == TOTAL_LARGEST || MODE == TOTAL_SMALLEST;

// A norm keeps three sums of squares. Sizes from 2^EDGE up are divided by 2^SHIFT, and those below 2^-EDGE multiplied
// by it, so that no square and no sum of 2^32 of them overflows or is subnormal.
const int EDGE = TERMS(40, 400), SHIFT = TERMS(86, 600);

struct Share {
    // Of products or magnitudes; a norm's plain and large squares.
    NUMBER sum;
    REAL small;
    // The best element's key, which is larger the better it is, and in `z` its index.
    uvec3 best;
};

const Share NOTHING = Share(NUMBER(0), REAL(0), uvec3(0, 0, ~0u));

Share combine(uint fold, Share a, Share b) {
    if (FINDS_INDEX) {
        uint order = compare_integer(false, a.best.xy, b.best.xy);
        return Share(NUMBER(0), 0, order == GREATER || (order == EQUAL && a.best.z < b.best.z) ? a.best : b.best);
    }
    if (MODE == TOTAL_NORM) return Share(a.sum + b.sum, a.small + b.small, NOTHING.best);
    return Share(plus(a.sum, b.sum), 0, NOTHING.best);
}

uint team_log, interleaved;
#define TEAM (1u << team_log)
#define INTERLEAVED interleaved
#define SHARE Share
#include "team.glsl"

// Subnormal numbers are handled as bits throughout, since a device may flush them in any arithmetic.
REAL size_of(REAL x) {
    return negate_if(has_sign(x), x);
}

// What the least normal number becomes once it is multiplied by 2^SHIFT.
#define LEAST_SHIFTED POWER_OF_TWO(1 - BIAS + SHIFT)

void add_square(inout Share share, REAL x) {
    uvec2 words = TO_WORDS(size_of(x));
    int exponent = int(words.y >> FRACTION_BITS) - BIAS;
    bool large = exponent >= EDGE, small = exponent < -EDGE, subnormal = exponent == -BIAS;
    if (small) words.y += uint(SHIFT + int(subnormal)) << FRACTION_BITS;
    precise REAL scaled = (FROM_WORDS(words) - (subnormal ? LEAST_SHIFTED : 0)) * (large ? POWER_OF_TWO(-SHIFT) : 1);
    precise REAL square = scaled * scaled;
    share.sum += NUMBER(large || small ? 0 : square, large ? square : 0);
    share.small += small ? square : 0;
}

// Vulkan promises no more than a few units of f32 for the built-in root, even of a double.
REAL root(REAL x) {
    if (x == 0 || magnitude_bits(x) >= EXPONENT_MASK) return x;
    REAL guess = sqrt(x);
    UNROLLED(round, TERMS(1, 2)) guess += fma(-guess, guess, x) / (2 * guess);
    return guess;
}

REAL norm(Share share) {
    if (magnitude_bits(share.sum.y) != 0) return scale(root(share.sum.y + scale(share.sum.x, -2 * SHIFT)), SHIFT);
    if (share.sum.x != 0) return root(share.sum.x + scale(share.small, -2 * SHIFT));
    REAL shifted = root(share.small);
    bool subnormal = shifted < LEAST_SHIFTED;
    uvec2 words = TO_WORDS(subnormal ? shifted + LEAST_SHIFTED : shifted);
    return FROM_WORDS(uvec2(words.x, words.y - (uint(SHIFT + int(subnormal)) << FRACTION_BITS)));
}

void add_element(inout Share share, NUMBER a, NUMBER b, uint index, bool exists) {
    REAL magnitude = COMPLEX != 0 ? abs(a.x) + abs(a.y) : size_of(a.x);
    if (MODE == TOTAL_PRODUCT) share.sum = multiply_add(a, b, share.sum);
    if (MODE == TOTAL_SUM) share.sum.x += magnitude;
    if (MODE == TOTAL_NORM) UNROLLED(part, PARTS) add_square(share, a[part]);
    if (FINDS_INDEX && exists) {
        uvec2 key = TO_WORDS(magnitude);
        if (MODE == TOTAL_SMALLEST) key ^= uvec2(~0u, 0x7fffffffu);
        share = combine(MODE, share, Share(NUMBER(0), 0, uvec3(is_nan(magnitude) ? uvec2(~0u) : key, index)));
    }
}

Share load_partial(uvec2 address) {
    Share share = NOTHING;
    if (FINDS_INDEX) return Share(NUMBER(0), 0, QuadsIn(address).at[0].xyz);
    uvec4 bits = load_bits(WORKING, COMPLEX != 0 || INTEGER || MODE == TOTAL_NORM, address);
    share.sum = NUMBER(decode_part(WORKING, bits.xy), decode_part(WORKING, bits.zw));
    if (MODE == TOTAL_NORM) share.small = decode_part(WORKING, load(WORKING, address, 2));
    return share;
}

void store_partial(uvec2 address, Share share) {
    if (FINDS_INDEX) {
        QuadsOut(address).at[0] = uvec4(share.best, 0);
    } else if (MODE == TOTAL_NORM) {
        UNROLLED(at, 3) store(WORKING, address, at, encode_part(WORKING, at < 2 ? share.sum[at % 2] : share.small));
    } else {
        store_partial_sum(address, share.sum);
    }
}

void main() {
    team_log = L.team_log;
    interleaved = L.interleaved;
    uint block = group_index(), part = take(block, L.parts);
    uint wanted = block * TEAMS + team_index(), item = min(wanted, L.items - 1);
    Place place;
    place.member = item;
    place.row = take(place.member, L.rows);
    place.column = take(place.member, L.columns);
    place.count = 1;

    bool from_partials = L.from_partials != 0;
    NUMBER alpha = MODE == TOTAL_PRODUCT ? factor(0) : NUMBER(1, 0);
    uint begin = part * L.part_depth, end = alpha == NUMBER(0) ? 0 : min(begin + L.part_depth, L.depth);
    uint k = begin + 4 * member_index(), first = from_partials ? OPERAND_PARTIALS : OPERAND_A;
    // A row of a shaped matrix starts at its first element.
    uint skipped = 0;
    if (SHAPED_A && !from_partials) {
        uvec2 columns = columns_of(place.row);
        skipped = columns.x;
        end = min(end, columns.y - skipped);
    }
    if (SHAPED_OUT && !is_stored(place.row, S.first_column + place.column)) end = 0;
    uvec2 a_stride = L.operands[first].strides.depth, b_stride = L.operands[OPERAND_B].strides.depth;
    uvec2 a = advance(locate(first, place.member, place.row, place.column), a_stride, k);
    uvec2 b = advance(locate(OPERAND_B, place.member, place.row, place.column), b_stride, skipped + k);
    uvec2 a_step = advance(uvec2(0), a_stride, 4 * TEAM), b_step = advance(uvec2(0), b_stride, 4 * TEAM);

    Share total = NOTHING;
    while (k < end) {
        Share share = NOTHING;
        for (uint stop = min(k + 4 * TEAM * BLOCK, end); k < stop; k += 4 * TEAM) {
            if (from_partials) {
                [[dont_unroll]] for (uint lane = 0; lane < min(end - k, 4); lane++) {
                    share = combine(MODE, share, load_partial(advance(a, a_stride, lane)));
                }
            } else {
                Four x, y = ZEROS;
                if (SHAPED_A) x = load_four_shaped(place.member, place.row, skipped + k, true, end - k);
                else x = load_four(OPERAND_A, TYPE, a, a_stride, end - k);
                if (MODE == TOTAL_PRODUCT) y = load_four(OPERAND_B, TYPE, b, b_stride, end - k);
                UNROLLED(lane, 4) add_element(share, x.at[lane], y.at[lane], k + lane, k + lane < end);
            }
            a = add(a, a_step);
            b = add(b, b_step);
        }
        total = combine(MODE, total, share);
    }
    total = combine_team(MODE, total);

    if (wanted != item || member_index() != 0) return;
    if (L.parts.value > 1) {
        store_partial(locate_partial(place, part), total);
    } else if (MODE == TOTAL_PRODUCT) {
        finish(place, alpha, Four(NUMBER[](total.sum, NUMBER(0), NUMBER(0), NUMBER(0))));
    } else {
        uvec2 value = encode_part(OUT_TYPE, MODE == TOTAL_NORM ? norm(total) : total.sum.x);
        // With no elements, the index wraps to zero.
        if (FINDS_INDEX) value.x = total.best.z + 1;
        store_bits(OUT_TYPE, false, locate(OPERAND_OUT, place.member, 0, 0), value.xyxy);
    }
}
