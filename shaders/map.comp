#version 460
#extension GL_GOOGLE_include_directive : require
// Map: each invocation evaluates the expression for LANES neighbouring columns.
//
// MODE is OP_ENTROPY if the expression has that operation, whose value then arrives as the body's. With FROM_PARTIALS
// the body is the sum, in order, of the parts of a split product, which lie along A's depth.

#include "expr.glsl"

POINTER(16) buffer ParamsOut { Params params; };

void main() {
    uint item = thread_index();
    if (item >= P.items) return;
    uint column = take(item, P.columns) * LANES;
    Lanes body = float_lanes(vec4(0));
    if (MODE == OP_ENTROPY) {
        // A step of Knuth's linear generator, so that commands which are replayed as they are give new numbers too.
        body.at[0] = ParamsOut(push.params).params.entropy;
        uvec2 product = multiply(body.at[0], uvec2(0x4c957f2du, 0x5851f42du));
        ParamsOut(push.params).params.entropy = add(product, uvec2(0xf767814fu, 0x14057b7eu));
    }
    Row row = find_row(item);
    if (FROM_PARTIALS != 0) {
        uint at = position(SLOT_A, row, column);
        uvec4 total = uvec4(0);
        for (uint part = 0; part < P.depth; part++, at += P.tensors[SLOT_A].depth_stride) {
            uvec4 own = load_bits(SLOT_A, TYPE, at);
            total = TYPE == F32 ? floatBitsToUint(uintBitsToFloat(total) + uintBitsToFloat(own)) : total + own;
        }
        UNROLLED(lane, LANES) body.at[lane] = wrap(TYPE, uvec2(total[lane], 0));
    }
    emit(row, column, LANES, 0, body);
}
