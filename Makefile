PYTHON ?= python3
PORT ?= 8000
VENV := .venv
BIN := $(VENV)/bin
# The tests start the product hundreds of times, and would compile it each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-system lint format bench schema screenshots lab crash

run: $(VENV)/.installed
	$(BIN)/fabricops serve --demo --port $(PORT)

test: $(VENV)/.installed-test
	$(BIN)/pytest -m "not system" --migrations --numprocesses auto --maxprocesses 8 --dist worksteal $(ARGS)

# Only two at a time: these keep real time, and a busy machine would look like a sick fabric.
# Real daemons and kernels are noisy, so a test that fails is tried once more, and listed. tests/suites.py has the exception.
test-system: $(VENV)/.installed-test
	$(BIN)/pytest -m system --migrations --numprocesses 2 --dist loadfile --reruns 1 -rfEsR $(ARGS)

lint: export FABRICOPS_HOME := $(VENV)/lint-home
lint: $(VENV)/.installed-lint
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/djhtml --tabwidth 2 --check templates
	@# No template line is over 200 characters, unless it is a single tag, which Django cannot break.
	! grep -rnE '.{201}' templates | grep -vE '^[^:]+:[0-9]+: *\{%[^%]*%\}$$'
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

format: $(VENV)/.installed-lint
	$(BIN)/ruff format .
	$(BIN)/djhtml --tabwidth 2 templates

bench: $(VENV)/.installed-bench
	$(BIN)/python -m benchmarks $(ARGS)

lab: $(VENV)/.installed-test
	$(BIN)/python -m lab $(ARGS)

crash: $(VENV)/.installed-test
	$(BIN)/python -m lab.crash $(ARGS)

schema: export FABRICOPS_HOME := $(VENV)/lint-home
schema: $(VENV)/.installed
	$(BIN)/python manage.py spectacular --validate --fail-on-warn --file docs/openapi.yaml

screenshots: $(VENV)/.installed-test
	RETAKE_PICTURES=1 $(BIN)/pytest --numprocesses 2 --dist loadfile \
		tests/journeys/test_effort_in_a_browser.py tests/journeys/test_real_drill_in_a_browser.py

$(VENV)/.installed: requirements.txt pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-%: $(VENV)/.installed
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
