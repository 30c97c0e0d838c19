#include "routines/formulas/explain.h"

namespace graft::routines {
namespace {

using formula::Stream;

void add_once(std::vector<std::string>& list, const std::string& name) {
  if (std::ranges::count(list, name) == 0) list.push_back(name);
}

std::string listed(const std::vector<std::string>& names) {
  std::string line;
  for (const std::string& name : names) line += (line.empty() ? "" : ", ") + name;
  return line.empty() ? "nothing" : line;
}

std::string describe_pass(const formula::Source& source, const BoundPass& bound) {
  const formula::Pass& pass = bound.pass;
  std::vector<std::string> read, written;
  const auto note = [&](bool writes, int array) {
    add_once(writes ? written : read, array < std::ssize(source.names()) ? source.names()[array].name : "temporaries");
  };
  const f64 elements = static_cast<f64>(bound.kept.size()) * static_cast<f64>(bound.reduced.size());
  f64 bytes = bound.work.gathered_bytes;
  for (int at = 0; at < std::ssize(pass.streams); ++at) {
    const Stream& stream = pass.streams[at];
    if (!stream.is_memory()) continue;
    note(stream.role != Stream::Role::input, stream.source);
    bytes += static_cast<f64>(bound.view_of(stream)->bytes()) / std::max(elements, 1.0);
  }
  for (const formula::Gathered& array : pass.gathered) note(array.use >= formula::Gathered::Use::written, array.array);
  const std::string_view form = pass.in_lines            ? ", a whole line at a time"
                                : !pass.reducers.empty() ? ", reducing"
                                : pass.resumes           ? ", in several launches"
                                : pass.is_stencil        ? ", as a stencil"
                                                         : "";
  return text(
      "{:.0f} elements{}; reads {}; writes {}\n  per element, at most: {:.4g} bytes moved, {:.0f} f32 operations, "
      "{:.0f} f64 operations, {:.0f} others\n",
      elements, form, listed(read), listed(written), bytes, bound.work.in_f32, bound.work.in_f64, bound.work.in_others);
}

}  // namespace

std::string describe_warnings(const formula::Source& source, const formula::Plan* plan) {
  std::string lines;
  const auto add = [&](const formula::Warning& it) {
    lines += text("line {}, column {}: {}\n", it.place.line, it.place.column, it.text);
  };
  std::ranges::for_each(source.syntax().warnings, add);
  if (plan) std::ranges::for_each(plan->warnings, add);
  return lines;
}

std::string describe_run(const formula::Source& source, const FormulaRun& run) {
  std::string lines = run.plan()->names;
  for (int number = 1; const BoundPass& pass : run.passes())
    lines += text("pass {}: {}", number++, describe_pass(source, pass));
  return lines;
}

}  // namespace graft::routines
