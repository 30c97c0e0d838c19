#!/usr/bin/env bash
# Usage: fuzz.sh [SECONDS]. Fuzzes the formula compiler, the checks of views and the helper's decoder: for a fixed
# number of seeded runs, or each for so many seconds.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/setup.sh
source tools/build.sh
source tools/suite.sh
need_nvcc
need_clang

configure linux build/fuzz -DCMAKE_CXX_COMPILER="clang++$llvm" -DGRAFT_FUZZERS=ON -DGRAFT_TESTS=OFF
cmake --build build/fuzz --parallel "$(nproc)" --target fuzz-{formulas,views,messages} | quietly

length=${1:+-max_total_time=$1}
for fuzzer in formulas views messages; do
  corpus=build/fuzz/corpus/$fuzzer
  rm -rf $corpus && mkdir -p $corpus
  # The table of test cases, and the golden files, give the formulas a start.
  [[ $fuzzer != formulas ]] || cp host_tests/golden/*.graft $corpus/
  [[ $fuzzer != formulas ]] || grep -oP '^ +\{"\K[^"]+' host_tests/formulas.cpp | split -l 1 - $corpus/
  TIME_LIMIT=$((${1:-0} + 600)) logged build/fuzz/fuzz-$fuzzer -seed=1 -max_len=400 -timeout=20 -artifact_prefix=build/fuzz/ "${length:--runs=20000}" $corpus
done
