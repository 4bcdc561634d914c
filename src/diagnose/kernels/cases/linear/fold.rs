//! The kernels that make one number of a vector.

use super::{F32, F64, FORMATS, LONG, Maker, in_turn, push, vector_sizes};
use crate::diagnose::kernels::case::Recipe;
use crate::kernel::linear::{Fold, Format, LinearOp};
use crate::tensor::DType;

const FOLDS: [Fold; 4] = [Fold::Sum, Fold::Norm, Fold::Largest, Fold::Smallest];

pub fn add(recipes: &mut Vec<Recipe>) {
    let sizes = |turn| vector_sizes(turn).into_iter().chain([[1, 0], [3, 0], [300, 0]]).zip(turn..);
    for (index, format) in FORMATS.into_iter().enumerate() {
        for (offset, kind) in FOLDS.into_iter().enumerate() {
            for ([batch, m], turn) in sizes(index + offset) {
                push(recipes, &format!("fold {kind:?}"), format, [batch, m, 1], turn, move |maker| {
                    let x = maker.source([m, 1]).array;
                    LinearOp::Fold { fold: kind, x, out: maker.target(result_format(kind, format), [1, 1]) }
                });
            }
        }
        norms(recipes, format);
        positions(recipes, format);
    }
    for (index, (format, out)) in FORMATS.map(|format| (format, format)).into_iter().chain([(F32, F64)]).enumerate() {
        for ([batch, m], turn) in sizes(index) {
            push(recipes, &format!("dot to {out} of"), format, [batch, m, 1], turn, move |maker| {
                let (x, y) = (maker.source([m, 1]).array, maker.source([m, 1]).array);
                LinearOp::Dot { x: maker.perhaps_conjugate(x), y, out: maker.target(out, [1, 1]) }
            });
        }
        // Equal terms round the same way at every step. Their sum is still within the range of f16.
        push(recipes, &format!("dot of equal terms to {out} of"), format, [1, LONG, 1], 0, move |maker| {
            let [x, y] = [0.3, 0.1].map(|value| {
                let x = maker.blank(format, [LONG, 1], None);
                maker.case.fill(&x.reals, |_, _| value);
                x.array
            });
            LinearOp::Dot { x, y, out: maker.target(out, [1, 1]) }
        });
    }
    for (kind, format) in [Fold::Sum, Fold::Norm].into_iter().flat_map(|kind| [(kind, F32), (kind, F64)]) {
        planted(recipes, kind, "equal terms", format, LONG, |_| 0.1);
    }
}

fn result_format(fold: Fold, x: Format) -> Format {
    Format::real(if matches!(fold, Fold::Sum | Fold::Norm) { x.dtype } else { DType::I32 })
}

/// A fold of one vector whose reals follow from their positions.
fn planted(
    recipes: &mut Vec<Recipe>,
    fold: Fold,
    title: &str,
    format: Format,
    m: usize,
    real: impl Fn(usize) -> f64 + 'static,
) {
    let make = move |maker: &mut Maker| {
        let x = maker.blank(format, [m, 1], None);
        maker.case.fill(&x.reals, |_, at| real(at));
        LinearOp::Fold { fold, x: x.array, out: maker.target(result_format(fold, format), [1, 1]) }
    };
    push(recipes, &format!("fold {fold:?} of {title}"), format, [1, m, 1], m % 5 * 2, make);
}

fn norms(recipes: &mut Vec<Recipe>, format: Format) {
    let (inf, nan) = (f64::INFINITY, f64::NAN);
    // Near the top, with a square that overflows, with one that underflows, just normal, and subnormal.
    let [top, large, small, normal, subnormal] = match format.dtype {
        DType::F16 => [4e4, 300.0, 1e-3, 7e-5, 2e-7],
        DType::F64 => [1.2e308, 1e300, 1e-300, 3e-308, 2e-320],
        _ => [2e38, 2e20, 2e-28, 1.3e-38, 3e-40],
    };
    let mut patterns = vec![
        ("zeros".into(), vec![0.0, -0.0]),
        ("the top".into(), vec![top, 0.0, 0.0, 0.0, -top]),
        ("large".into(), vec![large, -1.5 * large]),
        ("small".into(), vec![small, -1.5 * small]),
        ("subnormals".into(), vec![subnormal, -3.0 * subnormal]),
        ("the least normals".into(), vec![normal, -normal / 3.0]),
        ("mixed sizes".into(), vec![small, 1.0, large, subnormal, -large]),
        ("small and plain".into(), vec![small, 1.0, 0.0]),
        ("infinities".into(), vec![1.0, -inf, large, inf]),
        ("NaN".into(), vec![inf, nan, small, -inf]),
        ("NaN and zeros".into(), vec![0.0, nan]),
    ];
    // Neighbours on both sides of any threshold at which a method changes its scale.
    let steps = (0..=96).map(|step| (small.ln() + (large.ln() - small.ln()) * f64::from(step) / 96.0).exp());
    let ratio = (large.ln() - small.ln()) / 96.0;
    for value in steps.filter(|_| format == F32) {
        patterns.push((format!("about {value:.0e}"), vec![value, value * ratio.exp(), -value / 2.0]));
    }
    for (index, (title, reals)) in patterns.into_iter().enumerate() {
        for m in if index < 11 { vec![1, 5, 20_001] } else { vec![3] } {
            let reals = reals.clone();
            planted(recipes, Fold::Norm, &title, format, m, move |at| in_turn(&reals, at));
        }
    }
    planted(
        recipes,
        Fold::Norm,
        "one large among small",
        format,
        20_001,
        move |at| if at == 17_000 { large } else { small },
    );
    for (title, odd) in [("infinity", -inf), ("NaN", nan)] {
        planted(recipes, Fold::Sum, title, format, 5000, move |at| if at == 2 { odd } else { 1.0 });
    }
}

fn positions(recipes: &mut Vec<Recipe>, format: Format) {
    for (fold, best) in [(Fold::Largest, 5.0), (Fold::Smallest, 0.25)] {
        for (m, places) in [(9, [1, 2, 8]), (700, [255, 256, 640]), (50_000, [12_287, 16_384, 49_999])] {
            let place = move |at: usize| places.iter().position(|place| *place == at / format.parts());
            let (inf, nan) = (f64::INFINITY, f64::NAN);
            for (title, rest, values) in [
                ("ties", 1.0, [-best, best, best]),
                ("a last best", 1.0, [1.0, -1.0, best]),
                ("NaN", 1.0, [inf, -nan, nan]),
                ("NaN after zero", 1.0, [0.0, 2.0, nan]),
                ("zeros", 0.0, [0.0, -0.0, 0.0]),
                ("infinities", inf, [-inf, inf, inf]),
            ] {
                planted(recipes, fold, title, format, m, move |at| place(at).map_or(rest, |index| values[index]));
            }
        }
    }
}
