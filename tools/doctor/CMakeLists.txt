graft_header_library(graft_json nlohmann)

# The tests use these too.
add_library(graft_self_tests STATIC library_path.cpp self_tests.cpp)
target_include_directories(graft_self_tests PUBLIC . ${PROJECT_SOURCE_DIR}/bindings/cpp/generated)
target_link_libraries(graft_self_tests PUBLIC graft_api)

add_executable(graft-doctor comparisons.cpp doctor.cpp main.cpp system_name.cpp)
target_link_libraries(graft-doctor PRIVATE graft_self_tests graft_json)
graft_version_resource(graft-doctor "Graft: tests this machine's GPUs")
