// The NVIDIA driver, opened at run time.
#pragma once

#include <cuda.h>

#include <cstddef>

// By literal export name, and only what CUDA 11.0 had: cuda.h maps some plain names to newer exports. The types come
// from cuda.h, so a changed signature fails to compile.
// clang-format off
#define GRAFT_DRIVER_FUNCTIONS(X) \
  X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) \
  X(cuDeviceGetAttribute) X(cuDeviceTotalMem_v2) X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease_v2) \
  X(cuCtxPushCurrent_v2) X(cuCtxPopCurrent_v2) X(cuStreamCreate) X(cuStreamDestroy_v2) X(cuStreamQuery) \
  X(cuStreamSynchronize) X(cuStreamWaitEvent) X(cuEventCreate) X(cuEventDestroy_v2) X(cuEventRecord) \
  X(cuEventQuery) X(cuEventSynchronize) X(cuEventElapsedTime) X(cuMemAlloc_v2) X(cuMemFree_v2) X(cuMemHostAlloc) \
  X(cuMemFreeHost) X(cuMemHostRegister_v2) X(cuMemHostUnregister) X(cuMemcpyAsync) X(cuMemcpyHtoDAsync_v2) \
  X(cuMemcpyDtoHAsync_v2) X(cuMemsetD8Async) X(cuPointerGetAttribute) X(cuModuleLoadDataEx) X(cuModuleUnload) \
  X(cuModuleGetFunction) X(cuFuncGetAttribute) X(cuFuncSetAttribute) \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor) X(cuLaunchKernel)

// A driver may lack these.
#define GRAFT_GRAPH_FUNCTIONS(Y) \
  Y(cuGraphCreate) Y(cuGraphAddKernelNode_v2) Y(cuGraphInstantiateWithFlags) Y(cuGraphExecKernelNodeSetParams_v2) \
  Y(cuGraphLaunch) Y(cuGraphExecDestroy) Y(cuGraphDestroy)
// clang-format on

namespace graft::gpu {

struct Driver {
#define GRAFT_MEMBER(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses)
  GRAFT_DRIVER_FUNCTIONS(GRAFT_MEMBER)
  GRAFT_GRAPH_FUNCTIONS(GRAFT_MEMBER)
#undef GRAFT_MEMBER
  decltype(&::cuFuncGetParamInfo) cuFuncGetParamInfo;  // null before CUDA 12.4
  bool has_graphs;
  int version;
};

// Fails, naming the cause and the remedy, if there is no driver that starts.
const Driver& driver();

// For giving back what the driver gave, which must not fail.
const Driver& started_driver() noexcept;

// Fails unless the result is success. A fault that ends CUDA for the process is latched.
void check(CUresult result, const char* call);
void check_not_lost();

// For polling calls: whether the work is done.
bool is_ready(CUresult result, const char* call);

#define GRAFT_DRIVER(call, ...) ::graft::gpu::check(::graft::gpu::driver().call(__VA_ARGS__), #call)

inline CUdeviceptr address_of(const std::byte* memory) { return reinterpret_cast<CUdeviceptr>(memory); }

}  // namespace graft::gpu
