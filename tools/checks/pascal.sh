#!/usr/bin/env bash
# Uses the zip's Pascal unit with Free Pascal, for Linux and for Windows.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/checks/support/installed.sh
need_packages fp-compiler fp-units-rtl fpc-source gcc
need_windows

snippet pascal.md pascal >first.pas
for program in first.pas graft/examples/pascal/coins.pas "$root/bindings/pascal/tests/unit_tests.pas"; do
  passes "${program##*/} builds" "" fpc -Sew -Fugraft/pascal -FEgraft "$program"
done
passes "the manual's Pascal program" "$(snippet pascal.md text)" graft/first
passes "the Pascal unit's tests" passed graft/unit_tests
passes "Pascal counts the coins" "$coins_found" graft/coins "${coins[@]}"

old_library gcc old.so
refuses "Pascal with an older library" "version 0.9" env GRAFT_LIBRARY=old.so graft/coins "${coins[@]}"

# Debian has no Windows units, but their sources compile in seconds.
sources=/usr/share/fpcsrc/$(fpc -iV)/rtl
for_windows=(fpc -n -Twin64 -Sg -Fuwin64 -Fugraft/pascal -FUwin64 -FEgraft)
for folder in inc x86_64 win win/wininc win64 objpas objpas/sysutils objpas/classes; do
  for_windows+=("-Fi$sources/$folder" "-Fu$sources/$folder")
done
mkdir win64
passes "Windows' system unit builds" "" "${for_windows[@]}" -Us "$sources/win64/system.pp"
for program in "$sources/win64/buildrtl.pp" graft/examples/pascal/coins.pas "$root/bindings/pascal/tests/unit_tests.pas"; do
  passes "${program##*/} builds for Windows" "" "${for_windows[@]}" "$program"
done
passes "the Pascal unit's tests on Windows" passed wine graft/unit_tests.exe
passes "Pascal counts the coins on Windows" "$coins_found" wine graft/coins.exe "${coins[@]}"
refuses "Pascal with a DLL of the other bitness" "this program is 64-bit" \
  env GRAFT_LIBRARY=graft/win-x86/graft.dll wine graft/coins.exe "${coins[@]}"
