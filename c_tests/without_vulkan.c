/* A machine with no Vulkan driver. */
#include <stdlib.h>

#include "harness.h"
#include "models.h"

static void the_cpu_serves_and_vulkan_is_refused(void) {
    setenv("VK_DRIVER_FILES", "no-such-driver.json", 1);
    setenv("VK_ICD_FILENAMES", "no-such-driver.json", 1); /* The name that loaders before 1.3.207 know. */
    size_t count;
    OK(tachy_get_device_count(&count));
    CHECK(count == 1);

    tachy_handle fallback;
    tachy_device_info info = {.struct_size = sizeof info};
    REFUSED(try_handle("vulkan", 0, &fallback), device_unavailable, "Vulkan");
    OK(tachy_create_handle(&fallback));
    OK(tachy_get_device(fallback, &info));
    CHECK(info.kind == tachy_device_kind_cpu);

    tachy_executor executor = new_executor(fallback, dense_model(NULL));
    check_dense(executor, 2, 0);
    OK(tachy_destroy_executor(executor));
    OK(tachy_destroy_handle(fallback));
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(the_cpu_serves_and_vulkan_is_refused),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
