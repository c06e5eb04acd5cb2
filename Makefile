# Each target installs what it needs. All it takes is python3, 3.11 to 3.13.

UV := .tools/bin/uv
BIN := .venv/bin
READY := .venv/.installed

.PHONY: setup demo test lint bench services lock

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

services: $(READY)
	$(BIN)/python -m tests.deploy.services

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadscope

bench: $(READY)
	$(BIN)/python -m tests.benchmarks

# After a change of dependencies.
lock: | $(UV)
	$(UV) lock
	$(UV) export --quiet --no-dev --no-hashes --no-emit-project --no-annotate --extra cluster --output-file requirements.txt
