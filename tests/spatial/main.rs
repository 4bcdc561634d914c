//! Transposed convolution, pooling, sampling, Fourier transforms and recurrent layers, on each device.

#[path = "../common/mod.rs"]
mod common;
mod narrow;
mod recurrent;
mod sampling;
mod signal;
mod transposed;

use common::{Model, assert_close, check, handles, random};
use tachy::ExecutorOptions;

#[test]
fn pools() {
    check(
        "
    18 LpPool f32[1,1,3]{3,-4,12} kernel_shape=[2] -> f32[1,1,2]{5,12.649111}
    18 LpPool f32[1,1,3]{3,-4,12} kernel_shape=[2] strides=[2] ceil_mode=1 p=1 -> f32[1,1,2]{7,12}
    18 LpPool f16[1,1,2]{-2,3} kernel_shape=[2] pads=[1,1] dilations=[2] p=3 -> f16[1,1,2]{3,2}
    18 LpPool f32[1,1,2] kernel_shape=[1] p=0 -> ! must be positive
    7 GlobalLpPool f32[1,2,1,2]{3,-4,0,0} -> f32[1,2,1,1]{5,0}
    12 MaxPool f32[1,1,4]{-inf,-inf,nan,nan} kernel_shape=[2] pads=[1,0] -> f32[1,1,4]{-inf,-inf,nan,nan}
            i64[1,1,4]{0,0,2,2}
    12 MaxPool u8[1,1,3]{7,255,255} kernel_shape=[3] -> u8[1,1,1]{255} i64[1,1,1]{1}
    12 MaxPool f32[1,1,2,2] kernel_shape=[32768,32768] pads=[16384,16384,16384,16384] -> ! nearly all padding
    11 MaxUnpool f32[1,2,1]{5,6} i64[1,2,1]{1,2} kernel_shape=[2] strides=[2] -> f32[1,2,2]{0,5,6,0}
    11 MaxUnpool f32[1,1,1]{5} i64[1,1,1]{2} [1,1,3] kernel_shape=[2] -> f32[1,1,3]{0,0,5}
    11 MaxUnpool f32[1,1,1] i64[1,1,1]{2} kernel_shape=[2] -> ! out of range
    11 MaxUnpool f32[1,1,1] i64[1,1,1]{-1} kernel_shape=[2] -> ! out of range
    11 MaxUnpool f32[1,1,1] i64[1,1,2] kernel_shape=[2] -> ! does not fit",
    );
}

#[test]
fn resizing_pictures_and_integers() {
    check(
        "
    13 Resize f32[1,1,2,2]{0,4,8,12} _ [1.0,1,2,2] mode=linear -> f32[1,1,4,4]{0,1,3,4,2,3,5,6,6,7,9,10,8,9,11,12}
    13 Resize f16[2,2,2]{0,1,4,5,8,9,12,13} _ _ [1,3,2] mode=linear -> f16[1,3,2]{4,5,6,7,8,9}
    13 Resize i8[2,3]{-1,2,-3,4,-5,6} _ _ [2,2] -> i8[2,2]{-1,-3,4,6}
    10 Resize f32[4] [0.6] -> [0.0,2]
    13 Resize u8[2]{0,7} _ [2.0] mode=linear -> u8[4]{0,2,5,7}
    13 Resize u8[1,4]{0,255,255,0} _ _ [1,3] mode=cubic -> u8[1,3]{37,255,37}",
    );
}

#[test]
fn bands_give_the_same_values() {
    let weighted = |nodes: &str, dims: &[usize]| Model::new(19).weight("w", &random(dims, 2)).nodes(nodes);
    let upsampled = "t = ConvTranspose x w strides=[2,3] pads=[1,1,2,0]; r = Relu t; y = ReduceMax r [1]";
    let deformed = "s = Slice x [0] [12] [1]; y = DeformConv x w s pads=[1,0,1,1]";
    let spectrum = "s = STFT x 3 w; y = ReduceSum s [2,3]";
    for (model, dims) in [
        (weighted(upsampled, &[16, 16, 5, 4]), &[1, 16, 150, 9][..]),
        (weighted(deformed, &[5, 16, 3, 2]), &[1, 16, 60, 30]),
        (weighted(spectrum, &[40]), &[1, 4000, 1]),
    ] {
        let (model, x) = (model.inputs("x").outputs("y"), random(dims, 1));
        for handle in handles() {
            let [(whole, whole_steps), (got, steps)] = [usize::MAX, 50_000].map(|bytes| {
                let options = ExecutorOptions { band_bytes: Some(bytes), ..Default::default() };
                let (mut executor, inputs) = (model.executor(&handle, &options).unwrap(), [(&x).into()]);
                (executor.predict(&inputs).unwrap().outputs.remove(0), executor.plan(&inputs).unwrap().steps.len())
            });
            assert_close(&got, &whole, 1e-4, &format!("{dims:?}"));
            assert!(steps > whole_steps, "{dims:?} ran whole on {}", handle.device().id);
        }
    }
}
