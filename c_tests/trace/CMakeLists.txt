add_program(trace_calls calls.c tachy::tachy cpu vulkan)
add_program(trace_manual manual.c tachy::tachy cpu)
add_program(trace_processes processes.c tachy::tachy cpu vulkan)

# It is not linked with the library, so a call that was left would not build.
configure_file(compiled_away.c compiled_away.cpp COPYONLY)
foreach(language c cpp)
    add_executable(trace_compiled_away_${language} compiled_away.${language})
    target_include_directories(trace_compiled_away_${language} PRIVATE "${PROJECT_SOURCE_DIR}/include")
    add_test(NAME trace_compiled_away_${language} COMMAND trace_compiled_away_${language})
endforeach()
