//! The threads and the working memory that a kernel may use.

use super::blocking::{STACK_BYTES, Stack};
use crate::cpu::pool::{Body, Pool};
use crate::cpu::step::Scratch;
use crate::error::Result;
use crate::kernel::complex::host_pointer;

#[derive(Clone, Copy)]
pub struct Crew<'a> {
    /// Without one, the caller works alone.
    pub pool: Option<&'a Pool>,
    pub workspace: u64,
}

impl Crew<'_> {
    pub fn threads(self) -> usize {
        self.pool.map_or(1, Pool::threads)
    }

    /// For a task, with its slot's part of a workspace that is in parts of `bytes`.
    pub fn alone(self, slot: usize, bytes: usize) -> Self {
        Self { pool: None, workspace: self.workspace + (slot * bytes) as u64 }
    }

    #[inline(always)]
    pub fn for_each(self, tasks: usize, is_brief: bool, body: &Body) -> Result<()> {
        match self.pool {
            Some(pool) => return pool.for_each_if_it_pays(tasks, is_brief, body),
            None => (0..tasks).for_each(|task| body(task, 0)),
        }
        Ok(())
    }

    /// Part `slot` of a workspace that is in parts of `bytes`, which `beyond_stack` gave.
    #[inline(always)]
    pub fn scratch(self, stack: &mut Stack, slot: usize, bytes: usize) -> Scratch {
        if bytes == 0 {
            stack.scratch()
        } else {
            Scratch(host_pointer::<u8>(self.workspace).wrapping_add(slot * bytes))
        }
    }
}

/// The workspace that `bytes` of scratch memory take: none, if the stack is enough.
#[inline(always)]
pub fn beyond_stack(bytes: usize) -> usize {
    if bytes > STACK_BYTES { bytes } else { 0 }
}
