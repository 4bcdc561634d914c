/* The code of docs/engine.md that examples/engine has no use for. */
#include <string.h>

#include "fixture.h"

static VkResult wait_for(VkSemaphore semaphore, uint64_t value, uint64_t nanoseconds) {
    VkSemaphoreWaitInfo wait = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &semaphore, &value};
    return vkWaitSemaphores(gpu.device, &wait, nanoseconds);
}

static void blas_is_recorded_on_the_engines_buffer(tachy_handle handle) {
    enum { PARTICLES = 12, BYTES = (6 * PARTICLES + 1) * sizeof(float) };
    VkBufferUsageFlags usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    gpu_buffer buffer = create_buffer(&gpu, BYTES, usage);
    float *mapped = buffer.mapped;
    for (int i = 0; i < 6 * PARTICLES; i++) mapped[i] = (float)i;

    void *memory;
    check(tachy_vulkan_register_buffer(handle, buffer.raw, usage, 0, BYTES, &memory));
    float *positions = memory, *velocities = positions + 3 * PARTICLES, *time_step = velocities + 3 * PARTICLES;

    tachy_vulkan_prepared advance;
    check(tachy_vulkan_begin_capture(handle));
    check(tachy_saxpy(handle, 3 * PARTICLES, time_step, velocities, 1, positions, 1));
    check(tachy_vulkan_end_capture(handle, NULL, &advance));

    for (int frame = 1; frame <= 2; frame++) {
        mapped[6 * PARTICLES] = (float)frame;
        check(tachy_vulkan_record(advance, commands, NULL));
        run_frame();
    }
    for (int i = 0; i < 3 * PARTICLES; i++) CHECK(mapped[i] == i + 3 * (i + 3 * PARTICLES));
    check(tachy_vulkan_destroy_prepared(advance));
    check(tachy_free(handle, memory));
    destroy_buffer(&gpu, buffer);
}

static void buffers_and_blas(void) {
    open_engine();
    blas_is_recorded_on_the_engines_buffer(adopted);
    close_engine();
}

static void a_prediction_is_spread_over_frames(void) {
    open_engine();
    tachy_vulkan_prepared network = prepare_dense(NULL);
    dense_job dense;
    make_dense_job(&dense, 0, 5);
    tachy_vulkan_job job = dense.job;
    size_t step_count;
    uint64_t budget = 1, work;
    check(tachy_vulkan_get_step_count(network, &step_count));
    for (size_t frame = 0; frame < step_count; frame++) {
        CHECK(!is_computed(&dense));
        job.step_count = 0;
        for (uint64_t spent = 0; spent < budget && job.first_step + job.step_count < step_count; spent += work)
            check(tachy_vulkan_get_step(network, job.first_step + job.step_count++, NULL, &work));
        check(tachy_vulkan_record(network, commands, &job));
        job.first_step = (job.first_step + job.step_count) % step_count;
        run_frame();
    }
    CHECK(is_computed(&dense) && job.first_step == 0);
    close_engine();
}

static void submit_between(tachy_handle handle, tachy_vulkan_prepared network, tachy_vulkan_job job, VkSemaphore drawn,
                           VkSemaphore denoised, uint64_t frame_number) {
    check(tachy_vulkan_wait_semaphore(handle, drawn, frame_number));
    check(tachy_vulkan_submit(network, &job));
    check(tachy_vulkan_signal_semaphore(handle, denoised, frame_number));
}

/* The input is written only after Tachy has returned, so the answer is right only if the device waited. */
static void semaphores_order_work_that_tachy_submits(void) {
    open_engine();
    tachy_vulkan_prepared network = prepare_dense(NULL);
    VkSemaphore drawn = new_timeline(), denoised = new_timeline();
    dense_job dense;
    make_dense_job(&dense, 0, 4);
    gpu_buffer buffer = create_buffer(&gpu, 256, EVERY_USAGE);
    float *mapped = memset(buffer.mapped, 0, 256), *memory, two = 2;
    OK(tachy_vulkan_register_buffer(adopted, buffer.raw, EVERY_USAGE, 0, 256, (void **)&memory));
    dense.inputs[0].data = memory;

    submit_between(adopted, network, dense.job, drawn, denoised, 1);
    OK(tachy_sscal(adopted, 1, &two, dense.inputs[1].data, 1));
    OK(tachy_vulkan_signal_semaphore(adopted, denoised, 2));
    CHECK(wait_for(denoised, 1, 20 * 1000 * 1000) == VK_TIMEOUT);
    memcpy(mapped, dense.values.x, dense.values.inputs[0].bytes);
    VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, drawn, 1};
    check_vk(vkSignalSemaphore(gpu.device, &signal));
    CHECK(wait_for(denoised, 2, UINT64_MAX) == VK_SUCCESS);
    CHECK(is_computed(&dense) && holds(dense.inputs[1].data, &(float){2 * dense.values.shift[0]}, 4));

    REFUSED(tachy_vulkan_signal_semaphore(adopted, denoised, 2), invalid_value, "is at 2");
    REFUSED(tachy_vulkan_wait_semaphore(adopted, VK_NULL_HANDLE, 1), invalid_pointer, "`semaphore`");
    OK(tachy_vulkan_finish(network, 0));
    OK(tachy_free(adopted, memory));
    destroy_buffer(&gpu, buffer);
    vkDestroySemaphore(gpu.device, drawn, NULL);
    vkDestroySemaphore(gpu.device, denoised, NULL);
    close_engine();
}

int main(int argc, char **argv) {
    static const test tests[] = {
        TEST(buffers_and_blas),
        TEST(a_prediction_is_spread_over_frames),
        TEST(semaphores_order_work_that_tachy_submits),
    };
    return run_tests(argc, argv, tests, COUNT(tests));
}
