import json
import subprocess
import sys

import pytest
from samples import ANNOTATIONS, GAF, NETWORKS

import metatest as mt

EDGES = "source,target\nA,B\nB,C\nC,A\nC,D\nD,A\n"


@pytest.mark.parametrize("name", ["string", "biogrid", "mitab", "sif", "graphml"])
def test_a_network_alone(write, name):
    result = mt.inspect(write(NETWORKS[name]))
    assert (result.network.n_edges, len(result.first_edges)) == (2, 2)


@pytest.mark.parametrize("name", ANNOTATIONS)
def test_an_annotation_alone(write, name):
    result = mt.inspect(write(ANNOTATIONS[name]))
    assert (result.network, result.provenance.readings[0].format) == (None, name)


def test_the_columns_rows_and_matches_are_shown(write, run):
    files = write(EDGES, "edges.csv"), write("ens_id,gene,team\nE1,A,x\nE2,B,x\nE3,C,\nE4,Z,y\n", "teams.csv")
    result = mt.inspect(*files)
    assert result.annotations[["matched", "coverage"]].to_numpy().tolist() == [[0.75, 0.5]]
    assert result.first_entries.to_dict("list") == {"id": list("ABCZ"), "team": ["x", "x", "", "y"]}
    text = " ".join(run("inspect", *files).out.split())
    for phrase in ("75% of its nodes", "node: gene; label: team; left out: ens_id", "include D", "network: Z"):
        assert phrase in text
    assert json.loads(run("inspect", *files, "--json").out)["network"]["n_nodes"] == 4


def test_ids_that_do_not_match_are_reported_and_not_raised(write):
    result = mt.inspect(
        write(EDGES, "edges.csv"), write(GAF.replace("\tA\t", "\tX\t")), annotation_options={"aspect": "P"}
    )
    assert "gives none of the nodes" in result.problems["biological_process"]
    with pytest.raises(mt.InputError, match="empty"):
        mt.inspect(write(""))


def test_it_loads_no_slow_library(data):
    code = (
        "import sys, metatest as mt; str(mt.inspect(*sys.argv[1:]));"
        "assert not {'numba', 'graph_tool', 'matplotlib'} & sys.modules.keys()"
    )
    files = [str(data / "karate.edges.tsv"), str(data / "karate.labels.tsv")]
    subprocess.run([sys.executable, "-c", code, *files], check=True)
