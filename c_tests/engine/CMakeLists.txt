foreach(source asynchronous.cpp manual.c resources.cpp stress.cpp)
    cmake_path(GET source STEM name)
    add_program(hosted_${name} ${source} tachy::tachy cpu vulkan)
endforeach()
