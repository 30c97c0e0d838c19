graft_header_library(graft_fmt fmt)

# Sources in these folders and below, but for the other system's.
function(graft_sources result)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  graft_drop_other_systems(sources)
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# A shared library with exactly the API's exports.
function(graft_export_api target)
  if(WIN32)
    target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/api/graft.def)
    set_target_properties(${target} PROPERTIES PREFIX "")
    graft_version_resource(${target} "Graft: a GPU for an existing program")
    if(MINGW AND CMAKE_SIZEOF_VOID_P EQUAL 4)
      target_link_options(${target} PRIVATE -Wl,--enable-stdcall-fixup)
    endif()
  else()
    target_link_options(${target} PRIVATE -Wl,--version-script=${PROJECT_SOURCE_DIR}/api/graft.map -Wl,-z,nodelete
                        -Wl,-z,defs)
    if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
      target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
    endif()
  endif()
endfunction()

# Each NAME.graft becomes the header NAME.graft.h, which defines its text as graft::embedded::NAME.
function(graft_embed_formulas)
  file(GLOB_RECURSE formulas CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} routines/*.graft)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${formulas})
  foreach(formula IN LISTS formulas)
    get_filename_component(name ${formula} NAME_WE)
    file(READ ${formula} text)
    file(CONFIGURE OUTPUT embedded/${formula}.h @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace graft::embedded {
inline constexpr std::string_view @name@ = R"graft(@text@)graft";
}
]])
  endforeach()
  foreach(target IN LISTS ARGN)
    target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
  endforeach()
endfunction()

# As graft_embed_cuda, but the fatbin holds only PTX, which the driver compiles at first use. That takes a twentieth of
# the room of machine code for every GPU.
function(graft_embed_as_ptx target name source gpu)
  get_filename_component(tools ${GRAFT_NVCC} DIRECTORY)
  set(base ${CMAKE_CURRENT_BINARY_DIR}/${name})
  set(nvcc ${GRAFT_NVCC} -Wno-deprecated-gpu-targets -gencode=arch=compute_${gpu},code=compute_${gpu} ${ARGN})
  add_custom_command(
    OUTPUT ${base}.c
    BYPRODUCTS ${base}.ptx ${base}.image
    COMMAND ${nvcc} -ptx -MD -MF ${base}.d -MT ${base}.c -o ${base}.ptx ${source}
    COMMAND ${CMAKE_COMMAND} -DPTX=${base}.ptx -P ${PROJECT_SOURCE_DIR}/tools/cmake/LowerPtxVersion.cmake
    COMMAND ${tools}/ptxas -arch=sm_${gpu} -O0 -o ${base}.image ${base}.ptx
    COMMAND ${nvcc} -fatbin -Xfatbin=-compress-all -o ${base}.image ${base}.ptx
    COMMAND ${tools}/bin2c --const --padd 0 --type longlong --name ${name} ${base}.image > ${base}.c
    DEPENDS ${source}
    DEPFILE ${base}.d
    COMMENT "Embedding ${name}"
    VERBATIM)
  target_sources(${target} PRIVATE ${base}.c)
endfunction()

graft_sources(sources platform core)
add_library(graft_core OBJECT ${sources})
target_include_directories(graft_core PUBLIC . ..)
target_link_libraries(graft_core PUBLIC graft_api graft_fmt Threads::Threads)

if(WIN32)
  add_subdirectory(bridge)
endif()
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  return() # There is no 32-bit CUDA, so the proxy is all there is.
endif()

get_filename_component(toolkit ${GRAFT_NVCC} DIRECTORY)
graft_header_library(graft_cuda_header cuda.h ${toolkit}/../include ${toolkit}/../targets/x86_64-linux/include)
graft_header_library(graft_xsimd xsimd)
graft_gpu_targets(gpu_targets ${GRAFT_GPU_TARGETS})
list(GET gpu_targets 0 lowest_gpu_target)
execute_process(COMMAND ${GRAFT_NVCC} --version OUTPUT_VARIABLE nvcc_version)
string(REGEX REPLACE ".*release ([0-9]+).*" "\\1" cuda_major "${nvcc_version}")

graft_sources(sources formula backend routines cpu gpu abi)
set(simd_sources ${sources})
list(FILTER sources EXCLUDE REGEX "\\.simd\\.cpp$")
list(FILTER simd_sources INCLUDE REGEX "\\.simd\\.cpp$")

# A family's routines only arrange work for the back ends, so they are compiled for size.
set(family_sources ${sources})
list(FILTER family_sources INCLUDE REGEX "routines/[a-z_]+/")
list(FILTER family_sources EXCLUDE REGEX "routines/(formulas|pipelines)/")
list(REMOVE_ITEM sources ${family_sources})
add_library(graft_families OBJECT ${family_sources})
target_link_libraries(graft_families PRIVATE graft_core)
target_compile_options(graft_families PRIVATE ${GRAFT_SMALL_CODE_FLAGS})
graft_join_by_folder(graft_families)

add_library(graft_engine OBJECT ${sources})
target_link_libraries(graft_engine PUBLIC graft_core PRIVATE graft_cuda_header)
graft_embed_formulas(graft_engine graft_families)
graft_join_by_folder(graft_engine)
set_source_files_properties(gpu/discovery.cpp PROPERTIES COMPILE_DEFINITIONS
                            "GRAFT_LOWEST_GPU=${lowest_gpu_target};GRAFT_CUDA_MAJOR=${cuda_major}")

foreach(isa sse2 avx2)
  add_library(graft_${isa} OBJECT ${simd_sources})
  target_link_libraries(graft_${isa} PRIVATE graft_core graft_xsimd)
  target_compile_definitions(graft_${isa} PRIVATE GRAFT_ISA=${isa})
  target_compile_options(graft_${isa} PRIVATE ${GRAFT_SIMD_FLAGS})
endforeach()
target_compile_options(graft_avx2 PRIVATE ${GRAFT_AVX2_FLAGS})

# Device code is the same for every host system, so a Windows build can take it from a Linux one.
set(GRAFT_KERNELS_FROM "" CACHE PATH "Another build folder whose embedded kernels to use")
add_library(graft_kernels OBJECT)
file(GLOB modules CONFIGURE_DEPENDS ../cuda/*.cu)
set(nvcc_options -std=c++20 --expt-relaxed-constexpr -Werror=all-warnings -I${PROJECT_SOURCE_DIR}
                 -I${CMAKE_CURRENT_SOURCE_DIR})
if(CMAKE_HOST_UNIX)
  list(APPEND nvcc_options -ccbin=g++)
endif()
foreach(module IN LISTS modules)
  get_filename_component(name ${module} NAME_WE)
  if(GRAFT_KERNELS_FROM)
    target_sources(graft_kernels PRIVATE ${GRAFT_KERNELS_FROM}/dll/graft_cuda_${name}.c)
  elseif(name STREQUAL "formulas_maths")
    graft_embed_cuda(graft_kernels graft_cuda_formulas_maths ${module} PTX OPTIONS ${nvcc_options} -rdc=true)
  elseif(module MATCHES "[.]ptx[.]cu$")
    graft_embed_as_ptx(graft_kernels graft_cuda_${name} ${module} ${lowest_gpu_target} ${nvcc_options})
  else()
    graft_embed_cuda(graft_kernels graft_cuda_${name} ${module} GPU_TARGETS ${gpu_targets} OPTIONS ${nvcc_options})
  endif()
endforeach()

# AVX2 comes last: of an inline function that several objects hold, the linker keeps the first.
set(engine_objects $<TARGET_OBJECTS:graft_core> $<TARGET_OBJECTS:graft_engine> $<TARGET_OBJECTS:graft_families>
                   $<TARGET_OBJECTS:graft_kernels> $<TARGET_OBJECTS:graft_sse2> $<TARGET_OBJECTS:graft_avx2>)
add_library(graft SHARED ${engine_objects})
target_link_libraries(graft PUBLIC graft_api PRIVATE Threads::Threads)
graft_export_api(graft)
set(GRAFT_ENGINE_OBJECTS ${engine_objects} PARENT_SCOPE)
if(WIN32)
  target_sources(graft-helper PRIVATE ${engine_objects})
endif()
include(../tools/cmake/Install.cmake)
