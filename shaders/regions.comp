#version 460
#extension GL_GOOGLE_include_directive : require
// Sample over regions, by the Bin in MODE: each invocation pools one bin for LANES neighbouring channels.
//
// A's strides and the slides are those of width, height and image. B has five values for each region, and `count` is the
// ratio. A pass takes the samples from `first_depth` to `depth`, and hands over as those of a Window do.

#include "expr.glsl"

// As `Side` in src/kernel/sample.rs.
struct Side {
    float start, extent, first, total;
    uint count, inputs;
};

float place_of(uint region, uint column) {
    Tensor b = P.tensors[SLOT_B];
    return uintBitsToFloat(WordsIn(b.address).at[b.offset + column * b.strides[0] + region * b.strides[1]]);
}

Side find_side(uint region, uint axis, uint index) {
    Slide slide = P.slides.axes[axis];
    float start = place_of(region, 2 - axis), size = place_of(region, 4 - axis);
    // Its rounding decides which pixels count.
    precise float extent = divided(size, float(slide.outputs.value));
    precise vec2 ends = vec2(index, index + 1) * extent;
    if (MODE == BIN_WHOLE) {
        ends = start + vec2(floor(ends.x), ceil(ends.y));
        ends = is_nan(ends.x + ends.y) ? vec2(0) : clamp(ends, 0, slide.size);
        return Side(ends.x, 1, 0, 1, uint(max(ends.y - ends.x, 0)), slide.size);
    }
    float total = P.count > 0 ? P.count : ceil(extent), most = P.count > 0 ? P.count : slide.size + 4;
    precise float near = start + ends.x;
    float skipped = total > most ? max(floor((-1.5 - near) / extent * total), 0) : 0, count = total - skipped;
    return Side(near, extent, skipped + 0.5, total, is_nan(count) ? 0 : uint(clamp(count, 0, most)), slide.size);
}

// Gives the two inputs around a sample and their weights, and whether it lies inside.
bool find_taps(Side side, uint number, out uvec2 inputs, out vec2 weights) {
    precise float place = side.start + divided((side.first + number) * side.extent, side.total);
    float inside = clamp(place, 0, side.inputs - 1);
    inputs = min(uint(inside) + uvec2(0, 1), side.inputs - 1);
    weights = vec2(1 - fract(inside), fract(inside));
    return !is_nan(place) && place >= -1 && place <= side.inputs;
}

void main() {
    uint item = thread_index(), pixel = item;
    if (item >= P.items) return;
    uint channel = take(pixel, P.columns) * LANES, region = pixel;
    uint column = take(region, P.slides.axes[0].outputs), row = take(region, P.slides.axes[1].outputs);
    Side across = find_side(region, 0, column), down = find_side(region, 1, row);
    Tensor a = P.tensors[SLOT_A];
    uint image = min(uint(max(place_of(region, 0), 0)), P.slides.axes[2].size - 1);
    uint first = a.offset + image * a.strides[2] + channel, samples = down.count * across.count;

    vec4 total = vec4(MODE == BIN_AVERAGE || samples == 0 ? 0 : uintBitsToFloat(0xff800000u));
    if (FROM_PARTIALS != 0) UNROLLED(lane, LANES) {
        total[lane] = uintBitsToFloat(PairsIn(P.tensors[SLOT_EARLIER].address).at[item * LANES + lane].x);
    }
    for (uint number = P.first_depth, end = min(P.depth, samples); number < end; number++) {
        uvec2 rows, columns;
        vec2 upright, level;
        bool is_inside = find_taps(down, number / across.count, rows, upright);
        is_inside = find_taps(across, number % across.count, columns, level) && is_inside;
        vec4 sum = vec4(0);
        UNROLLED(corner, MODE == BIN_WHOLE ? 1 : 4) {
            uint at = first + rows[corner / 2] * a.strides[1] + columns[corner % 2] * a.strides[0];
            vec4 term = vec4(0);
            if (is_inside) {
                term = upright[corner / 2] * level[corner % 2] * load_floats(ACCESS_OF(SLOT_A), a.address, at, 1, LANES);
            }
            sum += term;
            if (MODE != BIN_AVERAGE) UNROLLED(lane, LANES) total[lane] = extreme(true, total[lane], term[lane]);
        }
        if (MODE == BIN_AVERAGE) total += sum;
    }

    if (TO_PARTIALS != 0) {
        PairsOut later = PairsOut(P.tensors[SLOT_LATER].address);
        UNROLLED(lane, LANES) later.at[item * LANES + lane] = uvec2(floatBitsToUint(total[lane]), 0);
        return;
    }
    if (MODE == BIN_AVERAGE && samples > 0) total /= down.total * across.total;
    emit(find_row(pixel), channel, LANES, 0, float_lanes(total));
}
