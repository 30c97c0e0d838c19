#!/usr/bin/env bash
# Builds the C# tests, the examples and the manual's program from the NuGet package in a local feed, and runs them on
# .NET 8, on Mono in place of .NET Framework, and on Windows' .NET 8 under Wine.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/checks/support/installed.sh
need_dotnet || { skip "C# needs micromamba, to install the .NET SDK" && exit; }
need_conda dotnet-windows --platform win-64 dotnet-runtime=8
need_windows
cd "$root" && need_python && cd "$work"
export NUGET_PACKAGES=$work/packages

unzip -q "$root/dist/Graft.Gpu.$version.nupkg" 'lib/*'
for framework in net462 net8.0; do passes "the $framework assembly's name" "is strongnamed" sn -v lib/$framework/Graft.Gpu.dll; done
refuses "packing without .NET Framework" "needs net462" dotnet pack "$root/bindings/csharp/Graft" --disable-build-servers \
  --artifacts-path no-framework -p:MonoReferences=/nowhere

mkdir -p graft/bindings/csharp/Tests graft/examples/first
cp "$root"/bindings/csharp/*.props graft/bindings/csharp/
cp "$root"/bindings/csharp/Tests/*.{cs,csproj} graft/bindings/csharp/Tests/
cp graft/examples/csharp/Examples.csproj graft/examples/first/First.csproj
snippet csharp.md csharp >graft/examples/first/Program.cs
cat >all.proj <<'END'
<Project DefaultTargets="Build">
  <ItemGroup><Program Include="graft/**/*.csproj" /></ItemGroup>
  <Target Name="Restore"><MSBuild Projects="@(Program)" Targets="Restore" /></Target>
  <Target Name="Build"><MSBuild Projects="@(Program)" /></Target>
</Project>
END
passes "C# builds from the package" "" dotnet msbuild all.proj -restore -verbosity:quiet -nodeReuse:false \
  -p:UseSharedCompilation=false -p:GraftPackage="$version" -p:RestoreSources="$root/dist"

# on HOST FRAMEWORK EXTENSION COMMAND...
on() {
  local host=$1 built=bin/Debug/$2 extension=$3
  shift 3
  examples=("$@" "graft/examples/csharp/$built/Examples.$extension")
  passes "the C# tests on $host" " 0 failed" "$@" "graft/bindings/csharp/Tests/$built/Tests.$extension"
  passes "the manual's C# program on $host" "$(snippet csharp.md text)" "$@" "graft/examples/first/$built/First.$extension"
  passes "C# counts the coins on $host" "$coins_found" "${examples[@]}" coins "${coins[@]}"
}

on ".NET 8" net8.0 dll dotnet
passes "C# prices options" "agrees with the exact 5.565509" "${examples[@]}" option-pricing 20000
passes "C# fits a lifetime image" "The errors match the scatter" "${examples[@]}" lifetime
passes "C# runs a frame loop" "60 of 60 frames right" "${examples[@]}" frame-loop
passes "C# inspects a part" "Found 6 of 6" "${examples[@]}" inspection "${coins[@]}"
passes "C# gauges a part" "are within 0.03 pixel" "${examples[@]}" gauging
passes "C# finds a damaged bearing" "Channel 17 knocked 48 times, at 50 Hz" "${examples[@]}" vibration-monitor
passes "C# monitors vibration as SciPy does" "agree with SciPy" \
  python "$support/vibration_monitor.py" "${examples[@]}"
old_library gcc old.so
refuses "C# with an older library" "version 0.9" env GRAFT_LIBRARY=old.so "${examples[@]}" frame-loop

on Mono net462 exe mono

# Wine maps an assembly only if mscoree is allowed.
windows_dotnet=(env -u DOTNET_ROOT WINEDLLOVERRIDES='mshtml,winedbg.exe=' wine "$cache/dotnet-windows/dotnet/dotnet.exe")
on Windows net8.0 dll "${windows_dotnet[@]}"
refuses "C# with a DLL of the other bitness" "this program is 64-bit" \
  env GRAFT_LIBRARY=graft/win-x86/graft.dll "${examples[@]}" option-pricing

passes "the isolated DLL is chosen" "" dotnet build graft/examples/first --no-restore --disable-build-servers \
  --framework net8.0 --output isolated -p:GraftPackage="$version" -p:GraftIsolated=true
cmp isolated/graft/win-x64/graft.dll graft/win-x64-isolated/graft.dll
passes "the manual's C# program, isolated" "$(snippet csharp.md text)" "${windows_dotnet[@]}" isolated/First.dll

# Visual C++ is not here, but MSBuild can evaluate its property sheet.
passes "the property sheet" win-x86/graft-helper.exe dotnet msbuild graft/graft.props -p:Platform=Win32 -getItem:ReferenceCopyLocalPaths

rm graft/bindings/csharp/Tests/*Tests.cs
refuses "the C# runner with no tests" "no tests were found" dotnet run --project graft/bindings/csharp/Tests --no-restore \
  --disable-build-servers --framework net8.0 -p:GraftPackage="$version"
