"""The words and tables of `scan`'s blocks and new modules."""

from __future__ import annotations

from typing import TYPE_CHECKING

from metatest.model.arrays import Frame
from metatest.report.links import beside_ids
from metatest.report.summary import Section
from metatest.report.text import plural

if TYPE_CHECKING:
    from metatest.analyses.scan_result import ScanResult

_MODULE_COLUMNS = {
    "density": "the share of pairs of members that are linked",
    "fold": "its links, over those that its members' degrees would give",
    "surprise": "the nats that the group saves, less those needed to name its members",
    "covered": "the share of members that some term accounts for",
    "block": "the fitted block that holds most of it",
    "nearest_terms": "the terms most like it, with how many of their members it holds",
}
_BLOCK_COLUMNS = {
    "status": "explained means that half of the block or more is covered",
    "connected": "the share of members in the largest connected part",
    "covered": "the share of the block in over-represented terms",
    "best_terms": "the over-represented terms most like the block, with their share of it",
}
_COVERED_IN_VERSION_1 = {"covered": "the largest share of the block that one over-represented term holds"}


def module_lead(modules: Frame | None) -> list[str]:
    if modules is None:
        return []
    if modules.empty:
        return ["No candidate new module was found."]
    groups = plural(len(modules), "dense group is a candidate new module", "dense groups are candidate new modules")
    return [f"{groups}, which no term or union of terms accounts for."]


def module_sections(modules: Frame | None, judged_by: str | None) -> list[Section]:
    if modules is None or modules.empty:
        return []
    text = (
        f"{plural(len(modules), 'connected, dense group')} that the terms of {judged_by} do not account for, the "
        "most surprising first."
    )
    background = (
        "Each is too dense for chance, given its members' degrees. It may be a new complex or pathway, or an "
        "artefact of how the edges were measured."
    )
    table = beside_ids(modules)
    brief = [column for column in ("network", "size", "density", "nearest_terms", "members") if column in table]
    heading = "Candidate new modules"
    return [Section(heading, [text], (), table, 5, brief, _MODULE_COLUMNS, file="new_modules", background=background)]


def block_sections(result: ScanResult) -> list[Section]:
    if result.blocks is None:
        return []
    table, status = beside_ids(result.blocks), result.blocks["status"]
    share = f"{(status == 'explained').sum():,} of {plural(len(status), 'fitted block')}"
    if result.definitions > 1:
        text = f"Over-represented terms hold at least half of the nodes in {share}."
        return [Section("Fitted blocks", [text], table=table, columns=_BLOCK_COLUMNS, file="blocks", report_only=True)]
    columns = _BLOCK_COLUMNS | _COVERED_IN_VERSION_1
    candidates = table[status == "unexplained module"]
    candidates = candidates.iloc[(-candidates["edges"] / candidates["size"]).argsort(kind="stable")]
    text = f"One term accounts for {share}. Of the others, {plural(len(candidates), 'is', 'are')} dense and connected."
    brief = ["block", "size", "edges", "best_terms", "members"]
    return [
        Section("Unexplained blocks, densest first", [text], table=candidates, rows=5, brief=brief, columns=columns),
        Section("Fitted blocks", table=table, columns=columns, file="blocks", report_only=True),
    ]


def methods(result: ScanResult) -> list[str]:
    if result.blocks is None:
        return []
    model = "the nested" if result.nested_blocks else "a flat"
    sentences = [
        f"Blocks came from {model} stochastic block model (Peixoto 2017), and their terms from hypergeometric tests, "
        "Bonferroni-corrected within each block."
    ]
    if result.definitions > 1:
        sentences.append(
            "Candidate new modules were the connected, dense parts of blocks that saved more nats than naming their "
            "members cost, and in which the terms of all annotations together accounted for under half of the members."
        )
    return sentences
