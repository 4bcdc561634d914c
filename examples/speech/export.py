#!/usr/bin/env python3
"""Export Whisper for the speech example: encoder.onnx, decoder.onnx, prompt.txt and vocabulary.txt.

It needs: pip install torch transformers onnx onnxscript
"""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.export import Dim
from transformers.convert_slow_tokenizer import bytes_to_unicode


def heads(attention: Any, projection: str, x: Tensor) -> Any:
    """Projects [batch, length, width] to [batch, heads, length, size]."""
    return getattr(attention, projection)(x).unflatten(-1, (attention.num_heads, -1)).transpose(1, 2)


def attend(attention: Any, x: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None = None) -> Any:
    scores = (heads(attention, "q_proj", x) * attention.scaling) @ keys.transpose(2, 3)
    weights = (scores if mask is None else scores + mask).softmax(-1)
    return attention.out_proj((weights @ values).transpose(1, 2).flatten(2))


class Encoder(torch.nn.Module):
    """From a log-mel spectrogram to the keys and values that each layer of the decoder attends to."""

    def __init__(self, whisper: Any) -> None:
        super().__init__()
        self.encoder, self.layers = whisper.model.encoder, whisper.model.decoder.layers

    def forward(self, mel: Tensor) -> list[Tensor]:
        audio = self.encoder(mel).last_hidden_state
        return [heads(layer.encoder_attn, name, audio) for layer in self.layers for name in ("k_proj", "v_proj")]


class Decoder(torch.nn.Module):
    """From new tokens and the cache to the scores of the next token and the longer cache."""

    def __init__(self, whisper: Any) -> None:
        super().__init__()
        self.decoder, self.head = whisper.model.decoder, whisper.proj_out
        suppressed = torch.tensor(whisper.generation_config.suppress_tokens, dtype=torch.long)
        self.bias = torch.zeros(whisper.config.vocab_size).index_fill(0, suppressed, -1e4)

    def forward(self, tokens: Tensor, audio: list[Tensor], past: list[Tensor]) -> list[Tensor]:
        old, new = past[0].shape[2], tokens.shape[1]
        positions = torch.arange(old, old + new)
        mask = torch.where(torch.arange(old + new) <= positions[:, None], 0.0, -torch.inf)
        x = self.decoder.embed_tokens(tokens) + torch.embedding(self.decoder.embed_positions.weight, positions)
        present = []
        for index, layer in enumerate(self.decoder.layers):
            y, pair = layer.self_attn_layer_norm(x), slice(2 * index, 2 * index + 2)
            for earlier, name in zip(past[pair], ("k_proj", "v_proj"), strict=True):
                present.append(torch.cat([earlier, heads(layer.self_attn, name, y)], 2))
            x = x + attend(layer.self_attn, y, present[-2], present[-1], mask)
            x = x + attend(layer.encoder_attn, layer.encoder_attn_layer_norm(x), *audio[pair])
            x = x + layer.fc2(layer.activation_fn(layer.fc1(layer.final_layer_norm(x))))
        return [self.head(self.decoder.layer_norm(x[:, -1])) + self.bias, *present]


def write_networks(whisper: Any, folder: Path) -> None:
    def names(prefix: str) -> list[str]:
        layers = range(whisper.config.decoder_layers)
        return [f"{prefix}.{layer}.{part}" for layer in layers for part in ("key", "value")]

    def export(module: torch.nn.Module, inputs: tuple[Any, ...], name: str, **options: Any) -> None:
        torch.onnx.export(module.eval(), inputs, folder / name, external_data=False, verbose=False, **options)

    mel = torch.zeros(1, whisper.config.num_mel_bins, 3000)
    export(Encoder(whisper), (mel,), "encoder.onnx", input_names=["mel"], output_names=names("audio"))
    count, width = whisper.config.decoder_attention_heads, whisper.config.d_model
    audio, past = ([torch.zeros(1, count, length, width // count) for _ in names("")] for length in (1500, 3))
    export(
        Decoder(whisper),
        (torch.zeros(1, 2, dtype=torch.long), audio, past),
        "decoder.onnx",
        input_names=["tokens", *names("audio"), *names("past")],
        output_names=["logits", *names("present")],
        dynamic_shapes=({1: Dim("new")}, [None] * len(audio), [{2: Dim("old")}] * len(past)),
    )


def write_tokens(tokenizer: Any, folder: Path) -> None:
    """The vocabulary has a line for each token before the end of text: its bytes, in hexadecimal."""
    (folder / "prompt.txt").write_text(" ".join(map(str, tokenizer.prefix_tokens)) + "\n")
    byte_of = {letter: byte for byte, letter in bytes_to_unicode().items()}
    tokens = tokenizer.convert_ids_to_tokens(range(tokenizer.eos_token_id))
    (folder / "vocabulary.txt").write_text("".join(bytes(map(byte_of.__getitem__, t)).hex() + "\n" for t in tokens))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="openai/whisper-tiny", help="a name on Hugging Face, or a folder")
    parser.add_argument("--language", default="en", help="the language that is spoken")
    args = parser.parse_args()

    whisper = transformers.WhisperForConditionalGeneration.from_pretrained(args.model, attn_implementation="eager")
    task = {"language": args.language, "task": "transcribe"} if whisper.generation_config.is_multilingual else {}
    args.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=args.folder) as unfinished, torch.no_grad():
        write_tokens(transformers.WhisperTokenizer.from_pretrained(args.model, **task), Path(unfinished))
        write_networks(whisper.float(), Path(unfinished))
        for path in Path(unfinished).iterdir():
            path.replace(args.folder / path.name)


if __name__ == "__main__":
    main()
