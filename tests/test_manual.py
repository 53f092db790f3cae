import re

import pytest
from manual import DOCS, TUTORIAL, steps

from metatest.report.glossary import MEANINGS

# test_download.py runs the rest, against a local server.
BUNDLED = [(commands[0], quoted) for commands, quoted in steps() if commands[0][0] != "download"]


@pytest.fixture
def clone(data, tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(data)
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("clone")
@pytest.mark.parametrize(("words", "quoted"), BUNDLED, ids=[words[0] for words, _ in BUNDLED])
def test_the_tutorial_runs_and_prints_what_it_quotes(run, words, quoted):
    code, out, _ = run(*words)
    assert (code, bool(quoted)) == (0, True)
    for passage in quoted:
        assert " ".join(passage.split()) in " ".join(out.split())


@pytest.mark.usefixtures("clone")
def test_the_tutorials_python_runs(capsys):
    exec(re.search(r"```python\n(.*?)```", TUTORIAL, re.DOTALL)[1], {})
    verdict, explained = capsys.readouterr().out.split()[:2]
    assert verdict == "explains"
    assert 0.75 < float(explained) < 0.85  # "about 80%"


def test_the_glossary_and_the_page_give_one_meaning_to_each_word():
    glossary = (DOCS / "glossary.md").read_text(encoding="utf-8")
    assert [word for word, meaning in MEANINGS.items() if f"| {word} | {meaning} |" not in glossary] == []
