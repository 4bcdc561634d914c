//! Convolutions, depthwise convolutions and pools, over one list of windows.

use super::epilogue::Epilogue;
use super::{MANY, in_turn};
use crate::diagnose::kernels::case::Layout::{self, Dense, Offset, Padded, Planar, ScatteredRows};
use crate::diagnose::kernels::case::{Case, Recipe};
use crate::kernel::{Body, Geometry, Slide, WindowOp};
use crate::tensor::DType;

/// The input's size, then taps, stride, dilation, and padding before and after.
type Axis = [usize; 6];

const SAME: &[Axis] = &[[9, 3, 1, 1, 1, 1], [14, 3, 1, 1, 1, 1]];
const STRIDED: &[Axis] = &[[11, 3, 2, 1, 1, 1], [16, 3, 2, 1, 1, 1]];
const POINTWISE: &[Axis] = &[[5, 1, 1, 1, 0, 0], [13, 1, 1, 1, 0, 0]];
const STEM: &[Axis] = &[[12, 7, 2, 1, 3, 3], [19, 7, 2, 1, 3, 3]];
const TINY: &[Axis] = &[[3, 3, 1, 1, 1, 1], [4, 3, 1, 1, 1, 1]];

const WINDOWS: [(&str, &[Axis]); 16] = [
    ("3x3", SAME),
    ("3x3 stride 2", STRIDED),
    ("1x1", POINTWISE),
    ("1x1 stride 2", &[[7, 1, 2, 1, 0, 0], [10, 1, 2, 1, 0, 0]]),
    ("1x1 padded", &[[3, 1, 1, 1, 1, 0], [4, 1, 1, 1, 0, 2]]),
    ("7x7 stride 2", STEM),
    ("5x5", &[[6, 5, 1, 1, 2, 2], [9, 5, 1, 1, 2, 2]]),
    ("2x2 stride 2", &[[8, 2, 2, 1, 0, 0], [12, 2, 2, 1, 0, 0]]),
    ("dilated", &[[8, 3, 1, 2, 2, 2], [13, 2, 2, 3, 1, 0]]),
    ("asymmetric", &[[7, 2, 1, 1, 0, 1], [10, 4, 3, 1, 2, 0]]),
    ("oversized padding", &[[3, 2, 1, 1, 3, 2], [2, 3, 2, 1, 4, 5]]),
    ("larger than its input", &[[2, 5, 1, 1, 2, 2], [1, 3, 1, 2, 2, 2]]),
    ("whole input", &[[7, 7, 1, 1, 0, 0], [7, 7, 1, 1, 0, 0]]),
    ("1-D", &[[133, 3, 1, 2, 2, 2]]),
    ("1-D overhang", &[[9, 7, 3, 1, 3, 3]]),
    ("3-D", &[[4, 3, 1, 1, 1, 1], [5, 2, 2, 1, 0, 1], [6, 3, 1, 2, 2, 1]]),
];

/// Of the input and the output.
const LAYOUTS: [[Layout; 2]; 7] = [
    [Dense, Dense],
    [Padded(4), Padded(8)],
    [Dense, Dense],
    [Padded(3), Padded(1)],
    [Dense, Planar],
    [ScatteredRows, ScatteredRows],
    [Offset, Offset],
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// The groups, and the output channels of each.
    Conv(usize, usize),
    Depthwise,
    Max,
    ArgMax,
    Average(bool),
}

#[derive(Clone, Copy)]
struct Layer {
    kind: Kind,
    dtype: DType,
    batch: usize,
    /// The input channels of one group.
    channels: usize,
    layouts: [Layout; 2],
    epilogue: Epilogue,
}

const POOLS: [Kind; 4] = [Kind::Max, Kind::Average(true), Kind::ArgMax, Kind::Average(false)];

pub fn add(recipes: &mut Vec<Recipe>) {
    let base = |kind: Kind, channels: usize| Layer {
        kind,
        dtype: DType::F32,
        batch: 1,
        channels,
        layouts: [Dense; 2],
        epilogue: Epilogue::Plain,
    };
    let varied = |kind: Kind, channels: usize, turn: usize| {
        let epilogue = match kind {
            Kind::Conv(..) | Kind::Depthwise => in_turn(&Epilogue::ALL, turn),
            Kind::ArgMax => Epilogue::Plain,
            _ => {
                in_turn(&[Epilogue::Plain, Epilogue::BiasRelu, Epilogue::Plain, Epilogue::Plain, Epilogue::Blend], turn)
            }
        };
        Layer { batch: in_turn(&[1, 2, 1], turn), layouts: in_turn(&LAYOUTS, turn), epilogue, ..base(kind, channels) }
    };
    let mut add = |name: &str, axes: &'static [Axis], layer: Layer| {
        recipes.push(Recipe::new(layer.name(name), move |case| layer.build(case, axes)));
    };
    for (turn, (name, axes)) in WINDOWS.into_iter().enumerate() {
        add(name, axes, varied(Kind::Conv(1, in_turn(&[33, 16, 70, 7, 20], turn)), in_turn(&[8, 5, 16], turn), turn));
        let groups = Kind::Conv(in_turn(&[2, 3], turn), in_turn(&[4, 17, 1], turn));
        add(name, axes, varied(groups, in_turn(&[4, 1, 3, 6, 2], turn), turn + 5));
        add(name, axes, varied(Kind::Depthwise, in_turn(&[32, 19, 72, 3, 1], turn), turn));
        // Max is the commonest pool, and the two averages differ most where there is padding.
        let count = if ["3x3 stride 2", "oversized padding", "1-D overhang", "3-D"].contains(&name) { 4 } else { 2 };
        for pool in turn..turn + count {
            add(name, axes, varied(in_turn(&POOLS, pool), in_turn(&[16, 5, 68, 1, 35], pool), pool + turn));
        }
    }
    // One channel has vectors along the width.
    let long: [(_, &[Axis]); 2] =
        [("long", &[[9000, 3, 2, 1, 1, 1]]), ("long dilated", &[[3, 2, 1, 1, 0, 0], [200, 4, 1, 2, 3, 0]])];
    for (turn, (name, axes)) in WINDOWS.into_iter().skip(1).step_by(2).chain(long).chain([WINDOWS[10]]).enumerate() {
        let layer = varied(in_turn(&[Kind::Max, Kind::Average(true), Kind::Average(false)], turn), 1, turn);
        add(&format!("planes {name}"), axes, Layer { batch: 3, layouts: [Offset, Dense], ..layer });
    }
    let fused = |layer: Layer| Layer { epilogue: Epilogue::BiasResidualRelu, ..layer };
    add("stem", STEM, fused(base(Kind::Conv(1, 64), 3)));
    add("one channel", SAME, base(Kind::Conv(1, 15), 1));
    add("patches", &[[16, 8, 8, 1, 0, 0], [24, 8, 8, 1, 0, 0]], base(Kind::Conv(1, 48), 3));
    add("block", SAME, fused(base(Kind::Conv(1, 64), 32)));
    add("wide", POINTWISE, Layer { batch: 3, ..fused(base(Kind::Conv(1, 129), 24)) });
    add("long k", TINY, fused(base(Kind::Conv(1, 33), 260)));
    add("long k 1x1", POINTWISE, base(Kind::Conv(1, 17), 1100));
    add("no channels", TINY, Layer { epilogue: Epilogue::Bias, ..base(Kind::Conv(1, 5), 0) });
    add("block", STRIDED, Layer { epilogue: Epilogue::BiasClamp, ..base(Kind::Depthwise, 96) });
    add("block", STRIDED, base(Kind::Max, 64));
    for kind in [Kind::Conv(1, 2), Kind::Depthwise, Kind::Max] {
        add("large batch", &[[2, 2, 1, 1, 0, 0]], Layer { batch: MANY, ..base(kind, 1) });
        add("tall", &[[MANY, 2, 1, 1, 1, 0], [1, 1, 1, 1, 0, 0]], base(kind, 1));
        add("small", TINY, Layer { dtype: DType::F16, ..base(kind, 5) });
    }
    let halved = [("block", SAME, Kind::Conv(1, 40), 24), ("stem", STEM, Kind::Conv(1, 16), 3)];
    let others = [
        ("block", STRIDED, Kind::Conv(2, 12), 8),
        ("block", SAME, Kind::Depthwise, 16),
        ("block", STRIDED, Kind::Max, 16),
    ];
    for (name, axes, kind, channels) in halved.into_iter().chain(others) {
        add(name, axes, Layer { dtype: DType::F16, epilogue: Epilogue::Cast(DType::F16), ..base(kind, channels) });
    }
    add("small", TINY, Layer { dtype: DType::F64, ..base(Kind::Average(false), 5) });
    add("small", TINY, Layer { dtype: DType::U8, ..base(Kind::Max, 5) });

    for (turn, kind) in [Kind::Conv(1, 18), Kind::Conv(2, 9), Kind::Depthwise].into_iter().chain(POOLS).enumerate() {
        let layer = varied(kind, 6, turn);
        recipes.push(Recipe::new(layer.name("random"), move |case| {
            let mut axis = || [7..12, 1..4, 1..4, 1..4, 0..4, 0..4].map(|range| case.rng.usize(range));
            let axes = [axis(), axis()];
            layer.build(case, &axes);
        }));
    }
}

impl Layer {
    fn name(&self, window: &str) -> String {
        let kind = match self.kind {
            Kind::Conv(groups, outputs) => format!("conv groups={groups} out={outputs}"),
            Kind::Depthwise => "depthwise".into(),
            Kind::Max => "pool Max".into(),
            Kind::ArgMax => "pool ArgMax".into(),
            Kind::Average(count_padding) => format!("pool Average count_padding={count_padding}"),
        };
        format!("{kind} in={} {} {window} {:?}", self.channels, self.dtype, self.epilogue)
    }

    fn build(self, case: &mut Case, axes: &[Axis]) {
        let Self { kind, dtype, channels, .. } = self;
        let (groups, outputs) = if let Kind::Conv(groups, outputs) = kind { (groups, outputs) } else { (1, channels) };
        let (mut x_dims, mut dims) =
            ([self.batch, 1, 1, 1, groups * channels], [self.batch, 1, 1, 1, groups * outputs]);
        let mut geometry = Geometry([Slide::POINTWISE; 3]);
        for (axis, &[size, taps, stride, dilation, pad_begin, pad_end]) in (3 - axes.len()..).zip(axes) {
            geometry.0[axis] = Slide { taps, stride, dilation, pad_begin, pad_end };
            let travel = pad_begin + size + pad_end - geometry.0[axis].span();
            // Pools round up, as ONNX's ceil_mode does, so their last window may overhang the padding.
            let steps = if POOLS.contains(&kind) { travel.div_ceil(stride) } else { travel / stride };
            (x_dims[axis + 1], dims[axis + 1]) = (size, steps + 1);
        }
        let x = case.input(dtype, &x_dims, self.layouts[0]);
        if matches!(kind, Kind::Max | Kind::ArgMax) && dtype.is_float() {
            // Ties, and windows that hold nothing above zero or nothing but -∞.
            let common = [-1.0, -0.5, -0.5, 0.75, f64::NEG_INFINITY, f64::NEG_INFINITY];
            case.fill(&x, |rng, _| common.get(rng.usize(..9)).copied().unwrap_or_else(|| rng.f64() - 0.7));
        }
        if POOLS.contains(&kind) && dtype.is_float() && x.len() > 50 {
            for index in [0, x.len() / 2, x.len() / 2 + channels] {
                case.plant(&x, index % x.len(), f64::NAN);
            }
        }
        let window = |op: WindowOp| Body::Window { op, x: x.clone(), geometry };
        let body = match kind {
            Kind::Conv(..) => {
                Body::Conv { weights: case.packed(dtype, groups, geometry.taps() * channels, outputs), x, geometry }
            }
            Kind::Depthwise => {
                window(WindowOp::Depthwise(case.packed(dtype, 1, geometry.taps(), channels).select(0, 0)))
            }
            Kind::Max => window(WindowOp::Max),
            Kind::ArgMax => window(WindowOp::ArgMax { steps: case.choose(&[[400, 20, 1], [1, 20, 400]]) }),
            Kind::Average(count_padding) => window(WindowOp::Average { count_padding }),
        };
        case.emit(body, self.epilogue, &dims, self.layouts[1]);
    }
}
