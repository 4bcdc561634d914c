//! What became of each tensor of the ONNX file. It is worked out on demand, since only traces and reports ask.

use std::collections::BTreeMap;
use std::ops::Index;

use super::{Item, Plan};
use crate::kernel::View;
use crate::program::{Graph, ValueId};

#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    /// The caller supplies it, or it is a view of what the caller supplies.
    Input(Box<View>),
    /// It is in the view from the end of `step` until its last reader has run.
    Stored { step: usize, view: Box<View> },
    /// `step` computes it in passing.
    Fused { step: usize },
    /// It is known before the run, or no output depends on it.
    Folded,
}

/// By value. Those that a plan does not touch are left out, so that a segment's cost follows its own size.
pub struct Fates(pub BTreeMap<ValueId, Fate>);

impl Index<ValueId> for Fates {
    type Output = Fate;

    fn index(&self, value: ValueId) -> &Fate {
        self.0.get(&value).unwrap_or(&Fate::Folded)
    }
}

/// What became of one of the builder's buffers.
#[derive(Clone, Copy, Default)]
pub struct Home {
    pub is_input: bool,
    pub last_writer: Option<usize>,
    pub fused_into: Option<usize>,
    /// The plan's buffer. A constant has none until a kernel reads it.
    pub buffer: Option<usize>,
    pub offset_bytes: usize,
}

impl Home {
    pub fn relocate(self, view: &mut View) {
        view.buffer = self.buffer.expect("it has been numbered");
        view.offset += self.offset_bytes / view.dtype.size();
    }

    fn fate(self, view: &View) -> Fate {
        let relocated = || {
            let mut view = Box::new(view.clone());
            self.relocate(&mut view);
            view
        };
        match (self.last_writer, self.fused_into) {
            _ if self.is_input => Fate::Input(relocated()),
            (Some(step), _) => Fate::Stored { step, view: relocated() },
            (_, Some(step)) => Fate::Fused { step },
            _ => Fate::Folded,
        }
    }
}

impl Plan {
    /// In a loop that is unrolled, the last turn counts.
    pub fn fates(&self, graph: &Graph) -> Fates {
        let mut fates = BTreeMap::new();
        for (value, item) in &self.items {
            if let Item::Tensor(view) = item {
                fates.insert(*value, self.homes[view.buffer].fate(view));
            }
        }
        // An output that is copied to its buffer is stored there, even if what was copied is not.
        for (step, kernel) in self.kernels.iter().enumerate().rev() {
            if let Some(output) = self.output_in(kernel.out.buffer)
                && let Some(fate @ (Fate::Fused { .. } | Fate::Folded)) =
                    output.value.and_then(|value| fates.get_mut(&value))
            {
                *fate = Fate::Stored { step, view: output.view(kernel.out.buffer).into() };
            }
        }
        for (step, nodes) in self.nodes.iter().enumerate() {
            let absorbed = nodes.iter().flat_map(|&node| &graph.nodes[node].absorbed);
            fates.extend(absorbed.map(|absorbed| (absorbed.hidden, Fate::Fused { step })));
        }
        Fates(fates)
    }
}
