"""The words, tables and figure of `scan`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from metatest.model.arrays import Frame, Series
from metatest.report import charts, scan_blocks, several
from metatest.report.inputs import ASSUMPTION, input_section
from metatest.report.links import beside_ids
from metatest.report.shuffling import matched_on
from metatest.report.style import BLUE, ORANGE, say
from metatest.report.summary import Chart, Fact, Section, Summary
from metatest.report.text import is_lowest, number, plural, series, share, show_pvalue
from metatest.report.view import View

if TYPE_CHECKING:
    from metatest.analyses.scan_result import ScanResult, Scans

_MOST_BARS = 12


class _Statistic(NamedTuple):
    """What a scan counts: as the end of "the term holds ...", as a column, and as the nodes that may be swapped."""

    more: str
    meaning: str
    alike: str


def _statistic(result: ScanResult) -> _Statistic:
    network, alike = result.network, f"of {matched_on(result.network)}"
    if network and network.two_sided:
        meaning = (
            "sharing of partners among members of one side (a partner with d edges adds 1/(d - 1) for each pair), "
            "plus its internal edges if it spans both sides"
        )
        return _Statistic("more shared partners and edges", meaning, alike)
    if network and network.weighted:
        return _Statistic("more edge weight", "total weight of internal edges", alike)
    if network and network.directed:
        return _Statistic("more edges", "number of internal edges, each direction counted", alike)
    return _Statistic("more edges", "number of internal edges", alike)


def _columns(result: ScanResult) -> dict[str, str]:
    statistic, counted = _statistic(result), "weight" if "weight" in result.table else "edges"
    return {
        "size": "members in the network",
        "edges": "edges among them",
        "weight": f"the term's {statistic.meaning}",
        "expected": f"the mean of {counted} over all shuffles",
        "fold": f"{counted} over expected",
        "z": "the excess in standard deviations, which is no basis for a p-value",
        "saving": "nats saved by a block model of the term against the rest",
        "connected": "the share of members in the largest connected part",
        "pvalue": f"from shuffles among nodes {statistic.alike}",
        "qvalue": "the false discovery rate at which the term is significant",
        "same_as": "the term with the same members, whose test this row repeats",
    }


def headline(result: ScanResult) -> dict[str, Any]:
    return {
        name: getattr(result, name)
        for name in ("annotation", "n_tested", "n_significant", "n_modules", "coverage", "background")
    }


def main_table(result: ScanResult) -> Frame:
    return result.table


def tables(result: ScanResult) -> dict[str, Frame]:
    named = {"terms": result.table, "blocks": result.blocks, "new_modules": result.new_modules, "nodes": result.nodes}
    return {name: table for name, table in named.items() if table is not None}


def _lead(result: ScanResult) -> str:
    statistic = _statistic(result)
    if not result.n_tested:
        return (
            f"No term of {result.annotation} can be tested: no shuffle among nodes {statistic.alike} changes the "
            "members of any."
        )
    if len(result.table) == 1:
        return _lead_of_one_term(result)
    rate = f"at a false discovery rate of {result.options['alpha'] * 100:g}%"
    tested = f"{plural(result.n_tested, 'distinct term')} of {result.annotation} tested"
    if not result.n_significant:
        return f"Of {tested}, none holds significantly {statistic.more} than chance, {rate}."
    modules = plural(result.n_modules, "is a connected module", "are connected modules") if result.n_modules else ""
    return (
        f"Of {tested}, {plural(result.n_significant, 'holds', 'hold')} {statistic.more} than chance, {rate}; "
        f"{modules or 'none is a connected module'}."
    )


def _lead_of_one_term(result: ScanResult) -> str:
    row = result.table.iloc[0]
    amount = f"have {plural(row['edges'], 'edge')} among them"
    if result.network and result.network.two_sided:
        amount = f"score {number(row['weight'])} for shared partners and edges"
    elif "weight" in row:
        amount = f"have a weight of {number(row['weight'])} among them"
    outcome = "more than" if result.n_significant else "not significantly more than"
    return (
        f"The {row['size']:,} members of {row['name']} {amount}, {outcome} the {number(row['expected'])} expected by "
        f"chance ({show_pvalue(row['pvalue'], row['shuffles'])}); the largest connected part holds "
        f"{share(row['connected'])} of them."
    )


def _bounds(table: Frame) -> dict[str, Series]:
    """Where no shuffle did as well, the p-value and its q-value are upper bounds."""
    lowest = table["pvalue"].combine(table["shuffles"], is_lowest).astype(bool)
    return {"pvalue": lowest, "qvalue": lowest}


def _term_section(result: ScanResult, heading: str, terms: Frame, text: str, **layout: Any) -> Section:
    ids = ["term"] if (result.table["term"] != result.table["name"]).any() else []
    counted = ["weight"] if "weight" in terms else ["edges"]
    shown = [*ids, "name", "size", "edges", "weight", "expected", "fold", "z", "saving", "connected", "pvalue"]
    shown += ["qvalue", "members", "member_names"]
    if "same_as" in terms and terms["same_as"].ne("").any():
        shown.append("same_as")
    return Section(
        heading,
        [text],
        table=beside_ids(terms[[column for column in shown if column in terms]]),
        brief=[*ids, "name", "size", *counted, "fold", "connected", "qvalue"],
        columns=_columns(result),
        bounds=_bounds(terms),
        file="terms",
        **layout,
    )


def _kept(n_shown: int, n_all: int, noun: str) -> str:
    if n_shown == n_all:
        return f"{plural(n_all, noun)}."
    return f"{n_shown:,} of {plural(n_all, noun)}: a term that mostly repeats better ones is left out."


def _term_sections(result: ScanResult) -> list[Section]:
    short, sections = result.short_list, []
    modules, others = short[short["module"]], short[~short["module"]]
    dense = f", with at least {result.least_fold:g} times what chance gives" if result.least_fold else ""
    if len(modules):
        text = _kept(len(modules), result.n_modules, "module")
        order = "The most tightly knit come first." if result.least_fold else ""
        background = (
            f"A module is a significant term of which at least half hangs together, on two links or more{dense}."
        )
        layout = {"rows": 15, "figures": ["terms"], "background": f"{background} {order}".strip()}
        sections.append(_term_section(result, "Terms that are modules", modules, text, **layout))
    if len(others):
        text = _kept(len(others), result.n_significant - result.n_modules, "such term")
        heading = "Significant, but scattered or loosely knit"
        sections.append(_term_section(result, heading, others, text, rows=5, figures=[] if sections else ["terms"]))
    n_untested = int(result.table["pvalue"].isna().sum())
    n_repeats = len(result.table) - n_untested - result.n_tested
    kinds = [f"{result.n_tested:,} tested"]
    if n_repeats:
        kinds.append(f"{n_repeats:,} with the same members as a tested one")
    if n_untested:
        kinds.append(f"{n_untested:,} that no shuffle can change")
    text = f"{plural(len(result.table), 'term')}: {series(kinds)}."
    return [*sections, _term_section(result, "All terms", result.table, text, report_only=bool(sections))]


def summary(result: ScanResult) -> Summary:
    facts = [
        Fact("coverage", share(result.coverage), "of the nodes have a term"),
        Fact("background", result.background, f"members were shuffled among {_among(result)}"),
    ]
    sections = [
        *_term_sections(result),
        *scan_blocks.module_sections(result.new_modules, result.annotation),
        *scan_blocks.block_sections(result),
        Section("Test", facts=facts),
        input_section(result, ASSUMPTION),
    ]
    lead = " ".join([_lead(result), *scan_blocks.module_lead(result.new_modules)])
    return Summary(f"Which terms of {result.annotation} explain {result.network_name}?", lead, sections)


def _among(result: ScanResult) -> str:
    return f"{'all' if result.background == 'all' else 'annotated'} nodes {_statistic(result).alike}"


def figures(result: ScanResult) -> dict[str, Chart]:
    top = result.short_list.head(_MOST_BARS)
    names = list(top["name"])

    def draw(ax: Any) -> None:
        if top.empty:
            say(ax, "No term is significant.")
            return
        notes = [f"{size:,} nodes, {number(fold)}x" for size, fold in zip(top["size"], top["fold"], strict=True)]
        charts.bars(ax, names, top["saving"] / top["size"], np.where(top["module"], BLUE, ORANGE), notes)
        ax.set_xlabel("nats saved for each member")
        charts.key(ax, {"a connected module": BLUE, "scattered or loosely knit": ORANGE})

    caption = "The leading significant terms, each with its size and its links as a multiple of those expected."
    return {"terms": Chart(caption, draw, charts.bars_size(names, with_key=True))}


def methods(result: ScanResult) -> list[str]:
    options = result.options
    return [
        f"Each term with {options['min_size']:,} to {options['max_size']:,} members in the network was tested by its "
        f"{_statistic(result).meaning}.",
        f"Members were shuffled among {_among(result)}.",
        f"Shuffling stopped at the tenth exceedance (Besag and Clifford 1991) or, after {options['n_resamples']:,} "
        f"shuffles, once the term was significant at a false discovery rate of {options['alpha']:g} (Benjamini and "
        f"Hochberg 1995) or had been shuffled {2 / options['alpha']:g} times for each term tested.",
        *scan_blocks.methods(result),
    ]


def _several_summary(scans: Scans) -> Summary:
    overview = several.summary(scans)
    *sections, inputs = overview.sections
    sections += scan_blocks.module_sections(scans.new_modules, "any annotation given")
    lead = " ".join([_several_lead(scans), *scan_blocks.module_lead(scans.new_modules)])
    return replace(overview, lead=lead, sections=[*sections, inputs])


def _several_lead(scans: Scans) -> str:
    tested, significant, modules = (
        sum(getattr(scan, name) for scan in scans) for name in ("n_tested", "n_significant", "n_modules")
    )
    return (
        f"Of {plural(tested, 'term')} tested in {plural(len(scans), 'scan')}, {plural(significant, 'is', 'are')} "
        f"better linked than chance, at a false discovery rate of {scans[0].options['alpha'] * 100:g}% in each; "
        f"{plural(modules, 'is a connected module', 'are connected modules')}."
    )


def _several_tables(scans: Scans) -> dict[str, Frame]:
    shared = several.VIEW.tables(scans)
    return shared if scans.new_modules is None else shared | {"new_modules": scans.new_modules}


VIEW = View(headline=headline, main_table=main_table, tables=tables, summary=summary, charts=figures, methods=methods)
SEVERAL = replace(several.VIEW, summary=_several_summary, tables=_several_tables)
