PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv
DEMO := --lake demo/lake
DIST ?= dist

.PHONY: install java demo lint test dist

install: java .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(UV) pip install --quiet --python $(BIN)/python --editable '.[dev]'
	touch $@

java:
	@scripts/ensure-java.sh

demo: install
	$(BIN)/dpe sample demo/dumps
	$(BIN)/dpe run demo/dumps $(DEMO)
	@printf '\nIn the invented newspaper, who holds the job that Edwin Harrowgate had in 2002?\n\n'
	@$(BIN)/dpe role "Edwin Harrowgate" --period 2002 --top 1 $(DEMO)
	@printf 'Whom is Bram Tolliver written about like, year by year?\n\n'
	@$(BIN)/dpe neighbours "Bram Tolliver" --people-only --top 1 $(DEMO)
	@printf 'Browse it with `$(BIN)/dpe explore $(DEMO)`, or open the report:\n\n'
	@$(BIN)/dpe report --out demo/report.html $(DEMO)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: lint
	scripts/test-tools.sh
	PATH="$$PATH:$(CURDIR)/.venv/tools/bin" $(BIN)/pytest

# The package and its libraries for executors, which have Spark's own PySpark already.
dist: install
	rm -rf $(DIST)/packages
	$(UV) build --quiet --wheel --python $(BIN)/python --out-dir $(DIST)
	$(UV) pip freeze --quiet --python $(BIN)/python --exclude-editable > $(DIST)/versions.txt
	$(UV) pip install --quiet --python $(BIN)/python --target $(DIST)/packages \
		--constraints $(DIST)/versions.txt --excludes conf/not-on-executors.txt $(DIST)/*.whl
	tar -C $(DIST)/packages -cf - . | gzip -1 > $(DIST)/packages.tar.gz
	rm -rf $(DIST)/packages

include benchmarks/bench.mk
