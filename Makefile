PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint kafka bench docs

install: .venv/.installed

demo: install
	$(BIN)/streamtd demo

test: install .venv/.installed-dev
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

kafka:
	$(PYTHON) deploy/kafka/launch.py

bench: install .venv/.installed-bench
	$(BIN)/python -m benchmarks $(if $(DATA),--data $(DATA)) $(ARGS)

docs: install
	$(BIN)/python docs/generate.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -c requirements.lock -e .
	@touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/pip install -q -c requirements.lock -e '.[dev,semantic,plots]'
	@touch $@

.venv/.installed-bench: .venv/.installed-dev
	$(BIN)/pip install -q -c requirements.lock -e '.[bench]'
	@touch $@
