# shellcheck shell=bash
# Functions that install what is missing, on Debian or Ubuntu. Sourced by ./run and the scripts here.

cache=${GRAFT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/graft}

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

need_packages() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  if [[ ${missing[*]} == *:i386* ]]; then as_root dpkg --add-architecture i386; fi
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Puts a Python with tools/requirements.txt on PATH.
need_python() {
  if ! cmp -s tools/requirements.txt "$cache/venv/requirements.txt"; then
    need_packages python3 python3-venv
    [[ -x $cache/venv/bin/pip ]] || python3 -m venv "$cache/venv"
    "$cache/venv/bin/pip" install --quiet --disable-pip-version-check -r tools/requirements.txt
    cp tools/requirements.txt "$cache/venv/"
  fi
  export PATH=$cache/venv/bin:$PATH
}

# Puts nvcc on PATH: the machine's own, or NVIDIA's from PyPI.
need_nvcc() {
  export PATH=$PATH:/usr/local/cuda/bin:$cache/nvcc/nvidia/cu13/bin
  command -v nvcc >/dev/null && return
  need_python
  pip install --quiet --disable-pip-version-check --target "$cache/nvcc" 'cuda-toolkit[nvcc,cccl,crt,cudart,nvvm]==13.0.*'
}

need_compiler() {
  need_packages g++ cmake ninja-build ccache git catch2 libfmt-dev libxsimd-dev nlohmann-json3-dev
  need_nvcc
}

# Sets llvm to the suffix of Clang's programs. From 22 on, clang-tidy skips system headers and is several times quicker.
need_clang() {
  llvm=-22
  apt-cache show clang$llvm >/dev/null 2>&1 || llvm=
  need_packages clang$llvm clang-tidy$llvm libclang-rt$llvm-dev
}

need_windows() {
  need_packages g++-mingw-w64-x86-64-posix g++-mingw-w64-i686-posix wine wine64 wine32:i386
  export WINEPREFIX=$cache/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=;winedbg.exe=' LC_ALL=C.UTF-8
  [[ -f $WINEPREFIX/system.reg ]] || { mkdir -p "$cache" && wine winecfg -v win10 2>/dev/null && wineserver -w; }
}

# need_conda FOLDER [OPTION or PACKAGE...] makes $cache/FOLDER. It returns 1 if that needs micromamba and there is none.
need_conda() {
  local folder=$cache/$1
  shift
  [[ -f $folder/conda-meta/history ]] && return
  command -v micromamba >/dev/null || return 1
  micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@" || exit
}

# Puts the .NET SDK on PATH; Mono stands in for .NET Framework. It returns 1 as need_conda does.
need_dotnet() {
  need_conda dotnet dotnet-sdk=8 || return 1
  need_packages mono-devel
  export DOTNET_ROOT=$cache/dotnet/lib/dotnet DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1
  export PATH=$DOTNET_ROOT:$PATH DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
}

need_actionlint() { need_conda actionlint actionlint && export PATH=$cache/actionlint/bin:$PATH; }

project_version() { awk '/#define GRAFT_VERSION_/ { print $3 }' api/graft.h | paste -sd.; }

# Reports a part that cannot run on this machine. In CI that is a failure.
skip() {
  echo "SKIPPED: $1"
  [[ ${CI:-} != true ]] || exit 1
}
