// Operands that are narrower than f32. TYPE is that of A's elements, and WEIGHT_TYPE that of B's.
//
// If both are bytes, four to a word, C is A's zero point and D has B's for each column. With WEIGHT_BITS, B holds fields
// of that width, C their packed scales and D their packed zero points. Nothing needs 8-bit or 16-bit storage.

const bool INTEGERS = SIZE_LOG(TYPE) == 0;

int x_zero;

void find_x_zero() {
    x_zero = int(load(TYPE, P.tensors[SLOT_C].address, P.tensors[SLOT_C].offset).x);
}

// Lanes from `count` on repeat the last one.
ivec4 fetch_zeros(uint column, uint count) {
    ivec4 zeros;
    UNROLLED(lane, 4) {
        uint at = P.tensors[SLOT_D].offset + (column + min(lane, count - 1)) * P.tensors[SLOT_D].column_stride;
        zeros[lane] = int(load(WEIGHT_TYPE, P.tensors[SLOT_D].address, at).x);
    }
    return zeros;
}

ivec4 fields_of(uint type, uvec4 words, uint index, uint bits) {
    if (IS_SIGNED(type)) return bitfieldExtract(ivec4(words), int(index * bits), int(bits));
    return ivec4(bitfieldExtract(words, int(index * bits), int(bits)));
}

ivec4 bytes_of(uint type, uvec4 words, uint index) {
    return fields_of(type, words, index, 8);
}

int byte_of(uint type, uint word, uint index) {
    return bytes_of(type, uvec4(word), index).x;
}

ivec4 split_word(uint type, uint word) {
    return ivec4(byte_of(type, word, 0), byte_of(type, word, 1), byte_of(type, word, 2), byte_of(type, word, 3));
}

// Sums are i32 or f32.
Lanes sum_lanes(uvec4 sums) {
    Lanes lanes;
    UNROLLED(lane, 4) lanes.at[lane] = uvec2(sums[lane], INTEGERS ? uint(int(sums[lane]) >> 31) : 0);
    return lanes;
}

// A word of each of four columns, with the zero points and the scales of its block.
struct Coded {
    uvec4 words;
    vec4 zeros, scales;
};

const uint WORD_STEPS = 32 / (WEIGHT_BITS == 0 ? 32 : WEIGHT_BITS);

uint block_position(uint slot, uint group, uint block, uint column) {
    uint panel = column / PANEL * P.tensors[slot].column_stride + group * P.tensors[slot].strides[0];
    return P.tensors[slot].offset + panel + block * P.tensors[slot].depth_stride + column % PANEL;
}

Coded fetch_coded(Tensor weights, uint group, uint k, uint column) {
    uint word = k / WORD_STEPS, block = word;
    take(block, P.block_words);
    Coded coded;
    uint at = weights.offset + column / PANEL * weights.column_stride + word * PANEL + column % PANEL;
    coded.words = QuadsIn(weights.address).at[at >> 2];
    at = block_position(SLOT_C, group, block, column);
    coded.scales = uintBitsToFloat(QuadsIn(P.tensors[SLOT_C].address).at[at >> 2]);
    at = block_position(SLOT_D, group, block, column);
    if (ZERO_TYPE == F32) coded.zeros = uintBitsToFloat(QuadsIn(P.tensors[SLOT_D].address).at[at >> 2]);
    else coded.zeros = vec4(split_word(ZERO_TYPE, WordsIn(P.tensors[SLOT_D].address).at[at >> 2]));
    return coded;
}

uvec4 decode(Coded coded, uint k) {
    vec4 stored = vec4(fields_of(WEIGHT_TYPE, coded.words, k % WORD_STEPS, WEIGHT_BITS));
    return floatBitsToUint((stored - coded.zeros) * coded.scales);
}
