"""Ontologies in the OBO format. Only the tags that propagation needs are read, so others cannot break it."""

from __future__ import annotations

import re
from collections import defaultdict

import numpy as np

from metatest.io.tables.source import PathLike, open_source
from metatest.model.arrays import indicator
from metatest.model.ontology import Ontology

_TAGS = re.compile(
    r"\n[ \t]*(\[|(?:id|name|namespace|is_a|relationship|alt_id|is_obsolete|replaced_by|subset):)[ \t]*([^\n]*)"
)
_PART_OF = ("part_of", "BFO:0000050")


def read_ontology(path: PathLike) -> Ontology:
    """Read an OBO file, keeping its `is_a` and `part_of` links.

    Parameters
    ----------
    path : path
        An OBO file, such as go-basic.obo. It may be compressed.

    Returns
    -------
    Ontology
        To pass as `ontology=` or `slim=`, so that the file is read only once.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "tiny.obo")
    ...     _ = path.write_text("[Term]\\nid: GO:1\\nname: cell\\n\\n[Term]\\nid: GO:2\\nname: nucleus\\nis_a: GO:1\\n")
    ...     read_ontology(path).terms
    ('GO:1', 'GO:2')
    """
    with open_source(path) as source:
        text = "\n" + source.text()
    header = dict(re.findall(r"\n[ \t]*([\w-]+):[ \t]*([^\n]*)", re.split(r"\n[ \t]*\[", text, maxsplit=1)[0]))
    names: dict[str, str] = {}
    namespaces: dict[str, str] = {}
    redirects: dict[str, str] = {}
    subsets: dict[str, list[str]] = defaultdict(list)
    links: list[tuple[str, str]] = []
    obsolete = set()
    term, in_term = "", False
    for tag, value in _TAGS.findall(text):
        words = value.split(None, 2)
        if tag == "[":
            term, in_term = "", value.startswith("Term]")
        elif not in_term or not words:
            continue
        elif tag == "id:":
            term = words[0]
            names.setdefault(term, term)
        elif not term:
            raise source.error(f"a [Term] has {tag} {words[0]} before its id.")
        elif tag == "is_a:":
            links.append((term, words[0]))
        elif tag == "name:":
            names[term] = (
                re.sub(r"\\(.)", r"\1", value.split(" ! ")[0]).strip()
                if "\\" in value or "!" in value
                else value.strip()
            )
        elif tag == "namespace:":
            namespaces[term] = words[0]
        elif tag == "relationship:":
            if words[0] in _PART_OF and len(words) > 1:
                links.append((term, words[1]))
        elif tag == "alt_id:":
            redirects[words[0]] = term
        elif tag == "replaced_by:":
            redirects.setdefault(term, words[0])
        elif tag == "subset:":
            subsets[words[0]].append(term)
        elif words[0].lower() == "true":
            obsolete.add(term)
    terms = tuple(term for term in names if term not in obsolete)
    if not terms:
        raise source.error("it has no [Term] stanzas with ids: this is not an OBO ontology.")
    position = {term: index for index, term in enumerate(terms)}
    ends = [(position[child], position[parent]) for child, parent in links if child in position and parent in position]
    source.record.count("ontology_links_ignored", len(links) - len(ends))
    if version := header.get("data-version", "").strip():
        source.record.release(f"{header.get('ontology', source.stem).strip()} ontology {version}")
    children, parents = np.array(ends, dtype=np.int64).reshape(-1, 2).T
    default = header.get("default-namespace", "").strip()
    return Ontology(
        terms,
        [names[term] for term in terms],
        [namespaces.get(term, default) for term in terms],
        indicator(children, parents, (len(terms), len(terms))),
        _resolved(redirects, position),
        dict(subsets),
        source.name,
        source.provenance,
    )


def _resolved(redirects: dict[str, str], live: dict[str, int]) -> dict[str, str]:
    """Follow replacements that were themselves replaced."""
    resolved = {}
    for old, new in redirects.items():
        for _ in range(20):
            if new in live or new not in redirects:
                break
            new = redirects[new]
        if new in live and old not in live:
            resolved[old] = new
    return resolved
