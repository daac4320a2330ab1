PYTHON ?= python3
VENV := $(CURDIR)/.venv
BIN := $(VENV)/bin
export PATH := $(BIN):$(PATH)
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1
TIMINGS := forecast_speed desk_speed diagnosis_speed durations_speed epochs reading reading_scale \
           interfaces commands

.PHONY: demo test test-static test-running lab docs site export wheel bench

demo: .venv/.notebooks  ## Forecast the built-in simulated log
	$(BIN)/ppm-nb forecast demo --deadline 45d

test: .venv/.test  ## Lint, types, export sync, notebooks and pytest
	$(MAKE) --no-print-directory -j2 test-static test-running

# These use one core, so they run beside the rest.
test-static:
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python scripts/check_exports.py

test-running:
	cache=$$(mktemp -d) && trap 'rm -rf "$$cache"' EXIT && XDG_CACHE_HOME=$$cache $(ONE_THREAD) $(BIN)/nbdev-test --n-workers 2
	$(ONE_THREAD) $(BIN)/pytest -n 2 --dist loadfile

lab: .venv/.notebooks  ## Open the notebooks
	$(BIN)/jupyter lab nbs

docs: .venv/.notebooks  ## Render the site into _docs/ and refresh README.md (needs Quarto and npm)
	$(BIN)/python scripts/build_docs.py

site: docs .venv/.test  ## Check the rendered site in a browser (needs Chromium)
	$(BIN)/python scripts/check_site.py

export: .venv/.test  ## Write ppm_nb/ from the notebooks
	$(BIN)/ruff format .
	$(BIN)/nbdev-export
	$(BIN)/nbdev-clean

wheel: .venv/.test  ## Build the wheel, and try it in an empty environment
	$(BIN)/python scripts/check_wheel.py

bench: .venv/.bench  ## Rewrite the timing tables (needs PPM_NB_DATA, or a connection)
	for name in $(TIMINGS); do $(BIN)/python benchmarks/$$name.py || exit 1; done
	$(BIN)/nbdev-test --save nbs/benchmarks && $(BIN)/nbdev-clean

EXTRAS_notebooks := notebooks
EXTRAS_test := notebooks,cluster,test
EXTRAS_bench := notebooks,bench

.venv/.%: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[$(EXTRAS_$*)]"
	touch $@
