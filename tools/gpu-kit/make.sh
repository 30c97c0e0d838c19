#!/usr/bin/env bash
# Writes build/gpu-kit from the day-to-day builds and build/old-gpus: all that its test and bench scripts need on a Linux
# GPU machine. With the argument "dotnet" it also holds the C# tests and enough of .NET to run them. With "release" its
# libraries are those that ./run package has left in dist/.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/setup.sh
source tools/suite.sh
need_windows
need_packages wine64-tools libwine-dev patchelf xz-utils locales
need_nvcc

kit=build/gpu-kit
files=$(mktemp -d)
trap 'rm -rf "$files"' EXIT
rm -rf $kit

programs=(graft-tests graft-doctor coins inspection line_scan vector_add small_calls whole_jobs)
take() { install -D --strip --strip-program="$1" -t "$files/$2" "${@:3}"; }
(cd build/linux && take strip linux libgraft.so plugin.module gauging "${programs[@]}")
take strip smaller-gpu build/old-gpus/libgraft.so build/linux/smaller-gpu/libcuda.so.1
(cd build/win-x64 && take x86_64-w64-mingw32-strip win-x64 graft.dll plugin.module gauging.exe "${programs[@]/%/.exe}")
(cd build/win-x86 && take x86_64-w64-mingw32-strip win-x86 graft.dll graft-helper.exe plugin.module "${programs[@]/%/.exe}")
if [[ $* == *release* ]]; then
  cp dist/graft/linux-x64/libgraft.so "$files/linux/"
  cp -r dist/graft/win-x{64,86} "$files/"
fi
git ls-files -z bindings/python examples tools/bench tools/suite.sh 'docs/*.md' README.md pyproject.toml \
  tools/checks/support/vibration_monitor.py | xargs -0 cp --parents -t "$files"
make_locale "$files/locales"
if [[ $* == *dotnet* ]]; then tools/dotnet_kit.sh "$files/dotnet"; fi

[[ -f $cache/wine-gpu/wine ]] || tools/wine-gpu/pack "$cache/wine-gpu"
install -D -t $kit tools/gpu-kit/{test,bench,unpack.sh} "$cache"/wine-gpu/*
# A long dictionary, since every library holds the same kernels.
tar -C "$files" -c . | xz -T1 --x86 --lzma2=preset=3,dict=128MiB >$kit/files.tar.xz
du -sh $kit
