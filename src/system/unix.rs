use std::fs::{File, TryLockError};
use std::thread::JoinHandle;

/// Marks the file as ours until it is closed, unless another writer has marked it. A mark keeps nobody out.
///
/// It is true too where the file system has no locks.
pub fn claim_alone(file: &File) -> bool {
    !matches!(file.try_lock(), Err(TryLockError::WouldBlock))
}

/// Leaves a mark that others may share, in place of any that this file had.
pub fn claim_shared(file: &File) {
    let _ = file.try_lock_shared();
}

/// Waits for threads that have been told to end.
pub fn join(threads: impl IntoIterator<Item = JoinHandle<()>>) {
    threads.into_iter().for_each(|thread| drop(thread.join()));
}
