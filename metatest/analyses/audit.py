"""`audit`: which members does the annotation lack, and which does the network dispute?"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from metatest.analyses.audit_lists import Audited, call_lists
from metatest.analyses.chosen_terms import chosen_terms
from metatest.analyses.inputs import joined_for_a_test, node_table, one_annotation
from metatest.analyses.options.terms import AuditOptions
from metatest.analyses.result import NetworkRecord, Result
from metatest.io.networks.objects import as_network
from metatest.io.saved.serialise import BULK
from metatest.model.annotation import Annotation, Membership
from metatest.model.arrays import Floats, Frame, Ints, Mask
from metatest.model.errors import UnusableAnnotationError
from metatest.model.options import takes
from metatest.report import audit as audit_report
from metatest.runtime.seeds import resolve_seed
from metatest.stats.closeness import contacts
from metatest.stats.membership import Scores, blanks_look_random, cross_validated, on_their_side
from metatest.stats.precision import average_precision, precision_by_degree

_MANY_TERMS = 100
_LARGEST_OF_MANY = 200  # members: a larger term of an ontology is too broad to take to the bench
_BINS = 10


@dataclass(frozen=True, eq=False, kw_only=True)
class Accuracy:
    """How well hidden memberships were recovered, as the average precision over all pairs of a node and a term.

    `average_precision` is that of the probabilities. `neighbour_voting`, `diffusion` and `degree` are those of each
    score alone, and `chance` that of a guess. `by_term` has the same for each term, and `calibration` says how often
    the pairs in each range of probability are in the annotation.
    """

    average_precision: float
    neighbour_voting: float
    diffusion: float
    degree: float
    chance: float
    by_term: Frame
    calibration: Frame

    def __repr__(self) -> str:
        return audit_report.accuracy_sentence(self)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Audit(Result):
    """`missing` lists likely members that the annotation lacks, and `disputed` those that are probably wrong."""

    verb = "audit"
    view = audit_report.VIEW

    missing: Frame
    disputed: Frame
    accuracy: Accuracy
    nodes: Frame | None = field(default=None, metadata=BULK)
    terms: Frame | None = field(default=None, metadata=BULK)  # those audited, with their members
    background: str
    coverage: float
    n_terms: int
    n_memberships: int


@takes(AuditOptions)
def audit(network: Any, annotation: Any, *, options: AuditOptions) -> Audit:
    """List the members that an annotation probably lacks, and those that are probably wrong.

    Each probability comes from the network and the other nodes' terms, while the node's own are hidden.

    Parameters
    ----------
    network : Network, path, graph, matrix or DataFrame
        The network, in any accepted form.
    annotation : Annotation, path, attribute name, Series, dict or sequence
        Labels, terms or numbers for its nodes.

    Returns
    -------
    Audit
        The tables `missing` and `disputed`, with the evidence for each row, and the `accuracy` to expect of them.

    Examples
    --------
    >>> import metatest as mt
    >>> network, labels = mt.synthetic.planted_partition(0.1, n_nodes=200, rng=1)
    >>> labels["7"] = 3  # it belongs to group 0
    >>> mt.audit(network, labels, rng=1).disputed[["node", "term", "fits_better"]].to_numpy().tolist()
    [['7', '3', '0']]
    """
    seed, network = resolve_seed(options.rng), as_network(network)
    annotation = one_annotation(annotation, network)
    membership = joined_for_a_test(network, annotation, options.id_map, options.numeric)
    network, graph, annotated = network.canonical, network.canonical.graph, membership.annotated
    max_size = options.max_size or max(_default_max_size(membership), options.min_size)
    chosen, provenance = chosen_terms(membership, options.min_size, max_size)
    members, links = membership.matrix[:, chosen].tocsr(), contacts(graph)
    background = options.background or ("annotated" if blanks_look_random(graph, links, members, annotated) else "all")
    judged = annotated if background == "annotated" else on_their_side(graph, annotated)
    if members.nnz == judged.sum() * len(chosen):
        raise UnusableAnnotationError(
            f"Every node that audit would learn from has the same terms of {membership.name}, so there is nothing to "
            "predict. For one gene list, keep the other nodes in the network and use background='all'."
        )
    audited = Audited(network, membership, chosen, members, links, judged, _breadth(annotation, membership, chosen))
    scores = cross_validated(graph, members, judged, seed, options.n_jobs)
    missing, disputed, left_out = call_lists(audited, scores, options.min_probability)
    return Audit(
        missing=missing,
        disputed=disputed,
        accuracy=_accuracy(audited, scores),
        background=background,
        coverage=float(annotated.mean()),
        n_terms=len(chosen),
        n_memberships=members.nnz,
        network=NetworkRecord.of(network, drawn=True),
        nodes=node_table(network, network, membership.symbols, terms=membership.matches["terms"].to_numpy()),
        terms=_term_table(audited),
        annotation=membership.name,
        provenance=provenance.counted(**left_out),
        matches=membership.matches,
        unmatched=membership.unmatched,
        seed=seed,
        options=options.recorded(background=background, max_size=max_size),
    )


def _default_max_size(membership: Membership) -> int:
    if membership.overlapping and membership.values is None and len(membership.terms) > _MANY_TERMS:
        return _LARGEST_OF_MANY
    return membership.matrix.shape[0]


def _breadth(annotation: Annotation, membership: Membership, chosen: Ints) -> Ints:
    """Each term's members in the whole annotation: it tells a parent from a child with the same ones here."""
    sizes = dict(zip(annotation.terms, annotation.membership.sum(axis=0).tolist(), strict=True))
    return np.array([sizes.get(membership.terms[term], 0) for term in chosen])


def _term_table(audited: Audited) -> Frame:
    import pandas as pd

    ids = np.array(audited.network.nodes, dtype=object)[audited.by_term.indices]
    members = [nodes.tolist() for nodes in np.split(ids, audited.by_term.indptr[1:-1])]
    return pd.DataFrame({"term": audited.ids, "name": audited.names, "size": audited.sizes, "members": members})


def _accuracy(audited: Audited, scores: Scores) -> Accuracy:
    import pandas as pd

    rows, n_judged = audited.judged[scores.nodes], int(audited.judged.sum())
    terms, listed, sizes = scores.terms[rows], scores.listed[rows], audited.sizes
    overall, by_term = {}, {}
    methods = {
        "average_precision": scores.probability,
        "neighbour_voting": scores.voting,
        "diffusion": scores.diffusion,
    }
    for method, values in methods.items():
        together = average_precision(0 * terms, values[rows], listed, sizes.sum(keepdims=True), n_judged * len(sizes))
        overall[method] = float(together[0])
        by_term[method] = average_precision(terms, values[rows], listed, sizes, n_judged)
    overall["degree"], by_term["degree"] = precision_by_degree(audited.by_term, audited.network.degrees, audited.judged)
    table = pd.DataFrame({"term": audited.ids, "name": audited.names, "size": sizes, **by_term})
    table["chance"] = sizes / n_judged
    return Accuracy(
        **overall,
        chance=float(sizes.mean() / n_judged),
        by_term=table.sort_values(["average_precision", "size"], ascending=False, kind="stable", ignore_index=True),
        calibration=_calibration(scores.probability[rows], listed),
    )


def _calibration(probability: Floats, listed: Mask) -> Frame:
    import pandas as pd

    pairs = pd.DataFrame({"probability": probability.astype(float), "listed": listed})
    table = pairs.groupby(np.minimum((probability * _BINS).astype(int), _BINS - 1)).agg(
        pairs=("listed", "size"), probability=("probability", "mean"), right=("listed", "mean")
    )
    bins = table.index.to_numpy()
    return table.assign(low=bins / _BINS, high=(bins + 1) / _BINS).reset_index(drop=True)[
        ["low", "high", "pairs", "probability", "right"]
    ]
