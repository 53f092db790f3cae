"""One number for each network and annotation, as a table and as a heat map."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from metatest.model.arrays import Frame
from metatest.report.style import SMALL, annotated_grid, label
from metatest.report.summary import FIGURE_WIDTH, Chart

_MOST_COLUMNS = 6  # as many p-values as fit across a terminal or a figure
_WEAKEST_SCALE = 2.0  # colours of p-values run to at least 0.01, so that a grid of nothing significant stays pale


@dataclass(frozen=True)
class Grid:
    """`cells` has network, annotation, value and text."""

    cells: Frame
    measure: str
    title: str

    def _wide(self, what: str) -> Frame:
        """Networks are the rows, unless that would make too many columns."""
        rows, columns = "network", "annotation"
        if self.cells[columns].nunique() > max(_MOST_COLUMNS, self.cells[rows].nunique()):
            rows, columns = columns, rows
        wide = self.cells.pivot(index=rows, columns=columns, values=what)
        wide = wide.reindex(index=self.cells[rows].unique(), columns=self.cells[columns].unique())
        return wide.fillna("-") if what == "text" else wide

    def table(self, what: str) -> Frame:
        wide = self._wide(what).rename_axis(columns=None)
        corner = str(wide.index.name)
        while corner in wide.columns:
            corner += "_"
        return wide.reset_index(names=corner)

    def heat_map(self) -> Chart:
        values, texts = self._wide("value"), self._wide("text")
        strength, highest = values.to_numpy(dtype=float), 1.0
        if self.measure == "pvalue":
            strength, highest = -np.log10(strength), _WEAKEST_SCALE
        strength = np.nan_to_num(strength)

        def draw(ax: Any) -> None:
            signs = np.char.replace(texts.to_numpy(dtype=str), "<=", "\N{LESS-THAN OR EQUAL TO}")
            annotated_grid(ax, strength / max(highest, strength.max()), signs)
            ax.set_yticks(range(len(values)), [label(name, 18, 2) for name in values.index], fontsize=SMALL)
            names = [label(name, 20, 2) for name in values.columns]
            ax.set_xticks(range(len(names)), names, fontsize=SMALL, rotation=40, ha="right", rotation_mode="anchor")

        stronger = "a smaller p-value" if self.measure == "pvalue" else "a larger value"
        caption = f"{self.title}, for each network and annotation. A stronger blue means {stronger}."
        width = max(FIGURE_WIDTH, 1.4 + 0.6 * values.shape[1])
        return Chart(caption, draw, (width, 1.1 + 0.42 * len(values)))
