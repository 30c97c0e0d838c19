// The values that names have at the point that lowering has reached.
#pragma once

#include <set>

#include "formula/lower/workshop.h"

namespace graft::formula {

// What must be known before the text that shows it. Lowering is tried again until all of it holds.
struct Guesses {
  struct Carried {
    Range range;
    Origin origin;
  };

  std::map<std::pair<int, int>, Carried> carried;  // by a loop's statement and a symbol that it assigns
  std::set<int> tables;                            // long vectors with subscripts that are known only when they run
  bool held = true;
};

class Locals {
 public:
  Locals(const Workshop& work, Guesses& guesses);

  // Beside the symbols: whether an output has been assigned.
  int assigned_flag(int output) const { return static_cast<int>(work_.syntax.symbols.size()) + output; }
  void note_assigned(int symbol);

  bool has(int symbol) const { return values_[symbol].has_value(); }
  bool is_table(int symbol) const { return tables_.contains(symbol); }
  void forget(int symbol) { values_[symbol].reset(); }
  void mark(int symbol, Origin origin);

  // What is bound to a name, until it is assigned.
  Tensor read(int symbol);
  void set(int symbol, Tensor value);

  // Puts back what `read` gave.
  void restore(int symbol, Tensor value) { values_[symbol] = std::move(value); }

  Tensor part(int symbol, std::vector<Subscript> subscripts);
  void set_part(int symbol, std::vector<Subscript> subscripts, const Tensor& value);

 private:
  // Each value's place in row-major order, or -1.
  struct Offsets {
    Dims shape;
    std::vector<Term> offsets;
    Origin origin;
  };

  Offsets offsets(int symbol, std::vector<Subscript> subscripts) const;
  bool turns_into_table(int symbol, Term offset);
  Value seeded(int symbol, Value value) const;
  Value look_up(int symbol, Term offset) const;
  void enter(int symbol, Term offset, const Value& value);

  const Workshop& work_;
  Builder& builder_;
  Guesses& guesses_;
  std::vector<std::optional<Tensor>> values_;  // of a table, only its kind and its shape count
  std::map<int, std::array<Term, 2>> tables_;  // for each part
  i64 values_in_tables_ = 0;
};

}  // namespace graft::formula
