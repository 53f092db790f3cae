"""Imports point one way."""

import ast
import graphlib

import pytest
from conftest import ROOT

LAYERS = ["cli", "analyses", "report", "sbm", "stats", "synthetic", "datasets", "io", "runtime", "model"]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted((ROOT / "metatest").glob("*/**/*.py"))
}


def imports(node):
    """The modules that a file imports when it runs, at its top or inside a function."""
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        for name in (f"{node.module}.{alias.name}" for alias in node.names):
            yield name if name in MODULES else node.module
    for child in ast.iter_child_nodes(node):
        yield from imports(child)


IMPORTS = {module: set(imports(ast.parse(path.read_text()))) for module, path in MODULES.items()}


def layer(module):
    return LAYERS.index(module.split(".")[1])


def test_no_module_imports_a_higher_layer():
    upward = [(a, b) for a, names in IMPORTS.items() for b in names & MODULES.keys() if layer(b) < layer(a)]
    assert (len(MODULES) > 100, upward) == (True, [])


def test_there_is_no_import_cycle():
    order = list(graphlib.TopologicalSorter(IMPORTS).static_order())
    assert order.index("metatest.model.errors") < order.index("metatest.cli.verbs")


@pytest.mark.parametrize(("library", "owner"), [("graph_tool", "sbm"), ("matplotlib", "report"), ("typer", "cli")])
def test_only_one_layer_imports(library, owner):
    users = {module for module, names in IMPORTS.items() if any(name.split(".")[0] == library for name in names)}
    assert {LAYERS[layer(module)] for module in users} == {owner}


def test_the_command_reaches_analyses_and_readers_only_through_public_names():
    allowed = ("options", "metatest.analyses.demo", "metatest.io.saved.folder")
    private = {
        name
        for module, names in IMPORTS.items()
        for name in names
        if module.startswith("metatest.cli") and name.startswith(("metatest.analyses", "metatest.io", "metatest.s"))
    }
    assert {name for name in private if not any(word in name for word in allowed)} == set()
