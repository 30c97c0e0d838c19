# The inspection job's pipeline and simulated camera, and the bitmaps that all the C examples use.
add_library(graft_inspector STATIC c/bitmap.c c/inspector.c c/scene.c)
target_include_directories(graft_inspector PUBLIC c)
target_link_libraries(graft_inspector PUBLIC graft_api)

foreach(example coins inspection line_scan vector_add)
  add_executable(${example} c/${example}.c)
  target_link_libraries(${example} PRIVATE graft_inspector)
  target_link_options(${example} PRIVATE $<$<BOOL:${MINGW}>:-municode>)
endforeach()
graft_embed_cuda(vector_add vector_add_image c/vector_add.cu GPU_TARGETS ${GRAFT_GPU_TARGETS})

set(wrapper ${PROJECT_SOURCE_DIR}/bindings/cpp/generated)
add_executable(gauging cpp/gauging.cpp)
target_include_directories(gauging PRIVATE ${wrapper})
target_link_libraries(gauging PRIVATE graft_api $<IF:$<TARGET_EXISTS:graft>,graft,graft-proxy>)

if(WIN32)
  add_executable(window WIN32 win32/window.cpp)
  target_include_directories(window PRIVATE ${wrapper})
  target_link_libraries(window PRIVATE graft_api comctl32)
  target_link_options(window PRIVATE $<$<BOOL:${MINGW}>:-municode>)
endif()
