//! Asynchronous predictions, and the engine's threads and memory.

mod asynchronous;
mod memory;
pub(super) mod resources;
