//! Attention, with few queries and with many.

use super::epilogue::Epilogue;
use super::{MANY, in_turn};
use crate::diagnose::kernels::case::Layout::{self, Dense, Offset, Padded, Reversed, Scattered, Transposed};
use crate::diagnose::kernels::case::{Case, Recipe};
use crate::kernel::attention::{Attention, Blank, Stage, StageOp};
use crate::kernel::{Body, View};
use crate::tensor::DType::{self, BF16, F16, F32, F64};

/// `[m, n, d, e]`, around vectors, tiles, blocks of keys and chunks of columns.
const SIZES: [[usize; 4]; 16] = [
    [1, 1, 1, 1],
    [1, 97, 64, 64],
    [1, 700, 80, 80],
    [2, 16, 128, 128],
    [3, 65, 7, 150],
    [8, 193, 32, 32],
    [9, 5, 3, 5],
    [16, 96, 32, 32],
    [33, 31, 80, 80],
    [49, 49, 17, 19],
    [65, 100, 16, 64],
    [130, 20, 8, 4],
    [10, 300, 36, 132],
    [1, MANY, 2, 2],
    [9, 0, 4, 4],
    [9, 7, 0, 4],
];

/// Of the queries, the keys, the values and the output.
const LAYOUTS: [[Layout; 4]; 5] = [
    [Padded(4), Padded(8), Padded(4), Padded(4)],
    [Dense, Transposed, Dense, Transposed],
    [Transposed, Offset, Transposed, Offset],
    [Reversed; 4],
    [Scattered; 4],
];

#[derive(Clone, Copy, Debug)]
enum Masking {
    Nothing,
    /// One for each key.
    Padding,
    /// A bias for each head, and a mask that the heads share.
    Biases(DType),
    Selected,
    Capped,
    Causal,
    /// Spans that differ between matrices, with NaN in the keys and values around them.
    Windows,
    /// Queries that see nothing, NaN, +∞, or only very low scores.
    Blanks(Blank),
}

#[derive(Clone, Copy)]
struct Problem {
    batch: [usize; 2],
    /// Whether the second batch axis shares its keys and values.
    is_grouped: bool,
    size: [usize; 4],
    dtypes: [DType; 3],
    layouts: [Layout; 4],
    masking: Masking,
    epilogue: Epilogue,
}

const BASE: Problem = Problem {
    batch: [2, 2],
    is_grouped: false,
    size: [0; 4],
    dtypes: [F32; 3],
    layouts: [Dense; 4],
    masking: Masking::Nothing,
    epilogue: Epilogue::Plain,
};

pub fn add(recipes: &mut Vec<Recipe>) {
    use Masking::*;
    let mut add = |name: String, problem: Problem| {
        recipes.push(Recipe::new(format!("attention {:?} {name}", problem.size), move |case| problem.build(case)));
    };
    SIZES.into_iter().for_each(|size| add("plain".into(), Problem { batch: [1, 2], size, ..BASE }));
    add("large batch".into(), Problem { batch: [MANY, 1], size: [1, 2, 1, 1], ..BASE });
    for (kind, size) in [[4, 200, 12, 20], [20, 200, 12, 8]].into_iter().enumerate() {
        let base = Problem { size, ..BASE };
        LAYOUTS.into_iter().for_each(|layouts| add(format!("{layouts:?}"), Problem { layouts, ..base }));
        let blanks = [Blank::Nan, Blank::ZeroIfMasked, Blank::Zero].map(Blanks);
        let masks = [Padding, Biases(F32), Biases(in_turn(&[F16, BF16], kind)), Selected, Capped, Causal, Windows];
        for (turn, masking) in masks.into_iter().chain(blanks).enumerate() {
            // A single matrix has its keys split between workgroups.
            add(format!("{masking:?}"), Problem { batch: in_turn(&[[2, 2], [1, 1]], turn + kind), masking, ..base });
        }
        for (dtypes, layouts) in [([F16; 3], [Dense; 4]), ([F32, BF16, F16], [Offset; 4]), ([F64; 3], [Dense; 4])] {
            add(format!("{dtypes:?}"), Problem { dtypes, layouts, ..base });
        }
        for epilogue in [Epilogue::Cast(F16), Epilogue::BiasResidualRelu] {
            add(format!("{epilogue:?}"), Problem { epilogue, ..base });
        }
    }
    for (turn, (heads, m)) in [(3, 1), (8, 1), (12, 1), (2, 11)].into_iter().enumerate() {
        let (masking, epilogue) =
            (in_turn(&[Biases(F32), Windows], turn), in_turn(&[Epilogue::BatchBias, BASE.epilogue], turn));
        let problem =
            Problem { batch: [2, heads], is_grouped: true, size: [m, 130, 16, 16], masking, epilogue, ..BASE };
        add(format!("groups of {heads}"), problem);
    }
    // Matrix units take these.
    let halves = [([70, 70, 64, 64], Causal), ([33, 200, 128, 150], Blanks(Blank::Zero)), ([20, 200, 17, 19], Windows)];
    for (size, masking) in halves {
        add(format!("f16 {masking:?}"), Problem { batch: [2, 1], size, dtypes: [F16; 3], masking, ..BASE });
    }
    add("Causal".into(), Problem { batch: [1, 1], size: [150, 150, 8, 8], masking: Causal, ..BASE });
}

impl Problem {
    fn dims(&self, rows: usize, columns: usize) -> [usize; 4] {
        [self.batch[0], self.batch[1], rows, columns]
    }

    fn build(self, case: &mut Case) {
        let [m, n, d, e] = self.size;
        let [q, k, v] = [(0, m, d), (1, n, d), (2, n, e)].map(|(input, rows, columns)| {
            let varies = |axis| axis != 1 || input == 0 || !self.is_grouped;
            case.broadcast(self.dtypes[input], &self.dims(rows, columns), self.layouts[input], varies)
        });
        // Scores spread enough for each block of keys to change the largest.
        let scale = 3.0 / (d.max(1) as f32).sqrt();
        let mut body = Attention { q, k, v, scale, stages: Vec::new(), spans: None, blank: Blank::ZeroIfMasked };
        self.mask(case, &mut body);
        case.emit(Body::Attention(body.into()), self.epilogue, &self.dims(m, e), self.layouts[3]);
    }

    fn mask(&self, case: &mut Case, body: &mut Attention) {
        let [m, n, ..] = self.size;
        let mut masked = |op, number, dtype, layout, axes: &[usize]| {
            let mask = case.broadcast(dtype, &self.dims(m, n), layout, |axis| axes.contains(&axis));
            Stage { op, number, mask: Some(mask) }
        };
        match self.masking {
            Masking::Nothing => {}
            Masking::Padding => body.stages = vec![masked(StageOp::Add, 0.0, F32, Dense, &[0, 3])],
            Masking::Biases(dtype) => {
                body.stages = vec![
                    masked(StageOp::Mul, 0.0, dtype, Dense, &[1]),
                    masked(StageOp::Add, 0.0, dtype, Transposed, &[1, 2, 3]),
                    masked(StageOp::Add, 0.0, dtype, Offset, &[0, 2, 3]),
                ]
            }
            Masking::Selected => {
                body.stages = vec![
                    masked(StageOp::Keep, f32::NEG_INFINITY, DType::Bool, Offset, &[2, 3]),
                    masked(StageOp::Drop, -2.0, DType::Bool, Dense, &[0, 3]),
                ]
            }
            Masking::Capped => {
                let stages = [(StageOp::Tanh, 0.0), (StageOp::Mul, 5.0), (StageOp::Add, 1.0), (StageOp::AtLeast, -1.0)];
                body.stages = stages.map(|(op, number)| Stage::plain(op, number)).into();
            }
            Masking::Causal => body.spans = Some(self.spans(case, |_, query| [-5, query + (n - m) as i64 + 1])),
            Masking::Windows => self.windows(case, body),
            Masking::Blanks(blank) => {
                let stage = masked(StageOp::Add, 0.0, F32, Dense, &[0, 1, 2, 3]);
                case.fill(stage.mask.as_ref().expect("it is masked"), |_, index| match (index / n % 8, index % n) {
                    (0, _) => f64::NEG_INFINITY,
                    (1, 100) => f64::NAN,
                    (2, 150) => f64::INFINITY,
                    (3, key) if key + 2 < n => f64::NEG_INFINITY,
                    (4, key) if key % 2 == 0 => f32::MIN.into(),
                    (5, _) => -200.0,
                    _ => 0.0,
                });
                (body.stages, body.blank) = (vec![stage], blank);
            }
        }
    }

    /// `span` is given the index along the first batch axis, and the query.
    fn spans(&self, case: &mut Case, span: impl Fn(i64, i64) -> [i64; 2]) -> View {
        let m = self.size[0];
        let spans = case.tensor(DType::I32, &[self.batch[0], 1, m, 2], Dense);
        case.fill(&spans, |_, index| span((index / 2 / m) as i64, (index / 2 % m) as i64)[index % 2]);
        spans.broadcast_to(&self.dims(m, 2)).expect("only the heads repeat")
    }

    fn windows(&self, case: &mut Case, body: &mut Attention) {
        let [m, n, ..] = self.size;
        let first = |batch: i64| 90 - 60 * batch;
        // The second query sees nothing.
        let span = |batch, query| [first(batch) + query, if query == 1 { 0 } else { first(batch) + query + 25 }];
        body.spans = Some(self.spans(case, span));
        for batch in 0..self.batch[0] {
            let (start, end) = (first(batch as i64) as usize, first(batch as i64) as usize + m + 24);
            for view in [&body.k, &body.v] {
                for unseen in [0..start, end..n] {
                    case.fill(&view.select(0, batch).narrow(1, unseen.start, unseen.len()), |_, _| f64::NAN);
                }
            }
        }
    }
}
