# shellcheck shell=bash
# Sourced by the kit's scripts: unpacks the kit into a temporary folder, and goes there.
kit=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar -C "$work" -xJf "$kit/files.tar.xz"
cd "$work" || exit
source tools/suite.sh

# Anything that falls back to the CPU fails.
export LC_ALL=C.UTF-8 GRAFT_DEVICE=gpu LOCPATH=$work/locales PYTHONUNBUFFERED=1
export PYTHONPATH=$work/bindings/python:$work/tools${PYTHONPATH:+:$PYTHONPATH}
linux_library=$work/linux/libgraft.so
wine=$kit/wine
