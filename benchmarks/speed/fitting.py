"""The tables of `fit` beside graph-tool."""

from statistics import geometric_mean

from benchmarks import fitting
from benchmarks.common import markdown_table
from benchmarks.measuring import duration, ratio
from benchmarks.speed.inputs import Headline, Measured

LARGE = 40_000  # edges
_ROUNDING = 1e-4  # nats


def fit(inputs):
    rows = list(fitting.rows(inputs.data))
    blocks = []
    for half in fitting.HALVES:
        chosen = sorted((row for row in rows if row.half == half), key=lambda row: row.n_edges)
        large = [_speed_up(row) for row in chosen if row.n_edges > LARGE]
        n_short = sum(max(row.lengths) <= min(row.their_lengths) + _ROUNDING for row in chosen)
        blocks.append(
            f"**The {half} half.** On {n_short} of {len(chosen)} networks, all three of our lengths are at most "
            f"graph-tool's best. Over {LARGE:,} edges, the ratios' geometric mean is {geometric_mean(large):.1f}x."
        )
        header = ["network", "edges", "metatest", "graph-tool", "our best", "our worst", "its best"]
        blocks.append(markdown_table(header, map(_cells, chosen)))
    baseline = "`minimize_nested_blockmodel_dl`"
    headlines = [
        Headline(f"`fit`, over {LARGE:,} edges", baseline, [_speed_up(row) for row in rows if row.n_edges > LARGE]),
        Headline("`fit`, smaller networks", baseline, [_speed_up(row) for row in rows if row.n_edges <= LARGE]),
    ]
    return Measured("\n\n".join(blocks), headlines)


def _speed_up(row):
    return row.their_seconds / row.seconds


def _cells(row):
    name = row.network if row.kind == "undirected" else f"{row.network} ({row.kind})"
    lengths = (min(row.lengths), max(row.lengths), min(row.their_lengths))
    theirs = f"{duration(row.their_seconds)} ({ratio(row.their_seconds, row.seconds)})"
    return [name, f"{row.n_edges:,}", duration(row.seconds), theirs, *(f"{length:,.1f}" for length in lengths)]
