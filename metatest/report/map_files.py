"""The map of blocks outside the page: as a figure, and as files for Cytoscape."""

from __future__ import annotations

import io
import json
import math
from typing import TYPE_CHECKING, Any

from metatest.report.block_map import FONT, BlockMap, block_map, colour_scale
from metatest.report.style import DARK, SMALL, label
from metatest.report.summary import Chart, Section
from metatest.report.text import visible

if TYPE_CHECKING:
    from metatest.analyses.result import Result

MAP_SECTION = Section(
    "A map of the network",
    background="Select a block to see its members and their edges.",
    figures=["map"],
    report_only=True,
)
_POINTS = 0.75  # in a pixel
_KEY_HEIGHT = 56
BEND = 0.15  # a straight link would seem to end at each block that it passes


def figures(result: Result) -> dict[str, Chart]:
    chart = block_map(result)
    return {} if chart is None else {"map": _figure(chart)}


def _figure(chart: BlockMap) -> Chart:
    height = chart.height + _KEY_HEIGHT if chart.score_name else chart.height

    def draw(ax: Any) -> None:
        from matplotlib.cm import ScalarMappable
        from matplotlib.patches import Circle, FancyArrowPatch, Rectangle

        blocks = list(chart.blocks.to_dict("records"))
        for link in chart.links[chart.links["drawn"]].to_dict("records"):
            source, target = blocks[link["source"]], blocks[link["target"]]
            arc = FancyArrowPatch(
                (source["x"], source["y"]),
                (target["x"], target["y"]),
                connectionstyle=f"arc3,rad={BEND}",
                arrowstyle="-|>" if chart.directed else "-",
                mutation_scale=9,
                shrinkA=0,
                shrinkB=(target["radius"] + 2) * _POINTS if chart.directed else 0,
                linewidth=link["width"] * _POINTS,
                color="#c4cad1",
                in_layout=False,
            )
            ax.add_artist(arc)
        words = {"ha": "center", "fontsize": FONT * _POINTS, "in_layout": False}
        for block, lines in zip(blocks, chart.name_lines(), strict=True):
            x, y, radius = block["x"], block["y"], block["radius"]
            look: Any = {"facecolor": block["colour"], "edgecolor": DARK, "linewidth": 0.6, "zorder": 2}
            square = Rectangle((x - radius, y - radius), 2 * radius, 2 * radius, **look)
            ax.add_artist(square if block["side"] else Circle((x, y), radius, **look))
            ax.text(x, y + 0.5, str(block["block"]), va="center", **words)
            name = "\n".join(label(line, chart.name_width) for line in lines)
            ax.text(x, y + radius + 2, name, va="top", linespacing=1.0, **words)
        ax.set(xlim=(0, chart.width), ylim=(height, 0), aspect="equal")
        ax.set_axis_off()
        if chart.score_name:
            place = ax.inset_axes([chart.width / 2 - 110, chart.height + 4, 220, 9], transform=ax.transData)
            key = ax.figure.colorbar(ScalarMappable(cmap=colour_scale()), place, orientation="horizontal")
            key.set_ticks([0, 0.5, 1], labels=["0%", "50%", "100%"], fontsize=SMALL)
            key.set_label(chart.score_name, fontsize=SMALL)

    return Chart(chart.caption, draw, (chart.width / 96 + 0.1, height / 96 + 0.1))


def for_cytoscape(chart: BlockMap, members: dict[Any, list[str]]) -> dict[str, bytes]:
    """By file ending. Cytoscape's JSON keeps the places of the blocks, and GraphML opens in other programs too."""
    import networkx as nx

    graph = nx.DiGraph() if chart.directed else nx.Graph()
    ids = [str(block) for block in chart.blocks["block"]]
    for node, row in zip(ids, chart.blocks.to_dict("records"), strict=True):
        if math.isnan(row["score"]):
            del row["score"]
        row["name"] = row["name"].replace("\n", " ")
        graph.add_nodes_from([(node, row | {"members": visible("|".join(members[row["block"]]))})])
    for row in chart.links.to_dict("records"):
        graph.add_edges_from([(ids[row.pop("source")], ids[row.pop("target")], row)])
    graphml = io.BytesIO()
    nx.write_graphml_xml(graph, graphml, named_key_ids=True)
    document = nx.cytoscape_data(graph) | {"data": {"name": "blocks"}}
    for element in document["elements"]["nodes"]:
        element["position"] = {axis: element["data"][axis] for axis in "xy"}
    return {"cyjs": json.dumps(document, allow_nan=False).encode(), "graphml": graphml.getvalue()}
