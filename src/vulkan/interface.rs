//! The numbers and layouts that the host shares with the shaders.
//!
//! `build/glsl.rs` includes this file with its own macros, which write the same items as GLSL. A u64 is a uvec2
//! there. Structures have no hidden padding, so both languages lay them out alike.

use super::{MAX_INSTRUCTIONS, MAX_OPERANDS};

numbers! {
    /// The most rows in a leaf of a triangular matrix.
    LEAF_ROWS = 32;
    /// The most row axes, and the most inner axes, that may be left once neighbours are merged.
    MAX_AXES = 8;
    /// How many tensors a pass can name.
    SLOTS = Slot::Operands as usize + MAX_OPERANDS;
    /// How many arrays a linear kernel can name.
    OPERANDS = Operand::Partials as usize + 1;
    /// The width of a `Field`. The last one has the rest of the word.
    FIELD_BITS = 5;
    /// Checked against `attention::MAX_STAGES`.
    MAX_STAGES = 6;
    /// The depth of a linear product's tiles in shared memory.
    TILE_K = 16;
    /// Checked against `kernel::PANEL`, which `build.rs` cannot include.
    PANEL = 16;
}

enumerations! {
    /// The compute shaders. Each is `shaders/NAME.comp`, in snake case.
    Shader {
        Map, Gather, Scatter, Resample, Reduce, Scan, Sort, Sample, Regions, Fft, Normalize, Window, Gemm, Gemv, Winograd,
        Quantized, Attention, LinearMap, LinearFold, LinearTiles
    }
    /// The optional feature that a shader is compiled with: subgroup arithmetic, integer dot products, or cooperative
    /// matrices of f16 or of i8. A shader lists those that it has.
    Variant { Plain, Subgroups, Dots, Halves, Bytes }
    /// The tensors of a pass: its output, its body's inputs, the partial results that it takes and leaves, and the
    /// first of its expression's operands.
    Slot { Out, A, B, C, D, Earlier, Later, Operands }
    /// How four neighbouring columns lie: anywhere, at one address, or as an aligned vector.
    Access { Scalar, Broadcast, Vector }
    /// A type's code is 4 times its kind plus log2 of its size in bytes. Floats come last.
    Kind { Bool, Unsigned, Signed, Float, BrainFloat }
    /// The fields of an instruction, from the low bits up. `From` is the type of argument `A`.
    Field { A, B, C, Type, From, Op }
    /// Arithmetic comes first, then the extremes, then their indices.
    Fold { Sum, Mean, Product, Dot, Max, Min, FirstMax, LastMax, FirstMin, LastMin }
    Norm { Softmax, LogSoftmax, Layer, Rms }
    Pool { Max, ArgMax, Average, Depthwise }
    /// What a sample outside the picture reads.
    Edge { Zeros, Border, Mirror, Reflect }
    /// How the samples of a region's bin are pooled.
    Bin { Average, Max, Whole }
    /// How B lies: with strides, or packed, as it also is for the last.
    Product { Strided, Packed, Conv }
    /// How a product's tiles are read: with a check on each element, or in vectors that run along k or across it.
    Fetch { Checked, Deep, Wide }
    /// The passes of attention: for many queries, for a few, and to join parts of the keys.
    Attend { Tiles, Rows, Merge }
    /// What is done to attention's scores.
    Stage { None, Mul, Add, AtLeast, Tanh, Keep, Drop }
    /// What attention reads: a parameter, or a tensor of f32, f16 or bf16.
    Source { Number, Single, Half, Brain }
    Blank { Nan, ZeroIfMasked, Zero }
    /// The arrays of a linear kernel: its inputs or what it changes in place, what the second factor scales, its
    /// output, and the partial results of a depth that is split.
    Operand { A, B, C, Out, Partials }
    /// The linear kernels that work element by element. `Outer` is a product of depth 1. The last two are leaves of a
    /// triangular matrix, whose rows lie along the depth.
    Each { Copy, Swap, Scale, Combine, Outer, Rotate, Transform, Times, Identity, Triangular, Solve }
    /// What stands for the elements of a shaped matrix that are not stored.
    Fill { Zeros, UnitDiagonal, Symmetric, Hermitian }
    /// Those that fold a depth. A dot is a product.
    Total { Product, Sum, Norm, Largest, Smallest }
}

structures! {
    Push {
        params: u64,
        /// The index in the whole grid of this dispatch's first workgroup.
        first_group: u32,
        padding: u32,
    }

    /// Division of n below 2^31, as `(n + (n * magic >> 32)) >> shift`.
    Divisor {
        value: u32,
        magic: u32,
        shift: u32,
    }

    /// A view. The output's last axis is its columns, and the others are its rows.
    Tensor {
        /// A multiple of 16 at or below the lowest element.
        address: u64,
        offset: u32,
        /// One for each row axis, innermost first.
        strides: [u32; MAX_AXES],
        column_stride: u32,
        /// Along the axis that the output lacks; for the output, between the copies that a split product fills.
        depth_stride: u32,
        padding: u32,
    }

    /// A window along one axis.
    Slide {
        /// What one step along the input adds to an `ArgMax` index.
        index_step: u64,
        /// The first coordinate that an average counts, and the one after the last, as i32.
        counted: u64,
        outputs: Divisor,
        taps: Divisor,
        size: u32,
        stride: u32,
        dilation: u32,
        pad_begin: u32,
    }

    Slides {
        /// Width, height and depth.
        axes: [Slide; 3],
    }

    /// An input of Winograd's method.
    Pixels {
        width: u32,
        height: u32,
        channels: u32,
        is_doubled: u32,
    }

    /// An index out of range, which a Gather leaves for the host.
    Fault {
        index: u64,
        raised: u32,
        padding: u32,
    }

    /// How attention scores its keys.
    Scores {
        /// One for each stage.
        numbers: [f32; MAX_STAGES],
        scale: f32,
        /// The length of a query.
        head: u32,
        has_spans: u32,
        /// A `Blank`.
        blank: u32,
    }

    /// Everything about a pass that can change without a new pipeline.
    Params {
        fault: Fault,
        tensors: [Tensor; SLOTS],
        /// The value of each instruction that is a constant.
        immediates: [u64; MAX_INSTRUCTIONS],
        /// The result of a reduction over nothing.
        identity: u64,
        /// What `Op::Entropy` gives next. The shader advances it.
        entropy: u64,
        slides: Slides,
        sources: [Pixels; 2],
        scores: Scores,
        /// The size of each row axis, innermost first.
        rows: [Divisor; MAX_AXES],
        /// The axes of a body's input that the output's do not cover, innermost first.
        inner: [Divisor; MAX_AXES],
        inner_strides: [u32; MAX_AXES],
        /// The items in a row, or a product's tiles across.
        columns: Divisor,
        /// A product's tiles down.
        row_tiles: Divisor,
        /// A convolution's input channels in each group.
        channels: Divisor,
        /// The words of weights that share a scale.
        block_words: Divisor,
        padding: u32,
        /// How many workgroups share the depth, `part_depth` each.
        parts: Divisor,
        part_depth: u32,
        /// The length of the axis that the body runs along.
        depth: u32,
        first_depth: u32,
        /// How many invocations or teams have work; a product's m.
        items: u32,
        /// The elements in a whole reduction; a product's n; the last input that a Resample's window may start at.
        count: u32,
        epsilon: f32,
    }

    /// In bytes. They wrap, so a negative stride is a large one.
    Strides {
        member: u64,
        row: u64,
        column: u64,
        depth: u64,
    }

    /// An array of a linear kernel.
    Matrices {
        start: u64,
        /// Null, or an address for each member, which is added to `start`.
        list: u64,
        strides: Strides,
        conjugate: u32,
        /// Whether tiles of it are fetched along the depth.
        deep: u32,
    }

    /// A factor: its parts in the working type, or unless that is null, its address and format.
    Scalar {
        re: u64,
        im: u64,
        address: u64,
        r#type: u32,
        is_complex: u32,
    }

    /// A linear kernel's matrix that is stored in part. Its rows and columns are those after any transposition.
    Shaping {
        /// In bytes, as in `Placement`.
        origin: u64,
        pitch: u64,
        bend: u64,
        /// Where the pass's part of it starts, and the column before which that ends.
        first_row: u32,
        first_column: u32,
        end_column: u32,
        /// The diagonals that are stored beside the main one.
        below: u32,
        above: u32,
        transposed: u32,
        fill: u32,
        conjugates_alpha: u32,
    }

    /// Everything about a linear kernel's pass that can change without a new pipeline.
    LinearParams {
        operands: [Matrices; OPERANDS],
        factors: [Scalar; 2],
        shaping: Shaping,
        /// The fours, outputs or tiles down one member, and the bands, outputs or tiles across it.
        rows: Divisor,
        columns: Divisor,
        /// The columns in a band.
        band: Divisor,
        /// How many workgroups share the depth, `part_depth` each.
        parts: Divisor,
        part_depth: u32,
        m: u32,
        n: u32,
        depth: u32,
        /// How many invocations or teams have work.
        items: u32,
        team_log: u32,
        interleaved: u32,
        from_partials: u32,
    }
}

specialization! {
    /// What a pipeline is specialised on. Constant IDs count the words.
    Constants {
        /// The workgroup size.
        threads: u32,
        /// The body's `Fold`, `Norm`, `Pool` or `Product`; a Gather's type of index; an `Each` or a `Total`.
        mode: u32,
        /// The type of the body's input. Attention has two bits of `Source` for each of its three.
        r#type: u32,
        /// The type of a product's weights, the width of their fields if they have scales, and their zero points' type.
        weight_type: u32,
        weight_bits: u32,
        zero_type: u32,
        /// The type of a linear kernel's results, and whether its inputs are complex.
        out_type: u32,
        complex: u32,
        /// One more than its `Operand` that is shaped, or zero.
        shaped: u32,
        /// Whether a tile adds its products in blocks.
        blocked: u32,
        /// How many columns an invocation handles at once: 1 or 4.
        lanes: u32,
        rank: u32,
        inner_rank: u32,
        /// An `Access` for each slot, two bits each.
        access: u32,
        from_partials: u32,
        to_partials: u32,
        team: u32,
        interleaved: u32,
        tile_m: u32,
        tile_n: u32,
        thread_m: u32,
        thread_n: u32,
        /// The words of k in a tile, how many tiles fit in shared memory, and a `Fetch` for each operand.
        tile_depth: u32,
        buffers: u32,
        a_fetch: u32,
        b_fetch: u32,
        /// The shape of the device's cooperative matrices. Their subgroup is a team.
        matrix_m: u32,
        matrix_n: u32,
        matrix_k: u32,
        /// How many steps along k make one round of a tile's inner loop.
        unroll: u32,
        /// A field for each stage of attention: three bits of `Stage`, then its `Source`.
        stages: u32,
        /// A bit for each type code in use.
        types: u32,
        /// A bit for each operation, modulo 32, whose result is a float.
        float_ops: u32,
        /// The same for the other results.
        integer_ops: u32,
        instructions: u32,
        code: [u32; MAX_INSTRUCTIONS],
    }
}
