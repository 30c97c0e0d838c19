// graft-doctor [--json]: tells what Graft finds on this machine, and tests it on every device. The library must lie
// beside it. Progress goes to stderr, and the report to stdout. It exits with 1 if anything fails.
#include <chrono>
#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>

#include "library_path.h"
#include "self_tests.h"

namespace {

using Report = nlohmann::ordered_json;
using graft::Context;
using graft::Device;
using graft::Property;
using graft::Status;

// Where the library's own message does not give one.
const char* remedy_for(Status status) {
  switch (status) {
    case Status::not_loaded: return "Keep graft-doctor in the folder that it came in, beside the library.";
    case Status::out_of_memory: return "Close other programs that use the GPU, and try again.";
    case Status::helper_missing: return "Restore graft-helper.exe from the package, and allow it in the virus scanner.";
    case Status::helper_mismatch: return "Copy graft.dll and graft-helper.exe from one package.";
    case Status::no_gpu: return "Enable the GPU in the Device Manager and the laptop's power settings.";
    case Status::gpu_too_old: return "Use the release package, a newer GPU, or the CPU.";
    default:
      return "Install the latest NVIDIA driver and restart. If it fails again, send this report to Graft's "
             "maintainers.";
  }
}

class Doctor {
 public:
  Report examine() {
    attempt("Loading the library", [&] {
      graft::load(library_beside_program().native());
      graft_int32 major = 0, minor = 0, patch = 0;
      graft::check(graft_version(&major, &minor, &patch));
      report_["version"] = std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(patch);
      report_["program"] = sizeof(void*) == 4 ? "32-bit" : "64-bit";
      const int gpus = graft::device_count();
      if (gpus == 0) explain_missing_gpu();
      for (int number = 0; number < gpus; ++number) examine(static_cast<Device>(number));
      examine(Device::cpu);
    });
    report_["healthy"] = !report_.contains("failures");
    return report_;
  }

 private:
  template <class Work>
  bool attempt(const std::string& what, Work work) {
    std::cerr << what << "...\n";
    try {
      work();
      return true;
    } catch (const graft::Error& error) {
      report_["failures"].push_back({{"what", what}, {"cause", error.what()}, {"remedy", remedy_for(error.status())}});
      return false;
    }
  }

  // A machine with no NVIDIA driver is healthy, unless a GPU was asked for: Graft uses its CPU.
  void explain_missing_gpu() {
    attempt("Looking for a GPU", [&] {
      const Context automatic;
      try {
        const Context gpu(Device::gpu);
      } catch (const graft::Error& error) {
        if (error.status() != Status::no_driver) throw;
        report_["no GPU"] = error.what();
      }
    });
  }

  void examine(Device device) {
    Report facts;
    attempt(device == Device::cpu ? "Opening the CPU" : "Opening GPU " + std::to_string(static_cast<int>(device)), [&] {
      describe(device, facts);
      const Context context(device);
      for (const SelfTest& test : self_tests()) {
        const bool passed = attempt("Testing " + std::string(test.family) + " on " + facts["name"].get<std::string>(),
                                    [&] { run(test, context); });
        facts["tests"][test.family] = passed ? "passed" : "FAILED";
      }
      facts["GB per second"] = bandwidths(context);
    });
    report_["devices"].push_back(facts);
  }

  static void describe(Device device, Report& facts) {
    const auto value = [&](Property property) { return graft::device_property(device, property); };
    const auto dotted = [](graft_int64 major, graft_int64 minor) {
      return std::to_string(major) + "." + std::to_string(minor);
    };
    facts["name"] = graft::device_name(device);
    facts["memory in MiB"] = value(Property::memory) >> 20;
    facts[device == Device::cpu ? "threads" : "multiprocessors"] = value(Property::processors);
    if (device == Device::cpu) return;
    facts["compute capability"] =
        dotted(value(Property::compute_capability) / 10, value(Property::compute_capability) % 10);
    facts["driver's CUDA version"] =
        dotted(value(Property::driver_version) / 1000, value(Property::driver_version) % 1000 / 10);
    facts["clock in MHz"] = value(Property::clock_khz) / 1000;
    facts["peak memory GB per second"] = value(Property::memory_bandwidth) / 1'000'000'000;
    facts["L2 cache in KiB"] = value(Property::l2_cache) >> 10;
    facts["shared memory per block in KiB"] = value(Property::shared_memory) >> 10;
    facts["f64 slower than f32 by"] = value(Property::f64_ratio);
    facts["watchdog"] = value(Property::watchdog) != 0;
    facts["TCC"] = value(Property::tcc) != 0;
  }

  static void run(const SelfTest& test, const Context& context) {
    const double result = test.compute(context);
    if (std::abs(result - test.expected) <= 1e-5 * test.expected) return;
    throw graft::Error(Status::internal,
                       "the result is " + std::to_string(result) + ", but should be " + std::to_string(test.expected));
  }

  static Report bandwidths(const Context& context) {
    constexpr graft_int64 bytes = 64 << 20;
    std::vector<unsigned char> ordinary(bytes);
    const graft::Array pinned = context.create_host_array(graft::Type::u8, {bytes});
    const graft::Array first = context.create_array(graft::Type::u8, {bytes});
    const graft::Array second = context.create_array(graft::Type::u8, {bytes});
    const auto rate = [&](auto copy) {
      constexpr int repeats = 5;
      copy();
      context.wait();
      const auto start = std::chrono::steady_clock::now();
      for (int repeat = 0; repeat < repeats; ++repeat) copy();
      context.wait();
      return std::round(repeats * bytes / 1e8 /
                        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()) /
             10;
    };
    return {{"upload", rate([&] { first.upload(ordinary); })},
            {"download", rate([&] { first.download(ordinary.data(), bytes); })},
            {"to a host array", rate([&] { first.copy_to(pinned); })},
            {"from a host array", rate([&] { pinned.copy_to(first); })},
            {"on the device, read and written", 2 * rate([&] { first.copy_to(second); })}};
  }

  Report report_;
};

void print(const Report& report, const std::string& indent = "") {
  for (const auto& [key, value] : report.items()) {
    if (report.is_array()) {
      print(value, indent);
      std::cout << '\n';
    } else if (value.is_structured()) {
      std::cout << indent << key << ":\n";
      print(value, indent + "  ");
    } else {
      std::cout << indent << key << ": " << (value.is_string() ? value.get<std::string>() : value.dump()) << '\n';
    }
  }
}

}  // namespace

int main(int count, char** arguments) try {
  std::string option = count == 2 ? arguments[1] : "";
  std::ranges::transform(option, option.begin(), [](unsigned char letter) { return std::tolower(letter); });
  if (count > 1 && option != "--json") {
    std::cerr << "Usage: graft-doctor [--json]\n";
    return 2;
  }
  const Report report = Doctor().examine();
  if (count > 1) {
    std::cout << report.dump(2, ' ', true, Report::error_handler_t::replace) << '\n';
  } else {
    print(report);
  }
  return report["healthy"] ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "graft-doctor: " << error.what() << '\n';
  return 1;
}
