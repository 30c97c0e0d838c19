// A libcuda.so.1 that lets the real driver report the GeForce which GRAFT_SMALLER_GPU names, and refuses a launch that
// this GeForce would. Every other function is found in the real driver, on which it depends as libcuda-real.so.
#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "driver/profiles.h"

#define REAL(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))

namespace {

const Profile& gpu() {
  static const char* const key = std::getenv("GRAFT_SMALLER_GPU");
  static const auto found = std::ranges::find(profiles, key ? key : "", &Profile::key);
  if (found == profiles.end() || !found->name) std::abort();
  return *found;
}

int shared_per_multiprocessor() {
  return std::max(most_shared_bytes(gpu()) + (gpu().compute_capability >= 80 ? 1024 : 0), 64 << 10);
}

int shared_bytes(CUfunction kernel, std::size_t dynamic) {
  int fixed = 0;
  REAL(cuFuncGetAttribute)(&fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel);
  return fixed + static_cast<int>(dynamic);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuDeviceGetName(char* name, int capacity, CUdevice /*device*/) {
  std::strncpy(name, gpu().name, capacity);
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(std::size_t* bytes, CUdevice /*device*/) {
  *bytes = static_cast<std::size_t>(gpu().gigabytes) << 30;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice device) {
  switch (which) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = gpu().compute_capability / 10; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = gpu().compute_capability % 10; break;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = gpu().multiprocessors; break;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: *value = resident_threads(gpu()); break;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *value = most_shared_bytes(gpu()); break;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR: *value = shared_per_multiprocessor(); break;
    case CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO: *value = gpu().f64_ratio; break;
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: *value = 128; break;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: *value = 1 << 20; break;
    case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT: *value = 1; break;
    default: return REAL(cuDeviceGetAttribute)(value, which, device);
  }
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction kernel, int threads, std::size_t dynamic) {
  const CUresult result = REAL(cuOccupancyMaxActiveBlocksPerMultiprocessor)(blocks, kernel, threads, dynamic);
  if (result != CUDA_SUCCESS) return result;
  const int by_memory = shared_per_multiprocessor() / std::max(shared_bytes(kernel, dynamic), 1);
  *blocks = std::min({*blocks, resident_threads(gpu()) / threads, by_memory});
  return result;
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned dynamic, CUstream stream, void** arguments,
                        void** extra) {
  if (shared_bytes(kernel, dynamic) > most_shared_bytes(gpu())) return CUDA_ERROR_INVALID_VALUE;
  return REAL(cuLaunchKernel)(kernel, grid_x, grid_y, grid_z, block_x, block_y, block_z, dynamic, stream, arguments,
                              extra);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
