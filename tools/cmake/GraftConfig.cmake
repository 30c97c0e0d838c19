# find_package(Graft) defines:
#
#   Graft::graft     graft.h and graft.hpp, linked to the shared library
#   Graft::loader    the headers alone, for a program that calls graft_load
#   Graft::static    the engine inside the program, if Graft was built with GRAFT_STATIC=ON
#   graft_copy_runtime(<target>)   puts the library, and the helper if it needs one, beside the program
#   graft_embed_cuda(...)          see GraftCuda.cmake
#
# Set Graft_ISOLATED first, and a 64-bit Windows program gets the DLL that runs the GPU in a helper process.

if(NOT WIN32)
  set(_graft_system linux-x64)
elseif(CMAKE_SIZEOF_VOID_P EQUAL 4)
  set(_graft_system win-x86)
elseif(Graft_ISOLATED)
  set(_graft_system win-x64-isolated)
else()
  set(_graft_system win-x64)
endif()
get_filename_component(_graft_root "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
set(_graft_folder "${_graft_root}/${_graft_system}")
if(NOT IS_DIRECTORY "${_graft_folder}")
  set(Graft_FOUND FALSE)
  set(Graft_NOT_FOUND_MESSAGE "${_graft_root} holds no ${_graft_system} folder")
  return()
endif()
if(TARGET Graft::graft)
  return()
endif()

add_library(Graft::loader INTERFACE IMPORTED)
target_include_directories(Graft::loader INTERFACE "${_graft_root}/include")
target_link_libraries(Graft::loader INTERFACE ${CMAKE_DL_LIBS})

add_library(Graft::graft SHARED IMPORTED)
target_link_libraries(Graft::graft INTERFACE Graft::loader)
if(WIN32)
  set_target_properties(Graft::graft PROPERTIES IMPORTED_LOCATION "${_graft_folder}/graft.dll"
                                                IMPORTED_IMPLIB "${_graft_folder}/graft.lib")
else()
  set_target_properties(Graft::graft PROPERTIES IMPORTED_LOCATION "${_graft_folder}/libgraft.so"
                                                IMPORTED_SONAME libgraft.so)
endif()

set(_graft_archive "${_graft_folder}/${CMAKE_STATIC_LIBRARY_PREFIX}graft-static${CMAKE_STATIC_LIBRARY_SUFFIX}")
if(EXISTS "${_graft_archive}")
  # Linked whole, the objects keep their order: of an inline function, the copy that needs AVX2 must come last.
  if(MSVC)
    set(_graft_link "${_graft_archive}" "-WHOLEARCHIVE:${_graft_archive}")
  else()
    set(_graft_link -Wl,--whole-archive "${_graft_archive}" -Wl,--no-whole-archive -pthread stdc++ m)
  endif()
  add_library(Graft::static INTERFACE IMPORTED)
  target_link_libraries(Graft::static INTERFACE ${_graft_link} Graft::loader)
endif()

function(graft_copy_runtime target)
  get_target_property(library Graft::graft IMPORTED_LOCATION)
  get_filename_component(folder "${library}" DIRECTORY)
  file(GLOB helper "${folder}/graft-helper.exe")
  add_custom_command(
    TARGET ${target} POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E copy_if_different "${library}" ${helper} "$<TARGET_FILE_DIR:${target}>"
    VERBATIM)
endfunction()

include("${CMAKE_CURRENT_LIST_DIR}/GraftCuda.cmake")
