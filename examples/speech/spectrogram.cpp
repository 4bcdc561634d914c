#include <algorithm>
#include <cmath>

#include "audio.hpp"
#include "whisper.hpp"

namespace {

constexpr int64_t window = 400, hop = 160, bins = window / 2 + 1;

// Triangles of equal area on Slaney's scale, which is linear up to 1 kHz. ONNX's MelWeightMatrix has another scale.
std::vector<float> mel_filters(int64_t bands) {
    const double step = std::log(6.4) / 27, highest = 15 + std::log(sample_rate / 2 / 1000.0) / step;
    const auto hertz = [&](int64_t corner) {
        const double mel = highest * double(corner) / double(bands + 1);
        return mel < 15 ? mel * 1000 / 15 : 1000 * std::exp(step * (mel - 15));
    };
    std::vector<float> filters;
    for (int64_t bin = 0; bin < bins; bin++) {
        for (int64_t band = 0; band < bands; band++) {
            const double at = double(bin) * sample_rate / window;
            const double low = hertz(band), peak = hertz(band + 1), high = hertz(band + 2);
            const double height = std::min((at - low) / (peak - low), (high - at) / (high - peak));
            filters.push_back(float(std::max(height, 0.0) * 2 / (high - low)));
        }
    }
    return filters;
}

}  // namespace

tachy::Program build_spectrogram(tachy_handle handle, int64_t bands) {
    using namespace tachy::attribute;
    tachy::Builder b;
    const auto scalar = [&](const char *name, auto value) {
        check(b.constant(tachy::tensor(name, std::vector{value}, {})));
        return name;
    };
    const auto list = [&](const char *name, std::vector<int64_t> values) {
        check(b.constant(tachy::tensor(name, values, {int64_t(values.size())})));
        return name;
    };
    check(b.create(17));
    check(b.input<float>("samples", {1, piece_samples, 1}));
    check(b.constant(tachy::tensor("filters", mel_filters(bands), {bins, bands})));

    // Each frame is centred on its time. Whisper drops the one at the very end.
    const char *pads = list("pads", {0, window / 2, 0, 0, window / 2 - hop, 0});
    check(b.node("Pad", {"samples", pads}, {"padded"}, {text("mode", "reflect")}));
    check(b.node("HannWindow", {scalar("size", window)}, {"window"}));
    check(b.node("STFT", {"padded", scalar("hop", hop), "window"}, {"spectrum"}));
    check(b.node("Mul", {"spectrum", "spectrum"}, {"squares"}));
    check(b.node("ReduceSum", {"squares", list("parts", {3})}, {"power"}, {integer("keepdims", 0)}));
    check(b.node("MatMul", {"power", "filters"}, {"bands"}));

    // A quarter of the decimal logarithm, plus 1, over a range of 80 dB.
    check(b.node("Max", {"bands", scalar("least", 1e-10f)}, {"positive"}));
    check(b.node("Log", {"positive"}, {"log"}));
    check(b.node("Div", {"log", scalar("unit", 4 * std::log(10.0f))}, {"level"}));
    check(b.node("ReduceMax", {"level"}, {"loudest"}));
    check(b.node("Sub", {"loudest", scalar("range", 2.0f)}, {"floor"}));
    check(b.node("Max", {"level", "floor"}, {"clamped"}));
    check(b.node("Add", {"clamped", scalar("one", 1.0f)}, {"by_frame"}));
    check(b.node("Transpose", {"by_frame"}, {"mel"}, {integers("perm", {0, 2, 1})}));
    check(b.output("mel"));

    tachy::Program program;
    check(b.build(handle, program));
    return program;
}
