add_library(speech_parts STATIC audio.cpp spectrogram.cpp whisper.cpp)
target_include_directories(speech_parts PUBLIC .)
target_link_libraries(speech_parts PUBLIC tachy::tachy)

add_executable(speech main.cpp)
target_link_libraries(speech speech_parts)
set_target_properties(speech PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
