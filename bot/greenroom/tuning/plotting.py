"""Drawing what the knobs do: a row of three charts for each setting."""

import io
import warnings
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from greenroom.prompt.text import INVISIBLE
from greenroom.tuning.probing import Insight

KEPT, CUT, OWN = "#2a78b5", "#e08a3c", "#444444"
MOST_TOKENS = 32


def draw(insights: Sequence[Insight]) -> bytes:
    """A PNG."""
    figure = Figure(figsize=(14, 0.3 + 2.7 * len(insights)), layout="constrained")
    rows = figure.subplots(len(insights), 3, squeeze=False, width_ratios=(3, 5, 2.4))
    for (first, along, repeats), insight in zip(rows, insights, strict=True):
        _first_token(first, insight)
        _along(along, insight)
        _repeats(repeats, insight)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    picture = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the font lacks most scripts, and would say so for each letter
        figure.savefig(picture, format="png", dpi=90)
    return picture.getvalue()


def _first_token(axes: Axes, insight: Insight) -> None:
    names, odds = zip(*insight.first, strict=True)
    _, own, shaped, final = zip(*odds, strict=True)
    places, cut = np.arange(len(names)), np.equal(final, 0)
    axes.bar(places, final, color=KEPT, label="kept")
    if cut.any():
        axes.bar(places[cut], np.array(shaped)[cut], color=CUT, label="cut away")
    axes.plot(places, own, "_", color=OWN, markersize=12, label="the model's own")
    axes.set_xticks(places, _labels(names), rotation=60, ha="right", rotation_mode="anchor")
    axes.set_title(f"The first token: {np.array(shaped)[cut].sum():.0%} is cut away", loc="left", fontsize=10)
    axes.set_ylabel(_labels([insight.label], 40)[0], fontsize=12, fontweight="bold")
    axes.legend(frameon=False, fontsize=9, loc="upper center")


def _along(axes: Axes, insight: Insight) -> None:
    shown = insight.along[:MOST_TOKENS]
    axes.bar(range(len(shown)), [probability for _, probability in shown], color=KEPT)
    axes.set_xticks(
        range(len(shown)), _labels([name for name, _ in shown]), rotation=60, ha="right", rotation_mode="anchor"
    )
    axes.set(ylim=(0, 1), xlim=(-1, max(len(shown), 12)))
    axes.set_title("The model's probability for each token of the first sample", loc="left", fontsize=10)


def _repeats(axes: Axes, insight: Insight) -> None:
    places = np.arange(len(insight.repeats))
    axes.set_title("Word pairs repeated in a long text", loc="left", fontsize=10)
    if not insight.repeats:
        axes.set(xticks=[], yticks=[])
        axes.text(0.5, 0.5, "None, even with no penalty", ha="center", transform=axes.transAxes)
        return
    names, without, with_it = zip(*insight.repeats, strict=True)
    axes.barh(places - 0.2, without, 0.4, color=CUT, label="no penalty")
    axes.barh(places + 0.2, with_it, 0.4, color=KEPT, label=insight.penalty.replace(", ", "\n"))
    axes.set_yticks(places, _labels(names, 24))
    axes.set_ylim(len(names) + 1.5, -0.6)
    axes.locator_params("x", integer=True)
    axes.legend(frameon=False, fontsize=9, loc="lower left")


def _labels(texts: Sequence[str], longest: int = 14) -> list[str]:
    """A dollar sign would start a formula."""
    visible = (INVISIBLE.sub("", text).replace("\n", "↵").strip()[:longest] or "·" for text in texts)
    return [text.replace("$", r"\$") for text in visible]
