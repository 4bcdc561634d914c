#version 450
// The corners' colours, with noise that changes from frame to frame.

layout(push_constant) uniform Frame { uint frame_number; };
layout(location = 0) in vec3 colour;
layout(location = 0) out vec4 pixel;

void main() {
    uint bits = uint(gl_FragCoord.x) + (uint(gl_FragCoord.y) << 12) + (frame_number << 24);
    for (int i = 0; i < 3; i++) bits = (bits ^ bits >> 15) * 0x9e3779b1u;
    pixel = vec4(colour + 0.25 * (unpackUnorm4x8(bits).yzw - 0.5), 1);
}
