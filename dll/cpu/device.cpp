#include "cpu/device.h"

#include <chrono>

#include "core/parallel.h"
#include "platform/system.h"

namespace graft::cpu {

#define GRAFT_FAMILY(name) std::unique_ptr<Family> make_##name(Device&);
#include "backend/families.def"
#undef GRAFT_FAMILY

namespace {

constexpr i64 copy_piece = 1 << 20;

class Moment final : public Fence {
 public:
  using Fence::Fence;
  bool passed() const override { return true; }
  void wait() const override {}
  f64 milliseconds_since(const Fence& start) const override {
    return std::chrono::duration<f64, std::milli>(time_ - static_cast<const Moment&>(start).time_).count();
  }

 private:
  std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

}  // namespace

i64 property(Property property) {
  return property == Property::memory       ? platform::physical_memory()
         : property == Property::processors ? thread_count()
                                            : 0;
}

Device::Device() : Context(graft::Device::cpu, platform::physical_memory()) {
#define GRAFT_FAMILY(name) add(make_##name(*this));
#include "backend/families.def"
#undef GRAFT_FAMILY
}

void Device::upload(std::byte* to, const HostView& from) {
  const std::lock_guard lock(queue());
  parallel_for(from.size(), copy_piece / from.element_size,
               [&](i64 begin, i64 end) { from.gather(begin, end - begin, to + begin * from.element_size); });
}

void Device::download(const HostView& to, const std::byte* from) {
  const std::lock_guard lock(queue());
  parallel_for(to.size(), copy_piece / to.element_size,
               [&](i64 begin, i64 end) { to.scatter(begin, end - begin, from + begin * to.element_size); });
}

void Device::copy_bytes(std::byte* to, const std::byte* from, i64 bytes) {
  upload(to, HostView::of_bytes(from, bytes));
}

std::shared_ptr<Fence> Device::fence() {
  wait();
  return std::make_shared<Moment>(shared_from_this());
}

// Another thread's call may be under way.
void Device::wait() { const std::lock_guard lock(queue()); }

std::byte* Device::acquire(i64 bytes) { return platform::allocate_aligned(bytes); }

void Device::give_back(std::byte* block) noexcept { platform::free_aligned(block); }

}  // namespace graft::cpu
