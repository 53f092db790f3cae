"""Figures of numbers: lengths, null distributions, scores and curves."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from metatest.model.arrays import Floats, Frame
from metatest.report.style import (
    BLUE,
    DARK,
    GREY,
    MARKERS,
    ORANGE,
    PALETTE,
    RED,
    SMALL,
    label,
    legend_below,
    open_frame,
    thousands,
)
from metatest.report.summary import FIGURE_WIDTH, Chart
from metatest.report.text import number, score

_NAME_WIDTH = 66  # characters of small text across a figure
_BAR_INCHES, _LINE_INCHES = 0.19, 0.16


def bars(
    ax: Any, names: Sequence[str], values: Any, colours: Any, notes: Sequence[str], intervals: Any = None
) -> Floats:
    """Horizontal bars, each under its name and followed by its note. `intervals` has a low and a high for each.

    With the names above the bars, a narrow figure has room for both. `bars_size` gives the figure's size.
    Returns each bar's place on the vertical axis.
    """
    values = np.asarray(values, dtype=float)
    lines = [label(name, _NAME_WIDTH, 2) for name in names]
    rows = np.cumsum([_BAR_INCHES + _LINE_INCHES * (text.count("\n") + 1) for text in lines])
    height = 0.7 * _BAR_INCHES
    ax.barh(rows, values, color=colours, height=height)
    low, ends = min(0.0, *values), np.maximum(values, 0)
    if intervals is not None:
        lows, highs = np.asarray(intervals, dtype=float).T
        ax.hlines(rows, lows, highs, color=DARK, linewidth=1.2)
        ends = np.fmax(ends, highs)
    for row, end, text, note in zip(rows, ends, lines, notes, strict=True):
        place = {"xycoords": ("axes fraction", "data"), "xytext": (2, 0.5), "textcoords": "offset points"}
        ax.annotate(text, (0, row - height / 2), va="bottom", fontsize=SMALL, in_layout=False, **place)
        place = {"xytext": (4, -0.5), "textcoords": "offset points"}
        ax.annotate(note, (end, row), va="center", fontsize=SMALL, color=DARK, in_layout=False, **place)
    # Each note needs its share of the width to the right of its bar.
    room = np.array([max(1 - (len(note) + 2) / _NAME_WIDTH, 0.3) for note in notes])
    ax.set_xlim(low, low + (((ends - low) / room).max() or 1))
    ax.set_ylim(rows[-1] + _BAR_INCHES, _BAR_INCHES / 2)
    ax.set_yticks([])
    ax.locator_params(axis="x", nbins=5)
    thousands(ax.xaxis)
    ax.spines[["top", "right", "left"]].set_visible(False)
    return rows


def bars_size(names: Sequence[str], with_key: bool = False) -> tuple[float, float]:
    n_lines = sum(label(name, _NAME_WIDTH, 2).count("\n") + 1 for name in names)
    margins = 1.0 if with_key else 0.65
    return FIGURE_WIDTH, margins + max(_BAR_INCHES * len(names) + _LINE_INCHES * n_lines, 0.5)


def key(ax: Any, entries: Mapping[str, str], columns: int = 2) -> None:
    """A legend of colours, by their meaning."""
    from matplotlib.patches import Patch

    legend_below(ax, [Patch(color=colour, label=text) for text, colour in entries.items()], columns)


def share_axis(ax: Any, meaning: str) -> None:
    """From 0 to 100%, with room for the note of a full bar."""
    ax.set_xlim(0, max(1.0, ax.get_xlim()[1]))
    ax.set_xticks(np.linspace(0, 1, 5), ["0%", "25%", "50%", "75%", "100%"])
    ax.spines["bottom"].set_bounds(0, 1)
    ax.set_xlabel(meaning)


def lengths(values: Mapping[str, float], highlighted: Sequence[str] = ()) -> Chart:
    def draw(ax: Any) -> None:
        colours = [BLUE if name in highlighted else GREY for name in values]
        bars(ax, list(values), list(values.values()), colours, [number(value) for value in values.values()])
        ax.set_xlabel("nats needed to describe the network (shorter is better)")

    caption = "The length of the network's description under each model. A better model needs a shorter one."
    return Chart(caption, draw, bars_size(list(values)))


def null_distribution(values: Floats, observed: float, pvalue: str) -> Chart:
    def draw(ax: Any) -> None:
        low, high = min(float(values.min()), observed), max(float(values.max()), observed)
        span = max(high - low, 1e-3 * abs(high), 1e-3) if high - low < 1e-6 else high - low
        # At least a visible sliver, however far away the observed value lies.
        step = max(float(np.ptp(values)) / 40, span / 150)
        ax.hist(
            values,
            np.arange(values.min() - step / 2, values.max() + step * 1.5, step),
            color=GREY,
            label="shuffled labels",
        )
        ax.axvline(observed, color=RED, linewidth=2, label=f"the real labels ({pvalue})")
        ax.set(
            xlim=(low - span / 20, high + span / 20),
            xlabel="block-model entropy (nats; lower fits better)",
            ylabel="shuffles",
        )
        ax.locator_params(axis="x", nbins=4)
        thousands(ax.xaxis)
        legend_below(ax, columns=2)
        open_frame(ax)

    return Chart("The fit of the real labels, against that of the shuffled ones.", draw, (FIGURE_WIDTH, 3.0))


def scores(values: Mapping[str, float], chance: Mapping[str, float]) -> Chart:
    def draw(ax: Any) -> None:
        rows = bars(ax, list(values), list(values.values()), BLUE, [score(value) for value in values.values()])
        ax.plot(
            list(chance.values()),
            rows[: len(chance)],
            "D",
            color=ORANGE,
            label="after shuffling",
            clip_on=False,
        )
        ax.set(
            xlim=(min(0, *values.values(), *chance.values()) - 0.01, 1.08),
            xlabel="agreement (1 is identical)",
        )
        legend_below(ax)

    return Chart("Each score, beside its value by chance.", draw, bars_size(list(values), with_key=True))


def curves(
    table: Frame, x: str, y: str, series: str, xlabel: str, ylabel: str, mark: tuple[float, str] | None = None
) -> Chart:
    """Each series' mean against x, in a band of one standard deviation."""

    def draw(ax: Any) -> None:
        handles = []
        for index, (name, rows) in enumerate(table.groupby(series, sort=False)):
            means, spread = rows.groupby(x)[y].mean(), rows.groupby(x)[y].std().fillna(0)
            colour, marker = PALETTE[index % 7], MARKERS[(index + index // 7) % len(MARKERS)]
            handles += ax.plot(means.index, means, color=colour, marker=marker, markersize=4.5, label=label(name, 24))
            ax.fill_between(means.index, means - spread, means + spread, color=colour, alpha=0.15, linewidth=0)
        if mark:
            handles.append(ax.axvline(mark[0], color=GREY, linestyle=":", label=mark[1]))
        ax.set(xlabel=xlabel, ylabel=ylabel, ylim=(min(table[y].min(), 0) - 0.04, 1.04))
        legend_below(ax, handles)
        open_frame(ax)

    return Chart(f"Mean {ylabel}. The bands span one standard deviation either way.", draw, (FIGURE_WIDTH, 4.0))
