#include <cstring>

#include "core/error.h"
#include "gpu/device.h"
#include "gpu/driver.h"

namespace graft::gpu {
namespace {

void check_holds(std::span<const std::byte> image, u64 offset, u64 bytes) {
  if (offset > image.size() || bytes > image.size() - offset) {
    fail(Status::kernel, "image is cut short: its headers reach past its {} bytes", image.size());
  }
}

template <class T>
u64 field(std::span<const std::byte> image, u64 offset) {
  T value = 0;
  check_holds(image, offset, sizeof value);
  std::memcpy(&value, image.data() + offset, sizeof value);
  return value;
}

// The driver takes no length and believes an image's headers, so a file cut short would be read past its end.
void check_whole(std::span<const std::byte> image) {
  constexpr u32 fatbin_magic = 0xBA55ED50;
  constexpr u32 elf_magic = 0x464C457F;
  constexpr u32 section_without_bytes = 8;
  const u64 magic = field<u32>(image, 0);
  if (magic == fatbin_magic) check_holds(image, field<u16>(image, 6), field<u64>(image, 8));
  if (magic != elf_magic) return;
  check_holds(image, field<u64>(image, 32), field<u16>(image, 54) * field<u16>(image, 56));
  for (u64 index = 0; index < field<u16>(image, 60); ++index) {
    const u64 section = field<u64>(image, 40) + index * field<u16>(image, 58);
    check_holds(image, section, field<u16>(image, 58));
    if (field<u32>(image, section + 4) < section_without_bytes) {
      check_holds(image, field<u64>(image, section + 24), field<u64>(image, section + 32));
    }
  }
}

class UserKernel final : public LoadedKernel {
 public:
  UserKernel(Device& device, Kernel kernel) : device_(device), kernel_(kernel) {}

  std::optional<std::vector<i64>> parameter_sizes() const override {
    if (!driver().cuFuncGetParamInfo) return std::nullopt;
    const Card::Current current(device_.card());
    std::vector<i64> sizes;
    for (std::size_t offset = 0, size = 0;; sizes.push_back(static_cast<i64>(size))) {
      const CUresult result = driver().cuFuncGetParamInfo(kernel_, sizes.size(), &offset, &size);
      if (result == CUDA_ERROR_INVALID_VALUE) return sizes;
      if (result != CUDA_SUCCESS) return std::nullopt;
    }
  }

  void launch(const std::array<i64, 3>& grid, const std::array<i64, 3>& block, i64 shared_bytes,
              std::span<void*> arguments) const override {
    const i64 most_threads = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    if (const i64 threads = block[0] * block[1] * block[2]; threads > most_threads) {
      fail(Status::kernel, "block has {} threads, but this kernel can have at most {}", threads, most_threads);
    }
    const i64 most_shared = device_.properties().shared_per_block - attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    if (shared_bytes > most_shared) {
      fail(Status::kernel, "shared_bytes is {}, but this kernel can have at most {}", shared_bytes, most_shared);
    }
    device_.launch_with(kernel_, {{grid[0], grid[1], grid[2]}, {block[0], block[1], block[2]}, shared_bytes},
                        arguments.data());
  }

 private:
  i64 attribute(CUfunction_attribute which) const {
    const Card::Current current(device_.card());
    int value = 0;
    GRAFT_DRIVER(cuFuncGetAttribute, &value, which, kernel_);
    return value;
  }

  Device& device_;
  Kernel kernel_;
};

class UserModule final : public LoadedModule {
 public:
  UserModule(Device& device, const void* image)
      : device_(device), module_(device.card().load_module(image, Status::kernel)) {}
  ~UserModule() override { device_.drain(); }

  std::unique_ptr<LoadedKernel> find(const std::string& name) const override {
    Kernel kernel = device_.card().find_kernel(module_, name.c_str());
    return kernel ? std::make_unique<UserKernel>(device_, kernel) : nullptr;
  }

 private:
  Device& device_;
  Module module_;
};

}  // namespace

std::unique_ptr<LoadedModule> Device::load(std::span<const std::byte> image) {
  check_whole(image);
  // A copy is aligned, and ends PTX with a zero.
  std::string copy(reinterpret_cast<const char*>(image.data()), image.size());
  if (copy.starts_with("\xEF\xBB\xBF")) copy.erase(0, 3);
  return std::make_unique<UserModule>(*this, copy.c_str());
}

}  // namespace graft::gpu
