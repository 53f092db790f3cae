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
def test_a_terminal_gets_progress_and_ctrl_c_leaves_nothing_behind(write, tmp_path):
    network = mt.synthetic.planted_partition(n_nodes=600, rng=1).network
    edges = write("".join(f"{u} {v}\n" for u, v in network.edges))
    terminal, its_end = os.openpty()
    words = [
        sys.executable,
        "-m",
        "metatest",
        "fit",
        edges,
        "--effort",
        "thorough",
        "-j",
        "2",
        "--out",
        tmp_path / "out",
    ]
    with (
        subprocess.Popen(words, stderr=its_end, env=os.environ | {"TERM": "xterm"}) as process,
        open(terminal, "rb", buffering=0) as screen,
    ):
        os.close(its_end)
        shown = b""
        while b"Fitting block models" not in shown or len(workers := psutil.Process(process.pid).children()) < 3:
            shown += screen.read(4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in psutil.wait_procs(workers, 10)[1])
    assert not (tmp_path / "out").exists()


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
