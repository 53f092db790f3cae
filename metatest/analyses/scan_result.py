"""The result of `scan`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from metatest.analyses.inputs import ASSUMPTION
from metatest.analyses.result import Result
from metatest.io.saved.serialise import BULK
from metatest.model.arrays import Frame
from metatest.report import charts
from metatest.report.summary import Chart, Fact, Section, Summary
from metatest.report.text import number, plural, probability, share

_TERM_COLUMNS = {
    "size": "members in the network",
    "edges": "edges among them",
    "expected": "their mean over all shuffles",
    "fold": "edges over expected",
    "z": "the excess in standard deviations, which is no basis for a p-value",
    "saving": "nats saved by a block model of the term against the rest",
    "connected": "the share of members in the largest connected part",
    "pvalue": "from shuffles among nodes of equal degree",
    "qvalue": "the false discovery rate at which the term is significant",
}
_BLOCK_COLUMNS = {
    "connected": _TERM_COLUMNS["connected"],
    "covered": "the largest share of the block that one over-represented term holds",
    "best_terms": "the over-represented terms most like the block, with their share of it",
}


def is_module(table: Frame) -> Frame:
    """Enriched is not the same as a module: most members must hang together, on more than one edge."""
    return (table["connected"] >= 0.5) & (table["edges"] > 1)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ScanResult(Result):
    """`table` has a row for each term, by falling `saving`. The counts take identical terms as one."""

    verb = "scan"

    table: Frame
    blocks: Frame = None
    nodes: Frame = field(default=None, metadata=BULK)
    background: str
    n_tested: int
    n_significant: int
    n_modules: int
    coverage: float

    @property
    def short_list(self) -> Frame:
        """The significant terms that still add something once better ones are taken."""
        rows = self.table[self.table["short_list"]].drop(columns="short_list")
        return rows.assign(module=is_module(rows)).reset_index(drop=True)

    def headline(self) -> dict[str, Any]:
        return {
            name: getattr(self, name)
            for name in ("annotation", "n_tested", "n_significant", "n_modules", "coverage", "background")
        }

    def to_frame(self) -> Frame:
        return self.table

    def tables(self) -> dict[str, Frame]:
        own = {"terms": self.table, "blocks": self.blocks, "nodes": self.nodes}
        return super().tables() | {name: table for name, table in own.items() if table is not None}

    def _lead(self) -> str:
        if not self.n_tested:
            return (
                f"No term of {self.annotation} can be tested: no shuffle among nodes of equal degree "
                "changes their members."
            )
        if len(self.table) == 1:
            row = self.table.iloc[0]
            outcome = "more than" if self.n_significant else "not significantly more than"
            return (
                f"The {row['size']:,} members of {row['name']} have {plural(row['edges'], 'edge')} "
                f"among them, {outcome} the "
                f"{number(row['expected'])} expected by chance (p "
                f"{'<=' if row['pvalue'] * row['shuffles'] < 1 else '='} "
                f"{probability(row['pvalue'])}); {share(row['connected'])} of them hang together."
            )
        rate = f"at a false discovery rate of {self.options['alpha'] * 100:g}%"
        if not self.n_significant:
            return f"None of the {self.n_tested:,} terms of {self.annotation} holds more edges than chance, {rate}."
        return (
            f"{self.n_significant:,} of the {self.n_tested:,} terms of {self.annotation} hold more "
            f"edges than chance, {rate}, "
            f"and {self.n_modules:,} of those form connected modules."
        )

    def summary(self) -> Summary:
        short = self.short_list
        brief = ["name", "size", "edges", "expected", "saving", "connected", "qvalue"]
        brief = ["term", *brief] if (self.table["term"] != self.table["name"]).any() else brief
        shown = [*brief[:-3], "fold", "z", "saving", "connected", "pvalue", "qvalue", "members"]
        lists = (
            ("Modules: the non-redundant terms whose members hang together", short[short["module"]], 15),
            (
                "Enriched but scattered: under half of the members hang together, or on one edge",
                short[~short["module"]],
                5,
            ),
        )
        sections = [
            Section(heading, table=rows[shown], rows=most, brief=brief, columns=_TERM_COLUMNS)
            for heading, rows, most in lists
            if len(rows)
        ]
        sections.append(
            Section(
                "All terms",
                table=self.table[shown],
                brief=brief,
                columns=_TERM_COLUMNS,
                report_only=bool(sections),
            )
        )
        among = "all nodes" if self.background == "all" else "annotated nodes"
        facts = [
            Fact("coverage", share(self.coverage), "of the nodes have a term"),
            Fact("background", self.background, f"members were shuffled among {among} of equal degree"),
        ]
        sections += [*self._block_sections(), Section("Test", facts=facts), self.input_section(ASSUMPTION)]
        return Summary(f"Which terms of {self.annotation} explain {self.network_name}?", self._lead(), sections)

    def _block_sections(self) -> list[Section]:
        if self.blocks is None:
            return []
        status = self.blocks["status"]
        candidates = self.blocks[status == "unexplained module"]
        candidates = candidates.iloc[(-candidates["edges"] / candidates["size"]).argsort(kind="stable")]
        text = (
            f"A term accounts for {(status == 'explained').sum():,} of "
            f"{plural(len(status), 'fitted block')}. Of the others, "
            f"{len(candidates):,} are dense and connected: candidates for modules that the annotation lacks or splits."
        )
        brief = ["block", "size", "edges", "best_terms", "members"]
        return [
            Section(
                "Unexplained blocks, densest first",
                [text],
                table=candidates,
                rows=5,
                brief=brief,
                columns=_BLOCK_COLUMNS,
            ),
            Section("All fitted blocks", table=self.blocks, columns=_BLOCK_COLUMNS, report_only=True),
        ]

    def charts(self) -> dict[str, Chart]:
        return {"terms": charts.top_terms(self.short_list)}

    def method_sentences(self) -> list[str]:
        options = self.options
        return [
            f"Each term with {options['min_size']} to {options['max_size']} members in the network was "
            "tested by its number of "
            "internal edges, against shuffles among "
            f"{'all' if self.background == 'all' else 'annotated'} nodes of equal degree.",
            "Shuffling stopped at the tenth exceedance (Besag and Clifford 1991) or, after "
            f"{options['n_resamples']:,} shuffles, "
            f"once the term was significant at a false discovery rate of {options['alpha']:g} "
            "(Benjamini and Hochberg 1995).",
            "Blocks came from the nested stochastic block model (Peixoto 2017), and their terms "
            "from hypergeometric tests, "
            "Bonferroni-corrected within each block." * options["blocks"],
        ]
