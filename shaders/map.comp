#version 460
#extension GL_GOOGLE_include_directive : require
// Map: each invocation evaluates the expression for LANES neighbouring columns.
//
// MODE is OP_ENTROPY if the expression has that operation, whose value then arrives as the body's.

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
    emit(find_row(item), column, LANES, 0, body);
}
