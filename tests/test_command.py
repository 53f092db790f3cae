import inspect
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from conftest import ROOT

import metatest as mt


@pytest.fixture
def files(data):
    return data / "karate.edges.tsv", data / "karate.labels.tsv"


def test_explain_leads_with_the_verdict_and_agrees_with_python(run, files):
    code, out, err = run("explain", *files, "--column", "faction", "--seed", 0)
    assert (code, err) == (0, "")
    assert out.startswith("faction explains this network")
    assert out == f"{mt.explain(files[0], mt.read_annotation(files[1], column='faction'), rng=0)}\n"


def test_json_is_one_object_under_the_python_names(run, files):
    document = json.loads(run("explain", *files, "--json", "--seed", 1).out)
    assert (document["network"]["n_nodes"], document["network"]["n_edges"]) == (34, 78)
    assert [result["annotation"] for result in document["results"]] == ["faction", "club"]
    assert document["results"][0].keys() >= {
        "verdict",
        "pvalue",
        "pvalue_free",
        "explained",
        "saving",
        "coverage",
        "agreement",
    }
    assert round(document["results"][0]["lengths"]["labels"], 1) == 201.0


@pytest.mark.parametrize("verb", ["bestest", "fit", "scan", "neosbm", "compare", "benchmark", "demo"])
def test_the_reports_command_reproduces_it(run, files, tmp_path, verb):
    words = {
        "fit": files[:1],
        "compare": files[1:],
        "benchmark": ["gn", "--mu", 0.2, "--method", "leiden", "--repeats", 1],
        "demo": [],
    }
    first = run(verb, *words.get(verb, files), "--out", tmp_path)
    command = re.search(r"<pre>metatest (.*)</pre>", (tmp_path / "report.html").read_text())[1]
    assert (first.code, run(*shlex.split(command)).out) == (0, first.out)
    assert mt.load(tmp_path / "result.json").members[0].verb == ("explain" if verb == "demo" else verb)


def test_benchmark_takes_the_users_function(run, write, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(write("def quarters(network): return [n // 32 for n in range(128)]", "mine.py").parent)
    assert run("benchmark", "gn", "--mu", 0.3, "--repeats", 1, "--method", "mine:quarters", "--out", tmp_path).code == 0
    header, row = (line.split("\t") for line in (tmp_path / "scores.tsv").read_text().splitlines())
    assert dict(zip(header, row, strict=True)).items() >= {"method": "mine:quarters", "mu": "0.3", "ami": "1"}.items()
    assert "Cannot load" in run("benchmark", "gn", "--method", "mine:absent").err


def test_given_may_be_a_column(run, files):
    [result] = json.loads(run("bestest", *files, "--given", "club", "--json").out)["results"]
    assert (result["annotation"], result["options"]["given"], result["testable"]) == (
        "faction",
        "club",
        False,
    )


def test_given_may_share_its_column_name_with_what_is_tested(run, files, write):
    x, y, given = (
        write(f"node\t{column}\n" + "".join(f"{node}\t{node % size}\n" for node in range(1, 35)), name)
        for name, column, size in (("x.tsv", "group", 3), ("y.tsv", "other", 4), ("g.tsv", "group", 2))
    )
    results = json.loads(run("bestest", files[0], x, y, "--given", given, "--json").out)["results"]
    assert [(result["annotation"], result["n_groups"]) for result in results] == [("group", 3), ("other", 4)]


def test_given_reaches_explain_from_a_pipe(run, files):
    reader, writer = os.pipe()
    os.write(writer, "".join(f"{node}\t{'ab'[node % 2]}\n" for node in range(1, 35)).encode())
    os.close(writer)
    outcome = run("explain", *files, "--column", "club", "--given", f"/dev/fd/{reader}", "--seed", 1, "--json")
    os.close(reader)
    [result] = json.loads(outcome.out)["results"]
    assert (result["addition"]["inside"]["n_nodes"], result["explained"] > 0.9) == (34, True)


def test_the_command_calls_untestable_what_python_does(run, files, write):
    one_group = write("1,a\n2,a\n3,a\n")
    code, out, _ = run("explain", files[0], one_group, "--seed", 1)
    assert (code, out) == (0, f"{mt.explain(files[0], one_group, rng=1)}\n")
    assert "one group" in out


@pytest.mark.parametrize("verb", ["explain", "bestest", "fit", "scan", "neosbm", "audit"])
def test_a_useless_column_never_stops_the_others(run, files, write, verb):
    rows = [line.split("\t") for line in files[1].read_text().splitlines()[1:]]
    table = "node\tconstant\tfaction\tempty\tunique\n" + "".join(
        f"{row[0]}\tx\t{row[2]}\t\tu{row[0]}\n" for row in rows
    )
    code, out, _ = run(verb, files[0], write(table), "--seed", 1, "--json")
    assert code == 0
    assert "faction" in [result["annotation"] for result in json.loads(out)["results"]]
    assert all(name in out for name in ("constant", "empty", "unique"))


def test_several_networks_by_flag_or_by_column(run, files, write):
    lines = files[0].read_text().splitlines()[1:]
    layers = {"whole": lines, "thinned": lines[::2] + lines[1::4]}
    paths = [write("\n".join(rows), f"{name}.tsv") for name, rows in layers.items()]
    table = write("source\ttarget\tlayer\n" + "".join(f"{row}\t{name}\n" for name in layers for row in layers[name]))
    shared = [files[1], "--nodes", files[1], "--seed", 1, "--json"]
    by_flag = json.loads(run("bestest", "--network", paths[0], "--network", paths[1], *shared).out)
    by_column = json.loads(run("bestest", table, *shared, "--by", "layer").out)
    assert [network["n_edges"] for network in by_flag["networks"]] == [78, len(layers["thinned"])]
    assert sorted(result["z"] for result in by_flag["results"]) == sorted(
        result["z"] for result in by_column["results"]
    )
    assert len(by_flag["results"]) == 4


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("explain {empty} {labels}", "empty"),
        ("explain {edges} {strangers}", "id_map"),
        ("bestest {edges} {one_group}", "one group"),
        ("explain {edges} {labels} --column nope", "node, club, faction"),
        ("explain missing.tsv {labels}", "missing.tsv"),
        ("explain {edges}", "No annotation"),
        ("explain {malformed} {labels}", "line 3"),
        ("explain {labels} {edges}", "swapped"),
        ("explain {edges} {labels} --effort most", "quick, normal, thorough"),
        ("explain {edges} {labels} --seed -1", "seed"),
        ("explain {edges} {labels} --evidence IDA", "evidence cannot"),
        ("explain missing.tsv {labels} --out {edges}/below", "Cannot write"),
        ("scan {edges} {labels} --min-size 30", "from 17 to 17"),
        ("compare {labels} {labels}", "--column"),
        ("benchmark lfr --mu 2", "between 0 and 1"),
        ("download dodo", "yeast, human"),
    ],
)
def test_bad_input_gets_one_message(run, files, write, words, message):
    texts = {
        "empty": "",
        "strangers": "x,1\ny,2\n",
        "one_group": "1,a\n2,a\n3,a\n",
        "malformed": "1 2\n2 3\n4\n3 1\n1 5\n",
    }
    paths = {name: write(text, name) for name, text in texts.items()}
    code, out, err = run(*(word.format(edges=files[0], labels=files[1], **paths) for word in words.split()))
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


def python(code, *words):
    return subprocess.run([sys.executable, "-c", code, *map(str, words)], capture_output=True, text=True, check=False)


MAIN = "from metatest.cli import main; main()"


def test_help_loads_no_numerical_library():
    watch = "import atexit, sys; atexit.register(lambda: print('loaded', {'numpy', 'pandas'} & sys.modules.keys())); "
    assert python(watch + MAIN, "explain", "--help").stdout.endswith("loaded set()\n")


def test_without_graph_tool(files):
    code = "import sys; sys.modules['graph_tool'] = None; " + MAIN
    demo, scan, explain = python(code, "demo"), python(code, "scan", *files), python(code, "explain", *files)
    assert (demo.returncode, scan.returncode, explain.returncode) == (0, 0, 2)
    assert "p <= 0.0001" in demo.stdout
    assert "Not run" in demo.stdout
    assert "conda install -c conda-forge" in explain.stderr


@pytest.mark.parametrize(
    ("source", "message"),
    [("import libboost_gone", "libboost_gone"), ("__version__ = '3.1'", "3.1 is not supported")],
)
def test_an_unusable_graph_tool_shows_why(files, write, source, message):
    folder = write(source, "graph_tool.py").parent
    outcome = python(f"import sys; sys.path.insert(0, {str(folder)!r}); {MAIN}", "fit", files[0])
    assert (outcome.returncode, outcome.stderr.count("\n")) == (2, 1)
    assert message in outcome.stderr
    assert "not installed" not in outcome.stderr


def test_reading_two_large_tables_in_a_new_process(write):
    """Arrow crashes if the thread that first imported it has ended."""
    path = write("".join(f"protein{i}x\tprotein{i + 1}x\n" for i in range(5000)))
    assert (
        python(f"import metatest as mt; [print(mt.read_network({str(path)!r}).n_edges) for _ in 'ab']").stdout
        == "5000\n5000\n"
    )


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("request_to_stop", [signal.SIGINT, signal.SIGTERM])
def test_a_terminal_gets_progress_and_stopping_leaves_nothing_behind(tmp_path, request_to_stop):
    terminal, its_end = os.openpty()
    words = [
        sys.executable,
        "-m",
        "metatest",
        "benchmark",
        "sbm",
        "--method",
        "infomap",
        "--repeats",
        "5000",
        "-j",
        "2",
    ]
    with (
        subprocess.Popen(
            [*words, "--out", tmp_path / "out"], stderr=its_end, env=os.environ | {"TERM": "xterm"}
        ) as process,
        open(terminal, "rb", buffering=0) as screen,
    ):
        os.close(its_end)
        shown = b""
        while b"Scoring detectors" not in shown or len(workers := psutil.Process(process.pid).children()) < 3:
            shown += screen.read(4096)
        process.send_signal(request_to_stop)
        assert process.wait(60) == 128 + request_to_stop
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in psutil.wait_procs(workers, 10)[1])
    assert not (tmp_path / "out").exists()


def test_a_killed_worker_gets_one_message():
    def die(network):
        os.kill(os.getpid(), signal.SIGKILL)

    with pytest.raises(mt.MetatestError, match="A worker was killed"):
        mt.benchmark("gn", mu=0.1, methods=die, n_jobs=2)


def test_joblibs_multiprocessing_backend_gives_the_same_result(karate):
    code = (
        "import joblib, metatest as mt\nwith joblib.parallel_config(backend='multiprocessing'):\n"
        "    print(mt.bestest(mt.datasets.karate(), 'club', rng=1, n_jobs=2).z)"
    )
    assert float(python(code).stdout) == mt.bestest(karate, "club", rng=1).z


def test_both_lists_of_dependencies_rule_out_the_typer_that_crashes():
    """With a recent Click, Typer 0.15 fails to print help, and 0.16 lets a missing argument through."""
    for name in ("pyproject.toml", "environment.yml"):
        assert int(re.search(r"typer ?>=0\.(\d+)", (ROOT / name).read_text())[1]) >= 19


@pytest.mark.parametrize("name", [name for name in dir(mt) if name[0].islower() and callable(getattr(mt, name))])
def test_help_describes_every_parameter_and_gives_an_example(name):
    function = getattr(mt, name)
    text = inspect.getdoc(function)
    described = {
        word.strip("* ") for line in re.findall(r"^([*\w, ]+)(?: :.*)?$", text, re.M) for word in line.split(",")
    }
    assert inspect.signature(function).parameters.keys() <= described
    assert all(part in text for part in ("Parameters\n---", "Returns\n---", ">>>"))


def test_the_readme_runs_as_written(run, tmp_path, monkeypatch, data):
    (tmp_path / "data").symlink_to(data)
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "README.md").read_text()
    commands = re.findall(r"^(?:\.conda/bin/)?metatest (.*data/.*?)(?: +#.*)?$", text, re.MULTILINE)
    assert commands
    assert [run(*shlex.split(command)).code for command in commands] == [0] * len(commands)
    for snippet in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(snippet, {})


def test_the_karate_script_runs(tmp_path):
    outcome = subprocess.run(
        [sys.executable, ROOT / "examples/karate.py", tmp_path], capture_output=True, text=True, check=True
    )
    assert "faction explains this network" in outcome.stdout
    assert (tmp_path / "karate.png").stat().st_size > 10_000


@pytest.mark.filterwarnings("ignore")  # Jupyter's own
def test_the_notebook_runs(monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbclient.execute(nbformat.read(ROOT / "examples/karate.ipynb", 4), kernel_name="python3")
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("faction explains this network" in data.get("text/html", "") for data in shown)
    assert any("image/png" in data for data in shown)
