#include "whisper.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>

#include "audio.hpp"

namespace {

// The decoder has this many positions, the prompt's included.
constexpr size_t most_tokens = 448;

std::ifstream open(const std::string &path) {
    std::ifstream file(path);
    if (file.peek() == EOF) throw std::runtime_error(path + " is missing or empty; make it with export.py");
    return file;
}

}  // namespace

std::vector<std::string> read_vocabulary(const std::string &path) {
    std::ifstream file = open(path);
    std::vector<std::string> vocabulary;
    for (std::string hex; std::getline(file, hex);) {
        std::string &text = vocabulary.emplace_back();
        for (size_t at = 0; at + 1 < hex.size(); at += 2) text += char(std::stoi(hex.substr(at, 2), nullptr, 16));
    }
    return vocabulary;
}

Model Model::load(tachy_handle handle, const std::string &folder) {
    Model model;
    std::ifstream prompt = open(folder + "/prompt.txt");
    model.prompt.assign(std::istream_iterator<int64_t>(prompt), {});
    model.vocabulary = read_vocabulary(folder + "/vocabulary.txt");
    check(model.encoder.load(handle, (folder + "/encoder.onnx").c_str()));
    check(model.decoder.load(handle, (folder + "/decoder.onnx").c_str()));
    return model;
}

Transcriber::Transcriber(tachy_handle handle, Model model) : model_(std::move(model)) {
    auto mel = tachy::sized<tachy_port_info>();
    check(tachy_program_input(model_.encoder, 0, &mel));

    auto on_device = tachy::sized<tachy_executor_options>();
    on_device.device_results = 1;
    check(spectrogram_.create(handle, build_spectrogram(handle, mel.dims[1]), &on_device));
    check(encoder_.create(handle, model_.encoder, &on_device));

    const tachy_state_pair cache = {"past.*", "present.*"};
    auto cached = tachy::sized<tachy_executor_options>();
    cached.state = &cache;
    cached.state_count = 1;
    check(decoder_.create(handle, model_.decoder, &cached));
}

std::string Transcriber::transcribe(tachy::Span<const float> piece) {
    // Whisper makes up words for silence.
    if (std::all_of(piece.begin(), piece.end(), [](float sample) { return std::abs(sample) < 1e-4; })) return "";
    std::vector<float> samples(piece.begin(), piece.end());
    samples.resize(piece_samples);
    size_t count;
    check(tachy_program_output_count(model_.encoder, &count));

    tachy::Result spectrogram, audio;
    tachy_tensor mel;
    check(spectrogram_.predict({tachy::tensor("samples", samples, {1, piece_samples, 1})}, spectrogram));
    check(spectrogram.output(0, mel));
    check(encoder_.predict({mel}, audio));
    std::vector<tachy_tensor> inputs(count + 1);  // the encoder's outputs have the names of the decoder's inputs
    for (size_t index = 0; index < count; index++) check(audio.output(index, inputs[index]));

    const size_t end = model_.vocabulary.size();
    std::vector<int64_t> tokens = model_.prompt;
    std::string text;

    check(decoder_.reset_state());
    for (size_t length = tokens.size(); length <= most_tokens; length++) {
        inputs.back() = tachy::tensor("tokens", tokens, {1, int64_t(tokens.size())});
        tachy::Result result;
        tachy_tensor logits;
        check(decoder_.predict(inputs, result));
        check(result.output(0, logits));
        const tachy::Span<const float> scores = tachy::values<float>(logits);
        if (scores.size() <= end) throw std::runtime_error("the vocabulary is not this decoder's");
        const size_t best = size_t(std::max_element(scores.begin(), scores.begin() + end + 1) - scores.begin());
        if (best == end) break;
        text += model_.vocabulary[best];
        tokens = {int64_t(best)};
    }
    return text;
}
