/* Times tachy_vulkan_record on a model with one input of 1x3x224x224 floats: record MODEL.onnx
 *
 * "Tachy" has every vkCmd function replaced by one that does nothing. "With driver" has the real ones. Each frame
 * starts with cold caches or with warm ones, since an engine does much else between two calls.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "gpu.h"

enum { FRAMES = 201, COLD_BYTES = 64 << 20 };

static size_t command_count;

static void count_command(void) { command_count++; }

static PFN_vkVoidFunction mute_device(VkDevice device, const char *name) {
    return strncmp(name, "vkCmd", 5) == 0 ? count_command : vkGetDeviceProcAddr(device, name);
}

static PFN_vkVoidFunction mute_instance(VkInstance instance, const char *name) {
    if (strcmp(name, "vkGetDeviceProcAddr") == 0) return (PFN_vkVoidFunction)mute_device;
    return vkGetInstanceProcAddr(instance, name);
}

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void time_frames(tachy_vulkan_prepared prepared, VkCommandBuffer commands, tachy_vulkan_job job, int cold) {
    static volatile char others[COLD_BYTES];
    double times[FRAMES];
    for (int frame = 0; frame < FRAMES; frame++) {
        begin_commands(commands);
        for (size_t i = 0; cold && i < COLD_BYTES; i += 64) others[i]++;
        job.slot = frame % 2;
        command_count = 0;
        double start = microseconds();
        check(tachy_vulkan_record(prepared, commands, &job));
        times[frame] = microseconds() - start;
        check_vk(vkEndCommandBuffer(commands));
    }
    qsort(times, FRAMES, sizeof *times, ascending);
    printf("  %s: median %.1f us, 99th percentile %.1f us\n", cold ? "cold" : "warm", times[FRAMES / 2],
           times[FRAMES * 99 / 100]);
}

static void measure(gpu_context *gpu, const char *title, PFN_vkGetInstanceProcAddr loader, const char *path) {
    tachy_vulkan_device device = describe_gpu(gpu);
    tachy_device_info info = {.struct_size = sizeof info};
    tachy_tensor shape = {.datatype = tachy_datatype_f32_r, .rank = 4, .dims = {1, 3, 224, 224}};
    tachy_vulkan_tensor input = {0};
    tachy_handle handle;
    tachy_program program;
    tachy_vulkan_prepared prepared;
    size_t steps;
    device.get_instance_proc_addr = loader;
    check(tachy_vulkan_create_handle(&device, NULL, &handle));
    check(tachy_get_device(handle, &info));
    check(tachy_load_program(handle, path, &program));
    check(tachy_vulkan_prepare(handle, program, &shape, 1, NULL, &prepared));
    check(tachy_vulkan_get_step_count(prepared, &steps));
    check(tachy_malloc(handle, &input.data, 3 * 224 * 224 * sizeof(float)));

    printf("%s, %zu steps on %s\n", title, steps, info.name);
    tachy_vulkan_job job = {.struct_size = sizeof job, .inputs = &input, .input_count = 1};
    for (int cold = 0; cold < 2; cold++) time_frames(prepared, allocate_commands(gpu), job, cold);
    if (command_count > 0) printf("  %zu commands, labels included\n", command_count);

    check(tachy_free(handle, input.data));
    check(tachy_vulkan_destroy_prepared(prepared));
    check(tachy_destroy_program(program));
    check(tachy_destroy_handle(handle));
}

int main(int argc, char **argv) {
    if (argc != 2) die("usage: record MODEL.onnx");
    gpu_context gpu;
    open_gpu(&gpu);
    measure(&gpu, "Tachy", mute_instance, argv[1]);
    measure(&gpu, "With driver", vkGetInstanceProcAddr, argv[1]);
    close_gpu(&gpu);
    return 0;
}
