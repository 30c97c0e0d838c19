# shellcheck shell=bash
# The builds that ./run makes. Sourced after tools/setup.sh.

# Lets ccache share objects between build folders, if those lie side by side.
export CCACHE_BASEDIR=${CCACHE_BASEDIR:-$PWD} CCACHE_NOHASHDIR=1 CCACHE_SLOPPINESS=locale

# configure PRESET FOLDER [OPTION...]
configure() { cmake --preset "$1" -B "$2" "${@:3}" --log-level=WARNING >/dev/null; }

# The compute capability of this machine's GPU; without one, Hopper's.
local_gpu() { nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | head -1 | tr -d . | grep -x '[0-9]\+' || echo 90; }

# build_linux [TARGET...], for one GPU target.
build_linux() {
  need_compiler
  configure linux build/linux -DGRAFT_STATIC=ON -DGRAFT_GPU_TARGETS="${GRAFT_GPU_TARGETS:-$(local_gpu)}"
  NINJA_STATUS='[%f/%t] ' cmake --build build/linux --parallel "$(nproc)" --target "${@:-all}" | quietly
}

# Shows a build's progress on a terminal, and elsewhere only its complaints.
quietly() { if [[ -t 1 ]]; then cat; else grep -vE '^\[[0-9]+/[0-9]+\] |^ninja: no work' || true; fi; }

# build_windows PREFIX [OPTION...] builds PREFIXwin-x64 and PREFIXwin-x86 with the kernels of PREFIXlinux.
build_windows() {
  need_packages g++-mingw-w64-x86-64-posix g++-mingw-w64-i686-posix
  local preset same
  mapfile -t same < <(sed -nE 's/^(GRAFT_GPU_TARGETS|GRAFT_NVCC):[A-Z]+=/-D\1=/p' "${1}linux/CMakeCache.txt")
  for preset in win-x64 win-x86; do
    configure $preset "$1$preset" -DGRAFT_KERNELS_FROM="$PWD/${1}linux" "${same[@]}" "${@:2}"
    cmake --build "$1$preset" --parallel "$(nproc)" | quietly
  done
  cp -u "${1}win-x64/isolated/graft-helper.exe" "${1}win-x86/"
}

build_day_to_day() {
  build_linux
  build_windows build/
}

# CUDA 12.9 is the last to build for Maxwell and Pascal, and its code needs only driver 528. Sets cuda_12.
need_cuda_12() {
  need_conda cuda-12.9 'cuda-nvcc-impl=12.9' 'cuda-cccl=12.9' && cuda_12=$cache/cuda-12.9/bin/nvcc
}

# The day-to-day build may be for any one GPU, so build/old-gpus is for the oldest, and by its PTX for all the rest.
# Sets old_nvcc and oldest_gpu.
build_for_old_gpus() {
  if need_cuda_12; then
    old_nvcc=$cuda_12 oldest_gpu=50
  else
    skip "GPUs before Turing need CUDA 12.9, and that needs micromamba"
    old_nvcc=$(command -v nvcc) oldest_gpu=75
  fi
  configure linux build/old-gpus -DGRAFT_NVCC="$old_nvcc" -DGRAFT_GPU_TARGETS=$oldest_gpu -DGRAFT_TESTS=OFF
  cmake --build build/old-gpus --parallel "$(nproc)" | quietly
}

build_release() {
  need_compiler
  local nvcc only_products=(-DGRAFT_TESTS=OFF -DGRAFT_DOCTOR=ON)
  if need_cuda_12; then
    nvcc=$cuda_12
  else
    skip "CUDA 12.9 needs micromamba, so this package is built with the nvcc on PATH and may leave out older GPUs"
    nvcc=$(command -v nvcc)
  fi
  configure linux build/release-linux -DGRAFT_NVCC="$nvcc" -DGRAFT_GPU_TARGETS=all "${only_products[@]}"
  cmake --build build/release-linux --parallel "$(nproc)" | quietly
  build_windows build/release- "${only_products[@]}"
}

# assemble PREFIX fills dist/ from those builds.
assemble() {
  local script
  rm -rf dist
  ship() { install -D --strip --strip-program="$1" -t "dist/graft/$2" "${@:3}"; }
  ship strip linux-x64 "$1"linux/{libgraft.so,graft-doctor}
  ship x86_64-w64-mingw32-strip win-x64 "$1"win-x64/{graft.dll,graft-doctor.exe}
  ship x86_64-w64-mingw32-strip win-x64-isolated "$1"win-x64/{isolated/graft.dll,isolated/graft-helper.exe,graft-doctor.exe}
  ship x86_64-w64-mingw32-strip win-x86 "$1"win-x86/{graft.dll,graft-helper.exe,graft-doctor.exe}
  for script in tools/package/*.sh; do bash "$script"; done
}

# The checks run side by side, so whatever they would install is installed first.
need_test_tools() {
  need_compiler
  need_python
  need_windows
  need_clang
  need_cuda_12 || true
  need_dotnet || true
  need_actionlint || true
  # shellcheck disable=SC2046
  need_packages $(sed -n 's/^need_packages //p' tools/checks/*.sh tools/checks/support/*.sh tools/lint.sh | xargs -n 1 | sort -u)
}
