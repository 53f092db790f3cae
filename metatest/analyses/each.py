"""`each`: one verb, on several annotations or networks."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from metatest.analyses.inputs import name_on, several_annotations, several_networks
from metatest.analyses.result import Result, Results
from metatest.io.matching.id_maps import as_id_maps
from metatest.model.errors import InputError, UnusableAnnotationError
from metatest.runtime.seeds import resolve_seed


def each(verb: Callable[..., Result], network: Any, annotations: Any = None, **options: Any) -> Results:
    """Run a verb on each annotation, with one seed. An annotation with nothing to test is skipped by name.

    Parameters
    ----------
    verb : callable
        `bestest`, `fit`, `audit` or `neosbm`. `rank` and `scan` take several annotations themselves.
    network : network or dict of networks
    annotations : dict, list, DataFrame or path, optional
        By default, the network's node attributes.
    **options
        The verb's own.

    Returns
    -------
    Results
        One for each network and annotation, with no correction for their number.

    Examples
    --------
    >>> import metatest as mt
    >>> [result.annotation for result in mt.each(mt.bestest, mt.datasets.karate(), rng=1)]
    ['club', 'faction']
    """
    networks = several_networks(network)
    cases = [(layer, annotation) for layer in networks for annotation in several_annotations(annotations, layer)]
    if len(cases) > len(networks) and options.get("unlabelled") == "drop":
        raise InputError("Dropping unlabelled nodes gives each annotation its own network. Analyse one at a time.")
    options |= {"rng": resolve_seed(options.get("rng")), "id_map": as_id_maps(options.get("id_map"))}
    results, skipped = [], {}
    for layer, annotation in cases:
        try:
            results.append(verb(layer, annotation, **options))
        except UnusableAnnotationError as error:
            skipped[name_on(annotation.name, layer, networks)] = str(error)
    if not results:
        raise UnusableAnnotationError(next(iter(skipped.values())))
    return Results(tuple(results), skipped)
