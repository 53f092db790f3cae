"""Figures of the edges themselves, with the nodes in groups: as a matrix, and as a drawing."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from metatest.model.arrays import Floats, Frame, Ints, Series
from metatest.report.style import DARK, MARKERS, ORANGE, PALETTE, SMALL, label
from metatest.report.summary import FIGURE_WIDTH, Chart

if TYPE_CHECKING:
    from metatest.analyses.result import NetworkRecord

# Past these, a drawing of the nodes is a hairball.
_MOST_DRAWN_NODES, _MOST_DRAWN_EDGES = 300, 1500
_CELLS = 300  # across the matrix: about one to a pixel on the page
_NAMED_SHARE = 0.045  # a group with this share of an axis has room for its name
_MOST_IN_KEY = 12
_EDGE_COLOUR = "#C0C0C0"
_ABOVE = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "frameon": False, "fontsize": SMALL}


@dataclass(frozen=True)
class _Groups:
    """Numbered from the largest, or in the order of their values. Unlabelled nodes are the last group."""

    noun: str
    codes: Ints
    names: list[str]
    n_labelled_groups: int

    @classmethod
    def of(cls, column: Series, values: Series | None = None) -> _Groups:
        import pandas as pd

        sizes = column[column != ""].value_counts().sort_index().sort_values(ascending=False, kind="stable")
        if values is not None:
            sizes = sizes[values.groupby(column).median()[sizes.index].sort_values(kind="stable").index]
        codes = pd.Index(sizes.index).get_indexer(pd.Index(column))
        names = [*map(str, sizes.index), "unlabelled"]
        return cls(str(column.name), np.where(codes < 0, len(sizes), codes), names, len(sizes))


def edge_charts(network: NetworkRecord | None, nodes: Frame) -> dict[str, Chart]:
    """By label and by block. With labels, the figures by block have `_blocks` after their names."""
    if network is None or network.nodes is None or network.edges is None:
        return {}
    ordered = nodes.set_index("node").loc[list(network.nodes)]
    suffixes = {"label": "", "block": "_blocks"} if "label" in nodes else {"block": ""}
    values = {"label": ordered.get("value"), "block": None}
    groups = {suffix: _Groups.of(ordered[column], values[column]) for column, suffix in suffixes.items()}
    blocks = ordered["block"].to_numpy()
    charts = {f"adjacency{suffix}": _adjacency(network, grouping, blocks) for suffix, grouping in groups.items()}
    if network.n_nodes <= _MOST_DRAWN_NODES and network.n_edges <= _MOST_DRAWN_EDGES:
        charts |= {f"network{suffix}": _drawing(network, grouping) for suffix, grouping in groups.items()}
    return charts


def _adjacency(network: NetworkRecord, groups: _Groups, blocks: Ints) -> Chart:
    def draw(ax: Any) -> None:
        from matplotlib import colormaps
        from matplotlib.colors import ListedColormap, LogNorm
        from matplotlib.ticker import LogLocator, NullFormatter

        assert network.edges is not None
        order = np.lexsort((-np.bincount(network.edges.ravel(), minlength=len(blocks)), blocks, groups.codes))
        rows, columns, titles = order, order, ("nodes", "nodes")
        if network.sides is not None:
            rows, columns = (order[network.sides[order] == side] for side in (0, 1))
            titles = ("nodes of the first side", "nodes of the second side")
        elif network.directed:
            titles = ("from: nodes", "to: nodes")
        image = _binned(network, rows, columns)
        low, high = float(np.nanmin(image)), float(np.nanmax(image))
        shades = colormaps["Blues"](np.linspace(0.45, 1, 32))  # a lone edge must stay visible
        blues = ListedColormap(shades).with_extremes(bad="white")
        extent = (0, len(columns), len(rows), 0)
        look = {"cmap": blues, "norm": LogNorm(low, high) if high > low else None, "interpolation": "none"}
        marks = ax.imshow(image if high > low else image * 0 + 1, extent=extent, aspect="auto", **look)
        if high > low:
            what = "edges" if network.weights is None else "edge weight"
            key = ax.figure.colorbar(marks, ax=ax, label=f"{what} in a cell", location="top", shrink=0.7, aspect=30)
            key.set_ticks(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
            key.ax.xaxis.set(major_formatter="{x:,.10g}", minor_formatter=NullFormatter())
        else:
            marks.set_clim(0, 1)
            ax.legend(handles=ax.fill([], [], color=blues(1.0), label="an edge"), **_ABOVE)
        _mark_groups(ax, groups, rows, columns)
        ax.set(xlim=extent[:2], ylim=extent[2:])
        ax.set(ylabel=f"{titles[0]}, sorted by {groups.noun}", xlabel=f"{titles[1]}, sorted by {groups.noun}")

    caption = (
        f"Every edge, as a mark in the row and column of its two nodes, which are sorted by {groups.noun}. Groups that "
        "explain the edges make rectangles that are evenly filled, or empty. Orange lines bound the larger groups."
    )
    return Chart(caption, draw, (FIGURE_WIDTH, 4.9))


def _binned(network: NetworkRecord, rows: Ints, columns: Ints) -> Floats:
    """The edges, or their weight, in each cell of the picture. An empty cell is NaN."""
    assert network.edges is not None
    cells = []
    for nodes in (rows, columns):
        cell_of = np.zeros(network.n_nodes, dtype=int)
        cell_of[nodes] = np.arange(len(nodes)) * min(len(nodes), _CELLS) // len(nodes)
        cells.append(cell_of)
    image = np.zeros((cells[0].max() + 1, cells[1].max() + 1))
    weights = 1 if network.weights is None else network.weights
    np.add.at(image, (cells[0][network.edges[:, 0]], cells[1][network.edges[:, 1]]), weights)
    if not network.directed and network.sides is None:
        image = image + image.T - np.diag(np.diag(image))
    return np.where(image > 0, image, np.nan)


def _mark_groups(ax: Any, groups: _Groups, rows: Ints, columns: Ints) -> None:
    """Name the large groups on the vertical axis, and count nodes along the other."""
    for nodes, line in ((columns, ax.axvline), (rows, ax.axhline)):
        sizes = np.bincount(groups.codes[nodes])
        ends, large = np.cumsum(sizes), np.flatnonzero(sizes >= _NAMED_SHARE * len(nodes))
        for bound in {*ends[large], *(ends - sizes)[large]} - {0, len(nodes)}:
            line(bound, color=ORANGE, linewidth=0.6)
    lines = np.where(sizes[large] >= 2 * _NAMED_SHARE * len(rows), 2, 1)
    names = [label(groups.names[code], 20, n_lines) for code, n_lines in zip(large, lines, strict=True)]
    ticks = list(ends[large] - sizes[large] / 2)
    small = np.flatnonzero((sizes > 0) & (sizes < _NAMED_SHARE * len(rows)))
    small = small[small < groups.n_labelled_groups]
    side_by_side = len(small) > 1 and not np.any((small[0] < large) & (large < small[-1]))
    if side_by_side and sizes[small].sum() >= 2 * _NAMED_SHARE * len(rows):
        ticks.append(ends[small[-1]] - sizes[small].sum() / 2)
        names.append(f"{len(small):,} small\n{groups.noun}s")
    ax.set_yticks(ticks, names, fontsize=SMALL)
    ax.locator_params(axis="x", nbins=4, integer=True)
    ax.xaxis.set_major_formatter("{x:,.0f}")


def _drawing(network: NetworkRecord, groups: _Groups) -> Chart:
    codes = np.unique(groups.codes)
    has_key = 1 < len(codes) <= _MOST_IN_KEY
    key_columns = 3 if max(len(groups.names[code]) for code in codes) > 4 else 6

    def draw(ax: Any) -> None:
        assert network.edges is not None
        points = _layout(tuple(map(tuple, network.edges.tolist())), network.n_nodes)
        starts, ends = points[network.edges[:, 0]], points[network.edges[:, 1]]
        widths = np.full(len(starts), 0.5)
        if network.weights is not None:
            widths = 0.2 + 2 * np.sqrt(network.weights / network.weights.max())
        ax.add_collection(_lines(starts, ends, widths))
        if network.directed and network.sides is None:
            arrows = {"angles": "xy", "scale_units": "xy", "scale": 1, "width": 0.001, "headwidth": 8}
            shape = {"headlength": 12, "headaxislength": 12, "color": _EDGE_COLOUR}
            ax.quiver(*starts.T, *(0.7 * (ends - starts)).T, **arrows, **shape)
        size = float(np.clip(3000 / len(points), 14, 90))
        for code in codes:
            # Colour and shape turn at different rates, which tells 56 groups apart.
            look = {"color": PALETTE[code % len(PALETTE)], "marker": MARKERS[code % len(MARKERS)]}
            if code == groups.n_labelled_groups:
                look = {"color": "white", "marker": "o"}
            name = label(groups.names[code], 18, 2)
            ax.scatter(*points[groups.codes == code].T, size, edgecolors=DARK, linewidths=0.4, label=name, **look)
        if has_key:
            below = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "columnspacing": 1, "handletextpad": 0.2}
            handles = ax.collections[-len(codes) :]
            ax.legend(handles=handles, title=groups.noun, ncols=key_columns, frameon=False, fontsize=SMALL, **below)
        ax.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04))
        ax.set_axis_off()

    caption = f"The network, with a colour and shape for each {groups.noun}."
    if network.weights is not None:
        caption += " Thicker edges have more weight."
    key_height = 0.3 + 0.25 * -(-len(codes) // key_columns) if has_key else 0
    return Chart(caption, draw, (FIGURE_WIDTH, 3.8 + key_height))


def _lines(starts: Floats, ends: Floats, widths: Floats) -> Any:
    from matplotlib.collections import LineCollection

    return LineCollection(list(np.stack([starts, ends], axis=1)), colors=_EDGE_COLOUR, linewidths=widths, zorder=0)


@lru_cache(maxsize=1)  # the drawings by label and by block share it
def _layout(edges: tuple[tuple[int, int], ...], n_nodes: int) -> Any:
    import networkx as nx

    graph = nx.empty_graph(n_nodes)
    graph.add_edges_from(edges, weight=1.0)
    # A weak tie to one extra node keeps separate components from flying apart.
    graph.add_edges_from(((n_nodes, node) for node in range(n_nodes)), weight=0.03)
    places = nx.spring_layout(graph, seed=1, iterations=200)
    points = np.array([places[node] for node in range(n_nodes)])
    # Stray nodes are drawn in, so that they do not squeeze the rest into a corner.
    points -= np.median(points, axis=0)
    distances = np.maximum(np.hypot(*points.T), 1e-9)
    points *= np.minimum(1.25 * np.quantile(distances, 0.9) / distances, 1)[:, None]
    return (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
