PYTHON ?= python3
BEAM_XEL_DATA ?= ../shared
export BEAM_XEL_DATA

BIN := .venv/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check install --quiet
EVALUATE := $(BIN)/beam-xel evaluate
READY := .venv/ready
CPU_TORCH := torch==2.13.0+cpu

.PHONY: setup demo test kb bench drills schemas samples models accuracy

setup: $(READY)

# On Linux, plain `torch` brings gigabytes of CUDA. So take the CPU build from pip's own sources
# if they have it, else from PyTorch's index; if neither has it, the last step takes the usual one.
$(READY): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "beam-xel needs Python 3.11 or newer: make PYTHON=python3.12")'
	@echo "Setting up .venv. This takes a minute or two." >&2
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@if [ "$$(uname)" = Linux ] && ! $(BIN)/python -m pip show --quiet torch 2>/dev/null; then \
		$(PIP) --no-deps '$(CPU_TORCH)' 2>/dev/null || \
		$(PIP) --no-deps --retries 1 --index-url https://download.pytorch.org/whl/cpu '$(CPU_TORCH)' || \
		echo "The CPU build of torch is out of reach; taking the usual, larger one." >&2; \
	fi
	@$(PIP) --editable '.[dev]'
	@touch $@

demo: $(READY)
	$(BIN)/beam-xel index sample --to build/demo
	$(BIN)/beam-xel search build/demo Yhdysvallat

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

kb: $(READY)
	$(BIN)/beam-xel kb build --reference $(BEAM_XEL_DATA)/kb --out build/kb

build/kb:
	$(MAKE) kb

models: $(READY) | build/kb
	$(BIN)/beam-xel train --kb build/kb --work build/states \
		--accurate beam_xel/bundled/accurate --out beam_xel/bundled/fast

# Prints every table of docs/accuracy.md but the word space's.
accuracy: $(READY) | build/kb
	$(EVALUATE) linking --kb build/kb
	$(EVALUATE) linking --kb build/kb --model accurate
	$(EVALUATE) tuning --kb build/kb
	$(EVALUATE) tuning --kb build/kb --model accurate --work build/states
	$(EVALUATE) ablation --kb build/kb
	$(EVALUATE) noise --kb build/kb --plot docs/noise.svg
	$(EVALUATE) english --kb build/kb
	$(EVALUATE) inflection --kb build/kb
	$(EVALUATE) inflection --kb build/kb --model accurate
	$(EVALUATE) recognition --kb build/kb

bench: $(READY) | build/kb
	$(BIN)/python -m benchmarks

drills: $(READY)
	$(BIN)/python -m benchmarks.drills

schemas: $(READY)
	$(BIN)/python -m beam_xel.index.schemas schemas

samples: $(READY)
	$(BIN)/python -m tests.stored.samples
