# PyBullet has wheels up to Python 3.11, so that version is preferred.
PYTHON ?= $(shell for python in python3.11 python3; do $$python -c '' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/.runtime
	$(BIN)/gaitkeeper demo

# The tests start hundreds of processes, each of which would otherwise compile the source again.
unexport PYTHONDONTWRITEBYTECODE

# Tests on the wall clock mostly wait, so the linters and the other tests run beside them, on the CPU time left over.
PYTEST := $(BIN)/pytest --dist worksteal
test: .venv/.development
	{ nice -n 19 $(MAKE) lint && nice -n 19 $(PYTEST) --numprocesses auto -m 'not realtime'; } > .venv/tests.log 2>&1 & \
	$(PYTEST) --numprocesses 4 -m realtime; realtime=$$?; wait $$!; others=$$?; cat .venv/tests.log; \
	[ $$realtime = 0 ] && [ $$others = 0 ]

bench: .venv/.development
	$(BIN)/python -m benchmarks.run

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Gaitkeeper needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml | $(BIN)/python
	@$(BIN)/python -c 'import platform as p, sys; \
		wheel = (sys.platform, p.machine(), sys.version_info[:2]) == ("linux", "x86_64", (3, 11)); \
		left_out = sys.platform == "linux" and p.machine() != "x86_64"; \
		print("Installing into .venv." if wheel else \
		"PyBullet is left out on this machine. Use --backend batch, or compile it: pip install pybullet" if left_out else \
		"PyBullet has no wheel for this Python and system, so pip will now compile it. That needs a C++ compiler" \
		" and can take 20 minutes. Python 3.11 on x86-64 Linux avoids it.")'
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.development: .venv/.runtime
	$(BIN)/pip install --quiet --no-compile --editable '.[dev]'
	@touch $@
