add_program(decoder_state state.c tachy::tachy cpu vulkan)
add_program(speech_example speech.cpp speech_parts cpu vulkan)
