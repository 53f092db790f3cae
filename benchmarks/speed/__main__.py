"""Time metatest beside each baseline, and regenerate the tables of docs/performance.md and the README."""

import re
import tempfile

import metatest as mt
from benchmarks.common import DOCS, fill, hardware, markdown_table, parse_arguments
from benchmarks.measuring import ratio
from benchmarks.speed import growth, reading, verbs
from benchmarks.speed.fitting import fit
from benchmarks.speed.inputs import Inputs

PAGE, README = "performance.md", "../README.md"
PARTS = {
    part.__name__: part
    for part in (
        *(fit, verbs.explain, verbs.bestest, verbs.kinds, verbs.scan, verbs.compare),
        *(reading.reading, verbs.commands, growth.scale, growth.shapes),
    )
}


def fill_readme(headlines):
    """Rows of the parts that did not run stay as they are."""
    table = re.search(r"<!-- speed -->\n(.*?)<!-- /speed -->", (DOCS / README).read_text(), re.DOTALL)[1]
    rows = {tuple(cells[:2]): cells for cells in (line.strip("| ").split(" | ") for line in table.splitlines()[2:])}
    for work, baseline, ratios in headlines:
        ends = dict.fromkeys(ratio(value, 1) for value in (min(ratios), max(ratios)))
        rows[work, baseline] = [work, baseline, len(ratios), " to ".join(ends)]
    fill(README, "speed", markdown_table(["Work", "Against", "Cases", "Times as fast"], rows.values()))


def main():
    arguments = parse_arguments(__doc__, list(PARTS))
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(arguments.data, arguments.files, folder)
        for name in arguments.only:
            text, headlines = PARTS[name](inputs)
            fill(PAGE, name, text)
            if headlines:
                fill_readme(headlines)
    libraries = ", ".join(f"{name} {version}" for name, version in mt.fit(mt.datasets.karate()).versions.items())
    fill(PAGE, "run", f"Measured on {hardware()}, with {libraries}.")


main()
