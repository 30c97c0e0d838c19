graft_header_library(graft_stb stb)
