// What the compute shader of a custom stage is given. Include it after #version, and compile for Vulkan 1.2.
//
// The shader has a workgroup of 1 to 128 by 1 by 1 invocations, and no descriptors. It reads and writes through the
// addresses here, and must stay inside the tensors: nothing checks that. docs/stages.md has an example.

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

// A dense, row-major tensor.
struct TachyTensor {
    // A multiple of 16.
    uvec2 address;
    // The number of elements.
    uint count;
    // The size of each axis, outermost first, then ones.
    uint dims[8];
    uint rank;
    uvec2 reserved;
};

layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer TachyStage {
    uvec4 reserved;
    TachyTensor target;
    TachyTensor source;
    // Bytes. There are none unless the stage has `parameter_bytes`.
    TachyTensor parameters;
};

layout(push_constant, std430) uniform TachyPush {
    TachyStage stage;
    // A long grid is split over several dispatches.
    uint first_group;
} tachy;

// Ways to see an address. Elements of 8 and 16 bits are packed into words, the first in the low bits.
layout(buffer_reference, std430, buffer_reference_align = 4) buffer TachyFloats { float at[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer TachyWords { uint at[]; };

// This invocation's index in the whole grid. The last workgroup may reach past the target's end.
#define TACHY_INVOCATION ((tachy.first_group + gl_WorkGroupID.x) * gl_WorkGroupSize.x + gl_LocalInvocationIndex)
