# A project that uses Tachy as its users' do: from TACHY_URL, from the checkout TACHY_DIR, or installed.
cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)

add_executable(app app.c)
if(TACHY_URL)
    include(FetchContent)
    FetchContent_Declare(tachy GIT_REPOSITORY ${TACHY_URL} GIT_TAG ${TACHY_TAG})
    FetchContent_MakeAvailable(tachy)
    target_link_libraries(app PRIVATE tachy::tachy)
elseif(TACHY_DIR)
    add_subdirectory(${TACHY_DIR} tachy)
    target_link_libraries(app PRIVATE tachy::tachy)
else()
    find_package(tachy 0.1 REQUIRED)
    target_link_libraries(app PRIVATE tachy::tachy)
endif()

set_target_properties(app PROPERTIES INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
install(TARGETS app DESTINATION bin)
install(IMPORTED_RUNTIME_ARTIFACTS tachy::tachy DESTINATION bin)

if(WIN32)
    add_custom_command(TARGET app POST_BUILD COMMAND_EXPAND_LISTS
        COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_RUNTIME_DLLS:app> $<TARGET_FILE_DIR:app>)
endif()

add_executable(app_cpp app.cpp)
target_compile_features(app_cpp PRIVATE cxx_std_17)
target_link_libraries(app_cpp PRIVATE tachy::tachy)

add_executable(app_static app.c)
target_link_libraries(app_static PRIVATE tachy::static)

foreach(library rocblas blas)
    add_executable(app_${library} ${library}.c)
    target_link_libraries(app_${library} PRIVATE tachy::${library})
endforeach()

if(TARGET classify)
    message(FATAL_ERROR "Tachy's examples and tests must stay out of a project that includes it")
endif()
