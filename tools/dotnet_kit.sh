#!/usr/bin/env bash
# Usage: tools/dotnet_kit.sh FOLDER. Writes the C# tests and examples with just enough of .NET to run them on a Linux
# GPU machine that has none:  GRAFT_LIBRARY=... GRAFT_DEVICE=gpu FOLDER/dotnet FOLDER/Tests.dll
set -euo pipefail
kit=$(realpath -m "${1:?usage: tools/dotnet_kit.sh FOLDER}")
cd "$(dirname "$0")/.."
source tools/setup.sh
need_dotnet || { skip "C# needs micromamba, to install the .NET SDK" && exit; }

for program in bindings/csharp/Tests examples/csharp; do
  dotnet build $program --framework net8.0 --verbosity quiet --disable-build-servers --output "$kit" >/dev/null
done

cd "$DOTNET_ROOT"
runtime=$(echo shared/Microsoft.NETCore.App/8.*)
cp -rL --parents -t "$kit" dotnet host "$runtime"/lib{clrjit,coreclr,hostpolicy,System.Native}.so \
  "$runtime"/{Microsoft.NETCore.App.deps.json,Microsoft.Win32.Primitives.dll} \
  "$runtime"/System.{Collections,Collections.Concurrent,Console,Diagnostics.StackTrace,Diagnostics.Tracing,Linq}.dll \
  "$runtime"/System.{Memory,Numerics.Vectors,Private.CoreLib,Runtime,Runtime.InteropServices,Runtime.Numerics}.dll \
  "$runtime"/System.{Text.Encoding.Extensions,Threading,Threading.Tasks.Parallel,Threading.Thread,Threading.ThreadPool}.dll
