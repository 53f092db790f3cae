import gzip
import http.server
import shlex
import socket
import threading

import pytest
from manual import steps
from samples import OBO, gaf_row, tsv

import metatest as mt
from metatest.runtime.progress import listening


def string_file(kind, text):
    return {f"4932.protein.{kind}.v12.0.txt.gz": gzip.compress(text.encode())}


GENES = [f"Y{number}W" for number in range(12)]
FILES = {
    **string_file(
        "physical.links",
        "protein1 protein2 combined_score\n"
        + "".join(f"4932.{GENES[i]} 4932.{GENES[(i + 1) % 12]} 900\n" for i in range(12)),
    ),
    **string_file(
        "aliases",
        tsv(
            ("#string_protein_id", "alias", "source"),
            *((f"4932.{gene}", f"P{gene}", "UniProt_AC") for gene in GENES),
        ),
    ),
    **string_file("info", tsv(("#string_protein_id", "preferred_name"), ("4932.Y0W", "A"))),
    "go-basic.obo": OBO.encode(),
    "YEAST-mod.gaf.gz": gzip.compress(
        tsv(*(gaf_row(gene, "GO:2" if i < 6 else "GO:4") for i, gene in enumerate(GENES))).encode()
    ),
    "559292.tsv": tsv(
        ("#Complex ac", "Recommended name", "Taxonomy identifier", "Expanded participant list"),
        ("CPX-1", "x", 559292, "PY0W(1)|PY1W(1)"),
        ("CPX-2", "y", 559292, "PY4W(1)|PY5W(1)"),
    ).encode(),
}


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        content = self.server.files.get(self.path[1:])
        self.send_response(404 if content is None else 200)
        self.send_header("Content-Length", str(len(content or b"") + self.server.missing_bytes))
        self.end_headers()
        self.wfile.write(content or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.missing_bytes = dict(FILES), [], 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def cached(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def interrupt(*_):
    raise KeyboardInterrupt


def test_the_printed_command_works_and_the_cache_is_used(run, server, tmp_path):
    words = ["download", "yeast", "--cache", tmp_path / "my files", "--mirror", server.url]
    code, out, _ = run(*words)
    assert (code, cached(tmp_path)) == (0, FILES)
    assert "STRING, CC BY 4.0" in out
    assert run(*words).out == out
    assert len(server.requests) == 6
    explained = run(*shlex.split(out.splitlines()[-1])[1:], "--effort", "quick")
    assert explained.code == 0
    assert "4 nodes matched by id map" in " ".join(explained.out.split())


def test_the_tutorials_download_gives_the_files_that_it_then_uses(run, server, tmp_path, monkeypatch):
    # Only the first ten edges of the ring come from experiments.
    rows = (f"4932.{GENES[i]} 4932.{GENES[(i + 1) % 12]} {900 if i < 10 else 0} 900 0 990\n" for i in range(12))
    header = "protein1 protein2 experimental database textmining combined_score\n"
    server.files |= string_file("physical.links.detailed", header + "".join(rows))
    monkeypatch.chdir(tmp_path)
    download, analysis = next(commands for commands, _ in steps() if commands[0][0] == "download")
    code, out, _ = run(*download, "--mirror", server.url)
    assert (code, out.split()[-2:]) == (0, ["--channel", "experimental"])
    code, out, _ = run(*analysis)
    assert (code, "11 nodes, 10 edges" in out) == (0, True)


def test_a_broken_transfer_keeps_the_older_copy_and_no_partial_file(server, tmp_path):
    options = {"cache": tmp_path, "mirror": server.url, "refresh": True}
    mt.datasets.download("yeast", **options)

    with pytest.raises(KeyboardInterrupt), listening(interrupt):
        mt.datasets.download("yeast", **options)
    server.files["go-basic.obo"] = b"<html>Please log in</html>"
    with pytest.raises(mt.MetatestError, match="web page"):
        mt.datasets.download("yeast", **options)
    server.missing_bytes = 100
    with pytest.raises(mt.MetatestError, match="Could not download"):
        mt.datasets.download("yeast", **options)
    assert cached(tmp_path) == FILES


def test_missing_files_and_being_offline(run, server, tmp_path):
    del server.files["559292.tsv"]
    assert mt.datasets.download(4932, cache=tmp_path, mirror=server.url).complexes is None
    assert "404" in run("download", "human", "--cache", tmp_path, "--mirror", server.url).err
    server.shutdown()
    server.server_close()
    code, _, err = run("download", "mouse", "--cache", tmp_path, "--mirror", server.url)
    assert (code, "offline" in err) == (2, True)


@pytest.mark.parametrize("failure", ["not found", "interrupted", "cut short"])
def test_a_failed_download_closes_its_connections(server, tmp_path, monkeypatch, failure):
    sockets, connect = [], socket.socket.connect

    def connect_and_keep(self, address):
        sockets.append(self)
        connect(self, address)

    monkeypatch.setattr(socket.socket, "connect", connect_and_keep)
    # Longer than one chunk, so that an interrupt leaves some of it unread.
    server.files = {} if failure == "not found" else dict.fromkeys(FILES, bytes(2**16 + 100))
    server.missing_bytes = 100 if failure == "cut short" else 0
    listener = interrupt if failure == "interrupted" else lambda *_: None
    # Holding the error keeps the garbage collector from doing the closing.
    with pytest.raises((mt.MetatestError, KeyboardInterrupt)) as held, listening(listener):
        mt.datasets.download("yeast", cache=tmp_path, mirror=server.url)
    assert [one.fileno() for one in sockets] == [-1], held
