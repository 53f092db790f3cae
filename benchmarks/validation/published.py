"""A published table, reproduced."""

import numpy as np

import metatest as mt
from benchmarks.common import markdown_table


def lazega(files):
    attributes, rows = mt.read_annotations(files["Lazega"]), []
    for model, null in (("bernoulli", "free"), ("dc", "degree")):
        for name in ("friendship", "cowork", "advice"):
            network = mt.read_network(files["Lazega"].with_name(f"{name}.edges.tsv"), nodes=files["Lazega"])
            tests = (
                mt.bestest(network, one, model=model, null=null, n_resamples=99_999, rng=1)
                for one in attributes.values()
            )
            shown = [
                "floor"
                if test.pvalue <= 1e-5
                else np.format_float_positional(test.pvalue, 2, fractional=False, trim="-")
                for test in tests
            ]
            rows.append([name, f"{model}, {null}", *shown])
    return [markdown_table(["network", "model, shuffle", *attributes], rows)]
