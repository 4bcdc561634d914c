# The target tachy_cargo, which leaves the libraries and the command in library_dir.

# Rust's libraries suit every configuration of a C program, so a program being debugged still gets a fast Tachy.
if(TACHY_PROFILE)
    set(profile ${TACHY_PROFILE})
elseif(developing)
    set(profile dev)
else()
    set(profile release)
endif()

if(NOT "$ENV{CARGO_TARGET_DIR}" STREQUAL "")
    file(TO_CMAKE_PATH "$ENV{CARGO_TARGET_DIR}" target_dir)
elseif(PROJECT_IS_TOP_LEVEL)
    set(target_dir target)
else()
    set(target_dir "${PROJECT_BINARY_DIR}/cargo")
endif()
cmake_path(ABSOLUTE_PATH target_dir NORMALIZE)
string(REGEX REPLACE "^dev$" debug profile_dir ${profile})
cmake_path(APPEND target_dir ${TACHY_RUST_TARGET} ${profile_dir} OUTPUT_VARIABLE library_dir)

set(cargo "${TACHY_CARGO}" build --locked --profile ${profile} --target-dir "${target_dir}")
if(NOT TACHY_BUILD_COMMAND)
    list(APPEND cargo --lib --no-default-features)
endif()
if(TACHY_RUST_TARGET)
    list(APPEND cargo --target ${triple})
endif()
# Rust finds Microsoft's linker by itself, but no other cross linker.
if(CMAKE_CROSSCOMPILING AND NOT triple MATCHES "-msvc$")
    list(APPEND cargo --config "target.${triple}.linker='${CMAKE_C_COMPILER}'")
    if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILER_ID MATCHES Clang)
        list(APPEND cargo --config "target.${triple}.rustflags=['-Clink-arg=--target=${CMAKE_C_COMPILER_TARGET}']")
    endif()
    if(CMAKE_SYSROOT)
        list(APPEND cargo --config "target.${triple}.rustflags=['-Clink-arg=--sysroot=${CMAKE_SYSROOT}']")
    endif()
endif()
if(CMAKE_OSX_DEPLOYMENT_TARGET)
    list(PREPEND cargo "${CMAKE_COMMAND}" -E env MACOSX_DEPLOYMENT_TARGET=${CMAKE_OSX_DEPLOYMENT_TARGET})
endif()

set(products ${shared} ${static} ${drop_in})
if(WIN32)
    list(APPEND products ${import} ${drop_in_import})
    set(add_link "")
else()
    # Programs look for the library by its versioned name, which cargo gives it but makes no file for.
    set(add_link COMMAND "${CMAKE_COMMAND}" -E create_symlink ${shared} "${library_dir}/${versioned}")
endif()
list(TRANSFORM products PREPEND "${library_dir}/")

# Cargo knows what is out of date, so it runs on every build.
add_custom_target(tachy_cargo ALL
    COMMAND ${cargo} ${TACHY_CARGO_OPTIONS}
    ${add_link}
    BYPRODUCTS ${products}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)
