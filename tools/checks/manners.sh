#!/usr/bin/env bash
# What the libraries must never do inside a host, as far as their object files show it.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/setup.sh
source tools/suite.sh
need_nvcc
need_packages g++-mingw-w64-x86-64-posix

# The helper is a process of its own.
mapfile -t objects < <(find build/{linux,win-x64,win-x86}/dll -name '*.o' -o -name '*.obj' | grep -vE 'graft-helper|[.]rc[.]|process_windows')
((${#objects[@]} > 80)) || { echo "FAILED: only ${#objects[@]} object files were found" && exit 1; }
symbols=$(x86_64-w64-mingw32-nm -A "${objects[@]}" 2>/dev/null)
using() { grep -E " _*(imp_+)?($1)(@[0-9]+)?$" <<<"$symbols" || true; }

none "work at load or unload" "$(using 'GLOBAL__sub_I.*|DllMain|atexit|cxa_atexit')"
none "thread_local with a destructor" "$(using 'cxa_thread_atexit')"
none "exit or abort" "$(using '[Ee]xit|quick_exit|abort|assert|assert_fail|ExitProcess|TerminateProcess')"
none "printing" "$(using '(mingw_)?v?f?printf|f?puts|putchar|fwrite|write|ZSt[45]w?c(out|err|log)|MessageBox.|OutputDebugString.')"
none "files" "$(using 'w?fopen(64)?|w?open(64)?|creat|CreateFile.|ZNSt1[34]basic_(filebuf|o?fstream).*')"
none "numbers by the host's locale" "$(using 'setlocale|(mingw_)?(strto(d|f|ld)|atof|v?sscanf)')"

# Windows aligns the stack to 16 bytes only.
none "aligned AVX moves on Windows" \
  "$(x86_64-w64-mingw32-objdump -d build/win-x64/graft.dll | grep -E 'vmov(ap[sd]|dqa) .*(ymm.*\(|\(.*ymm)' || true)"

# The header has a typedef for each version of a function, in order: NAME_v2 is the second.
typedefs=$(find -L "$(dirname "$(realpath "$(command -v nvcc)")")/.." -name cudaTypedefs.h -print -quit)
too_new() {
  local name since
  for name in $(grep -oP '\bX\(\K\w+' dll/gpu/driver.h); do
    since=$(grep -oP "\*PFN_${name%_v?}_v\K\d+(?=\))" "$typedefs" | sort -nu | sed -n "$([[ $name == *_v? ]] && echo "${name: -1}" || echo 1)p")
    ((${since:-99999} <= 11000)) || echo "$name"
  done
}
none "driver functions newer than CUDA 11.0" "$(too_new)"
