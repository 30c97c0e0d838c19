#include "routines/user_kernels.h"

#include "core/error.h"
#include "core/f16.h"
#include "routines/arrays.h"
#include "routines/pipelines/call.h"

namespace graft::routines {
namespace {

constexpr i64 largest_image = 1 << 30;
constexpr i64 parameter_space = 4096;

template <class T>
std::span<const std::byte> bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

std::array<i64, 3> checked_extent(std::span<const i64> given, const char* name, i64 least, const Dims& most) {
  if (given.empty() || given.size() > 3)
    fail(Status::argument, "{} has {} values, but needs 1 to 3", name, given.size());
  std::array<i64, 3> extent{1, 1, 1};
  for (int axis = 0; axis < std::ssize(given); ++axis) {
    if (given[axis] < least || given[axis] > most[axis]) {
      fail(Status::kernel, "{} is {}, but its sizes must be from {} to {}", name, to_text(given), least, to_text(most));
    }
    extent[axis] = given[axis];
  }
  return extent;
}

}  // namespace

UserModule::UserModule(Context& context, std::span<const std::byte> image) : context_(context.shared_from_this()) {
  KernelLoader& loader = context.kernel_loader();
  if (std::ssize(image) > largest_image) fail(Status::limit, "image has {} bytes, but may have 1 GiB", image.size());
  loaded_ = loader.load(image);
}

UserKernel::UserKernel(const UserModule& module, std::string_view name)
    : module_(module.shared_from_this()), name_(name), loaded_(module.loaded().find(name_)) {
  if (!loaded_) {
    fail(Status::kernel, "the module has no kernel named '{}': declare it extern \"C\" __global__",
         truncated(name, 200));
  }
  sizes_ = loaded_->parameter_sizes();
  if (sizes_) arguments_.resize(sizes_->size());
}

void UserKernel::set(i32 index, std::span<const std::byte> bytes, const Array* array) {
  if (bytes.empty() || std::ssize(bytes) > parameter_space) {
    fail(Status::argument, "value has {} bytes, but must have 1 to {}", bytes.size(), parameter_space);
  }
  if (const i64 count = sizes_ ? std::ssize(*sizes_) : parameter_space; index < 0 || index >= count) {
    fail(Status::kernel, "index is {}, but {} takes {}{} arguments, numbered from 0", index, name_,
         sizes_ ? "" : "at most ", count);
  }
  if (sizes_ && (*sizes_)[index] != std::ssize(bytes)) {
    fail(Status::kernel, "argument {} of {} takes {} bytes, but was given {}", index, name_, (*sizes_)[index],
         bytes.size());
  }
  const std::lock_guard lock(mutex_);
  arguments_.resize(std::max<std::size_t>(arguments_.size(), index + 1));
  arguments_[index] = {{bytes.begin(), bytes.end()}, array ? std::optional(*array) : std::nullopt};
}

void UserKernel::set_array(i32 index, const Array* array) {
  if (array && !array->is_packed()) {
    fail(Status::shape,
         "array is not contiguous (shape {}, strides {}), and a kernel gets only its address: copy it first",
         to_text(array->shape), to_text(array_strides(*array)));
  }
  const std::byte* address = array ? array->data : nullptr;
  set(index, bytes_of(address), array);
}

void UserKernel::set_integer(i32 index, Type type, i64 value) {
  if (!is_integer(type)) fail(Status::type, "type is {}, but must be an integer type or bool", name_of(type));
  const i64 kept = with_scalar(type, [&]<class T>(T) { return static_cast<i64>(static_cast<T>(value)); });
  if (kept != value) fail(Status::argument, "value {} does not fit {}", value, name_of(type));
  if (type == Type::boolean) value = value != 0;
  set(index, bytes_of(value).first(size_of(type)), nullptr);
}

void UserKernel::set_number(i32 index, Type type, f64 value) {
  if (!is_real(type)) fail(Status::type, "type is {}, but must be f16, f32 or f64", name_of(type));
  const f16 half(value);
  const auto single = static_cast<f32>(value);
  set(index, type == Type::f16 ? bytes_of(half) : type == Type::f32 ? bytes_of(single) : bytes_of(value), nullptr);
}

void UserKernel::launch(std::span<const i64> grid, std::span<const i64> block, i64 shared_bytes) {
  const auto blocks = checked_extent(grid, "grid", 0, {0x7FFFFFFF, 65535, 65535});
  const auto threads = checked_extent(block, "block", 1, {1024, 1024, 64});
  if (shared_bytes < 0) fail(Status::argument, "shared_bytes is {}, but must be 0 or more", shared_bytes);
  pipelines::Call call("graft_kernel_launch", &context(), pipelines::Call::Turn::taken);
  const std::lock_guard lock(mutex_);
  std::vector<std::vector<std::byte>> values;
  std::vector<pipelines::ArrayUse> arrays;
  for (const auto& [bytes, array] : arguments_) {
    if (bytes.empty()) fail(Status::kernel, "argument {} of {} has not been set", values.size(), name_);
    values.push_back(bytes);
    arrays.push_back({array ? &*array : nullptr, true});
  }
  const auto launch_with = [=, module = module_, loaded = loaded_,
                            knows_sizes = sizes_.has_value()](std::vector<std::vector<std::byte>> given) {
    // Where the driver cannot tell the sizes, it may read more than was given. Zeros keep that from crashing the host.
    if (!knows_sizes) given.emplace_back();
    std::vector<void*> pointers;
    for (std::vector<std::byte>& bytes : given) {
      if (!knows_sizes) bytes.resize(parameter_space);
      pointers.push_back(bytes.data());
    }
    if (!knows_sizes) pointers.resize(parameter_space, given.back().data());
    loaded->launch(blocks, threads, shared_bytes, pointers);
  };
  launch_with(values);
  if (!call.is_recorded()) return;
  call.note_state();
  call.note_direct();
  call.record(arrays, [=](pipelines::Operands now) {
    std::vector<std::vector<std::byte>> given = values;
    for (int at = 0; at < std::ssize(given); ++at) {
      if (now.optional(at)) std::ranges::copy(bytes_of(now[at].data), given[at].begin());
    }
    launch_with(std::move(given));
  });
}

}  // namespace graft::routines
