"""How each model is exported. Each function takes the file to write and sample inputs.

Weights come from Hugging Face. torchvision's are elsewhere, so its models and the LSTM have seeded random ones.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import timm
import torch
import torchvision
import transformers

from .export import Calling, export
from .libtachy import Arrays
from .pretrained import base_name

SENTENCES = {0: "batch", 1: "length"}
PICTURES = {"pixels": {0: "batch", 2: "height", 3: "width"}}
TIMM = {"resnet18": "resnet18.a1_in1k", "resnet50": "resnet50.a1_in1k", "mobilenetv2": "mobilenetv2_100.ra_in1k"}
GPT2 = "distilbert/distilgpt2"


def pretrained(kind: str, repository: str) -> Any:
    return getattr(transformers, kind).from_pretrained(repository, attn_implementation="eager")


def first_output(model: Any) -> Calling:
    return Calling(model, lambda model, x: model(x)[0])


def classifier(path: Path, inputs: Arrays) -> None:
    export(timm.create_model(f"hf-hub:timm/{TIMM[base_name(path.stem)]}", pretrained=True), inputs, path)


def vit_base(path: Path, inputs: Arrays) -> None:
    export(pretrained("ViTForImageClassification", "google/vit-base-patch16-224"), inputs, path)


def detr(path: Path, inputs: Arrays) -> None:
    model = pretrained("DetrForObjectDetection", "facebook/detr-resnet-50")
    export(Calling(model, lambda model, pixels: model(pixels)[:2]), inputs, path)


def whisper_encoder(path: Path, inputs: Arrays) -> None:
    export(first_output(pretrained("WhisperModel", "openai/whisper-tiny").encoder), inputs, path)


def whisper_decoder(path: Path, inputs: Arrays) -> None:
    def call(model: Any, ids: Any, mask: Any, audio: Any) -> Any:
        decoded = model.model.decoder(ids, attention_mask=mask, encoder_hidden_states=audio, use_cache=False)
        return model.proj_out(decoded.last_hidden_state)

    export(Calling(pretrained("WhisperForConditionalGeneration", "openai/whisper-tiny"), call), inputs, path)


def distilgpt2(path: Path, inputs: Arrays) -> None:
    model = pretrained("GPT2LMHeadModel", GPT2)
    export(Calling(model, lambda model, ids, mask: model(ids, attention_mask=mask, use_cache=False)[0]), inputs, path)


def with_cache(model: Any, path: Path, inputs: Arrays, dynamo: bool) -> None:
    """A language model, with the inputs and outputs that Optimum's exports have."""

    def call(model: Any, ids: Any, mask: Any, positions: Any, *past: Any) -> Any:
        cache = transformers.DynamicCache(config=model.config)
        for layer, keys, values in zip(cache.layers, past[::2], past[1::2], strict=True):
            layer.keys, layer.values, layer.is_initialized = keys, values, True
        logits = model(ids, past_key_values=cache, attention_mask=mask, position_ids=positions, use_cache=True).logits
        return logits, *(tensor for layer in cache.layers for tensor in (layer.keys, layer.values))

    past = [name for name in inputs if name.startswith("past")]
    free = {"input_ids": SENTENCES, "position_ids": SENTENCES, "attention_mask": {0: "batch", 1: "total"}}
    free |= {name: {0: "batch", 2: "old"} for name in past}
    outputs = ["logits", *(name.replace("past_key_values", "present") for name in past)]
    export(Calling(model, call), inputs, path, free, dynamo, outputs)


def distilgpt2_cached(path: Path, inputs: Arrays) -> None:
    with_cache(pretrained("GPT2LMHeadModel", GPT2), path, inputs, False)


def smollm2(path: Path, inputs: Arrays) -> None:
    with_cache(pretrained("LlamaForCausalLM", "HuggingFaceTB/SmolLM2-135M-Instruct"), path, inputs, True)


def gpt2_continuation(prompt: list[int], count: int) -> list[int]:
    """The tokens that PyTorch chooses greedily."""
    model, ids = pretrained("GPT2LMHeadModel", GPT2), torch.tensor([prompt])
    options = {"do_sample": False, "max_new_tokens": count, "eos_token_id": None}
    return list(model.generate(ids, attention_mask=torch.ones_like(ids), **options)[0, len(prompt) :].tolist())


def t5_small(path: Path, inputs: Arrays) -> None:
    def call(model: Any, ids: Any, mask: Any, written: Any) -> Any:
        return model(input_ids=ids, attention_mask=mask, decoder_input_ids=written, use_cache=False).logits

    free = {"input_ids": SENTENCES, "attention_mask": SENTENCES, "decoder_input_ids": {0: "batch", 1: "written"}}
    export(Calling(pretrained("T5ForConditionalGeneration", "google-t5/t5-small"), call), inputs, path, free, True)


def dinov2(path: Path, inputs: Arrays) -> None:
    model = transformers.Dinov2Model.from_pretrained("facebook/dinov2-small")
    export(first_output(model), inputs, path, PICTURES, True)


def wav2vec2(path: Path, inputs: Arrays) -> None:
    model = transformers.Wav2Vec2ForCTC.from_pretrained("facebook/wav2vec2-base-960h")
    export(first_output(model), inputs, path, {"samples": SENTENCES})


def lstm(path: Path, inputs: Arrays) -> None:
    def call(model: Any, ids: Any) -> Any:
        return model[3](model[2](model[1](model[0](ids))[0])[0]).log_softmax(-1)

    torch.manual_seed(0)
    layers = [
        torch.nn.Embedding(20000, 96),
        torch.nn.LSTM(96, 128, num_layers=2, bidirectional=True, batch_first=True),
        torch.nn.GRU(256, 100, batch_first=True),
        torch.nn.Linear(100, 17),
    ]
    export(Calling(torch.nn.ModuleList(layers), call), inputs, path, {"input_ids": SENTENCES})


def untrained(name: str, inputs: Arrays, **options: Any) -> Any:
    """Its batch norms have seen the sample, so that the signal does not die out."""
    torch.manual_seed(0)
    model = torchvision.models.get_model(name, weights=None, weights_backbone=None, **options)
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
    with torch.no_grad():
        model.eval().backbone.train()
        model(torch.from_numpy(inputs["pixels"]))
    return model


def lraspp(path: Path, inputs: Arrays) -> None:
    model = untrained("lraspp_mobilenet_v3_large", inputs)
    export(Calling(model, lambda model, pixels: model(pixels)["out"]), inputs, path, PICTURES, True)


def faster_rcnn(path: Path, inputs: Arrays) -> None:
    limits = {"rpn_post_nms_top_n_test": 20, "box_detections_per_img": 5, "box_score_thresh": 0.0}
    model = untrained("fasterrcnn_mobilenet_v3_large_320_fpn", inputs, num_classes=4, **limits)
    detect = Calling(model, lambda model, pixels: tuple(model([pixels[0]])[0].values()))
    export(detect, inputs, path, {"pixels": {2: "height", 3: "width"}})
