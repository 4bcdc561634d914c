//! Elementwise kernels.

use super::elementwise::{Interpreter, Logic};
use super::grid::Blocks;
use super::simd::Isa;
use super::step::{Context, Scratch, Step, TASK_ELEMENTS};
use crate::kernel::{Kernel, View, coalesce};

/// Gives the kernel's output and operands, and `others` of their shape, as few axes as they allow.
///
/// The axes follow the memory order of the first of `others`, or else of the output.
pub fn coalesce_kernel<'a>(kernel: &'a mut Kernel, others: impl IntoIterator<Item = &'a mut View>) {
    coalesce(&mut others.into_iter().chain([&mut kernel.out]).chain(&mut kernel.expr.operands).collect::<Vec<_>>());
}

pub struct Map<S> {
    isa: S,
    interpreter: Interpreter,
    logic: Option<Logic>,
    blocks: Blocks,
}

impl<S: Isa> Map<S> {
    pub fn new(isa: S, mut kernel: Kernel) -> Self {
        coalesce_kernel(&mut kernel, []);
        let interpreter = Interpreter::new(&kernel.expr, &kernel.out);
        let logic = Logic::new(&kernel.expr, &interpreter.out);
        // A task fills its constants and broadcast operands once, so it is as large as leaves enough of them.
        let elements =
            (kernel.out.len() / 16).clamp(TASK_ELEMENTS * if logic.is_some() { 4 } else { 1 }, 8 * TASK_ELEMENTS);
        let width = if interpreter.is_transposing() { 256 } else { elements };
        Self { isa, blocks: Blocks::new(&interpreter.out, elements, width), interpreter, logic }
    }
}

impl<S: Isa> Step for Map<S> {
    fn strategy(&self) -> String {
        format!("map_{}", S::NAME)
    }

    fn tasks(&self) -> usize {
        self.blocks.count()
    }

    fn scratch_bytes(&self) -> usize {
        self.interpreter.scratch_bytes()
    }

    unsafe fn run(&self, task: usize, context: &Context, scratch: Scratch) {
        let block = &self.blocks.block(task);
        // SAFETY: passed on; blocks do not overlap.
        unsafe {
            match &self.logic {
                Some(logic) => logic.run(self.isa, context, &self.interpreter.out, block, scratch),
                None => self.interpreter.run(self.isa, context, block, None, scratch),
            }
        }
    }
}
