# Builds Tachy with cargo, and offers it as the targets tachy::tachy (shared), tachy::static, tachy::rocblas
# and tachy::blas.
cmake_minimum_required(VERSION 3.21)

file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/Cargo.toml" version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(tachy VERSION ${version} LANGUAGES C)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Cargo.toml)

option(TACHY_BUILD_COMMAND "Also build the tachy command" ${PROJECT_IS_TOP_LEVEL})
find_program(TACHY_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
find_package(Threads REQUIRED)

if(NOT UNIX OR CMAKE_CROSSCOMPILING)
    message(FATAL_ERROR "Tachy's CMake build is for native Unix builds. Run cargo, then link by hand: docs/c-api.md")
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug or Release" FORCE)
endif()

set(target_dir "$ENV{CARGO_TARGET_DIR}")
if(NOT target_dir)
    set(target_dir target)
endif()
cmake_path(ABSOLUTE_PATH target_dir NORMALIZE)

set(cargo_args --locked --target-dir "${target_dir}")
if(NOT TACHY_BUILD_COMMAND)
    list(APPEND cargo_args --lib --no-default-features)
endif()
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if(build_type STREQUAL "DEBUG")
    set(library_dir "${target_dir}/debug")
else()
    set(library_dir "${target_dir}/release")
    list(APPEND cargo_args --release)
endif()

# Programs look for the library by its versioned name, which cargo gives it but makes no file for.
set(shared libtachy${CMAKE_SHARED_LIBRARY_SUFFIX})
set(drop_in libtachy_blas${CMAKE_SHARED_LIBRARY_SUFFIX})
if(APPLE)
    set(versioned libtachy.${PROJECT_VERSION_MAJOR}.dylib)
    set(soname @rpath/${versioned})
else()
    set(versioned ${shared}.${PROJECT_VERSION_MAJOR})
    set(soname ${versioned})
endif()

# Cargo knows what is out of date, so it runs on every build.
add_custom_target(tachy_cargo ALL
    COMMAND "${TACHY_CARGO}" build ${cargo_args}
    COMMAND "${CMAKE_COMMAND}" -E create_symlink ${shared} "${library_dir}/${versioned}"
    BYPRODUCTS "${library_dir}/${shared}" "${library_dir}/libtachy.a" "${library_dir}/${drop_in}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)

add_library(tachy::tachy SHARED IMPORTED GLOBAL)
set_target_properties(tachy::tachy PROPERTIES IMPORTED_LOCATION "${library_dir}/${shared}" IMPORTED_SONAME ${soname})
add_library(tachy::static STATIC IMPORTED GLOBAL)
set_target_properties(tachy::static PROPERTIES IMPORTED_LOCATION "${library_dir}/libtachy.a")
target_link_libraries(tachy::static INTERFACE ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS} m)
foreach(library tachy::tachy tachy::static)
    target_include_directories(${library} INTERFACE "${PROJECT_SOURCE_DIR}/include")
    add_dependencies(${library} tachy_cargo)
endforeach()
# The shared library, with <rocblas/rocblas.h>.
add_library(tachy::rocblas INTERFACE IMPORTED GLOBAL)
target_include_directories(tachy::rocblas INTERFACE "${PROJECT_SOURCE_DIR}/include/compat")
target_link_libraries(tachy::rocblas INTERFACE tachy::tachy)
# The drop-in BLAS, with <cblas.h>. It needs no other library of Tachy's.
add_library(tachy::blas SHARED IMPORTED GLOBAL)
set_target_properties(tachy::blas PROPERTIES IMPORTED_LOCATION "${library_dir}/${drop_in}" IMPORTED_SONAME ${drop_in})
target_include_directories(tachy::blas INTERFACE "${PROJECT_SOURCE_DIR}/include/cblas")
add_dependencies(tachy::blas tachy_cargo)

if(PROJECT_IS_TOP_LEVEL)
    enable_language(CXX)
    set(CMAKE_C_STANDARD 99)
    set(CMAKE_CXX_STANDARD 17)
    set(CMAKE_C_EXTENSIONS OFF)
    set(CMAKE_CXX_EXTENSIONS OFF)
    set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
    add_compile_options(-Wall -Wextra -pedantic -Werror)

    add_executable(classify examples/classify.c)
    target_link_libraries(classify tachy::tachy)
    add_executable(rocblas_port examples/rocblas_port.cpp)
    target_link_libraries(rocblas_port tachy::rocblas)
    add_subdirectory(examples/speech)

    # Only this example and its tests need Vulkan's headers and a shader compiler.
    find_package(Vulkan 1.2 QUIET)
    if(TARGET Vulkan::Vulkan AND TARGET Vulkan::glslangValidator)
        add_subdirectory(examples/engine)
    else()
        message(STATUS "Leaving out examples/engine, which needs Vulkan's headers and glslangValidator")
    endif()

    if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
        enable_testing()
        add_subdirectory(c_tests)
    endif()
endif()
