//! What the standard library does in a way that suits Unix but not Windows: locking files, and waiting for threads.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod native;

pub use native::{claim_alone, claim_shared, join};
