#!/usr/bin/env bash
# Release 1.0's examples, built with its own headers, and its Python package run against today's libraries.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/setup.sh
need_python
source tools/checks/support/installed.sh
need_windows

release=ac533de
if ! git -C "$root" cat-file -e "$release^{commit}" 2>/dev/null; then
  skip "release 1.0 is commit $release, which this clone lacks: run git fetch --unshallow" && exit
fi
mkdir old
git -C "$root" archive $release | tar -x -C old

# c_examples SYSTEM LIBRARY RUNNER COMPILER [OPTION...]
c_examples() {
  local program library=$package/$1/$2
  for program in coins inspection; do
    "${@:4}" -Iold/api old/examples/c/{$program,bitmap,inspector,scene}.c -lm -o $program.exe
  done
  passes "1.0's coins in C, $1" "$coins_found" "$3" ./coins.exe "$library" "${coins[@]}"
  passes "1.0's inspection in C, $1" "Found 6 of 6" "$3" ./inspection.exe "$library" "${coins[@]}"
}

c_examples linux-x64 libgraft.so env gcc
c_examples win-x64 graft.dll wine x86_64-w64-mingw32-gcc-posix -municode
c_examples win-x86 graft.dll wine i686-w64-mingw32-gcc-posix -municode

g++ -Iold/api -Iold/bindings/cpp/generated old/examples/cpp/coins.cpp -Lgraft/linux-x64 -lgraft -o coins
passes "1.0's coins in C++, linked" "$coins_found" env LD_LIBRARY_PATH=graft/linux-x64 ./coins "${coins[@]}"

# These expect the version to be 1.0, or a refusal of what now works: an f64 image, a kernel longer than its signal, and
# a reduction inside an expression. One set of random formulas expects a power of numbers to wrap.
outdated="describes_its_device or (bad_arguments_are_named and f64) or a_kernel_longer_than_the_signal"
outdated+=" or (mistakes_are_named and (outermost or (formula_rules and mean))) or test_random_formulas[2]"
# Products of integers, and systems past 64 x 64, were refused.
outdated+=" or (test_linalg and bad_input) or (a_limit_refuses and solve)"
cd old
GRAFT_LIBRARY=$package/linux-x64/libgraft.so pytest -q bindings/python/tests -k "not ($outdated)"
