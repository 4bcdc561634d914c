#version 460
#extension GL_GOOGLE_include_directive : require
// Winograd's F(4x4, 3x3) in one pass: a workgroup takes TILE_M tiles to the 36 points, multiplies, and takes TILE_N
// channels back to pixels, all in shared memory.
//
// The sources are A, of TYPE, and B, of WEIGHT_TYPE. The plain weights are C and the transformed ones D. MODE is 1 if
// 2x2 outputs are pooled. Each of the 96 invocations transforms one channel of one tile at a time, and sums 8 tiles by
// 4 channels at 3 points.

#include "expr.glsl"

const uint POINTS = 36, TEAMS = 12, TEAM_SIZE = 8, ACROSS = TILE_N / 4, CHANNELS = THREADS / TILE_M;
// The spare words put neighbouring teams in different banks.
const uint PITCH = 104;
// Doubled pixels cancel at the last 11, which most teams then skip together.
const uint LIVE_POINTS = 25;
const uint ORDER[POINTS] = uint[](0, 1, 3, 4, 5, 6, 7, 9, 10, 11, 18, 19, 21, 22, 23, 24, 25, 27, 28, 29, 30, 31, 33,
                                  34, 35, 2, 8, 12, 13, 14, 15, 16, 17, 20, 26, 32);
// A round of the way back has this many vectors at each point. Their pixels follow the points.
const uint ROUND = 2 * TEAM_SIZE, PIXELS = POINTS * ROUND;
const uint SIDE = 4 >> MODE;

shared float words[POINTS * PITCH];

vec4 get(uint vector) {
    return vec4(words[4 * vector], words[4 * vector + 1], words[4 * vector + 2], words[4 * vector + 3]);
}

void put(uint vector, vec4 value) {
    UNROLLED(lane, 4) words[4 * vector + lane] = value[lane];
}

// The column and row of its first output before pooling, and its image. Tiles past the last repeat it.
uvec3 find_tile(uint tile) {
    tile = min(tile, P.items - 1);
    uint column = take(tile, P.slides.axes[0].outputs), row = take(tile, P.slides.axes[1].outputs);
    return uvec3(4 * column, 4 * row, tile);
}

// The pixel that an output's coordinates plus a tap's reach. One in the padding wraps around, or lies past the end.
uvec2 find_pixel(Pixels source, uvec2 reach) {
    uvec2 pads = uvec2(P.slides.axes[0].pad_begin, P.slides.axes[1].pad_begin);
    return ((reach + source.is_doubled) >> source.is_doubled) - pads;
}

float load_input(uint index, Pixels source, Tensor x, uvec2 pixel, uint first) {
    // The padding is read elsewhere, so that no load waits for a branch.
    bool inside = all(lessThan(pixel, uvec2(source.width, source.height)));
    uint type = index == 0 ? TYPE : WEIGHT_TYPE, at = first + pixel.x * x.strides[0] + pixel.y * x.strides[1];
    float value = to_float(type, load(type, x.address, inside ? at : x.offset));
    return inside ? value : 0;
}

vec4 load_weights(uint slot, uint rows, uint row, uint column) {
    uint at = P.tensors[slot].offset + (column / PANEL * rows + row) * PANEL + column % PANEL;
    return uintBitsToFloat(QuadsIn(P.tensors[slot].address).at[at >> 2]);
}

void forward(inout float a, inout float b, inout float c, inout float d, inout float e, inout float f) {
    float even = e - 4 * c, odd = d - 4 * b, far_even = e - c, far_odd = d - b;
    a = 4 * a + (e - 5 * c);
    f = 4 * b + (f - 5 * d);
    b = even + odd;
    c = even - odd;
    d = far_even + 2 * far_odd;
    e = far_even - 2 * far_odd;
}

void to_points(uint index, Pixels source, uvec3 tile, uint channel, uint place) {
    Tensor x = P.tensors[SLOT_A + index];
    uint first = x.offset + tile.z * x.strides[3] + channel;
    float v[POINTS];
    UNROLLED(at, POINTS) {
        v[at] = load_input(index, source, x, find_pixel(source, tile.xy + uvec2(at % 6, at / 6)), first);
    }
    UNROLLED(i, 6) forward(v[6 * i], v[6 * i + 1], v[6 * i + 2], v[6 * i + 3], v[6 * i + 4], v[6 * i + 5]);
    UNROLLED(i, 6) forward(v[i], v[i + 6], v[i + 12], v[i + 18], v[i + 24], v[i + 30]);
    UNROLLED(point, POINTS) words[point * PITCH + place] = v[ORDER[point]];
}

// Leaves one row of pixels for one of a round's vectors.
void from_points(uint vector, uint row) {
    float sign = row % 2 == 0 ? 1 : -1, power = 1 << row;
    float factors[6] = float[](float(row == 0), 1, sign, power, sign * power, float(row == 3));
    vec4 v[6];
    UNROLLED(j, 6) {
        v[j] = vec4(0);
        UNROLLED(i, 6) v[j] += factors[i] * get((6 * i + j) * ROUND + vector);
    }
    vec4 even = v[1] + v[2], odd = v[1] - v[2], far_even = v[3] + v[4], far_odd = v[3] - v[4];
    vec4 pixels[4] = vec4[](v[0] + even + far_even, odd + 2 * far_odd, even + 4 * far_even, odd + 8 * far_odd + v[5]);
    UNROLLED(j, 4) put(PIXELS + (4 * row + j) * ROUND + vector, pixels[j]);
}

// Whether no NaN, infinity or outlier has spread over the tile. src/cpu/winograd/transform.rs explains the rule.
bool is_sound(uint vector) {
    const float USUAL = 1024;
    vec4 corners;
    UNROLLED(i, 4) corners[i] = dot(abs(get(PIXELS + (i / 2 * 12 + i % 2 * 3) * ROUND + vector)), vec4(1));
    float total = dot(corners, vec4(1)), least = min(min(corners.x, corners.y), min(corners.z, corners.w));
    return floatBitsToUint(abs(total)) < 0x7f800000u && total < USUAL * max(least, 1);
}

// The plain sums of one pixel.
vec4 directly(uvec3 pixel, uint column) {
    vec4 sums = vec4(0);
    [[dont_unroll]] for (uint row = 0; row < P.depth; row++) {
        uint index = uint(row >= P.sources[0].channels), channel = row - index * P.sources[0].channels;
        Pixels source = P.sources[index];
        Tensor x = P.tensors[SLOT_A + index];
        UNROLLED(tap, 9) {
            uvec2 place = find_pixel(source, pixel.xy + uvec2(tap % 3, tap / 3));
            float value = load_input(index, source, x, place, x.offset + pixel.z * x.strides[3] + channel);
            sums += value * load_weights(SLOT_C, 9 * P.depth, tap * P.depth + row, column);
        }
    }
    return sums;
}

// The tile, counted from the workgroup's first, and the column that a member of a team starts at.
uvec2 find_block(uint member) {
    return uvec2(member / ACROSS * 8, member % ACROSS * 4);
}

void finish(uint vector, uint pixel, uvec2 first) {
    uvec2 place = first + find_block(vector % TEAM_SIZE) + uvec2(vector / TEAM_SIZE, 0);
    uvec2 within = uvec2(pixel % SIDE, pixel / SIDE), size = uvec2(P.slides.axes[0].size, P.slides.axes[1].size);
    uvec3 tile = find_tile(place.x);
    uvec2 target = (tile.xy >> MODE) + within;
    if (place.x >= P.items || place.y >= P.count || any(greaterThanEqual(target, size))) return;

    bool sound = is_sound(vector);
    vec4 result = vec4(uintBitsToFloat(0xff800000u));
    [[dont_unroll]] for (uint part = 0; part < 1 << 2 * MODE; part++) {
        uvec2 at = (within << MODE) + uvec2(part % 2, part / 2);
        vec4 value = get(PIXELS + (4 * at.y + at.x) * ROUND + vector);
        if (!sound) value = directly(tile + uvec3(at, 0), place.y);
        UNROLLED(lane, 4) result[lane] = MODE == 0 ? value[lane] : extreme(true, result[lane], value[lane]);
    }
    Row row = find_row((tile.z * size.y + target.y) * size.x + target.x);
    emit(row, place.y, P.count - place.y, 0, float_lanes(result));
}

void main() {
    uint id = gl_LocalInvocationIndex, team = id / TEAM_SIZE, member = id % TEAM_SIZE;
    uvec2 first = uvec2(group_index(), 0), block = find_block(member);
    first.y = take(first.x, P.columns) * TILE_N;
    first.x *= TILE_M;
    uvec3 tile = find_tile(first.x + id / CHANNELS);
    uint depth = P.depth, points[3];
    UNROLLED(turn, 3) points[turn] = ORDER[turn * TEAMS + team];
    vec4 sums[3 * 8];
    UNROLLED(index, 3 * 8) sums[index] = vec4(0);

    for (uint row = 0; row < depth;) {
        uint index = uint(row >= P.sources[0].channels), channel = row - index * P.sources[0].channels;
        Pixels source = P.sources[index];
        uint count = min(CHANNELS, source.channels - channel), own = id % CHANNELS;
        if (own < count) to_points(index, source, tile, channel + own, own * TILE_M + id / CHANNELS);
        barrier();
        bool skips = source.is_doubled != 0 && 2 * TEAMS + team >= LIVE_POINTS;
        [[dont_unroll]] for (uint k = 0; k < count; k++) UNROLLED(turn, 3) if (turn < 2 || !skips) {
            vec4 weights = load_weights(SLOT_D, POINTS * depth, points[turn] * depth + row + k, first.y + block.y);
            uint at = (turn * TEAMS + team) * PITCH + k * TILE_M + block.x;
            UNROLLED(i, 8) sums[8 * turn + i] = fma(vec4(words[at + i]), weights, sums[8 * turn + i]);
        }
        barrier();
        row += count;
    }

    // The sums move down instead of being indexed, so they stay in registers while the expression is compiled once.
    [[dont_unroll]] for (uint done = 0; done < 8; done += 2) {
        UNROLLED(turn, 3) UNROLLED(i, 2) put(points[turn] * ROUND + i * TEAM_SIZE + member, sums[8 * turn + i]);
        UNROLLED(turn, 3) UNROLLED(i, 6) sums[8 * turn + i] = sums[8 * turn + i + 2];
        barrier();
        if (id < 4 * ROUND) from_points(id % ROUND, id / ROUND);
        barrier();
        [[dont_unroll]] for (uint item = id; item < SIDE * SIDE * ROUND; item += THREADS) {
            finish(item % ROUND, item / ROUND, first + uvec2(done, 0));
        }
    }
}
