# Writes the ELF archive OUTPUT: what of INPUT the functions of SHARED need, as one object that exports only those.
cmake_minimum_required(VERSION 3.21)

function(run)
    execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
    set(printed "${printed}" PARENT_SCOPE)
endfunction()

run("${NM}" --dynamic --defined-only "${SHARED}")
string(REGEX MATCHALL "tachy_[a-z0-9_]+" roots "${printed}")
list(TRANSFORM roots PREPEND --undefined=)

cmake_path(REPLACE_EXTENSION OUTPUT o OUTPUT_VARIABLE object)
# A section group would be merged with another library's of the same name, and take our local symbols with it.
run("${LINKER}" --relocatable --gc-sections --force-group-allocation ${roots} "${INPUT}" -o "${object}")
run("${OBJCOPY}" --wildcard --keep-global-symbol=tachy_* --remove-section=.llvmbc --remove-section=.llvmcmd "${object}")
file(REMOVE "${OUTPUT}")
run("${AR}" rcs "${OUTPUT}" "${object}")
file(REMOVE "${object}")
