// Cooperative matrices of the device's own shape, which the variants HALVES (f16) and BYTES (i8) multiply.
//
// A subgroup has TEAM invocations. Operands come from shared words that hold neighbours along k, and both kinds of
// line, rows and columns, run along k, since some devices gather any other layout an element at a time.
//
// A matrix must start at a multiple of 16 bytes, and an array of words only promises 4. So every shared variable of a
// shader that includes this is a multiple of 16 bytes long, which aligns them in any order.

#ifdef HALVES
#define OPERAND float16_t
#define SUM float
const uint MATRIX_WORDS = MATRIX_K / 2;
#else
#define OPERAND int8_t
#define SUM int
const uint MATRIX_WORDS = MATRIX_K / 4;
#endif

#define LEFT coopmat<OPERAND, gl_ScopeSubgroup, MATRIX_M, MATRIX_K, gl_MatrixUseA>
#define RIGHT coopmat<OPERAND, gl_ScopeSubgroup, MATRIX_K, MATRIX_N, gl_MatrixUseB>
#define SUMS coopmat<SUM, gl_ScopeSubgroup, MATRIX_M, MATRIX_N, gl_MatrixUseAccumulator>
#define BY_ROW gl_CooperativeMatrixLayoutRowMajor
#define BY_COLUMN gl_CooperativeMatrixLayoutColumnMajor

// From two words of each of two steps of k, to a word for each of four lines.
uvec4 interleave(uvec4 pairs) {
    uvec2 low = (pairs.xy & 0xffffu) | (pairs.zw << 16), high = (pairs.xy >> 16) | (pairs.zw & 0xffff0000u);
    return uvec4(low.x, high.x, low.y, high.y);
}
