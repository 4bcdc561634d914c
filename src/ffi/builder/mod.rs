//! Programs without ONNX files.
