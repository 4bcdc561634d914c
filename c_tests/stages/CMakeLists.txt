add_program(stages manual.c tachy::tachy cpu vulkan)
target_compile_definitions(stages PRIVATE "TONE_MAP=\"${CMAKE_CURRENT_SOURCE_DIR}/tone_map.spv\"")
add_program(row_strides row_strides.c tachy::tachy cpu vulkan)
