#include "gpu/card.h"

#include <array>
#include <utility>

#include "core/error.h"
#include "gpu/driver.h"
#include "gpu/staging.h"

namespace graft::gpu {
namespace {

struct OpenCards {
  std::mutex mutex;
  std::map<int, std::shared_ptr<Card>> by_number;
};

OpenCards& open_cards() {
  static OpenCards& cards = *new OpenCards;
  return cards;
}

}  // namespace

void Release::operator()(CUevent_st* event) const noexcept {
  const Card::Current current(*card, std::nothrow);
  started_driver().cuEventDestroy_v2(event);
}

void Release::operator()(CUmod_st* module) const noexcept {
  const Card::Current current(*card, std::nothrow);
  started_driver().cuModuleUnload(module);
}

void Release::operator()(CUstream_st* stream) const noexcept {
  const Card::Current current(*card, std::nothrow);
  started_driver().cuStreamDestroy_v2(stream);
}

std::shared_ptr<Card> Card::open(int number) {
  const std::lock_guard lock(open_cards().mutex);
  auto& cards = open_cards().by_number;
  if (const auto found = cards.find(number); found != cards.end()) return found->second;
  return cards.emplace(number, std::make_shared<Card>(number)).first->second;
}

void Card::close_all() {
  const std::lock_guard lock(open_cards().mutex);
  open_cards().by_number.clear();
}

Card::Card(int number)
    : number_(number), properties_(read_properties(number)), staging_(std::make_unique<StagingRing>(*this)) {
  check_usable(properties_);
  GRAFT_DRIVER(cuDeviceGet, &device_, number);
  GRAFT_DRIVER(cuDevicePrimaryCtxRetain, &primary_, device_);
}

Card::~Card() {
  staging_.reset();
  embedded_.clear();
  started_driver().cuDevicePrimaryCtxRelease_v2(device_);
}

Card::Current::Current(const Card& card) : pushed_(true) {
  check_not_lost();
  GRAFT_DRIVER(cuCtxPushCurrent_v2, card.primary_);
}

Card::Current::Current(const Card& card, std::nothrow_t /*tag*/) noexcept
    : pushed_(started_driver().cuCtxPushCurrent_v2(card.primary_) == CUDA_SUCCESS) {}

Card::Current::~Current() {
  CUcontext popped = nullptr;
  if (pushed_) started_driver().cuCtxPopCurrent_v2(&popped);
}

Event Card::make_event(bool timed) const {
  const Current current(*this);
  CUevent event = nullptr;
  GRAFT_DRIVER(cuEventCreate, &event, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING);
  return {event, {this}};
}

Stream Card::make_stream() const {
  const Current current(*this);
  CUstream stream = nullptr;
  GRAFT_DRIVER(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  return {stream, {this}};
}

std::byte* Card::allocate_pinned(i64 bytes) const {
  const Current current(*this);
  void* memory = nullptr;
  const CUresult result = driver().cuMemHostAlloc(&memory, bytes, CU_MEMHOSTALLOC_PORTABLE);
  return result == CUDA_SUCCESS ? static_cast<std::byte*>(memory) : nullptr;
}

void Card::free_pinned(std::byte* memory) const noexcept {
  const Current current(*this, std::nothrow);
  started_driver().cuMemFreeHost(memory);
}

Module Card::load_module(const void* image, Status refusal) const {
  const Current current(*this);
  std::array<char, 1536> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  CUmodule module = nullptr;
  const CUresult result = driver().cuModuleLoadDataEx(&module, image, 2, options.data(), values.data());
  try {
    check(result, "cuModuleLoadDataEx");
  } catch (const Error& error) {
    if (error.status() != Status::driver) throw;
    if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
      fail(Status::driver_too_old, "the NVIDIA driver is too old to compile this code for {}: update it. {}",
           properties_.name, log.data());
    }
    fail(refusal, "{} cannot load the image: {}. {}", properties_.name, error.what(), log.data());
  }
  return {module, {this}};
}

Kernel Card::find_kernel(const Module& module, const char* name) const {
  const Current current(*this);
  Kernel kernel = nullptr;
  const CUresult result = driver().cuModuleGetFunction(&kernel, module.get(), name);
  if (result == CUDA_ERROR_NOT_FOUND || result == CUDA_ERROR_INVALID_VALUE) return nullptr;  // as for an empty name
  check(result, "cuModuleGetFunction");
  if (properties_.compute_capability >= 70) {
    int fixed = 0;
    GRAFT_DRIVER(cuFuncGetAttribute, &fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel);
    GRAFT_DRIVER(cuFuncSetAttribute, kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                 static_cast<int>(properties_.shared_per_block - fixed));
  }
  return kernel;
}

Kernel Card::kernel(const void* image, std::string_view name) {
  const std::lock_guard lock(mutex_);
  auto& [module, kernels] = embedded_[image];
  if (const auto found = kernels.find(name); found != kernels.end()) return found->second;
  if (!module) module = load_module(image, Status::driver);
  Kernel kernel = find_kernel(module, std::string(name).c_str());
  if (!kernel) fail(Status::internal, "the kernel {} is missing", name);
  return kernels[std::string(name)] = kernel;
}

}  // namespace graft::gpu
