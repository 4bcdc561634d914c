// The speech example's parts, with a toy in place of Whisper.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "audio.hpp"
#include "whisper.hpp"

extern "C" {
#include "harness.h"
}

static double tone(double hertz, size_t index, size_t rate = sample_rate) {
    return std::sin(2 * pi * hertz * double(index) / double(rate)) / 2;
}

static std::string bytes(uint64_t value, size_t count) {
    return std::string(reinterpret_cast<const char *>(&value), count);
}

static std::string chunk(const char *name, const std::string &data) {
    return name + bytes(data.size(), 4) + data + std::string(data.size() % 2, 0);
}

// A quarter of a second with the tone in the first channel.
static std::string wav(int encoding, size_t size, size_t channels, size_t rate, double hertz = 440) {
    std::string data;
    for (size_t index = 0; index < rate / 4 * channels; index++) {
        const double wide = index % channels ? 0 : tone(hertz, index / channels, rate);
        const float narrow = float(wide);
        uint64_t bits = uint64_t(std::llround(std::ldexp(wide + (size == 1), int(8 * size - 1))));
        if (encoding == 3) std::memcpy(&bits, size == 4 ? static_cast<const void *>(&narrow) : &wide, size);
        data += bytes(bits, size);
    }
    std::string format = bytes(size > 2 ? 0xfffe : encoding, 2) + bytes(channels, 2) + bytes(rate, 4) +
                         bytes(rate * size * channels, 4) + bytes(size * channels, 2) + bytes(8 * size, 2);
    if (size > 2) format += bytes(22, 2) + bytes(0, 6) + bytes(encoding, 2) + std::string(14, 0);
    return chunk("RIFF", "WAVE" + chunk("LIST", "odd") + chunk("fmt ", format) + chunk("data", data));
}

static std::vector<float> read_back(const std::string &file) {
    write_file("sound.wav", file.data(), file.size());
    return read_wav("sound.wav");
}

static void expect_tone(const std::string &file, double gain, double tolerance) {
    const std::vector<float> samples = read_back(file);
    CHECK(samples.size() + 1 >= sample_rate / 4 && samples.size() <= sample_rate / 4);
    for (size_t at = 100; at + 100 < samples.size(); at++)
        CHECK(std::abs(samples[at] - gain * tone(440, at)) < tolerance);
}

static void every_encoding_gives_the_same_sound() {
    expect_tone(wav(1, 1, 1, 8000), 1, 1e-2);
    expect_tone(wav(1, 2, 1, 16000), 1, 1e-4);
    expect_tone(wav(1, 3, 2, 44100), 0.5, 1e-3);
    expect_tone(wav(1, 4, 6, 22050), 1.0 / 6, 1e-3);
    expect_tone(wav(3, 4, 2, 48000), 0.5, 1e-3);
    expect_tone(wav(3, 8, 1, 96000), 1, 1e-3);
    expect_tone(wav(3, 4, 1, 48000, 11000), 0, 1e-3);  // too high to keep
    for (uint64_t unknown : {0u, 0xffffffffu}) {
        std::string piped = wav(1, 2, 1, 16000);
        expect_tone(piped.replace(piped.find("data") + 4, 4, bytes(unknown, 4)), 1, 1e-4);
    }
}

static bool is_refused(const std::string &file, const char *cause) try {
    read_back(file);
    return false;
} catch (const std::runtime_error &error) {
    return std::strstr(error.what(), "sound.wav: ") && std::strstr(error.what(), cause);
}

static void other_files_are_refused() {
    const std::string good = wav(3, 4, 1, 16000);
    CHECK(is_refused("ID3 and then some music", "not a WAV"));
    CHECK(is_refused(wav(7, 1, 1, 8000), "save it as PCM"));
    CHECK(is_refused(wav(1, 2, 0, 8000), "save it as PCM"));
    CHECK(is_refused(wav(1, 2, 1, 8), "sample rate"));
    CHECK(is_refused(good.substr(0, good.size() - 4) + bytes(0x7fc00000, 4), "no number"));
    for (size_t size = 0; size < good.find("data") + 12; size++) CHECK(is_refused(good.substr(0, size), ""));
}

static void long_sound_is_cut_in_a_pause() {
    std::vector<float> samples(piece_samples + 1, 0.5);
    std::fill_n(&samples[27 * sample_rate], sample_rate / 5, 0);
    CHECK(samples[next_piece(samples) - 1] == 0);
    CHECK(next_piece({samples.data(), piece_samples}) == piece_samples);
}

static std::vector<float> seconds_of(double hertz, size_t seconds) {
    std::vector<float> samples(seconds * sample_rate);
    for (size_t at = 0; at < samples.size(); at++) samples[at] = float(tone(hertz, at));
    return samples;
}

// The values are those of WhisperFeatureExtractor in the transformers package.
static void the_spectrogram_is_whispers() {
    tachy::Executor executor;
    tachy::Result result;
    tachy_tensor mel;
    OK(executor.create(handle, build_spectrogram(handle, 80)));
    OK(executor.predict({tachy::tensor("samples", seconds_of(1234, 30), {1, piece_samples, 1})}, result));
    OK(result.output(0, mel));
    CHECK(mel.dims[1] == 80 && mel.dims[2] == 3000);
    const struct {
        size_t band, frame;
        double value;
    } points[] = {{0, 0, 0.7523},    {31, 0, 1.2734},   {70, 1, -0.3037},  {0, 100, -0.5982},
                  {29, 100, 0.5724}, {31, 100, 1.4018}, {34, 100, 0.3493}, {50, 2999, -0.0067}};
    for (auto [band, frame, value] : points)
        CHECK(std::abs(tachy::values<float>(mel)[band * 3000 + frame] - value) < 1e-3);
}

static void an_empty_token_keeps_its_place() {
    const std::string lines = "2061\r\n\r\n00c3\n\n";
    write_file("vocabulary.txt", lines.data(), lines.size());
    CHECK(read_vocabulary("vocabulary.txt") == std::vector<std::string>({" a", "", bytes(0xc300, 2), ""}));
}

// Its next token is the number of tokens in its cache.
static Model counting_model() {
    using tachy::attribute::integer;
    Model model = {{}, {}, {0, 0}, {"a", "b", "c", "d", "e"}};
    tachy::Builder encoder, decoder;
    OK(encoder.create(17));
    OK(encoder.input<float>("mel", {1, 80, 3000}));
    OK(encoder.node("ReduceMax", {"mel"}, {"audio"}, {integer("keepdims", 0)}));
    OK(encoder.output("audio"));
    OK(encoder.build(handle, model.encoder));
    OK(decoder.create(17));
    OK(decoder.input<int64_t>("tokens", {1, -1}));
    OK(decoder.input<float>("audio", {}));
    OK(decoder.input<int64_t>("past.0", {1, -1}));
    OK(decoder.constant(tachy::tensor("all", std::vector<int64_t>{0, 1, 2, 3, 4, 5, 6}, {1, 7})));
    OK(decoder.node("Concat", {"past.0", "tokens"}, {"present.0"}, {integer("axis", 1)}));
    OK(decoder.node("Size", {"present.0"}, {"count"}));
    OK(decoder.node("Equal", {"all", "count"}, {"is_next"}));
    OK(decoder.node("Cast", {"is_next"}, {"score"}, {integer("to", 1)}));
    OK(decoder.node("Mul", {"score", "audio"}, {"logits"}));
    OK(decoder.output("logits"));
    OK(decoder.output("present.0"));
    OK(decoder.build(handle, model.decoder));
    return model;
}

static void each_piece_is_decoded_from_the_start_to_its_end() {
    Transcriber transcriber(handle, counting_model());
    CHECK(transcriber.transcribe(seconds_of(440, 1)) == "cde");
    CHECK(transcriber.transcribe(seconds_of(0, 1)) == "");
    CHECK(transcriber.transcribe(seconds_of(880, 2)) == "cde");
}

int main(int argc, char **argv) {
    const test tests[] = {TEST(every_encoding_gives_the_same_sound), TEST(other_files_are_refused),
                          TEST(long_sound_is_cut_in_a_pause), TEST(the_spectrogram_is_whispers),
                          TEST(an_empty_token_keeps_its_place), TEST(each_piece_is_decoded_from_the_start_to_its_end)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
