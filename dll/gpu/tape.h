// A tape is played as CUDA graphs, each a chain of kernels no longer than the launch time. When a step is written again
// with only other arguments, its nodes are changed in place.
#pragma once

#include "backend/tape.h"
#include "gpu/device.h"
#include "gpu/graph.h"

namespace graft::gpu {

class KernelTape final : public Tape {
 public:
  explicit KernelTape(Device& device) : device_(device) {}

  void write(int step, FunctionRef<void()> work) override;
  void play() override;
  void play_step(int step) override;
  i64 launches_of(int step) const override { return std::ssize(steps_[step].launches); }
  i64 submissions() override;

  // The device calls these while a step is written.
  void add(Kernel kernel, const Launch& shape, std::span<const std::byte> arguments);
  void add_seconds(f64 seconds);
  void add_bytes(std::byte* to, const std::byte* from, u8 value, i64 count);

  // Memory for what the step uploads, which lasts until it is written again.
  std::byte* constant(i64 bytes);

 private:
  struct Kept : KernelCall {
    f64 seconds = 0;
    bool has_changed = false;
  };

  struct Step {
    std::vector<Kept> launches;
    std::vector<Buffer> constants;
  };

  struct Segment {
    std::vector<Kept*> launches;
    f64 seconds = 0;
    std::unique_ptr<Graph> graph;  // null for a single launch, or if the driver has none
  };

  void cut_into_segments();
  void launch(const Kept& kept);

  Device& device_;
  std::vector<Step> steps_;
  std::vector<Segment> segments_;  // none if they must be made again
  Step* writing_ = nullptr;
  std::size_t launches_written_ = 0, constants_written_ = 0;
};

}  // namespace graft::gpu
