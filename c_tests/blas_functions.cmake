# Reads the BLAS header under ROOT. With OUTPUT, it lists the routines there, and blas_routines runs them all.
# Without, it checks that some test calls each of the other functions.
cmake_minimum_required(VERSION 3.21)

file(READ "${ROOT}/include/tachy_blas.h" header)
string(REGEX MATCHALL "\n[a-z][^\n(]*tachy_[a-z0-9_]+\\([^)]*\\)" declarations "${header}")
file(GLOB paths "${ROOT}/c_tests/*.c" "${ROOT}/c_tests/*.cpp")
foreach(path ${paths})
    file(READ "${path}" source)
    string(APPEND sources "${source}")
endforeach()

foreach(declaration ${declarations})
    string(REGEX MATCH "(tachy_[a-z0-9_]+)\\(([^)]*)" ignored "${declaration}")
    set(name ${CMAKE_MATCH_1})
    string(REGEX REPLACE "\n +" " " parameters "${CMAKE_MATCH_2}")
    # Only a routine has a batched form.
    string(REGEX REPLACE "_ex$" "" plain ${name})
    string(FIND "${header}" "${plain}_batched" batched)
    string(FIND "${sources}" "${name}(" called)
    if(name MATCHES _batched OR batched GREATER -1)
        string(APPEND routines "FUNCTION(${name}, \"${parameters}\"),\n")
    elseif(called EQUAL -1)
        list(APPEND untested ${name})
    endif()
endforeach()

if(OUTPUT)
    file(WRITE "${OUTPUT}" "${routines}")
elseif(untested OR NOT routines)
    message(FATAL_ERROR "No test calls ${untested}")
endif()
