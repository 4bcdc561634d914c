add_library(engine_gpu STATIC gpu.c)
target_include_directories(engine_gpu PUBLIC .)
target_link_libraries(engine_gpu PUBLIC tachy::tachy Vulkan::Vulkan Threads::Threads)

foreach(stage vert frag)
    add_custom_command(OUTPUT scene.${stage}.h DEPENDS scene.${stage}
        COMMAND Vulkan::glslangValidator --quiet -V --vn scene_${stage} -o scene.${stage}.h
            "${CMAKE_CURRENT_SOURCE_DIR}/scene.${stage}")
endforeach()

# The tests link these objects a second time, with a spy on their calls.
add_library(engine_main OBJECT main.c scene.c scene.vert.h scene.frag.h)
target_include_directories(engine_main PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(engine_main PUBLIC engine_gpu)

add_executable(engine)
target_link_libraries(engine engine_main)
