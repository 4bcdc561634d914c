// Sound as Whisper takes it: one channel at 16 kHz, in pieces of at most 30 seconds.
#pragma once

#include <string>
#include <tachy.hpp>
#include <vector>

constexpr size_t sample_rate = 16000;
constexpr size_t piece_samples = 30 * sample_rate;
constexpr double pi = 3.14159265358979323846;

// Reads integer or float samples at any rate, and mixes the channels. Throws if the file is anything else.
std::vector<float> read_wav(const std::string &path);

// The length of the next piece. If there is more than one, it ends at the quietest moment of its last seconds.
size_t next_piece(tachy::Span<const float> samples);
