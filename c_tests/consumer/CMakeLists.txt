# A project that uses Tachy as its users' do.
cmake_minimum_required(VERSION 3.21)
project(consumer C)

set(TACHY_DIR ../..)
add_executable(app app.c)
add_subdirectory(${TACHY_DIR} tachy)
target_link_libraries(app PRIVATE tachy::tachy)

add_executable(static_app app.c)
target_link_libraries(static_app PRIVATE tachy::static)

if(TARGET classify)
    message(FATAL_ERROR "Tachy's examples and tests must stay out of a project that includes it")
endif()
