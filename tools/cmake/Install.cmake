# The static library, and `cmake --install`, which lays out one system's files as the zip does.
option(GRAFT_STATIC "Also build the engine as a static library, which find_package offers as Graft::static" OFF)

if(WIN32)
  set(system win-x64)
else()
  set(system linux-x64)
endif()

if(GRAFT_STATIC)
  add_library(graft-static STATIC ${engine_objects})
  install(TARGETS graft-static DESTINATION ${system})
endif()

install(TARGETS graft RUNTIME DESTINATION ${system} LIBRARY DESTINATION ${system} ARCHIVE DESTINATION ${system})
install(FILES ../api/graft.h ../api/graft_loader.h ../bindings/cpp/generated/graft.hpp DESTINATION include)
install(DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/ DESTINATION cmake FILES_MATCHING PATTERN "Graft*")
set_target_properties(graft PROPERTIES IMPORT_PREFIX "" IMPORT_SUFFIX .lib)
