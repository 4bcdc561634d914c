//! Fourier transforms of every radix.

use super::epilogue::Epilogue::{self, Affine, Plain, Scale};
use super::in_turn;
use crate::diagnose::kernels::case::Layout::{Dense, Offset, Planar, Reversed, Scattered, Transposed};
use crate::diagnose::kernels::case::Recipe;
use crate::kernel::Body;
use crate::kernel::fft::{Fft, MAX_LEN, MAX_RADIX, root};
use crate::tensor::DType::{F16, F32};

/// The input's dims, the length and the bins.
const SHAPES: [(&[usize], usize, usize); 12] = [
    (&[1, 1], 1, 1),
    (&[700, 2, 2], 2, 2),
    (&[17, 8, 1], 8, 5),
    (&[3, 5, 15, 2], 15, 15),
    (&[2, 9, 7, 2], 12, 1),
    (&[33, 14, 1], 14, 14),
    (&[2, 1, 2], 32, 32),
    (&[9, MAX_RADIX, 2], MAX_RADIX, MAX_RADIX),
    (&[1, 143, 2], 143, 100),
    (&[1, 3, 400, 1], 400, 201),
    (&[486, 2], 486, 40),
    (&[2, MAX_LEN, 1], MAX_LEN, 77),
];

pub fn add(recipes: &mut Vec<Recipe>) {
    for (turn, (dims, len, bins)) in SHAPES.into_iter().enumerate() {
        let epilogue = in_turn(&[Plain, Scale, Plain, Affine, Epilogue::Cast(F16)], turn);
        recipes.push(Recipe::new(format!("fft {dims:?} of {len} {epilogue:?}"), move |case| {
            let x = case.input(F32, dims, in_turn(&[Dense, Scattered, Offset, Transposed, Reversed], turn + 1));
            let roots = case.tensor(F32, &[2, len], Offset);
            case.fill(&roots, |_, index| root(index as u64, len, turn % 3 == 0, index / len));
            let dims = [&dims[..dims.len() - 2], &[bins, 2]].concat();
            let layout = in_turn(&[Dense, Planar, Scattered], turn);
            case.emit(Body::Fft(Box::new(Fft { x, roots })), epilogue, &dims, layout);
        }));
    }
}
