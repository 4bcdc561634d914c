// Prints what is said in a WAV file. export.py makes the model's folder.
#include <iostream>

#include "audio.hpp"
#include "whisper.hpp"

int main(int argc, char **argv) try {
    if (argc < 3 || argc > 4) throw std::runtime_error("usage: speech MODEL_FOLDER SOUND.wav [DEVICE]");
    const std::vector<float> samples = read_wav(argv[2]);
    tachy::Handle handle;
    check(handle.create(argv[3]));  // null: TACHY_DEVICE
    Transcriber transcriber(handle, Model::load(handle, argv[1]));

    for (size_t start = 0, length; start < samples.size(); start += length) {
        length = next_piece({samples.data() + start, samples.size() - start});
        const std::string text = transcriber.transcribe({samples.data() + start, length});
        if (const size_t first = text.find_first_not_of(' '); first != text.npos)
            std::cout << text.substr(first) << std::endl;
    }
    return std::cout ? 0 : 2;
} catch (const std::exception &error) {
    std::cerr << "speech: " << error.what() << '\n';
    return 2;
}
