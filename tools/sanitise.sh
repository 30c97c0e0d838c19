#!/usr/bin/env bash
# Usage: sanitise.sh [address,undefined | thread]
# Runs the Catch2 suite under ASan with UBSan, and under TSan: on the CPU, and against the stand-in driver. Each needs a
# build of its own, so this is too slow for CI.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/setup.sh
source tools/build.sh
source tools/suite.sh

# With it, the leak check crashes on the thread-local storage of a library that was loaded at run time.
export ASAN_OPTIONS=intercept_tls_get_addr=0
# TSan takes over ten minutes against the stand-in driver.
export TIME_LIMIT=${TIME_LIMIT:-1800}

build_linux graft_kernels
for sanitisers in ${1:-address,undefined thread}; do
  folder=build/sanitise-${sanitisers%,*}
  configure linux "$folder" -DGRAFT_KERNELS_FROM="$PWD/build/linux" -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_CXX_FLAGS="-fsanitize=$sanitisers -fno-sanitize-recover=all"
  cmake --build "$folder" --parallel "$(nproc)" --target graft graft-tests stand-in-driver | quietly
  tests=(setarch -R "$folder/graft-tests")
  # The sanitisers' larger frames and their thread storage overflow the small stack.
  logged "${tests[@]}" '~[.]~*256 KiB*'
  logged "${tests[@]}" '[.race]'
  LD_LIBRARY_PATH=$folder/stand-in logged "${tests[@]}" '[.stand-in]'
done
