//! RNN, GRU and LSTM: one product for the inputs of all steps, and then a few kernels for each step.

use smallvec::SmallVec;

use super::call::{Types, broadcast, require_shape};
use super::layout::generate::iota;
use super::math::matmul::packed_product;
use super::spatial::conv::{add_bias, packed, weight_dims};
use super::spatial::regions::checked_indices;
use super::{Builder, Call, Operator, Outputs, SMALL_WORK, op, pack};
use crate::error::{Result, error};
use crate::kernel::{Op, View};
use crate::program::{Attribute, Node};
use crate::tensor::{Allowance, DType, element_count};

pub const OPERATORS: &[Operator] = &[
    op("GRU", 6, |b, c| layer(b, c, Cell::gru(c.node)?)).packing(&[1, 2], |b, n, w| Cell::gru(n)?.pack(b, w).map(Some)),
    op("LSTM", 8, |b, c| layer(b, c, Cell::Lstm)).packing(&[1, 2], |b, _, w| Cell::Lstm.pack(b, w).map(Some)),
    op("RNN", 6, |b, c| layer(b, c, Cell::Simple)).packing(&[1, 2], |b, _, w| Cell::Simple.pack(b, w).map(Some)),
];

/// It bounds the size of a plan.
const MAX_STEPS: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Simple,
    /// It resets the state, and then multiplies it.
    Gru,
    /// It multiplies the state, and then resets the product.
    LinearGru,
    Lstm,
}

impl Cell {
    fn gru(node: &Node) -> Result<Self> {
        Ok(if node.flag("linear_before_reset", false)? { Self::LinearGru } else { Self::Gru })
    }

    fn gates(self) -> usize {
        match self {
            Self::Simple => 1,
            Self::Gru | Self::LinearGru => 3,
            Self::Lstm => 4,
        }
    }

    /// The matrices of one direction. Gates that multiply the same state share one.
    fn matrices(self) -> usize {
        if self == Self::Gru { 3 } else { 1 }
    }

    fn activations(self) -> &'static [&'static str] {
        &["Sigmoid", "Tanh", "Tanh"][match self {
            Self::Simple => 1..2,
            Self::Gru | Self::LinearGru => 0..2,
            Self::Lstm => 0..3,
        }]
    }

    fn pack(self, b: &mut Builder, w: &View) -> Result<View> {
        match w.dims[..] {
            [directions, rows, k] if rows.is_multiple_of(self.gates()) => {
                let matrices = b.reshape(w, &[directions * self.matrices(), rows / self.matrices(), k])?;
                pack(b, &matrices)
            }
            ref dims => Err(error!(InvalidSize, "weights of shape {dims:?} do not hold {} gates", self.gates())),
        }
    }
}

struct Activation {
    name: &'static str,
    /// Those of its alpha and its beta that are stated.
    factors: [Option<f32>; 2],
}

impl Activation {
    /// Each with the number of factors that it takes.
    const ALL: [(&str, usize); 11] = [
        ("Affine", 2),
        ("Elu", 1),
        ("HardSigmoid", 2),
        ("LeakyRelu", 1),
        ("Relu", 0),
        ("ScaledTanh", 2),
        ("Sigmoid", 0),
        ("Softplus", 0),
        ("Softsign", 0),
        ("Tanh", 0),
        ("ThresholdedRelu", 1),
    ];

    /// Those of all directions. Each takes the next alpha and the next beta, if it needs them.
    fn list(node: &Node, cell: Cell, directions: usize) -> Result<Vec<Self>> {
        let mut names = cell.activations().repeat(directions);
        match node.texts("activations")?.unwrap_or_default() {
            [] => {}
            // RNN's default has two names, whatever the direction.
            stated if stated.len() == names.len() || (cell == Cell::Simple && stated.len() == 2) => {
                names.iter_mut().zip(stated).for_each(|(name, stated)| *name = stated);
            }
            stated => return Err(error!(InvalidModel, "activations {stated:?} must be {} names", names.len())),
        }
        let lists = [node.floats("activation_alpha")?, node.floats("activation_beta")?];
        let mut lists = lists.map(|list| list.unwrap_or_default().iter().copied());
        let activation = |stated: &str| {
            let known = Self::ALL.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(stated));
            let (name, takes) = known.ok_or_else(|| error!(InvalidModel, "activation {stated:?} is unknown"))?;
            Ok(Self { name, factors: [0, 1].map(|index| if index < takes { lists[index].next() } else { None }) })
        };
        names.into_iter().map(activation).collect()
    }

    fn apply(&self, b: &mut Builder, x: &View) -> Result<View> {
        let factor = |index: usize, default: f32| f64::from(self.factors[index].unwrap_or(default));
        match self.name {
            "Affine" => b.map([x], |e, [x]| {
                let scaled = e.apply_constant(Op::Mul, x, factor(0, 1.0));
                e.apply_constant(Op::Add, scaled, factor(1, 0.0))
            }),
            "ScaledTanh" => b.map([x], |e, [x]| {
                let scaled = e.apply_constant(Op::Mul, x, factor(1, 1.0));
                let bounded = e.apply(Op::Tanh, [scaled]);
                e.apply_constant(Op::Mul, bounded, factor(0, 1.0))
            }),
            name => {
                let stated = ["alpha", "beta"].into_iter().zip(self.factors);
                let attributes = stated.filter_map(|(key, value)| Some((key, Attribute::Float(value?))));
                b.apply(name, &[x], &Vec::from_iter(attributes))
            }
        }
    }
}

/// The hidden state and, for an LSTM, the cell's. Each is `[batch, hidden]`.
type State = SmallVec<[View; 2]>;

/// One direction of a layer.
struct Direction<'a> {
    cell: Cell,
    hidden: usize,
    activations: &'a [Activation],
    clip: Option<f32>,
    couples_gates: bool,
    /// For each matrix, what the inputs and the biases add at each step: `[steps, batch, columns]`.
    inputs: Vec<View>,
    weights: View,
    /// The bias that is reset along with the state's product.
    inner_bias: Option<View>,
    peepholes: Option<View>,
}

fn binary(b: &mut Builder, op: Op, left: &View, right: &View) -> Result<View> {
    b.map([left, right], |e, args| e.apply(op, args))
}

/// `first * second + addend`.
fn multiply_add(b: &mut Builder, first: &View, second: &View, addend: &View) -> Result<View> {
    b.map([first, second, addend], |e, [first, second, addend]| {
        let product = e.apply(Op::Mul, [first, second]);
        e.apply(Op::Add, [product, addend])
    })
}

impl Direction<'_> {
    fn gate(&self, gates: &View, index: usize) -> View {
        gates.narrow(gates.rank() - 1, index * self.hidden, self.hidden)
    }

    fn activate(&self, b: &mut Builder, activation: usize, sum: &View) -> Result<View> {
        let Some(clip) = self.clip else { return self.activations[activation].apply(b, sum) };
        let clipped = b.map([sum], |e, [sum]| {
            let raised = e.apply_constant(Op::Max, sum, (-clip).into());
            e.apply_constant(Op::Min, raised, clip.into())
        })?;
        self.activations[activation].apply(b, &clipped)
    }

    fn product(&self, b: &mut Builder, matrix: usize, state: &View) -> Result<View> {
        packed_product(b, state, &self.weights.narrow(0, matrix, 1), self.inputs[matrix].dims[2])
    }

    /// What the gates of one matrix get from the input and from `state`.
    fn sums(&self, b: &mut Builder, matrix: usize, step: usize, state: &View) -> Result<View> {
        let product = self.product(b, matrix, state)?;
        binary(b, Op::Add, &product, &self.inputs[matrix].select(0, step))
    }

    fn step(&self, b: &mut Builder, step: usize, state: &[View]) -> Result<State> {
        let (update, candidate) = match self.cell {
            Cell::Lstm => return self.lstm_step(b, step, state),
            Cell::Simple => {
                let sums = self.sums(b, 0, step, &state[0])?;
                return Ok(State::from_elem(self.activate(b, 0, &sums)?, 1));
            }
            Cell::Gru => {
                let (update, reset) = (self.sums(b, 0, step, &state[0])?, self.sums(b, 1, step, &state[0])?);
                let reset = self.activate(b, 0, &reset)?;
                let kept = binary(b, Op::Mul, &reset, &state[0])?;
                (self.activate(b, 0, &update)?, self.sums(b, 2, step, &kept)?)
            }
            Cell::LinearGru => {
                let (product, inputs) = (self.product(b, 0, &state[0])?, self.inputs[0].select(0, step));
                let product = add_bias(b, product, self.inner_bias.clone())?;
                let [first, second] = [&product, &inputs].map(|sums| sums.narrow(1, 0, 2 * self.hidden));
                let gates = binary(b, Op::Add, &first, &second)?;
                let gates = self.activate(b, 0, &gates)?;
                let candidate =
                    multiply_add(b, &self.gate(&gates, 1), &self.gate(&product, 2), &self.gate(&inputs, 2))?;
                (self.gate(&gates, 0), candidate)
            }
        };
        let candidate = self.activate(b, 1, &candidate)?;
        let change = binary(b, Op::Sub, &state[0], &candidate)?;
        Ok(State::from_elem(multiply_add(b, &update, &change, &candidate)?, 1))
    }

    /// The gates are those of input, output, forgetting and the candidate.
    fn lstm_step(&self, b: &mut Builder, step: usize, state: &[View]) -> Result<State> {
        let sums = self.sums(b, 0, step, &state[0])?;
        let gate = |b: &mut Builder, index: usize, cell: &View| {
            let sum = match &self.peepholes {
                Some(peepholes) => multiply_add(b, cell, &self.gate(peepholes, index), &self.gate(&sums, index))?,
                None => self.gate(&sums, index),
            };
            self.activate(b, 0, &sum)
        };
        let (input, candidate) = (gate(b, 0, &state[1])?, self.activate(b, 1, &self.gate(&sums, 3))?);
        let cell = if self.couples_gates {
            let change = binary(b, Op::Sub, &candidate, &state[1])?;
            multiply_add(b, &input, &change, &state[1])?
        } else {
            let (forget, added) = (gate(b, 2, &state[1])?, binary(b, Op::Mul, &input, &candidate)?);
            multiply_add(b, &forget, &state[1], &added)?
        };
        let (output, squashed) = (gate(b, 1, &cell)?, self.activations[2].apply(b, &cell)?);
        Ok([binary(b, Op::Mul, &output, &squashed)?, cell].into())
    }
}

/// An optional input of known shape, in the type that it is computed in.
fn parameter(b: &mut Builder, c: Call, index: usize, name: &str, dims: &[usize]) -> Result<Option<View>> {
    let Some(view) = c.optional_like(index, c.input(0, Types::Float)?)? else { return Ok(None) };
    require_shape(name, &view.dims, dims)?;
    b.widen(view).map(Some)
}

/// `[steps, batch, 1]`: whether each sequence has that step, unless all are known to have all.
fn activity(b: &mut Builder, c: Call, steps: usize, batch: usize) -> Result<Option<View>> {
    let Some(lengths) = c.optional(4).map(|_| c.input(4, Types::Index)).transpose()? else { return Ok(None) };
    require_shape("sequence_lens", &lengths.dims, &[batch])?;
    if b.as_constant(lengths)
        .filter(|_| batch <= SMALL_WORK)
        .is_some_and(|known| known.values().all(|len| len.to_i64() == steps as i64))
    {
        return Ok(None);
    }
    let lengths = checked_indices(b, lengths, steps + 1, DType::F32)?.insert_axis(1, 1);
    let times = iota(b, DType::F32, steps)?.insert_axis(1, 1).insert_axis(1, 1);
    binary(b, Op::Less, &times, &lengths).map(Some)
}

fn layer(b: &mut Builder, c: Call, cell: Cell) -> Result<Outputs> {
    let (input, is_batch_first) = (c.input(0, Types::Float)?, c.node.flag("layout", false)?);
    let swap = |view: &View| if is_batch_first { view.move_axis(0, 1) } else { view.clone() };
    let (&[_, _, width], &[_, _, hidden]) = (&input.dims[..], &weight_dims(c, 2)?[..]) else {
        return Err(error!(InvalidSize, "X {:?} and R {:?} need 3 axes each", input.dims, weight_dims(c, 2)?));
    };
    let backwards: &[bool] = match c.node.text("direction")?.unwrap_or("forward") {
        "forward" => &[false],
        "reverse" => &[true],
        "bidirectional" => &[false, true],
        other => return Err(error!(InvalidModel, "direction {other:?} is unknown")),
    };
    let (x, directions, rows) = (swap(&b.widen(input)?), backwards.len(), cell.gates() * hidden);
    let (steps, batch, columns) = (x.dims[0], x.dims[1], rows / cell.matrices());
    if c.node.int("hidden_size")?.is_some_and(|stated| stated != hidden as i64) {
        return Err(error!(InvalidSize, "hidden_size differs from the {hidden} that R has"));
    }
    if steps > MAX_STEPS {
        return Err(error!(InvalidSize, "a sequence has {steps} steps; the limit is {MAX_STEPS}"));
    }
    element_count(&[steps, directions, batch, rows])?;
    require_shape("W", weight_dims(c, 1)?, &[directions, rows, width])?;
    require_shape("R", weight_dims(c, 2)?, &[directions, rows, hidden])?;
    let (w, r) = (packed(c, 1, |w| cell.pack(b, w))?, packed(c, 2, |r| cell.pack(b, r))?);
    let biases = parameter(b, c, 3, "B", &[directions, 2 * rows])?;
    let peepholes = parameter(b, c, 7, "P", &[directions, 3 * hidden])?;
    let (zero, active) = (b.literal(x.dtype, &[], [0.0])?, activity(b, c, steps, batch)?);
    let state_dims = if is_batch_first { [batch, directions, hidden] } else { [directions, batch, hidden] };
    let mut initial = State::new();
    for (index, name) in (5..).zip(["initial_h", "initial_c"]).take(1 + usize::from(cell == Cell::Lstm)) {
        initial.push(swap(&parameter(b, c, index, name, &state_dims)?.unwrap_or(broadcast(&zero, &state_dims)?)));
    }

    let (activations, clip) = (Activation::list(c.node, cell, directions)?, c.node.float("clip")?);
    let (mut history, mut finals) = (vec![zero.clone(); steps * directions], Vec::new());
    for (index, activations) in activations.chunks(cell.activations().len()).enumerate() {
        let halves =
            biases.as_ref().map(|biases| [0, rows].map(|start| biases.select(0, index).narrow(0, start, rows)));
        let (bias, inner_bias) = match halves {
            Some([outer, inner]) if cell == Cell::LinearGru => (Some(outer), Some(inner)),
            Some([outer, inner]) => (Some(binary(b, Op::Add, &outer, &inner)?), None),
            None => (None, None),
        };
        let project = |matrix: usize| {
            let product = packed_product(b, &x, &w.narrow(0, index * cell.matrices() + matrix, 1), columns)?;
            add_bias(b, product, bias.as_ref().map(|bias| bias.narrow(0, matrix * columns, columns)))
        };
        let direction = Direction {
            cell,
            hidden,
            activations,
            clip,
            couples_gates: c.node.flag("input_forget", false)?,
            inputs: (0..cell.matrices()).map(project).collect::<Result<_>>()?,
            weights: r.narrow(0, index * cell.matrices(), cell.matrices()),
            inner_bias,
            peepholes: peepholes.as_ref().map(|peepholes| peepholes.select(0, index)),
        };
        let mut state: State = initial.iter().map(|initial| initial.select(0, index)).collect();
        for turn in 0..steps {
            let step = if backwards[index] { steps - 1 - turn } else { turn };
            let (first_step, first_buffer) = (b.steps.len(), b.buffers.len());
            let next = direction.step(b, step, &state)?;
            for (state, next) in state.iter_mut().zip(next) {
                *state = either(b, active.as_ref().map(|active| active.select(0, step)), next, state)?;
            }
            history[step * directions + index] = state[0].clone();
            b.fuse_from(first_step, first_buffer, &state);
            let turns_left = (directions - index) * steps - turn - 1;
            Allowance::foresee(turns_left * (b.steps.len() - first_step), Allowance::STEP_BYTES)?;
        }
        finals.push(state);
    }

    let all = stack(b, &Vec::from_iter(&history), &[steps, directions, batch, hidden], &zero, c.wants_output(0))?;
    let all = either(b, active.map(|active| active.insert_axis(1, 1)), all, &zero)?;
    let mut outputs = vec![if is_batch_first { all.move_axis(2, 0) } else { all }];
    for kind in 0..initial.len() {
        let parts = Vec::from_iter(finals.iter().map(|state| &state[kind]));
        outputs.push(swap(&stack(b, &parts, &[directions, batch, hidden], &zero, c.wants_output(1 + kind))?));
    }
    outputs.iter().map(|view| b.cast(view, input.dtype)).collect()
}

/// `value` where a sequence is `active`, and `otherwise` past its end.
fn either(b: &mut Builder, active: Option<View>, value: View, otherwise: &View) -> Result<View> {
    active.map_or(Ok(value.clone()), |active| b.map([&active, &value, otherwise], |e, args| e.apply(Op::Select, args)))
}

/// States one after another, as a tensor of `dims`.
fn stack(b: &mut Builder, states: &[&View], dims: &[usize], zero: &View, is_wanted: bool) -> Result<View> {
    if states.is_empty() || !is_wanted {
        return broadcast(zero, dims);
    }
    let joined = b.concat(states, 0)?;
    b.reshape(&joined, dims)
}
