"""Figures of two partitions side by side: on the adjacency matrix, as a table, and on the network."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from metatest.model.arrays import UNLABELLED, Frame, Ints
from metatest.report.style import DARK, GREY, MARKERS, PALETTE, label
from metatest.report.summary import Chart

MOST_DRAWN_NODES = 300
_PIXELS = 450
_MOST_NAMED = 30


def _ordered(groups: Frame, guide: Frame | None = None) -> tuple[Ints, list[str]]:
    """Number groups from the largest, or so that they follow the guide's groups. "" is unlabelled."""
    sizes = groups[groups != ""].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    names = list(sizes.index)
    if guide is not None:
        places = guide.groupby(groups.to_numpy()).median()
        names.sort(key=places.to_dict().__getitem__)
    codes = groups.map(dict(zip(names, range(len(names)), strict=True))).fillna(UNLABELLED)
    return codes.to_numpy(dtype=np.int64), [str(name) for name in names]


def _panels(partitions: Mapping[str, Frame]) -> list[tuple[str, Ints, list[str]]]:
    """The last partition is ordered by size, and the others follow it, so that like sits beside like."""
    import pandas as pd

    *others, (title, groups) = partitions.items()
    last = (title, *_ordered(groups))
    return [*((name, *_ordered(other, pd.Series(last[1]))) for name, other in others), last]


def adjacency(edges: Ints, partitions: Mapping[str, Frame]) -> Chart:
    def draw(ax: Any) -> None:
        panels = _panels(partitions)
        n = len(panels[0][1])
        pixels, degree = min(n, _PIXELS), np.bincount(edges.ravel(), minlength=n)
        for index, (title, codes, names) in enumerate(panels):
            left = index * 1.08
            codes = np.where(codes == UNLABELLED, len(names), codes)
            place = np.argsort(np.lexsort((-degree, panels[-1][1], codes))) * pixels // n
            image = np.zeros((pixels, pixels))
            np.add.at(image, tuple(place[edges].T), 1)
            image += image.T
            # A lone edge stays visible, and dense blocks still stand out.
            shade = np.where(image > 0, 0.4 + 0.6 * np.minimum(image / np.quantile(image[image > 0], 0.95), 1) ** 2, 0)
            ax.imshow(shade, cmap="Blues", vmin=0.03, vmax=1, extent=(left, left + 1, 1, 0), interpolation="none")
            bounds = np.cumsum(np.bincount(codes))[:-1] / n
            for bound in bounds if len(bounds) < _MOST_NAMED else bounds[len(names) - 1 :]:
                ax.plot(
                    [left, left + 1, np.nan, left + bound, left + bound],
                    [bound, bound, np.nan, 0, 1],
                    color=PALETTE[1],
                    linewidth=0.7,
                )
            ax.plot(np.array([0, 1, 1, 0, 0]) + left, [0, 0, 1, 1, 0], color=DARK, linewidth=0.8)
            rest = "; unlabelled last" if codes.max() == len(names) else ""
            ax.text(left + 0.5, -0.02, f"{title} ({len(names):,}{rest})", ha="center", va="bottom")
        ax.set(xlim=(-0.01, len(panels) * 1.08 - 0.07), ylim=(1.01, -0.08))
        ax.set_axis_off()

    caption = (
        "The adjacency matrix with nodes sorted into groups. Groups that explain the edges form "
        "dark, or empty, rectangles."
    )
    return Chart(caption, draw, (4.4 * len(partitions), 4.5))


def contingency(cells: Frame, row_title: str, column_title: str) -> Chart:
    """`cells` has three columns: a row's name, a column's name, and the number of nodes in both."""
    cells = cells.set_axis(["row", "column", "nodes"], axis=1)
    n_rows, n_columns = cells["row"].nunique(), cells["column"].nunique()

    def draw(ax: Any) -> None:
        columns = cells.groupby("column")["nodes"].sum().sort_values(ascending=False, kind="stable").index
        x = columns.get_indexer(cells["column"])
        main = cells.assign(x=x).sort_values("nodes", ascending=False, kind="stable").drop_duplicates("row")
        rows = main.sort_values("x", kind="stable").set_index("row").index
        y = rows.get_indexer(cells["row"])
        shares = (cells["nodes"] / cells.groupby("row")["nodes"].transform("sum")).to_numpy()
        if max(n_rows, n_columns) <= _MOST_NAMED:
            image = np.zeros((n_rows, n_columns))
            image[y, x] = shares
            marks = ax.imshow(image, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
            for column, row, count, part in zip(x, y, cells["nodes"], shares, strict=True):
                colour = "white" if part > 0.55 else DARK
                ax.text(
                    column,
                    row,
                    f"{count:,}",
                    ha="center",
                    va="center",
                    color=colour,
                    fontsize=9 if n_columns < 15 else 6,
                )
        else:
            order = np.argsort(shares, kind="stable")
            sizes = np.clip(cells["nodes"].to_numpy()[order] * min(3.0, 900 / n_rows), 1.5, 150)
            marks = ax.scatter(
                x[order],
                y[order],
                sizes,
                shares[order],
                cmap="viridis_r",
                vmin=0,
                vmax=1,
                linewidths=0,
                rasterized=len(x) > 3000,
            )
            ax.invert_yaxis()
        for axis, names, title, width in (
            (ax.xaxis, columns, column_title, 20),
            (ax.yaxis, rows, row_title, 34),
        ):
            named = len(names) <= _MOST_NAMED
            axis.set_ticks(range(len(names) * named), [label(name, width) for name in names if named], fontsize=9)
            axis.set_label_text(label(title) if named else f"{label(title)} ({len(names):,})")
        if n_columns <= _MOST_NAMED and sum(len(str(name)) + 1 for name in columns) > 45:
            ax.tick_params(axis="x", labelrotation=90)
        ax.figure.colorbar(marks, ax=ax, label="share of the row's nodes")

    caption = "How the nodes of each row's group are spread over the columns' groups."
    if max(n_rows, n_columns) > _MOST_NAMED:
        caption += " A dot's area grows with its nodes, and each row is placed by its main column."
    return Chart(caption, draw, (7.5, min(2.4 + 0.2 * n_rows, 6)))


def network(edges: Ints, partitions: Mapping[str, Frame]) -> Chart:
    def draw(ax: Any) -> None:
        from matplotlib.collections import LineCollection

        panels = _panels(partitions)
        points = _layout(edges, len(panels[0][1]))
        size = float(np.clip(3000 / len(points), 14, 90))
        for index, (title, codes, names) in enumerate(panels):
            xy = points + np.array([index * 1.15, 0])
            ax.add_collection(LineCollection(list(xy[edges]), colors="#C8C8C8", linewidths=0.5, zorder=1))
            handles = []
            for code in np.unique(codes):
                # Colour and shape turn at different rates, which tells 56 groups apart.
                look = {
                    "color": PALETTE[code % len(PALETTE)],
                    "marker": MARKERS[code % len(MARKERS)],
                    "label": label([*names, ""][code], 22),
                }
                if code == UNLABELLED:
                    look = {"color": "white", "marker": "o", "label": "unlabelled"}
                handles.append(
                    ax.scatter(*xy[codes == code].T, s=size, edgecolors=GREY, linewidths=0.5, zorder=2, **look)
                )
            ax.text(index * 1.15 + 0.5, 1.06, f"{title} ({len(names):,})", ha="center")
            if 1 < len(handles) <= 12:
                anchor = {"bbox_to_anchor": (index * 1.15 + 0.5, -0.03), "bbox_transform": ax.transData}
                columns = 2 if max(map(len, names)) > 6 else 6
                ax.add_artist(
                    ax.legend(
                        handles=handles,
                        loc="upper center",
                        ncols=columns,
                        frameon=False,
                        fontsize=8,
                        columnspacing=1,
                        handletextpad=0.2,
                        **anchor,
                    )
                )
                ax.legend_ = None
        most = max((len(names) for _, _, names in panels if len(names) <= 12), default=0)
        ax.set(xlim=(-0.05, len(panels) * 1.15 - 0.1), ylim=(-0.12 - 0.03 * most, 1.12))
        ax.set_axis_off()

    return Chart(
        "The network in one layout, with each group in its own colour and shape.",
        draw,
        (4.4 * len(partitions), 4.8),
    )


def _layout(edges: Ints, n_nodes: int) -> Any:
    import networkx as nx

    graph = nx.empty_graph(n_nodes)
    graph.add_edges_from(edges.tolist(), weight=1.0)
    # A weak tie to one extra node keeps separate components from flying apart.
    graph.add_edges_from(((n_nodes, node) for node in range(n_nodes)), weight=0.03)
    places = nx.spring_layout(graph, seed=1, iterations=200)
    points = np.array([places[node] for node in range(n_nodes)])
    return (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
