# The target tachy_static, which leaves the static library in static_dir.
#
# Cargo's archive exports Rust's runtime and its own sqrt, fma and the like. They clash with another Rust library's, and
# replace libm's for the whole program. Where the linker can, everything but tachy_* is made local.

set(linker_help "")
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND CMAKE_OBJCOPY)
    execute_process(COMMAND "${CMAKE_LINKER}" --help OUTPUT_VARIABLE linker_help ERROR_QUIET)
endif()

if(linker_help MATCHES "--force-group-allocation")
    set(static_dir "${PROJECT_BINARY_DIR}")
    set(script "${CMAKE_CURRENT_LIST_DIR}/hide-symbols.cmake")
    add_custom_command(OUTPUT "${static_dir}/${static}"
        COMMAND "${CMAKE_COMMAND}" "-DSHARED=${library_dir}/${shared}" "-DINPUT=${library_dir}/${static}"
            "-DOUTPUT=${static_dir}/${static}" "-DLINKER=${CMAKE_LINKER}" "-DNM=${CMAKE_NM}"
            "-DOBJCOPY=${CMAKE_OBJCOPY}" "-DAR=${CMAKE_AR}" -P "${script}"
        DEPENDS "${library_dir}/${static}" "${script}"
        VERBATIM)
else()
    set(static_dir "${library_dir}")
endif()

add_custom_target(tachy_static DEPENDS "${static_dir}/${static}")
add_dependencies(tachy_static tachy_cargo)
