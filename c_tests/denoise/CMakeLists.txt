add_program(denoise manual.c tachy::tachy cpu vulkan)
