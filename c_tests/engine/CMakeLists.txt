foreach(name asynchronous resources stress)
    add_program(engine_${name} ${name}.cpp tachy::tachy cpu vulkan)
endforeach()
add_program(engine_manual manual.c tachy::tachy cpu vulkan)
