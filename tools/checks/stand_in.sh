#!/usr/bin/env bash
# The GPU back end against the stand-in driver, on Linux and under Wine; and ptxas on the kernels that it emits.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/setup.sh
source tools/suite.sh
source tools/build.sh
need_nvcc
need_windows

export LD_LIBRARY_PATH=$PWD/build/linux/stand-in GRAFT_STAND_IN_SKIP=1
tests=build/linux/graft-tests
corpus=$(mktemp -d)
trap 'rm -rf "$corpus"' EXIT

# The day-to-day build may be for any one GPU, so these tests have a library of their own: for the oldest, if it can be.
if need_cuda_12; then
  nvcc=$cuda_12 targets='50;60' driver=528 profiles=(gtx-980 gtx-1050 t4 tiny future)
else
  skip "the profiles of GPUs before Turing need CUDA 12.9, and that needs micromamba"
  nvcc=$(command -v nvcc) targets=75 driver=5 profiles=(t4 tiny future)
fi
configure linux build/old-gpus -DGRAFT_NVCC="$nvcc" -DGRAFT_GPU_TARGETS="$targets" -DGRAFT_TESTS=OFF
cmake --build build/old-gpus --parallel "$(nproc)" | quietly

on() { echo "-- $1" && GRAFT_STAND_IN=$1 "${@:2}"; }
unusable() { EXPECTED_STATUS=$2 EXPECTED_WORDS=$3 on "$1" logged "${@:4}" '[.unusable]'; }

export GRAFT_LIBRARY=$PWD/build/old-gpus/libgraft.so
for profile in "${profiles[@]}"; do on $profile logged $tests '[.stand-in]'; done
on h200 logged $tests '[.driver-opening]'
on h200 logged $tests '[.driver-failures]'
for fatal in 226 700 721 911 999; do FATAL_ERROR=$fatal on h200 logged $tests '[.driver-loss]'; done
GRAFT_DEVICE=gpu on h200 logged $tests '[.host-failures]'
unusable old-driver 11 "update the driver to $driver" $tests
unusable gpu-off 12 'a laptop may switch it off' $tests
unusable gtx-680 13 'GTX 680 has compute capability 3.0' $tests

# No kernel runs, so the tests of formulas fail here. They serve to make the library emit its kernels.
GRAFT_STAND_IN_PTX=$corpus GRAFT_DEVICE=gpu $tests '[formulas],[arrays],Every family keeps*' >/dev/null || true
kernels=("$corpus"/*.ptx)
((${#kernels[@]} > 100)) || { echo "FAILED: only ${#kernels[@]} kernels were emitted" && exit 1; }
for kernel in "${kernels[@]}"; do "${nvcc%nvcc}ptxas" -O0 -arch="sm_${targets%;*}" "$kernel" -o /dev/null; done
echo "ptxas assembles ${#kernels[@]} emitted kernels"
if grep -lwE 'gain|offset|twice' "${kernels[@]}"; then echo "FAILED: words of a formula's text reached its PTX" && exit 1; fi

# Under Wine it lies in system32, of a prefix that shares everything else. One beside the program must be ignored.
unset GRAFT_LIBRARY
[[ $(local_gpu) == 90 ]] || { skip "the Windows DLL is built for this machine's GPU, which no profile is like" && exit; }
cp -al "$WINEPREFIX" "$WINEPREFIX.$$"
export WINEPREFIX=$WINEPREFIX.$$
trap 'wineserver -k; rm -rf "$corpus" "$WINEPREFIX"' EXIT
for registry in "$WINEPREFIX"/*.reg; do sed -i '' "$registry"; done # Its own copy, and no longer a link.
cp build/win-x64/{graft.dll,graft-tests.exe,stand-in/nvcuda.dll} "$corpus/"
unusable h200 10 'no NVIDIA driver was found' wine "$corpus/graft-tests.exe"
mv "$corpus/nvcuda.dll" "$WINEPREFIX/drive_c/windows/system32/"
for tag in driver-opening stand-in driver-loss; do on h200 logged wine "$corpus/graft-tests.exe" "[.$tag]"; done
