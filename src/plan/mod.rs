//! From a graph and the shapes of its inputs to a list of kernels over a few buffers.

mod arena;
mod attention;
mod bands;
mod fate;
mod fuse;
mod half;
mod item;
mod lower;
mod outline;
mod peephole;
mod quantized;
mod rewrite;
mod segment;
mod simplify;
mod sizes;
mod support;
mod walk;
mod weights;
mod winograd;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use smallvec::SmallVec;

use self::bands::Cut;
pub use self::bands::{Banded, Banding, Piece};
use self::fate::Home;
pub use self::fate::{Fate, Fates};
pub use self::half::{Halves, Halving, Rounded, suits_f16};
pub use self::item::{Item, Sequence};
pub use self::lower::not_known;
pub use self::outline::{Outline, SMALL_TENSOR};
pub use self::segment::{Handed, Lowered, PlannedInput, PlannedOutput, Planner, Segment, Want, needs_run};
pub use self::simplify::simplify;
pub use self::support::unsupported;
pub use self::walk::{Walk, set_outputs, steer};
use self::winograd::Derived;
use crate::kernel::{DeviceKind, Kernel, View};
use crate::ops::{Buffer, Step, Update};
use crate::program::{Graph, Storage, ValueId};
use crate::tensor::{Allowance, DType};

/// The buffer that holds every temporary. The inputs follow it, then the outputs, then the constants.
pub const ARENA: usize = 0;

/// What a plan is optimised for.
#[derive(Clone, Copy)]
pub struct Target {
    /// The device for which to consider Winograd's method.
    pub winograd: Option<DeviceKind>,
    pub banding: Banding,
    pub halves: Halves,
}

impl Target {
    /// Fused, but with no strategy of any device's.
    pub const GENERAL: Self =
        Self { winograd: None, banding: Banding { large_bytes: usize::MAX, pixels: 1 }, halves: Halves::Widened };

    /// The CPU's bands are to stay in the cache. A GPU's only save memory, and each must fill the chip.
    pub fn new(device: DeviceKind, threads: usize, band_bytes: Option<usize>) -> Self {
        let is_cpu = device == DeviceKind::Cpu;
        let (usual_bytes, usual_pixels) = if is_cpu { (16 << 20, 1024 * threads) } else { (256 << 20, 48 << 10) };
        let large_bytes = band_bytes.unwrap_or(usual_bytes);
        let pixels = (large_bytes.min(usual_bytes) / (usual_bytes / usual_pixels)).max(1);
        Self {
            winograd: Some(device),
            banding: Banding { large_bytes, pixels },
            halves: if is_cpu { Halves::Widened } else { Halves::Used },
        }
    }
}

pub struct Plan {
    pub segment: Segment,
    pub kernels: Vec<Kernel>,
    /// For each kernel, the indices of the graph nodes whose work it does, in order.
    pub nodes: Vec<SmallVec<[usize; 4]>>,
    pub outputs: Vec<PlannedOutput>,
    /// Unless it covers the whole graph: the values that later nodes read.
    pub handed: Vec<(ValueId, Item<Handed>)>,
    /// For each output, what it does to the state that it replaces.
    pub updates: Vec<Update>,
    pub constants: Vec<Arc<Storage>>,
    /// Those of the constants that must be computed before a run.
    pub derived: Vec<Derived>,
    pub arena_bytes: usize,
    /// The tensors that exist only a band at a time. Their fate is `Fused`.
    pub banded: Vec<Banded>,
    /// What half precision rounds. The steps are the plan's own only if its target has them `Listed`.
    pub rounded: Vec<Rounded>,
    /// The values, in the builder's buffers.
    items: Vec<(ValueId, Item<View>)>,
    homes: Vec<Home>,
}

impl Plan {
    /// Without a `target`, nothing is fused and no memory is reused. Tensors whose names are `pinned` stay stored.
    pub fn new(graph: &Graph, lowered: Lowered, target: Option<Target>, pinned: Option<&dyn Fn(&str) -> bool>) -> Self {
        let Lowered { segment, mut buffers, mut steps, mut items, outputs, updates, handed } = lowered;
        let mut is_pinned = vec![false; buffers.len()];
        if let Some(pinned) = pinned {
            views(&items).for_each(|(value, view)| is_pinned[view.buffer] |= pinned(&graph.values[value].name));
        }
        let optimized = target.map(|target| optimize(graph, &mut steps, &mut buffers, &mut items, is_pinned, target));
        let (derived, rounded, cuts) = optimized.unwrap_or_default();
        let (offsets, arena_bytes) = arena::place(&steps, &buffers, target.is_some());

        let first_output = ARENA + 1 + segment.inputs.len();
        let home = |(buffer, offset): (&Buffer, &Option<usize>)| Home {
            is_input: matches!(buffer, Buffer::Input(_)),
            buffer: match buffer {
                Buffer::Temporary { .. } => Some(ARENA),
                Buffer::Input(index) | Buffer::Appended(index) => Some(ARENA + 1 + index),
                Buffer::Output(index) => Some(first_output + index),
                Buffer::Constant(_) => None,
            },
            offset_bytes: offset.unwrap_or(0),
            ..Home::default()
        };
        let mut homes = Vec::from_iter(buffers.iter().zip(&offsets).map(home));
        let (mut constants, mut known) = (Vec::new(), HashMap::new());
        let (mut kernels, mut all_nodes) = (Vec::with_capacity(steps.len()), Vec::with_capacity(steps.len()));
        for (index, Step { mut kernel, mut nodes, absorbed }) in steps.into_iter().enumerate() {
            homes[kernel.out.buffer].last_writer = Some(index);
            absorbed.iter().for_each(|&buffer| homes[buffer].fused_into = Some(index));
            for view in kernel.views_mut() {
                if let (Buffer::Constant(storage), number @ None) =
                    (&buffers[view.buffer], &mut homes[view.buffer].buffer)
                {
                    *number = Some(*known.entry(Arc::as_ptr(storage)).or_insert_with(|| {
                        constants.push(storage.clone());
                        first_output + outputs.len() + constants.len() - 1
                    }));
                }
                homes[view.buffer].relocate(view);
            }
            nodes.sort_unstable();
            nodes.dedup();
            kernels.push(kernel);
            all_nodes.push(nodes);
        }
        let (nodes, banded) = (all_nodes, locate(&cuts, &items, &outputs, &homes));
        Self {
            segment,
            kernels,
            nodes,
            outputs,
            handed,
            updates,
            constants,
            derived,
            arena_bytes,
            banded,
            rounded,
            items,
            homes,
        }
    }

    /// What it counts for in an allowance, for as long as it is kept.
    pub fn counted_bytes(&self) -> usize {
        (self.kernels.len() + self.segment.inputs.len()) * Allowance::STEP_BYTES + size_of_val(&self.items[..])
    }

    /// The buffer of the first output.
    pub fn first_output(&self) -> usize {
        ARENA + 1 + self.segment.inputs.len()
    }

    pub fn output_in(&self, buffer: usize) -> Option<&PlannedOutput> {
        self.outputs.get(buffer.checked_sub(self.first_output())?)
    }
}

fn locate(cuts: &[Cut], items: &[(ValueId, Item<View>)], outputs: &[PlannedOutput], homes: &[Home]) -> Vec<Banded> {
    if cuts.is_empty() {
        return Vec::new();
    }
    let outputs = HashSet::<_>::from_iter(outputs.iter().filter_map(|output| output.value));
    let mut values = vec![Vec::new(); homes.len()];
    views(items).filter(|(value, _)| !outputs.contains(value)).for_each(|it| values[it.1.buffer].push(it));
    let banded = |cut: &Cut| Some(Banded::new(cut, homes[cut.buffer].fused_into?, values[cut.buffer].drain(..), homes));
    cuts.iter().filter_map(banded).collect()
}

fn views(items: &[(ValueId, Item<View>)]) -> impl Iterator<Item = (ValueId, &View)> {
    items.iter().filter_map(|(value, item)| if let Item::Tensor(view) = item { Some((*value, view)) } else { None })
}

fn optimize(
    graph: &Graph,
    steps: &mut Vec<Step>,
    buffers: &mut Vec<Buffer>,
    items: &mut [(ValueId, Item<View>)],
    mut is_pinned: Vec<bool>,
    target: Target,
) -> (Vec<Derived>, Vec<Rounded>, Vec<Cut>) {
    let derived = target.winograd.map(|device| winograd::substitute(steps, buffers, device)).unwrap_or_default();
    is_pinned.resize(buffers.len(), false);
    let is_temporary = buffers.iter().map(|buffer| matches!(buffer, Buffer::Temporary { .. }));
    let mut removable: Vec<_> =
        is_temporary.zip(is_pinned).map(|(is_temporary, is_pinned)| is_temporary && !is_pinned).collect();
    attention::recognise(steps, &removable);
    if target.halves == Halves::Used {
        half::skip_widening(steps, buffers, &removable);
    }
    fuse::fuse(steps, buffers, &removable);
    winograd::merge_pools(steps, &removable);
    let (narrow, rounded) =
        if target.halves == Halves::Widened { Default::default() } else { half::choose(graph, steps, buffers) };
    if target.halves == Halves::Used && !rounded.is_empty() {
        half::round(steps, buffers, &narrow, &rounded);
        removable.resize(buffers.len(), true);
        for (_, item) in items {
            if let Item::Tensor(view) = item {
                view.dtype = if narrow[view.buffer] { DType::F16 } else { view.dtype };
            }
        }
    }
    (derived, rounded, bands::split(steps, buffers, &removable, target.banding))
}
