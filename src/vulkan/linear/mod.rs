//! The linear kernels, which are recorded as they come and submitted many at a time.
//!
//! A `task` is any of them in one form, or part of a `shaped` one, and a `plan` turns that into passes; neither
//! calls Vulkan. The `stream` records. A `capture` keeps them for the engine's command buffers instead.

mod capture;
pub mod large;
mod placement;
mod plan;
mod shaped;
mod stream;
mod task;

pub use capture::Capture;
pub use plan::Plan;
pub use stream::Stream;
