"""Reading large files."""

import gzip

import numpy as np
import pyarrow as pa
from isal import igzip
from pyarrow import csv

import metatest as mt
from benchmarks import baselines
from benchmarks.common import markdown_table
from benchmarks.measuring import duration, python, ratio, timed
from benchmarks.speed.inputs import Headline, Measured


def write_string_file(path, n_proteins=19_700, n_pairs=6_500_000):
    """Shaped like STRING's human file: each pair both ways, grouped by its first protein."""
    rng = np.random.default_rng(1)
    pairs = np.unique(np.sort(rng.integers(n_proteins, size=(int(n_pairs * 1.03), 2)), axis=1) @ [n_proteins, 1])
    pairs = np.column_stack(np.divmod(rng.permutation(pairs[pairs % (n_proteins + 1) > 0])[:n_pairs], n_proteins))
    both, scores = np.vstack([pairs, pairs[:, ::-1]]), np.tile(rng.integers(150, 1000, n_pairs), 2)
    order = np.argsort(both[:, 0], kind="stable")
    names = pa.array([f"9606.ENSP{number:011d}" for number in rng.choice(500_000, n_proteins, replace=False)])
    table = pa.table([names.take(both[order, 0]), names.take(both[order, 1]), scores[order]], names=list("abc"))
    with igzip.open(path, "wb") as file:
        file.write(b"protein1 protein2 combined_score\n")
        csv.write_csv(table, file, csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none"))


def reading(inputs):
    path = inputs.folder / "links.txt.gz"
    write_string_file(path)
    slow, n_edges = timed(baselines.read_string, path, repeats=3)
    quick, network = timed(mt.read_network, path, repeats=3)
    assert network.n_edges == n_edges
    headlines = [Headline("reading STRING", "pandas", [slow / quick])]
    run = python("-c", f"import metatest; metatest.read_network({str(path)!r})")
    other = python("-m", "benchmarks.baselines", "string", path)
    fresh = f"{run.cost}, against {other.cost}"
    rows = [
        [
            "13 million STRING rows, gzipped",
            duration(quick),
            f"pandas: {duration(slow)} ({ratio(slow, quick)})",
            fresh,
        ]
    ]
    plain = [inputs.folder / name for name in ("go.obo", "human.gaf")]  # goatools reads no gzip
    for target, name in zip(plain, ("ontology", "human GO"), strict=True):
        text = gzip.decompress(inputs.files[name].read_bytes())
        # This export leaves the reference column empty, which goatools refuses.
        target.write_bytes(text if name == "ontology" else b"\n".join(map(with_reference, text.split(b"\n"))))
    slow = timed(baselines.read_go, *plain, repeats=3)[0]
    quick = timed(mt.read_annotations, plain[1], ontology=plain[0], repeats=3)[0]
    run = python("-c", f"import metatest; metatest.read_annotations({str(plain[1])!r}, ontology={str(plain[0])!r})")
    rows.append(
        [
            "go-basic and human GO, propagated",
            duration(quick),
            f"goatools: {duration(slow)} ({ratio(slow, quick)})",
            duration(run.seconds),
        ]
    )
    headlines.append(Headline("reading GO", "goatools", [slow / quick]))
    return Measured(markdown_table(["input", "metatest", "baseline", "in a new process"], rows), headlines)


def with_reference(line):
    cells = line.split(b"\t")
    return b"\t".join([*cells[:5], cells[5] or b"PMID:1", *cells[6:]]) if len(cells) > 5 else line
