set(shared channel.cpp message.cpp)

file(GLOB sources CONFIGURE_DEPENDS proxy/*.cpp)
add_library(graft-proxy SHARED ${sources} ${shared} generated/stubs.cpp ../abi/arguments.cpp ../abi/device_choice.cpp
                               ../abi/guard.cpp)
target_link_libraries(graft-proxy PRIVATE graft_core)
set_target_properties(graft-proxy PROPERTIES OUTPUT_NAME graft)
graft_export_api(graft-proxy)
if(MINGW AND CMAKE_SIZEOF_VOID_P EQUAL 4)
  # platform/unwinder_windows.cpp says why.
  target_link_options(graft-proxy PRIVATE -Wl,--wrap=_imp__GetModuleHandleA@4)
endif()

if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  # dll/CMakeLists.txt adds the engine to it.
  file(GLOB sources CONFIGURE_DEPENDS helper/*.cpp)
  add_executable(graft-helper WIN32 ${sources} ${shared} generated/dispatch.cpp)
  target_link_libraries(graft-helper PRIVATE graft_core)
  target_link_options(graft-helper PRIVATE $<$<BOOL:${MSVC}>:/ENTRY:mainCRTStartup>)
  graft_version_resource(graft-helper "Graft: runs the GPU for a 32-bit or isolated host")
  set_target_properties(graft-proxy graft-helper PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/isolated)
endif()
