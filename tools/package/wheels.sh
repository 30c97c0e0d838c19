#!/usr/bin/env bash
# Writes a wheel into dist/ for each of dist/graft/{linux-x64,win-x64,win-x86}, with the notices beside them.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/setup.sh
need_python

rm -f dist/graft_gpu-*.whl
for platform in linux-x64 win-x64 win-x86; do
  GRAFT_BINARIES=dist/graft/$platform hatchling build --target wheel --directory dist 2>&1
done
