graft_header_library(graft_catch2 catch2)

# The suite loads the library that lies beside it, or the one that GRAFT_LIBRARY names.
file(GLOB sources CONFIGURE_DEPENDS *.cpp support/*.cpp)
graft_drop_other_systems(sources)
if(MSVC)
  list(FILTER sources EXCLUDE REGEX "hostile_hosts") # It uses POSIX threads and GNU assembly.
endif()
add_executable(graft-tests ${sources})
graft_join_by_folder(graft-tests)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # It configures Catch2.
graft_embed_cuda(graft-tests scale_fatbin user_kernels.cu GPU_TARGETS ${GRAFT_GPU_TARGETS})
graft_embed_cuda(graft-tests scale_ptx user_kernels.cu PTX)
target_include_directories(graft-tests PRIVATE .)
target_link_libraries(graft-tests PRIVATE graft_self_tests graft_catch2 Threads::Threads)
target_compile_definitions(graft-tests PRIVATE CATCH_CONFIG_FAST_COMPILE)
if(NOT MSVC)
  # Unoptimised, the tests compile in a third of the time.
  target_compile_options(graft-tests PRIVATE -O0)
endif()
if(MINGW)
  target_compile_options(graft-tests PRIVATE -Wa,-mbig-obj)
endif()

if(NOT MSVC)
  add_library(plugin MODULE plugin.c)
  target_link_libraries(plugin PRIVATE graft_api)
  set_target_properties(plugin PROPERTIES PREFIX "" SUFFIX .module)
endif()

# In a folder of its own, so that only the tests that ask for it find it.
if(TARGET graft_cuda_header)
  file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp driver/ptx/*.cpp)
  add_library(stand-in-driver SHARED ${sources})
  graft_join_by_folder(stand-in-driver)
  target_link_libraries(stand-in-driver PRIVATE graft_cuda_header Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(stand-in-driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-in
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-in WINDOWS_EXPORT_ALL_SYMBOLS ON)
  if(WIN32)
    set_target_properties(stand-in-driver PROPERTIES PREFIX "" OUTPUT_NAME nvcuda)
  else()
    set_target_properties(stand-in-driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)
  endif()
endif()
