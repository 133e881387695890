PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

export LITELLM_LOCAL_MODEL_COST_MAP := True
export NO_GCE_CHECK := true

.PHONY: run test check install bench train lock

run: $(INSTALLED)
	$(BIN)/trip demo

test: $(INSTALLED)
	$(BIN)/pytest -n auto --dist loadgroup

check: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/trip diagram --check

install: $(INSTALLED)

bench: $(INSTALLED)
	$(BIN)/python -m tests.benchmarks

train: $(INSTALLED)
	$(BIN)/python -m orchestrator.training.weights

# Needs uv.
lock:
	uv pip compile --quiet pyproject.toml --extra dev --universal --python-version 3.11 \
		--generate-hashes --no-header --no-annotate --output-file requirements.lock

$(INSTALLED): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Trip needs Python 3.11 or later")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --require-hashes --no-deps --requirement requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
