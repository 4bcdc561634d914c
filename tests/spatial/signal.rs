//! Fourier transforms, windows and the mel matrix.

use std::f64::consts::TAU;

use tachy::{DType, Handle, Tensor};

use crate::common::{Model, check, cpu, handles, random};

#[test]
fn by_hand() {
    check(
        "
    17 DFT f32[1,4,1]{1,2,3,4} -> f32[1,4,2]{10,0,-2,2,-2,0,-2,-2}
    17 DFT f32[2,2,1]{1,2,3,5} axis=0 -> f32[2,2,2]{4,0,7,0,-2,0,-3,0}
    20 DFT f16[3,1]{1,2,3} 4 onesided=1 -> f16[3,2]{6,0,-2,-2,2,0}
    20 DFT f32[3,1]{1,2,3} 2 0 -> f32[2,2]{3,0,-1,0}
    20 DFT f32[4,2]{10,0,-2,2,-2,0,-2,-2} inverse=1 -> f32[4,2]{1,0,2,0,3,0,4,0}
    20 DFT f32[3,2]{10,7,-2,2,-2,7} inverse=1 onesided=1 -> f32[4,1]{1,2,3,4}
    20 DFT f32[0,4,1] -> f32[0,4,2]
    20 DFT f32[4,3] -> ! 1 or 2 parts
    20 DFT f32[4,1] _ -1 -> ! cannot be transformed
    20 DFT f32[4,1] 0 -> ! dft_length is 0
    17 STFT f32[1,6,1] 3 [1.0,10] -> f32[1,2,2,2]{10,0,-10,0,43,0,-37,0}
    17 STFT f32[1,3] 1 _ 2 -> f32[1,2,2,2]{1,0,-1,0,3,0,-1,0}
    17 STFT f32[1,2,2] 9 onesided=0 -> f32[1,1,2,2]{2,4,-2,-2}
    17 STFT f32[1,2,1] 1 _ 3 -> ! does not fit a signal
    17 STFT f32[1,4,1] 1 [1.0,1] 3 -> ! does not fit frames
    17 STFT f32[1,4,1] 0 -> ! frame_step is 0
    17 HannWindow 4 -> [0,0.5,1,0.5]
    17 HannWindow 1 periodic=0 -> [1.0]
    17 HannWindow 0 -> f32[0]
    17 HannWindow -1 -> ! size is -1
    17 BlackmanWindow 5 periodic=0 -> [0,0.34,1,0.34,0]
    17 HammingWindow 2 -> [0.0869565,1]
    29 HammingWindow 2 -> [0.08,1]
    17 MelWeightMatrix 1 8 900 0.0 450.0 -> f32[5,1]{0,1,0,0,0}
    17 MelWeightMatrix 1 8 900 0.0 900.0 -> ! half the rate",
    );
}

/// Compares a spread of bins with their defining sums.
fn check_length(handle: &Handle, len: usize, inputs: usize, parts: usize, dtype: DType) {
    let x = [random(&[2, inputs, parts], len as u64).cast(dtype).unwrap()];
    let model = Model::new(20).inputs("x").nodes(&format!("y = DFT x {len}")).outputs("y");
    let values = |tensor: &Tensor| tensor.iter_f64().collect::<Vec<_>>();
    let (got, x) = (values(&model.run(handle, &x).unwrap()[0]), values(&x[0]));
    let tolerance = (inputs as f64).sqrt() * if dtype == DType::F64 { 1e-13 } else { 1e-5 };
    for index in (0..2 * len).rev().step_by(len / 13 + 1) {
        let (row, bin, mut sum) = (index / len, index % len, [0.0; 2]);
        for (input, number) in x[row * inputs * parts..].chunks(parts).take(inputs).enumerate() {
            let (sin, cos) = (-TAU * (input * bin % len) as f64 / len as f64).sin_cos();
            let (re, im) = (number[0], number.get(1).unwrap_or(&0.0));
            sum = [sum[0] + re * cos - im * sin, sum[1] + re * sin + im * cos];
        }
        let error = (got[2 * index] - sum[0]).hypot(got[2 * index + 1] - sum[1]);
        assert!(error < tolerance, "bin {bin} of {len} is off by {error} on {}", handle.device().id);
    }
}

#[test]
fn any_length_is_its_defining_sum() {
    for len in (1..140).chain([1024, 1025, 61 * 61, 65_537]) {
        check_length(&cpu(), len, len, 1 + len % 2, if len % 3 == 1 { DType::F64 } else { DType::F32 });
    }
    for handle in handles() {
        for (len, inputs, parts) in [(400, 400, 1), (67, 50, 2), (2048, 1500, 1), (1031, 1031, 2)] {
            check_length(&handle, len, inputs, parts, DType::F32);
        }
    }
}
