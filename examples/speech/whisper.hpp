// Whisper as three networks, whose tensors pass from one to the next on the device.
#pragma once

#include <stdexcept>
#include <string>
#include <tachy.hpp>
#include <vector>

inline void check(tachy::Status status) {
    if (!status.ok()) throw std::runtime_error(status.message());
}

// From "samples", which are 30 seconds, to the log-mel spectrogram "mel", which is [1, bands, 3000].
tachy::Program build_spectrogram(tachy_handle handle, int64_t bands);

// A line of hexadecimal bytes for each token, which may be empty.
std::vector<std::string> read_vocabulary(const std::string &path);

// What export.py writes.
struct Model {
    tachy::Program encoder, decoder;
    std::vector<int64_t> prompt;
    // The text of each token. The token after the last ends a transcript.
    std::vector<std::string> vocabulary;

    static Model load(tachy_handle handle, const std::string &folder);
};

class Transcriber {
public:
    Transcriber(tachy_handle handle, Model model);

    // It takes one piece of sound.
    std::string transcribe(tachy::Span<const float> piece);

private:
    Model model_;
    tachy::Executor spectrogram_, encoder_, decoder_;
};
