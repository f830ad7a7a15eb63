PYTHON ?= python3
INSTALL = -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint

demo: .venv-demo/installed
	.venv-demo/bin/midikg demo

test: .venv/installed
	.venv/bin/pytest --numprocesses auto --dist loadfile

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

.venv-demo/installed: pyproject.toml constraints.txt hatch_build.py
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/python $(INSTALL) --editable ".[music21,server]"
	touch $@

.venv/installed: pyproject.toml constraints.txt hatch_build.py
	$(PYTHON) -m venv .venv
	.venv/bin/python $(INSTALL) --editable ".[dev]"
	touch $@
