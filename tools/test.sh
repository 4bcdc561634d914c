#!/usr/bin/env bash
# Runs the Rust, C and C++ tests on the CPU and on Vulkan, after installing any tool that they lack.
# Its arguments go to Rust's test harness.
set -euo pipefail
cd "$(dirname "$0")/.."
. tools/test-env.sh

cargo test --locked -- "$@"

build=target/cmake-tests
cmake -S . -B "$build" -DCMAKE_BUILD_TYPE=Debug
cmake --build "$build" --parallel "$(nproc)"
ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error
TACHY_DEVICE=cpu tools/test-drop-in "${CARGO_TARGET_DIR:-target}/debug/libtachy_blas.so" netlib
