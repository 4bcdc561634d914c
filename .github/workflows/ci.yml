name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  debian:
    name: ${{ matrix.script }}
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        script:
          - .ci/run
          - tools/test-install --optimized archive
          - tools/test-install source fetch package git
          - cargo build --release && tools/test-drop-in target/release/libtachy_blas.so numpy eigen
          - tools/test-endurance
          - tools/test-asan
          - tools/fuzz 60
          - tools/test-platforms old-x86 avx512
          - tools/test-platforms neon
          - tools/test-platforms windows
          - tools/test-platforms macos msvc
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
      - run: |
          git config --global --add safe.directory "$PWD"
          rustup component add clippy rustfmt
          apt-get update -q && apt-get install -qy pkg-config python3-pip python3-venv
      - run: ${{ matrix.script }}

  # What a user does on each system: build, install, link a program, and check the kernels.
  native:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        system: [windows-2025, macos-15, ubuntu-24.04-arm]
    env:
      TACHY_DEVICE: cpu
    steps:
      - uses: actions/checkout@v5
      - run: |
          cmake -B target/cmake
          cmake --build target/cmake --config Release
          cmake --install target/cmake --config Release --prefix target/installed
      - run: |
          export PATH=$PWD/target/installed/bin:$PATH
          tachy kernels
          tachy check src/bin/tachy/demo/denoiser.onnx --shape noisy=1x3x64x64
          cmake -S c_tests/consumer -B target/consumer -DCMAKE_PREFIX_PATH="$PWD/target/installed" \
            -DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE=. -DCMAKE_BUILD_TYPE=Release
          cmake --build target/consumer --config Release
          cp src/bin/tachy/demo/denoiser.onnx target/consumer/model.onnx
          cd target/consumer
          for app in app app_cpp app_static app_rocblas app_blas; do "./$app" | grep '^0\.5'; done
