// The stand-in driver: start-up, the device and its context.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "machine.h"

#ifdef _WIN32
#include <windows.h>

extern "C" BOOL WINAPI DllMain(HINSTANCE /*module*/, DWORD reason, void* /*reserved*/) {
  if (reason == DLL_PROCESS_ATTACH)
    machine().control.loaded_without_dialogs = GetThreadErrorMode() & SEM_FAILCRITICALERRORS;
  return TRUE;
}
#endif

namespace {

thread_local int pushed_here = 0;

CUcontext primary() { return reinterpret_cast<CUcontext>(&machine()); }

int attribute_of(const Profile& gpu, CUdevice_attribute attribute) {
  const int shared = most_shared_bytes(gpu);
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return gpu.multiprocessors;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return resident_threads(gpu);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return gpu.compute_capability / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return gpu.compute_capability % 10;
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return 1'500'000;
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: return 3'000'000;
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: return 32 * gpu.multiprocessors;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return gpu.multiprocessors << 18;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return 48 << 10;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return shared;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR: return std::max(shared, 64 << 10);
    case CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO: return gpu.f64_ratio;
    case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT: return !gpu.tcc;
    case CU_DEVICE_ATTRIBUTE_TCC_DRIVER: return gpu.tcc;
    default: return 0;
  }
}

}  // namespace

Machine& machine() {
  static Machine& machine = *new Machine;
  return machine;
}

CUresult breach(const std::string& what, CUresult result) {
  StandInControl& control = machine().control;
  ++control.breaches;
  std::snprintf(control.last_breach, sizeof control.last_breach, "%s", what.c_str());
  return result;
}

CUresult enter(const char* call, Needs needs, const std::function<CUresult()>& body, Frees frees) {
  const std::lock_guard lock(machine().mutex);
  StandInControl& control = machine().control;
  if (!machine().profile) return breach(std::string(call) + " before cuInit", CUDA_ERROR_NOT_INITIALIZED);
  if (needs == Needs::context && (pushed_here == 0 || machine().retained == 0)) {
    return breach(std::string(call) + " with no current context", CUDA_ERROR_INVALID_CONTEXT);
  }
  ++control.calls;
  const bool fails = control.failure != 0 && (control.calls == control.failing_call ||
                                              (control.keeps_failing && control.calls > control.failing_call));
  const bool is_lost = needs == Needs::context && machine().fault != CUDA_SUCCESS;
  const CUresult result = !(fails || is_lost) || frees == Frees::yes ? body() : CUDA_SUCCESS;
  if (needs == Needs::context && machine().fault != CUDA_SUCCESS) return machine().fault;
  return fails ? static_cast<CUresult>(control.failure) : result;
}

extern "C" StandInControl* stand_in_control() { return &machine().control; }

CUresult cuInit(unsigned /*flags*/) {
  const std::lock_guard lock(machine().mutex);
  const char* key = std::getenv("GRAFT_STAND_IN");
  const auto* found = std::ranges::find(profiles, key ? key : "h200", &Profile::key);
  if (found == profiles.end() || !found->name) return CUDA_ERROR_NO_DEVICE;
  machine().profile = found;
  if (std::getenv("GRAFT_STAND_IN_SKIP")) machine().control.skips_kernels = 1;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  *name = error == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "a stand-in's error";
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) { STAND_IN(nothing, *version = machine().profile->driver_version); }
CUresult cuDeviceGetCount(int* count) { STAND_IN(nothing, *count = 1); }
CUresult cuDeviceGet(CUdevice* device, int number) { STAND_IN(nothing, *device = number); }

CUresult cuDeviceGetName(char* name, int length, CUdevice /*device*/) {
  STAND_IN(nothing, std::snprintf(name, length, "%s", machine().profile->name));
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice /*device*/) {
  STAND_IN(nothing, *bytes = static_cast<size_t>(machine().profile->gigabytes) << 30);
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  STAND_IN(nothing, *value = attribute_of(*machine().profile, attribute));
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice /*device*/) {
  STAND_IN(nothing, *context = primary(), ++machine().retained, ++machine().control.live_objects);
}

CUresult cuDevicePrimaryCtxRelease(CUdevice /*device*/) {
  STAND_IN_FREES(nothing, --machine().control.live_objects;
                 if (--machine().retained == 0) machine().fault = CUDA_SUCCESS);
}

// These two only keep a list, and a real driver does not fail them.
CUresult cuCtxPushCurrent(CUcontext context) {
  const std::lock_guard lock(machine().mutex);
  if (context != primary() || machine().retained == 0) return breach("pushing a context that is not retained");
  ++pushed_here;
  ++machine().control.contexts_pushed;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  const std::lock_guard lock(machine().mutex);
  if (pushed_here == 0) return breach("popping a context of the host's");
  --pushed_here;
  --machine().control.contexts_pushed;
  *context = primary();
  return CUDA_SUCCESS;
}
