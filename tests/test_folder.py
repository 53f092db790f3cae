"""Saving never costs the user a file."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import metatest as mt
from metatest.io.saved.folder import MANIFEST, check_folder, write_folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_an_input_with_the_same_name_as_another_survives(tmp_path):
    for run, last in (("run1", "a"), ("run2", "b")):
        write_folder(tmp_path / run, {"nodes.tsv": f"node\tblock\nx\ta\ny\ta\nz\tb\nw\t{last}\n".encode()})
    result = mt.compare(tmp_path / "run1/nodes.tsv", tmp_path / "run2/nodes.tsv")
    for run in ("run1", "run2"):
        before = contents(tmp_path / run)
        with pytest.raises(mt.InputError, match=r"nodes\.tsv, which is an input"):
            result.save(tmp_path / run)
        assert contents(tmp_path / run) == before


@pytest.mark.parametrize("rewritten", ["terms.tsv", "other.tsv"])
def test_an_edited_output_is_neither_replaced_nor_removed(tmp_path, rewritten):
    write_folder(tmp_path, {"terms.tsv": b"ours"})
    (tmp_path / "terms.tsv").write_text("with my notes")
    for attempt in (lambda: check_folder(tmp_path), lambda: write_folder(tmp_path, {rewritten: b"new"})):
        with pytest.raises(mt.InputError, match=r"terms\.tsv, which was changed"):
            attempt()
    assert (tmp_path / "terms.tsv").read_text() == "with my notes"


def test_a_users_file_under_any_output_name_is_safe(tmp_path):
    (tmp_path / "rare-name.svg").write_text("mine")
    with pytest.raises(mt.InputError, match="not known as metatest's own"):
        write_folder(tmp_path, {"result.json": b"{}", "rare-name.svg": b"ours"})
    assert contents(tmp_path) == {"rare-name.svg": b"mine"}


def test_a_manifest_cannot_name_files_elsewhere(tmp_path):
    write_folder(tmp_path, {"keep.txt": b"mine"})
    (tmp_path / "out").mkdir()
    checksums = json.loads((tmp_path / MANIFEST).read_text())["keep.txt"]
    (tmp_path / "out" / MANIFEST).write_text(json.dumps({"../keep.txt": checksums}))
    write_folder(tmp_path / "out", {"a.tsv": b"ours"})
    assert (tmp_path / "keep.txt").read_text() == "mine"


def test_runs_that_share_a_folder_take_turns(tmp_path):
    runs = [{"result.json": b"%d" % run, **{f"{run}-{n}.tsv": b"x" for n in range(20)}} for run in range(24)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda files: write_folder(tmp_path, files), runs))
    left = contents(tmp_path)
    assert json.loads(left.pop(MANIFEST)).keys() == left.keys()
    assert left in runs


def test_a_folder_left_half_replaced_is_still_ours(tmp_path, monkeypatch):
    write_folder(tmp_path, {"a.tsv": b"old", "b.tsv": b"old", "c.tsv": b"old"})
    replace = Path.replace

    def fail_at_b(path, target):
        if target.name == "b.tsv":
            raise OSError(5, "Input/output error")
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", fail_at_b)
        with pytest.raises(mt.InputError):
            write_folder(tmp_path, {"a.tsv": b"new", "b.tsv": b"new"})
    write_folder(tmp_path, {"d.tsv": b"newest"})
    assert contents(tmp_path).keys() == {MANIFEST, "d.tsv"}


def test_the_folder_is_written_though_the_reader_of_the_output_has_left(data, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    words = [sys.executable, "-m", "metatest", "compare", data / "karate.labels.tsv", "--json", "--out", tmp_path]
    outcome = subprocess.run(words, stdout=writer, stderr=subprocess.PIPE, text=True, check=False)
    os.close(writer)
    assert (outcome.returncode, "Traceback" in outcome.stderr) == (0, False)
    assert mt.load(tmp_path).n_nodes == 34
