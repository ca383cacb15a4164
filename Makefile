PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
VENV := .venv/requirements-installed
LAB := PYTHONPATH=tests $(BIN)/python -m lab
THEN_DOWN := trap '$(LAB) down' EXIT; trap 'exit 130' INT TERM;

# molecule and ansible-lint look for Ansible's commands on the path.
export PATH := $(BIN):$(PATH)

.PHONY: test quick lint unit molecule faults short-faults matrix awx-test bench roll-test roll-bench demo lab-up lab-down
# A machine has one lab.
.NOTPARALLEL:

test: lint unit molecule short-faults

# The linters take one core, and the tests that need no server the other.
quick: $(VENV)
	$(BIN)/pytest --quiet tests/unit & $(MAKE) --no-print-directory lint; linted=$$?; wait $$! && exit $$linted

lint: $(VENV)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	MYPYPATH=tests $(BIN)/mypy --ignore-missing-imports --package lab
	$(BIN)/mypy awx
	$(BIN)/ansible-lint --offline --profile production

# The model takes one core, and the rest the other.
unit: $(VENV)
	$(BIN)/pytest --quiet tests/model & $(BIN)/pytest --ignore=tests/model; passed=$$?; wait $$! && exit $$passed

molecule: $(VENV)
	$(THEN_DOWN) $(BIN)/molecule test

faults: $(VENV)
	$(THEN_DOWN) $(LAB) up && $(BIN)/pytest --verbose tests/faults

short-faults: $(VENV)
	$(THEN_DOWN) $(LAB) up && $(BIN)/pytest --verbose tests/faults -m short

matrix: $(VENV)
	$(THEN_DOWN) $(LAB) up && $(BIN)/pytest --verbose tests/matrix

awx-test: $(VENV)
	$(THEN_DOWN) $(LAB) up && $(BIN)/pytest --verbose tests/awx

bench: $(VENV)
	$(THEN_DOWN) $(LAB) up && PYTHONPATH=collections:tests $(BIN)/python -m bench $(PARTS)

roll-test: $(VENV)
	$(THEN_DOWN) $(BIN)/pytest --verbose tests/roll

roll-bench: $(VENV)
	PYTHONPATH=collections:tests $(BIN)/python -m bench.roll_scale
	$(THEN_DOWN) PYTHONPATH=collections:tests $(BIN)/python -m bench.roll_lab

demo: $(VENV)
	$(LAB).demo

lab-up: $(VENV)
	$(LAB) up

lab-down: $(VENV)
	$(LAB) down

$(VENV): requirements.txt tests/requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit("The tests need Python 3.15 or newer." if sys.version_info < (3, 15) else 0)'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || { apt-get update && apt-get install --yes python3-venv; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement tests/requirements.txt
	touch $@
