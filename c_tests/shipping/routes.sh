#!/usr/bin/env bash
# Builds and runs c_tests/consumer outside the checkout. Source it, or give it a function and its arguments.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export TACHY_DEVICE=cpu
# shellcheck source=c_tests/shipping/samples.sh
. "$root/c_tests/shipping/samples.sh"

fail() {
    echo "failed: $*" >&2
    exit 1
}

enter_consumer() {
    cd "$(mktemp -d "$work/my game XXX")"
    cp "$root"/c_tests/consumer/* .
    cp "$root/src/bin/tachy/demo/denoiser.onnx" model.onnx
}

# Each of the consumer's programs computes a half.
run_programs() {
    local program printed
    for program; do
        printed=$("$program") || fail "$program: $printed"
        [ "$printed" = 0.5 ] || fail "$program printed: $printed"
    done
}

# Builds the consumer where it is configured, and also runs what it would ship.
build_and_run() {
    cmake --build build --parallel 2
    run_programs build/app{,_cpp,_static,_rocblas,_blas}
    cmake --install build --prefix shipped >/dev/null
    run_programs shipped/bin/app
    ldd shipped/bin/app | grep -F "$PWD/shipped/bin/libtachy.so" >/dev/null || fail "the program has not its own library"
}

# The arguments go to CMake.
use_in_project() {
    enter_consumer
    cmake -B build "$@"
    build_and_run
}

run_command() {
    "$1" bench "$root/src/bin/tachy/demo/denoiser.onnx" --shape noisy=1x3x8x8 --json | grep median_ms ||
        fail "$1 runs no model"
}

# Moves an installation to PREFIX, and uses it there.
use_installation() {
    PREFIX=$(mktemp -d "$work/XXX")/"moved préfix"
    export PREFIX
    mv "$1" "$PREFIX"
    [ -d "$PREFIX/lib" ] || ln -s lib64 "$PREFIX/lib"
    ! grep -rF -e "$1" -e "$root" "$PREFIX"/lib/{cmake,pkgconfig} || fail "a path is left in the installation"
    [ ! -e "$PREFIX/include/cblas.h" ] && [ ! -e "$PREFIX/include/rocblas" ] || fail "another's header may be hidden"
    for file in include/tachy_stage.glsl share/doc/tachy/LICENSE-{APACHE,MIT} share/bash-completion/completions/tachy; do
        [ -s "$PREFIX/$file" ] || fail "$file is missing"
    done
    run_command "$PREFIX/bin/tachy"

    enter_consumer
    run_sample docs/install.md 'cmake -B build'
    build_and_run
    sed -i 's/tachy 0\.1/tachy 99/' CMakeLists.txt
    ! cmake -B build >/dev/null 2>&1 || fail "a later version was found"

    run_sample docs/install.md 'export PKG_CONFIG_PATH' pkg-config
    run_programs ./app ./app_static
    export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig
    pkg-config --cflags --libs tachy | xargs c++ -std=c++17 app.cpp -o app_cpp
    for name in rocblas blas; do
        pkg-config --cflags --libs "tachy-$name" | xargs cc "$name.c" -o "app_$name"
    done
    LD_LIBRARY_PATH=$PREFIX/lib run_programs ./app_{cpp,rocblas,blas}
    use_as_cargo_leaves_it "$PREFIX/lib/libtachy.so"
}

use_as_cargo_leaves_it() {
    enter_consumer
    mkdir -p target/release
    cp "$1" target/release
    ln -s "$root/include" include
    run_sample docs/install.md 'ln -s' 'cc '
    run_programs ./app
}

# From the CMake build in the given folder.
route_installed() {
    cmake --install "$1" --prefix "$work/installed" --strip >/dev/null
    use_installation "$work/installed"
}

[ "${BASH_SOURCE[0]}" != "$0" ] || "$@"
