/* The part of an engine that draws: a turning triangle, as grainy as a path tracer would leave it. */
#ifndef SCENE_H
#define SCENE_H

#include "gpu.h"

/* Each draws into an image of its own. */
typedef struct {
    gpu_image image;
    VkImageView view;
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} gpu_scene;

/* What `draw_scene` leaves the image as. */
extern const image_use DRAWN;

gpu_scene create_scene(gpu_context *gpu, VkFormat format, VkExtent2D extent);
void destroy_scene(gpu_context *gpu, gpu_scene scene);
void draw_scene(VkCommandBuffer commands, const gpu_scene *scene, uint32_t frame_number);

#endif
