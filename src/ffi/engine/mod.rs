//! Asynchronous predictions, and the engine's threads and memory.
