"""What the speed and validation runs share: the data files, and Markdown tables."""

import argparse
import os
import platform
import re
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"

FILES = {
    "Collins": "yeast/collins2007.txt",
    "BioGRID": "yeast/ppi.biogrid.cleaned.txt",
    "STRING yeast": "yeast/4932.protein.physical.links.v12.0.txt.gz",
    "HuRI": "human/HuRI.tsv.gz",
    "CYC2008": "yeast/CYC2008_complex.tab",
    "yeast GO": "yeast/71242.S_cerevisiae_ATCC_204508.goa.gz",
    "human GO": "human/org.Hs.eg.2022-09.exported.gaf.gz",
    "ontology": "ontology/go-basic.2021-12-15.obo.gz",
    "Lazega": "lazega/attributes.tsv",
    "email": "email/email-Eu-core.txt",
    "fly": "fly/right_adjacency.csv",
    "Weddell": "weddell/weddell_net.csv",
    "OpenCell": "opencell/opencell.csv",
    "drug targets": "drug-target",
    "Hu": "yeast/Hu-2007.txt",
    "Costanzo": "yeast/Costanzo-2016.txt",
}


def parse_arguments(description, parts):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="run some parts only")
    arguments = parser.parse_args()
    arguments.files = {name: arguments.data / path for name, path in FILES.items()}
    if missing := [str(path) for path in arguments.files.values() if not path.exists()]:
        parser.error(f"missing {', '.join(missing)}. docs/performance.md lists the files; set DATA=folder.")
    return arguments


def markdown_table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def fill(page, part, text):
    """Replace what stands between a part's two markers in a page of the docs."""
    path = DOCS / page
    pattern = re.compile(rf"(<!-- {part} -->\n).*?(<!-- /{part} -->)", re.DOTALL)
    updated, n_found = pattern.subn(lambda match: f"{match[1]}{text}\n{match[2]}", path.read_text())
    if n_found != 1:
        raise SystemExit(f"{page} needs one pair of markers for {part}.")
    path.write_text(updated)
    print(text, end="\n\n", flush=True)


def hardware():
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return f"{os.cpu_count()} cores of {model[1] if model else platform.processor()} under {platform.system()}"
