"""The words for each key of `Provenance.counts`. In a phrase, `[row|rows]` gives the singular and the plural."""

import re

from metatest.report.counts import analyses, annotations, networks, terms

PHRASES = networks.PHRASES | annotations.PHRASES | analyses.PHRASES | terms.PHRASES


def worded(key: str, number: int) -> str:
    """A key without a phrase is its own: format version 1 saved the words as the key.

    >>> worded("unlabelled_nodes_dropped", 1)
    '1 unlabelled node dropped'
    """
    form = r"\1" if number == 1 else r"\2"
    phrase = re.sub(r"\[(.*?)\|(.*?)\]", form, PHRASES[key]) if key in PHRASES else key
    return f"{number:,} {phrase}"
