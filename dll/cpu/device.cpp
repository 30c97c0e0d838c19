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

class EndOfTurn final : public Fence {
 public:
  explicit EndOfTurn(Context& context) : Fence(context.shared_from_this()), mark_(context.queue().mark()) {}

  bool passed() const override { return context().queue().has_passed(mark_); }
  void wait() const override { time(); }
  f64 milliseconds_since(const Fence& start) const override {
    return std::chrono::duration<f64, std::milli>(time() - static_cast<const EndOfTurn&>(start).time()).count();
  }

 private:
  Queue::Time time() const { return context().queue().wait_for(mark_); }

  Queue::Mark mark_;
};

const std::shared_ptr<DeviceMemory>& main_memory() {
  static const auto& memory = *new auto(std::make_shared<DeviceMemory>(platform::physical_memory()));
  return memory;
}

}  // namespace

i64 property(Property property) {
  return property == Property::memory       ? platform::physical_memory()
         : property == Property::processors ? thread_count()
                                            : 0;
}

Device::Device() : Context(graft::Device::cpu, main_memory()) {
#define GRAFT_FAMILY(name) add(make_##name(*this));
#include "backend/families.def"
#undef GRAFT_FAMILY
  share_device();
}

void Device::send(std::byte* to, const HostView& from) {
  parallel_for(from.size(), copy_piece / from.element_size,
               [&](i64 begin, i64 end) { from.gather(begin, end - begin, to + begin * from.element_size); });
}

void Device::fetch(const HostView& to, const std::byte* from) {
  parallel_for(to.size(), copy_piece / to.element_size,
               [&](i64 begin, i64 end) { to.scatter(begin, end - begin, from + begin * to.element_size); });
}

void Device::move_bytes(std::byte* to, const std::byte* from, i64 bytes) { send(to, HostView::of_bytes(from, bytes)); }

std::shared_ptr<Fence> Device::fence() { return std::make_shared<EndOfTurn>(*this); }

// Another thread's call may be under way.
void Device::wait() { const Queue::Turn turn(queue()); }

f64 Device::progress() {
  const f64 of_loop = std::min(static_cast<f64>(controls.done) / static_cast<f64>(controls.items), 1.0);
  return queue().is_taken() ? std::min(controls.share_before + controls.own_share * of_loop, 0.999) : 1;
}

std::byte* Device::acquire(i64 bytes) { return platform::allocate_aligned(bytes); }

void Device::give_back(std::byte* block) noexcept { platform::free_aligned(block); }

}  // namespace graft::cpu
