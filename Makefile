ifeq ($(OS),Windows_NT)
$(error On Windows, useevents needs WSL. Run 'wsl --install' and clone it there)
endif

PYTHON ?= python3
BIN := .venv/bin
# The tests start the program hundreds of times, and each start would compile it again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup demo test lint types

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# LIGHT's objects if they are at hand, as after `useevents data fetch`; otherwise the starter set.
OBJECTS ?= $(firstword $(wildcard light/objects.json ../shared/light/objects.json))

# Each run gets a folder of its own, so work done by hand in an earlier demo is never overwritten.
demo: setup
	$(BIN)/useevents demo demo-study/$$(date +%Y%m%d-%H%M%S) $(if $(OBJECTS),--objects "$(OBJECTS)")

test: setup
	@which chromium-headless-shell chromium chromium-browser google-chrome | grep -q . || $(BIN)/playwright install chromium || true
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist loadfile --no-loadscope-reorder

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	npm ci --silent
	npx eslint .

types: setup
	$(BIN)/mypy --package useevents
