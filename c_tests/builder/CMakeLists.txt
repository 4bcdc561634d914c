add_program(builder builder.c tachy::tachy cpu vulkan)
add_program(weights weights.c tachy::tachy cpu vulkan)
