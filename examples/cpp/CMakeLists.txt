# A project of its own: cmake -S examples/cpp -B coins -DCMAKE_PREFIX_PATH=$PWD/dist/graft && cmake --build coins
cmake_minimum_required(VERSION 3.22)
project(Coins CXX)

find_package(Graft 1.0 REQUIRED)

add_executable(coins coins.cpp)
if(TARGET Graft::static)
  target_link_libraries(coins PRIVATE Graft::static)
else()
  target_link_libraries(coins PRIVATE Graft::graft)
  graft_copy_runtime(coins)
endif()
