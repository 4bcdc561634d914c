# Checks that each C, C++ and CMake block in the manual is, indentation aside, part of something that the tests build.
# tests/manual runs its commands.
cmake_minimum_required(VERSION 3.21)

function(read_unindented path variable)
    file(READ ${path} text)
    string(REGEX REPLACE "\n +" "\n" text "${text}")
    set(${variable} "${${variable}}${text}" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE paths examples/* c_tests/manual.c* c_tests/builder/*.c c_tests/decoders/*.c
    c_tests/diagnose/*.c c_tests/consumer/CMakeLists.txt)
foreach(path ${paths})
    read_unindented(${path} sources)
endforeach()

file(GLOB pages README.md docs/*.md)
foreach(page ${pages})
    set(manual "")
    read_unindented(${page} manual)
    while(manual MATCHES "```(c|cpp|cmake)\n([^`]*)```(.*)")
        set(block "${CMAKE_MATCH_2}")
        set(manual "${CMAKE_MATCH_3}")
        string(FIND "${sources}" "${block}" position)
        if(position EQUAL -1)
            message(SEND_ERROR "No program has this block of ${page}:\n${block}")
        endif()
    endwhile()
endforeach()
if(NOT DEFINED block)
    message(FATAL_ERROR "The manual has no code")
endif()
