//! Checking and timing each step of a network.
