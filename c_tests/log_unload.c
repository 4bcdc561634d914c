/* A plug-in host's view: the profile is written when the library is unloaded, and no handler outlives the library. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <tachy.h>

#define CALL(name, ...) (__extension__(__typeof__(&name)) dlsym(library, #name))(__VA_ARGS__)

int main(int argc, char **argv) {
    float x = 1, sum;
    tachy_handle handle;
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!library || CALL(tachy_create_handle, &handle) || CALL(tachy_sasum, handle, 1, &x, 1, &sum)) return 1;
    if (CALL(tachy_destroy_handle, handle) || dlclose(library)) return 1;
    fputs("closed\n", stderr);
    return 0;
}
