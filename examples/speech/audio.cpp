#include "audio.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <string_view>

namespace {

uint64_t little_endian(std::string_view bytes) {
    uint64_t value = 0;
    for (size_t at = bytes.size(); at-- > 0;) value = value << 8 | static_cast<unsigned char>(bytes[at]);
    return value;
}

template <class Float, class Bits> double from_bits(Bits bits) {
    Float value;
    std::memcpy(&value, &bits, sizeof value);
    return value;
}

struct Format {
    bool is_float;
    size_t channels, rate, sample_bytes;

    explicit Format(std::string_view chunk) {
        if (chunk.size() < 16) throw std::runtime_error("its format is missing or cut short");
        const auto field = [&](size_t offset, size_t bytes) { return little_endian(chunk.substr(offset, bytes)); };
        const bool is_extensible = field(0, 2) == 0xfffe && chunk.size() >= 26;
        const uint64_t encoding = field(is_extensible ? 24 : 0, 2);
        is_float = encoding == 3;
        channels = field(2, 2), rate = field(4, 4), sample_bytes = channels ? field(12, 2) / channels : 0;
        if (is_float ? sample_bytes != 4 && sample_bytes != 8 : encoding != 1 || sample_bytes < 1 || sample_bytes > 4)
            throw std::runtime_error("its samples are not plain integers or floats; save it as PCM");
        if (rate < 4000 || rate > 768000)
            throw std::runtime_error("its sample rate is " + std::to_string(rate) + ", but must be 4000 to 768000");
    }

    double decode(std::string_view sample) const {
        const uint64_t bits = little_endian(sample);
        if (is_float) return sample_bytes == 4 ? from_bits<float>(uint32_t(bits)) : from_bits<double>(bits);
        // Only 8-bit samples have no sign.
        const uint64_t half = uint64_t(1) << (8 * sample_bytes - 1);
        return double(sample_bytes == 1 ? bits : bits ^ half) / double(half) - 1;
    }
};

// A sinc under a Hann window, which cuts off at half the lower of the two rates.
std::vector<float> resample(const std::vector<float> &from, size_t rate) {
    constexpr int lobes = 24, steps = 1024;
    std::vector<float> filter(lobes * steps + 1, 1);
    for (size_t at = 1; at < filter.size(); at++) {
        const double x = pi * double(at) / steps;
        filter[at] = float(std::sin(x) / x * (1 + std::cos(x / lobes)) / 2);
    }
    const double stride = double(rate) / sample_rate, width = std::max(stride, 1.0);
    std::vector<float> to(size_t(double(from.size()) / stride));
    for (size_t index = 0; index < to.size(); index++) {
        const double centre = double(index) * stride, last = std::min(centre + lobes * width, double(from.size() - 1));
        double sum = 0;
        for (size_t at = size_t(std::max(std::ceil(centre - lobes * width), 0.0)); double(at) <= last; at++)
            sum += from[at] * filter[size_t(std::abs(double(at) - centre) / width * steps + 0.5)];
        to[index] = float(sum / width);
    }
    return to;
}

std::vector<float> decode_wav(std::string_view file) {
    if (file.size() < 12 || (file.substr(0, 4) != "RIFF" && file.substr(0, 4) != "RF64") || file.substr(8, 4) != "WAVE")
        throw std::runtime_error("it is not a WAV file");
    std::string_view format_chunk, data;
    for (size_t at = 12; at + 8 <= file.size();) {
        const size_t size = little_endian(file.substr(at + 4, 4));
        if (file.substr(at, 4) == "fmt ") format_chunk = file.substr(at + 8, size);
        // A recorder that writes to a pipe cannot know the size, and states none or too much.
        if (file.substr(at, 4) == "data") data = file.substr(at + 8, size ? size : file.size());
        if (format_chunk.data() && data.data()) break;
        at += 8 + size + size % 2;
    }
    const Format format(format_chunk);
    std::vector<float> samples(data.size() / format.sample_bytes / format.channels);
    if (samples.empty()) throw std::runtime_error("it has no samples");
    for (float &sample : samples) {
        double sum = 0;
        for (size_t channel = 0; channel < format.channels; channel++, data.remove_prefix(format.sample_bytes))
            sum += format.decode(data.substr(0, format.sample_bytes));
        if (!(std::abs(sum) < 1e6)) throw std::runtime_error("it has a sample that is no number, or far too large");
        sample = float(sum / double(format.channels));
    }
    return format.rate == sample_rate ? samples : resample(samples, format.rate);
}

}  // namespace

std::vector<float> read_wav(const std::string &path) try {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error(std::strerror(errno));
    std::ostringstream contents;
    contents << file.rdbuf();
    return decode_wav(contents.str());
} catch (const std::runtime_error &error) {
    throw std::runtime_error(path + ": " + error.what());
}

size_t next_piece(tachy::Span<const float> samples) {
    if (samples.size() <= piece_samples) return samples.size();
    constexpr size_t moment = sample_rate / 10;
    const auto energy = [&](size_t end) {
        const float *start = samples.data() + end - moment;
        return std::inner_product(start, start + moment, start, 0.0);
    };
    size_t best = piece_samples;
    for (size_t end = best; end > piece_samples - 5 * sample_rate; end -= moment / 2)
        if (energy(end) < energy(best)) best = end;
    return best - moment / 2;
}
