"""Figures of numbers: lengths, null distributions, terms, paths, rankings and scores."""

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
    label,
    legend_below,
    open_frame,
    say,
    thousands,
)
from metatest.report.summary import Chart
from metatest.report.text import number, score, share

_MOST_BARS = 20


def _bars(
    ax: Any,
    names: Sequence[str],
    values: Any,
    colours: Any,
    notes: Sequence[str],
    errors: Any = None,
    width: int = 44,
) -> None:
    rows = np.arange(len(names))
    ax.barh(rows, values, color=colours, xerr=errors, height=0.7, ecolor=DARK)
    ax.set_yticks(rows, [label(name, width) for name in names], fontsize=9)
    ends = np.maximum(np.asarray(values, dtype=float) + (0 if errors is None else np.asarray(errors)), 0)
    for row, end, note in zip(rows, ends, notes, strict=True):
        ax.annotate(note, (end, row), xytext=(4, 0), textcoords="offset points", va="center", fontsize=8.5)
    low = min(0.0, *values)
    span = max(ends.max() - low, 1e-9) if np.any(values) else 1
    ax.set_xlim(low - 0.02 * span * (low < 0), low + span * (1.04 + 0.02 * max(map(len, notes))))
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.axvline(0, color=DARK, linewidth=0.8)
    ax.locator_params(axis="x", nbins=5)
    thousands(ax.xaxis)
    open_frame(ax)


def _key(ax: Any, entries: Mapping[str, str]) -> None:
    from matplotlib.patches import Patch

    legend_below(ax, [Patch(color=colour, label=text) for text, colour in entries.items()], 2)


def lengths(values: Mapping[str, float], highlighted: Sequence[str] = ()) -> Chart:
    """The first length is the baseline."""

    def draw(ax: Any) -> None:
        saved = next(iter(values.values())) - np.array(list(values.values()))
        colours = [BLUE if name in highlighted else GREY for name in values]
        _bars(ax, list(values), saved, colours, [f"length {number(value)}" for value in values.values()])
        ax.set_xlabel("nats saved against one block (more is better)")

    return Chart("How much each model shortens the description of the network.", draw, (7, 1 + 0.42 * len(values)))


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
        ax.locator_params(axis="x", nbins=6)
        thousands(ax.xaxis)
        legend_below(ax)
        open_frame(ax)

    return Chart("The fit of the real labels, against that of the shuffled ones.", draw, (7, 3.2))


def top_terms(table: Frame) -> Chart:
    """`table` has name, saving, size, fold and module."""
    top = table.head(_MOST_BARS)

    def draw(ax: Any) -> None:
        if top.empty:
            return say(ax, "No term is significant.")
        notes = [f"{size} nodes, {number(fold)}x" for size, fold in zip(top["size"], top["fold"], strict=True)]
        _bars(ax, list(top["name"]), top["saving"], np.where(top["module"], BLUE, ORANGE), notes, width=52)
        ax.set_xlabel("nats saved by the term")
        return _key(ax, {"a connected module": BLUE, "enriched, but scattered": ORANGE})

    caption = "The best non-redundant terms, with their size and their edges as a multiple of those expected."
    return Chart(caption, draw, (8.5, 1.5 + 0.26 * max(len(top), 2)))


def ranking(table: Frame) -> Chart:
    """`table` has annotation, gain, noise, verdict and coverage."""
    top = table.head(2 * _MOST_BARS)

    def draw(ax: Any) -> None:
        notes = [
            f"{verdict}; labels {share(part)}" for verdict, part in zip(top["verdict"], top["coverage"], strict=True)
        ]
        colours = [{"explains": BLUE, "partial": ORANGE}.get(verdict, GREY) for verdict in top["verdict"]]
        _bars(ax, list(top["annotation"]), top["gain"], colours, notes, top["noise"], width=30)
        ax.set_xlabel("nats saved against shuffled labels")

    caption = (
        "The annotations, best first, with their verdict and the share of nodes labelled. Error bars show search noise."
    )
    return Chart(caption, draw, (7.5, 1 + 0.36 * max(len(top), 2)))


def scores(values: Mapping[str, float], chance: Mapping[str, float]) -> Chart:
    def draw(ax: Any) -> None:
        _bars(ax, list(values), list(values.values()), BLUE, [score(value) for value in values.values()])
        ax.plot(
            list(chance.values()),
            range(len(chance)),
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

    return Chart("Each score, beside its value by chance.", draw, (7, 2.9))


def neo_path(freed: Any, log_likelihood: Any, jumps: Any) -> Chart:
    def draw(ax: Any) -> None:
        x, y = np.asarray(freed), np.asarray(log_likelihood)
        for step in range(1, len(x)):
            ends = slice(step - 1, step + 1)
            ax.plot(x[ends], y[ends], **({"color": RED, "linestyle": "--"} if jumps[step] else {"color": BLUE}))
            if jumps[step]:
                text, middle = f"jump: {x[step] - x[step - 1]:,} nodes\nat once", (x[ends].mean(), y[ends].mean())
                ax.annotate(text, middle, xytext=(6, -6), va="top", textcoords="offset points", color=RED)
        ax.plot(x, y, "o", color=BLUE, markersize=5 if len(x) < 40 else 2)
        ax.annotate("the labels", (x[0], y[0]), xytext=(10, -9), textcoords="offset points")
        ax.set(xlabel="nodes freed from their labels", ylabel="log-likelihood (nats)")
        ax.margins(y=0.1)
        if len(x) == 1:
            ax.set(xlim=(-0.1, 2), ylim=(y[0] - 1, y[0] + 1))
        ax.xaxis.get_major_locator().set_params(integer=True)
        thousands(ax.yaxis)
        open_frame(ax)

    caption = (
        "The neoSBM path. A smooth rise means that the labels lie on the slope of the network's best partition; "
        "a jump, that they mark a different one."
    )
    return Chart(caption, draw)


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

    return Chart(f"Mean {ylabel}. The bands span one standard deviation either way.", draw, (7, 4.2))
