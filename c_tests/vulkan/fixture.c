#include "fixture.h"

gpu_context gpu;
tachy_handle adopted;
VkCommandBuffer commands;

static void *allocations[64];
static tachy_vulkan_prepared objects[16];
static size_t allocation_count, object_count;

void open_engine(void) {
    open_gpu(&gpu);
    tachy_vulkan_device described = describe_gpu(&gpu);
    OK(tachy_vulkan_create_handle(&described, NULL, &adopted));
    begin_commands(commands = allocate_commands(&gpu));
}

void close_engine(void) {
    while (object_count > 0) OK(tachy_vulkan_destroy_prepared(objects[--object_count]));
    while (allocation_count > 0) OK(tachy_free(adopted, allocations[--allocation_count]));
    OK(tachy_destroy_handle(adopted));
    close_gpu(&gpu);
}

void run_frame(void) {
    run_commands(&gpu, commands);
    begin_commands(commands);
}

VkSemaphore new_timeline(void) {
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphore semaphore;
    check_vk(vkCreateSemaphore(gpu.device, &(VkSemaphoreCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type, 0},
                               NULL, &semaphore));
    return semaphore;
}

void *on_device(const void *values, size_t bytes) {
    CHECK(allocation_count < COUNT(allocations));
    return allocations[allocation_count++] = upload(adopted, values, bytes);
}

tachy_vulkan_prepared prepare(tachy_program program, const tachy_tensor *inputs, size_t count,
                              const tachy_vulkan_prepare_options *options) {
    CHECK(object_count < COUNT(objects));
    OK(tachy_vulkan_prepare(adopted, program, inputs, count, options, &objects[object_count]));
    OK(tachy_destroy_program(program));
    return objects[object_count++];
}

tachy_vulkan_prepared prepare_dense(const tachy_vulkan_prepare_options *options) {
    dense_case shapes;
    make_dense_case(&shapes, DENSE_BATCH, 0);
    shapes.inputs[0].data = shapes.inputs[1].data = NULL;
    return prepare(load_model(adopted, dense_model(NULL)), shapes.inputs, 2, options);
}

void make_dense_job(dense_job *made, size_t slot, int seed) {
    static const float zeros[DENSE_BATCH * 2];
    make_dense_case(&made->values, DENSE_BATCH, seed);
    for (int i = 0; i < 2; i++) {
        tachy_tensor input = made->values.inputs[i];
        made->inputs[i] = (tachy_vulkan_tensor){.data = on_device(input.data, input.bytes)};
        made->outputs[i] = (tachy_vulkan_tensor){.data = on_device(zeros, sizeof zeros)};
    }
    made->job = (tachy_vulkan_job){sizeof made->job, slot, 0, 0, made->inputs, 2, made->outputs, 2};
}

int is_computed(const dense_job *job) {
    return holds(job->outputs[0].data, job->values.sum, job->values.output_bytes) &&
           holds(job->outputs[1].data, job->values.positive, job->values.output_bytes);
}
