#include "doctor.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "comparisons.h"
#include "library_path.h"
#include "self_tests.h"
#include "system_name.h"

namespace {

using graft::Array;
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

template <class Work>
double milliseconds(const Context& context, Work work) {
  context.wait();
  const auto start = std::chrono::steady_clock::now();
  work();
  context.wait();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

std::string rounded(double value) {
  std::ostringstream text;
  text.precision(value < 1000 ? 3 : 6);
  text << value;
  return text.str();
}

class Doctor {
 public:
  Doctor(bool full, Progress progress) : full_(full), progress_(std::move(progress)) {}

  Report examine() {
    report_["system"] = system_name();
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
    Report so_far = report_;
    so_far["unfinished"] = what;
    progress_(so_far);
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
    report_["devices"].push_back(Report::object());
    attempt(device == Device::cpu ? "Opening the CPU" : "Opening GPU " + std::to_string(static_cast<int>(device)), [&] {
      describe(device, facts());
      const std::string on = " on " + graft::device_name(device);
      const Context context(device);
      for (const SelfTest& test : self_tests()) {
        const bool passed = attempt("Testing " + std::string(test.family) + on, [&] { run(test, context); });
        facts()["tests"][test.family] = passed ? "passed" : "FAILED";
      }
      facts()["GB per second"] = bandwidths(context);
      if (full_) run_jobs(context, on);
    });
  }

  // Of the device that is being examined.
  Report& facts() { return report_["devices"].back(); }

  void run_jobs(const Context& context, const std::string& on) {
    const Samples on_cpu{Context(Device::cpu)}, samples(on_cpu, context);
    const bool is_gpu = context.device() != Device::cpu;
    const auto record = [&](const std::string& name, auto job) {
      std::string outcome = "FAILED";
      attempt("Timing " + name + on, [&] { outcome = job(); });
      facts()["jobs"][name] = outcome;
    };
    for (const Comparison& job : comparisons()) {
      record(job.name, [&] {
        const std::string times = time(job, samples);
        return is_gpu ? times + compare(job, samples, on_cpu) : times;
      });
    }
    if (is_gpu) record("one long call", [&] { return outlast_watchdog(context); });
  }

  static std::string time(const Comparison& job, const Samples& samples) {
    const auto once = [&] { return milliseconds(samples.context, [&] { job.compute(samples); }); };
    const double first = once();
    return rounded(std::min({once(), once(), once()})) + " ms, at first " + rounded(first);
  }

  static std::string compare(const Comparison& job, const Samples& samples, const Samples& on_cpu) {
    const double off = difference(job.compute(samples), job.compute(on_cpu));
    if (off <= job.tolerance) return off == 0 ? "; equal to the CPU's" : "; within " + rounded(off) + " of the CPU's";
    throw graft::Error(Status::internal, "the result differs from the CPU's by " + rounded(off) +
                                             " of its largest value, but may by only " + rounded(job.tolerance));
  }

  // Windows resets a GPU that one launch holds for 2 s, so a longer call shows that its work is cut up.
  static std::string outlast_watchdog(const Context& context) {
    constexpr double wanted = 3000, most_elements = 1 << 28;
    const char* to_fixed_point = "let x = a; for k in 0..40000 { x = cos(x) }; count(abs(x - 0.739085) < 1e-5)";
    for (double elements = 1 << 12;;) {
      const Array zeros = context.create_array(graft::Type::f32, {static_cast<graft_int64>(elements)});
      zeros.fill(0);
      const graft_int64 launches = context.usage(graft::Usage::launches);
      double right = 0;
      const double took = milliseconds(context, [&] {
        right = context.evaluate(to_fixed_point, {{"a", zeros}}).scalar<double>();
      });
      if (right != elements) throw graft::Error(Status::internal, rounded(elements - right) + " results are wrong");
      if (took > wanted * 0.8 || elements == most_elements)
        return rounded(took) + " ms, in " + std::to_string(context.usage(graft::Usage::launches) - launches) +
               " launches";
      elements = std::min(std::ceil(elements * std::min(wanted / took, 30.0)), most_elements);
    }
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
    const Array pinned = context.create_host_array(graft::Type::u8, {bytes});
    const Array first = context.create_array(graft::Type::u8, {bytes});
    const Array second = context.create_array(graft::Type::u8, {bytes});
    const auto rate = [&](auto copy) {
      constexpr int repeats = 5;
      copy();
      const double took = milliseconds(context, [&] {
        for (int repeat = 0; repeat < repeats; ++repeat) copy();
      });
      return std::round(repeats * bytes / 1e5 / took) / 10;
    };
    return {{"upload", rate([&] { first.upload(ordinary); })},
            {"download", rate([&] { first.download(ordinary.data(), bytes); })},
            {"to a host array", rate([&] { first.copy_to(pinned); })},
            {"from a host array", rate([&] { pinned.copy_to(first); })},
            {"on the device, read and written", 2 * rate([&] { first.copy_to(second); })}};
  }

  bool full_;
  Progress progress_;
  Report report_;
};

}  // namespace

Report examine(bool full, const Progress& progress) { return Doctor(full, progress).examine(); }
