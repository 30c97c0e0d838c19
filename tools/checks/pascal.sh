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

# on_windows TARGET PROCESSOR COMPILER OTHER_SYSTEM BITS. Debian has no Windows units, but their sources compile in seconds.
on_windows() {
  local sources folder program compile=("$3" -n "-T$1" -Sg "-Fu$1" -Fugraft/pascal "-FU$1" -FEgraft)
  sources=/usr/share/fpcsrc/$(fpc -iV)/rtl
  for folder in inc "$2" win win/wininc "$1" objpas objpas/sysutils objpas/classes; do
    compile+=("-Fi$sources/$folder" "-Fu$sources/$folder")
  done
  mkdir "$1"
  passes "the system unit builds for $1" "" "${compile[@]}" -Us "$sources/$1/system.pp"
  for program in "$sources/$1/buildrtl.pp" graft/examples/pascal/coins.pas "$root/bindings/pascal/tests/unit_tests.pas"; do
    passes "${program##*/} builds for $1" "" "${compile[@]}" "$program"
  done
  passes "the Pascal unit's tests on $1" passed wine graft/unit_tests.exe
  passes "Pascal counts the coins on $1" "$coins_found" wine graft/coins.exe "${coins[@]}"
  refuses "Pascal on $1 with a DLL of the other bitness" "this program is $5-bit" \
    env "GRAFT_LIBRARY=graft/$4/graft.dll" wine graft/coins.exe "${coins[@]}"
}

on_windows win64 x86_64 fpc win-x86 64

# Unpacked, since installing the 32-bit compiler would replace the machine's binutils.
if [[ ! -d $cache/fpc-i386 ]]; then
  apt-get download -qq "fp-compiler-$(fpc -iV):i386" 2>/dev/null
  dpkg --extract fp-compiler-*.deb "$cache/fpc-i386"
fi
on_windows win32 i386 "$(find "$cache/fpc-i386" -type f -name ppc386)" win-x64 32
