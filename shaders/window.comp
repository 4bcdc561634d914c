#version 460
#extension GL_GOOGLE_include_directive : require
// Window, by the Pool in MODE: each invocation visits the taps of one pixel for LANES neighbouring channels.
//
// A has floats of TYPE, and B a depthwise convolution's packed weights. A small flat window has THREAD_M rows of
// THREAD_N taps, whose loads are then all in flight together. A huge window takes several passes, each over the taps
// from `first_depth` to `depth`, which hand over every output's running value and best tap.

#include "expr.glsl"
#include "sliding.glsl"

const uint NO_TAP = ~0u, KNOWN_TAPS = THREAD_M * THREAD_N;

// How many taps along one axis an average divides by.
uint counted_taps(Slide slide, uint origin) {
    ivec2 ahead = max(ivec2(slide.counted) - int(origin), 0);
    uvec2 taps = min((uvec2(ahead) + slide.dilation - 1) / slide.dilation, slide.taps.value);
    return taps.y - taps.x;
}

Window window;
uint weights;
vec4 total;
uvec4 best;

// A tap in the padding is read elsewhere, so that no load waits for a branch.
void visit(uint index, uvec3 tap) {
    bool inside = is_inside(window, tap);
    vec4 x = to_floats(TYPE, load_bits(SLOT_A, TYPE, inside ? window.at + distance_in_a(tap) : a.offset));
    if (MODE == POOL_DEPTHWISE) {
        vec4 factors = to_floats(WEIGHT_TYPE, load_bits(SLOT_B, WEIGHT_TYPE, weights + index * PANEL));
        total = fma(inside ? x : vec4(0), factors, total);
    }
    if (MODE == POOL_AVERAGE) total += inside ? x : vec4(0);
    if (MODE == POOL_MAX) UNROLLED(lane, LANES) {
        total[lane] = extreme(true, total[lane], inside ? x[lane] : total[lane]);
    }
    if (MODE == POOL_ARG_MAX) UNROLLED(lane, LANES) {
        uint order = compare_real(x[lane], total[lane]);
        bool wins = inside && (best[lane] == NO_TAP || order == GREATER || order == FIRST_IS_NAN);
        total[lane] = wins ? x[lane] : total[lane];
        best[lane] = wins ? index : best[lane];
    }
}

void main() {
    uint item = thread_index(), pixel = item;
    if (item >= P.items) return;
    uint channel = take(pixel, P.columns) * LANES;
    slides = P.slides;
    a = P.tensors[SLOT_A];
    Tensor b = P.tensors[SLOT_B];
    window = find_window(pixel);
    window.at += channel;
    weights = b.offset + channel / PANEL * b.column_stride + channel % PANEL;

    total = vec4(MODE == POOL_MAX || MODE == POOL_ARG_MAX ? uintBitsToFloat(0xff800000u) : 0);
    best = uvec4(NO_TAP);
    if (FROM_PARTIALS != 0) UNROLLED(lane, LANES) {
        uvec2 earlier = PairsIn(P.tensors[SLOT_EARLIER].address).at[item * LANES + lane];
        total[lane] = uintBitsToFloat(earlier.x);
        best[lane] = earlier.y;
    }

    if (KNOWN_TAPS > 0) {
        UNROLLED(y, THREAD_M) UNROLLED(x, THREAD_N) visit(y * THREAD_N + x, uvec3(x, y, 0) * PER_AXIS(dilation));
    } else {
        for (uint index = P.first_depth, end = P.depth; index < end; index++) visit(index, find_tap(index));
    }

    if (TO_PARTIALS != 0) {
        PairsOut later = PairsOut(P.tensors[SLOT_LATER].address);
        UNROLLED(lane, LANES) later.at[item * LANES + lane] = uvec2(floatBitsToUint(total[lane]), best[lane]);
        return;
    }
    if (MODE == POOL_AVERAGE) {
        uint counted = 1;
        UNROLLED(axis, 3) counted *= counted_taps(slides.axes[axis], window.origin[axis]);
        total /= float(counted);
    }
    Lanes result = float_lanes(total);
    if (MODE == POOL_ARG_MAX) UNROLLED(lane, LANES) {
        uvec3 source = best[lane] == NO_TAP ? uvec3(0) : window.origin + find_tap(best[lane]);
        uvec2 index = uvec2(0);
        UNROLLED(axis, 3) index = add(index, multiply(uvec2(source[axis], 0), slides.axes[axis].index_step));
        result.at[lane] = index;
    }
    emit(find_row(pixel), channel, LANES, 0, result);
}
