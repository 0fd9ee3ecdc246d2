# Every target sets up its own environment in .venv.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
CPP_FILES = $(shell git ls-files -co --exclude-standard '*.cpp' '*.hpp' '*.c' '*.h')

.PHONY: build demo test sanitize fuzz lint tidy format bench clean

build: .venv/build.stamp
	$(BIN)/pip install --quiet --no-build-isolation -Cbuild-dir=build/python -Cbuild.targets=all \
		-Cbuild.tool-args=--quiet -Cinstall.strip=false --editable .

demo: build
	$(BIN)/python examples/dual_demo.py

test: build .venv/test.stamp
	$(BIN)/pytest -q

# These two need CMake, Ninja, Clang and the headers that .ci/run installs, but no Python.
sanitize:
	.ci/sanitize gcc
	.ci/sanitize clang

fuzz:
	.ci/sanitize fuzz

lint: build .venv/test.stamp .venv/lint.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	@$(BIN)/clang-format --dry-run --Werror $(CPP_FILES)

tidy: build .venv/lint.stamp
	$(BIN)/python .ci/tidy.py $(FILES)

format: .venv/lint.stamp
	$(BIN)/ruff check --quiet --fix-only .
	$(BIN)/ruff format --quiet .
	@$(BIN)/clang-format -i $(CPP_FILES)

bench: build .venv/test.stamp .venv/bench.stamp
	$(BIN)/python -m bench $(ROWS)

clean:
	rm -rf .venv build dist

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet 'pip>=25.1'

.venv/%.stamp: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/pip install --quiet --group $*
	@touch $@
