//! Predictions recorded into the engine's command buffers.
