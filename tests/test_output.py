import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure

import metatest as mt
from metatest.report import partitions, style

HOSTILE = [
    "<script>alert(1)</script>",
    r"$\frac{$ x$",
    "[bold red]x[/]",
    "\x1b[31mred\x07",
    "=cmd|' /C calc'!A0",
    "_酵母 {{ 7*7 }}",
]
SAVED = Path(__file__).parent / "saved"


@pytest.fixture(scope="module")
def results(karate):
    other = {node: int(node) % 3 for node in karate.nodes}
    return {
        "bestest": mt.bestest(karate, "faction", n_resamples=99, rng=1),
        "explain": mt.explain(karate, "faction", n_resamples=99, rng=1),
        "derived": mt.explain(karate, "faction", derived=True, rng=1),
        "rank": mt.rank(
            karate,
            {"club": "club", "../other": other, "one": [1] * 34},
            n_resamples=99,
            effort="quick",
            rng=1,
        ),
        "fit": mt.fit(karate, degree_corrected=False, rng=1),
        "scan": mt.scan(karate, "faction", blocks=True, rng=1),
        "nothing found": mt.scan(karate, other, rng=1),
        "neosbm": mt.neosbm(karate, "faction", model="bernoulli", rng=1),
        "compare": mt.compare(karate.attributes["club"], other),
        "sets": mt.compare([{1, 2, 3}, {3, 4}], [{1, 2}, {2, 3, 4}], rng=1),
        "benchmark": mt.benchmark("gn", mu=[0.1, 0.5], methods="louvain", repeats=1, rng=1),
    }


KINDS = [
    "bestest",
    "explain",
    "derived",
    "rank",
    "fit",
    "scan",
    "nothing found",
    "neosbm",
    "compare",
    "sets",
    "benchmark",
]


@pytest.mark.parametrize("name", KINDS)
def test_a_result_is_saved_and_loaded_whole(results, name, tmp_path):
    result = results[name]
    page = BeautifulSoup(result.save(tmp_path / "out").read_text(), "html.parser")
    loaded = mt.load(tmp_path / "out")
    assert (type(loaded), loaded.to_json(), str(loaded), loaded.methods()) == (
        type(result),
        result.to_json(),
        str(result),
        result.methods(),
    )
    for key, table in result.tables().items():
        pd.testing.assert_frame_equal(loaded.tables()[key], table, check_dtype=False)
    names = {path.name for path in (tmp_path / "out").glob("[!.]*")}
    assert names == json.loads((tmp_path / "out/.metatest-files").read_text()).keys()
    assert {f"{chart}.{kind}" for chart in result.charts() for kind in ("svg", "pdf")} <= names
    assert page.select_one(".lead").text == result.summary().lead
    assert len(page.select("figure")) == sum(name.endswith(".svg") for name in names) > 0
    assert page.select("pre")[-1].text.startswith("metatest.")
    assert result.summary().lead in BeautifulSoup(result._repr_html_(), "html.parser").text
    ax = Figure().add_subplot()
    assert loaded.plot(ax=ax) is ax


def holds(new, old):
    """Whether everything saved is still there. A later format may add fields."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("path", sorted(SAVED.glob("*/*.json")), ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_results_of_every_format_version_still_open(path):
    """These files were saved by released versions. Never write them again."""
    loaded, saved = mt.load(path), json.loads(path.read_text())
    now = json.loads(loaded.to_json())
    assert holds(now, saved | {"format_version": now["format_version"]})
    assert {result.definitions for result in loaded.members} == {saved["format_version"]}
    drawn = loaded if loaded.charts() else loaded[0]  # several scans have only their own figures
    assert drawn.plot(ax=Figure().add_subplot()).has_data()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "Upgrade"),
        ({"kind": "load"}, "unknown kind"),
        ({"results": [{"kind": "Fit"}]}, "not a whole"),
    ],
)
def test_other_files_are_not_loaded(results, write, change, message):
    with pytest.raises(mt.InputError, match=message):
        mt.load(write(json.dumps(json.loads(results["fit"].to_json()) | change)))


@pytest.mark.parametrize("verb", [mt.explain, mt.scan, mt.neosbm])
def test_users_text_stays_text(verb, tmp_path):
    network, labels = mt.synthetic.planted_partition(0.05, n_nodes=60, n_groups=6, mean_degree=6, rng=1)
    ids = [f"{HOSTILE[node % 6]}{node}" for node in range(60)]
    labels = mt.synthetic.corrupt(labels, 0.05, rng=1)
    annotation = pd.Series([HOSTILE[label] for label in labels], index=ids, name=HOSTILE[0] + HOSTILE[3])
    result = verb(mt.Network.from_edges(np.array(ids)[network.edges], name=HOSTILE[0]), annotation, rng=1)
    page = result.save(tmp_path).read_text()
    for text in (str(result), page, result._repr_html_()):
        assert "\x1b" not in text
        assert r"\x1b[31mred" in text
    assert "<script>alert" not in page + result._repr_html_()
    for path in tmp_path.glob("*.tsv"):
        cells = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False).to_numpy().ravel()
        assert not any(cell.startswith("=") or "\x1b" in cell for cell in cells)
    drawn = "".join(text for path in tmp_path.glob("*.svg") for text in ElementTree.parse(path).getroot().itertext())
    assert verb is mt.neosbm or HOSTILE[1] in drawn
    assert set(mt.load(tmp_path).nodes["node"]) <= set(ids)


def test_thousands_of_groups_give_a_small_figure():
    rng = np.random.default_rng(1)
    cells = pd.DataFrame(
        {"a": rng.integers(2000, size=6000).astype(str), "b": rng.integers(200, size=6000), "n": 1}
    ).drop_duplicates()
    svg = style.render(partitions.contingency(cells, "labels", "blocks"), ("svg",))["svg"]
    assert len(svg) < 500_000
    assert svg.count(b"<text") < 30  # the twelve largest rows by name, the axis and the key


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_save_leaves_earlier_output_whole(results, tmp_path, monkeypatch, failure):
    results["compare"].save(tmp_path)
    before, write_bytes = contents(tmp_path), Path.write_bytes

    def fail_late(path, content):
        if path.name == "report.html":
            raise failure
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", fail_late)
    with pytest.raises((KeyboardInterrupt, mt.InputError)):
        results["bestest"].save(tmp_path)
    assert contents(tmp_path) == before


def test_saving_replaces_only_its_own_files(results, tmp_path, karate):
    (tmp_path / "notes.txt").write_text("mine")
    results["fit"].save(tmp_path)
    with pytest.raises(mt.InputError, match=r"nodes\.tsv, which is an input"):
        mt.bestest(karate, mt.read_annotation(tmp_path / "nodes.tsv", column="block")).save(tmp_path)
    results["bestest"].save(tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert not (tmp_path / "nodes.tsv").exists()
    (tmp_path / "nodes.tsv").write_text("mine too")
    with pytest.raises(mt.InputError, match=r"nodes\.tsv"):
        results["fit"].save(tmp_path)
