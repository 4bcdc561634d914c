"""The benchmark architectures in plain PyTorch, with random weights, for machines that cannot download any."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor, nn

from . import pretrained
from .libtachy import Arrays


def conv(inputs: int, outputs: int, taps: int, stride: int = 1, groups: int = 1) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, taps, stride, taps // 2, groups=groups)
    # Keeps the activations' scale through a deep network, as folded batch norms do.
    nn.init.kaiming_normal_(layer.weight, nonlinearity="linear")
    return layer


class Residual(nn.Module):
    def __init__(self, shortcut: nn.Module, *layers: nn.Module) -> None:
        super().__init__()
        self.shortcut, self.layers = shortcut, nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        total: Tensor = self.layers(x) + self.shortcut(x)
        return total


def classifier(layers: list[nn.Module], channels: int) -> nn.Module:
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, 1000))


def resnet(depths: list[int], bottleneck: bool) -> nn.Module:
    layers, channels = [conv(3, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)], 64
    for stage, depth in enumerate(depths):
        width = 64 << stage
        outputs = 4 * width if bottleneck else width
        for block in range(depth):
            stride = 2 if stage > 0 and block == 0 else 1
            if bottleneck:
                path = [conv(channels, width, 1), nn.ReLU(), conv(width, width, 3, stride), nn.ReLU()]
                path.append(conv(width, outputs, 1))
            else:
                path = [conv(channels, width, 3, stride), nn.ReLU(), conv(width, width, 3)]
            shortcut = nn.Identity() if channels == outputs else conv(channels, outputs, 1, stride)
            layers += [Residual(shortcut, *path), nn.ReLU()]
            channels = outputs
    return classifier(layers, channels)


def mobilenetv2() -> nn.Module:
    layers = [conv(3, 32, 3, 2), nn.ReLU6(), conv(32, 32, 3, groups=32), nn.ReLU6(), conv(32, 16, 1)]
    channels = 16
    for outputs, depth, first_stride in [(24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)]:
        for block in range(depth):
            wide, stride = 6 * channels, 1 if block else first_stride
            path = [conv(channels, wide, 1), nn.ReLU6(), conv(wide, wide, 3, stride, wide), nn.ReLU6()]
            path.append(conv(wide, outputs, 1))
            layers += [Residual(nn.Identity(), *path)] if block else path
            channels = outputs
    return classifier([*layers, conv(channels, 1280, 1), nn.ReLU6()], 1280)


class Attention(nn.Module):
    HEADS = 12

    def __init__(self, width: int) -> None:
        super().__init__()
        self.projections = nn.ModuleList(nn.Linear(width, width) for _ in range(3))
        self.output = nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        batch, length, _ = x.shape
        q, k, v = (layer(x).reshape(batch, length, self.HEADS, -1).transpose(1, 2) for layer in self.projections)
        mixed = nn.functional.scaled_dot_product_attention(q, k, v)
        result: Tensor = self.output(mixed.transpose(1, 2).reshape(batch, length, -1))
        return result


def encoder(width: int, depth: int) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for _ in range(depth):
        feed_forward = [nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)]
        layers += [Residual(nn.Identity(), nn.LayerNorm(width), *part) for part in ([Attention(width)], feed_forward)]
    return [*layers, nn.LayerNorm(width)]


class Patches(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.embed = nn.Conv2d(3, width, 16, 16)
        self.token, self.positions = nn.Parameter(torch.randn(1, 1, width)), nn.Parameter(torch.randn(1, 197, width))

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([self.token, self.embed(x).flatten(2).transpose(1, 2)], 1) + self.positions


NETWORKS: dict[str, tuple[Callable[[], nn.Module], Arrays]] = {
    "resnet18": (lambda: resnet([2, 2, 2, 2], bottleneck=False), pretrained.image()),
    "mobilenetv2": (mobilenetv2, pretrained.image()),
    "minilm": (
        lambda: nn.Sequential(nn.Embedding(30522, 384), *encoder(384, 6)),
        {"input_ids": pretrained.text(1, 128)["input_ids"]},
    ),
    "resnet50": (lambda: resnet([3, 4, 6, 3], bottleneck=True), pretrained.image()),
    "vit-base": (lambda: nn.Sequential(Patches(768), *encoder(768, 12)), pretrained.image()),
}
