#pragma once

#include "backend/context.h"

namespace graft::cpu {

i64 property(Property property);

// The CPU's queue holds only the call whose turn it is: work is done, on parallel_for's threads, before that returns.
class Device final : public Context {
 public:
  Device();
  ~Device() override { release_resources(); }

  std::shared_ptr<Fence> fence() override;
  void queue_after(Context& other) override { other.wait(); }
  void wait() override;
  f64 progress() override;

 private:
  void send(std::byte* to, const HostView& from) override;
  void fetch(const HostView& to, const std::byte* from) override;
  void move_bytes(std::byte* to, const std::byte* from, i64 bytes) override;
  std::byte* acquire(i64 bytes) override;
  void give_back(std::byte* block) noexcept override;
};

}  // namespace graft::cpu
