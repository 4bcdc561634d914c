#include "scene.h"

#include "scene.frag.h"
#include "scene.vert.h"

#define BOTH_STAGES (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT)

const image_use DRAWN = {VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                         VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT};

static void create_target(gpu_context *gpu, gpu_scene *scene) {
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = scene->image.raw,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = scene->image.format,
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    check_vk(vkCreateImageView(gpu->device, &view, NULL, &scene->view));

    VkAttachmentDescription attachment = {.format = scene->image.format,
                                          .samples = VK_SAMPLE_COUNT_1_BIT,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                          .initialLayout = DRAWN.layout,
                                          .finalLayout = DRAWN.layout};
    VkAttachmentReference colour = {0, DRAWN.layout};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &colour};
    VkRenderPassCreateInfo pass = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   .attachmentCount = 1,
                                   .pAttachments = &attachment,
                                   .subpassCount = 1,
                                   .pSubpasses = &subpass};
    check_vk(vkCreateRenderPass(gpu->device, &pass, NULL, &scene->pass));

    VkFramebufferCreateInfo framebuffer = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           .renderPass = scene->pass,
                                           .attachmentCount = 1,
                                           .pAttachments = &scene->view,
                                           .width = scene->image.area.extent.width,
                                           .height = scene->image.area.extent.height,
                                           .layers = 1};
    check_vk(vkCreateFramebuffer(gpu->device, &framebuffer, NULL, &scene->framebuffer));
}

static VkPipelineShaderStageCreateInfo create_stage(gpu_context *gpu, VkShaderStageFlagBits kind, const uint32_t *code,
                                                    size_t bytes) {
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, bytes, code};
    VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = kind, .pName = "main"};
    check_vk(vkCreateShaderModule(gpu->device, &module, NULL, &stage.module));
    return stage;
}

static void create_pipeline(gpu_context *gpu, gpu_scene *scene) {
    VkPushConstantRange range = {BOTH_STAGES, 0, sizeof(uint32_t)};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &range};
    check_vk(vkCreatePipelineLayout(gpu->device, &layout, NULL, &scene->layout));

    VkPipelineShaderStageCreateInfo stages[] = {
        create_stage(gpu, VK_SHADER_STAGE_VERTEX_BIT, scene_vert, sizeof scene_vert),
        create_stage(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, scene_frag, sizeof scene_frag)};
    VkExtent2D extent = scene->image.area.extent;
    VkPipelineColorBlendAttachmentState opaque = {.colorWriteMask = 0xf};
    VkGraphicsPipelineCreateInfo pipeline = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
        .pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
            .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pViewportState = &(VkPipelineViewportStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
            .viewportCount = 1,
            .pViewports = &(VkViewport){0, 0, (float)extent.width, (float)extent.height, 0, 1},
            .scissorCount = 1,
            .pScissors = &scene->image.area},
        .pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1},
        .pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
            .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .pColorBlendState = &(VkPipelineColorBlendStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
            .attachmentCount = 1,
            .pAttachments = &opaque},
        .layout = scene->layout,
        .renderPass = scene->pass};
    check_vk(vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &pipeline, NULL, &scene->pipeline));
    for (int i = 0; i < 2; i++) vkDestroyShaderModule(gpu->device, stages[i].module, NULL);
}

gpu_scene create_scene(gpu_context *gpu, VkFormat format, VkExtent2D extent) {
    VkImageUsageFlags usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    gpu_scene scene = {.image = create_image(gpu, format, extent, usage)};
    create_target(gpu, &scene);
    create_pipeline(gpu, &scene);
    return scene;
}

void destroy_scene(gpu_context *gpu, gpu_scene scene) {
    vkDestroyPipeline(gpu->device, scene.pipeline, NULL);
    vkDestroyPipelineLayout(gpu->device, scene.layout, NULL);
    vkDestroyFramebuffer(gpu->device, scene.framebuffer, NULL);
    vkDestroyRenderPass(gpu->device, scene.pass, NULL);
    vkDestroyImageView(gpu->device, scene.view, NULL);
    destroy_image(gpu, scene.image);
}

void draw_scene(VkCommandBuffer commands, const gpu_scene *scene, uint32_t frame_number) {
    VkClearValue sky = {.color.float32 = {0.1f, 0.2f, 0.4f, 1}};
    VkRenderPassBeginInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, NULL, scene->pass, scene->framebuffer,
                                  scene->image.area, 1, &sky};
    image_barrier(commands, scene->image.raw, DISCARDED, DRAWN);
    vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene->pipeline);
    vkCmdPushConstants(commands, scene->layout, BOTH_STAGES, 0, sizeof frame_number, &frame_number);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRenderPass(commands);
}
