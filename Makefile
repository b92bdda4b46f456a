PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: chat test lint centres model benchmark gpu

chat: $(VENV)/.installed  ## install and talk
	@$(BIN)/otklik chat

test: $(VENV)/.installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

model: $(VENV)/.installed-dev $(VENV)/.installed-recipe  ## make model DATA=folder
	for part in speaker_change toxicity common_words meaning ranker; do $(BIN)/python -m recipe.$$part $(DATA) || exit; done
	$(BIN)/python -m recipe.faq_confidence

centres: $(VENV)/.installed  ## after editing the starter base
	$(BIN)/python -c 'from otklik.bot.situation_index import save_centres; save_centres()'

benchmark: $(VENV)/.installed-dev $(VENV)/.installed-recipe $(VENV)/.installed-benchmarks  ## make benchmark DATA=folder
	$(BIN)/python -m benchmarks $(DATA) $(ARGS)

# It installs nothing, which would put faiss-cpu back: docs/scale.md has the steps.
gpu:  ## the GPU tests and benchmark; without a card they skip
	$(BIN)/python -m pytest tests/gpu
	$(BIN)/python -m benchmarks.gpu $(ARGS)

# Installing talks on standard error, so that `echo привет | make chat` prints just the reply.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Otklik needs Python 3.11 or later: make PYTHON=python3.11")'
	@$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	@echo "Installing Otklik into $(VENV); this takes about a minute, once." >&2
	@$(BIN)/pip install --quiet --editable . >&2
	@touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@
