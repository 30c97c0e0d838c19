#!/usr/bin/env bash
# GitHub's workflows cannot run here, but actionlint can read them.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/setup.sh
need_actionlint || { skip "actionlint needs micromamba" && exit; }

actionlint -shellcheck= -pyflakes= .github/workflows/*.yml
echo "ok: actionlint"
