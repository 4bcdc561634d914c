//! Tools that show whether a device computes the right thing, and how fast.

pub mod kernels;
