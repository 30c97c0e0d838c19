#include "abi/devices.h"

#include "abi/device_choice.h"
#include "core/error.h"
#include "cpu/device.h"
#include "gpu/device.h"
#include "platform/system.h"

namespace graft::abi {
namespace {

// Calls on_gpu(number), or on_cpu(why not a GPU).
template <class OnGpu, class OnCpu>
auto on_device(Device asked, OnGpu on_gpu, OnCpu on_cpu) -> decltype(on_cpu("")) {
  platform::pin_module();
  const Device device = with_override(asked);
  if (device == Device::cpu) return on_cpu("");
  try {
    return on_gpu(device < Device{0} ? gpu::best_card() : static_cast<int>(device));
  } catch (const Error& error) {
    if (device != Device::automatic) throw;
    return on_cpu(error.what());
  }
}

}  // namespace

int device_count() {
  platform::pin_module();
  return gpu::card_count();
}

std::string device_name(Device device) {
  return on_device(
      device, [](int number) { return gpu::read_properties(number).name; },
      [](const char*) { return std::string("CPU"); });
}

i64 device_property(Device device, Property property) {
  return on_device(
      device, [&](int number) { return gpu::property(number, property); },
      [&](const char*) { return cpu::property(property); });
}

std::shared_ptr<Context> context_create(Device device) {
  return on_device(
      device, [](int number) { return std::make_shared<gpu::Device>(gpu::Card::open(number)); },
      [](const char* reason) -> std::shared_ptr<Context> {
        auto context = std::make_shared<cpu::Device>();
        context->fallback_reason = reason;
        return context;
      });
}

}  // namespace graft::abi
