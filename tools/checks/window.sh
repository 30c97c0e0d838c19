#!/usr/bin/env bash
# Builds the zip's Win32 example, and moves its slider under Wine and Xvfb.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/checks/support/installed.sh
need_windows
need_packages xvfb xauth

x86_64-w64-mingw32-g++-posix -Wall -Werror -static -municode -mwindows -Igraft/include graft/examples/win32/window.cpp \
  -lcomctl32 -o window.exe
x86_64-w64-mingw32-gcc-posix -Wall -Werror "$support/move_slider.c" -o move_slider.exe
cp graft/win-x64/graft.dll .

# A Wine session that began without a display never gets one, so this has a session of its own.
mkdir prefix
cp "$WINEPREFIX"/{*.reg,.update-timestamp} prefix/
ln -s "$WINEPREFIX"/{dosdevices,drive_c} prefix/
export WINEPREFIX=$work/prefix
passes "the window finds the part at each angle" "37.0; 170.0; -170.0; " xvfb-run -a wine move_slider.exe
wineserver -w
