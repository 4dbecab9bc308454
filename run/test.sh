#!/usr/bin/env bash
# Set-up, then ruff, import-linter, mypy and pytest. Flags go to pytest.
# Tests of the real corpora run when NEGSUM_DATA names their folder: see docs/development.md.
set -euo pipefail
source "$(dirname "$0")/env.sh"
if [[ -n ${NEGSUM_DATA:-} ]]; then NEGSUM_DATA=$(realpath -m "$NEGSUM_DATA"); fi
cd "$NEGSUM_ROOT"
ruff check .
ruff format --check .
lint-imports --no-logo --no-cache
mypy
OMP_NUM_THREADS=1 pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder "$@"
