#!/usr/bin/env python3
"""Train the denoising U-Net that `tachy demo` embeds, on pictures made here.

Needs torch and onnx. The default run takes a few minutes on two cores.
"""

from __future__ import annotations

import argparse
import math
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

MODEL = Path(__file__).resolve().parent.parent / "src/bin/tachy/demo/denoiser.onnx"
PATCH = 64
BATCH = 16
NOISE_RANGE = (0.05, 0.2)


def conv(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU())


def upsample(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, 4 * outputs, 1), nn.PixelShuffle(2))


class UNet(nn.Module):
    """Predicts the noise at three scales and subtracts it. Sizes are multiples of 4."""

    def __init__(self) -> None:
        super().__init__()
        self.encode1 = nn.Sequential(conv(3, 16), conv(16, 16))
        self.encode2 = nn.Sequential(nn.MaxPool2d(2), conv(16, 32), conv(32, 32))
        self.bottom = nn.Sequential(nn.MaxPool2d(2), conv(32, 40), conv(40, 40), upsample(40, 16))
        self.decode2 = nn.Sequential(conv(48, 32), upsample(32, 16))
        self.decode1 = nn.Sequential(conv(32, 16), nn.Conv2d(16, 3, 3, padding=1))

    def forward(self, noisy: Tensor) -> Tensor:
        full = self.encode1(noisy - 0.5)
        half = self.encode2(full)
        half = self.decode2(torch.cat([self.bottom(half), half], 1))
        noise: Tensor = self.decode1(torch.cat([half, full], 1))
        return (noisy - noise).clamp(0, 1)


def uniform(low: float, high: float, channels: int = 1) -> Tensor:
    return low + (high - low) * torch.rand(BATCH, channels, 1, 1)


def pictures() -> Tensor:
    """Shaded ellipses, boxes and stripes with soft edges, over a gradient."""
    axis = torch.arange(PATCH, dtype=torch.float32)
    y, x = torch.meshgrid(axis, axis, indexing="ij")

    def shading() -> Tensor:
        slope = uniform(-1, 1, 3) * x + uniform(-1, 1, 3) * y
        return uniform(0, 1, 3) + slope * uniform(0, 0.006)

    picture = shading()
    for _ in range(7):
        angle = uniform(0, math.pi)
        dx, dy = x - uniform(0, PATCH), y - uniform(0, PATCH)
        u, v = dx * angle.cos() + dy * angle.sin(), dy * angle.cos() - dx * angle.sin()
        size, aspect = uniform(1, 6) ** 2, uniform(0.5, 2)
        ellipse = torch.hypot(u, v * aspect) - size
        box = torch.maximum(u.abs() - size, v.abs() - uniform(1, 5) ** 2)
        distance = torch.where(uniform(0, 1) < 0.5, ellipse, box)
        cover = (0.5 - distance).clamp(0, 1) * (uniform(0, 1) < 0.7)
        stripes = (uniform(0, 1) < 0.2) * uniform(0, 0.2) * (u * uniform(0.2, 1)).sin()
        picture = torch.lerp(picture, shading() + stripes, cover)
    return picture.clamp(0, 1)


def train(steps: int) -> UNet:
    net = UNet()
    optimizer = torch.optim.Adam(net.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=steps, pct_start=0.1)
    for step in range(steps):
        clean = pictures()
        noisy = (clean + uniform(*NOISE_RANGE) * torch.randn_like(clean)).clamp(0, 1)
        error = functional.mse_loss(net(noisy), clean)
        optimizer.zero_grad()
        torch.autograd.backward(error.log())
        nn.utils.clip_grad_norm_(net.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        if step % 250 == 0 or step == steps - 1:
            print(f"step {step}: {-10 * math.log10(error.item()):.1f} dB", flush=True)
    return net.eval()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=5000)
    parser.add_argument("--output", type=Path, default=MODEL)
    args = parser.parse_args()
    torch.manual_seed(0)
    free = {0: "batch", 2: "height", 3: "width"}
    torch.onnx.export(
        train(args.steps),
        (torch.zeros(1, 3, PATCH, PATCH),),
        str(args.output),
        input_names=["noisy"],
        output_names=["clean"],
        dynamic_axes={"noisy": free, "clean": free},
        opset_version=17,
        dynamo=False,
    )
    print(f"{args.output}: {args.output.stat().st_size} bytes")


if __name__ == "__main__":
    main()
