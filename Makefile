PYTHON ?= python3
BIN := .venv/bin
REAL := tests/real
FRAMEWORKS := $(patsubst %/requirements.txt,%/.venv/.installed,$(wildcard tests/frameworks/*/requirements.txt))
AI_SDK := tests/frameworks/ai-sdk/node_modules/.installed
PROGRAMS := tests/programs

.PHONY: demo test test-tools test-all lint docs bench install record frameworks programs langbot babysitter clean

demo: install
	@$(BIN)/sim demo

test: test-tools
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

test-tools: .venv/dev $(REAL)/node_modules/.installed $(REAL)/litellm/.installed $(AI_SDK)

# With the slow tests too: the soak, the whole library on the real CLIs, and every way to install.
test-all:
	$(MAKE) test ARGS="-m '' $(ARGS)"

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Writes the pages that come from the fakes' tables.
docs: .venv/dev
	PYTHONPATH=tests $(BIN)/python -m support.surface

bench: .venv/dev benchmarks/node_modules/.installed
	$(BIN)/python -m benchmarks $(ARGS)

benchmarks/node_modules/.installed: benchmarks/package.json
	npm install --prefix benchmarks --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel=error
	@touch $@

# Records the cases again from the real CLIs that package.json pins, and shows what changed.
record: .venv/dev $(REAL)/node_modules/.installed
	PYTHONPATH=tests $(BIN)/python -m recordings $(CASES)
	PYTHONPATH=tests $(BIN)/python -m recordings.hook_fixtures

# Seven agent frameworks, each in an environment of its own. `make test` runs only the AI SDK.
frameworks: .venv/dev $(FRAMEWORKS) $(AI_SDK)
	$(BIN)/pytest tests/frameworks/every_framework.py $(ARGS)

# Published editors' adapters, log readers and terminal drivers, on fake and real. It needs Node 22 and tmux.
programs: .venv/dev $(REAL)/node_modules/.installed $(PROGRAMS)/node_modules/.installed $(PROGRAMS)/.venv/.installed
	PYTHONPATH=tests $(BIN)/python -m programs $(ARGS)

# Two systems that use the doubles, run for real. Each is too large an install for `make test`.
langbot: .venv/dev $(REAL)/langbot/.installed
	PYTHONPATH=tests $(BIN)/python tests/consumers/real_langbot.py $(ARGS)

babysitter: .venv/dev $(REAL)/node_modules/.installed $(REAL)/babysitter/node_modules/.installed
	$(BIN)/pytest tests/consumers/real_babysitter.py $(ARGS)

install: .venv/launchers/sim

.venv/launchers/sim: pyproject.toml
	@echo "Setting up .venv"
	@$(BIN)/python -m pip --version >/dev/null 2>&1 || $(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --editable .
	@$(BIN)/sim shims .venv/launchers >/dev/null
	@cp $(BIN)/sim $@

.venv/dev: .venv/launchers/sim
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@

# Without Node, the tests that need these are skipped and say so.
$(REAL)/node_modules/.installed: $(REAL)/package.json
	@if command -v npm >/dev/null; then \
		npm install --prefix $(REAL) --no-package-lock --no-audit --no-fund --loglevel=error && touch $@; \
	else echo "npm is not installed, so the real CLIs are not either"; fi

$(AI_SDK): tests/frameworks/ai-sdk/package.json
	@if command -v npm >/dev/null; then \
		npm install --prefix $(<D) --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel=error && touch $@; \
	else echo "npm is not installed, so the AI SDK is not either"; fi

# The optional packages are further copies of the real CLIs.
$(PROGRAMS)/node_modules/.installed: $(PROGRAMS)/package.json
	npm install --prefix $(<D) --omit=optional --legacy-peer-deps --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel=error
	chmod +x $(@D)/@*/*-linux-x64/bin/*
	@touch $@

$(PROGRAMS)/.venv/.installed: $(PROGRAMS)/requirements.txt | .venv/dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(@D)
	$(BIN)/uv pip install --quiet --python $(@D) --requirement $<
	@touch $@

$(FRAMEWORKS): %/.venv/.installed: %/requirements.txt pyproject.toml | .venv/dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(@D)
	$(BIN)/uv pip install --quiet --python $(@D) --editable '.[pytest]' --requirement $<
	@touch $@

# LiteLLM pins an older openai than the one under test, so it has an environment of its own.
$(REAL)/litellm/.installed: $(REAL)/requirements.txt
	$(PYTHON) -m venv $(REAL)/litellm
	$(REAL)/litellm/bin/python -m pip install --quiet --no-compile --requirement $<
	@touch $@

$(REAL)/langbot/.installed: $(REAL)/requirements-langbot.txt
	$(PYTHON) -m venv $(REAL)/langbot
	$(REAL)/langbot/bin/python -m pip install --quiet --no-compile --requirement $<
	@touch $@

# The adapter is only unpacked: npm cannot find its dependency @a5c-ai/comm-adapter, which it never imports.
$(REAL)/babysitter/node_modules/.installed: $(REAL)/babysitter/package.json
	npm install --prefix $(<D) --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel=error
	mkdir -p $(@D)/@a5c-ai/transport-adapter
	cd $(@D)/@a5c-ai/transport-adapter && \
		tar -xzf "$$(npm pack --silent @a5c-ai/transport-adapter@6.0.0)" --strip-components=1
	@touch $@

clean:
	rm -rf $(dir $(FRAMEWORKS) $(AI_SDK)) $(PROGRAMS)/node_modules $(PROGRAMS)/.venv
	rm -rf .venv benchmarks/node_modules $(REAL)/node_modules $(REAL)/litellm $(REAL)/langbot $(REAL)/babysitter/node_modules dist
