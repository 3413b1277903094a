# The version in .python-version if it is installed, and otherwise the default Python.
PREFERRED_PYTHON := python$(shell cat .python-version)
PYTHON ?= $(shell $(PREFERRED_PYTHON) -c '' 2>/dev/null && echo $(PREFERRED_PYTHON) || echo python3)
# Nothing is compiled on installing, which would take half a minute, so Python must cache bytecode.
unexport PYTHONDONTWRITEBYTECODE
COMMA := ,
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile -c constraints.txt
# uv takes a third of pip's time, but ignores its settings. pip installs if it has its own index or
# proxy, or if uv fails.
install = (! $(BIN)/python -m pip config list | grep -Eq '\.(index-url|no-index|proxy)=' \
	&& $(PIP_INSTALL) uv && $(BIN)/uv pip install --quiet --python .venv -c constraints.txt $(1)) \
	|| $(PIP_INSTALL) $(1)
require_version = $(1) -c 'import sys; sys.version_info >= (3, 14) or sys.exit( \
	"Predictive needs Python 3.14 or later, but $(1) is " + sys.version.split()[0] + ". $(2)")'

.PHONY: site serve test lint bench calibrate reference constraints

site: .venv/installed ## Run the checks, print the verdicts and write build/site/
	$(BIN)/predictive build

serve: .venv/installed ## Serve the site on this machine, and follow edits
	$(BIN)/predictive serve

test: .venv/installed-dev
	$(BIN)/pytest -n auto -rs

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev ## Time everything beside its peer; ONLY="validate site" picks groups, and SEED=7 the inputs
	$(BIN)/python -m tests.benchmarks $(ONLY) $(if $(SEED),--seed $(SEED))

calibrate: .venv/installed-dev ## Measure wrong verdicts and power; ONLY="Pareto" picks rows
	$(BIN)/python -m tests.calibration $(ONLY)

reference: .venv/installed-dev ## Write the manual's reference pages from the docstrings
	$(BIN)/python -m tests.reference

constraints: .venv/installed-dev ## Pin every dependency at its newest version
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --universal --upgrade \
		--python-version 3.14 --no-header --no-annotate --output-file constraints.txt

.venv/pyvenv.cfg:
	@$(call require_version,$(PYTHON),Install a newer one or name it: make PYTHON=/path/to/python3.14)
	$(PYTHON) -m venv .venv

.venv/installed: .venv/pyvenv.cfg pyproject.toml constraints.txt
	@$(call require_version,$(BIN)/python,Delete .venv and run make again.)
	@echo Installing into .venv
	@$(call install,-e .)
	touch $@

.venv/installed-dev: .venv/pyvenv.cfg pyproject.toml constraints.txt
	@$(call require_version,$(BIN)/python,Delete .venv and run make again.)
	@echo Installing into .venv
	@$(call install,-e ".[cluster$(COMMA)dev]")
	touch $@ .venv/installed
