"""The network at the level of its blocks: where each block goes on a map, and what it is called."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from metatest.model.arrays import Floats, Frame, Ints
from metatest.report.links import members_by_block
from metatest.report.text import plural, shorten, visible, wrapped

if TYPE_CHECKING:
    from metatest.analyses.result import NetworkRecord, Result

# Lengths on the map are in CSS pixels, 96 to the inch. Each block has a cell: its circle, and its name below.
FONT = 10
LINE = 11
_CELL_WIDTH, _CELL_HEIGHT = 104, 82
_NARROWEST_MAP = 350
_SMALLEST_RADIUS, _LARGEST_RADIUS = 8, 20
_NAME_LINES = 3
_MOST_COLUMNS = 9
_MOST_BLOCKS = 126  # fourteen rows, which fill a printed page
_LINKS_PER_BLOCK = 3  # more would hide the names
_NO_SCORE = "#ffffff"
# What a block's colour shows: the first of these columns that the result's block table has.
_SCORES = {"explained": "share explained by the annotation", "covered": "share of the block in over-represented terms"}


@dataclass(frozen=True)
class BlockMap:
    """`blocks` has block, size, edges, name, side, score, colour, x, y and radius. `links` has source and target (rows
    of `blocks`), edges, fold, drawn and width."""

    blocks: Frame
    links: Frame
    width: float
    height: float
    name_width: int
    score_name: str
    directed: bool
    n_left_out: int

    def name_lines(self) -> list[list[str]]:
        """A name that comes in lines keeps them."""
        return [
            [shorten(line, self.name_width) for line in name.split("\n")]
            if "\n" in name
            else wrapped(name, self.name_width, _NAME_LINES)
            for name in self.blocks["name"]
        ]

    @property
    def caption(self) -> str:
        sentences = ["Each numbered shape is a block, and larger ones have more nodes."]
        if self.blocks["side"].any():
            sentences.append("Circles and squares are the two sides of the network.")
        sentences.append("A block is named after its best term, if it has one, or else its best-linked nodes.")
        if self.score_name and self.blocks["score"].isna().any():
            sentences.append("White blocks have no score.")
        sentences.append(
            f"{'Arrows' if self.directed else 'Lines'} lead from each block to up to {_LINKS_PER_BLOCK} others: those "
            "with which it has the most edges, if these are more than their degrees would give. Thicker means more."
        )
        if self.n_left_out:
            sentences.append(f"The map leaves out the {plural(self.n_left_out, 'smallest block')}.")
        return " ".join(sentences)


def colour_scale() -> Any:
    """From orange to blue, which stay distinct under colour blindness, and pale enough to carry black numbers."""
    from matplotlib.colors import LinearSegmentedColormap

    return LinearSegmentedColormap.from_list("explained", ["#f0913a", "#f5ecd7", "#4f9fd8"])


def block_map(result: Result) -> BlockMap | None:
    """None unless the result has kept its network, and has two or more blocks."""
    network, nodes = result.network, getattr(result, "nodes", None)
    if network is None or network.nodes is None or network.edges is None or nodes is None or "block" not in nodes:
        return None
    names, codes = np.unique(nodes.set_index("node")["block"].loc[list(network.nodes)], return_inverse=True)
    if len(names) < 2:
        return None
    blocks, counts = _sizes_and_edges(network, names, codes)
    shown = np.sort(np.argsort(-blocks["size"].to_numpy(), kind="stable")[:_MOST_BLOCKS])
    links = _links(counts, shown, network.directed)
    blocks, score_name = _described(blocks.iloc[shown].reset_index(drop=True), getattr(result, "blocks", None))
    blocks["name"] = blocks["name"].where(blocks["name"] != "", blocks["block"].map(_names_from_nodes(nodes)))
    if getattr(result, "addition", None):
        score_name = "share that the annotation adds"
    n_columns = min(math.ceil(math.sqrt(1.2 * len(blocks))), _MOST_COLUMNS)
    cell_width = max(_CELL_WIDTH, _NARROWEST_MAP / (n_columns + 0.5))
    drawn = links[links["drawn"]]
    ties = tuple(zip(drawn["source"], drawn["target"], drawn["width"], strict=True))
    column, row = _cells(len(blocks), n_columns, ties).T
    growth = np.sqrt(blocks["size"] / blocks["size"].max())
    blocks = blocks.assign(
        x=((column + 0.5) * cell_width).round(1),
        y=row * _CELL_HEIGHT + _LARGEST_RADIUS + 6,
        radius=(_SMALLEST_RADIUS + (_LARGEST_RADIUS - _SMALLEST_RADIUS) * growth).round(1),
    )
    width, height = (n_columns + 0.5) * cell_width, (row.max() + 1) * _CELL_HEIGHT + 6
    name_width = int(cell_width / (0.58 * FONT))  # the mean width of a letter in the widest common font
    arrows = network.directed and not network.two_sided
    return BlockMap(blocks, links, width, height, name_width, score_name, arrows, len(names) - len(shown))


def _names_from_nodes(nodes: Frame) -> dict[Any, str]:
    """For blocks that resemble no term: the label of over half of the nodes, or else the two best-linked nodes."""
    names = {
        block: "such as\n" + ",\n".join(map(visible, members[:2])) for block, members in members_by_block(nodes).items()
    }
    if "label" in nodes:
        shares = nodes.groupby("block")["label"].value_counts(normalize=True).reset_index(name="share")
        main = shares[(shares["share"] > 0.5) & (shares["label"] != "")]
        names |= dict(zip(main["block"], main["label"].map(visible), strict=True))
    return names


def _sizes_and_edges(network: NetworkRecord, names: Ints, codes: Ints) -> tuple[Frame, Floats]:
    import pandas as pd

    counts = np.zeros((len(names), len(names)))
    np.add.at(counts, tuple(codes[network.edges].T), 1)
    side = np.zeros(len(names), dtype=int)
    if network.sides is not None:
        side[codes] = network.sides
    blocks = {"block": names, "size": np.bincount(codes), "edges": np.diag(counts).astype(int), "side": side}
    return pd.DataFrame(blocks), counts if network.directed else counts + counts.T


def _links(counts: Floats, shown: Ints, directed: bool) -> Frame:
    import pandas as pd

    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    counts, expected = counts[np.ix_(shown, shown)], expected[np.ix_(shown, shown)]
    np.fill_diagonal(counts, 0)
    enriched = np.where(counts > expected, counts, 0)
    places = np.argsort(np.argsort(-enriched, axis=1, kind="stable"), axis=1)
    drawn = (places < _LINKS_PER_BLOCK) & (enriched > 0)
    if not directed:
        drawn, counts = drawn | drawn.T, np.triu(counts)
    pairs = np.nonzero(counts)
    return pd.DataFrame(
        {
            "source": pairs[0],
            "target": pairs[1],
            "edges": counts[pairs].astype(int),
            "fold": counts[pairs] / expected[pairs],
            "drawn": drawn[pairs],
            "width": (0.4 + 3.6 * np.sqrt(counts[pairs] / max(counts.max(), 1))).round(1),
        }
    )


def _described(blocks: Frame, table: Frame | None) -> tuple[Frame, str]:
    from matplotlib.colors import to_hex

    if table is None or "best_terms" not in table:
        return blocks.assign(name="", score=np.nan, colour=_NO_SCORE), ""
    table = table.set_index("block").reindex(blocks["block"])
    column = next((name for name in _SCORES if name in table), None)
    scores = table[column].to_numpy(dtype=float).clip(0, 1) if column else np.full(len(blocks), np.nan)
    scale = colour_scale()
    described = blocks.assign(
        name=[visible(terms[0]) if isinstance(terms, list) and terms else "" for terms in table["best_terms"]],
        score=scores,
        colour=[_NO_SCORE if np.isnan(score) else to_hex(scale(score)) for score in scores],
    )
    return described, _SCORES.get(column or "", "")


@lru_cache(maxsize=8)  # the annotations of a ranking share their blocks
def _cells(n_blocks: int, n_columns: int, ties: tuple[tuple[int, int, float], ...]) -> Floats:
    """Each block's column and row in a brick pattern, with tied blocks close together. No two can overlap."""
    from scipy.optimize import quadratic_assignment
    from scipy.spatial.distance import cdist

    rows, columns = np.divmod(np.arange(n_blocks), n_columns)
    cells = np.column_stack([columns + rows % 2 / 2, rows])
    pull = np.zeros((n_blocks, n_blocks))
    for source, target, strength in ties:
        pull[source, target] = strength
    distances, rng = cdist(cells, cells), np.random.default_rng(1)
    starts = [{"P0": "randomized", "rng": rng, "maxiter": 60}] * 4
    tries = [quadratic_assignment(pull + pull.T, distances, options=start) for start in starts]  # type: ignore[call-overload]
    return cells[min(tries, key=lambda outcome: outcome.fun).col_ind]  # type: ignore[no-any-return]
