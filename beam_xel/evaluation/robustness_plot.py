"""Draws F1 against the character error rate."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MultipleLocator, PercentFormatter

from beam_xel.evaluation.robustness import Point, mean_curve


def plot(curves: Mapping[str, Sequence[Point]], path: Path) -> None:
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for axes, field, title in zip(panels, ("link_f1", "ner_f1"), ("Link", "NER"), strict=True):
        for name, points in {**curves, "mean": mean_curve(curves)}.items():
            rates, values = ([getattr(p, key) for p in points] for key in ("error_rate", field))
            style = {"color": "black", "marker": "o"} if name == "mean" else {"linewidth": 0.9}
            axes.plot(rates, values, label=name, **style)
        axes.set(title=f"{title} F1", xlabel="Character error rate added", ylim=(0, 1))
        axes.xaxis.set_major_locator(MultipleLocator(0.05))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    figure.legend(handles=panels[0].get_lines(), loc="outside right center", frameon=False)
    # Text stays text, and the same figures give the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "beam-xel"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
