#!/usr/bin/env bash
# The shipped binaries: their imports, the C examples and the doctor.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/checks/support/installed.sh
need_windows
need_packages qemu-user

for binary in graft/win-*/*.{dll,exe}; do
  foreign=$(x86_64-w64-mingw32-objdump -p "$binary" | awk '/DLL Name:/ && tolower($3) !~ /^(kernel32|msvcrt)\.dll$/ { print $3 }')
  [[ -z $foreign ]] || { echo "FAILED: $binary imports $foreign" && exit 1; }
done
echo "ok: imports"
passes "the helper has no console" "Windows GUI" x86_64-w64-mingw32-objdump -p graft/win-x86/graft-helper.exe
for part in CUB libcu++ libdevice "MinGW-w64 runtime" "not endorse" "not qualified for medical"; do
  passes "the notices: $part" "$part" cat graft/THIRD-PARTY-NOTICES.txt
done

passes "the doctor on Linux" "labels and blobs: passed" graft/linux-x64/graft-doctor
passes "a processor without AVX" "healthy: true" env GRAFT_DEVICE=cpu qemu-x86_64 -cpu core2duo graft/linux-x64/graft-doctor
passes "the doctor's JSON" '"healthy": true' graft/linux-x64/graft-doctor --json
passes "the full doctor" "graft-report.txt" wine graft/win-x86/graft-doctor.exe --full
passes "the full doctor's report" "template matching: " cat graft-report.txt
refuses "the doctor with a GPU switched off" "remedy: Enable the GPU" \
  env LD_LIBRARY_PATH="$root/build/linux/stand-in" GRAFT_STAND_IN=gpu-off graft/linux-x64/graft-doctor
passes "coins on Linux" "$coins_found" "$root/build/linux/coins" graft/linux-x64/libgraft.so "${coins[@]}"
old_library gcc old.so
refuses "an older library" "graft_context_create: the loaded Graft library is older" "$root/build/linux/coins" ./old.so "${coins[@]}"
for system in win-x64 win-x64-isolated win-x86; do
  examples=$root/build/${system%-isolated}
  passes "the doctor for $system" "healthy: true" wine "graft/$system/graft-doctor.exe"
  passes "coins for $system" "$coins_found" wine "$examples/coins.exe" "graft\\$system\\graft.dll" "${coins[@]}"
  passes "inspection for $system" "Found 6 of 6" wine "$examples/inspection.exe" "graft\\$system\\graft.dll" "${coins[0]}" "$system.bmp"
  cmp win-x64.bmp "$system.bmp"
done
mingw=i686-w64-mingw32-g++-posix
$mingw -municode -I"$root/api" "$root/tools/checks/support/throwing_host.cpp" -o throwing_host.exe
for runtime in libgcc_s_dw2-1 libstdc++-6 libwinpthread-1; do cp "$($mingw -print-file-name=$runtime.dll)" .; done
passes "a 32-bit host with MinGW's shared unwinder" "The host got a status" wine throwing_host.exe 'graft\win-x86\graft.dll'
refuses "a DLL of the wrong bitness" "this program is 32-bit" wine "$root/build/win-x86/coins.exe" 'graft\win-x64\graft.dll' "${coins[@]}"
rm graft/win-x86/graft-helper.exe
refuses "the doctor with no helper" "remedy: Restore graft-helper.exe" wine graft/win-x86/graft-doctor.exe
