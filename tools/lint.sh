#!/usr/bin/env bash
# Usage: tools/lint.sh [FILE...]. Checks the named files, or all. clang-tidy needs build/linux and build/win-x64 to be
# configured.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/setup.sh
need_python
need_packages clang-format
need_clang

chosen=("$@")
files() { git ls-files --cached --others --exclude-standard -- "${chosen[@]}" | grep -E "$1" | grep -vE '/generated/|^api/graft' || true; }
# The units of a build that are, or that join, the files named on standard input.
compiled_in() {
  local names units
  names=$(cat) units=$(grep -oP "\"file\": \"$PWD/\K[^\"]+" "build/$1/compile_commands.json" | sort -u)
  [[ -n $names ]] || return 0
  grep /Unity/ <<<"$units" | xargs grep -lF "$names" || true
  grep -Fx "$names" <<<"$units" || true
}
tidy() { xargs -r -n 1 -P "$(nproc)" "clang-tidy$llvm" --quiet "$@" 2>&1 | { grep -vE 'warnings? generated|Processing file' || true; }; }

files '\.(c|cpp|h|hpp|cu|cuh)$' | xargs -r clang-format --dry-run --Werror
files '\.py$' | xargs -r ruff check --quiet --force-exclude
files '\.py$' | xargs -r ruff format --quiet --diff --force-exclude

# Parsing the standard library again for each file would take most of the time.
headers=build/linux/lint.pch
printf '#include <%s>\n' algorithm chrono complex filesystem functional map memory mutex random sstream thread variant vector |
  "clang++$llvm" -std=c++20 -x c++-header -fpch-instantiate-templates -o $headers -
cpp_options=(--extra-arg={-include-pch,"$PWD/$headers",-Xclang,-fno-validate-pch})
# The C++ library calls its own deprecated functions. The compilers still report ours.
cpp_options+=(--extra-arg=-Wno-deprecated-declarations)

status=0
files '\.cpp$' | compiled_in linux | tidy -p build/linux "${cpp_options[@]}" || status=1
files '\.c$' | compiled_in linux | tidy -p build/linux || status=1
# Clang does not find the C++ library of Debian's MinGW by itself.
mingw=$(x86_64-w64-mingw32-g++-posix -print-file-name=include/c++)
files '^dll/bridge/.*\.cpp$|_windows\.cpp$|/win32/.*\.cpp$' | compiled_in win-x64 |
  tidy -p build/win-x64 --removed-arg=-fno-keep-inline-dllexport --extra-arg={--target=x86_64-w64-mingw32,-isystem"$mingw"{,/x86_64-w64-mingw32}} || status=1
exit $status
