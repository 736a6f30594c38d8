# `make run TORCH=cpu` takes PyTorch's small CPU build; TORCH=auto takes the build that suits your GPU.
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
PY := "$(BIN)/python"

.PHONY: run test lint

run: .venv/installed
	$(PY) -m greenroom

test: .venv/installed-dev
	$(PY) -m pytest

lint: .venv/installed-dev
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	"$(BIN)/lint-imports" --no-cache
	$(PY) -m mypy --platform linux
	$(PY) -m mypy --platform win32

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
ifdef TORCH
	$(PY) -m pip install uv
	$(PY) -m uv pip install torch --torch-backend=$(TORCH)
endif
	$(PY) -m pip install -e .
	@echo done > $@

.venv/installed-dev: .venv/installed
	$(PY) -m pip install -e ".[dev]"
	@echo done > $@
