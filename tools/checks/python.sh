#!/usr/bin/env bash
# Checks the types of the Python source, and tests the binding against build/linux. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/setup.sh
need_python

git ls-files '*.py' ':!*tests/*' | xargs mypy
pytest -q bindings/python/tests "$@"
