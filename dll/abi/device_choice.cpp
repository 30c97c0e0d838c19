#include "abi/device_choice.h"

#include <charconv>

#include "core/error.h"
#include "platform/system.h"

namespace graft::abi {

Device with_override(Device device) {
  if (device < Device::cpu) {
    fail(Status::argument, "device is {}, but must be GRAFT_DEVICE_AUTO, _GPU, _CPU or a GPU's number",
         static_cast<int>(device));
  }
  if (device != Device::automatic) return device;
  const std::string choice = normalised(platform::environment("GRAFT_DEVICE"));
  if (choice.empty() || choice == "auto") return Device::automatic;
  if (choice == "cpu") return Device::cpu;
  if (choice == "gpu") return Device::gpu;
  int number = -1;
  const char* end = choice.data() + choice.size();
  if (std::from_chars(choice.data(), end, number).ptr != end || number < 0) {
    fail(Status::argument, "the variable GRAFT_DEVICE is '{}', but must be cpu, gpu or a GPU's number", choice);
  }
  return static_cast<Device>(number);
}

}  // namespace graft::abi
