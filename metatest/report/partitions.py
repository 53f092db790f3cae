"""Figures of how groups of nodes relate to each other, and to the values of a numeric annotation."""

from __future__ import annotations

from typing import Any

import numpy as np

from metatest.model.arrays import Frame
from metatest.report import charts
from metatest.report.style import BLUE, DARK, GREY, PALE_BLUE, SMALL, annotated_grid, label, open_frame
from metatest.report.summary import FIGURE_WIDTH, Chart
from metatest.report.text import plural, shorten, visible

# The most that fit a figure with their names and numbers legible.
_GRID_ROWS, _GRID_COLUMNS = 20, 12
_MOST_BARS = 12
_MOST_BOXES = 20
_LOG_SPAN = 100  # values that differ by more than this factor get a logarithmic axis


def contingency(cells: Frame, row_title: str, column_title: str, column_noun: str = "") -> Chart:
    """`cells` has three columns: a row's name, a column's name, and the number of nodes in both.

    `column_noun` goes before a column's name, as in "block 3".
    """
    cells = cells.set_axis(["row", "column", "nodes"], axis=1).sort_values("nodes", ascending=False, kind="stable")
    if cells["row"].nunique() <= _GRID_ROWS and cells["column"].nunique() <= _GRID_COLUMNS:
        return _whole_table(cells, row_title, column_title)
    return _largest_rows(cells, row_title, column_title, column_noun)


def _whole_table(cells: Frame, row_title: str, column_title: str) -> Chart:
    table = cells.pivot(index="row", columns="column", values="nodes").fillna(0).astype(int)
    table = table.iloc[:, np.argsort(-table.to_numpy().sum(axis=0), kind="stable")]
    table = table.iloc[np.argsort(table.to_numpy().argmax(axis=1), kind="stable")]
    counts = table.to_numpy()
    rows, columns = [label(name, 22, 2) for name in table.index], [label(name, 22, 2) for name in table.columns]
    slanted = max(map(len, columns)) * len(columns) > 36

    def draw(ax: Any) -> None:
        texts = np.where(counts > 0, counts.astype(str), "")
        mesh = annotated_grid(ax, counts / counts.sum(axis=1, keepdims=True), texts)
        slant: Any = {"rotation": 50, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
        ax.set_yticks(range(len(rows)), rows, fontsize=SMALL)
        ax.set_xticks(range(len(columns)), columns, fontsize=SMALL, **slant)
        ax.set(xlabel=label(column_title), ylabel=label(row_title))
        key = ax.figure.colorbar(mesh, ax=ax, label="share of the row", format="{x:.0%}", ticks=[0, 0.5, 1], aspect=12)
        key.outline.set_visible(False)

    row_height = 0.32 if any("\n" in name for name in rows) else 0.22
    height = max(row_height * len(rows), 1.3) + (1.7 if slanted else 0.7)
    caption = "The number of nodes in each pair of groups. A row with one strong cell stays together."
    return Chart(caption, draw, (FIGURE_WIDTH, height))


def _largest_rows(cells: Frame, row_title: str, column_title: str, column_noun: str) -> Chart:
    rows = cells.assign(second=cells["nodes"].where(cells.groupby("row").cumcount() == 1, 0)).groupby("row")
    table = rows.agg(size=("nodes", "sum"), first=("nodes", "max"), second=("second", "max"), main=("column", "first"))
    top = table.sort_values("size", ascending=False, kind="stable").head(_MOST_BARS)
    names = [
        f"{shorten(visible(name), 80)}: {first:,} of {size:,} in {f'{column_noun} {shorten(str(main), 30)}'.strip()}"
        for name, first, size, main in zip(top.index, top["first"], top["size"], top["main"], strict=True)
    ]

    def draw(ax: Any) -> None:
        places = charts.bars(ax, names, np.ones(len(top)), "#dddddd", [""] * len(top))
        for nodes, colour in ((top["first"] + top["second"], PALE_BLUE), (top["first"], BLUE)):
            ax.barh(places, nodes / top["size"], color=colour, height=ax.patches[0].get_height())
        ax.set(xlim=(0, 1), xlabel="share of the group's nodes")
        ax.xaxis.set_major_formatter("{x:.0%}")
        noun = column_noun or "group"
        charts.key(ax, {f"its main {noun}": BLUE, "its second": PALE_BLUE, "all others": "#dddddd"}, 3)

    which = f"{len(top)} largest of the {len(table):,} groups" if len(top) < len(table) else "groups"
    together = int((2 * table["first"] > table["size"]).sum())
    caption = (
        f"How the {which} ({row_title}) are spread over {plural(cells['column'].nunique(), 'other')} "
        f"({column_title}). In all, {plural(together, 'keeps', 'keep')} more than half of the nodes together."
    )
    return Chart(caption, draw, charts.bars_size(names, with_key=True))


def values_by_block(nodes: Frame, name: str) -> Chart:
    """`nodes` has block and value, and no missing values."""
    groups = nodes.groupby("block")["value"]
    largest = groups.size().sort_values(ascending=False, kind="stable").head(_MOST_BOXES).index
    order = groups.median()[largest].sort_values(kind="stable").index

    def draw(ax: Any) -> None:
        for row, block in enumerate(order):
            values = groups.get_group(block)
            lowest, low, median, high, highest = values.quantile([0.05, 0.25, 0.5, 0.75, 0.95])
            ax.hlines([row, row], [lowest, low], [highest, high], colors=[DARK, PALE_BLUE], linewidths=[0.8, 7])
            ax.plot(median, row, "o", color=BLUE, markersize=5)
        ax.axvline(nodes["value"].median(), color=GREY, linestyle=":", zorder=0)
        if 0 < nodes["value"].min() < nodes["value"].max() / _LOG_SPAN:
            ax.set_xscale("log")
            ax.xaxis.set_major_formatter("{x:,.10g}")
            ax.tick_params(axis="x", which="minor", labelbottom=False)
        ticks = [f"block {block} ({plural(len(groups.get_group(block)), 'node')})" for block in order]
        ax.set_yticks(range(len(order)), ticks, fontsize=SMALL)
        ax.set(xlabel=label(name), ylim=(-0.7, len(order) - 0.3))
        open_frame(ax)

    which = "each block"
    if len(order) < groups.ngroups:
        which = f"the {len(order)} blocks that have the most values, of {groups.ngroups:,} with any"
    caption = (
        f"The values of {name} in {which}. A dot is the median, its bar holds the middle half of the nodes, and its "
        "line 90% of them. The dotted line is the median of all nodes."
    )
    return Chart(caption, draw, (FIGURE_WIDTH, 0.9 + 0.2 * max(len(order), 3)))
