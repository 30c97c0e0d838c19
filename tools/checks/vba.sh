#!/usr/bin/env bash
# VBA cannot run without Office. This checks the module's declarations against the x86 DLL, where a wrong one would
# unbalance the stack, and the faults in its names that would stop it from compiling.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/suite.sh
source tools/checks/support/installed.sh
need_windows
module=graft/vba/Graft.bas

mapfile -t declared < <(awk '/Lib "graft.dll"/ { print $5 "=" 4 * (gsub(/ByVal/, "&") + gsub(/As (Currency|Double)/, "&")) }' $module)
i686-w64-mingw32-gcc-posix -Wall -Werror "$support/stack_sizes.c" -o stack_sizes.exe
passes "VBA's declarations fit the x86 exports" "$(grep -c '^  graft_' "$root/api/graft.def") declarations fit" \
  wine stack_sizes.exe 'graft\win-x86\graft.dll' "${declared[@]}"

defined() { grep -oP '^(Public|Private) (Declare PtrSafe )?(Function|Sub|Enum|Const) \K\w+|^    \KGRAFT_\w+(?= =)' $module; }
used() { { cat $module graft/examples/vba/*.bas && snippet vba.md vb; } | sed "s/'.*//" | grep -oP '\b(Graft|GRAFT_|graft_)\w+'; }

# Only the two branches of the #If may define one name.
none "names that VBA, which ignores case, sees twice" "$(defined | grep -v SYSTEM_FOLDER | sort -f | uniq -di)"
none "names that are not defined" "$(comm -13 <(defined | sort -u) <(used | sort -u))"
none "lines past VBA's 1023 characters" "$(awk 'length > 1023' $module)"
