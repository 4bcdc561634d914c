//! Operators against values worked out by hand, on each device.

mod common;

use common::{check, check_on, cpu};

const ELEMENTWISE: &str = "
    13 Abs [-2,3] -> [2,3]
    13 Neg [-2.0,3] -> [2.0,-3]
    13 Ceil [-1.5,1.2] -> [-1.0,2]
    13 Floor [-1.5,1.2] -> [-2.0,1]
    11 Round [0.5,1.5,-2.5] -> [0.0,2,-2]
    13 Sqrt [4.0,0,-1] -> [2,0,nan]
    13 Exp [0.0,1,-inf] -> [1,2.71828,0]
    13 Log [1.0,2,0] -> [0,0.69315,-inf]
    7 Sin [0.0,1] -> [0,0.84147]
    7 Cos [0.0,1] -> [1,0.5403]
    13 Erf [-1.0,0,0.5] -> [-0.8427,0,0.5205]
    13 Reciprocal [2.0,-4] -> [0.5,-0.25]
    13 IsNaN [nan,inf] -> bool[2]{1,0}
    7 Add f32[2,1]{10,20} f32[3] -> f32[2,3]{10,11,12,20,21,22}
    14 Add u8[2]{200,1} u8[]{100} -> u8[2]{44,101}
    14 Add [9007199254740993] [1] -> [9007199254740994]
    14 Add f16[1]{2048} f16[1]{1} -> f16[1]{2048}
    14 Sub [5,1] 3 -> [2,-2]
    14 Mul f32[0,2] f32[2] -> f32[0,2]
    14 Div [7,-7,1] [2,2,0] -> [3,-3,0]
    14 Div [1.0,3] 4.0 -> [0.25,0.75]
    13 Mod [7,-7,7,6] [3,3,-3,-3] -> [1,2,-2,0]
    13 Mod [7.5,-7] 2.0 fmod=1 -> [1.5,-1]
    28 m = Mod [4.0,-4] [-2.0,2] ; y0 = Reciprocal m -> [-inf,inf]
    7 Pow [4.0,9] 0.5 -> [2.0,3]
    15 Pow [-2.0,3] 3 -> [-8.0,27]
    15 Pow [2,-1,2] [10,-3,-1] -> [1024,-1,0]
    13 Max [1.0,5,nan] [3.0] 2.0 -> [3,5,nan]
    13 Min [1,5] [3] -> [1,3]
    13 Sum [1.0,2] [3.0] 4.0 -> [8.0,9]
    19 Equal [1,2] 2 -> bool[2]{0,1}
    13 Less [1.0,2,nan] 2.0 -> bool[3]{1,0,0}
    16 LessOrEqual [1.0,2,nan] 2.0 -> bool[3]{1,1,0}
    13 Greater [1,2,3] 2 -> bool[3]{0,0,1}
    16 GreaterOrEqual [1,2,3] 2 -> bool[3]{0,1,1}
    7 Not bool[2]{1,0} -> bool[2]{0,1}
    7 And bool[2,1]{0,1} bool[2]{0,1} -> bool[2,2]{0,0,0,1}
    7 Or bool[2,1]{0,1} bool[2]{0,1} -> bool[2,2]{0,1,1,1}
    7 Xor bool[2,1]{0,1} bool[2]{0,1} -> bool[2,2]{0,1,1,0}
    16 Where bool[2,1]{1,0} [1,2] -1 -> i64[2,2]{1,2,-1,-1}
    13 Cast [-2.9,2.9,nan] to=6 -> i32[3]{-2,2,0}
    13 Cast [0,256] to=9 -> bool[2]{0,1}
    13 Cast [1.000732421875,70000] to=10 -> f16[2]{1.0009765625,inf}
    15 CastLike [1,2] bf16[0] -> bf16[2]{1,2}";

const ACTIVATIONS: &str = "
    14 Relu [-1,2,nan] -> [0,2,nan]
    7 Clip [-2.0,3,9] min=0.0 max=6.0 -> [0.0,3,6]
    11 Clip [-2.0,3,9] _ 6.0 -> [-2.0,3,6]
    13 Clip [-2,3,9] 5 1 -> [1,1,1]
    16 LeakyRelu [-2.0,3] alpha=0.5 -> [-1.0,3]
    16 PRelu f32[2,2]{-2,-2,1,-4} [0.5,2] -> f32[2,2]{-1,-4,1,-8}
    7 Elu [-1.0,2] alpha=2.0 -> [-1.26424,2]
    7 HardSigmoid [-3.0,1,3] -> [0,0.7,1]
    14 HardSwish [-4.0,1.5,4] -> [0,1.125,4]
    13 Sigmoid [-100.0,1,100] -> [0,0.73106,1]
    13 Tanh [-100,0.5,100] -> [-1,0.46212,1]
    20 Gelu [-1.0,0,2] -> [-0.15866,0,1.9545]
    20 Gelu [-13.24,1,20.625] approximate=tanh -> [0,0.84119,20.625]
    13 Dropout [1.0,2] 0.5 bool[]{0} -> [1.0,2] bool[2]{1}
    13 t = Mul [-1.0,0,1] 1.702 ; y0 = Sigmoid t; y1 = Mul [-1.0,0,1] y0 -> [0.1542,0.5,0.8458] [-0.1542,0,0.8458]";

const SHAPES: &str = "
    13 Constant value=i8[2]{-1,1} -> i8[2]{-1,1}
    13 Constant value_int=3 -> 3
    13 Constant value_ints=[3,4] -> [3,4]
    13 Constant value_float=0.5 -> 0.5
    13 Constant value_floats=[0.5,1] -> [0.5,1]
    9 ConstantOfShape [2,1] -> f32[2,1]{0}
    9 ConstantOfShape [] value=i32[1]{7} -> i32[]{7}
    11 Range 10 3 -3 -> [10,7,4]
    11 Range 1.0 0.0 1.0 -> f32[0]
    13 Shape f32[2,0,4] -> [2,0,4]
    15 Shape f32[2,3,4] start=-2 end=9 -> [3,4]
    15 Shape f32[2,3,4] start=2 end=1 -> []
    13 Size f32[2,3] -> 6
    13 Identity f32[2] -> f32[2]
    13 Reshape f32[2,3,2] [0,-1] -> f32[2,6]
    14 Reshape f32[2,0] [0,5] allowzero=1 -> f32[0,5]
    13 Flatten f32[2,3,2] axis=-1 -> f32[6,2]
    13 Flatten f32[2,3] axis=2 -> f32[6,1]
    11 Squeeze f32[1,2,1] axes=[-1] -> f32[1,2]
    13 Squeeze f32[1,2,1] -> f32[2]
    11 Unsqueeze f32[2] axes=[2,0] -> f32[1,2,1]
    13 Unsqueeze f32[2] [-1] -> f32[2,1]
    13 Transpose f32[2,3] -> f32[3,2]{0,3,1,4,2,5}
    13 Transpose f32[2,1,2] perm=[1,2,0] -> f32[1,2,2]{0,2,1,3}
    13 Expand f32[2,1] [1,1,2] -> f32[1,2,2]{0,0,1,1}
    13 Tile f32[2,2] [2,2] -> f32[4,4]{0,1,0,1,2,3,2,3}
    13 t = Tile f32[2,2,2,2,2] [2,2,2,2,2] ; y0 = ReduceSum t keepdims=0 -> 15872.0
    13 DepthToSpace f32[1,8,1,1] blocksize=2 -> f32[1,2,2,2]{0,2,4,6,1,3,5,7}
    13 DepthToSpace f32[1,8,1,1] blocksize=2 mode=CRD -> f32[1,2,2,2]";

const INDEXING: &str = "
    9 Slice f32[2,3] starts=[1] ends=[99] axes=[1] -> f32[2,2]{1,2,4,5}
    13 Slice f32[10] [-1] [-9223372036854775808] [0] [-1] -> [9.0,8,7,6,5,4,3,2,1,0]
    13 Slice f32[10] [0] [5] [0] [-1] -> f32[0]
    13 Slice f32[10] [-1] [9223372036854775807] [0] [-1] -> f32[0]
    13 Slice f32[10] i32[1]{1} i32[1]{9} _ i32[1]{3} -> [1.0,4,7]
    11 Split f32[3] split=[1,2] -> [0.0] [1.0,2]
    13 Split f32[3] [0,3] -> f32[0] f32[3]
    18 Split f32[5] num_outputs=2 -> f32[3] [3.0,4]
    13 Concat f32[2,1] f32[2,0] f32[2,2]{7} axis=-1 -> f32[2,3]{0,7,7,1,7,7}
    13 Gather f32[3,2] i32[2]{-1,0} -> f32[2,2]{4,5,0,1}
    13 Gather f32[3,2] 1 axis=1 -> [1.0,3,5]
    13 Gather f32[3,2] [] -> f32[0,2]
    13 Gather f32[1,1,1,1,1,1,2,2] [1,0] axis=7 -> f32[1,1,1,1,1,1,2,2]{1,0,3,2}
    13 GatherElements f32[2,2] i64[2,2]{0,0,-1,0} axis=1 -> f32[2,2]{0,0,3,2}
    7 Pad [1.0,2] pads=[1,2] value=9.0 -> [9.0,1,2,9,9]
    18 Pad i64[2,2] [-1,1] 9 [1] -> i64[2,2]{1,9,3,9}
    18 Pad [1,2,3] [-4,2] 9 -> [9]
    18 Pad [1,2,3] [5,-6] 9 -> [9,9]
    19 Pad [1,2,3] [2,1] mode=edge -> [1,1,1,2,3,3]
    19 Pad [1,2,3] [2,1] mode=reflect -> [3,2,1,2,3,2]
    19 Pad [1,2,3] [2,1] mode=wrap -> [2,3,1,2,3,1]";

const PRODUCTS: &str = "
    13 MatMul f32[2,3] f32[3,2] -> f32[2,2]{10,13,28,40}
    13 MatMul f32[3] f32[3] -> 5.0
    13 MatMul f32[2] f32[2,2,2] -> f32[2,2]{2,3,6,7}
    13 MatMul f32[2,1,1,2] f32[2,2,1] -> f32[2,2,1,1]{1,3,3,13}
    13 MatMul f32[4,0] f32[0,4] -> f32[4,4]{0}
    13 MatMul f32[1,2] f32[2,3] transB=1 -> f32[1,3]{3,4,5}
    13 MatMul f16[1,4096]{1} f16[4096,1]{1} -> f16[1,1]{4096}
    7 Gemm f32[3,2] f32[2,3] [1.0,2] transA=1 transB=1 alpha=2.0 beta=0.5 -> f32[2,2]{20.5,57,26.5,81}
    11 Gemm f32[1,2] f32[2,2] -> f32[1,2]{2,3}
    13 Gemm f32[5,5]{1} f32[5,5]{1} f32[5,5]{nan} beta=0.0 -> f32[5,5]{5}
    29 Gemm f32[2] f32[2,3] [10.0] transA=1 -> [13.0,14,15]
    29 Gemm f32[2,2,1] f32[2,2] transA=1 -> f32[2,1,2]{2,3,6,11}";

const WINDOWS: &str = "
    11 Conv f32[1,1,3,3] f32[1,1,2,2]{1} [10.0] -> f32[1,1,2,2]{18,22,30,34}
    11 Conv f32[1,1,3,3] f32[1,1,2,2]{1} pads=[1,0,0,1] strides=[2,2] -> f32[1,1,2,2]{1,2,20,13}
    11 Conv f32[1,1,5]{1,2,3,4,5} f32[1,1,3]{1} dilations=[2] auto_pad=SAME_UPPER -> f32[1,1,5]{4,6,9,6,8}
    11 Conv f32[1,1,3]{1,2,3} f32[1,1,2]{1} auto_pad=SAME_LOWER -> f32[1,1,3]{1,3,5}
    11 Conv f32[1,4,1,1]{1,2,3,4} f32[4,2,1,1] group=2 -> f32[1,4,1,1]{2,8,32,46}
    11 Conv f32[1,2,2] f32[4,1,2] group=2 -> f32[1,4,1]{1,3,23,33}
    11 Conv f16[1,2,1,1,2] f16[1,2,1,1,1]{1,2} -> f16[1,1,1,1,2]{4,7}
    11 Conv f32[0,1,3] f32[2,1,2] -> f32[0,2,2]
    11 Conv f32[1,0,3] f32[1,0,2] [7.0] -> f32[1,1,2]{7}
    12 MaxPool f32[1,1,5]{1,2,3,4,5} kernel_shape=[3] dilations=[2] auto_pad=SAME_UPPER -> f32[1,1,5]{3,4,5,4,5}
    12 MaxPool i8[1,1,3]{-3,-2,-5} kernel_shape=[2] strides=[2] ceil_mode=1 -> i8[1,1,2]{-2,-5}
    22 MaxPool f32[1,1,2] kernel_shape=[1] strides=[2] ceil_mode=1 -> f32[1,1,1]{0}
    22 MaxPool f32[1,1,3] kernel_shape=[2] strides=[2] ceil_mode=1 auto_pad=VALID -> f32[1,1,1]{1}
    22 MaxPool f32[1,1,6] kernel_shape=[1] strides=[3] auto_pad=SAME_UPPER -> f32[1,1,2]{0,3}
    8 MaxPool f32[1,2,2,2]{0,9,1,2} kernel_shape=[2,2] -> f32[1,2,1,1]{9} i64[1,2,1,1]{1,5}
    8 MaxPool f32[1,2,2,2]{0,9,1,2} kernel_shape=[2,2] storage_order=1 -> f32[1,2,1,1]{9} i64[1,2,1,1]{2,6}
    12 p = MaxPool f32[1,1,4]{-4,-3,1,2} kernel_shape=[2] strides=[2]; r = Relu p; y0 = Add p r -> f32[1,1,2]{-3,4}
    7 AveragePool f32[1,1,2]{2,4} kernel_shape=[2] pads=[1,1] -> f32[1,1,3]{2,3,4}
    19 AveragePool f32[1,1,9]{1} kernel_shape=[7] strides=[3] pads=[3,3] ceil_mode=1 count_include_pad=1
            -> f32[1,1,4]{0.57143,1,0.85714,0.5}
    7 GlobalAveragePool f32[1,2,2,2] -> f32[1,2,1,1]{1.5,5.5}
    7 GlobalMaxPool f32[1,2,3] -> f32[1,2,1]{2,5}";

const STATISTICS: &str = "
    11 ReduceSum f32[2,3] axes=[0] keepdims=0 -> [3.0,5,7]
    13 ReduceSum f32[1,0] [1] -> f32[1,1]{0}
    13 ReduceSum f32[2] [] noop_with_empty_axes=1 -> f32[2]
    13 ReduceMean f32[2,3] axes=[-1] -> f32[2,1]{1,4}
    18 ReduceMean f32[2,3] -> f32[1,1]{2.5}
    18 ReduceMean f16[2]{60000} -> f16[1]{60000}
    18 ReduceMean f32[0] -> [nan]
    18 ReduceMax f32[1,0] [1] keepdims=0 -> [-inf]
    20 ReduceMin bool[2,2]{1,1,0,1} [1] keepdims=0 -> bool[2]{1,0}
    13 ReduceProd [2,3,4] -> [24]
    18 ReduceL2 [3.0,-4] -> [5.0]
    18 ReduceL2 i32[2]{3,-4} -> i32[1]{5}
    13 ArgMax [1.0,5,5] keepdims=0 -> 1
    13 ArgMin f32[2,2]{1,1,0,2} axis=1 select_last_index=1 -> i64[2,1]{1,0}
    11 Softmax f32[1,2,2]{0} -> f32[1,2,2]{0.25}
    13 Softmax f32[1,2,2]{0} axis=1 -> f32[1,2,2]{0.5}
    13 Softmax f32[3,3]{-inf,-inf,-inf,-inf,0,0,1000,1000,-1000} -> f32[3,3]{nan,nan,nan,0,0.5,0.5,0.5,0.5,0}
    13 LogSoftmax [0.0,1] -> [-1.31326,-0.31326]
    17 LayerNormalization f32[1,2]{1,5} [2.0,3] [10.0] epsilon=12.0 -> f32[1,2]{9,11.5} f32[1,1]{3} f32[1,1]{0.25}
    17 LayerNormalization f32[2,2]{1,1,5,5} 1.0 axis=0 -> f32[2,2]{-1,-1,1,1}
    23 RMSNormalization [1.0,7] [5.0,10] -> [1.0,14]
    7 InstanceNormalization f32[1,2,2]{1,5} [1.0,2] [0.0,10] -> f32[1,2,2]{-1,1,8,12}
    15 BatchNormalization f32[1,2,2] [2.0,3] [0.0,10] [1.0,1] [3.0,8] epsilon=1.0 -> f32[1,2,2]{-1,0,11,12}
    7 BatchNormalization f32[1,1,2]{3} f32[1,2]{1,2} f32[1,2] f32[1,2]{1} f32[1,2]{1} spatial=0 -> f32[1,1,2]{2,5}
    15 BatchNormalization f32[2,1]{1,5} [2.0] [1.0] [1.0] [2.0] training_mode=1 momentum=0.75
            -> f32[2,1]{-1,3} [1.5] [2.5]
    15 c = Conv f32[1,1,2]{1,5} f32[1,1,1]{1} ; y0 = BatchNormalization c [1.0] [0.0] [0.0] [1.0] training_mode=1
            -> f32[1,1,2]{-1,1}";

const RESIZING: &str = "
    13 Resize f32[1,2,1,2] _ [1.0,1,2,2] -> f32[1,2,2,4]{0,0,1,1,0,0,1,1,2,2,3,3,2,2,3,3}
    13 Resize i32[20] _ _ [6] nearest_mode=round_prefer_ceil -> i32[6]{1,5,8,11,15,18}
    13 Resize i32[20] _ _ [6] -> i32[6]{1,4,8,11,14,18}
    13 Resize f32[10] _ [0.33333334] coordinate_transformation_mode=asymmetric nearest_mode=floor -> [0.0,3,6]
    18 Resize f32[2,4] _ _ [1,3] axes=[0,1] keep_aspect_ratio_policy=not_larger -> f32[1,2]{0,2}
    13 Resize [0.0,4] _ [2.0] mode=linear -> [0.0,1,3,4]
    13 Resize [1.0,2,3,4] _ [0.6] mode=linear coordinate_transformation_mode=align_corners -> [1.0,4]
    18 Resize [0.0,8,16,24] _ _ [2] mode=linear antialias=1 -> [5.0,19]
    13 Resize [0.0,0,16,0] _ _ [2] mode=cubic cubic_coeff_a=-0.5 -> [-1.0,9]
    13 Resize [0.0,4] [0.5,1.5] _ [3] mode=linear coordinate_transformation_mode=tf_crop_and_resize
            extrapolation_value=9.0 -> [2.0,4,9]
    10 Resize f32[3] [1.5] -> [0.0,0,1,2]
    9 Upsample f32[2] [2.0] mode=linear -> [0.0,0.5,1,1]
    7 Upsample f32[2] scales=[2.0] -> [0.0,0,1,1]
    13 Resize f32[2] _ _ [0] -> f32[0]
    13 Resize f32[2] _ [2.0] [4] -> ! either scales
    13 Resize f32[2] _ [-2.0] -> ! do not fit shape
    13 Resize bool[2] _ [2.0] mode=linear -> ! only mode
";

const MALFORMED: &str = "
    13 Add [1.0] -> ! input 1 is missing
    13 Add [1.0] [1.0] [1.0] -> ! at most 2
    13 Add [1.0] [1] -> ! different types
    13 Add f32[2] f32[3] -> ! do not broadcast
    13 Sqrt [4] -> ! takes floats
    13 y0 y1 = Relu [1.0] -> ! output 1
    13 Cast [1.0] -> ! to is missing
    13 Cast [1.0] to=8 -> ! string
    13 Cast [1.0] to=float -> ! must be an integer
    13 Clip [1.0] [0.0,1] -> ! must be a scalar
    13 Clip [1.0] min=2.0 -> ! min must be an input
    10 Clip [1.0] 2.0 -> ! min must be an attribute
    18 ReduceMean f32[2,2] axes=[1] -> ! axes must be an input
    17 ReduceMean f32[2,2] [1] -> ! axes must be an attribute
    18 ReduceSum f32[2,2] [1,-1] -> ! twice
    13 ArgMax f32[0] -> ! is empty
    13 Softmax f32[2] axis=-9223372036854775808 -> ! does not exist
    13 Reshape f32[6] [4,-1] -> ! cannot be reshaped
    13 Reshape f32[6] [-1,-1] -> ! cannot be reshaped
    13 Unsqueeze f32[1] [0,1,2,3,4,5,6,7] -> ! limit is 8
    13 Squeeze f32[2] [0] -> ! size 1
    13 Transpose f32[2,2] perm=[0,0] -> ! twice
    13 Expand f32[1] [4294967296,4294967296] -> ! limit
    13 ConstantOfShape [-1] -> ! negative
    11 Range 0 5 0 -> ! zero
    13 Slice f32[2] [0] [1] [0] [0] -> ! zero
    13 Split f32[2] [3] -> ! do not split
    18 Split f32[2] num_outputs=2 -> ! num_outputs
    13 Concat f32[1,2] f32[1,3] axis=0 -> ! cannot be joined
    13 Gather f32[3] [0,3] -> ! out of range
    13 Gather f32[0] [0,0] -> ! out of range
    13 Pad f32[2] [-2,-1] -> ! do not fit
    13 Pad f32[2] [1,1] [1.0,2] -> ! must be a scalar
    13 Pad f32[2] [9223372036854775807,1] -> ! limit
    13 MatMul f32[2,3] f32[2,3] -> ! cannot be multiplied
    13 MatMul 1.0 f32[1,1] -> ! axes or more
    13 Gemm f32[2] f32[2,2] -> ! not both matrices
    13 Gemm f32[2,2] f32[2,2] f32[3] -> ! does not broadcast
    11 Conv f32[1,2,3] f32[1,1,1] -> ! does not fit
    11 Conv f32[1,1,3] f32[1,1,1] group=0 -> ! 0 groups
    11 Conv f32[1,1,3] f32[1,1,1] strides=[0] -> ! strides
    11 Conv f32[1,1,3] f32[1,1,4] -> ! does not fit
    12 MaxPool f32[1,1,3] -> ! kernel_shape is missing
    12 MaxPool f32[1,1,3] kernel_shape=[2] pads=[-1,0] -> ! pads
    12 MaxPool f32[1,1,3] kernel_shape=[2] auto_pad=SAME -> ! unknown
    12 MaxPool f32[1,1,3] kernel_shape=[1025] dilations=[8388608] auto_pad=SAME_UPPER -> ! spans more
    15 BatchNormalization f32[1,2] f32[3] f32[3] f32[3] f32[3] -> ! does not broadcast";

macro_rules! tables {
    ($($test:ident: $table:ident),+) => {
        $(#[test] fn $test() { check($table) })+
    };
}
tables!(elementwise: ELEMENTWISE, activations: ACTIVATIONS, shapes: SHAPES, indexing: INDEXING, products: PRODUCTS,
    windows: WINDOWS, statistics: STATISTICS, resizing: RESIZING);

#[test]
fn malformed_nodes_are_named() {
    check(MALFORMED);
}

#[test]
fn the_cpu_convolves_f64() {
    check_on(&[cpu()], "11 Conv f64[1,1,2]{1e300} f64[1,1,2]{1} -> f64[1,1,1]{2e300}");
}
