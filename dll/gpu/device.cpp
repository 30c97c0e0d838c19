#include "gpu/device.h"

#include "core/error.h"
#include "gpu/driver.h"
#include "gpu/staging.h"
#include "gpu/tape.h"

namespace graft::gpu {

#define GRAFT_FAMILY(name) std::unique_ptr<Family> make_##name(Device&);
#include "backend/families.def"
#undef GRAFT_FAMILY

namespace {

// In cycles, for the slowest generation.
constexpr f64 operation_latency = 8, fast_f64_latency = 12, slow_f64_latency = 64, gather_latency = 800;

constexpr f64 fewest_resident_threads = 256;  // on a multiprocessor, if each has all the registers that it can

// The watchdog times copies too, and four lanes of an old bus take a sixth of a second over this.
constexpr i64 longest_copy = 256 << 20;

f64 cycles_per_second(const Properties& card) { return 1e3 * static_cast<f64>(std::max<i64>(card.clock_khz, 500'000)); }

// Makes the slots of the card's ring that a context last used a part of what it caches.
class StagingSlots final : public Family {
 public:
  StagingSlots(StagingRing& ring, CUstream stream) : ring_(ring), stream_(stream) {}
  ~StagingSlots() override { trim(); }
  void trim() final { ring_.free_slots(stream_); }

 private:
  StagingRing& ring_;
  CUstream stream_;
};

class EventFence final : public Fence {
 public:
  explicit EventFence(Device& device)
      : Fence(device.shared_from_this()), card_(device.card()), event_(card_.make_event(true)) {}

  CUevent event() const { return event_.get(); }

  bool passed() const override {
    const Card::Current current(card_);
    return is_ready(driver().cuEventQuery(event()), "cuEventQuery");
  }

  void wait() const override {
    const Card::Current current(card_);
    GRAFT_DRIVER(cuEventSynchronize, event());
  }

  f64 milliseconds_since(const Fence& start) const override {
    const Card::Current current(card_);
    float milliseconds = 0;
    GRAFT_DRIVER(cuEventElapsedTime, &milliseconds, static_cast<const EventFence&>(start).event(), event());
    return milliseconds;
  }

 private:
  const Card& card_;
  Event event_;
};

}  // namespace

CompiledModule::CompiledModule(Device& device, const std::string& ptx)
    : device_(device), module_(device.card().load_module(ptx.c_str(), Status::driver)) {
  ++device.compilations;
}

CompiledModule::~CompiledModule() { device_.drain(); }

Kernel CompiledModule::kernel(const char* name) const { return device_.card().find_kernel(module_, name); }

Device::Device(const std::shared_ptr<Card>& card)
    : Context(static_cast<graft::Device>(card->number()), card->memory()), card_(card), stream_(card->make_stream()) {
#define GRAFT_FAMILY(name) add(make_##name(*this));
#include "backend/families.def"
#undef GRAFT_FAMILY
  add(std::make_unique<StagingSlots>(card->staging(), stream_.get()));
  backlog_.latch();  // now, so that trimming leaves a context as it was made
  share_device();
}

Device::~Device() {
  drain();
  release_resources();
}

void Device::launch_bytes(Kernel kernel, const Launch& shape, std::span<const std::byte> arguments) {
  if (shape.grid.x == 0 || shape.grid.y == 0 || shape.grid.z == 0) return;
  if (is_taping()) return tape_->add(kernel, shape, arguments);
  const u32* latch = is_making_plan() ? backlog_.never_set() : backlog_.latch();
  std::array<void*, 2> parameters{const_cast<std::byte*>(arguments.data()), &latch};
  launch_with(kernel, shape, parameters.data());
}

void Device::launch_with(Kernel kernel, const Launch& shape, void** parameters) {
  const auto& [grid, block, shared_bytes] = shape;
  if (grid.x == 0 || grid.y == 0 || grid.z == 0) return;
  if (grid.x > max_grid_x || std::max(grid.y, grid.z) > max_grid_yz) {
    fail(Status::internal, "a grid of {} x {} x {} is too large", grid.x, grid.y, grid.z);
  }
  const Card::Current current(*card_);
  backlog_.before_launch(launch_seconds / 2);
  GRAFT_DRIVER(cuLaunchKernel, kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared_bytes, stream_.get(),
               parameters, nullptr);
  ++launches;
  ++submissions;
}

i64 Device::resident_blocks(Kernel kernel, i64 threads, i64 shared_bytes) {
  const Card::Current current(*card_);
  int blocks = 0;
  GRAFT_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, kernel, static_cast<int>(threads), shared_bytes);
  return blocks * properties().multiprocessors;
}

f64 Device::seconds_of(const Cost::Serial& chain) const {
  const f64 f64_latency = properties().f64_ratio > 4 ? slow_f64_latency : fast_f64_latency;
  return (chain.operations * operation_latency + chain.f64_operations * f64_latency + chain.gathers * gather_latency) /
         cycles_per_second(properties());
}

// The item's share of the whole GPU: at half of the peak rates, with 128 f32 lanes to a multiprocessor, or for as long
// as its threads hold their places, whichever is more.
f64 Device::seconds_per_item(const Cost& each) const {
  const Properties& card = properties();
  const auto multiprocessors = static_cast<f64>(card.multiprocessors);
  const f64 operations = each.operations + each.f64_operations * static_cast<f64>(card.f64_ratio);
  const f64 bytes_per_second = std::max(static_cast<f64>(card.memory_bandwidth) / 2, 1e10);
  return std::max(operations / (64 * multiprocessors * cycles_per_second(card)) +
                      (each.bytes + each.gathers * bytes_per_gather) / bytes_per_second,
                  seconds_of(each.serial) * each.threads / (fewest_resident_threads * multiprocessors));
}

i64 Device::items_per_launch(const Cost& each) const {
  // A launch lasts as long as its longest chain, however few items it has.
  const f64 seconds = std::clamp<f64>(seconds_of(each.serial), launch_seconds, 2 * launch_seconds);
  return static_cast<i64>(std::clamp(seconds / seconds_per_item(each), 1.0, static_cast<f64>(max_grid_x)));
}

void Device::end_slice(i64 items, const Cost& each) {
  const f64 seconds = std::max(static_cast<f64>(items) * seconds_per_item(each), seconds_of(each.serial));
  is_taping() ? tape_->add_seconds(seconds) : note_queued(seconds);
}

void Device::note_queued(f64 seconds) {
  backlog_.add(seconds);
  if (unflushed_seconds_.fetch_add(seconds) + seconds >= launch_seconds / 2) flush();
}

void Device::flush() {
  const Card::Current current(*card_);
  unflushed_seconds_ = 0;
  is_ready(driver().cuStreamQuery(stream_.get()), "cuStreamQuery");
}

void Device::set_bytes(std::byte* memory, u8 value, i64 bytes) {
  if (is_taping()) return tape_->add_bytes(memory, nullptr, value, bytes);
  const Card::Current current(*card_);
  if (bytes > 0) GRAFT_DRIVER(cuMemsetD8Async, address_of(memory), value, bytes, stream_.get());
}

void Device::send(std::byte* to, const HostView& from) {
  if (!is_taping()) return card_->staging().upload(stream_.get(), to, from);
  std::byte* constant = tape_->constant(from.bytes());
  card_->staging().upload(stream_.get(), constant, from);
  tape_->add_bytes(to, constant, 0, from.bytes());
}

void Device::fetch(const HostView& to, const std::byte* from) {
  if (is_taping()) fail(Status::internal, "a step that waits was put on a tape");
  backlog_.note_wait();
  card_->staging().download(stream_.get(), queue(), to, from);
}

void Device::move_bytes(std::byte* to, const std::byte* from, i64 bytes) {
  if (is_taping()) return tape_->add_bytes(to, from, 0, bytes);
  const Card::Current current(*card_);
  for (i64 done = 0; done < bytes; done += longest_copy) {
    if (done > 0) flush();
    GRAFT_DRIVER(cuMemcpyAsync, address_of(to + done), address_of(from + done), std::min(longest_copy, bytes - done),
                 stream_.get());
  }
}

std::shared_ptr<Fence> Device::fence() {
  auto fence = std::make_shared<EventFence>(*this);
  const Card::Current current(*card_);
  GRAFT_DRIVER(cuEventRecord, fence->event(), stream_.get());
  flush();
  return fence;
}

void Device::queue_after(Context& other) {
  if (!other.is_gpu()) return other.wait();
  const std::shared_ptr<Fence> fence = other.fence();
  const Card::Current current(*card_);
  GRAFT_DRIVER(cuStreamWaitEvent, stream_.get(), static_cast<const EventFence&>(*fence).event(), 0);
}

void Device::wait() {
  const Card::Current current(*card_);
  unflushed_seconds_ = 0;
  backlog_.note_wait();
  GRAFT_DRIVER(cuStreamSynchronize, stream_.get());
}

std::unique_ptr<Tape> Device::make_tape() { return std::make_unique<KernelTape>(*this); }

void Device::drain() noexcept {
  const Card::Current current(*card_, std::nothrow);
  started_driver().cuStreamSynchronize(stream_.get());
}

std::shared_ptr<std::byte> Device::allocate_host(i64 bytes) {
  std::byte* memory = card_->allocate_pinned(bytes);
  if (!memory) return Context::allocate_host(bytes);
  return {memory, [card = card_](std::byte* freed) { card->free_pinned(freed); }};
}

std::shared_ptr<void> Device::pin(std::byte* memory, i64 bytes) {
  const Card::Current current(*card_);
  // Asking is far quicker than being refused.
  CUdeviceptr known = 0;
  if (driver().cuPointerGetAttribute(&known, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, address_of(memory)) == CUDA_SUCCESS)
    return nullptr;
  if (driver().cuMemHostRegister_v2(memory, bytes, CU_MEMHOSTREGISTER_PORTABLE) != CUDA_SUCCESS) return nullptr;
  return {memory, [card = card_](void* pinned) {
            const Card::Current unpinning(*card, std::nothrow);
            driver().cuMemHostUnregister(pinned);
          }};
}

void Device::check_reachable(const std::byte* memory, i64 bytes) {
  const Card::Current current(*card_);
  for (const CUdeviceptr end : {address_of(memory), address_of(memory + bytes - 1)}) {
    CUdeviceptr seen = 0;
    if (driver().cuPointerGetAttribute(&seen, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, end) != CUDA_SUCCESS ||
        seen != end) {
      fail(Status::argument, "address, shape and strides reach {:#x}, which is not memory of {}", end,
           properties().name);
    }
  }
}

std::byte* Device::acquire(i64 bytes) {
  const Card::Current current(*card_);
  CUdeviceptr block = 0;
  const CUresult result = driver().cuMemAlloc_v2(&block, bytes);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
  check(result, "cuMemAlloc");
  return reinterpret_cast<std::byte*>(block);
}

void Device::give_back(std::byte* block) noexcept {
  drain();
  const Card::Current current(*card_, std::nothrow);
  started_driver().cuMemFree_v2(address_of(block));
}

}  // namespace graft::gpu
