#!/usr/bin/env bash
# The generated files are current, and the linters are content.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/setup.sh
need_python

python -m api.generator --check
tools/lint.sh
echo "ok: generated files, clang-format, clang-tidy and ruff"
