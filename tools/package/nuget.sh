#!/usr/bin/env bash
# Writes dist/Graft.Gpu.VERSION.nupkg, with the binaries of dist/graft.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/setup.sh
need_dotnet || { skip "the NuGet package needs micromamba, to install the .NET SDK" && exit; }

rm -f dist/*.nupkg
dotnet pack bindings/csharp/Graft --verbosity quiet --disable-build-servers --output dist \
  -p:Version="$(project_version)" -p:GraftBinaries="$PWD/dist/graft"
