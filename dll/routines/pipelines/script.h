// What a recording holds: steps, and the blocks of memory that they work on.
#pragma once

#include <functional>

#include "formula/source.h"
#include "routines/formulas/bindings.h"

namespace graft::routines::pipelines {

struct Block {
  enum class Kind {
    held,          // an input or an output, which the pipeline keeps alive
    intermediate,  // made and released during the recording
    argument,      // given anew for each run
  };

  Kind kind = Kind::held;
  bool is_host = false;
  std::optional<View> recorded;  // the array that others may stand for
  std::optional<Array> owner;    // of the memory, if it is held
  std::ptrdiff_t shift = 0;      // from where it was recorded to where it is
};

struct Operand {
  View view;  // where it was recorded
  int block = 0;
  bool is_read = false, is_written = false;
  bool is_new = false;  // the call made it
};

// A number that each run may give anew.
struct Parameter {
  int symbol, index;
};

struct FormulaCall {
  std::shared_ptr<const formula::Source> source;
  std::vector<Value> numbers;  // by symbol
  std::vector<Parameter> parameters;
  Dims domain;
  std::shared_ptr<const formula::Plan> plan;  // null for one that fusion made
  f64 operations = 0;                         // for each element
};

// The arrays of a call, as it is made again.
class Operands {
 public:
  explicit Operands(std::span<const Value> values) : values_(values) {}

  const Array& operator[](int at) const { return std::get<Array>(values_[at]); }
  const Array* optional(int at) const { return std::get_if<Array>(&values_[at]); }
  std::vector<Array> from(int first) const {
    std::vector<Array> list;
    for (int at = first; at < std::ssize(values_); ++at) list.push_back((*this)[at]);
    return list;
  }

 private:
  std::span<const Value> values_;
};

// A formula, or else any other call.
struct Step {
  std::string name;
  std::vector<std::optional<Operand>> operands;  // a formula's are by symbol
  std::optional<FormulaCall> formula;

  std::function<void(Operands)> call;
  std::vector<Step> parts;  // the formulas that do all of the call's work, so long as its arrays do not overlap
  bool is_direct = false;   // no tape can hold it
  bool has_state = false;   // it may change more than its operands
  int calls = 1;            // that fusion has joined in it

  template <class Visit>
  void for_each_operand(Visit visit) {
    for (std::optional<Operand>& operand : operands) {
      if (operand) visit(*operand);
    }
    for (Step& part : parts) part.for_each_operand(visit);
  }
};

struct Script {
  std::vector<Block> blocks;
  std::vector<Step> steps;
  std::vector<int> arguments;  // their blocks
  std::vector<f64> parameters;
};

inline View shifted_by(View view, std::ptrdiff_t bytes) {
  if (!view.empty()) view.data = reinterpret_cast<std::byte*>(reinterpret_cast<std::intptr_t>(view.data) + bytes);
  return view;
}

}  // namespace graft::routines::pipelines
