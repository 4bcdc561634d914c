// Does what app.c does.
#include <array>
#include <cstdio>
#include <tachy.hpp>

int main() {
    std::array<float, 3 * 8 * 8> noisy;
    noisy.fill(0.5f);
    tachy::Handle handle;
    tachy::Program program;
    tachy::Executor executor;
    tachy::Result result;
    tachy_tensor clean;
    if (!handle.create().ok() || !program.load(handle, "model.onnx").ok() || !executor.create(handle, program).ok() ||
        !executor.predict({tachy::tensor("noisy", noisy, {1, 3, 8, 8})}, result).ok() || !result.output(0, clean).ok()) {
        std::puts(tachy_last_error());
        return 1;
    }
    std::printf("%.1f\n", tachy::values<float>(clean)[100]);
}
