//! Einsum, as a series of matrix products.

use super::matmul::multiply;
use super::reduce::reduce;
use crate::error::{Result, error};
use crate::kernel::{Op, ReduceOp, View};
use crate::ops::call::{Types, one};
use crate::ops::{Builder, Call, Outputs};
use crate::tensor::{Allowance, Dims, MAX_RANK, PerAxis};

/// A letter's code. The axes of an ellipsis have the numbers just below `MAX_RANK`, so they line up at the right.
type Labels = PerAxis<u8>;
/// A bit for each label.
type LabelSet = u128;
type Sizes = [usize; LabelSet::BITS as usize];

const MAX_INPUTS: usize = 256;
/// What planning spends on weighing one pair of terms.
const PAIR_BYTES: usize = 64;

fn set_of(labels: &[u8]) -> LabelSet {
    labels.iter().fold(0, |set, label| set | 1 << label)
}

fn only(labels: &[u8], set: LabelSet) -> Labels {
    labels.iter().copied().filter(|label| set >> label & 1 == 1).collect()
}

/// An operand with one label for each axis. No label repeats, and no axis has size 1.
struct Term {
    view: View,
    labels: Labels,
}

impl Term {
    /// Takes the diagonal where a label repeats, and notes each label's size.
    fn new(x: &View, labels: &[u8], sizes: &mut Sizes) -> Option<Self> {
        let mut term = Self { view: x.permute(&[]), labels: Labels::new() };
        for (&label, (size, stride)) in labels.iter().zip(x.axes()) {
            let known = &mut sizes[usize::from(label)];
            let first = labels.iter().position(|&other| other == label)?;
            if x.dims[first] != size || (size != 1 && ![1, size].contains(known)) {
                return None;
            }
            match term.labels.iter().position(|&other| other == label) {
                _ if size == 1 => continue,
                Some(axis) => term.view.strides[axis] += stride,
                None => {
                    term.labels.push(label);
                    term.view.dims.push(size);
                    term.view.strides.push(stride);
                }
            }
            *known = size;
        }
        Some(term)
    }

    /// The view with its axes in this order. A label that it lacks is an axis of size 1.
    fn arranged(&self, labels: &[u8]) -> View {
        let axes = labels.iter().map(|label| self.labels.iter().position(|own| own == label));
        let present = self.view.permute(&axes.clone().flatten().collect::<Dims>());
        axes.enumerate().filter(|(_, own)| own.is_none()).fold(present, |view, (axis, _)| view.insert_axis(axis, 1))
    }

    /// Sums over every label that is not `needed`.
    fn summed(self, b: &mut Builder, needed: LabelSet) -> Result<Self> {
        let axes: Dims = (0..self.labels.len()).filter(|&axis| needed >> self.labels[axis] & 1 == 0).collect();
        if axes.is_empty() {
            return Ok(self);
        }
        Ok(Self { view: reduce(b, ReduceOp::Sum, &self.view, &axes, false)?, labels: only(&self.labels, needed) })
    }

    /// The product with `other`, summed over the labels that they share and that are not `needed`.
    fn contract(&self, b: &mut Builder, other: &Self, needed: LabelSet, sizes: &Sizes) -> Result<Self> {
        let shared = set_of(&self.labels) & set_of(&other.labels);
        let (batch, k) = (only(&self.labels, shared & needed), only(&self.labels, shared & !needed));
        let (m, n) = (only(&self.labels, !shared), only(&other.labels, !shared));
        if k.is_empty() || (m.is_empty() && n.is_empty()) {
            let labels: Labels = self.labels.iter().chain(&n).copied().collect();
            let view = b.map([&self.arranged(&labels), &other.arranged(&labels)], |e, args| e.apply(Op::Mul, args))?;
            return Self { view, labels }.summed(b, needed);
        }
        let dims = |labels: &[u8]| labels.iter().map(|&label| sizes[usize::from(label)]).collect::<Dims>();
        let mut matrices = |term: &Self, rows: &[u8], columns: &[u8]| {
            let sides = [rows, columns].map(|labels| dims(labels).iter().product());
            b.reshape(&term.arranged(&[&batch, rows, columns].concat()), &[&dims(&batch)[..], &sides].concat())
        };
        let (left, right) = (matrices(self, &m, &k)?, matrices(other, &k, &n)?);
        let (product, labels) = (multiply(b, &left, &right)?, Labels::from([batch, m, n].concat()));
        Ok(Self { view: b.reshape(&product, &dims(&labels))?, labels })
    }
}

/// The labels of one side. Its ellipsis has the axes that `ellipsis_rank` gives for its number of letters.
fn parse(text: &str, ellipsis_rank: impl Fn(usize) -> Option<usize>) -> Option<Labels> {
    let (before, after) = text.split_once("...").map_or((text, None), |(before, after)| (before, Some(after)));
    let (before, rest) = (before.bytes(), after.unwrap_or_default().bytes());
    let rank = if after.is_some() { ellipsis_rank(before.len() + rest.len())? } else { 0 };
    let are_letters = before.clone().chain(rest.clone()).all(|byte| byte.is_ascii_alphabetic());
    are_letters.then(|| before.chain((MAX_RANK - rank) as u8..MAX_RANK as u8).chain(rest).collect())
}

/// The output's labels: those written, or else the ellipsis and then the letters that come once, in order.
fn output_labels(text: Option<&str>, inputs: &[Labels]) -> Option<Labels> {
    let count = |label: u8| inputs.iter().flatten().filter(|&&other| other == label).count();
    let is_implied = |&label: &u8| count(label) == 1 || (usize::from(label) < MAX_RANK && count(label) > 0);
    let Some(text) = text else { return Some((0..=b'z').filter(is_implied).collect()) };
    let labels = parse(text, |_| Some((0..MAX_RANK as u8).filter(is_implied).count()))?;
    let are_distinct = set_of(&labels).count_ones() as usize == labels.len();
    (are_distinct && labels.iter().all(|&label| count(label) > 0)).then_some(labels)
}

/// The labels of the output and of all terms but these two.
fn needed_beyond(terms: &[Term], output: LabelSet) -> impl Fn([LabelSet; 2]) -> LabelSet + use<> {
    // The labels that at least one, two and three terms have.
    let [once, twice, thrice] = terms
        .iter()
        .map(|term| set_of(&term.labels))
        .fold([0; 3], |[once, twice, thrice], set| [once | set, twice | (once & set), thrice | (twice & set)]);
    move |[a, b]| output | thrice | (twice & !(a & b)) | (once & !(a | b))
}

pub fn einsum(b: &mut Builder, c: Call) -> Result<Outputs> {
    let inputs = c.all_inputs(Types::Numeric)?;
    if inputs.len() > MAX_INPUTS {
        return Err(error!(InvalidSize, "it has {} inputs; the limit is {MAX_INPUTS}", inputs.len()));
    }
    let equation = c.node.text("equation")?.ok_or_else(|| error!(InvalidModel, "attribute equation is missing"))?;
    let misfit = || {
        let shapes = Vec::from_iter(inputs.iter().map(|view| &view.dims));
        error!(InvalidSize, "equation {equation:?} does not fit shapes {shapes:?}")
    };
    let text = equation.replace(' ', "");
    let (left, right) = text.split_once("->").map_or((&text[..], None), |(left, right)| (left, Some(right)));
    let labels_of = |(text, x): (&str, &&View)| {
        parse(text, |letters| x.rank().checked_sub(letters)).filter(|labels| labels.len() == x.rank())
    };
    let labels: Option<Vec<_>> = left.split(',').zip(&inputs).map(labels_of).collect();
    let labels = labels.filter(|_| left.split(',').count() == inputs.len()).ok_or_else(misfit)?;
    let output = output_labels(right, &labels).ok_or_else(misfit)?;

    let (mut sizes, mut terms) = ([1; LabelSet::BITS as usize], Vec::new());
    for (x, labels) in inputs.iter().zip(&labels) {
        terms.push(Term::new(&b.widen(x)?, labels, &mut sizes).ok_or_else(misfit)?);
    }
    let needed = needed_beyond(&terms, set_of(&output));
    let summed = |term: Term| {
        let own = set_of(&term.labels);
        term.summed(b, needed([own, 0]))
    };
    let mut terms = terms.into_iter().map(summed).collect::<Result<Vec<_>>>()?;
    loop {
        Allowance::spend(terms.len() * terms.len(), PAIR_BYTES)?;
        // The pair that shrinks most goes first, and outer products last.
        let needed = needed_beyond(&terms, set_of(&output));
        let sets = Vec::from_iter(terms.iter().map(|term| set_of(&term.labels)));
        let growth = |&(i, j): &(usize, usize)| {
            let kept =
                only(&[&terms[i].labels[..], &only(&terms[j].labels, !sets[i])].concat(), needed([sets[i], sets[j]]));
            let len = kept.iter().fold(1i128, |len, &label| len * sizes[usize::from(label)] as i128);
            (sets[i] & sets[j] == 0, len - (terms[i].view.len() + terms[j].view.len()) as i128)
        };
        let Some((i, j)) = (0..terms.len()).flat_map(|j| (0..j).map(move |i| (i, j))).min_by_key(growth) else { break };
        let mut pair = [terms.remove(j), terms.remove(i)];
        // The right-hand side's labels come last in the product, as the output's last should.
        if output.last().is_none_or(|label| !pair[1].labels.contains(label) || pair[0].labels.contains(label)) {
            pair.reverse();
        }
        terms.push(pair[0].contract(b, &pair[1], needed([sets[i], sets[j]]), &sizes)?);
    }
    one(b.cast(&terms[0].arranged(&output), inputs[0].dtype)?)
}
