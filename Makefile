PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test bench reference

demo: .venv/installed
	$(BIN)/bidlab auction mrvm --price-rule multiscale

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

bench: .venv/installed-dev
	$(BIN)/pytest benches

reference: .venv/installed-dev
	$(BIN)/pdoc --docformat numpy --no-show-source --output-directory reference \
		auctions auctions.conduct auctions.domains auctions.payments auctions.values bridges multiscale \
		bidlab.files.readers bidlab.files.table bidlab.interface bidlab.reports.report

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
