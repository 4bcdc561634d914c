// What every shader starts with: its parameters, its place in the grid, and addressing.
//
// A grid has one dimension and may be split over dispatches. Nothing is bound: the push constants give the address of
// the parameters, which give every other address. Tensors count in elements, with arithmetic that wraps, so a negative
// stride is a large one. `interface.glsl` is generated from src/vulkan/interface.rs, which documents every field.
//
// Inner loops spell out `fma`: Mesa's shared optimiser fuses nothing in a shader that keeps NaNs and infinities.

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require
#ifdef SUBGROUPS
#extension GL_KHR_shader_subgroup_arithmetic : require
#endif
#ifdef DOTS
#extension GL_EXT_integer_dot_product : require
#endif
#ifdef HALVES
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#endif
#ifdef BYTES
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
#endif
#if defined HALVES || defined BYTES
#define MATRICES
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#pragma use_vulkan_memory_model
#endif

#include "interface.glsl"

// THREADS is specialization constant 0.
layout(local_size_x_id = 0) in;

#define POINTER(bytes) layout(buffer_reference, std430, buffer_reference_align = bytes)
POINTER(16) restrict readonly buffer ParamsIn { Params params; };
// A shader that overwrites what it reads must not promise otherwise, or a load could sink below the store.
#ifdef IN_PLACE
#define INPUT
#else
#define INPUT restrict readonly
#endif
POINTER(4) INPUT buffer WordsIn { uint at[]; };
POINTER(8) INPUT buffer PairsIn { uvec2 at[]; };
POINTER(16) INPUT buffer QuadsIn { uvec4 at[]; };
POINTER(4) buffer WordsOut { uint at[]; };
POINTER(8) buffer PairsOut { uvec2 at[]; };
POINTER(16) buffer QuadsOut { uvec4 at[]; };

layout(push_constant, std430) uniform PushBlock { Push push; };

#define P ParamsIn(push.params).params
#define ACCESS_OF(slot) ((ACCESS >> 2 * slot) % 4)
#define UNROLLED(i, count) [[unroll]] for (uint i = 0; i < (count); i++)

uint group_index() {
    return push.first_group + gl_WorkGroupID.x;
}

uint thread_index() {
    return group_index() * THREADS + gl_LocalInvocationIndex;
}

// Divides `index`, which is below 2^31, and gives the remainder.
uint take(inout uint index, Divisor divisor) {
    uint high, low;
    umulExtended(index, divisor.magic, high, low);
    uint quotient = (high + index) >> divisor.shift;
    uint remainder = index - quotient * divisor.value;
    index = quotient;
    return remainder;
}

// A row's index along each of the RANK axes, innermost first.
struct Row {
    uint along[MAX_AXES];
};

Row find_row(uint index) {
    Row row;
    UNROLLED(axis, RANK - 1) row.along[axis] = take(index, P.rows[axis]);
    row.along[RANK - 1] = index;
    return row;
}

uint position(uint slot, Row row, uint column) {
    uint at = P.tensors[slot].offset + column * P.tensors[slot].column_stride;
    UNROLLED(axis, RANK) at += row.along[axis] * P.tensors[slot].strides[axis];
    return at;
}

// How far the `index`th element of the inner axes lies from their first.
uint inner_offset(uint index) {
    uint at = 0;
    UNROLLED(axis, INNER_RANK - 1) at += take(index, P.inner[axis]) * P.inner_strides[axis];
    return at + index * P.inner_strides[INNER_RANK - 1];
}

// Four f32 elements, `stride` apart. Lanes from `count` on repeat the last one, so that no load strays.
vec4 load_floats(uint access, uvec2 address, uint at, uint stride, uint count) {
    if (access == ACCESS_VECTOR) return uintBitsToFloat(QuadsIn(address).at[at >> 2]);
    uvec4 words = uvec4(WordsIn(address).at[at]);
    if (access == ACCESS_SCALAR) {
        UNROLLED(lane, LANES - 1) words[lane + 1] = WordsIn(address).at[at + min(lane + 1, count - 1) * stride];
    }
    return uintBitsToFloat(words);
}
