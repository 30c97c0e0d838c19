"""Draws docs/speed.svg from the GPU rows of docs/speed.md that have a target."""

import re
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

DOCS = Path(__file__).parents[2] / "docs"
ROW = re.compile(r"^\| ([^|]+) \| [\d.]+ \| [A-Za-z][^|]+ \| ([\d.]+) \| ([\d.]+)( \(short\))? \|$", re.MULTILINE)
MET, SHORT = "#2a7ab0", "#d9822b"


def draw() -> None:
    on_gpu = (DOCS / "speed.md").read_text(encoding="utf-8").partition("## The CPU back end")[0]
    names, ratios, targets, shortfalls = zip(*ROW.findall(on_gpu))
    figure = Figure(figsize=(9, 1 + 0.2 * len(names)), layout="tight")
    axes = figure.subplots()
    colours = [SHORT if is_short else MET for is_short in shortfalls]
    axes.barh(names, [float(ratio) - 1 for ratio in ratios], left=1, color=colours)
    axes.axvline(1, color="grey", linewidth=0.5)
    for place, (ratio, colour) in enumerate(zip(ratios, colours)):
        axes.text(1.01, place, ratio, color=colour, fontsize=8, va="center", transform=axes.get_yaxis_transform())
    axes.scatter(list(map(float, targets)), names, marker="|", color="black", label="target", zorder=3)
    ticks = [0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000]
    axes.set(
        xscale="log",
        xlim=(ticks[0], ticks[-1]),
        ylim=(len(names), -1),
        xlabel="The fastest peer's time over Graft's; orange is short of its target",
    )
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.tick_params(labelsize=8)
    axes.legend()
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "graft"}):
        figure.savefig(DOCS / "speed.svg", metadata={"Date": None})
