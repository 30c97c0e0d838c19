#!/usr/bin/env bash
# The GPU back end against the stand-in driver: first its kernels, which that interprets, and then the driver's rules,
# on Linux and under Wine.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/setup.sh
source tools/suite.sh
source tools/build.sh
need_nvcc
need_python
need_windows

export LD_LIBRARY_PATH=$PWD/build/linux/stand-in
tests=build/linux/graft-tests
corpus=$(mktemp -d)
trap 'rm -rf "$corpus"' EXIT

on() { echo "-- $1" && GRAFT_STAND_IN=$1 "${@:2}"; }
run_kernels() { GRAFT_DEVICE=gpu GRAFT_STAND_IN_PTX=$corpus on "$1" logged "${@:2}"; }
unusable() { EXPECTED_STATUS=$2 EXPECTED_WORDS=$3 on "$1" logged "${@:4}" '[.unusable]'; }

logged pytest -q host_tests/driver

# Some tests are too long to interpret, and those of a user's kernels need the real driver's checks.
interpretable='~[.]~[heavy]~[wild]~[kernels]'
newest=$([[ $(local_gpu) == 90 ]] && echo h200 || echo future)
against_numpy=(bindings/python/tests/test_{formula_{random,maths,layouts,programs,rules,indexing,writes,lines},reductions,pipelines,random_pipelines}.py -k "not short_launches")
run_kernels $newest $tests "$interpretable"
run_kernels $newest $tests '[.stand-in-kernels]'
run_kernels $newest pytest -q "${against_numpy[@]}"

build_for_old_gpus
if ((oldest_gpu == 50)); then
  driver=528 profiles=(gtx-750 gtx-980 gtx-1050 gtx-1650 t4 rtx-3060 tiny future)
else
  driver=5 profiles=(gtx-1650 t4 rtx-3060 tiny future)
fi
export GRAFT_LIBRARY=$PWD/build/old-gpus/libgraft.so
run_kernels "${profiles[0]}" $tests "$interpretable"
run_kernels "${profiles[0]}" pytest -q "${against_numpy[@]}"
for profile in gtx-1650 rtx-3060; do run_kernels $profile $tests '[formulas],[fft]'; done

kernels=("$corpus"/*.ptx)
((${#kernels[@]} > 100)) || { echo "FAILED: only ${#kernels[@]} kernels were emitted" && exit 1; }
for kernel in "${kernels[@]}"; do "${old_nvcc%nvcc}ptxas" -O0 -arch=sm_$oldest_gpu "$kernel" -o /dev/null; done
echo "ptxas assembles ${#kernels[@]} emitted kernels"
none "words of a formula's text in its PTX" "$(grep -lwE 'gain|offset|twice' "${kernels[@]}" || true)"
none "kernels that a cancel would not skip" "$(grep -l __global__ cuda/*.cu || true)"
suspects=$(python tools/checks/support/negated_extremes.py "${kernels[@]}" "$corpus"/*.from-fatbin build/linux/dll/*formulas_maths.image)
none "code that ptxas may give a wrong sign" "$suspects"

export GRAFT_STAND_IN_SKIP=1
for profile in "${profiles[@]}"; do on $profile logged $tests '[.stand-in]'; done
on h200 logged $tests '[.driver-opening]'
on h200 logged $tests '[.driver-failures]'
for fatal in 226 700 721 911 999; do FATAL_ERROR=$fatal on h200 logged $tests '[.driver-loss]'; done
GRAFT_DEVICE=gpu on h200 logged $tests '[.host-failures]'
unusable old-driver 11 "update the driver to $driver" $tests
unusable gpu-off 12 'a laptop may switch it off' $tests
unusable gtx-680 13 'GTX 680 has compute capability 3.0' $tests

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
