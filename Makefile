PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
TEMPLATES := tasks/service/pages/templates grader/classroom
PRETTIER := node_modules/.bin/prettier "{grader,tasks}/**/*.{css,js}" --log-level warn

.PHONY: demo test test-all unit format lint bench chaos pins reference

demo: .venv/installed
	@mkdir -p demo-output
	$(BIN)/grader batch examples/quiz-export.csv --question examples/jacobian-quiz.toml \
		--before examples/quiz-export.csv -o demo-output/results.jsonl \
		--review demo-output/review.csv --suggest demo-output/quiz.toml \
		--report demo-output/report.html --gradebook demo-output/marks.csv

# The tests start hundreds of processes, and each would otherwise compile the source again
# wherever Python is told not to keep its bytecode.
test: TESTS := not long
test test-all: .venv/installed
	$(BIN)/python -m compileall -q grader tasks
	$(BIN)/python -m pytest -n 4 --dist loadfile --no-loadscope-reorder -m "$(TESTS)"

unit: .venv/installed
	$(BIN)/python -m pytest -n auto -m "not processes"

format: .venv/installed node_modules/installed
	$(BIN)/ruff format .
	$(BIN)/djlint --quiet --reformat $(TEMPLATES) || true
	$(PRETTIER) --write

lint: .venv/installed node_modules/installed
	$(BIN)/ruff format --check .
	$(BIN)/djlint --check $(TEMPLATES)
	$(PRETTIER) --check
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	$(PIP) -c requirements-dev.txt -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks.speed $(ARGS)

chaos: .venv/installed
	$(BIN)/python -m benchmarks.chaos $(ARGS)

reference: .venv/installed
	$(BIN)/python -m grader.classroom.quizzes.reference docs

pins: .venv/installed
	$(PIP) uv
	$(BIN)/python -m uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml -o requirements.txt
	$(BIN)/python -m uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --extra dev -c requirements.txt -o requirements-dev.txt

.venv/installed: pyproject.toml requirements-dev.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(PIP) -r requirements-dev.txt
	$(PIP) --no-deps --no-build-isolation -e .
	@touch $@

node_modules/installed: package-lock.json
	npm ci --silent --no-audit --no-fund
	@touch $@
