VENV ?= .venv
BIN := $(VENV)/bin
# An editable install holds a copy of the samples and resources, so a change to them installs again.
INSTALLED_FROM := pyproject.toml $(shell find samples resources ! -name '* *')
# pip does this for any install but an editable one.
BYTECODE := $(BIN)/python -m compileall -q engine studio
PYTEST := QT_QPA_PLATFORM=offscreen $(BIN)/python -m pytest -q -rfEs -n 2

.PHONY: run test test-slow test-cluster lint

run: $(VENV)/.installed
	@$(BIN)/python scripts/launch.py $(if $(APP),"$(APP)")

test: lint
	$(PYTEST)

test-slow: $(VENV)/.installed-dev
	$(PYTEST) -m 'slow and not spark'

# One Spark at a time. With no Java, no test is collected, and that fails.
test-cluster: $(VENV)/.installed-dev
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[spark]'
	$(PYTEST) -n 0 -m spark tests/engine/hosts/cluster/test_spark.py

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@sh scripts/create_venv.sh $(VENV) $(PYTHON)

$(VENV)/.installed: $(INSTALLED_FROM) | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@$(BYTECODE)
	@touch $@

$(VENV)/.installed-dev: $(INSTALLED_FROM) | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@$(BYTECODE)
	@$(BIN)/python scripts/qt_libraries.py
	@touch $@ $(VENV)/.installed
