# graft_header_library(<target> <file or folder> [hint...]) makes an interface target that sees that one entry of an
# include folder. A cross compiler must not see the rest of /usr/include.
function(graft_header_library target entry)
  find_path(${target}_FOLDER ${entry} HINTS ${ARGN} PATHS /usr/include /usr/local/include NO_SYSTEM_ENVIRONMENT_PATH REQUIRED)
  set(links ${PROJECT_BINARY_DIR}/include/${target})
  file(MAKE_DIRECTORY ${links})
  file(CREATE_LINK ${${target}_FOLDER}/${entry} ${links}/${entry} SYMBOLIC COPY_ON_ERROR)
  add_library(${target} INTERFACE)
  target_include_directories(${target} SYSTEM INTERFACE ${links})
endfunction()
