//! Reduce and Normalize: teams of invocations that share a run of elements, and further passes for long runs.

use std::cmp::Reverse;

use super::Lowering;
use super::pass::{A, B, ELEMENT_WORK, Order, Pass, THREADS, divisor, word};
use crate::error::Result;
use crate::kernel::{Kernel, NormalizeOp, ReduceOp, View};
use crate::tensor::{DType, Number, PerAxis, sort_few};
use crate::vulkan::interface::{Access, Fold, Norm, Shader, Variant};

/// A team of this size or more has its workgroup to itself.
const WIDE_TEAM: usize = 32;
/// Sharing a run between workgroups pays only while each invocation keeps this many steps.
const FEWEST_STEPS: usize = 16;
/// A reduction of many elements waits for memory, so it takes this many times the usual workgroups to keep a device
/// busy.
const CROWDING: usize = 8;
const CROWDED_ELEMENTS: usize = 1 << 20;

/// How invocations share the runs of a pass.
#[derive(Clone, Copy)]
pub struct Team {
    pub members: usize,
    interleaved: bool,
}

impl Team {
    pub fn per_group(self) -> usize {
        if self.members >= WIDE_TEAM { 1 } else { THREADS / self.members }
    }

    /// Sets up `pass` so that each of `parts` workgroups takes `part_depth` elements of the run. Gives the workgroups.
    pub fn assign(self, pass: &mut Pass, depth: usize, part_depth: usize, subgroups: bool) -> Result<usize> {
        let parts = depth.div_ceil(part_depth).max(1);
        (pass.params.depth, pass.params.part_depth) = (word(depth)?, word(part_depth)?);
        pass.params.parts = divisor(parts)?;
        (pass.constants.team, pass.constants.interleaved) = (self.members as u32, self.interleaved.into());
        pass.constants.threads = (self.members * self.per_group()) as u32;
        pass.module.variant = if subgroups && self.per_group() == 1 { Variant::Subgroups } else { Variant::Plain };
        Ok((pass.params.items as usize).div_ceil(self.per_group()) * parts)
    }
}

impl Lowering<'_> {
    /// For `runs` runs of `loads` loads each. If `runs_are_closer`, neighbouring runs lie closer together in memory
    /// than a run's own elements, so neighbouring invocations should take different runs.
    pub(super) fn team(&self, runs: usize, loads: usize, runs_are_closer: bool) -> Team {
        let enough_runs = runs >= self.capabilities.busy_groups * THREADS;
        let (members, interleaved) = match loads {
            ..=8 => (1, false),
            _ if runs_are_closer && runs >= 8 && (enough_runs || loads <= FEWEST_STEPS) => (1, false),
            _ if runs_are_closer && runs >= 8 => (8, true),
            9..=256 => (WIDE_TEAM, false),
            _ => (THREADS, false),
        };
        Team { members, interleaved }
    }

    pub(super) fn reduce(&mut self, kernel: &Kernel, op: ReduceOp, x: &View) -> Result<()> {
        let (lowest, highest) = Number::limits(x.dtype);
        let (fold, identity) = match op {
            ReduceOp::Sum => (Fold::Sum, Number::Int(0)),
            ReduceOp::Mean => (Fold::Mean, Number::Int(0)),
            ReduceOp::Product => (Fold::Product, Number::Int(1)),
            ReduceOp::Max => (Fold::Max, lowest),
            ReduceOp::Min => (Fold::Min, highest),
            ReduceOp::ArgMax { last } => (if last { Fold::LastMax } else { Fold::FirstMax }, lowest),
            ReduceOp::ArgMin { last } => (if last { Fold::LastMin } else { Fold::FirstMin }, highest),
        };
        self.fold(kernel, fold, identity, &[x])
    }

    /// A matrix product with a team for each element: in a type that the tiled shaders lack, or too small for a tile.
    pub(super) fn dot(&mut self, kernel: &Kernel, a: &View, b: &View) -> Result<()> {
        let (rank, dims) = (kernel.out.rank(), &kernel.out.dims);
        let rows = a.clone().insert_axis(rank - 1, dims[rank - 1]);
        let columns = b.move_axis(rank - 2, rank - 1).insert_axis(rank - 2, dims[rank - 2]);
        self.fold(kernel, Fold::Dot, Number::Int(0), &[&rows, &columns])
    }

    fn fold(&mut self, kernel: &Kernel, fold: Fold, identity: Number, inputs: &[&View]) -> Result<()> {
        let (x, finds_index) = (inputs[0], fold as u32 >= Fold::FirstMax as u32);
        let wide = if matches!(x.dtype, DType::F16 | DType::BF16) { DType::F32 } else { x.dtype };
        let mut pass = Pass::new(Shader::Reduce, kernel, inputs, Order::OfSlot(A))?;
        let (runs, mut depth) = (pass.set_items()?, kernel.depth());
        (pass.constants.mode, pass.constants.r#type) = (fold as u32, pass.computed_type(x.dtype));
        (pass.params.identity, pass.params.count) = (identity.to_bits(wide), word(depth)?);

        let mut axes: PerAxis<_> = x.axes().skip(kernel.out.rank()).filter(|_| depth > 0).collect();
        if !finds_index {
            sort_few(&mut axes, |axis| Reverse(axis.1.unsigned_abs()));
        }
        pass.set_inner(axes.into_iter())?;
        let (inner, across) = (pass.params.inner_strides, pass.params.tensors[A].column_stride);
        let aligned = [across, pass.params.inner[0].value].iter().chain(&inner[1..]).all(|step| step.is_multiple_of(4));
        let mut width = if x.dtype.size() == 4 && inner[0] == 1 && aligned && pass.has_aligned_rows(A) { 4 } else { 1 };
        if let [_, factors] = inputs {
            let step = factors.strides[kernel.out.rank()];
            let is_aligned = pass.has_aligned_rows(B) && pass.params.tensors[B].column_stride.is_multiple_of(4);
            width = if x.dtype == DType::F32 && step == 1 && is_aligned { width } else { 1 };
            pass.params.tensors[B].depth_stride = step as u32;
        }
        let mut runs_are_closer = is_shorter(across, inner[0]);

        let subgroups = self.capabilities.subgroups && wide == DType::F32 && !finds_index;
        loop {
            pass.constants.set_access(A, if width == 4 { Access::Vector } else { Access::Scalar });
            let team = self.team(runs, depth / width, runs_are_closer);
            let round = team.members * width;
            let crowding = if runs.saturating_mul(depth) >= CROWDED_ELEMENTS { CROWDING } else { 1 };
            let spare_groups = (crowding * self.capabilities.busy_groups / runs.div_ceil(team.per_group())).max(1);
            let steps = depth.div_ceil(round * spare_groups).max(FEWEST_STEPS).min(self.capabilities.max_steps);
            let groups = team.assign(&mut pass, depth, steps * round, subgroups)?;
            let group_work = team.per_group() * (depth.min(steps * round) * ELEMENT_WORK + pass.element_work());
            depth = pass.params.parts.value as usize;
            if depth == 1 {
                return self.push(pass, groups, group_work);
            }
            let earlier = pass.split_off_earlier(&self.scratch(DType::U32, &[runs, depth, 4]))?;
            self.push(earlier, groups, group_work)?;
            (width, runs_are_closer) = (1, false);
        }
    }

    pub(super) fn normalize(&mut self, kernel: &Kernel, op: NormalizeOp, x: &View) -> Result<()> {
        let mut pass = Pass::new(Shader::Normalize, kernel, &[x], Order::Given)?;
        let (norm, epsilon) = match op {
            NormalizeOp::Softmax => (Norm::Softmax, 0.0),
            NormalizeOp::LogSoftmax => (Norm::LogSoftmax, 0.0),
            NormalizeOp::Layer { epsilon } => (Norm::Layer, epsilon),
            NormalizeOp::Rms { epsilon } => (Norm::Rms, epsilon),
        };
        let (rows, len, lanes) = (pass.rows, pass.columns, pass.choose_lanes(A));
        (pass.constants.mode, pass.params.epsilon, pass.params.items) = (norm as u32, epsilon, word(rows)?);

        // Each step runs the expression, which may hold loops of its own, so there are few. Every part of a row then
        // merges the summaries of all, so a team grows until those are few too.
        let steps = self.capabilities.max_steps.min(64);
        let tensor = pass.params.tensors[A];
        let mut team = self.team(rows, len / lanes, is_shorter(tensor.strides[0], tensor.column_stride));
        if len > (team.members * steps).pow(2) {
            team = self.team(rows, len, false);
        }
        let part_depth = team.members * lanes * steps;
        let groups = team.assign(&mut pass, len, part_depth, self.capabilities.subgroups)?;
        let parts = pass.params.parts.value as usize;
        let row_work = len.min(part_depth) * (3 * ELEMENT_WORK + pass.element_work()) + 2 * parts * ELEMENT_WORK;
        if parts > 1 {
            let earlier = pass.split_off_earlier(&self.scratch(DType::F32, &[rows, parts, 2]))?;
            self.push(earlier, groups, team.per_group() * row_work)?;
        }
        self.push(pass, groups, team.per_group() * row_work)
    }
}

pub fn is_shorter(stride: u32, other: u32) -> bool {
    (stride as i32).unsigned_abs() < (other as i32).unsigned_abs()
}
