//! Sampling at points and over regions.

use crate::common::{check, check_on, cpu};

#[test]
fn grids() {
    check(
        "
    20 GridSample f32[1,1,2]{10,20} f32[1,5,1]{-1,-0.5,0,1,2} -> f32[1,1,5]{5,10,15,10,0}
    20 GridSample f32[1,1,2]{10,20} f32[1,3,1]{-9,0.25,9} padding_mode=border -> f32[1,1,3]{10,17.5,20}
    20 GridSample f32[1,1,2]{10,20} f32[1,3,1]{-1,-2,2.5} padding_mode=reflection -> f32[1,1,3]{10,15,10}
    20 GridSample f32[1,1,2]{10,20} f32[1,2,1]{-2,3.5} padding_mode=reflection align_corners=1 -> f32[1,1,2]{15,12.5}
    20 GridSample f32[1,1,1]{7} f32[1,1,1]{5} padding_mode=reflection align_corners=1 -> f32[1,1,1]{7}
    20 GridSample u8[1,1,3]{1,2,3} f32[1,2,1]{-0.5,0.5} mode=nearest align_corners=1 -> u8[1,1,2]{1,3}
    20 GridSample f16[1,1,4]{0,32,32,0} f16[1,1,1]{0} mode=cubic -> f16[1,1,1]{38}
    16 GridSample f32[1,1,2,2]{1,2,3,4} f32[1,1,2,2]{1,-1,-1,1} mode=bilinear align_corners=1 -> f32[1,1,1,2]{2,3}
    20 GridSample f32[1,1,2,1,1,2]{1,2,3,6} f32[1,1,1,1,1,4]{0} -> f32[1,1,1,1,1,1]{3}
    20 GridSample f32[1,1,2]{inf} f32[1,4,1]{nan,inf,-1e30,3} -> f32[1,1,4]{0}
    20 GridSample f32[1,1,0] f32[1,2,1] -> f32[1,1,2]{0}
    20 GridSample f32[1,1,2,2] f32[1,1,1,3] -> ! does not fit
    20 AffineGrid f32[1,2,3]{2,0,1,0,4,0} [1,1,2,2] -> f32[1,2,2,2]{0,-2,2,-2,0,2,2,2}
    20 AffineGrid f32[1,3,4]{0,0,1,0,1,0,0,0,0,0,0,5} [1,1,2,1,1] align_corners=1 -> f32[1,2,1,1,3]{-1,-1,5,1,-1,5}
    20 AffineGrid f32[0,2,3] [0,1,268435456,2] -> f32[0,268435456,2,2]
    20 AffineGrid f32[1,2,3] [2,1,2,2] -> ! do not fit",
    );
    check_on(&[cpu()], "20 GridSample i32[1,1,1]{16777217} f32[1,1,1]{0} mode=nearest -> i32[1,1,1]{16777217}");
}

#[test]
fn deformable_convolution() {
    check(
        "
    19 DeformConv f32[1,1,3]{10,20,40} f32[1,1,2]{1,100} f32[1,2,2]{0.5,-1.5,0,0.5} -> f32[1,1,2]{2015,2005}
    19 DeformConv f32[1,2,2]{1,2,30,40} f32[2,1,1]{1,2} f32[1,2,2]{1,1,0,-1} [5.0,0] f32[1,2,2]{1,1,1,0.5} group=2
            offset_group=2 -> f32[1,2,2]{7,5,60,30}
    19 DeformConv f32[1,1,2,1,1]{2,4} f32[1,1,1,1,1]{1} f32[1,3,1,1,1]{0.5,0,0.5} strides=[2,1,1] -> f32[1,1,1,1,1]{1.5}
    19 DeformConv f32[1,1,3] f32[1,1,2] f32[1,2,3] -> ! offset has shape
    19 DeformConv f32[1,3,3] f32[1,3,2] f32[1,4,2] offset_group=2 -> ! does not divide",
    );
}

#[test]
fn regions() {
    check(
        "
    16 RoiAlign f32[2,1,2,2] f32[2,4]{0,0,2,2} [1,0] -> f32[2,1,1,1]{5.5,1.5}
    16 RoiAlign f32[1,1,2,2] f32[1,4]{0,0,4,4} [0] output_width=2 spatial_scale=0.5 -> f32[1,1,1,2]{1,2}
    10 RoiAlign f32[1,1,2,2] f32[1,4]{0,0,0,0} [0] -> f32[1,1,1,1]{1.5}
    16 RoiAlign f32[1,1,2,2] f32[1,4]{0,0,2,2} [0] mode=max sampling_ratio=1 -> f32[1,1,1,1]{0.75}
    16 RoiAlign f32[1,1,2,2] f32[3,4]{-1e30,-1e30,1e30,1e30,nan,0,2,2,2,2,0,0} [0,0,0] -> f32[3,1,1,1]{0}
    16 RoiAlign f32[1,1,1,1]{100} f32[1,4]{-50,0,50,1} [0] -> f32[1,1,1,1]{3}
    16 RoiAlign f32[1,3,2,2] f32[0,4] i64[0] output_height=2 -> f32[0,3,2,1]
    16 RoiAlign f32[1,1,2,2] f32[1,4] [1] -> ! out of range
    16 RoiAlign f32[1,1,2,2] f32[1,4] [-1] -> ! out of range
    16 RoiAlign f32[1,1,2,2] f32[1,5] [0] -> ! regions of 4 values
    7 MaxRoiPool f32[1,1,2,3] f32[2,5]{0,0.5,0,2,0,0,7,7,9,9} pooled_shape=[1,2] -> f32[2,1,1,2]{1,2,0,0}
    7 MaxRoiPool f32[1,1,2,3] f32[1,5]{1,0,0,1,1} pooled_shape=[1,1] -> ! out of range
    7 MaxRoiPool f32[1,1,2,3] f32[1,5] pooled_shape=[0,1] -> ! positive",
    );
}
