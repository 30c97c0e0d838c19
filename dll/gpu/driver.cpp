#include "gpu/driver.h"

#include <atomic>

#include "core/error.h"
#include "platform/system.h"

namespace graft::gpu {
namespace {

std::atomic<CUresult> first_fault = CUDA_SUCCESS;

std::string name_of(const Driver& calls, CUresult result) {
  const char* name = nullptr;
  calls.cuGetErrorName(result, &name);
  return text("{} ({})", name ? name : "an unknown error", static_cast<int>(result));
}

bool is_fatal(CUresult result) {
  constexpr int contained = 226, tensor_memory_leak = 721;  // An older cuda.h lacks these names.
  switch (static_cast<int>(result)) {
    case contained:
    case tensor_memory_leak:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_EXTERNAL_DEVICE:
    case CUDA_ERROR_UNKNOWN:  // what Windows' driver often gives after a reset
    case CUDA_ERROR_DEINITIALIZED:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED: return true;
    default: return false;
  }
}

void start(Driver& calls) {
  void* library = platform::open_driver();
  if (!library)
    fail(Status::no_driver, "no NVIDIA driver was found: on a PC with an NVIDIA GPU, install its display driver");
  const auto bind = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(platform::find_symbol(library, name));
    return function != nullptr;
  };
#define GRAFT_BIND(name)        \
  if (!bind(calls.name, #name)) \
    fail(Status::driver_too_old, "the NVIDIA driver is too old (it lacks {}): update it", #name);
  GRAFT_DRIVER_FUNCTIONS(GRAFT_BIND)
#undef GRAFT_BIND
  bind(calls.cuFuncGetParamInfo, "cuFuncGetParamInfo");
  calls.has_graphs = true;
#define GRAFT_BIND(name) calls.has_graphs &= bind(calls.name, #name);
  GRAFT_GRAPH_FUNCTIONS(GRAFT_BIND)
#undef GRAFT_BIND

  const CUresult result = calls.cuInit(0);
  if (result == CUDA_ERROR_NO_DEVICE) {
    fail(Status::no_gpu,
         "the NVIDIA driver finds no GPU: check that it is enabled (a laptop may switch it off to save power), and "
         "that CUDA_VISIBLE_DEVICES does not hide it");
  }
  if (result != CUDA_SUCCESS || calls.cuDriverGetVersion(&calls.version) != CUDA_SUCCESS) {
    fail(Status::driver, "the NVIDIA driver does not start, giving {}: restart the PC, or install the driver again",
         name_of(calls, result));
  }
}

Driver found{};

}  // namespace

const Driver& driver() {
  static const Error* const failure = []() -> const Error* {
    try {
      start(found);
      return nullptr;
    } catch (const Error& error) {
      return new Error(error);
    }
  }();
  if (failure) throw Error(*failure);
  return found;
}

const Driver& started_driver() noexcept { return found; }

void check_not_lost() {
  if (first_fault == CUDA_SUCCESS) return;
  fail(Status::device_lost,
       "the GPU was lost to {}, which ends CUDA in its process: with the 32-bit or isolated DLL make a new context, "
       "and otherwise restart the program",
       name_of(driver(), first_fault));
}

void check(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  if (CUresult none = CUDA_SUCCESS; is_fatal(result)) first_fault.compare_exchange_strong(none, result);
  check_not_lost();
  if (result == CUDA_ERROR_OUT_OF_MEMORY) fail(Status::out_of_memory, "the GPU is out of memory, in {}", call);
  fail(Status::driver, "the NVIDIA driver's {} gave {}", call, name_of(driver(), result));
}

bool is_ready(CUresult result, const char* call) {
  if (result != CUDA_ERROR_NOT_READY) check(result, call);
  return result == CUDA_SUCCESS;
}

}  // namespace graft::gpu
