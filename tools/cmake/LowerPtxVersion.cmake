# cmake -DPTX=FILE -P LowerPtxVersion.cmake
#
# nvcc gives PTX its own version, which older drivers refuse. Driver 528 takes 8.0, and assembling the result shows if
# it uses anything later.
file(READ ${PTX} text)
if(text MATCHES "\n[.]target sm_[0-9][0-9]\n")
  string(REGEX REPLACE "\n[.]version [0-9.]+" "\n.version 8.0" text "${text}")
  file(WRITE ${PTX} "${text}")
endif()
