cmake_minimum_required(VERSION 3.22)

file(STRINGS api/graft.h version REGEX "#define GRAFT_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version "." version)
project(Graft VERSION ${version} LANGUAGES C CXX)

set(GRAFT_GPU_TARGETS 90 CACHE STRING "Compute capabilities to build cubins for, or 'all'; the lowest also gets PTX")
option(GRAFT_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(GRAFT_DOCTOR "Build graft-doctor" OFF)

include(tools/cmake/Compiler.cmake)
include(tools/cmake/HeaderLibraries.cmake)
include(tools/cmake/GraftCuda.cmake)
include(tools/cmake/VersionResource.cmake)

find_package(Threads REQUIRED)

add_library(graft_api INTERFACE)
target_include_directories(graft_api INTERFACE api)
target_link_libraries(graft_api INTERFACE ${CMAKE_DL_LIBS})

add_subdirectory(dll)
if(GRAFT_DOCTOR OR GRAFT_TESTS)
  add_subdirectory(tools/doctor)
endif()
if(GRAFT_TESTS)
  add_subdirectory(host_tests)
  add_subdirectory(examples)
  add_subdirectory(tools/bench)
endif()
