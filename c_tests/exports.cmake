# Checks that LIBRARY has SONAME, and exports exactly the functions that the headers in INCLUDE declare.

execute_process(COMMAND "${OBJDUMP}" -p "${LIBRARY}" OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "SONAME +([^\n]+)" line "${headers}")
if(NOT "${CMAKE_MATCH_1}" STREQUAL "${SONAME}")
    message(FATAL_ERROR "The SONAME is '${CMAKE_MATCH_1}', not ${SONAME}")
endif()

execute_process(COMMAND "${NM}" -D --defined-only "${LIBRARY}" OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^ \n]+\n" exported "${symbols}")
list(TRANSFORM exported STRIP)
list(SORT exported)

file(GLOB paths "${INCLUDE}/*.h")
foreach(path ${paths})
    file(READ "${path}" part)
    string(APPEND header "${part}")
endforeach()
string(REGEX MATCHALL "\n[a-z][^\n(]*tachy_[a-z0-9_]+\\(" declared "${header}")
list(TRANSFORM declared REPLACE ".*[ *](tachy_[a-z0-9_]+)\\($" "\\1")
list(SORT declared)

if(NOT declared OR NOT exported STREQUAL declared)
    message(FATAL_ERROR "The library exports\n${exported}\nbut the header declares\n${declared}")
endif()
