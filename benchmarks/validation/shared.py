"""What the parts share: figures, parallel runs and rates."""

import joblib
from scipy.stats import binomtest

from benchmarks.common import DOCS
from metatest.report.style import render
from metatest.report.summary import Chart


def figure(name, chart, caption):
    (DOCS / "figures").mkdir(exist_ok=True)
    (DOCS / "figures" / f"{name}.svg").write_bytes(render(chart, ("svg",))["svg"])
    return f"![{caption}](figures/{name}.svg)"


def side_by_side(titled):
    def draw(ax):
        canvas = ax.figure
        ax.remove()
        for panel, (title, chart) in zip(canvas.subplots(1, len(titled)), titled.items(), strict=True):
            chart.draw(panel)
            panel.set_title(title, fontsize=11)

    return Chart("", draw, (5.6 * len(titled), 4.3))


def in_parallel(function, cases):
    return joblib.Parallel(-1)(joblib.delayed(function)(*case) for case in cases)


def rate(hits, runs):
    low, high = binomtest(hits, runs).proportion_ci(method="wilson")
    return hits / runs, low, high


def shown_rate(share, low, high):
    return f"{share:.1%} ({low * 100:.1f}-{high * 100:.1f})"
