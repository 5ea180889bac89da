#!/usr/bin/env bash
# Installs the last commit as users do, from a wheel and from git, and runs it outside the checkout.
# Usage: deploy/check_package.sh [PYTHON...]    Slow, since each install compiles the loops.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONPATH NUMBA_CACHE_DIR "${!STREAMTD_@}"
export PIP_DISABLE_PIP_VERSION_CHECK=1

check() (
    folder=$(mktemp -d "$scratch/user.XXXXXX")
    "$1" -m venv "$folder/venv"
    cd "$folder"
    venv/bin/pip install -q "$2"
    venv/bin/streamtd demo --seconds 3 >demo.txt
    grep -q 'P(true)' demo.txt || { echo "the demo showed no verdict" >&2 && exit 1; }
    venv/bin/streamtd simulate --events 2000 --out events.jsonl
    venv/bin/streamtd score events.jsonl >verdicts.jsonl
    grep -q '"probability"' verdicts.jsonl || { echo "score gave no verdict" >&2 && exit 1; }
    echo "ok: $(venv/bin/python --version), ${2#"$scratch"/}, $(wc -l <verdicts.jsonl) verdicts"
)

(($#)) || set -- python3
"$1" -m venv "$scratch/builder"
"$scratch/builder/bin/pip" wheel -q --no-deps --wheel-dir "$scratch" "git+file://$checkout"
for python in "$@"; do
    check "$python" "$scratch"/streamtd-*.whl
    check "$python" "git+file://$checkout"
done
