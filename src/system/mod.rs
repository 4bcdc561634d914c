//! What differs between Unix and Windows: locking files, threads, forks, reserving addresses, and staying loaded.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod native;

pub use native::{
    call_in_children, claim_alone, claim_shared, join, release_addresses, reserve_addresses, stay_loaded,
    write_to_standard_error,
};
