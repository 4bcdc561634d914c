//! Linear kernels that are kept as a script, in place of being run.
#![expect(unsafe_code, reason = "raw memory")]

use std::sync::Arc;

use super::plan::Plan;
use super::{large, placement};
use crate::error::Result;
use crate::kernel::linear::Linear;
use crate::kernel::{Backend, Memory};
use crate::vulkan::VulkanBackend;
use crate::vulkan::dispatches::Planner;
use crate::vulkan::script::{Compiled, Script, label};
use crate::vulkan::slot::{Contents, Slot};

/// The least room for parameters that is allocated at a time.
const BLOCK_BYTES: usize = 64 << 10;

/// Parameters hold addresses of lists, so their place on the device is fixed before they are written.
struct Block {
    memory: Arc<dyn Memory>,
    room: usize,
    bytes: Vec<u8>,
}

/// Every call to it names the same back end.
#[derive(Default)]
pub struct Capture {
    script: Script,
    planner: Planner,
    blocks: Vec<Block>,
    /// The workspaces, each larger than the last, and the size of that one.
    workspaces: (Vec<Arc<dyn Memory>>, usize),
}

impl Capture {
    /// Adds a step, which does nothing if there is no kernel. After an error there is no new step.
    pub fn add(
        &mut self,
        backend: &VulkanBackend,
        name: &str,
        linear: Option<&Linear>,
        allocate_workspace: impl FnOnce(usize) -> Result<Arc<dyn Memory>>,
    ) -> Result<()> {
        let (capabilities, mut added) = (&backend.device.adapter.capabilities, Vec::new());
        if let Some(linear) = linear {
            let plan = Plan::new(linear, capabilities)?;
            let workspace = self.workspace(plan.summary().workspace_bytes, allocate_workspace)?;
            for round in plan.rounds(workspace, placement::most_listed(capabilities)) {
                for pass in large::passes(&plan, &round, &backend.device)? {
                    let pipeline = backend.device.pipelines.get(pass.module, &pass.constants)?;
                    let block = self.block(backend, placement::bytes(&round, &pass))?;
                    let (start, used) = (block.memory.location().address(), block.bytes.len());
                    block.bytes.resize(used + placement::bytes(&round, &pass), 0);
                    let params = placement::write(&round, &pass, &mut block.bytes[used..], start + used as u64);
                    let compiled = Compiled { step: self.script.steps, pipeline, params, group_work: pass.group_work };
                    added.push((compiled, pass.groups, Vec::from_iter(round.touches())));
                }
            }
        }
        for (compiled, groups, touches) in added {
            self.planner.add(touches.iter(), (groups, compiled.group_work), capabilities);
            self.script.passes.push(compiled);
        }
        self.script.labels.push(label(name));
        self.script.steps += 1;
        Ok(())
    }

    fn workspace(&mut self, bytes: usize, allocate: impl FnOnce(usize) -> Result<Arc<dyn Memory>>) -> Result<u64> {
        let (all, size) = &mut self.workspaces;
        if bytes > *size {
            let larger = bytes.max(2 * *size);
            all.push(allocate(larger).map_err(|error| error.context("the workspace"))?);
            *size = larger;
        }
        Ok(all.last().map_or(0, |memory| memory.location().address()))
    }

    fn block(&mut self, backend: &VulkanBackend, bytes: usize) -> Result<&mut Block> {
        if self.blocks.last().is_none_or(|block| block.bytes.len() + bytes > block.room) {
            let room = bytes.max(BLOCK_BYTES);
            self.blocks.push(Block { memory: backend.allocate(room)?, room, bytes: Vec::new() });
        }
        Ok(self.blocks.last_mut().expect("there is one with room"))
    }

    /// Uploads the parameters. It gives `count` slots, which share them and the workspace.
    pub fn finish(mut self, backend: &VulkanBackend, count: usize) -> Result<Vec<Slot>> {
        let mut kept = self.workspaces.0;
        for Block { memory, bytes, .. } in self.blocks {
            // SAFETY: it has room for them, and nothing has used it.
            unsafe { memory.write(0, &bytes) }?;
            kept.push(memory);
        }
        self.script.dispatches = self.planner.dispatches;
        let contents = || Contents { script: self.script.clone(), movable: None, _kept: kept.clone() };
        (0..count).map(|_| Slot::new(&backend.device, &backend.stream, contents())).collect()
    }
}
