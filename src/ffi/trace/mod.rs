//! Tensor traces.
