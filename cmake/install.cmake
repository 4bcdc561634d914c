# The install rules. Nothing that they write names the prefix, so an installation can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(staged "${PROJECT_BINARY_DIR}/installed")
set(lib_dir "${CMAKE_INSTALL_LIBDIR}")
set(include_dir "${CMAKE_INSTALL_INCLUDEDIR}")
# Off the usual path, so that they hide no other rocblas.h or cblas.h. The first includes "../../tachy.h".
set(compat_dir "${include_dir}/tachy-compat")
set(cblas_dir "${include_dir}/tachy-cblas")

# Installs a file of code as `name`. CMake itself obeys --strip only for what it has linked.
function(install_binary kind path folder name)
    install(${kind} "${path}" DESTINATION "${folder}" RENAME ${name})
    if(CMAKE_STRIP AND NOT MSVC)
        install(CODE "if(CMAKE_INSTALL_DO_STRIP)
            list(GET CMAKE_INSTALL_MANIFEST_FILES -1 installed)
            execute_process(COMMAND \"${CMAKE_STRIP}\" $<IF:$<PLATFORM_ID:Darwin>,-x,--strip-unneeded>
                \"\$ENV{DESTDIR}\${installed}\" COMMAND_ERROR_IS_FATAL ANY)
        endif()")
    endif()
endfunction()

file(MAKE_DIRECTORY "${staged}")
if(WIN32)
    set(runtime_dir "${CMAKE_INSTALL_BINDIR}")
    install(FILES "${library_dir}/${import}" "${library_dir}/${drop_in_import}" DESTINATION "${lib_dir}")
else()
    set(runtime_dir "${lib_dir}")
    set(shared_file ${fully_versioned})
    file(CREATE_LINK ${fully_versioned} "${staged}/${versioned}" SYMBOLIC)
    file(CREATE_LINK ${versioned} "${staged}/${shared}" SYMBOLIC)
    install(FILES "${staged}/${versioned}" "${staged}/${shared}" DESTINATION "${lib_dir}")
endif()
set_target_properties(tachy_static PROPERTIES EXCLUDE_FROM_ALL OFF)
install_binary(PROGRAMS "${library_dir}/${shared}" "${runtime_dir}" ${shared_file})
install_binary(PROGRAMS "${library_dir}/${drop_in}" "${runtime_dir}" ${drop_in})
install_binary(FILES "${static_dir}/${static}" "${lib_dir}" ${static})

install(DIRECTORY include/ DESTINATION "${include_dir}" PATTERN compat EXCLUDE PATTERN cblas EXCLUDE)
install(DIRECTORY include/compat/ DESTINATION "${compat_dir}")
install(DIRECTORY include/cblas/ DESTINATION "${cblas_dir}")
install(FILES LICENSE-APACHE LICENSE-MIT README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

if(TACHY_BUILD_COMMAND)
    set(command tachy${CMAKE_EXECUTABLE_SUFFIX})
    install_binary(PROGRAMS "${library_dir}/${command}" "${CMAKE_INSTALL_BINDIR}" ${command})
endif()

# The command writes them, so it must be able to run here.
if(TACHY_BUILD_COMMAND AND NOT CMAKE_CROSSCOMPILING)
    set(shells bash zsh fish)
    set(scripts tachy _tachy tachy.fish)
    set(folders bash-completion/completions zsh/site-functions fish/vendor_completions.d)
    foreach(shell script folder IN ZIP_LISTS shells scripts folders)
        install(CODE "execute_process(COMMAND \"${library_dir}/${command}\" completions ${shell}
            OUTPUT_FILE \"${staged}/${script}\" COMMAND_ERROR_IS_FATAL ANY)")
        install(FILES "${staged}/${script}" DESTINATION "${CMAKE_INSTALL_DATADIR}/${folder}")
    endforeach()
endif()

function(install_cmake_package)
    set(folder "${lib_dir}/cmake/tachy")
    set(static_dir "${lib_dir}")
    set(scope "")
    configure_package_config_file(cmake/tachy-config.cmake.in "${staged}/tachy-config.cmake"
        INSTALL_DESTINATION "${folder}" PATH_VARS runtime_dir static_dir include_dir compat_dir cblas_dir
        NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
    write_basic_package_version_file("${staged}/tachy-config-version.cmake" COMPATIBILITY SameMajorVersion)
    install(FILES "${staged}/tachy-config.cmake" "${staged}/tachy-config-version.cmake" DESTINATION "${folder}")
endfunction()
install_cmake_package()

function(install_pc_file name description cflags libs)
    file(RELATIVE_PATH prefix_from_pc "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
    string(REGEX REPLACE "/$" "" prefix_from_pc "${prefix_from_pc}")
    set(prefix [[${prefix}]])
    cmake_path(APPEND prefix "${lib_dir}" OUTPUT_VARIABLE pc_libdir)
    cmake_path(APPEND prefix "${include_dir}" OUTPUT_VARIABLE pc_includedir)
    configure_file(cmake/tachy.pc.in "${staged}/${name}.pc" @ONLY)
    install(FILES "${staged}/${name}.pc" DESTINATION "${lib_dir}/pkgconfig")
endfunction()

# With Microsoft's linker, -ltachy would mean the static library.
if(UNIX OR MINGW)
    list(JOIN system_libraries " -l" system_flags)
    install_pc_file(tachy "ONNX networks and BLAS on any Vulkan GPU or the CPU"
        [[-I${includedir}]] [[-L${libdir} -ltachy]])
    install_pc_file(tachy-static "Tachy as a static library"
        [[-I${includedir}]] "\${libdir}/${static} -l${system_flags}")
    install_pc_file(tachy-rocblas "Tachy under rocBLAS's names"
        [[-I${includedir} -I${includedir}/tachy-compat]] [[-L${libdir} -ltachy]])
    install_pc_file(tachy-blas "Tachy as a drop-in BLAS"
        [[-I${includedir}/tachy-cblas]] [[-L${libdir} -ltachy_blas]])
endif()
