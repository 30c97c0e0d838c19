# graft_embed_cuda(<target> <name> <file.cu> [PTX] [GPU_TARGETS <75 86 ...>] [OPTIONS <nvcc option>...])
#
# Compiles a .cu file to a fatbin, and adds it to the target as data, so that the target never links CUDA:
#
#   extern "C" const unsigned long long <name>[];
#   extern "C" const long long <name>_bytes;
#
# The fatbin holds a cubin for each of GPU_TARGETS, and PTX for the lowest. With PTX, the data is PTX text instead.
# GPU_TARGETS defaults to all: each GPU generation that this nvcc knows, and the GeForce cards within it.

find_program(GRAFT_NVCC nvcc HINTS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)

function(graft_gpu_targets result)
  set(targets ${ARGN})
  if(NOT targets OR targets STREQUAL "all")
    execute_process(COMMAND ${GRAFT_NVCC} --list-gpu-code OUTPUT_VARIABLE known COMMAND_ERROR_IS_FATAL ANY)
    set(targets)
    # Each target costs over 1 MB, so 6.0, 7.0, 8.0 and 10.0, which no GeForce is, compile the PTX.
    foreach(gpu 50 61 75 86 90 120)
      if(known MATCHES "sm_${gpu}[\r\n]")
        list(APPEND targets ${gpu})
      endif()
    endforeach()
  endif()
  list(SORT targets COMPARE NATURAL)
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

function(graft_embed_cuda target name source)
  cmake_parse_arguments(PARSE_ARGV 3 arg PTX "" "GPU_TARGETS;OPTIONS")
  if(NOT GRAFT_NVCC)
    message(FATAL_ERROR "nvcc was not found: put the CUDA Toolkit on PATH, or set GRAFT_NVCC")
  endif()
  get_filename_component(tools ${GRAFT_NVCC} DIRECTORY)
  get_filename_component(source ${source} ABSOLUTE)
  graft_gpu_targets(targets ${arg_GPU_TARGETS})
  list(GET targets 0 lowest)
  if(arg_PTX)
    set(code -ptx -arch=compute_${lowest})
  else()
    set(code -fatbin -Xfatbin=-compress-all -gencode=arch=compute_${lowest},code=compute_${lowest})
    foreach(gpu IN LISTS targets)
      list(APPEND code -gencode=arch=compute_${gpu},code=sm_${gpu})
    endforeach()
  endif()
  set(base ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(
    OUTPUT ${base}.c
    BYPRODUCTS ${base}.image
    COMMAND ${GRAFT_NVCC} ${code} -Wno-deprecated-gpu-targets ${arg_OPTIONS} -MD -MF ${base}.d -MT ${base}.c
            -o ${base}.image ${source}
    COMMAND ${tools}/bin2c --const --padd 0 --type longlong --name ${name} ${base}.image > ${base}.c
    COMMAND ${CMAKE_COMMAND} -E echo "const long long ${name}_bytes = sizeof ${name}$<SEMICOLON>" >> ${base}.c
    DEPENDS ${source}
    DEPFILE ${base}.d
    COMMENT "Embedding ${name}"
    VERBATIM)
  target_sources(${target} PRIVATE ${base}.c)
endfunction()
