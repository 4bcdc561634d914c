add_test(NAME exports COMMAND "${CMAKE_COMMAND}" "-DLIBRARY=$<TARGET_FILE:tachy::tachy>"
    "-DINCLUDE=${PROJECT_SOURCE_DIR}/include" -DSONAME=libtachy.so.${PROJECT_VERSION_MAJOR}
    "-DNM=${CMAKE_NM}" "-DOBJDUMP=${CMAKE_OBJDUMP}" -P "${CMAKE_CURRENT_SOURCE_DIR}/../exports.cmake")

# It asks cargo for the same build as this project, so nothing is compiled again. `ctest --build-and-test` would
# set CC, which makes cargo rebuild.
add_test(NAME add_subdirectory COMMAND "${CMAKE_COMMAND}" -E env "CARGO_TARGET_DIR=${target_dir}"
    sh -c [["$0" -B consumer "$@" && "$0" --build consumer && consumer/app && consumer/static_app]]
    "${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_SOURCE_DIR}/../consumer"
    -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE} -DTACHY_BUILD_COMMAND=${TACHY_BUILD_COMMAND})
set_tests_properties(add_subdirectory PROPERTIES
    RUN_SERIAL ON PASS_REGULAR_EXPRESSION "Tachy ${PROJECT_VERSION}\nTachy ${PROJECT_VERSION}")
