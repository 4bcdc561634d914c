/* A host that loads a plug-in, uses it and unloads it, again and again. The arguments are the device and the file. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "usage.h"

static const char *device, *path;
static int rounds_done, status;

static void *load(void) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library) puts(dlerror()), exit(1);
    return library;
}

static void *use(void *library) {
    status = (__extension__(int (*)(const char *, int)) dlsym(library, "use_tachy"))(device, rounds_done++ == 0);
    return library;
}

static void *use_and_unload(void *library) { return dlclose(use(library)) ? NULL : library; }

/* The thread that uses it ends, by turns, before and after the unloading. */
static void run_rounds(int count) {
    for (int round = 0; round < count && status == 0; round++) {
        pthread_t thread;
        void *library = load(), *outcome;
        if (pthread_create(&thread, NULL, round % 2 ? use_and_unload : use, library) || pthread_join(thread, &outcome))
            abort();
        if (!outcome || (round % 2 == 0 && dlclose(library))) abort();
    }
}

int main(int argc, char **argv) {
    if (argc != 3) return 1;
    device = argv[1], path = argv[2];
    const int on_cpu = strcmp(device, "cpu") == 0, is_long = getenv("TACHY_TEST_LONG") != NULL;
    const int rounds = is_long ? 1000 : on_cpu ? 100 : 2;
    run_rounds(on_cpu || is_long ? 20 : 2);
    const usage before = measure_usage();
    run_rounds(rounds);
    /* lavapipe loses 4 KB each time that it is opened, with or without Tachy. */
    return status ? status : !is_flat_since(before, on_cpu ? 16 << 10 : (1 << 20) + rounds * (4 << 10), is_long);
}
