"""The words, tables and figure of `scan`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from metatest.model.arrays import Frame
from metatest.report import charts
from metatest.report.inputs import ASSUMPTION, input_section
from metatest.report.summary import Chart, Fact, Section, Summary
from metatest.report.text import number, plural, probability, share
from metatest.report.view import View

if TYPE_CHECKING:
    from metatest.analyses.scan_result import ScanResult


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


def headline(result: ScanResult) -> dict[str, Any]:
    return {
        name: getattr(result, name)
        for name in ("annotation", "n_tested", "n_significant", "n_modules", "coverage", "background")
    }


def main_table(result: ScanResult) -> Frame:
    return result.table


def tables(result: ScanResult) -> dict[str, Frame]:
    own = {"terms": result.table, "blocks": result.blocks, "nodes": result.nodes}
    return {name: table for name, table in own.items() if table is not None}


def _lead(result: ScanResult) -> str:
    if not result.n_tested:
        return (
            f"No term of {result.annotation} can be tested: no shuffle among nodes of equal degree "
            "changes their members."
        )
    if len(result.table) == 1:
        row = result.table.iloc[0]
        outcome = "more than" if result.n_significant else "not significantly more than"
        return (
            f"The {row['size']:,} members of {row['name']} have {plural(row['edges'], 'edge')} "
            f"among them, {outcome} the "
            f"{number(row['expected'])} expected by chance (p "
            f"{'<=' if row['pvalue'] * row['shuffles'] < 1 else '='} "
            f"{probability(row['pvalue'])}); {share(row['connected'])} of them hang together."
        )
    rate = f"at a false discovery rate of {result.options['alpha'] * 100:g}%"
    if not result.n_significant:
        return f"None of the {result.n_tested:,} terms of {result.annotation} holds more edges than chance, {rate}."
    return (
        f"{result.n_significant:,} of the {result.n_tested:,} terms of {result.annotation} hold more "
        f"edges than chance, {rate}, "
        f"and {result.n_modules:,} of those form connected modules."
    )


def summary(result: ScanResult) -> Summary:
    short = result.short_list
    brief = ["name", "size", "edges", "expected", "saving", "connected", "qvalue"]
    brief = ["term", *brief] if (result.table["term"] != result.table["name"]).any() else brief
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
            table=result.table[shown],
            brief=brief,
            columns=_TERM_COLUMNS,
            report_only=bool(sections),
        )
    )
    among = "all nodes" if result.background == "all" else "annotated nodes"
    facts = [
        Fact("coverage", share(result.coverage), "of the nodes have a term"),
        Fact("background", result.background, f"members were shuffled among {among} of equal degree"),
    ]
    sections += [*_block_sections(result), Section("Test", facts=facts), input_section(result, ASSUMPTION)]
    return Summary(f"Which terms of {result.annotation} explain {result.network_name}?", _lead(result), sections)


def _block_sections(result: ScanResult) -> list[Section]:
    if result.blocks is None:
        return []
    status = result.blocks["status"]
    candidates = result.blocks[status == "unexplained module"]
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
        Section("All fitted blocks", table=result.blocks, columns=_BLOCK_COLUMNS, report_only=True),
    ]


def figures(result: ScanResult) -> dict[str, Chart]:
    return {"terms": charts.top_terms(result.short_list)}


def methods(result: ScanResult) -> list[str]:
    options = result.options
    return [
        f"Each term with {options['min_size']} to {options['max_size']} members in the network was "
        "tested by its number of "
        "internal edges, against shuffles among "
        f"{'all' if result.background == 'all' else 'annotated'} nodes of equal degree.",
        "Shuffling stopped at the tenth exceedance (Besag and Clifford 1991) or, after "
        f"{options['n_resamples']:,} shuffles, "
        f"once the term was significant at a false discovery rate of {options['alpha']:g} "
        "(Benjamini and Hochberg 1995).",
        "Blocks came from the nested stochastic block model (Peixoto 2017), and their terms "
        "from hypergeometric tests, "
        "Bonferroni-corrected within each block." * options["blocks"],
    ]


VIEW = View(headline=headline, main_table=main_table, tables=tables, summary=summary, charts=figures, methods=methods)
