#include "gpu/discovery.h"

#include <array>
#include <optional>

#include "core/error.h"
#include "gpu/driver.h"

namespace graft::gpu {

int card_count() {
  int count = 0;
  try {
    GRAFT_DRIVER(cuDeviceGetCount, &count);
  } catch (const Error&) {  // Asking for a GPU gives the cause.
  }
  return count;
}

Properties read_properties(int number) {
  int count = 0;
  GRAFT_DRIVER(cuDeviceGetCount, &count);
  if (number >= count)
    fail(Status::no_gpu, "there is no GPU {}: the NVIDIA driver finds {}, numbered from 0", number, count);
  CUdevice device = 0;
  GRAFT_DRIVER(cuDeviceGet, &device, number);
  std::array<char, 256> name{};
  GRAFT_DRIVER(cuDeviceGetName, name.data(), static_cast<int>(name.size() - 1), device);
  std::size_t memory = 0;
  GRAFT_DRIVER(cuDeviceTotalMem_v2, &memory, device);
  const auto attribute = [&](CUdevice_attribute which) -> i64 {
    int value = 0;
    GRAFT_DRIVER(cuDeviceGetAttribute, &value, which, device);
    return value;
  };
  const i64 transfers_per_second = 2000 * attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
  return {
      .name = name.data(),
      .memory = static_cast<i64>(memory),
      .multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .threads_per_multiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
      .compute_capability = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                            attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
      .clock_khz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
      .memory_bandwidth = transfers_per_second * attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8,
      .l2_cache = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
      .shared_per_block = std::max(attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
                                   attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)),
      .shared_per_multiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
      .f64_ratio = attribute(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO),
      .watchdog = attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0,
      .tcc = attribute(CU_DEVICE_ATTRIBUTE_TCC_DRIVER) != 0,
  };
}

i64 property(int number, Property property) {
  const Properties card = read_properties(number);
  switch (property) {
    case Property::memory: return card.memory;
    case Property::processors: return card.multiprocessors;
    case Property::compute_capability: return card.compute_capability;
    case Property::clock_khz: return card.clock_khz;
    case Property::memory_bandwidth: return card.memory_bandwidth;
    case Property::l2_cache: return card.l2_cache;
    case Property::shared_memory: return card.shared_per_block;
    case Property::f64_ratio: return card.f64_ratio;
    case Property::watchdog: return card.watchdog;
    case Property::tcc: return card.tcc;
    case Property::driver_version: break;
  }
  return driver().version;
}

void check_usable(const Properties& card) {
  if (card.compute_capability < GRAFT_LOWEST_GPU) {
    fail(Status::gpu_too_old,
         "{} has compute capability {}.{}, but this build needs {}.{}: use a newer GPU, or the CPU", card.name,
         card.compute_capability / 10, card.compute_capability % 10, GRAFT_LOWEST_GPU / 10, GRAFT_LOWEST_GPU % 10);
  }
  if (const int version = driver().version; version < GRAFT_CUDA_MAJOR * 1000) {
    fail(Status::driver_too_old,
         "the NVIDIA driver for {} supports CUDA {}.{}, but this build needs {}.0: update the driver to {} or later",
         card.name, version / 1000, version % 1000 / 10, GRAFT_CUDA_MAJOR, GRAFT_CUDA_MAJOR == 12 ? 528 : 580);
  }
}

int best_card() {
  int best = -1;
  i64 best_speed = -1;
  std::optional<Error> problem;
  int count = 0;
  GRAFT_DRIVER(cuDeviceGetCount, &count);
  for (int number = 0; number < std::max(count, 1); ++number) {
    try {
      const Properties card = read_properties(number);
      check_usable(card);
      if (const i64 speed = card.multiprocessors * card.clock_khz; speed > best_speed) {
        best = number;
        best_speed = speed;
      }
    } catch (const Error& error) {
      problem = error;
    }
  }
  if (best < 0) throw Error(*problem);
  return best;
}

}  // namespace graft::gpu
