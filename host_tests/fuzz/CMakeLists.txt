# Needs Clang, and takes the engine from build/linux. tools/checks/fuzz.sh builds and runs these.
target_compile_options(graft_core PUBLIC -O1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
target_link_options(graft_core PUBLIC -fsanitize=address,undefined,fuzzer)

set(dll ${PROJECT_SOURCE_DIR}/dll)
file(GLOB_RECURSE formula_sources CONFIGURE_DEPENDS ${dll}/formula/*.cpp)
add_executable(fuzz-formulas ${CMAKE_CURRENT_SOURCE_DIR}/formulas.cpp ${formula_sources})
graft_join_by_folder(fuzz-formulas)
add_executable(fuzz-views views.cpp)
add_executable(fuzz-messages messages.cpp ${dll}/bridge/message.cpp ${dll}/bridge/helper/dispatch.cpp
                             ${dll}/bridge/helper/window.cpp ${dll}/bridge/generated/dispatch.cpp)
target_link_libraries(fuzz-messages PRIVATE ${PROJECT_SOURCE_DIR}/build/linux/libgraft.so)
foreach(fuzzer formulas views messages)
  target_link_libraries(fuzz-${fuzzer} PRIVATE graft_core)
endforeach()
