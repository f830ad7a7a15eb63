PYTHON ?= python3
# `make test EXTRAS=dev,pykeen` also runs the tests that need torch.
EXTRAS ?= dev
INSTALL = -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint

demo: .venv-demo/installed
	.venv-demo/bin/midikg demo

test: .venv/installed-$(EXTRAS)
	.venv/bin/pytest --numprocesses auto --dist loadfile

lint: .venv/installed-$(EXTRAS)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

.venv-demo/installed: pyproject.toml constraints.txt hatch_build.py
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/python $(INSTALL) --editable ".[music21,server]"
	touch $@

.venv/installed-$(EXTRAS): pyproject.toml constraints.txt hatch_build.py
	$(PYTHON) -m venv .venv
	.venv/bin/python $(INSTALL) --editable ".[$(EXTRAS)]"
	touch $@
