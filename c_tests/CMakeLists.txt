add_compile_definitions(_GNU_SOURCE)
set(timeout 300)
if(CMAKE_CROSSCOMPILING_EMULATOR)
    add_compile_definitions(EMULATED)
    set(timeout 3600)
endif()
if(WIN32)
    include(windows/tests.cmake)
endif()

add_library(support STATIC support/harness.c support/models.c support/onnx_writer.c)
target_include_directories(support PUBLIC support "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(support PUBLIC "DENOISER=\"${PROJECT_SOURCE_DIR}/src/bin/tachy/demo/denoiser.onnx\"")
target_link_libraries(support PUBLIC Threads::Threads m)

# Builds a program, and adds the test NAME.DEVICE for each device that follows.
function(add_program name source library)
    add_executable(${name} ${source})
    target_link_libraries(${name} support ${library})
    foreach(device ${ARGN})
        add_test(NAME ${name}.${device} COMMAND ${name} ${device})
        set_tests_properties(${name}.${device} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT ${timeout})
    endforeach()
endfunction()

foreach(name arguments bad_inputs bad_models devices example guest loading manual memory outputs predict)
    add_program(${name} ${name}.c tachy::tachy cpu vulkan)
endforeach()
add_program(threads threads.cpp tachy::tachy cpu vulkan)
add_program(predict_static predict.c tachy::static cpu vulkan)
add_program(without_vulkan without_vulkan.c tachy::tachy cpu)
add_program(log_lines log_lines.c tachy::tachy cpu vulkan)
add_program(log_sinks log_sinks.c tachy::tachy cpu vulkan)

foreach(part builder cpp decoders denoise diagnose engine shipping stages trace vulkan)
    add_subdirectory(${part})
endforeach()
if(WIN32)
    message(STATUS "Leaving out the tests in c_tests/host, for those of c_tests/windows")
else()
    add_subdirectory(host)
endif()

set(list_blas "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}")
set(blas_script "${CMAKE_CURRENT_SOURCE_DIR}/blas_functions.cmake")
add_custom_command(OUTPUT blas_functions.inc COMMAND ${list_blas} -DOUTPUT=blas_functions.inc -P "${blas_script}"
    DEPENDS "${blas_script}" "${PROJECT_SOURCE_DIR}/include/tachy_blas.h")
add_test(NAME blas_coverage COMMAND ${list_blas} -P "${blas_script}")
add_library(blas_problem STATIC support/blas_functions.cpp support/blas_problem.cpp support/blas_loops.cpp
    support/blas_shaped_loops.cpp blas_functions.inc)
target_include_directories(blas_problem PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(blas_problem PUBLIC support tachy::tachy)
set_source_files_properties(support/blas_problem.cpp support/blas_loops.cpp support/blas_shaped_loops.cpp
    PROPERTIES COMPILE_OPTIONS -O2)
foreach(name blas_checks blas_numbers blas_routines blas_shaped blas_state)
    add_program(${name} ${name}.cpp blas_problem cpu vulkan)
endforeach()
add_test(NAME blas_checks.without_f64 COMMAND blas_checks vulkan)
set_tests_properties(blas_checks.without_f64 PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT TACHY_VULKAN_DISABLE=f64)

add_executable(drop_in drop_in.c)
target_link_libraries(drop_in tachy::blas Threads::Threads)
# Runs it with an environment. What it prints must match `expected`, and then end as it always does.
function(add_drop_in name environment expected)
    add_test(NAME drop_in.${name} COMMAND drop_in)
    set_tests_properties(drop_in.${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT ${timeout} PASS_REGULAR_EXPRESSION
        "${expected}tachy: parameter 8 of STRSV has an illegal value\ndone\n" FAIL_REGULAR_EXPRESSION "line [0-9]+: ")
endfunction()
add_drop_in(cpu "TACHY_DEVICE=;TACHY_THREADS=3" "^")
add_drop_in(vulkan TACHY_DEVICE=vulkan "")
add_drop_in(logged "TACHY_DEVICE=;TACHY_LAYER=2" "tachy bench -f gemmt [^\n]*\n")
add_drop_in(no_device TACHY_DEVICE=vulkan:99 "vulkan:99[^\n]*; BLAS runs on the CPU\n.*")
add_drop_in(bad_variable "TACHY_DEVICE=;TACHY_THREADS=many" "TACHY_THREADS is [^\n]*; BLAS runs on one thread.*")

configure_file(blas_compat.c blas_compat.cpp COPYONLY)
foreach(language c cpp)
    add_program(blas_compat_${language} blas_compat.${language} tachy::rocblas cpu vulkan)
    target_compile_definitions(blas_compat_${language} PRIVATE "EXAMPLE=\"$<TARGET_FILE:rocblas_port>\"")
    add_dependencies(blas_compat_${language} rocblas_port)
endforeach()

target_compile_definitions(devices PRIVATE "VERSION=\"${PROJECT_VERSION}\"")
target_compile_definitions(example PRIVATE "CLASSIFY=\"$<TARGET_FILE:classify>\""
    "MINIMAL=\"$<TARGET_FILE:minimal>\"")
add_dependencies(example classify minimal)
# The library prints nothing. Mesa's device selection layer does where there is no display, so it is turned off.
set_tests_properties(guest.cpu guest.vulkan without_vulkan.cpu PROPERTIES
    FAIL_REGULAR_EXPRESSION "." ENVIRONMENT NODEVICE_SELECT=1)

add_test(NAME manual_quotes COMMAND "${CMAKE_COMMAND}" -P c_tests/manual_quotes.cmake
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
