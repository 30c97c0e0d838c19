// The caller's own CUDA code.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/numbers.h"

namespace graft {

class LoadedKernel {
 public:
  virtual ~LoadedKernel() = default;

  // The bytes of each parameter; nothing if the driver cannot tell.
  virtual std::optional<std::vector<i64>> parameter_sizes() const = 0;
  virtual void launch(const std::array<i64, 3>& grid, const std::array<i64, 3>& block, i64 shared_bytes,
                      std::span<void*> arguments) const = 0;
};

class LoadedModule {
 public:
  virtual ~LoadedModule() = default;

  // Null if there is no such kernel. The result needs the module to stay alive.
  virtual std::unique_ptr<LoadedKernel> find(const std::string& name) const = 0;
};

class KernelLoader {
 public:
  virtual std::unique_ptr<LoadedModule> load(std::span<const std::byte> image) = 0;

 protected:
  ~KernelLoader() = default;
};

}  // namespace graft
