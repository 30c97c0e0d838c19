#!/usr/bin/env bash
# Uses the zip from C and C++: by the loader, by find_package, and by graft.lib with Visual Studio's ABI.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/checks/support/installed.sh
need_windows
need_packages clang lld llvm cmake ninja-build

for dll in graft/win-*/*.dll; do
  llvm-readobj --coff-resources "$dll" | grep -q 'Type: VERSIONINFO' || { echo "$dll has no version resource" && exit 1; }
done

by_the_loader() {
  local shown
  snippet c-and-cpp.md c >first.c
  shown=$(snippet c-and-cpp.md text)
  x86_64-w64-mingw32-gcc-posix -std=c89 -Wall -Werror -Igraft/include first.c -o graft/win-x64/first.exe
  i686-w64-mingw32-gcc-posix -std=c89 -Wall -Werror -Igraft/include first.c -o graft/win-x86/first.exe
  cp graft/win-x64/first.exe graft/win-x64-isolated/
  for system in win-x64 win-x86 win-x64-isolated; do
    passes "the manual's C program, $system" "$shown" wine graft/$system/first.exe
  done
  x86_64-w64-mingw32-gcc-posix -municode -Igraft/include graft/examples/c/{coins,bitmap}.c -o coins.exe
  passes "C counts the coins" "$coins_found" wine coins.exe "$package/win-x64/graft.dll" "${coins[@]}"
  mkdir mixed
  cp graft/win-x86/first.exe graft/win-x64/graft.dll mixed/
  refuses "C with a DLL of the other bitness" "this program is 32-bit" wine mixed/first.exe
}

# by_find_package NAME PREFIX [CMAKE OPTION...]
by_find_package() {
  passes "find_package, $1" "" cmake -S graft/examples/cpp -B "$1" -G Ninja -DCMAKE_PREFIX_PATH="$2" "${@:3}"
  passes "C++ builds, $1" "" cmake --build "$1"
}

with_the_wrapper() {
  by_find_package shared "$package"
  passes "C++ counts the coins, shared" "$coins_found" shared/coins "${coins[@]}"
  passes "C++ gauges a part" "are within 0.03 pixel" shared/gauging

  snippet c-and-cpp.md cpp >first.cpp
  g++ -std=c++11 -Wall -Werror -Igraft/include first.cpp -Lgraft/linux-x64 -lgraft -o first
  passes "the manual's C++ program" "$(snippet c-and-cpp.md text)" env LD_LIBRARY_PATH=graft/linux-x64 ./first
  mkdir old
  old_library gcc old/libgraft.so
  refuses "C++ with an older library" "version 0.9" env LD_LIBRARY_PATH=old ./first

  by_find_package x86 "$package" -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_CXX_COMPILER=i686-w64-mingw32-g++-posix \
    -DCMAKE_EXE_LINKER_FLAGS=-static
  passes "C++ counts the coins, x86" "$coins_found" wine x86/coins.exe "${coins[@]}"

  passes "the static library installs" "" cmake --install "$root/build/linux" --prefix "$work/installed"
  by_find_package static "$work/installed"
  rm -r installed
  passes "C++ counts the coins, static" "$coins_found" static/coins "${coins[@]}"
}

# with_msvc_abi SYSTEM PROCESSOR DLLTOOL_MACHINE EXIT_SYMBOL
with_msvc_abi() {
  printf 'LIBRARY kernel32.dll\nEXPORTS\n%s\n' "$4" >kernel32.def
  llvm-dlltool -m "$3" --kill-at -d kernel32.def -l kernel32.lib
  clang --target="$2-pc-windows-msvc" -Wall -Werror -Igraft/include -c "$support/msvc_program.c" -o program.obj
  lld-link /nodefaultlib /entry:start /subsystem:console "/out:graft/$1/program.exe" program.obj kernel32.lib "graft/$1/graft.lib"
  expect 24 "a program linked to graft.lib counts the coins, $1" "" wine "graft/$1/program.exe"
}

by_the_loader
with_the_wrapper
with_msvc_abi win-x64 x86_64 i386:x86-64 ExitProcess
with_msvc_abi win-x86 i686 i386 ExitProcess@4
