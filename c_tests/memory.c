/* Allocating, freeing and copying. */
#include <stdlib.h>
#include <string.h>

#include "harness.h"

static unsigned char *pattern(size_t bytes) {
    unsigned char *values = malloc(bytes);
    CHECK(values);
    for (size_t i = 0; i < bytes; i++) values[i] = (unsigned char)(i % 251);
    return values;
}

static void pointers_take_arithmetic(void) {
    char *memory = upload(handle, "abcdefghij", 10);
    OK(tachy_memcpy(handle, memory + 3, "XYZ", 3));
    OK(tachy_synchronize(handle));
    CHECK(holds(memory, "abcXYZghij", 10) && holds(memory + 5, "Zgh", 3) && holds(memory + 9, "j", 1));
    if (on_cpu()) CHECK(memory[4] == 'Y');
    OK(tachy_free(handle, memory));
}

static void nothing_is_a_valid_amount(void) {
    void *memory = &memory;
    OK(tachy_malloc(handle, &memory, 0));
    CHECK(memory == NULL);
    OK(tachy_memcpy(handle, NULL, NULL, 0));
    OK(tachy_free(handle, NULL));
}

static void overlapping_copies_match_memmove(void) {
    enum { BYTES = 40 << 20 }; /* More than a GPU's staging buffer holds. */
    static const struct {
        size_t to, from, bytes;
    } moves[] = {{1, 0, 9}, {0, 3, 10}, {7, 7, 100}, {4097, 0, BYTES - 4097}, {0, 5, BYTES - 5}};
    unsigned char *expected = pattern(BYTES), *memory = upload(handle, expected, BYTES);
    for (size_t i = 0; i < COUNT(moves); i++) {
        OK(tachy_memcpy(handle, memory + moves[i].to, memory + moves[i].from, moves[i].bytes));
        memmove(expected + moves[i].to, expected + moves[i].from, moves[i].bytes);
        CHECK(holds(memory, expected, BYTES));
    }
    OK(tachy_free(handle, memory));
    free(expected);

    char host[] = "abcdef";
    OK(tachy_memcpy(handle, host + 1, host, 4));
    CHECK(strcmp(host, "aabcdf") == 0);
}

static void memory_works_across_handles_and_devices_and_outlives_them(void) {
    tachy_handle twin = new_handle(device, 1), cpu = new_handle("cpu", 1);
    char *first = upload(twin, "12345678", 8), *second = upload(handle, "abcdefgh", 8);
    char *in_host = upload(cpu, "........", 8);
    OK(tachy_destroy_handle(twin));
    OK(tachy_memcpy(cpu, second + 1, first + 2, 3));
    OK(tachy_memcpy(cpu, in_host + 2, second, 5));
    OK(tachy_memcpy(handle, first, in_host + 1, 3));
    CHECK(holds(second, "a345efgh", 8) && memcmp(in_host, "..a345e.", 8) == 0 && holds(first, ".a345678", 8));
    OK(tachy_free(cpu, first));
    OK(tachy_free(cpu, second));
    OK(tachy_destroy_handle(cpu));
    OK(tachy_free(handle, in_host));
}

static void a_range_past_the_end_is_refused_before_anything_is_written(void) {
    char host[16] = "untouched", *memory = upload(handle, "12345678", 8);
    REFUSED(tachy_memcpy(handle, memory, host, 9), invalid_size, "destination: 9 bytes at offset 0 run past");
    REFUSED(tachy_memcpy(handle, host, memory + 5, 4), invalid_size, "source: 4 bytes at offset 5 run past");
    REFUSED(tachy_memcpy(handle, memory + 1, host, SIZE_MAX), invalid_size, "an allocation of 8 bytes");
    REFUSED(tachy_memcpy(handle, NULL, memory, 1), invalid_pointer, "destination: the pointer is null");
    REFUSED(tachy_memcpy(handle, memory, NULL, 1), invalid_pointer, "source: the pointer is null");
    /* On the CPU, what follows an allocation may be anyone's host memory. */
    if (!on_cpu()) REFUSED(tachy_memcpy(handle, memory + 8, host, 1), invalid_size, "at offset 8");
    CHECK(strcmp(host, "untouched") == 0 && holds(memory, "12345678", 8));
    OK(tachy_free(handle, memory));
}

static void only_a_live_allocation_can_be_freed(void) {
    char host[4], *memory = upload(handle, "1234", 4);
    REFUSED(tachy_free(handle, memory + 1), invalid_pointer, "not the start of a live allocation");
    REFUSED(tachy_free(handle, host), invalid_pointer, "not the start of a live allocation");
    CHECK(holds(memory, "1234", 4));
    OK(tachy_free(handle, memory));
    REFUSED(tachy_free(handle, memory), invalid_pointer, "not the start of a live allocation");
    /* The CPU's freed addresses go back to the host's allocator, so only a GPU's are recognised. */
    if (!on_cpu()) REFUSED(tachy_memcpy(handle, host, memory + 1, 2), invalid_pointer, "has been freed");
}

static void too_much_is_refused(void) {
    static const size_t sizes[] = {SIZE_MAX, SIZE_MAX - 64, SIZE_MAX / 2, SIZE_MAX / 16};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        void *memory = &memory;
        REFUSED(tachy_malloc(handle, &memory, sizes[i]), memory_error, " bytes ");
        CHECK(memory == NULL);
    }
    pointers_take_arithmetic();
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(pointers_take_arithmetic),
        TEST(nothing_is_a_valid_amount),
        TEST(overlapping_copies_match_memmove),
        TEST(memory_works_across_handles_and_devices_and_outlives_them),
        TEST(a_range_past_the_end_is_refused_before_anything_is_written),
        TEST(only_a_live_allocation_can_be_freed),
        TEST(too_much_is_refused),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
