"""The account of a result's inputs: how they were read, and what was dropped, merged or remapped on the way."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from metatest.model.arrays import Frame
from metatest.model.provenance import Provenance, Reading
from metatest.report.counts import worded
from metatest.report.summary import Fact, Section
from metatest.report.text import plural, series, share

if TYPE_CHECKING:
    from metatest.analyses.result import NetworkRecord, Result

ASSUMPTION = "This assumes that the labels were made without looking at these edges."
HEADING = "Data, and what was dropped"
KIND_FILTERS = ("direction", "weights", "sides")
_FORMATS = {
    "edges": "an edge list",
    "adjacency": "an adjacency list",
    "table": "a table",
    "list": "one list of nodes",
    "labels": "one label a line",
    "id map": "a table of ids",
    "anndata": "AnnData",
    "graphml": "GraphML",
    "gml": "GML",
    "pajek": "Pajek",
}
_MOST_NAMED = 6  # columns or files in one list; result.json has them all
_MOST_NOTES = 2  # in the overview of several results


def n_annotated(result: Result) -> int:
    """The analysed nodes that carry a term. Dropping unlabelled nodes can remove some that had one of their own."""
    if result.matches is None or result.network is None:
        return 0
    return min(int((result.matches["terms"] > 0).sum()), result.network.n_nodes)


def annotated_nodes(result: Result) -> str:
    """Such as "1,116 of 1,622 nodes (1,101 labelled)": a term that no other node shares is no label."""
    assert result.network is not None
    text = f"{n_annotated(result):,} of {plural(result.network.n_nodes, 'node')}"
    n_labelled = getattr(result, "n_labelled", n_annotated(result))
    return text if n_labelled == n_annotated(result) else f"{text} ({n_labelled:,} of them labelled)"


def input_section(result: Result, *remarks: str) -> Section:
    lines, notice = [], []
    if network := result.network:
        lines += [*_network_account([network]), *_notes([network.provenance])]
        notice = taken_as([network])
    if network and result.matches is not None:
        lines.append(
            _account(f"Annotation {result.annotation}: terms on {annotated_nodes(result)}", [result.provenance])
        )
    elif result.provenance.counts:
        lines.append(f"Input: {'; '.join(_counted([result.provenance]))}.")
    lines += [*_notes([result.provenance]), *_readings(_provenances([result])), *filter(None, remarks)]
    if result.seed is not None:
        lines.append(f"Seed: {result.seed}.")
    return Section(HEADING, lines, notice=notice)


def shared_input_section(results: Sequence[Result], skipped: dict[str, str]) -> Section:
    """The inputs of several results in a few lines. A count that differs between them is given as a range."""
    networks = list({result.network.name: result.network for result in results if result.network}.values())
    lines = _network_account(networks)
    annotated = [result for result in results if result.matches is not None]
    if annotated:
        covered = f"Each annotation: terms on {_span([n_annotated(result) for result in annotated], 'node')}"
        lines.append(_account(covered, [result.provenance for result in annotated]))
    notes = _notes(_provenances(results))
    readings = _readings(_provenances(results))
    lines += [*readings, *notes[:_MOST_NOTES]]
    if len(notes) > _MOST_NOTES:
        lines.append(f"The details have {plural(len(notes) - _MOST_NOTES, 'more note')}.")
    closing = [f"Seed: {results[0].seed}."] if results[0].seed is not None else []
    if annotated and not all(result.options.get("derived") for result in results):
        closing.insert(0, ASSUMPTION)
    if closing:
        lines.append(" ".join(closing))
    short = [line for line in lines if line not in readings[1:]]
    if readings:
        short[short.index(readings[0])] = _formats_read(_provenances(results))
    return Section(HEADING, lines, short_text=short, notice=[*taken_as(networks), *_skipped(skipped)])


def _skipped(skipped: dict[str, str]) -> list[str]:
    lines = [f"Skipped {name}: {cause}" for name, cause in skipped.items()]
    if len(lines) <= _MOST_NOTES:
        return lines
    return [lines[0], f"Also skipped, for reasons in the details: {series(list(skipped)[1:], _MOST_NAMED)}."]


def kind_of(network: NetworkRecord) -> str:
    """Such as "directed and weighted"."""
    shape = "directed" if network.directed else "undirected"
    if network.two_sided:
        shape = "two-sided"
    return f"{shape} and {'weighted' if network.weighted else 'unweighted'}"


def taken_as(networks: Sequence[NetworkRecord]) -> list[str]:
    """How the networks were taken, with the options that change it."""
    by_kind: dict[str, list[NetworkRecord]] = {}
    for network in networks:
        by_kind.setdefault(_kind_with_reasons(network), []).append(network)
    lines = []
    for kind, alike in by_kind.items():
        subject = "The network was" if len(networks) == 1 else "The networks were"
        if len(by_kind) > 1:
            subject = f"{series([network.name for network in alike], _MOST_NAMED)}:"
        lines.append(f"{subject} taken as {kind}.")
    readings = [reading for network in networks for reading in network.provenance.readings]
    unused = list(dict.fromkeys(column for reading in readings for column in reading.unused_numbers))
    if unused:
        lines.append(
            f"The numbers in {series(unused, _MOST_NAMED)} were not used: --weights COLUMN makes a column the "
            "weights, and --min-score filters on it."
        )
    return [" ".join(lines)] if lines else []


def _kind_with_reasons(network: NetworkRecord) -> str:
    shape, weighting = kind_of(network).split(" and ")
    filters = network.provenance.filters
    shape_reason, shape_option = None, "--directed"
    if network.two_sided:
        shape_reason, shape_option = filters.get("sides"), "--one-sided"
    elif network.directed:
        shape_reason, shape_option = filters.get("direction"), "--undirected"
    shape += f" ({'; '.join(filter(None, [shape_reason, f'{shape_option} changes that']))})"
    if network.weighted:
        weighting += f" ({'; '.join(filter(None, [filters.get('weights'), '--weights none changes that']))})"
    return f"{shape} and {weighting}"


def _provenances(results: Sequence[Result]) -> list[Provenance]:
    networks = [result.network.provenance for result in results if result.network]
    return [*networks, *(result.provenance for result in results)]


def _network_account(networks: Sequence[NetworkRecord]) -> list[str]:
    if not networks:
        return []
    subject = f"Network {networks[0].name}" if len(networks) == 1 else "Each network"
    nodes, edges = [network.n_nodes for network in networks], [network.n_edges for network in networks]
    opening = f"{subject}: {_span(nodes, 'node')}, {_span(edges, 'edge')}"
    return [_account(opening, [network.provenance for network in networks])]


def _span(numbers: Sequence[int], noun: str) -> str:
    return _from_lowest(numbers, plural(max(numbers), noun))


def _from_lowest(numbers: Sequence[int], highest: str) -> str:
    if min(numbers) == max(numbers):
        return highest
    return f"{min(numbers):,} to {highest}" if min(numbers) else f"up to {highest}"


def _account(opening: str, records: Sequence[Provenance]) -> str:
    return f"{'; '.join([opening, *_counted(records)])}."


def _counted(records: Sequence[Provenance]) -> list[str]:
    phrases = []
    for key in dict.fromkeys(key for record in records for key in record.counts):
        numbers = [record.counts.get(key, 0) for record in records]
        phrases.append(_from_lowest(numbers, worded(key, max(numbers))))
    return phrases


def _notes(records: Iterable[Provenance]) -> list[str]:
    return list(dict.fromkeys(f"Note: {note}" for record in records for note in record.notes))


def _readings(records: Iterable[Provenance]) -> list[str]:
    """One sentence for each way of reading a file. Files that were read alike share it."""
    by_file: dict[tuple[str, str], list[Reading]] = {}
    for record in records:
        for reading in record.readings:
            by_file.setdefault((reading.file, reading.format), []).append(reading)
    files: dict[str, list[str]] = {}
    for (file, _), readings in by_file.items():
        files.setdefault(_how_read(readings), []).append(file)
    return [f"Read {series(names, _MOST_NAMED)} as {how}." for how, names in files.items()]


def _formats_read(records: Iterable[Provenance]) -> str:
    formats = {reading.file: _format_name(reading) for record in records for reading in record.readings}
    read = series([f"{file} as {format}" for file, format in formats.items()], _MOST_NAMED)
    return f"Read {read}. The details name the columns."


def _format_name(reading: Reading) -> str:
    from metatest.io.tables.formats import DESCRIPTIONS

    return (DESCRIPTIONS | _FORMATS).get(reading.format, reading.format)


def _how_read(readings: Sequence[Reading]) -> str:
    """Each annotation of a file has its own reading, which leaves out the columns of the others."""
    roles: dict[str, dict[str, None]] = {}
    for reading in readings:
        for role, columns in reading.used.items():
            roles.setdefault(role, {}).update(dict.fromkeys(columns))
    used = {column for columns in roles.values() for column in columns}
    left_out = list(dict.fromkeys(name for reading in readings for name in reading.left_out if name not in used))
    details = [f"{role.replace('_', ' ')}: {series(list(columns), _MOST_NAMED)}" for role, columns in roles.items()]
    if left_out:
        details.append(f"left out: {series(left_out, _MOST_NAMED)}")
    format = _format_name(readings[0])
    return f"{format} ({'; '.join(details)})" if details else format


def unmatched_sections(result: Result) -> list[Section]:
    sections = []
    if result.matches is not None:
        lost = result.matches[result.matches["matched_by"].isin(["unmatched", "ambiguous"])]
        sections.append(
            Section(
                "Nodes that were not found in the annotation",
                table=_filled_columns(lost.filter(["node", "name", "matched_by"])),
                columns={"matched_by": "ambiguous means that the name fits several entries, so none was taken"},
                background="If they should be there, the two files may use different ids: --id-map links them.",
                file="matches",
            )
        )
    if result.unmatched is not None:
        heading = "Entries of the annotation that are not in the network"
        sections.append(Section(heading, table=_filled_columns(result.unmatched), file="unmatched"))
    return [section for section in sections if section.has_rows]


def _filled_columns(table: Frame) -> Frame:
    return table.loc[:, (table.fillna("") != "").any()]


def coverage_facts(coverage: float, n_labelled: int, n_groups: int, n_movable: int | None = None) -> list[Fact]:
    facts = [
        Fact("coverage", share(coverage), f"{plural(n_labelled, 'node')} labelled, in {plural(n_groups, 'group')}")
    ]
    if n_movable is not None:
        facts.append(Fact("can swap", f"{n_movable:,}", "nodes that have a like node with another label to swap with"))
    return facts
