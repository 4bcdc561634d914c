/* Listing and choosing devices and threads, by option and by environment. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"
#include "models.h"

static tachy_device_info device_of(tachy_handle owner) {
    tachy_device_info info = {.struct_size = sizeof info};
    OK(tachy_get_device(owner, &info));
    return info;
}

static tachy_device_info chosen_device(const char *name) {
    tachy_handle chosen = new_handle(name, 0);
    tachy_device_info info = device_of(chosen);
    OK(tachy_destroy_handle(chosen));
    return info;
}

static size_t chosen_threads(size_t asked) {
    tachy_handle chosen = new_handle(device, asked);
    size_t threads;
    OK(tachy_get_threads(chosen, &threads));
    OK(tachy_destroy_handle(chosen));
    return threads;
}

static void the_version_and_statuses_have_names(void) {
    CHECK(strcmp(tachy_version(), VERSION) == 0);
#define NAMED(status) CHECK(strcmp(tachy_status_to_string(tachy_status_##status), "tachy_status_" #status) == 0)
    NAMED(success), NAMED(invalid_handle), NAMED(not_implemented), NAMED(invalid_pointer);
    NAMED(invalid_size), NAMED(memory_error), NAMED(internal_error), NAMED(invalid_value);
    NAMED(io_error), NAMED(invalid_model), NAMED(device_unavailable), NAMED(device_lost);
    CHECK(strstr(tachy_status_to_string((tachy_status)999), "unknown"));
}

static void each_listed_device_opens_by_its_id(void) {
    tachy_device_info info = {.struct_size = sizeof info};
    size_t count;
    OK(tachy_get_device_count(&count));
    CHECK(count >= (on_cpu() ? 1u : 2u));
    for (size_t index = 0; index < count; index++) {
        OK(tachy_get_device_info(index, &info));
        CHECK(info.name[0] && info.driver[0]);
        if (index == 0) {
            CHECK(strcmp(info.id, "cpu") == 0 && info.kind == tachy_device_kind_cpu && info.memory_bytes == 0);
        } else {
            CHECK(strncmp(info.id, "vulkan:", 7) == 0 && (size_t)atoi(info.id + 7) == index - 1);
            CHECK(info.kind != tachy_device_kind_cpu && info.memory_bytes > 0);
        }
        tachy_device_info opened = chosen_device(info.id);
        CHECK(strcmp(opened.id, info.id) == 0 && strcmp(opened.name, info.name) == 0 && opened.kind == info.kind);
    }
    REFUSED(tachy_get_device_info(count, &info), invalid_value, "there is no device");
}

static void the_default_is_a_hardware_gpu_or_else_the_cpu(void) {
    tachy_device_info info = {.struct_size = sizeof info};
    int has_gpu = 0;
    for (size_t index = 1; tachy_get_device_info(index, &info) == tachy_status_success; index++)
        has_gpu |= info.kind != tachy_device_kind_software;

    tachy_handle defaults[2];
    OK(tachy_create_handle(&defaults[0]));
    OK(tachy_create_handle_with_options(NULL, &defaults[1]));
    info = chosen_device("auto");
    CHECK(info.kind != tachy_device_kind_software && (info.kind != tachy_device_kind_cpu) == has_gpu);
    for (size_t i = 0; i < COUNT(defaults); i++) {
        CHECK(strcmp(device_of(defaults[i]).id, info.id) == 0);
        OK(tachy_destroy_handle(defaults[i]));
    }
}

static void the_environment_chooses_the_device_unless_the_options_do(void) {
    tachy_handle refused;
    CHECK(strncmp(device_of(handle).id, device, strlen(device)) == 0);
    setenv("TACHY_DEVICE", device, 1);
    CHECK(strcmp(chosen_device(NULL).id, device_of(handle).id) == 0);
    setenv("TACHY_DEVICE", "abacus", 1);
    REFUSED(tachy_create_handle(&refused), device_unavailable, "TACHY_DEVICE \"abacus\"");
    CHECK(strcmp(chosen_device(device).id, device_of(handle).id) == 0);
    setenv("TACHY_DEVICE", "", 1);
    CHECK(strcmp(chosen_device(NULL).id, chosen_device("auto").id) == 0);
}

static void an_unknown_device_is_refused(void) {
    static const char *const names[] = {"cuda", "vulkan:99", "vulkan:-1", "vulkan:", "cpu:0"};
    for (size_t i = 0; i < COUNT(names); i++) {
        tachy_handle refused = handle;
        REFUSED(try_handle(names[i], 0, &refused), device_unavailable, names[i]);
        CHECK(refused == NULL);
    }
}

static void the_environment_chooses_the_threads_unless_the_options_do(void) {
    tachy_handle refused;
    size_t by_default = chosen_threads(0);
    CHECK(by_default >= 1 && by_default <= (size_t)sysconf(_SC_NPROCESSORS_ONLN));
    CHECK(chosen_threads(1) == 1 && chosen_threads(256) == 256);
    REFUSED(try_handle(device, 257, &refused), invalid_value, "threads is \"257\"");
    setenv("TACHY_THREADS", "5", 1);
    CHECK(chosen_threads(0) == 5 && chosen_threads(3) == 3);
    setenv("TACHY_THREADS", "many", 1);
    REFUSED(try_handle(device, 0, &refused), invalid_value, "TACHY_THREADS is \"many\"");
}

static void the_environment_chooses_the_instruction_set(void) {
    tachy_handle baseline;
    setenv("TACHY_CPU_ISA", "z80", 1);
    REFUSED(try_handle(device, 0, &baseline), device_unavailable, "TACHY_CPU_ISA is \"z80\"");
    setenv("TACHY_CPU_ISA", "baseline", 1);
    CHECK(strstr(chosen_device("cpu").driver, "baseline"));
    baseline = new_handle(device, 0);
    unsetenv("TACHY_CPU_ISA");
    check_dense_program(load_model(baseline, dense_model(NULL)));
    OK(tachy_destroy_handle(baseline));
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(the_version_and_statuses_have_names),
        TEST(each_listed_device_opens_by_its_id),
        TEST(the_default_is_a_hardware_gpu_or_else_the_cpu),
        TEST(the_environment_chooses_the_device_unless_the_options_do),
        TEST(an_unknown_device_is_refused),
        TEST(the_environment_chooses_the_threads_unless_the_options_do),
        TEST(the_environment_chooses_the_instruction_set),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
