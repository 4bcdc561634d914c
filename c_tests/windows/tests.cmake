# Fits the tests to MinGW, names those that Windows cannot run, and adds its own.

# Programs that are not built, each with its tests.
set(left_out_programs
    example # A POSIX shell
    guest # /proc and dlopen
    without_vulkan # Wine does not pass a changed environment on to the driver
    trace_processes # fork and limits on files
)
# Functions in the programs that do run.
set(left_out_functions
    # Symbolic links
    a_model_cache_may_link_the_model_and_its_weights_into_one_store weights_cannot_leave_the_folder
    # Special files, and the C library's words for errors
    a_path_that_is_no_file
    # A line feed in the name of a file
    models
    # fork, /proc, flock or a POSIX shell
    a_file_that_another_process_logs_to_is_kept the_profile_is_written_once_at_exit
    the_ported_example_finds_its_answer the_thread_starts_when_asked_idles_for_free_and_ends_with_its_executor
)

set(empty_headers "${CMAKE_CURRENT_BINARY_DIR}/posix")
foreach(header sys/mman.h sys/wait.h)
    file(CONFIGURE OUTPUT "${empty_headers}/${header}" CONTENT "")
endforeach()
add_library(posix STATIC windows/posix.c)
target_compile_options(posix PUBLIC "SHELL:-include \"${CMAKE_CURRENT_LIST_DIR}/posix.h\"")
target_include_directories(posix PUBLIC "${empty_headers}")
target_link_options(posix INTERFACE LINKER:--wrap=fopen,--wrap=free,--undefined=__wrap_free)
target_link_libraries(posix PRIVATE shlwapi)
link_libraries(posix)

function(fit_to_windows)
    add_library(windows_plugin MODULE windows/plugin.c)
    set_target_properties(windows_plugin PROPERTIES PREFIX "")
    add_program(windows_host windows/host.c tachy::tachy cpu)
    add_dependencies(windows_host windows_plugin)
    # A DLL finds the program's handler of errors only if that is exported.
    target_link_options(drop_in PRIVATE LINKER:--export-all-symbols)

    set_target_properties(${left_out_programs} PROPERTIES EXCLUDE_FROM_ALL ON)
    foreach(program ${left_out_programs})
        list(APPEND left_out_tests ${program} ${program}.cpu ${program}.vulkan)
    endforeach()
    file(WRITE "${PROJECT_BINARY_DIR}/CTestCustom.cmake" "set(CTEST_CUSTOM_TESTS_IGNORE ${left_out_tests})\n")
    list(JOIN left_out_functions " " names)
    target_compile_definitions(support PRIVATE "LEFT_OUT=\" ${names} \"")
    foreach(kind programs functions)
        list(LENGTH left_out_${kind} count)
        list(JOIN left_out_${kind} "\n     " names)
        message(STATUS "Leaving out ${count} test ${kind}:\n     ${names}")
    endforeach()
endfunction()
cmake_language(DEFER CALL fit_to_windows)
