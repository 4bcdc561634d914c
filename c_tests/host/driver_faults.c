/* Each call of Vulkan in turn runs out of memory, or finds the device lost. This program stands in for the loader. */
#include <dlfcn.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include "fixture.h"
#include "scenarios.h"

#define NEXT(name) (__extension__(__typeof__(&name)) dlsym(RTLD_NEXT, #name))

void *dlopen(const char *file, int mode) {
    return NEXT(dlopen)(file && strcmp(file, "libvulkan.so.1") == 0 ? NULL : file, mode);
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
    return spy_as_loader(NEXT(vkGetInstanceProcAddr), instance, name);
}

/* The functions that Tachy calls and that the specification lets give each error. */
#define MAY_LOSE "vkQueue vkWaitForFences vkGetQueryPoolResults vkGetSemaphoreCounterValue"
#define MAY_RUN_OUT                                                                                                    \
    MAY_LOSE " vkEnumerate vkCreate vkAllocate vkMapMemory vkBind vkBeginCommandBuffer vkEndCommandBuffer "            \
             "vkResetFences vkGetPipelineCacheData vkMergePipelineCaches"

static VkResult injected;
static int failures;
static tachy_handle owner;
static jmp_buf abandon;

static tachy_status destroy_semaphore(void *semaphore) {
    check_vk(vkDeviceWaitIdle(gpu.device));
    vkDestroySemaphore(gpu.device, semaphore, NULL);
    return tachy_status_success;
}

static tachy_status submit_and_finish(tachy_vulkan_prepared prepared, const tachy_vulkan_job *job) {
    TRY(tachy_vulkan_submit(prepared, job));
    return tachy_vulkan_finish(prepared, 0);
}

static tachy_status capture_copy(float *from, float *to, tachy_vulkan_prepared *prepared) {
    OK(tachy_vulkan_begin_capture(owner));
    tachy_status status = tachy_scopy(owner, 2, from, 1, to, 1);
    TRY(tachy_vulkan_end_capture(owner, NULL, prepared));
    if (status != tachy_status_success) OK(tachy_vulkan_destroy_prepared(*prepared));
    return status;
}

static void recording(tachy_handle lent) {
    static char cache[1 << 20];
    dense_case dense;
    make_dense_case(&dense, DENSE_BATCH, 1);
    tachy_program program = insist_on_program(lent, dense_model(NULL));
    float *x = insist_on_memory(lent, dense.x, sizeof dense.x), *shift = insist_on_memory(lent, dense.shift, 8);
    tachy_vulkan_tensor inputs[] = {{.data = x}, {.data = shift}};
    tachy_vulkan_tensor output = {.data = insist_on_memory(lent, dense.x, dense.output_bytes)};
    tachy_vulkan_job job = {sizeof job, 0, 0, 0, inputs, 2, &output, 1};
    tachy_vulkan_prepared network, copy;
    INSIST(tachy_vulkan_prepare(lent, program, dense.inputs, 2, NULL, &network));
    OWN(tachy_vulkan_destroy_prepared, network);
    INSIST(capture_copy(output.data, shift, &copy));
    OWN(tachy_vulkan_destroy_prepared, copy);
    OK(tachy_vulkan_record(network, commands, &job));
    run_frame();
    INSIST(submit_and_finish(copy, NULL));
    INSIST(submit_and_finish(network, &job));
    INSIST(tachy_memcpy(lent, dense.sum, output.data, dense.output_bytes));
    note(dense.sum, dense.output_bytes);

    VkSemaphore done = new_timeline();
    OWN(destroy_semaphore, done);
    INSIST(tachy_vulkan_signal_semaphore(lent, done, 1));
    INSIST(tachy_vulkan_wait_semaphore(lent, done, 1));
    size_t bytes;
    INSIST((bytes = sizeof cache, tachy_vulkan_save_pipeline_cache(lent, cache, &bytes)));
    INSIST(tachy_vulkan_load_pipeline_cache(lent, cache, bytes));
}

static const scenario RECORDING = TEST(recording);

static tachy_status open_device(const scenario *current, tachy_handle *opened) {
    tachy_vulkan_device described = describe_gpu(&gpu);
    return current == &RECORDING ? tachy_vulkan_create_handle(&described, NULL, opened) : try_handle(device, 2, opened);
}

static tachy_status double_one(tachy_handle on) {
    float x = 1;
    TRY(tachy_sscal(on, 1, &(float){2}, &x, 1));
    CHECK(x == 2);
    return tachy_status_success;
}

/* The spy reports a loss only once, as a driver may, so Tachy must remember it. */
static void check_only_new_handles_work(void) {
    REFUSED(tachy_synchronize(owner), device_lost, "");
    REFUSED(double_one(owner), device_lost, "");
    tachy_handle fresh = new_handle(device, 1);
    OK(double_one(fresh));
    if (!adopted) OK(tachy_stream_synchronize(NULL));
    OK(tachy_destroy_handle(fresh));
}

void on_failure(tachy_status status) {
    CHECK(failures++ < 2);
    if (injected != VK_ERROR_DEVICE_LOST) {
        REFUSED(status, memory_error, "");
        return;
    }
    REFUSED(status, device_lost, "");
    check_only_new_handles_work();
    longjmp(abandon, 1);
}

/* Gives how many calls failed. The digest is left as it is if the device was lost. */
static int run_failing(const scenario *current, int passed, int times, uint64_t *digest) {
    failures = 0;
    spy_fail(injected == VK_ERROR_DEVICE_LOST ? MAY_LOSE : MAY_RUN_OUT, passed, times, injected);
    INSIST(open_device(current, &owner));
    adopted = current == &RECORDING ? owner : NULL;
    if (setjmp(abandon) == 0) {
        current->run(owner);
        *digest = end_scenario();
        /* Destroying cannot fail, and leaves its failures to the next wait. */
        INSIST(tachy_synchronize(owner));
    }
    end_scenario();
    const int happened = spy_stop_failing();
    OK(tachy_destroy_handle(owner));
    CHECK(failures <= happened && (failures == happened || injected != VK_ERROR_DEVICE_LOST));
    return happened;
}

/* Fails every `step`th call. A device that `is_shared` with another handle keeps its pipelines, so rounds are quick. */
static void sweep(const scenario *current, VkResult result, int times, int step, int is_shared) {
    const int objects = spy_objects();
    tachy_handle other = NULL;
    uint64_t expected, digest;
    int rounds = 0;
    injected = result;
    if (is_shared) OK(open_device(current, &other));
    run_failing(current, 0, 0, &expected);
    for (digest = expected; run_failing(current, rounds * step + step / 2, times, &digest); rounds++)
        if (digest != expected || (!is_shared && spy_objects() != objects)) fail(__FILE__, __LINE__, current->name);
    if (is_shared) OK(tachy_destroy_handle(other));
    CHECK(rounds > 0 && spy_objects() == objects);
    if (is_long_run()) printf("%s: VkResult %d in %d rounds\n", current->name, result, rounds);
}

static void for_each_scenario(void (*try_it)(const scenario *)) {
    OK(tachy_destroy_handle(handle));
    open_gpu(&gpu);
    begin_commands(commands = allocate_commands(&gpu));
    /* The last two compile many pipelines. */
    for (int index = 0; index < SCENARIO_COUNT - (is_long_run() ? 0 : 2); index++) try_it(&SCENARIOS[index]);
    try_it(&RECORDING);
    close_gpu(&gpu);
    handle = new_handle(device, 0);
}

static void run_out(const scenario *current) {
    sweep(current, VK_ERROR_OUT_OF_DEVICE_MEMORY, 1, is_long_run() ? 1 : 3, 1);
    /* The second failure meets the cleaning up after the first. */
    sweep(current, VK_ERROR_OUT_OF_HOST_MEMORY, 2, is_long_run() ? 1 : 7, 1);
    if (is_long_run() || current == SCENARIOS) sweep(current, VK_ERROR_OUT_OF_HOST_MEMORY, 1, is_long_run() ? 1 : 9, 0);
}

static void lose(const scenario *current) { sweep(current, VK_ERROR_DEVICE_LOST, 1, is_long_run() ? 1 : 9, 0); }

static void a_call_that_ran_out_of_memory_can_be_made_again(void) { for_each_scenario(run_out); }
static void a_lost_device_can_be_replaced(void) { for_each_scenario(lose); }

int main(int argc, char **argv) {
    const test tests[] = {TEST(a_call_that_ran_out_of_memory_can_be_made_again), TEST(a_lost_device_can_be_replaced)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
