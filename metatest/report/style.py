"""What all figures share: colours, safe labels, and rendering without a display."""

from __future__ import annotations

import io
import warnings
from typing import Any

import numpy as np

from metatest.model.errors import InputError, check_choice
from metatest.report.summary import Chart
from metatest.report.text import wrapped

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7", "#000000", "#F0E442")
BLUE, ORANGE, GREEN, RED, PALE_BLUE = PALETTE[:5]
DARK_ORANGE = "#C2570C"
GREY, DARK = "#9A9A9A", "#333333"
MARKERS = "os^DvPX"
SMALL = 9  # points: no text in a figure is smaller


def label(text: object, width: int = 44, most_lines: int = 1) -> str:
    """A user's text, short enough to fit and safe from Matplotlib's mathematics."""
    return "\n".join(wrapped(text, width, most_lines)).replace("$", r"\$")


def annotated_grid(ax: Any, shades: Any, texts: Any) -> Any:
    """A heat map of shades from 0 to 1, with a text in each cell."""
    n_rows, n_columns = shades.shape
    bounds = np.arange(n_columns + 1) - 0.5, np.arange(n_rows + 1) - 0.5
    mesh = ax.pcolormesh(*bounds, shades, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=0.5)
    for (row, column), text in np.ndenumerate(texts):
        if text:
            colour = "white" if shades[row, column] > 0.6 else DARK
            ax.text(column, row, text, ha="center", va="center", color=colour, fontsize=SMALL, in_layout=False)
    ax.set_ylim(n_rows - 0.5, -0.5)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    return mesh


def open_frame(ax: Any) -> None:
    ax.spines[["top", "right"]].set_visible(False)


def thousands(axis: Any) -> None:
    axis.set_major_formatter("{x:,.10g}")


def legend_below(ax: Any, handles: Any = None, columns: int = 3) -> None:
    """Under the axis label, where it can hide no data."""
    from matplotlib.transforms import offset_copy

    below = offset_copy(ax.transAxes, ax.figure, y=-32, units="points")
    options = {"handles": handles} if handles else {}
    ax.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=below,
        ncols=columns,
        frameon=False,
        fontsize=SMALL,
        **options,
    )


def say(ax: Any, message: str) -> None:
    ax.set_axis_off()
    ax.text(0.5, 0.5, message, ha="center", va="center", transform=ax.transAxes, color=DARK)


def draw_one(charts: dict[str, Chart], kind: str | None, ax: Any = None) -> Any:
    if not charts:
        raise InputError("There is no figure of these results together. Plot one of them.")
    kind = kind or next(iter(charts))
    check_choice("kind", kind, charts)
    return draw(charts[kind], ax)


def draw(chart: Chart, ax: Any = None) -> Any:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=chart.size, layout="constrained").add_subplot()
    chart.draw(ax)
    return ax


def render(chart: Chart, formats: tuple[str, ...] = ("svg", "pdf")) -> dict[str, bytes]:
    """The chart as files, with text kept editable, and the same bytes on every run."""
    import matplotlib
    from matplotlib.figure import Figure

    settings: Any = {
        "svg.fonttype": "none",
        "svg.hashsalt": "metatest",
        "pdf.fonttype": 42,
        "text.usetex": False,
    }
    undated: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
    files = {}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # a viewer of the SVG supplies its own
        figure = Figure(figsize=chart.size, layout="constrained")
        chart.draw(figure.add_subplot())
        for kind in formats:
            buffer = io.BytesIO()
            figure.savefig(buffer, format=kind, dpi=150, metadata=undated.get(kind))
            files[kind] = buffer.getvalue()
            figure.set_layout_engine("none")  # laying out takes longer than drawing, and once is enough
    return files
