//! Named tensors read from an archive.
