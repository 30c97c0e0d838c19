#!/usr/bin/env bash
# Usage: golden.sh [--update]. Each host_tests/golden/NAME.graft compiles to the plan and the kernels in NAME.txt.
set -euo pipefail
cd "$(dirname "$0")/../.."

for formula in host_tests/golden/*.graft; do
  golden=${formula%.graft}.txt
  [[ ${1:-} != --update ]] || build/linux/print-formula <"$formula" >"$golden"
  build/linux/print-formula <"$formula" | diff -u "$golden" - || { echo "FAILED: if that is meant, run $0 --update" && exit 1; }
done
echo "ok: golden files"
