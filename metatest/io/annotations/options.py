"""The options of `read_annotations`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from metatest.model.errors import InputError
from metatest.model.options import Option, Options

Format = Literal[
    "table",
    "gmt",
    "sets",
    "list",
    "labels",
    "gaf",
    "gpad",
    "gene2go",
    "sgd-slim",
    "complex-portal",
    "corum",
    "cyc2008",
    "reactome",
    "graphml",
    "gml",
    "gexf",
    "cx2",
    "pajek",
]
Texts = str | Sequence[str] | None


def listed(value: object) -> list[str]:
    """The texts of an option that takes one value or several."""
    if value is None:
        return []
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return [str(item) for item in value] if several else [str(value)]  # type: ignore[attr-defined]


def _check_conditions(name: str, value: object) -> None:
    if not isinstance(value, Mapping) and not all("=" in text for text in listed(value)):
        raise InputError(f"{name} takes a column and a value, as in Organism=Human; got {value!r}.")


@dataclass(frozen=True, kw_only=True)
class AnnotationOptions(Options):
    format: Annotated[Format | None, Option("The file's format, if it is not recognised from its content.")] = None
    column: Annotated[
        str | int | Sequence[str | int] | None,
        Option("A column of labels, by name or by number from 1. There may be several.", typed_as=list[str]),
    ] = None
    node_column: Annotated[str | int | None, Option("The column of node ids.", typed_as=str)] = None
    header: Annotated[bool | None, Option("Whether the table has a header.")] = None
    missing: Annotated[
        Texts, Option("The cells that mean no label, instead of NA and the like.", typed_as=list[str])
    ] = None
    split: Annotated[
        str | None,
        Option('What parts the labels in a cell, or "none" to keep cells whole. By default the cells decide.'),
    ] = None
    where: Annotated[
        Mapping[str, Any] | Texts,
        Option(
            "Keep only the rows of a table that have this value in this column.",
            _check_conditions,
            typed_as=list[str],
            metavar="COLUMN=VALUE",
        ),
    ] = None
    numeric: Annotated[
        bool | None,
        Option("Whether numbers are measurements, to be cut into ranges, or labels. By default their values decide."),
    ] = None
    ontology: Annotated[
        Any, Option("An OBO file, to propagate terms to their parents.", typed_as=str, metavar="FILE")
    ] = None
    aspect: Annotated[Texts, Option("A GO aspect to keep: P, F, C or its name.", typed_as=list[str], commas=True)] = (
        None
    )
    slim: Annotated[Any, Option("Keep the terms of a slim: an OBO file, or a subset's name.", typed_as=str)] = None
    evidence: Annotated[
        Texts, Option("Keep only these evidence codes.", typed_as=list[str], metavar="EXP,IDA", commas=True)
    ] = None
    exclude_evidence: Annotated[
        Texts,
        Option("Drop these evidence codes, instead of ND and IPI.", typed_as=list[str], metavar="ND,IEA", commas=True),
    ] = None
    exclude_relations: Annotated[
        Texts,
        Option(
            "Drop GO annotations with these relations, such as colocalizes_with and acts_upstream_of.",
            typed_as=list[str],
            commas=True,
        ),
    ] = None
    exclude_references: Annotated[
        Texts | int,
        Option(
            "Drop the annotations that cite these papers, such as the network's own.",
            typed_as=list[str],
            metavar="PMID:123",
            commas=True,
        ),
    ] = None
    predicted: Annotated[bool | None, Option("Keep the complexes that were predicted from interaction data.")] = None
    id_map: Annotated[
        Any, Option("A table of equivalent ids. There may be several.", typed_as=list[str], metavar="FILE")
    ] = None
    taxon: Annotated[str | int | None, Option("The organism to keep: a name or a taxon id.", typed_as=str)] = None
    ignore_unused: Annotated[
        bool | None, Option("Allow options that the file's format cannot use.", python_only=True)
    ] = None
    sheet: Annotated[str | None, Option("The sheet of a workbook.")] = None

    @property
    def conditions(self) -> dict[str, list[str]]:
        """The values that `where` allows in each column."""
        if isinstance(self.where, Mapping):
            return {str(column): listed(values) for column, values in self.where.items()}
        conditions: dict[str, list[str]] = {}
        for text in listed(self.where):
            column, _, value = text.partition("=")
            conditions.setdefault(column.strip(), []).append(value.strip())
        return conditions
