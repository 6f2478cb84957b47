PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
# Spark 3.5 and 4.x both work: make test VENV=.venv-spark35 PYSPARK='pyspark==3.5.*'
PYSPARK ?= pyspark
export PATH := $(BIN):$(PATH)

.PHONY: setup java demo test lint bench notebooks ptb reproduce

setup: $(VENV)/.installed java

$(VENV)/.installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable '.[dev]' '$(PYSPARK)'
	touch $@

java: $(VENV)/.installed
	@sh scripts/ensure-java.sh $(abspath $(VENV))

demo: setup
	$(BIN)/preptensor demo

test: setup
	$(BIN)/pytest -q

lint: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

notebooks: demo
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[notebooks]'
	$(BIN)/jupyter lab notebooks

reproduce: setup
	$(BIN)/preptensor reproduce --data '$(or $(DATA),data)' --output output/reproduction

# The paper's experiment, for owners of the Penn Treebank: make ptb PTB=.../parsed/mrg/wsj
ptb: setup
	$(BIN)/preptensor train-parser --treebank '$(PTB)/0[2-9]' '$(PTB)/1[0-9]' '$(PTB)/2[01]' --output output/ptb/parser $(OPTIONS)
	$(BIN)/preptensor evaluate parser --parser output/ptb/parser --test '$(PTB)/23' --output output/ptb/report

bench: setup
	$(BIN)/python -m benchmarks $(if $(DATA),--data '$(DATA)') $(BENCH)
