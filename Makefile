ENV := $(CURDIR)/.conda
BIN := "$(ENV)"/bin
READY := .conda/.ready
CONDA := $(firstword $(foreach tool,micromamba mamba conda,$(if $(shell command -v $(tool) 2>/dev/null),$(tool))))

.PHONY: env demo test lint docs bench validate

env: $(READY)

$(READY): environment.yml pyproject.toml
	@test -n "$(CONDA)" || { echo "metatest needs micromamba, mamba or conda on PATH, because graph-tool" \
		"comes from conda-forge. Install one (https://conda-forge.org/download/) and run make again." >&2; exit 1; }
	rm -rf "$(ENV)"
	$(CONDA) env create --yes --quiet --prefix "$(ENV)" --file environment.yml
	$(BIN)/python -m pip install --quiet --root-user-action=ignore --no-build-isolation --no-deps --editable .
	$(BIN)/python -m pip install --quiet --root-user-action=ignore --no-deps "clustering-mi>=0.2.2,<0.3"
	@touch $@

demo: env
	@$(BIN)/metatest demo

test: env
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: env
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The manual as a site, in build/docs. Warnings are errors.
docs: env
	$(BIN)/python -m sphinx --fail-on-warning --fresh-env --quiet --builder html docs build/docs

# DATA names a folder of public data sets: see docs/performance.md.
DATA ?= ../shared/data

bench: env
	$(BIN)/python -m benchmarks.speed --data "$(DATA)" $(ARGS)

validate: env
	$(BIN)/python -m benchmarks.validation --data "$(DATA)" $(ARGS)
