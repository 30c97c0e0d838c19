# A project of its own: cmake -S examples/cpp -B coins -DCMAKE_PREFIX_PATH=$PWD/dist/graft && cmake --build coins
cmake_minimum_required(VERSION 3.22)
project(Coins CXX)

find_package(Graft 1.0 REQUIRED)

foreach(example coins gauging)
  add_executable(${example} ${example}.cpp)
  if(TARGET Graft::static)
    target_link_libraries(${example} PRIVATE Graft::static)
  else()
    target_link_libraries(${example} PRIVATE Graft::graft)
  endif()
endforeach()
if(NOT TARGET Graft::static)
  graft_copy_runtime(coins)
endif()
