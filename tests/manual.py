"""The tutorial's blocks of code, for the tests that run them."""

import re
import shlex
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"
TUTORIAL = (DOCS / "tutorial.md").read_text(encoding="utf-8")


def steps():
    """Each block of commands, as lists of words, with the passages that the tutorial then quotes from its output."""
    for script, quoted in re.findall(r"```sh\n(.*?)```\s*(?:```text\n(.*?)```)?", TUTORIAL, re.DOTALL):
        commands = [shlex.split(line) for line in script.replace("\\\n", " ").splitlines()]
        assert all(words[0] == "metatest" for words in commands)
        yield [words[1:] for words in commands], [line.removesuffix("...") for line in quoted.splitlines()]
