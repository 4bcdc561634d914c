//! Work before and after a network.
