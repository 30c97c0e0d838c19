#!/usr/bin/env bash
# The C headers must suit old compilers, whatever is included before or after them. The wrapper must suit C++11.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/setup.sh
need_packages clang g++-mingw-w64-x86-64-posix g++-mingw-w64-i686-posix

# compiles "HEADER..." COMPILER OPTION...
compiles() {
  local header headers=$1
  shift
  for header in $headers; do echo "#include <$header>"; done |
    "$@" -Iapi -Ibindings/cpp/generated -fsyntax-only -Wall -Wextra -Werror -
}

c89=(-x c -std=c89 -pedantic-errors -Wstrict-prototypes)
compiles graft_loader.h gcc "${c89[@]}"
compiles graft_loader.h g++ -x c++ -std=c++98 -pedantic-errors
for processor in i686 x86_64; do
  # Visual Studio 2005's dialect. With no include path, this also shows that graft.h needs no stdint.h.
  compiles graft.h clang --target=$processor-pc-windows-msvc -fms-compatibility-version=14 -nostdinc -x c -std=c89
  for headers in "graft_loader.h windows.h GL/gl.h" "windows.h GL/gl.h graft_loader.h"; do
    compiles "$headers" $processor-w64-mingw32-gcc-posix -x c -std=c89 -Wdeclaration-after-statement
  done
  compiles "pshpack1.h graft_loader.h poppack.h" $processor-w64-mingw32-gcc-posix -x c -std=c89
done
compiles graft.hpp clang++ -x c++ -std=c++11 -pedantic-errors -Wconversion
compiles "windows.h graft_loader.h graft.hpp" i686-w64-mingw32-g++-posix -x c++ -std=c++11
echo "ok: the headers compile as C89, C++98 and C++11"
