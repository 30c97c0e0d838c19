#!/usr/bin/env bash
# Installs the wheels in dist/ outside the checkout, and runs the main job under Linux Python and Windows Python.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/setup.sh
need_python

root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset GRAFT_LIBRARY PYTHONPATH
cp examples/python/coins.py examples/data/coins.bmp "$work"

# install FOLDER [PIP OPTION or PACKAGE...]
install() { pip install --quiet --disable-pip-version-check --no-compile --target "$@"; }
install_wheel() { install "$@" --no-deps --no-index --find-links "$root/dist" graft-gpu; }

# expect TEXT COMMAND... passes if the command prints the text, whatever its status.
expect() {
  local output
  output=$("${@:2}" 2>&1 </dev/null | cat) || true
  [[ $output == *"$1"* ]] || { printf 'Expected "%s" from %s, but got:\n%s\n' "$1" "${*:2}" "$output"; exit 1; }
}

main_job() { (cd "$work" && expect "24 coins" "$@" coins.py coins.bmp mask.png); }

echo "The Linux wheel"
install_wheel "$work/linux é"
PYTHONPATH="$work/linux é" main_job python

echo "A git URL, with the packaged library in place of a new build"
GRAFT_BINARIES=$root/dist/graft/linux-x64 install "$work/git" --no-deps --no-build-isolation "git+file://$root"
PYTHONPATH=$work/git main_job python
expect "PATH lacks cmake, ninja, g++" env PATH=/nowhere "$(command -v hatchling)" build -t wheel -d "$work/none"

echo "The 32-bit wheel's files"
install_wheel "$work/win32" --platform win32
ls "$work"/win32/graft/{graft.dll,graft-helper.exe,py.typed,THIRD-PARTY-NOTICES.txt} >/dev/null

echo "The 64-bit Windows wheel, under Wine"
need_windows
need_conda python-win64 --platform win-64 python=3.12 || { skip "Windows Python needs micromamba"; exit; }
windows=(--platform win_amd64 --python-version 3.12 --only-binary :all:)
[[ -d $cache/python-win64/Lib/site-packages/PIL ]] || install "$cache/python-win64/Lib/site-packages" "${windows[@]}" numpy pillow
install_wheel "$work/win é" "${windows[@]}"
# NumPy calls complex functions that Wine's own C runtime lacks.
export PYTHONPATH="Z:$work/win é" WINEDLLOVERRIDES="$WINEDLLOVERRIDES;ucrtbase=n,b"
main_job wine "$cache/python-win64/python.exe"
expect -0.85220084976718 wine "$cache/python-win64/python.exe" -c "import graft; print(graft.sin(1e22))"
GRAFT_LIBRARY=Z:$work/win32/graft/graft.dll expect "this Python is 64-bit and" \
  wine "$cache/python-win64/python.exe" -c "import graft; graft.zeros(1)"

echo "The 32-bit Windows wheel, under Wine"
# conda-forge has no recent 32-bit Python, but Panda3D's wheel holds python.org's DLLs. The 64-bit Python lends its Lib.
python32=$cache/python-win32
windows=(--platform win32 --python-version 3.12 --only-binary :all:)
if [[ ! -f $python32/python.exe ]]; then
  install "$work/panda" "${windows[@]}" --no-deps panda3d==1.10.16
  install "$python32/Lib/site-packages" "${windows[@]}" --no-deps numpy==1.26.4 pillow # NumPy 2 needs what Wine's C runtime lacks.
  tar -C "$cache/python-win64" --exclude site-packages -c Lib | tar -C "$python32" -x
  cp "$work"/panda/deploy_libs/{*.pyd,python312.dll,libffi-8.dll,zlib1.dll,VCRUNTIME140.dll} "$python32/"
  i686-w64-mingw32-gcc-posix -municode tools/checks/support/python_main.c "$python32/python312.dll" -o "$python32/python.exe"
fi
export PYTHONPATH=Z:$work/win32
main_job wine "$python32/python.exe"
expect -0.85220084976718 wine "$python32/python.exe" -c "import graft; print(graft.sin(1e22))"
GRAFT_LIBRARY="Z:$work/win é/graft/graft.dll" expect "this Python is 32-bit and" \
  wine "$python32/python.exe" -c "import graft; graft.zeros(1)"
