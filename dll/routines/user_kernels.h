// The caller's own CUDA modules and kernels.
#pragma once

#include <mutex>

#include "backend/user_kernels.h"
#include "routines/array.h"

namespace graft::routines {

class UserModule : public std::enable_shared_from_this<UserModule> {
 public:
  UserModule(Context& context, std::span<const std::byte> image);

  Context& context() const { return *context_; }
  const LoadedModule& loaded() const { return *loaded_; }

 private:
  std::shared_ptr<Context> context_;
  std::unique_ptr<LoadedModule> loaded_;
};

class UserKernel {
 public:
  UserKernel(const UserModule& module, std::string_view name);

  Context& context() const { return module_->context(); }

  void set_array(i32 index, const Array* array);
  void set_integer(i32 index, Type type, i64 value);
  void set_number(i32 index, Type type, f64 value);
  void set_bytes(i32 index, std::span<const std::byte> value) { set(index, value, nullptr); }
  void launch(std::span<const i64> grid, std::span<const i64> block, i64 shared_bytes);

 private:
  struct Argument {
    std::vector<std::byte> bytes;  // empty until it is set
    std::optional<Array> array;
  };

  void set(i32 index, std::span<const std::byte> bytes, const Array* array);

  std::shared_ptr<const UserModule> module_;
  std::string name_;
  std::shared_ptr<LoadedKernel> loaded_;
  std::optional<std::vector<i64>> sizes_;
  std::mutex mutex_;
  std::vector<Argument> arguments_;
};

inline std::shared_ptr<UserModule> module_load(Context& context, std::span<const std::byte> image) {
  return std::make_shared<UserModule>(context, image);
}

inline std::shared_ptr<UserKernel> kernel_create(const UserModule& module, std::string_view name) {
  return std::make_shared<UserKernel>(module, name);
}

}  // namespace graft::routines
