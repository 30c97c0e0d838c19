# Flags for everything in the project.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# A host's own, older C++ runtime must never serve the library.
set(CMAKE_MSVC_RUNTIME_LIBRARY "MultiThreaded$<$<CONFIG:Debug>:Debug>")

# A file named *_linux.cpp or *_windows.cpp is for that system alone.
macro(graft_drop_other_systems list)
  if(WIN32)
    list(FILTER ${list} EXCLUDE REGEX "_linux[.]cpp$")
  else()
    list(FILTER ${list} EXCLUDE REGEX "_windows[.]cpp$")
  endif()
endmacro()

# Compiles each folder of a target's sources as one file, since parsing the same headers is most of a build's time.
# So the private names in a folder must differ.
function(graft_join_by_folder target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "[.]cpp$")
  list(FILTER sources EXCLUDE REGEX "_windows[.]cpp$") # Its headers make macros of plain words.
  foreach(source IN LISTS sources)
    get_filename_component(folder ${source} DIRECTORY)
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

find_program(GRAFT_CCACHE ccache)
if(GRAFT_CCACHE)
  set(CMAKE_C_COMPILER_LAUNCHER ${GRAFT_CCACHE})
  set(CMAKE_CXX_COMPILER_LAUNCHER ${GRAFT_CCACHE})
endif()

if(WIN32)
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN _CRT_SECURE_NO_WARNINGS)
endif()

if(MSVC)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:/W3;/WX;/wd4244;/wd4267;/wd5030;/utf-8;/permissive->")
  set(GRAFT_AVX2_FLAGS /arch:AVX2)
  return()
endif()

set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# Without contraction, a * b + c rounds the same way on every processor.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Werror -ffp-contract=off -fno-math-errno)
set(GRAFT_SIMD_FLAGS $<$<CONFIG:Release>:-O3> -fno-trapping-math)
set(GRAFT_SMALL_CODE_FLAGS $<$<CONFIG:Release>:-Os>)
set(GRAFT_AVX2_FLAGS -mavx2 -mfma)
if(MINGW)
  add_link_options(-static)
  # GCC spills AVX registers to a stack that Windows aligns to 16 bytes only.
  list(APPEND GRAFT_AVX2_FLAGS -Wa,-muse-unaligned-vector-move)
  if(CMAKE_SIZEOF_VOID_P EQUAL 4)
    # Win32 callers align the stack to 4 bytes.
    add_compile_options(-mstackrealign -msse2 -mfpmath=sse)
  endif()
endif()
