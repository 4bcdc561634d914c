add_program(cpp manual.cpp tachy::tachy cpu vulkan)
target_compile_options(cpp PRIVATE -fno-exceptions -fno-rtti)

# The header must also suit other compilers, settings and warnings.
find_program(TACHY_CLANG clang++)
set(strict -fsyntax-only -Wall -Wextra -pedantic -Wshadow -Wconversion -Wold-style-cast -Werror -x c++
    "-I${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/include/tachy.hpp")
add_test(NAME cpp.cxx20 COMMAND "${CMAKE_CXX_COMPILER}" -std=c++20 ${strict})
add_test(NAME cpp.no_trace COMMAND "${CMAKE_CXX_COMPILER}" -std=c++17 -DTACHY_NO_TRACE ${strict})
add_test(NAME cpp.clang COMMAND "${TACHY_CLANG}" -std=c++17 -fsyntax-only -Wall -Wextra -pedantic -Werror
    "-I${PROJECT_SOURCE_DIR}/include" "-I${PROJECT_SOURCE_DIR}/c_tests/support"
    "${CMAKE_CURRENT_SOURCE_DIR}/manual.cpp")
if(NOT TACHY_CLANG)
    set_tests_properties(cpp.clang PROPERTIES DISABLED ON)
endif()
