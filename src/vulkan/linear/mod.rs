//! The linear kernels, which are recorded as they come and submitted many at a time.
//!
//! A `task` is any of them in one form, and a `plan` turns that into passes; neither calls Vulkan. The `stream` records.

mod plan;
mod stream;
mod task;

pub use plan::Plan;
pub use stream::Stream;
