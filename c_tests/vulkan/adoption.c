/* Sharing the engine's device, its buffers and the pipeline cache. */
#include <stdlib.h>
#include <string.h>

#include "fixture.h"

static tachy_status try_adopting(tachy_vulkan_device described) {
    tachy_handle created = handle;
    tachy_status status = tachy_vulkan_create_handle(&described, NULL, &created);
    if (status != tachy_status_success) CHECK(!created);
    return created ? tachy_destroy_handle(created) : status;
}

/* Replaces `adopted` with a handle that is told this of the device. */
static void adopt_again(VkDeviceCreateInfo device_info, VkInstanceCreateInfo instance_info) {
    tachy_vulkan_device described = describe_gpu(&gpu);
    described.device_info = &device_info;
    described.instance_info = &instance_info;
    OK(tachy_destroy_handle(adopted));
    OK(tachy_vulkan_create_handle(&described, NULL, &adopted));
}

static PFN_vkVoidFunction find_nothing(VkInstance instance, const char *name) {
    (void)instance, (void)name;
    return NULL;
}

static void it_says_what_it_wants(void) {
    open_engine();
    VkPhysicalDeviceFeatures offered;
    vkGetPhysicalDeviceFeatures(gpu.physical, &offered);
    tachy_vulkan_wants wants = gpu.device_wants;
    CHECK(wants.features12.bufferDeviceAddress && wants.features12.timelineSemaphore);
    OK(tachy_vulkan_get_device_wants(vkGetInstanceProcAddr, gpu.instance, gpu.physical, &wants));
    CHECK(!wants.features12.pNext && wants.more_features == gpu.device_wants.more_features);
    CHECK(wants.features.shaderFloat64 == offered.shaderFloat64 && !wants.features.shaderInt64);
    wants = gpu.instance_wants;
    CHECK(wants.api_version == VK_API_VERSION_1_2 && wants.extension_count == 1);
    CHECK(strcmp(wants.extensions[0], VK_EXT_DEBUG_UTILS_EXTENSION_NAME) == 0);

    REFUSED(tachy_vulkan_get_instance_wants(NULL, &wants), invalid_pointer, "get_instance_proc_addr");
    REFUSED(tachy_vulkan_get_instance_wants(find_nothing, &wants), device_unavailable, "vkEnumerateInstance");
    REFUSED(tachy_vulkan_get_device_wants(vkGetInstanceProcAddr, gpu.instance, NULL, &wants), invalid_pointer,
            "physical_device");
    wants.struct_size = 0;
    REFUSED(tachy_vulkan_get_instance_wants(vkGetInstanceProcAddr, &wants), invalid_value, "struct_size");
    close_engine();
}

#define REFUSED_WITH(change, status, cause)                                                                            \
    do {                                                                                                               \
        tachy_vulkan_device it = describe_gpu(&gpu);                                                                   \
        change;                                                                                                        \
        REFUSED(try_adopting(it), status, cause);                                                                      \
    } while (0)

static void a_device_that_lacks_something_is_refused_by_name(void) {
    open_gpu(&gpu);
    VkInstanceCreateInfo old = gpu.instance_info;
    VkDeviceCreateInfo plain = gpu.device_info, untyped = gpu.device_info;
    old.pApplicationInfo = NULL;
    plain.pNext = NULL;
    untyped.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO;
    REFUSED_WITH(it.instance_info = &old, device_unavailable, "Vulkan 1.0, not 1.2");
    REFUSED_WITH(it.device_info = &plain, device_unavailable, "without bufferDeviceAddress");
    REFUSED_WITH(it.device_info = &untyped, invalid_value, "sType");
    REFUSED_WITH(it.get_instance_proc_addr = find_nothing, device_unavailable, "vkGetInstanceProcAddr has no");
    REFUSED_WITH(it.queue_family = 77, invalid_value, "not of 77");
    REFUSED_WITH(it.queue = NULL, invalid_pointer, "`queue`");
    REFUSED_WITH(it.device_info = NULL, invalid_pointer, "`device_info`");
    REFUSED_WITH(it.unlock_queue = NULL, invalid_pointer, "unlock_queue");
    REFUSED_WITH(it.struct_size = 8, invalid_value, "struct_size");

    tachy_vulkan_device described = describe_gpu(&gpu);
    tachy_handle_options options = {.struct_size = sizeof options, .device = "cpu"};
    REFUSED(tachy_vulkan_create_handle(&described, &options, &adopted), invalid_value, "options->device");
    REFUSED(tachy_vulkan_create_handle(NULL, NULL, &adopted), invalid_pointer, "`device`");
    spy_fail("vkAllocateMemory", 0, 1, VK_ERROR_OUT_OF_DEVICE_MEMORY);
    REFUSED(try_adopting(described), memory_error, "vkAllocateMemory");
    OK(try_adopting(described));
    close_gpu(&gpu);
}

static void it_uses_only_what_the_engine_enabled(void) {
    open_engine();
    double values[] = {1, 2}, two = 2;
    VkPhysicalDeviceBufferDeviceAddressFeatures addresses = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES, .bufferDeviceAddress = VK_TRUE};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &addresses};
    VkDeviceCreateInfo least = gpu.device_info;
    VkInstanceCreateInfo unlabelled = gpu.instance_info;
    least.pNext = &features;
    least.pEnabledFeatures = NULL;
    unlabelled.enabledExtensionCount = 0;

    features.features = gpu.device_wants.features;
    adopt_again(least, unlabelled);
    if (features.features.shaderFloat64) OK(tachy_dscal(adopted, 2, &two, values, 1));
    CHECK(values[1] == (features.features.shaderFloat64 ? 4 : 2));

    features.features.shaderFloat64 = VK_FALSE;
    adopt_again(least, unlabelled);
    REFUSED(tachy_dscal(adopted, 2, &two, values, 1), not_implemented, "shaderFloat64");
    REFUSED(tachy_vulkan_wait_semaphore(adopted, (VkSemaphore)16, 1), not_implemented, "timelineSemaphore");
    dense_job dense;
    spy_labels();
    make_dense_job(&dense, 0, 1);
    OK(tachy_vulkan_record(prepare_dense(NULL), commands, &dense.job));
    run_frame();
    CHECK(is_computed(&dense) && strcmp(spy_labels(), "") == 0);
    close_engine();
}

static void *predict_for_a_while(void *unused) {
    tachy_executor executor = new_executor(adopted, dense_model(NULL));
    for (int round = 0; round < 20; round++) check_dense(executor, 1 + round % 3, round);
    OK(tachy_destroy_executor(executor));
    return unused;
}

static void ordinary_calls_share_the_queue_with_the_engine(void) {
    open_engine();
    pthread_t thread;
    size_t before = spy_count("vkQueueSubmit");
    spy_labels();
    CHECK(pthread_create(&thread, NULL, predict_for_a_while, NULL) == 0);
    for (int frame = 0; frame < 40; frame++) run_frame();
    CHECK(pthread_join(thread, NULL) == 0 && spy_count("vkQueueSubmit") >= before + 20);
    CHECK(strstr(spy_labels(), "multiply, add;clamp;"));
    OK(tachy_synchronize(adopted));
    OK(tachy_stream_synchronize(NULL));
    close_engine();
}

static void handles_on_one_queue_share_their_device(void) {
    open_engine();
    tachy_vulkan_device described = describe_gpu(&gpu);
    tachy_handle first = adopted;
    tachy_stream stream;
    dense_job dense;
    make_dense_job(&dense, 0, 1);
    OK(tachy_create_stream(first, &stream));
    OK(tachy_vulkan_create_handle(&described, NULL, &adopted));
    OK(tachy_destroy_handle(first));
    OK(tachy_set_stream(adopted, stream));
    REFUSED(tachy_set_stream(handle, stream), invalid_value, "the stream is on vulkan");
    OK(tachy_destroy_stream(stream));
    OK(tachy_vulkan_record(prepare_dense(NULL), commands, &dense.job));
    run_frame();
    CHECK(is_computed(&dense));
    close_engine();
}

static void a_registered_range_is_a_pointer_like_any_other(void) {
    open_engine();
    gpu_buffer buffer = create_buffer(&gpu, 256, EVERY_USAGE);
    float *mapped = buffer.mapped, *low, *high, values[] = {1, 2, 3, 4}, two = 2;
    memset(mapped, 0, 256);
    OK(tachy_vulkan_register_buffer(adopted, buffer.raw, EVERY_USAGE, 16, 32, (void **)&low));
    OK(tachy_vulkan_register_buffer(adopted, buffer.raw, EVERY_USAGE, 48, 208, (void **)&high));
    OK(tachy_memcpy(adopted, low + 1, values, sizeof values));
    OK(tachy_memcpy(adopted, high, low + 2, 8));
    OK(tachy_saxpy(adopted, 4, &two, low + 1, 1, high + 1, 2));
    OK(tachy_synchronize(adopted));
    float expected[] = {0, 0, 0, 0, 0, 1, 2, 3, 4, 0, 0, 0, 2, 5, 0, 4, 0, 6, 0, 8, 0};
    CHECK(memcmp(mapped, expected, sizeof expected) == 0 && holds(high, expected + 12, 36));
    REFUSED(tachy_sscal(adopted, 9, &two, low, 1), invalid_size, "allocation of 32 bytes");

    OK(tachy_sscal(adopted, 1, &two, high, 1));
    OK(tachy_free(adopted, low));
    OK(tachy_free(adopted, high));
    REFUSED(tachy_sscal(adopted, 1, &two, high, 1), invalid_pointer, "freed");
    OK(tachy_vulkan_register_buffer(adopted, buffer.raw, EVERY_USAGE, 0, 256, (void **)&low));
    CHECK(holds(low + 12, &values[3], 4));
    OK(tachy_free(adopted, low));
    destroy_buffer(&gpu, buffer);
    close_engine();
}

static void a_small_range_at_the_end_of_a_buffer_beyond_the_storage_range_works(void) {
    open_engine();
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(gpu.physical, &properties);
    // Most GPUs allow 4 GiB, which is too much to allocate here.
    VkDeviceSize range = properties.limits.maxStorageBufferRange, offset = range < (1u << 27) ? range : 1u << 27;
    gpu_buffer buffer = create_buffer(&gpu, offset + 64, EVERY_USAGE);
    float *mapped = (float *)((char *)buffer.mapped + offset), *values, two = 2;
    mapped[0] = 3;
    OK(tachy_vulkan_register_buffer(adopted, buffer.raw, EVERY_USAGE, offset, 64, (void **)&values));
    OK(tachy_sscal(adopted, 1, &two, values, 1));
    OK(tachy_synchronize(adopted));
    CHECK(mapped[0] == 6);
    OK(tachy_free(adopted, values));
    destroy_buffer(&gpu, buffer);
    close_engine();
}

static void tuning_is_checked_as_it_is_loaded(void) {
    open_engine();
    const char file[] = "tachy-tuning 1\ndevice 1:2:3 Another GPU\ngemm a : b\n";
    size_t choices = 7;
    OK(tachy_vulkan_load_tuning(adopted, file, strlen(file), &choices));
    CHECK(choices == 0);
    REFUSED(tachy_vulkan_load_tuning(adopted, file + 1, 8, NULL), invalid_value, "tachy tune");
    close_engine();
}

static void a_range_that_does_not_fit_is_refused(void) {
    open_engine();
    const VkBufferUsageFlags usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    gpu_buffer buffer = create_buffer(&gpu, 1 << 16, usage);
    VkBuffer raw = buffer.raw;
    void *pointer, *other;
    float value = 0;
    REFUSED(tachy_vulkan_register_buffer(adopted, raw, usage, 16, 1 << 16, &pointer), invalid_size, "run past");
    REFUSED(tachy_vulkan_register_buffer(adopted, raw, usage, -16, 32, &pointer), invalid_size, "run past");
    REFUSED(tachy_vulkan_register_buffer(adopted, raw, usage, 4, 16, &pointer), invalid_value, "aligned to 16");
    REFUSED(tachy_vulkan_register_buffer(adopted, raw, usage, 0, 6, &pointer), invalid_size, "multiple of 4");
    REFUSED(tachy_vulkan_register_buffer(adopted, raw, 0, 0, 16, &pointer), invalid_value, "SHADER_DEVICE_ADDRESS");
    REFUSED(tachy_vulkan_register_buffer(adopted, NULL, usage, 0, 16, &pointer), invalid_pointer, "`buffer`");
    REFUSED(tachy_vulkan_register_buffer(handle, raw, usage, 0, 16, &pointer), invalid_value, "Tachy's own");

    OK(tachy_vulkan_register_buffer(adopted, raw, usage, 32, 36, &pointer));
    REFUSED(tachy_vulkan_register_buffer(adopted, raw, usage, 64, 16, &other), invalid_value, "registered already");
    REFUSED(tachy_memcpy(adopted, pointer, &value, 4), invalid_pointer, "VK_BUFFER_USAGE_TRANSFER_DST_BIT");
    REFUSED(tachy_memcpy(adopted, &value, pointer, 4), invalid_pointer, "VK_BUFFER_USAGE_TRANSFER_SRC_BIT");
    OK(tachy_free(adopted, pointer));
    destroy_buffer(&gpu, buffer);
    close_engine();
}

static void only_a_whole_cache_of_this_driver_is_loaded(void) {
    open_engine();
    size_t bytes, room;
    prepare_dense(NULL);
    OK(tachy_vulkan_save_pipeline_cache(adopted, NULL, &bytes));
    unsigned char *saved = calloc(bytes, 1);
    room = bytes - 1;
    REFUSED(tachy_vulkan_save_pipeline_cache(adopted, saved, &room), invalid_size, "the cache takes");
    CHECK(room == bytes && saved[0] == 0);
    OK(tachy_vulkan_save_pipeline_cache(adopted, saved, &room));

    size_t merges = spy_count("vkMergePipelineCaches");
    OK(tachy_vulkan_load_pipeline_cache(adopted, saved, bytes));
    REFUSED(tachy_vulkan_load_pipeline_cache(adopted, saved, bytes - 1), invalid_value, "cut short");
    REFUSED(tachy_vulkan_load_pipeline_cache(adopted, NULL, 0), invalid_value, "not a pipeline cache");
    saved[bytes - 1] ^= 1;
    REFUSED(tachy_vulkan_load_pipeline_cache(adopted, saved, bytes), invalid_value, "damaged");
    CHECK(spy_count("vkMergePipelineCaches") == merges + 1);

    tachy_handle cpu = new_handle("cpu", 1);
    REFUSED(tachy_vulkan_save_pipeline_cache(cpu, NULL, &room), invalid_value, "not on a Vulkan device");
    OK(tachy_vulkan_save_pipeline_cache(handle, NULL, &room));
    OK(tachy_destroy_handle(cpu));
    free(saved);
    close_engine();
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(it_says_what_it_wants),
        TEST(a_small_range_at_the_end_of_a_buffer_beyond_the_storage_range_works),
        TEST(tuning_is_checked_as_it_is_loaded),
        TEST(it_uses_only_what_the_engine_enabled),
        TEST(ordinary_calls_share_the_queue_with_the_engine),
        TEST(handles_on_one_queue_share_their_device),
        TEST(a_registered_range_is_a_pointer_like_any_other),
        TEST(a_range_that_does_not_fit_is_refused),
        TEST(only_a_whole_cache_of_this_driver_is_loaded),
        TEST(a_device_that_lacks_something_is_refused_by_name),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
