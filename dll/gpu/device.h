// What a family's launcher uses:
//
//   GRAFT_CUDA_MODULE(fft);  // cuda/fft.cu
//   device.launch(device.kernel(graft_cuda_fft, "rows_f32"), {.grid = {blocks}, .block = {256}}, cuda::FftRows{...});
#pragma once

#include <algorithm>
#include <array>
#include <map>

#include "backend/context.h"
#include "backend/user_kernels.h"
#include "gpu/backlog.h"
#include "gpu/card.h"

#define GRAFT_CUDA_MODULE(name) extern "C" const unsigned long long graft_cuda_##name[]

namespace graft::gpu {

class Device;
class KernelTape;

struct Extent {
  i64 x = 1, y = 1, z = 1;

  bool operator==(const Extent&) const = default;
};

inline constexpr i64 max_grid_x = 0x7FFFFFFF;
inline constexpr i64 max_grid_yz = 65535;

struct Launch {
  Extent grid, block;
  i64 shared_bytes = 0;  // dynamic; up to Properties::shared_per_block

  bool operator==(const Launch&) const = default;
};

// The work in one item: a row, a tile, a block.
struct Cost {
  f64 operations = 0;
  f64 f64_operations = 0;
  f64 bytes = 0;    // read or written in order
  f64 gathers = 0;  // scattered loads, stores and atomics, each of which may miss every cache

  // The longest chain in any one thread, in which each step waits for the last: what a loop costs however idle the GPU
  // is. The totals above include it.
  struct Serial {
    f64 operations = 0;
    f64 f64_operations = 0;
    f64 gathers = 0;
  } serial;
  f64 threads = 256;  // that share the item; it matters only with a serial part

  // The work of `count` such items side by side.
  Cost times(f64 count) const {
    return {operations * count, f64_operations * count, bytes * count, gathers * count, serial, threads * count};
  }
};

inline constexpr i64 bytes_per_gather = 128;  // a cache line

// What an access counts for, if its nearest neighbour lies so many bytes away.
inline f64 share_of_gather(i64 gap) { return static_cast<f64>(std::min(gap, bytes_per_gather)) / bytes_per_gather; }

// A kernel that the driver has compiled from PTX. Dropping it waits for the queue.
class CompiledModule {
 public:
  CompiledModule(Device& device, const std::string& ptx);
  ~CompiledModule();
  Kernel kernel(const char* name) const;

 private:
  Device& device_;
  Module module_;
};

class Device final : public Context, private KernelLoader {
 public:
  explicit Device(const std::shared_ptr<Card>& card);
  ~Device() override;

  Card& card() const { return *card_; }
  const Properties& properties() const { return card_->properties(); }

  // A kernel of an embedded module, which is loaded on first use.
  Kernel kernel(const void* image, std::string_view name) { return card_->kernel(image, name); }

  // Queues a kernel whose parameters are `arguments` and the latch. An empty grid does nothing.
  template <class Arguments>
  void launch(Kernel kernel, const Launch& shape, const Arguments& arguments) {
    static_assert(std::is_trivially_copyable_v<Arguments>);
    launch_bytes(kernel, shape, std::as_bytes(std::span(&arguments, 1)));
  }
  void launch_bytes(Kernel kernel, const Launch& shape, std::span<const std::byte> arguments);

  // Of a user's kernel, which no tape keeps and no cancel skips.
  void launch_with(Kernel kernel, const Launch& shape, void** parameters);

  // From now on launches, fills, copies and uploads go onto a tape; with null, into the queue again.
  void divert_to(KernelTape* tape) { tape_ = tape; }
  bool is_taping() const { return tape_ != nullptr && !is_making_plan(); }
  Backlog& backlog() { return backlog_; }

  // How many blocks of a kernel the whole GPU holds at once; 0 if one does not fit.
  i64 resident_blocks(Kernel kernel, i64 threads, i64 shared_bytes = 0);

  // By estimate, on this GPU. No launch is shorter than this, however few its items, so a longer chain must be cut.
  f64 seconds_of(const Cost::Serial& chain) const;

  // How many items fill the context's launch time, or the time of their chain if that is longer: 1 to max_grid_x.
  i64 items_per_launch(const Cost& each) const;

  // Follows each launch that items_per_launch has sized. Windows holds launches back in batches and its watchdog times
  // a whole batch, so this sends them on when they come near the launch time.
  void end_slice(i64 items, const Cost& each);
  void note_queued(f64 seconds);

  // Calls launch(first, count) over [0, items), in slices of that many.
  template <class LaunchSlice>
  void in_slices(i64 items, const Cost& each, LaunchSlice launch) {
    const i64 slice = items_per_launch(each);
    for (i64 first = 0; first < items; first += slice) {
      const i64 count = std::min(slice, items - first);
      launch(first, count);
      end_slice(count, each);
    }
  }

  void set_bytes(std::byte* memory, u8 value, i64 bytes);

  std::shared_ptr<Fence> fence() override;
  void queue_after(Context& other) override;
  void wait() override;
  f64 progress() override { return backlog_.finished_share(); }
  std::unique_ptr<Tape> make_tape() override;
  std::shared_ptr<std::byte> allocate_host(i64 bytes) override;
  std::shared_ptr<void> pin(std::byte* memory, i64 bytes) override;
  void check_reachable(const std::byte* memory, i64 bytes) override;
  void* stream() override { return stream_.get(); }
  KernelLoader& kernel_loader() override { return *this; }

  // For destructors: a lost device has nothing left to wait for.
  void drain() noexcept;

 private:
  f64 seconds_per_item(const Cost& each) const;
  void flush();

  void send(std::byte* to, const HostView& from) override;
  void fetch(const HostView& to, const std::byte* from) override;
  void move_bytes(std::byte* to, const std::byte* from, i64 bytes) override;
  bool has_queued_work() override { return !backlog_.is_empty(); }
  void skip_queued_work(u64 cancel) override { backlog_.skip(cancel); }
  std::byte* acquire(i64 bytes) override;
  void give_back(std::byte* block) noexcept override;
  std::unique_ptr<LoadedModule> load(std::span<const std::byte> image) override;

  std::shared_ptr<Card> card_;
  Stream stream_;
  Backlog backlog_{*card_, stream_.get(), controls.cancels};
  KernelTape* tape_ = nullptr;
  std::atomic<f64> unflushed_seconds_ = 0;
};

}  // namespace graft::gpu
