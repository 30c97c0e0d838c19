graft_header_library(graft_catch2 catch2)

# The suite loads the library that lies beside it, or the one that GRAFT_LIBRARY names.
file(GLOB sources CONFIGURE_DEPENDS *.cpp support/*.cpp)
add_executable(graft-tests ${sources})
target_include_directories(graft-tests PRIVATE . ../bindings/cpp/generated)
target_link_libraries(graft-tests PRIVATE graft_api graft_catch2 Threads::Threads)
target_compile_definitions(graft-tests PRIVATE CATCH_CONFIG_FAST_COMPILE)
if(NOT MSVC)
  # Unoptimised, the tests compile in a third of the time.
  target_compile_options(graft-tests PRIVATE -O0)
endif()
if(MINGW)
  target_compile_options(graft-tests PRIVATE -Wa,-mbig-obj)
endif()
