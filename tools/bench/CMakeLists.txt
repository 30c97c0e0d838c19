add_executable(graft-overheads small_calls.cpp)
target_include_directories(graft-overheads PRIVATE ${PROJECT_SOURCE_DIR}/bindings/cpp/generated)
target_link_libraries(graft-overheads PRIVATE graft_api)
