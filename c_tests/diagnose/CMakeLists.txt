add_program(check check.c tachy::tachy cpu vulkan)
