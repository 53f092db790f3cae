import numpy as np
import pandas as pd
import pytest

import metatest as mt
from metatest.io.annotations.objects import as_annotation
from metatest.io.matching.joining import join


def ring(n_nodes):
    return mt.Network.from_edges([(node, (node + 1) % n_nodes) for node in range(n_nodes)])


def on_ring(labels, **options):
    return join(ring(len(labels)), as_annotation(labels), **options)


def members(membership):
    return {frozenset(np.flatnonzero(column).tolist()) for column in membership.matrix.T.toarray()}


def test_ranges_are_quantiles_at_five_scales_and_shifted():
    membership = on_ring(np.exp(np.arange(128) / 9))
    expected = set()
    for size in (64, 32, 16, 8, 4):
        for start in range(-size // 2, 128, size // 2):
            expected.add(frozenset(range(max(start, 0), min(start + size, 128))))
    assert members(membership) == expected
    assert len(set(membership.terms)) == len(expected)
    assert membership.labels.codes.tolist() == [node // 16 for node in range(128)]
    assert membership.labels.names[0] == "1 to 5.29"
    assert "numeric=False" in membership.provenance.notes[-1]


def test_ties_stay_together_and_words_are_terms():
    membership = on_ring([0.5] * 20 + [1.5, 2.5, 3.5, "low signal", "low signal", None])
    assert all(len(term & set(range(20))) in (0, 20) for term in members(membership))
    assert membership.labels.spell(membership.labels.codes)[-3:] == ["low signal", "low signal", ""]
    assert np.array_equal(membership.values[-4:], [3.5, np.nan, np.nan, np.nan], equal_nan=True)


@pytest.mark.parametrize(
    ("labels", "measured"),
    [
        ([1, 2, 3] * 10, False),
        ([1.0, 2.0, 3.0] * 10, False),
        (list(range(30)), False),
        ([n * 100 for n in range(20)], False),
        ([n * 100 for n in range(25)] * 2, False),
        ([n * n for n in range(30)], True),
        ([1, 2, 2.5] * 10, True),
        (["red", "green", "blue", "1.5"] * 5, False),
    ],
)
def test_which_numbers_are_measurements(labels, measured):
    assert (on_ring(labels).values is not None) == measured
    assert (on_ring(labels, numeric=not measured).values is None) == measured


def test_every_form_gives_the_same_values(write):
    values = np.random.default_rng(0).normal(size=40)
    attributes = {"mass": {str(node): value for node, value in enumerate(values)}}
    network = mt.Network(ring(40).nodes, ring(40).edges, attributes=attributes)
    path = write(pd.DataFrame({"node": range(40), "mass": values}).to_csv(index=False))
    for form in (values, pd.Series(values), dict(enumerate(values)), "mass", path):
        assert np.array_equal(join(network, as_annotation(form, network)).values, values)
    assert join(network, mt.read_annotation(path, numeric=False)).values is None
    with pytest.raises(mt.InputError, match="needs numbers"):
        on_ring(list("aabb"), numeric=True)


def test_parts_of_a_membership_drop_emptied_terms():
    membership = on_ring([0.5, 1.5, 2.5, "x", "y", "y"])
    kept = membership.restricted(np.array([1, 1, 0, 0, 1, 1], dtype=bool))
    assert kept.labels.spell(kept.labels.codes) == ["0.5", "1.5", "", "", "y", "y"]
    assert (kept.matrix.sum(axis=0) > 0).all()
    assert kept.matches["terms"].tolist() == [1, 1, 0, 0, 1, 1]
    part = membership.on(np.array([2, 3]))
    assert part.labels.names == ("2.5", "x")
    assert part.matches["node"].tolist() == ["2", "3"]
    assert np.array_equal(part.values, [2.5, np.nan], equal_nan=True)
