// Usage: print-formula [--module] < FILE. Prints a formula's plan and its kernels, with no GPU. Comments in the text
// bind its names: `# a: f32 64 80` is an array, and `# gain: 0.5` or `# rounds: 3` a number. With --module a kernel
// comes whole, as ptxas takes it.
#include <iostream>
#include <sstream>

#include "abi/devices.h"
#include "formula/plan/print.h"
#include "formula/source.h"
#include "gpu/formulas/kernel.h"
#include "routines/formulas/run.h"

using namespace graft;

namespace {

routines::Value value_in(std::istream& words, Context& context) {
  std::string first;
  words >> first;
  const auto* traits = std::ranges::find(type_table, first, &TypeTraits::name);
  if (traits == type_table.end()) {
    return first.find('.') == std::string::npos ? routines::Value(i64{std::stoll(first)}) : std::stod(first);
  }
  Dims shape;
  for (i64 size = 0; words >> size;) shape.push_back(size);
  return Array(context, traits->type, shape);
}

std::vector<routines::Value> bindings_in(const std::string& text, const formula::Source& source, Context& context) {
  std::vector<routines::Value> values;
  for (const formula::Symbol& name : source.names()) {
    const std::string label = "# " + name.name + ":";
    const std::size_t start = text.find(label);
    values.emplace_back();
    if (start == std::string::npos) continue;
    std::istringstream words(text.substr(start + label.size()));
    values.back() = value_in(words, context);
  }
  return values;
}

}  // namespace

int main(int count, char** arguments) try {
  const bool whole = count > 1 && std::string_view(arguments[1]) == "--module";
  std::string text;
  std::getline(std::cin, text, '\0');
  const formula::Source source(text);
  const std::shared_ptr<Context> context = abi::context_create(Device::cpu);
  const std::vector<routines::Value> bound = bindings_in(text, source, *context);
  routines::FormulaRun run;
  run.execute(*context, source, bound, {}, routines::FormulaRun::Mode::plan);
  std::cout << to_text(*run.plan());
  for (const BoundPass& pass : run.passes()) {
    const std::string module = gpu::emit_kernel(gpu::Layout(pass)).module;
    std::cout << "\n" << module.substr(whole ? 0 : module.rfind(".visible .entry"));
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
