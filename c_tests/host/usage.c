#include "usage.h"

#include <dirent.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static long entries(const char *folder) {
    struct dirent **list;
    int count = scandir(folder, &list, NULL, NULL);
    if (count < 0) abort();
    for (int i = 0; i < count; i++) free(list[i]);
    free(list);
    return count - 2;
}

static long keys_in_use(void) {
    pthread_key_t keys[PTHREAD_KEYS_MAX];
    int spare = 0;
    while (spare < PTHREAD_KEYS_MAX && pthread_key_create(&keys[spare], NULL) == 0) spare++;
    for (int i = 0; i < spare; i++) pthread_key_delete(keys[i]);
    return PTHREAD_KEYS_MAX - spare;
}

/* `malloc_trim` leaves the ends of further arenas. */
__attribute__((constructor)) static void use_one_arena(void) { mallopt(M_ARENA_MAX, 1); }

usage measure_usage(void) {
    /* Or freed pages that the C library happens to keep would count as resident. */
    malloc_trim(0);
    usage now = {.descriptors = entries("/proc/self/fd"), .threads = entries("/proc/self/task"), .keys = keys_in_use()};
    FILE *maps = fopen("/proc/self/maps", "r"), *pages = fopen("/proc/self/statm", "r");
    if (!maps || !pages || fscanf(pages, "%*d %ld", &now.resident_bytes) != 1) abort();
    for (int letter; (letter = fgetc(maps)) != EOF;) now.mappings += letter == '\n';
    fclose(maps), fclose(pages);
    struct mallinfo2 heap = mallinfo2();
    now.heap_bytes = (long)(heap.uordblks + heap.hblkhd);
    now.resident_bytes *= sysconf(_SC_PAGESIZE);
    return now;
}

static void print(const char *when, usage used) {
    printf("%s: %ld bytes of heap, %ld resident, %ld mappings, %ld descriptors, %ld threads, %ld keys\n", when,
           used.heap_bytes, used.resident_bytes, used.mappings, used.descriptors, used.threads, used.keys);
    fflush(stdout);
}

int is_flat_since(usage before, long slack_bytes, int prints) {
    usage now = measure_usage();
    /* A thread stays listed for a moment after it is joined. */
    for (int tries = 0; now.threads > before.threads && tries < 1000; tries++) usleep(10000), now = measure_usage();
    int is_flat = now.descriptors <= before.descriptors && now.threads <= before.threads && now.keys <= before.keys;
    /* AddressSanitizer holds freed memory back. The C library keeps some pages, and arenas and stacks for threads. */
#ifndef __SANITIZE_ADDRESS__
    is_flat &= now.heap_bytes <= before.heap_bytes + slack_bytes && now.mappings <= before.mappings + 16 &&
               now.resident_bytes <= before.resident_bytes + slack_bytes + (16 << 20);
#else
    (void)slack_bytes;
#endif
    if (prints || !is_flat) print("before", before), print("after", now);
    return is_flat;
}
