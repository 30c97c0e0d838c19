#!/usr/bin/env bash
# Completes dist/graft, which holds the binaries, and zips it.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/setup.sh
need_packages llvm zip libfmt-dev libxsimd-dev mingw-w64-common
need_nvcc
package=dist/graft

for binary in "$package"/win-*/*.{dll,exe}; do
  (($(stat -c %s "$binary") < 16000000)) || { echo "FAILED: $binary is over 16 MB" && exit 1; }
done

# Licence texts come from the packages that the binaries were built with.
notices() {
  section() { printf '\n\n======== %s ========\n\n' "$1"; }
  local cub
  cub=$(find -L "$(dirname "$(readlink -f "$(command -v nvcc)")")/../include/" -path '*/cub/block/block_scan.cuh' -print -quit)
  cat tools/package/notices.txt
  section CUB && sed '/\*\//q' "$cub"
  section "Apache License 2.0, for libcu++" && cat /usr/share/common-licenses/Apache-2.0
  section fmt && cat /usr/share/doc/libfmt-dev/copyright
  section xsimd && cat /usr/share/doc/libxsimd-dev/copyright
  section "MinGW-w64 runtime" && cat /usr/share/doc/mingw-w64-common/copyright
}

install -Dm644 -t $package LICENSE README.md tools/package/graft.props
install -Dm644 -t $package/include api/graft.h api/graft_loader.h bindings/cpp/generated/graft.hpp
install -Dm644 -t $package/cmake tools/cmake/Graft*.cmake
install -Dm644 -t $package/pascal bindings/pascal/generated/Graft.pas
install -Dm644 -t $package/vba bindings/vba/generated/Graft.bas
find docs examples \( -name bin -o -name obj -o -name __pycache__ \) -prune -o -type f -print0 |
  xargs -0 cp --parents -t $package
notices >$package/THIRD-PARTY-NOTICES.txt

llvm-dlltool -m i386:x86-64 -d api/graft.def -l $package/win-x64/graft.lib
cp $package/win-x64/graft.lib $package/win-x64-isolated/
llvm-dlltool -m i386 --kill-at -d api/graft_stdcall.def -l $package/win-x86/graft.lib

rm -f dist/graft-*.zip
(cd dist && zip -qrX "graft-$(cd .. && project_version).zip" graft)
