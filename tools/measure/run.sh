# Runs the module that is its first argument, with PyTorch and the peers, on a release build of the library.
# Set TACHY_PYTHON to a Python that already has the packages below, and nothing is installed.
# TACHY_LIBRARY names a built libtachy.so.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

python=${TACHY_PYTHON:-$root/.tools/bench/bin/python}
if [ -z "${TACHY_PYTHON:-}" ] && [ ! -e "$root/.tools/bench/ready" ]; then
    echo "Installing PyTorch and the peers into $root/.tools/bench"
    if command -v micromamba >/dev/null; then
        # conda-forge's PyTorch comes without the CUDA libraries.
        micromamba create -y -q -p "$root/.tools/bench" -c conda-forge python=3.12 pip pytorch-cpu 'torchvision=*=cpu*'
    else
        python3 -m venv "$root/.tools/bench"
    fi
    "$python" -m pip install -q torch timm transformers onnx onnxscript onnxruntime ncnn pnnx matplotlib
    # Without its dependencies, OpenVINO has no telemetry.
    "$python" -m pip install -q --no-deps openvino
    touch "$root/.tools/bench/ready"
fi

[ -n "${TACHY_LIBRARY:-}" ] || cargo build --release --manifest-path "$root/Cargo.toml"
library=${TACHY_LIBRARY:-${CARGO_TARGET_DIR:-$root/target}/release/libtachy.so}
PYTHONPATH=$root/tools exec "$python" -m "measure.$1" --library "$library" --folder "$root/models" "${@:2}"
