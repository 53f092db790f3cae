"""The options of `read_annotations`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from metatest.model.options import Option, Options

Format = Literal[
    "table",
    "gmt",
    "sets",
    "list",
    "labels",
    "gaf",
    "gene2go",
    "sgd-slim",
    "complex-portal",
    "corum",
    "cyc2008",
    "graphml",
    "gml",
    "pajek",
]
Texts = str | Sequence[str] | None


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
    id_map: Annotated[
        Any, Option("A table of equivalent ids. There may be several.", typed_as=list[str], metavar="FILE")
    ] = None
    taxon: Annotated[str | int | None, Option("The organism to keep: a name or a taxon id.", typed_as=str)] = None
    ignore_unused: Annotated[
        bool | None, Option("Allow options that the file's format cannot use.", python_only=True)
    ] = None
    sheet: Annotated[str | None, Option("The sheet of a workbook.")] = None
