# NEVER RUN: only actionlint has read this file, and Visual Studio has never built Graft. Expect to mend both.
# GitHub's machines have no GPU, so this tests the CPU back end, the helper process and the loader on real Windows.
name: Windows (never run)

on: workflow_dispatch

permissions:
  contents: read

jobs:
  visual-studio:
    runs-on: windows-2022
    timeout-minutes: 90
    defaults:
      run:
        shell: cmd /C call {0}
    env:
      VCVARS: C:\Program Files\Microsoft Visual Studio\2022\Enterprise\VC\Auxiliary\Build\vcvarsall.bat
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: graft
          init-shell: cmd.exe
          create-args: >-
            cuda-nvcc-impl=12.9 cuda-cccl=12.9 cmake=3 ninja catch2=2 fmt=9 xsimd=8 nlohmann_json=3 python=3.12 pip
      - name: Build the 64-bit DLLs, the helper, the tests and the examples
        run: |
          call "%VCVARS%" x64 || exit /b
          cmake --preset msvc -DCMAKE_PREFIX_PATH="%CONDA_PREFIX%\Library" -DGRAFT_GPU_TARGETS=75 || exit /b
          cmake --build --preset msvc
      - name: Build the 32-bit DLL and doctor
        run: |
          call "%VCVARS%" x64_x86 || exit /b
          cmake --preset msvc -B build\x86 -DCMAKE_PREFIX_PATH="%CONDA_PREFIX%\Library" -DGRAFT_TESTS=OFF -DGRAFT_DOCTOR=ON || exit /b
          cmake --build build\x86 || exit /b
          copy build\msvc\isolated\graft-helper.exe build\x86
      - name: Run the suite, in the process and through the helper
        run: |
          build\msvc\graft-tests.exe || exit /b
          set GRAFT_LIBRARY=build\msvc\isolated\graft.dll
          build\msvc\graft-tests.exe
      - name: Run the doctors and the inspection example
        run: |
          build\msvc\graft-doctor.exe --full || exit /b
          build\x86\graft-doctor.exe --full || exit /b
          build\msvc\inspection.exe build\msvc\graft.dll examples\data\coins.bmp marked.bmp
      - name: Test Python
        run: |
          pip install -r tools\requirements.txt || exit /b
          set GRAFT_LIBRARY=build\msvc\graft.dll
          pytest -q bindings\python\tests

  # The DLLs that are shipped come from MinGW-w64.
  mingw-build:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - shell: bash
        run: |
          source tools/setup.sh
          source tools/build.sh
          build_day_to_day
      - uses: actions/upload-artifact@v4
        with:
          name: mingw
          path: |
            build/win-x*/*.dll
            build/win-x*/*.exe
            build/win-x*/plugin.module

  mingw-test:
    needs: mingw-build
    runs-on: windows-2022
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        system: [win-x64, win-x86]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: mingw
          path: build
      - shell: bash
        run: |
          source tools/suite.sh
          suite build/${{ matrix.system }}
          build/${{ matrix.system }}/graft-doctor.exe --full
