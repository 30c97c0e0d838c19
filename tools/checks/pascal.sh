#!/usr/bin/env bash
# Uses the zip's Pascal unit with Free Pascal.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/checks/support/installed.sh
need_packages fp-compiler fp-units-rtl gcc

snippet pascal.md pascal >first.pas
for program in first.pas graft/examples/pascal/coins.pas "$root/bindings/pascal/tests/unit_tests.pas"; do
  passes "${program##*/} builds" "" fpc -Sew -Fugraft/pascal -FEgraft "$program"
done
passes "the manual's Pascal program" "$(snippet pascal.md text)" graft/first
passes "the Pascal unit's tests" passed graft/unit_tests
passes "Pascal counts the coins" "$coins_found" graft/coins "${coins[@]}"

old_library gcc old.so
refuses "Pascal with an older library" "version 0.9" env GRAFT_LIBRARY=old.so graft/coins "${coins[@]}"
refuses "Pascal with another system's library" "Cannot load" env GRAFT_LIBRARY=graft/win-x86/graft.dll graft/coins "${coins[@]}"
