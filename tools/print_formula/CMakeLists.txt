add_executable(print-formula main.cpp ${GRAFT_ENGINE_OBJECTS})
target_include_directories(print-formula PRIVATE ${PROJECT_SOURCE_DIR}/dll ${PROJECT_SOURCE_DIR})
target_link_libraries(print-formula PRIVATE graft_api graft_fmt Threads::Threads)
