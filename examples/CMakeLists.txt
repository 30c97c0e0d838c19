graft_header_library(graft_stb stb)

# The inspection job: its pipeline and simulated camera, and a console program around them.
add_library(graft_inspector STATIC c/bitmap.c c/inspector.c c/scene.c)
target_include_directories(graft_inspector PUBLIC c)
target_link_libraries(graft_inspector PUBLIC graft_api)
add_executable(inspection c/inspection.c)
target_link_libraries(inspection PRIVATE graft_inspector)
if(MINGW)
  target_link_options(inspection PRIVATE -municode)
endif()

if(WIN32)
  add_executable(window WIN32 win32/window.c)
  target_link_libraries(window PRIVATE graft_inspector comctl32)
  target_link_options(window PRIVATE $<$<BOOL:${MINGW}>:-municode>)
endif()
