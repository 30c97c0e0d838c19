#!/usr/bin/env bash
# The Catch2 suite under Wine, on the three Windows DLLs, from a folder whose name has spaces and Chinese.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/setup.sh
source tools/suite.sh
need_windows

work=$(mktemp -d -t '检测 线.XXXXXX')
trap 'rm -rf "$work"' EXIT
for system in win-x64 win-x64-isolated win-x86; do
  cp -r "dist/graft/$system" "$work/"
  cp "build/${system%-isolated}"/{graft-tests.exe,plugin.module} "$work/$system/"
  suite "$work/$system" wine
done
