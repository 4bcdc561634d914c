//! Attention, written plainly.

use std::ops::Range;

use super::Buffers;
use crate::error::Result;
use crate::kernel::attention::{Attention, Blank, StageOp};
use crate::kernel::{Kernel, View};
use crate::tensor::Number;

/// How many of a query's outputs share one pass over its scores.
const COLUMNS: usize = 128;

/// One query, counted through the whole batch. `get` gives an element of a view by its row-major index.
struct Query<'a, G> {
    body: &'a Attention,
    row: usize,
    get: G,
}

impl<G: Fn(&View, usize) -> f64> Query<'_, G> {
    fn keys(&self) -> Range<usize> {
        let n = self.body.sizes()[1];
        let Some(spans) = &self.body.spans else { return 0..n };
        let [start, end] = [0, 1].map(|side| ((self.get)(spans, 2 * self.row + side) as usize).min(n));
        start..end
    }

    fn value(&self, key: usize, column: usize) -> f64 {
        let [m, n, _, e] = self.body.sizes();
        (self.get)(&self.body.v, (self.row / m * n + key) * e + column)
    }

    /// A score, and how many roundings of 1 a device may be off by.
    fn score(&self, key: usize) -> (f64, f64) {
        let ([m, n, d, _], body, get) = (self.body.sizes(), self.body, &self.get);
        let term = |at: usize| get(&body.q, self.row * d + at) * get(&body.k, (self.row / m * n + key) * d + at);
        let terms = (0..d).map(|at| term(at) * f64::from(body.scale));
        let (score, size) = terms.fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()));
        body.stages.iter().fold((score, size * (2.0 + (d as f64).sqrt())), |(score, error), stage| {
            let number = f64::from(stage.number);
            let operand = stage.mask.as_ref().map_or(number, |mask| get(mask, self.row * n + key));
            match stage.op {
                StageOp::Mul => (score * operand, (error + score.abs()) * operand.abs()),
                StageOp::Add => (score + operand, error + (score + operand).abs()),
                StageOp::Tanh => (score.tanh(), error + 8.0 * score.tanh().abs()),
                StageOp::AtLeast if score < number => (number, 0.0),
                StageOp::Keep if operand == 0.0 => (number, 0.0),
                StageOp::Drop if operand != 0.0 => (number, 0.0),
                _ => (score, error),
            }
        })
    }

    /// Gives `add` each key's weight and its score's error, and a factor for the sums so far. Returns the total weight.
    fn weigh(&self, mut add: impl FnMut(usize, f64, f64, f64)) -> f64 {
        let (mut top, mut total) = (f64::MIN, 0.0);
        for key in self.keys() {
            let (score, error) = self.score(key);
            let (factor, weight) = ((top - top.max(score)).exp(), (score - top.max(score)).exp());
            add(key, weight, error, factor);
            (top, total) = (top.max(score), total * factor + weight);
        }
        total
    }
}

pub(super) fn run(memory: Buffers, kernel: &Kernel, body: &Attention, elements: Range<usize>) -> Result<()> {
    let (e, mut index) = (body.sizes()[3], elements.start);
    while index < elements.end {
        let query = Query { body, row: index / e, get: |view: &View, at| memory.get(view, at).to_f64() };
        let sums = &mut [0.0; COLUMNS][..COLUMNS.min(e - index % e).min(elements.end - index)];
        let total = query.weigh(|key, weight, _, factor| {
            for (column, sum) in (index % e..).zip(&mut *sums) {
                *sum = *sum * factor + weight * query.value(key, column);
            }
        });
        let is_zero = match body.blank {
            Blank::Nan => false,
            Blank::ZeroIfMasked => total == 0.0,
            Blank::Zero => total == 0.0 || total.is_nan(),
        };
        for sum in sums {
            memory.emit(kernel, index, Number::Float(if is_zero { 0.0 } else { *sum / total }));
            index += 1;
        }
    }
    Ok(())
}

impl Attention {
    /// The error allowed in the outputs of query `row`, counted through the whole batch, in units of the type's epsilon.
    ///
    /// `get` gives an element of a view by its row-major index.
    pub fn roundings(&self, row: usize, get: impl Fn(&View, usize) -> f64) -> f64 {
        let ([_, n, _, e], query) = (self.sizes(), Query { body: self, row, get });
        let (mut weighted_error, mut largest) = (0.0, 0.0);
        let total = query.weigh(|key, weight, error, factor| {
            weighted_error *= factor;
            if weight > 0.0 {
                weighted_error += weight * error;
                largest = (0..e).map(|column| query.value(key, column).abs()).fold(largest, f64::max);
            }
        });
        // An error in a score moves its weight, and so the mean of the values, by that share.
        if total > 0.0 { largest * (16.0 + (n as f64).sqrt() + weighted_error / total) } else { 0.0 }
    }
}
