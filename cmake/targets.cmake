# Defines the targets for the files where they are built.

set(PACKAGE_INIT "")
set(PACKAGE_runtime_dir "${library_dir}")
set(PACKAGE_static_dir "${static_dir}")
set(PACKAGE_include_dir "${PROJECT_SOURCE_DIR}/include")
set(PACKAGE_compat_dir "${PROJECT_SOURCE_DIR}/include/compat")
set(PACKAGE_cblas_dir "${PROJECT_SOURCE_DIR}/include/cblas")
set(shared_file ${shared})
set(scope GLOBAL)
configure_file(cmake/tachy-config.cmake.in targets.cmake @ONLY)
include("${PROJECT_BINARY_DIR}/targets.cmake")

add_dependencies(tachy::tachy tachy_cargo)
add_dependencies(tachy::static tachy_static)
add_dependencies(tachy::blas tachy_cargo)
