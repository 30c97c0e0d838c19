#include "abi/report.h"

#include <map>

#include "abi/devices.h"
#include "abi/guard.h"
#include "abi/handle_table.h"
#include "graft.h"
#include "routines/array.h"

namespace graft::abi {
namespace {

constexpr std::size_t most_kinds_listed = 200;

// A lost device is when a report is most wanted.
std::string device_lines(const Context& context) try {
  const auto fact = [&](Property property) { return device_property(context.device(), property); };
  std::string lines = text("device: {}, with {} MiB", device_name(context.device()), fact(Property::memory) >> 20);
  if (!context.is_gpu()) {
    return lines + text(" and {} threads\n", fact(Property::processors)) +
           (context.fallback_reason.empty() ? "" : text("no GPU, since {}\n", context.fallback_reason));
  }
  const i64 capability = fact(Property::compute_capability), driver = fact(Property::driver_version);
  return lines + text(", {} multiprocessors and compute capability {}.{}\ndriver: for CUDA {}.{}{}{}\n",
                      fact(Property::processors), capability / 10, capability % 10, driver / 1000, driver % 1000 / 10,
                      fact(Property::tcc) != 0 ? ", TCC" : "",
                      fact(Property::watchdog) != 0 ? ", with a watchdog" : "");
} catch (const std::runtime_error& error) {
  return text("device: {}\n", error.what());
}

std::string handle_lines(const Context& context) {
  std::map<std::string, i64> counts;
  const std::vector<Entry> entries = handles_of(context);
  for (const Entry& entry : entries) {
    const auto* array = entry.kind == "array" ? static_cast<const Array*>(entry.object.get()) : nullptr;
    ++counts[array ? text("{}array of {}, shape {}", array->is_host() ? "host " : "", name_of(array->type),
                          to_text(array->shape))
                   : std::string(entry.kind)];
  }
  std::vector<std::pair<std::string, i64>> kinds(counts.begin(), counts.end());
  std::ranges::stable_sort(kinds, std::greater(), &std::pair<std::string, i64>::second);
  std::string lines = text("live handles: {}\n", entries.size());
  for (const auto& [kind, count] : std::span(kinds).first(std::min(kinds.size(), most_kinds_listed)))
    lines += text("  {} x {}\n", count, kind);
  return lines + (kinds.size() > most_kinds_listed ? "  ...\n" : "");
}

}  // namespace

std::string context_report(Context& context) {
  const MemoryUsage memory = context.memory().usage();
  std::string lines = text("Graft {}.{}.{}\n", GRAFT_VERSION_MAJOR, GRAFT_VERSION_MINOR, GRAFT_VERSION_PATCH);
  lines += device_lines(context);
  lines += text("memory, in bytes: {} in use, {} cached, {} at the peak, of a budget of {}\n", memory.in_use,
                memory.cached, memory.peak, memory.budget);
  lines += text("so far: {} allocations, {} compilations, {} launches\n", memory.allocations,
                context.compilations.load(), context.launches.load());
  lines += handle_lines(context) + "last errors of the process, oldest first:\n";
  for (const std::string& error : recent_errors()) lines += text("  {}\n", error);
  return lines;
}

}  // namespace graft::abi
