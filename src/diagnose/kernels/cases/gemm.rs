//! Matrix products, each with a strided and with a packed right-hand side.

use super::epilogue::Epilogue;
use super::{MANY, in_turn};
use crate::diagnose::kernels::case::Layout::{self, Dense, Offset, Padded, Reversed, Scattered, Transposed};
use crate::diagnose::kernels::case::{Case, Recipe};
use crate::kernel::{Body, Matrix};
use crate::tensor::DType;

/// `[m, n, k]`, around tiles of 6, 16, 32, 64 and 128 and the blocks of k, then products with vectors.
const SIZES: [[usize; 3]; 21] = [
    [1, 1, 1],
    [5, 15, 7],
    [6, 16, 16],
    [7, 17, 33],
    [15, 31, 3],
    [17, 33, 65],
    [32, 32, 32],
    [31, 63, 17],
    [33, 65, 15],
    [64, 64, 64],
    [63, 127, 9],
    [65, 129, 31],
    [128, 128, 8],
    [127, 48, 1],
    [129, 130, 20],
    [13, 35, 1100],
    [2, 3, 4100],
    [1, 131, 257],
    [1, 256, 1028],
    [131, 1, 259],
    [1, 1, MANY],
];

/// Of `a`, `b` and the output.
const LAYOUTS: [[Layout; 3]; 10] = [
    [Dense, Transposed, Dense],
    [Transposed, Dense, Dense],
    [Transposed, Transposed, Transposed],
    [Dense, Dense, Transposed],
    [Padded(4), Padded(4), Padded(4)],
    [Padded(1), Padded(3), Padded(5)],
    [Offset, Offset, Offset],
    [Reversed, Reversed, Reversed],
    [Scattered, Scattered, Scattered],
    [Dense, Dense, Scattered],
];

#[derive(Clone, Copy)]
struct Product {
    dtype: DType,
    batch: &'static [usize],
    /// Bit masks of the batch axes along which `a` and `b` repeat.
    repeats: [u8; 2],
    size: [usize; 3],
    layouts: [Layout; 3],
    epilogue: Epilogue,
    exact: bool,
}

const BASE: Product = Product {
    dtype: DType::F32,
    batch: &[],
    repeats: [0; 2],
    size: [20, 36, 24],
    layouts: [Dense; 3],
    epilogue: Epilogue::Plain,
    exact: false,
};

pub fn add(recipes: &mut Vec<Recipe>) {
    for (kind, packed) in [("strided", false), ("packed", true)] {
        let mut add = |name: String, product: Product| {
            let name = format!("gemm {kind} {} {name}", product.dtype);
            recipes.push(Recipe::new(name, move |case| product.build(case, packed)));
        };
        SIZES.into_iter().for_each(|size| add(format!("size {size:?}"), Product { size, ..BASE }));
        for (turn, layouts) in LAYOUTS.into_iter().enumerate() {
            let size = in_turn(&[[68, 72, 20], [19, 37, 41]], turn + usize::from(packed));
            add(format!("layouts {layouts:?}"), Product { size, layouts, ..BASE });
        }
        for (size, layouts) in [([1, 70, 132], LAYOUTS[0]), ([70, 1, 132], LAYOUTS[1]), ([1, 33, 50], LAYOUTS[8])] {
            add(format!("vector {size:?}"), Product { size, layouts, epilogue: Epilogue::Blend, ..BASE });
        }
        for (turn, epilogue) in Epilogue::ALL.into_iter().enumerate() {
            let size = in_turn(&[[13, 70, 9], [34, 64, 12], [7, 20, 1030]], turn + usize::from(packed));
            let layouts = [Dense, Dense, in_turn(&[Dense, Dense, Padded(3), Dense, Transposed], turn)];
            add(format!("epilogue {epilogue:?}"), Product { batch: &[2], size, layouts, epilogue, ..BASE });
        }
        add("k=0".into(), Product { size: [4, 4, 0], ..BASE });
        add("k=0 with a bias".into(), Product { size: [7, 19, 0], epilogue: Epilogue::BiasRelu, ..BASE });
        add("broadcast batch".into(), Product { batch: &[2, 3], repeats: [1, 2], ..BASE });
        let heads = Product { size: [9, 11, 16], layouts: [Scattered; 3], epilogue: Epilogue::Mask, ..BASE };
        add("spread batch".into(), Product { batch: &[2, 1, 3, 2], repeats: [0, 8], ..heads });
        add("rank 8".into(), Product { batch: &[2; 6], repeats: [5, 18], size: [3, 4, 5], ..heads });
        add(
            "whole numbers".into(),
            Product { batch: &[2, 2], repeats: [0, 1], size: [64, 45, 128], exact: true, ..BASE },
        );
        add("large batch".into(), Product { batch: &[MANY], size: [2, 2, 2], ..BASE });
        add("many rows".into(), Product { size: [MANY, 2, 3], ..BASE });
        add("many columns".into(), Product { size: [1, if packed { 2_703_360 } else { MANY }, 1], ..BASE });
        add("several blocks".into(), Product { size: [150, 270, 70], epilogue: Epilogue::BiasResidualRelu, ..BASE });
        let others: &[DType] = if packed { &[DType::F16, DType::F64] } else { &[DType::BF16, DType::I32, DType::I64] };
        others.iter().for_each(|&dtype| add("small".into(), Product { dtype, size: [5, 18, 300], ..BASE }));
        // Matrix units take f16 on both sides, in vectors of eight where those are aligned.
        let half = Product { dtype: DType::F16, size: [72, 136, 104], ..BASE };
        for (turn, layouts) in [BASE.layouts].into_iter().chain(LAYOUTS).enumerate().take(if packed { 3 } else { 7 }) {
            let epilogue = in_turn(&[Epilogue::Cast(DType::F16), Epilogue::Plain, Epilogue::BiasResidualRelu], turn);
            add(format!("layouts {layouts:?}"), Product { layouts, epilogue, ..half });
        }
        add("odd".into(), Product { batch: &[2], repeats: [0, 1], size: [19, 37, 41], ..half });
        add("long k".into(), Product { size: [13, 35, 1096], ..half });
        add(
            "whole numbers".into(),
            Product { batch: &[2, 2], repeats: [0, 1], size: [64, 45, 128], exact: true, ..half },
        );

        recipes.push(Recipe::new(format!("gemm {kind} f16 sums beyond f16"), move |case| {
            Product { size: [16, 16, 512], exact: true, ..half }.build(case, packed);
            for view in case.kernels[0].body.clone().views() {
                case.fill(view, |_, _| 16.0);
            }
        }));
        recipes.push(Recipe::new(format!("gemm {kind} f32 NaN and infinity"), move |case| {
            Product { size: [9, 19, 21], epilogue: Epilogue::BiasClamp, ..BASE }.build(case, packed);
            let a = case.kernels[0].body.views()[0].clone();
            case.plant(&a, 21, f64::NAN);
            case.plant(&a, a.len() - 1, f64::INFINITY);
        }));
        for turn in 0..4 {
            recipes.push(Recipe::new(format!("gemm {kind} f32 random {turn}"), move |case| {
                let size = [70, 70, 50].map(|longest| case.rng.usize(1..longest));
                let (layouts, epilogue) = (case.choose(&LAYOUTS), case.choose(&Epilogue::ALL));
                let repeats = [case.rng.u8(..2), case.rng.u8(..2)];
                Product { batch: &[2], repeats, size, layouts, epilogue, ..BASE }.build(case, packed);
            }));
        }
    }
}

impl Product {
    fn build(self, case: &mut Case, packed: bool) {
        case.exact = self.exact;
        let [m, n, k] = self.size;
        let dims = |rows: usize, columns: usize| [self.batch, &[rows, columns]].concat();
        let side = |case: &mut Case, side: usize, dims: &[usize]| {
            case.broadcast(self.dtype, dims, self.layouts[side], |axis| self.repeats[side] >> axis & 1 == 0)
        };
        let a = side(case, 0, &dims(m, k));
        let b = match packed {
            true => Matrix::Packed(case.packed(self.dtype, 1, k, n).permute(&[1, 2, 3])),
            false => Matrix::Strided(side(case, 1, &dims(k, n))),
        };
        case.emit(Body::Gemm { a, b }, self.epilogue, &dims(m, n), self.layouts[2]);
    }
}
