"""ONNX's node tests, run through the C API."""
