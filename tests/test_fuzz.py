"""Any bytes give a result or a MetatestError. Set FUZZ_ROUNDS for a longer run."""

import gzip
import os
import random

import pandas as pd
import pytest
from samples import ANNOTATIONS, GAF, NETWORKS, OBO
from test_network_layouts import PUBLIC
from test_read_networks import workbook, zipped

import metatest as mt
from metatest.io.annotations import reading as annotations
from metatest.io.matching.id_maps import as_id_maps
from metatest.io.networks import readers as networks

SEEDS = [
    text.encode()
    for text in (*NETWORKS.values(), *ANNOTATIONS.values(), GAF, OBO, "a\nb\na\na\n", "0 1 1\n1 0 0\n1 0 0\n")
]
SEEDS += [
    gzip.compress(SEEDS[0]),
    zipped(SEEDS[0]),
    workbook([("a", 1), ("b", 2.5)]),
    b"#string_protein_id\talias\tsource\n1.A\tB\tC\n",
]
SEEDS += [text[:700].encode() for text, _, _ in PUBLIC.values()]
SEEDS += [
    b"%%MatrixMarket matrix coordinate real general\n3 4 3\n1 2 0.5\n2 3 1\n3 4 2\n",
    b'<gexf xmlns="http://gexf.net/1.3" version="1.3"><graph defaultedgetype="directed"><nodes><node id="0" label="A"/>'
    b'<node id="1" label="B"/></nodes><edges><edge source="0" target="1" weight="2"/></edges></graph></gexf>',
    b'[{"CXVersion":"2.0"},{"nodes":[{"id":0,"v":{"name":"A"}},{"id":1}]},{"edges":[{"s":0,"t":1,"v":{"weight":2}}]}]',
    b'*Vertices 4 2\n*Matrix :1 "x"\n1 0\n2 1\n',
    b",a,b,c\nx,1,0,2\ny,0,1,1\n",
    pd.DataFrame({"from": ["A", "B"], "to": ["B", "C"]}).to_parquet(),
]
OPTIONS = {
    "min_score": 0.5,
    "directed": True,
    "two_sided": True,
    "weights": True,
    "header": True,
    "columns": (2, 3),
    "interactions": "all",
}
PIECES = [
    *(bytes([byte]) for byte in b'\t\n\r ,;|"#![]<>*:-0\x00\xff'),
    b"\xff\xfe",
    b"1e999",
    b"9" * 30,
    "²٣\u2028".encode(),
    b"\n\n",
]


def mutated(rng):
    content = rng.choice(SEEDS)
    for _ in range(rng.choice([1, 1, 2, 5])):
        start = rng.randrange(len(content) + 1)
        stop = start + rng.choice([0, 1, 3, 20, 10**4])
        content = (
            content[:start]
            + rng.choice([b"", rng.choice(PIECES), rng.randbytes(2), rng.choice(SEEDS)[:40]])
            + content[stop:]
        )
    return content


@pytest.mark.parametrize("seed", range(4))
def test_readers_survive_damaged_files(write, seed):
    rng, network = random.Random(seed), mt.Network.from_edges([("A", "B"), ("B", "C")])
    ontology, n_read = mt.read_ontology(write(OBO)), 0
    readers = [
        mt.read_network,
        lambda path: mt.read_network(path, **dict(rng.sample(sorted(OPTIONS.items()), rng.choice([1, 1, 2])))),
        lambda path: mt.read_networks([path, path], by=rng.choice([None, 2, 3]), weights=rng.choice([None, 3, False])),
        lambda path: mt.read_network([path, path], nodes=path),
        lambda path: mt.read_network(path, format=rng.choice(list(networks.READERS))),
        lambda path: [mt.match(network, one) for one in mt.read_annotations(path).values()],
        lambda path: mt.read_annotations(path, format=rng.choice(list(annotations.READERS))),
        lambda path: mt.read_annotations(path, ontology=ontology),
        mt.read_ontology,
        as_id_maps,
        mt.load,
    ]
    for _ in range(int(os.environ.get("FUZZ_ROUNDS", 50))):
        content = mutated(rng)
        path = write(content)
        for reader in readers:
            try:
                reader(path)
                n_read += 1
            except mt.MetatestError:
                pass
            except BaseException as error:
                error.add_note(f"on {content!r}")
                raise
    assert n_read > 50
