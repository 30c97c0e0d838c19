# An empty library, so that the shim depends on its name. The kit links the real driver under that name.
file(GENERATE OUTPUT empty.c CONTENT "")
add_library(cuda-real SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
set_target_properties(cuda-real PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(smaller-gpu SHARED smaller_gpu.cpp)
target_include_directories(smaller-gpu PRIVATE ${PROJECT_SOURCE_DIR}/host_tests)
target_link_libraries(smaller-gpu PRIVATE graft_cuda_header cuda-real ${CMAKE_DL_LIBS})
target_link_options(smaller-gpu PRIVATE -Wl,--no-as-needed)
set_target_properties(smaller-gpu PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/smaller-gpu OUTPUT_NAME cuda
                      SUFFIX .so.1 NO_SONAME ON SKIP_BUILD_RPATH ON)
