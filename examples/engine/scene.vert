#version 450
// A triangle with a red, a green and a blue corner, turned a little further in each frame.

layout(push_constant) uniform Frame { uint frame_number; };
layout(location = 0) out vec3 colour;

void main() {
    float angle = radians(20.0 * frame_number + 120.0 * gl_VertexIndex);
    gl_Position = vec4(0.95 * cos(angle), 0.95 * sin(angle), 0, 1);
    colour = mix(vec3(0.2), vec3(0.9), equal(ivec3(gl_VertexIndex), ivec3(0, 1, 2)));
}
