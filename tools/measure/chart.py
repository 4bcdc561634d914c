"""Draws Tachy's speed over its peers' as bars."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import matplotlib.pyplot as plt

# By thread count, model and peer.
SpeedUps = Mapping[int, Mapping[str, Mapping[str, float]]]
PEERS = {"onnxruntime": ("ONNX Runtime", "#0072b2"), "openvino": ("OpenVINO", "#e69f00"), "ncnn": ("ncnn", "#009e73")}
BAR = 0.27


def draw(speed_ups: SpeedUps, path: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.family": "sans-serif", "font.size": 9})
    figure, panels = plt.subplots(1, len(speed_ups), figsize=(9, 4.6), sharex=True, sharey=True, squeeze=False)
    for panel, (threads, models) in zip(panels[0], speed_ups.items(), strict=True):
        for place, (peer, (label, colour)) in enumerate(PEERS.items()):
            bars = {row + BAR * (place - 1): model[peer] for row, model in enumerate(models.values()) if peer in model}
            drawn = panel.barh(list(bars), list(bars.values()), BAR, color=colour, label=label)
            panel.bar_label(drawn, fmt="%.2f", padding=2, fontsize=7)
        panel.axvline(1, color="black", linewidth=0.8)
        panel.set(title=f"{threads} thread{'s' * (threads > 1)}", xlabel="Tachy's speed over the peer's")
        panel.set_yticks(range(len(models)), list(models))
        panel.spines[["top", "right"]].set_visible(False)
    panels[0][0].invert_yaxis()
    figure.legend(*panels[0][0].get_legend_handles_labels(), loc="upper center", ncols=len(PEERS), frameon=False)
    figure.savefig(path, bbox_inches="tight", metadata={"Date": None, "Creator": None})
