#!/usr/bin/env bash
# Usage: tools/lint.sh [FILE...]. Checks the named files, or all. clang-tidy needs build/linux to be configured.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/setup.sh
need_python
need_packages clang-format
need_clang

files() { git ls-files --cached --others --exclude-standard -- "${chosen[@]}" | grep -E "$1" | grep -vE '/generated/|^api/graft' || true; }
chosen=("$@")

files '\.(c|cpp|h|hpp|cu|cuh)$' | xargs -r clang-format --dry-run --Werror
files '\.py$' | xargs -r ruff check --quiet --force-exclude
files '\.py$' | xargs -r ruff format --quiet --diff --force-exclude
files '\.(c|cpp)$' | while read -r file; do
  if grep -qF "/$file\"" build/linux/compile_commands.json; then echo "$file"; fi
done | xargs -r -n1 -P"${JOBS:-1}" "clang-tidy$llvm" -p build/linux --quiet 2> >(grep -v 'warnings\? generated' >&2)
