# These tests run the tools of the platform that they build on.
if(CMAKE_CROSSCOMPILING OR WIN32)
    return()
endif()

add_test(NAME exports COMMAND "${CMAKE_COMMAND}" "-DSHARED=$<TARGET_FILE:tachy::tachy>"
    "-DSTATIC=$<TARGET_FILE:tachy::static>" "-DDROP_IN=$<TARGET_FILE:tachy::blas>"
    "-DINCLUDE=${PROJECT_SOURCE_DIR}/include" -DMAJOR=${PROJECT_VERSION_MAJOR}
    -P "${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake")

if(Vulkan_INCLUDE_DIR)
    set(vulkan_headers -idirafter "${Vulkan_INCLUDE_DIR}")
endif()
foreach(compiler gcc clang)
    add_test(NAME headers.${compiler} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/headers" ${compiler} ${vulkan_headers})
    set_tests_properties(headers.${compiler} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

# The routes that compile nothing of Tachy again. For that, the second asks cargo for the same build as this project.
cmake_path(GET CMAKE_COMMAND PARENT_PATH cmake_dir)
set(route "${CMAKE_COMMAND}" -E env "PATH=$ENV{PATH}:${cmake_dir}" "CARGO_TARGET_DIR=${target_dir}"
    "${CMAKE_CURRENT_SOURCE_DIR}/routes.sh")
add_test(NAME route.installed COMMAND ${route} route_installed "${PROJECT_BINARY_DIR}")
add_test(NAME route.add_subdirectory COMMAND ${route} use_in_project "-DTACHY_DIR=${PROJECT_SOURCE_DIR}"
    -DTACHY_PROFILE=${profile} -DTACHY_BUILD_COMMAND=${TACHY_BUILD_COMMAND})
# Cargo links its files anew on each run, and other tests would miss them for a moment.
set_tests_properties(route.add_subdirectory PROPERTIES RUN_SERIAL ON)
if(NOT TACHY_BUILD_COMMAND)
    set_tests_properties(route.installed PROPERTIES DISABLED ON)
endif()
