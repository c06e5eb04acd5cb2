# Each target installs what it needs. All it takes is python3, 3.11 to 3.13.

UV := .tools/bin/uv
BIN := .venv/bin
READY := .venv/.installed
OLDEST := .tools/oldest
OLDEST_PYTHON ?= .tools/bin/python
# The whole deployment takes minutes to start. `make test LEAVE_OUT=` runs its tests too, as CI does.
LEAVE_OUT ?= --ignore tests/deploy/test_cluster.py

.PHONY: setup demo test test-oldest lint bench services lock

setup: $(READY)

$(UV):
	python3 -m venv .tools
	.tools/bin/pip install --quiet "uv>=0.14,<0.15"

$(READY): pyproject.toml uv.lock | $(UV)
	$(UV) sync --frozen --quiet --python .tools/bin/python
	touch $@

# make demo [SOURCE=zip] [STORE=dir] [PLAYERS=file]
demo: $(READY)
	@$(BIN)/python scripts/demo.py --source "$$SOURCE" --store "$$STORE" --players "$$PLAYERS"

# make services [SOURCE=zip] [PLAYERS=file]
services: $(READY)
	@$(BIN)/python -m tests.deploy.services --source "$$SOURCE" --players "$$PLAYERS"

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadscope $(LEAVE_OUT)

$(OLDEST)/.installed: pyproject.toml .ci/oldest-airflow.txt | $(UV)
	$(UV) venv --quiet --clear --python $(OLDEST_PYTHON) $(OLDEST)
	$(UV) pip install --quiet --python $(OLDEST) --constraints .ci/oldest-airflow.txt --editable ".[s3]" --group dag-tests
	touch $@

# The DAGs' tests on the oldest supported Airflow, in an environment of their own.
test-oldest: $(OLDEST)/.installed
	$(OLDEST)/bin/pytest --numprocesses 2 --dist loadscope tests/airflow

bench: $(READY)
	$(BIN)/python -m tests.benchmarks

# After a change of dependencies.
lock: | $(UV)
	$(UV) lock
	$(UV) export --quiet --no-dev --no-hashes --no-emit-project --no-annotate --extra cluster --output-file requirements.txt
